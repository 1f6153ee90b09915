//! From stops to a checked route: the way over the ground, the turns, the heights and the times.
//!
//! Zones that block whatever the route are avoided from the outset. The others, which depend on
//! the ground or the hour, start to block once a route is found to meet them.

mod profile;
#[cfg(test)]
mod tests;
mod turns;

use std::borrow::Cow;

use wideberth_core::terrain::TerrainError;
use wideberth_core::{
    Airspace, CheckedRoute, Checker, Coord, Fault, Finding, Ground, Height, Limit, PartId,
    Rejection, Route, Rules, Space, Waypoint,
};

use crate::{Failure, Obstacles, Planner};
use profile::Obstruction;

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

/// A position on the way, and whether the user asked for it.
#[derive(Clone, Copy)]
struct Mark {
    at: Coord,
    is_stop: bool,
}

/// Plans flights at one height under one set of rules.
pub struct Planning<'a> {
    checker: Checker<'a>,
    obstacles: Obstacles<'a>,
    height_m: f64,
}

impl<'a> Planning<'a> {
    /// Planning for flights at `height_m`: above the ground where the rules have a height band,
    /// else above the take-off point.
    pub fn new(airspace: &'a Airspace, rules: &Rules, height_m: f64) -> Self {
        let checker = Checker::new(airspace, rules);
        // Waypoints that are added for height get rounded too.
        let rounded_twice = rules.band_m.is_some() && airspace.space() == Space::Geographic;
        let margin_m = rules.margin_m + if rounded_twice { 0.01 } else { 0.0 };
        let mut obstacles = Obstacles::new(airspace, margin_m, |part| {
            checker.forbids(part)
                && (airspace.is_inclusion(part) || blocks_every_route(&checker, part, height_m))
        });
        if rules.wind.speed_mps < rules.vehicle.speed_mps {
            obstacles.wind = rules.wind.velocity() / rules.vehicle.speed_mps;
        }
        Self { checker, obstacles, height_m }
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
    pub fn plan(&self, stops: &[Coord], planner: &dyn Planner) -> Result<CheckedRoute, NoRoute> {
        self.plan_with(stops, |obstacles, from, to| planner.route(obstacles, from, to))
    }

    /// Like [`Self::plan`], with `find` for each pair of stops. Its first call gets
    /// [`Self::obstacles`] itself.
    pub fn plan_with(
        &self,
        stops: &[Coord],
        mut find: impl FnMut(&Obstacles, Coord, Coord) -> Result<Vec<Coord>, Failure>,
    ) -> Result<CheckedRoute, NoRoute> {
        let rules = self.checker.rules();
        if rules.wind.speed_mps >= rules.vehicle.speed_mps {
            return Err(NoRoute::Wind);
        }
        let mut obstacles = Cow::Borrowed(&self.obstacles);
        // Parts that block for want of room over the ground somewhere, though perhaps not at a stop.
        let mut cramped = Vec::new();
        let mut retry = 0;
        let mut first_refusal = None;
        loop {
            let marks = self.marks(stops, &obstacles, &cramped, &mut find);
            let marks = marks.map_err(|failure| first_refusal.clone().unwrap_or(failure))?;
            let refusal = match self.attempt(marks, &obstacles, retry) {
                Ok(route) => return Ok(route),
                Err(Setback::Final(failure)) => return Err(failure),
                Err(Setback::NeedsRoom(refusal)) => refusal,
                Err(Setback::Meets { parts, by_height }) => {
                    parts.iter().for_each(|&part| obstacles.to_mut().block(part));
                    cramped.extend(parts.into_iter().filter(|_| by_height));
                    continue;
                }
            };
            let refusal = first_refusal.get_or_insert(refusal);
            let room_m = self.extra_room_m(retry).ok_or_else(|| refusal.clone())?;
            obstacles.to_mut().margin_m = self.obstacles.margin_m + room_m;
            retry += 1;
        }
    }

    /// How much to widen the margin when a route has been refused `retry` times before.
    fn extra_room_m(&self, retry: usize) -> Option<f64> {
        let rules = self.checker.rules();
        if rules.vehicle.is_fixed_wing() {
            let shares = [0.01, 0.03, 0.06, 0.12, 0.25, 0.5, 0.75, 1.0, 1.5];
            return shares.get(retry).map(|share| share * rules.turn_radius_m());
        }
        let first_m = 50.0 * wideberth_core::tolerance_m(self.obstacles.space());
        [first_m, 0.5, 5.0].get(retry).copied()
    }

    /// The way over the ground through all stops.
    fn marks(
        &self,
        stops: &[Coord],
        obstacles: &Obstacles,
        cramped: &[PartId],
        find: &mut impl FnMut(&Obstacles, Coord, Coord) -> Result<Vec<Coord>, Failure>,
    ) -> Result<Vec<Mark>, NoRoute> {
        let (airspace, margin_m) = (obstacles.airspace(), self.checker.rules().margin_m);
        for (place, &stop) in stops.iter().enumerate() {
            let spans = airspace.spans(stop, stop, margin_m, |part| obstacles.blocks(part));
            let is_pad = place == 0 || place + 1 == stops.len();
            let blocks_pad = |part| is_pad && airspace.volume(part).floor == Height::GROUND;
            // The zone that the stop is in says more than one that it is near.
            let parts = || spans.iter().map(|span| span.part);
            match parts()
                .max_by_key(|&part| (!cramped.contains(&part), airspace.forbids(part, stop)))
            {
                Some(part) if cramped.contains(&part) && !blocks_pad(part) => {
                    return Err(NoRoute::Closed(place.saturating_sub(1), vec![part]));
                }
                Some(part) => return Err(NoRoute::Blocked(place, part)),
                None => {}
            }
        }
        let mut marks = Vec::with_capacity(16);
        marks.extend(stops.first().map(|&at| Mark { at, is_stop: true }));
        for (place, pair) in stops.windows(2).enumerate().filter(|(_, pair)| pair[0] != pair[1]) {
            let way = find(obstacles, pair[0], pair[1]).map_err(|failure| match failure {
                Failure::GaveUp(reason) => NoRoute::GaveUp(reason),
                Failure::Unreachable(parts)
                    if parts.iter().all(|&part| self.obstacles.blocks(part)) =>
                {
                    NoRoute::Unreachable(place, parts)
                }
                Failure::Unreachable(parts) => NoRoute::Closed(place, parts),
            })?;
            let bends = way.get(1..way.len().saturating_sub(1)).unwrap_or_default();
            marks.extend(bends.iter().map(|&at| Mark { at, is_stop: false }));
            marks.push(Mark { at: pair[1], is_stop: true });
        }
        if let [only] = marks[..] {
            marks.push(only);
        }
        Ok(marks)
    }

    /// Adds turns, heights and times to `marks`, and has the result checked.
    fn attempt(
        &self,
        mut marks: Vec<Mark>,
        obstacles: &Obstacles,
        retry: usize,
    ) -> Result<CheckedRoute, Setback> {
        let rules = self.checker.rules();
        if rules.vehicle.is_fixed_wing() {
            marks = turns::fit(marks, &self.obstacles, rules.turn_radius_m())
                .map_err(|stop| Setback::NeedsRoom(NoRoute::NoRoomToTurn(stop)))?;
        }
        let home = marks.first().map(|mark| mark.at).unwrap_or_default();
        let home_m = rules.ground.as_ref().map(|ground| ground.height(home)).transpose();
        let home_m = home_m.map_err(|error| Setback::Final(error.into()))?;
        let route = if rules.band_m.is_some() {
            let cushion_m = 1.5 * retry as f64;
            let fixes =
                profile::heights(&self.checker, obstacles, &marks, self.height_m, cushion_m);
            let fixes = fixes.map_err(|obstruction| match obstruction {
                Obstruction::Zones(parts) => Setback::Meets { parts, by_height: true },
                Obstruction::Ground(at) => Setback::Final(NoRoute::TooSteep(at)),
                Obstruction::Unknown(error) => Setback::Final(error.into()),
            })?;
            let above_home =
                |amsl_m: f64| ((amsl_m - home_m.unwrap_or(0.0)) * 100.0).round() / 100.0;
            self.timed(fixes.into_iter().map(|(at, amsl_m)| (at, above_home(amsl_m))), home_m)
        } else {
            self.timed(marks.iter().map(|mark| (mark.at, self.height_m)), home_m)
        };
        let findings = match self.checker.pass(route) {
            Ok(route) => return Ok(route),
            Err(Rejection::Terrain(error)) => return Err(Setback::Final(error.into())),
            Err(Rejection::Findings(findings)) => findings,
        };
        let unforeseen = |finding: &Finding| match finding.fault {
            Fault::Zone(part) if !obstacles.blocks(part) => Some(part),
            _ => None,
        };
        let parts: Vec<PartId> = findings.iter().filter_map(unforeseen).collect();
        if !parts.is_empty() {
            return Err(Setback::Meets { parts, by_height: false });
        }
        let length_m =
            marks.windows(2).map(|pair| obstacles.space().distance(pair[0].at, pair[1].at)).sum();
        match findings.iter().find(|finding| matches!(finding.fault, Fault::TooLong(_))) {
            Some(&too_long) => Err(Setback::Final(NoRoute::Rejected(length_m, too_long))),
            None => Err(Setback::NeedsRoom(NoRoute::Rejected(length_m, findings[0]))),
        }
    }

    /// The route through positions with their heights above the take-off point.
    fn timed(&self, fixes: impl Iterator<Item = (Coord, f64)>, home_m: Option<f64>) -> Route {
        let (space, Rules { vehicle, wind, .. }) = (self.obstacles.space(), self.checker.rules());
        let mut waypoints: Vec<Waypoint> = Vec::with_capacity(fixes.size_hint().0);
        for (at, height_m) in fixes {
            let (mut time_s, mut speed_mps) = (0.0, None);
            if let Some(last) = waypoints.last() {
                let cruise_s = space.distance(last.at, at)
                    / wind.ground_speed_mps(vehicle.speed_mps, space, last.at, at);
                let climb_s = vehicle.climb_time_s(height_m - last.height_m);
                time_s = last.time_s + cruise_s.max(climb_s);
                speed_mps = (climb_s > cruise_s && !vehicle.is_fixed_wing())
                    .then(|| (vehicle.speed_mps * cruise_s / climb_s).max(0.1));
            }
            let amsl_m = home_m.map(|home_m| home_m + height_m);
            waypoints.push(Waypoint { at, height_m, amsl_m, time_s, speed_mps });
        }
        Route { space, waypoints, speed_mps: vehicle.speed_mps }
    }
}

/// Why one attempt failed.
enum Setback {
    /// The route meets parts that did not block yet; `by_height` if the ground leaves no room.
    Meets {
        parts: Vec<PartId>,
        by_height: bool,
    },
    /// A wider margin may help.
    NeedsRoom(NoRoute),
    Final(NoRoute),
}

/// Whether a forbidden `part` is in the way at every height and time that the flight may use.
fn blocks_every_route(checker: &Checker, part: PartId, height_m: f64) -> bool {
    let (airspace, rules) = (checker.airspace(), checker.rules());
    if rules.depart.is_some() && !airspace.zone(part).schedule.is_always() {
        return false;
    }
    let Some(ground) = &rules.ground else { return true };
    let above_ground = |limit: Limit| match (limit, ground) {
        (Limit::AboveGround(metres), _) => Some(metres),
        (Limit::AboveSea(metres), Ground::Level(ground_m)) => Some(metres - ground_m),
        (Limit::AboveSea(_), Ground::Terrain(_)) => None,
    };
    let (least_m, most_m) = rules.band_m.unwrap_or((height_m, height_m));
    let (floor, ceiling) = rules.outer_limits(airspace.volume(part));
    above_ground(floor).is_some_and(|floor_m| floor_m < least_m - 1e-6)
        && above_ground(ceiling).is_some_and(|ceiling_m| ceiling_m > most_m + 1e-6)
}
