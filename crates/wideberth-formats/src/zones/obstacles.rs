//! Outlines for points and open lines, such as masts and power lines.

use std::f64::consts::SQRT_2;

use wideberth_core::{Coord, Outline, Restriction, Space};

use super::collector::Collector;
use super::{ReadResult, coordinates};

/// How far a point or a line reaches if its record does not say, in metres.
const LEAST_BUFFER_M: f64 = 1.0;
/// A strip any wider would not be a rectangle on the earth, in metres.
const WIDEST_BUFFER_M: f64 = 500_000.0;

/// Why a record without outlines is skipped.
pub(super) const NO_AREA: &str = "it has no shape that can block";

/// `None` if a record claims no radius or buffer, `Some(None)` if it does and that cannot be read.
pub(super) type Buffer = Option<Option<f64>>;

/// The outlines round a record's points and open lines. Nothing can stay inside one without a
/// buffer, so an inclusion area does without those.
pub(super) fn of_record(
    traces: &[Vec<Coord>],
    buffer: Buffer,
    restriction: Restriction,
    out: &mut Collector,
) -> ReadResult<Vec<Outline>> {
    let mut outlines = Vec::new();
    for trace in traces {
        if out.options.keeps_lines && (trace.len() > 1 || buffer.is_none()) {
            out.keep_line(trace);
            continue;
        }
        let may_be_bare = restriction != Restriction::Inclusion
            && !(out.options.ignore_points && trace.len() == 1);
        if may_be_bare || buffer.is_some_and(|it| it != Some(0.0)) {
            outlines.extend(along(trace, buffer, out)?);
        }
    }
    Ok(outlines)
}

/// A circle round a lone point, or a rectangle for each piece of a line.
pub(super) fn along(
    trace: &[Coord],
    buffer: Buffer,
    out: &mut Collector,
) -> ReadResult<Vec<Outline>> {
    let buffer_m = buffer.filter(|it| *it != Some(0.0)).unwrap_or(Some(LEAST_BUFFER_M));
    if let [centre] = *trace {
        out.reserve_part()?;
        return Ok(vec![coordinates::circle(centre, buffer_m)?]);
    }
    let buffer_m = buffer_m.filter(|metres| (0.0..=WIDEST_BUFFER_M).contains(metres));
    let buffer_m = buffer_m.ok_or("a line's buffer is not a length from 0 to 500 km")?;
    trace.iter().skip(1).try_for_each(|_| out.reserve_part())?;
    Ok(trace.array_windows().map(|&[a, b]| strip(out.space, a, b, buffer_m)).collect())
}

/// The rectangle that covers all within `half_width_m` of the line from `a` to `b`.
fn strip(space: Space, a: Coord, b: Coord, half_width_m: f64) -> Outline {
    let onward = space.bearing(a, b);
    let back = if a == b { onward + 180.0 } else { space.bearing(b, a) };
    let corners = [(a, onward + 135.0), (a, onward - 135.0), (b, back + 135.0), (b, back - 135.0)];
    let shell = corners.map(|(end, bearing)| space.travel(end, bearing, half_width_m * SQRT_2));
    Outline::Polygon { shell: shell.into(), holes: Vec::new() }
}
