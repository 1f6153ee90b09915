//! Many routes among the same obstacles.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use wideberth_core::{Ball, Coord, Ecef, Gnomonic, Point, Space};

use super::{Exact, Router, Scratch};
use crate::obstacle_map::Ellipse;
use crate::triangulation::morton;
use crate::{Failure, ObstacleMap, Obstacles, Planner};

/// Geographic queries share a map only within tiles of this size, to keep its projection true.
const TILE_M: f64 = 120_000.0;

/// The stops of one tile can lie this far from their middle. A batch that is no larger is not split.
const WHOLE_RADIUS_M: f64 = 160_000.0;

/// The most vertices in a shared map, to keep its memory in bounds.
const MAX_SHARED_VERTICES: usize = 1_000_000;

/// Plans for one thread of a batch.
pub struct Worker<'a> {
    obstacles: &'a Obstacles<'a>,
    shared: Option<(&'a Router<'a>, Ellipse)>,
    scratch: Scratch,
}

impl Worker<'_> {
    /// Gives what [`Exact`] would between two clear stops of one of the batch's queries, except
    /// that an unreachable goal may come without its barrier.
    pub fn route(&mut self, from: Coord, to: Coord) -> Result<Vec<Coord>, Failure> {
        // A geographic map keeps centimetres to spare, which a line that grazes zones has not.
        let may_graze = self.obstacles.space() == Space::Geographic
            && self.obstacles.margins().narrowest_m() < 0.01;
        if may_graze && self.obstacles.is_clear(from, to) {
            return Ok(vec![from, to]);
        }
        if let Some((router, region)) = self.shared {
            let map = router.map();
            let centre = map.projection().project(region.foci[0]);
            let mut within_region = true;
            let route = map.route(from, to, |from, to| {
                let path = router.shortest_path(from, to, &mut self.scratch);
                let path = path.ok_or(Failure::Unreachable(Vec::new()))?;
                within_region = map.complete
                    || 2.0 * from.lerp(to, 0.5).distance(centre) + path.span_m() <= region.span_m;
                Ok(path.points)
            });
            if within_region && !matches!(route, Err(Failure::GaveUp(_))) {
                return route;
            }
        }
        Exact.route(self.obstacles, from, to)
    }
}

/// Calls `answer` for each query in `part`, with its place, on all threads, and returns the results
/// in order. As much is prepared beforehand as all the queries repay, so `part` changes no result.
///
/// ```
/// use wideberth_core::{Airspace, Coord, Space};
/// use wideberth_plan::{Obstacles, exact};
///
/// let open_sky = Airspace::new(Space::Planar, Vec::new()).unwrap();
/// let queries = [1.0, 2.0, 3.0].map(|x| (Coord::new(0.0, 0.0), Coord::new(x, 0.0)));
/// let goals = exact::batch(&Obstacles::all(&open_sky, 0.0), &queries, 1..3, |worker, place| {
///     worker.route(queries[place].0, queries[place].1).unwrap()[1].x
/// });
/// assert_eq!(goals, [2.0, 3.0]);
/// ```
pub fn batch<T: Send>(
    obstacles: &Obstacles,
    queries: &[(Coord, Coord)],
    part: Range<usize>,
    answer: impl Fn(&mut Worker, usize) -> T + Sync,
) -> Vec<T> {
    let mut answers = Vec::with_capacity(part.len());
    for (tile, mut places) in groups(obstacles.space(), queries) {
        let own: Vec<_> = places.iter().map(|&place| queries[place]).collect();
        places.retain(|place| part.contains(place));
        if places.is_empty() {
            continue;
        }
        in_z_order(queries, &mut places);
        let shared = tile.and_then(|_| SharedRegion::worth_making(obstacles, &own));
        let map = shared.as_ref().map(|shared| {
            let mut map = ObstacleMap::within(obstacles, shared.region, shared.scale_m);
            map.bound_by(own.iter().flat_map(|&(from, to)| [from, to]), 0.0);
            map
        });
        let mut router = map.as_ref().and_then(|map| Router::new(map).ok());
        if let Some(router) = &mut router {
            router.prepare(&own);
        }
        let shared = router.as_ref().zip(shared.map(|shared| shared.region));
        let worker = || Worker { obstacles, shared, scratch: Scratch::default() };
        let share = places.len().div_ceil(8 * rayon::current_num_threads());
        let placed = places.par_iter().with_min_len(share);
        let answered = placed.map_init(worker, |worker, &place| (place, answer(worker, place)));
        answers.par_extend(answered);
    }
    answers.sort_unstable_by_key(|answer| answer.0);
    answers.into_iter().map(|answer| answer.1).collect()
}

