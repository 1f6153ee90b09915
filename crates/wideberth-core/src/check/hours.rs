//! When a zone stands in a flight's way, and for which departures it does not.

use jiff::{SignedDuration, Timestamp};

use super::{Checker, Encounter, When};
use crate::envelope::Sweep;
use crate::schedule::Interval;
use crate::terrain::TerrainError;
use crate::{Coord, Envelope, PartId};

/// How far before and after the departure [`Checker::departure_window`] looks, in seconds.
const WINDOW_HORIZON_S: f64 = 7.0 * 86_400.0;

impl Checker<'_> {
    /// This checker for a flight that leaves `seconds` later.
    pub fn delayed(&self, seconds: f64) -> Self {
        let mut checker = self.clone();
        checker.rules.depart = self.rules.depart.map(|depart| after(depart, seconds));
        checker
    }

    /// When the hours of `part`'s zone forbid flight at `at`, between two times. All times are
    /// seconds after departure. There is no answer if it does not depend on the hour.
    pub fn closed_s(&self, part: PartId, at: Coord, times_s: [f64; 2]) -> Option<Vec<[f64; 2]>> {
        let depart =
            self.rules.depart.filter(|_| !self.airspace.zone(part).schedule.is_always())?;
        let when = if self.airspace.is_inclusion(part) { When::Inactive } else { When::Active };
        let closed = self.closed_at(part, when, || at, times_s.map(|s| after(depart, s)));
        let seconds = |time: Timestamp| time.duration_since(depart).as_secs_f64();
        Some(closed.iter().map(|it| [seconds(it.start), seconds(it.end)]).collect())
    }

    /// Whether `part`'s zone can be active at `at` between two times after departure.
    pub fn is_active_between(
        &self,
        part: PartId,
        at: Coord,
        (early_s, late_s): (f64, f64),
    ) -> bool {
        let schedule = &self.airspace.zone(part).schedule;
        self.rules.depart.is_none_or(|depart| {
            let (from, to) = (after(depart, early_s), after(depart, late_s));
            schedule.is_always() || !schedule.active_within(from, to, at.lat_lon()).is_empty()
        })
    }

    /// The departures about the planned one, up to a week each way, for which a clear flight
    /// stays clear. There are none without a planned departure.
    pub fn departure_window(&self, envelope: &Envelope) -> Result<Option<Interval>, TerrainError> {
        let Some(depart) = self.rules.depart else { return Ok(None) };
        let (mut earliest_s, mut latest_s) = (-WINDOW_HORIZON_S, WINDOW_HORIZON_S);
        for sweep in &envelope.sweeps {
            for encounter in self.encounters(envelope, sweep, &mut None)? {
                let (early_s, late_s) = self.times_s(envelope, sweep, &encounter);
                let searched = [early_s + earliest_s, late_s + latest_s].map(|s| after(depart, s));
                for closed in self.closed_within(sweep, &encounter, searched) {
                    let [closes_s, opens_s] = [closed.start, closed.end]
                        .map(|time| time.duration_since(depart).as_secs_f64());
                    if opens_s < early_s {
                        earliest_s = earliest_s.max((opens_s - early_s).floor() + 1.0).min(0.0);
                    } else {
                        latest_s = latest_s.min((closes_s - late_s).ceil() - 1.0).max(0.0);
                    }
                }
            }
        }
        Ok(Some(Interval { start: after(depart, earliest_s), end: after(depart, latest_s) }))
    }

    /// Whether the zone of `encounter` can be closed to the aircraft while it is there.
    pub(super) fn is_closed(
        &self,
        envelope: &Envelope,
        sweep: &Sweep,
        encounter: &Encounter,
    ) -> bool {
        let Some(depart) = self.rules.depart else { return true };
        let (early_s, late_s) = self.times_s(envelope, sweep, encounter);
        let there = [early_s, late_s].map(|seconds| after(depart, seconds));
        !self.closed_within(sweep, encounter, there).is_empty()
    }

    fn times_s(
        &self,
        envelope: &Envelope,
        sweep: &Sweep,
        Encounter { span, .. }: &Encounter,
    ) -> (f64, f64) {
        self.rules.with_slack(envelope.times_s(sweep, span.from, span.to))
    }

    fn closed_within(
        &self,
        sweep: &Sweep,
        encounter: &Encounter,
        times: [Timestamp; 2],
    ) -> Vec<Interval> {
        let Encounter { span, when } = *encounter;
        self.closed_at(span.part, when, || self.place(sweep, span.from), times)
    }

    fn closed_at(
        &self,
        part: PartId,
        when: When,
        place: impl Fn() -> Coord,
        [from, to]: [Timestamp; 2],
    ) -> Vec<Interval> {
        let active =
            || self.airspace.zone(part).schedule.active_within(from, to, place().lat_lon());
        match when {
            When::Always => vec![Interval { start: from, end: to }],
            When::Active => active(),
            When::Inactive => {
                let active = active();
                let starts =
                    std::iter::once(from).chain(active.iter().map(|interval| interval.end));
                let ends = active.iter().map(|interval| interval.start).chain([to]);
                let gaps = starts.zip(ends).map(|(start, end)| Interval { start, end });
                gaps.filter(|gap| gap.start < gap.end || active.is_empty()).collect()
            }
        }
    }
}

/// `seconds` after `time`, within the years that a timestamp can hold.
fn after(time: Timestamp, seconds: f64) -> Timestamp {
    let end = if seconds < 0.0 { Timestamp::MIN } else { Timestamp::MAX };
    let duration = SignedDuration::try_from_secs_f64(seconds).ok();
    duration.and_then(|duration| time.checked_add(duration).ok()).unwrap_or(end)
}
