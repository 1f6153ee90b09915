//! Stops from files: their order, their duties and the way back.

use serde_json::{Value, json};

use crate::support::Desk;

const PLACE: &str = "--zones $EXAMPLES/zones.json --ground 300";

fn numbers(list: &Value, key: &str) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|it| it[key].as_f64().unwrap()).collect()
}

fn planar(stops: &str, more: &str) -> Value {
    let desk = Desk::new();
    let wall = [[450, -900], [550, -900], [550, 900], [450, 900], [450, -900]];
    desk.write("wall.json", json!({"type": "Polygon", "coordinates": [wall]}).to_string());
    let line =
        format!("plan --planar --zones wall.json --margin 0 --stops stops.csv --json {more}");
    desk.write("stops.csv", stops).run(&line).exits(0).json()
}

#[test]
fn the_order_is_the_best_by_routed_length_and_not_by_straight_lines() {
    // As the crow flies, stop 1 would be on the way from 3 to 2.
    let stops = "x,y\n400,0\n600,0\n600,700\n400,-300\n400,700\n";
    let order = |more| numbers(&planar(stops, &format!("--reorder {more}"))["stops"], "stop");
    assert_eq!(order(""), [0.0, 3.0, 4.0, 2.0, 1.0]);
    assert_eq!(order("--to 400,-800"), [0.0, 3.0, 4.0, 2.0, 1.0, 5.0]);
    assert_eq!(order("--return --retrace"), [0.0, 3.0, 4.0, 2.0, 1.0, 2.0, 4.0, 3.0, 0.0]);
}

#[test]
fn an_open_tour_ends_downwind() {
    let last = |wind| {
        numbers(
            &planar("x,y\n0,0\n0,500\n0,-500\n", &format!("--reorder --wind {wind},5"))["stops"],
            "stop",
        )[2]
    };
    assert_eq!([last(180), last(0)], [1.0, 2.0]);
}

#[test]
fn each_stop_gets_its_height_hold_photo_and_landing() {
    let desk = Desk::new();
    desk.write(
        "stops.csv",
        "name,lat,lon,height,hold,photo,land\nbase,47.0,15.0,,,,\nmast,47.0,15.001,100,12,yes,\nfarm,47.001,15.001,30,90,,yes\nend,47.001,15.0,,,,\n",
    );
    for ground in [PLACE, "--terrain $EXAMPLES/terrain.tif"] {
        let result =
            desk.run(&format!("plan --stops stops.csv {ground} -o a.plan --json")).exits(0).json();
        assert_eq!(numbers(&result["holds"], "seconds"), [12.0, 90.0]);
        assert_eq!(result["stops"][2]["name"], "farm");
        let [least_m, most_m] = [0, 1].map(|end| result["heights_m"][end].as_f64().unwrap());
        assert!((least_m - 30.0).abs() < 1.0 && (most_m - 100.0).abs() < 1.0, "{least_m} {most_m}");
        let plan: Value = serde_json::from_str(&desk.read("a.plan")).unwrap();
        let mut commands = numbers(&plan["mission"]["items"], "command");
        commands.retain(|command| ![16.0, 178.0].contains(command));
        assert_eq!(commands, [22.0, 2000.0, 21.0, 93.0, 22.0, 21.0]);
        desk.run(&format!("check a.plan {ground}")).exits(0);
    }
    let line = format!("plan --stops stops.csv {PLACE}");
    desk.run(&format!("{line} --airframe wing"))
        .exits(2)
        .says("stop `farm`: a wing cannot take off again");
    desk.run(&format!("{line} --max-height 80"))
        .exits(2)
        .says("stop `mast`: its height must be from 30 to 80 m");
    desk.run(&format!("{line} -o stops.csv")).exits(2).says("would be overwritten");
}

#[test]
fn it_can_land_at_the_goal_before_it_returns() {
    let desk = Desk::new();
    let line = format!("plan {PLACE} --from 47.0,15.0 --to 47°00'03\"N,15°00'E --land-at-goal");
    desk.run(&line).exits(2).says("--land-at-goal needs --return");
    desk.run(&format!("{line} --return -o a.waypoints")).exits(0);
    assert_eq!(
        desk.read("a.waypoints").lines().filter(|row| row.split('\t').nth(3) == Some("21")).count(),
        2
    );
}

#[test]
fn a_blocked_stop_is_named_as_the_file_names_it() {
    let desk = Desk::new();
    desk.write(
        "stops.csv",
        "name,lat,lon\n,47.0,15.0\nfar,47.045,15.13\nrunway,47.019,15.04\n,47.0,15.01\n",
    );
    desk.run(&format!("plan --stops stops.csv --reorder {PLACE}"))
        .exits(1)
        .says("stop `runway` lies");
}
