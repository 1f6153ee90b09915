//! The way round for one leg, clear of the zones and of the mission's own fences.

use wideberth_core::envelope::Leg;
use wideberth_core::{
    Airspace, Coord, Envelope, Fault, Finding, Fix, FlightPlan, PartId, Rejection, Space, Vehicle,
    Vertical, Zone, breaches,
};
use wideberth_plan::{Cruise, Obstacles, Planning};

use crate::refusal::distinct;
use crate::verdict::describe_fault;
use crate::words::list;
use crate::{Error, Problem, Refusal, Status};

/// Where there is no room for the margin from a fence, a detour keeps this many metres from it.
const FENCE_GAP_M: f64 = 1.0;

pub struct Detours<'a> {
    problem: &'a Problem<'a>,
    fences: Airspace,
    /// The zones and then the fences, if there are any fences.
    combined: Option<Airspace>,
}

/// What keeps a vehicle from a position.
pub struct Blocked {
    pub zone: String,
    pub words: String,
}

/// What one search keeps its margin from.
#[derive(Clone, Copy, PartialEq)]
enum Avoid {
    Both,
    Zones,
    Fences,
}

impl<'a> Detours<'a> {
    pub fn new(problem: &'a Problem<'a>, fences: &[Zone]) -> Result<Self, Rejection> {
        let airspace = |zones| {
            Airspace::new(Space::Geographic, zones)
                .map_err(|error| Rejection::Fence(error.to_string()))
        };
        let combined = || airspace([problem.airspace().zones(), fences].concat());
        Ok(Self {
            problem,
            fences: airspace(fences.to_vec())?,
            combined: (!fences.is_empty()).then(combined).transpose()?,
        })
    }

    /// The zone or fence that forbids some of `envelope`, if one does.
    pub fn blocks(&self, envelope: &Envelope) -> Result<Option<Blocked>, Error> {
        let blocked = |Finding { fault, .. }| {
            let zone = match fault {
                Fault::Zone(part) => self.problem.airspace().zone(part),
                Fault::Fence(index) => &self.fences.zones()[index],
                _ => return None,
            };
            Some(Blocked {
                zone: zone.id.clone(),
                words: describe_fault(self.problem.checker(), fault),
            })
        };
        Ok(self.findings(envelope)?.into_iter().find_map(blocked))
    }

    /// The waypoints that make `leg` clear, which is in the `envelope` of `plan`.
    pub fn find(
        &self,
        plan: &FlightPlan,
        envelope: &Envelope,
        leg: &Leg,
    ) -> Result<Vec<Fix>, Error> {
        let searches = match self.combined {
            Some(_) => &[Avoid::Both, Avoid::Zones, Avoid::Fences][..],
            None => &[Avoid::Zones],
        };
        let mut closing = Vec::new();
        for &avoid in searches {
            if let Some(fixes) = self.go_round(plan, leg, avoid, &mut closing)? {
                return Ok(fixes);
            }
        }
        if let Some(fixes) = self.plan_afresh(plan, envelope, leg)? {
            return Ok(fixes);
        }
        let zones = distinct(closing.iter().map(|&part| self.airspace().zone(part).id.clone()));
        let cause = match zones[..] {
            [] => "found no way that keeps to the heights and the vehicle's limits".into(),
            _ => format!("the way is closed by {}", list(&zones)),
        };
        Err(Refusal { zones, ..Refusal::new(Status::GaveUp, cause) }.into())
    }

    fn airspace(&self) -> &Airspace {
        self.combined.as_ref().unwrap_or(self.problem.airspace())
    }

    /// All that `envelope` does wrong. A mission may touch its own fences.
    fn findings(&self, envelope: &Envelope) -> Result<Vec<Finding>, Rejection> {
        Ok([self.problem.checker().check(envelope)?, breaches(&self.fences, envelope, 0.0)]
            .concat())
    }

    /// `fixes`, if `leg` is clear when it is flown through them.
    fn judge(&self, plan: &FlightPlan, leg: &Leg, fixes: Vec<Fix>) -> Result<Vec<Fix>, Rejection> {
        let envelope = Envelope::of_detour(plan, self.problem.rules(), leg, &fixes)?;
        match self.findings(&envelope)? {
            findings if findings.is_empty() && !fixes.is_empty() => Ok(fixes),
            findings => Err(Rejection::NotClear(Box::new(envelope), findings)),
        }
    }

