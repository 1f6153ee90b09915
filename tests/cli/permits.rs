//! Permits, `--allow`, and the terms of zones.

use serde_json::json;

use crate::site::{assert_near, at, circle};
use crate::support::{Desk, Run};

/// Two files, each with a zone `1`: that of `a.json` lies across the way, and that of `b.json` far off.
fn desk() -> Desk {
    let desk = Desk::new();
    let terms = json!({"message": "Heliport", "restrictionConditions": "Call first", "zoneAuthority": [{"name": "Tower", "phone": "0123"}]});
    desk.write("a.json", circle("1", [1000.0, 0.0], 500.0, terms))
        .write("b.json", circle("1", [0.0, 5000.0], 500.0, json!({})));
    desk
}

fn plan(desk: &Desk, permit: &str, more: &str) -> Run {
    desk.write("p.toml", format!("version = 1\n[[permit]]\nreference = 'R-7'\nzone = 1\n{permit}"));
    let trip = format!("--from {} --to {}", at(0.0, 0.0), at(2000.0, 0.0));
    desk.run(&format!("plan --zones a.json --zones b.json --permits p.toml {trip} --json {more}"))
}

#[test]
fn a_permit_opens_its_zone_only_up_to_its_height_during_its_times_and_within_its_area() {
    let desk = desk();
    let is_straight = |permit: &str, more: &str| {
        plan(&desk, &format!("file = 'a.json'\n{permit}"), more).exits(0).json()["length_m"]
            .as_f64()
            .unwrap()
            < 2000.1
    };
    let hours = "from = 2031-05-01T10:00:00Z\nuntil = '2031-05-01 13:00 +02:00'";
    let strip = |south: f64| {
        format!(
            "area = [[{}], [{}], [{}], [{}]]",
            at(400.0, south),
            at(1600.0, south),
            at(1600.0, 200.0),
            at(400.0, 200.0)
        )
    };
    for (permit, more, expected) in [
        ("", "", true),
        ("max_height = 80", "--ground 300 --height 70", true),
        ("max_height = 80", "--ground 300 --height 71", false),
        ("max_altitude = 380", "--ground 300 --height 70", true),
        ("max_height = 80", "", false),
        (hours, "--depart 2031-05-01T10:30Z", true),
        (hours, "--depart 2031-05-01T10:58Z", false),
        (hours, "--depart 2031-05-01T09:00Z", false),
        (hours, "", false),
        (&strip(-31.0), "", true),
        (&strip(-20.0), "", false),
        (&format!("centre = [{}]\nradius = 600", at(1000.0, 0.0)), "", true),
        (&format!("centre = [{}]\nradius = 400", at(1000.0, 0.0)), "", false),
    ] {
        assert_eq!(is_straight(permit, more), expected, "{permit} {more}");
    }
    let result = plan(&desk, "file = 'a.json'\nmax_height = 80", "--ground 300").exits(0).json();
    assert_eq!(result["zones_crossed"], json!([{"zone": "1", "name": "", "reason": "permit"}]));
    let terms = json!({"zone": "1", "conditions": "Heliport; Call first", "contact": "Tower, 0123", "permit": "R-7, up to 80 m AGL"});
    assert_eq!(result["terms"], json!([terms]));
}

#[test]
fn a_permit_never_passes_to_another_file_and_a_bad_one_is_refused() {
    let desk = desk();
    assert!(
        plan(&desk, "file = 'b.json'", "").exits(0).json()["length_m"].as_f64().unwrap() > 2200.0
    );
    assert_near(
        &plan(&desk, "file = 'c.json'", "").exits(0).says("permit R-7 opens nothing").json()["clearance_m"],
        30.0,
        0.5,
    );
    for (permit, cause) in [
        ("", "missing field `file`"),
        ("file = 'a.json'\nheight = 80", "unknown field `height`"),
        ("file = 'a.json'\nuntil = 2031-05-01T10:00:00", "no offset"),
        ("file = 'a.json'\nradius = 80", "both a centre and a radius"),
    ] {
        plan(&desk, permit, "").exits(2).says(cause);
    }
    desk.write("new.toml", "version = 2")
        .run("plan --zones a.json --permits new.toml --from 47,15 --to 47.1,15")
        .exits(2)
        .says("version 2");
}

#[test]
fn allow_warns_of_several_files_or_none_and_a_refusal_says_whom_to_ask() {
    let desk = desk();
    let plan = format!(
        "plan --zones a.json --zones b.json --from {} --to {} --json",
        at(0.0, 0.0),
        at(1000.0, 0.0)
    );
    desk.run(&format!("{plan} --allow 1")).exits(0).says("several files: a.json, b.json");
    let refusal = desk
        .run(&format!("{plan} --allow 2"))
        .exits(1)
        .says("--allow 2 matches no zone")
        .says("contact Tower, 0123")
        .json();
    assert_eq!(
        (&refusal["terms"][0]["contact"], refusal["warnings"].as_array().unwrap().len()),
        (&json!("Tower, 0123"), 1)
    );
}
