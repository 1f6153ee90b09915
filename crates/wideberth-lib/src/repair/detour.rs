//! Another way for one leg, from the planner, clear of the zones and of the mission's own fences.

use wideberth_core::envelope::{Leg, LegKind};
use wideberth_core::{
    Airspace, Coord, Envelope, Fault, Finding, Fix, FlightPlan, PartId, Rejection, Restriction,
    Rules, Space, Standing, Vehicle, Zone, breaches,
};
use wideberth_plan::{Diversion, NoRoute, Planning, Turnpoint};

use crate::refusal::distinct;
use crate::verdict::describe_fault;
use crate::words::list;
use crate::{Error, Hint, Place, Problem, Refusal, Status};

/// Where there is no room for the margin from a fence, a detour keeps this many metres from it.
const FENCE_GAP_M: f64 = 1.0;
/// The class by which fences get a margin of their own.
const FENCE_CLASS: &str = "mission fence";

pub struct Detours<'a> {
    pub problem: &'a Problem<'a>,
    fences: Airspace,
    /// The zones and then the fences, if there are any fences. What is allowed restricts nothing
    /// here, since no word of the user's lifts a fence.
    combined: Option<Airspace>,
}

/// What keeps a vehicle from a position.
pub struct Blocked {
    pub zone: String,
    /// Unless it is a fence.
    pub part: Option<PartId>,
    pub words: String,
}

/// The waypoints that take a leg another way.
pub struct Detour {
    pub fixes: Vec<Fix>,
    /// The most that they lie above the leg's own heights, and below them, in metres.
    pub raised_m: f64,
    pub lowered_m: f64,
}

impl<'a> Detours<'a> {
    pub fn new(problem: &'a Problem<'a>, fences: &[Zone]) -> Result<Self, Rejection> {
        let airspace = |zones| {
            Airspace::new(Space::Geographic, zones)
                .map_err(|error| Rejection::Fence(error.to_string()))
        };
        let lifted = |zone: &Zone| match problem.rules().standing(zone) {
            Standing::Forbidden => zone.clone(),
            _ => Zone { restriction: Restriction::NoRestriction, ..zone.clone() },
        };
        let classed = |fence: &Zone| Zone { classes: vec![FENCE_CLASS.into()], ..fence.clone() };
        let zones = problem.airspace().zones().iter().map(lifted);
        let combined = || airspace(zones.chain(fences.iter().map(classed)).collect());
        Ok(Self {
            problem,
            fences: airspace(fences.to_vec())?,
            combined: (!fences.is_empty()).then(combined).transpose()?,
        })
    }

    /// The zone or fence that forbids some of `envelope`, if one does.
    pub fn blocks(&self, envelope: &Envelope) -> Result<Option<Blocked>, Error> {
        let blocked = |Finding { fault, .. }| {
            let (zone, part) = match fault {
                Fault::Zone(part) => (self.problem.airspace().zone(part), Some(part)),
                Fault::Fence(index) => (&self.fences.zones()[index], None),
                _ => return None,
            };
            Some(Blocked {
                zone: zone.id.clone(),
                part,
                words: describe_fault(self.problem.checker(), fault),
            })
        };
        Ok(self.findings(envelope)?.into_iter().find_map(blocked))
    }

    /// The waypoints that make `leg` clear, which is in the `envelope` of `plan`. Those of a return
    /// lead all the way, since the autopilot chooses the height of what is left.
    pub fn find(&self, plan: &FlightPlan, envelope: &Envelope, leg: &Leg) -> Result<Detour, Error> {
        let mut rules = self.problem.rules().clone();
        rules.vehicle = Vehicle { airframe: envelope.airframe, ..rules.vehicle };
        if self.combined.is_some() {
            (rules.allow, rules.caution.zones) = Default::default();
        }
        let diversion = Diversion {
            ends: [leg.from.at, leg.to.at],
            altitudes_m: [leg.from, leg.to].map(|fix| envelope.amsl_m(fix)),
            home_m: envelope.datum_m,
            ends_anywhere: leg.kind != LegKind::Cruise,
            came_from: leg.came_from,
            spread_m: leg.spread_m,
            clock_s: [leg.start.earliest_s, leg.start.latest_s],
        };
        let judge = |turnpoints: &[Turnpoint]| self.judge(plan, envelope, leg, turnpoints);
        let mut refusal = NoRoute::NoApproach;
        for gap_m in self.fence_gaps_m(&rules, leg) {
            rules.margins_for.insert(FENCE_CLASS.into(), gap_m);
            match Planning::divert(
                self.airspace(),
                &rules,
                &diversion,
                self.problem.planner(),
                judge,
            ) {
                Ok(detour) => return Ok(detour),
                Err(cause) => refusal = cause,
            }
        }
        Err(self.explain(refusal))
    }

    /// The distances to keep from the fences, best first. An item may be closer than the margin.
    fn fence_gaps_m(&self, rules: &Rules, leg: &Leg) -> Vec<f64> {
        let near = |at: Coord| self.fences.approaches(at, at, rules.margin_m + 1.0, |_| true);
        let ends_m =
            [leg.from.at, leg.to.at].into_iter().flat_map(near).map(|it| it.distance_m - 0.05);
        let room_m = ends_m.fold(rules.margin_m.max(FENCE_GAP_M), f64::min).max(0.0);
        let is_tighter = self.combined.is_some() && room_m > FENCE_GAP_M;
        [room_m].into_iter().chain(is_tighter.then_some(FENCE_GAP_M)).collect()
    }

