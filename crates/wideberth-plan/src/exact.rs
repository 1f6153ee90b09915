//! The exact planner: A* (Hart, Nilsson and Raphael 1968) on the tangent graph, which is the
//! reduced visibility graph of the margin circles round convex corners and round zones.

mod barrier;
mod batch;
mod blocking;
mod corner;
mod corner_graph;
mod coverage;
mod dead_ends;
mod expansion;
mod graph;
mod horizon;
mod landmarks;
mod leads;
mod mesh;
mod noding;
mod regions;
mod router;
mod search;
mod tables;
#[cfg(test)]
pub(crate) mod tests;
mod triangulate;
mod verdict;
mod visibility;
mod waypoints;

use wideberth_core::{Coord, Gnomonic, Point, Space};

pub use batch::{Worker, batch};
pub use router::{Router, Scratch, ShortestPath};

use crate::obstacle_map::Ellipse;
use crate::{Failure, ObstacleMap, Obstacles, Planner};

/// The number of segments from which a map counts as crowded.
const CROWDED: usize = 20_000;

/// Finds the shortest route, or proves that there is none.
///
/// ```
/// use wideberth_core::{Airspace, Coord, Outline, Restriction, Space, Zone};
/// use wideberth_plan::{Exact, Obstacles, Planner};
///
/// let shell = [(4.0, -9.0), (6.0, -9.0), (5.0, 3.0)].map(|(x, y)| Coord::new(x, y)).to_vec();
/// let zone = Zone::new("mast", Restriction::Prohibited, Outline::Polygon { shell, holes: vec![] });
/// let airspace = Airspace::new(Space::Planar, vec![zone])?;
/// let route = Exact.route(&Obstacles::all(&airspace, 0.0), Coord::new(0.0, 0.0), Coord::new(10.0, 0.0))?;
/// assert_eq!(route[1], Coord::new(5.0, 3.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Exact;

impl Planner for Exact {
    fn seeks_the_best(&self) -> bool {
        true
    }

    fn find(&self, map: &ObstacleMap, from: Point, to: Point) -> Result<Vec<Point>, Failure> {
        Ok(shortest_path(map, from, to)?.points)
    }

    /// Loads only the zones within an ellipse about the stops. Leaving zones out cannot lengthen a
    /// route, so one that fits in the ellipse is the shortest of all; otherwise the ellipse grows.
    fn route(&self, obstacles: &Obstacles, from: Coord, to: Coord) -> Result<Vec<Coord>, Failure> {
        if obstacles.is_clear(from, to) {
            return Ok(vec![from, to]);
        }
        let direct_m = obstacles.space().distance(from, to);
        let mut slack_m = direct_m * 0.01 + obstacles.margin_m + 0.5;
        // The segments of the last two maps, which were too small.
        let mut wasted = [0; 2];
        loop {
            slack_m = widened(obstacles, [from, to], direct_m, slack_m, wasted);
            let span_m = direct_m + slack_m;
            if obstacles.space() == Space::Geographic && span_m > 2.0 * Gnomonic::REACH_M {
                return Err(Failure::GaveUp("any route would be over 4,000 km long".into()));
            }
            let map = ObstacleMap::within(obstacles, Ellipse { foci: [from, to], span_m }, span_m);
            let mut needed_m = 0.0;
            let route = map.route(from, to, |from, to| {
                let path = shortest_path(&map, from, to)?;
                needed_m = path.span_m();
                Ok(path.points)
            })?;
            if needed_m <= span_m || map.complete && obstacles.space() == Space::Planar {
                return Ok(route);
            }
            wasted = [wasted[1], map.segments().len()];
            // Among many segments a search costs more than loading them, so rounds must be few.
            slack_m = match map.segments().len() {
                ..CROWDED => (slack_m * 6.0).min((needed_m - direct_m) * 2.0),
                _ => (slack_m * 30.0).min(direct_m.max(slack_m * 3.0)),
            };
        }
    }
}

/// `slack_m`, or more where that may save a round and brings in few vertices beside those `wasted`.
/// A geographic map is kept small, since its margin grows with it.
fn widened(
    obstacles: &Obstacles,
    foci: [Coord; 2],
    direct_m: f64,
    mut slack_m: f64,
    wasted: [usize; 2],
) -> f64 {
    let vertices = |slack_m: f64| Ellipse { foci, span_m: direct_m + slack_m }.vertices(obstacles);
    let most_m = match obstacles.space() {
        Space::Planar => (3.0 * direct_m).max(10.0 * slack_m),
        Space::Geographic => direct_m.min(5_000.0),
    };
    // Two misses suggest a maze, where each further round would miss too.
    let budget = (vertices(slack_m) * 2 + 200).max(12 * wasted[0].min(CROWDED / 8));
    while slack_m * 3.0 <= most_m && vertices(slack_m * 3.0) <= budget {
        slack_m *= 3.0;
    }
    slack_m
}

fn shortest_path(map: &ObstacleMap, from: Point, to: Point) -> Result<ShortestPath, Failure> {
    let path = Router::new(map)?.shortest_path(from, to, &mut Scratch::default());
    path.ok_or_else(|| Failure::Unreachable(barrier::between(map, from, to)))
}
