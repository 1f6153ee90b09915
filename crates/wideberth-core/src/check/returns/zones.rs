//! The zones that the returns of one fan meet, at their heights and times.

use super::fan::{Cover, Fan, Shares, WHOLE, above, below};
use super::relief::Relief;
use crate::terrain::HeightRange;
use crate::{Ball, Checker, Ecef, Gnomonic, Ground, Limit, Outline, PartId, Point, tolerance_m};

/// After so many zones on one fan, only those that add to the stretches in conflict are looked at.
const MOST_NAMED: usize = 16;
/// A larger ball may lie anywhere in the plane.
const VAST_M: f64 = 100_000.0;
/// How closely a long edge is followed, in metres.
const FLAT_M: f64 = 0.005;

pub struct Lookout<'a> {
    pub checker: &'a Checker<'a>,
    pub projection: Gnomonic,
    pub relief: Option<&'a Relief<'a>>,
    pub fan: &'a Fan,
}

impl Lookout<'_> {
    /// Each part that a return meets, with where that return begins.
    pub fn meetings(&self) -> Vec<(PartId, Shares)> {
        let (airspace, margins) = (self.checker.airspace(), self.checker.margins());
        let (mut found, mut covered) = (Vec::new(), Cover::default());
        airspace.each_near(
            |ball| self.may_meet(ball, margins.widest_m()),
            |part| {
                let adds_nothing = || {
                    let (centre, radius) = self.disc(&airspace.ball(part), margins.of(part));
                    !airspace.is_inclusion(part)
                        && self.fan.shade(centre, radius).is_none_or(|it| covered.holds(it, 0.0))
                };
                if self.checker.forbids(part) && (found.len() < MOST_NAMED || !adds_nothing()) {
                    for shares in self.meeting(part).0 {
                        covered.add(shares);
                        found.push((part, shares));
                    }
                }
            },
        );
        found
    }

    /// A disc in the plane that holds all within `margin_m` of `ball`.
    fn disc(&self, ball: &Ball, margin_m: f64) -> (Point, f64) {
        let centre = self.projection.flatten(ball.centre);
        let reach_m = ball.radius + margin_m;
        let stretch = 1.01 * self.projection.stretch_within(centre.length() + reach_m);
        (centre, if reach_m > VAST_M { f64::MAX.sqrt() } else { reach_m * stretch + 1.0 })
    }

    fn may_meet(&self, ball: &Ball, margin_m: f64) -> bool {
        let (centre, radius) = self.disc(ball, margin_m);
        self.fan.may_meet(centre, radius)
    }

    fn meeting(&self, part: PartId) -> Cover {
        let (airspace, fan) = (self.checker.airspace(), self.fan);
        // Airways and upper airspace have long edges, which are dear to follow.
        if !airspace.is_inclusion(part) && self.at_heights(part, WHOLE, [f64::MIN; 2]).is_none() {
            return Cover::default();
        }
        let (mut shadow, mut touched) = (Cover::default(), Cover::default());
        let margin_m = self.checker.margins().of(part);
        let mut add = |edge: [Point; 2], radius: f64| {
            let radius = (radius - tolerance_m(airspace.space())).max(1e-9);
            if let Some(shares) = fan.shadow(edge, radius) {
                shadow.add(shares);
                fan.touch(edge, radius).into_iter().for_each(|shares| touched.add(shares));
            }
        };
        let mut is_by_ends = false;
        match airspace.volume(part).outline {
            Outline::Circle { centre, radius_m } => {
                let flat = self
                    .projection
                    .flatten_circle(Ecef::of(airspace.space(), centre), radius_m + margin_m);
                match flat.filter(|_| !airspace.is_inclusion(part)) {
                    Some((centre, [radius, _])) => add([centre; 2], radius),
                    None => is_by_ends = true,
                }
            }
            Outline::Polygon { .. } => {
                airspace.edges(part, &|ball| self.may_meet(ball, margin_m), FLAT_M, |a, b| {
                    add([a, b].map(|end| self.projection.flatten(end)), margin_m);
                })
            }
        }
        let [from, to] = fan.ends.map(|end| self.projection.unproject(end));
        let spans = |from, to| airspace.spans(from, to, margin_m, |other| other == part);
        // A return stays within a circle that holds both of its ends. Within a margin, the target is
        // hidden from everywhere.
        let is_at_target = airspace.forbids(part, fan.target)
            || (is_by_ends || shadow.holds(WHOLE, 0.0))
                && !spans(fan.target, fan.target).is_empty();
        if is_at_target {
            shadow.add(WHOLE);
        }
        if is_by_ends
            || !shadow.0.is_empty() && (!touched.0.is_empty() || airspace.forbids(part, from))
        {
            for span in spans(from, to) {
                [&mut shadow, &mut touched]
                    .into_iter()
                    .for_each(|it| it.add([span.from.max(0.0), span.to.min(1.0)]));
            }
        }
        let mut met = Cover::default();
        if airspace.is_inclusion(part) {
            let ceiling = self.checker.rules().inner_limits(airspace, part).1;
            shadow.0.extend(above(WHOLE, fan.highs_m, self.altitudes_m(part, ceiling).lowest_m));
            shadow.0.into_iter().for_each(|shares| met.add(shares));
            return met;
        }
        // It climbs where it is, and descends at its target.
        let lows_m = if is_at_target { [f64::MIN; 2] } else { fan.lows_after_m(0.0) };
        let climbing_m = [0, 1].map(|end| fan.own_m[end].min(lows_m[end]));
        for (cover, lows_m) in [(shadow, lows_m), (touched, climbing_m)] {
            for shares in
                cover.0.into_iter().filter_map(|shares| self.at_heights(part, shares, lows_m))
            {
                self.at_times(part, shares).into_iter().for_each(|shares| met.add(shares));
            }
        }
        met
    }

    /// The altitudes that `limit` of `part` has under the fan.
    fn altitudes_m(&self, part: PartId, limit: Limit) -> HeightRange {
        let anywhere = HeightRange { lowest_m: f64::MIN, highest_m: f64::MAX };
        match (limit, &self.checker.rules().ground) {
            (Limit::AboveGround(metres), _) if metres.is_infinite() => HeightRange::at(metres),
            (_, None) => anywhere,
            (Limit::AboveSea(amsl_m), _) => HeightRange::at(amsl_m),
            (Limit::AboveGround(metres), Some(Ground::Level(ground_m))) => {
                HeightRange::at(ground_m + metres)
            }
            (Limit::AboveGround(metres), Some(Ground::Terrain(_))) => {
                let (centre, radius) =
                    self.disc(&self.checker.airspace().ball(part), self.checker.margins().of(part));
                let ground = self.relief.and_then(|relief| relief.under(centre, radius));
                ground.map_or(anywhere, |it| HeightRange {
                    lowest_m: it.lowest_m + metres,
                    highest_m: it.highest_m + metres,
                })
            }
        }
    }

    fn at_heights(&self, part: PartId, shares: Shares, lows_m: [f64; 2]) -> Option<Shares> {
        let (floor, ceiling) = self.checker.rules().outer_limits(self.checker.airspace(), part);
        let shares =
            above(shares, self.fan.highs_m, self.altitudes_m(part, floor).lowest_m + 1e-6)?;
        below(shares, lows_m, self.altitudes_m(part, ceiling).highest_m - 1e-6)
    }

    fn at_times(&self, part: PartId, shares: Shares) -> Vec<Shares> {
        let Fan { early_s, late_s, target, .. } = *self.fan;
        let times_s = [early_s[0].min(early_s[1]), late_s[0].max(late_s[1])];
        let Some(closed_s) = self.checker.closed_s(part, target, times_s) else {
            return vec![shares];
        };
        let during = |&[from_s, to_s]: &[f64; 2]| {
            below(above(shares, late_s, from_s - 1e-3)?, early_s, to_s + 1e-3)
        };
        closed_s.iter().filter_map(during).collect()
    }
}
