//! Why there is no clear flight, and what to do about it.

use wideberth_core::{
    Airspace, Coord, Envelope, Fault, Finding, FlightPlan, Ground, Height, PartId, Place, Rules,
    Zone,
};
use wideberth_draw::number;
use wideberth_plan::NoRoute;

use crate::itinerary::Visits;
use crate::needs::{flight_if, needs};
use crate::settings::WEEK_S;
use crate::verdict::{describe_fault, unfollowed};
use crate::words::{describe_part, list, metres};
use crate::{Conflict, Error, Hint, Problem, Setting, Status, Terms, coverage};

/// How many of a mission's conflicts a refusal names.
const NAMED_CONFLICTS: usize = 3;

/// Why sound input has no clear flight.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    /// The kind.
    pub status: Status,
    /// The cause, in words.
    pub cause: String,
    /// What the user can do.
    pub hints: Vec<Hint>,
    /// Where it happens.
    pub at: Option<Place>,
    /// The identifiers of the zones at fault.
    pub zones: Vec<String>,
    /// The identifiers of all the zones that must be allowed for a route to exist, if that is the cause.
    pub needs: Vec<String>,
    /// For a blocked stop, the nearest position that is clear.
    pub nearest_clear: Option<Place>,
    /// The conditions and contacts of the zones that it needs.
    pub terms: Vec<Terms>,
    /// What looks like a mistake in the settings.
    pub warnings: Vec<String>,
}

impl Status {
    /// The kind of `cause`, for a flight through the stops numbered `origins` whose goal is at `goal`.
    pub(crate) fn of(cause: &NoRoute, origins: &[usize], goal: usize) -> Self {
        match cause {
            NoRoute::Blocked(place, _) if origins[*place] == 0 => Self::StartBlocked,
            NoRoute::Blocked(place, _) if *place == goal => Self::GoalBlocked,
            NoRoute::Blocked(..) => Self::StopBlocked,
            NoRoute::Unreachable(..) => Self::Unreachable,
            NoRoute::Rejected(_, Finding { fault: Fault::TooLong(_), .. })
            | NoRoute::TooSteep(_)
            | NoRoute::Wind => Self::BeyondVehicle,
            NoRoute::Closed(..)
            | NoRoute::GaveUp(_)
            | NoRoute::NoRoomToTurn(_)
            | NoRoute::NoClimbOut(..)
            | NoRoute::NoApproach
            | NoRoute::Rejected(..) => Self::GaveUp,
            NoRoute::Terrain(_) => Self::BadInput,
        }
    }
}

impl Refusal {
    /// A refusal with no place, no zones and no hints.
    pub(crate) fn new(status: Status, cause: String) -> Self {
        let (hints, zones, needs, terms, warnings) = Default::default();
        Self { status, cause, hints, at: None, zones, needs, nearest_clear: None, terms, warnings }
    }

    /// The refusal of `plan` for its `findings`, which says `what` has failed.
    pub(crate) fn not_clear(
        problem: &Problem,
        what: &str,
        plan: &FlightPlan,
        envelope: &Envelope,
        findings: &[Finding],
    ) -> Self {
        let conflicts: Vec<_> =
            findings.iter().map(|it| Conflict::of(problem.checker(), plan, envelope, it)).collect();
        let causes: Vec<_> = unfollowed(plan, envelope)
            .iter()
            .map(ToString::to_string)
            .chain(conflicts.iter().map(|it| it.message.clone()))
            .take(NAMED_CONFLICTS)
            .collect();
        Self {
            hints: (envelope.airframe.is_none() && !conflicts.is_empty())
                .then_some(Hint::Try(&[Setting::Airframe]))
                .into_iter()
                .collect(),
            at: conflicts.first().map(|conflict| conflict.at),
            zones: distinct(conflicts.into_iter().filter_map(|conflict| conflict.zone)),
            ..Self::new(Status::GaveUp, format!("{what}: {}", causes.join("; ")))
        }
    }

