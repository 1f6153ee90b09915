//! The planning of one trip: ways are proposed, given heights and times, and put to the checker.

use wideberth_core::envelope::LegKind;
use wideberth_core::terrain::TerrainError;
use wideberth_core::{Checker, Coord, Envelope, Fault, Finding, PartId, Rejection};

use super::flat::Find;
use super::profile::Profile;
use super::sky::Sky;
use super::spatial::Explorer;
use super::trace::{Obstruction, Surveyed, Trace};
use super::trip::{Mark, Role, Trip, Turnpoint, Wanted, Way};
use super::{NoRoute, Planning};
use crate::{Obstacles, Planner};

/// How often the heights along one way are corrected for the ground beside it.
const MOST_CORRECTIONS: usize = 6;
/// How many ways from the search in space are put to the checker.
const MOST_PROPOSALS: usize = 20;
/// How many of a wing's ends, and how many ways round, are tried before the search in space.
const QUICK_ENDS: usize = 1;
const QUICK_DETOURS: usize = 4;
/// How many of a wing's ends are tried in all.
const MOST_ENDS: usize = 8;
/// A later way must be this much quicker to replace an earlier, which is simpler, in seconds.
const NOTICEABLE_S: f64 = 1.5;
/// How often the margin has been widened for a wing's first search in space.
const WING_RETRIES: usize = 3;

/// A way with its waypoints, as it is put to the checker.
pub(super) struct Draft<'a> {
    pub way: &'a Way,
    /// Where a VTOL begins to slow to a hover.
    pub braking_at: Option<Coord>,
    pub turnpoints: &'a [Turnpoint],
}

/// Passes a draft by a checker, or says why not.
pub(super) type Judge<'a, T> = dyn Fn(&Checker, &Draft) -> Result<T, Rejection> + 'a;

/// A way that has passed.
pub(super) struct Passed<T> {
    pub verdict: T,
    pub cost_s: f64,
    /// How much of that heights and hours add.
    pub lost_s: f64,
    /// The parts that it holds or leaves late for.
    pub awaited: Vec<PartId>,
}

/// Why a way has not passed.
pub(super) enum Setback {
    Obstructed(Obstruction),
    Faults(Box<Envelope>, Vec<Finding>),
    Final(NoRoute),
}

impl From<TerrainError> for Setback {
    fn from(error: TerrainError) -> Self {
        Self::Final(error.into())
    }
}

impl From<Rejection> for Setback {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::NotClear(envelope, findings) if !findings.is_empty() => {
                Self::Faults(envelope, findings)
            }
            Rejection::Terrain(error) => error.into(),
            other => Self::Final(NoRoute::GaveUp(other.to_string())),
        }
    }
}

pub(super) struct Job<'a, T> {
    pub planning: &'a Planning<'a>,
    pub trip: &'a Trip<'a>,
    pub planner: &'a dyn Planner,
    judge: &'a Judge<'a, T>,
    pub sky: Sky<'a>,
    pub best: Option<Passed<T>>,
    /// Whether no further search can change the answer.
    pub is_settled: bool,
    /// The shortest way round what blocks every flight, as far as that is known.
    pub shortest: Vec<Coord>,
    /// The ways over the ground that have been tried, that one first.
    pub guides: Vec<Way>,
}

impl<'a, T> Job<'a, T> {
    pub fn new(
        planning: &'a Planning<'a>,
        trip: &'a Trip<'a>,
        planner: &'a dyn Planner,
        judge: &'a Judge<'a, T>,
    ) -> Self {
        let (sky, shortest, guides) = (Sky::new(planning, trip), Vec::new(), Vec::new());
        Self {
            planning,
            trip,
            planner,
            judge,
            sky,
            best: None,
            is_settled: false,
            shortest,
            guides,
        }
    }

