//! DJI's and Litchi's missions, through the command.

use serde_json::json;

use crate::site::{assert_near, at, circle};
use crate::support::Desk;

const PLACE: &str = "--zones z.json --ground 300 --json";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("z.json", circle("MID", [1500.0, 0.0], 200.0, json!({})));
    desk
}

fn waylines(desk: &Desk, name: &str) -> String {
    let members = wideberth_formats::file::unzip(
        &std::fs::read(desk.path(name)).unwrap(),
        &mut (1 << 24),
        |it| it.ends_with(".wpml"),
    );
    String::from_utf8(members.unwrap().remove(0).1).unwrap()
}

#[test]
fn a_lost_link_returns_only_if_every_return_is_clear() {
    let desk = desk();
    let plan = |x: f64, more: &str| {
        desk.run(&format!("plan {PLACE} --from 47,15 --to {} -o a.kmz {more}", at(x, 0.0)))
    };
    plan(1000.0, "").exits(2).says("--drone");
    plan(1000.0, "--drone mavic").exits(2).says("m3e, m3t");
    plan(1000.0, "--drone m3e").exits(0).says("cannot hold: a fence");
    assert!(
        ["RCLost>executeLostAction<", "Action>goBack<", "RTHHeight>30<", "finishAction>autoLand<"]
            .iter()
            .all(|it| waylines(&desk, "a.kmz").contains(it))
    );
    plan(3000.0, "--drone m3e").exits(0).says("is to fly on, since a return meets MID");
    assert!(waylines(&desk, "a.kmz").contains("RCLost>goContinue<"));
}

#[test]
fn a_check_says_where_it_takes_home_to_be_and_covers_the_way_from_there() {
    let desk = desk();
    desk.run(&format!(
        "plan {PLACE} --from 47,15 --to {} --drone fly -o a.kmz -o a.csv",
        at(0.0, 900.0)
    ))
    .exits(0)
    .says("Straight Lines");
    for (name, unchecked) in
        [("a.kmz", json!(["endurance", "home"])), ("a.csv", json!(["endurance", "home", "finish"]))]
    {
        let result = desk.run(&format!("check {name} {PLACE}")).exits(0).json();
        assert!(
            result["unchecked"] == unchecked
                && result["notes"][0].as_str().unwrap().ends_with("take off at 47,15"),
            "{result}"
        );
        let far = format!("{PLACE} --home {}", at(3000.0, 0.0));
        let conflict =
            desk.run(&format!("check {name} {far}")).exits(1).json()["conflicts"][0].take();
        assert_eq!((&conflict["from_item"], &conflict["to_item"]), (&json!(0), &json!(1)));
        desk.run(&format!("plan --mission {name} {far} -o fixed-{name}")).exits(0);
        desk.run(&format!("check fixed-{name} {far}")).exits(0);
    }
    desk.run("upload a.kmz --zones z.json --ground 300 --connect udpin:127.0.0.1:9")
        .exits(2)
        .says("convert it");
}

#[test]
fn a_flight_over_hills_converts_between_any_two_formats() {
    let (desk, names) = (desk(), ["plan", "waypoints", "kmz", "csv"]);
    let place = "--terrain $EXAMPLES/terrain.tif --airframe rotor --drone m3e --json";
    let outputs = |stem: &str| names.map(|name| format!("-o {stem}.{name}")).join(" ");
    let length_m = desk
        .run(&format!("plan {place} --from 47,15 --to 47.03,15.06 {}", outputs("a")))
        .exits(0)
        .json()["length_m"]
        .as_f64()
        .unwrap();
    for from in names {
        desk.run(&format!("check a.{from} {place} {}", outputs("b"))).exits(0);
        for to in names {
            assert_near(
                &desk.run(&format!("plan --mission b.{to} {place}")).exits(0).json()["length_m"],
                length_m,
                0.05,
            );
        }
    }
    desk.run(&format!("check a.kmz {place} --min-height 100 -o c.plan"))
        .exits(1)
        .says("nothing was written");
    assert!(!desk.path("c.plan").exists());
}
