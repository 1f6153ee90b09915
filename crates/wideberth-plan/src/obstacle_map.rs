//! The obstacle map: the outlines near a flight, as indexed segments in a plane.

mod snap;

use std::cell::Cell;
use std::f64::consts::PI;

use wideberth_core::tolerance::{self, CIRCLE_GAP_M, HAIR_M, PLANNER_M, ROUNDING_M, circle_gap_m};
use wideberth_core::{
    Ball, BallTree, Capsule, Coord, Ecef, Gnomonic, Outline, PartId, Point, Space, polygon,
    tolerance_m,
};

use crate::{Failure, Obstacles};

/// One straight piece of an outline.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// Its first end. In planar space the forbidden side is on the left, going from `a` to `b`.
    pub a: Point,
    /// Its second end.
    pub b: Point,
    /// The volume that it belongs to.
    pub part: PartId,
}

/// The positions whose distances to two foci add up to at most `span_m`: all that a route of that
/// length between them can reach.
#[derive(Clone, Copy)]
pub(crate) struct Ellipse {
    pub foci: [Coord; 2],
    pub span_m: f64,
}

impl Ellipse {
    /// About how many vertices the ellipse's map has.
    pub fn vertices(&self, obstacles: &Obstacles) -> usize {
        let airspace = obstacles.airspace();
        let mut count = 0;
        airspace.each_near(self.test(airspace.space(), obstacles.margin_m), |part| {
            count += match &airspace.volume(part).outline {
                _ if !obstacles.blocks(part) => 0,
                Outline::Circle { .. } => 300,
                Outline::Polygon { shell, holes } => {
                    holes.iter().chain([shell]).map(Vec::len).sum()
                }
            };
        });
        count
    }

    /// A test for the balls that come within `margin_m` of the ellipse.
    pub fn test(&self, space: Space, margin_m: f64) -> impl Fn(&Ball) -> bool + use<> {
        let ([a, b], span_m) = (self.foci.map(|focus| Ecef::of(space, focus)), self.span_m);
        move |ball| {
            ball.centre.distance(a) + ball.centre.distance(b)
                <= span_m + 2.0 * (ball.radius + margin_m)
        }
    }
}

/// The segments of the blocking zones in one region, with the margin to keep from them.
///
/// A geographic map's margin is a centimetre or so wider than asked. That covers the projection's
/// distortion and the rounding of waypoints, so what is clear here is clear on the ellipsoid.
pub struct ObstacleMap<'a> {
    obstacles: &'a Obstacles<'a>,
    projection: Gnomonic,
    margin_m: f64,
    bounds: (Point, Point),
    segments: Vec<Segment>,
    /// The parts that the segments belong to, in order.
    parts: Vec<PartId>,
    index: SegmentIndex,
    pub(crate) has_circles: bool,
    /// Whether no obstacle was left out.
    pub(crate) complete: bool,
}

impl<'a> ObstacleMap<'a> {
    /// The map for the box that holds `from` and `to` with `room_m` to spare on every side.
    pub fn around(obstacles: &'a Obstacles<'a>, from: Coord, to: Coord, room_m: f64) -> Self {
        let space = obstacles.space();
        let room_m =
            room_m.min(if space == Space::Planar { f64::MAX } else { Gnomonic::REACH_M / 2.0 });
        let span_m = space.distance(from, to) + 3.0 * room_m;
        let region = Ellipse { foci: [space.along(from, to, 0.5); 2], span_m };
        let mut map = Self::within(obstacles, region, span_m);
        map.bound_by([from, to], room_m);
        map
    }

    /// Sets the bounds to the box that holds `stops` with `room_m` to spare.
    pub(crate) fn bound_by(&mut self, stops: impl IntoIterator<Item = Coord>, room_m: f64) {
        let (low, high) =
            Point::extent(stops.into_iter().map(|stop| self.projection.project(stop)));
        let room = Point::new(room_m, room_m);
        self.bounds = (low - room, high + room);
    }