/// Sorts `places` along a Morton curve through the stops of their queries, so that each search finds
/// much of what it needs in the cache.
fn in_z_order(queries: &[(Coord, Coord)], places: &mut [usize]) {
    let stops = |place: usize| [queries[place].0.point(), queries[place].1.point()];
    let (low, high) = Point::extent(places.iter().flat_map(|&place| stops(place)));
    let cells_per_unit = 255.0 / (high.x - low.x).max(high.y - low.y);
    places.sort_by_cached_key(|&place| {
        let [from, to] = stops(place).map(|stop| (stop - low) * cells_per_unit);
        let pair = |one: f64, other: f64| morton(one as u16, other as u16) as u16;
        morton(pair(from.x, to.x), pair(from.y, to.y))
    });
}

/// The places of the queries in each tile; those too long for any come under `None`.
fn groups(space: Space, queries: &[(Coord, Coord)]) -> BTreeMap<Option<[i64; 3]>, Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    let valid = |&(from, to): &(Coord, Coord)| space.holds(from) && space.holds(to);
    let stops = queries.iter().copied().filter(valid).flat_map(|(from, to)| [from, to]);
    let stops: Vec<Ecef> = stops.map(|stop| Ecef::of(space, stop)).collect();
    let bounds = Ball::around(stops.iter().map(|&centre| Ball { centre, radius: 0.0 }));
    let is_whole = space == Space::Planar || bounds.radius <= WHOLE_RADIUS_M;
    for (place, &(from, to)) in queries.iter().enumerate() {
        if is_whole || !valid(&(from, to)) {
            groups.entry(valid(&(from, to)).then_some([0; 3])).or_default().push(place);
            continue;
        }
        let (from, to) = (Ecef::of(space, from), Ecef::of(space, to));
        let tile =
            ((from + to) * 0.5 - stops[0]).parts().map(|metres| (metres / TILE_M).round() as i64);
        groups.entry((from.distance(to) <= 200_000.0).then_some(tile)).or_default().push(place);
    }
    groups
}

/// The disc that a group of queries would share.
struct SharedRegion {
    region: Ellipse,
    scale_m: f64,
}

impl SharedRegion {
    /// The disc, unless it has more vertices than the queries would load one by one.
    fn worth_making(obstacles: &Obstacles, queries: &[(Coord, Coord)]) -> Option<Self> {
        let space = obstacles.space();
        let projection = Gnomonic::new(space, queries[0].0);
        let stops = queries.iter().flat_map(|&(from, to)| [from, to]);
        let (low, high) = Point::extent(stops.map(|stop| projection.project(stop)));
        let scale_m = low.distance(high);
        let span_m = 2.0 * scale_m + 8.0 * obstacles.margin_m;
        let region = Ellipse { foci: [projection.unproject(low.lerp(high, 0.5)); 2], span_m };
        let stride = queries.len().div_ceil(16);
        let alone = queries.iter().step_by(stride).map(|&(from, to)| {
            Ellipse { foci: [from, to], span_m: space.distance(from, to) * 1.05 }
                .vertices(obstacles)
        });
        let together = region.vertices(obstacles);
        let repays = queries.len() > 2 && together < 2 * stride * alone.sum::<usize>();
        (repays && together <= MAX_SHARED_VERTICES).then_some(Self { region, scale_m })
    }
}
