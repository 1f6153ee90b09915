//! `wideberth compare grid`.

use serde_json::{Value, json};

use crate::support::Desk;

fn scores(desk: &Desk, options: &str) -> Vec<Value> {
    let result = desk.run(&format!("compare grid --json {options}")).exits(0).json();
    assert_eq!(result["detour_rate"], 1.0);
    result["methods"].as_array().unwrap().clone()
}

#[test]
fn the_default_learners_find_the_optimum_each_in_its_own_way() {
    let scores = scores(&Desk::new(), "--trials 12 --seed 8");
    let names: Vec<_> = scores.iter().map(|score| score["name"].as_str().unwrap()).collect();
    let tables = ["q-learning", "epsilon-greedy", "sarsa", "dqn", "prioritised-sweeping"];
    assert_eq!((names[0], &names[1..]), ("random-walk", &tables[..]));
    for score in &scores[1..] {
        assert_eq!(score["success_rate"], 1.0);
        assert!(score["name"] == "sarsa" || score["mean_steps"] == score["optimal_steps"]);
        assert!(score["train_s"].as_f64().unwrap() > 0.0);
        assert_eq!(score["settings"]["sweeps"], score["name"] == "prioritised-sweeping");
        assert_eq!(scores.iter().filter(|it| it["total_steps"] == score["total_steps"]).count(), 1);
    }
}

#[test]
fn each_setting_changes_the_learning_and_is_listed() {
    let desk = Desk::new();
    let score = |options: &str| {
        scores(&desk, &format!("--methods epsilon-greedy --trials 2 --size 20 {options}")).remove(0)
    };
    let plain = score("");
    for (option, key, value) in [
        ("--alpha 0.5", "alpha", json!(0.5)),
        ("--gamma 0.97", "gamma", json!(0.97)),
        ("--epsilon 0.7", "epsilon", json!(0.7)),
        ("--first-values -3", "first_values", json!("-3")),
        ("--slip 0.1", "slip", json!(0.1)),
    ] {
        let changed = score(option);
        assert_eq!(changed["settings"][key], value);
        assert_ne!(changed["total_steps"], plain["total_steps"], "{option}");
    }
    let empty = desk.run("compare grid --methods dqn --trials 2 --density 0 --alpha 0.7").exits(0);
    assert!(empty.stdout.contains("198 ± 0") && empty.stdout.contains("dqn: α 0.7, γ 1"));
}

#[test]
fn the_papers_protocol_tests_one_map_300_times_beside_the_published_table() {
    let desk = Desk::new();
    let line =
        "compare grid --protocol paper --size 30 --episodes 3000 -o paper.html -o paper.json";
    let printed = desk.run(line).exits(0).stdout;
    assert!(["published", "67%", "88%", "92%", "97%"].iter().all(|part| printed.contains(part)));
    let result: Value = serde_json::from_str(&desk.read("paper.json")).unwrap();
    assert_eq!((&result["trials"], &result["test_episodes"]), (&json!(1), &json!(300)));
    assert_eq!(result["methods"][3]["episodes"], 3000.0);
    assert_eq!(desk.read("paper.html").matches("<title>Reward by episode").count(), 4);
    desk.run(
        "compare grid --protocol paper --episodes 9 --scenario $EXAMPLES/grid/small-field.toml",
    )
    .exits(0);
}

#[test]
fn a_shorter_sight_makes_longer_routes() {
    let ratio = |sight| {
        let options = format!("--methods dqn-local --trials 20 --sight {sight}");
        scores(&Desk::new(), &options)[0]["cost_ratio"].as_f64().unwrap()
    };
    assert!(ratio(5) > ratio(40) + 0.05);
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
    let line = "compare grid --trials 2 --methods q-learning,dqn,dqn-local,dqn-rays -o report.html -o scores.csv";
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
    let pictures: Vec<_> = page.split("<svg").skip(1).map(|it| it.split("</svg>").next()).collect();
    assert!(pictures[0].unwrap().contains("What separates the methods"));
    assert!(page.find("<svg") < page.find("<table"));
    assert_eq!(std::collections::BTreeSet::from_iter(&pictures).len(), pictures.len());
    assert!(page.contains("Its route is that of q-learning") && !page.contains("<title>dqn: "));
    assert!(["src=", "href=", "NaN"].iter().all(|part| !page.contains(part)));
    assert!(desk.read("scores.csv").contains("\nq-learning,1,1,"));
}

#[test]
fn bad_input_is_refused_before_the_trials() {
    let desk = Desk::new();
    desk.run("compare grid --trials 0").exits(2).says("number of trials");
    for (options, cause) in [
        ("--alpha 0", "learning rate"),
        ("--epsilon NaN", "exploration"),
        ("--first-values inf", "first value"),
        ("--first-values high", "`distance`, `random` or a number"),
        ("--slip -0.1", "slipping"),
        ("--density 0.9", "density"),
        ("--drift 2", "drift"),
        ("--drift 0.1 --moves 8", "4 moves"),
        ("--test-episodes 0", "test episodes"),
        ("--test-epsilon 2", "ε of the tests"),
        ("--methods dqn-local --sight 0", "sight"),
        ("--methods dqn-local --gamma 0.9", "has a table"),
    ] {
        desk.run(&format!("compare grid {options}")).exits(2).says(cause);
    }
    desk.run("compare grid --methods cnn").exits(2).says("compare moving");
    desk.run("compare grid --trials 99999 -o report.pdf").exits(2).says(".html");
    desk.run("compare grid --trials 99999 -o nowhere/report.html").exits(2).says("folder");
    desk.write("model", "not a model").run("compare grid --model model").exits(2).says("damaged");
    desk.write("map.toml", "width = 3\nheight = 1\nobstacles = [[1, 0]]");
    desk.run("compare grid --scenario map.toml").exits(2).says("no route");
}
