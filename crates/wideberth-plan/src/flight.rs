//! From stops to a checked flight plan: the way over the ground, the turns, the heights and the
//! speeds, by lazy constraint generation.
//!
//! Zones that block whatever the route are avoided from the outset. The others, which depend on
//! the ground or the hour, start to block once a route is found to meet them.

mod profile;
mod runway;
mod steps;
#[cfg(test)]
mod tests;
mod turns;

use std::borrow::Cow;

use wideberth_core::envelope::{self, LONGEST_LEG_M};
use wideberth_core::terrain::TerrainError;
use wideberth_core::{
    Airframe, Airspace, CheckedPlan, Checker, Coord, Envelope, Fault, Finding, Ground, Height,
    Limit, PartId, Rejection, Rules, Space,
};

use crate::{Failure, Obstacles, Planner};
use profile::{Obstruction, Profile};
use runway::Runways;

/// How often the heights along one way are corrected for the ground beside it.
const MOST_CORRECTIONS: usize = 8;
/// How many of a wing's possible approaches are planned in full.
const MOST_APPROACHES: usize = 8;
/// By how many turn radii a wing's margin is widened, one attempt after another.
const WING_ROOMS: [f64; 10] = [0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0];

/// How a flight is to be flown, where the rules leave a choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cruise {
    /// In metres: above the ground where the rules have a band of heights, else above take-off.
    pub height_m: f64,
    /// The heading on which a wing lands, in degrees clockwise from north. Without it, into the
    /// wind where there is room.
    pub landing_heading_deg: Option<f64>,
    /// The steepest slope on which a wing lands, in degrees.
    pub glide_slope_deg: f64,
}

impl Default for Cruise {
    fn default() -> Self {
        Self { height_m: 60.0, landing_heading_deg: None, glide_slope_deg: 5.0 }
    }
}

/// Why there is no checked route.
#[derive(Clone, Debug, PartialEq)]
pub enum NoRoute {
    /// The stop at this place lies within the margin of this part.
    Blocked(usize, PartId),
    /// These parts close the way from the stop at this place to the next, whatever the route.
    Unreachable(usize, Vec<PartId>),
    /// These parts close that way, but some only at the heights or times of the routes tried.
    Closed(usize, Vec<PartId>),
    /// The planner stopped looking, for this reason.
    GaveUp(String),
    /// The ground near this position is too steep for the height band and the vehicle.
    TooSteep(Coord),
    /// A fixed wing has no room to turn at this stop.
    NoRoomToTurn(Coord),
    /// A wing has no room to climb out from the start, for this reason. It would have on this
    /// heading, in degrees.
    NoClimbOut(Finding, Option<f64>),
    /// A wing has no room for its approach to the goal.
    NoApproach,
    /// The wind is as fast as the vehicle.
    Wind,
    /// The best route, this many metres long, still has this fault.
    Rejected(f64, Finding),
    /// The ground under the route is not known.
    Terrain(TerrainError),
}

impl From<TerrainError> for NoRoute {
    fn from(error: TerrainError) -> Self {
        Self::Terrain(error)
    }
}

/// A position on the way over the ground.
#[derive(Clone, Copy)]
struct Mark {
    at: Coord,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It only leads round something, and may be moved.
    Bend,
    /// It is to be reached.
    Stop,
    /// It is to be left straight toward the next.
    LineUp,
}

impl Mark {
    fn bend(at: Coord) -> Self {
        Self { at, role: Role::Bend }
    }

    fn stop(at: Coord) -> Self {
        Self { at, role: Role::Stop }
    }
}

/// Finds the waypoints from one position to another among obstacles.
type Find<'f> = dyn FnMut(&Obstacles, Coord, Coord) -> Result<Vec<Coord>, Failure> + 'f;

/// Plans flights at one height under one set of rules.
pub struct Planning<'a> {
    checker: Checker<'a>,
    obstacles: Obstacles<'a>,
    cruise: Cruise,
    airframe: Airframe,
}

