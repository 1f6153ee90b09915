//! `wideberth camera`.

use crate::support::Desk;

#[test]
fn runs_the_loop_and_writes_an_animation_without_ffmpeg() {
    let desk = Desk::new();
    let line = "camera --duration 2 --hide-at 1.2 --hide-for 1 --max-misses 5 -o run.gif --json";
    let output = desk.command(line).env("PATH", "").output().unwrap();
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&summary["frames"], &summary["frames_coasting"]), (&50.into(), &5.into()));
    assert!(summary["handed_over_s"].as_f64().unwrap() > 1.2);
    assert!(std::fs::read(desk.path("run.gif")).unwrap().starts_with(b"GIF89a"));
}

#[test]
fn goes_automatic_unstabilised_and_charts_every_mode() {
    let desk = Desk::new();
    let summary =
        desk.run("camera --unstabilised --duration 2 -o modes.svg --json").exits(0).json();
    assert!(summary["frames_tracking"].as_u64().unwrap() > 25, "{summary}");
    assert!(desk.read("modes.svg").contains("operator, unstabilised"));
}

#[test]
fn bad_settings_are_refused() {
    for (options, words) in [
        ("--duration 1e9", "duration"),
        ("--drive-rate -1", "drive rate"),
        ("--alpha 1.9", "2α + β < 4"),
        ("-o run.txt", ".gif"),
    ] {
        Desk::new().run(&format!("camera {options}")).exits(2).says(words);
    }
}
