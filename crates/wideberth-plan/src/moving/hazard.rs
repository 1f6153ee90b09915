//! A disc that moves and grows steadily for a while: a cut cone in space and time.
//!
//! The cone is convex, so the times at which it covers a point form one interval, and so do the
//! departure times at which it meets a given leg. The search relies on both.

use wideberth_core::Point;

/// A disc to keep out of between two times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hazard {
    /// The centre, extrapolated to time 0.
    pub at: Point,
    /// The centre's velocity.
    pub velocity: Point,
    /// The radius, extrapolated to time 0.
    pub radius: f64,
    /// How fast the radius grows.
    pub growth: f64,
    /// When the hazard begins.
    pub from: f64,
    /// When it ends. This must be finite.
    pub until: f64,
}

/// `a·t² + 2b·t + c`: squared distance less squared radius, negative inside the disc.
struct SquaredGap {
    a: f64,
    b: f64,
    c: f64,
}

impl SquaredGap {
    fn at(&self, t: f64) -> f64 {
        (self.a * t + 2.0 * self.b) * t + self.c
    }
}

impl Hazard {
    /// Whether a vehicle that leaves `start` at time `depart` with `velocity` enters the disc
    /// within `duration`. The test is exact, not sampled.
    #[inline]
    pub fn meets(&self, start: Point, velocity: Point, depart: f64, duration: f64) -> bool {
        let (first, last) = (self.from.max(depart), self.until.min(depart + duration));
        if first > last {
            return false;
        }
        let gap = self.gap(start + velocity * (first - depart), velocity, first);
        let span = last - first;
        let dips = gap.b < 0.0 && -gap.b < gap.a * span && gap.b * gap.b > gap.a * gap.c;
        gap.c < 0.0 || gap.at(span) < 0.0 || dips
    }

    /// The times between which the disc covers `point`.
    pub fn covers(&self, point: Point) -> Option<(f64, f64)> {
        if !self.meets(point, Point::default(), self.from, self.until - self.from) {
            return None;
        }
        let gap = self.gap(point, Point::default(), self.from);
        let root = (gap.b * gap.b - gap.a * gap.c).max(0.0).sqrt();
        // Each root is in the form that survives `a` being zero.
        let enters = if gap.c < 0.0 { 0.0 } else { gap.c / (root - gap.b) };
        let span = self.until - self.from;
        let leaves = if gap.at(span) < 0.0 {
            span
        } else if gap.b > 0.0 {
            -gap.c / (root + gap.b)
        } else {
            (root - gap.b) / gap.a
        };
        Some((self.from + enters.max(0.0), self.from + leaves.min(span)))
    }

    /// The gap to a vehicle that is at `position` at `time`, in seconds after `time`.
    #[inline]
    fn gap(&self, position: Point, velocity: Point, time: f64) -> SquaredGap {
        let offset = position - (self.at + self.velocity * time);
        let closing = velocity - self.velocity;
        let radius = self.radius + self.growth * time;
        SquaredGap {
            a: closing.length_squared() - self.growth * self.growth,
            b: offset.dot(closing) - radius * self.growth,
            c: offset.length_squared() - radius * radius,
        }
    }
}
