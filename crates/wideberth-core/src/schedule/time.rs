//! Instants and clock times as people and publishers write them.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::fmt::{strtime, temporal::Pieces};
use jiff::tz::Offset;

use serde::{Deserialize, Serialize};

use super::{DAY_S, Interval, instant};
use crate::one_line;

const UNIX_EPOCH: Date = Date::constant(1970, 1, 1);
const EARLIEST_OFFSET_S: i64 = 14 * 3600;
const LATEST_OFFSET_S: i64 = -12 * 3600;

/// How a time of day, or the size of an offset, may be written.
const CLOCK_FORMATS: [&str; 7] =
    ["%H:%M:%S%.f", "%H:%M", "24:00:%S%.f", "24:00", "%H%M%S%.f", "%H%M", "%H"];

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
            let as_written = as_written.strftime("%Y-%m-%dT%H:%M").to_string();
            Err(TimeError::NoOffset(one_line(text).into(), as_written))
        }
    }
}

/// Every instant that `text` can mean: one if it has an offset, else those of all time zones, and
/// the whole day if it has no time.
pub fn parse_time_bounds(text: &str) -> Result<Interval, TimeError> {
    let unreadable = || TimeError::Unreadable(one_line(text).into());
    let (stamp, zone) = text.split_at(text.find('[').unwrap_or(text.len()));
    let (date, time) = stamp.trim().split_once(['T', 't', ' ']).unwrap_or((stamp.trim(), ""));
    let date_and_zone = date.replace(['/', '−'], "-") + zone.trim();
    let day = Pieces::parse(&date_and_zone).map_err(|_| unreadable())?;

    let (second, offset_s) = match time {
        "" => (0, None),
        _ => time_and_offset(time).ok_or_else(unreadable)?,
    };
    let as_written = day.date().duration_since(UNIX_EPOCH).as_secs() + i64::from(second);
    let at_offset = |offset_s| {
        Timestamp::from_second(as_written - i64::from(offset_s)).map_err(|_| unreadable())
    };
    let zone_error =
        |error: jiff::Error| TimeError::TimeZone(one_line(text).into(), error.to_string());
    let time = if let Some(offset_s) = offset_s {
        at_offset(offset_s)?
    } else if let Some(zone) = day.to_time_zone().map_err(zone_error)? {
        let civil = Offset::UTC.to_datetime(at_offset(0)?);
        zone.to_ambiguous_timestamp(civil).unambiguous().map_err(zone_error)?
    } else {
        let last = at_offset(0)?.as_second() + if time.is_empty() { DAY_S } else { 0 };
        let (start, end) = (as_written - EARLIEST_OFFSET_S, last - LATEST_OFFSET_S);
        return Ok(Interval { start: instant(start), end: instant(end) });
    };
    Ok(Interval { start: time, end: time })
}

/// The seconds from midnight, and those of the offset from UTC if there is one.
fn time_and_offset(text: &str) -> Option<(i32, Option<i32>)> {
    let text = text.to_ascii_uppercase().replace(' ', "").replace(',', ".");
    let (time, zone) =
        text.split_at(text.find(['Z', 'U', 'G', '+', '-', '−']).unwrap_or(text.len()));
    let signed = zone.strip_prefix("UTC").or(zone.strip_prefix("GMT")).unwrap_or(zone);
    let offset_s = match (zone, signed.strip_prefix('+')) {
        ("", _) => None,
        ("Z" | "UTC" | "GMT", _) => Some(0),
        (_, Some(east)) => Some(seconds(east)?),
        (_, None) => Some(-seconds(signed.strip_prefix(['-', '−'])?)?),
    };
    Some((seconds(time)?, offset_s))
}

fn seconds(text: &str) -> Option<i32> {
    // Only an hour that stands apart may have one digit: `130` and `09:5` could mean two things.
    let mut groups = text.split('.').next()?.split(':').map(str::len).enumerate();
    if groups.any(|(index, digits)| digits % 2 == 1 && (index, digits) != (0, 1)) {
        return None;
    }
    let time = CLOCK_FORMATS.iter().find_map(|format| strtime::parse(format, text).ok())?;
    let parts = [time.hour().or(Some(24)), time.minute(), time.second()];
    Some(parts.into_iter().fold(0, |total, part| total * 60 + i32::from(part.unwrap_or(0))))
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
        let (time, _zone) = text.split_once('[').unwrap_or((text, ""));
        match time_and_offset(time.trim()) {
            Some((second, Some(offset_s)))
                if i64::from(second) <= DAY_S
                    && i64::from(offset_s).abs() <= EARLIEST_OFFSET_S
                    && offset_s % 60 == 0 =>
            {
                Ok(Self { second, offset_s })
            }
            _ => Err(TimeError::Unreadable(one_line(text).into())),
        }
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
