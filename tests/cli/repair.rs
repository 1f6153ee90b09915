use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};
use wideberth_formats::mavlink::{Item, command};

use crate::support::{Desk, Run};

const ZONES: &str = "--zones $EXAMPLES/missions/zones.geojson";
const SURVEY: &str = include_str!("../../examples/missions/survey.plan");

fn repair(desk: &Desk, name: &str, more: &str) -> Run {
    let ground = if more.contains("--terrain") { "" } else { "--ground 420" };
    desk.run(&format!("plan --mission {name} {ZONES} {ground} --json {more}"))
}

fn survey(change: impl FnOnce(&mut Value)) -> Desk {
    let mut plan = serde_json::from_str(SURVEY).unwrap();
    change(&mut plan);
    let desk = Desk::new();
    desk.write("in.plan", plan.to_string());
    desk
}

fn json_of(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(&desk.read(name)).unwrap()
}

/// Each item's command and parameters, as a ground station reads them.
fn items(desk: &Desk, name: &str) -> Vec<Item> {
    let item = |command: f64, params: Vec<f64>| Item {
        params: params.try_into().unwrap(),
        ..Item::order(command as u16, [0.0; 4])
    };
    if name.ends_with(".plan") {
        let number = |value: &Value| value.as_f64().unwrap_or(f64::NAN);
        let plain = |it: &Value| {
            Some(item(
                it["command"].as_f64()?,
                it["params"].as_array()?.iter().map(number).collect(),
            ))
        };
        return json_of(desk, name)["mission"]["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(plain)
            .collect();
    }
    let row =
        |line: &str| line.split('\t').map(|field| field.parse().unwrap()).collect::<Vec<f64>>();
    desk.read(name).lines().skip(2).map(row).map(|row| item(row[3], row[4..11].into())).collect()
}

/// A list of commands, each with its first parameter, latitude and longitude, after home.
fn waypoints(rows: &[(u16, f64, f64, f64)]) -> String {
    let rows = (1..).zip(rows).map(|(index, (command, first, lat, lon))| {
        format!("{index} 0 3 {command} {first} 1 0 0 {lat} {lon} 50 1\n")
    });
    format!("QGC WPL 110\n0 1 0 16 0 0 0 0 47.902 15.9 400 1\n{}", rows.collect::<String>())
}

#[test]
fn only_the_legs_in_conflict_change_and_unknown_keys_stay() {
    let desk = survey(|plan| {
        plan["operator"] = json!({ "job": 7 });
        plan["mission"]["items"][1]["TransectStyleComplexItem"]["Items"][1]["note"] =
            json!("start");
    });
    let report = repair(&desk, "in.plan", "-o out.waypoints").exits(0).says("fence").json();
    repair(&desk, "in.plan", "-o out.plan").exits(0);
    let changes = report["changes"].as_array().unwrap().iter();
    let legs: Vec<_> = changes.filter_map(|it| it["to_item"].as_u64()).collect();
    assert_eq!(legs, [2, 6, 10]);
    let (before, after) = (json_of(&desk, "in.plan"), json_of(&desk, "out.plan"));
    assert_eq!(
        (&after["operator"], &after["geoFence"]),
        (&before["operator"], &before["geoFence"])
    );
    assert!(after["mission"]["items"].as_array().unwrap().iter().any(|it| it["note"] == "start"));
    for name in ["out.plan", "out.waypoints"] {
        desk.run(&format!("check {name} {ZONES}")).exits(0);
    }
    assert_eq!(repair(&desk, "out.plan", "-o again.plan").exits(0).json()["changes"], json!([]));
    assert_eq!(desk.read("again.plan"), desk.read("out.plan"));
}

#[test]
fn a_survey_that_is_clear_stays_a_survey() {
    let desk = survey(|_| ());
    repair(&desk, "in.plan", "--allow MAST -o out.plan").exits(0);
    let plan = json_of(&desk, "out.plan");
    assert!(
        plan["mission"]["items"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["complexItemType"] == "survey")
    );
}

#[test]
fn the_missions_own_fence_closes_the_shorter_way() {
    let north_of_school = |desk: &Desk| {
        repair(desk, "in.plan", "-o out.plan").exits(0);
        desk.run(&format!("check out.plan {ZONES}")).exits(0);
        items(desk, "out.plan")[1].params[4] > 47.902
    };
    let open = north_of_school(&survey(|_| ()));
    let fenced = survey(|plan| {
        let centre = [if open { 47.9035 } else { 47.9005 }, if open { 15.905 } else { 15.907 }];
        let circle = json!({ "inclusion": false, "circle": { "center": centre, "radius": 140 } });
        plan["geoFence"]["circles"] = json!([circle]);
    });
    assert_ne!(north_of_school(&fenced), open);
}

#[test]
fn a_waypoint_in_a_zone_is_an_error_unless_it_may_be_dropped() {
    let desk = Desk::new();
    let rows = [
        (22, 0.0, 0.0, 0.0),
        (16, 0.0, 47.902, 15.906),
        (16, 0.0, 47.902, 15.91),
        (177, 2.0, 0.0, 0.0),
    ];
    desk.write("in.txt", waypoints(&rows));
    let refused =
        repair(&desk, "in.txt", "-o out.plan").exits(1).says("item 2").says("--drop-blocked");
    assert!(refused.json()["zones"] == json!(["SCHOOL"]) && !desk.path("out.plan").exists());
    let report = repair(&desk, "in.txt", "--drop-blocked -o out.plan").exits(0).json();
    assert_eq!(report["changes"][0], json!({ "change": "dropped", "item": 2, "zone": "SCHOOL" }));
    let items = items(&desk, "out.plan");
    let jump = items.iter().find(|item| item.command == command::JUMP).unwrap();
    let target = &items[jump.params[0] as usize - 1];
    assert_eq!(target.params[4..6], [47.902, 15.91]);
}

#[test]
fn seeded_missions_keep_their_items_and_jump_targets() {
    let (desk, mut random) = (Desk::new(), Xoshiro256PlusPlus::seed_from_u64(6));
    for _ in 0..40 {
        // Each row's first parameter is its number, or its target.
        let row = |number: u8| {
            let lat = random.random_range(47.901..47.903);
            let lon =
                random.random_range(15.9..15.904) + f64::from(random.random_range(0..2)) * 0.008;
            match random.random_range(0..6) {
                _ if number == 1 => (command::TAKE_OFF, 1.0, lat, 15.903),
                _ if number == 10 => {
                    ([command::RETURN, command::LAND][random.random_range(0..2)], 10.0, lat, lon)
                }
                0..3 if number.is_multiple_of(3) => {
                    let target = [2.0, 4.0, 5.0, 7.0, 8.0, 10.0][random.random_range(0..6)];
                    (command::JUMP, target, 0.0, 0.0)
                }
                0..3 if number % 3 == 1 => (command::TRIGGER_DISTANCE, number.into(), 0.0, 0.0),
                _ => (command::WAYPOINT, number.into(), lat, lon),
            }
        };
        let rows: Vec<_> = (1..=10).map(row).collect();
        desk.write("in.txt", waypoints(&rows));
        repair(&desk, "in.txt", "-o out.waypoints").exits(0);
        desk.run(&format!("check out.waypoints {ZONES}")).exits(0);
        let after = items(&desk, "out.waypoints");
        let kept: Vec<_> = (1..).zip(&after).filter(|(_, item)| item.params[0] != 0.0).collect();
        assert_eq!(kept.len(), rows.len());
        for ((_, item), &(command, first, lat, lon)) in kept.iter().zip(&rows) {
            let first = if command == command::JUMP {
                f64::from(kept[first as usize - 1].0)
            } else {
                first
            };
            assert_eq!(
                (item.command, item.params[0], item.params[4], item.params[5]),
                (command, first, lat, lon)
            );
        }
    }
}

#[test]
fn a_ridge_between_two_high_waypoints_is_climbed() {
    let height = |index: usize| if index % 1201 == 1100 { 440_i16 } else { 400 };
    let desk = Desk::new();
    desk.write(
        "N47E015.hgt",
        (0..1201 * 1201).flat_map(|it| height(it).to_be_bytes()).collect::<Vec<_>>(),
    );
    desk.write("in.txt", waypoints(&[(22, 0.0, 0.0, 0.0), (16, 0.0, 47.89, 15.93)]));
    let check = |name| desk.run(&format!("check {name} {ZONES} --terrain N47E015.hgt --json"));
    assert_eq!(check("in.txt").exits(1).json()["conflicts"][0]["kind"], "too_low");
    repair(&desk, "in.txt", "--terrain N47E015.hgt -o out.waypoints").exits(0);
    check("out.waypoints").exits(0);
    assert!(items(&desk, "out.waypoints").iter().any(|item| item.params[6] >= 70.0));
}

/// A desk with ground that rises 20 m a kilometre toward the east, as `N47E015.hgt`.
fn slope() -> Desk {
    let desk = Desk::new();
    let height = |index: i32| (400 + (index % 1201 - 1080).max(0) * 5 / 4) as i16;
    desk.write(
        "N47E015.hgt",
        (0..1201 * 1201).flat_map(|it| height(it).to_be_bytes()).collect::<Vec<_>>(),
    );
    desk
}

#[test]
fn a_return_down_a_slope_is_led_down_and_the_change_of_height_is_told() {
    let desk = slope();
    let mission = waypoints(&[(22, 0.0, 0.0, 0.0), (16, 0.0, 47.902, 15.975), (20, 0.0, 0.0, 0.0)]);
    desk.write("in.txt", mission.replace("15.975 50", "15.975 170"));
    let options = "--terrain N47E015.hgt --airframe rotor";
    desk.run(&format!("check in.txt {options}")).exits(1);
    let words =
        desk.run(&format!("plan --mission in.txt {options} -o out.waypoints")).exits(0).stdout;
    assert!(
        words.starts_with("rerouted item 2 to item 3") && words.contains(" m lower\n"),
        "{words}"
    );
    desk.run(&format!("check out.waypoints {options}")).exits(0);
    assert_eq!(items(&desk, "out.waypoints").last().unwrap().command, command::RETURN);
}

#[test]
fn a_return_is_led_to_where_both_home_and_the_rally_point_are_in_the_clear() {
    let desk = survey(|plan| {
        let item = |command, lat, lon| json!({"type": "SimpleItem", "command": command, "frame": 3, "params": [0, 0, 0, 0, lat, lon, 50]});
        plan["mission"]["plannedHomePosition"] = json!([47.5, 15.5, 420]);
        plan["mission"]["items"] =
            json!([item(22, 47.5, 15.5), item(16, 47.5, 15.55), item(20, 0.0, 0.0)]);
        plan["geoFence"] = json!({"version": 2, "polygons": [], "circles": []});
        plan["rallyPoints"] = json!({"version": 2, "points": [[47.51, 15.55, 50]]});
    });
    let mast = json!({"type": "Feature", "properties": {"radius": 100}, "geometry": {"type": "Point", "coordinates": [15.55, 47.505]}});
    let options = "--zones mast.json --ground 420 --json";
    let verdict = desk
        .write("mast.json", mast.to_string())
        .run(&format!("check in.plan {options}"))
        .exits(1)
        .json();
    assert!(verdict["conflicts"][0]["message"].as_str().unwrap().contains("rally point"));
    desk.run(&format!("plan --mission in.plan {options} -o out.plan")).exits(0);
    desk.run(&format!("check out.plan {options}")).exits(0);
}

#[test]
fn a_refusal_speaks_of_the_files_own_item_numbers() {
    let desk = Desk::new();
    desk.write(
        "in.txt",
        waypoints(&[(22, 0.0, 0.0, 0.0), (16, 0.0, 47.902, 15.93), (21, 0.0, 47.902, 15.9)]),
    );
    let mast = json!({"type": "Feature", "properties": {"radius": 100}, "geometry": {"type": "Point", "coordinates": [15.915, 47.902]}});
    desk.write("mast.json", mast.to_string());
    let line =
        "plan --mission in.txt --zones mast.json --ground 400 --airframe rotor --endurance 500";
    desk.run(line).exits(1).says("(landing, item 3)");
}

#[test]
fn what_cannot_be_repaired_or_written_is_refused() {
    let desk = survey(|plan| plan["mission"]["items"][2]["command"] = json!(31_000));
    repair(&desk, "in.plan", "-o out.plan").exits(1).says("command 31000");
    repair(&desk, "in.plan", "-o out.pdf").exits(2).says(".waypoints");
    repair(&desk, "in.plan", "-o in.plan").exits(2).says("another name");
}

#[test]
fn the_nearest_zones_can_join_the_fence() {
    let desk = survey(|_| ());
    repair(&desk, "in.plan", "--add-fence --fence-points 8 -o out.plan").exits(0);
    let fence = json_of(&desk, "out.plan")["geoFence"].take();
    let corners = fence["polygons"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["polygon"].as_array().unwrap().len());
    assert_eq!(corners.sum::<usize>() + fence["circles"].as_array().unwrap().len(), 8);
    desk.run(&format!("check out.plan {ZONES}")).exits(0);
}
