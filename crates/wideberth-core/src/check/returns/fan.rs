//! The returns from one straight piece of a flight to one place, which fill a triangle.
//!
//! What a convex shape hides from a point is convex too. So the part of the piece from which a return
//! meets a disc, or the margin of an edge, is one interval, and its ends have a closed form.

use crate::check::spans::edge_interval;
use crate::envelope::lerp;
use crate::{Coord, Point};

/// From where to where along a piece, as shares of it.
pub type Shares = [f64; 2];

pub const WHOLE: Shares = [0.0, 1.0];

/// All that is given for both ends changes evenly between them.
pub struct Fan {
    pub target: Coord,
    /// The target, and the piece's ends, in the plane.
    pub apex: Point,
    pub ends: [Point; 2],
    /// The altitude at which the aircraft flies the piece, in metres.
    pub own_m: [f64; 2],
    /// The lowest and the highest altitude at which it may return.
    pub lows_m: [f64; 2],
    pub highs_m: [f64; 2],
    /// The metres that a wing climbs in each metre of its return. A rotor climbs first.
    pub gradient: Option<f64>,
    /// The earliest that a return begins and the latest that it ends, in seconds after departure.
    pub early_s: [f64; 2],
    pub late_s: [f64; 2],
    pub frame: Frame,
}

/// A box round a triangle, with an axis through its apex.
pub struct Frame {
    axis: Point,
    low: Point,
    high: Point,
}

impl Frame {
    pub fn new(apex: Point, ends: [Point; 2]) -> Self {
        let middle = ends[0].lerp(ends[1], 0.5) - apex;
        let axis = if middle.length() > 1e-6 { middle.unit() } else { Point::new(1.0, 0.0) };
        let local = |at: Point| Point::new(axis.dot(at - apex), axis.cross(at - apex));
        let (low, high) = Point::extent([apex, ends[0], ends[1]].map(local));
        Self { axis, low, high }
    }
}

impl Fan {
    /// False only if no return comes within `radius` of `centre`.
    #[inline]
    pub fn may_meet(&self, centre: Point, radius: f64) -> bool {
        let (Frame { axis, low, high }, offset) = (&self.frame, centre - self.apex);
        (low.x - radius..=high.x + radius).contains(&axis.dot(offset))
            && (low.y - radius..=high.y + radius).contains(&axis.cross(offset))
    }

    /// Where a return comes within `radius` of `centre`.
    pub fn shade(&self, centre: Point, radius: f64) -> Option<Shares> {
        self.shadow([centre; 2], radius)
    }

    /// Where a return comes within `radius` of `edge`.
    pub fn shadow(&self, edge: [Point; 2], radius: f64) -> Option<Shares> {
        let ([a, b], [from, to], apex) = (edge, self.ends, self.apex);
        if !self.may_meet(a.lerp(b, 0.5), radius + a.distance(b) / 2.0) {
            return None;
        }
        let is_hidden = self.ends.map(|end| {
            let (on_return, on_edge) = Point::closest_approach((apex, end), (a, b));
            on_return.distance(on_edge) < radius
        });
        if is_hidden == [true; 2] || from == to {
            return is_hidden[0].then_some(WHOLE);
        }
        let mut hull = [f64::INFINITY, f64::NEG_INFINITY];
        let mut include = |share: f64| hull = [hull[0].min(share), hull[1].max(share)];
        (0..2).filter(|&end| is_hidden[end]).for_each(|end| include(WHOLE[end]));
        self.touch(edge, radius).into_iter().flatten().for_each(&mut include);
        for centre in edge.map(|end| end - apex) {
            let tangent = (centre.length_squared() - radius * radius).max(0.0).sqrt();
            for side in [radius, -radius] {
                let ray = (centre * tangent + centre.left() * side) / centre.length_squared();
                let share = ray.cross(apex - from) / ray.cross(to - from);
                if (0.0..=1.0).contains(&share) && ray.dot(from.lerp(to, share) - apex) >= tangent {
                    include(share);
                }
            }
        }
        (hull[0] <= hull[1]).then_some(hull)
    }

    /// Where the piece itself is within `radius` of `edge`.
    pub fn touch(&self, [a, b]: [Point; 2], radius: f64) -> Option<Shares> {
        let [from, to] = self.ends;
        let length = from.distance(to).max(1e-9);
        let heading = if from == to { Point::new(1.0, 0.0) } else { (to - from) / length };
        let local = |at: Point| Point::new(heading.dot(at - from), heading.cross(at - from));
        let (first, last) = match a == b {
            true => {
                let half = (radius * radius - local(a).y.powi(2)).sqrt();
                (!half.is_nan()).then_some((local(a).x - half, local(a).x + half))?
            }
            false => edge_interval(local(a), local(b), radius)?,
        };
        overlap([first / length, last / length], WHOLE)
    }

    /// The lowest that a return can be once it has gone `distance_m`.
    pub fn lows_after_m(&self, distance_m: f64) -> [f64; 2] {
        let Some(gradient) = self.gradient else { return self.lows_m };
        [0, 1].map(|end| self.lows_m[end].min(self.own_m[end] + gradient * distance_m.max(0.0)))
    }

    pub fn point(&self, share: f64) -> Point {
        self.ends[0].lerp(self.ends[1], share)
    }
}

pub fn overlap(a: Shares, b: Shares) -> Option<Shares> {
    Some([a[0].max(b[0]), a[1].min(b[1])]).filter(|it| it[0] <= it[1])
}

/// The part of `within` in which what goes evenly from one of `values` to the other is below `limit`.
pub fn below(within: Shares, values: [f64; 2], limit: f64) -> Option<Shares> {
    let crossing = || (limit - values[0]) / (values[1] - values[0]);
    match within.map(|share| lerp(values, share) < limit) {
        [true, true] => Some(within),
        [true, false] => Some([within[0], crossing().clamp(within[0], within[1])]),
        [false, true] => Some([crossing().clamp(within[0], within[1]), within[1]]),
        [false, false] => None,
    }
}

/// The same for above `limit`.
pub fn above(within: Shares, values: [f64; 2], limit: f64) -> Option<Shares> {
    below(within, values.map(|value| -value), -limit)
}

/// Intervals in order, of which no two meet.
#[derive(Default)]
pub struct Cover(pub Vec<Shares>);

impl Cover {
    pub fn add(&mut self, mut new: Shares) {
        let first = self.0.partition_point(|known| known[1] < new[0]);
        let last = self.0.partition_point(|known| known[0] <= new[1]);
        for known in &self.0[first..last] {
            new = [new[0].min(known[0]), new[1].max(known[1])];
        }
        self.0.splice(first..last, [new]);
    }

    /// Whether one interval holds `shares`, give or take `slack`.
    pub fn holds(&self, shares: Shares, slack: f64) -> bool {
        self.0.iter().any(|known| known[0] - slack <= shares[0] && shares[1] <= known[1] + slack)
    }
}
