//! Encounters with recorded aircraft, by the room that the drone has. Needs `WIDEBERTH_DATA`.

#[path = "support/encounter.rs"]
mod encounter;

use encounter::{EncounterCase, LEFT_OUT, TUNED_ON, encounters};
use rayon::prelude::*;
use wideberth_core::Point;
use wideberth_draw::{ConfidenceInterval, TextTable};
use wideberth_sim::Controller;

const ENCOUNTERS: usize = 900;

/// Not a seed that the planner's constants were chosen on.
const SEED: u64 = 2;

/// The drone's headings are random, so one direction of the wind serves.
const WIND: Point = Point::new(5.0, 0.0);

fn main() {
    let mut table = TextTable::new([
        "recordings",
        "band, m",
        "wind, m/s",
        "well clear",
        "of those that turn under 20°",
        "time over straight: median",
        "mean",
    ]);
    for (name, flights) in [("left out", &LEFT_OUT[..]), ("tuned on", &TUNED_ON[..])] {
        let all = encounters(flights, ENCOUNTERS, SEED);
        let cases: Vec<&EncounterCase> = all.par_iter().filter(|it| it.is_avoidable()).collect();
        let mut add = |band: String, wind: Point, fly: &(dyn Fn(&EncounterCase) -> _ + Sync)| {
            let flown: Vec<Option<f64>> = cases.par_iter().map(|case| fly(case)).collect();
            let steady = || cases.iter().zip(&flown).filter(|(case, _)| case.turn_deg() < 20.0);
            let mut times: Vec<f64> = flown.iter().flatten().copied().collect();
            times.sort_by(f64::total_cmp);
            let well_clear = ConfidenceInterval::wilson(times.len(), cases.len());
            table.row([
                name.to_owned(),
                band,
                wind.length().to_string(),
                format!("{} of {}: {}", times.len(), cases.len(), well_clear.percent()),
                format!("{} of {}", steady().filter(|it| it.1.is_some()).count(), steady().count()),
                format!("{:.2}", times[times.len() / 2]),
                format!("{:.2}", times.iter().sum::<f64>() / times.len() as f64),
            ]);
        };
        let calm = Point::default();
        let mut settings = vec![([300.0, 300.0], calm), ([300.0, 300.0], WIND)];
        if flights == LEFT_OUT {
            add("none".into(), calm, &|case| case.fly(Controller::SpaceTime));
            settings.splice(..0, [([90.0, 0.0], calm), ([150.0, 150.0], calm)]);
        }
        for (band @ [below_m, above_m], wind) in settings {
            add(format!("-{below_m} to +{above_m}"), wind, &|case| case.give_way(band, wind));
        }
    }
    println!("{}", table.markdown());
}
