//! The way round for one leg, clear of the zones and of the mission's own fences.

use wideberth_core::{
    Airspace, Altitude, Checker, Coord, Fault, Fix, Flight, Leg, PartId, Passage, Rules, Space,
    Zone,
};
use wideberth_plan::{Obstacles, Planning};

use crate::failure::list;
use crate::verdict::describe_fault;
use crate::{BadInput, Failure, FailureKind, Problem};

/// Where there is no room for the margin from a fence, a detour keeps this many metres from it.
const FENCE_GAP_M: f64 = 1.0;

pub struct Detours<'a> {
    problem: &'a Problem<'a>,
    fences: Airspace,
    /// A mission may touch its own fences.
    fence_rules: Rules,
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
    pub fn new(problem: &'a Problem<'a>, fences: &[Zone]) -> Result<Self, BadInput> {
        let airspace = |zones| {
            Airspace::new(Space::Geographic, zones).map_err(|error| BadInput(error.to_string()))
        };
        let combined = || airspace([problem.airspace().zones(), fences].concat());
        Ok(Self {
            problem,
            fences: airspace(fences.to_vec())?,
            fence_rules: Rules { margin_m: 0.0, ..Rules::default() },
            combined: (!fences.is_empty()).then(combined).transpose()?,
        })
    }

    /// What forbids the end of the leg at `index` of `flight`, if anything does.
    pub fn blocks_end(&self, flight: &Flight, index: usize) -> Result<Option<Blocked>, Failure> {
        let passage = flight.passages[index];
        let leg = Leg { from: passage.leg.to, to: passage.leg.to, spread_m: 0.0 };
        let (early_s, late_s) = ([passage.early_s[1]; 2], [passage.late_s[1]; 2]);
        let end = alone(flight, vec![Passage { leg, early_s, late_s, cruising: false, ..passage }]);
        for checker in [self.problem.checker(), &self.fence_checker()] {
            for finding in checker.check(&end)? {
                if let Fault::Zone(part) = finding.fault {
                    let zone = checker.airspace().zone(part).id.clone();
                    return Ok(Some(Blocked {
                        zone,
                        words: describe_fault(checker, finding.fault),
                    }));
                }
            }
        }
        Ok(None)
    }

    /// The waypoints that make the leg at `index` of `flight` clear.
    pub fn find(&self, flight: &Flight, index: usize) -> Result<Vec<Fix>, Failure> {
        let passage = &flight.passages[index];
        let searches = match self.combined {
            Some(_) => &[Avoid::Both, Avoid::Zones, Avoid::Fences][..],
            None => &[Avoid::Zones],
        };
        let mut closing = Vec::new();
        for &avoid in searches {
            if let Some(fixes) = self.go_round(flight, passage, avoid, &mut closing)? {
                return Ok(fixes);
            }
        }
        if let Some(fixes) = self.plan_afresh(flight, passage)? {
            return Ok(fixes);
        }
        let mut zones: Vec<_> =
            closing.iter().map(|&it| self.airspace().zone(it).id.clone()).collect();
        zones.sort();
        zones.dedup();
        let message = match zones[..] {
            [] => "found no way that keeps to the heights and the vehicle's limits".into(),
            _ => format!("the way is closed by {}", list(&zones)),
        };
        Err(Failure { zones, ..Failure::new(FailureKind::GaveUp, message) })
    }

    fn airspace(&self) -> &Airspace {
        self.combined.as_ref().unwrap_or(self.problem.airspace())
    }

    fn fence_checker(&self) -> Checker<'_> {
        Checker::new(&self.fences, &self.fence_rules)
    }

    /// The shortest way round at the leg's own heights. A zone that depends on height or time
    /// starts to block once a way is found to meet it.
    fn go_round(
        &self,
        flight: &Flight,
        passage: &Passage,
        avoid: Avoid,
        closing: &mut Vec<PartId>,
    ) -> Result<Option<Vec<Fix>>, Failure> {
        let (airspace, rules, leg) = (self.airspace(), self.problem.rules(), &passage.leg);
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
        obstacles.wind = self.problem.planning().obstacles().wind;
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
            let fixes = with_heights(leg, &way);
            let (met, is_clear) = self.judge(flight, passage, &fixes)?;
            let met: Vec<_> = met.into_iter().filter(|&part| !obstacles.blocks(part)).collect();
            if is_clear || met.is_empty() || avoid == Avoid::Fences {
                return Ok((is_clear && !fixes.is_empty()).then_some(fixes));
            }
            met.into_iter().for_each(|part| obstacles.block(part));
        }
    }

    /// The leg as `plan` would fly it, with heights that follow the ground and room to turn.
    fn plan_afresh(&self, flight: &Flight, passage: &Passage) -> Result<Option<Vec<Fix>>, Failure> {
        let (rules, Leg { from, to, .. }) = (self.problem.rules(), passage.leg);
        if rules.band_m.is_none() && !rules.vehicle.is_fixed_wing() {
            return Ok(None);
        }
        let ground_m = |at| rules.ground.as_ref().map_or(Ok(0.0), |ground| ground.height(at));
        let zero_m = match from.altitude {
            Altitude::AboveSea(_) => 0.0,
            Altitude::AboveHome(_) => ground_m(flight.home)?,
            Altitude::AboveGround(_) => ground_m(from.at)?,
        };
        let (least_m, most_m) = rules.band_m.unwrap_or((0.0, f64::INFINITY));
        let height_m =
            (zero_m + from.altitude.metres() - ground_m(from.at)?).clamp(least_m, most_m);
        let planning = Planning::new(self.airspace(), rules, height_m);
        let Ok(route) = planning.plan(&[from.at, to.at], self.problem.planner()) else {
            return Ok(None);
        };
        let waypoints = &route.route().waypoints;
        let fixes = if rules.band_m.is_some() {
            let home_m = ground_m(flight.home)?;
            let altitude = |amsl_m: f64| Altitude::AboveHome(centimetres(amsl_m - home_m));
            let fixes = waypoints.iter().filter_map(|it| Some((it.at, altitude(it.amsl_m?))));
            let fixes = fixes.map(|(at, altitude)| Fix { at, altitude });
            fixes.filter(|fix| ![from, to].contains(fix)).collect()
        } else {
            let way: Vec<_> = waypoints[1..waypoints.len() - 1].iter().map(|it| it.at).collect();
            with_heights(&passage.leg, &way)
        };
        Ok((!fixes.is_empty() && self.judge(flight, passage, &fixes)?.1).then_some(fixes))
    }

    /// The zones that `passage` meets when flown through `fixes`, and whether all is well.
    fn judge(
        &self,
        flight: &Flight,
        passage: &Passage,
        fixes: &[Fix],
    ) -> Result<(Vec<PartId>, bool), Failure> {
        let (rules, leg) = (self.problem.rules(), passage.leg);
        let delay_s = added_m(&leg, fixes) / rules.vehicle.speed_mps;
        let (early_s, late_s) = ([passage.early_s[0]; 2], [passage.late_s[1] + delay_s; 2]);
        let pieces = pieces(&leg, fixes).map(|leg| Passage { leg, early_s, late_s, ..*passage });
        let mut detour = alone(flight, pieces.collect());
        let is_inside = self.fence_checker().check(&detour)?.is_empty();
        if rules.vehicle.is_fixed_wing() {
            let moving = (0..=fixes.len()).filter(|&it| {
                let leg = detour.passages[it].leg;
                leg.from.at != leg.to.at
            });
            detour.turns = moving.clone().zip(moving.skip(1)).collect();
        }
        let findings = self.problem.checker().check(&detour)?;
        let met = findings.iter().filter_map(|finding| match finding.fault {
            Fault::Zone(part) => Some(part),
            _ => None,
        });
        Ok((met.collect(), is_inside && findings.is_empty()))
    }
}

