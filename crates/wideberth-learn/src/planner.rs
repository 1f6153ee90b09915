//! The grid methods as planners among real zones: rasterise, learn, straighten.
//!
//! A coarse grid over an ever wider map finds some route. Any shorter one lies in the ellipse
//! that this route's length gives, so a fine grid over just that ellipse is learned next.

use std::path::Path;

use wideberth_core::{Coord, Point};
use wideberth_plan::shorten::pull_taut;
use wideberth_plan::{Failure, ObstacleMap, Obstacles, Planner};

use crate::grid::{GridFlight, GridPath, Moves, Raster};
use crate::learner::trial_seed;
use crate::{GridMethod, Learner, Navigator, Recipe, Result};

/// The room round the start and the goal in each attempt, as multiples of their distance.
const ROOMS: [f64; 7] = [0.5, 1.5, 4.0, 12.0, 40.0, 150.0, 600.0];

/// So many of the nearest rooms are tried again on the fine grid before giving up.
const FINE_ROOMS: usize = 3;

/// A learner gives up on a grid after this many steps.
const MAX_STEPS: u64 = 60_000_000;

/// A grid method as a planner. It never says that no route exists, only that it gave up.
///
/// ```
/// # use wideberth_core::{Airspace, Coord, Outline, Restriction, Space, Zone};
/// # use wideberth_learn::{GridMethod, GridPlanner};
/// # use wideberth_plan::{Obstacles, Planner};
/// let disc = Outline::Circle { centre: Coord::new(500.0, 0.0), radius_m: 100.0 };
/// let zone = Zone::new("disc", Restriction::Prohibited, disc);
/// let airspace = Airspace::new(Space::Planar, vec![zone])?;
/// let obstacles = Obstacles::all(&airspace, 10.0);
/// let planner = GridPlanner::new(GridMethod::PrioritisedSweeping, 0, None)?;
/// let route = planner.route(&obstacles, Coord::new(0.0, 0.0), Coord::new(1000.0, 0.0))?;
/// assert!(route.len() > 2 && route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct GridPlanner {
    method: GridMethod,
    seed: u64,
    navigator: Option<Navigator>,
}

/// A learner's route among real zones, before and after it is pulled taut.
#[derive(Clone, Debug)]
pub struct LearnedRoute {
    /// Every cell that the learner passed, loops included.
    pub raw: Vec<Coord>,
    /// The route to fly.
    pub taut: Vec<Coord>,
}

impl GridPlanner {
    /// `model` is a file or folder from training a network, in place of the shipped one.
    pub fn new(method: GridMethod, seed: u64, model: Option<&Path>) -> Result<Self> {
        let opens_model = method.is_navigator() || model.is_some();
        let navigator = opens_model.then(|| Navigator::open(method, model)).transpose()?;
        let method = navigator.as_ref().map_or(method, Navigator::method);
        Ok(Self { method, seed, navigator })
    }

    /// The method that plans. A model may make it another than was asked for.
    pub fn method(&self) -> GridMethod {
        self.method
    }

    /// The cells along a side of the coarse grid and of the fine one.
    fn sides(&self) -> [usize; 2] {
        match self.method {
            GridMethod::RandomWalk => [30, 60],
            _ if self.navigator.is_some() => [80, 160],
            _ => [80, 200],
        }
    }

    fn gave_up(&self) -> Failure {
        Failure::GaveUp(format!("{} did not reach the goal on any of its grids", self.method))
    }

