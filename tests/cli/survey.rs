//! Surveys, measured from the missions that they write.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};
use wideberth_core::{LatLon, Point, polygon};

use crate::site::plane;
use crate::support::Desk;

fn position(&(x, y): &(f64, f64)) -> Value {
    let at = plane().unproject(Point::new(x, y));
    json!([at.x, at.y])
}

fn ring(corners: &[(f64, f64)]) -> Value {
    corners.iter().chain(&corners[..1]).map(position).collect()
}

const FIELD: [(f64, f64); 6] =
    [(0.0, 0.0), (900.0, 0.0), (900.0, 200.0), (200.0, 200.0), (200.0, 900.0), (0.0, 900.0)];
const MAST: (f64, f64) = (600.0, 100.0);

/// An L-shaped field with a mast of 20 m in it.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("field.json", json!({"type": "Polygon", "coordinates": [ring(&FIELD)]}).to_string());
    let mast = json!({"type": "Feature", "properties": {"id": "MAST", "radius": 20}, "geometry": {"type": "Point", "coordinates": position(&MAST)}});
    desk.write("mast.json", mast.to_string());
    desk
}

const SURVEY: &str = "survey --area field.json --zones mast.json --ground 300 --margin 10";

/// The legs of the mission in `name`, each with whether the camera runs on it.
fn legs(desk: &Desk, name: &str) -> Vec<([Point; 2], bool)> {
    let (mut legs, mut here, mut is_on) = (Vec::new(), None, false);
    for row in desk.read(name).lines().skip(2) {
        let fields: Vec<f64> = row.split('\t').map(|field| field.parse().unwrap()).collect();
        if fields[3] == 206.0 {
            is_on = fields[4] > 0.0;
        } else if fields[3] == 16.0 {
            let at = plane().project(LatLon::new(fields[8], fields[9]).into());
            legs.extend(here.replace(at).map(|from| ([from, at], is_on)));
        }
    }
    assert!(!is_on);
    legs
}

/// The share of the field that lies within `reach_m` of a leg with the camera on, by samples.
fn sampled_coverage(legs: &[([Point; 2], bool)], reach_m: f64) -> f64 {
    let field = FIELD.map(|(x, y)| Point::new(x, y));
    let samples = (0..300 * 300).map(|index| {
        Point::new(f64::from(index % 300), f64::from(index / 300)) * 3.01 + Point::new(0.3, 0.3)
    });
    let inside: Vec<Point> = samples.filter(|&it| polygon::contains(&field, it)).collect();
    let is_seen = |at: &&Point| {
        legs.iter()
            .any(|&([a, b], is_on)| is_on && at.distance(at.nearest_on(a, b)) <= reach_m + 0.02)
    };
    inside.iter().filter(is_seen).count() as f64 / inside.len() as f64
}

#[test]
fn lines_cover_the_field_up_to_the_mast_and_turn_with_its_arms() {
    let desk = desk();
    let result = desk
        .run(&format!("{SURVEY} --spacing 25 --inside -o a.waypoints -o a.svg --json"))
        .exits(0)
        .json();
    let (legs, coverage) = (legs(&desk, "a.waypoints"), result["coverage"].as_f64().unwrap());
    assert!(
        coverage > 0.99 && (coverage - sampled_coverage(&legs, 12.5)).abs() < 0.002,
        "{coverage}"
    );
    assert_eq!(result["uncovered"][0]["zone"], "MAST");
    assert!(desk.read("a.svg").contains("Left out for a zone"));
    let (field, mast) = (FIELD.map(|(x, y)| Point::new(x, y)), Point::new(MAST.0, MAST.1));
    for ([a, b], _) in &legs {
        assert!(mast.distance(mast.nearest_on(*a, *b)) >= 30.0);
        assert!((0..=20).all(|step| polygon::contains(&field, a.lerp(*b, f64::from(step) / 20.0))));
    }
    // In one direction it would take 36 lines.
    assert!(result["lines"].as_u64().unwrap() <= 20, "{}", result["lines"]);
    desk.run("check a.waypoints --zones mast.json --ground 300 --margin 10 --airframe rotor")
        .exits(0);
}

#[test]
fn a_camera_gives_the_height_and_both_spacings() {
    let desk = desk();
    desk.write("own.toml", "sensor_mm = [36, 24]\nfocal_mm = 50\npixels = [6000, 4000]");
    let line =
        format!("{SURVEY} --camera own.toml --resolution 1.2 --sidelap 50 --direction 90 --json");
    let result = desk.run(&line).exits(0).json();
    let figures =
        ["height_m", "spacing_m", "photo_spacing_m"].map(|key| result[key].as_f64().unwrap());
    assert_eq!(figures, [100.0, 36.0, 12.0]);
    let crossed = desk.run(&format!("{line} --crosshatch")).exits(0).json();
    assert!(
        (1.8..2.2)
            .contains(&(crossed["photos"].as_f64().unwrap() / result["photos"].as_f64().unwrap()))
    );
    desk.run(&format!("{SURVEY} --camera box")).exits(2).says("choose from air-2s");
    desk.run(SURVEY).exits(2).says("a survey needs --spacing or --camera");
}

