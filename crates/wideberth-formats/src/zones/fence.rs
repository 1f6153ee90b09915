//! Ground-station fences: those in mission files, and the plain lists of `.fen` and `.poly`.

use wideberth_core::{Coord, Space, Zone};

use super::collector::Collector;
use super::{ReadFault, ReadResult, Remedy, coordinates, numbered_lines};
use crate::mavlink::fence_zone;
use crate::mission::{Document, MissionError};

/// Reads a `QGC WPL` file or a list of points, and says whether `text` is either.
pub(super) fn read_text(text: &str, out: &mut Collector) -> ReadResult<bool> {
    let is_header = |line: &str| line.get(..3).is_some_and(|it| it.eq_ignore_ascii_case("QGC"));
    if numbered_lines(text).any(|(_, line)| is_header(line.trim_start_matches('"'))) {
        return read_mission(text, out).map(|()| true);
    }
    let mut lines = numbered_lines(text).filter(|(_, line)| !line.starts_with('#')).peekable();
    if lines.peek().and_then(|(_, line)| point(line)).is_none() {
        return Ok(false);
    }
    let mut ring = Vec::new();
    for (number, line) in lines {
        out.reserve_vertices(1)?;
        let at = point(line).filter(|at| Space::Geographic.holds(*at));
        ring.push(at.ok_or_else(|| format!("line {number} is not a latitude and a longitude"))?);
    }
    // A `.fen` list starts with the return point, so its ring closes on the second one.
    let closes_on = |index: usize| ring.get(index) == ring.last();
    let leads_with_return =
        closes_on(1) || !closes_on(0) && out.name.to_lowercase().ends_with(".fen");
    ring.drain(..usize::from(leads_with_return));
    let fence = fence_zone(1, true, coordinates::polygon(ring, Vec::new())?);
    add(vec![fence.map_err(|error| error.to_string())?], out).map(|()| true)
}

/// Reads the fences of a `.plan` or `QGC WPL` file.
pub(super) fn read_mission(text: &str, out: &mut Collector) -> ReadResult<()> {
    let document = Document::parse(out.name, text.as_bytes()).map_err(|error| match error {
        MissionError::Content { cause, .. } => cause,
        other => other.to_string(),
    })?;
    let mission = document.plan();
    if !mission.fences.is_empty() {
        add(mission.fences.clone(), out)
    } else if mission.steps.is_empty() && !mission.rally.is_empty() {
        Err("it holds rally points and no fence, so it has no zone".into())
    } else {
        let cause = "this mission has no fence, so it has no zone";
        Err(ReadFault(cause.into(), Some(Remedy::CheckMission)))
    }
}

fn add(fences: Vec<Zone>, out: &mut Collector) -> ReadResult<()> {
    out.require_geographic("a fence")?;
    fences.into_iter().try_for_each(|fence| out.add(fence, "the fence has no area"))
}

/// Latitude, then longitude. Commas are decimal where something else parts the two.
fn point(line: &str) -> Option<Coord> {
    let split = |gaps: &[char]| {
        let mut numbers = line.split(gaps).filter(|part| !part.is_empty());
        let mut next = || numbers.next()?.replace(',', ".").replace('−', "-").parse().ok();
        let at = Space::Geographic.typed(next()?, next()?);
        numbers.next().is_none().then_some(at)
    };
    split(&[' ', '\t', ';', '"', ',']).or_else(|| split(&[' ', '\t', ';', '"']))
}
