//! `wideberth plan`.

use crate::support::Desk;

const EXAMPLE: &str = "plan --zones $EXAMPLES/zones.json";
const FLIGHT: &str = "plan --zones $EXAMPLES/zones.json --from 47.0,15.0 --to 47.045,15.13";
pub const SQUARE: &str = r#"{"type": "Feature", "properties": {"identifier": "SQ", "name": "<b>&square"},
    "geometry": {"type": "Polygon", "coordinates": [[[-2,-3],[2,-3],[2,9],[-2,9],[-2,-3]]]}}"#;

fn length(desk: &Desk, line: &str) -> f64 {
    desk.run(&format!("{line} --json")).exits(0).json()["length_m"].as_f64().unwrap()
}

#[test]
fn writes_every_format_and_its_missions_pass_the_check() {
    let desk = Desk::new();
    let run = desk
        .run(&format!(
            "{FLIGHT} --ground 300 -o r.plan -o r.waypoints -o r.geojson -o r.kml -o r.gpx -o r.SVG"
        ))
        .exits(0);
    for words in [
        "length",
        "time",
        "detour",
        "clearance  30.0 m",
        "EX-AIRFIELD",
        "unchecked",
        "--depart",
        "fence",
    ] {
        assert!(run.stdout.contains(words), "{words} in {}", run.stdout);
    }
    assert!(desk.read("r.SVG").contains("Margin") && desk.read("r.gpx").contains("rtept"));
    for mission in ["r.plan", "r.waypoints"] {
        desk.run(&format!("check {mission} --zones $EXAMPLES/zones.json")).exits(0);
        desk.run(&format!("check {mission} --zones $EXAMPLES/zones.json --margin 31")).exits(1);
    }
}

#[test]
fn prints_waypoints_from_start_to_goal_with_heights_and_times() {
    let desk = Desk::new();
    desk.write("z.json", SQUARE);
    let line = "plan --planar --zones z.json --from -6,0 --to 6,0 --margin 0 --speed 2 --height 40 --ground -5";
    let json = desk.run(&format!("{line} --json -o r.svg")).exits(0).json();
    assert_eq!((json["length_m"].as_f64(), json["duration_s"].as_f64()), (Some(14.0), Some(7.0)));
    let second =
        serde_json::json!({"x": -2.0, "y": -3.0, "height_m": 40.0, "amsl_m": 35.0, "time_s": 2.5});
    assert_eq!(json["waypoints"][1], second);
    assert!(
        desk.read("r.svg").contains("&lt;b&gt;&amp;square") && !desk.read("r.svg").contains("<b>")
    );
    assert_eq!(length(&desk, &format!("{line} --return")), 28.0);
    assert_eq!(length(&desk, &format!("{line} --allow sq")), 12.0);
    assert_eq!(length(&desk, &format!("{line} --via -6,-3 --via 6,-3")), 18.0);
}

#[test]
fn a_start_equal_to_the_goal_is_a_flight_of_no_length() {
    let desk = Desk::new();
    let line = format!("{EXAMPLE} --from 47,15 --to 47,15 --ground 300 -o r.plan -o r.svg");
    assert_eq!(length(&desk, &line), 0.0);
    assert_eq!(length(&desk, &format!("{line} --max-height 100 --return")), 0.0);
    // A wing still has to go out and line up: at 5°, a slope from 60 m is 686 m long.
    assert!(length(&desk, &format!("{line} --max-height 100 --turn-radius 50")) > 2.0 * 686.0);
}

#[test]
fn a_blocked_stop_names_the_zone_and_a_clear_point_that_works() {
    let desk = Desk::new();
    let run = desk.run(&format!(
        "{EXAMPLE} --from 47.019,15.03 --to 47.045,15.13 --json --ground 300 -o r.plan"
    ));
    let json = run
        .exits(1)
        .says("the start lies 1,044 m inside zone EX-AIRFIELD")
        .says("--allow EX-AIRFIELD")
        .json();
    assert_eq!(
        (json["status"].as_str(), json["zones"][0].as_str()),
        (Some("start_blocked"), Some("EX-AIRFIELD"))
    );
    assert!(!desk.path("r.plan").exists());
    let clear = &json["nearest_clear"];
    desk.run(&format!("{EXAMPLE} --from {},{} --to 47.045,15.13", clear["lat"], clear["lon"]))
        .exits(0);
    desk.run(&format!("{EXAMPLE} --from 47,15 --to 47.04,15.066")).exits(1).says("the goal lies");
}

#[test]
fn an_unreachable_goal_names_the_zone_that_closes_the_way() {
    let run = Desk::new().run(&format!("{EXAMPLE} --from 47,15 --to 47.01,15.089 --json"));
    assert_eq!(run.exits(1).says("closed by EX-RESERVE").json()["status"], "unreachable");
}

