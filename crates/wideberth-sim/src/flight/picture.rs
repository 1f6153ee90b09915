//! The animation of a flight, and the picture of a replan.

use wideberth_core::{Checker, Gnomonic, Place, Point};
use wideberth_draw::{Anchor, Element, MapView, Svg, Viewport, ZoneStyle, colour, number};
use wideberth_plan::moving::{Trajectory, at_most};

use super::{PathSample, Replan, Simulation};

const WIDTH: f64 = 880.0;
const MAP_HEIGHT: f64 = 480.0;
const PANEL_HEIGHT: f64 = 330.0;

/// A flight is played in this many seconds, and its end is then held for a moment.
const PLAY_S: f64 = 12.0;
const LOOP_S: f64 = 13.0;

/// An animation keeps about this many positions of each object.
const KEY_FRAMES: usize = 300;

/// A map of a flight, with its key.
struct Panel {
    svg: Svg,
    map: MapView,
    key: Vec<(&'static str, &'static str)>,
    separation_m: f64,
}

impl Panel {
    fn new(title: &str, map: MapView, separation_m: f64, zones: Option<&Checker>) -> Self {
        let mut svg = Svg::new(map.size[0], map.size[1], title);
        let mut key = vec![(colour::BLUE, "Drone"), (colour::PURPLE, "Traffic and its separation")];
        if let Some(checker) = zones {
            let (airspace, margins) = (checker.airspace(), checker.margins());
            let style = |part| match (checker.forbids(part), airspace.is_inclusion(part)) {
                (false, _) => ZoneStyle::Open,
                (true, true) => ZoneStyle::Inclusion,
                (true, false) => ZoneStyle::Blocking,
            };
            let tooltip = |part| airspace.zone(part).id.clone();
            key.extend(map.draw_zones(&mut svg, airspace, margins, style, tooltip));
        }
        Self { svg, map, key, separation_m }
    }

    fn point(&self, place: Place) -> Point {
        self.map.point(place.coord())
    }

    fn obstacle(&self, at: Point) -> Element {
        let radius = self.map.view.length(self.separation_m);
        let disc =
            Element::circle(at, radius).tint(colour::PURPLE, 0.22).stroke(colour::PURPLE, 1.0);
        Element::group([disc, Element::circle(at, 2.5).fill(colour::INK)])
    }

    fn finish(mut self, caption: &str) -> Svg {
        let [width, height] = self.map.size;
        self.svg.scale_bar(&self.map.view, "m");
        let caption = Element::label(Point::new(width - 12.0, 22.0), caption);
        self.svg.add(caption.anchor(Anchor::End).size(13.0).bold());
        let border = Element::rect(Point::new(0.5, 0.5), width - 1.0, height - 1.0);
        self.svg.add(border.stroke(colour::FAINT, 1.0));
        self.svg
    }
}

fn drone(at: Point) -> Element {
    Element::circle(at, 5.5).fill(colour::BLUE).stroke(colour::PAPER, 1.5)
}

impl Simulation {
    /// The path in the plane of `projection`, timed from departure.
    pub fn trajectory(&self, projection: &Gnomonic) -> Trajectory {
        let at = |sample: &PathSample| projection.project(sample.place.coord());
        let mut trajectory = Trajectory::starting_at(self.path.first().map(at).unwrap_or_default());
        for sample in &self.path {
            trajectory.push(sample.time_s - self.path[0].time_s, at(sample));
        }
        trajectory
    }

    fn projection(&self) -> Gnomonic {
        let start = self.path.first().map(|first| first.place.coord());
        Gnomonic::new(self.space, start.unwrap_or_default())
    }

    /// The view of `points` with `room` separations round them.
    fn view_of(&self, points: impl Iterator<Item = Point>, room: f64, size: [f64; 2]) -> MapView {
        let room = Point::new(room, room) * self.separation_m;
        let view = Viewport::fit(points.flat_map(|at| [at - room, at + room]), size, 16.0);
        MapView { projection: self.projection(), view, size }
    }

    /// One SVG picture: the animation, with the largest replan below it if there was one.
    pub fn picture(&self, zones: Option<&Checker>) -> String {
        let Some(replan) = self.replan_picture(zones) else {
            return self.animation(zones).finish();
        };
        let mut svg =
            Svg::new(WIDTH, MAP_HEIGHT + 8.0 + PANEL_HEIGHT, "The flight and its largest replan");
        svg.inset(Point::default(), &self.animation(zones));
        svg.inset(Point::new(0.0, MAP_HEIGHT + 8.0), &replan);
        svg.finish()
    }

