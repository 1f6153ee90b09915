//! Notes taken during a flight, and their scoring into a [`Simulation`].

use wideberth_core::{Gnomonic, Place, Point};
use wideberth_plan::moving::{MovingObstacle, Trajectory};
use wideberth_plan::shorten::length;

use super::drone::Drone;
use super::tracker::HORIZON;
use super::{
    Encounter, PathSample, Prediction, ProtectedVolume, Replan, Simulation, TrafficPath,
    TrafficScenario, TrueTrack,
};
use crate::MovingMethod;

/// A replan is worth showing if it moves the route by this share of the separation.
const LEAST_CHANGE: f64 = 0.25;

/// Predictions are recorded this many time scales ahead.
const SHOWN_AHEAD: f64 = 4.0;

/// One step's time, plan and predictions.
type PlannedStep = (f64, Trajectory, Vec<MovingObstacle>);

pub(super) struct Recorder<'a> {
    scenario: &'a TrafficScenario,
    projection: Gnomonic,
    pub record: Simulation,
    last: Option<PlannedStep>,
    was_safe: bool,
    largest_change: f64,
}

impl<'a> Recorder<'a> {
    pub fn new(scenario: &'a TrafficScenario, projection: Gnomonic, method: MovingMethod) -> Self {
        let TrafficScenario { space, separation_m, .. } = *scenario;
        let record = Simulation { method, space, separation_m, ..Simulation::default() };
        let largest_change = LEAST_CHANGE * scenario.separation_m;
        Self { scenario, projection, record, last: None, was_safe: true, largest_change }
    }

    /// Notes the plan made at `now`.
    pub fn step(&mut self, now: f64, safe: bool, plan: Trajectory, obstacles: Vec<MovingObstacle>) {
        self.record.steps += 1;
        let time_s = self.scenario.depart_s + now;
        let end_s = time_s + self.scenario.step_s();
        match self.record.no_safe_plan_s.last_mut() {
            _ if safe => {}
            Some(span) if !self.was_safe => span[1] = end_s,
            _ => self.record.no_safe_plan_s.push([time_s, end_s]),
        }
        self.was_safe = safe;
        let planned = (time_s, plan, obstacles);
        if let Some(before) = &self.last {
            let change = farthest_from(&before.1, &planned.1);
            if change > self.largest_change {
                self.largest_change = change;
                self.record.replan = Some([self.replan(before), self.replan(&planned)]);
            }
        }
        self.last = Some(planned);
    }

    fn replan(&self, (time_s, plan, obstacles): &PlannedStep) -> Replan {
        let ahead_s = SHOWN_AHEAD * self.scenario.time_scale();
        let prediction = |obstacle: &MovingObstacle| Prediction {
            from: self.place(obstacle.at),
            to: self.place(obstacle.at + obstacle.velocity * ahead_s),
        };
        let near = |obstacle: &&MovingObstacle| {
            obstacle.is_within_reach(plan.at(0.0), self.scenario.speed)
        };
        Replan {
            time_s: *time_s,
            plan: plan.corners().map(|at| self.place(at)).collect(),
            predictions: obstacles.iter().filter(near).map(prediction).collect(),
        }
    }

    /// Scores the flight of `drone` against the true `tracks`.
    pub fn finish(self, drone: &Drone, tracks: &[TrueTrack]) -> Simulation {
        let (scenario, flown) = (self.scenario, &drone.flown);
        let sample = |time: f64, at, alt_m| PathSample {
            time_s: scenario.depart_s + time,
            place: self.place(at),
            alt_m,
        };
        let own =
            flown.points().iter().map(|it| sample(it.time, it.at, drone.altitude_at(it.time)));
        let mut path: Vec<PathSample> = own.collect();
        // The way through the plane and back moves a position in its last digits.
        path[0].place = Place::new(scenario.space, scenario.from);
        if let Some(last) = path.last_mut().filter(|_| self.record.arrived) {
            last.place = Place::new(scenario.space, scenario.to);
        }
        let mut encounters: Vec<Encounter> =
            tracks.iter().filter_map(|track| self.encounter(drone, track)).collect();
        let closest =
            encounters.iter().min_by(|a, b| a.distance_m.total_cmp(&b.distance_m)).cloned();
        encounters.retain(|encounter| encounter.distance_m < scenario.separation_m);
        encounters.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        let anywhere = ProtectedVolume { band: None, ..ProtectedVolume::of(scenario) };
        let sight_m =
            2.0 * HORIZON * scenario.separation_m + flown.at(0.0).distance(flown.end().at);
        let near = tracks.iter().filter(|track| {
            anywhere.closest(flown, track).is_some_and(|near| near.distance < sight_m)
        });
        let traffic_path = |track: &TrueTrack| {
            let fixes = track.between(0.0, flown.end().time).into_iter();
            let path = fixes.map(|fix| sample(fix.time, fix.at, fix.altitude)).collect();
            TrafficPath { id: track.id.clone(), path }
        };
        let traffic = near.map(traffic_path).collect();
        let Simulation { method, guided, overrides, .. } = self.record;
        let help = |moves, name| if moves > 0 { name } else { "" };
        Simulation {
            flown_by: format!("{method}{}{}", help(guided, "+guide"), help(overrides, "+safety")),
            duration_s: flown.end().time,
            // An empty sum is -0.
            length_m: length(&Vec::from_iter(flown.corners())) + 0.0,
            closest,
            conflicts: encounters,
            path,
            traffic,
            ..self.record
        }
    }

    fn encounter(&self, drone: &Drone, track: &TrueTrack) -> Option<Encounter> {
        let near =
            ProtectedVolume::of(self.scenario).closest(&drone.flown, &drone.as_if_level(track))?;
        let reported = track.fixes.partition_point(|fix| fix.time <= near.time).saturating_sub(1);
        Some(Encounter {
            id: track.id.clone(),
            time_s: self.scenario.depart_s + near.time,
            distance_m: near.distance,
            report_age_s: (near.time - track.fixes[reported].time).max(0.0),
        })
    }

    fn place(&self, point: Point) -> Place {
        Place::new(self.scenario.space, self.projection.unproject(point))
    }
}

/// How far the first corners of `new` lie from the line of `old`.
fn farthest_from(old: &Trajectory, new: &Trajectory) -> f64 {
    let off = |corner: Point| {
        let legs = old.points().array_windows();
        legs.map(|[a, b]| corner.nearest_on(a.at, b.at).distance(corner)).reduce(f64::min)
    };
    new.corners().take(8).filter_map(off).fold(0.0, f64::max)
}
