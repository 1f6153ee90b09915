//! What every planner among fixed zones takes and gives.

use wideberth_core::{Coord, PartId, Point};

use crate::{ObstacleMap, Obstacles};

/// Why a planner has no route.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// No route exists: these parts close the way. Only the exact planner can know.
    #[error("no route exists")]
    Unreachable(Vec<PartId>),
    /// The planner stopped looking, for this reason. A route may exist.
    #[error("{0}")]
    GaveUp(String),
}

/// Finds a way between two clear positions. The checker, not the planner, has the last word on it.
pub trait Planner: Send + Sync {
    /// A polyline from `from` to `to`, both included, that is clear in `map` and stays within
    /// its bounds.
    fn find(&self, map: &ObstacleMap, from: Point, to: Point) -> Result<Vec<Point>, Failure>;

    /// Whether it stands for the best flight, so that its way may be bettered by a search in height
    /// and time. The way of any other planner is flown as it is.
    fn seeks_the_best(&self) -> bool {
        false
    }

    /// How many times its time a second on `leg` costs.
    fn cost_factor(&self, _obstacles: &Obstacles, _leg: &dyn Fn() -> [Coord; 2]) -> f64 {
        1.0
    }

    /// The waypoints from `from` to `to`, rounded as an autopilot stores them.
    ///
    /// This calls [`Self::find`] in ever wider maps until it succeeds.
    fn route(&self, obstacles: &Obstacles, from: Coord, to: Coord) -> Result<Vec<Coord>, Failure> {
        if obstacles.is_clear(from, to) {
            return Ok(vec![from, to]);
        }
        let size_m = obstacles.space().distance(from, to).max(4.0 * obstacles.margin_m);
        let attempt = |room: f64| {
            let map = ObstacleMap::around(obstacles, from, to, size_m * room);
            map.route(from, to, |from, to| self.find(&map, from, to))
        };
        attempt(0.5).or_else(|_| attempt(1.5)).or_else(|_| attempt(6.0))
    }
}
