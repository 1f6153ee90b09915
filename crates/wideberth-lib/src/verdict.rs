//! The check of a mission that was made anywhere.

use std::fmt;

use serde::Serialize;
use wideberth_core::envelope::Unfollowed;
use wideberth_core::{Checker, Envelope, Fault, Finding, FlightPlan, Rejection};
use wideberth_draw::number;
use wideberth_formats::mission::{CheckedFile, Document, GateError};

use crate::words::{describe_part, duration};
use crate::{Error, Outlook, Place, Problem, Remarks};

/// The result of a check.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Verdict {
    /// Whether there is no conflict. Items that cannot be followed count as conflicts.
    pub clear: bool,
    /// How many legs were checked, those that take-off, return and jump items imply included.
    pub legs: usize,
    /// What is wrong, by leg.
    pub conflicts: Vec<Conflict>,
    /// The items whose path cannot be known.
    pub unfollowed: Vec<Unfollowed>,
    /// The seconds to expect from take-off to landing, unless the flight has no end.
    pub duration_s: Option<f64>,
    /// Its clearance, and what it assumed.
    #[serde(flatten)]
    pub remarks: Remarks,
    /// Where each leg begins and ends.
    #[serde(skip)]
    pub leg_ends: Vec<[wideberth_core::Coord; 2]>,
}

/// One thing wrong with one leg.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Conflict {
    /// The leg's number, from 1.
    pub leg: usize,
    /// The identifier of the zone or fence, if one is at fault.
    pub zone: Option<String>,
    /// What is wrong.
    pub kind: ConflictKind,
    /// The item that the leg begins at; 0 is home.
    pub from_item: usize,
    /// The item that makes the vehicle fly it.
    pub to_item: usize,
    /// Where it happens.
    pub at: Place,
    /// The leg and the fault, in words.
    pub message: String,
}

/// The kinds of [`Conflict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ConflictKind {
    /// It meets a zone, or leaves an inclusion area.
    Zone,
    /// It breaches the mission's own fence.
    Fence,
    /// It is below the band of heights, or the ground.
    TooLow,
    /// It is above the band.
    TooHigh,
    /// A wing cannot climb or descend so fast.
    TooSteep,
    /// It does not keep the reserve of its endurance or its battery.
    TooLong,
    /// A return from it is not clear, where that was asked for.
    Return,
}

impl Problem<'_> {
    /// Checks where and when `plan` can take the aircraft, against the zones, the ground, the
    /// aircraft's limits and the plan's own fences.
    pub fn check(&self, plan: &FlightPlan) -> Result<Verdict, Error> {
        let plan = self.placed(plan)?;
        let (envelope, findings) = self.checker().examine(&plan)?;
        Verdict::of(self, &plan, &envelope, &findings)
    }

    /// Checks `mission` as a link carries it. If it is clear, the file is what may be sent.
    pub fn check_for_link(
        &self,
        mission: &Document,
    ) -> Result<(Verdict, Option<CheckedFile>), Error> {
        match CheckedFile::for_link(mission, self.checker()) {
            Ok(file) => {
                let verdict =
                    Verdict::of(self, file.checked().plan(), file.checked().envelope(), &[])?;
                let file = verdict.clear.then_some(file);
                Ok((verdict, file))
            }
            Err(GateError::Rejected(Rejection::NotClear(envelope, findings))) => {
                Ok((Verdict::of(self, mission.plan(), &envelope, &findings)?, None))
            }
            Err(GateError::Rejected(other)) => Err(other.into()),
            Err(other) => Err(Error::Mission(other)),
        }
    }
}

impl Verdict {
    pub(crate) fn of(
        problem: &Problem,
        plan: &FlightPlan,
        envelope: &Envelope,
        findings: &[Finding],
    ) -> Result<Self, Error> {
        let clear = findings.is_empty() && envelope.unfollowed.is_empty();
        let stops: Vec<_> = envelope.legs.iter().map(|leg| leg.to.at).collect();
        let remarks = Remarks::of(problem, plan, envelope, &stops, clear)?.0;
        let conflict = |finding| Conflict::of(problem.checker(), plan, envelope, finding);
        let mut conflicts: Vec<_> = findings.iter().map(conflict).collect();
        if problem.settings.clear_returns {
            conflicts.extend(Conflict::of_returns(plan, envelope, &remarks.outlook));
        }
        Ok(Self {
            clear: clear && conflicts.is_empty(),
            legs: envelope.legs.len(),
            conflicts,
            unfollowed: unfollowed(plan, envelope),
            duration_s: envelope.duration_s,
            remarks,
            leg_ends: envelope.legs.iter().map(|leg| [leg.from.at, leg.to.at]).collect(),
        })
    }
}

/// The steps of `plan` that its `envelope` could not follow, with the file's numbers.
pub(crate) fn unfollowed(plan: &FlightPlan, envelope: &Envelope) -> Vec<Unfollowed> {
    envelope
        .unfollowed
        .iter()
        .map(|step| Unfollowed { item: plan.item(step.item), ..step.clone() })
        .collect()
}

