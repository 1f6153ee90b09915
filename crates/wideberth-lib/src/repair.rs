//! Repair of a mission that was made anywhere: only its legs in conflict are rerouted.

mod detour;
mod draft;
mod report;

use std::collections::BTreeMap;

use wideberth_core::mission::{Item, LegKind, Mission, MissionLeg, command};
use wideberth_core::{Flight, Space};
use wideberth_formats::mission::{self, Document};
use wideberth_formats::route::Format;

pub use report::{Change, Report, Stop};

use crate::fence::geofence;
use crate::{BadInput, Conflict, Failure, FailureKind, Place, Problem, Verdict};
use detour::Detours;
use draft::Draft;

/// A detour moves the legs that share its ends, and delays those after it, so they may need one
/// too. This bounds how often.
const ROUNDS: usize = 12;

/// What a repair may do beyond adding waypoints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args, serde::Deserialize)]
#[group(id = "repair")]
#[serde(default)]
pub struct Options {
    /// Drop the waypoints that lie in a zone or its margin, or breach the mission's fence
    #[arg(long, requires = "mission", help_heading = "Repair")]
    pub drop_blocked: bool,
    /// Add the nearest zones to the mission's fence, up to --fence-points in all
    #[arg(long, requires = "mission", help_heading = "Repair")]
    pub add_fence: bool,
}

/// A mission that the checker has passed.
pub struct Repaired<'a> {
    problem: &'a Problem<'a>,
    document: &'a Document,
    draft: Draft,
    /// What was changed.
    pub report: Report,
}

impl Repaired<'_> {
    /// The mission.
    pub fn mission(&self) -> &Mission {
        &self.draft.mission
    }

    /// The text of a `.plan` or `.waypoints` file. It is read back and checked once more, since a
    /// format that does not name the vehicle leaves more ways to fly it.
    pub fn render(&self, format: Format) -> Result<String, Failure> {
        let bad = |error: &dyn ToString| BadInput(error.to_string());
        let text = self.document.rewrite(self.mission(), &self.draft.origins, format);
        let text = text.map_err(|error| bad(&error))?;
        let written = mission::parse("the repaired mission", text.as_bytes());
        let verdict = check(self.problem, &written.map_err(|error| bad(&error))?)?;
        if verdict.clear {
            return Ok(text);
        }
        Err(give_up(&format!("as .{} the mission is not clear", format.extension()), &verdict))
    }
}

/// Makes the mission in `document` clear of `problem`'s zones and of its own fences.
pub fn repair<'a>(
    problem: &'a Problem<'a>,
    document: &'a Document,
    options: Options,
) -> Result<Repaired<'a>, Failure> {
    let mut draft = Draft::new(document.mission());
    let mut verdict = check(problem, &draft.mission)?;
    let detours = Detours::new(problem, &draft.mission.fences)?;
    let mut changes = Vec::new();
    for _ in 0..ROUNDS {
        if verdict.clear || !verdict.unfollowed.is_empty() {
            break;
        }
        let legs = draft.mission.legs().flown;
        let flight = Flight::of_mission(&draft.mission, &legs, problem.rules());
        let round = Round { detours: &detours, draft: &draft, legs: &legs, flight: &flight };
        let mut edits = round.drops(&verdict.conflicts, options)?;
        if edits.is_empty() {
            edits = round.reroutes(&verdict.conflicts)?;
        }
        if edits.is_empty() {
            break;
        }
        changes.extend(edits.values().map(|(_, change)| change.clone()));
        draft.apply(edits.into_iter().map(|(number, (edit, _))| (number, edit)).collect());
        verdict = check(problem, &draft.mission)?;
    }
    if !verdict.clear {
        return Err(give_up("cannot repair the mission", &verdict));
    }
    changes.extend(draft.unfolded(document));
    if options.add_fence {
        let flight =
            Flight::of_mission(&draft.mission, &draft.mission.legs().flown, problem.rules());
        let points =
            problem.settings().fence_points.saturating_sub(draft.mission.fence_items().len());
        let fence = geofence(problem.checker(), &flight, points);
        draft.mission.fences.extend(fence.zones.iter().cloned());
        changes.push(Change::Fenced(fence));
    }
    let report = Report::new(document.mission(), &draft.mission, problem.rules(), changes, verdict);
    Ok(Repaired { problem, document, draft, report })
}

fn check(problem: &Problem, mission: &Mission) -> Result<Verdict, Failure> {
    crate::check(mission, problem.airspace(), problem.rules())
}

fn give_up(what: &str, verdict: &Verdict) -> Failure {
    let unfollowed = verdict.unfollowed.iter().map(ToString::to_string);
    let causes = unfollowed.chain(verdict.conflicts.iter().map(|it| it.message.clone()));
    let message = format!("{what}: {}", causes.take(3).collect::<Vec<_>>().join("; "));
    Failure {
        at: verdict.conflicts.first().map(|conflict| conflict.at),
        zones: zones_of(&verdict.conflicts),
        ..Failure::new(FailureKind::GaveUp, message)
    }
}

