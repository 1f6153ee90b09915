//! The animation of a flight, and the picture of a replan.

use wideberth_core::{Checker, Gnomonic, Outline, Point};
use wideberth_draw::{Anchor, Shape, Svg, Viewport, colour, number};
use wideberth_plan::moving::Trajectory;

use super::{Place, Replan, Sample, Simulation};

const WIDTH: f64 = 880.0;
const MAP_HEIGHT: f64 = 480.0;
const PANEL_HEIGHT: f64 = 330.0;

/// A flight is played in this many seconds, and its end is then held for a moment.
const PLAY_S: f64 = 12.0;
const LOOP_S: f64 = 13.0;

/// An animation keeps about this many positions of each object.
const KEY_FRAMES: usize = 300;

/// A view of the flight's plane, and the page that it is drawn on.
struct Map {
    svg: Svg,
    view: Viewport,
    frame: Gnomonic,
    size: [f64; 2],
}

impl Map {
    fn new(
        size: [f64; 2],
        title: &str,
        frame: Gnomonic,
        shown: &[Point],
        room_m: f64,
        zones: Option<&Checker>,
    ) -> Self {
        let room = Point::new(room_m, room_m);
        let view = Viewport::fit(shown.iter().flat_map(|&at| [at - room, at + room]), size, 16.0);
        let mut map = Self { svg: Svg::new(size[0], size[1], title), view, frame, size };
        zones.into_iter().for_each(|checker| map.draw_zones(checker));
        map
    }

    fn point(&self, place: Place) -> Point {
        self.view.point(self.frame.project(place.coord()))
    }

    fn draw_zones(&mut self, checker: &Checker) {
        let (airspace, size) = (checker.airspace(), self.size);
        let middle = self.frame.unproject(self.view.world(Point::new(size[0], size[1]) / 2.0));
        let sight_m = size[0].hypot(size[1]) / self.view.length(2.0);
        let centre = wideberth_core::Ecef::of(airspace.space(), middle);
        let on_page = |at: &_| self.view.point(self.frame.project(*at));
        let mut shapes = Vec::new();
        airspace.each_near(
            |ball| ball.centre.distance(centre) <= ball.radius + sight_m,
            |part| {
                if !checker.forbids(part) {
                    return;
                }
                let outline = match &airspace.volume(part).outline {
                    Outline::Circle { centre, radius_m } => {
                        Shape::circle(on_page(centre), self.view.length(*radius_m))
                    }
                    Outline::Polygon { shell, holes } => Shape::rings(
                        [shell].into_iter().chain(holes).map(|ring| ring.iter().map(on_page)),
                    ),
                };
                let filled = if airspace.is_inclusion(part) {
                    outline
                } else {
                    outline.tint(colour::RED, 0.18)
                };
                shapes.push(filled.stroke(colour::RED, 1.0).tooltip(&airspace.zone(part).id));
            },
        );
        self.svg.extend(shapes);
    }

    fn bubble(&self, at: Point, separation_m: f64) -> Shape {
        let disc = Shape::circle(at, self.view.length(separation_m)).tint(colour::PURPLE, 0.22);
        Shape::group([disc.stroke(colour::PURPLE, 1.0), Shape::circle(at, 2.5).fill(colour::INK)])
    }

    fn finish(mut self, caption: &str) -> Svg {
        let [width, height] = self.size;
        self.svg.scale_bar(&self.view, "m");
        let plate = Point::new(width - 16.0 - 7.2 * caption.len() as f64, 6.0);
        self.svg.add(Shape::rect(plate, width - plate.x - 6.0, 22.0).tint(colour::PAPER, 0.85));
        self.svg.add(
            Shape::text(Point::new(width - 12.0, 22.0), caption)
                .anchor(Anchor::End)
                .size(13.0)
                .bold(),
        );
        self.svg.add(
            Shape::rect(Point::new(0.5, 0.5), width - 1.0, height - 1.0).stroke(colour::FAINT, 1.0),
        );
        self.svg
    }
}

fn drone(at: Point) -> Shape {
    Shape::circle(at, 5.5).fill(colour::BLUE).stroke(colour::PAPER, 1.5)
}

impl Simulation {
    /// The path in the plane of `frame`, timed from departure.
    pub fn trajectory(&self, frame: &Gnomonic) -> Trajectory {
        let at = |sample: &Sample| frame.project(sample.place.coord());
        let mut trajectory = Trajectory::starting_at(self.path.first().map(at).unwrap_or_default());
        for sample in &self.path {
            trajectory.push(sample.time_s - self.path[0].time_s, at(sample));
        }
        trajectory
    }