    /// The shortest way round at the leg's own heights. A zone that depends on height or time
    /// starts to block once a way is found to meet it.
    fn go_round(
        &self,
        plan: &FlightPlan,
        leg: &Leg,
        avoid: Avoid,
        closing: &mut Vec<PartId>,
    ) -> Result<Option<Vec<Fix>>, Error> {
        let (airspace, rules) = (self.airspace(), self.problem.rules());
        let zone_parts = self.problem.airspace().parts().len();
        let is_fence = |part: PartId| part.index() >= zone_parts;
        let always_blocks = |part| {
            let is_timed = rules.depart.is_some() && !airspace.zone(part).schedule.is_always();
            self.problem.checker().forbids(part)
                && (airspace.is_inclusion(part) || rules.ground.is_none() && !is_timed)
        };
        let margin_m = if avoid == Avoid::Fences { 0.0 } else { rules.margin_m };
        let margin_m = if avoid == Avoid::Zones { margin_m } else { margin_m.max(FENCE_GAP_M) };
        let mut obstacles = Obstacles::new(airspace, margin_m + leg.spread_m, |part| {
            if is_fence(part) {
                avoid != Avoid::Zones
            } else {
                avoid != Avoid::Fences && always_blocks(part)
            }
        });
        if avoid != Avoid::Fences {
            obstacles = obstacles.with_margins(rules);
        }
        obstacles.wind = self.problem.obstacles().wind;
        loop {
            let Some((from, to)) =
                way_out(&obstacles, leg.from.at).zip(way_out(&obstacles, leg.to.at))
            else {
                return Ok(None);
            };
            let mut way = match self.problem.planner().route(&obstacles, from, to) {
                Ok(way) => way,
                Err(wideberth_plan::Failure::Unreachable(parts)) => {
                    closing.extend(parts);
                    return Ok(None);
                }
                Err(wideberth_plan::Failure::GaveUp(_)) => return Ok(None),
            };
            way.retain(|&at| at != leg.from.at && at != leg.to.at);
            let findings = match self.judge(plan, leg, with_heights(leg, &way)) {
                Ok(fixes) => return Ok(Some(fixes)),
                Err(Rejection::NotClear(_, findings)) => findings,
                Err(other) => return Err(other.into()),
            };
            let unforeseen = |finding: Finding| match finding.fault {
                Fault::Zone(part) if !obstacles.blocks(part) => Some(part),
                _ => None,
            };
            let met: Vec<_> = findings.into_iter().filter_map(unforeseen).collect();
            if met.is_empty() || avoid == Avoid::Fences {
                return Ok(None);
            }
            met.into_iter().for_each(|part| obstacles.block(part));
        }
    }

    /// The leg as a planned flight would fly it: with heights that follow the ground, room to turn,
    /// and no piece so long that autopilots differ on it.
    fn plan_afresh(
        &self,
        plan: &FlightPlan,
        envelope: &Envelope,
        leg: &Leg,
    ) -> Result<Option<Vec<Fix>>, Error> {
        let mut rules = self.problem.rules().clone();
        rules.vehicle = Vehicle { airframe: envelope.airframe, ..rules.vehicle };
        let ground_m = envelope.ground.height(leg.from.at)?;
        let height_m = match leg.from.vertical {
            Vertical::AboveSea(amsl_m) => amsl_m - ground_m,
            Vertical::AboveHome(height_m) => envelope.datum_m + height_m - ground_m,
            Vertical::AboveGround(height_m) => height_m,
        };
        let height_m =
            rules.band_m.map_or(height_m, |(least_m, most_m)| height_m.clamp(least_m, most_m));
        let planning =
            Planning::new(self.airspace(), &rules, Cruise { height_m, ..Cruise::default() });
        let judge = |waypoints: &[(Coord, Option<f64>)]| {
            let fix = |&(at, amsl_m): &(Coord, Option<f64>)| {
                Some(Fix::at_altitude(at, amsl_m?, envelope.datum_m))
            };
            let fixes =
                waypoints.iter().map(fix).collect::<Option<Vec<_>>>().unwrap_or_else(|| {
                    with_heights(
                        leg,
                        &waypoints[1..waypoints.len() - 1]
                            .iter()
                            .map(|it| it.0)
                            .collect::<Vec<_>>(),
                    )
                });
            self.judge(
                plan,
                leg,
                fixes.into_iter().filter(|fix| ![leg.from, leg.to].contains(fix)).collect(),
            )
        };
        Ok(planning.detour([leg.from.at, leg.to.at], self.problem.planner(), judge).ok())
    }
}

/// `at`, or the nearest position with the margin all round: an item may be close to a fence.
fn way_out(obstacles: &Obstacles, at: Coord) -> Option<Coord> {
    if obstacles.is_clear(at, at) {
        return Some(at);
    }
    let margins = obstacles.margins().widened(0.25);
    let clear = obstacles.airspace().nearest_clear(at, margins, |part| obstacles.blocks(part))?;
    Some(Space::Geographic.rounded(clear))
}

/// The lengths of the legs that take the place of `leg`, in metres.
pub fn lengths_m<'a>(leg: &'a Leg, fixes: &'a [Fix]) -> impl Iterator<Item = f64> {
    let starts = [&leg.from].into_iter().chain(fixes);
    starts
        .zip(fixes.iter().chain([&leg.to]))
        .map(|(from, to)| Space::Geographic.distance(from.at, to.at))
}

/// `way` at heights that change evenly from the start of `leg` to its end.
fn with_heights(leg: &Leg, way: &[Coord]) -> Vec<Fix> {
    let mut fixes: Vec<_> = way.iter().map(|&at| Fix { at, ..leg.from }).collect();
    let lengths_m: Vec<_> = lengths_m(leg, &fixes).collect();
    let (total_m, mut flown_m) = (lengths_m.iter().sum::<f64>(), 0.0);
    for (fix, length_m) in fixes.iter_mut().zip(lengths_m) {
        flown_m += length_m;
        fix.vertical = leg.from.vertical.towards(leg.to.vertical, flown_m / total_m);
    }
    fixes
}
