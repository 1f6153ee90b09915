//! A comparison as a table and as a page.

use wideberth_core::Point;
use wideberth_draw::{Anchor, Interval, Page, Shape, Svg, Table, Viewport, colour, number};

use super::{Comparison, Score};
use crate::Circle;
use crate::square::{Ending, Environment, Expert, GOAL_RADIUS, STEP_S, Scene, opening, stepped};

/// The report plays this many of the scenes.
pub(super) const SHOWN_SCENES: u64 = 3;

const SIDE: f64 = 360.0;

impl Comparison {
    /// The results, a row a method.
    pub fn table(&self) -> Table {
        let mut table = Table::new([
            "method",
            "success (95% interval)",
            "collisions",
            "time-outs",
            "arrival, s",
            "µs a move",
            "overridden",
        ]);
        let mean = |mean: Option<Interval>, decimals| {
            mean.map_or("-".to_owned(), |it| it.plus_minus(decimals))
        };
        let percent = |share: f64| format!("{}%", number(100.0 * share, 1));
        for score in &self.methods {
            table.row([
                score.name.clone(),
                score.success.percent(),
                percent(score.collision_rate),
                percent(score.timeout_rate),
                mean(score.arrival_s, 2),
                mean(score.planning_us, 1),
                score.override_rate.map_or("-".to_owned(), percent),
            ]);
        }
        table
    }

    /// The results as CSV.
    pub fn csv(&self) -> String {
        let mean = |mean: Option<Interval>| mean.map(|it| it.value.to_string()).unwrap_or_default();
        let rows = self.methods.iter().map(|score| {
            let Score {
                name,
                success: Interval { value, low, high },
                collision_rate,
                timeout_rate,
                ..
            } = score;
            let (arrival, planning) = (mean(score.arrival_s), mean(score.planning_us));
            format!(
                "{name},{value},{low},{high},{collision_rate},{timeout_rate},{arrival},{planning}\n"
            )
        });
        "name,success_rate,success_low,success_high,collision_rate,timeout_rate,arrival_s,planning_us\n".to_owned() + &rows.collect::<String>()
    }

    /// The report page.
    pub fn html(&self) -> String {
        let mut page = Page::new("Flying among moving obstacles");
        page.paragraph(&format!(
            "Every method flew the same {} made-up scenes (seed {}), none of which is used in training. \
             The planners know each circle's place and last velocity; the policies see only a range \
             scan and the goal. Rows that end in +safety have a layer that replaces unsafe moves.",
            self.trials, self.seed
        ));
        page.table(&self.table()).figure(&self.success_chart(), "Whiskers are 95% intervals.");
        page.paragraph(
            "Published, on other scenes: 74% for the CNN and 92% for the CNN with an LSTM.",
        );
        page.heading("The first scenes");
        for trial in 0..SHOWN_SCENES.min(self.trials) {
            page.figure(
                &self.scene(trial),
                &format!(
                    "Scene {}. Grey circles stand still; a red ring marks a collision.",
                    trial + 1
                ),
            );
        }
        if let Some([before, after]) =
            (0..self.trials.min(20)).find_map(|trial| rrt_replan(self.seed, trial))
        {
            page.heading("A replan by rrt-replan");
            page.figure(&before, "Before: the trajectory in sections.");
            page.figure(&after, "After: only the sections that a moved circle broke are new.");
        }
        page.html()
    }

    fn success_chart(&self) -> String {
        let (left, span, row) = (130.0, 480.0, 28.0);
        let bottom = 12.0 + row * self.methods.len() as f64;
        let mut svg = Svg::new(left + span + 70.0, bottom + 24.0, "Success rates");
        for percent in (0..=100).step_by(20) {
            let x = left + span * f64::from(percent) / 100.0;
            svg.add(
                Shape::line(Point::new(x, 6.0), Point::new(x, bottom)).stroke(colour::FAINT, 1.0),
            );
            svg.add(
                Shape::text(Point::new(x, bottom + 16.0), &format!("{percent}%"))
                    .anchor(Anchor::Middle),
            );
        }
        for (index, score) in self.methods.iter().enumerate() {
            let at = |share: f64| Point::new(left + span * share, 22.0 + row * index as f64);
            let Interval { value, low, high } = score.success;
            svg.add(
                Shape::rect(at(0.0) - Point::new(0.0, 9.0), span * value, 18.0)
                    .fill(colour::series(index)),
            );
            svg.add(Shape::line(at(low), at(high)).stroke(colour::GREY, 2.5));
            svg.add(Shape::text(at(0.0) + Point::new(-8.0, 4.0), &score.name).anchor(Anchor::End));
            svg.add(Shape::text(
                at(high) + Point::new(8.0, 4.0),
                &format!("{}%", number(100.0 * value, 1)),
            ));
        }
        svg.finish()
    }