    /// `cause` put into words, for the flight of `visits`.
    pub(crate) fn explain(problem: &Problem, visits: &Visits, cause: NoRoute) -> Error {
        let (airspace, rules, space) =
            (problem.airspace(), problem.rules(), problem.airspace().space());
        let status = Status::of(&cause, &visits.origins, visits.goal);
        let at = |at: Coord, cause: String| Self {
            at: Some(Place::new(space, at)),
            ..Self::new(status, cause)
        };
        let with = |refusal: Self, hint: Hint| Self { hints: vec![hint], ..refusal };
        let found = |finding: Finding, subject: String| {
            let (fault, place) =
                (describe_fault(problem.checker(), finding.fault), space.describe(finding.at));
            let refusal = at(finding.at, format!("{subject} {fault} (at {place})"));
            let (Fault::Zone(part) | Fault::OutOfHours(part)) = finding.fault else {
                return refusal;
            };
            Self {
                zones: identifiers(airspace, &[part]),
                hints: ignored_limits(problem, &[part]),
                ..refusal
            }
        };
        let needs = needs(problem, visits, &cause);
        let mut refusal = match cause {
            NoRoute::Terrain(error) => return error.into(),
            NoRoute::Blocked(place, part) => {
                Self { status, ..blocked(problem, visits, place, part) }
            }
            NoRoute::Unreachable(place, parts) | NoRoute::Closed(place, parts) => {
                closed(problem, visits, place, &parts, status)
            }
            NoRoute::GaveUp(reason) => Self {
                hints: problem.plugged.iter().map(|_| Hint::UseExact).collect(),
                ..Self::new(
                    status,
                    format!("the {} planner gave up: {reason}", problem.planner_name()),
                )
            },
            NoRoute::TooSteep(place) => {
                let ((least_m, most_m), vehicle) =
                    (rules.band_m.unwrap_or_default(), rules.vehicle);
                let cause = format!(
                    "near {} the flight cannot stay {least_m} to {most_m} m above the ground while it \
                     climbs at {} m/s and descends at {} m/s",
                    space.describe(place),
                    vehicle.climb_mps,
                    vehicle.descent_mps,
                );
                with(at(place, cause), Hint::GentlerGround)
            }
            NoRoute::NoRoomToTurn(place) => {
                let radius = number(rules.turn_radius_m(), 0);
                at(
                    place,
                    format!(
                        "found no room for a turn of radius {radius} m at {}",
                        space.describe(place)
                    ),
                )
            }
            NoRoute::NoClimbOut(finding, clear_deg) => {
                let heading =
                    rules.launch_heading_deg.map_or("some heading".into(), |it| format!("{it}°"));
                let mut refusal = found(finding, format!("a climb-out on {heading}"));
                let others = Hint::Try(&[Setting::ClimbRate, Setting::Height]);
                refusal.hints.insert(0, clear_deg.map_or(others, Hint::LaunchOn));
                refusal
            }
            NoRoute::NoApproach => {
                let site = visits.places[visits.places.len() - 1];
                let cause = format!(
                    "found no clear approach for a wing to land at {}",
                    space.describe(site)
                );
                with(
                    at(site, cause),
                    Hint::Try(&[Setting::LandingHeading, Setting::GlideSlope, Setting::Height]),
                )
            }
            NoRoute::Wind => {
                let (wind, speed) = (rules.wind.speed_mps, rules.vehicle.speed_mps);
                Self::new(
                    status,
                    format!(
                        "the wind, {wind} m/s, is not below the vehicle's airspeed, {speed} m/s"
                    ),
                )
            }
            NoRoute::Rejected(length_m, finding) => {
                found(finding, format!("the best route found, {} m long,", number(length_m, 0)))
            }
        };
        if !needs.is_empty() {
            refusal.lead_with(problem, visits, needs);
        }
        refusal.hints.extend(coverage::swapped(airspace, &visits.places));
        refusal.into()
    }

    /// Records what the flight of `visits` `needs`, and puts first the hints that need no leave.
    fn lead_with(&mut self, problem: &Problem, visits: &Visits, needs: Vec<String>) {
        let (airspace, rules) = (problem.airspace(), problem.rules());
        let mut needed = airspace.zones().iter().filter(|zone| needs.contains(&zone.id));
        let is_timed = |zone: &Zone| !zone.schedule.is_always();
        let mut first = Vec::new();
        match rules.depart {
            None if needed.all(is_timed) => first.push(Hint::TimesNeedDeparture),
            Some(depart) if needed.any(is_timed) => {
                let later = flight_if(problem, visits, |_, cruise| cruise.wait_s = WEEK_S).ok();
                let time =
                    later.and_then(|flight| flight.checked.depart()).filter(|&time| time > depart);
                first.extend(
                    time.map(|time| Hint::LeaveAt(time, time.duration_since(depart).as_secs_f64())),
                );
            }
            _ => {}
        }
        // The ground is not known, so the sea's level stands in for it.
        let at_sea_level = |rules: &mut Rules, _: &mut _| rules.ground = Some(Ground::Level(0.0));
        if rules.ground.is_none() && flight_if(problem, visits, at_sea_level).is_ok() {
            first.push(Hint::HeightsNeedGround);
        }
        let names_all =
            |hint: &Hint| matches!(hint, Hint::MoveOrAllow(_, zone) if needs == [zone.clone()]);
        if !self.hints.iter().any(names_all) {
            let moves =
                self.hints.iter().take_while(|hint| matches!(hint, Hint::MoveOrAllow(..))).count();
            self.hints.insert(moves, Hint::AllowAll(needs.clone()));
        }
        self.hints.retain(|hint| !first.contains(hint));
        self.hints.splice(..0, first);
        self.terms = Terms::of_all(airspace.zones().iter().filter(|zone| needs.contains(&zone.id)));
        self.needs = needs;
    }
}