    /// The flight as a looping animation. Viewers that cannot animate show its start.
    pub(super) fn animation(&self, zones: Option<&Checker>) -> Svg {
        let depart_s = self.path.first().map_or(0.0, |first| first.time_s);
        let flown = self.trajectory(&self.projection());
        let map = self.view_of(flown.corners(), 4.0, [WIDTH, MAP_HEIGHT]);
        let mut panel = Panel::new("The flight", map, self.separation_m, zones);
        let clock =
            |time_s: f64| (time_s - depart_s) / self.duration_s.max(f64::MIN_POSITIVE) * PLAY_S;
        let key_frames = |path: &[PathSample]| -> Vec<(f64, Point)> {
            let stride = path.len().div_ceil(KEY_FRAMES).max(1);
            let kept = path.iter().step_by(stride).chain(path.last());
            kept.map(|sample| (clock(sample.time_s), map.point(sample.place.coord()))).collect()
        };
        for object in &self.traffic {
            let frames = key_frames(&object.path);
            let (Some(&(first, at)), Some(&(last, _))) = (frames.first(), frames.last()) else {
                continue;
            };
            let trail = Element::polyline(frames.iter().map(|&(_, at)| at));
            panel.svg.add(trail.stroke(colour::PURPLE, 1.0).opacity(0.5));
            let obstacle = panel.obstacle(at).tooltip(&object.id).travel(&frames, LOOP_S);
            let vanishes = if last < PLAY_S * 0.999 { last } else { LOOP_S };
            panel.svg.add(obstacle.shown_during(first, vanishes, LOOP_S));
        }
        let ring = |at, radius, ink| Element::circle(map.view.point(at), radius).stroke(ink, 2.5);
        panel.svg.add(map.view.polyline(flown.corners()).stroke(colour::BLUE, 2.2));
        panel.svg.add(ring(flown.end().at, 6.0, colour::GREEN).tooltip("end"));
        for conflict in &self.conflicts {
            let at = flown.at(conflict.time_s - depart_s);
            let words = format!("{} m from {}", number(conflict.distance_m, 2), conflict.id);
            panel.svg.add(ring(at, 8.0, colour::RED).tooltip(&words));
        }
        let frames = key_frames(&self.path);
        panel.svg.extend(frames.first().map(|first| drone(first.1).travel(&frames, LOOP_S)));
        panel.svg.key(Point::new(10.0, 10.0), &panel.key);
        panel.finish(&format!("{}, {} s", self.flown_by, number(self.duration_s, 1)))
    }

    /// The plan before and after the replan that changed it most, side by side.
    pub(super) fn replan_picture(&self, zones: Option<&Checker>) -> Option<Svg> {
        let ([before, after], projection) = (self.replan.as_ref()?, self.projection());
        let corners = |replan: &Replan| -> Vec<Point> {
            replan.plan.iter().map(|place| projection.project(place.coord())).collect()
        };
        let here = *corners(after).first()?;
        let within_sight = |at: Point| here + at_most(at - here, 14.0 * self.separation_m);
        let shown = [before, after].into_iter().flat_map(corners).map(within_sight);
        let map = self.view_of(shown, 2.5, [WIDTH / 2.0 - 4.0, PANEL_HEIGHT]);
        let mut svg = Svg::new(WIDTH, PANEL_HEIGHT, "Before and after a replan");
        for (word, replan, left) in [("Before", before, 0.0), ("After", after, WIDTH - map.size[0])]
        {
            let mut panel = Panel::new(word, map, self.separation_m, zones);
            for prediction in &replan.predictions {
                let (from, to) = (panel.point(prediction.from), panel.point(prediction.to));
                panel.svg.add(panel.obstacle(from));
                panel.svg.add(Element::line(from, to).stroke(colour::INK, 1.0));
            }
            if replan == after {
                let old = map.view.polyline(corners(before));
                panel.svg.add(old.stroke(colour::GREY, 1.5).dashed());
            }
            panel.svg.add(map.view.polyline(corners(replan)).stroke(colour::BLUE, 2.2));
            panel.svg.add(drone(panel.point(*replan.plan.first()?)));
            let caption = format!("{word} the replan, {} s", number(replan.time_s, 2));
            svg.inset(Point::new(left, 0.0), &panel.finish(&caption));
        }
        Some(svg)
    }
}
