//! When an AIXM airspace is active.

use wideberth_core::schedule::{Period, WeeklyWindow};

use crate::xml::Element;
use crate::zones::applicability::{read_days, read_time_of_day};
use crate::zones::json::Json;

/// What a timesheet can add that weekly windows do not hold.
const BEYOND_WINDOWS: [&str; 3] = ["dayTil", "startTimeRelativeEvent", "endTimeRelativeEvent"];

/// The periods in which the airspace of `slice` may be active; `None` if they cannot be read.
///
/// Exclusions and ranges of dates are passed over, which only adds time.
pub(super) fn periods(slice: Element) -> Option<Vec<Period>> {
    let mut windows = Vec::new();
    for activation in slice.find_all(&["AirspaceActivation"]) {
        if activation.text_of("status") == "INACTIVE" {
            continue;
        }
        // A note often adds times, such as "and by NOTAM".
        if activation.find("Note").is_some() {
            return None;
        }
        let sheets = activation.find_all(&["Timesheet"]);
        let sheets: Vec<_> = sheets.filter(|sheet| sheet.text_of("excluded") != "YES").collect();
        if sheets.is_empty() {
            return Some(Vec::new());
        }
        for sheet in sheets {
            let offset_h = match sheet.text_of("timeReference").strip_prefix("UTC")? {
                "" => 0,
                hours => hours.parse::<i8>().ok()?.into(),
            };
            windows.push(window(sheet, offset_h)?);
            if sheet.text_of("daylightSavingAdjust") == "YES" {
                windows.push(window(sheet, offset_h + 1)?);
            }
        }
    }
    Some(vec![Period { windows, ..Period::default() }])
}

fn window(sheet: Element, offset_h: i32) -> Option<WeeklyWindow> {
    if BEYOND_WINDOWS.iter().any(|name| !sheet.text_of(name).is_empty()) {
        return None;
    }
    let moment = |time: &str, event: &str| {
        let clock = match sheet.text_of(time) {
            "" => Json::Null,
            time => Json::Text(format!("{time}{offset_h:+03}:00").into()),
        };
        read_time_of_day(&clock, &Json::Text(sheet.text_of(event).into()))
    };
    Some(WeeklyWindow {
        days: read_days(&Json::Text(sheet.text_of("day").into()))?,
        from: moment("startTime", "startEvent")?,
        to: moment("endTime", "endEvent")?,
    })
}
