//! Noding: segments that cross are split where they do, so that a triangulation can hold them all.

use wideberth_core::Point;
use wideberth_core::tolerance::HAIR_M;

use crate::{ObstacleMap, Segment};

/// Crossings are rounded to this grid, so that segments on one line get the very same points. It is
/// a hundredth of what a planner forgives itself.
const GRID_M: f64 = 1.0 / (1_u64 << 32) as f64;

/// With more cuts than this for each segment, the mesh would cost more than it saves.
const MOST_CUTS: usize = 4;

/// The points at which to cut segments, by the place of each and then in order along it. Of any two
/// segments that cross, one must be a `suspect`.
pub(super) fn cuts(
    map: &ObstacleMap,
    suspect: impl Fn(usize) -> bool,
) -> Option<Vec<(usize, Point)>> {
    let (segments, mut cuts) = (map.segments(), Vec::new());
    let mut is_listed: Vec<bool> = (0..segments.len()).map(suspect).collect();
    let mut pending: Vec<usize> = (0..segments.len()).filter(|&it| is_listed[it]).collect();
    while let Some(place) = pending.pop() {
        let Segment { a, b, .. } = segments[place];
        let (low, high) = (a.min(b), a.max(b));
        map.index().each_near(a, b, HAIR_M, |other_place| {
            let other = &segments[other_place];
            let (other_low, other_high) = (other.a.min(other.b), other.a.max(other.b));
            if (low.x > other_high.x)
                | (low.y > other_high.y)
                | (high.x < other_low.x)
                | (high.y < other_low.y)
            {
                return;
            }
            if Point::cut((a, b), (other.a, other.b)) {
                cuts.push((place, crossing(&segments[place], other)));
                if !std::mem::replace(&mut is_listed[other_place], true) {
                    pending.push(other_place);
                }
            } else {
                // The pieces stray from the segment, but must still touch what it touches.
                let is_on = |at: &Point| (*at - a).dot(b - *at) > 0.0 && at.side_of(a, b) == 0.0;
                cuts.extend([other.a, other.b].into_iter().filter(is_on).map(|at| (place, at)));
            }
        });
        if cuts.len() > MOST_CUTS * segments.len() + 1_000 {
            return None;
        }
    }
    let along = |&(place, at): &(usize, Point)| (at - segments[place].a).length_squared();
    cuts.sort_unstable_by(|one, other| {
        one.0.cmp(&other.0).then_with(|| along(one).total_cmp(&along(other)))
    });
    Some(cuts)
}

/// Where two segments cross, whichever comes first and whichever way each runs.
fn crossing(one: &Segment, other: &Segment) -> Point {
    let key = |at: Point| (at.x, at.y);
    let ends = |it: &Segment| if key(it.a) < key(it.b) { (it.a, it.b) } else { (it.b, it.a) };
    let (mut one, mut other) = (ends(one), ends(other));
    if (key(other.0), key(other.1)) < (key(one.0), key(one.1)) {
        std::mem::swap(&mut one, &mut other);
    }
    let at = Point::closest_approach(one, other).0 / GRID_M;
    let rounded = Point::new(at.x.round(), at.y.round()) * GRID_M;
    // This leaves a segment along an axis exactly where it is.
    [one, other].into_iter().fold(rounded, |at, (a, b)| at.max(a.min(b)).min(a.max(b)))
}