#[test]
fn a_job_beyond_the_endurance_is_split_into_flights_that_each_come_home() {
    let desk = desk();
    let line =
        format!("{SURVEY} --spacing 25 --from 46.9995,15.0 -o a.waypoints --json --endurance");
    let result = desk.run(&format!("{line} 600")).exits(0).json();
    let (count, mut all) = (result["flights"].as_array().unwrap().len(), Vec::new());
    assert!((4..=6).contains(&count), "{count}");
    for name in (1..=count).map(|number| format!("a-{number}.waypoints")) {
        desk.run(&format!("check {name} --zones mast.json --ground 300 --margin 10 --airframe rotor --endurance 600")).exits(0);
        let legs = legs(&desk, &name);
        assert_eq!(legs[0].0[0], legs[legs.len() - 1].0[1]);
        all.extend(legs);
    }
    assert!(sampled_coverage(&all, 12.5) > 0.99);
    desk.run(&format!("{line} 120")).exits(1).says("endurance");
}

#[test]
fn a_wing_runs_in_to_each_line_and_a_rotor_keeps_its_height_over_hills() {
    let desk = desk();
    for airframe in ["wing", "vtol"] {
        let line = format!(
            "{SURVEY} --spacing 50 --from 46.99,15.0 --speed 16 --airframe {airframe} -o a.waypoints"
        );
        desk.run(&line).exits(0);
        assert!(sampled_coverage(&legs(&desk, "a.waypoints"), 25.0) > 0.8);
    }
    let result = desk
        .run("survey --area field.json --terrain $EXAMPLES/terrain.tif --spacing 50 --json")
        .exits(0)
        .json();
    assert!(
        result["heights_m"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| (50.0..=70.0).contains(&it.as_f64().unwrap()))
    );
}

#[test]
fn a_wing_surveys_most_of_the_field_wherever_two_masts_stand() {
    let (desk, mut random) = (desk(), Xoshiro256PlusPlus::seed_from_u64(7));
    for _ in 0..6 {
        let masts =
            [(); 2].map(|()| (random.random_range(0.0..900.0), random.random_range(0.0..900.0)));
        let features = masts.map(|at| json!({"type": "Feature", "properties": {"radius": 20}, "geometry": {"type": "Point", "coordinates": position(&at)}}));
        desk.write(
            "mast.json",
            json!({"type": "FeatureCollection", "features": features}).to_string(),
        );
        desk.run(&format!(
            "{SURVEY} --spacing 50 --from 46.99,15.0 --speed 16 --airframe wing -o a.waypoints"
        ))
        .exits(0);
        let legs = legs(&desk, "a.waypoints");
        assert!(sampled_coverage(&legs, 25.0) > 0.6, "{masts:?}");
        for mast in masts.map(|(x, y)| Point::new(x, y)) {
            assert!(legs.iter().all(|&([a, b], _)| mast.distance(mast.nearest_on(a, b)) >= 30.0));
        }
    }
}

#[test]
fn a_corridor_follows_its_line_and_an_open_line_as_an_area_is_closed() {
    let desk = desk();
    let road: Value = [(0.0, 0.0), (0.0, 800.0), (500.0, 1000.0)].iter().map(position).collect();
    desk.write("road.json", json!({"type": "LineString", "coordinates": road}).to_string());
    let more = "--zones mast.json --spacing 30 --json";
    let result =
        desk.run(&format!("survey --corridor road.json --width 90 {more}")).exits(0).json();
    assert!(result["lines"] == 3 && result["coverage"].as_f64().unwrap() > 0.999);
    assert!((result["area_m2"].as_f64().unwrap() / (90.0 * 1338.5) - 1.0).abs() < 0.005);
    let result = desk
        .run(&format!("survey --area road.json {more}"))
        .exits(0)
        .says("open line was closed")
        .json();
    assert!((result["area_m2"].as_f64().unwrap() / 2e5 - 1.0).abs() < 0.005);
}

#[test]
fn a_bad_area_is_refused_with_its_cause() {
    let desk = desk();
    for (corners, status, words) in [
        (
            &[(0.0, 0.0), (100.0, 100.0), (100.0, 0.0), (0.0, 150.0)][..],
            2,
            "crosses itself at 47.0005",
        ),
        (&[(0.0, 0.0), (3e5, 0.0), (0.0, 3e5)], 2, "more than 200 km across"),
        (&[(0.0, 0.0), (1e5, 0.0), (0.0, 1e5)], 2, "lines across"),
        (&[(590.0, 90.0), (610.0, 90.0), (600.0, 110.0)], 1, "all of the site is blocked by MAST"),
    ] {
        desk.write(
            "field.json",
            json!({"type": "Polygon", "coordinates": [ring(corners)]}).to_string(),
        );
        desk.run(&format!("{SURVEY} --spacing 10")).exits(status).says(words);
    }
}
