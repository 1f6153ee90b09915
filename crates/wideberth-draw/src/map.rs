//! Zones and routes on a page.

use wideberth_core::{Airspace, Coord, Ecef, Gnomonic, Margins, PartId, Point, Space};

use crate::{Element, Svg, Viewport, axis, colour, number, outline};

const MARGIN_COLOUR: &str = "#f8dcc3";

/// The most zones that get their name on the map.
const LABELS: usize = 12;

/// How a zone is drawn. Later styles cover earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ZoneStyle {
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

impl ZoneStyle {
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

/// A part of a zone, with its rings on the page.
struct DrawnPart {
    style: ZoneStyle,
    part: PartId,
    rings: Vec<Vec<Point>>,
}

/// What puts positions on a page.
#[derive(Clone, Copy, Debug)]
pub struct MapView {
    /// From positions to the plane.
    pub projection: Gnomonic,
    /// From the plane to the page.
    pub view: Viewport,
    /// The page's width and height.
    pub size: [f64; 2],
}

impl MapView {
    /// Where a position lies on the page.
    pub fn point(&self, at: Coord) -> Point {
        self.view.point(self.projection.project(at))
    }

    /// The geodesics through `waypoints`, on the page.
    pub fn geodesics(&self, space: Space, waypoints: &[Coord]) -> Vec<Point> {
        outline::geodesics(space, waypoints).map(|at| self.point(at)).collect()
    }

    /// Draws the zones in view with their margins and names, and returns the key to them.
    pub fn draw_zones(
        &self,
        svg: &mut Svg,
        airspace: &Airspace,
        margins: &Margins,
        style: impl Fn(PartId) -> ZoneStyle,
        tooltip: impl Fn(PartId) -> String,
    ) -> Vec<(&'static str, &'static str)> {
        let middle = self.view.world(Point::new(self.size[0], self.size[1]) / 2.0);
        let reach_m = self.view.world(Point::default()).distance(middle) + margins.widest_m();
        let centre = self.projection.unproject(middle);
        let ecef = Ecef::of(airspace.space(), centre);
        let mut parts = Vec::new();
        let add = |part| {
            let rings = outline::rings(airspace, part, centre);
            let rings: Vec<_> = rings.iter().map(|ring| self.thinned(ring)).collect();
            if self.touches_page(&rings[0], self.view.length(margins.of(part))) {
                parts.push(DrawnPart { style: style(part), part, rings });
            }
        };
        airspace.each_near(|ball| ball.nears(ecef, reach_m), add);
        parts.sort_by_key(|drawn| (drawn.style, drawn.part));

        let area = |drawn: &DrawnPart| Element::rings(drawn.rings.clone());
        // A stroke twice the margin wide, with round joins, covers exactly the margin.
        let margin_m = |drawn: &&DrawnPart| margins.of(drawn.part);
        let mut walled: Vec<_> =
            parts.iter().filter(|it| it.style >= ZoneStyle::Inclusion).collect();
        walled.retain(|drawn| margin_m(drawn) > 0.0);
        walled.sort_by(|a, b| margin_m(a).total_cmp(&margin_m(b)));
        for alike in walled.chunk_by(|a, b| margin_m(a) == margin_m(b)) {
            let width = self.view.length(2.0 * margin_m(&alike[0]));
            let group =
                Element::group(alike.iter().copied().map(area)).stroke(MARGIN_COLOUR, width);
            svg.add(group.set("stroke-linejoin", "round"));
        }
        for drawn in &parts {
            let ink = drawn.style.key().0;
            let painted = match drawn.style {
                ZoneStyle::Inclusion => area(drawn).stroke(ink, 2.0),
                ZoneStyle::Blocking => area(drawn).fill("#f0b78e").stroke(ink, 0.8).opacity(0.9),
                _ => area(drawn).tint(ink, 0.14).stroke(ink, 0.8).dashed(),
            };
            svg.add(painted.tooltip(&tooltip(drawn.part)));
        }
        self.draw_names(svg, airspace, &parts);
        let mut key: Vec<_> = parts.iter().rev().map(|drawn| drawn.style.key()).collect();
        key.dedup();
        key.insert(key.len().min(1), (MARGIN_COLOUR, "Margin"));
        key
    }

