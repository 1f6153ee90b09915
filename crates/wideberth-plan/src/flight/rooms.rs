//! The room beyond the margin that each stage of a way is given, once the checker has refused it.
//!
//! A *stage* leads from one stop to the next. Each is widened alone, since room that one needs may
//! swallow another's stop.

use std::collections::BTreeSet;

use wideberth_core::{Coord, Space};

use super::{NoRoute, Planning};
use crate::Obstacles;

/// By how many turn radii a wing's margin is widened, one attempt after another.
const WING_ROOMS: [f64; 10] = [0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0];
/// After so many attempts, a fault at a stage's first stop widens the stage before it too.
const ALONE: usize = 3;
/// How often a whole way is tried again.
const MOST_ROUNDS: usize = 40;
/// A waypoint this near to a stop is that stop, in metres.
const AT_STOP_M: f64 = 0.1;

/// Where on a way something is.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    stage: usize,
    is_at_stop: bool,
}

/// The place of each of `waypoints`, which lead through `stops`.
pub(super) fn places(
    space: Space,
    stops: &[Coord],
    waypoints: impl Iterator<Item = Coord>,
) -> Vec<Place> {
    let mut stage = 0;
    let place = |at| {
        let before = stage;
        while stage + 2 < stops.len() && space.distance(at, stops[stage + 1]) < AT_STOP_M {
            stage += 1;
        }
        Place { stage, is_at_stop: stage > before }
    };
    waypoints.map(place).collect()
}

/// For each stage, how often it has been refused, and last why.
pub(super) struct Rooms {
    stages: Vec<Option<(usize, NoRoute)>>,
    rounds: usize,
}

impl Rooms {
    pub fn new(stops: &[Coord]) -> Self {
        Self { stages: vec![None; stops.len() - 1], rounds: 0 }
    }

    pub fn is_unused(&self) -> bool {
        self.rounds == 0
    }

    /// How often `stage` has been widened.
    pub fn level(&self, stage: usize) -> usize {
        self.stages[stage].as_ref().map_or(0, |(level, _)| *level)
    }

    /// Why `stage` was last widened, if it was.
    pub fn cause(&self, stage: usize) -> Option<NoRoute> {
        self.stages[stage].as_ref().map(|(_, cause)| cause.clone())
    }

    /// `obstacles` at each level from 1 to the highest in use.
    pub fn widened<'a>(
        &self,
        planning: &Planning,
        obstacles: &Obstacles<'a>,
    ) -> Vec<Obstacles<'a>> {
        let highest = (0..self.stages.len()).map(|stage| self.level(stage)).max();
        let widen = |room_m| {
            let mut wider = obstacles.clone();
            wider.margin_m += room_m;
            wider
        };
        (0..highest.unwrap_or(0)).filter_map(|it| planning.extra_room_m(it)).map(widen).collect()
    }

    /// Widens the stages of `faults`, or gives a fault for which there is no more room.
    pub fn widen(
        &mut self,
        planning: &Planning,
        faults: impl IntoIterator<Item = (Place, NoRoute)>,
    ) -> Result<(), NoRoute> {
        self.rounds += 1;
        let mut widened = BTreeSet::new();
        for (Place { stage, is_at_stop }, cause) in faults {
            let is_shared = is_at_stop && self.level(stage) >= ALONE;
            for stage in (stage - usize::from(is_shared)..=stage).filter(|&it| widened.insert(it)) {
                let level = self.level(stage);
                if self.rounds > MOST_ROUNDS || planning.extra_room_m(level).is_none() {
                    return Err(cause);
                }
                self.stages[stage] = Some((level + 1, cause.clone()));
            }
        }
        Ok(())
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
}
