//! The weighted-region problem (Mitchell and Papadimitriou 1991): routes among zones that are
//! costly instead of forbidden.
//!
//! The cheapest route bends only at margins and on the borders of costly areas. So Steiner points
//! are placed on those, an any-angle search joins them by legs with exact costs, and the search is
//! repeated with closer points about its result. The exact planner's route seeds it.

mod borders;
mod cost_map;
mod rings;
mod search;
mod simplify;
#[cfg(test)]
mod tests;

use wideberth_core::{
    Ball, BallTree, Capsule, Checker, Coord, Gnomonic, Margins, PartId, Point, Space, Span,
    Standing, tolerance_m,
};

use crate::obstacle_map::Ellipse;
use crate::{Exact, Failure, ObstacleMap, Obstacles, Planner};
use cost_map::CostMap;

/// The first search takes this many samples of a border as long as its ellipse.
const SAMPLES_PER_SPAN: f64 = 200.0;

/// How many times closer the samples of each further search are.
const REFINEMENTS: [f64; 2] = [5.0, 25.0];

/// From this many vertices on, most samples are at corners, whatever their spacing.
const MANY_VERTICES: usize = 5_000;

/// Finds the route for which time, counted several times over in costly areas, is least.
///
/// ```
/// use wideberth_core::{Airspace, Checker, Coord, Outline, Restriction, Rules, Space, Zone};
/// use wideberth_plan::{Obstacles, Planner, caution::WeightedRegionPlanner};
///
/// let town = Outline::Circle { centre: Coord::new(0.0, 0.0), radius_m: 500.0 };
/// let zone = Zone::new("town", Restriction::Conditional, town);
/// let airspace = Airspace::new(Space::Planar, vec![zone]).unwrap();
/// let obstacles = Obstacles::new(&airspace, 0.0, |_| false);
/// let metres_in_town = |cost| {
///     let mut rules = Rules::default();
///     (rules.caution.zones, rules.caution.cost) = (vec!["town".into()], cost);
///     let planner = WeightedRegionPlanner::new(&Checker::new(&airspace, &rules)).unwrap();
///     let route = planner.route(&obstacles, Coord::new(-1e3, 0.0), Coord::new(1e3, 0.0));
///     planner.costly_m(&obstacles, &route.unwrap()).round()
/// };
/// assert_eq!((metres_in_town(1.1), metres_in_town(1000.0)), (1000.0, 0.0));
/// ```
#[derive(Clone, Debug)]
pub struct WeightedRegionPlanner {
    costly: Vec<bool>,
    /// How far from a blocking zone its costly ring ends.
    ring_reach: Option<Margins>,
    cost: f64,
}

/// A route that keeps the margin, with its cost.
struct Priced {
    route: Vec<Coord>,
    cost: f64,
}

impl WeightedRegionPlanner {
    /// The planner for the rules of `checker`, unless they make nothing costly.
    pub fn new(checker: &Checker) -> Option<Self> {
        let (rules, parts) = (checker.rules(), checker.airspace().parts());
        let costly: Vec<_> = parts.map(|part| checker.standing(part) == Standing::Costly).collect();
        let ring_m = rules.caution.ring_m;
        let ring_reach = (ring_m > 0.0).then(|| checker.margins().widened(ring_m));
        let matters = ring_reach.is_some() || costly.contains(&true);
        matters.then_some(Self { costly, ring_reach, cost: rules.caution.cost })
    }

    /// The metres of `route` that lie inside costly areas.
    pub fn costly_m(&self, obstacles: &Obstacles, route: &[Coord]) -> f64 {
        let costly_m = |leg| obstacles.space().length(leg) * self.costly_share(obstacles, leg);
        route.windows(2).map(costly_m).sum()
    }

    fn is_costly(&self, part: PartId) -> bool {
        self.costly.get(part.index()) == Some(&true)
    }

    fn costly_share(&self, obstacles: &Obstacles, leg: &[Coord]) -> f64 {
        let airspace = obstacles.airspace();
        let mut spans = airspace.spans(leg[0], leg[1], 0.0, |part| self.is_costly(part));
        if let Some(reach) = self.ring_reach.clone() {
            spans.extend(airspace.spans(leg[0], leg[1], reach, |part| obstacles.blocks(part)));
        }
        covered(merged(spans))
    }

