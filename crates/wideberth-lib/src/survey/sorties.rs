//! A survey's lines as one flight, or as several that each fit the endurance and return home.

use std::collections::VecDeque;

use wideberth_core::{Coord, Fault, Finding};
use wideberth_plan::{Exact, Flight, NoRoute};

use super::lines::{Line, Lines, stops};

/// The most flights in one survey.
pub(super) const MOST_FLIGHTS: usize = 500;
/// How often a wing gives up some of a line in one flight.
const MOST_RETREATS: usize = 24;
/// A line is not cut into pieces shorter than this, in metres.
const SHORTEST_PIECE_M: f64 = 20.0;

/// One flight, with its stops and the lines that it flies.
pub(super) struct Sortie {
    pub flight: Flight,
    pub stops: Vec<Coord>,
    pub lines: Vec<Line>,
}

/// Why a survey cannot be flown: the stops of the flight at fault, and the cause. With no stops it
/// needs too many flights.
pub(super) type Grounded = (Vec<Coord>, NoRoute);

/// The flights from `home` along `ordered`, with a photo every `photo_m`.
pub(super) fn sorties(
    lines: &Lines,
    ordered: Vec<Line>,
    home: Coord,
    photo_m: f64,
) -> Result<Vec<Sortie>, Grounded> {
    let endurance_s = lines.planning.checker().rules().vehicle.usable_s().unwrap_or(f64::INFINITY);
    let (mut left, mut sorties) = (VecDeque::from(ordered), Vec::new());
    // The estimate leaves out take-off, landing and detours, so the checker's refusals correct it.
    let mut budget_s = endurance_s;
    while !left.is_empty() {
        let (taken, estimate_s) = take(lines, &mut left, home, budget_s);
        match fly(lines, &taken, home, photo_m) {
            Ok(None) => {}
            Ok(_) if sorties.len() == MOST_FLIGHTS => return Err((Vec::new(), NoRoute::Wind)),
            Ok(Some(sortie)) => {
                let vehicle = &lines.planning.checker().rules().vehicle;
                budget_s =
                    estimate_s + endurance_s - sortie.flight.checked.envelope().spent_s(vehicle);
                sorties.push(sortie);
            }
            Err((_, NoRoute::Rejected(_, Finding { fault: Fault::TooLong(longest_s), .. })))
                if estimate_s <= budget_s =>
            {
                budget_s = estimate_s * endurance_s / longest_s - 1.0;
                taken.into_iter().rev().for_each(|line| left.push_front(line));
            }
            Err(grounded) => return Err(grounded),
        }
    }
    Ok(sorties)
}

/// The flight along what can be flown of `taken`, if anything can. A wing gives up some of a line
/// wherever it cannot make its turn.
fn fly(
    lines: &Lines,
    taken: &[Line],
    home: Coord,
    photo_m: f64,
) -> Result<Option<Sortie>, Grounded> {
    let (mut taken, mut wing, mut retreats) = (taken.to_vec(), lines.turnabout.clone(), 0);
    loop {
        if let Some(wing) = &wing {
            taken = wing.trimmed(&taken);
        }
        if taken.is_empty() {
            return Ok(None);
        }
        let (stops, duties) = stops(home, &taken, wing.as_ref(), photo_m);
        let cause = match lines.planning.plan_stops(&stops, &duties, &Exact) {
            Ok(flight) => return Ok(Some(Sortie { flight, stops, lines: taken })),
            Err(cause) => cause,
        };
        let trouble = match cause {
            // The first leg is the take-off.
            NoRoute::Rejected(_, Finding { leg: 1.., at, fault: Fault::Zone(_) })
            | NoRoute::NoRoomToTurn(at) => Some(at).filter(|_| retreats < MOST_RETREATS),
            _ => None,
        };
        if !wing.as_mut().zip(trouble).is_some_and(|(wing, at)| wing.back_off(&mut taken, at)) {
            return Err((stops, cause));
        }
        retreats += 1;
    }
}

/// Takes lines from the front of `left` for about `budget_s` from `home` and back, and gives that time.
/// It takes a short piece even if that does not fit.
fn take(lines: &Lines, left: &mut VecDeque<Line>, home: Coord, budget_s: f64) -> (Vec<Line>, f64) {
    let (rules, space) = (lines.planning.checker().rules(), lines.planning.obstacles().space());
    let turns_s = Lines::turns_m(lines.planning) / rules.vehicle.speed_mps;
    let (mut taken, mut here, mut flown_s) = (Vec::new(), home, 0.0);
    while let Some(line) = left.pop_front() {
        wideberth_core::cancel::checkpoint();
        let end = line[line.len() - 1];
        let along_s: f64 =
            line.array_windows().map(|&[from, to]| rules.cruise_s(space, from, to)).sum();
        let then_s = flown_s + rules.cruise_s(space, here, line[0]) + turns_s + along_s;
        let is_short = lines.length_m(&line) < 2.0 * SHORTEST_PIECE_M;
        if then_s + rules.cruise_s(space, end, home) <= budget_s || taken.is_empty() && is_short {
            (here, flown_s) = (end, then_s);
            taken.push(line);
        } else if !is_short && (taken.is_empty() || along_s > budget_s / 5.0) {
            let [first, second] =
                halves(line, |from, to| space.rounded(space.along(from, to, 0.5)));
            left.push_front(second);
            left.push_front(first);
        } else {
            left.push_front(line);
            break;
        }
    }
    (taken, flown_s + rules.cruise_s(space, here, home))
}

fn halves(mut line: Line, middle: impl Fn(Coord, Coord) -> Coord) -> [Line; 2] {
    if let [from, to] = line[..] {
        line.insert(1, middle(from, to));
    }
    [line[..=line.len() / 2].into(), line[line.len() / 2..].into()]
}
