//! A comparison as a table and as a page.

use wideberth_core::Point;
use wideberth_draw::{
    Anchor, ConfidenceInterval, Element, Page, Svg, TextTable, Viewport, colour, percent,
};

use super::{MovingComparison, MovingScore};
use crate::Circle;
use crate::square::{
    CircleScene, Ending, Environment, Expert, GOAL_RADIUS, STEP_S, opening, stepped,
};

/// The report plays this many of the scenes.
pub(super) const SHOWN_SCENES: u64 = 3;

const SIDE: f64 = 360.0;

impl std::fmt::Display for MovingComparison {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.table().fmt(out)
    }
}

impl MovingComparison {
    /// The results, a row a method.
    pub fn table(&self) -> TextTable {
        let mut table = TextTable::new([
            "method",
            "success (95% interval)",
            "collisions",
            "time-outs",
            "arrival, s",
            "µs a move",
            "overridden",
        ]);
        let mean = |of: Option<ConfidenceInterval>, places| {
            of.map_or("-".into(), |it| it.plus_minus(places))
        };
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
        let mean = |of: Option<ConfidenceInterval>| of.map_or("".into(), |it| it.value.to_string());
        let mut csv = String::from("name,success_rate,success_low,success_high,");
        csv += "collision_rate,timeout_rate,arrival_s,planning_us\n";
        for score @ MovingScore { name, collision_rate, timeout_rate, .. } in &self.methods {
            let ConfidenceInterval { value, low, high } = score.success;
            let (arrival, planning) = (mean(score.arrival_s), mean(score.planning_us));
            csv += &format!("{name},{value},{low},{high},{collision_rate},{timeout_rate},");
            csv += &format!("{arrival},{planning}\n");
        }
        csv
    }

    /// The report page.
    pub fn html(&self) -> String {
        let mut page = Page::new("Flying among moving obstacles");
        page.paragraph(&format!(
            "Every method flew the same {} made-up scenes (seed {}), none of which is used in \
             training. The planners know each circle's place and last velocity; the policies see \
             only a range scan and the goal. Rows that end in +safety have a layer that replaces \
             unsafe moves.",
            self.trials, self.seed
        ));
        page.table(&self.table()).figure(&self.success_chart(), "Whiskers are 95% intervals.");
        let published =
            "Published, on other scenes: 74% for the CNN and 92% for the CNN with an LSTM.";
        page.paragraph(published);
        page.heading("The first scenes");
        for trial in 0..SHOWN_SCENES.min(self.trials) {
            let caption = "Grey circles stand still; a red ring marks a collision.";
            page.figure(&self.scene(trial), &format!("Scene {}. {caption}", trial + 1));
        }
        let replan = (0..self.trials.min(20)).find_map(|trial| rrt_replan(self.seed, trial));
        if let Some([before, after]) = replan {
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
            let at = |y| Point::new(left + span * f64::from(percent) / 100.0, y);
            svg.add(Element::line(at(6.0), at(bottom)).stroke(colour::FAINT, 1.0));
            let label = Element::text(at(bottom + 16.0), &format!("{percent}%"));
            svg.add(label.anchor(Anchor::Middle));
        }
        for (index, score) in self.methods.iter().enumerate() {
            let at = |share: f64| Point::new(left + span * share, 22.0 + row * index as f64);
            let ConfidenceInterval { value, low, high } = score.success;
            let bar = Element::rect(at(0.0) - Point::new(0.0, 9.0), span * value, 18.0);
            svg.add(bar.fill(colour::series(index)));
            svg.add(Element::line(at(low), at(high)).stroke(colour::GREY, 2.5));
            let name = Element::text(at(0.0) + Point::new(-8.0, 4.0), &score.name);
            svg.add(name.anchor(Anchor::End));
            svg.add(Element::text(at(high) + Point::new(8.0, 4.0), &percent(value)));
        }
        svg.finish()
    }