fn zones_of(conflicts: &[Conflict]) -> Vec<String> {
    let mut zones: Vec<_> = conflicts.iter().filter_map(|it| it.zone.clone()).collect();
    zones.sort();
    zones.dedup();
    zones
}

/// By the number of the item that each is made at.
type Edits = BTreeMap<usize, (draft::Edit, Change)>;

/// One look at the mission as it stands.
struct Round<'a> {
    detours: &'a Detours<'a>,
    draft: &'a Draft,
    legs: &'a [MissionLeg],
    flight: &'a Flight,
}

impl Round<'_> {
    /// Drops the waypoints that no detour can reach, if `options` allow it.
    fn drops(&self, conflicts: &[Conflict], options: Options) -> Result<Edits, Failure> {
        let mut edits = Edits::new();
        for conflicts in conflicts.chunk_by(|a, b| a.leg == b.leg) {
            let index = conflicts[0].leg - 1;
            let flown = &self.legs[index];
            let Some(blocked) = self.detours.blocks_end(self.flight, index)? else { continue };
            let (item, at) = (self.draft.original(flown.to_item), flown.leg.to.at);
            let is_waypoint = self.draft.item(flown.to_item).command == command::WAYPOINT;
            let (kind, name) = match flown.kind {
                _ if at == self.flight.home => (FailureKind::StartBlocked, "home".into()),
                LegKind::Rally => (FailureKind::StopBlocked, "a rally point".into()),
                _ => (FailureKind::StopBlocked, format!("item {item}")),
            };
            let can_drop = is_waypoint && flown.kind == LegKind::Cruise && at != self.flight.home;
            if !(can_drop && options.drop_blocked) {
                let hint =
                    if can_drop { ", or drop such waypoints with --drop-blocked" } else { "" };
                let place = Space::Geographic.describe(at);
                let message = format!("{name}, at {place}, {}\nhint: move it{hint}", blocked.words);
                let at = Some(Place::new(Space::Geographic, at));
                return Err(Failure {
                    at,
                    zones: vec![blocked.zone],
                    ..Failure::new(kind, message)
                });
            }
            let change = Change::Dropped { item, zone: blocked.zone };
            edits.insert(flown.to_item, (draft::Edit::Drop, change));
        }
        Ok(edits)
    }

    /// One detour at each place in the list. Legs that share the place wait for the next round.
    fn reroutes(&self, conflicts: &[Conflict]) -> Result<Edits, Failure> {
        let mut edits = Edits::new();
        for conflicts in conflicts.chunk_by(|a, b| a.leg == b.leg) {
            let index = conflicts[0].leg - 1;
            let flown = &self.legs[index];
            let Some(place) = self.place_for(flown) else { continue };
            let (place, fixes) = match self.skipped_take_off(flown) {
                Some((number, fix)) => (number + 1, Some(vec![fix])),
                None => (place, None),
            };
            if edits.contains_key(&place) || conflicts.iter().all(|it| it.kind == "too_long") {
                continue;
            }
            let (from_item, to_item) =
                (self.draft.original_before(flown.from_item), self.draft.original(flown.to_item));
            let fixes = fixes.map_or_else(|| self.detours.find(self.flight, index), Ok);
            let fixes = fixes.map_err(|failure| {
                let leg = MissionLeg { from_item, to_item, jump: None, ..*flown }.label();
                Failure { message: format!("cannot reroute {leg}: {failure}"), ..failure }
            })?;
            let change = Change::Rerouted {
                from_item,
                to_item,
                zones: zones_of(conflicts),
                waypoints: fixes.len(),
                added_m: detour::added_m(&flown.leg, &fixes),
            };
            let items = fixes.into_iter().map(|fix| Item::fly(command::WAYPOINT, fix)).collect();
            edits.insert(place, (draft::Edit::InsertBefore(items), change));
        }
        Ok(edits)
    }

    /// The item before which waypoints change `flown`, if any can. It is as late as can be, so that
    /// the commands after the leg's first item still run there, but ahead of where a jump joins.
    fn place_for(&self, flown: &MissionLeg) -> Option<usize> {
        let place = flown.jump.unwrap_or(flown.to_item);
        let is_fixed = match self.draft.item(place).command {
            command::TAKE_OFF | command::VTOL_TAKE_OFF => true,
            command::RETURN => flown.kind != LegKind::Return,
            _ => !matches!(flown.kind, LegKind::Cruise | LegKind::Return),
        };
        let joined = (flown.from_item + 1..place).find(|&number| self.draft.is_jumped_to(number));
        (!is_fixed && flown.leg.from.at != flown.leg.to.at).then_some(joined.unwrap_or(place))
    }

    /// The take-off item whose position some autopilots skip by flying `flown`. A waypoint there
    /// makes them all visit it.
    fn skipped_take_off(&self, flown: &MissionLeg) -> Option<(usize, wideberth_core::Fix)> {
        (flown.from_item + 1..flown.jump.unwrap_or(flown.to_item)).find_map(|number| {
            let item = self.draft.item(number);
            let takes_off = matches!(item.command, command::TAKE_OFF | command::VTOL_TAKE_OFF);
            Some((number, item.fix().filter(|fix| takes_off && fix.at != flown.leg.from.at)?))
        })
    }
}
