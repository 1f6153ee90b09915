//! The map of a plan: zones, margins, route, scale bar and key, and the heights below it.

mod profile;

use wideberth_core::{Airspace, Coord, Gnomonic, PartId, Point, Standing};
use wideberth_draw::{Anchor, Element, MapView, Svg, Viewport, ZoneStyle, colour};

pub use profile::{Sample, profile};

use crate::survey::Covered;
use crate::words::{describe_part, duration, metres};
use crate::{Plan, Problem};

const PAGE: [f64; 2] = [960.0, 620.0];
const PROFILE_HEIGHT: f64 = 240.0;

/// What `part` means to the flights of `problem`.
pub fn zone_style(problem: &Problem, part: PartId) -> ZoneStyle {
    match problem.checker().standing(part) {
        Standing::Open => ZoneStyle::Open,
        Standing::Costly => ZoneStyle::Costly,
        Standing::Forbidden if problem.airspace().is_inclusion(part) => ZoneStyle::Inclusion,
        Standing::Forbidden if problem.obstacles().blocks(part) => ZoneStyle::Blocking,
        Standing::Forbidden => ZoneStyle::Passable,
    }
}

/// The SVG picture of `plan`, which `problem` made.
pub fn of_plan(problem: &Problem, plan: &Plan) -> String {
    let (problem, route, summary) =
        (&*problem.as_flown(plan), plan.flight.envelope(), &plan.summary);
    let stops: Vec<Coord> = route.route_points().iter().map(|point| point.at).collect();
    let (airspace, margins) = (problem.airspace(), problem.checker().margins());
    let site = plan.covered.iter().flat_map(|covered| covered.rings.iter().flatten().copied());
    let map = view_about(
        airspace,
        &stops.iter().copied().chain(site).collect::<Vec<_>>(),
        problem.rules().margin_m,
    );
    let heights = profile::chart(problem, route, &summary.holds)
        .map(|chart| chart.size(PAGE[0], PROFILE_HEIGHT));
    let page_height = PAGE[1] + if heights.is_some() { PROFILE_HEIGHT } else { 0.0 };

    let mut sheet = Svg::new(PAGE[0], PAGE[1], "Map");
    let mut key = vec![(colour::BLUE, "Route")];
    let (style, tooltip) = (|part| zone_style(problem, part), |part| describe_part(airspace, part));
    key.extend(map.draw_zones(&mut sheet, airspace, margins, style, tooltip));
    if let Some(covered) = &plan.covered {
        key.extend(draw_site(&mut sheet, &map, covered));
    }
    let line = map.geodesics(route.space, &stops);
    let (start, goal) = (line[0], line[line.len() - 1]);
    sheet.add(Element::line(start, goal).stroke(colour::GREY, 1.0).dashed());
    // A survey's lines lie close together.
    let width = if plan.covered.is_some() { 1.4 } else { 2.5 };
    sheet.add(
        Element::polyline(line.iter().copied()).stroke(colour::PAPER, 1.8 * width).opacity(0.7),
    );
    sheet.add(Element::polyline(line).stroke(colour::BLUE, width));
    sheet.extend(stops.iter().filter(|_| plan.covered.is_none()).map(|&at| {
        Element::circle(map.point(at), 2.0).fill(colour::PAPER).stroke(colour::BLUE, 1.2)
    }));
    for hold in &summary.holds {
        let at = map.point(hold.at.coord());
        sheet.add(Element::circle(at, 6.0).fill(colour::ORANGE).stroke(colour::PAPER, 2.0));
        sheet.add(Element::label(
            at + Point::new(0.0, 22.0),
            &format!("Hold {}", duration(hold.seconds)),
        ));
    }
    let ends = if start == goal {
        vec![(start, "Start and goal")]
    } else {
        vec![(start, "Start"), (goal, "Goal")]
    };
    for (at, name) in ends {
        sheet.add(Element::circle(at, 6.0).fill(colour::INK).stroke(colour::PAPER, 2.0));
        sheet.add(Element::label(at - Point::new(0.0, 12.0), name).bold());
    }
    let kept = match (margins.narrowest_m(), margins.widest_m()) {
        (least_m, most_m) if least_m < most_m => format!("margins {least_m} to {most_m} m"),
        (margin_m, _) => format!("margin {margin_m} m"),
    };
    let figures = format!(
        "{} · {} · {} waypoints · {kept}",
        metres(summary.length_m),
        duration(summary.duration_s),
        stops.len(),
    );
    sheet.add(
        Element::label(Point::new(PAGE[0] - 14.0, PAGE[1] - 16.0), &figures)
            .anchor(Anchor::End)
            .size(14.0)
            .bold(),
    );
    sheet.key(Point::new(12.0, 12.0), &key);
    sheet.scale_bar(&map.view, "m");

    let mut svg = Svg::new(PAGE[0], page_height, &format!("Route: {figures}"));
    svg.inset(Point::default(), &sheet);
    if let Some(chart) = heights {
        svg.inset(Point::new(0.0, PAGE[1]), &chart.picture());
    }
    svg.finish()
}

/// Draws a survey's site and the gaps in its coverage, and gives their entries in the key.
fn draw_site(
    sheet: &mut Svg,
    map: &MapView,
    covered: &Covered,
) -> Vec<(&'static str, &'static str)> {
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

/// The view of all `positions`.
fn view_about(airspace: &Airspace, positions: &[Coord], margin_m: f64) -> MapView {
    let rough = Gnomonic::new(airspace.space(), positions[0]);
    let (low, high) = Point::extent(positions.iter().map(|&at| rough.project(at)));
    let centre = rough.unproject(low.lerp(high, 0.5));
    let projection = Gnomonic::new(airspace.space(), centre);
    let least = Point::new(1.0, 1.0) * (2.0 * margin_m + 1.0);
    let surroundings = [least, -least].map(|offset| projection.project(centre) + offset);
    let points = positions.iter().map(|&at| projection.project(at)).chain(surroundings);
    MapView { projection, view: Viewport::fit(points, PAGE, 110.0), size: PAGE }
}
