//! From a way with a bend at every sample to few waypoints.

use wideberth_core::Point;

use super::chart::Chart;

/// The share of its cost that a route may grow by for fewer waypoints.
const ALLOWANCE: f64 = 1e-3;

/// Drops bends, and joins pairs of them where their outer legs meet, the cheapest changes first.
pub(super) fn thin(chart: &Chart, mut way: Vec<Point>) -> Vec<Point> {
    let price = |way: &[Point]| way.windows(2).map(|leg| chart.price(leg[0], leg[1])).sum::<f64>();
    let is_clear = |way: &[Point]| way.windows(2).all(|leg| chart.field.is_clear(leg[0], leg[1]));
    let mut allowance = ALLOWANCE * price(&way);
    let mut limit = allowance * 1e-6;
    while limit < 2.0 * allowance {
        let mut index = 0;
        while index + 2 < way.len() {
            let dropped = Some(vec![way[index], way[index + 2]]);
            let joined = way.get(index..index + 4).and_then(joined);
            for shorter in [dropped, joined].into_iter().flatten() {
                let stretch = index..=index + shorter.len();
                let added = price(&shorter) - price(&way[stretch.clone()]);
                if added <= limit.min(allowance) && is_clear(&shorter) {
                    allowance -= added.max(0.0);
                    way.splice(stretch, shorter);
                    break;
                }
            }
            index += 1;
        }
        limit *= 2.0;
    }
    way
}

/// Three legs as two, if the first and the last meet nearby.
fn joined(stretch: &[Point]) -> Option<Vec<Point>> {
    let &[a, b, c, d] = stretch else { return None };
    let meeting = a.lerp(b, (c - a).cross(d - c) / (b - a).cross(d - c));
    (meeting.distance(b) <= 2.0 * b.distance(c)).then(|| vec![a, meeting, d])
}
