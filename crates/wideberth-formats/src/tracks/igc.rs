//! The fixes of an IGC flight recorder's file.

use wideberth_core::{Coord, PositionReport};

use super::{Log, seconds_of_date};

const DAY_S: f64 = 86_400.0;

/// Whether `text` has the recorder's line and then the date's.
pub(super) fn recognises(text: &str) -> bool {
    text.trim_start().starts_with('A') && lines(text).take(100).any(|it| it.starts_with("HFDTE"))
}

pub(super) fn read(text: &str, log: &mut Log) -> Result<(), String> {
    let header = |code: &str| {
        let line = lines(text).find_map(|line| line.strip_prefix(code))?;
        Some(line.rsplit(':').next()?.trim()).filter(|value| !value.is_empty())
    };
    let midnight_s = header("HFDTE").and_then(date_s).ok_or("its date (HFDTE) is not DDMMYY")?;
    let (id, mut last_s, mut missed) = (header("HFGID").unwrap_or("flight"), 0.0, 0);
    for (index, line) in lines(text).filter(|line| line.starts_with('B')).enumerate() {
        let Some(report) = fix(line) else {
            log.add(id, Err(format!("fix {} is not a B record", index + 1)));
            continue;
        };
        // Recorders write zeros until they have found the satellites.
        if report.at == Coord::new(0.0, 0.0) {
            missed += 1;
            continue;
        }
        // The day that is nearest the last fix, so that one wrong time moves no other.
        let days = ((last_s - report.time_s) / DAY_S).round().max(0.0);
        last_s = days * DAY_S + report.time_s;
        log.add(id, Ok(PositionReport { time_s: midnight_s + last_s, ..report }));
    }
    if missed > 0 {
        log.warnings.push(format!("fixes with no position, taken as missed reports: {missed}"));
    }
    Ok(())
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\r', '\n']).map(str::trim)
}

fn date_s(date: &str) -> Option<f64> {
    let [day, month, year] = [0, 2, 4].map(|at| date.get(at..at + 2));
    let century = if year? < "80" { 20 } else { 19 };
    seconds_of_date(&format!("{century}{}-{}-{}T00:00", year?, month?, day?))
}

/// A B record, with its time of day. Its altitude is the satellites', and only a valid fix has one.
fn fix(line: &str) -> Option<PositionReport> {
    let number = |from, to| line.get(from..to)?.parse::<u32>().ok().map(f64::from);
    let at_most = |from, to, limit| number(from, to).filter(|&it| it <= limit);
    let angle = |from, minutes: usize, signs: [&str; 2]| {
        let is_negative =
            signs.iter().position(|it| line.get(minutes + 5..minutes + 6) == Some(it))?;
        let degrees = number(from, minutes)? + at_most(minutes, minutes + 5, 60_000.0)? / 60_000.0;
        Some(if is_negative == 1 { -degrees } else { degrees })
    };
    let altitude = line.get(30..35)?.parse::<i32>().ok().filter(|&metres| metres != 0);
    Some(PositionReport {
        time_s: at_most(1, 3, 24.0)? * 3600.0 + at_most(3, 5, 59.0)? * 60.0 + at_most(5, 7, 60.0)?,
        at: Coord::new(angle(15, 18, ["E", "W"])?, angle(7, 9, ["N", "S"])?),
        alt_m: altitude.filter(|_| line.get(24..25) == Some("A")).map(f64::from),
    })
}
