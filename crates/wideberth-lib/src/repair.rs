//! Repair of a mission that was made anywhere: only its legs in conflict are rerouted.

mod detour;
mod draft;
mod lines;
mod rejoin;
mod report;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wideberth_core::envelope::{Leg, LegKind};
use wideberth_core::{Action, Coord, Envelope, Fault, Finding, Fix, FlightPlan};
use wideberth_formats::mission::Document;

pub use lines::CoverageLost;
pub use report::{Change, RepairReport};

use crate::fence::geofence;
use crate::refusal::distinct;
use crate::{Conflict, Error, Files, Hint, Output, Place, Problem, Refusal, Status};
use detour::{Detour, Detours};
use draft::{Edit, EditedPlan};
use lines::Lines;

/// A detour moves the legs that share its ends, and delays those after it, so they may need one
/// too. This bounds how often.
const ROUNDS: usize = 12;

/// What a repair may do beyond adding waypoints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RepairOptions {
    /// Drop the waypoints that lie in a zone or its margin, or breach the mission's fence.
    pub drop_blocked: bool,
    /// Add the nearest zones to the mission's fence.
    pub add_fence: bool,
}

/// A repaired mission that the checker has passed.
pub struct Repaired<'a> {
    problem: &'a Problem<'a>,
    document: &'a Document,
    plan: FlightPlan,
    /// The route as it was.
    before: Vec<Coord>,
    /// What was changed.
    pub report: RepairReport,
}

impl Repaired<'_> {
    /// The mission.
    pub fn plan(&self) -> &FlightPlan {
        &self.plan
    }

    /// The mission as each of `outputs`. A file for an aircraft is checked once more, since a format that
    /// does not name the aircraft leaves more ways to fly it. A picture shows the old route too.
    pub fn files(&self, outputs: &[Output]) -> Result<Files, Error> {
        self.problem.mission_files(
            &self.plan,
            self.document,
            &self.report.remarks,
            &self.before,
            outputs,
        )
    }
}

impl<'a> Problem<'a> {
    /// Makes the mission in `document` clear of the zones and of its own fences.
    pub fn repair(
        &'a self,
        document: &'a Document,
        options: RepairOptions,
    ) -> Result<Repaired<'a>, Error> {
        self.repairing(document, options).map_err(|error| self.with_warnings(error))
    }

    fn repairing(
        &'a self,
        document: &'a Document,
        options: RepairOptions,
    ) -> Result<Repaired<'a>, Error> {
        let mut draft = EditedPlan(self.placed(document.plan())?);
        if !self.settings.rally.is_empty() {
            let envelope = Envelope::of(&draft.0, self.rules())?;
            self.add_rally(&mut draft.0, &envelope)?;
        }
        let (mut envelope, mut findings) = self.checker().examine(&draft.0)?;
        let before = envelope.route_points().iter().map(|point| point.at).collect();
        let surveyed = Lines::of(&draft.0, document).ends(&envelope);
        let original_length_m = envelope.length_m();
        let detours = Detours::new(self, &document.plan().fences)?;
        let mut changes = Vec::new();
        for _ in 0..ROUNDS {
            if findings.is_empty() || !envelope.unfollowed.is_empty() {
                break;
            }
            let (lines, jump_targets) = (Lines::of(&draft.0, document), draft.jump_targets());
            let round = Round {
                problem: self,
                detours: &detours,
                draft: &draft,
                envelope: &envelope,
                lines,
                jump_targets,
            };
            let mut edits = round.blocked_waypoints(&findings, options)?;
            if edits.is_empty() {
                edits = round.reroutes(&findings)?;
            }
            if edits.is_empty() {
                break;
            }
            changes.extend(edits.values().map(|(_, change)| change.clone()));
            draft.apply(edits.into_iter().map(|(number, (edit, _))| (number, edit)).collect());
            (envelope, findings) = self.checker().examine(&draft.0)?;
        }
        if !findings.is_empty() || !envelope.unfollowed.is_empty() {
            return Err(Refusal::not_clear(
                self,
                "cannot repair the mission",
                &draft.0,
                &envelope,
                &findings,
            )
            .into());
        }
        changes.extend(draft.unfolded(document));
        let EditedPlan(mut plan) = draft;
        if options.add_fence {
            let fence = geofence(self.checker(), &envelope, self.fence_budget().beside(&plan));
            plan.fences.extend(fence.zones.iter().cloned());
            changes.push(Change::Fenced(fence));
        }
        let coverage_lost =
            (!changes.is_empty()).then(|| lines::coverage_lost(&surveyed, &envelope)).flatten();
        let report = RepairReport {
            coverage_lost,
            ..RepairReport::new(self, &plan, &envelope, original_length_m, changes)?
        };
        self.require_clear_returns(&report.remarks.outlook)?;
        Ok(Repaired { problem: self, document, plan, before, report })
    }
}

