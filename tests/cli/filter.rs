//! `wideberth filter`.

use crate::support::Desk;

fn cells(csv: &str, row: usize) -> Vec<&str> {
    csv.lines().nth(row).unwrap().split(',').collect()
}

#[test]
fn design_gives_the_closed_forms() {
    let design = Desk::new().run("filter design --alpha 0.5 --json").exits(0).json();
    for (key, value) in [
        ("beta", 1.0 / 6.0),
        ("position_variance", 7.0 / 17.0),
        ("prediction_variance", 11.0 / 17.0),
    ] {
        assert!((design[key].as_f64().unwrap() - value).abs() < 1e-12, "{key}");
    }
    for (fit, variance) in [(&design, 11.0 / 17.0), (&design["paper"], 7.0 / 17.0)] {
        assert!((fit["window_needed"].as_f64().unwrap() - 6.0 * f64::sqrt(variance)).abs() < 1e-12);
    }
}

#[test]
fn design_chooses_gains_judges_the_window_and_draws_both_charts() {
    let desk = Desk::new();
    for (window, stays) in [(28, true), (27, false)] {
        let line = format!(
            "filter design --noise 2 --manoeuvre 300 --period 0.1 --window {window} -o c.svg --json"
        );
        assert_eq!(desk.run(&line).exits(0).json()["stays_in_window"], stays);
    }
    assert!(desk.read("c.svg").contains("c = 2") && desk.read("c.svg").contains("c = 3"));
}

#[test]
fn bad_settings_are_refused_with_the_condition() {
    for (line, words) in [
        ("design --alpha 1.5 --beta 1.5", "2α + β < 4"),
        ("design --alpha -0.1", "α > 0"),
        ("design --alpha 2", "unstable"),
        ("design --alpha 0.5 --period 0", "period"),
        ("design --alpha 0.5 -o c.png", ".svg"),
        ("design", "--alpha"),
        ("run $EXAMPLES/tracks/glider.csv --alpha 0.5 --beta 0", "β > 0"),
        ("run $EXAMPLES/tracks/glider.csv --filter kalman --alpha 0.5", "no such gain"),
        ("run $EXAMPLES/tracks/glider.csv --ahead -1", "time ahead"),
        ("run missing.csv", "missing.csv"),
    ] {
        Desk::new().run(&format!("filter {line}")).exits(2).says(words);
    }
}

#[test]
fn run_sorts_rows_predicts_a_line_and_defuses_ids() {
    let desk = Desk::new();
    desk.write("t.csv", "id,time,x,y\n=a,3,6,1\n=a,0,0,1\n=a,1,2,1\n=a,1,2,1\n");
    let states = desk.run("filter run t.csv -o s.csv").exits(0).stdout;
    let (header, last) = (cells(&states, 0), cells(&states, 3));
    let value =
        |name| last[header.iter().position(|it| *it == name).unwrap()].parse::<f64>().unwrap();
    assert_eq!((last[0], value("pred_time")), ("'=a", 13.0));
    assert!((value("pred_x") - 26.0).abs() < 1e-9 && (value("pred_y") - 1.0).abs() < 1e-9);
    assert_eq!(desk.read("s.csv"), states);
    desk.write("t.csv", "id,time,x,y\na,1,0,0\na,1,5,5\n")
        .run("filter run t.csv")
        .exits(0)
        .says("left out: 1, first `a` at time 1");
    desk.write("t.csv", "id,time,x,y\n").run("filter run t.csv").exits(2).says("no positions");
    desk.write("t.csv", "id,time,x,y\na,1,0,0\n").run("filter run t.csv -o p.html").exits(0);
}

#[test]
fn run_marks_the_example_glitch_and_draws_a_plot() {
    let desk = Desk::new();
    let states = desk.run("filter run $EXAMPLES/tracks/glider.csv -o p.svg").exits(0).stdout;
    assert_eq!((cells(&states, 31)[1], cells(&states, 31)[14]), ("60.0", "outlier"));
    assert_eq!(cells(&states, 32)[14], "accepted");
    for name in ["adaptive", "kalman", "alpha-beta", "smoothing", "last two fixes"] {
        assert!(desk.read("p.svg").contains(name), "{name}");
    }
}

const FLIGHTS: [&str; 7] =
    ["calib_1", "glider_1", "glider_2", "heli_1", "igc_1", "igc_2", "light_1"];

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn beats_the_last_two_fixes_on_every_real_flight() {
    for flight in FLIGHTS {
        let line = format!("filter run $DATA/air/{flight}.csv --horizons 10 --json");
        let score = &Desk::new().run(&line).exits(0).json()["horizons"][0];
        for key in ["mean_m", "median_m", "rms_m"] {
            assert!(
                score["filter"][key].as_f64() < score["two_fixes"][key].as_f64(),
                "{flight} {score}"
            );
        }
    }
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn every_filters_circle_covers_about_95_percent_of_every_real_flight() {
    for flight in FLIGHTS {
        for filter in ["adaptive", "kalman", "alpha-beta", "smoothing"] {
            let line =
                format!("filter run $DATA/air/{flight}.csv --filter {filter} --horizons 10 --json");
            let score = &Desk::new().run(&line).exits(0).json()["horizons"][0];
            let coverage = score["coverage"].as_f64().unwrap();
            assert!((0.9..0.98).contains(&coverage), "{flight} {filter}: {coverage}");
        }
    }
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn a_glitch_in_a_real_flight_is_the_same_as_a_missed_fix() {
    for flight in FLIGHTS {
        let path = format!("{}/air/{flight}.csv", std::env::var("WIDEBERTH_DATA").unwrap());
        let text = std::fs::read_to_string(path).unwrap();
        let mut fix: Vec<String> = cells(&text, 500).into_iter().map(String::from).collect();
        let clean = fix.join(",");
        fix[2] = (fix[2].parse::<f64>().unwrap() + 0.05).to_string();
        let desk = Desk::new();
        let run = |row: &str| {
            desk.write("t.csv", text.replace(&clean, row)).run("filter run t.csv").exits(0).stdout
        };
        let (glitched, missed) = (run(&fix.join(",")), run(""));
        assert_eq!(cells(&glitched, 500)[14], "outlier", "{flight}");
        for row in 501..510 {
            assert_eq!(cells(&glitched, row)[2..4], cells(&missed, row - 1)[2..4], "{flight}");
        }
    }
}