/// `passages` as a flight of their own, from the home of `flight`.
fn alone(flight: &Flight, passages: Vec<Passage>) -> Flight {
    Flight { home: flight.home, passages, turns: Vec::new(), airborne_s: 0.0 }
}

/// `at`, or the nearest position with the margin all round: an item may be close to a fence.
fn way_out(obstacles: &Obstacles, at: Coord) -> Option<Coord> {
    if obstacles.is_clear(at, at) {
        return Some(at);
    }
    let margin_m = obstacles.margin_m + 0.25;
    let clear = obstacles.airspace().nearest_clear(at, margin_m, |part| obstacles.blocks(part))?;
    Some(Space::Geographic.rounded(clear))
}

/// The legs that take the place of `leg`.
fn pieces(leg: &Leg, fixes: &[Fix]) -> impl Iterator<Item = Leg> {
    let starts = [(leg.from, leg.spread_m)].into_iter().chain(fixes.iter().map(|&fix| (fix, 0.0)));
    let ends = fixes.iter().copied().chain([leg.to]);
    starts.zip(ends).map(|((from, spread_m), to)| Leg { from, to, spread_m })
}

fn length_m(leg: &Leg) -> f64 {
    Space::Geographic.distance(leg.from.at, leg.to.at)
}

/// How much longer `leg` is when flown through `fixes`.
pub fn added_m(leg: &Leg, fixes: &[Fix]) -> f64 {
    pieces(leg, fixes).map(|piece| length_m(&piece)).sum::<f64>() - length_m(leg)
}

/// `way` at heights that change evenly from the start of `leg` to its end.
fn with_heights(leg: &Leg, way: &[Coord]) -> Vec<Fix> {
    let mut fixes: Vec<_> = way.iter().map(|&at| Fix { at, ..leg.from }).collect();
    let lengths_m: Vec<_> = pieces(leg, &fixes).map(|piece| length_m(&piece)).collect();
    let (total_m, mut flown_m) = (lengths_m.iter().sum::<f64>(), 0.0);
    for (fix, length_m) in fixes.iter_mut().zip(lengths_m) {
        flown_m += length_m;
        fix.altitude = leg.from.altitude.towards(leg.to.altitude, flown_m / total_m);
    }
    fixes
}

fn centimetres(metres: f64) -> f64 {
    (metres * 100.0).round() / 100.0
}
