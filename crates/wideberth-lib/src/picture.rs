//! The map of a plan: zones, margins, route, scale bar and key, and the heights below it.

mod outline;
mod profile;

use wideberth_core::{Airspace, Coord, Ecef, Gnomonic, PartId, Point, Standing};
use wideberth_draw::{Anchor, Shape, Svg, Viewport, colour};

pub use profile::{Sample, profile};

use crate::words::{describe_part, duration, metres};
use crate::{Plan, Problem};

const PAGE: [f64; 2] = [960.0, 620.0];
const PROFILE_HEIGHT: f64 = 240.0;
const MARGIN_COLOUR: &str = "#f8dcc3";
/// The most zones that get their name on the map.
const LABELS: usize = 12;

/// How a zone is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// It has no restriction, or is allowed.
    Open,
    /// It may be crossed at a cost.
    Costly,
    /// It forbids only some heights or times.
    Passable,
    /// The flight stays inside it.
    Inclusion,
    /// It is in the way of every flight.
    Blocking,
}

impl Look {
    /// What `part` means to the flights of `problem`.
    pub fn of(problem: &Problem, part: PartId) -> Self {
        match problem.checker().standing(part) {
            Standing::Open => Self::Open,
            Standing::Costly => Self::Costly,
            Standing::Forbidden if problem.airspace().is_inclusion(part) => Self::Inclusion,
            Standing::Forbidden if problem.obstacles().blocks(part) => Self::Blocking,
            Standing::Forbidden => Self::Passable,
        }
    }

    fn key(self) -> (&'static str, &'static str) {
        match self {
            Self::Open => (colour::GREY, "No restriction, or allowed"),
            Self::Costly => (colour::ORANGE, "Caution"),
            Self::Passable => (colour::PURPLE, "Keep out, at some heights or times"),
            Self::Inclusion => (colour::GREEN, "Stay inside"),
            Self::Blocking => (colour::RED, "Keep out"),
        }
    }
}

/// A page with the frame and view that put positions on it.
struct Map<'a> {
    airspace: &'a Airspace,
    centre: Coord,
    frame: Gnomonic,
    view: Viewport,
}

