//! `wideberth check`.

use crate::support::Desk;

/// A circle of 100 m about 47, 15.01, from the ground to 40 m.
const ZONE: &str = r#"{"type": "Feature", "properties": {"identifier": "Z", "type": "PROHIBITED"},
    "geometry": {"type": "Point", "coordinates": [15.01, 47.0], "extent": {"subType": "Circle", "radius": 100},
    "layer": {"lower": 0, "lowerReference": "AGL", "upper": 40, "upperReference": "AGL"}}}"#;

/// A mission from home at 47, 15, of items given as command, first parameter, latitude, longitude.
fn desk_with(items: &[(u16, u16, f64, f64)]) -> Desk {
    let mut text = "QGC WPL 110\n0\t1\t0\t16\t0\t0\t0\t0\t47\t15\t300\t1\n".to_owned();
    for (index, (command, first, lat, lon)) in items.iter().enumerate() {
        text += &format!("{}\t0\t3\t{command}\t{first}\t1\t0\t0\t{lat}\t{lon}\t60\t1\n", index + 1);
    }
    let desk = Desk::new();
    desk.write("z.json", ZONE).write("m.waypoints", text);
    desk
}

const CHECK: &str = "check m.waypoints --zones z.json --json";
const TAKE_OFF: (u16, u16, f64, f64) = (22, 0, 0.0, 0.0);
const NORTH: (u16, u16, f64, f64) = (16, 0, 47.01, 15.01);
const EAST: (u16, u16, f64, f64) = (16, 0, 47.0, 15.02);

#[test]
fn a_leg_between_two_clear_waypoints_is_in_conflict_unless_it_passes_over() {
    let desk = desk_with(&[TAKE_OFF, EAST]);
    let json = desk.run(CHECK).exits(1).json();
    assert_eq!(
        (json["conflicts"][0]["leg"].as_u64(), json["conflicts"][0]["zone"].as_str()),
        (Some(2), Some("Z"))
    );
    desk.run(&format!("{CHECK} --ground 300")).exits(0);
    desk.run(&format!("{CHECK} --allow prohibited")).exits(0);
    let json = desk.run(&format!("{CHECK} --ground 300 --min-height 70")).exits(1).json();
    assert_eq!(json["conflicts"][0]["kind"], "too_low");
}

#[test]
fn covers_the_legs_that_return_and_jump_items_imply() {
    // When its items run out, a rotor hovers and a wing returns.
    let ends_in_air = desk_with(&[TAKE_OFF, NORTH, EAST]);
    assert!(
        ends_in_air.run(&format!("{CHECK} --airframe rotor")).exits(0).json()["duration_s"]
            .is_null()
    );
    assert!(ends_in_air.run(CHECK).exits(1).json()["unchecked"].to_string().contains("airframe"));
    let returning =
        desk_with(&[TAKE_OFF, NORTH, EAST, (20, 0, 0.0, 0.0)]).run(CHECK).exits(1).json();
    assert!(returning["conflicts"][0]["message"].as_str().unwrap().contains("return"));
    let jumping =
        desk_with(&[TAKE_OFF, (16, 0, 47.0, 15.001), NORTH, EAST, (177, 2, 0.0, 0.0)]).run(CHECK);
    assert!(jumping.exits(1).json()["conflicts"][0]["message"].as_str().unwrap().contains("jump"));
}

#[test]
fn an_item_that_cannot_be_followed_is_never_passed() {
    let json = desk_with(&[TAKE_OFF, NORTH, (31_000, 0, 47.02, 15.0)]).run(CHECK).exits(1).json();
    assert_eq!(
        (json["clear"].as_bool(), json["unfollowed"][0]["item"].as_u64()),
        (Some(false), Some(3))
    );
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn real_missions_far_from_any_zone_pass_if_they_can_be_followed() {
    let desk = desk_with(&[]);
    for (name, status) in [
        ("qgc_simple.plan", 0),
        ("qgc_survey.plan", 0),
        // It flies through its own exclusion circles.
        ("qgc_fences.plan", 1),
        ("mp_mission.waypoints", 0),
        ("cmac_mission.txt", 0),
        ("qgc_structure_scan.plan", 0),
        ("ap_splines.txt", 0),
        ("ap_quadplane.txt", 0),
        ("ap_long_wing.txt", 0),
        ("px4_wing.plan", 0),
        ("px4_vtol.plan", 0),
        // Its commands 86, 87 and 31010 are not known.
        ("jumps_then_fence.txt", 1),
        ("route.gpx", 2),
    ] {
        desk.run(&format!("check $DATA/missions/{name} --zones z.json")).exits(status);
    }
}

#[test]
fn a_crossed_zone_is_never_no_zone_nearby() {
    let run = desk_with(&[TAKE_OFF, EAST])
        .run("check m.waypoints --zones z.json --ground 300 --airframe rotor");
    let words = run.exits(0).stdout;
    assert!(
        words.contains("crosses: Z (20.0 m over it)") && !words.contains("no zone nearby"),
        "{words}"
    );
}

#[test]
fn endurance_counts_a_loiter_and_a_flight_without_end() {
    let ask = |loiter, options: &str| {
        desk_with(&[TAKE_OFF, loiter, (20, 0, 0.0, 0.0)])
            .run(&format!("{CHECK} --airframe rotor {options}"))
    };
    let hour_s = ask((19, 3600, 47.001, 15.0), "").exits(0).json()["duration_s"].as_f64().unwrap();
    assert!((3700.0..3750.0).contains(&hour_s), "{hour_s}");
    for loiter in [(19, 3600, 47.001, 15.0), (17, 0, 47.001, 15.0)] {
        assert_eq!(
            ask(loiter, "--endurance 600").exits(1).json()["conflicts"][0]["kind"],
            "too_long"
        );
    }
}

#[test]
fn a_name_cannot_forge_a_line_or_drive_the_terminal() {
    let desk = desk_with(&[TAKE_OFF, EAST]);
    desk.write("z.json", ZONE.replace("\"Z\"", r#""Z\nforged: \u009b\u202e""#));
    for line in [
        "check m.waypoints",
        "check m.waypoints --json",
        "check m.waypoints --ground 300 --airframe rotor",
        "plan --mission m.waypoints --add-fence",
        "plan --from 47,15 --to 47,15.02 --ground 0 --height 20 -o a.plan",
        "plan --from 47,15.01 --to 47,15.02",
        "simulate --from 47,15.01 --to 47,15.02 --generate 0 --separation 5",
    ] {
        let run = desk.run(&format!("{line} --zones z.json"));
        let text = run.stdout + &run.stderr;
        assert!(
            text.contains('Z')
                && !text.contains("\nforged:")
                && !text.contains(['\u{9b}', '\u{202e}']),
            "{line}: {text}"
        );
    }
}