/// The refusal for a way that `parts` close, from the stop at `place` to the next.
fn closed(
    problem: &Problem,
    visits: &Visits,
    place: usize,
    parts: &[PartId],
    status: Status,
) -> Refusal {
    let zones = identifiers(problem.airspace(), parts);
    let [from, to] = [place, place + 1].map(|place| visits.name(place));
    let way = format!("from {from} to {to}: the way is closed by {}", list(&zones));
    let (cause, others): (_, &[_]) = match status {
        Status::Unreachable => (format!("no route exists {way}"), &[Setting::Margin]),
        _ => (format!("found no route {way}"), &[Setting::Via, Setting::Depart]),
    };
    Refusal {
        hints: [vec![Hint::Try(others)], ignored_limits(problem, parts)].concat(),
        at: Some(Place::new(problem.airspace().space(), visits.places[place + 1])),
        zones,
        ..Refusal::new(status, cause)
    }
}

/// The refusal for the stop at `place`, which is within the margin of `part`.
fn blocked(problem: &Problem, visits: &Visits, place: usize, part: PartId) -> Refusal {
    let (airspace, margin_m) = (problem.airspace(), problem.checker().margins().of(part));
    let (space, zone, stop) =
        (airspace.space(), describe_part(airspace, part), visits.places[place]);
    let outline = airspace.approaches(stop, stop, 1e6, |other| other == part);
    let distance = outline.first().map_or("far".into(), |edge| metres(edge.distance_m));
    let lies = match (airspace.forbids(part, stop), airspace.is_inclusion(part)) {
        (true, false) => format!("{distance} inside zone {zone}"),
        (true, true) => format!("{distance} outside zone {zone}"),
        (false, _) => {
            format!("{distance} from the edge of zone {zone}, within the {margin_m} m margin")
        }
    };
    let (nearest, id) = (nearest_clear(problem, stop, part), airspace.zone(part).id.clone());
    let moved = nearest.map(|at| (space.describe(at), space.distance(stop, at)));
    Refusal {
        hints: [vec![Hint::MoveOrAllow(moved, id.clone())], ignored_limits(problem, &[part])]
            .concat(),
        at: Some(Place::new(space, stop)),
        zones: vec![id],
        nearest_clear: nearest.map(|at| Place::new(space, at)),
        ..Refusal::new(Status::StopBlocked, format!("{} lies {lies}", visits.name(place)))
    }
}

/// The nearest position to `stop` at which a flight can take off or land, as it will be typed.
fn nearest_clear(problem: &Problem, stop: Coord, culprit: PartId) -> Option<Coord> {
    let (airspace, checker, rules) = (problem.airspace(), problem.checker(), problem.rules());
    let obstacles = problem.obstacles();
    let leaving_s = rules.with_slack((0.0, 0.0));
    let in_the_way = |part| {
        part == culprit
            || obstacles.blocks(part)
            || checker.forbids(part)
                && airspace.volume(part).floor == Height::GROUND
                && checker.is_active_between(part, stop, leaving_s)
    };
    // The spare quarter metre survives rounding, and leaves a route room to leave.
    let spare_m = (checker.margins().of(culprit) * 0.1).clamp(0.02, 0.25);
    let nearest = airspace.nearest_clear(stop, checker.margins().widened(spare_m), in_the_way)?;
    Some(airspace.space().rounded(nearest))
}

/// Hints at the settings that would let the heights or times of `parts` count.
fn ignored_limits(problem: &Problem, parts: &[PartId]) -> Vec<Hint> {
    let (airspace, rules) = (problem.airspace(), problem.rules());
    let has_heights = |&part: &PartId| {
        let volume = airspace.volume(part);
        volume.floor != Height::GROUND
            || airspace.is_inclusion(part) && volume.ceiling != Height::Unlimited
    };
    let has_times = |&part: &PartId| !airspace.zone(part).schedule.is_always();
    let heights = (rules.ground.is_none() && parts.iter().any(has_heights))
        .then_some(Hint::HeightsNeedGround);
    let times =
        (rules.depart.is_none() && parts.iter().any(has_times)).then_some(Hint::TimesNeedDeparture);
    heights.into_iter().chain(times).collect()
}

fn identifiers(airspace: &Airspace, parts: &[PartId]) -> Vec<String> {
    let mut identifiers: Vec<String> =
        parts.iter().map(|&part| airspace.zone(part).id.clone()).collect();
    identifiers.dedup();
    identifiers
}

/// `names` in order, each once.
pub(crate) fn distinct(names: impl IntoIterator<Item = String>) -> Vec<String> {
    names.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
