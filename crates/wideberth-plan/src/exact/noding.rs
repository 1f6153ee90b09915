//! Occluders: stand-ins for the segments that the triangulation leaves out because they cross
//! others.
//!
//! An occluder runs just inside its zone, from one crossing to the next. Whatever meets it has
//! entered the zone, so it hides no route, and it stops sight from leaking through overlapping
//! zones.

use wideberth_core::Point;

use crate::ObstacleMap;

/// How far inside its segment an occluder runs: well past what the checker forgives.
const DEPTH_M: f64 = 1e-5;

/// How far short of a crossing it ends, so that two occluders seldom cross in turn.
const GAP_M: f64 = 1e-3;

/// The occluders for the `missing` segments of a planar map, whose zones lie on their left.
pub(super) fn behind(map: &ObstacleMap, missing: &[[Point; 2]]) -> Vec<[Point; 2]> {
    let segments = map.segments();
    let mut occluders = Vec::new();
    for &[a, b] in missing {
        let along = (b - a).unit();
        let (a, b) = (a + along.left() * DEPTH_M, b + along.left() * DEPTH_M);
        let mut cuts = vec![0.0, a.distance(b)];
        map.index().each_near(a, b, GAP_M, |other| {
            let other = &segments[other];
            let (first_side, second_side) = (along.cross(other.a - a), along.cross(other.b - a));
            if first_side != second_side && other.is_within(a, b, DEPTH_M / 2.0) {
                let share = (first_side / (first_side - second_side)).clamp(0.0, 1.0);
                cuts.push(along.dot(other.a.lerp(other.b, share) - a));
            }
        });
        cuts.sort_unstable_by(f64::total_cmp);
        for &[from_m, to_m] in cuts.array_windows() {
            let ends = [a + along * (from_m + GAP_M), a + along * (to_m - GAP_M)];
            let middle = ends[0].lerp(ends[1], 0.5);
            if to_m - from_m > 4.0 * GAP_M && map.obstacles().contain(middle.into()) {
                occluders.push(ends);
            }
        }
    }
    occluders
}
