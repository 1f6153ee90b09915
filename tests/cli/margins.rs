//! Margins by class or file, and buildings with a height from their levels.

use serde_json::{Value, json};

use crate::support::Desk;

/// Across a gap of 40 m at 47° north, between an airfield to the north and a shed to the south.
const TRIP: &str = "--from 47.0,14.99 --to 47.0,15.01";
const ZONES: &str = "--zones air.json --zones town/sheds.json";
const DEGREE_M: f64 = 111_171.0;

fn block(south_m: f64, north_m: f64, properties: Value) -> String {
    let [south, north] = [south_m, north_m].map(|metres| 47.0 + metres / DEGREE_M);
    let ring = [[14.9999, south], [15.0001, south], [15.0001, north], [14.9999, north]];
    let geometry = json!({"type": "Polygon", "coordinates": [ring]});
    json!({"type": "Feature", "properties": properties, "geometry": geometry}).to_string()
}

fn desk() -> Desk {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("town")).unwrap();
    desk.write("air.json", block(20.0, 2e3, json!({"id": "AIR", "class": "CTR"})));
    let shed = json!({"id": "SHED", "class": "farm", "building:levels": "2", "roof:levels": 1});
    desk.write("town/sheds.json", block(-2e3, -20.0, shed));
    desk
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_flight_keeps_30_m_from_airspace_and_5_m_from_a_shed() {
    let desk = desk();
    let plan = |more: &str| desk.run(&format!("plan {ZONES} {TRIP} --json {more}")).exits(0).json();
    assert!(number(&plan("")["length_m"]) > 4000.0);
    for selector in ["sheds.json", "town/sheds.json", "./town/sheds.json", "FARM", "SHED"] {
        let result = plan(&format!("--margin-for {selector}=5 --ground 0 -o a.plan -o a.svg"));
        assert!(
            number(&result["length_m"]) < 1523.0 && result["warnings"] == json!([]),
            "{result}"
        );
        let passed = |place: usize| number(&result["zones_passed"][place]["distance_m"]);
        assert!((5.0..10.0).contains(&passed(0)) && (30.0..30.5).contains(&passed(1)), "{result}");
        assert_eq!(
            (number(&result["clearance_m"]), number(&result["clearance_margin_m"])),
            (passed(0), 5.0)
        );
    }
    assert!(desk.read("a.svg").contains("margins 5 to 30 m"));
    let check = |more: &str| desk.run(&format!("check a.plan {ZONES} {more}"));
    check("--margin 5 --margin-for CTR=30").exits(0);
    assert!(
        check("--margin 5 --margin-for CTR=31")
            .exits(1)
            .stdout
            .contains("not 31 m clear of zone AIR")
    );
    // The widest that matches wins.
    for wider in ["farm=12 --margin-for sheds.json=5", "farm=12 --margin-for farm=5"] {
        let conflict = check(&format!("--margin-for {wider}")).exits(1).stdout;
        assert!(
            conflict.contains("not 12 m clear of zone SHED") && !conflict.contains("of zone AIR")
        );
    }
    let repaired = "--margin 5 --margin-for CTR=33 --ground 0";
    desk.run(&format!("plan {ZONES} {TRIP} --margin 5 --ground 0 --fence-points 0 -o near.plan"))
        .exits(0);
    desk.run(&format!("plan --mission near.plan {ZONES} {repaired} -o b.plan")).exits(0);
    let verdict = desk.run(&format!("check b.plan {ZONES} {repaired} --json")).exits(0).json();
    assert!((5.0..7.0).contains(&number(&verdict["clearance_m"])));
}

#[test]
fn a_caution_ring_lies_outside_each_zones_own_margin() {
    let line = format!(
        "plan {ZONES} {TRIP} --margin-for farm=5 --caution-ring 2 --caution-cost 99 --json"
    );
    let result = desk().run(&line).exits(0).json();
    let passed = |place: usize| number(&result["zones_passed"][place]["distance_m"]);
    assert!(
        passed(0) > 6.99 && passed(1) > 31.99 && number(&result["caution_m"]) < 0.5,
        "{result}"
    );
}

#[test]
fn a_wrong_margin_is_refused_and_one_for_no_zone_is_named() {
    let desk = desk();
    let plan = |value: &str| desk.run(&format!("plan {ZONES} {TRIP} --margin-for {value}"));
    for wrong in ["farm", "farm=", "=5", "farm=wide", "farm=NaN"] {
        plan(wrong).exits(2).says("such as CTR=150");
    }
    plan("farm=-1").exits(2).says("--margin-for");
    plan("heds.json=5").exits(0).says("--margin-for heds.json matches no zone");
}

#[test]
fn a_building_gets_a_height_from_its_levels_only_when_asked() {
    let desk = desk();
    let trip = "--zones town/sheds.json --from 46.99,14.99 --to 46.99,15.01 --ground 0 --json";
    let length_m =
        |more: &str| number(&desk.run(&format!("plan {trip} {more}")).exits(0).json()["length_m"]);
    // Three levels and the vertical margin come to 19 m.
    assert!(length_m("--height 19.1 --level-height 3") < 1522.0);
    assert!(length_m("--height 18.9 --level-height 3").min(length_m("--height 100")) > 2000.0);
    desk.run("zones town/sheds.json --level-height 3")
        .exits(0)
        .says("1 building has a height from its levels, at 3 m a level");
    desk.run("zones town/sheds.json --level-height 0").exits(2).says("from 2 to 20 m");
    for (more, height_m) in [
        (json!({"building:levels": 3.5}), json!(14.0)),
        (json!({"building:levels": 2, "roof:levels": "1", "roof:height": "30 ft"}), json!(17.144)),
        (json!({"building:levels": 9, "height": 5}), json!(5.0)),
        (json!({"building:levels": 9, "ceiling": "50 m AGL", "floor": 0}), json!(50.0)),
        (json!({"building:levels": 9, "height": "tall"}), Value::Null),
        (json!({"building:levels": "3;4"}), Value::Null),
        (json!({"building:levels": "3 m"}), Value::Null),
        (json!({"building:levels": 0}), Value::Null),
        (json!({"building:levels": 2, "roof:levels": "some"}), Value::Null),
    ] {
        desk.write("one.json", block(0.0, 9.0, more.clone()));
        let listed = desk.run("zones one.json --level-height 4 --json").exits(0).json();
        let found = listed["zones"][0]["volumes"][0]["ceiling"]["height_m"].as_f64();
        assert_eq!(found.map(f64::round), height_m.as_f64().map(f64::round), "{more}");
    }
}
