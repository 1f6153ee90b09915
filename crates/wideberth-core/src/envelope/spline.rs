//! Cubic Hermite splines, with the tangents that ArduCopter gives them. Other autopilots fly the
//! chord, so all between the two is covered.

use super::aircraft::Aircraft;
use super::{Sweep, lerp, path};
use crate::{Coord, Gnomonic, Point, Space};

const STEPS: u32 = 16;
/// Tangents that are together longer than this many chords are scaled down.
const LONGEST_TANGENTS: f64 = 4.0;
/// How far the flown curve may leave this one, as a share of its distance from the chord.
const DEPARTURE_SHARE: f64 = 0.05;
/// And by how much more, since it overshoots where the curve turns sharply, in metres.
const OVERSHOOT_M: f64 = 8.0;

/// A position and its altitude, or a direction and its rise.
type Spatial = (Point, f64);

/// The waypoint after a spline's end.
pub struct Onward {
    pub at: Coord,
    pub amsl_m: f64,
    pub is_spline: bool,
}

/// Covers the spline that `aircraft` flies along `line` when it goes on to `onward`, or stops.
/// Gives its length over the ground, in metres.
pub fn cover(
    space: Space,
    aircraft: &Aircraft,
    line: &Sweep,
    end_amsl_m: f64,
    onward: Option<&Onward>,
    out: &mut Vec<Sweep>,
) -> f64 {
    let projection = Gnomonic::new(space, line.from);
    let between = |(a, a_m): Spatial, (b, b_m): Spatial| (b - a, b_m - a_m);
    let size = |(across, up_m): Spatial| across.length().hypot(up_m);
    let start = (projection.project(line.from), aircraft.amsl_m);
    let end = (projection.project(line.to), end_amsl_m);
    let chord = between(start, end);
    let leaving = aircraft.arrival.map_or(Spatial::default(), |arrival| {
        let before = (projection.project(arrival.from), arrival.from_amsl_m);
        between(before, if arrival.is_spline { end } else { start })
    });
    let arriving = onward.map_or(Spatial::default(), |onward| {
        let after = (projection.project(onward.at), onward.amsl_m);
        between(if onward.is_spline { start } else { end }, after)
    });
    let scale = (LONGEST_TANGENTS * size(chord) / (size(leaving) + size(arriving))).min(1.0);
    // The point of the chord for `t`, as a share of it, and the curve's offset from that point.
    let sample = |step: u32| {
        let t = f64::from(step) / f64::from(STEPS);
        let (first, second) = (t * (1.0 - t) * (1.0 - t) * scale, t * t * (t - 1.0) * scale);
        let offset =
            (leaving.0 * first + arriving.0 * second, leaving.1 * first + arriving.1 * second);
        (t * t * (3.0 - 2.0 * t), offset)
    };
    let mut length_m = 0.0;
    for step in 0..STEPS {
        let samples = [sample(step), sample(step + 1)];
        let curve = samples.map(|(share, offset)| start.0 + chord.0 * share + offset.0);
        let rungs = curve.map(|point| [point, point.nearest_on(start.0, end.0)]);
        let chord_shares = curve.map(|point| point.share_along(start.0, end.0));
        // It slows down in bends, so its time is known only roughly.
        let mut like = line.heights_between(chord_shares);
        like.early = like.early.map(|share| (share - 0.25).max(0.0));
        like.late = like.late.map(|share| (share + 0.25).min(1.0));
        for (end, (share, (_, up_m))) in samples.into_iter().enumerate() {
            like.lows_m[end] = like.lows_m[end].min(lerp(line.lows_m, share) + up_m);
            like.highs_m[end] = like.highs_m[end].max(lerp(line.highs_m, share) + up_m);
        }
        let aside_m = rungs.map(|[a, b]| a.distance(b));
        like.spread_m =
            aircraft.spread_m + OVERSHOOT_M + DEPARTURE_SHARE * aside_m[0].max(aside_m[1]);
        path::ribbon(&projection, rungs, &like, out);
        length_m += curve[0].distance(curve[1]);
    }
    length_m
}
