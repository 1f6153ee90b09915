//! The order in which to visit places, by the time of the routes between them.
//!
//! A straight line bounds a route's time from below. So only the legs that a good tour might use are
//! routed, and the tour is improved until all of its own are.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use wideberth_core::{Coord, Gnomonic, Point};

use crate::caution::air_m;
use crate::tour::{TIED, Tour};
use crate::{Obstacles, exact};

/// What a leg with no route costs, in metres.
const NO_ROUTE_M: f64 = 1e6;
/// After so many rounds of routing, the tour is taken as it is.
const MOST_ROUNDS: usize = 30;

/// Places to be put in order. The first stays first.
pub struct Visiting<'a> {
    /// What the routes go round.
    pub obstacles: &'a Obstacles<'a>,
    /// The places.
    pub places: &'a [Coord],
    /// For each place, the one that it must be next to, if any. It may be shorter than `places`.
    pub partners: &'a [Option<usize>],
    /// Whether the way back from the last place to the first counts.
    pub returns: bool,
    /// What a leg between two places costs beyond its route, and each bend of a route, in metres.
    pub surcharge_m: &'a (dyn Fn(usize, usize) -> f64 + Sync),
    /// See `surcharge_m`.
    pub bend_m: f64,
    /// How often the tour is shaken.
    pub kicks: usize,
}

impl Visiting<'_> {
    /// The places in the best order found, and the cost of the legs between those that are no partners,
    /// in metres of flight in still air. A partner of the first place comes last.
    pub fn best_order(&self) -> (Vec<usize>, f64) {
        let (space, wind, count) = (self.obstacles.space(), self.obstacles.wind, self.places.len());
        let projection = Gnomonic::new(space, self.places[0]);
        let points: Vec<Point> = self.places.iter().map(|&at| projection.project(at)).collect();
        // The wind adds to a leg what it takes from the way back, so on a closed tour it cancels.
        let both_ways_m = |step: Point| air_m(wind, step).midpoint(air_m(wind, -step));
        // An open tour is closed through one more point, which is tied to the first.
        let partner = |place: usize| match self.partners.get(place).copied().flatten() {
            None if !self.returns && place == 0 => Some(count),
            None if place == count => Some(0),
            partner => partner,
        };
        let is_open = partner(0) == Some(count);
        let cost_with = |detours_m: &HashMap<(usize, usize), f64>, a: usize, b: usize| {
            let (a, b) = (a.min(b), a.max(b));
            if partner(a) == Some(b) {
                return TIED;
            } else if b == count {
                let step = points[a] - points[0];
                return NO_ROUTE_M + air_m(wind, step) - both_ways_m(step);
            }
            let routed_m =
                if detours_m.is_empty() { None } else { detours_m.get(&(a, b)).copied() };
            routed_m.unwrap_or_else(|| both_ways_m(points[b] - points[a]))
                + (self.surcharge_m)(a, b)
        };
        let (mut detours_m, mut routed) = (HashMap::new(), HashSet::new());
        let mut tour = Tour::new(count + usize::from(is_open), &|a, b| cost_with(&detours_m, a, b));
        for round in 0..MOST_ROUNDS {
            let legs = tour.edges().chain(tour.likely_edges()).map(|(a, b)| (a.min(b), a.max(b)));
            let legs: Vec<_> = legs
                .filter(|&(a, b)| b < count && partner(a) != Some(b) && routed.insert((a, b)))
                .collect();
            let queries: Vec<_> =
                legs.iter().map(|&(a, b)| (self.places[a], self.places[b])).collect();
            let routes_m =
                exact::batch(self.obstacles, &queries, 0..queries.len(), |worker, place| {
                    let (from, to) = queries[place];
                    if self.obstacles.is_clear(from, to) {
                        return None;
                    }
                    let Ok(route) = worker.route(from, to) else { return Some(NO_ROUTE_M) };
                    let legs_m = route
                        .array_windows()
                        .map(|&[a, b]| both_ways_m(projection.project(b) - projection.project(a)));
                    Some(
                        legs_m.sum::<f64>()
                            + self.bend_m * route.len().saturating_sub(2).min(3) as f64,
                    )
                });
            let known = detours_m.len();
            detours_m.extend(
                legs.into_iter().zip(routes_m).filter_map(|(leg, route_m)| Some((leg, route_m?))),
            );
            if round > 0 && detours_m.len() == known {
                break;
            }
            let cost = |a, b| cost_with(&detours_m, a, b);
            if round < 2 && detours_m.len() > known {
                tour.find_neighbours(&cost);
            }
            tour.improve(&cost, self.kicks >> round.min(4));
        }
        let last = partner(0)
            .or_else(|| tour.edges().find(|edge| edge.1 == 0).map(|edge| edge.0))
            .unwrap_or(0);
        let mut order = tour.path(0, last);
        order.retain(|&place| place < count);
        let joins = tour.edges().filter(|&(a, b)| a.max(b) < count && partner(a) != Some(b));
        (order, joins.map(|(a, b)| cost_with(&detours_m, a, b)).sum())
    }
}