impl<'a> Planning<'a> {
    /// Planning for the aircraft of `rules`, which is a rotor unless they say otherwise.
    pub fn new(airspace: &'a Airspace, rules: &Rules, cruise: Cruise) -> Self {
        let checker = Checker::new(airspace, rules);
        // Waypoints that are added for height get rounded too.
        let rounded_twice = rules.band_m.is_some() && airspace.space() == Space::Geographic;
        let margin_m = rules.margin_m + if rounded_twice { 0.01 } else { 0.0 };
        let mut obstacles = Obstacles::new(airspace, margin_m, |part| {
            checker.forbids(part)
                && (airspace.is_inclusion(part)
                    || blocks_every_route(&checker, part, cruise.height_m))
        })
        .with_margins(rules);
        if rules.wind.speed_mps < rules.vehicle.speed_mps {
            obstacles.wind = rules.wind.velocity() / rules.vehicle.speed_mps;
        }
        let airframe = rules.vehicle.airframe_for(None).unwrap_or(Airframe::Rotor);
        Self { checker, obstacles, cruise, airframe }
    }

    /// How flights are flown.
    pub fn cruise(&self) -> Cruise {
        self.cruise
    }

    /// The checker that every route goes through.
    pub fn checker(&self) -> &Checker<'a> {
        &self.checker
    }

    /// What blocks every route.
    pub fn obstacles(&self) -> &Obstacles<'a> {
        &self.obstacles
    }

    /// The route that `planner` finds through two or more `stops`.
    pub fn plan(&self, stops: &[Coord], planner: &dyn Planner) -> Result<CheckedPlan, NoRoute> {
        self.plan_with(stops, |obstacles, from, to| planner.route(obstacles, from, to))
    }

    /// Like [`Self::plan`], with `find` for each pair of stops. Its first call gets
    /// [`Self::obstacles`] itself.
    pub fn plan_with(
        &self,
        stops: &[Coord],
        mut find: impl FnMut(&Obstacles, Coord, Coord) -> Result<Vec<Coord>, Failure>,
    ) -> Result<CheckedPlan, NoRoute> {
        let rules = self.checker.rules();
        if rules.wind.speed_mps >= rules.vehicle.speed_mps {
            return Err(NoRoute::Wind);
        }
        if self.airframe != Airframe::Wing {
            return self.plan_between(stops, &Runways::default(), &mut find);
        }
        // The way without runways tells whether there is any, and on which course it arrives.
        let direct = self.marks(stops, &Runways::default(), &self.obstacles, &[], &mut find)?;
        let climb_outs = self.climb_outs(stops[0])?;
        let mut first_refusal = None;
        for approach in self.approaches(&direct)?.into_iter().take(MOST_APPROACHES) {
            for &climb_out in &climb_outs {
                let runways = Runways { climb_out: Some(climb_out), approach: Some(approach) };
                match self.plan_between(stops, &runways, &mut find) {
                    Err(refusal @ (NoRoute::Terrain(_) | NoRoute::Blocked(..))) => {
                        return Err(refusal);
                    }
                    Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
                    Ok(plan) => return Ok(plan),
                }
            }
        }
        Err(first_refusal.unwrap_or(NoRoute::NoApproach))
    }

    /// The waypoints that `planner` finds for an aircraft that is already in flight from `from` to
    /// `to`, as `judge` returns them once it passes them. They include both ends, and have
    /// altitudes where the rules have a band of heights.
    pub fn detour<T>(
        &self,
        [from, to]: [Coord; 2],
        planner: &dyn Planner,
        judge: impl Fn(&[(Coord, Option<f64>)]) -> Result<T, Rejection>,
    ) -> Result<T, NoRoute> {
        let mut find = |obstacles: &Obstacles, from, to| planner.route(obstacles, from, to);
        self.search(&[from, to], &Runways::default(), &mut find, |mut marks, obstacles| {
            split_long_legs(obstacles.space(), &mut marks);
            if self.checker.rules().band_m.is_none() {
                let way: Vec<_> = marks.iter().map(|mark| (mark.at, None)).collect();
                return judge(&way).map_err(|rejection| RetryReason::of(rejection, obstacles));
            }
            let profile =
                Profile::new(&self.checker, &marks, self.cruise.height_m, [f64::INFINITY; 2], 0.0)?;
            with_heights(profile, obstacles, |fixes| {
                judge(&fixes.iter().map(|&(at, amsl_m)| (at, Some(amsl_m))).collect::<Vec<_>>())
            })
        })
    }

    /// Plans a whole flight that leaves and arrives along `runways`.
    fn plan_between(
        &self,
        stops: &[Coord],
        runways: &Runways,
        find: &mut Find,
    ) -> Result<CheckedPlan, NoRoute> {
        self.search(stops, runways, find, |mut marks, obstacles| {
            let spacing = self.shape_ends(&mut marks, runways);
            split_long_legs(obstacles.space(), &mut marks);
            let flight = steps::Skeleton::new(self, stops[0], runways, spacing.braking_at)?;
            let judge = |fixes: &[(Coord, f64)]| self.checker.pass(flight.plan(fixes)?);
            if self.checker.rules().band_m.is_none() {
                return judge(&flight.level(&marks))
                    .map_err(|rejection| RetryReason::of(rejection, obstacles));
            }
            let (height_m, ceilings_m) = (self.cruise.height_m, flight.end_ceilings_m());
            with_heights(
                Profile::new(&self.checker, &marks, height_m, ceilings_m, spacing.first_leg_m)?,
                obstacles,
                judge,
            )
        })
    }

    /// Finds ways over the ground, with room for their turns, until `attempt` succeeds with one.
    fn search<T>(
        &self,
        stops: &[Coord],
        runways: &Runways,
        find: &mut Find,
        attempt: impl Fn(Vec<Mark>, &Obstacles) -> Result<T, RetryReason>,
    ) -> Result<T, NoRoute> {
        let mut obstacles = Cow::Borrowed(&self.obstacles);
        // Parts that block for want of room over the ground somewhere, though perhaps not at a stop.
        let mut cramped = Vec::new();
        let mut retries = 0;
        let mut first_refusal = None;
        loop {
            let marks = self.marks(stops, runways, &obstacles, &cramped, find);
            let marks = marks.map_err(|failure| first_refusal.clone().unwrap_or(failure))?;
            let refusal = match self.with_turns(marks).and_then(|marks| attempt(marks, &obstacles))
            {
                Ok(plan) => return Ok(plan),
                Err(RetryReason::Final(failure)) => return Err(failure),
                Err(RetryReason::NeedsRoom(refusal)) => refusal,
                Err(RetryReason::Meets { parts, by_height }) => {
                    parts.iter().for_each(|&part| obstacles.to_mut().block(part));
                    cramped.extend(parts.into_iter().filter(|_| by_height));
                    continue;
                }
            };
            let refusal = first_refusal.get_or_insert(refusal);
            let room_m = self.extra_room_m(retries).ok_or_else(|| refusal.clone())?;
            obstacles.to_mut().margin_m = self.obstacles.margin_m + room_m;
            retries += 1;
        }
    }

    /// How much to widen the margin when a route has been refused `retries` times before.
    fn extra_room_m(&self, retries: usize) -> Option<f64> {
        if self.airframe.has_wings() {
            return WING_ROOMS
                .get(retries)
                .map(|radii| radii * self.checker.rules().turn_radius_m());
        }
        let first_m = 50.0 * wideberth_core::tolerance_m(self.obstacles.space());
        [first_m, 0.5, 5.0].get(retries).copied()
    }

    /// Refuses `stops` if one is within the margin of `obstacles`.
    fn require_clear(
        &self,
        stops: &[Coord],
        obstacles: &Obstacles,
        cramped: &[PartId],
    ) -> Result<(), NoRoute> {
        let (airspace, margins) = (obstacles.airspace(), self.checker.margins());
        for (place, &stop) in stops.iter().enumerate() {
            let spans = airspace.spans(stop, stop, margins.clone(), |part| obstacles.blocks(part));
            let is_pad = place == 0 || place + 1 == stops.len();
            let blocks_pad = |part| is_pad && airspace.volume(part).floor == Height::GROUND;
            // The zone that the stop is in says more than one that it is near.
            let parts = spans.iter().map(|span| span.part);
            match parts.max_by_key(|&part| (!cramped.contains(&part), airspace.forbids(part, stop)))
            {
                Some(part) if cramped.contains(&part) && !blocks_pad(part) => {
                    return Err(NoRoute::Closed(place.saturating_sub(1), vec![part]));
                }
                Some(part) => return Err(NoRoute::Blocked(place, part)),
                None => {}
            }
        }
        Ok(())
    }

    /// The way over the ground through all stops, which leaves and arrives along `runways`.
    fn marks(
        &self,
        stops: &[Coord],
        runways: &Runways,
        obstacles: &Obstacles,
        cramped: &[PartId],
        find: &mut Find,
    ) -> Result<Vec<Mark>, NoRoute> {
        self.require_clear(stops, obstacles, cramped)?;
        let mut marks = Vec::with_capacity(16);
        marks.push(Mark::stop(stops[0]));
        marks.extend(runways.climb_out.and_then(|it| it.straight_to).map(Mark::stop));
        for (place, &stop) in stops[1..].iter().enumerate() {
            let approach = runways.approach.filter(|_| place + 2 == stops.len());
            let (from, to) = (marks[marks.len() - 1].at, approach.map_or(stop, |it| it.line_up));
            if from == to {
                continue;
            }
            if approach.is_some() && !obstacles.is_clear(to, to) {
                return Err(NoRoute::NoApproach);
            }
            let way = find(obstacles, from, to).map_err(|failure| match failure {
                Failure::GaveUp(reason) => NoRoute::GaveUp(reason),
                Failure::Unreachable(parts)
                    if parts.iter().all(|&part| self.obstacles.blocks(part)) =>
                {
                    NoRoute::Unreachable(place, parts)
                }
                Failure::Unreachable(parts) => NoRoute::Closed(place, parts),
            })?;
            let bends = way.get(1..way.len().saturating_sub(1)).unwrap_or_default();
            marks.extend(bends.iter().copied().map(Mark::bend));
            marks.push(Mark {
                at: to,
                role: if approach.is_some() { Role::LineUp } else { Role::Stop },
            });
        }
        marks.extend(runways.approach.map(|approach| Mark::stop(approach.top)));
        if let [only] = marks[..] {
            marks.push(only);
        }
        Ok(marks)
    }

    /// `marks` with room for the turns of a wing.
    fn with_turns(&self, marks: Vec<Mark>) -> Result<Vec<Mark>, RetryReason> {
        if !self.airframe.has_wings() {
            return Ok(marks);
        }
        turns::fit(marks, &self.obstacles, self.checker.rules().turn_radius_m())
            .map_err(|stop| RetryReason::NeedsRoom(NoRoute::NoRoomToTurn(stop)))
    }
}

