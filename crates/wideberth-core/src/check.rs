//! The checker: it follows a flight leg by leg, and shares no search with any planner.

mod approach;
mod flight;
mod heights;
mod spans;
mod stretch;
#[cfg(test)]
mod tests;

use jiff::{SignedDuration, Timestamp};

pub use approach::Approach;
pub use flight::{Flight, Passage};
pub use spans::Span;

use crate::schedule::Interval;
use crate::terrain::TerrainError;
use crate::{Airspace, CheckedRoute, Coord, Height, Limit, PartId, Route, Rules, Standing};
use flight::Turn;
use heights::{Heights, Slice};

/// How far before and after the departure [`Checker::departure_window`] looks, in seconds.
const WINDOW_HORIZON_S: f64 = 7.0 * 86_400.0;

/// Something that a flight does wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    /// The number of the leg.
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
    /// It sinks to this many metres above the ground, below the band.
    TooLow(f64),
    /// It rises to this many metres above the ground, over the band.
    TooHigh(f64),
    /// A fixed wing would have to climb at this many metres a second; negative for a descent.
    TooSteep(f64),
    /// The turns at its ends need a leg of this many metres.
    TooTight(f64),
    /// The flight takes this many seconds, more than the vehicle's endurance.
    TooLong(f64),
}

/// Why a route did not pass.
#[derive(Clone, Debug, PartialEq)]
pub enum Rejection {
    /// It breaks the rules.
    Findings(Vec<Finding>),
    /// The ground under it is not known.
    Terrain(TerrainError),
}

/// Checks flights against one airspace under one set of rules.
#[derive(Clone, Debug)]
pub struct Checker<'a> {
    airspace: &'a Airspace,
    rules: Rules,
    standings: Vec<Standing>,
}

impl<'a> Checker<'a> {
    /// A checker for `airspace` under `rules`.
    pub fn new(airspace: &'a Airspace, rules: &Rules) -> Self {
        let standings = airspace.zones().iter().map(|zone| rules.standing(zone)).collect();
        Self { airspace, rules: rules.clone(), standings }
    }

    /// The airspace.
    pub fn airspace(&self) -> &'a Airspace {
        self.airspace
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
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

    /// Passes `route`, take-off and landing included, or says why not.
    pub fn pass(&self, route: Route) -> Result<CheckedRoute, Rejection> {
        let findings =
            self.check(&Flight::of_route(&route, &self.rules)).map_err(Rejection::Terrain)?;
        if findings.is_empty() {
            Ok(CheckedRoute { route })
        } else {
            Err(Rejection::Findings(findings))
        }
    }

    /// All that `flight` does wrong, by leg, with one finding for each zone that a leg meets.
    pub fn check(&self, flight: &Flight) -> Result<Vec<Finding>, TerrainError> {
        let mut findings = Vec::new();
        let arcs = self.turns(flight, &mut findings);
        for passage in flight.passages.iter().chain(&arcs) {
            let heights = self.heights(passage, flight)?;
            for span in self.spans(passage, heights.as_ref()) {
                if self.is_active(passage, &span) {
                    let fault = Fault::Zone(span.part);
                    findings.push(self.finding(passage, f64::midpoint(span.from, span.to), fault));
                }
            }
            if let Some(heights) = heights.filter(|_| passage.cruising) {
                self.check_heights(passage, &heights, &mut findings);
            }
        }
        if let Some(last) = flight.passages.last()
            && self.rules.vehicle.endurance_s.is_some_and(|limit_s| flight.airborne_s > limit_s)
        {
            findings.push(self.finding(last, 1.0, Fault::TooLong(flight.airborne_s)));
        }
        let subject = |finding: &Finding| match finding.fault {
            Fault::Zone(part) => (finding.leg, 0, self.airspace.zone_index(part)),
            Fault::TooLow(_) => (finding.leg, 1, 0),
            Fault::TooHigh(_) => (finding.leg, 2, 0),
            Fault::TooSteep(_) => (finding.leg, 3, 0),
            Fault::TooTight(_) => (finding.leg, 4, 0),
            Fault::TooLong(_) => (finding.leg, 5, 0),
        };
        findings.sort_by_key(subject);
        findings.dedup_by_key(|finding| subject(finding));
        Ok(findings)
    }