    /// The map for routes within `region` whose legs are up to `scale_m` long.
    pub(crate) fn within(obstacles: &'a Obstacles<'a>, region: Ellipse, scale_m: f64) -> Self {
        let (airspace, space) = (obstacles.airspace(), obstacles.space());
        let centre = space.along(region.foci[0], region.foci[1], 0.5);
        let projection = Gnomonic::new(space, centre);
        let flat_m = tolerance::flatness_m(scale_m);
        let margin_m = match space {
            Space::Planar if obstacles.margin_m > 0.0 => obstacles.margin_m.max(HAIR_M),
            Space::Planar => 0.0,
            Space::Geographic => {
                let bend_m = tolerance::geodesic_bend_m(scale_m);
                let stretch = projection.stretch_within(scale_m / 2.0 + obstacles.margin_m);
                obstacles.margin_m * stretch + ROUNDING_M + tolerance_m(space) + flat_m + bend_m
            }
        };
        let complete = Cell::new(true);
        let in_region = region.test(space, margin_m + CIRCLE_GAP_M);
        let near = |ball: &Ball| {
            let inside = in_region(ball);
            complete.set(complete.get() && inside);
            inside
        };
        // Planar rings come whole, so that the exact planner can tell their sides apart.
        let edge_near = |ball: &Ball| space == Space::Planar || near(ball);
        let (mut segments, mut has_circles) = (Vec::new(), false);
        airspace.each_near(near, |part| {
            let mut add = |a: Ecef, b: Ecef| {
                let (a, b) = (projection.flatten(a), projection.flatten(b));
                if a != b {
                    segments.push(Segment { a, b, part });
                } else if margin_m > 0.0 {
                    // A zone of one point has a margin all the same.
                    segments.push(Segment { a, b: a + Point::new(HAIR_M, 0.0), part });
                }
            };
            match airspace.volume(part).outline {
                _ if !obstacles.blocks(part) => {}
                Outline::Polygon { .. } => airspace.edges(part, &edge_near, flat_m, add),
                Outline::Circle { centre, radius_m } => {
                    has_circles = true;
                    let ring = circle_ring(space, centre, radius_m, airspace.is_inclusion(part));
                    for (a, b) in polygon::edges(&ring) {
                        if edge_near(&Ball::between(a, b, a.distance(b))) {
                            add(a, b);
                        }
                    }
                }
            }
        });
        let mut parts: Vec<PartId> =
            segments.chunk_by(|a, b| a.part == b.part).map(|run| run[0].part).collect();
        parts.sort_unstable();
        // At margin 0 the airspace answers for legs, and only a barrier's search needs an index.
        let index = SegmentIndex::new(if margin_m > 0.0 { &segments } else { &[] });
        let bounds = Point::extent(region.foci.map(|focus| projection.project(focus)));
        let complete = complete.get();
        Self {
            obstacles,
            projection,
            margin_m,
            bounds,
            segments,
            parts,
            index,
            has_circles,
            complete,
        }
    }

    /// The obstacles that the segments come from.
    pub fn obstacles(&self) -> &'a Obstacles<'a> {
        self.obstacles
    }

    /// The projection of the map's points.
    pub fn projection(&self) -> &Gnomonic {
        &self.projection
    }

    /// The distance to keep from every segment, in metres.
    #[inline]
    pub fn margin_m(&self) -> f64 {
        self.margin_m
    }

    /// The lowest and highest corner of the box that the map was made for.
    pub fn bounds(&self) -> (Point, Point) {
        self.bounds
    }

    /// The segments. They may reach past the bounds, and need not form closed rings.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// Whether `point` is outside every blocking zone and its margin.
    pub fn is_free(&self, point: Point) -> bool {
        self.is_clear(point, point)
            && (self.margin_m == 0.0 || !self.obstacles.contain(self.projection.unproject(point)))
    }

    /// Whether the whole leg keeps the margin, given that one of its ends is free.
    #[inline]
    pub fn is_clear(&self, a: Point, b: Point) -> bool {
        if self.margin_m == 0.0 {
            let loaded = |part| self.parts.binary_search(&part).is_ok();
            return self.obstacles.airspace().spans(a.into(), b.into(), 0.0, loaded).is_empty();
        }
        !self.any_segment_within(a, b, self.margin_m - PLANNER_M, |_| true)
    }