/// What `judge` makes of the waypoints of `profile`. The envelope is wider than the line that they
/// were made for, so they are corrected where it breaks the band.
fn with_heights<T>(
    mut profile: Profile,
    obstacles: &Obstacles,
    judge: impl Fn(&[(Coord, f64)]) -> Result<T, Rejection>,
) -> Result<T, RetryReason> {
    let mut corrections = 0;
    loop {
        match judge(&profile.waypoints(obstacles)?) {
            Err(Rejection::NotClear(_, findings))
                if corrections < MOST_CORRECTIONS && profile.correct(&findings) => {}
            verdict => return verdict.map_err(|rejection| RetryReason::of(rejection, obstacles)),
        }
        corrections += 1;
    }
}

/// Adds marks until every autopilot flies each leg as its geodesic.
fn split_long_legs(space: Space, marks: &mut Vec<Mark>) {
    let mut index = if space == Space::Geographic { 1 } else { marks.len() };
    while index < marks.len() {
        let (from, to) = (marks[index - 1].at, marks[index].at);
        let length_m = space.distance(from, to);
        // A little is left for rounding.
        if envelope::is_flown_straight(space, from, to, length_m * 1.001) {
            index += 1;
            continue;
        }
        let parts = (length_m * 1.002 / LONGEST_LEG_M).ceil().max(2.0);
        let between = (1..parts as u32).map(|part| space.along(from, to, f64::from(part) / parts));
        marks.splice(index..index, between.map(|at| Mark::bend(space.rounded(at))));
    }
}

