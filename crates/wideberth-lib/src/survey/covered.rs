//! How much of a site the lines that are flown cover, and what keeps them from the rest.

use std::collections::BTreeMap;

use serde::Serialize;
use wideberth_core::{Airspace, Checker, Coord, Outline, Point, Restriction, Space, Zone};

use super::lines::Line;
use super::site::FlatSite;

/// The site is measured along about this many rows.
const ROWS: f64 = 600.0;
/// The rows run in no direction that a site or its lines are likely to have, in radians.
const ROW_ANGLE: f64 = 0.5432;
/// What rounding may leave between the swaths of two lines, in metres.
const SEAM_M: f64 = 0.02;

/// A site and the gaps in its coverage, for drawing.
#[derive(Clone, Debug, Default)]
pub struct Covered {
    /// The site's shells and holes.
    pub rings: Vec<Vec<Coord>>,
    /// The rows of ground that no line covers, each with whether a zone is the cause.
    pub gaps: Vec<([Coord; 2], bool)>,
    /// The width of a row, in metres.
    pub row_m: f64,
}

/// Ground that no line covers.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Uncovered {
    /// The identifier of the zone that keeps the lines from it. Without one, the edge of the area does.
    pub zone: Option<String>,
    /// How much.
    pub area_m2: f64,
}

/// The site's area, what of it lies more than `reach_m` from all `lines`, largest first, and its drawing.
pub(super) fn measure(
    site: &FlatSite,
    lines: &[&Line],
    reach_m: f64,
    checker: &Checker,
) -> (f64, Vec<Uncovered>, Covered) {
    let (projection, direction) = (site.projection, Point::from_angle(ROW_ANGLE));
    let leg = |ends: &[Coord; 2]| {
        let shell = ends.map(|end| projection.project(end).into()).into();
        Zone::new("", Restriction::Prohibited, Outline::Polygon { shell, holes: Vec::new() })
    };
    let legs = Airspace::new(
        Space::Planar,
        lines.iter().flat_map(|line| line.array_windows()).map(leg).collect(),
    );
    let (low, high) = site.region.extent();
    let row_m = low.distance(high) / ROWS;
    let (rows, first_m) = site.region.chords(direction, row_m / 2.0, row_m);
    let rings =
        site.region.rings().map(|ring| ring.iter().map(|&it| projection.unproject(it)).collect());
    let mut covered = Covered { rings: rings.collect(), gaps: Vec::new(), row_m };
    let (mut area_m2, mut lost_m2) = (0.0, BTreeMap::<Option<String>, f64>::new());
    for (row, chord) in
        rows.iter().enumerate().flat_map(|(row, chords)| chords.iter().map(move |it| (row, it)))
    {
        let [from, to] = chord
            .map(|along_m| direction * along_m + direction.left() * (first_m + row_m * row as f64));
        let chord_m2 = from.distance(to) * row_m;
        area_m2 += chord_m2;
        let spans = legs
            .iter()
            .flat_map(|legs| legs.spans(from.into(), to.into(), reach_m + SEAM_M, |_| true));
        let mut spans: Vec<[f64; 2]> =
            spans.map(|span| [span.from, span.to]).chain([[1.0; 2]]).collect();
        spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut reached = 0.0;
        for [start, end] in spans {
            if start > reached {
                let ends = [reached, start].map(|share| projection.unproject(from.lerp(to, share)));
                let zone = culprit(checker, ends, reach_m);
                covered.gaps.push((ends, zone.is_some()));
                *lost_m2.entry(zone).or_default() += (start - reached) * chord_m2;
            }
            reached = end.max(reached);
        }
    }
    let mut uncovered: Vec<_> =
        lost_m2.into_iter().map(|(zone, area_m2)| Uncovered { zone, area_m2 }).collect();
    uncovered.sort_by(|a, b| b.area_m2.total_cmp(&a.area_m2));
    (area_m2, uncovered, covered)
}

/// The forbidden zone that lies along the most of the gap between `ends`, give or take `reach_m`.
fn culprit(checker: &Checker, [from, to]: [Coord; 2], reach_m: f64) -> Option<String> {
    let (airspace, rules) = (checker.airspace(), checker.rules());
    let room_m = if rules.vehicle.has_wings() {
        wideberth_core::envelope::Turning::of(rules).about_m()
    } else {
        0.0
    };
    let spans = airspace
        .spans(from, to, checker.margins().widened(reach_m + room_m), |part| checker.forbids(part));
    // Airspace high above the whole site is no cause, so the smallest zone wins a tie.
    let rank = |span: &wideberth_core::Span| {
        (span.to.min(1.0) - span.from.max(0.0), -airspace.ball(span.part).radius)
    };
    let widest = spans
        .iter()
        .max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal))?;
    Some(airspace.zone(widest.part).id.clone())
}