    /// Draws meridians and parallels at round degrees, and names them at the top and on the right.
    pub fn draw_graticule(&self, svg: &mut Svg) {
        const STEPS: u32 = 16;
        let [width, height] = self.size;
        let position =
            |x: f64, y: f64| self.projection.unproject(self.view.world(Point::new(x, y))).point();
        let middle = position(width / 2.0, height / 2.0);
        let unwrapped = |at: Point| {
            Point::new(middle.x + (at.x - middle.x + 540.0).rem_euclid(360.0) - 180.0, at.y)
        };
        let corners = [(0.0, 0.0), (width, 0.0), (0.0, height), (width, height)];
        let (low, high) = Point::extent(corners.map(|(x, y)| unwrapped(position(x, y))));
        for (is_meridian, least, most) in [(true, low.x, high.x), (false, low.y, high.y)] {
            let step = axis::round_step((most - least) / 5.0);
            for degrees in ((least / step).ceil() as i64..=(most / step).floor() as i64)
                .map(|it| it as f64 * step)
            {
                let along = (0..=STEPS).map(|it| low.lerp(high, f64::from(it) / f64::from(STEPS)));
                let line: Vec<Point> = along
                    .map(|at| {
                        self.point(if is_meridian {
                            Coord::new(degrees, at.y)
                        } else {
                            Coord::new(at.x, degrees)
                        })
                    })
                    .collect();
                let (end, shown) =
                    (line[STEPS as usize], (degrees + 180.0).rem_euclid(360.0) - 180.0);
                let (at, sides) = if is_meridian {
                    (Point::new(end.x, 14.0), ["E", "W"])
                } else {
                    (Point::new(width - 34.0, end.y - 4.0), ["N", "S"])
                };
                svg.add(Element::polyline(line).stroke(colour::GREY, 0.5).opacity(0.6));
                svg.add(
                    Element::label(
                        at,
                        &format!("{}°{}", number(shown.abs(), 6), sides[usize::from(shown < 0.0)]),
                    )
                    .size(11.0),
                );
            }
        }
        svg.add(
            Element::rect(Point::new(0.5, 0.5), width - 1.0, height - 1.0)
                .stroke(colour::GREY, 1.0),
        );
    }

    /// Names the largest zones whose middles are on the page, where the names do not collide.
    fn draw_names(&self, svg: &mut Svg, airspace: &Airspace, parts: &[DrawnPart]) {
        let labelled = |drawn: &DrawnPart| {
            let (low, high) = Point::extent(drawn.rings[0].iter().copied());
            (low.distance(high), low.lerp(high, 0.5), &airspace.zone(drawn.part).name)
        };
        let mut labels: Vec<_> = parts.iter().map(labelled).collect();
        labels.retain(|(size, _, name)| *size > 45.0 && !name.is_empty());
        labels.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut placed: Vec<Point> = Vec::new();
        for (_, middle, name) in labels {
            let is_on_page = (70.0..self.size[0] - 70.0).contains(&middle.x)
                && (20.0..self.size[1] - 40.0).contains(&middle.y);
            let is_apart =
                |at: &Point| (at.x - middle.x).abs() > 150.0 || (at.y - middle.y).abs() > 18.0;
            if is_on_page && placed.len() < LABELS && placed.iter().all(is_apart) {
                svg.add(
                    Element::label(middle, &String::from_iter(name.chars().take(28))).size(11.0),
                );
                placed.push(middle);
            }
        }
    }

    /// `ring` on the page, without the points that are too close together to see.
    fn thinned(&self, ring: &[Coord]) -> Vec<Point> {
        let mut points: Vec<Point> = ring.iter().map(|&at| self.point(at)).collect();
        points.dedup_by(|next, last| next.distance(*last) < 0.2);
        points
    }

    fn touches_page(&self, ring: &[Point], spare: f64) -> bool {
        let ((low, high), [width, height]) = (Point::extent(ring.iter().copied()), self.size);
        high.x > -spare && high.y > -spare && low.x < width + spare && low.y < height + spare
    }
}