#[test]
fn swapped_latitude_and_longitude_get_a_hint() {
    let desk = Desk::new();
    desk.run(&format!("{EXAMPLE} --from 15,47 --to 15.13,47.045")).exits(0).says("may mean 47,15");
    desk.run(&format!("{EXAMPLE} --from 47,15 --to 15.13,47.045")).exits(2).says("swapped");
    desk.run(&format!("{EXAMPLE} --from -122.4,37.8 --to -122.3,37.8"))
        .exits(2)
        .says("may mean 37.8,-122.4");
}

#[test]
fn heights_and_times_count_only_when_they_are_given() {
    let desk = Desk::new();
    let under_gliders = format!("{EXAMPLE} --from 47.05,15.0 --to 47.034,15.018");
    assert!(
        length(&desk, &format!("{under_gliders} --ground 300"))
            < length(&desk, &under_gliders) - 500.0
    );
    let stadium = format!("{EXAMPLE} --from 47.01,15.128 --to 47.03,15.128");
    let on = |time: &str| length(&desk, &format!("{stadium} --depart {time}"));
    assert!(on("2027-05-01T09:00Z") < 2_224.0 && on("2027-05-01T13:00Z") > 2_500.0);
    assert_eq!(on("2027-05-01T11:58Z"), length(&desk, &stadium));
    let json = desk.run(&format!("{stadium} --depart 2027-05-01T09:00Z --json")).exits(0).json();
    assert!(json["departure_window"]["latest"].as_str().unwrap().starts_with("2027-05-01T11:51"));
    assert_eq!(json["zones_crossed"][0]["reason"], "not active");
}

#[test]
fn a_vehicle_profile_gives_the_options_that_are_not_typed() {
    let desk = Desk::new();
    desk.write("v.toml", "version = 1\nspeed = 20\nendurance = 700\n")
        .write("new.toml", "version = 2\nwings = 4");
    desk.run(&format!("{FLIGHT} --vehicle v.toml")).exits(0);
    desk.run(&format!("{FLIGHT} --vehicle v.toml --speed 10"))
        .exits(1)
        .says("over the endurance of 700 s");
    desk.run(&format!("{FLIGHT} --vehicle v.toml --wind 270,25")).exits(1).says("25 m/s");
    desk.run(&format!("{FLIGHT} --vehicle new.toml")).exits(2).says("version 2");
    desk.write("v.toml", "").run(&format!("{FLIGHT} --vehicle v.toml")).exits(2).says("empty");
}

#[test]
fn caution_takes_a_zone_or_a_file() {
    let desk = Desk::new();
    desk.write("z.json", SQUARE)
        .write("far.json", SQUARE.replace("2,", "200,").replace(",9]", ",-2]").replace("SQ", "F"));
    let line = "plan --planar --zones z.json --from -6,0 --to 6,0 --margin 0";
    assert_eq!(length(&desk, &format!("{line} --caution z.json --caution-cost 1.1")), 12.0);
    assert!((length(&desk, &format!("{line} --caution SQ --caution-cost 9")) - 14.0).abs() < 0.1);
    desk.run(&format!("{line} --caution nothing")).exits(0).says("matches no zone");
}

#[test]
fn every_planner_gives_a_checked_route_no_shorter_than_the_exact_one() {
    let desk = Desk::new();
    let shortest = length(&desk, FLIGHT);
    for planner in ["rrt", "q-learning", "epsilon-greedy", "sarsa", "dqn", "dqn-local", "dqn-rays"]
    {
        let ratio = length(&desk, &format!("{FLIGHT} --planner {planner} --seed 1")) / shortest;
        assert!((0.999..1.3).contains(&ratio), "{planner}: {ratio}");
    }
}

#[test]
fn a_learned_planner_says_what_it_ran() {
    let desk = Desk::new();
    let rays =
        concat!(env!("CARGO_MANIFEST_DIR"), "/crates/wideberth-learn/weights/dqn-rays.safetensors");
    // 0.1.0 wrote this model, under the name dqn-local.
    desk.write("old.safetensors", std::fs::read(rays).unwrap());
    for (asked, ran) in [
        ("prioritised-sweeping", "prioritised-sweeping"),
        ("dqn-local", "dqn-local"),
        ("dqn-local --model old.safetensors", "dqn-rays"),
    ] {
        let line = format!("{FLIGHT} --planner {asked} --json");
        assert_eq!(desk.run(&line).exits(0).json()["planner"], ran);
    }
}