impl Conflict {
    /// One for each stretch of `outlook`, and for what it cannot vouch for.
    fn of_returns(plan: &FlightPlan, envelope: &Envelope, outlook: &Outlook) -> Vec<Self> {
        let conflict = |index: usize, zone, at: Option<Place>, message| {
            let leg = plan.as_items(envelope.legs.get(index)?);
            let at = at.unwrap_or(Place::new(plan.space, leg.to.at));
            Some(Self {
                leg: index + 1,
                zone,
                kind: ConflictKind::Return,
                from_item: leg.from_step,
                to_item: leg.to_step,
                at,
                message,
            })
        };
        let stretches = outlook
            .returns
            .iter()
            .filter_map(|it| conflict(it.leg, it.zone.clone(), Some(it.at), it.to_string()));
        let others = outlook
            .shortfall()
            .into_iter()
            .chain((!outlook.is_complete).then(|| crate::returns::UNKNOWN.into()));
        stretches.chain(others.filter_map(|cause| conflict(0, None, None, cause))).collect()
    }

    pub(crate) fn of(
        checker: &Checker,
        plan: &FlightPlan,
        envelope: &Envelope,
        finding: &Finding,
    ) -> Self {
        let Finding { leg: index, at, fault } = *finding;
        let (kind, zone) = match fault {
            Fault::Zone(part) | Fault::OutOfHours(part) => {
                (ConflictKind::Zone, Some(checker.airspace().zone(part)))
            }
            Fault::Fence(fence) => (ConflictKind::Fence, plan.fences.get(fence)),
            Fault::TooLow(..) => (ConflictKind::TooLow, None),
            Fault::TooHigh(..) => (ConflictKind::TooHigh, None),
            Fault::TooSteep(_) => (ConflictKind::TooSteep, None),
            Fault::TooLong(_) => (ConflictKind::TooLong, None),
        };
        let (leg, words) = (plan.as_items(&envelope.legs[index]), describe_fault(checker, fault));
        Self {
            leg: index + 1,
            zone: zone.map(|zone| zone.id.clone()),
            kind,
            from_item: leg.from_step,
            to_item: leg.to_step,
            at: Place::new(plan.space, at),
            message: format!(
                "leg {} ({}) {words}, at {}",
                index + 1,
                leg.label(),
                plan.space.describe(at)
            ),
        }
    }
}

/// What a leg with `fault` does, as the rest of a sentence.
pub(crate) fn describe_fault(checker: &Checker, fault: Fault) -> String {
    let (airspace, rules) = (checker.airspace(), checker.rules());
    match fault {
        Fault::Zone(part) => {
            let verb = match (airspace.is_inclusion(part), rules.margin_of(airspace.zone(part))) {
                (true, 0.0) => "leaves".into(),
                (true, margin_m) => format!("is not {margin_m} m inside"),
                (false, 0.0) => "enters".into(),
                (false, margin_m) => format!("is not {margin_m} m clear of"),
            };
            format!("{verb} zone {}", describe_part(airspace, part))
        }
        Fault::OutOfHours(part) => {
            let (zone, hours) = (describe_part(airspace, part), &airspace.zone(part).schedule);
            format!("may be flown outside the hours of zone {zone}, which holds {hours}")
        }
        Fault::Fence(index) => format!("breaches the mission's own fence-{}", index + 1),
        Fault::TooLow(height_m, _) if height_m < 0.0 => {
            format!("goes {} m below the ground", number(-height_m, 1))
        }
        Fault::TooLow(height_m, least_m) => {
            format!("sinks to {} m above the ground, below {least_m} m", number(height_m, 1))
        }
        Fault::TooHigh(height_m, most_m) => {
            format!("rises to {} m above the ground, over {most_m} m", number(height_m, 1))
        }
        Fault::TooSteep(rate) if rate > 0.0 => {
            format!("climbs at {rate:.1} m/s, over {} m/s", rules.vehicle.climb_mps)
        }
        Fault::TooSteep(rate) => {
            format!("descends at {:.1} m/s, over {} m/s", -rate, rules.vehicle.descent_mps)
        }
        Fault::TooLong(needed_s) => {
            let (limit_s, reserve) =
                (rules.vehicle.usable_s().unwrap_or_default(), rules.vehicle.reserve);
            match needed_s.is_finite() {
                true if rules.vehicle.battery.is_some() || reserve > 0.0 => format!(
                    "uses {:.0}% of the charge with take-off and landing, and the reserve leaves {:.0}%",
                    (100.0 * (1.0 - reserve) * needed_s / limit_s).ceil(),
                    100.0 * (1.0 - reserve)
                ),
                true => format!(
                    "takes {needed_s:.0} s ({}) with take-off and landing, over the endurance of {limit_s} s",
                    duration(needed_s)
                ),
                false => format!("has no end, and the endurance is {limit_s:.0} s"),
            }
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
        if !self.clear {
            let (conflicts, unfollowed) = (self.conflicts.len(), self.unfollowed.len());
            write!(
                f,
                "NOT clear: {} legs; conflicts: {conflicts}; not checked: {unfollowed}",
                self.legs
            )?;
        }
        write_outcome(f, self.clear.then_some(self.legs), self.duration_s, &self.remarks)
    }
}

/// Writes that so many legs are clear, if they are, and then the flight's time and `remarks`.
pub(crate) fn write_outcome(
    f: &mut fmt::Formatter<'_>,
    clear_legs: Option<usize>,
    duration_s: Option<f64>,
    remarks: &Remarks,
) -> fmt::Result {
    if let Some(legs) = clear_legs {
        let least = if remarks.clearance_m.is_some() { "least clearance " } else { "" };
        write!(f, "clear: {legs} legs, {least}{}", remarks.clearance())?;
    }
    if let Some(seconds) = duration_s {
        write!(f, "\ntime: {} from take-off to landing", duration(seconds))?;
    }
    remarks.lines().iter().try_for_each(|(heading, text)| write!(f, "\n{heading}: {text}"))
}
