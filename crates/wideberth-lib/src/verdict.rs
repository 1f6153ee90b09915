//! The check of a mission that was made anywhere.

use std::fmt;

use serde::Serialize;
use wideberth_core::mission::{Mission, MissionLeg, Unfollowed};
use wideberth_core::{Airspace, Checker, Fault, Finding, Flight, Rules, Space};
use wideberth_draw::number;

use crate::failure::{describe_part, metres};
use crate::summary::{self, Window, duration};
use crate::{BadInput, Failure, Place, advice};

/// What `check --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// Whether there is no conflict. Items that cannot be followed count as conflicts.
    pub clear: bool,
    /// How many legs were checked, those that take-off, return and jump items imply included.
    pub legs: usize,
    /// What is wrong, by leg.
    pub conflicts: Vec<Conflict>,
    /// The items whose path cannot be known.
    pub unfollowed: Vec<Unfollowed>,
    /// For a clear mission, the least distance from a zone that blocks, in metres.
    pub clearance_m: Option<f64>,
    /// For a clear mission with a departure, the departures for which it stays clear.
    pub departure_window: Option<Window>,
    /// What was assumed.
    pub notes: Vec<String>,
    /// What looks like a mistake.
    pub warnings: Vec<String>,
}

/// One thing wrong with one leg.
#[derive(Clone, Debug, Serialize)]
pub struct Conflict {
    /// The leg's number, from 1.
    pub leg: usize,
    /// The zone's identifier, if a zone is at fault.
    pub zone: Option<String>,
    /// `zone`, `fence`, `too_low`, `too_high`, `too_steep`, `too_tight` or `too_long`.
    pub kind: &'static str,
    /// The item that the leg begins at; 0 is home.
    pub from_item: usize,
    /// The item that makes the vehicle fly it.
    pub to_item: usize,
    /// Where it happens.
    pub at: Place,
    /// The leg and the fault, in words.
    pub message: String,
}

/// Checks every leg of `mission` against `airspace`, and against the mission's own fences, which
/// it may touch.
pub fn check(mission: &Mission, airspace: &Airspace, rules: &Rules) -> Result<Verdict, Failure> {
    if airspace.space() != Space::Geographic {
        return Err(BadInput(
            "missions hold latitudes and longitudes, and these zones are planar".into(),
        )
        .into());
    }
    let legs = mission.legs();
    let flight = Flight::of_mission(mission, &legs.flown, rules);
    let checker = Checker::new(airspace, rules);
    let mut conflicts = conflicts(&checker, &flight, &legs.flown, "zone")?;

    let fences = Airspace::new(Space::Geographic, mission.fences.clone());
    let fences = fences.map_err(|error| BadInput(format!("the mission's fence: {error}")))?;
    let mut fence_rules =
        Rules { margin_m: 0.0, vehicle: rules.vehicle, wind: rules.wind, ..Rules::default() };
    fence_rules.vehicle.endurance_s = None;
    let breaches =
        self::conflicts(&Checker::new(&fences, &fence_rules), &flight, &legs.flown, "fence")?;
    conflicts.extend(breaches.into_iter().filter(|conflict| conflict.zone.is_some()));
    conflicts.sort_by_key(|conflict| conflict.leg);

    let mut unfollowed = legs.unfollowed;
    let (wind, airspeed) = (
        rules.wind.speed_mps,
        mission.speed_range_mps().map_or(rules.vehicle.speed_mps, |range| range.0),
    );
    if wind > 0.0 && wind >= airspeed {
        let reason = format!("the wind, {wind} m/s, is not below the airspeed, {airspeed} m/s");
        unfollowed.push(Unfollowed { item: 0, reason });
    }
    let stops: Vec<_> = legs.flown.iter().map(|flown| flown.leg.to.at).collect();
    let clear = conflicts.is_empty() && unfollowed.is_empty();
    let nearest = if clear { summary::nearest(&checker, &flight)? } else { Vec::new() };
    Ok(Verdict {
        clear,
        legs: legs.flown.len(),
        conflicts,
        unfollowed,
        clearance_m: nearest.first().map(|near| near.distance_m),
        departure_window: if clear { Window::of(&checker, &flight)? } else { None },
        notes: advice::assumptions(&checker),
        warnings: advice::warnings(&checker, &stops),
    })
}