/// By the number of the step that each is made at.
type Edits = BTreeMap<usize, (Edit, Change)>;

/// One look at the mission as it stands.
struct Round<'a> {
    problem: &'a Problem<'a>,
    detours: &'a Detours<'a>,
    draft: &'a EditedPlan,
    envelope: &'a Envelope,
    lines: Lines,
    jump_targets: BTreeSet<usize>,
}

impl Round<'_> {
    /// Moves the blocked ends of a survey's lines. Once none can move, it drops the waypoints that no
    /// detour can reach, if `options` allow it.
    fn blocked_waypoints(
        &self,
        findings: &[Finding],
        options: RepairOptions,
    ) -> Result<Edits, Error> {
        let (mut edits, mut stuck) = (Edits::new(), Vec::new());
        for findings in findings.chunk_by(|a, b| a.leg == b.leg) {
            let (index, leg) = (findings[0].leg, &self.envelope.legs[findings[0].leg]);
            let Some(blocked) = self.detours.blocks(&self.envelope.end_of(leg))? else { continue };
            let Some(fix) = self.moved_end(index)? else {
                stuck.push((leg, blocked));
                continue;
            };
            let (item, moved_m) =
                (self.draft.0.item(leg.to_step), self.envelope.space.distance(leg.to.at, fix.at));
            edits.insert(
                leg.to_step,
                (Edit::Move(fix), Change::Moved { item, zone: blocked.zone, moved_m }),
            );
        }
        if !edits.is_empty() {
            return Ok(edits);
        }
        for (leg, blocked) in stuck {
            let (item, at) = (self.draft.0.item(leg.to_step), leg.to.at);
            let is_home = Some(at) == self.envelope.home;
            let is_waypoint = matches!(self.draft.action(leg.to_step), Action::GoTo(_));
            let can_drop =
                is_waypoint && matches!(leg.kind, LegKind::Cruise | LegKind::Loiter) && !is_home;
            if can_drop && options.drop_blocked {
                edits.insert(
                    leg.to_step,
                    (Edit::Drop, Change::Dropped { item, zone: blocked.zone }),
                );
                continue;
            }
            let (status, name) = match leg.kind {
                _ if is_home => (Status::StartBlocked, "home".into()),
                LegKind::Rally => (Status::StopBlocked, "a rally point".into()),
                _ => (Status::StopBlocked, format!("item {item}")),
            };
            let cause =
                format!("{name}, at {}, {}", self.envelope.space.describe(at), blocked.words);
            return Err(Error::from(Refusal {
                hints: vec![Hint::MoveItem { can_drop }],
                at: Some(Place::new(self.envelope.space, at)),
                zones: vec![blocked.zone],
                ..Refusal::new(status, cause)
            }));
        }
        Ok(edits)
    }

    /// Where the blocked end of the leg at `index` is clear on its line, if it is on a survey's. That is the
    /// longer of the two legs that meet there.
    fn moved_end(&self, index: usize) -> Result<Option<Fix>, Error> {
        let (arrival, later) = (&self.envelope.legs[index], &self.envelope.legs[index + 1..]);
        let departure = later
            .iter()
            .find(|leg| leg.is_expected && leg.length_m > 0.0)
            .filter(|leg| leg.from == arrival.to);
        let others = [Some((arrival, arrival.from)), departure.map(|leg| (leg, leg.to))]
            .into_iter()
            .flatten();
        let line = others
            .filter(|it| self.lines.hold(it.0))
            .max_by(|a, b| a.0.length_m.total_cmp(&b.0.length_m));
        let can_move = matches!(self.draft.action(arrival.to_step), Action::GoTo(_))
            && Some(arrival.to.at) != self.envelope.home;
        line.filter(|_| can_move)
            .map_or(Ok(None), |(_, other)| self.detours.moved_end(self.envelope, arrival, other))
    }

    /// One detour at each place in the list. Legs that share the place wait for the next round.
    fn reroutes(&self, findings: &[Finding]) -> Result<Edits, Error> {
        let (plan, mut edits) = (&self.draft.0, Edits::new());
        for findings in findings.chunk_by(|a, b| a.leg == b.leg) {
            let leg = &self.envelope.legs[findings[0].leg];
            let Some(place) = self.place_for(leg) else { continue };
            let (place, detour) = match self.skipped_take_off(leg) {
                Some((number, fix)) => {
                    (number + 1, Some(Detour { fixes: vec![fix], raised_m: 0.0, lowered_m: 0.0 }))
                }
                None => (place, None),
            };
            if edits.contains_key(&place)
                || findings.iter().all(|it| matches!(it.fault, Fault::TooLong(_)))
            {
                continue;
            }
            let Leg { from_step: from_item, to_step: to_item, .. } = plan.as_items(leg);
            let rejoining = || {
                self.lines
                    .hold(leg)
                    .then(|| self.detours.rejoining(plan, self.envelope, leg, findings))?
            };
            let detour = detour.or_else(rejoining).map_or_else(|| self.detour(leg, place), Ok);
            let Detour { fixes, raised_m, lowered_m } = detour.map_err(|mut error| {
                if let Error::Refused(refusal) = &mut error {
                    let label =
                        Leg { from_step: from_item, to_step: to_item, jump: None, ..*leg }.label();
                    refusal.cause = format!("cannot reroute {label}: {}", refusal.cause);
                }
                error
            })?;
            let conflicts = findings
                .iter()
                .map(|it| Conflict::of(self.problem.checker(), plan, self.envelope, it));
            let change = Change::Rerouted {
                from_item,
                to_item,
                zones: distinct(conflicts.filter_map(|conflict| conflict.zone)),
                waypoints: fixes.len(),
                added_m: detour::length_m(leg, &fixes) - leg.length_m,
                raised_m,
                lowered_m,
            };
            edits.insert(place, (Edit::InsertBefore(fixes), change));
        }
        Ok(edits)
    }

    /// The waypoints that make `leg` clear when they come before the step at `place`. A return needs
    /// them only as far as a point from which every way to return is clear.
    fn detour(&self, leg: &Leg, place: usize) -> Result<Detour, Error> {
        let mut detour = self.detours.find(&self.draft.0, self.envelope, leg)?;
        if leg.kind == LegKind::Cruise {
            return Ok(detour);
        }
        for count in 1..=detour.fixes.len() {
            let mut trial = EditedPlan(self.draft.0.clone());
            trial.apply([(place, Edit::InsertBefore(detour.fixes[..count].to_vec()))].into());
            let (envelope, findings) = self.problem.checker().examine(&trial.0)?;
            let follows = |finding: &Finding| {
                let leg = &envelope.legs[finding.leg];
                leg.from_step == place + count - 1 && leg.kind != LegKind::Landing
            };
            if !findings.iter().any(follows) {
                detour.fixes.truncate(count);
                return Ok(detour);
            }
        }
        // What is still in conflict gets its own detour in the next round.
        detour.fixes.truncate((detour.fixes.len() - 1).max(1));
        Ok(detour)
    }

    /// The step before which waypoints change `leg`, if any can. It is as late as can be, so that
    /// the commands after the leg's first step still run there, but ahead of where a jump joins.
    fn place_for(&self, leg: &Leg) -> Option<usize> {
        let place = leg.jump.unwrap_or(leg.to_step);
        let returns = matches!(leg.kind, LegKind::Return | LegKind::Rally);
        if returns && *self.draft.action(leg.to_step) != Action::Return {
            // The return after the last step.
            return Some(self.draft.0.steps.len() + 1).filter(|_| leg.length_m > 0.0);
        }
        let is_fixed = matches!(self.draft.action(place), Action::TakeOff { .. })
            || !returns && leg.kind != LegKind::Cruise;
        let joined = self
            .jump_targets
            .range(leg.from_step + 1..)
            .next()
            .copied()
            .filter(|&number| number < place);
        (!is_fixed && leg.length_m > 0.0).then_some(joined.unwrap_or(place))
    }

    /// The take-off step whose position some autopilots skip by flying `leg`. A waypoint there
    /// makes them all visit it.
    fn skipped_take_off(&self, leg: &Leg) -> Option<(usize, Fix)> {
        (leg.from_step + 1..leg.jump.unwrap_or(leg.to_step)).find_map(|number| {
            let Action::TakeOff { to, .. } = self.draft.action(number) else { return None };
            Some((number, to.fix().filter(|fix| fix.at != leg.from.at)?))
        })
    }
}
