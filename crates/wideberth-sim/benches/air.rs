//! Encounters with recorded aircraft, beside a planner told the future. Needs `WIDEBERTH_DATA`.

#[path = "support/encounter.rs"]
mod encounter;

use encounter::{EncounterCase, encounters};
use rayon::prelude::*;
use wideberth_draw::{ConfidenceInterval, TextTable};
use wideberth_sim::Controller;

const ENCOUNTERS: usize = 900;

/// Not a seed that the planner's constants were chosen on.
const SEED: u64 = 2;

fn main() {
    let all = encounters(ENCOUNTERS, SEED);
    let avoidable: Vec<&EncounterCase> = all.par_iter().filter(|one| one.is_avoidable()).collect();
    let fly = |one: &&EncounterCase| {
        (one.turn_deg(), one.fly(Controller::SpaceTime), one.fly(Controller::Straight))
    };
    let flights: Vec<_> = avoidable.par_iter().map(fly).collect();
    let mut table = TextTable::new([
        "aircraft",
        "avoidable",
        "space-time well clear",
        "median time over straight",
        "straight well clear",
    ]);
    for (name, turns) in
        [("all", 0.0..181.0), ("turning under 20°", 0.0..20.0), ("turning more", 20.0..181.0)]
    {
        let chosen: Vec<_> = flights.iter().filter(|flight| turns.contains(&flight.0)).collect();
        let mut times: Vec<f64> = chosen.iter().filter_map(|flight| flight.1).collect();
        times.sort_by(f64::total_cmp);
        let well_clear = ConfidenceInterval::wilson(times.len(), chosen.len());
        table.row([
            name.to_owned(),
            chosen.len().to_string(),
            format!("{}: {}", times.len(), well_clear.percent()),
            format!("{:.2}", times[times.len() / 2]),
            chosen.iter().filter(|flight| flight.2.is_some()).count().to_string(),
        ]);
    }
    println!("{ENCOUNTERS} encounters\n\n{}", table.markdown());
}