    /// One scene, played with every bare method in it at once.
    fn scene(&self, trial: u64) -> String {
        let scene = CircleScene::evaluation(self.seed, trial);
        let bare =
            || self.methods.iter().enumerate().filter(|(_, score)| score.override_rate.is_none());
        let steps =
            bare().map(|(_, score)| score.flights[trial as usize].steps).max().unwrap_or(0) + 5;
        let loop_s = f64::from(steps) * 2.0 * STEP_S;
        let (mut svg, view) = square(&scene, 18.0 * bare().count().div_ceil(3) as f64 + 6.0);
        let moving = |shape: Element, places: &[Point]| {
            let key_frame = |(step, &at)| (step as f64 * 2.0 * STEP_S, view.point(at));
            shape.travel(&Vec::from_iter(places.iter().enumerate().map(key_frame)), loop_s)
        };
        for &circle in &scene.circles {
            let way = std::iter::successors(Some(circle), |circle| Some(stepped(*circle)));
            let places: Vec<Point> = way.take(steps as usize).map(|circle| circle.at).collect();
            svg.add(moving(disc(&view, &circle), &places));
        }
        // Circles at the bottom wall would show behind the key.
        svg.add(Element::rect(Point::new(0.0, SIDE), SIDE, SIDE).fill(colour::PAPER));
        for (place, (index, score)) in bare().enumerate() {
            let (flight, paint) = (&score.flights[trial as usize], colour::series(index));
            let line = view.points(flight.path.iter().copied());
            svg.add(Element::polyline(line.clone()).stroke(paint, 1.8).tooltip(&score.name));
            svg.add(moving(Element::circle(line[0], 4.0).fill(paint), &flight.path));
            if flight.ending == Ending::Collided {
                svg.add(Element::circle(line[line.len() - 1], 7.0).stroke(colour::RED, 2.0));
            }
            let (column, row) = ((place % 3) as f64, (place / 3) as f64);
            let label = Point::new(6.0 + 115.0 * column, SIDE + 16.0 + 18.0 * row);
            svg.add(Element::text(label, &score.name).fill(paint).bold());
        }
        svg.finish()
    }
}

/// The empty square with the goal, and room for a key below it.
fn square(scene: &CircleScene, key_height: f64) -> (Svg, Viewport) {
    let view = Viewport::fit([Point::default(), Point::new(1.0, 1.0)], [SIDE, SIDE], 1.0);
    let mut svg = Svg::new(SIDE, SIDE + key_height, "A scene");
    svg.add(Element::rect(Point::new(1.0, 1.0), SIDE - 2.0, SIDE - 2.0).stroke(colour::GREY, 1.0));
    svg.add(view.circle(scene.goal, GOAL_RADIUS).stroke(colour::GREEN, 2.0));
    (svg, view)
}

fn disc(view: &Viewport, circle: &Circle) -> Element {
    let paint = if circle.velocity == Point::default() { colour::GREY } else { colour::YELLOW };
    view.circle(circle.at, circle.radius).tint(paint, 0.45).stroke(colour::GREY, 0.8)
}

/// The pictures before and after the first step of a scene at which sections are rebuilt.
fn rrt_replan(seed: u64, trial: u64) -> Option<[String; 2]> {
    let scene = CircleScene::evaluation(seed, trial);
    let (mut state, mut expert) = (Environment::new(scene.clone()), Expert::rrt(seed ^ trial));
    let mut old: Vec<Point> = Vec::new();
    while state.ending().is_none() {
        let plan = expert.plan(&state);
        let new: Vec<Point> = plan.trajectory.corners().collect();
        let fresh = new[1..].iter().filter(|corner| !old.contains(corner)).count();
        if state.steps() > 3 && plan.safe && fresh > 1 && fresh + 4 < new.len() {
            return Some([&old, &new].map(|corners| {
                let (mut svg, view) = square(&scene, 0.0);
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
