//! `wideberth brief`.

use serde_json::json;

use crate::site::{assert_near, circle, waypoints};
use crate::support::Desk;

const BRIEF: &str =
    "brief m.waypoints --zones z.json --ground 300 --airframe rotor --size 1.5 --json";

/// A flight at 60 m that passes a zone 40 m away.
fn desk() -> Desk {
    let desk = Desk::new();
    let flight = [
        (22, 0.0, Some([0.0, 0.0])),
        (16, 0.0, Some([2000.0, 0.0])),
        (21, 0.0, Some([2000.0, 0.0])),
    ];
    let period = |year: u32| json!({"startDateTime": format!("{year}-01-01T00:00Z"), "endDateTime": format!("{year}-12-31T00:00Z")});
    let more = json!({"name": "<script>Mast</script>", "email": "ask@example.org", "limitedApplicability": [period(2030), period(2031)]});
    desk.write("z.json", circle("Z", [1000.0, 140.0], 100.0, more))
        .write("m.waypoints", waypoints(flight));
    desk
}

#[test]
fn the_volumes_follow_their_formulas_and_are_checked_against_the_zones() {
    let desk = desk();
    let result = desk.run(BRIEF).exits(0).json();
    let height_m = 60.0 + 4.0 + 7.0 + 100.0 / 19.62;
    assert_near(&result["contingency_m"], 22.1, 0.01);
    assert_near(&result["contingency_height_m"], height_m, 1e-9);
    assert_near(&result["ground_risk_buffer_m"], height_m + 0.75, 1e-9);
    assert_near(
        &desk.run(&format!("{BRIEF} --ballistic")).exits(0).json()["ground_risk_buffer_m"],
        10.0 * (height_m / 4.905).sqrt() + 0.75,
        1e-9,
    );
    // 2.25 + 7 + 17 + 14.7 m is more than the 40 that there are.
    let fast = desk.run(&format!("{BRIEF} --top-speed 17")).exits(1).json();
    assert_eq!((&fast["clear"], &fast["contingency_zones"]), (&json!(true), &json!(["Z"])));
    desk.run(&format!("{BRIEF} --top-speed 16")).exits(0);
    let wing = desk.run(&BRIEF.replace("rotor", "wing")).json();
    assert_near(&wing["contingency_m"], 17.0 + 100.0 / 9.81 / 30_f64.to_radians().tan(), 1e-9);
    desk.run(&format!("{BRIEF} -o a.pdf")).exits(2).says("use .html, .kml, .geojson");
}

#[test]
fn the_page_needs_nothing_else_and_keeps_text_as_text() {
    let desk = desk();
    let result = desk
        .run(&format!("{BRIEF} --depart 2031-06-21T18:55Z --endurance 900 -o b.html"))
        .exits(0)
        .json();
    let page = desk.read("b.html");
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("href="));
    // The period in force comes first. The almanac has sunrise at 03:05 and sunset at 18:59 there.
    for words in [
        "&lt;script&gt;Mast",
        "from 2031-01-01 00:00Z until 2031-12-31 00:00Z\nfrom 2030",
        "ask@example.org",
        "sunrise 03:0",
        "between sunset and sunrise",
        "left on landing",
        "15.01°E",
        "calculation aid",
        result["inputs"][1]["sha256"].as_str().unwrap(),
    ] {
        assert!(page.contains(words), "{words}");
    }
    desk.run(&format!("{BRIEF} --margin 50 -o b.html")).exits(1);
    assert!(desk.read("b.html").contains("NOT CLEAR"));
}
