//! When a zone is active.

mod sun;
#[cfg(test)]
mod tests;
mod time;

use std::fmt;

use jiff::Timestamp;
use jiff::civil::Weekday;
use serde::{Deserialize, Serialize};

use crate::LatLon;

pub use sun::SunEvent;
pub use time::{Clock, TimeError, parse_time, parse_time_bounds};

const DAY_S: i64 = 86_400;
/// Publishers end a day at 23:59 and begin the next at 00:00; such a gap is no opening.
const SHORTEST_GAP_S: i64 = 60;
/// How far ahead weekly windows are unrolled. Later times count as active.
const HORIZON_S: i64 = 3_660 * DAY_S;

/// The times at which a zone is active. The default is always.
///
/// ```
/// use wideberth_core::schedule::{Period, parse_time};
/// use wideberth_core::{LatLon, Schedule};
///
/// let may = Period { start: Some(parse_time("2027-05-01 0:00 UTC+2")?), ..Period::default() };
/// let (schedule, place) = (Schedule { periods: vec![may] }, LatLon::new(48.0, 16.0));
/// assert!(schedule.is_active(parse_time("2027-04-30T22:00Z")?, place));
/// assert!(!schedule.is_active(parse_time("2027-04-30T21:59Z")?, place));
/// # Ok::<(), wideberth_core::schedule::TimeError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// The zone is active in each of these; with none, always.
    pub periods: Vec<Period>,
}

/// A stretch of the calendar.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Period {
    /// Its first instant, if it has one.
    pub start: Option<Timestamp>,
    /// Its last instant, if it has one.
    pub end: Option<Timestamp>,
    /// The active hours within it; with none, all hours.
    pub windows: Vec<WeeklyWindow>,
}

/// Hours that repeat every week.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WeeklyWindow {
    /// The days on which it opens, by the offset of `from` or by the local sun.
    pub days: Days,
    /// When it opens.
    pub from: TimeOfDay,
    /// When it closes: the next such moment, which may be past midnight.
    pub to: TimeOfDay,
}

/// A time of day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TimeOfDay {
    /// By the clock.
    Clock(Clock),
    /// By the sun.
    Sun(SunEvent),
}

/// A set of weekdays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Days(u8);

/// The instants from `start` to `end`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interval {
    /// The first instant.
    pub start: Timestamp,
    /// The last instant.
    pub end: Timestamp,
}

impl Schedule {
    /// Whether the zone is active at every time.
    pub fn is_always(&self) -> bool {
        self.periods.is_empty() || self.periods.contains(&Period::default())
    }

