//! What a map shows beside its zones and its route. Each gives its entries in the key.

use wideberth_core::{Coord, Envelope, Outline, Point, Zone};
use wideberth_draw::{Element, MapView, Svg, colour};

use super::{Key, Sheet};
use crate::Outlook;
use crate::survey::Covered;
use crate::words::duration;

/// The most returns that are drawn to their targets.
const MOST_RETURNS: usize = 12;
/// Numbers stand at least this far apart on the page.
const NUMBERS_APART: f64 = 22.0;
const CONFLICT: &str = "#b00020";

/// Draws a survey's site and the gaps in its coverage.
pub(super) fn site(sheet: &mut Svg, map: &MapView, covered: &Covered) -> Key {
    let rings = covered.rings.iter().map(|ring| ring.iter().map(|&at| map.point(at)));
    sheet.add(Element::rings(rings).tint(colour::GREEN, 0.15).stroke(colour::GREEN, 1.5));
    let mut key = vec![(colour::GREEN, "Site")];
    let origin = map.projection.unproject(Point::default());
    let row_width = map
        .point(origin)
        .distance(map.point(map.projection.unproject(Point::new(covered.row_m, 0.0))));
    for (is_blocked, colour, name) in [
        (true, colour::PURPLE, "Left out for a zone"),
        (false, colour::ORANGE, "Left out at the edge"),
    ] {
        let gaps = covered.gaps.iter().filter(|gap| gap.1 == is_blocked);
        let rows: Vec<_> =
            gaps.map(|(ends, _)| Element::line(map.point(ends[0]), map.point(ends[1]))).collect();
        if !rows.is_empty() {
            key.push((colour, name));
            sheet.add(Element::group(rows).stroke(colour, 1.2 * row_width).opacity(0.7));
        }
    }
    key
}

pub(super) fn rings(zone: &Zone) -> impl Iterator<Item = &Vec<Coord>> {
    let polygons = zone.volumes.iter().filter_map(|volume| match &volume.outline {
        Outline::Polygon { shell, holes } => Some([shell].into_iter().chain(holes)),
        Outline::Circle { .. } => None,
    });
    polygons.flatten()
}

/// Draws the contingency volume and the ground risk buffer. The flight geography is the route itself.
pub(super) fn volumes(sheet: &mut Svg, map: &MapView, volumes: &[Zone]) -> Key {
    let key = [(colour::GREEN, "Contingency volume"), (colour::SKY, "Ground risk buffer")];
    for (zone, (ink, _)) in volumes.iter().skip(1).zip(key).rev() {
        let rings = rings(zone).map(|ring| ring.iter().map(|&at| map.point(at)));
        sheet.add(Element::rings(rings).tint(ink, 0.2).stroke(ink, 0.8));
    }
    key.into_iter().take(volumes.len().saturating_sub(1)).collect()
}

/// Marks the stretches whose return is in conflict, each with the return from its beginning.
pub(super) fn returns(
    sheet: &mut Svg,
    map: &MapView,
    envelope: &Envelope,
    outlook: &Outlook,
) -> Key {
    for [from_m, to_m] in outlook.stretches_m() {
        let line = map.geodesics(envelope.space, &envelope.stretch(from_m, to_m));
        sheet.add(Element::polyline(line).stroke(colour::YELLOW, 10.0));
    }
    for it in outlook.returns.iter().filter(|_| outlook.returns.len() <= MOST_RETURNS) {
        let line =
            Element::polyline(map.geodesics(envelope.space, &[it.at.coord(), it.target.coord()]));
        sheet.add(
            line.stroke(colour::INK, 0.8).set("stroke-dasharray", "1 4").tooltip(&it.to_string()),
        );
    }
    Vec::from_iter(
        (!outlook.returns.is_empty())
            .then_some((colour::YELLOW, "A return from here is in conflict")),
    )
}

/// Draws the holds, rally points, conflicts and ends of a flight through `stops`.
pub(super) fn places(sheet: &mut Svg, map: &MapView, shown: &Sheet, stops: &[Coord]) -> Key {
    let dot = |at: Point, ink: &str| Element::circle(at, 6.0).fill(ink).stroke(colour::PAPER, 2.0);
    for hold in shown.holds {
        let at = map.point(hold.at.coord());
        sheet.extend([
            dot(at, colour::ORANGE),
            Element::label(at + Point::new(0.0, 22.0), &format!("Hold {}", duration(hold.seconds))),
        ]);
    }
    let (start, goal) = (map.point(stops[0]), map.point(stops[stops.len() - 1]));
    let mut numbered = vec![start, goal];
    for leg in shown.envelope.route().filter(|_| shown.is_chart) {
        let at = map.point(leg.to.at);
        if numbered.iter().all(|other| other.distance(at) > NUMBERS_APART) {
            sheet.add(
                Element::label(
                    at + Point::new(0.0, 15.0),
                    &shown.plan.item(leg.to_step).to_string(),
                )
                .size(10.0),
            );
            numbered.push(at);
        }
    }
    for (at, name) in if start == goal {
        vec![(start, "Start and goal")]
    } else {
        vec![(start, "Start"), (goal, "Goal")]
    } {
        sheet.extend([
            dot(at, colour::INK),
            Element::label(at - Point::new(0.0, 12.0), name).bold(),
        ]);
    }
    for (number, at) in (1..).zip(shown.plan.rally.iter().map(|fix| map.point(fix.at))) {
        sheet.extend([
            dot(at, colour::GREEN),
            Element::label(at + Point::new(0.0, 20.0), &format!("Rally {number}")).bold(),
        ]);
    }
    sheet.extend(
        shown
            .conflicts
            .iter()
            .map(|it| dot(map.point(it.at.coord()), CONFLICT).tooltip(&it.message)),
    );
    Vec::from_iter((!shown.conflicts.is_empty()).then_some((CONFLICT, "Conflict")))
}