    /// Whether `test` holds for a segment closer than `reach_m` to the leg. The margin is above 0.
    #[inline]
    pub(crate) fn any_segment_within(
        &self,
        a: Point,
        b: Point,
        reach_m: f64,
        mut test: impl FnMut(&Segment) -> bool,
    ) -> bool {
        let capsule = Capsule::new(a.into(), b.into(), reach_m);
        let mut is_it = |segment: &Segment| segment.is_within(a, b, reach_m) && test(segment);
        self.index.0.any(|ball| capsule.meets(ball), |&index| is_it(&self.segments[index as usize]))
    }

    /// Runs `find` in the plane, and returns its route from `from` to `to` as rounded positions.
    pub fn route(
        &self,
        from: Coord,
        to: Coord,
        find: impl FnOnce(Point, Point) -> Result<Vec<Point>, Failure>,
    ) -> Result<Vec<Coord>, Failure> {
        let space = self.obstacles.space();
        let ((start, start_moved), (goal, goal_moved)) =
            (self.snap(from, to)?, self.snap(to, from)?);
        let position = |point| space.rounded(self.projection.unproject(point));
        let mut route: Vec<Coord> = find(start, goal)?.into_iter().map(position).collect();
        for (stop, moved) in [(to, goal_moved), (from, start_moved)] {
            // A snapped point stays only if the leg from the stop itself would cut the margin.
            if !moved || route.len() > 1 && self.obstacles.is_clear(stop, route[route.len() - 2]) {
                route.pop();
            }
            route.push(stop);
            route.reverse();
        }
        route.dedup();
        Ok(route)
    }
}

impl Segment {
    /// Whether the segment comes closer than `reach_m` to the leg from `a` to `b`.
    #[inline]
    pub(crate) fn is_within(&self, a: Point, b: Point, reach_m: f64) -> bool {
        let along = b - a;
        let (one, other) = (along.cross(self.a - a), along.cross(self.b - a));
        let aside = one.abs().min(other.abs());
        if one * other > 0.0 && aside * aside >= reach_m * reach_m * along.length_squared() {
            return false;
        }
        let (here, there) = Point::nearest_pair((a, b), (self.a, self.b));
        (there - here).length_squared() < reach_m * reach_m || Point::cut((a, b), (self.a, self.b))
    }
}

/// A ball tree of the places of segments in their list.
pub(crate) struct SegmentIndex(BallTree<u32>);

impl SegmentIndex {
    pub fn new(segments: &[Segment]) -> Self {
        let ball = |&Segment { a, b, .. }| Ball::between(a.into(), b.into(), a.distance(b));
        Self(BallTree::new(segments.iter().map(ball).zip(0..).collect()))
    }

    /// Calls `visit` on each segment whose ball is within `reach_m` of the leg from `a` to `b`.
    pub fn each_near(&self, a: Point, b: Point, reach_m: f64, mut visit: impl FnMut(usize)) {
        let capsule = Capsule::new(a.into(), b.into(), reach_m);
        self.0.each(|ball| capsule.meets(ball), |&index| visit(index as usize));
    }
}

/// A polygon on the allowed side of a circle, with the forbidden side on its left.
fn circle_ring(space: Space, centre: Coord, radius_m: f64, keeps_in: bool) -> Vec<Ecef> {
    let gap = if radius_m > 0.0 { circle_gap_m(radius_m) / radius_m } else { 1.0 };
    // A multiple of four puts sides, which touch the circle, due north, east, south and west.
    let sides = (PI / (2.0 * gap).sqrt() / 4.0).ceil() * 4.0 + 4.0;
    let reach_m = if keeps_in { radius_m } else { radius_m / (PI / sides).cos() };
    let corners = space.circle(centre, reach_m, sides as usize);
    let mut ring: Vec<_> = corners.map(|corner| Ecef::of(space, corner)).collect();
    if keeps_in {
        ring.reverse();
    }
    ring
}
