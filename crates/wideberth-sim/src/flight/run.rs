//! The loop of a flight.

use std::time::Instant;

use wideberth_core::{Checker, Gnomonic, Point};
use wideberth_formats::tracks::Traffic;
use wideberth_plan::Obstacles;
use wideberth_plan::moving::{Situation, Trajectory};

use super::drone::Drone;
use super::error::{Result, SimulationError};
use super::guidance::{Guidance, REACH};
use super::guide::{self, Guide};
use super::recorder::Recorder;
use super::sensor::SensorFeed;
use super::tracker::TrafficTracker;
use super::{PathSample, Simulation, TrafficScenario, TrueTrack, Unfinished};
use crate::Controller;

/// Flies `scenario` through `traffic`, clear of the zones that `zones` forbids at any height or
/// time. A flight that cannot be made is no error: it has not `arrived`, and gives its `reason`.
pub fn simulate(
    scenario: &TrafficScenario,
    traffic: &Traffic,
    zones: Option<&Checker>,
    controller: &Controller,
) -> Result<Simulation> {
    scenario.check()?;
    if traffic.space != scenario.space {
        return Err(SimulationError::OtherSpace(traffic.space));
    }
    let obstacles = zones.map(|checker| {
        Obstacles::new(checker.airspace(), checker.rules().margin_m, |part| checker.forbids(part))
            .with_margins(checker.rules())
    });
    let spare_m = 2.0 * REACH * scenario.separation_m;
    let map = obstacles.as_ref().map(|it| guide::obstacle_map(it, scenario, spare_m)).transpose();
    let projection = match &map {
        Ok(Some(map)) => *map.projection(),
        _ => Gnomonic::new(scenario.space, scenario.space.along(scenario.from, scenario.to, 0.5)),
    };
    let ends = [scenario.from, scenario.to].map(|at| projection.project(at));
    let guide = map.as_ref().map_err(Clone::clone).and_then(|it| Guide::new(it.as_ref(), ends));
    let track = |recording| TrueTrack::new(recording, &projection, scenario.depart_s);
    let tracks: Vec<TrueTrack> = traffic.recordings.iter().map(track).collect();
    let mut recorder = Recorder::new(scenario, projection, controller.method());
    let flown = match guide {
        Ok(guide) => fly(scenario, &tracks, guide, ends, controller, &mut recorder)?,
        Err(reason) => {
            recorder.record.reason = Some(reason);
            return Ok(recorder.finish(&Trajectory::starting_at(ends[0]), &[]));
        }
    };
    recorder.record.warnings = super::traffic::warnings(scenario, traffic, flown.end().time);
    let simulation = recorder.finish(&flown, &tracks);
    zones.map_or(Ok(()), |checker| check(checker, scenario, &simulation.path))?;
    Ok(simulation)
}

fn fly(
    scenario: &TrafficScenario,
    tracks: &[TrueTrack],
    mut guide: Guide,
    [start, goal]: [Point; 2],
    controller: &Controller,
    recorder: &mut Recorder,
) -> Result<Trajectory> {
    let (step_s, steps) = (scenario.step_s(), scenario.steps(guide.length())?);
    let mut feed = SensorFeed::new(scenario, tracks, f64::from(steps) * step_s)?;
    let mut tracker = TrafficTracker::new(scenario)?;
    let mut guidance = Guidance::new(scenario, controller);
    let mut drone = Drone::new(scenario, start);
    let mut arrived = start == goal;
    while !arrived && recorder.record.steps < steps {
        let now = f64::from(recorder.record.steps) * step_s;
        // The camera looks down the route, so that it does not turn its back on what it dodges.
        let reports = feed.sense(now, drone.position(), guide.corners()[0] - drone.position())?;
        let began = Instant::now();
        reports.into_iter().try_for_each(|(key, fix)| tracker.update(key, fix))?;
        let (position, lead_s) = drone.pivot();
        guide.advance(position);
        let predictions = tracker.predict(now + lead_s);
        let (obstacles, is_clear) = (&predictions, &|a, b| guide.is_clear(a, b));
        let situation = Situation { position, guide: guide.corners(), obstacles, is_clear };
        let plan = guidance.plan(now, &situation, guide.length());
        recorder.record.planning_s.push(began.elapsed().as_secs_f64());
        arrived = drone.fly(now, &plan.trajectory, goal, is_clear);
        recorder.step(now, plan.safe, plan.trajectory, predictions);
    }
    recorder.record.overrides = guidance.overrides;
    recorder.record.arrived = arrived;
    recorder.record.reason = (!arrived).then_some(Unfinished::TimedOut);
    Ok(drone.flown)
}

/// Has the checker pass the path as it will be handed out. Every forbidden zone blocks, at all
/// heights and times.
fn check(checker: &Checker, scenario: &TrafficScenario, path: &[PathSample]) -> Result<()> {
    for (from, to) in path.iter().zip(path.iter().skip(1).chain(path.last())) {
        let (from, to) = (from.place.coord(), to.place.coord());
        if let Some(span) = checker
            .airspace()
            .spans(from, to, checker.margins().clone(), |part| checker.forbids(part))
            .first()
        {
            let at = scenario.space.along(from, to, span.from.midpoint(span.to));
            return Err(SimulationError::Refused(scenario.space.describe(at)));
        }
    }
    Ok(())
}
