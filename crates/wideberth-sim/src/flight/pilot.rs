//! A policy at the controls of a full-size flight, which it is shown as if in the unit square.

use wideberth_core::Point;
use wideberth_plan::moving::Situation;
use wideberth_plan::shorten::bisect;

use super::TrafficScenario;
use crate::square::{GOAL_RADIUS, SPEED, STEP_S};
use crate::{Action, Circle, Observation, Policy, SCAN_RANGE};

/// The square is scaled to about this many separations a side, which makes the separation the size
/// of the circles in training.
const SQUARE_SIDE: f64 = 30.0;

/// Zones are shown this much farther off than they are, in sides. The guide runs along their
/// margins, so a policy that kept its usual berth from them would never reach its corners.
const ZONE_SETBACK: f64 = 0.15;

/// A policy's memory is wiped if the cosine of a change in its aim is under this.
const SAME_AIM: f64 = 0.96;

pub(super) struct PolicyPilot {
    policy: Box<dyn Policy>,
    speed: f64,
    step_s: f64,
    /// A move is held for this many steps, to keep the pace of training.
    hold: u32,
    side_m: f64,
    last: Option<HeldMove>,
}

#[derive(Clone, Copy)]
struct HeldMove {
    from: Point,
    ahead: Point,
    velocity: Point,
    steps_left: u32,
}

impl PolicyPilot {
    pub fn new(scenario: &TrafficScenario, policy: Box<dyn Policy>) -> Self {
        let (speed, step_s) = (scenario.sure_speed(), scenario.step_s());
        let side_per_step = speed * step_s / (SPEED * STEP_S);
        let hold = (SQUARE_SIDE * scenario.separation_m / side_per_step).round().max(1.0);
        Self { policy, speed, step_s, hold: hold as u32, side_m: hold * side_per_step, last: None }
    }

    /// The policy's velocity for this step, with `left_m` still to fly. It has none where training
    /// counts a flight as arrived, or where it would enter a zone.
    pub fn velocity(&mut self, situation: &Situation, left_m: f64) -> Option<Point> {
        if left_m <= GOAL_RADIUS * self.side_m {
            return None;
        }
        let held = self.last.filter(|held| held.steps_left > 0);
        let held = held.unwrap_or_else(|| self.consult(situation, left_m));
        self.last = Some(HeldMove { steps_left: held.steps_left - 1, ..held });
        let end = situation.position + held.velocity * self.step_s;
        (situation.is_clear)(situation.position, end).then_some(held.velocity)
    }

    fn consult(&mut self, situation: &Situation, left_m: f64) -> HeldMove {
        let (Situation { position, guide, obstacles, is_clear }, side_m) =
            (*situation, self.side_m);
        // The policy's goal lies toward the guide's next corner, and never over a side away.
        let ahead = (guide[0] - position).unit();
        let aim = position + ahead * left_m.min(side_m);
        if self.last.is_none_or(|last| last.ahead.dot(ahead) < SAME_AIM) {
            self.policy.reset();
        }
        let level = obstacles.iter().filter(|obstacle| obstacle.from == 0.0);
        let circles: Vec<Circle> = level
            .map(|it| Circle {
                at: it.at / side_m,
                velocity: it.velocity * (SPEED / self.speed),
                radius: (it.separation + it.spread.min(it.separation / 4.0)) / side_m,
            })
            .collect();
        // The way to the aim is clear of zones, so they matter only while there is traffic to dodge.
        let is_in_scan = |it: &Circle| it.at.distance(position / side_m) < SCAN_RANGE + it.radius;
        let shows_zones = circles.iter().any(is_in_scan);
        let wall = |ray: Point| {
            let sight = SCAN_RANGE - ZONE_SETBACK;
            let is_free = |share| is_clear(position, position + ray * (share * sight * side_m));
            if !shows_zones || is_free(1.0) {
                SCAN_RANGE
            } else {
                ZONE_SETBACK + sight * bisect(7, is_free)
            }
        };
        let flown = self.last.map_or(Point::default(), |last| position - last.from);
        let observation = Observation {
            moved: Action::from_share(flown / (SPEED * STEP_S * side_m), ahead),
            ..Observation::sense(position / side_m, aim / side_m, &circles, wall)
        };
        let velocity = self.policy.act(&observation).share(ahead) * self.speed;
        HeldMove { from: position, ahead, velocity, steps_left: self.hold }
    }
}
