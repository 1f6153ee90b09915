//! The chart of a comparison, and pictures of its scenes.

use std::cmp::Reverse;

use wideberth_core::Point;
use wideberth_draw::{
    Anchor, ConfidenceInterval, Element, Page, Svg, Viewport, colour, number, percent,
};

use super::{MovingComparison, MovingScore, SceneResult};
use crate::Circle;
use crate::square::{
    CircleScene, Ending, Environment, Expert, GOAL_RADIUS, STEP_S, opening, stepped,
};

/// The scenes that are shown are chosen among this many.
pub(super) const KEPT_SCENES: u64 = 20;

const SIDE: f64 = 270.0;

/// A step is played in this many seconds.
const PLAYED_STEP_S: f64 = 2.0 * STEP_S;

/// The chart's column of names, each of its two panels with its figures, and a row.
const NAMES_WIDTH: f64 = 180.0;
const BAR_WIDTH: f64 = 320.0;
const PANEL_WIDTH: f64 = BAR_WIDTH + 80.0;
const ROW_HEIGHT: f64 = 26.0;

/// Each method's success rate and time to arrive, as bars with whiskers.
pub(super) fn ranking_chart(ranked: &[&MovingScore]) -> String {
    let height = ROW_HEIGHT * (ranked.len() as f64 + 1.5);
    let mut svg = Svg::new(NAMES_WIDTH + 2.0 * PANEL_WIDTH, height, "Success and time to arrive");
    let slowest = ranked.iter().filter_map(|it| Some(it.arrival_s?.high)).fold(STEP_S, f64::max);
    let lefts = [NAMES_WIDTH, NAMES_WIDTH + PANEL_WIDTH];
    for (left, title) in lefts.into_iter().zip(["Success", "Time to arrive"]) {
        svg.add(Element::text(Point::new(left, 18.0), title).size(14.0).bold());
    }
    for (row, score) in ranked.iter().enumerate() {
        let middle = ROW_HEIGHT * (row as f64 + 1.6);
        let name = Element::text(Point::new(NAMES_WIDTH - 8.0, middle + 4.0), &score.name);
        svg.add(name.anchor(Anchor::End));
        let mut bar = |left: f64, full: f64, of: ConfidenceInterval, words: String, paint| {
            let at = |value: f64| Point::new(left + BAR_WIDTH * value.max(0.0) / full, middle);
            let corner = at(0.0) - Point::new(0.0, 9.0);
            svg.add(Element::rect(corner, at(of.value).x - left, 18.0).fill(paint));
            svg.add(Element::line(at(of.low), at(of.high)).stroke(colour::INK, 2.0));
            svg.add(Element::text(at(of.high) + Point::new(8.0, 4.0), &words));
        };
        bar(lefts[0], 1.0, score.success, percent(score.success_rate), colour::SKY);
        if let Some(time) = score.arrival_s {
            bar(lefts[1], slowest, time, number(time.value, 2) + " s", colour::ORANGE);
        }
    }
    svg.finish()
}

impl MovingComparison {
    /// Adds the early scene that splits the bare methods most evenly, in a panel for each.
    pub(super) fn show_scene(&self, page: &mut Page) {
        let bare = Vec::from_iter(self.methods.iter().filter(|it| it.override_rate.is_none()));
        let flights = |trial: u64| bare.iter().map(move |score| &score.flights[trial as usize]);
        let split = |&trial: &u64| {
            let arrived = flights(trial).filter(|it| it.ending == Ending::Arrived).count();
            Reverse(arrived * (bare.len() - arrived))
        };
        let trial = (0..KEPT_SCENES.min(self.trials)).min_by_key(split).unwrap_or(0);
        let steps = flights(trial).map(|flight| flight.steps).max().unwrap_or(0) + 5;
        page.heading(&format!("Scene {}", trial + 1));
        page.paragraph("Grey circles stand still, and a red ring marks a collision.");
        for (score, flight) in bare.iter().zip(flights(trial)) {
            let ending = match flight.ending {
                Ending::Arrived => "arrives",
                Ending::Collided => "collides",
                Ending::TimedOut => "runs out of time",
            };
            let seconds = number(f64::from(flight.steps) * STEP_S, 1);
            let picture = played(&self.scenes.evaluation(self.seed, trial), flight, steps);
            page.figure(&picture, &format!("{} {ending} after {seconds} s", score.name));
        }
    }