    /// The active parts of `from..=to`, in order and merged. `place` fixes the sun's times.
    pub fn active_within(&self, from: Timestamp, to: Timestamp, place: LatLon) -> Vec<Interval> {
        if self.is_always() {
            return Interval { start: from, end: to }.cut_to(from, to).into_iter().collect();
        }
        // Looking a little wider finds the far side of a gap that `from` or `to` lies in.
        let around = Interval {
            start: instant(from.as_second() - SHORTEST_GAP_S - 1),
            end: instant(to.as_second() + SHORTEST_GAP_S + 1),
        };
        let mut active = Vec::new();
        for period in &self.periods {
            period.add_active(around, place, &mut active);
        }
        active.sort_unstable_by_key(|interval| interval.start);
        active.dedup_by(|next, kept| {
            let joins = next.start.as_second() - kept.end.as_second() <= SHORTEST_GAP_S;
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        active.into_iter().filter_map(|interval| interval.cut_to(from, to)).collect()
    }

    /// Every period in words. Those that hold at `time` come first, and those that are over last.
    pub fn lines(&self, time: Option<Timestamp>) -> Vec<String> {
        if self.is_always() {
            return vec!["always".into()];
        }
        let mut periods: Vec<_> = self.periods.iter().collect();
        periods.sort_by_key(|period| {
            time.map(|time| {
                (
                    period.end.is_some_and(|end| end < time),
                    period.start.is_some_and(|start| start > time),
                )
            })
        });
        periods.iter().map(ToString::to_string).collect()
    }

    /// This schedule cut to the instants from `start` to `end`, unless nothing is left of it.
    pub fn between(&self, start: Option<Timestamp>, end: Option<Timestamp>) -> Option<Self> {
        let always = [Period::default()];
        let periods = if self.periods.is_empty() { &always[..] } else { &self.periods };
        let cut = |period: &Period| {
            let (start, end) = (period.start.max(start), period.end.into_iter().chain(end).min());
            start.zip(end).is_none_or(|(start, end)| start < end).then(|| Period {
                start,
                end,
                windows: period.windows.clone(),
            })
        };
        Some(Self { periods: periods.iter().filter_map(cut).collect() })
            .filter(|it| !it.periods.is_empty())
    }

    /// Whether the zone is active at `time`.
    pub fn is_active(&self, time: Timestamp, place: LatLon) -> bool {
        !self.active_within(time, time, place).is_empty()
    }
}

impl Period {
    fn add_active(&self, within: Interval, place: LatLon, active: &mut Vec<Interval>) {
        let (start, end) = (self.start.unwrap_or(within.start), self.end.unwrap_or(within.end));
        let Some(span) = within.cut_to(start, end) else { return };
        if self.windows.is_empty() {
            return active.push(span);
        }
        let horizon = instant(span.start.as_second() + HORIZON_S).min(span.end);
        if horizon < span.end {
            active.push(Interval { start: horizon, end: span.end });
        }
        let day_of = |time: Timestamp| time.as_second().div_euclid(DAY_S);
        for day in day_of(span.start) - 3..=day_of(horizon) + 2 {
            let open = self.windows.iter().filter_map(|window| window.on(day, place));
            active.extend(open.filter_map(|interval| interval.cut_to(span.start, span.end)));
        }
    }
}

impl WeeklyWindow {
    /// The interval that opens on `day`, counted from 1970-01-01.
    fn on(&self, day: i64, place: LatLon) -> Option<Interval> {
        if !self.days.contains(Weekday::Thursday.wrapping_add(day)) {
            return None;
        }
        let start = self.from.bounds_on(day, place).0;
        let end_on = |day| self.to.bounds_on(day, place).1;
        let end = match (self.from, self.to) {
            // Near the poles a day or night can shrink to nothing, so order decides, not time.
            (TimeOfDay::Sun(from), TimeOfDay::Sun(to)) => {
                let end = end_on(if to <= from { day + 1 } else { day });
                (end - start > SHORTEST_GAP_S).then_some(end)?
            }
            _ => (day - 2..=day + 4).map(end_on).find(|&end| end > start)?,
        };
        Some(Interval { start: instant(start), end: instant(end) })
    }
}

impl TimeOfDay {
    /// The earliest and latest Unix second at which this moment may fall on `day`.
    fn bounds_on(self, day: i64, place: LatLon) -> (i64, i64) {
        match self {
            Self::Clock(clock) => {
                let second = day * DAY_S + clock.utc_second();
                (second, second)
            }
            Self::Sun(event) => event.bounds_on(day, place),
        }
    }
}

impl Days {
    /// Every day.
    pub const ALL: Self = Self(0x7f);

    /// Whether `day` is in the set.
    pub fn contains(self, day: Weekday) -> bool {
        self.0 >> day.to_monday_zero_offset() & 1 == 1
    }

    /// The days in the set, from Monday.
    pub fn iter(self) -> impl Iterator<Item = Weekday> {
        Weekday::Monday.cycle_forward().take(7).filter(move |&day| self.contains(day))
    }

    /// The three-letter English name of `day`.
    pub fn short_name(day: Weekday) -> &'static str {
        ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"][day.to_monday_zero_offset() as usize]
    }
}

impl FromIterator<Weekday> for Days {
    fn from_iter<I: IntoIterator<Item = Weekday>>(days: I) -> Self {
        Self(days.into_iter().fold(0, |set, day| set | 1 << day.to_monday_zero_offset()))
    }
}

impl Interval {
    fn cut_to(self, from: Timestamp, to: Timestamp) -> Option<Self> {
        let (start, end) = (self.start.max(from), self.end.min(to));
        (start <= end).then_some(Self { start, end })
    }
}

fn instant(second: i64) -> Timestamp {
    let limit = if second < 0 { Timestamp::MIN } else { Timestamp::MAX };
    Timestamp::from_second(second).unwrap_or(limit)
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines(None).join("; "))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let windows: Vec<_> = self.windows.iter().map(ToString::to_string).collect();
        let hours = (!windows.is_empty()).then(|| windows.join(", "));
        let form = if hours.is_some() { "%Y-%m-%d" } else { "%Y-%m-%d %H:%MZ" };
        let start = self.start.map(|start| format!("from {}", start.strftime(form)));
        let end = self.end.map(|end| format!("until {}", end.strftime(form)));
        let parts: Vec<String> = [hours, start, end].into_iter().flatten().collect();
        f.write_str(&if parts.is_empty() { "always".into() } else { parts.join(" ") })
    }
}

impl fmt::Display for WeeklyWindow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} to {}", self.days, self.from, self.to)
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clock(clock) => clock.fmt(f),
            Self::Sun(event) => event.fmt(f),
        }
    }
}

impl fmt::Display for Days {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.iter().map(Self::short_name).collect();
        let is_run = || (self.0 >> self.0.trailing_zeros()).trailing_ones() == self.0.count_ones();
        match names[..] {
            _ if *self == Self::ALL => f.write_str("daily"),
            [first, _, .., last] if is_run() => write!(f, "{first}-{last}"),
            _ => f.write_str(&names.join(",")),
        }
    }
}
