//! Occlusion culling, front to back through a ball tree: the tangents from a circle of any radius.
//!
//! The rays that leave a circle along its tangents, all turning one way, never cross. So a heading
//! names a ray, and each obstacle shuts a range of headings for all that lies beyond it. Like the
//! mesh, this only proposes: in doubt, a heading stays open.

use wideberth_core::tolerance::HAIR_M;
use wideberth_core::{Ball, MinQueue, Point};

use super::corner::{Corners, TangentNode};
use super::graph::Pivot;
use crate::{ObstacleMap, Segment};

/// How much of each side of a shadow stays open, as a pseudo-angle: more than rounding can blur.
const PENUMBRA: f64 = 1e-6;

/// The tangent rays of `pivot` whose headings are near `ahead`.
#[derive(Clone, Copy)]
pub(super) struct Fan {
    pivot: Pivot,
    ahead: Point,
    /// The greatest pseudo-angle to either side.
    half_width: f64,
}

impl Fan {
    /// Every ray from a stop.
    pub fn of_stop(at: Point) -> Self {
        Self { pivot: Pivot::stop(at), ahead: Point::new(1.0, 0.0), half_width: 2.0 }
    }

    /// The rays that leave `node` within its turn.
    pub fn of_node(corners: &Corners, node: TangentNode) -> Self {
        let corner = corners.of(node);
        let sine = corner.half_turn.min(1.0);
        let half_width = pseudo_angle(Point::new((1.0 - sine * sine).sqrt(), sine)) + PENUMBRA;
        Self { pivot: corner.pivot(node), ahead: corner.middle * node.turn(), half_width }
    }

    /// `vector` ahead (x) and to the left (y).
    #[inline]
    fn local(&self, vector: Point) -> Point {
        Point::new(self.ahead.dot(vector), self.ahead.cross(vector))
    }

    /// The heading of the ray that has `point` `aside_m` to its left, or comes nearest to that.
    #[inline]
    fn passing(&self, point: Point, aside_m: f64) -> f64 {
        let (apart, shift) = (self.local(point - self.pivot.centre), aside_m - self.pivot.radius);
        let length = (apart.length_squared() - shift * shift).max(0.0).sqrt();
        pseudo_angle(apart * length - apart.left() * shift)
    }

    /// The first and last heading that meet a disc.
    #[inline]
    fn meeting(&self, centre: Point, radius_m: f64) -> (f64, f64) {
        (self.passing(centre, radius_m), self.passing(centre, -radius_m))
    }

    /// How far a ray runs at least before it meets `ball`; none if the pivot's circle holds that.
    #[inline]
    fn depth_m(&self, ball: &Ball) -> Option<f64> {
        let (apart_m, own_m) = (self.pivot.centre.distance(centre(ball)), self.pivot.radius.abs());
        let gap_m = (apart_m - ball.radius - HAIR_M).max(own_m);
        (apart_m + ball.radius + HAIR_M >= own_m).then(|| (gap_m * gap_m - own_m * own_m).sqrt())
    }
}

/// Grows with the angle of `vector`, from -2 to 2 in a whole turn, and needs no arctangent.
#[inline]
fn pseudo_angle(vector: Point) -> f64 {
    let rise = vector.y / (vector.x.abs() + vector.y.abs());
    if vector.x >= 0.0 { rise } else { 2f64.copysign(vector.y) - rise }
}

#[inline]
fn centre(ball: &Ball) -> Point {
    let [x, y, _] = ball.centre.parts();
    Point::new(x, y)
}

/// Ranges of pseudo-angles, in order and apart.
#[derive(Default)]
struct OpenHeadings(Vec<(f64, f64)>);

impl OpenHeadings {
    /// Whether a heading is open on the way anticlockwise from `first` to `last`.
    #[inline]
    fn any_within(&self, (first, last): (f64, f64)) -> bool {
        let next = self.0.get(self.0.partition_point(|open| open.1 < first));
        if first <= last {
            next.is_some_and(|open| open.0 <= last)
        } else {
            next.is_some() || self.0.first().is_some_and(|open| open.0 <= last)
        }
    }

    /// Shuts the way anticlockwise from `first` to `last`, unless that is over half a turn.
    #[inline]
    fn shut(&mut self, (first, last): (f64, f64)) {
        let last = if last < first { last + 4.0 } else { last };
        if (3.0 * PENUMBRA..2.0 - PENUMBRA).contains(&(last - first)) {
            self.remove(first + PENUMBRA, last - PENUMBRA);
            if last > 2.0 {
                self.remove(first + PENUMBRA - 4.0, last - PENUMBRA - 4.0);
            }
        }
    }

