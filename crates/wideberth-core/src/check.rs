//! The checker: it tests a plan's envelope against zones, the ground and the aircraft's limits, in
//! closed form. It shares no search with any planner.

mod approach;
mod clear_lines;
mod heights;
mod hours;
mod returns;
mod spans;
mod stretch;
#[cfg(test)]
mod tests;

pub use approach::Approach;
pub use returns::{Hazard, Returns};
pub use spans::Span;

use std::sync::Arc;

use jiff::Timestamp;

use crate::airspace::OutlineError;
use crate::envelope::{Clearance, Sweep};
use crate::terrain::{HeightRange, TerrainError};
use crate::{
    Airspace, Coord, Envelope, FlightPlan, Height, Limit, Margins, PartId, Rules, Standing,
};
use clear_lines::ClearLines;
use heights::{Heights, Slice};

/// Something that a flight does wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    /// The index of the leg in the envelope.
    pub leg: usize,
    /// Where it happens.
    pub at: Coord,
    /// What happens.
    pub fault: Fault,
}

/// The kinds of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The leg comes within the margin of this volume, or leaves this inclusion volume.
    Zone(PartId),
    /// It is in this inclusion volume outside its hours, or at a time that is not known.
    OutOfHours(PartId),
    /// It breaches the plan's own fence that has this index.
    Fence(usize),
    /// It sinks to the first of these heights above the ground, below the second, in metres.
    TooLow(f64, f64),
    /// It rises to the first of these heights above the ground, over the second, in metres.
    TooHigh(f64, f64),
    /// A wing would have to climb at this many metres a second; negative for a descent.
    TooSteep(f64),
    /// The flight can use as much as this many seconds of cruise, which the aircraft cannot spare.
    TooLong(f64),
}

/// A plan that the checker has passed. Nothing else makes one.
#[derive(Clone, Debug)]
pub struct CheckedPlan {
    plan: FlightPlan,
    envelope: Envelope,
    depart: Option<Timestamp>,
}

impl CheckedPlan {
    /// The departure for which it passed, if the rules had one.
    pub fn depart(&self) -> Option<Timestamp> {
        self.depart
    }

    /// The plan.
    pub fn plan(&self) -> &FlightPlan {
        &self.plan
    }

    /// Where and when the aircraft can be.
    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }
}

/// Why a plan did not pass.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Rejection {
    /// It breaks the rules, or has steps that cannot be followed.
    #[error("the flight is not clear")]
    NotClear(Box<Envelope>, Vec<Finding>),
    /// The ground under it is not known.
    #[error(transparent)]
    Terrain(#[from] TerrainError),
    /// One of its own fences cannot be used.
    #[error("the mission's fence: {0}")]
    Fence(String),
    /// Its positions and the zones' are not of one kind.
    #[error("missions hold latitudes and longitudes, and these zones are planar")]
    OtherSpace,
}

/// Checks flights against one airspace under one set of rules.
///
/// ```
/// use wideberth_core::*;
///
/// let mast = Outline::Circle { centre: Coord::new(500.0, 20.0), radius_m: 5.0 };
/// let airspace = Airspace::new(Space::Planar, vec![Zone::new("mast", Restriction::Prohibited, mast)])?;
/// let plan = FlightPlan {
///     space: Space::Planar,
///     home: Some(Home { at: Coord::new(0.0, 0.0), amsl_m: None }),
///     airframe: Some(Airframe::Rotor),
///     steps: vec![Action::go_to(Fix::above_home(Coord::new(1000.0, 0.0), 60.0)).into()],
///     ..FlightPlan::default()
/// };
/// let passes = |margin_m| Checker::new(&airspace, &Rules { margin_m, ..Rules::default() }).pass(plan.clone()).is_ok();
/// assert!(passes(15.0) && !passes(15.1));
/// # Ok::<(), OutlineError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checker<'a> {
    airspace: &'a Airspace,
    rules: Rules,
    standings: Vec<Standing>,
    margins: Margins,
    /// The volumes of inclusion zones that limit the height or the time.
    limiting: Vec<PartId>,
    /// With a margin, legs seldom recur, so none is kept.
    clear_lines: Option<Arc<ClearLines>>,
}

/// A part of a sweep that a zone forbids, at some times or at all.
struct Encounter {
    span: Span,
    when: When,
}

/// When a zone forbids what it does.
#[derive(Clone, Copy, PartialEq)]
enum When {
    Always,
    Active,
    /// An inclusion area allows flight only while it is active.
    Inactive,
}

