//! Segment-capsule intersection: where a leg, seen from above, is closer than a margin to a zone.
//!
//! The line meets the margin of each edge in one interval, which has a closed form. Between those
//! intervals the leg is far from every edge, so it is wholly inside or wholly outside the zone,
//! and one position tells which. Nothing is sampled.

use super::stretch::Stretch;
use crate::{Airspace, Coord, Margins, Outline, PartId, Point, Space, tolerance_m};

/// A part of a leg that is too close to a zone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The volume that it is too close to.
    pub part: PartId,
    /// Where it begins, as a share of the leg.
    pub from: f64,
    /// Where it ends, as a share of the leg.
    pub to: f64,
}

/// Up to this many corners, a look at each is quicker than a ring's index.
const FEW_CORNERS: usize = 24;

/// Metres along a stretch.
pub(super) type AxisInterval = (f64, f64);

impl Airspace {
    /// Where the leg from `from` to `to` comes closer than its margin to a `wanted` part, in order
    /// of part and then of place. At margin 0 a leg may touch a zone, but not run along the seam
    /// between two.
    ///
    /// ```
    /// use wideberth_core::{Airspace, Coord, Outline, Restriction, Space, Zone};
    ///
    /// let mast = Outline::Circle { centre: Coord::new(50.0, 0.0), radius_m: 10.0 };
    /// let zone = Zone::new("mast", Restriction::Prohibited, mast);
    /// let airspace = Airspace::new(Space::Planar, vec![zone]).unwrap();
    /// let spans = airspace.spans(Coord::new(0.0, 0.0), Coord::new(100.0, 0.0), 15.0, |_| true);
    /// assert!((spans[0].from - 0.25).abs() < 1e-6 && (spans[0].to - 0.75).abs() < 1e-6);
    /// ```
    pub fn spans(
        &self,
        from: Coord,
        to: Coord,
        margins: impl Into<Margins>,
        wanted: impl Fn(PartId) -> bool,
    ) -> Vec<Span> {
        let (margins, mut spans): (Margins, _) = (margins.into(), Vec::new());
        let widest_m = margins.widest_m();
        for stretch in Stretch::of_leg(self.space(), from, to) {
            let mut scan = LegScan::new(self, &stretch);
            let capsule = stretch.capsule(widest_m + scan.tolerance);
            self.each_meeting(&capsule, |part| {
                scan.margin_m = margins.of(part);
                if wanted(part) && (scan.margin_m == widest_m || scan.is_near(part)) {
                    scan.part(part);
                }
            });
            scan.join_inclusions();
            scan.seams(&wanted);
            scan.enclosed(&wanted);
            spans.extend(scan.found.iter().map(|&(part, (low, high))| {
                let from = if low <= 0.0 { stretch.share(-1.0) } else { stretch.share(low) };
                Span { part, from, to: stretch.share(high) }
            }));
        }
        spans.sort_unstable_by(|a, b| a.part.cmp(&b.part).then(a.from.total_cmp(&b.from)));
        spans.dedup_by(|next, span| {
            let joins = next.part == span.part && next.from <= span.to;
            if joins {
                span.to = span.to.max(next.to);
            }
            joins
        });
        spans
    }
}

struct LegScan<'a> {
    airspace: &'a Airspace,
    stretch: &'a Stretch,
    /// That of the current part.
    margin_m: f64,
    tolerance: f64,
    found: Vec<(PartId, AxisInterval)>,
    /// Where the stretch is within the margin of the current part's edges.
    near: Vec<AxisInterval>,
    /// Where it runs along an edge, at margin 0.
    along: Vec<(PartId, AxisInterval)>,
    /// For a stretch of no length at margin 0, the direction of each edge that it lies on.
    underfoot: Vec<(PartId, Point)>,
}

impl<'a> LegScan<'a> {
    fn new(airspace: &'a Airspace, stretch: &'a Stretch) -> Self {
        let tolerance = tolerance_m(airspace.space());
        let (found, near, along, underfoot) = Default::default();
        Self { airspace, stretch, margin_m: 0.0, tolerance, found, near, along, underfoot }
    }

    fn is_near(&self, part: PartId) -> bool {
        let capsule = self.stretch.capsule(self.margin_m + self.tolerance);
        self.airspace.is_inclusion(part) || capsule.meets(&self.airspace.ball(part))
    }

    fn part(&mut self, part: PartId) {
        match self.airspace.volume(part).outline {
            Outline::Circle { centre, radius_m } => self.circle(part, centre, radius_m),
            Outline::Polygon { .. } => self.polygon(part),
        }
    }

    fn report(&mut self, part: PartId, interval: AxisInterval) {
        if interval.0 <= self.stretch.length_m && interval.1 >= 0.0 {
            self.found.push((part, interval));
        }
    }