fn conflicts(
    checker: &Checker,
    flight: &Flight,
    legs: &[MissionLeg],
    zone_kind: &'static str,
) -> Result<Vec<Conflict>, Failure> {
    let conflict = |Finding { leg, at, fault }| {
        let flown: &MissionLeg = &legs[leg - 1];
        let (kind, zone) = match fault {
            Fault::Zone(part) => (zone_kind, Some(checker.airspace().zone(part).id.clone())),
            Fault::TooLow(_) => ("too_low", None),
            Fault::TooHigh(_) => ("too_high", None),
            Fault::TooSteep(_) => ("too_steep", None),
            Fault::TooTight(_) => ("too_tight", None),
            Fault::TooLong(_) => ("too_long", None),
        };
        let (words, place) = (describe_fault(checker, fault), Space::Geographic.describe(at));
        Conflict {
            leg,
            zone,
            kind,
            from_item: flown.from_item,
            to_item: flown.to_item,
            at: Place::new(Space::Geographic, at),
            message: format!("leg {leg} ({}) {words}, at {place}", flown.label()),
        }
    };
    Ok(checker.check(flight)?.into_iter().map(conflict).collect())
}

/// What a leg with `fault` does, as the rest of a sentence.
pub(crate) fn describe_fault(checker: &Checker, fault: Fault) -> String {
    let (airspace, rules) = (checker.airspace(), checker.rules());
    let (least_m, most_m) = rules.band_m.unwrap_or_default();
    match fault {
        Fault::Zone(part) => {
            let verb = match (airspace.is_inclusion(part), rules.margin_m) {
                (true, 0.0) => "leaves".into(),
                (true, margin_m) => format!("is not {margin_m} m inside"),
                (false, 0.0) => "enters".into(),
                (false, margin_m) => format!("is not {margin_m} m clear of"),
            };
            format!("{verb} zone {}", describe_part(airspace, part))
        }
        Fault::TooLow(height_m) => {
            format!("sinks to {} m above the ground, below {least_m} m", number(height_m, 1))
        }
        Fault::TooHigh(height_m) => {
            format!("rises to {} m above the ground, over {most_m} m", number(height_m, 1))
        }
        Fault::TooSteep(rate) if rate > 0.0 => {
            format!("climbs at {rate:.1} m/s, over {} m/s", rules.vehicle.climb_mps)
        }
        Fault::TooSteep(rate) => {
            format!("descends at {:.1} m/s, over {} m/s", -rate, rules.vehicle.descent_mps)
        }
        Fault::TooTight(needed_m) if needed_m > 1e6 => {
            "turns right back, which a fixed wing cannot".into()
        }
        Fault::TooTight(needed_m) => format!(
            "has no room for its turns, which need a leg of {} at a radius of {}",
            metres(needed_m),
            metres(rules.turn_radius_m())
        ),
        Fault::TooLong(needed_s) => {
            let limit_s = rules.vehicle.endurance_s.unwrap_or_default();
            format!(
                "takes {needed_s:.0} s ({}) with take-off and landing, over the endurance of {limit_s} s",
                duration(needed_s)
            )
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for conflict in &self.conflicts {
            writeln!(f, "conflict: {}", conflict.message)?;
        }
        for item in &self.unfollowed {
            writeln!(f, "not checked: {item}")?;
        }
        match (self.clear, self.clearance_m) {
            (true, Some(least_m)) => {
                write!(f, "clear: {} legs, least clearance {}", self.legs, metres(least_m))?
            }
            (true, None) => write!(f, "clear: {} legs, no zone nearby", self.legs)?,
            (false, _) => {
                let (conflicts, unchecked) = (self.conflicts.len(), self.unfollowed.len());
                write!(
                    f,
                    "NOT clear: {} legs; conflicts: {conflicts}; not checked: {unchecked}",
                    self.legs
                )?;
            }
        }
        if let Some(window) = self.departure_window {
            write!(f, "\nthe mission {window}")?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}
