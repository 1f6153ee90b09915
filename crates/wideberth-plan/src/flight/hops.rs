//! A flight as hops, each from a take-off to the next landing.

use wideberth_core::{Action, Airframe, Checker, Coord, Duty, Step};

use super::flat::Find;
use super::job::{Draft, Job};
use super::steps::Skeleton;
use super::trip::{End, Trip, Wanted, height_range_m};
use super::{Flight, NoRoute, Planning};
use crate::{Obstacles, Planner};

/// A flight from one take-off to the next landing.
pub(super) struct Hop<'a> {
    stops: &'a [Coord],
    duties: &'a [Duty],
    /// Where the first hop takes off.
    home: Coord,
    /// The steps before it, and the earliest and latest that they end, in seconds after departure.
    before: Vec<Step>,
    clock_s: [f64; 2],
}

impl<'a> Hop<'a> {
    pub fn first(stops: &'a [Coord], duties: &'a [Duty]) -> Self {
        Self { stops, duties, home: stops[0], before: Vec::new(), clock_s: [0.0; 2] }
    }
}

impl Planning<'_> {
    /// The flight that `planner` finds through `stops`, with one of `duties` at each unless there are
    /// none. A wing lands only at the end.
    pub fn plan_stops(
        &self,
        stops: &[Coord],
        duties: &[Duty],
        planner: &dyn Planner,
    ) -> Result<Flight, NoRoute> {
        if duties.is_empty() {
            return self.plan(stops, planner);
        }
        let heights_m = height_range_m(duties, self.cruise.height_m);
        let mut planning = Planning::between(
            self.obstacles.airspace(),
            self.checker.rules(),
            self.cruise,
            heights_m,
        );
        let mut find = |obstacles: &Obstacles, from, to| planner.route(obstacles, from, to);
        let (mut first, mut hop, mut shortest) = (0, Hop::first(stops, &[]), Vec::new());
        loop {
            let lands = |&place: &usize| duties[place].lands && self.airframe != Airframe::Wing;
            let last = (first + 1..stops.len() - 1).find(lands).unwrap_or(stops.len() - 1);
            // At a landing on the way, the photo is taken before it and the stay is on the ground.
            let mut own = duties[first..=last].to_vec();
            if first > 0 {
                own[0] = Duty { height_m: own[0].height_m, ..Duty::default() };
            }
            let stay_s = if last + 1 < stops.len() {
                std::mem::take(&mut own[last - first].hold_s).ceil()
            } else {
                0.0
            };
            let flight = planning.plan_hop(
                &Hop { stops: &stops[first..=last], duties: &own, ..hop },
                planner,
                &mut find,
            );
            let Flight { checked, shortest: way } = flight.map_err(|cause| cause.after(first))?;
            shortest.extend(way);
            if last + 1 == stops.len() {
                return Ok(Flight { checked, shortest });
            }
            let departures = checked.depart().zip(planning.checker.rules().depart);
            planning = planning.delayed(
                departures.map_or(0.0, |(own, planned)| own.duration_since(planned).as_secs_f64()),
            );
            planning.cruise.wait_s = 0.0;
            let landed = checked.envelope().legs.last().map(|leg| leg.end).unwrap_or_default();
            let mut before = checked.plan().steps.clone();
            before.extend(
                (stay_s > 0.0)
                    .then(|| Action::Wait { seconds: Some(stay_s), is_certain: true }.into()),
            );
            hop = Hop {
                before,
                clock_s: [landed.earliest_s + stay_s, landed.latest_s + stay_s],
                ..Hop::first(stops, &[])
            };
            first = last;
        }
    }

    pub(super) fn plan_hop(
        &self,
        hop: &Hop,
        planner: &dyn Planner,
        find: &mut Find,
    ) -> Result<Flight, NoRoute> {
        let (rules, &Hop { stops, duties, home, .. }) = (self.checker.rules(), hop);
        if rules.wind.speed_mps >= rules.vehicle.speed_mps {
            return Err(NoRoute::Wind);
        }
        let (pad, goal, mut direct) = (stops[0], stops[stops.len() - 1], None);
        let (starts, ends) = if self.airframe == Airframe::Wing {
            // The way without runways tells whether there is any, and on which course it arrives.
            let way = direct.insert(self.shortest_by(stops, find)?);
            (self.climb_outs(pad)?, self.approaches(way[way.len() - 2], goal)?)
        } else {
            let height_m = duties.first().and_then(|duty| duty.height_m);
            let mut start = self.lift_off(pad, height_m.unwrap_or(self.cruise.height_m))?;
            start.clock_s = [0, 1].map(|end| start.clock_s[end] + hop.clock_s[end]);
            (vec![start], vec![End { touches_down: true, ..End::over(goal) }])
        };
        let wanted = Wanted::AboveGround(self.cruise.height_m);
        let trip = Trip { stops, duties, starts, ends, wanted, home_m: self.ground_m(home)? };
        let skeleton = Skeleton::new(self, home, &hop.before, &trip)?;
        let judge = |checker: &Checker, draft: &Draft| checker.pass(skeleton.plan(draft));
        let (checked, shortest) = Job::new(self, &trip, planner, &judge).run(find)?;
        Ok(Flight { checked, shortest: direct.unwrap_or(shortest) })
    }
}

impl NoRoute {
    /// This cause for a flight that has `stops` more stops at its beginning.
    fn after(mut self, stops: usize) -> Self {
        if let Self::Blocked(place, _) | Self::Unreachable(place, _) | Self::Closed(place, _) =
            &mut self
        {
            *place += stops;
        }
        self
    }
}
