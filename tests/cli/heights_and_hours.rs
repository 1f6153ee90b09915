//! Plans that wait, hold, pass over or under, or follow valleys, and what they say of it.

use serde_json::{Value, json};

use crate::support::Desk;

const TRIP: &str = "--zones zones.json --from 47.5,15.5 --to 47.5,15.53";
const DEPART: &str = "--depart 2031-05-01T09:00Z";

/// A desk with walls across the trip, each with these properties.
fn walls(properties: &[Value]) -> Desk {
    let wall = |(place, properties): (usize, &Value)| {
        let [west, east] = [0.0, 0.002].map(|edge| 15.508 + 0.008 * place as f64 + edge);
        let ring = [[west, 47.3], [east, 47.3], [east, 47.7], [west, 47.7], [west, 47.3]];
        json!({"type": "Feature", "properties": properties, "geometry": {"type": "Polygon", "coordinates": [ring]}})
    };
    let (desk, features) = (Desk::new(), Vec::from_iter(properties.iter().enumerate().map(wall)));
    desk.write(
        "zones.json",
        json!({"type": "FeatureCollection", "features": features}).to_string(),
    );
    desk
}

fn until(time: &str) -> Value {
    json!({"id": "SHOW", "startDateTime": "2031-05-01T08:00Z", "endDateTime": format!("2031-05-01T{time}Z")})
}

#[test]
fn a_wait_is_the_first_thing_said_and_the_mission_holds_only_for_that_departure() {
    let desk = walls(&[until("09:10")]);
    let line = format!("plan {TRIP} --ground 300 {DEPART} --wait 1200 -o a.plan");
    let words = desk.run(&line).exits(0).stdout;
    assert!(words.starts_with("leave      at 2031-05-01T09:13:4"), "{words}");
    let result = desk.run(&format!("{line} --json")).json();
    assert_eq!(result["holds"], json!([]));
    let check = "check a.plan --zones zones.json --ground 300";
    desk.run(&format!("{check} --depart {}", result["depart"].as_str().unwrap())).exits(0);
    desk.run(&format!("{check} {DEPART}")).exits(1);
    desk.run(&format!("plan {TRIP} --wait 60")).exits(2).says("--wait needs --depart");
}

#[test]
fn a_hold_is_in_the_summary_the_times_the_picture_and_both_kinds_of_mission() {
    let desk = walls(&[until("09:00")]);
    let line = format!("plan {TRIP} --ground 300 {DEPART} -o a.plan -o a.waypoints -o a.svg");
    assert!(desk.run(&line).exits(0).stdout.contains("holds      4 min 1"));
    let result = desk.run(&format!("{line} --json")).json();
    let [hold_s, duration_s, least_s] =
        [&result["holds"][0]["seconds"], &result["duration_s"], &result["least_duration_s"]]
            .map(|it| it.as_f64().unwrap());
    assert!((duration_s - least_s - hold_s).abs() < 0.1);
    let [arrives, leaves] = [1, 2].map(|place| &result["waypoints"][place]);
    assert_eq!(arrives["lon"], leaves["lon"]);
    assert!(
        (leaves["time_s"].as_f64().unwrap() - arrives["time_s"].as_f64().unwrap() - hold_s).abs()
            < 1e-9
    );
    assert!(
        desk.read("a.svg").contains("Hold of 4 min")
            && desk.read("a.svg").contains("Zone, not active then")
    );
    desk.run(&format!(
        "check a.waypoints --zones zones.json --ground 300 --airframe rotor {DEPART}"
    ))
    .exits(0);
}

#[test]
fn the_summary_says_how_far_over_and_under_it_passes() {
    let desk = walls(&[
        json!({"id": "LOW", "upper": "80 m AGL"}),
        json!({"id": "HIGH", "lower": "55 m AGL"}),
    ]);
    let words = desk.run(&format!("plan {TRIP} --ground 300 --max-height 120")).exits(0).stdout;
    assert!(
        words.contains("heights    45 to 90 m above the ground, with 45 m of climb"),
        "{words}"
    );
    assert!(words.contains("crosses    LOW (10.0 m over it), HIGH (10.0 m under it)"), "{words}");
}

#[test]
fn a_refusal_first_names_what_needs_no_authorisation() {
    let first_hint = |properties: Value, more: &str| {
        let desk = Desk::new();
        let mut properties = properties;
        properties["radius"] = json!(500);
        let zone = json!({"type": "Feature", "properties": properties, "geometry": {"type": "Point", "coordinates": [15.5, 47.5]}});
        let run =
            desk.write("zones.json", zone.to_string()).run(&format!("plan {TRIP} {more}")).exits(1);
        run.stderr.lines().find_map(|line| line.strip_prefix("hint: ")).unwrap().to_owned()
    };
    assert!(first_hint(json!({"lower": "3810 m AMSL"}), "").starts_with("zone heights count"));
    assert!(first_hint(until("15:00"), "").starts_with("zone times count"));
    assert!(
        first_hint(until("15:00"), DEPART)
            .starts_with("a flight that leaves at 2031-05-01T15:05:0")
    );
    assert!(first_hint(json!({}), DEPART).starts_with("the nearest clear point"));
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn a_vtol_finds_valleys_no_longer_than_the_known_ways() {
    let data = std::env::var("WIDEBERTH_DATA").unwrap();
    let table =
        std::fs::read_to_string(format!("{data}/terrain/S36E149_wing_flights.csv")).unwrap();
    let desk = walls(&[json!({})]);
    let options = "--zones zones.json --terrain $DATA/terrain/S36E149.hgt.zip --airframe vtol --speed 18 --descent-rate 2 --turn-radius 45";
    for row in table.lines().skip(1) {
        let [a, b, c, d, known_m, ..] = row.split(',').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let result = desk
            .run(&format!("plan {options} --from {a},{b} --to {c},{d} -o a.plan --json"))
            .exits(0)
            .json();
        assert!(result["length_m"].as_f64().unwrap() < known_m.parse().unwrap());
    }
}
