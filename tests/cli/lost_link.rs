//! Returns after a lost link, rally points and the reserve.

use serde_json::{Value, json};
use wideberth_core::Point;

use crate::site::{assert_near, at, circle, distance, track, waypoints};
use crate::support::Desk;

const PLACE: &str = "--zones z.json --ground 300 --json";

/// A flight round a circle of 400 m, which hides home from its last 1,165 m.
fn desk(more: Value) -> Desk {
    let desk = Desk::new();
    let flight = [
        (22, 0.0, Some([0.0, 0.0])),
        (16, 0.0, Some([1500.0, 900.0])),
        (16, 0.0, Some([3000.0, 0.0])),
        (21, 0.0, Some([3000.0, 0.0])),
    ];
    desk.write("z.json", circle("MID", [1500.0, 0.0], 400.0, more))
        .write("m.waypoints", waypoints(flight));
    desk
}

const CHECK: &str = "check m.waypoints --airframe rotor";

#[test]
fn a_return_in_conflict_is_shown_and_an_option_makes_it_a_failure() {
    let desk = desk(json!({}));
    let result = desk.run(&format!("{CHECK} {PLACE}")).exits(0).json();
    // The tangent from home, at asin(430 / 1500), meets the second leg there.
    let slope = (430.0_f64 / 1500.0).asin().tan();
    let (leg_m, x) = (1500_f64.hypot(900.0), 1800.0 / (slope + 0.6));
    assert_near(&result["returns"][0]["from_m"], leg_m * x / 1500.0, 0.1);
    assert_near(&result["returns"][0]["to_m"], 2.0 * leg_m, 0.1);
    assert_eq!(
        (&result["returns"][0]["zone"], &result["return_height_m"]),
        (&json!("MID"), &json!(30.0))
    );
    assert!(
        desk.run(&format!("{CHECK} --zones z.json"))
            .exits(0)
            .stdout
            .contains("a return meets MID from 2,334 m to 3,499 m")
    );
    assert_eq!(
        desk.run(&format!("{CHECK} {PLACE} --clear-returns")).exits(1).json()["conflicts"][0]["kind"],
        "return"
    );
}

#[test]
fn a_return_passes_a_zone_that_is_below_it_or_not_active() {
    let returns = |more: Value, options: &str| {
        desk(more).run(&format!("{CHECK} {PLACE} {options}")).exits(0).json()["returns"]
            .as_array()
            .unwrap()
            .len()
    };
    let low = || json!({"upper": "80 m AGL"});
    assert_eq!([returns(low(), ""), returns(low(), "--return-height 90")], [1, 0]);
    let hours =
        || json!({"startDateTime": "2031-05-01T10:00Z", "endDateTime": "2031-05-01T11:00Z"});
    // The flight is over by 09:58, and its last return is not.
    assert_eq!(
        ["09:30", "09:50"]
            .map(|time| returns(hours(), &format!("--slack 0 --depart 2031-05-01T{time}Z"))),
        [0, 1]
    );
}

#[test]
fn with_a_rally_point_the_planner_finds_a_route_whose_returns_are_clear() {
    let desk = desk(json!({}));
    let plan = format!("plan {PLACE} --from {} --to {}", at(0.0, 0.0), at(3000.0, 0.0));
    let refusal = desk.run(&format!("{plan} --clear-returns")).exits(1).says("--rally").json();
    assert_eq!(refusal["zones"], json!(["MID"]));
    // From just past the middle, the zone hides this point.
    let plan = format!("{plan} --rally {}", at(2400.0, -1000.0));
    let returns = |result: &Value| result["returns"].as_array().unwrap().len();
    let both = format!("{plan} --via {}", at(1000.0, 500.0));
    assert!(returns(&desk.run(&both).exits(0).json()) > 0);
    let result = desk
        .run(&format!("{both} --clear-returns -o a.plan -o a.waypoints -o a.svg"))
        .exits(0)
        .json();
    let (line, mast) = (track(&result), Point::new(1500.0, 0.0));
    for point in line
        .array_windows()
        .flat_map(|&[a, b]| (0..=200).map(move |step| a.lerp(b, f64::from(step) / 200.0)))
    {
        let target = [Point::default(), Point::new(2400.0, -1000.0)]
            .into_iter()
            .min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
        assert!(distance(mast, &[point, target.unwrap()]) > 429.9, "{point:?}");
    }
    assert_eq!(
        returns(&desk.run(&format!("check a.plan {PLACE} --clear-returns")).exits(0).json()),
        0
    );
    assert!(desk.read("a.svg").contains("Rally 1"));
    desk.run(&format!("{plan} -o b.waypoints")).exits(0).says("holds no rally points");
    desk.run(&format!("{plan} --rally {}", at(1500.0, 10.0)))
        .exits(1)
        .says("rally point 2 is not clear of zone MID");
}

#[test]
fn the_charge_that_is_left_follows_from_the_powers_and_a_reserve_is_kept() {
    let desk = desk(json!({}));
    let check = |more: &str| desk.run(&format!("{CHECK} {PLACE} {more}"));
    let seconds = check("").exits(0).json()["duration_s"].as_f64().unwrap();
    let tight = format!("--endurance {}", seconds + 5.0);
    assert_near(
        &check(&tight).exits(0).says("lands with 1% of its endurance left").json()["reserve"]["on_landing"],
        5.0 / (seconds + 5.0),
        1e-9,
    );
    check(&format!("{tight} --reserve 5")).exits(1);

    // 24 s of climb; 4 s on the pad and 53.3 s of descent in a hover; the rest in cruise.
    let (hover_s, cruise_s) = (4.0 + 50.0 / 1.5 + 20.0, seconds - 28.0 - 50.0 / 1.5 - 20.0);
    let used_wh = (24.0 * 900.0 + hover_s * 600.0 + cruise_s * 400.0) / 3600.0;
    let profile = |wh: f64| {
        format!(
            "version = 1\nbattery = {wh}\nhover_power = 600\ncruise_power = 400\nclimb_power = 900"
        )
    };
    let reserve = desk
        .write("v.toml", profile(200.0))
        .run(&format!("{CHECK} {PLACE} --vehicle v.toml"))
        .exits(0)
        .json()["reserve"]
        .take();
    assert_near(&reserve["on_landing"], 1.0 - used_wh / 200.0, 1e-6);
    // From the goal, the landing comes 300 s of cruise and a pause of 5 s later.
    assert_near(
        &reserve["after_worst_return"],
        1.0 - (used_wh + (300.0 * 400.0 + 5.0 * 600.0) / 3600.0) / 200.0,
        1e-4,
    );
    desk.write("v.toml", profile(used_wh / 0.79));
    check("--vehicle v.toml").exits(0).says("does not last for a return");
    desk.write("v.toml", profile(used_wh / 0.81));
    assert_eq!(check("--vehicle v.toml").exits(1).json()["conflicts"][0]["kind"], "too_long");
    check("--vehicle v.toml --reserve 10").exits(0);
    check("--battery 50").exits(2).says("--battery needs --cruise-power");
}
