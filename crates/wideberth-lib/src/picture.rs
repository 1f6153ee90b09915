//! The map of a flight: zones, margins, route, scale bar and key, and the heights below it.

mod marks;
mod profile;

use wideberth_core::{
    Airspace, Coord, Envelope, FlightPlan, Gnomonic, PartId, Point, Standing, Zone,
};
use wideberth_draw::{Anchor, Element, MapView, Svg, Viewport, ZoneStyle, colour};

pub use profile::{Sample, profile};

use crate::survey::Covered;
use crate::words::{describe_part, duration, metres};
use crate::{Conflict, Hold, Plan, Problem, Remarks};

const PAGE: [f64; 2] = [960.0, 620.0];
const PROFILE_HEIGHT: f64 = 240.0;

/// A colour, and what it means.
type Key = Vec<(&'static str, &'static str)>;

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
    let sheet = Sheet::new(plan.flight.plan(), plan.flight.envelope(), &plan.summary.remarks);
    Sheet { holds: &plan.summary.holds, covered: plan.covered.as_deref(), ..sheet }
        .svg(&problem.as_flown(plan))
}

/// All that one picture shows.
pub(crate) struct Sheet<'a> {
    pub plan: &'a FlightPlan,
    pub envelope: &'a Envelope,
    pub remarks: &'a Remarks,
    pub holds: &'a [Hold],
    pub covered: Option<&'a Covered>,
    /// The route before its repair.
    pub before: &'a [Coord],
    /// Its operational volumes, the smallest first.
    pub volumes: &'a [Zone],
    pub conflicts: &'a [Conflict],
    /// Whether it is to be flown by, and so has coordinates and the items' numbers.
    pub is_chart: bool,
}

impl<'a> Sheet<'a> {
    pub fn new(plan: &'a FlightPlan, envelope: &'a Envelope, remarks: &'a Remarks) -> Self {
        Self {
            plan,
            envelope,
            remarks,
            holds: &[],
            covered: None,
            before: &[],
            volumes: &[],
            conflicts: &[],
            is_chart: false,
        }
    }

    /// The map above the profile.
    pub fn svg(&self, problem: &Problem) -> String {
        let heights = self.profile(problem);
        let page_height = PAGE[1] + if heights.is_some() { PROFILE_HEIGHT } else { 0.0 };
        let mut svg = Svg::new(PAGE[0], page_height, &format!("Route: {}", self.figures(problem)));
        svg.inset(Point::default(), &self.map(problem));
        heights.iter().for_each(|chart| svg.inset(Point::new(0.0, PAGE[1]), chart));
        svg.finish()
    }

    pub fn profile(&self, problem: &Problem) -> Option<Svg> {
        let chart = profile::chart(problem, self.envelope, self.holds, self.is_chart)?;
        Some(chart.size(PAGE[0], PROFILE_HEIGHT).picture())
    }

    pub fn map(&self, problem: &Problem) -> Svg {
        let (airspace, mut sheet) = (problem.airspace(), Svg::new(PAGE[0], PAGE[1], "Map"));
        let stops: Vec<Coord> = self.envelope.route_points().iter().map(|point| point.at).collect();
        if stops.is_empty() {
            return sheet;
        }
        let site = self.covered.iter().flat_map(|covered| covered.rings.iter().flatten());
        let volumes = self.volumes.iter().flat_map(marks::rings).flatten();
        let shown = stops
            .iter()
            .chain(site)
            .chain(self.before)
            .chain(volumes)
            .chain(self.plan.rally.iter().map(|fix| &fix.at));
        let map =
            view_about(airspace, &shown.copied().collect::<Vec<_>>(), problem.rules().margin_m);
        let mut key = vec![(colour::BLUE, "Route")];
        let (style, tooltip) =
            (|part| zone_style(problem, part), |part| describe_part(airspace, part));
        key.extend(map.draw_zones(
            &mut sheet,
            airspace,
            problem.checker().margins(),
            style,
            tooltip,
        ));
        if self.is_chart {
            map.draw_graticule(&mut sheet);
        }
        key.extend(self.covered.iter().flat_map(|covered| marks::site(&mut sheet, &map, covered)));
        key.extend(marks::volumes(&mut sheet, &map, self.volumes));
        key.extend(marks::returns(&mut sheet, &map, self.envelope, &self.remarks.outlook));
        key.extend(self.draw_route(&mut sheet, &map, &stops));
        key.extend(marks::places(&mut sheet, &map, self, &stops));
        let figures =
            Element::label(Point::new(PAGE[0] - 14.0, PAGE[1] - 16.0), &self.figures(problem));
        sheet.add(figures.anchor(Anchor::End).size(14.0).bold());
        sheet.key(Point::new(12.0, if self.is_chart { 24.0 } else { 12.0 }), &key);
        sheet.scale_bar(&map.view, "m");
        sheet
    }

    fn draw_route(&self, sheet: &mut Svg, map: &MapView, stops: &[Coord]) -> Key {
        let line = map.geodesics(self.envelope.space, stops);
        let other = match self.before {
            [] => Element::line(line[0], line[line.len() - 1]),
            before => Element::polyline(map.geodesics(self.envelope.space, before)),
        };
        let ink = if self.before.is_empty() { colour::GREY } else { colour::INK };
        sheet.add(other.stroke(ink, 1.0).dashed());
        // A survey's lines lie close together.
        let is_dense = self.covered.is_some() || !self.before.is_empty() && stops.len() > 30;
        let width = if is_dense { 1.4 } else { 2.5 };
        sheet.add(
            Element::polyline(line.iter().copied()).stroke(colour::PAPER, 1.8 * width).opacity(0.7),
        );
        sheet.add(Element::polyline(line).stroke(colour::BLUE, width));
        let dot =
            |&at| Element::circle(map.point(at), 2.0).fill(colour::PAPER).stroke(colour::BLUE, 1.2);
        sheet.extend(stops.iter().filter(|_| !is_dense).map(dot));
        Vec::from_iter((!self.before.is_empty()).then_some((ink, "Before the repair")))
    }

    fn figures(&self, problem: &Problem) -> String {
        let (margins, points) = (problem.checker().margins(), self.envelope.route_points());
        let kept = match (margins.narrowest_m(), margins.widest_m()) {
            (least_m, most_m) if least_m < most_m => format!("margins {least_m} to {most_m} m"),
            (margin_m, _) => format!("margin {margin_m} m"),
        };
        let seconds = points.last().map_or(0.0, |last| last.time_s)
            + self.holds.iter().map(|hold| hold.seconds).sum::<f64>();
        let time = if self.is_chart { String::new() } else { format!(" · {}", duration(seconds)) };
        format!("{}{time} · {} waypoints · {kept}", metres(self.envelope.length_m()), points.len())
    }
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