impl<'a> Checker<'a> {
    /// A checker for `airspace` under `rules`.
    pub fn new(airspace: &'a Airspace, rules: &Rules) -> Self {
        let standings = airspace.zones().iter().map(|zone| rules.standing(zone)).collect();
        let margins = Margins::of_rules(airspace, rules);
        let (rules, clear_lines) = (rules.clone(), (margins.widest_m() == 0.0).then(Arc::default));
        let mut checker =
            Self { airspace, rules, standings, margins, limiting: Vec::new(), clear_lines };
        let limits = |&part: &PartId| {
            checker.forbids(part)
                && (has_height_limits(airspace, part) || !airspace.zone(part).schedule.is_always())
        };
        checker.limiting = airspace.inclusion_zones().flatten().copied().filter(limits).collect();
        checker
    }

    /// The airspace.
    pub fn airspace(&self) -> &'a Airspace {
        self.airspace
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The margin of each part under the rules.
    pub fn margins(&self) -> &Margins {
        &self.margins
    }

    /// What the zone of `part` means under the rules.
    #[inline]
    pub fn standing(&self, part: PartId) -> Standing {
        self.standings[self.airspace.zone_index(part)]
    }

    /// Whether `part` must be kept clear of, within its heights and times.
    #[inline]
    pub fn forbids(&self, part: PartId) -> bool {
        self.standing(part) == Standing::Forbidden
    }

    /// Passes `plan`, or says why not.
    pub fn pass(&self, plan: FlightPlan) -> Result<CheckedPlan, Rejection> {
        let (envelope, findings) = self.examine(&plan)?;
        if findings.is_empty() && envelope.unfollowed.is_empty() {
            Ok(CheckedPlan { plan, envelope, depart: self.rules.depart })
        } else {
            Err(Rejection::NotClear(Box::new(envelope), findings))
        }
    }

    /// The envelope of `plan`, and all that it does wrong, its own fences included.
    pub fn examine(&self, plan: &FlightPlan) -> Result<(Envelope, Vec<Finding>), Rejection> {
        if plan.space != self.airspace.space() {
            return Err(Rejection::OtherSpace);
        }
        let envelope = Envelope::of(plan, &self.rules)?;
        let mut findings = self.check(&envelope)?;
        if !plan.fences.is_empty() {
            let fences = Airspace::new(plan.space, plan.fences.clone());
            let fences =
                fences.map_err(|error: OutlineError| Rejection::Fence(error.to_string()))?;
            findings.extend(breaches(&fences, &envelope, 0.0));
            findings.sort_by_key(|finding| finding.leg);
        }
        Ok((envelope, findings))
    }

    /// All that `envelope` does wrong, by leg, with one finding for each zone that a leg meets.
    pub fn check(&self, envelope: &Envelope) -> Result<Vec<Finding>, TerrainError> {
        let mut findings = Vec::new();
        for sweep in &envelope.sweeps {
            let mut heights = None;
            for encounter in self.encounters(envelope, sweep, &mut heights)? {
                if self.is_closed(envelope, sweep, &encounter) {
                    let Encounter { span, when } = encounter;
                    let fault =
                        if when == When::Inactive { Fault::OutOfHours } else { Fault::Zone };
                    findings.push(self.finding(
                        sweep,
                        span.from.midpoint(span.to),
                        fault(span.part),
                    ));
                }
            }
            if self.rules.ground.is_some() && sweep.clearance != Clearance::Touches {
                self.check_heights(
                    sweep,
                    self.heights(envelope, sweep, &mut heights)?,
                    &mut findings,
                )?;
            }
        }
        self.check_vehicle(envelope, &mut findings);
        // The worst of a kind comes first, and stays.
        let rank = |finding: &Finding| match finding.fault {
            Fault::Zone(part) | Fault::OutOfHours(part) => {
                ((0, self.airspace.zone_index(part)), 0.0)
            }
            Fault::Fence(index) => ((1, index), 0.0),
            Fault::TooLow(height_m, _) => ((2, 0), height_m),
            Fault::TooHigh(height_m, _) => ((3, 0), -height_m),
            Fault::TooSteep(_) => ((4, 0), 0.0),
            Fault::TooLong(_) => ((5, 0), 0.0),
        };
        findings.sort_by(|a, b| {
            (a.leg, rank(a).0).cmp(&(b.leg, rank(b).0)).then(rank(a).1.total_cmp(&rank(b).1))
        });
        findings.dedup_by_key(|finding| (finding.leg, rank(finding).0));
        Ok(findings)
    }

