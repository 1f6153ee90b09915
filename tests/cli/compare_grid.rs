//! `wideberth compare grid`.

use serde_json::Value;

use crate::support::Desk;

fn scores(desk: &Desk, options: &str) -> Vec<Value> {
    let result = desk.run(&format!("compare grid --json {options}")).exits(0).json();
    assert_eq!(result["detour_rate"], 1.0);
    result["methods"].as_array().unwrap().clone()
}

#[test]
fn the_default_learners_all_find_the_optimum() {
    let scores = scores(&Desk::new(), "--trials 12 --seed 8");
    let names: Vec<_> = scores.iter().map(|score| score["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["random-walk", "q-learning", "epsilon-greedy", "sarsa", "dqn"]);
    for score in &scores[1..] {
        assert_eq!(score["success_rate"], 1.0);
        assert_eq!(score["mean_steps"], score["optimal_steps"]);
        assert!(score["train_s"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn the_seed_decides_the_result_and_threads_do_not() {
    let desk = Desk::new();
    let timeless = |options: &str| {
        let mut scores = scores(&desk, &format!("--trials 6 --size 30 --moves 8 {options}"));
        scores.iter_mut().for_each(|score| score["train_s"] = Value::Null);
        scores
    };
    assert_eq!(timeless("--seed 0 --threads 1"), timeless("--seed 0 --threads 3"));
    assert_ne!(timeless("--seed 0"), timeless("--seed 1"));
}

#[test]
fn the_report_stands_alone_and_has_every_picture() {
    let desk = Desk::new();
    let line =
        "compare grid --trials 2 --methods q-learning,dqn-local -o report.html -o scores.csv";
    assert!(desk.run(line).exits(0).stdout.starts_with("method"));
    let page = desk.read("report.html");
    for part in [
        "dqn-local: ",
        "Steps by episode",
        "Reward by episode",
        "Value of each cell",
        "Q values along",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(["src=", "href=", "NaN"].iter().all(|part| !page.contains(part)));
    assert!(desk.read("scores.csv").contains("\nq-learning,1,1,"));
}

#[test]
fn bad_input_is_refused_before_the_trials() {
    let desk = Desk::new();
    desk.run("compare grid --trials 0").exits(2).says("number of trials");
    desk.run("compare grid --methods cnn").exits(2).says("compare moving");
    desk.run("compare grid --trials 99999 -o report.pdf").exits(2).says(".html");
    desk.run("compare grid --trials 99999 -o nowhere/report.html").exits(2).says("folder");
    desk.write("model", "not a model").run("compare grid --model model").exits(2).says("damaged");
    desk.write("map.toml", "width = 3\nheight = 1\nobstacles = [[1, 0]]");
    desk.run("compare grid --scenario map.toml").exits(2).says("no route");
}
