//! Ways over the ground from a 2-D planner, by lazy constraint generation.
//!
//! Zones that block whatever the route are avoided from the outset, which gives the least time that
//! any flight can take. The others start to block once no height or time gets a way past them.

use std::borrow::Cow;

use wideberth_core::{Coord, Fault, Finding, Height, PartId};

use super::job::{Job, Setback, zone_of};
use super::spatial::GOOD_ENOUGH;
use super::trace::Obstruction;
use super::trip::{End, Mark, Role, Start, Wanted, Way};
use super::{NoRoute, Planning, turns};
use crate::{Failure, Obstacles};

/// By how many turn radii a wing's margin is widened, one attempt after another.
const WING_ROOMS: [f64; 10] = [0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0];

/// Finds the waypoints from one position to another among obstacles.
pub(super) type Find<'f> = dyn FnMut(&Obstacles, Coord, Coord) -> Result<Vec<Coord>, Failure> + 'f;

impl<T> Job<'_, T> {
    /// Tries the first `ends` of the trip's ends until one has a flight. Each gets up to `detours`
    /// ways round zones that some other way might pass.
    pub fn search_flat(
        &mut self,
        find: &mut Find,
        ends: usize,
        detours: usize,
    ) -> Result<(), NoRoute> {
        let (trip, mut first_refusal) = (self.trip, None);
        for &end in trip.ends.iter().take(ends) {
            for &start in &trip.starts {
                match self.search_between(start, end, find, detours) {
                    _ if self.best.is_some() => return Ok(()),
                    Err(refusal) if self.is_settled => return Err(refusal),
                    result => first_refusal = first_refusal.or(result.err()),
                }
            }
        }
        first_refusal.map_or(Ok(()), Err)
    }

    fn search_between(
        &mut self,
        start: Start,
        end: End,
        find: &mut Find,
        mut detours: usize,
    ) -> Result<(), NoRoute> {
        let (planning, trip) = (self.planning, self.trip);
        let mut obstacles = Cow::Borrowed(&planning.obstacles);
        let margin_m = obstacles.margin_m;
        // Parts that block for want of room over the ground somewhere, though perhaps not at a stop.
        let mut cramped = Vec::new();
        // Whether all that blocks so far must block every flight.
        let mut is_relaxed = true;
        // Of the refusals that more room may cure, that with the fewest faults says where it does not.
        let (mut retries, mut nearest_miss) = (0, None::<(usize, NoRoute)>);
        loop {
            wideberth_core::cancel::checkpoint();
            let is_bound = is_relaxed && retries == 0 && end.line_up.is_none();
            let marks =
                planning.marks(trip.stops, Some((&start, &end)), &obstacles, &cramped, find);
            let marks = marks.map_err(|failure| {
                let is_fixed = |part| obstacles.airspace().zone(part).schedule.is_always();
                self.is_settled = is_bound
                    || retries == 0
                        && matches!(failure, NoRoute::Blocked(_, part) if is_fixed(part));
                nearest_miss.clone().map_or(failure, |(_, refusal)| refusal)
            })?;
            if is_bound {
                self.shortest = marks.iter().map(|mark| mark.at).collect();
            }
            let way = planning.with_turns(Way { start, end, marks }, trip.wanted, &obstacles);
            let outcome = match &way {
                Ok(way) => self.realise(way, &obstacles, !is_relaxed || self.best.is_some()),
                Err(at) => Err(Setback::Final(NoRoute::NoRoomToTurn(*at))),
            };
            match way {
                Ok(way) if is_relaxed => self.guides.insert(0, way),
                way => self.guides.extend(way.ok()),
            }
            let met = match outcome {
                Ok(mut passed) => {
                    self.is_settled = is_relaxed && passed.lost_s <= GOOD_ENOUGH * passed.cost_s;
                    let awaited = std::mem::take(&mut passed.awaited);
                    self.offer(passed);
                    if self.is_settled || awaited.is_empty() {
                        return Ok(());
                    }
                    Ok(awaited)
                }
                Err(Setback::Obstructed(Obstruction::Ground(at))) => {
                    return Err(NoRoute::TooSteep(at));
                }
                Err(Setback::Obstructed(Obstruction::Zones(parts))) => {
                    let has_room = |part: &&PartId| {
                        self.sky.layer(**part).is_some_and(|it| it.open_sides() != [false; 2])
                    };
                    cramped.extend(parts.iter().filter(has_room).filter(|_| self.sky.has_band()));
                    Ok(parts)
                }
                Err(Setback::Faults(envelope, findings)) => {
                    let unforeseen: Vec<_> = findings
                        .iter()
                        .filter_map(zone_of)
                        .filter(|&part| !obstacles.blocks(part))
                        .collect();
                    let rejected =
                        |finding: &Finding| NoRoute::Rejected(envelope.length_m(), *finding);
                    match findings.iter().find(|finding| zone_of(finding).is_none()) {
                        _ if !unforeseen.is_empty() => Ok(unforeseen),
                        Some(finding) => {
                            self.is_settled = matches!(finding.fault, Fault::OutOfHours(_));
                            return Err(rejected(finding));
                        }
                        None => Err((findings.len(), rejected(&findings[0]))),
                    }
                }
                Err(Setback::Final(refusal @ NoRoute::NoRoomToTurn(_))) => {
                    Err((usize::MAX, refusal))
                }
                Err(Setback::Final(refusal)) => {
                    self.is_settled = is_relaxed;
                    return Err(refusal);
                }
            };
            match met {
                Ok(mut parts) => {
                    if parts.iter().any(|&part| is_relaxed && self.sky.is_solid(part)) {
                        parts.retain(|&part| self.sky.is_solid(part));
                    } else if detours == 0 {
                        return Err(NoRoute::Closed(0, parts));
                    } else {
                        (is_relaxed, detours) = (false, detours - 1);
                    }
                    parts.into_iter().for_each(|part| obstacles.to_mut().block(part));
                }
                Err(miss) => {
                    let nearer = nearest_miss.take().filter(|nearest| nearest.0 <= miss.0);
                    let (_, refusal) = nearest_miss.insert(nearer.unwrap_or(miss));
                    let room_m = planning.extra_room_m(retries).ok_or_else(|| refusal.clone())?;
                    obstacles.to_mut().margin_m = margin_m + room_m;
                    retries += 1;
                }
            }
        }
    }
}