    /// The verdict on the best way found, and the shortest way round what blocks every flight.
    pub fn run(mut self, find: &mut Find) -> Result<(T, Vec<Coord>), NoRoute> {
        let rules = self.sky.rules;
        let has_choices = self.sky.has_band() || rules.depart.is_some();
        let may_explore = self.planning.cruise.explores && self.planner.seeks_the_best();
        let mut refusal = None;
        if may_explore && has_choices {
            refusal = self.search_flat(find, QUICK_ENDS, QUICK_DETOURS).err();
            if !self.is_settled {
                self.search_space();
            }
        }
        if self.best.is_none() && !self.is_settled {
            refusal = self.search_flat(find, MOST_ENDS, usize::MAX).err();
        }
        // On the lattice a wing may find room to turn.
        if may_explore
            && !has_choices
            && self.sky.turning.is_some()
            && self.best.is_none()
            && !self.is_settled
        {
            self.search_space();
        }
        match self.best {
            Some(best) => Ok((best.verdict, self.shortest)),
            None => Err(refusal.unwrap_or(NoRoute::NoApproach)),
        }
    }

    /// Keeps `passed` if it is the best so far.
    pub fn offer(&mut self, passed: Passed<T>) {
        if self.best.as_ref().is_none_or(|best| passed.cost_s + NOTICEABLE_S < best.cost_s) {
            self.best = Some(passed);
        }
    }

    /// Searches in space until the checker passes a way, and learns from each that it refuses.
    fn search_space(&mut self) {
        let (planning, trip) = (self.planning, self.trip);
        let (mut starts, mut ends) = (trip.starts.clone(), trip.ends.clone());
        let mut vias = trip.stops[1..trip.stops.len() - 1].to_vec();
        vias.dedup();
        let obstacles = &planning.obstacles;
        let (mut wider, mut refused) = (obstacles.clone(), None);
        let mut retries = self.sky.turning.map(|_| WING_RETRIES);
        for _ in 0..MOST_PROPOSALS {
            wideberth_core::cancel::checkpoint();
            let room_m = retries.map_or(Some(0.0), |retries| planning.extra_room_m(retries));
            let Some(room_m) = room_m.filter(|_| !starts.is_empty() && !ends.is_empty()) else {
                return;
            };
            wider.margin_m = obstacles.margin_m + room_m;
            let explorer = Explorer {
                sky: &self.sky,
                obstacles: &wider,
                planner: self.planner,
                guides: &self.guides,
                refused: refused.as_ref(),
            };
            let Some(way) = explorer.way(&starts, &vias, &ends) else { return };
            let mut parts = Vec::new();
            match self.realise(&way, obstacles, true) {
                Ok(passed) => return self.offer(passed),
                Err(Setback::Final(_)) => return,
                Err(Setback::Obstructed(Obstruction::Ground(at))) => self.sky.doubt_ground(at, 0.0),
                Err(Setback::Obstructed(Obstruction::Zones(found))) => parts = found,
                Err(Setback::Faults(envelope, findings)) => {
                    for Finding { leg, at, fault } in findings {
                        match (envelope.legs[leg].kind, fault) {
                            (_, Fault::TooLong(_)) => return,
                            (LegKind::TakeOff, _) if !way.start.lifts_off => {
                                starts.retain(|it| it.altitudes_m != way.start.altitudes_m)
                            }
                            (LegKind::Landing, _) if !way.end.touches_down => {
                                ends.retain(|it| it.at != way.end.at)
                            }
                            (_, Fault::Zone(part) | Fault::OutOfHours(part)) => parts.push(part),
                            (
                                _,
                                Fault::TooLow(height_m, limit_m)
                                | Fault::TooHigh(height_m, limit_m),
                            ) => self.sky.doubt_ground(at, (height_m - limit_m).abs()),
                            _ => self.sky.doubt_ground(at, 0.0),
                        }
                    }
                }
            }
            if !parts.is_empty() {
                parts.into_iter().for_each(|part| _ = self.sky.doubt(part));
                retries = Some(retries.map_or(0, |retries| retries + 1));
            }
            refused = Some(way);
        }
    }

