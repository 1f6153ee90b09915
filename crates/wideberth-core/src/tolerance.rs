//! The geometric tolerances that the checker and the planners must agree on, each with its reason.
//!
//! The checker's tolerance only ever forgives, and the planners' only ever add room. So whatever
//! a planner finds clear, the checker passes.

use crate::Space;

/// What arithmetic may blur, in metres: the checker takes a leg this close to a limit as on it. On
/// the earth that is the error of a projection; in the plane, a few steps of `f64` at 100,000 km.
pub const fn tolerance_m(space: Space) -> f64 {
    match space {
        Space::Geographic => 1e-3,
        Space::Planar => 1e-7,
    }
}

/// What a planner forgives itself, so that a tangent to a margin counts as clear. It must be well
/// within what the checker forgives.
pub const PLANNER_M: f64 = tolerance_m(Space::Planar) / 5.0;

/// The least length that both still resolve: the smallest margin above 0, and the padding that
/// closes the seam between zones that touch.
pub const HAIR_M: f64 = 1e-6;

/// The most that rounding to an autopilot's 1e-7 degrees moves a waypoint.
pub const ROUNDING_M: f64 = 0.008;

/// A geodesic up to this long is straight, to well under a millimetre, in any projection near it.
pub(crate) const STRAIGHT_M: f64 = 5_000.0;

/// How far the chord of such a geodesic can lie below the ground: `STRAIGHT_M² / 8R`, rounded up.
pub(crate) const SAG_M: f64 = 0.6;

/// The most that a planner's shape for any circle strays from it: the disc round its projection,
/// or the polygon for an inclusion circle or one that comes out too oval.
pub const CIRCLE_GAP_M: f64 = 0.1;

/// The same for a circle of `radius_m`. The way round it grows by 0.02% at most, which is a fifth
/// of the 0.1% that the exact planner promises.
pub fn circle_gap_m(radius_m: f64) -> f64 {
    CIRCLE_GAP_M.min(2e-4 * radius_m)
}

/// How closely straight segments follow a curved edge, for a flight of `scale_m`. The margin grows
/// by as much, so short flights get finer segments, and long ones fewer.
pub fn flatness_m(scale_m: f64) -> f64 {
    (scale_m * 2e-6).clamp(1e-3, 0.05)
}

/// How far a geodesic of `length_m` bends in a gnomonic projection of the ellipsoid.
pub fn geodesic_bend_m(length_m: f64) -> f64 {
    1.2e-17 * length_m.powi(3)
}

/// What the sine of a tangent's heading may be off by. With a margin, a tangent from a stop on the
/// circle is the root of a difference, and keeps only half the digits.
pub fn heading_sine(margin_m: f64) -> f64 {
    if margin_m > 0.0 { 1e-7 } else { 1e-12 }
}

/// Angles round a corner that are this close count as one, since the search stores them as `f32`.
pub const SAME_ANGLE: f32 = 1e-6;

/// A turn of fewer radians is rounding, and needs no waypoint if the leg is clear without it.
pub const NO_TURN: f64 = 1e-7;