    fn airspace(&self) -> &Airspace {
        self.combined.as_ref().unwrap_or(self.problem.airspace())
    }

    /// All that `envelope` does wrong. A mission may touch its own fences.
    fn findings(&self, envelope: &Envelope) -> Result<Vec<Finding>, Rejection> {
        Ok([self.problem.checker().check(envelope)?, breaches(&self.fences, envelope, 0.0)]
            .concat())
    }

    /// The detour through `turnpoints`, if `leg` is clear when it is flown so.
    fn judge(
        &self,
        plan: &FlightPlan,
        envelope: &Envelope,
        leg: &Leg,
        turnpoints: &[Turnpoint],
    ) -> Result<Detour, Rejection> {
        let own = at_own_heights(leg, turnpoints);
        let fix = |(turnpoint, &own): (&Turnpoint, &Fix)| {
            turnpoint
                .amsl_m
                .map_or(own, |amsl_m| Fix::at_altitude(own.at, amsl_m, envelope.datum_m))
        };
        let mut fixes: Vec<Fix> = turnpoints.iter().zip(&own).map(fix).skip(1).collect();
        let rises_m = fixes
            .iter()
            .zip(&own[1..])
            .map(|(&fix, &own)| envelope.amsl_m(fix) - envelope.amsl_m(own));
        let (raised_m, lowered_m) =
            rises_m.fold((0.0_f64, 0.0_f64), |(up, down), rise| (up.max(rise), down.max(-rise)));
        let last = fixes.pop().filter(|_| leg.kind != LegKind::Cruise);
        let flown = Leg { to: last.unwrap_or(leg.to), ..*leg };
        let envelope = Envelope::of_detour(plan, self.problem.rules(), &flown, &fixes)?;
        fixes.extend(last);
        let mut findings = self.findings(&envelope)?;
        if findings.is_empty() && !fixes.is_empty() {
            return Ok(Detour { fixes, raised_m, lowered_m });
        }
        // To the planner a fence is one more zone.
        let (airspace, zones) = (self.airspace(), self.problem.airspace().zones().len());
        for Finding { fault, .. } in &mut findings {
            if let Fault::Fence(index) = *fault {
                let part =
                    airspace.parts().find(|&part| airspace.zone_index(part) == zones + index);
                *fault = part.map_or(*fault, Fault::Zone);
            }
        }
        Err(Rejection::NotClear(Box::new(envelope), findings))
    }

    fn explain(&self, cause: NoRoute) -> Error {
        let (space, refused) = (Space::Geographic, |cause| Refusal::new(Status::GaveUp, cause));
        let parts = match cause {
            NoRoute::Terrain(error) => return error.into(),
            NoRoute::Unreachable(_, parts) | NoRoute::Closed(_, parts) => parts,
            NoRoute::Blocked(_, part) => vec![part],
            NoRoute::Rejected(_, Finding { fault: Fault::Zone(part), at, .. }) => {
                let zone = self.airspace().zone(part).id.clone();
                let cause =
                    format!("every way found comes too near {zone} at {}", space.describe(at));
                return Refusal {
                    zones: vec![zone],
                    at: Some(Place::new(space, at)),
                    ..refused(cause)
                }
                .into();
            }
            NoRoute::TooSteep(at)
            | NoRoute::NoRoomToTurn(at)
            | NoRoute::Rejected(_, Finding { at, .. }) => {
                let cause = format!(
                    "found no way that keeps to the heights and the vehicle's limits near {}",
                    space.describe(at)
                );
                let hints =
                    self.problem.rules().band_m.map(|_| Hint::WidenBand).into_iter().collect();
                return Refusal { hints, at: Some(Place::new(space, at)), ..refused(cause) }.into();
            }
            _ => {
                return refused(
                    "found no way that keeps to the heights and the vehicle's limits".into(),
                )
                .into();
            }
        };
        let zones = distinct(parts.iter().map(|&part| self.airspace().zone(part).id.clone()));
        let cause = format!("the way is closed by {}", list(&zones));
        Refusal { zones, ..refused(cause) }.into()
    }
}

/// The length of `leg` by way of `fixes`, in metres.
pub fn length_m(leg: &Leg, fixes: &[Fix]) -> f64 {
    let (starts, ends) = ([&leg.from].into_iter().chain(fixes), fixes.iter().chain([&leg.to]));
    starts.zip(ends).map(|(from, to)| Space::Geographic.distance(from.at, to.at)).sum()
}

/// `turnpoints` at heights that change evenly from the start of `leg` to its end.
fn at_own_heights(leg: &Leg, turnpoints: &[Turnpoint]) -> Vec<Fix> {
    let mut alongs_m = vec![0.0];
    for (index, [from, to]) in turnpoints.array_windows().enumerate() {
        alongs_m.push(alongs_m[index] + Space::Geographic.distance(from.at, to.at));
    }
    let total_m = alongs_m[alongs_m.len() - 1].max(1e-9);
    let fix = |(turnpoint, along_m): (&Turnpoint, &f64)| Fix {
        at: turnpoint.at,
        vertical: leg.from.vertical.towards(leg.to.vertical, along_m / total_m),
    };
    turnpoints.iter().zip(&alongs_m).map(fix).collect()
}
