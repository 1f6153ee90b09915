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
            "potential-field",
            "rrt-replan",
            "space-time",
            "cnn",
            "temporal-cnn",
            "cnn-lstm",
            "cnn+safety",
            "temporal-cnn+safety",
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
    assert_eq!(desk.read("r.csv").lines().count(), 11);

    let alone =
        desk.run("compare moving --trials 60 --seed 9 --methods rrt-replan --json").exits(0).json();
    assert_eq!(alone["methods"][0]["arrival_s"], methods[2]["arrival_s"]);
}

#[test]
fn bad_input_is_named() {
    let desk = Desk::new();
    desk.run("compare moving --trials 0").exits(2).says("between 1 and");
    desk.run("compare moving --dropout 2").exits(2).says("drop-out rate");
    desk.run("compare moving --speed-ratio nan").exits(2).says("speed ratio");
    desk.run("train sarsa --scenes hard -o run").exits(2).says("takes no moving obstacles");
    desk.run("compare policies --runs runs --methods straight").exits(2).says("only networks");
    desk.run("compare policies --runs runs --seeds 1").exits(2).says("number of seeds");
    desk.run("compare moving -o r.pdf").exits(2).says("end its name in");
    desk.run("compare moving --cnn missing.safetensors").exits(2).says("missing.safetensors");
}

#[test]
fn hard_scenes_rank_the_methods_and_options_change_them() {
    let desk = Desk::new();
    let line = "compare moving --scenes hard --json --trials 60";
    let methods = "--methods potential-field,cnn-lstm";
    let result = desk.run(&format!("{line} {methods} -o r.html")).exits(0).json();
    let rate = |row: usize| result["methods"][row]["success_rate"].as_f64().unwrap();
    assert!(rate(0) + 0.2 < rate(1), "{result}");
    let report = desk.read("r.html");
    assert!(report.find("<svg") < report.find("<table") && report.contains("was tuned on"));

    let changes = "--count 3 --acceleration inf --occlusion=false";
    let eased = desk.run(&format!("{line} --methods straight {changes}")).exits(0).json();
    let expected = serde_json::json!({"count": 3, "speed_ratio": 0.6, "acceleration": null,
        "noise": 0.002, "dropout": 0.1, "occlusion": false});
    assert_eq!(eased["scenes"], expected);
}

#[cfg(feature = "neural")]
#[test]
fn the_published_experiment_pairs_its_seeds_and_resumes() {
    let desk = Desk::new();
    let line = "compare policies --recipe paper --runs runs --seeds 2 --episodes 40 --trials 20";
    let result = desk.run(&format!("{line} --json -o r.html")).exits(0).json();
    let mean = |row: usize| {
        let rates = result["methods"][row]["success_rates"].as_array().unwrap();
        rates.iter().map(|rate| rate.as_f64().unwrap()).sum::<f64>() / 2.0
    };
    let pair = &result["pairs"][0];
    assert_eq!([&pair["name"], &pair["over"]], ["cnn-lstm", "temporal-cnn"]);
    assert!((pair["lead"]["value"].as_f64().unwrap() - (mean(1) - mean(0))).abs() < 1e-9);
    assert!(desk.read("r.html").contains("Success against training loss"));
    assert_eq!(desk.run(&format!("{line} --json")).exits(0).json(), result);
    desk.run(&format!("{line} --count 9")).exits(2).says("other scenes");
}
