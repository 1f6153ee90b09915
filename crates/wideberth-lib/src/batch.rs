//! Many flights in one airspace, on all threads.

use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use wideberth_core::Coord;
use wideberth_plan::{Obstacles, exact};

use crate::{Error, Problem, Status};

/// A start and a goal.
pub type Query = (Coord, Coord);

/// What became of one query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    /// The checked route's length in metres, or why there is none.
    pub length_m: Result<f64, Status>,
    /// The time spent searching, without the shared preparation and the checker.
    pub search: Duration,
}

impl Answer {
    /// `ok`, or the kind of failure.
    pub fn status(&self) -> &'static str {
        self.length_m.map_or_else(Into::into, |_| "ok")
    }
}

impl Problem<'_> {
    /// Plans and checks every query on rayon's threads. A bad query fails alone.
    pub fn batch(&self, queries: &[Query]) -> Result<Vec<Answer>, Error> {
        self.batch_part(queries, 0..queries.len())
    }

    /// Exactly what [`Self::batch`] answers for the `part` of `queries`, so that several machines
    /// can share one table.
    pub fn batch_part(&self, queries: &[Query], part: Range<usize>) -> Result<Vec<Answer>, Error> {
        self.require_height_in_band()?;
        let shared = self.planning.obstacles();
        if self.weighted.is_some() || self.plugged.is_some() {
            let alone = |&query| {
                self.answer(query, |obstacles, from, to| self.planner().route(obstacles, from, to))
            };
            return Ok(queries[part].par_iter().map(alone).collect());
        }
        Ok(exact::batch(shared, queries, part, |worker, place| {
            self.answer(queries[place], |obstacles, from, to| {
                match std::ptr::addr_eq(obstacles, shared) {
                    true => worker.route(from, to),
                    false => self.planner().route(obstacles, from, to),
                }
            })
        }))
    }

    fn answer(
        &self,
        (from, to): Query,
        mut find: impl FnMut(&Obstacles, Coord, Coord) -> Result<Vec<Coord>, wideberth_plan::Failure>,
    ) -> Answer {
        let mut search = Duration::ZERO;
        let timed = |obstacles: &Obstacles, from, to| {
            let started = Instant::now();
            let found = find(obstacles, from, to);
            search += started.elapsed();
            found
        };
        let route = (self.itinerary(&[from, to]).map_err(|_| Status::BadInput)).and_then(|stops| {
            self.planning
                .plan_with(&stops, self.planner(), timed)
                .map_err(|cause| Status::of(&cause, &[0, 1, 0], 1))
        });
        Answer { length_m: route.map(|flight| flight.checked.envelope().length_m()), search }
    }
}
