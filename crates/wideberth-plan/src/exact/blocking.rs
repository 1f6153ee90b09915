//! Where other segments block the circle that a route bends on.
//!
//! A clear tangent touches the circle outside every blocked arc. So one direction within each
//! blocked arc is enough: between two clear tangents, the circle is clear unless one lies between.

use wideberth_core::tolerance::{HAIR_M, PLANNER_M};
use wideberth_core::{Outline, Point};

use super::corner::Corner;
use crate::{ObstacleMap, Segment};

/// Between contacts that are fewer radians apart, rounding would decide a test of the side.
const SAME_CONTACT: f64 = 1e-4;

/// Calls `block` with a unit vector from the centre of `corner` into each blocked arc of its turn,
/// and perhaps into others.
pub(super) fn each_blocked(map: &ObstacleMap, corner: &Corner, mut block: impl FnMut(Point)) {
    let (centre, radius_m) = (corner.at, corner.radius_m);
    if radius_m == 0.0 {
        return;
    }
    let mut contacts = Vec::new();
    let slack_m = if map.has_bare_edges() { HAIR_M } else { -2.0 * PLANNER_M };
    map.any_segment_within(centre, centre, radius_m + slack_m, |segment| {
        let (a, b) = (segment.a - centre, segment.b - centre);
        let nearest = Point::default().nearest_on(a, b);
        if segment.reach_m >= radius_m {
            // So wide a margin blocks one arc, about the direction in which it is nearest.
            let apart_m = nearest.length();
            if apart_m > PLANNER_M && apart_m < radius_m + segment.reach_m - 2.0 * PLANNER_M {
                block(nearest / apart_m);
            }
            return false;
        }
        // Each blocked arc has a place where the circle is nearer to the segment than beside it.
        let crossings = crossings(a, b, radius_m);
        for point in [a, b, nearest].into_iter().chain(crossings.into_iter().flatten()) {
            let gap_m = (point.length() - radius_m).abs();
            if gap_m < segment.reach_m - PLANNER_M {
                block(point.unit());
            } else if segment.reach_m == 0.0 && gap_m < HAIR_M {
                contacts.push(point);
                if cuts_through(segment, centre + point) && nearest.length() < radius_m - PLANNER_M
                {
                    block(point.unit());
                }
            }
        }
        false
    });
    if !contacts.is_empty() {
        between_contacts(map, corner, &contacts).for_each(block);
    }
}

/// The most radians between two points of an arc that [`has_room`] tries.
const PROBE_STEP: f64 = 0.3;

/// False only if all of the arc of `corner` lies within the margin of other segments.
pub(super) fn has_room(map: &ObstacleMap, corner: &Corner) -> bool {
    let Corner { at, middle, radius_m, half_turn, .. } = *corner;
    let half_turn = half_turn.min(1.0).asin();
    // A probe stands for a piece of the arc, if it is deeper in a margin than that piece is long.
    let probes = (2.0 * half_turn / PROBE_STEP).ceil().max(1.0);
    let stride = half_turn / probes;
    (0..probes as u32).any(|probe| {
        let heading = middle.rotated(stride * f64::from(2 * probe + 1) - half_turn);
        let point = at - heading.left() * radius_m;
        !map.any_segment_within(point, point, -radius_m * (1e-6 + stride), |_| true)
    })
}

/// Where the segment from `a` to `b` crosses a circle about the origin.
fn crossings(a: Point, b: Point, radius_m: f64) -> [Option<Point>; 2] {
    let along = (b - a).unit();
    let aside_m = along.cross(a);
    let half_chord_m = ((radius_m - aside_m) * (radius_m + aside_m)).sqrt();
    [-half_chord_m, half_chord_m].map(|along_m| {
        let is_on_segment = a != b && (along.dot(a)..=along.dot(b)).contains(&along_m);
        is_on_segment.then(|| along.left() * aside_m + along * along_m)
    })
}

/// Whether `point`, which lies on `segment`, is clear of its ends.
fn cuts_through(segment: &Segment, point: Point) -> bool {
    point.distance(segment.a).min(point.distance(segment.b)) > HAIR_M
}

/// At margin 0 a circle can enter a polygon by a vertex, or lie in it and touch its edges. This
/// gives the middle of each arc between `contacts` that lies in one.
fn between_contacts(
    map: &ObstacleMap,
    corner: &Corner,
    contacts: &[Point],
) -> impl Iterator<Item = Point> {
    let (outward, half_turn) = (-corner.middle.left(), corner.half_turn.min(1.0).asin());
    let angle = |contact: &Point| outward.angle_to(*contact).clamp(-half_turn, half_turn);
    let mut angles: Vec<f64> = contacts.iter().map(angle).chain([-half_turn, half_turn]).collect();
    angles.sort_unstable_by(f64::total_cmp);
    angles.dedup_by(|next, kept| *next - *kept < SAME_CONTACT);
    let (obstacles, airspace) = (map.obstacles(), map.obstacles().airspace());
    let is_polygon = move |part| {
        obstacles.blocks(part) && matches!(airspace.volume(part).outline, Outline::Polygon { .. })
    };
    let middles =
        (1..angles.len()).map(move |next| outward.rotated(angles[next - 1].midpoint(angles[next])));
    middles.filter(move |&spoke| {
        airspace.forbidding((corner.at + spoke * corner.radius_m).into(), is_polygon).is_some()
    })
}
