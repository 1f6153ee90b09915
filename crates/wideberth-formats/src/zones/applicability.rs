//! The active times of ED-269 and ED-318, read and written.

use jiff::Timestamp;
use serde_json::{Value, json};
use wideberth_core::Schedule;
use wideberth_core::schedule::{
    Days, Interval, Period, SunEvent, TimeOfDay, WeeklyWindow, parse_time_bounds,
};

use super::collector::Collector;
use super::json::Json;
use super::keys::Field;
use super::properties::Properties;

const UNREADABLE: &str = "its times cannot be read, so it is always active";

const EVENTS: [(&str, SunEvent); 4] = [
    ("BMCT", SunEvent::Dawn),
    ("SR", SunEvent::Sunrise),
    ("SS", SunEvent::Sunset),
    ("EECT", SunEvent::Dusk),
];

/// The schedule in a record's properties; always, if any part of it cannot be read.
pub(super) fn read(record: &Properties, out: &mut Collector) -> Schedule {
    let listed = |list: &Json| {
        let object = |item| matches!(item, &Json::Object(_)).then(|| Properties::plain(item));
        list.items().iter().map(|item| read_period(&object(item)?)).collect()
    };
    let periods = match record.get(Field::Applicability) {
        Json::Null
            if [Field::Start, Field::End, Field::Schedule].iter().any(|it| record.has(*it)) =>
        {
            read_period(record).map(|period| vec![period])
        }
        list => listed(&list.nested()),
    };
    settle(periods, out)
}

/// The schedule of `periods`, which are `None` if they could not be read.
pub(super) fn settle(periods: Option<Vec<Period>>, out: &mut Collector) -> Schedule {
    if periods.is_none() {
        out.warn_record(UNREADABLE);
    }
    periods.map(|periods| Schedule { periods }).filter(|it| !it.is_always()).unwrap_or_default()
}

/// The period between two dates, either of which may be empty. One without an offset from UTC is
/// widened to cover every time zone.
pub(super) fn period_between(start: &str, end: &str) -> Option<Period> {
    let bound = |text: &str, side: fn(Interval) -> Timestamp| match text {
        "" => Some(None),
        _ => parse_time_bounds(text).ok().map(|bounds| Some(side(bounds))),
    };
    let (start, end) = (bound(start, |it| it.start)?, bound(end, |it| it.end)?);
    let is_backward = start.zip(end).is_some_and(|(start, end)| start >= end);
    (!is_backward).then_some(Period { start, end, windows: Vec::new() })
}

fn read_period(fields: &Properties) -> Option<Period> {
    if fields.get(Field::Permanent).is_yes() {
        return Some(Period::default());
    }
    let [start, end] = [Field::Start, Field::End].map(|field| fields.get(field).to_text());
    let mut period = period_between(&start, &end)?;
    for window in fields.get(Field::Schedule).items() {
        if matches!(window, Json::Object(members) if members.iter().all(|(_, it)| it.is_blank())) {
            return Some(Period { windows: Vec::new(), ..period });
        }
        period.windows.push(WeeklyWindow {
            days: read_days(window.get("day"))?,
            from: read_time_of_day(window.get("startTime"), window.get("startEvent"))?,
            to: read_time_of_day(window.get("endTime"), window.get("endEvent"))?,
        });
    }
    Some(period)
}

pub(super) fn read_days(days: &Json) -> Option<Days> {
    if days.is_blank() || days.items().iter().any(|day| day.is("ANY")) {
        return Some(Days::ALL);
    }
    let named = |name: &Json| {
        Days::ALL.iter().find(|day| name.is(Days::short_name(*day)) || name.is(&format!("{day:?}")))
    };
    days.items().iter().map(named).collect()
}

pub(super) fn read_time_of_day(time: &Json, event: &Json) -> Option<TimeOfDay> {
    match (time.is_blank(), event.is_blank()) {
        (false, true) => time.as_str().parse().ok().map(TimeOfDay::Clock),
        (true, false) => {
            EVENTS.iter().find(|(code, _)| event.is(code)).map(|it| TimeOfDay::Sun(it.1))
        }
        _ => None,
    }
}

/// `schedule` as ED-318's `limitedApplicability`, or `None` if it is always active.
pub(super) fn write(schedule: &Schedule) -> Option<Value> {
    let period = |period: &Period| {
        let mut written = json!({});
        for (key, time) in [("startDateTime", period.start), ("endDateTime", period.end)] {
            if let Some(time) = time {
                written[key] = json!(time);
            }
        }
        if !period.windows.is_empty() {
            written["schedule"] = period.windows.iter().map(write_window).collect();
        }
        written
    };
    (!schedule.is_always()).then(|| schedule.periods.iter().map(period).collect())
}

fn write_window(window: &WeeklyWindow) -> Value {
    let days: Value = match window.days {
        Days::ALL => json!(["ANY"]),
        days => days.iter().map(|day| Days::short_name(day).to_uppercase()).collect(),
    };
    let mut written = json!({ "day": days });
    for (side, moment) in [("start", window.from), ("end", window.to)] {
        match moment {
            TimeOfDay::Clock(clock) => written[format!("{side}Time")] = json!(format!("{clock:#}")),
            TimeOfDay::Sun(event) => {
                let code = EVENTS.iter().find(|(_, known)| *known == event).map(|it| it.0);
                written[format!("{side}Event")] = json!(code);
            }
        }
    }
    written
}