    fn remove(&mut self, first: f64, last: f64) {
        let start = self.0.partition_point(|open| open.1 < first);
        let end = self.0.partition_point(|open| open.0 <= last);
        if start < end {
            let rests = [(self.0[start].0, first), (last, self.0[end - 1].1)];
            self.0.splice(start..end, rests.into_iter().filter(|rest| rest.0 < rest.1));
        }
    }
}

/// The kinds of event. The queue holds `index * KINDS + kind`, by the depth along the rays.
const KINDS: usize = 3;
/// A branch of the tree may come into view.
const BRANCH: usize = 0;
/// A vertex's circle may be reached.
const VERTEX: usize = 1;
/// Every ray that meets a segment has met it.
const SHADOW: usize = 2;

/// The memory of a sweep, reused from one to the next.
#[derive(Default)]
pub(super) struct Horizon {
    open: OpenHeadings,
    events: MinQueue,
}

impl Horizon {
    /// Calls `see` on each node that a ray of `fan` may reach along a tangent.
    pub fn sweep(
        &mut self,
        map: &ObstacleMap,
        corners: &Corners,
        fan: Fan,
        mut see: impl FnMut(TangentNode),
    ) {
        self.open.0.clear();
        self.open.0.push((-fan.half_width, fan.half_width));
        self.events.clear();
        self.events.push(0.0, BRANCH);
        while let Some((depth_m, event)) = self.events.pop().filter(|_| !self.open.0.is_empty()) {
            let index = event / KINDS;
            match event % KINDS {
                BRANCH => self.enter(map, corners, &fan, index, depth_m),
                VERTEX => self.reach(corners, &fan, index as u32, &mut see),
                _ => self.shade(&fan, &map.segments()[index]),
            }
        }
    }

    #[inline]
    fn may_see(&self, fan: &Fan, ball: &Ball, depth_m: f64) -> bool {
        depth_m == 0.0 || self.open.any_within(fan.meeting(centre(ball), ball.radius + HAIR_M))
    }

    fn enter(
        &mut self,
        map: &ObstacleMap,
        corners: &Corners,
        fan: &Fan,
        index: usize,
        depth_m: f64,
    ) {
        let tree = &map.index().0;
        let Some(branch) = tree.branch(index).filter(|it| self.may_see(fan, it.ball, depth_m))
        else {
            return;
        };
        for fork in branch.forks.into_iter().flatten() {
            if let Some(depth_m) = tree.branch(fork).and_then(|fork| fan.depth_m(fork.ball)) {
                self.events.push(depth_m, fork * KINDS + BRANCH);
            }
        }
        for &(ball, place) in branch.items {
            if fan.depth_m(&ball).is_some_and(|depth_m| self.may_see(fan, &ball, depth_m)) {
                self.expect(fan, &map.segments()[place as usize], place as usize, corners);
            }
        }
    }

    /// Queues the events of the segment at `place`.
    #[inline]
    fn expect(&mut self, fan: &Fan, segment: &Segment, place: usize, corners: &Corners) {
        let squares = [segment.a, segment.b].map(|end| (end - fan.pivot.centre).length_squared());
        self.events.push(squares[0].max(squares[1]).sqrt() + HAIR_M, place * KINDS + SHADOW);
        let widest_shift = segment.reach_m + fan.pivot.radius.abs();
        for (vertex, square) in corners.owned[place].into_iter().zip(squares) {
            if let Some(vertex) = vertex {
                let shortest_m = (square - widest_shift * widest_shift).max(0.0).sqrt();
                self.events.push(shortest_m, vertex as usize * KINDS + VERTEX);
            }
        }
    }

    #[inline]
    fn reach(&self, corners: &Corners, fan: &Fan, vertex: u32, see: &mut impl FnMut(TangentNode)) {
        let is_open = |heading| {
            let angle = pseudo_angle(fan.local(heading));
            self.open.any_within((angle, angle))
        };
        corners.each_joined(fan.pivot, vertex, is_open, see);
    }

    /// Shuts the headings that cross `segment` or the margin of its first end. The other end is
    /// the first of the next segment.
    #[inline]
    fn shade(&mut self, fan: &Fan, segment: &Segment) {
        let Segment { a, b, reach_m, .. } = *segment;
        if reach_m > 2.0 * HAIR_M {
            self.open.shut(fan.meeting(a, reach_m - HAIR_M));
        }
        let Pivot { centre, radius } = fan.pivot;
        if a != b && centre.distance(centre.nearest_on(a, b)) > radius.abs() + HAIR_M {
            // Only the shorter of the two ways round gets shut.
            let (one, other) = (fan.passing(a, 0.0), fan.passing(b, 0.0));
            self.open.shut((one, other));
            self.open.shut((other, one));
        }
    }
}
