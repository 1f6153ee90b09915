//! Ways over the ground from a 2-D planner, by lazy constraint generation.
//!
//! Zones that block whatever the route are avoided from the outset, which gives the least time that
//! any flight can take. The others start to block once no height or time gets a way past them.

use std::borrow::Cow;

use wideberth_core::{Coord, Fault, Finding, Height, PartId};

use super::job::{Job, Setback, zone_of};
use super::rooms::{Rooms, places};
use super::spatial::GOOD_ENOUGH;
use super::trace::Obstruction;
use super::trip::{End, Mark, Role, Start, Wanted, Way};
use super::{NoRoute, Planning, turns};
use crate::{Failure, Obstacles};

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
        let space = obstacles.space();
        // Parts that block for want of room over the ground somewhere, though perhaps not at a stop.
        let mut cramped = Vec::new();
        // Whether all that blocks so far must block every flight.
        let mut is_relaxed = true;
        let mut rooms = Rooms::new(trip.stops);
        loop {
            wideberth_core::cancel::checkpoint();
            let is_bound = is_relaxed && rooms.is_unused() && end.line_up.is_none();
            let widened = rooms.widened(planning, &obstacles);
            let levels: Vec<&Obstacles> = [&*obstacles].into_iter().chain(&widened).collect();
            let ends = Some((&start, &end));
            let marks = planning.marks(trip.stops, ends, (&levels, &rooms), &cramped, find);
            let marks = marks.inspect_err(|failure| {
                let is_fixed = |part| obstacles.airspace().zone(part).schedule.is_always();
                self.is_settled = is_bound
                    || rooms.is_unused()
                        && matches!(failure, NoRoute::Blocked(_, part) if is_fixed(*part));
            })?;
            if is_bound {
                self.shortest = marks.iter().map(|mark| mark.at).collect();
            }
            let unturned: Vec<Coord> = marks.iter().map(|mark| mark.at).collect();
            let way = planning.with_turns(Way { start, end, marks }, trip.wanted, &widened);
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
                        None => {
                            let starts = envelope.legs.iter().map(|leg| leg.from.at);
                            let places = places(space, trip.stops, starts);
                            Err(findings.iter().map(|it| (places[it.leg], rejected(it))).collect())
                        }
                    }
                }
                Err(Setback::Final(refusal @ NoRoute::NoRoomToTurn(at))) => {
                    let places = places(space, trip.stops, unturned.iter().copied());
                    let apart_m = unturned.iter().map(|&mark| space.distance(mark, at));
                    let nearest = apart_m.zip(places).min_by(|a, b| a.0.total_cmp(&b.0));
                    Err(vec![(nearest.unwrap_or_default().1, refusal)])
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
                Err(faults) => rooms.widen(planning, faults)?,
            }
        }
    }
}

impl Planning<'_> {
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
    /// Each stage keeps clear of that one of `levels` to which its room has been widened.
    pub(super) fn marks(
        &self,
        stops: &[Coord],
        ends: Option<(&Start, &End)>,
        (levels, rooms): (&[&Obstacles], &Rooms),
        cramped: &[PartId],
        find: &mut Find,
    ) -> Result<Vec<Mark>, NoRoute> {
        self.require_clear(stops, levels[0], cramped)?;
        let mut marks = Vec::with_capacity(16);
        marks.push(Mark::stop(ends.map_or(stops[0], |(start, _)| start.at)));
        let approach = ends.map(|(_, end)| end).filter(|end| end.line_up.is_some());
        for (place, &stop) in stops[1..].iter().enumerate() {
            let approach = approach.filter(|_| place + 2 == stops.len());
            let (from, to) = (marks[marks.len() - 1].at, approach.map_or(stop, End::entry));
            if from == to {
                continue;
            }
            let (obstacles, widened_for) = (levels[rooms.level(place)], rooms.cause(place));
            let is_blocked = |at| !obstacles.is_clear(at, at);
            if let Some(cause) = widened_for.clone().filter(|_| is_blocked(from) || is_blocked(to))
            {
                return Err(cause);
            } else if approach.is_some() && is_blocked(to) {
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
            });
            let way = way.map_err(|refusal| widened_for.unwrap_or(refusal))?;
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
    /// clear of the last of the `widened` obstacles that they can.
    fn with_turns(
        &self,
        mut way: Way,
        wanted: Wanted,
        widened: &[Obstacles],
    ) -> Result<Way, Coord> {
        if !self.airframe.has_wings() {
            return Ok(way);
        }
        // The corner at which a mission's leg begins is the user's own, however sharp.
        let runway = way.start.came_from.filter(|_| matches!(wanted, Wanted::AboveGround(_)));
        way.marks.splice(..0, runway.map(Mark::stop));
        let choices: Vec<&Obstacles> = widened.iter().rev().chain([&self.obstacles]).collect();
        way.marks = turns::fit(way.marks, &choices, self.checker.rules().turn_radius_m())?;
        way.marks.drain(..usize::from(runway.is_some()));
        Ok(way)
    }
}