    /// One scene, played with every bare method in it at once.
    fn scene(&self, trial: u64) -> String {
        let scene = Scene::evaluation(self.seed, trial);
        let bare =
            || self.methods.iter().enumerate().filter(|(_, score)| score.override_rate.is_none());
        let steps =
            bare().map(|(_, score)| score.flights[trial as usize].steps).max().unwrap_or(0) + 5;
        let loop_s = f64::from(steps) * 2.0 * STEP_S;
        let (mut svg, view) = square(&scene, 18.0 * bare().count().div_ceil(3) as f64 + 6.0);
        let moving = |shape: Shape, places: &[Point]| {
            let offset =
                |(step, &at)| (step as f64 * 2.0 * STEP_S, view.point(at) - view.point(places[0]));
            shape.travel(&places.iter().enumerate().map(offset).collect::<Vec<_>>(), loop_s)
        };
        for &circle in &scene.circles {
            let way = std::iter::successors(Some(circle), |circle| Some(stepped(*circle)));
            let places: Vec<Point> = way.take(steps as usize).map(|circle| circle.at).collect();
            svg.add(moving(disc(&view, &circle), &places));
        }
        // Circles at the bottom wall would show behind the key.
        svg.add(Shape::rect(Point::new(0.0, SIDE), SIDE, SIDE).fill(colour::PAPER));
        for (place, (index, score)) in bare().enumerate() {
            let (flight, paint) = (&score.flights[trial as usize], colour::series(index));
            let line = view.points(flight.path.iter().copied());
            svg.add(Shape::polyline(line.iter().copied()).stroke(paint, 1.8).tooltip(&score.name));
            svg.add(moving(Shape::circle(line[0], 4.0).fill(paint), &flight.path));
            if flight.ending == Ending::Collided {
                svg.add(Shape::circle(line[line.len() - 1], 7.0).stroke(colour::RED, 2.0));
            }
            let label = Point::new(
                6.0 + 115.0 * (place % 3) as f64,
                SIDE + 16.0 + 18.0 * (place / 3) as f64,
            );
            svg.add(Shape::text(label, &score.name).fill(paint).bold());
        }
        svg.finish()
    }
}

/// The empty square with the goal, and room for a key below it.
fn square(scene: &Scene, key_height: f64) -> (Svg, Viewport) {
    let view = Viewport::fit([Point::default(), Point::new(1.0, 1.0)], [SIDE, SIDE], 1.0);
    let mut svg = Svg::new(SIDE, SIDE + key_height, "A scene");
    svg.add(Shape::rect(Point::new(1.0, 1.0), SIDE - 2.0, SIDE - 2.0).stroke(colour::GREY, 1.0));
    svg.add(
        Shape::circle(view.point(scene.goal), view.length(GOAL_RADIUS)).stroke(colour::GREEN, 2.0),
    );
    (svg, view)
}

fn disc(view: &Viewport, circle: &Circle) -> Shape {
    let paint = if circle.velocity == Point::default() { colour::GREY } else { colour::YELLOW };
    Shape::circle(view.point(circle.at), view.length(circle.radius))
        .tint(paint, 0.45)
        .stroke(colour::GREY, 0.8)
}

/// The pictures before and after the first step of a scene at which sections are rebuilt.
fn rrt_replan(seed: u64, trial: u64) -> Option<[String; 2]> {
    let scene = Scene::evaluation(seed, trial);
    let (mut state, mut expert) = (Environment::new(scene.clone()), Expert::rrt(seed ^ trial));
    let mut old: Vec<Point> = Vec::new();
    while state.ending().is_none() {
        let plan = expert.plan(&state);
        let new: Vec<Point> = plan.trajectory.stamps().iter().map(|stamp| stamp.at).collect();
        let fresh = new[1..].iter().filter(|corner| !old.contains(corner)).count();
        if state.steps() > 3 && plan.safe && fresh > 1 && fresh + 4 < new.len() {
            return Some([&old, &new].map(|corners| {
                let (mut svg, view) = square(&scene, 0.0);
                for circle in state.circles() {
                    svg.add(disc(&view, circle));
                    svg.add(
                        Shape::polyline(view.points([circle.at, circle.at + circle.velocity]))
                            .stroke(colour::INK, 1.0),
                    );
                }
                svg.add(
                    Shape::polyline(view.points(old.iter().copied()))
                        .stroke(colour::GREY, 1.2)
                        .dashed(),
                );
                svg.add(
                    Shape::polyline(view.points(corners.iter().copied())).stroke(colour::BLUE, 2.0),
                );
                svg.extend(
                    corners.iter().map(|&at| Shape::circle(view.point(at), 3.0).fill(colour::BLUE)),
                );
                svg.finish()
            }));
        }
        state.advance(opening(&plan, &state));
        old = new;
    }
    None
}
