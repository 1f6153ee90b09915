//! Crossings of recorded crowds: `space-time` beside ORCA (`dodgy_2d`). Needs `WIDEBERTH_DATA`.

#[path = "support/crowd.rs"]
mod crowd;

use crowd::{Trial, orca, space_time};
use rayon::prelude::*;
use wideberth_draw::Table;

const CROSSINGS: usize = 200;

/// Not a seed that the planner's constants were chosen on.
const SEED: u64 = 2;

fn main() {
    let overlays: [&[&str]; 4] =
        [&["zara01"], &["eth"], &["zara02", "zara01", "eth"], &["zara02"; 4]];
    let mut trials = vec![("zara02, given".to_owned(), Trial::given())];
    trials
        .extend(overlays.map(|names| (names.join(" + "), Trial::overlaid(names, CROSSINGS, SEED))));
    let row = |(name, trial): &(String, Trial)| {
        let peers =
            [0.0, 0.3].map(|extra_m| trial.score(|flight, crowd| orca(flight, crowd, extra_m)));
        let [plain, padded] = peers.map(|score| score.to_string());
        [
            name.clone(),
            trial.crossings.len().to_string(),
            trial.score(space_time).to_string(),
            plain,
            padded,
        ]
    };
    let mut table = Table::new(["crowd", "crossings", "space-time", "ORCA", "ORCA, 0.3 m more"]);
    for cells in trials.par_iter().map(row).collect::<Vec<_>>() {
        table.row(cells);
    }
    println!("Failures (of which someone appeared within the separation), and mean time\n");
    println!("{}", table.markdown());
}
