//! The zones near a flight, copied into its plane, where legs are quick to price.

use wideberth_core::tolerance::{HAIR_M, flatness_m};
use wideberth_core::{Airspace, Margins, PartId, Point, Space, Span};

use super::rings::Rings;
use super::{WeightedRegionPlanner, air_m, covered, merged};
use crate::ObstacleMap;
use crate::flat_zone::flat_zones;
use crate::obstacle_map::Ellipse;

/// Prices legs in the plane of a map.
pub(super) struct CostMap<'a> {
    planner: &'a WeightedRegionPlanner,
    pub map: &'a ObstacleMap<'a>,
    /// The costly zones.
    pub costly: Airspace,
    /// The blocking zones.
    pub blocking: Airspace,
    /// How far outside a costly zone a leg must stay to be outside it on the ground, once rounded.
    pub padding_m: f64,
    /// The same for the margin of each part of `blocking`.
    pub margins: Margins,
    /// The same for its ring.
    pub rings: Option<Rings>,
}

impl<'a> CostMap<'a> {
    /// The cost map for `region`, unless a zone reaches too far round the earth to be copied.
    pub fn new(
        planner: &'a WeightedRegionPlanner,
        map: &'a ObstacleMap<'a>,
        region: Ellipse,
    ) -> Option<Self> {
        let (obstacles, projection) = (map.obstacles(), map.projection());
        let (airspace, space) = (obstacles.airspace(), obstacles.space());
        let flat_m = flatness_m(region.span_m).max(5e-3);
        let padding_m = match space {
            Space::Planar => HAIR_M,
            Space::Geographic => map.padding_m() + flat_m,
        };
        let kept = obstacles.margins();
        let ring_m = |reach_m: f64| {
            reach_m * projection.stretch_within(region.span_m / 2.0 + reach_m) + padding_m
        };
        let mut parts = Vec::new();
        let widest_ring_m = planner.ring_reach.as_ref().map_or(0.0, |it| ring_m(it.widest_m()));
        let reach_m = widest_ring_m.max(map.widened(kept.widest_m()));
        airspace.each_near(region.test(space, reach_m), |part| parts.push(part));
        let copy = |wanted: &dyn Fn(PartId) -> bool| {
            flat_zones(
                airspace,
                parts.iter().copied().filter(|&part| wanted(part)).collect(),
                projection,
                flat_m,
            )
        };
        let (costly, _) = copy(&|part| planner.is_costly(part))?;
        let (blocking, originals) = copy(&|part| obstacles.blocks(part))?;
        let margins = originals.iter().map(|&it| map.widened(kept.of(it)) + padding_m).collect();
        let rings = planner.ring_reach.as_ref().map(|reach| {
            Rings::new(&blocking, originals.iter().map(|&it| ring_m(reach.of(it))).collect())
        });
        Some(Self { planner, map, costly, blocking, padding_m, margins, rings })
    }

    /// The least that any path from `a` to `b` can cost.
    #[inline]
    pub fn least(&self, a: Point, b: Point) -> f64 {
        air_m(self.map.obstacles().wind, b - a)
    }

    /// The cost of a leg, whether or not it keeps the margin.
    pub fn price(&self, a: Point, b: Point) -> f64 {
        self.planner.price(self.map.obstacles().wind, b - a, covered(self.spans(a, b)))
    }

    /// Whether `at` is inside a costly area.
    pub fn is_costly(&self, at: Point) -> bool {
        self.rings.as_ref().is_some_and(|rings| rings.surely_hold(at))
            || !self.spans(at, at).is_empty()
    }

    /// Where `path` bends, and where it enters or leaves a costly area.
    pub fn breakpoints(&self, path: &[Point]) -> Vec<Point> {
        let mut breakpoints = path.to_vec();
        for &[a, b] in path.array_windows() {
            for span in self.spans(a, b) {
                breakpoints.extend([a.lerp(b, span.from), a.lerp(b, span.to)]);
            }
        }
        breakpoints
    }

    fn spans(&self, a: Point, b: Point) -> Vec<Span> {
        let mut spans = Vec::new();
        if !self.costly.zones().is_empty() {
            spans = self.costly.spans(a.into(), b.into(), self.padding_m, |_| true);
        }
        if let Some(rings) = &self.rings {
            spans.extend(rings.spans(&self.blocking, a, b));
        }
        merged(spans)
    }
}