    /// The closest approach to each forbidden zone within `reach_m`, counting only where the
    /// flight is at the zone's heights and times. The nearest comes first.
    pub fn approaches(
        &self,
        envelope: &Envelope,
        reach_m: f64,
    ) -> Result<Vec<Approach>, TerrainError> {
        let mut found = Vec::new();
        for sweep in &envelope.sweeps {
            let (within_m, mut heights) = (reach_m + sweep.spread_m, None);
            for approach in
                self.airspace.approaches(sweep.from, sweep.to, within_m, |part| self.forbids(part))
            {
                let Approach { part, share, distance_m } = approach;
                let encounter = self.encounter(Span { part, from: share, to: share });
                if self.meets_heights(envelope, sweep, &encounter.span, &mut heights)?
                    && self.is_closed(envelope, sweep, &encounter)
                {
                    found.push(Approach {
                        distance_m: (distance_m - sweep.spread_m).max(0.0),
                        ..approach
                    });
                }
            }
        }
        let zone = |approach: &Approach| self.airspace.zone_index(approach.part);
        found.sort_by(|a, b| zone(a).cmp(&zone(b)).then(a.distance_m.total_cmp(&b.distance_m)));
        found.dedup_by_key(|approach| zone(approach));
        found.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        Ok(found)
    }

    /// The least and greatest height above the ground that `envelope` has in cruise, if it cruises.
    pub fn cruise_heights(&self, envelope: &Envelope) -> Result<Option<HeightRange>, TerrainError> {
        let mut range = HeightRange::EMPTY;
        for sweep in envelope.sweeps.iter().filter(|sweep| sweep.clearance == Clearance::Band) {
            let heights = Heights::of(sweep, envelope.space, &envelope.ground)?;
            let extremes = [heights.lowest(range.lowest_m)?, heights.highest(range.highest_m)?];
            for (_, height_m) in extremes.into_iter().flatten() {
                range = range.union(HeightRange::at(height_m));
            }
        }
        Ok((range != HeightRange::EMPTY).then_some(range))
    }

    /// How far `sweep` stays over the ceiling and under the floor of the volume of each of `spans`, in
    /// metres. One of the two at least is negative.
    pub fn vertical_gaps_m(
        &self,
        envelope: &Envelope,
        sweep: &Sweep,
        spans: &[Span],
    ) -> Result<Vec<[f64; 2]>, TerrainError> {
        let mut known = None;
        let gaps_m = |span: &Span| {
            let (floor, ceiling) = self.rules.outer_limits(self.airspace, span.part);
            let mut gaps_m = [f64::MAX; 2];
            for slice in self.heights(envelope, sweep, &mut known)?.slices(span.from, span.to) {
                let (own, ceiling_m) = slice.against(ceiling);
                gaps_m[0] = gaps_m[0].min(own.lowest_m - ceiling_m);
                let (own, floor_m) = slice.against(floor);
                gaps_m[1] = gaps_m[1].min(floor_m - own.highest_m);
            }
            Ok(gaps_m.map(|gap_m| gap_m + self.rules.vertical_margin_m))
        };
        spans.iter().map(gaps_m).collect()
    }

    /// The heights of `sweep`, which are worked out once and kept in `known`.
    fn heights<'s, 'k>(
        &self,
        envelope: &'s Envelope,
        sweep: &'s Sweep,
        known: &'k mut Option<Heights<'s>>,
    ) -> Result<&'k Heights<'s>, TerrainError> {
        let heights = match known.take() {
            Some(heights) => heights,
            None => Heights::of(sweep, envelope.space, &envelope.ground)?,
        };
        Ok(known.insert(heights))
    }

    fn encounter(&self, span: Span) -> Encounter {
        let is_timed = !self.airspace.is_inclusion(span.part)
            && !self.airspace.zone(span.part).schedule.is_always();
        Encounter { span, when: if is_timed { When::Active } else { When::Always } }
    }

