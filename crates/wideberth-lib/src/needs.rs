//! The zones that must be allowed for a flight to exist, as an implicit hitting set (Moreno-Centeno
//! and Karp 2013).
//!
//! Each refusal names some zones of which at least one must be allowed. The cheapest set that has one
//! from every refusal so far is tried next, so the first that gives a flight is the cheapest of all.

use wideberth_core::{Airspace, Ecef, Fault, Finding, PartId, Restriction, Rules};
use wideberth_plan::{Cruise, Exact, Flight, NoRoute, Planning};

use crate::Problem;
use crate::itinerary::Visits;

/// A zone that no authorisation opens counts as this many that one does.
const PROHIBITED_COST: usize = 100;
/// After this many refusals, zones are only added.
const MOST_EXACT_ROUNDS: usize = 40;
const MOST_TRIES: usize = 400;
/// The most zones that all tries together plan among, since a town has thousands in each.
const MOST_ZONES_TRIED: usize = 20_000;
/// The most sets that one choice of the cheapest looks at.
const MOST_SETS: usize = 20_000;

/// A zone's identifier, and what allowing it costs.
type Need<'a> = (usize, &'a str);

/// The flight of `visits` if `change` is made to the rules and the cruise of `problem`. It goes
/// only round whole zones unless that says otherwise, which is quick.
pub(crate) fn flight_if(
    problem: &Problem,
    visits: &Visits,
    change: impl FnOnce(&mut Rules, &mut Cruise),
) -> Result<Flight, NoRoute> {
    let mut rules = problem.rules().clone();
    let mut cruise = Cruise { explores: false, ..problem.planning.cruise() };
    change(&mut rules, &mut cruise);
    Planning::new(problem.airspace(), &rules, cruise).plan_stops(
        &visits.places,
        &visits.duties,
        &Exact,
    )
}

/// The identifiers of few zones, and of prohibited ones only if need be, that together stop the flight
/// of `visits`, which was refused for `cause`. There are none if it takes too long to find enough.
pub(crate) fn needs(problem: &Problem, visits: &Visits, cause: &NoRoute) -> Vec<String> {
    let airspace = problem.airspace();
    let refusal = |allowed: &[Need], explores: bool| {
        let flight = flight_if(problem, visits, |rules, cruise| {
            rules.allow.extend(allowed.iter().map(|need| need.1.into()));
            cruise.explores = explores && problem.planning.cruise().explores;
        });
        flight.err()
    };
    let (mut cores, mut allowed, mut core) = (Vec::new(), Vec::new(), culprits(airspace, cause));
    let mut tries = 0..if core.is_empty() { 0 } else { most_tries(problem, visits) };
    while !core.is_empty() {
        if tries.next().is_none() {
            return Vec::new();
        }
        allowed.push(core[0]);
        cores.push(core);
        if cores.len() <= MOST_EXACT_ROUNDS {
            cheapen(&cores, &mut Vec::new(), &mut allowed, &mut MOST_SETS.clone());
        }
        core = refusal(&allowed, false).map_or(Vec::new(), |cause| culprits(airspace, &cause));
        core.retain(|need| !allowed.contains(need));
    }
    // A way in height and time may get past a zone that the quick tries had to go round.
    let blocks_all = |id: &str| {
        airspace
            .parts()
            .any(|part| problem.obstacles().blocks(part) && airspace.zone(part).id == id)
    };
    allowed.sort_unstable();
    for place in (0..allowed.len()).rev() {
        let others = [&allowed[..place], &allowed[place + 1..]].concat();
        let is_sure = cores.len() <= MOST_EXACT_ROUNDS && blocks_all(allowed[place].1);
        if !others.is_empty()
            && !is_sure
            && tries.next().is_some()
            && refusal(&others, true).is_none()
        {
            allowed = others;
        }
    }
    allowed.into_iter().map(|need| need.1.into()).collect()
}

/// How often the flight of `visits` may be planned again, by the zones about its straight legs.
fn most_tries(problem: &Problem, visits: &Visits) -> usize {
    let (airspace, mut near) = (problem.airspace(), 0);
    for &[from, to] in visits.places.array_windows() {
        let [from, to] = [from, to].map(|stop| Ecef::of(airspace.space(), stop));
        let (middle, reach_m) = ((from + to) * 0.5, from.distance(to) / 2.0);
        airspace.each_near(|ball| ball.nears(middle, reach_m), |_| near += 1);
    }
    (MOST_ZONES_TRIED / near.max(1)).clamp(2, MOST_TRIES)
}

/// The zones of which one at least must be allowed to get past `cause`, cheapest first.
fn culprits<'a>(airspace: &'a Airspace, cause: &NoRoute) -> Vec<Need<'a>> {
    let parts: &[PartId] = match cause {
        NoRoute::Unreachable(_, parts) | NoRoute::Closed(_, parts) => parts,
        NoRoute::Blocked(_, part)
        | NoRoute::Rejected(
            _,
            Finding { fault: Fault::Zone(part) | Fault::OutOfHours(part), .. },
        ) => std::slice::from_ref(part),
        _ => &[],
    };
    let need = |&part: &PartId| {
        let zone = airspace.zone(part);
        let is_firm = matches!(zone.restriction, Restriction::Prohibited | Restriction::Inclusion);
        (if is_firm { PROHIBITED_COST } else { 1 }, zone.id.as_str())
    };
    let mut needs: Vec<Need> = parts.iter().map(need).collect();
    needs.sort_unstable();
    needs.dedup();
    needs
}

/// Replaces `best` by any cheaper set that holds `chosen` and one of each of `cores`, by branch and
/// bound, while `budget` lasts.
fn cheapen<'a>(
    cores: &[Vec<Need<'a>>],
    chosen: &mut Vec<Need<'a>>,
    best: &mut Vec<Need<'a>>,
    budget: &mut usize,
) {
    let cost = |needs: &[Need]| needs.iter().map(|need| need.0).sum::<usize>();
    if cost(chosen) >= cost(best) || *budget == 0 {
        return;
    }
    *budget -= 1;
    let unmet = cores.iter().filter(|core| !core.iter().any(|need| chosen.contains(need)));
    let Some(core) = unmet.min_by_key(|core| core.len()) else { return best.clone_from(chosen) };
    for &need in core {
        chosen.push(need);
        cheapen(cores, chosen, best, budget);
        chosen.pop();
    }
}
