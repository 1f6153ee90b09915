//! Path shortening: greedy shortcutting, and string pulling by bisection.
//!
//! Every leg of a result is part of one of the path's own, or has passed `is_clear`.

use wideberth_core::Point;

/// Each round of [`shortcut_sections`] cuts the path into this many sections.
const SECTIONS: f64 = 64.0;

/// Each round ends by reversing the path, so these counts are even.
const SHORTCUT_ROUNDS: usize = 4;
const PULLING_ROUNDS: usize = 12;

/// A corner is placed to a thousandth of its leg.
const BISECTIONS: i32 = 10;

/// A corner becomes two only if that saves this share of the whole length.
const WORTH_A_WAYPOINT: f64 = 3e-4;

/// The length of `path`.
pub fn length(path: &[Point]) -> f64 {
    path.array_windows().map(|[a, b]| a.distance(*b)).sum()
}

/// `path` with every corner dropped that a clear leg can skip. `is_clear` also gets the length
/// flown before the leg. Skipping moves later legs in time, so where that matters check them again.
///
/// ```
/// # use {wideberth_core::Point, wideberth_plan::shorten::shortcut};
/// let path = [0.0, 1.0, 2.0, 3.0].map(|x| Point::new(x, 0.0));
/// assert_eq!(shortcut(&path, |a, b, _| a.distance(b) < 2.5), [path[0], path[2], path[3]]);
/// ```
pub fn shortcut(path: &[Point], is_clear: impl Fn(Point, Point, f64) -> bool) -> Vec<Point> {
    let mut kept: Vec<Point> = path.iter().copied().take(1).collect();
    let (mut here, mut flown) = (0, 0.0);
    while here + 1 < path.len() {
        let reachable = |&next: &usize| is_clear(path[here], path[next], flown);
        let next = (here + 2..path.len()).rev().find(reachable).unwrap_or(here + 1);
        flown += path[here].distance(path[next]);
        kept.push(path[next]);
        here = next;
    }
    kept
}

/// [`shortcut`] between points along the legs too, from each end in turn. It is quick and rough.
pub(crate) fn shortcut_sections(
    mut path: Vec<Point>,
    is_clear: impl Fn(Point, Point) -> bool,
) -> Vec<Point> {
    for _ in 0..SHORTCUT_ROUNDS {
        let sections = split(&path, (length(&path) / SECTIONS).max(f64::MIN_POSITIVE));
        path = shortcut(&sections, |a, b, _| is_clear(a, b));
        path.reverse();
    }
    path
}

/// `path` as a few long legs that hug the obstacles.
///
/// ```
/// # use {wideberth_core::Point, wideberth_plan::shorten::{length, pull_taut}};
/// let corners = [(-2.0, 0.0), (-2.0, 3.0), (0.5, 3.0), (2.0, 2.0), (2.0, 0.0)];
/// let path = corners.map(|(x, y)| Point::new(x, y));
/// let clears_disc = |a, b| Point::default().nearest_on(a, b).length() >= 1.0;
/// let taut = pull_taut(path.into(), clears_disc);
/// let tangents_and_arc = 2.0 * 3f64.sqrt() + std::f64::consts::FRAC_PI_3;
/// assert!((1.0..1.002).contains(&(length(&taut) / tangents_and_arc)));
/// assert!(taut.len() <= 8 && taut.windows(2).all(|leg| clears_disc(leg[0], leg[1])));
/// assert_eq!((taut[0], taut[taut.len() - 1]), (path[0], path[4]));
/// ```
pub fn pull_taut(mut path: Vec<Point>, is_clear: impl Fn(Point, Point) -> bool) -> Vec<Point> {
    let are_clear = |legs: &[Point]| legs.array_windows().all(|[a, b]| is_clear(*a, *b));
    for round in 0..PULLING_ROUNDS {
        path = shortcut(&path, |a, b, _| is_clear(a, b));
        let least_gain = length(&path) * WORTH_A_WAYPOINT;
        let mut at = 1;
        while at + 1 < path.len() {
            let (before, after) = (path[at - 1], path[at + 1]);
            let slid = |share| path[at].lerp(after, share);
            let corner = slid(bisect(BISECTIONS, |share| are_clear(&[before, slid(share), after])));
            path[at] = corner;

            // Corners are slid first and cut only once they have settled, which needs fewer.
            if round % 3 == 2 && round + 1 < PULLING_ROUNDS {
                let reach = corner.distance(before).min(corner.distance(after));
                let cut = |end: Point, share: f64| corner + (end - corner).unit() * (reach * share);
                let fits =
                    |share| are_clear(&[before, cut(before, share), cut(after, share), after]);
                let share = bisect(BISECTIONS, fits);
                let (first, second) = (cut(before, share), cut(after, share));
                if length(&[first, corner, second]) - first.distance(second) > least_gain {
                    path.splice(at..=at, [first, second]);
                    at += 1;
                }
            }
            at += 1;
        }
        path.reverse();
    }
    shortcut(&path, |a, b, _| is_clear(a, b))
}

/// The largest share below 1 for which `holds` that so many `halvings` find; 0 if none.
///
/// ```
/// assert_eq!(wideberth_plan::shorten::bisect(3, |share| share < 0.7), 0.625);
/// ```
pub fn bisect(halvings: i32, holds: impl Fn(f64) -> bool) -> f64 {
    (1..=halvings).fold(0.0, |best, depth| {
        let share = best + 0.5f64.powi(depth);
        if holds(share) { share } else { best }
    })
}

/// `path` with each leg cut into equal sections no longer than `step`.
pub(crate) fn split(path: &[Point], step: f64) -> Vec<Point> {
    let starts = path.array_windows().flat_map(|[a, b]| cuts(*a, *b, step));
    starts.chain(path.last().copied()).collect()
}

/// Where each of the equal sections from `from` to `to` starts.
pub(crate) fn cuts(from: Point, to: Point, step: f64) -> impl Iterator<Item = Point> {
    let count = (from.distance(to) / step).ceil().max(1.0) as u32;
    (0..count).map(move |cut| from.lerp(to, f64::from(cut) / f64::from(count)))
}