    /// Where a zone forbids `sweep` at its heights, whatever the time.
    fn encounters<'s>(
        &self,
        envelope: &'s Envelope,
        sweep: &'s Sweep,
        heights: &mut Option<Heights<'s>>,
    ) -> Result<Vec<Encounter>, TerrainError> {
        let margins = self.margins.widened(sweep.spread_m);
        let mut found = Vec::new();
        let find = || self.airspace.spans(sweep.from, sweep.to, margins, |part| self.forbids(part));
        let spans = match &self.clear_lines {
            Some(lines) if sweep.from != sweep.to => {
                lines.spans([sweep.from, sweep.to], sweep.spread_m, find)
            }
            _ => find(),
        };
        for span in spans {
            if self.meets_heights(envelope, sweep, &span, heights)? {
                found.push(self.encounter(span));
            }
        }
        // Every volume of an inclusion zone limits the flight, wherever that is in it.
        for &part in &self.limiting {
            if !self.airspace.zone(part).schedule.is_always() {
                found.push(Encounter {
                    span: Span { part, from: 0.0, to: 1.0 },
                    when: When::Inactive,
                });
            }
            let (floor, ceiling) = self.rules.inner_limits(self.airspace, part);
            let is_unknown =
                |limit| matches!(limit, Limit::AboveSea(_)) && !envelope.knows_altitudes;
            let strays = |slice: &Slice| {
                let sinks = slice.sinks_below(floor) || is_unknown(floor);
                slice.rises_above(ceiling)
                    || is_unknown(ceiling)
                    || sinks && sweep.clearance == Clearance::Band
            };
            if has_height_limits(self.airspace, part) {
                let stray = self.heights(envelope, sweep, heights)?.find(0.0, 1.0, strays)?;
                let span = stray.map(|Slice { shares: (from, to), .. }| Span { part, from, to });
                found.extend(span.map(|span| Encounter { span, when: When::Always }));
            }
        }
        Ok(found)
    }

    /// Whether `span` of `sweep` can be at the heights of its zone. Without the ground it can.
    fn meets_heights<'s>(
        &self,
        envelope: &'s Envelope,
        sweep: &'s Sweep,
        span: &Span,
        heights: &mut Option<Heights<'s>>,
    ) -> Result<bool, TerrainError> {
        if self.rules.ground.is_none() || self.airspace.is_inclusion(span.part) {
            return Ok(true);
        }
        let (floor, ceiling) = self.rules.outer_limits(self.airspace, span.part);
        let inside = |slice: &Slice| slice.rises_above(floor) && slice.sinks_below(ceiling);
        // Straight up or down, a sweep is everywhere on its axis at once.
        let (from, to) = if sweep.from == sweep.to { (0.0, 1.0) } else { (span.from, span.to) };
        Ok(self.heights(envelope, sweep, heights)?.find(from, to, inside)?.is_some())
    }

    fn check_heights(
        &self,
        sweep: &Sweep,
        heights: &Heights,
        findings: &mut Vec<Finding>,
    ) -> Result<(), TerrainError> {
        let band_m = self.rules.band_m.filter(|_| sweep.clearance == Clearance::Band);
        let (least_m, most_m) = band_m.unwrap_or((0.0, f64::INFINITY));
        if let Some((share, height_m)) = heights.lowest(least_m)? {
            findings.push(self.finding(sweep, share, Fault::TooLow(height_m, least_m)));
        }
        if let Some((share, height_m)) = heights.highest(most_m)? {
            findings.push(self.finding(sweep, share, Fault::TooHigh(height_m, most_m)));
        }
        Ok(())
    }

    fn check_vehicle(&self, envelope: &Envelope, findings: &mut Vec<Finding>) {
        let vehicle = &self.rules.vehicle;
        // The default rates are a rotor's, so they only widen the envelope of a wing that the
        // user has not described.
        if vehicle.has_wings() {
            for (leg, flown) in envelope.legs.iter().enumerate() {
                let at = || envelope.space.along(flown.from.at, flown.to.at, 0.5);
                findings.extend(flown.excess_climb_mps.map(|mps| Finding {
                    leg,
                    at: at(),
                    fault: Fault::TooSteep(mps),
                }));
            }
        }
        let spent_s = envelope.spent_s(vehicle);
        if let Some(limit_s) = vehicle.usable_s().filter(|&limit_s| spent_s > limit_s) {
            let runs_out =
                envelope.legs.iter().position(|leg| leg.end.is_open || leg.end.latest_s > limit_s);
            let last = envelope.legs.len().checked_sub(1);
            let fault = Fault::TooLong(spent_s);
            findings.extend(runs_out.or(last).map(|leg| Finding {
                leg,
                at: envelope.legs[leg].to.at,
                fault,
            }));
        }
    }

    fn place(&self, sweep: &Sweep, share: f64) -> Coord {
        self.airspace.space().along(sweep.from, sweep.to, share)
    }

    fn finding(&self, sweep: &Sweep, share: f64, fault: Fault) -> Finding {
        Finding { leg: sweep.leg, at: self.place(sweep, share), fault }
    }
}

/// Where `envelope` comes within `margin_m` of `fences`, which have neither heights nor times: one
/// finding for each fence that a leg meets.
pub fn breaches(fences: &Airspace, envelope: &Envelope, margin_m: f64) -> Vec<Finding> {
    let mut findings = Vec::new();
    for Sweep { leg, from, to, spread_m, .. } in envelope.sweeps.iter().copied() {
        for span in fences.spans(from, to, margin_m + spread_m, |_| true) {
            let fault = Fault::Fence(fences.zone_index(span.part));
            let mut same_leg = findings.iter().rev().take_while(|it: &&Finding| it.leg == leg);
            if !same_leg.any(|finding| finding.fault == fault) {
                let at = envelope.space.along(from, to, span.from.midpoint(span.to));
                findings.push(Finding { leg, at, fault });
            }
        }
    }
    findings
}

fn has_height_limits(airspace: &Airspace, part: PartId) -> bool {
    let volume = airspace.volume(part);
    (volume.floor, volume.ceiling) != (Height::GROUND, Height::Unlimited)
}
