//! `wideberth train`.

use std::process::Stdio;

use crate::support::Desk;

fn bytes(desk: &Desk, name: &str) -> Vec<u8> {
    std::fs::read(desk.path(name)).unwrap()
}

#[test]
fn a_method_and_a_folder_are_enough() {
    let desk = Desk::new();
    let result = desk.run("train q-learning -o runs/first --json").exits(0).json();
    assert_eq!((&result["finished"], &result["success_rate"]), (&true.into(), &1.0.into()));
    let metrics = desk.read("runs/first/metrics.csv");
    assert!(metrics.starts_with("episode,steps,reward,arrived,total_steps\n1,"));
    assert_eq!(result["episodes"], metrics.lines().count() - 1);
    assert!(desk.read("runs/first/curves.svg").contains("reward by episode"));
    assert!(desk.read("runs/first/report.html").contains("Q values along the route"));
}

#[test]
fn the_shipped_scenes_are_learned() {
    let desk = Desk::new();
    let small = "--recipe small-field --scenario $EXAMPLES/grid/small-field.toml";
    let run = desk.run(&format!("train epsilon-greedy {small} -o small --json")).exits(0);
    assert_eq!(run.json()["success_rate"], 1.0);
    let run = desk.run("train sarsa --scenario $EXAMPLES/grid/zones.toml -o large").exits(0);
    assert!(run.stdout.contains("arrives in 236 steps; the best route has 236"), "{}", run.stdout);
}

#[test]
fn zones_make_a_map() {
    let desk = Desk::new();
    let wall =
        r#"{"type":"Polygon","coordinates":[[[-1,-300],[1,-300],[1,300],[-1,300],[-1,-300]]]}"#;
    let line = "train q-learning --planar --zones wall.geojson --to 500,0 -o run --from";
    let run = desk.write("wall.geojson", wall).run(&format!("{line} -500,0 --json")).exits(0);
    assert_eq!(run.json()["success_rate"], 1.0);
    desk.run(&format!("{line} 5,0")).exits(2).says("the start lies in a zone or its margin");
}

#[test]
fn a_paused_run_resumes_to_the_same_files() {
    let desk = Desk::new();
    desk.run("train dqn --seed 3 -o whole").exits(0);
    desk.run("train dqn --seed 3 -o parts --pause-at 50").exits(0).says("not finished");
    desk.run("train dqn --seed 3 -o parts --resume").exits(0).says("resuming after episode 50");
    for name in ["model.safetensors", "metrics.csv"] {
        assert!(bytes(&desk, &format!("whole/{name}")) == bytes(&desk, &format!("parts/{name}")));
    }
}

#[test]
fn a_run_keeps_and_reports_its_own_settings() {
    let desk = Desk::new();
    let line = "train epsilon-greedy --size 20 --density 0.1 --episodes 200 --gamma 0.999 -o run";
    let run = desk.run(&format!("{line} --alpha 0.3 --slip 0.1")).exits(0);
    assert!(run.stdout.contains("of 300 test flights with slips"), "{}", run.stdout);
    assert!(desk.read("run/report.html").contains("α 0.3, γ 0.999"));
    desk.run(&format!("{line} --alpha 0.4 --slip 0.1")).exits(2).says("alpha 0.3, not 0.4");
    desk.run(&format!("{line} --alpha 0.3")).exits(2).says("slip 0.1, not default");
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_the_run() {
    let desk = Desk::new();
    let line = "train epsilon-greedy --recipe paper --episodes 1000000000 -o run";
    let mut child = desk.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !desk.path("run/checkpoint.safetensors").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let result = desk.run(&format!("{line} --resume --pause-at 1 --json")).exits(0).json();
    assert_eq!(result["finished"], false);
}

#[test]
fn another_or_a_damaged_run_is_refused_and_kept() {
    let desk = Desk::new();
    desk.run("train sarsa --size 20 -o run").exits(0);
    let model = bytes(&desk, "run/model.safetensors");
    desk.run("train dqn --size 20 -o run").exits(2).says("it is for sarsa, not dqn");
    desk.run("train sarsa --size 20 --recipe paper -o run")
        .exits(2)
        .says("recipe default, not paper");
    desk.run("train sarsa --size 21 -o run").exits(2).says("its run has map");
    desk.write("run/checkpoint.safetensors", &model[..model.len() / 2]);
    desk.run("train sarsa --size 20 -o run").exits(2).says("damaged").says("--restart");
    assert!(bytes(&desk, "run/model.safetensors") == model);
    desk.run("train dqn --size 20 -o run --restart").exits(0);
}

#[test]
fn bad_options_are_refused_before_anything_is_written() {
    let desk = Desk::new();
    desk.run("train exact -o run").exits(2).says("choose from random-walk");
    desk.run("train sarsa --episodes 0 -o run").exits(2).says("episodes");
    desk.run("train sarsa --size 5000 -o run").exits(2).says("from 10 to 1000");
    desk.run("train sarsa --resume -o run").exits(2).says("checkpoint.safetensors");
    desk.run("train cnn --size 20 -o run").exits(2).says("takes no map");
    desk.run("train cnn --alpha 0.5 -o run").exits(2).says("takes no α");
    desk.run("train dqn-local --slip 0.1 -o run").exits(2).says("takes no chance of slipping");
    desk.run("train sarsa --gamma 1.1 -o run").exits(2).says("from 0 to 1, not 1.1\n");
    desk.write("map.toml", "").run("train sarsa --scenario map.toml -o run").exits(2).says("width");
    assert!(!desk.path("run").exists());
    desk.run("train sarsa -o map.toml").exits(2).says("cannot make the folder");
}

#[test]
fn a_network_trains_or_names_the_feature_that_it_needs() {
    let desk = Desk::new();
    let run = desk.run("train dqn-local --episodes 4 -o run");
    if cfg!(feature = "neural") {
        run.exits(0);
        let scores =
            desk.run("compare grid --trials 1 --methods sarsa --model run --json").exits(0).json();
        assert_eq!(scores["methods"][1]["name"], "dqn-local");
    } else {
        run.exits(2).says("--features neural");
    }
}
