//! The vehicle: it follows a plan as far as its limits let it, and never enters a zone.

use std::f64::consts::TAU;

use wideberth_core::Point;
use wideberth_plan::moving::{IsClear, Trajectory, Vehicle};

/// How many directions of thrust are tried when the wanted one leads into a zone.
const THRUSTS: u32 = 16;

pub(super) struct Drone {
    vehicle: Vehicle,
    step_s: f64,
    pub velocity: Point,
    pub flown: Trajectory,
}

impl Drone {
    /// A drone at rest at `start`.
    pub fn new(vehicle: Vehicle, step_s: f64, start: Point) -> Self {
        Self { vehicle, step_s, velocity: Point::default(), flown: Trajectory::starting_at(start) }
    }

    pub fn position(&self) -> Point {
        self.flown.end().at
    }

    /// The place to plan from, and how many seconds ahead it lies.
    ///
    /// A steady turn ends on the same line, at the same time, as flying straight on for half the
    /// turn's time and turning on the spot. So plans start where the drone could come to rest.
    pub fn pivot(&self) -> (Point, f64) {
        let lead_s =
            self.vehicle.acceleration.map_or(0.0, |limit| self.velocity.length() / (2.0 * limit));
        (self.position() + self.vehicle.braking(self.velocity), lead_s)
    }

    /// Flies the step from `now` by `plan`, which starts at the pivot. Says whether it arrived.
    pub fn fly(&mut self, now: f64, plan: &Trajectory, goal: Point, is_clear: IsClear) -> bool {
        let start = self.position();
        match self.vehicle.acceleration {
            Some(limit) => self.accelerate(now, plan, goal, limit, is_clear),
            None => self.trace(now, plan, goal, is_clear),
        }
        self.velocity = (self.position() - start) / self.step_s;
        self.position() == goal
    }

    /// Flies the plan exactly, corners within the step included.
    fn trace(&mut self, now: f64, plan: &Trajectory, goal: Point, is_clear: IsClear) {
        let corners = plan.stamps()[1..].iter().take_while(|stamp| stamp.time < self.step_s);
        let corners = corners.map(|stamp| (stamp.time, stamp.at));
        for (time, at) in corners.chain([(self.step_s, plan.at(self.step_s))]) {
            if self.position() == goal || !is_clear(self.position(), at) {
                break;
            }
            self.flown.push(now + time, at);
        }
        if self.position() != goal {
            self.flown.push(now + self.step_s, self.position());
        }
    }

    /// Steers toward the plan's velocity, only ever to one from which braking stays clear.
    fn accelerate(
        &mut self,
        now: f64,
        plan: &Trajectory,
        goal: Point,
        limit: f64,
        is_clear: IsClear,
    ) {
        let (vehicle, step_s, start) = (self.vehicle, self.step_s, self.position());
        let steer = |wish: Point| vehicle.steer(self.velocity, wish, step_s);
        let can_stop = |velocity: &Point| {
            is_clear(start, start + *velocity * step_s + vehicle.braking(*velocity))
        };
        let landing = (goal - start) / step_s;
        if landing.length() <= limit * step_s
            && steer(landing).distance(landing) <= 1e-9 * vehicle.speed
            && can_stop(&landing)
        {
            return self.flown.push(now + step_s, goal);
        }
        let mut wish = plan.opening_velocity(step_s);
        if plan.at(step_s) == goal {
            // The pivot is all but there: aim the drone itself, at a speed that it can shed.
            let pace = (2.0 * limit * start.distance(goal)).sqrt() - limit * step_s / 2.0;
            wish = landing.unit() * pace.max(limit * step_s).min(landing.length());
        }
        let velocity = Some(steer(wish)).filter(can_stop).unwrap_or_else(|| {
            // The step may cut a corner of the plan, so make for that corner, at worst creeping.
            let corner = plan.stamps().get(1).map_or(start, |stamp| stamp.at);
            let wish = (corner - plan.at(0.0)).unit() * vehicle.speed;
            let gain = limit * step_s;
            let pace = (gain * gain + 2.0 * limit * start.distance(corner)).sqrt() - gain;
            let creep = steer((corner - start).unit() * pace);
            let ways =
                (0..THRUSTS).map(|k| Point::from_angle(TAU * f64::from(k) / f64::from(THRUSTS)));
            let others = ways.map(|way| steer(self.velocity + way * gain)).chain([creep]);
            let nearest = |a: &Point, b: &Point| a.distance(wish).total_cmp(&b.distance(wish));
            others
                .filter(can_stop)
                .chain([steer(Point::default())])
                .min_by(nearest)
                .unwrap_or_default()
        });
        self.flown.push(now + step_s, start + velocity * step_s);
    }
}
