//! Stepping through a scene.

use wideberth_core::Point;
use wideberth_plan::moving::at_most;

use super::sensing::SquareSensor;
use super::{CircleScene, GOAL_RADIUS, MAX_STEPS, SPEED, STEP_S, SceneOptions};
use crate::{Action, Circle, Observation};

/// How a flight ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// At the goal.
    Arrived,
    /// Inside a circle.
    Collided,
    /// Out of steps.
    TimedOut,
}

/// What a step gave.
#[derive(Clone, Copy, Debug)]
pub struct StepResult {
    /// What the drone sees now.
    pub observation: Observation,
    /// The distance gained on the goal, plus 1 on arrival or less 1 on a collision.
    pub reward: f64,
    /// Whether the drone arrived or collided.
    pub terminated: bool,
    /// Whether the steps ran out first.
    pub truncated: bool,
}

/// A drone in a scene. The drone is a point; the walls stop it but do no harm.
#[derive(Clone, Debug)]
pub struct Environment {
    position: Point,
    velocity: Point,
    goal: Point,
    circles: Vec<Circle>,
    options: SceneOptions,
    sensor: SquareSensor,
    steps: u32,
    ending: Option<Ending>,
}

impl Environment {
    /// The drone at the start of `scene`.
    pub fn new(scene: CircleScene) -> Self {
        let sensor = SquareSensor::new(&scene);
        let CircleScene { start, goal, circles, options, .. } = scene;
        let velocity = Point::default();
        Self { position: start, velocity, goal, circles, options, sensor, steps: 0, ending: None }
    }

    /// Flies one step and looks round.
    pub fn step(&mut self, action: Action) -> StepResult {
        let (before, was_over) = (self.position.distance(self.goal), self.ending.is_some());
        let ending = self.advance(action);
        let bonus = match ending {
            Some(Ending::Arrived) if !was_over => 1.0,
            Some(Ending::Collided) if !was_over => -1.0,
            _ => 0.0,
        };
        StepResult {
            observation: self.observe(),
            reward: before - self.position.distance(self.goal) + bonus,
            terminated: matches!(ending, Some(Ending::Arrived | Ending::Collided)),
            truncated: ending == Some(Ending::TimedOut),
        }
    }

    /// Flies one step without the cost of a scan. Once the flight is over, nothing moves.
    pub fn advance(&mut self, action: Action) -> Option<Ending> {
        if self.ending.is_some() {
            return self.ending;
        }
        let from = self.position;
        let wish = action.share(self.goal - from) * SPEED;
        (self.position, self.velocity) = self.steered(from, self.velocity, wish);
        self.steps += 1;
        let mut collided = false;
        for circle in &mut self.circles {
            let Circle { at, radius, .. } = *circle;
            *circle = stepped(*circle);
            // Both move straight within a step, so the nearest approach is exact.
            let nearest = Point::default().nearest_on(from - at, self.position - circle.at);
            collided |= nearest.length_squared() < radius * radius;
        }
        self.sensor.listen(self.steps, self.position, &self.circles);
        self.ending = if collided {
            Some(Ending::Collided)
        } else if self.position.distance(self.goal) <= GOAL_RADIUS {
            Some(Ending::Arrived)
        } else {
            (self.steps >= MAX_STEPS).then_some(Ending::TimedOut)
        };
        self.ending
    }

    /// The place and velocity after a step in which the drone wants the velocity `wish`.
    pub(super) fn steered(&self, from: Point, velocity: Point, wish: Point) -> (Point, Point) {
        let velocity = match self.options.acceleration {
            Some(limit) => velocity + at_most(wish - velocity, limit * SPEED * STEP_S),
            None => wish,
        };
        let to = from + velocity * STEP_S;
        let to = Point::new(to.x.clamp(0.0, 1.0), to.y.clamp(0.0, 1.0));
        (to, (to - from) / STEP_S)
    }

    /// Flies to the end, asking `choose` for each move.
    pub fn fly(&mut self, mut choose: impl FnMut(&Self) -> Action) -> Ending {
        loop {
            if let Some(ending) = self.advance(choose(self)) {
                return ending;
            }
        }
    }

    /// What the drone sees: the circles and the walls, in the last scan that was not lost.
    pub fn observe(&self) -> Observation {
        let to_goal = self.goal - self.position;
        Observation {
            scan: self.sensor.scan(self.goal),
            goal_distance: to_goal.length() as f32,
            moved: Action::from_share(self.velocity / SPEED, to_goal),
        }
    }

    /// What a planner is told of each circle at this step: nothing, if it is hidden or the report
    /// is lost.
    pub(super) fn sightings(&self) -> Vec<Option<Circle>> {
        self.sensor.sightings(self.steps)
    }

    pub(super) fn options(&self) -> SceneOptions {
        self.options
    }

    /// The drone's velocity over the last step.
    pub(super) fn velocity(&self) -> Point {
        self.velocity
    }

    /// How far ahead, in seconds of its velocity, the drone could come to rest.
    pub(super) fn braking_lead_s(&self) -> f64 {
        let braking_s = |limit| self.velocity.length() / (limit * SPEED);
        self.options.acceleration.map_or(0.0, |limit| (braking_s(limit) - STEP_S).max(0.0) / 2.0)
    }

    /// Where the drone is.
    pub fn position(&self) -> Point {
        self.position
    }

    /// Where it is to go.
    pub fn goal(&self) -> Point {
        self.goal
    }

    /// The circles as they truly are now.
    pub fn circles(&self) -> &[Circle] {
        &self.circles
    }

    /// How many steps have been flown.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// How the flight ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }
}

/// `circle` one step later.
pub(crate) fn stepped(circle: Circle) -> Circle {
    let Circle { at, velocity, radius } = circle;
    let velocity = Point::new(rebound(at.x, velocity.x), rebound(at.y, velocity.y));
    Circle { at: at + velocity * STEP_S, velocity, radius }
}

fn rebound(at: f64, velocity: f64) -> f64 {
    if (0.0..=1.0).contains(&(at + velocity * STEP_S)) { velocity } else { -velocity }
}