    fn circle(&mut self, part: PartId, centre: Coord, radius_m: f64) {
        let centre = self.stretch.local_centre(centre);
        let kept_m = self.margin_m - self.tolerance;
        if !self.airspace.is_inclusion(part) {
            if let Some(inside) = disc_interval(centre, radius_m + kept_m) {
                self.report(part, inside);
            }
            return;
        }
        let inside = disc_interval(centre, radius_m - kept_m).unwrap_or((0.0, 0.0));
        self.report(part, (f64::MIN, inside.0));
        self.report(part, (inside.1, f64::MAX));
    }

    fn polygon(&mut self, part: PartId) {
        let (airspace, stretch, tolerance) = (self.airspace, self.stretch, self.tolerance);
        let reach =
            if self.may_touch() { tolerance } else { stretch.stretched(self.margin_m - tolerance) };
        let aside_m = self.aside_m(part);
        if aside_m >= reach {
            return;
        }
        let capsule = stretch.capsule(self.margin_m + tolerance);
        self.near.clear();
        airspace.edges(
            part,
            &|ball| capsule.meets(ball),
            tolerance / 2.0,
            #[inline(always)]
            |a, b| {
                let (a, b) = (stretch.local(a), stretch.local(b));
                // Most edges lie wholly to one side, and cost no more than this.
                let beyond = stretch.length_m + 2.0 * reach;
                if ((a.y < reach) | (b.y < reach))
                    & ((a.y > -reach) | (b.y > -reach))
                    & ((a.x < beyond) | (b.x < beyond))
                    & ((a.x > -2.0 * reach) | (b.x > -2.0 * reach))
                {
                    self.edge(part, a, b, reach);
                }
            },
        );
        self.inner_edges(part);
        // Deep inside a zone, a line has some of it further than `reach` on both sides.
        if aside_m > -reach {
            return;
        }
        self.near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.near.push((stretch.length_m, f64::MAX));
        let (mut reached, untouched) = (0.0, self.near.len() == 1);
        for index in 0..self.near.len() {
            let (low, high) = self.near[index];
            if low > reached || untouched {
                let middle = stretch.position(Point::new(f64::midpoint(reached, low), 0.0));
                if airspace.forbids(part, middle) {
                    self.report(part, (reached, low));
                }
            }
            reached = high.max(reached);
        }
    }

    /// How far to one side of the stretch's line all of `part` lies at least; negative if it reaches
    /// across.
    #[inline]
    fn aside_m(&self, part: PartId) -> f64 {
        let airspace = self.airspace;
        match &airspace.volume(part).outline {
            Outline::Polygon { shell, holes }
                if airspace.space() == Space::Planar
                    && shell.len() <= FEW_CORNERS
                    && holes.is_empty()
                    && !airspace.is_inclusion(part) =>
            {
                let (mut low, mut high) = (f64::MAX, f64::MIN);
                for y in shell.iter().map(|at| self.stretch.local(at.point().into()).y) {
                    (low, high) = (if y < low { y } else { low }, if y > high { y } else { high });
                }
                low.max(-high)
            }
            _ => f64::MIN,
        }
    }

    fn may_touch(&self) -> bool {
        self.margin_m <= 2.0 * self.tolerance
    }

    #[inline(never)]
    fn edge(&mut self, part: PartId, a: Point, b: Point, reach: f64) {
        let (length_m, tolerance) = (self.stretch.length_m, self.tolerance);
        let Some(near) = edge_interval(a, b, reach) else { return };
        if near.0 > length_m || near.1 < 0.0 {
            return;
        }
        self.near.push(near);
        if !self.may_touch() {
            self.report(part, near);
        } else if length_m > 0.0 && a.y.abs().max(b.y.abs()) <= tolerance {
            self.along.push((part, near));
        } else if self.ends_on_hairline(part, a, b) {
            self.report(part, near);
        } else if length_m == 0.0 {
            self.underfoot.push((part, (b - a).unit()));
        } else if a.y.abs().min(b.y.abs()) > tolerance && near.0 > 0.0 && near.1 < length_m {
            // Straight through an edge: this catches a zone that has no width at all.
            self.report(part, near);
        }
    }

    /// An inclusion zone of several volumes is left only where all of them are.
    fn join_inclusions(&mut self) {
        for parts in self.airspace.inclusion_zones().filter(|parts| parts.len() > 1) {
            let mut common = vec![(f64::MIN, f64::MAX)];
            for &part in parts {
                let own: Vec<_> = self.found.extract_if(.., |found| found.0 == part).collect();
                common = (common.iter())
                    .flat_map(|&kept| own.iter().filter_map(move |own| overlap(kept, own.1)))
                    .collect();
            }
            self.found.extend(common.into_iter().map(|interval| (parts[0], interval)));
        }
    }

