//! The obstacle map: the outlines near a flight, as indexed segments in a plane.

mod segment;
mod snap;
mod tracing;

use std::cell::Cell;
use std::sync::OnceLock;

use wideberth_core::tolerance::{self, CIRCLE_GAP_M, HAIR_M, PLANNER_M};
use wideberth_core::{Ball, Capsule, Coord, Ecef, Gnomonic, Outline, PartId, Point, Space};

pub use segment::Segment;

use crate::{Failure, Obstacles};
use segment::SegmentIndex;
use tracing::{Tracing, Widening};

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
        airspace.each_near(self.test(airspace.space(), obstacles.margins().widest_m()), |part| {
            count += match &airspace.volume(part).outline {
                _ if !obstacles.blocks(part) => 0,
                Outline::Circle { .. } if airspace.is_inclusion(part) => 300,
                Outline::Circle { .. } => 4,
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

/// The segments of the blocking zones in one region, with the margins to keep from them.
///
/// A geographic map's margins are a centimetre or so wider than asked. That covers the projection's
/// distortion and the rounding of waypoints, so what is clear here is clear on the ellipsoid.
pub struct ObstacleMap<'a> {
    obstacles: &'a Obstacles<'a>,
    projection: Gnomonic,
    widening: Widening,
    least_margin_m: f64,
    bounds: (Point, Point),
    segments: Vec<Segment>,
    /// The parts that the segments belong to, in order.
    parts: Vec<PartId>,
    /// Among bare edges the airspace answers for legs, so this is seldom needed there.
    index: OnceLock<SegmentIndex>,
    has_bare_edges: bool,
    /// The circles that are polygons here.
    pub(crate) faceted: Vec<PartId>,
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
        let widening = Widening::new(obstacles, &projection, scale_m);
        let complete = Cell::new(true);
        let margins = obstacles.margins();
        let in_region = region.test(space, widening.of(margins.widest_m()) + CIRCLE_GAP_M);
        let near = |ball: &Ball| {
            let inside = in_region(ball);
            complete.set(complete.get() && inside);
            inside
        };
        let mut least_m = margins.widest_m();
        let mut tracing = Tracing {
            obstacles,
            projection: &projection,
            widening,
            flat_m: tolerance::flatness_m(scale_m),
            segments: Vec::new(),
            faceted: Vec::new(),
        };
        airspace.each_near(near, |part| {
            let margin_m = margins.of(part);
            let spare_m = margins.widest_m() - margin_m;
            let near = |ball: &Ball| near(&Ball { radius: ball.radius - spare_m, ..*ball });
            let is_near =
                || spare_m == 0.0 || airspace.is_inclusion(part) || near(&airspace.ball(part));
            if obstacles.blocks(part) && is_near() {
                least_m = least_m.min(margin_m);
                // Planar rings come whole, so that the exact planner can tell their sides apart.
                tracing.add(part, margin_m, &|ball| space == Space::Planar || near(ball));
            }
        });
        let Tracing { segments, faceted, .. } = tracing;
        let mut parts: Vec<PartId> =
            segments.chunk_by(|a, b| a.part == b.part).map(|run| run[0].part).collect();
        parts.sort_unstable();
        let least_margin_m = widening.of(least_m);
        Self {
            obstacles,
            projection,
            widening,
            least_margin_m,
            bounds: Point::extent(region.foci.map(|focus| projection.project(focus))),
            has_bare_edges: least_margin_m == 0.0 && !segments.iter().all(Segment::is_disc),
            segments,
            parts,
            index: OnceLock::new(),
            faceted,
            complete: complete.get(),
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

    /// The distance in the map that is sure to keep `margin_m` on the ground.
    pub fn widened(&self, margin_m: f64) -> f64 {
        self.widening.of(margin_m)
    }

    /// How much wider the map's margins are than those asked for, in metres.
    pub(crate) fn padding_m(&self) -> f64 {
        let widest_m = self.obstacles.margins().widest_m();
        self.widened(widest_m) - widest_m
    }

    /// No segment has a shorter reach, in metres.
    #[inline]
    pub(crate) fn least_margin_m(&self) -> f64 {
        self.least_margin_m
    }

    /// Whether there are edges with no margin, which a route may touch and follow.
    #[inline]
    pub(crate) fn has_bare_edges(&self) -> bool {
        self.has_bare_edges
    }

    #[inline]
    pub(crate) fn index(&self) -> &SegmentIndex {
        self.index.get_or_init(|| SegmentIndex::new(&self.segments))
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
            && (self.has_bare_edges || !self.obstacles.contain(self.projection.unproject(point)))
    }

    /// Whether `point` of a planar map is on the forbidden side of its rings. Discs do not count, nor
    /// do zones that were left out.
    pub(crate) fn rings_forbid(&self, point: Point) -> bool {
        let airspace = self.obstacles.airspace();
        let has_rings = |part| {
            self.parts.binary_search(&part).is_ok()
                && (matches!(airspace.volume(part).outline, Outline::Polygon { .. })
                    || self.faceted.contains(&part))
        };
        airspace.forbidding(point.into(), has_rings).is_some()
    }

    /// Whether the whole leg keeps the margin, given that one of its ends is free.
    #[inline]
    pub fn is_clear(&self, a: Point, b: Point) -> bool {
        if self.has_bare_edges {
            let loaded = |part| self.parts.binary_search(&part).is_ok();
            return self.obstacles.airspace().spans(a.into(), b.into(), 0.0, loaded).is_empty();
        }
        !self.any_segment_within(a, b, -PLANNER_M, |_| true)
    }

    /// Whether the leg goes straight through a segment, by more than rounding could explain.
    pub(crate) fn plainly_crosses(&self, a: Point, b: Point) -> bool {
        let parts = |(a, b): (Point, Point), ends: [Point; 2]| {
            let along = (b - a).unit();
            let [one_m, other_m] = ends.map(|end| along.cross(end - a));
            one_m.min(other_m) < -HAIR_M && one_m.max(other_m) > HAIR_M
        };
        self.any_segment_within(a, b, HAIR_M, |it| {
            parts((a, b), [it.a, it.b]) && parts((it.a, it.b), [a, b])
        })
    }

    /// Whether `test` holds for a segment that is closer to the leg than its reach and `extra_m`.
    #[inline]
    pub(crate) fn any_segment_within(
        &self,
        a: Point,
        b: Point,
        extra_m: f64,
        mut test: impl FnMut(&Segment) -> bool,
    ) -> bool {
        let capsule = Capsule::new(a.into(), b.into(), extra_m);
        self.index().0.any_meeting(&capsule, |_, &index| {
            let segment = &self.segments[index as usize];
            let distance_m = segment.reach_m + extra_m;
            distance_m > 0.0 && segment.is_within(a, b, distance_m) && test(segment)
        })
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
