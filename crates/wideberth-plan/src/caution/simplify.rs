//! Greedy polyline simplification within a cost allowance.

use wideberth_core::Point;

use super::cost_map::CostMap;

/// The share of its cost that a route may grow by for fewer waypoints.
const ALLOWANCE: f64 = 1e-3;

/// Drops bends, and joins pairs of them where their outer legs meet, the cheapest changes first.
pub(super) fn simplify(costs: &CostMap, mut path: Vec<Point>) -> Vec<Point> {
    let price = |path: &[Point]| path.array_windows().map(|&[a, b]| costs.price(a, b)).sum::<f64>();
    let is_clear = |path: &[Point]| path.array_windows().all(|&[a, b]| costs.map.is_clear(a, b));
    let mut allowance = ALLOWANCE * price(&path);
    let mut limit = allowance * 1e-6;
    while limit < 2.0 * allowance {
        let mut index = 0;
        while index + 2 < path.len() {
            let dropped = Some(vec![path[index], path[index + 2]]);
            let joined = path.get(index..index + 4).and_then(joined);
            for shorter in [dropped, joined].into_iter().flatten() {
                let stretch = index..=index + shorter.len();
                let added = price(&shorter) - price(&path[stretch.clone()]);
                if added <= limit.min(allowance) && is_clear(&shorter) {
                    allowance -= added.max(0.0);
                    path.splice(stretch, shorter);
                    break;
                }
            }
            index += 1;
        }
        limit *= 2.0;
    }
    path
}

/// Three legs as two, if the first and the last meet nearby.
fn joined(stretch: &[Point]) -> Option<Vec<Point>> {
    let &[a, b, c, d] = stretch else { return None };
    let meeting = a.lerp(b, (c - a).cross(d - c) / (b - a).cross(d - c));
    (meeting.distance(b) <= 2.0 * b.distance(c)).then(|| vec![a, meeting, d])
}