    /// Whether the stretch ends in the middle of an edge that has `part` on neither side. Two legs
    /// that met there could cross a zone of no width.
    fn ends_on_hairline(&self, part: PartId, a: Point, b: Point) -> bool {
        let is_free = |end: Point, side: f64| {
            let beside = end + (b - a).unit().left() * (side * self.tolerance);
            !self.airspace.forbids(part, self.stretch.position(beside))
        };
        let is_within = |end: Point, of: Point, tolerances: f64| {
            (of - end).length_squared() <= (tolerances * self.tolerance).powi(2)
        };
        [0.0, self.stretch.length_m].into_iter().map(|along| Point::new(along, 0.0)).any(|end| {
            !is_within(end, a, 100.0)
                && !is_within(end, b, 100.0)
                && is_within(end, end.nearest_on(a, b), 1.0)
                && is_free(end, 3.0)
                && is_free(end, -3.0)
        })
    }

    /// Whether `forbids` holds just left and just right of the middle of `interval`.
    fn is_hemmed_in(&self, interval: AxisInterval, forbids: impl Fn(Coord) -> bool) -> bool {
        let beside = |side: f64| Point::new(interval.0.midpoint(interval.1), side * self.tolerance);
        interval.1 - interval.0 > 8.0 * self.tolerance
            && [-3.0, 3.0].into_iter().all(|side| forbids(self.stretch.position(beside(side))))
    }

    /// Reports where the stretch follows an edge that has `part` on both sides, as a ring that
    /// crosses or retraces itself can have.
    fn inner_edges(&mut self, part: PartId) {
        let own = || self.along.iter().rev().take_while(|along| along.0 == part);
        if own().next().is_none() {
            return;
        }
        let ends = self.near.iter().flat_map(|near| [near.0, near.1]);
        let mut cuts: Vec<f64> = ends.map(|end| end.clamp(0.0, self.stretch.length_m)).collect();
        cuts.sort_unstable_by(f64::total_cmp);
        let pieces = cuts.windows(2).map(|pair| (pair[0], pair[1])).filter(|&piece| {
            own().any(|(_, along)| along.0 <= piece.0 && piece.1 <= along.1)
                && self.is_hemmed_in(piece, |at| self.airspace.forbids(part, at))
        });
        let pieces: Vec<_> = pieces.map(|piece| (part, piece)).collect();
        self.found.extend(pieces);
    }

    /// Reports where the stretch follows an edge that two parts share.
    fn seams(&mut self, wanted: &impl Fn(PartId) -> bool) {
        for (index, &(part, one)) in self.along.iter().enumerate() {
            for &(other_part, other) in &self.along[..index] {
                if let Some(shared) = overlap(one, other)
                    && let Some(shared) = overlap(shared, (0.0, self.stretch.length_m))
                    && self
                        .is_hemmed_in(shared, |at| self.airspace.forbidding(at, wanted).is_some())
                {
                    self.found.extend([(part, shared), (other_part, shared)]);
                }
            }
        }
    }

    /// Reports a position on edges that have a forbidden side all round it.
    fn enclosed(&mut self, wanted: &impl Fn(PartId) -> bool) {
        let mut beside = self.underfoot.iter().flat_map(|&(_, along)| {
            let offsets = [(100.0, 3.0), (100.0, -3.0), (-100.0, 3.0), (-100.0, -3.0)];
            offsets.map(|(ahead, aside)| (along * ahead + along.left() * aside) * self.tolerance)
        });
        if beside
            .all(|point| self.airspace.forbidding(self.stretch.position(point), wanted).is_some())
        {
            self.found.extend(self.underfoot.iter().map(|&(part, _)| (part, (0.0, 0.0))));
        }
    }
}

fn overlap(a: AxisInterval, b: AxisInterval) -> Option<AxisInterval> {
    Some((a.0.max(b.0), a.1.min(b.1))).filter(|shared| shared.0 <= shared.1)
}

/// Where the x axis is inside a disc.
#[inline]
fn disc_interval(centre: Point, radius: f64) -> Option<AxisInterval> {
    (centre.y.abs() < radius).then(|| {
        let half = ((radius - centre.y) * (radius + centre.y)).sqrt();
        (centre.x - half, centre.x + half)
    })
}

/// Where the x axis is within `reach` of the edge from `a` to `b`.
#[inline]
pub(super) fn edge_interval(a: Point, b: Point, reach: f64) -> Option<AxisInterval> {
    // The region is convex, so the axis enters and leaves it through its end discs or its sides.
    let outward = (b - a).unit().left() * reach;
    let through_side = |offset: Point| {
        let (a, b) = (a + offset, b + offset);
        ((a.y < 0.0) != (b.y < 0.0)).then(|| a.lerp(b, a.y / (a.y - b.y)).x).map(|x| (x, x))
    };
    let ends = [disc_interval(a, reach), disc_interval(b, reach)];
    let crossings = [ends[0], ends[1], through_side(outward), through_side(-outward)];
    crossings.into_iter().flatten().reduce(|hull, next| (hull.0.min(next.0), hull.1.max(next.1)))
}