impl Planning<'_> {
    /// How much to widen the margin when a route has been refused `retries` times before.
    pub(super) fn extra_room_m(&self, retries: usize) -> Option<f64> {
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

    /// The way over the ground through all stops, which leaves and arrives by `ends` if there are any.
    pub(super) fn marks(
        &self,
        stops: &[Coord],
        ends: Option<(&Start, &End)>,
        obstacles: &Obstacles,
        cramped: &[PartId],
        find: &mut Find,
    ) -> Result<Vec<Mark>, NoRoute> {
        self.require_clear(stops, obstacles, cramped)?;
        let mut marks = Vec::with_capacity(16);
        marks.push(Mark::stop(ends.map_or(stops[0], |(start, _)| start.at)));
        let approach = ends.map(|(_, end)| end).filter(|end| end.line_up.is_some());
        for (place, &stop) in stops[1..].iter().enumerate() {
            let approach = approach.filter(|_| place + 2 == stops.len());
            let (from, to) = (marks[marks.len() - 1].at, approach.map_or(stop, End::entry));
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
        marks.extend(approach.map(|end| Mark::stop(end.at)));
        if let [only] = marks[..] {
            marks.push(only);
        }
        Ok(marks)
    }

    /// `way` with room for the turns of a wing, or a place at which there is none. Its loops keep
    /// clear of `wider` obstacles where they can.
    fn with_turns(&self, mut way: Way, wanted: Wanted, wider: &Obstacles) -> Result<Way, Coord> {
        if !self.airframe.has_wings() {
            return Ok(way);
        }
        // The corner at which a mission's leg begins is the user's own, however sharp.
        let runway = way.start.came_from.filter(|_| matches!(wanted, Wanted::AboveGround(_)));
        way.marks.splice(..0, runway.map(Mark::stop));
        way.marks =
            turns::fit(way.marks, &[wider, &self.obstacles], self.checker.rules().turn_radius_m())?;
        way.marks.drain(..usize::from(runway.is_some()));
        Ok(way)
    }
}
