//! Crossings of recorded crowds: `space-time` beside ORCA (`dodgy_2d`). Needs `WIDEBERTH_DATA`.

#[path = "support/crowd.rs"]
mod crowd;

use crowd::{CrowdTrial, orca, space_time};
use rayon::prelude::*;
use wideberth_draw::TextTable;

const CROSSINGS: usize = 200;

/// Not a seed that the planner's constants were chosen on.
const SEED: u64 = 2;

fn main() {
    let overlays: [&[&str]; 4] =
        [&["zara01"], &["eth"], &["zara02", "zara01", "eth"], &["zara02"; 4]];
    let mut trials = vec![("zara02, given".to_owned(), CrowdTrial::given())];
    trials.extend(
        overlays.map(|names| (names.join(" + "), CrowdTrial::overlaid(names, CROSSINGS, SEED))),
    );
    let row = |(name, trial): &(String, CrowdTrial)| {
        let peer = |extra_m| trial.score(|flight, crowd| orca(flight, crowd, extra_m)).to_string();
        let (count, ours) = (trial.crossings.len(), trial.score(space_time));
        [name.clone(), count.to_string(), ours.to_string(), peer(0.0), peer(0.3)]
    };
    let mut table =
        TextTable::new(["crowd", "crossings", "space-time", "ORCA", "ORCA, 0.3 m more"]);
    for cells in trials.par_iter().map(row).collect::<Vec<_>>() {
        table.row(cells);
    }
    println!("Failures (of which someone appeared within the separation), and mean time\n");
    println!("{}", table.markdown());
}
