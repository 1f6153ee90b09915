//! From a path over cells to a few long legs that hug the zones.

use wideberth_core::Point;
use wideberth_plan::rrt::shortcut;

const PASSES: usize = 12;
const BISECTIONS: usize = 10;

/// A corner becomes two only if that saves this share of the whole length.
const WORTH_A_WAYPOINT: f64 = 3e-4;

pub(super) fn length(path: &[Point]) -> f64 {
    path.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// `path` pulled tight. Every leg of the result is one of `path`'s, or passed `is_clear`.
pub(super) fn pull(path: &[Point], is_clear: impl Fn(Point, Point) -> bool) -> Vec<Point> {
    let mut path = path.to_vec();
    for pass in 0..PASSES {
        path = shortcut(&path, |a, b, _| is_clear(a, b));
        let least_gain = length(&path) * WORTH_A_WAYPOINT;
        let mut at = 1;
        while at + 1 < path.len() {
            let (before, corner, after) = (path[at - 1], path[at], path[at + 1]);
            let is_way = |way: &[Point]| way.windows(2).all(|leg| is_clear(leg[0], leg[1]));
            let slid = |share| corner.lerp(after, share);
            let corner = slid(farthest(|share| is_way(&[before, slid(share), after])));
            path[at] = corner;

            let reach = corner.distance(before).min(corner.distance(after));
            let cut = |share: f64| {
                [before, after].map(|end| corner + (end - corner).unit() * (reach * share))
            };
            // Corners are slid first and cut only once they have settled, which needs fewer.
            if pass % 3 == 2 && pass + 1 < PASSES {
                let [first, second] =
                    cut(farthest(|share| is_way(&[before, cut(share)[0], cut(share)[1], after])));
                if length(&[first, corner, second]) - first.distance(second) > least_gain {
                    path.splice(at..=at, [first, second]);
                    at += 1;
                }
            }
            at += 1;
        }
        // An even number of passes ends the right way round.
        path.reverse();
    }
    shortcut(&path, |a, b, _| is_clear(a, b))
}

/// A share from 0 to 1 for which `holds`, as large as bisection finds; 0 if none.
pub(crate) fn farthest(holds: impl Fn(f64) -> bool) -> f64 {
    (1..=BISECTIONS).fold(0.0, |best, depth| {
        let share = best + 0.5f64.powi(depth as i32);
        if holds(share) { share } else { best }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_way_round_a_disc_comes_close_to_its_tangents_and_arc() {
        let corners = [(-2.0, 0.0), (-2.0, 3.0), (0.5, 3.0), (2.0, 2.0), (2.0, 0.0)];
        let path = corners.map(|(x, y)| Point::new(x, y));
        let is_clear = |a, b| Point::default().nearest_on(a, b).length() >= 1.0;
        let taut = pull(&path, is_clear);
        let exact = 2.0 * 3f64.sqrt() + std::f64::consts::FRAC_PI_3;
        assert!((exact..exact * 1.002).contains(&length(&taut)), "{taut:?}");
        assert!(taut.len() <= 8 && taut.windows(2).all(|leg| is_clear(leg[0], leg[1])));
        assert_eq!((taut[0], taut[taut.len() - 1]), (path[0], path[4]));
    }
}