/// Why one attempt failed.
enum RetryReason {
    /// The route meets parts that did not block yet; `by_height` if the ground leaves no room.
    Meets {
        parts: Vec<PartId>,
        by_height: bool,
    },
    /// A wider margin may help.
    NeedsRoom(NoRoute),
    Final(NoRoute),
}

impl RetryReason {
    fn of(rejection: Rejection, obstacles: &Obstacles) -> Self {
        let (envelope, findings): (Box<Envelope>, _) = match rejection {
            Rejection::NotClear(envelope, findings) if !findings.is_empty() => (envelope, findings),
            Rejection::Terrain(error) => return error.into(),
            other => return Self::Final(NoRoute::GaveUp(other.to_string())),
        };
        let unforeseen = |finding: &Finding| match finding.fault {
            Fault::Zone(part) if !obstacles.blocks(part) => Some(part),
            _ => None,
        };
        let parts: Vec<PartId> = findings.iter().filter_map(unforeseen).collect();
        if !parts.is_empty() {
            return Self::Meets { parts, by_height: false };
        }
        let rejected = |finding: &Finding| NoRoute::Rejected(envelope.length_m(), *finding);
        match findings.iter().find(|finding| !matches!(finding.fault, Fault::Zone(_))) {
            Some(finding) => Self::Final(rejected(finding)),
            None => Self::NeedsRoom(rejected(&findings[0])),
        }
    }
}

