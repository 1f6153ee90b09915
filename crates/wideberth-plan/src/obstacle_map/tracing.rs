//! From the outlines of zones to segments in a plane.

use std::f64::consts::PI;

use wideberth_core::tolerance::{self, HAIR_M, ROUNDING_M, circle_gap_m};
use wideberth_core::{Ball, Coord, Ecef, Gnomonic, Outline, PartId, Space, polygon, tolerance_m};

use super::Segment;
use crate::Obstacles;

/// How a distance on the ground becomes one in a map that is sure to keep it.
#[derive(Clone, Copy)]
pub(super) struct Widening {
    stretch: f64,
    padding_m: f64,
    least_m: f64,
}

impl Widening {
    /// The widening for legs of up to `scale_m`.
    pub fn new(obstacles: &Obstacles, projection: &Gnomonic, scale_m: f64) -> Self {
        let (space, widest_m) = (obstacles.space(), obstacles.margins().widest_m());
        let padding_m = match space {
            Space::Planar => 0.0,
            Space::Geographic => {
                let bend_m = tolerance::geodesic_bend_m(scale_m);
                ROUNDING_M + tolerance_m(space) + tolerance::flatness_m(scale_m) + bend_m
            }
        };
        let stretch = projection.stretch_within(scale_m / 2.0 + widest_m);
        Self { stretch, padding_m, least_m: if widest_m > 0.0 { HAIR_M } else { 0.0 } }
    }

    pub fn of(self, margin_m: f64) -> f64 {
        self.padded(margin_m * self.stretch)
    }

    /// The same for a distance that is projected already.
    fn padded(self, distance_m: f64) -> f64 {
        (distance_m + self.padding_m).max(self.least_m)
    }
}

/// Gathers the segments of a map.
pub(super) struct Tracing<'a> {
    pub obstacles: &'a Obstacles<'a>,
    pub projection: &'a Gnomonic,
    pub widening: Widening,
    /// How closely segments follow a curved edge.
    pub flat_m: f64,
    pub segments: Vec<Segment>,
    /// The circles that became polygons.
    pub faceted: Vec<PartId>,
}

impl Tracing<'_> {
    /// Adds the segments of `part`, which has `margin_m`, at least those that `near` accepts.
    #[inline]
    pub fn add(&mut self, part: PartId, margin_m: f64, near: &impl Fn(&Ball) -> bool) {
        let airspace = self.obstacles.airspace();
        let reach_m = self.widening.of(margin_m);
        let Outline::Circle { centre, radius_m } = airspace.volume(part).outline else {
            return airspace.edges(part, near, self.flat_m, |a, b| self.edge(part, a, b, reach_m));
        };
        if let Some(disc) = self.disc(part, radius_m + margin_m) {
            return self.push(disc);
        }
        self.faceted.push(part);
        let ring = circle_ring(airspace.space(), centre, radius_m, airspace.is_inclusion(part));
        for (a, b) in polygon::edges(&ring) {
            if near(&Ball::between(a, b, a.distance(b))) {
                self.edge(part, a, b, reach_m);
            }
        }
    }

    #[inline]
    fn edge(&mut self, part: PartId, a: Ecef, b: Ecef, reach_m: f64) {
        let (a, b) = (self.projection.flatten(a), self.projection.flatten(b));
        self.push(Segment { a, b, reach_m, part });
    }

    #[inline]
    fn push(&mut self, segment: Segment) {
        // A point with no margin is in nobody's way.
        if !segment.is_disc() || segment.reach_m > 0.0 {
            self.segments.push(segment);
        }
    }

    /// All within `kept_m` of the centre of a keep-out circle as one disc, unless the projection makes it too oval.
    fn disc(&self, part: PartId, kept_m: f64) -> Option<Segment> {
        let airspace = self.obstacles.airspace();
        if airspace.is_inclusion(part) {
            return None;
        }
        let (centre, [inner_m, outer_m]) =
            self.projection.flatten_circle(airspace.ball(part).centre, kept_m)?;
        let reach_m = self.widening.padded(outer_m);
        let is_round = outer_m - inner_m <= circle_gap_m(kept_m);
        is_round.then_some(Segment { a: centre, b: centre, reach_m, part })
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
