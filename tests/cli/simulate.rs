use crate::support::Desk;

const FLIGHT: &str = "simulate --planar --from -300,0 --to 300,0 --speed 10 --separation 20";

/// One object that flies west along the route, and would meet the drone halfway.
fn head_on(id: &str) -> Desk {
    let rows: String =
        (100..200).map(|time| format!("{id},{time},{},0\n", 15 * (130 - time))).collect();
    let desk = Desk::new();
    desk.write("traffic.csv", format!("id,time,x,y\n{rows}"));
    desk
}

#[test]
fn the_path_is_on_the_traffics_clock_and_keeps_separation() {
    let line = format!("{FLIGHT} --traffic traffic.csv --depart 100 --json");
    let result = head_on("a").run(&line).exits(0).json();
    assert_eq!(result["arrived"], true);
    let path = result["path"].as_array().unwrap();
    let numbers =
        |sample: &serde_json::Value| ["time_s", "x", "y"].map(|key| sample[key].as_f64().unwrap());
    assert_eq!(numbers(&path[0]), [100.0, -300.0, 0.0]);
    assert_eq!(numbers(&path[path.len() - 1])[1..], [300.0, 0.0]);
    assert!(
        path.iter().map(numbers).all(|[time, x, y]| (x - 15.0 * (130.0 - time)).hypot(y) >= 20.0)
    );
}

#[test]
fn a_conflict_exits_1_and_still_prints_its_json() {
    let line = format!("{FLIGHT} --traffic traffic.csv --planner straight --json");
    let result = head_on("a").run(&line).exits(1).json();
    assert_eq!((&result["arrived"], &result["conflicts"][0]["id"]), (&true.into(), &"a".into()));
}

#[test]
fn a_closed_pipe_leaves_the_status_and_the_files_to_the_flight() {
    let desk = head_on("a");
    for (options, status) in [("straight", 1), ("straight --json", 1), ("space-time", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let line = format!("{FLIGHT} --traffic traffic.csv -o f.csv --planner {options}");
        let output = desk.write("f.csv", "").command(&line).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(status), 0), "{options}");
        assert!(desk.read("f.csv").starts_with("id,time"));
    }
}

#[test]
fn every_planner_and_sensor_gets_past() {
    let desk = head_on("a");
    for options in [
        "--planner rrt-replan",
        "--planner cnn",
        "--planner cnn-lstm",
        "--planner temporal-cnn",
        "--wind 20,4",
        "--sensor camera",
        "--noise 1 --dropout 0.2",
        "--acceleration 3",
    ] {
        desk.run(&format!("{FLIGHT} --traffic traffic.csv {options}")).exits(0);
    }
}

#[test]
fn outputs_are_written_and_names_stay_text() {
    let desk = head_on("<b>&");
    desk.run(&format!("{FLIGHT} --traffic traffic.csv -o f.svg -o f.HTML -o f.csv -o f.json"))
        .exits(0);
    for picture in [desk.read("f.svg"), desk.read("f.HTML")] {
        assert!(picture.contains("animateTransform") && picture.contains("After the replan"));
        assert!(picture.contains("&lt;b&gt;&amp;") && !picture.contains("<b>"));
    }
    assert!(desk.read("f.csv").starts_with("id,time,x,y\ndrone,100,-300,0\n"));
    assert!(desk.read("f.json").contains("\"arrived\": true"));
}

#[test]
fn geographic_flights_go_round_zones() {
    let desk = Desk::new();
    let ring = "[[16.004,47.998],[16.008,47.998],[16.008,48.003],[16.004,48.003],[16.004,47.998]]";
    let geometry = format!(r#"{{"type":"Polygon","coordinates":[{ring}]}}"#);
    desk.write(
        "z.geojson",
        format!(r#"{{"type":"Feature","properties":{{"id":"yard"}},"geometry":{geometry}}}"#),
    );
    let line = "simulate --generate 5 --zones z.geojson --from 48,16 --separation 40 --json";
    let result = desk.run(&format!("{line} --to 48,16.012")).exits(0).json();
    let degrees =
        |sample: &serde_json::Value| ["lat", "lon"].map(|key| sample[key].as_f64().unwrap());
    let mut path = result["path"].as_array().unwrap().iter().map(degrees);
    assert!(
        path.all(
            |[lat, lon]| !(16.004..16.008).contains(&lon) || !(47.99774..48.00326).contains(&lat)
        )
    );
    let blocked = desk.run(&format!("{line} --to 48,16.006")).exits(1).says("pass --allow yard");
    assert_eq!(blocked.json()["arrived"], false);
    assert_eq!(blocked.json()["reason"], "the goal lies in zone yard or within its margin");
    blocked.says("goal lies in zone yard");
    desk.run(&format!("{line} --to 48,16.006 --allow yard")).exits(0);
}

#[test]
fn bad_input_is_named() {
    let desk = head_on("a");
    let trip = "simulate --traffic traffic.csv --from 0,0 --to 0.5,0";
    for (options, words) in [
        ("--separation 20", "pass --planar"),
        ("--planar --separation -1", "separation must lie between"),
        ("--planar --separation 1 --speed 0", "speed must lie between"),
        ("--planar --separation 1 --speed nan", "not a finite number"),
        ("--planar --separation 1 --dropout 2", "drop-out rate"),
        ("--planar --separation 1 --range 9", "--sensor camera"),
        ("--planar --separation 1 --time-limit 1e7", "the limit is"),
        ("--planar --separation 1 --wind 0,10", "wind's speed"),
        ("--planar --separation 1 --altitude 50 --min-altitude 60", "lowest altitude"),
        (
            "--planar --separation 1 --altitude 5 --max-altitude 9 --planner cnn",
            "holds its altitude",
        ),
        ("--planar --separation 1 -o f.png", "end its name in"),
        ("--planar --separation 1 -o traffic.csv", "would be overwritten"),
    ] {
        desk.run(&format!("{trip} {options}")).exits(2).says(words);
    }
    desk.run(&format!("{trip} --planar --separation 1 --depart -9000"))
        .exits(0)
        .says("meets none of the traffic");
}

#[test]
fn the_policies_arrive_among_the_zones_that_the_map_opens_with() {
    let desk = Desk::new();
    desk.write("zones.json", include_str!("../../examples/zones.json"));
    let line = "simulate --zones zones.json --from 47,15 --to 47.045,15.13 --generate 8 \
                --separation 150 --json --planner";
    let fly = |planner: &str| desk.run(&format!("{line} {planner}")).json();
    let shortest_m = fly("straight")["length_m"].as_f64().unwrap();
    for planner in ["cnn", "temporal-cnn", "cnn-lstm", "cnn-lstm --bare"] {
        let flight = fly(planner);
        let number = |key: &str| flight[key].as_f64().unwrap();
        assert!(flight["arrived"] == true && number("length_m") < 1.5 * shortest_m, "{planner}");
        assert!(number("guided") + number("overrides") < 0.5 * number("steps"), "{planner}");
        assert!(flight["flown_by"].as_str().unwrap().contains("+guide"));
    }
}