#[test]
fn bad_input_exits_2_with_its_cause_and_leaves_old_files_whole() {
    let desk = Desk::new();
    desk.write("r.plan", "old")
        .write("empty.json", "")
        .write("cut.json", &SQUARE[..120])
        .write("z.geojson", SQUARE);
    for (options, words) in [
        ("--margin -1", "--margin"),
        ("--margin NaN", "--margin"),
        ("--speed 0", "--speed"),
        ("--height inf", "--height"),
        ("--via 1,nan", "finite"),
        ("--via 95,200", "out of range"),
        ("--depart 2027-05-01T10:00", "--depart"),
        ("--planner best", "best"),
        ("--max-height 50", "--height 60"),
        ("--zones empty.json", "empty.json"),
        ("--zones cut.json", "cut.json"),
        ("--zones absent.json", "absent.json"),
        ("-o r.doc", "r.doc"),
        ("--height 1.9", "--height"),
        ("-o absent/r.kml", "absent"),
        ("--mapping r.plan", "being read"),
        ("--zones z.geojson -o z.geojson", "being read"),
    ] {
        desk.run(&format!("{FLIGHT} --ground 0 -o r.plan {options}")).exits(2).says(words);
        assert_eq!(desk.read("r.plan"), "old");
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_is_cut_short_leaves_the_old_file_whole() {
    let desk = Desk::new();
    desk.write("r.svg", "old");
    let command = desk.command(&format!("{FLIGHT} -o r.svg"));
    // Past the size limit the process is killed; with the signal ignored, its write fails instead.
    for script in ["ulimit -f 1; exec \"$@\"", "trap '' XFSZ; ulimit -f 1; exec \"$@\""] {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, "sh"]).arg(command.get_program()).args(command.get_args());
        assert!(!shell.current_dir(desk.path("")).output().unwrap().status.success());
        assert_eq!(desk.read("r.svg"), "old");
    }
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn keeps_clear_of_both_readings_of_a_141_km_edge() {
    let desk = Desk::new();
    desk.run("zones $DATA/zones/se_ed318.json -o z.geojson").exits(0);
    desk.write("z.geojson", desk.read("z.geojson").replace("NO_RESTRICTION", "PROHIBITED"));
    let file: serde_json::Value = serde_json::from_str(&desk.read("z.geojson")).unwrap();
    let zone = file["features"]
        .as_array()
        .unwrap()
        .iter()
        .find(|zone| zone["properties"]["identifier"] == "ESU258");
    let ring: Vec<[f64; 2]> =
        serde_json::from_value(zone.unwrap()["geometry"]["coordinates"][0].clone()).unwrap();
    let space = wideberth_core::Space::Geographic;
    let edges = ring
        .windows(2)
        .map(|edge| [0, 1].map(|end| wideberth_core::Coord::new(edge[end][0], edge[end][1])));
    let [a, b] = edges.max_by_key(|[a, b]| space.distance(*a, *b) as u64).unwrap();
    let middles = [space.along(a, b, 0.5), a.point().lerp(b.point(), 0.5).into()];
    assert!(space.distance(a, b) > 140_000.0 && space.distance(middles[0], middles[1]) > 800.0);
    for middle in middles.map(|at| space.describe(at)) {
        desk.run(&format!("plan --zones z.geojson --from {middle} --to {middle} --margin 1"))
            .exits(1)
            .says("ESU258");
    }
}

#[test]
fn no_command_writes_over_a_file_that_it_reads() {
    let (desk, tracks) = (Desk::new(), "id,time,x,y\na,0,0,0\na,1,1,0\n");
    for (line, name, content) in [
        (&*format!("{FLIGHT} --caution"), "quiet.geojson", SQUARE),
        ("filter run", "tracks.csv", tracks),
        ("track --box 1,1,9,9", "clip.mp4", "a clip"),
    ] {
        desk.write(name, content)
            .run(&format!("{line} {name} -o ./{name}"))
            .exits(2)
            .says("being read");
        assert_eq!(desk.read(name), content);
    }
}

#[test]
fn a_mission_needs_the_ground_and_a_line_does_not() {
    let desk = Desk::new();
    for name in ["r.plan", "r.waypoints", "r.fence.waypoints"] {
        desk.run(&format!("{FLIGHT} -o r.kml -o {name}"))
            .exits(2)
            .says("hint: pass --terrain auto");
        assert!(!desk.path(name).exists() && !desk.path("r.kml").exists());
    }
    let json = desk
        .run(&format!("{FLIGHT} -o r.kml --height 121 --json"))
        .exits(0)
        .says("121 m above take-off")
        .json();
    assert_eq!(json["unchecked"][0], "ground");
    let json = desk
        .run("plan --terrain $EXAMPLES/terrain.tif --from 47,15 --to 47.02,15.05 -o r.plan --json")
        .exits(0)
        .json();
    assert_eq!(json["unchecked"], serde_json::json!(["zones", "endurance"]));
}

#[test]
fn a_fence_is_never_left_out_in_silence() {
    let desk = Desk::new();
    desk.run(&format!("{FLIGHT} --ground 300 -o r.waypoints")).exits(0).says(".fence.waypoints");
    let both =
        desk.run(&format!("{FLIGHT} --ground 300 -o r.waypoints -o r.fence.waypoints")).exits(0);
    assert_eq!(both.stderr, "");
    desk.run("check r.waypoints --zones r.fence.waypoints --margin 10").exits(0);
    desk.run("plan --zones r.fence.waypoints --from 47.019,15.036 --to 47,15")
        .exits(1)
        .says("inside zone fence-");
}
