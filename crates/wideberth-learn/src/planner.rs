//! The grid methods as planners among real zones: rasterise, learn, straighten.
//!
//! A coarse grid over an ever wider map finds some route. Any shorter one lies in the ellipse
//! that this route's length gives, so a fine grid over just that ellipse is learned next.

use std::path::Path;

use wideberth_core::{Coord, Point};
use wideberth_plan::shorten::pull_taut;
use wideberth_plan::{Failure, ObstacleMap, Obstacles, Planner};

use crate::error::require;
use crate::grid::{Moves, Raster};
use crate::learner::trial_seed;
use crate::{Error, GridMethod, Learner, LearningMethod, LocalModel, Recipe, Result};

/// The room round the start and the goal in each attempt, as multiples of their distance.
const ROOMS: [f64; 7] = [0.5, 1.5, 4.0, 12.0, 40.0, 150.0, 600.0];

/// So many of the nearest rooms are tried again on the fine grid before giving up.
const FINE_ROOMS: usize = 3;

/// A learner gives up on a grid after this many steps.
const MAX_STEPS: u64 = 60_000_000;

/// The names that [`planner`] takes.
pub const PLANNERS: &[&str] = <GridMethod as strum::VariantNames>::VARIANTS;

/// The grid method called `name` as a planner. It never says that no route exists, only that it
/// gave up. `model` is a file or folder from training `dqn-local`, in place of the shipped one.
///
/// ```
/// # use wideberth_core::{Airspace, Coord, Outline, Restriction, Space, Zone};
/// # use wideberth_plan::Obstacles;
/// let disc = Outline::Circle { centre: Coord::new(500.0, 0.0), radius_m: 100.0 };
/// let zone = Zone::new("disc", Restriction::Prohibited, disc);
/// let airspace = Airspace::new(Space::Planar, vec![zone])?;
/// let obstacles = Obstacles::all(&airspace, 10.0);
/// let planner = wideberth_learn::planner("q-learning", 0, None)?;
/// let route = planner.route(&obstacles, Coord::new(0.0, 0.0), Coord::new(1000.0, 0.0))?;
/// assert!(route.len() > 2 && route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn planner(name: &str, seed: u64, model: Option<&Path>) -> Result<Box<dyn Planner>> {
    let method = name.parse()?;
    let network = (method == GridMethod::DqnLocal).then(|| LocalModel::open(model)).transpose()?;
    let unsupported = || Error::Unsupported(LearningMethod::Grid(method), "model".into());
    require(model.is_none() || network.is_some(), unsupported)?;
    Ok(Box::new(GridPlanner { method, seed, network }))
}

struct GridPlanner {
    method: GridMethod,
    seed: u64,
    network: Option<LocalModel>,
}

impl GridPlanner {
    /// The cells along a side of the coarse grid and of the fine one.
    fn sides(&self) -> [usize; 2] {
        match self.method {
            GridMethod::RandomWalk => [30, 60],
            GridMethod::DqnLocal => [80, 160],
            _ => [80, 200],
        }
    }

    fn gave_up(&self) -> Failure {
        Failure::GaveUp(format!("{} did not reach the goal on any of its grids", self.method))
    }

    fn learn(&self, map: &ObstacleMap, raster: Raster, [from, to]: [Point; 2]) -> Found<Point> {
        let moves = if self.network.is_some() { Moves::Four } else { Moves::Sixteen };
        let (grid, points) = raster.grid(map, from, to, moves).map_err(|_| self.gave_up())?;
        let path = match &self.network {
            Some(network) => network.fly_within(&grid, grid.states() / 2).without_loops(),
            None => {
                let seed = trial_seed(self.seed, 0);
                let learner = Learner::new(grid, self.method, Recipe::Default, seed, None);
                let mut learner = learner.map_err(|_| self.gave_up())?;
                while !learner.is_done() && learner.effort().steps < MAX_STEPS {
                    learner.advance();
                }
                learner.route()
            }
        };
        if !path.arrived {
            return Err(self.gave_up());
        }
        let cells = path.states.iter().map(|&state| points[state as usize]);
        let points: Vec<Point> = [from].into_iter().chain(cells).chain([to]).collect();
        Ok(pull_taut(points, |a, b| map.is_clear(a, b)))
    }
}

type Found<T> = std::result::Result<Vec<T>, Failure>;

impl Planner for GridPlanner {
    fn find(&self, map: &ObstacleMap, from: Point, to: Point) -> Found<Point> {
        self.learn(map, Raster::of(map, self.sides()[1]), [from, to])
    }

    fn route(&self, obstacles: &Obstacles, from: Coord, to: Coord) -> Found<Coord> {
        if obstacles.is_clear(from, to) {
            return Ok(vec![from, to]);
        }
        let space = obstacles.space();
        let distance = space.distance(from, to);
        let [coarse, fine] = self.sides();
        let learn_within = |room_m: f64, raster: &dyn Fn(&ObstacleMap, [Point; 2]) -> Raster| {
            let map = ObstacleMap::around(obstacles, from, to, room_m);
            let find = |from, to| self.learn(&map, raster(&map, [from, to]), [from, to]);
            // The legs that join the stops to a wide map have not been tested yet.
            let is_clear = |leg: &[Coord]| obstacles.is_clear(leg[0], leg[1]);
            map.route(from, to, find).ok().filter(|route| route.windows(2).all(is_clear))
        };
        let attempt = |(room, side): (f64, usize)| {
            let room_m = room * distance.max(4.0 * obstacles.margin_m);
            learn_within(room_m, &|map, _| Raster::of(map, side))
        };
        let again = ROOMS.map(|room| (room, fine)).into_iter().take(FINE_ROOMS);
        let mut attempts = ROOMS.map(|room| (room, coarse)).into_iter().chain(again);
        let mut route = attempts.find_map(attempt).ok_or_else(|| self.gave_up())?;

        let length_of = |route: &[Coord]| -> f64 {
            route.windows(2).map(|leg| space.distance(leg[0], leg[1])).sum()
        };
        // A route this close to the straight line has too little left to gain.
        for (side, good_enough) in [(fine * 2 / 3, 1.005), (fine, 1.02), (fine * 3 / 2, 1.05)] {
            let length = length_of(&route);
            if length <= distance * good_enough {
                break;
            }
            let ellipse_width = |foci: f64| (length * length - foci * foci).max(0.0).sqrt();
            let shorter = learn_within(1.1 * ellipse_width(distance) / 2.0, &|_, [from, to]| {
                let extent = [length, ellipse_width(from.distance(to))].map(|span| span * 1.05);
                Raster::over(from.lerp(to, 0.5), to - from, extent, side)
            });
            route = shorter.filter(|other| length_of(other) < length).unwrap_or(route);
        }
        Ok(route)
    }
}

#[cfg(test)]
mod tests;
