//! `wideberth batch` with a day's flights.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};
use wideberth::{Airspace, Coord, Problem, Settings, Space};

use crate::site::{assert_near, at, circle};
use crate::support::Desk;

const BATCH: &str = "batch day.csv --zones z.json --ground 300";

fn desk(rows: &str) -> Desk {
    let desk = Desk::new();
    desk.write("z.json", circle("FAR", [0.0, 9000.0], 100.0, json!({})));
    desk.write(
        "day.csv",
        format!("id,from_lat,from_lon,to_lat,to_lon,depart,height,vehicle,pilot\n{rows}"),
    );
    desk
}

/// Two flights that reach the origin together.
fn crossing() -> String {
    let [east, north] =
        [(-1000.0, 0.0), (0.0, -1000.0)].map(|(x, y)| format!("{},{}", at(x, y), at(-x, -y)));
    format!("=east,{east},2031-05-01T10:00Z,,,Ann\nnorth/1,{north},2031-05-01T10:00Z,,,Ben\n")
}

#[test]
fn each_row_has_its_own_settings_and_its_own_mission() {
    let trip = format!("{},{}", at(0.0, 0.0), at(1000.0, 0.0));
    let desk = desk(&format!(
        "{}fast,{trip},2031-05-01T11:00Z,90,quick\nlost,{trip},,,absent\nlate,{trip},noon\n",
        crossing()
    ));
    desk.write("quick.toml", "version = 1\nspeed = 20");
    let run = desk
        .run(&format!("{BATCH} --missions out --format plan --format gpx"))
        .exits(0)
        .says("not used: pilot")
        .says("absent.toml");
    let rows: Vec<Vec<&str>> = run.stdout.lines().map(|row| row.split(',').collect()).collect();
    assert_eq!(rows[0], ["row", "status", "length_m", "micros", "id", "depart", "delay_s"]);
    assert_eq!(
        Vec::from_iter(rows[1..].iter().map(|row| row[1])),
        ["ok", "ok", "ok", "bad_input", "bad_input"]
    );
    assert_eq!((rows[1][4], rows[3][5]), ("'=east", "2031-05-01T11:00:00Z"));
    assert_eq!(desk.path("out").read_dir().unwrap().count(), 6);
    desk.run("check out/north_1.plan --zones z.json --ground 300").exits(0);
    let fast = desk.run(&format!("{BATCH} --json")).exits(0).json()["flights"][2].take();
    assert_near(&fast["duration_s"], 50.0, 0.01);
    assert_eq!((&fast["id"], &fast["waypoints"][0]["height_m"]), (&json!("fast"), &json!(90.0)));
}

#[test]
fn flights_that_meet_are_reported_and_the_least_delay_parts_them() {
    let desk = desk(&crossing());
    let apart = format!("{BATCH} --separation 50 --separation-time 0 --missions out --json");
    let met = desk.run(&apart).exits(1).says("--delay").json()["encounters"][0].take();
    assert_eq!((&met["flights"], desk.path("out").exists()), (&json!(["=east", "north/1"]), false));
    assert_near(&met["distance_m"], 0.0, 0.1);
    // At right angles and 9.6 m/s, a lag of t seconds leaves 9.6 t / √2 metres.
    let day = desk.run(&format!("{apart} --delay 60")).exits(0).json();
    assert_eq!(
        (&day["flights"][0]["delay_s"], &day["flights"][1]["delay_s"]),
        (&json!(0.0), &json!(8.0))
    );
    assert_eq!(day["flights"][1]["depart"], "2031-05-01T10:00:08Z");
    desk.run(&format!("{apart} --delay 7")).exits(1);
    desk.write("day.csv", "from_lat,from_lon,to_lat,to_lon\n47,15,47,15.1")
        .run(&apart)
        .exits(2)
        .says("each has a departure");
}

/// The position of `flight` in each second, counted from 10:00.
fn sampled(flight: &Value) -> BTreeMap<i64, [f64; 3]> {
    let (airspace, points) = (
        Airspace::new(Space::Planar, Vec::new()).unwrap(),
        flight["waypoints"].as_array().unwrap(),
    );
    let settings = Settings {
        ground: Some(0.0),
        height: points[0]["height_m"].as_f64().unwrap(),
        ..Settings::default()
    };
    let stops = [&points[0], &points[points.len() - 1]]
        .map(|it| Coord::new(it["x"].as_f64().unwrap(), it["y"].as_f64().unwrap()));
    let plan = Problem::new(&airspace, &settings, None).unwrap().plan(&stops).unwrap();
    let leaves_s =
        flight["depart"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second();
    let (envelope, mut samples) = (plan.flight.envelope(), BTreeMap::new());
    for leg in &envelope.legs {
        let [from, to] = [leg.from, leg.to].map(|fix| [fix.at.x, fix.at.y, envelope.amsl_m(fix)]);
        for second in leg.start.expected_s.ceil() as i64..=leg.end.expected_s.floor() as i64 {
            let share = (second as f64 - leg.start.expected_s)
                / (leg.end.expected_s - leg.start.expected_s);
            samples.insert(
                leaves_s + second,
                [0, 1, 2].map(|axis| from[axis] + share * (to[axis] - from[axis])),
            );
        }
    }
    samples
}

#[test]
fn separations_agree_with_dense_sampling_and_delays_leave_none() {
    let (desk, mut random) = (Desk::new(), Xoshiro256PlusPlus::seed_from_u64(2));
    let mut table = String::from("from_x,from_y,to_x,to_y,height,depart\n");
    for _ in 0..24 {
        let [a, b, c, d, height, minute] =
            [1500, 1500, 1500, 1500, 100, 4].map(|most| random.random_range(0..most));
        table += &format!("{a},{b},{c},{d},{},2031-05-01T10:{minute:02}Z\n", 20 + height);
    }
    desk.write("day.csv", table).write(
        "z.json",
        r#"{"type": "Polygon", "coordinates": [[[9000, 0], [9100, 0], [9000, 90]]]}"#,
    );
    for (delay, status) in [(0, 1), (900, 0)] {
        let line = format!(
            "batch day.csv --planar --zones z.json --ground 0 --separation 60 --separation-time 20 --delay {delay} --json"
        );
        let day = desk.run(&line).exits(status).json();
        let tracks: Vec<_> = day["flights"].as_array().unwrap().iter().map(sampled).collect();
        let encounters = day["encounters"].as_array().unwrap();
        assert!(delay > 0 || encounters.len() > 8, "{}", encounters.len());
        for (first, second) in
            (0..24).flat_map(|first| (first + 1..24).map(move |second| (first, second)))
        {
            let near = |(time, a): (&i64, &[f64; 3])| {
                let apart = |(_, b): (_, &[f64; 3])| {
                    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
                };
                tracks[second].range(time - 20..=time + 20).map(apart).fold(f64::MAX, f64::min)
            };
            let least_m = tracks[first].iter().map(near).fold(f64::MAX, f64::min);
            let found = encounters
                .iter()
                .find(|it| it["flights"] == json!([first.to_string(), second.to_string()]));
            // Samples are 10 m apart, so they can miss the nearest by that much.
            match found.map(|it| it["distance_m"].as_f64().unwrap()) {
                Some(found_m) => assert!(
                    (-0.02..10.0).contains(&(least_m - found_m)),
                    "{first} {second}: {least_m} {found_m}"
                ),
                None => assert!(least_m >= 60.0, "{first} {second}: {least_m}"),
            }
        }
    }
}
