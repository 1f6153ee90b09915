//! The table of Ischuk, Telnykh, Tyapkin and Kremez (2022), beside ours.

use wideberth_draw::{TextTable, percent};

use super::GridScore;
use super::report::{duration, whole};

/// The method, its success, its steps, its episodes to converge and its training time.
const PUBLISHED: [[&str; 5]; 4] = [
    ["random-walk", "67%", "531", "-", "under 1 min"],
    ["q-learning", "88%", "200", "20,000", "6 min 46 s"],
    ["epsilon-greedy", "92%", "205", "83,000", "16 min 37 s"],
    ["dqn", "97%", "250", "88,000", "22 h 14 min"],
];

pub(super) const WHAT_DIFFERS: &str = "\
    The published figures are from Ischuk, Telnykh, Tyapkin and Kremez, 2022: 300 test episodes \
    on one map. They give neither the map, nor the rewards, nor what was left to chance in the \
    tests, and their machine was another. So this is no side-by-side measurement.";

/// Each published figure after ours, unless none of these methods has any.
pub(super) fn table(scores: &[GridScore]) -> Option<TextTable> {
    let measures = ["success", "steps", "episodes to converge", "training"];
    let header = measures.into_iter().flat_map(|measure| [measure, "published"]);
    let mut table = None;
    for [name, success, steps, episodes, training] in PUBLISHED {
        let Some(ours) = scores.iter().find(|score| score.name == name) else { continue };
        let table = table
            .get_or_insert_with(|| TextTable::new(["method"].into_iter().chain(header.clone())));
        table.row([
            name,
            &percent(ours.success_rate),
            success,
            &whole(ours.mean_steps),
            steps,
            &whole(ours.episodes_to_converge),
            episodes,
            &duration(ours.train_s),
            training,
        ]);
    }
    table
}
