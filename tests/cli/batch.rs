//! `wideberth batch`.

use crate::plan::SQUARE;
use crate::support::Desk;

/// The rows without their times.
fn rows(output: &str) -> Vec<&str> {
    output.lines().map(|row| row.rsplit_once(',').unwrap().0).collect()
}

#[test]
fn answers_in_input_order_and_a_bad_row_costs_that_row_alone() {
    let desk = Desk::new();
    let table = "My flights\n\nTo_X;To_Y;From_X;From_Y\n6;0;-6;0\nsix;0;0;0\n9;9;0;0\n0;0;9;9\n1e300;0;5;0\n7,5;0;5;0\n";
    desk.write("z.json", SQUARE).write("q.csv", table);
    let run = desk
        .run("batch q.csv --zones z.json --planar --margin 0 --threads 1")
        .exits(0)
        .says("line 5");
    let expected = [
        "row,status,length_m",
        "0,ok,14",
        "1,bad_input,",
        "2,start_blocked,",
        "3,goal_blocked,",
        "4,bad_input,",
        "5,ok,2.5",
    ];
    assert_eq!(rows(&run.stdout), expected);
    desk.run("batch q.csv --zones $EXAMPLES/zones.json").exits(2).says("--planar");
}

#[test]
fn gives_the_lengths_that_plan_gives() {
    let desk = Desk::new();
    let flights: Vec<_> = (0..150)
        .map(|row| {
            format!(
                "{},15.0,47.055,{}",
                46.98 + f64::from(row) * 3e-4,
                15.15 - f64::from(row) * 7e-4
            )
        })
        .collect();
    desk.write("q.csv", format!("from_lat,from_lon,to_lat,to_lon\n{}", flights.join("\n")));
    let output = desk.run("batch q.csv --zones $EXAMPLES/zones.json").exits(0).stdout;
    for (flight, row) in flights.iter().zip(&rows(&output)[1..]).step_by(15) {
        let stops = flight.replacen(",15.0,", ",15.0 --to ", 1);
        let single = desk
            .run(&format!("plan --zones $EXAMPLES/zones.json --json --from {stops}"))
            .exits(0)
            .json();
        let length_m: f64 = row.rsplit(',').next().unwrap().parse().unwrap();
        assert!((length_m / single["length_m"].as_f64().unwrap() - 1.0).abs() < 7e-4);
    }
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn all_5000_known_lengths_match() {
    let (desk, data) = (Desk::new(), std::env::var("WIDEBERTH_DATA").unwrap());
    for world in ["helsinki_173", "monaco_100", "monaco_1000", "monaco_10000", "nyc_130"] {
        let line = format!(
            "batch $DATA/worlds/{world}.csv --zones $DATA/worlds/{world}.geojson --planar --margin 0"
        );
        let (found, known) = (
            desk.run(&line).exits(0).stdout,
            std::fs::read_to_string(format!("{data}/worlds/{world}.csv")).unwrap(),
        );
        let last = |row: &str| row.rsplit(',').next().unwrap().parse::<f64>().unwrap();
        assert_eq!(rows(&found).len(), 1_001);
        for (found, known) in rows(&found).into_iter().zip(known.lines()).skip(1) {
            assert!((last(found) / last(known) - 1.0).abs() < 1e-8, "{world}: {found} for {known}");
        }
    }
}