/// The SVG picture of `plan`, which `problem` made.
pub fn of_plan(problem: &Problem, plan: &Plan) -> String {
    let (route, summary) = (plan.flight.envelope(), &plan.summary);
    let stops: Vec<Coord> = route.route_points().iter().map(|point| point.at).collect();
    let map = Map::about(problem.airspace(), &stops, problem.rules().margin_m);
    let heights = profile::chart(problem, route).map(|chart| chart.size(PAGE[0], PROFILE_HEIGHT));
    let page_height = PAGE[1] + if heights.is_some() { PROFILE_HEIGHT } else { 0.0 };

    let mut sheet = Svg::new(PAGE[0], PAGE[1], "Map");
    let mut key = vec![(colour::BLUE, "Route")];
    key.extend(map.draw_zones(&mut sheet, problem));
    let line: Vec<Point> = outline::geodesics(route.space, &stops).map(|at| map.page(at)).collect();
    let (start, goal) = (line[0], line[line.len() - 1]);
    sheet.add(Shape::line(start, goal).stroke(colour::GREY, 1.0).dashed());
    sheet.add(Shape::polyline(line.iter().copied()).stroke(colour::PAPER, 4.5).opacity(0.7));
    sheet.add(Shape::polyline(line).stroke(colour::BLUE, 2.5));
    sheet.extend(
        stops.iter().map(|&at| {
            Shape::circle(map.page(at), 2.0).fill(colour::PAPER).stroke(colour::BLUE, 1.2)
        }),
    );
    let ends = if start == goal {
        vec![(start, "Start and goal")]
    } else {
        vec![(start, "Start"), (goal, "Goal")]
    };
    for (at, name) in ends {
        sheet.add(Shape::circle(at, 6.0).fill(colour::INK).stroke(colour::PAPER, 2.0));
        sheet.add(haloed(at - Point::new(0.0, 12.0), name).bold());
    }
    let figures = format!(
        "{} · {} · {} waypoints · margin {} m",
        metres(summary.length_m),
        duration(summary.duration_s),
        stops.len(),
        summary.margin_m
    );
    sheet.add(
        haloed(Point::new(PAGE[0] - 14.0, PAGE[1] - 16.0), &figures)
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

impl<'a> Map<'a> {
    fn about(airspace: &'a Airspace, positions: &[Coord], margin_m: f64) -> Self {
        let rough = Gnomonic::new(airspace.space(), positions[0]);
        let (low, high) = Point::extent(positions.iter().map(|&at| rough.project(at)));
        let centre = rough.unproject(low.lerp(high, 0.5));
        let frame = Gnomonic::new(airspace.space(), centre);
        let least = Point::new(1.0, 1.0) * (2.0 * margin_m + 1.0);
        let surroundings = [least, -least].map(|offset| frame.project(centre) + offset);
        let points = positions.iter().map(|&at| frame.project(at)).chain(surroundings);
        Self { airspace, centre, frame, view: Viewport::fit(points, PAGE, 110.0) }
    }

    fn page(&self, at: Coord) -> Point {
        self.view.point(self.frame.project(at))
    }

    /// Draws the zones in view, and returns the key to them.
    fn draw_zones(&self, svg: &mut Svg, problem: &Problem) -> Vec<(&'static str, &'static str)> {
        let (airspace, margin_m) = (self.airspace, problem.rules().margin_m);
        let reach_m =
            self.view.world(Point::default()).distance(self.frame.project(self.centre)) + margin_m;
        let spot = Ecef::of(airspace.space(), self.centre);
        let mut zones: Vec<(Look, PartId, Vec<Vec<Point>>)> = Vec::new();
        airspace.each_near(
            |ball| ball.nears(spot, reach_m),
            |part| {
                let look = Look::of(problem, part);
                let rings = outline::rings(airspace, part, self.centre);
                let rings: Vec<Vec<Point>> = rings.iter().map(|ring| self.thinned(ring)).collect();
                if touches_page(&rings[0], self.view.length(margin_m)) {
                    zones.push((look, part, rings));
                }
            },
        );
        zones.sort_by_key(|zone| (zone.0, zone.1));
        let shape =
            |rings: &[Vec<Point>]| Shape::rings(rings.iter().map(|ring| ring.iter().copied()));
        // A stroke twice the margin wide, with round joins, covers exactly the margin.
        let walled = zones.iter().filter(|zone| zone.0 >= Look::Inclusion && margin_m > 0.0);
        let margins = Shape::group(walled.map(|zone| shape(&zone.2)));
        svg.add(
            margins
                .stroke(MARGIN_COLOUR, self.view.length(2.0 * margin_m))
                .set("stroke-linejoin", "round"),
        );
        for (look, part, rings) in &zones {
            let ink = look.key().0;
            let area = match look {
                Look::Inclusion => shape(rings).stroke(ink, 2.0),
                Look::Blocking => shape(rings).fill("#f0b78e").stroke(ink, 0.8).opacity(0.9),
                _ => shape(rings).tint(ink, 0.14).stroke(ink, 0.8).dashed(),
            };
            svg.add(area.tooltip(&describe_part(airspace, *part)));
        }
        self.draw_names(svg, &zones);
        let mut key: Vec<_> = zones.iter().rev().map(|zone| zone.0.key()).collect();
        key.dedup();
        key.insert(key.len().min(1), (MARGIN_COLOUR, "Margin"));
        key
    }

    /// Names the largest zones whose middles are on the page, where the names do not collide.
    fn draw_names(&self, svg: &mut Svg, zones: &[(Look, PartId, Vec<Vec<Point>>)]) {
        let mut boxes: Vec<_> =
            zones.iter().map(|zone| (Point::extent(zone.2[0].iter().copied()), zone.1)).collect();
        boxes.sort_by(|(a, _), (b, _)| b.0.distance(b.1).total_cmp(&a.0.distance(a.1)));
        let mut placed: Vec<Point> = Vec::new();
        for ((low, high), part) in boxes {
            let (middle, zone) = (low.lerp(high, 0.5), self.airspace.zone(part));
            let on_page = (70.0..PAGE[0] - 70.0).contains(&middle.x)
                && (20.0..PAGE[1] - 40.0).contains(&middle.y);
            let free = placed
                .iter()
                .all(|at| (at.x - middle.x).abs() > 150.0 || (at.y - middle.y).abs() > 18.0);
            if on_page
                && free
                && low.distance(high) > 45.0
                && placed.len() < LABELS
                && !zone.name.is_empty()
            {
                svg.add(haloed(middle, &zone.name.chars().take(28).collect::<String>()).size(11.0));
                placed.push(middle);
            }
        }
    }

    /// `ring` on the page, without the points that are too close together to see.
    fn thinned(&self, ring: &[Coord]) -> Vec<Point> {
        let mut points: Vec<Point> = ring.iter().map(|&at| self.page(at)).collect();
        points.dedup_by(|next, last| next.distance(*last) < 0.2);
        points
    }
}

fn touches_page(ring: &[Point], spare: f64) -> bool {
    let (low, high) = Point::extent(ring.iter().copied());
    high.x > -spare && high.y > -spare && low.x < PAGE[0] + spare && low.y < PAGE[1] + spare
}

/// Centred text that stays legible over anything.
fn haloed(at: Point, text: &str) -> Shape {
    Shape::text(at, text)
        .anchor(Anchor::Middle)
        .stroke(colour::PAPER, 3.0)
        .set("paint-order", "stroke")
}
