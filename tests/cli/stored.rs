//! What users stored with 0.1.0 opens whole. The files in `stored` are as it wrote or read them, and
//! never change. Pickled airspaces are in `tests/python/stored`.

use std::path::Path;

use crate::support::{Desk, STORED};

#[test]
fn a_vehicle_profile_gives_what_its_options_give() {
    let desk = Desk::new();
    let flight =
        "plan --zones $EXAMPLES/zones.json --ground 350 --from 47,15 --to 47.045,15.13 --json";
    let options = "--speed 18 --climb-rate 2.5 --descent-rate 2 --endurance 3600 --turn-radius 45";
    let [stored, typed] = ["--vehicle $STORED/profile.toml", options]
        .map(|vehicle| desk.run(&format!("{flight} {vehicle}")).exits(0).json());
    assert_eq!(stored, typed);
}

#[test]
fn a_mapping_gives_every_key_its_meaning() {
    let desk = Desk::new();
    desk.write(
        "zones.geojson",
        r#"{"type": "Feature",
            "properties": {"kode": "N-7", "status": "Forbudt", "grenser": {"nedre": 1000, "øvre": 2500}},
            "geometry": {"type": "Polygon", "coordinates": [[[16, 47], [16.1, 47], [16, 47.1], [16, 47]]]}}"#,
    );
    let listed = desk.run("zones zones.geojson --mapping $STORED/mapping.toml").exits(0).stdout;
    for words in ["N-7", "prohibited", "Forbudt", "304.8 m AMSL to 762 m AMSL"] {
        assert!(listed.contains(words), "{listed}");
    }
}

#[test]
fn grid_scenarios_keep_their_obstacles() {
    for (name, steps) in [("obstacles", 18), ("zones", 236)] {
        let line = format!("train prioritised-sweeping --scenario $STORED/{name}.toml -o run");
        let summary = Desk::new().run(&line).exits(0).stdout;
        assert!(summary.contains(&format!("the best route has {steps}")), "{summary}");
    }
}

#[test]
fn cloned_policies_still_arrive() {
    for method in ["cnn", "cnn-lstm"] {
        let model = format!("--{method} $STORED/{method}.safetensors");
        let line = format!("compare moving --methods {method} {model} --trials 50 --json");
        let report = Desk::new().run(&line).exits(0).json();
        assert!(report["methods"][0]["success_rate"].as_f64().unwrap() > 0.9, "{report}");
    }
}

/// Each folder holds a checkpoint that 0.1.0 wrote after 5 episodes, and the model that it ended with.
#[test]
fn runs_resume_as_what_they_were() {
    let stored = Path::new(STORED).join("runs");
    for (folder, options, method) in [
        ("random-walk", "random-walk", "random-walk"),
        ("q-learning", "q-learning", "prioritised-sweeping"),
        ("epsilon-greedy", "epsilon-greedy", "prioritised-sweeping"),
        ("sarsa", "sarsa", "prioritised-sweeping"),
        ("dqn", "dqn", "prioritised-sweeping"),
        ("paper", "epsilon-greedy --recipe paper --episodes 300", "epsilon-greedy"),
    ] {
        let desk = Desk::new();
        let file = |name| std::fs::read(stored.join(folder).join(name)).unwrap();
        desk.write("checkpoint.safetensors", file("checkpoint.safetensors"));
        let line = format!("train {options} --size 12 -o . --resume --json");
        desk.run(&format!("{line} --pause-at 8")).exits(0).says("resuming after episode 5");
        assert_eq!(desk.run(&line).exits(0).json()["method"], method);
        assert!(
            std::fs::read(desk.path("model.safetensors")).unwrap() == file("finished.safetensors"),
            "{folder}"
        );
    }
}
