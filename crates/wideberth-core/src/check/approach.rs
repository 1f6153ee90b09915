//! How close a leg comes to zones, and how far a position is from clear air.

use super::stretch::Stretch;
use crate::{Airspace, Coord, Margins, Outline, PartId, Point, Space, tolerance_m};

/// The closest that a leg comes to one outline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Approach {
    /// The volume whose outline it is.
    pub part: PartId,
    /// The distance to the outline, from either side, in metres.
    pub distance_m: f64,
    /// Where on the leg, as a share of it.
    pub share: f64,
}

/// The farthest that [`Airspace::nearest_clear`] looks, in metres.
const FARTHEST_CLEAR_M: f64 = 600_000.0;

impl Airspace {
    /// The closest approach of the leg to the outline of each `wanted` part within `reach_m`.
    pub fn approaches(
        &self,
        from: Coord,
        to: Coord,
        reach_m: f64,
        wanted: impl Fn(PartId) -> bool,
    ) -> Vec<Approach> {
        let mut found = Vec::new();
        for stretch in Stretch::of_leg(self.space(), from, to) {
            let capsule = stretch.capsule(reach_m);
            let near = |ball: &_| capsule.meets(ball);
            self.each_near(near, |part| {
                if wanted(part) {
                    found.extend(self.approach(&stretch, part, reach_m));
                }
            });
        }
        found.retain(|approach| approach.distance_m <= reach_m);
        found.sort_by(|a, b| a.part.cmp(&b.part).then(a.distance_m.total_cmp(&b.distance_m)));
        found.dedup_by_key(|approach| approach.part);
        found
    }

    fn approach(&self, stretch: &Stretch, part: PartId, reach_m: f64) -> Option<Approach> {
        let line = (Point::default(), Point::new(stretch.length_m, 0.0));
        if let Outline::Circle { centre, radius_m } = self.volume(part).outline {
            let centre = stretch.local_centre(centre);
            let nearest = centre.nearest_on(line.0, line.1);
            let farthest = if centre.x * 2.0 > stretch.length_m { line.0 } else { line.1 };
            let (outside, inside) =
                (centre.distance(nearest) - radius_m, radius_m - centre.distance(farthest));
            let at = if outside > inside { nearest } else { farthest };
            let distance_m = outside.max(inside).max(0.0);
            return Some(Approach { part, distance_m, share: stretch.share(at.x) });
        }
        // Each find shrinks the search, so that long edges are cut up only where they are nearest.
        let capsule = std::cell::Cell::new(stretch.capsule(reach_m));
        let mut best: Option<(f64, (Point, Point))> = None;
        let flat_m = tolerance_m(self.space()) / 2.0;
        self.edges(part, &|ball| capsule.get().meets(ball), flat_m, |a, b| {
            let pair = Point::closest_approach(line, (stretch.local(a), stretch.local(b)));
            let gap = pair.0.distance(pair.1);
            if best.is_none_or(|best| gap < best.0) {
                best = Some((gap, pair));
                capsule.set(stretch.capsule(gap.min(reach_m)));
            }
        });
        best.map(|(gap, (on_leg, on_edge))| {
            let distance_m = match self.space() {
                Space::Planar => gap,
                space => space.distance(stretch.position(on_leg), stretch.position(on_edge)),
            };
            Approach { part, distance_m, share: stretch.share(on_leg.x) }
        })
    }

    /// The position nearest to `at` that keeps its margin from every `wanted` part, found along
    /// rays, so that a pocket between two rays may be missed.
    pub fn nearest_clear(
        &self,
        at: Coord,
        margins: impl Into<Margins>,
        wanted: impl Fn(PartId) -> bool,
    ) -> Option<Coord> {
        const RAYS: u32 = 90;
        let (space, margins): (_, Margins) = (self.space(), margins.into());
        let exit = |bearing: f64, reach_m: f64| {
            let mut spans =
                self.spans(at, space.travel(at, bearing, reach_m), margins.clone(), &wanted);
            spans.sort_by(|a, b| a.from.total_cmp(&b.from));
            let mut blocked_to = 0.0;
            for span in spans {
                if span.from <= blocked_to {
                    blocked_to = span.to.max(blocked_to);
                }
            }
            (blocked_to < 1.0).then_some(blocked_to * reach_m)
        };
        let mut step = 360.0 / f64::from(RAYS);
        let mut reach_m = margins.narrowest_m().max(tolerance_m(space)) * 2.0;
        let (mut bearing, mut distance_m) = loop {
            let mut best = None;
            for bearing in (0..RAYS).map(|ray| f64::from(ray) * step) {
                let within_m = best.map_or(reach_m, |(_, distance_m)| distance_m);
                best = exit(bearing, within_m).map(|distance_m| (bearing, distance_m)).or(best);
            }
            match best {
                Some(best) => break best,
                None if reach_m > FARTHEST_CLEAR_M => return None,
                None => reach_m *= 4.0,
            }
        };
        for _ in 0..12 {
            step /= 2.0;
            for turned in [bearing - step, bearing + step] {
                if let Some(nearer_m) = exit(turned, distance_m) {
                    (bearing, distance_m) = (turned, nearer_m);
                }
            }
        }
        Some(space.travel(at, bearing, distance_m))
    }
}