    /// Gives `way`, which keeps clear of `obstacles`, its heights and times, and has it judged. Its
    /// cost may be left out unless it `has_rivals`.
    pub fn realise(
        &mut self,
        way: &Way,
        obstacles: &Obstacles,
        has_rivals: bool,
    ) -> Result<Passed<T>, Setback> {
        let (mut way, is_whole) = (way.clone(), matches!(self.trip.wanted, Wanted::AboveGround(_)));
        let braking_at = is_whole.then(|| self.planning.shape_ends(&mut way)).flatten();
        way.split_long_legs(obstacles.space());
        if !self.sky.has_band() || !is_whole {
            let level = self.level(&way, std::iter::empty());
            match (self.judge)(
                self.sky.checker,
                &Draft { way: &way, braking_at, turnpoints: &level },
            ) {
                Ok(verdict) => {
                    let surveyed =
                        has_rivals.then(|| Surveyed::new(&self.sky, obstacles, self.planner, &way));
                    let cost_s = surveyed.transpose()?.map_or(0.0, |it| it.level_cost_s());
                    return Ok(Passed { verdict, cost_s, lost_s: 0.0, awaited: Vec::new() });
                }
                Err(Rejection::NotClear(..))
                    if self.sky.has_band() || is_whole && self.sky.rules.depart.is_some() => {}
                Err(rejection) => return Err(rejection.into()),
            }
        }
        loop {
            let surveyed = Surveyed::new(&self.sky, obstacles, self.planner, &way)?;
            let trace = surveyed.trace().map_err(Setback::Obstructed)?;
            let setback = match self.judged(&surveyed, &trace, braking_at) {
                Err(setback) => setback,
                Ok(verdict) => {
                    let waits =
                        trace.delay_s > 0.0 || trace.steps.iter().any(|step| step.hold_s > 0.0);
                    let awaited =
                        waits.then(|| surveyed.hindrances().ok()).flatten().unwrap_or_default();
                    return Ok(Passed {
                        verdict,
                        cost_s: trace.cost_s,
                        lost_s: trace.lost_s,
                        awaited,
                    });
                }
            };
            // A zone that was to be passed over, under or in time may yet be, with more to spare.
            let findings =
                if let Setback::Faults(_, findings) = &setback { &findings[..] } else { &[] };
            let mut missed: Vec<PartId> = findings.iter().filter_map(zone_of).collect();
            missed.sort_unstable();
            missed.dedup();
            let is_near_miss =
                !missed.is_empty() && missed.iter().all(|&part| surveyed.crosses(part));
            if !is_near_miss || !missed.into_iter().all(|part| self.sky.doubt(part)) {
                return Err(setback);
            }
        }
    }

    /// The waypoints of `way` with `holds_s`, at no heights but those that its stops ask for.
    fn level(&self, way: &Way, mut holds_s: impl Iterator<Item = f64>) -> Vec<Turnpoint> {
        let heights_m = self.trip.heights_at(self.planning.obstacles.space(), &way.marks);
        let turnpoint = |(index, mark): (usize, &Mark)| {
            let (amsl_m, hold_s) = (
                heights_m.as_ref().map(|it| self.trip.home_m + it[index]),
                holds_s.next().unwrap_or(0.0),
            );
            (mark.role != Role::Pause || hold_s > 0.0).then_some(Turnpoint {
                at: mark.at,
                amsl_m,
                hold_s,
            })
        };
        way.marks.iter().enumerate().filter_map(turnpoint).collect()
    }

    /// The verdict on the waypoints that fly `trace`. The envelope is wider than the line that they
    /// were made for, so they are corrected where it breaks the band.
    fn judged(
        &self,
        surveyed: &Surveyed,
        trace: &Trace,
        braking_at: Option<Coord>,
    ) -> Result<T, Setback> {
        let (way, delayed) =
            (&surveyed.way, (trace.delay_s > 0.0).then(|| self.sky.checker.delayed(trace.delay_s)));
        let checker = delayed.as_ref().unwrap_or(self.sky.checker);
        let judge = |turnpoints: &[Turnpoint]| {
            (self.judge)(checker, &Draft { way, braking_at, turnpoints })
        };
        if !self.sky.has_band() {
            return Ok(judge(&self.level(way, trace.steps.iter().map(|step| step.hold_s)))?);
        }
        let (mut profile, mut corrections) = (Profile::new(&self.sky, surveyed, trace), 0);
        loop {
            let turnpoints =
                profile.waypoints().map_err(|at| Setback::Obstructed(Obstruction::Ground(at)))?;
            match judge(&turnpoints) {
                Err(Rejection::NotClear(_, findings))
                    if corrections < MOST_CORRECTIONS && profile.correct(&findings) => {}
                verdict => return Ok(verdict?),
            }
            corrections += 1;
        }
    }
}

/// The part that `finding` comes too near, if it is about one.
pub(super) fn zone_of(finding: &Finding) -> Option<PartId> {
    if let Fault::Zone(part) = finding.fault { Some(part) } else { None }
}
