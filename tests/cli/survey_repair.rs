//! A repair keeps a survey's lines.

use serde_json::{Value, json};
use wideberth_core::Point;

use crate::site::{assert_near, circle, distance, track, waypoints};
use crate::support::Desk;

const REPAIR: &str =
    "plan --zones z.json --ground 300 --margin 20 --airframe rotor --json --mission";

/// Five lines of 400 m and 25 m apart, each with its own camera commands, and a mast of 10 m.
fn desk(mast: [f64; 2]) -> Desk {
    let line = |row: i32| {
        let [from, to] = if row % 2 == 0 { [100.0, 500.0] } else { [500.0, 100.0] }
            .map(|x| Some([x, 25.0 * f64::from(row)]));
        [(16, 0.0, from), (206, 20.0, None), (16, 0.0, to), (206, 0.0, None)]
    };
    let items = [(22, 0.0, Some([0.0, 0.0]))].into_iter().chain((0..5).flat_map(line)).chain([(
        21,
        0.0,
        Some([500.0, 100.0]),
    )]);
    let desk = Desk::new();
    desk.write("z.json", circle("MAST", mast, 10.0, json!({})))
        .write("m.waypoints", waypoints(items));
    desk
}

/// Asserts that every metre of line is still flown, but for those within the margin.
#[track_caller]
fn assert_keeps_its_lines(result: &Value, [x, y]: [f64; 2]) {
    let points = (0..5).flat_map(|row| {
        (100..=500).map(move |along| Point::new(f64::from(along), 25.0 * f64::from(row)))
    });
    let (line, mut lost_m) = (track(result), 0.0);
    for point in points {
        assert!(
            distance(point, &line) < 0.05 || point.distance(Point::new(x, y)) < 30.5,
            "{point:?}"
        );
        lost_m += f64::from(u8::from(distance(point, &line) > 0.1));
    }
    assert_near(&result["coverage_lost"]["line_m"], lost_m, 4.0);
    assert_near(&result["coverage_lost"]["area_m2"], 25.0 * lost_m, 100.0);
}

#[test]
fn a_line_is_left_at_the_obstacle_and_rejoined_beyond_it_in_every_format() {
    let desk = desk([300.0, 50.0]);
    desk.write("far.json", circle("FAR", [0.0, 9000.0], 1.0, json!({})));
    desk.run("check m.waypoints --zones far.json --ground 300 --airframe rotor --drone m3e -o m.kmz -o m.csv").exits(0);
    for extension in ["waypoints", "kmz", "csv"] {
        let result =
            desk.run(&format!("{REPAIR} m.{extension} -o a.{extension} -o a.svg")).exits(0).json();
        assert_keeps_its_lines(&result, [300.0, 50.0]);
        desk.run(&format!(
            "check a.{extension} --zones z.json --ground 300 --margin 20 --airframe rotor"
        ))
        .exits(0);
    }
    assert!(desk.read("a.svg").contains("Before the repair"));
}

#[test]
fn a_blocked_end_moves_along_its_line_and_keeps_its_camera_command() {
    let desk = desk([105.0, 40.0]);
    let result =
        desk.run(&format!("{REPAIR} m.waypoints --drop-blocked -o a.waypoints")).exits(0).json();
    assert_keeps_its_lines(&result, [105.0, 40.0]);
    let changes = result["changes"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(
            changes.iter().filter(|it| it["change"] != "rerouted").map(|it| it["item"].clone())
        ),
        [8, 10]
    );
    assert_near(&changes[0]["moved_m"], 5.0 + (30.25_f64.powi(2) - 225.0).sqrt(), 0.05);
    assert_eq!(desk.read("a.waypoints").matches("\t206\t").count(), 10);
}