    /// The cost of a leg of which `share` is costly, in metres of flight in still air.
    fn price(&self, wind: Point, step: Point, share: f64) -> f64 {
        air_m(wind, step) * (1.0 + (self.cost - 1.0) * share)
    }

    fn priced(&self, obstacles: &Obstacles, projection: &Gnomonic, route: Vec<Coord>) -> Priced {
        let price = |leg: &[Coord]| {
            let heading = (projection.project(leg[1]) - projection.project(leg[0])).unit();
            let step = heading * obstacles.space().distance(leg[0], leg[1]);
            self.price(obstacles.wind, step, self.costly_share(obstacles, leg))
        };
        Priced { cost: route.windows(2).map(price).sum(), route }
    }

    /// The exact planner's routes round all costly areas, if they fit in `region`. A stop may lie in
    /// a ring, so this also tries going round the costly zones alone.
    fn detours(&self, obstacles: &Obstacles, region: Ellipse) -> Vec<Vec<Coord>> {
        let (space, [from, to]) = (obstacles.space(), region.foci);
        let blocks = |part| obstacles.blocks(part) || self.is_costly(part);
        let (airspace, margins) = (obstacles.airspace(), obstacles.margins());
        let detour = |reach: &Margins| {
            let kept_m = |part| {
                if obstacles.blocks(part) { reach.of(part).max(margins.of(part)) } else { 0.0 }
            };
            let mut all = Obstacles::new(airspace, obstacles.margin_m, blocks)
                .keeping(airspace.parts().map(kept_m).collect());
            all.wind = obstacles.wind;
            if !all.is_clear(from, from) || !all.is_clear(to, to) {
                return None;
            }
            // Left to itself, the exact planner would load a whole city for a route of no use.
            let map = ObstacleMap::within(&all, region, region.span_m);
            let route = map.route(from, to, |from, to| Exact.find(&map, from, to)).ok()?;
            (space.length(&route) <= region.span_m).then_some(route)
        };
        let without_rings = self.costly.contains(&true).then_some(&margins);
        let routes = self.ring_reach.iter().chain(without_rings).filter_map(detour);
        routes.filter(|route| is_clear_route(obstacles, route)).collect()
    }

    /// The cheapest route found within `region`, given some `known` ones.
    fn search(
        &self,
        obstacles: &Obstacles,
        region: Ellipse,
        known: &[Priced],
    ) -> Option<Vec<Coord>> {
        let map = ObstacleMap::within(obstacles, region, region.span_m);
        let costs = CostMap::new(self, &map, region)?;
        let route = map.route(region.foci[0], region.foci[1], |from, to| {
            let seed = |known: &Priced| {
                let bends = &known.route[1..known.route.len() - 1];
                let bends = bends.iter().map(|&at| map.projection().project(at));
                [from].into_iter().chain(bends).chain([to]).collect()
            };
            let span_m = region.span_m * map.projection().stretch_within(region.span_m / 2.0);
            Ok(refined_path(&costs, [from, to], span_m, known.iter().map(seed).collect()))
        });
        route.ok().filter(|route| is_clear_route(obstacles, route))
    }
}

impl Planner for WeightedRegionPlanner {
    fn seeks_the_best(&self) -> bool {
        true
    }

    fn cost_factor(&self, obstacles: &Obstacles, leg: &dyn Fn() -> [Coord; 2]) -> f64 {
        1.0 + (self.cost - 1.0) * self.costly_share(obstacles, &leg())
    }

    /// A map holds no costly zones, so this is the shortest path.
    fn find(&self, map: &ObstacleMap, from: Point, to: Point) -> Result<Vec<Point>, Failure> {
        Exact.find(map, from, to)
    }