impl From<TerrainError> for RetryReason {
    fn from(error: TerrainError) -> Self {
        Self::Final(error.into())
    }
}

impl From<Obstruction> for RetryReason {
    fn from(obstruction: Obstruction) -> Self {
        match obstruction {
            Obstruction::Zones(parts) => Self::Meets { parts, by_height: true },
            Obstruction::Ground(at) => Self::Final(NoRoute::TooSteep(at)),
        }
    }
}

/// Whether a forbidden `part` is in the way at every height and time that the flight may use.
fn blocks_every_route(checker: &Checker, part: PartId, height_m: f64) -> bool {
    let (airspace, rules) = (checker.airspace(), checker.rules());
    if rules.depart.is_some() && !airspace.zone(part).schedule.is_always() {
        return false;
    }
    let Some(ground) = &rules.ground else { return true };
    // The geoid takes long to work out, so that is left until a route meets the part.
    let limits = [airspace.volume(part).floor, airspace.volume(part).ceiling];
    if limits.iter().any(|limit| matches!(limit, Height::AboveEllipsoid(_))) {
        return false;
    }
    let above_ground = |limit: Limit| match (limit, ground) {
        (Limit::AboveGround(metres), _) => Some(metres),
        (Limit::AboveSea(metres), Ground::Level(ground_m)) => Some(metres - ground_m),
        (Limit::AboveSea(_), Ground::Terrain(_)) => None,
    };
    let (least_m, most_m) = rules.band_m.unwrap_or((height_m, height_m));
    let (floor, ceiling) = rules.outer_limits(airspace, part);
    above_ground(floor).is_some_and(|floor_m| floor_m < least_m - 1e-6)
        && above_ground(ceiling).is_some_and(|ceiling_m| ceiling_m > most_m + 1e-6)
}
