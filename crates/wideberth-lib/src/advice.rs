//! What a result assumed, and what in its input looks like a mistake.

use wideberth_core::{Airspace, Ball, Checker, Coord, Ecef, Space};

/// Zone data covers a position if it has a zone this near, in metres.
const COVERED_M: f64 = 100_000.0;

/// The safe defaults that are in force.
pub(crate) fn assumptions(checker: &Checker) -> Vec<String> {
    let (rules, mut notes) = (checker.rules(), Vec::new());
    if rules.ground.is_none() {
        notes.push(
            "without --ground or --terrain, every zone blocks whatever its height limits".into(),
        );
    }
    if rules.depart.is_none()
        && checker.airspace().zones().iter().any(|zone| !zone.schedule.is_always())
    {
        notes.push("without --depart, every zone counts as active".into());
    }
    notes
}

/// A warning for each `--allow` and `--caution` that selects nothing.
fn unmatched_selectors(checker: &Checker) -> Vec<String> {
    let (rules, zones) = (checker.rules(), checker.airspace().zones());
    let options = [("allow", &rules.allow), ("caution", &rules.caution.zones)];
    let selectors = options
        .into_iter()
        .flat_map(|(option, words)| words.iter().map(move |word| (option, word)));
    selectors
        .filter(|(_, word)| !zones.iter().any(|zone| zone.answers_to(word)))
        .map(|(option, word)| format!("--{option} {word} matches no zone"))
        .collect()
}

/// What looks like a mistake in the rules, or in a flight through `stops`.
pub(crate) fn warnings(checker: &Checker, stops: &[Coord]) -> Vec<String> {
    let (airspace, mut warnings) = (checker.airspace(), unmatched_selectors(checker));
    let geographic = airspace.space() == Space::Geographic;
    if geographic && !stops.is_empty() && !stops.iter().any(|&stop| covers(airspace, stop)) {
        let hint = swap_hint(airspace, stops).unwrap_or_default();
        warnings.push(format!("the zone data has nothing within 100 km of any stop{hint}"));
    }
    warnings
}

/// Whether `airspace` has anything near `at`.
fn covers(airspace: &Airspace, at: Coord) -> bool {
    let (spot, mut found) = (Ecef::of(airspace.space(), at), false);
    let near = |ball: &Ball| ball.nears(spot, COVERED_M);
    airspace.each_near(near, |part| found |= near(&airspace.ball(part)));
    found && airspace.space().holds(at)
}

/// A line to append if a stop makes more sense with its latitude and longitude swapped.
pub(crate) fn swap_hint(airspace: &Airspace, stops: &[Coord]) -> Option<String> {
    let space = airspace.space();
    let swapped = |at: Coord| Coord::new(at.y, at.x);
    let likelier = |&&at: &&Coord| {
        !space.holds(at) && space.holds(swapped(at))
            || !covers(airspace, at) && covers(airspace, swapped(at))
    };
    let &stop = stops.iter().filter(|_| space == Space::Geographic).find(likelier)?;
    Some(format!(
        "\nhint: latitude and longitude may be swapped: latitude comes first, so {} may mean {}",
        space.describe(stop),
        space.describe(swapped(stop))
    ))
}
