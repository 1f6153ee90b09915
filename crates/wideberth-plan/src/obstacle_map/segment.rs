//! Segments with their margins, and their index.

use std::f64::consts::PI;

use wideberth_core::{Ball, BallTree, Capsule, PartId, Point};

/// One straight piece of an outline, with the distance to keep from it. A circle is a segment of
/// no length, whose reach is its radius and its margin together.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// Its first end. In planar space the forbidden side is on the left, going from `a` to `b`.
    pub a: Point,
    /// Its second end.
    pub b: Point,
    /// The distance to keep, in metres.
    pub reach_m: f64,
    /// The volume that it belongs to.
    pub part: PartId,
}

impl Segment {
    /// Whether it has no length, and so stands for a circle or a point.
    #[inline]
    pub fn is_disc(&self) -> bool {
        self.a == self.b
    }

    /// Unit vectors from a disc's centre to points `spacing_m` apart on its rim, at least to those
    /// within `distance_m` of `near`.
    pub fn spokes_near(
        &self,
        near: Point,
        distance_m: f64,
        spacing_m: f64,
    ) -> impl Iterator<Item = Point> {
        let apart_m = self.a.distance(near);
        let (towards, half_angle) = match apart_m > distance_m {
            true => ((near - self.a) / apart_m, (distance_m / apart_m).asin()),
            false => (Point::new(1.0, 0.0), PI),
        };
        let passes = (apart_m - self.reach_m).abs() <= distance_m;
        let count = if passes { (2.0 * half_angle * self.reach_m / spacing_m).ceil() } else { 0.0 };
        let angle = move |step: u32| half_angle * (2.0 * f64::from(step) / count - 1.0);
        (0..count as u32).map(move |step| towards.rotated(angle(step)))
    }

    /// Whether the segment comes closer than `distance_m` to the leg from `a` to `b`.
    #[inline]
    pub(crate) fn is_within(&self, a: Point, b: Point, distance_m: f64) -> bool {
        let (along, squared) = (b - a, distance_m * distance_m);
        let (one, other) = (along.cross(self.a - a), along.cross(self.b - a));
        let aside = one.abs().min(other.abs());
        if one * other > 0.0 && aside * aside >= squared * along.length_squared() {
            return false;
        }
        if self.is_disc() {
            return (self.a.nearest_on(a, b) - self.a).length_squared() < squared;
        }
        let (here, there) = Point::nearest_pair((a, b), (self.a, self.b));
        (there - here).length_squared() < squared || Point::cut((a, b), (self.a, self.b))
    }
}

/// The places of segments in their list, in balls that hold all within their reach.
pub(crate) struct SegmentIndex(pub BallTree<u32>);

impl SegmentIndex {
    pub fn new(segments: &[Segment]) -> Self {
        let ball = |&Segment { a, b, reach_m, .. }| {
            Ball::between(a.into(), b.into(), a.distance(b) + 2.0 * reach_m)
        };
        Self(BallTree::new(segments.iter().map(ball).zip(0..).collect()))
    }

    /// Calls `visit` on each segment whose ball is within `distance_m` of the leg from `a` to `b`.
    pub fn each_near(&self, a: Point, b: Point, distance_m: f64, mut visit: impl FnMut(usize)) {
        let capsule = Capsule::new(a.into(), b.into(), distance_m);
        self.0.each_meeting(&capsule, |_, &index| visit(index as usize));
    }
}
