//! Stand-ins for the segments that a mesh leaves out because they cross others.
//!
//! An occluder runs just inside its zone, from one crossing to the next. Whatever meets it has entered
//! the zone, so it hides no route, and it stops sight from leaking through overlapping zones.

use wideberth_core::{Capsule, Point};

use crate::ObstacleMap;
use crate::obstacle_map::index_of;

/// How far inside its segment an occluder runs, in metres.
const DEPTH_M: f64 = 1e-5;

/// How far short of a crossing it ends.
const GAP_M: f64 = 1e-3;

/// The occluders for the `missing` segments of a planar map, whose zones lie on their left.
pub(super) fn behind(map: &ObstacleMap, missing: &[[Point; 2]]) -> Vec<[Point; 2]> {
    let (segments, obstacles) = (map.segments(), map.obstacles());
    let index = index_of(segments);
    let mut occluders = Vec::new();
    for &[a, b] in missing {
        let along = (b - a).unit();
        let (a, b) = (a + along.left() * DEPTH_M, b + along.left() * DEPTH_M);
        let mut cuts = vec![0.0, a.distance(b)];
        let capsule = Capsule::new(a.into(), b.into(), GAP_M);
        index.each(
            |ball| capsule.meets(ball),
            |&segment| {
                let segment = &segments[segment as usize];
                let (one, other) = (along.cross(segment.a - a), along.cross(segment.b - a));
                if one != other && segment.is_within(a, b, DEPTH_M / 2.0) {
                    cuts.push(
                        along.dot(
                            segment.a.lerp(segment.b, (one / (one - other)).clamp(0.0, 1.0)) - a,
                        ),
                    );
                }
            },
        );
        cuts.sort_unstable_by(f64::total_cmp);
        let pieces = cuts.windows(2).filter(|pair| pair[1] - pair[0] > 4.0 * GAP_M);
        let pieces =
            pieces.map(|pair| [a + along * (pair[0] + GAP_M), a + along * (pair[1] - GAP_M)]);
        occluders.extend(pieces.filter(|[a, b]| {
            let middle = a.lerp(*b, 0.5).into();
            obstacles.airspace().forbidding(middle, |part| obstacles.blocks(part)).is_some()
        }));
    }
    occluders
}
