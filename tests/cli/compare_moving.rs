use crate::support::Desk;

#[test]
fn every_method_is_scored_on_the_same_scenes() {
    let desk = Desk::new();
    let result =
        desk.run("compare moving --trials 60 --seed 9 --json -o r.html -o r.csv").exits(0).json();
    let methods = result["methods"].as_array().unwrap();
    let names: Vec<_> = methods.iter().map(|method| method["name"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        [
            "straight",
            "rrt-replan",
            "space-time",
            "cnn",
            "cnn-lstm",
            "cnn+safety",
            "cnn-lstm+safety"
        ]
    );
    for method in methods {
        let rates = ["success_rate", "collision_rate", "timeout_rate"]
            .map(|key| method[key].as_f64().unwrap());
        assert!((rates.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        assert!(
            if method["name"] == "straight" { rates[0] <= 0.3 } else { rates[0] > 0.85 },
            "{method}"
        );
    }
    assert!(desk.read("r.html").contains("A replan by rrt-replan"));
    assert_eq!(desk.read("r.csv").lines().count(), 8);

    let alone =
        desk.run("compare moving --trials 60 --seed 9 --methods rrt-replan --json").exits(0).json();
    assert_eq!(alone["methods"][0]["arrival_s"], methods[1]["arrival_s"]);
}

#[test]
fn bad_input_is_named() {
    let desk = Desk::new();
    desk.run("compare moving --trials 0").exits(2).says("between 1 and");
    desk.run("compare moving -o r.pdf").exits(2).says("end its name in");
    desk.run("compare moving --cnn missing.safetensors").exits(2).says("missing.safetensors");
}