    fn route(&self, obstacles: &Obstacles, from: Coord, to: Coord) -> Result<Vec<Coord>, Failure> {
        let (plain, space) = (Exact.route(obstacles, from, to)?, obstacles.space());
        if self.cost <= 1.0 || self.costly_m(obstacles, &plain) <= 10.0 * tolerance_m(space) {
            return Ok(plain);
        }
        let projection = Gnomonic::new(space, space.along(from, to, 0.5));
        let plain_m = space.length(&plain);
        let mut known = vec![self.priced(obstacles, &projection, plain)];
        let step = projection.project(to) - projection.project(from);
        let limit_m = if space == Space::Planar { f64::MAX } else { Gnomonic::REACH_M };
        let needed_m = |known: &[Priced]| {
            let cost = known.iter().map(|known| known.cost).fold(f64::MAX, f64::min);
            longest_m(obstacles.wind, step, cost).min(limit_m)
        };
        // Small ellipses come first: their samples are closer, and their routes shrink the last.
        let (mut span_m, mut slack_m) = (0.0, 0.02 * plain_m);
        while span_m < needed_m(&known) {
            span_m = needed_m(&known).min(plain_m + slack_m);
            slack_m *= 5.0;
            // Among many corners a search costs much the same in a somewhat wider ellipse.
            let vertices = |span_m| Ellipse { foci: [from, to], span_m }.vertices(obstacles);
            let (own, wider_m) = (vertices(span_m), needed_m(&known).min(1.25 * span_m));
            if own > MANY_VERTICES && 2 * vertices(wider_m) < 3 * own {
                (span_m, slack_m) = (wider_m, slack_m.max(2.0 * (wider_m - plain_m)));
            }
            let found = self.search(obstacles, Ellipse { foci: [from, to], span_m }, &known);
            known.extend(found.map(|route| self.priced(obstacles, &projection, route)));
        }
        let region = Ellipse { foci: [from, to], span_m: needed_m(&known) * 1.002 };
        let detours = self.detours(obstacles, region).into_iter();
        known.extend(detours.map(|route| self.priced(obstacles, &projection, route)));
        known.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        Ok(known.swap_remove(0).route)
    }
}

/// The cheapest path found within an ellipse of `span_m`, from ever closer Steiner points.
fn refined_path(
    costs: &CostMap,
    ends: [Point; 2],
    span_m: f64,
    seeds: Vec<Vec<Point>>,
) -> Vec<Point> {
    let spacing_m = span_m / SAMPLES_PER_SPAN;
    let near = Ellipse { foci: ends.map(Coord::from), span_m }.test(Space::Planar, spacing_m);
    let mut samples = borders::sample(costs, spacing_m, &near);
    samples.extend(borders::lattice(costs, ends[0].lerp(ends[1], 0.5), span_m, &near));
    let mut path = search::cheapest(costs, &samples, &seeds);
    for closer in REFINEMENTS {
        let ball = |at: Point| (Ball { centre: at.into(), radius: 12.0 * spacing_m / closer }, ());
        let corridor = BallTree::new(costs.breakpoints(&path).into_iter().map(ball).collect());
        let near = |ball: &Ball| {
            corridor.any_meeting(&Capsule::round(ball.centre, ball.radius), |_, ()| true)
        };
        let samples = borders::sample(costs, spacing_m / closer, &near);
        path = search::cheapest(costs, &samples, &[path]);
    }
    simplify::simplify(costs, path)
}

fn is_clear_route(obstacles: &Obstacles, route: &[Coord]) -> bool {
    route.len() > 1 && route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1]))
}

/// The metres flown through the air for `step` over the ground.
#[inline]
pub(crate) fn air_m(wind: Point, step: Point) -> f64 {
    let (calm, helped) = (1.0 - wind.length_squared(), wind.dot(step));
    ((calm * step.length_squared() + helped * helped).sqrt() - helped) / calm
}

/// The greatest length over the ground of a route that makes `step` for `cost`.
fn longest_m(wind: Point, step: Point, cost: f64) -> f64 {
    let calm = 1.0 - wind.length_squared();
    (cost + wind.dot(step) / calm) * calm.sqrt()
}

/// `spans` in order along their leg, with overlaps joined.
fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable_by(|a, b| a.from.total_cmp(&b.from));
    spans.dedup_by(|next, span| {
        let joins = next.from <= span.to;
        if joins {
            span.to = span.to.max(next.to);
        }
        joins
    });
    spans
}

/// The share of their leg that separate `spans` cover.
fn covered(spans: Vec<Span>) -> f64 {
    spans.iter().map(|span| span.to - span.from).sum()
}
