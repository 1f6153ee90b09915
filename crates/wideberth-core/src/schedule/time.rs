//! Instants and clock times as people and publishers write them.

use std::fmt;
use std::str::FromStr;

use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::{DAY_S, Interval, instant};

/// Text that does not name one instant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimeError {
    /// The time could be in any time zone.
    #[error(
        "`{0}` has no offset from UTC, so it is ambiguous\n\
         hint: write {1}Z for UTC, {1}+02:00 for an offset, or {1}[Europe/Vienna] for a time zone"
    )]
    NoOffset(String, String),
    /// The text is no date and time.
    #[error("`{0}` is not a date and time\nhint: write it as 2027-05-01T09:30Z, or as `now`")]
    Unreadable(String),
    /// The time zone is unknown, or its clocks skip or repeat that time.
    #[error("`{0}`: {1}\nhint: give the offset instead, as in 2027-05-01T09:30+02:00")]
    TimeZone(String, String),
}

/// The instant that a user means by `text`: `now`, or an ISO 8601 date and time with `Z`, `UTC`,
/// an offset, or a time zone in brackets.
pub fn parse_time(text: &str) -> Result<Timestamp, TimeError> {
    if text.trim().eq_ignore_ascii_case("now") {
        return Ok(Timestamp::now());
    }
    match parse_time_bounds(text)? {
        Interval { start, end } if start == end => Ok(start),
        Interval { start, .. } => {
            let as_written = instant(start.as_second() + EARLIEST_OFFSET_S);
            Err(TimeError::NoOffset(text.into(), as_written.strftime("%Y-%m-%dT%H:%M").to_string()))
        }
    }
}

const EARLIEST_OFFSET_S: i64 = 14 * 3600;
const LATEST_OFFSET_S: i64 = -12 * 3600;

/// Every instant that `text` can mean: one if it has an offset, else those of all time zones, and
/// the whole day if it has no time.
pub fn parse_time_bounds(text: &str) -> Result<Interval, TimeError> {
    let unreadable = || TimeError::Unreadable(text.into());
    let (iso, extra_s) = as_iso(text);
    let pieces = Pieces::parse(&iso).map_err(|_| unreadable())?;
    let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let second_at = |offset: Offset| offset.to_timestamp(civil).map(Timestamp::as_second);
    let second = if let Some(offset) = pieces.to_numeric_offset() {
        second_at(offset).map_err(|_| unreadable())?
    } else if pieces.time_zone_annotation().is_some() {
        let parser = jiff::fmt::temporal::DateTimeParser::new();
        let zoned: Result<ZonedDateTime, _> =
            parser.disambiguation(jiff::tz::Disambiguation::Reject).parse_zoned_datetime(&iso);
        zoned.map_err(|e| TimeError::TimeZone(text.into(), e.to_string()))?.timestamp().as_second()
    } else {
        let second = second_at(Offset::UTC).map_err(|_| unreadable())? + extra_s;
        let length_s = if pieces.time().is_some() { 0 } else { DAY_S };
        let (start, end) = (second - EARLIEST_OFFSET_S, second + length_s - LATEST_OFFSET_S);
        return Ok(Interval { start: instant(start), end: instant(end) });
    };
    let time = instant(second + extra_s);
    Ok(Interval { start: time, end: time })
}

/// `text` in strict ISO form, and the seconds to add for an hour of 24.
fn as_iso(text: &str) -> (String, i64) {
    let (stamp, zone) = text.split_at(text.find('[').unwrap_or(text.len()));
    let stamp = stamp.trim().to_ascii_uppercase().replace("GMT", "UTC").replace('−', "-");
    let (date, time) = stamp.split_once(['T', ' ']).unwrap_or((&stamp, ""));
    let mut time = time.replace(' ', "").replace("UTC+", "+").replace("UTC-", "-");
    time = time.replace("UTC", "Z");
    if time.find(':') == Some(1) {
        time.insert(0, '0');
    }
    if let Some(sign) = time.rfind(['+', '-'])
        && time[sign + 1..].split(':').next().is_some_and(|hours| hours.len() == 1)
    {
        time.insert(sign + 1, '0');
    }
    let is_end_of_day = time.starts_with("24:00");
    if is_end_of_day {
        time.replace_range(..2, "00");
    }
    let joint = if time.is_empty() { "" } else { "T" };
    let iso = format!("{}{joint}{time}{}", date.replace('/', "-"), zone.trim());
    (iso, if is_end_of_day { DAY_S } else { 0 })
}

/// A time of day with its offset from UTC, such as `06:00Z` or `22:30:00+02:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// Seconds from local midnight, up to a whole day.
    second: i32,
    offset_s: i32,
}

impl Clock {
    /// Seconds from midnight UTC of the same date; may be negative or more than a day.
    pub(super) fn utc_second(self) -> i64 {
        i64::from(self.second) - i64::from(self.offset_s)
    }
}

impl FromStr for Clock {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        let (iso, extra_s) = as_iso(&format!("2000-01-01T{}", text.trim()));
        let read = || {
            let pieces = Pieces::parse(&iso).ok()?;
            let second = pieces.time()?.duration_since(Default::default()).as_secs() + extra_s;
            let offset_s = pieces.to_numeric_offset()?.seconds();
            let is_real = second <= DAY_S && i64::from(offset_s).abs() <= EARLIEST_OFFSET_S;
            (is_real && offset_s % 60 == 0).then_some(Self { second: second as i32, offset_s })
        };
        read().ok_or_else(|| TimeError::Unreadable(text.into()))
    }
}

/// Seconds appear where they are not zero, and always with `{:#}`.
impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.second / 3600, self.second / 60 % 60)?;
        if f.alternate() || self.second % 60 != 0 {
            write!(f, ":{:02}", self.second % 60)?;
        }
        let (sign, minutes) = (if self.offset_s < 0 { '-' } else { '+' }, self.offset_s.abs() / 60);
        match minutes {
            0 => f.write_str("Z"),
            _ => write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}