    pub(super) fn frame(&self) -> Gnomonic {
        Gnomonic::new(
            self.space,
            self.path.first().map(|first| first.place.coord()).unwrap_or_default(),
        )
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
    pub fn animation(&self, zones: Option<&Checker>) -> Svg {
        let (frame, depart_s) = (self.frame(), self.path.first().map_or(0.0, |first| first.time_s));
        let flown = self.trajectory(&frame);
        let points: Vec<Point> = flown.stamps().iter().map(|stamp| stamp.at).collect();
        let mut map = Map::new(
            [WIDTH, MAP_HEIGHT],
            "The flight",
            frame,
            &points,
            4.0 * self.separation_m,
            zones,
        );
        let clock =
            |time_s: f64| (time_s - depart_s) / self.duration_s.max(f64::MIN_POSITIVE) * PLAY_S;
        let key_frames = |map: &Map, path: &[Sample]| -> Vec<(f64, Point)> {
            let kept =
                path.iter().step_by(path.len().div_ceil(KEY_FRAMES).max(1)).chain(path.last());
            kept.map(|sample| (clock(sample.time_s), map.point(sample.place))).collect()
        };
        let moving = |shape: Shape, frames: &[(f64, Point)]| {
            let offsets: Vec<_> =
                frames.iter().map(|&(time, at)| (time, at - frames[0].1)).collect();
            shape.travel(&offsets, LOOP_S)
        };
        for object in &self.traffic {
            let frames = key_frames(&map, &object.path);
            let (Some(&(first, at)), Some(&(last, _))) = (frames.first(), frames.last()) else {
                continue;
            };
            map.svg.add(
                Shape::polyline(frames.iter().map(|frame| frame.1))
                    .stroke(colour::PURPLE, 1.0)
                    .opacity(0.5),
            );
            let bubble = moving(map.bubble(at, self.separation_m).tooltip(&object.id), &frames);
            map.svg.add(bubble.shown_during(
                first,
                if last < PLAY_S * 0.999 { last } else { LOOP_S },
                LOOP_S,
            ));
        }
        map.svg.add(Shape::polyline(map.view.points(points)).stroke(colour::BLUE, 2.2));
        map.svg.add(
            Shape::circle(map.view.point(flown.end().at), 6.0)
                .stroke(colour::GREEN, 2.5)
                .tooltip("end"),
        );
        for conflict in &self.conflicts {
            let at = map.view.point(flown.at(conflict.time_s - depart_s));
            let words = format!("{} m from {}", number(conflict.distance_m, 2), conflict.id);
            map.svg.add(Shape::circle(at, 8.0).stroke(colour::RED, 2.5).tooltip(&words));
        }
        let frames = key_frames(&map, &self.path);
        map.svg.extend(frames.first().map(|first| moving(drone(first.1), &frames)));
        let mut key = vec![(colour::BLUE, "drone"), (colour::PURPLE, "traffic and its separation")];
        key.extend(zones.map(|_| (colour::RED, "zones")));
        map.svg.key(Point::new(10.0, 10.0), &key);
        map.finish(&format!("{}, {} s", self.method, number(self.duration_s, 1)))
    }

    /// The plan before and after the replan that changed it most, side by side.
    pub fn replan_picture(&self, zones: Option<&Checker>) -> Option<Svg> {
        let ([before, after], frame) = (self.replan.as_ref()?, self.frame());
        let corners = |replan: &Replan| {
            replan.plan.iter().map(|place| frame.project(place.coord())).collect::<Vec<_>>()
        };
        let here = *corners(after).first()?;
        let within_sight =
            |at: Point| here + wideberth_plan::moving::at_most(at - here, 14.0 * self.separation_m);
        let shown: Vec<Point> =
            [before, after].into_iter().flat_map(corners).map(within_sight).collect();
        let size = [WIDTH / 2.0 - 4.0, PANEL_HEIGHT];
        let mut svg = Svg::new(WIDTH, PANEL_HEIGHT, "Before and after a replan");
        for (column, (word, replan)) in
            [("Before", before), ("After", after)].into_iter().enumerate()
        {
            let mut map = Map::new(size, word, frame, &shown, 2.5 * self.separation_m, zones);
            for prediction in &replan.predictions {
                let (from, to) = (map.point(prediction.from), map.point(prediction.to));
                map.svg.add(map.bubble(from, self.separation_m));
                map.svg.add(Shape::line(from, to).stroke(colour::INK, 1.0));
            }
            if column == 1 {
                map.svg.add(
                    Shape::polyline(map.view.points(corners(before)))
                        .stroke(colour::GREY, 1.5)
                        .dashed(),
                );
            }
            let line = map.view.points(corners(replan));
            map.svg.add(Shape::polyline(line.iter().copied()).stroke(colour::BLUE, 2.2));
            map.svg.extend(line.first().copied().map(drone));
            let caption = format!("{word} the replan, {} s", number(replan.time_s, 2));
            svg.inset(Point::new(column as f64 * (WIDTH - size[0]), 0.0), &map.finish(&caption));
        }
        Some(svg)
    }
}
