//! The costly rings round blocking zones, where they overlap many times, as in a town.
//!
//! Each ring holds a disc about one point of its zone. A leg's way through those discs is quick to
//! find, and only the few zones whose rings can add to it need a look at their edges.

use wideberth_core::tolerance::HAIR_M;
use wideberth_core::{Airspace, Ball, BallTree, Capsule, Margins, Outline, PartId, Point, Span};

use super::merged;

pub(super) struct Rings {
    /// How far from each part its ring ends.
    pub reach: Margins,
    /// The disc within each ring.
    cores: BallTree<PartId>,
}

impl Rings {
    /// The rings of the parts of a planar airspace.
    pub fn new(zones: &Airspace, reach: Margins) -> Self {
        let core = |part: PartId| {
            let (centre, radius_m) = match &zones.volume(part).outline {
                &Outline::Circle { centre, radius_m } => (centre, radius_m),
                Outline::Polygon { shell, .. } => (shell[0], 0.0),
            };
            let radius = (radius_m + reach.of(part) - HAIR_M).max(0.0);
            (Ball { centre: centre.point().into(), radius }, part)
        };
        let cores = zones.parts().filter(|&part| !zones.is_inclusion(part)).map(core).collect();
        Self { cores: BallTree::new(cores), reach }
    }

    /// Whether one of the discs holds `at`.
    #[inline]
    pub fn surely_hold(&self, at: Point) -> bool {
        self.cores.any_meeting(&Capsule::round(at.into(), 0.0), |_, _| true)
    }

    /// Where the leg from `a` to `b` is within a ring of `zones`.
    pub fn spans(&self, zones: &Airspace, a: Point, b: Point) -> Vec<Span> {
        let (capsule, length_m) = (Capsule::new(a.into(), b.into(), 0.0), a.distance(b));
        let gauge = (b - a) / (length_m * length_m);
        // The shares of the leg between which it is inside a disc, if it meets that at all.
        let chord = |ball: &Ball, reach_m: f64| {
            let [x, y, _] = ball.centre.parts();
            let (offset, radius) = (Point::new(x, y) - a, (ball.radius + reach_m) / length_m);
            let half = (radius.powi(2) - gauge.cross(offset).powi(2)).max(0.0).sqrt();
            [-half, half].map(|end| (gauge.dot(offset) + end).clamp(0.0, 1.0))
        };
        let mut sure = Vec::new();
        if length_m > 0.0 {
            self.cores.each_meeting(&capsule, |ball, &part| {
                let [from, to] = chord(ball, 0.0);
                sure.push(Span { part, from, to });
            });
        }
        let mut sure = merged(sure);
        let may_add = |part: PartId| {
            let [from, to] = chord(&zones.ball(part), self.reach.of(part));
            let before = &sure[..sure.partition_point(|span| span.from <= from)];
            zones.is_inclusion(part) || before.last().is_none_or(|span| span.to < to)
        };
        let rest = zones.spans(a.into(), b.into(), self.reach.clone(), may_add);
        sure.extend(rest);
        sure
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use wideberth_core::{Restriction, Space, Zone};

    use super::super::covered;
    use super::*;
    use crate::exact::tests::random::{for_seeds, scattered};

    #[test]
    fn as_much_of_a_leg_is_in_rings_as_the_checker_finds() {
        for_seeds(20, |rng, seed| {
            let outlines = scattered(rng, 150, 600.0, true).into_iter();
            let zones = outlines.map(|it| Zone::new("zone", Restriction::Prohibited, it));
            let zones = Airspace::new(Space::Planar, zones.collect()).unwrap();
            let reach: Margins = zones.parts().map(|_| rng.random_range(1.0..60.0)).collect();
            let rings = Rings::new(&zones, reach.clone());
            for _ in 0..20 {
                let [a, b] = [(); 2].map(|()| [(); 2].map(|()| rng.random_range(-100.0..700.0)));
                let [a, b] = [a, b].map(|[x, y]| Point::new(x, y));
                let spans =
                    |a: Point, b: Point| zones.spans(a.into(), b.into(), reach.clone(), |_| true);
                let found = covered(merged(rings.spans(&zones, a, b)));
                assert!((found - covered(merged(spans(a, b)))).abs() < 1e-7, "seed {seed}");
                assert!(!rings.surely_hold(a) || !spans(a, a).is_empty(), "seed {seed}");
            }
        });
    }
}