    /// The points of the learner's own route over `raster`, and that route pulled taut.
    fn learn(
        &self,
        map: &ObstacleMap,
        raster: Raster,
        [from, to]: [Point; 2],
    ) -> Found<[Vec<Point>; 2]> {
        let moves = if self.navigator.is_some() { Moves::Four } else { Moves::Sixteen };
        let (grid, points) = raster.grid(map, from, to, moves).map_err(|_| self.gave_up())?;
        let path = match &self.navigator {
            Some(navigator) => {
                let mut flight = GridFlight::new(grid.into());
                flight.max_steps = flight.grid().states() / 2;
                navigator.steer(&mut flight);
                flight.path
            }
            None => {
                let seed = trial_seed(self.seed, 0);
                let learner = Learner::new(grid, self.method, Recipe::Default, seed, None);
                let mut learner = learner.map_err(|_| self.gave_up())?;
                while !learner.is_done() && learner.effort().steps < MAX_STEPS {
                    wideberth_core::cancel::checkpoint();
                    learner.advance();
                }
                learner.route()
            }
        };
        if !path.arrived {
            return Err(self.gave_up());
        }
        let points_of = |path: &GridPath| {
            let cells = path.states.iter().map(|&state| points[state as usize]);
            Vec::from_iter([from].into_iter().chain(cells).chain([to]))
        };
        let taut = pull_taut(points_of(&path.without_loops()), |a, b| map.is_clear(a, b));
        Ok([points_of(&path), taut])
    }

    /// The shortest route that any grid gave, with the learner's own route over that grid.
    pub fn learned_route(
        &self,
        obstacles: &Obstacles,
        from: Coord,
        to: Coord,
    ) -> Found<LearnedRoute> {
        if obstacles.is_clear(from, to) {
            return Ok(LearnedRoute { raw: vec![from, to], taut: vec![from, to] });
        }
        let space = obstacles.space();
        let distance = space.distance(from, to);
        let [coarse, fine] = self.sides();
        let learn_within = |room_m: f64, raster: &dyn Fn(&ObstacleMap, [Point; 2]) -> Raster| {
            let map = ObstacleMap::around(obstacles, from, to, room_m);
            let mut raw = vec![from];
            let find = |from, to| {
                let [cells, taut] = self.learn(&map, raster(&map, [from, to]), [from, to])?;
                raw.extend(cells.into_iter().map(|point| map.projection().unproject(point)));
                Ok(taut)
            };
            let taut = map.route(from, to, find).ok()?;
            raw.push(to);
            // The legs that join the stops to a wide map have not been tested yet.
            let is_clear = taut.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1]));
            is_clear.then_some(LearnedRoute { raw, taut })
        };
        let attempt = |(room, side): (f64, usize)| {
            let room_m = room * distance.max(4.0 * obstacles.margin_m);
            learn_within(room_m, &|map, _| Raster::of(map, side))
        };
        let again = ROOMS.map(|room| (room, fine)).into_iter().take(FINE_ROOMS);
        let mut attempts = ROOMS.map(|room| (room, coarse)).into_iter().chain(again);
        let mut route = attempts.find_map(attempt).ok_or_else(|| self.gave_up())?;

        // A route this close to the straight line has too little left to gain.
        for (side, good_enough) in [(fine * 2 / 3, 1.005), (fine, 1.02), (fine * 3 / 2, 1.05)] {
            let length = space.length(&route.taut);
            if length <= distance * good_enough {
                break;
            }
            let ellipse_width = |foci: f64| (length * length - foci * foci).max(0.0).sqrt();
            let shorter = learn_within(1.1 * ellipse_width(distance) / 2.0, &|_, [from, to]| {
                let extent = [length, ellipse_width(from.distance(to))].map(|span| span * 1.05);
                Raster::over(from.lerp(to, 0.5), to - from, extent, side)
            });
            route = shorter.filter(|other| space.length(&other.taut) < length).unwrap_or(route);
        }
        Ok(route)
    }
}

type Found<T> = std::result::Result<T, Failure>;

impl Planner for GridPlanner {
    fn find(&self, map: &ObstacleMap, from: Point, to: Point) -> Found<Vec<Point>> {
        self.learn(map, Raster::of(map, self.sides()[1]), [from, to]).map(|[_, taut]| taut)
    }

    fn route(&self, obstacles: &Obstacles, from: Coord, to: Coord) -> Found<Vec<Coord>> {
        self.learned_route(obstacles, from, to).map(|route| route.taut)
    }
}

#[cfg(test)]
mod tests;