    /// The departures about the planned one, up to a week each way, for which a clear `flight`
    /// stays clear. There is none without a planned departure.
    pub fn departure_window(&self, flight: &Flight) -> Result<Option<Interval>, TerrainError> {
        let Some(depart) = self.rules.depart else { return Ok(None) };
        let (mut earliest_s, mut latest_s) = (-WINDOW_HORIZON_S, WINDOW_HORIZON_S);
        for passage in flight.passages.iter().chain(&self.turns(flight, &mut Vec::new())) {
            for span in self.spans(passage, self.heights(passage, flight)?.as_ref()) {
                let (early_s, late_s) = self.times_s(passage, &span);
                for active in self.activity(passage, &span, early_s + earliest_s, late_s + latest_s)
                {
                    let [opens_s, closes_s] = [active.start, active.end]
                        .map(|time| time.duration_since(depart).as_secs_f64());
                    if closes_s < early_s {
                        earliest_s = earliest_s.max((closes_s - early_s).floor() + 1.0).min(0.0);
                    } else {
                        latest_s = latest_s.min((opens_s - late_s).ceil() - 1.0).max(0.0);
                    }
                }
            }
        }
        Ok(Some(Interval { start: after(depart, earliest_s), end: after(depart, latest_s) }))
    }

    /// Whether `part`'s zone can be active between two times after departure.
    pub fn is_active_between(&self, part: PartId, at: Coord, early_s: f64, late_s: f64) -> bool {
        let schedule = &self.airspace.zone(part).schedule;
        self.rules.depart.is_none_or(|depart| {
            let (from, to) = (after(depart, early_s), after(depart, late_s));
            schedule.is_always() || !schedule.active_within(from, to, at.lat_lon()).is_empty()
        })
    }

    /// The closest approach to each forbidden zone within `reach_m`, counting only where the
    /// flight is at the zone's heights and times. The nearest comes first.
    pub fn approaches(&self, flight: &Flight, reach_m: f64) -> Result<Vec<Approach>, TerrainError> {
        let mut found = Vec::new();
        for passage in flight.passages.iter().chain(&self.turns(flight, &mut Vec::new())) {
            let (from, to) = (passage.leg.from.at, passage.leg.to.at);
            let heights = self.heights(passage, flight)?;
            for approach in self.airspace.approaches(from, to, reach_m, |part| self.forbids(part)) {
                let (part, share) = (approach.part, approach.share);
                let span = Span { part, from: share, to: share };
                if (self.airspace.is_inclusion(part) || self.meets_heights(&span, heights.as_ref()))
                    && self.is_active(passage, &span)
                {
                    found.push(approach);
                }
            }
        }
        let zone = |approach: &Approach| self.airspace.zone_index(approach.part);
        found.sort_by(|a, b| zone(a).cmp(&zone(b)).then(a.distance_m.total_cmp(&b.distance_m)));
        found.dedup_by_key(|approach| zone(approach));
        found.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        Ok(found)
    }

    fn heights(&self, passage: &Passage, flight: &Flight) -> Result<Option<Heights>, TerrainError> {
        let of = |ground| Heights::of(passage, self.airspace.space(), ground, flight.home);
        self.rules.ground.as_ref().map(of).transpose()
    }

    /// Where `passage` is too close to a forbidden zone, whatever the time.
    fn spans(&self, passage: &Passage, heights: Option<&Heights>) -> Vec<Span> {
        let (leg, margin_m) = (&passage.leg, self.rules.margin_m + passage.leg.spread_m);
        let mut spans =
            self.airspace.spans(leg.from.at, leg.to.at, margin_m, |part| self.forbids(part));
        spans.retain(|span| {
            self.airspace.is_inclusion(span.part) || self.meets_heights(span, heights)
        });
        let Some(heights) = heights else { return spans };
        // Every volume of an inclusion zone limits the height, wherever the flight is in it.
        for &part in self.airspace.inclusion_zones().flatten().filter(|&&part| self.forbids(part)) {
            let volume = self.airspace.volume(part);
            let (floor, ceiling) = self.rules.inner_limits(volume);
            let strays = |slice: &Slice| {
                slice.rises_above(ceiling) || passage.cruising && slice.sinks_below(floor)
            };
            if (volume.floor, volume.ceiling) != (Height::GROUND, Height::Unlimited) {
                let stray = heights.slices(0.0, 1.0).find(strays);
                spans.extend(stray.map(|slice| Span {
                    part,
                    from: slice.shares.0,
                    to: slice.shares.1,
                }));
            }
        }
        spans
    }

    fn meets_heights(&self, span: &Span, heights: Option<&Heights>) -> bool {
        let (floor, ceiling) = self.rules.outer_limits(self.airspace.volume(span.part));
        let inside = |slice: Slice| slice.rises_above(floor) && slice.sinks_below(ceiling);
        heights.is_none_or(|heights| heights.slices(span.from, span.to).any(inside))
    }

    fn times_s(&self, passage: &Passage, span: &Span) -> (f64, f64) {
        let at = |[start, end]: [f64; 2], share: f64| start + (end - start) * share;
        self.rules.with_slack(at(passage.early_s, span.from), at(passage.late_s, span.to))
    }

