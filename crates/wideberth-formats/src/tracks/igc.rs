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
    let mut midnight_s =
        header("HFDTE").and_then(date_s).ok_or("its date (HFDTE) is not DDMMYY")?;
    let (id, mut last_s) = (header("HFGID").unwrap_or("flight"), 0.0);
    for (index, line) in lines(text).filter(|line| line.starts_with('B')).enumerate() {
        let report = fix(line).map(|report| {
            if report.time_s < last_s - DAY_S / 2.0 {
                midnight_s += DAY_S;
            }
            last_s = report.time_s;
            PositionReport { time_s: midnight_s + report.time_s, ..report }
        });
        log.add(id, report.ok_or_else(|| format!("fix {} is not a B record", index + 1)));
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
    let angle = |from, minutes: usize, signs: [&str; 2]| {
        let is_negative =
            signs.iter().position(|it| line.get(minutes + 5..minutes + 6) == Some(it))?;
        let degrees = number(from, minutes)? + number(minutes, minutes + 5)? / 60_000.0;
        Some(if is_negative == 1 { -degrees } else { degrees })
    };
    let altitude = line.get(30..35)?.parse::<i32>().ok().filter(|&metres| metres != 0);
    Some(PositionReport {
        time_s: number(1, 3)? * 3600.0 + number(3, 5)? * 60.0 + number(5, 7)?,
        at: Coord::new(angle(15, 18, ["E", "W"])?, angle(7, 9, ["N", "S"])?),
        alt_m: altitude.filter(|_| line.get(24..25) == Some("A")).map(f64::from),
    })
}