    /// Adds the first replan by `rrt-replan` that rebuilds some sections and keeps others.
    pub fn show_replan(&self, page: &mut Page) {
        let replan =
            |trial| rrt_replan(&self.scenes.evaluation(self.seed, trial), self.seed ^ trial);
        if let Some([before, after]) = (0..KEPT_SCENES.min(self.trials)).find_map(replan) {
            page.heading("A replan by rrt-replan");
            page.figure(&before, "Before: the trajectory in sections.");
            page.figure(&after, "After: only the sections that a moved circle broke are new.");
        }
    }
}

/// `flight` as a loop of `steps`. The circles stop where they were when it ended.
fn played(scene: &CircleScene, flight: &SceneResult, steps: u32) -> String {
    let (mut svg, view) = square(scene);
    let moving = |shape: Element, places: &[Point]| {
        let key_frame = |(step, &at)| (step as f64 * PLAYED_STEP_S, view.point(at));
        let frames = Vec::from_iter(places.iter().enumerate().map(key_frame));
        shape.travel(&frames, f64::from(steps) * PLAYED_STEP_S)
    };
    for &circle in &scene.circles {
        let way = std::iter::successors(Some(circle), |circle| Some(stepped(*circle)));
        let mut places = Vec::from_iter(way.take(flight.path.len()).map(|circle| circle.at));
        places.dedup();
        svg.add(moving(disc(&view, &circle), &places));
    }
    let line = view.points(flight.path.iter().copied());
    svg.add(Element::polyline(line.clone()).stroke(colour::BLUE, 1.8));
    svg.add(moving(Element::circle(line[0], 4.0).fill(colour::BLUE), &flight.path));
    if flight.ending == Ending::Collided {
        svg.add(Element::circle(line[line.len() - 1], 7.0).stroke(colour::RED, 2.0));
    }
    svg.finish()
}

/// The empty square with the goal.
fn square(scene: &CircleScene) -> (Svg, Viewport) {
    let view = Viewport::fit([Point::default(), Point::new(1.0, 1.0)], [SIDE, SIDE], 1.0);
    let mut svg = Svg::new(SIDE, SIDE, "A scene");
    svg.add(Element::rect(Point::new(1.0, 1.0), SIDE - 2.0, SIDE - 2.0).stroke(colour::GREY, 1.0));
    svg.add(view.circle(scene.goal, GOAL_RADIUS).stroke(colour::GREEN, 2.0));
    (svg, view)
}

fn disc(view: &Viewport, circle: &Circle) -> Element {
    let paint = if circle.velocity == Point::default() { colour::GREY } else { colour::YELLOW };
    view.circle(circle.at, circle.radius).tint(paint, 0.45).stroke(colour::GREY, 0.8)
}

/// The pictures before and after the first step of a scene at which sections are rebuilt.
fn rrt_replan(scene: &CircleScene, seed: u64) -> Option<[String; 2]> {
    let (mut state, mut expert) = (Environment::new(scene.clone()), Expert::rrt(seed));
    let mut old: Vec<Point> = Vec::new();
    while state.ending().is_none() {
        let plan = expert.plan(&state);
        let new: Vec<Point> = plan.trajectory.corners().collect();
        let fresh = new[1..].iter().filter(|corner| !old.contains(corner)).count();
        if state.steps() > 3 && plan.safe && fresh > 1 && fresh + 4 < new.len() {
            return Some([&old, &new].map(|corners| {
                let (mut svg, view) = square(scene);
                for circle in state.circles() {
                    svg.add(disc(&view, circle));
                    let velocity = view.polyline([circle.at, circle.at + circle.velocity]);
                    svg.add(velocity.stroke(colour::INK, 1.0));
                }
                svg.add(view.polyline(old.clone()).stroke(colour::GREY, 1.2).dashed());
                svg.add(view.polyline(corners.clone()).stroke(colour::BLUE, 2.0));
                let dot = |&at| Element::circle(view.point(at), 3.0).fill(colour::BLUE);
                svg.extend(corners.iter().map(dot));
                svg.finish()
            }));
        }
        state.advance(opening(&plan, &state));
        old = new;
    }
    None
}