    /// An inclusion zone holds at all times, since its lapse would allow nothing.
    fn is_active(&self, passage: &Passage, span: &Span) -> bool {
        let (early_s, late_s) = self.times_s(passage, span);
        self.airspace.is_inclusion(span.part)
            || self.is_active_between(span.part, self.place(passage, span.from), early_s, late_s)
    }

    fn activity(&self, passage: &Passage, span: &Span, from_s: f64, to_s: f64) -> Vec<Interval> {
        let schedule = &self.airspace.zone(span.part).schedule;
        let place = self.place(passage, span.from).lat_lon();
        let within =
            |depart| schedule.active_within(after(depart, from_s), after(depart, to_s), place);
        self.rules.depart.map(within).unwrap_or_default()
    }

    fn check_heights(&self, passage: &Passage, heights: &Heights, findings: &mut Vec<Finding>) {
        if let Some((least_m, most_m)) = self.rules.band_m {
            let slices = || heights.slices(0.0, 1.0);
            let lowest =
                slices().min_by(|a, b| a.above_ground.lowest_m.total_cmp(&b.above_ground.lowest_m));
            if let Some(slice) =
                lowest.filter(|slice| slice.sinks_below(Limit::AboveGround(least_m)))
            {
                let fault = Fault::TooLow(slice.above_ground.lowest_m);
                findings.push(self.finding(passage, slice.shares.0, fault));
            }
            let highest = slices()
                .max_by(|a, b| a.above_ground.highest_m.total_cmp(&b.above_ground.highest_m));
            if let Some(slice) =
                highest.filter(|slice| slice.rises_above(Limit::AboveGround(most_m)))
            {
                let fault = Fault::TooHigh(slice.above_ground.highest_m);
                findings.push(self.finding(passage, slice.shares.0, fault));
            }
        }
        // A rotorcraft slows down for a steep leg.
        let Rules { vehicle, wind, .. } = &self.rules;
        let (space, from, to) = (self.airspace.space(), passage.leg.from.at, passage.leg.to.at);
        if vehicle.is_fixed_wing() && passage.leg.spread_m == 0.0 && from != to {
            let time_s = space.distance(from, to)
                / wind.ground_speed_mps(vehicle.speed_mps, space, from, to);
            if vehicle.climb_time_s(heights.rise_m()) > time_s * 1.001 {
                findings.push(self.finding(
                    passage,
                    0.5,
                    Fault::TooSteep(heights.rise_m() / time_s),
                ));
            }
        }
    }

    /// The arcs of the flight's turns. A leg that is too short for its two adds a finding.
    fn turns(&self, flight: &Flight, findings: &mut Vec<Finding>) -> Vec<Passage> {
        if flight.turns.is_empty() {
            return Vec::new();
        }
        let (space, passages) = (self.airspace.space(), &flight.passages);
        let length_m =
            |place: usize| space.distance(passages[place].leg.from.at, passages[place].leg.to.at);
        let mut leads_m = vec![[0.0_f64; 2]; passages.len()];
        let mut arcs = Vec::new();
        for &(one, next) in &flight.turns {
            let turn = Turn::between(
                space,
                &passages[one].leg,
                &passages[next].leg,
                self.rules.turn_radius_m(),
            );
            leads_m[one][1] = leads_m[one][1].max(turn.lead_m);
            leads_m[next][0] = leads_m[next][0].max(turn.lead_m);
            if turn.lead_m <= length_m(one).min(length_m(next)) * 1.01 {
                arcs.extend(turn.passages(&passages[one], &passages[next]));
            }
        }
        for (place, [at_start, at_end]) in leads_m.into_iter().enumerate() {
            if at_start + at_end > length_m(place) * 1.001 {
                findings.push(self.finding(
                    &passages[place],
                    0.5,
                    Fault::TooTight(at_start + at_end),
                ));
            }
        }
        arcs
    }

    fn place(&self, passage: &Passage, share: f64) -> Coord {
        self.airspace.space().along(passage.leg.from.at, passage.leg.to.at, share)
    }

    fn finding(&self, passage: &Passage, share: f64, fault: Fault) -> Finding {
        Finding { leg: passage.number, at: self.place(passage, share), fault }
    }
}

/// `seconds` after `time`, within the years that a timestamp can hold.
fn after(time: Timestamp, seconds: f64) -> Timestamp {
    let end = if seconds < 0.0 { Timestamp::MIN } else { Timestamp::MAX };
    let duration = SignedDuration::try_from_secs_f64(seconds).ok();
    duration.and_then(|duration| time.checked_add(duration).ok()).unwrap_or(end)
}
