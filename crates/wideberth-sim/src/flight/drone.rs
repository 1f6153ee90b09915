//! The vehicle: it follows a plan as far as its limits let it, and never enters a zone.

use std::f64::consts::TAU;

use wideberth_core::Point;
use wideberth_plan::moving::{IsClear, Trajectory, at_most};

use super::{TrackPoint, TrafficScenario, TrueTrack};

/// How many directions of thrust are tried when the wanted one leads into a zone.
const THRUSTS: u32 = 16;

pub(super) struct Drone<'a> {
    scenario: &'a TrafficScenario,
    step_s: f64,
    velocity: Point,
    pub flown: Trajectory,
    /// How far it has risen since departure: then, and after each step.
    rises: Vec<f64>,
}

impl<'a> Drone<'a> {
    /// A drone at rest at `start`.
    pub fn new(scenario: &'a TrafficScenario, start: Point) -> Self {
        let flown = Trajectory::starting_at(start);
        let (step_s, velocity) = (scenario.step_s(), Point::default());
        Self { scenario, step_s, velocity, flown, rises: vec![0.0] }
    }

    pub fn position(&self) -> Point {
        self.flown.end().at
    }

    fn rise_at(&self, time: f64) -> f64 {
        let (steps, last) = (time / self.step_s, self.rises.len() - 1);
        let [before, after] = [0, 1].map(|next| self.rises[last.min(steps as usize + next)]);
        before + (after - before) * steps.fract()
    }

    /// Its altitude at `time`, if it has one.
    pub fn altitude_at(&self, time: f64) -> Option<f64> {
        let altitude_m = self.scenario.altitude_m? + self.rise_at(time);
        // Rounding must not carry it out of its band.
        Some(self.scenario.band.map_or(altitude_m, |it| altitude_m.clamp(it.floor_m, it.ceiling_m)))
    }

    /// Climbs or descends toward `target_m` for a step, if it has a band to do so in.
    pub fn climb(&mut self, target_m: Option<f64>) {
        let TrafficScenario { band, altitude_m, .. } = *self.scenario;
        if let (Some(band), Some(first_m), Some(target_m)) = (band, altitude_m, target_m) {
            let (rise, most) = (self.rises[self.rises.len() - 1], band.climb_rate * self.step_s);
            self.rises.push((target_m - first_m).clamp(rise - most, rise + most));
        }
    }

    /// `track`, lowered by as much as the drone has risen. To a drone that held its altitude, it is
    /// level at the times when the true one was.
    pub fn as_if_level(&self, track: &TrueTrack) -> TrueTrack {
        let steps = (1..self.rises.len()).filter_map(|step| track.at(step as f64 * self.step_s));
        let mut fixes = track.between(0.0, self.flown.end().time);
        fixes.extend(steps);
        fixes.sort_by(|a, b| a.time.total_cmp(&b.time));
        fixes.dedup_by_key(|fix| fix.time);
        for TrackPoint { time, altitude, .. } in &mut fixes {
            *altitude = altitude.map(|metres| metres - self.rise_at(*time));
        }
        TrueTrack { id: track.id.clone(), fixes }
    }

    /// The place to plan from, and how many seconds ahead it lies.
    ///
    /// A steady turn ends on the same line, at the same time, as flying straight on for half the
    /// turn's time and turning on the spot. So plans start where the drone could come to rest.
    pub fn pivot(&self) -> (Point, f64) {
        let lead_s = self.scenario.braking_s(self.velocity.length()) / 2.0;
        (self.position() + self.velocity * lead_s, lead_s)
    }

    /// Flies the step from `now` by `plan`, which starts at the pivot. Says whether it arrived.
    pub fn fly(&mut self, now: f64, plan: &Trajectory, goal: Point, is_clear: IsClear) -> bool {
        let start = self.position();
        match self.scenario.acceleration {
            Some(limit) => {
                let end = self.accelerate(plan, goal, limit, is_clear);
                self.flown.push(now + self.step_s, end);
            }
            None => self.trace(now, plan, goal, is_clear),
        }
        self.velocity = (self.position() - start) / self.step_s;
        self.position() == goal
    }

    /// Flies the plan exactly, corners within the step included.
    fn trace(&mut self, now: f64, plan: &Trajectory, goal: Point, is_clear: IsClear) {
        let corners = plan.points()[1..].iter().take_while(|point| point.time < self.step_s);
        let corners = corners.map(|point| (point.time, point.at));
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

    /// Where a step of steering toward the plan's velocity ends. Braking from there stays clear.
    fn accelerate(&self, plan: &Trajectory, goal: Point, limit: f64, is_clear: IsClear) -> Point {
        let (speed, step_s, start) = (self.scenario.speed, self.step_s, self.position());
        let gain = limit * step_s;
        let possible = |wish: Point| at_most(wish, self.scenario.ground_speed(wish.unit()));
        let steer = |wish| self.velocity + at_most(possible(wish) - self.velocity, gain);
        let can_stop = |&velocity: &Point| {
            let braking = velocity * (self.scenario.braking_s(velocity.length()) / 2.0);
            is_clear(start, start + velocity * step_s + braking)
        };
        let landing = (goal - start) / step_s;
        if landing.length() <= gain
            && steer(landing).distance(landing) <= 1e-9 * speed
            && can_stop(&landing)
        {
            return goal;
        }
        let mut wish = plan.opening_velocity(step_s);
        if plan.at(step_s) == goal {
            // The pivot is all but there: aim the drone itself, at a speed that it can shed.
            let pace = (2.0 * limit * start.distance(goal)).sqrt() - gain / 2.0;
            wish = landing.unit() * pace.max(gain).min(landing.length());
        }
        let velocity = Some(steer(wish)).filter(can_stop).unwrap_or_else(|| {
            // The step may cut a corner of the plan, so make for that corner, at worst creeping.
            let corner = plan.points().get(1).map_or(start, |point| point.at);
            let wish = (corner - plan.at(0.0)).unit() * speed;
            let pace = (gain * gain + 2.0 * limit * start.distance(corner)).sqrt() - gain;
            let creep = steer((corner - start).unit() * pace);
            let ways =
                (0..THRUSTS).map(|k| Point::from_angle(TAU * f64::from(k) / f64::from(THRUSTS)));
            let others = ways.map(|way| steer(self.velocity + way * gain)).chain([creep]);
            let nearest = |a: &Point, b: &Point| a.distance(wish).total_cmp(&b.distance(wish));
            let brake = steer(Point::default());
            others.filter(can_stop).chain([brake]).min_by(nearest).unwrap_or(brake)
        });
        start + velocity * step_s
    }
}
