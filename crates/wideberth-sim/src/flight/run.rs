//! The loop of a flight.

use std::time::Instant;

use wideberth_core::{Checker, Gnomonic, Point};
use wideberth_formats::tracks::Traffic;
use wideberth_plan::Obstacles;
use wideberth_plan::moving::Situation;

use super::drone::Drone;
use super::error::{Result, SimulationError};
use super::guidance::{Guidance, REACH};
use super::guide::{self, Guide};
use super::recorder::Recorder;
use super::sensor::SensorFeed;
use super::tracker::TrafficTracker;
use super::{PathSample, Simulation, TrackPoint, TrafficScenario, TrueTrack, Unfinished};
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
    if scenario.band.is_some() && !matches!(controller, Controller::SpaceTime) {
        return Err(SimulationError::FliesLevel(controller.method()));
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
    let drone = match guide {
        Ok(guide) => fly(scenario, &tracks, guide, ends, controller, &mut recorder)?,
        Err(reason) => {
            recorder.record.reason = Some(reason);
            return Ok(recorder.finish(&Drone::new(scenario, ends[0]), &[]));
        }
    };
    recorder.record.warnings = super::traffic::warnings(scenario, traffic, drone.flown.end().time);
    let simulation = recorder.finish(&drone, &tracks);
    zones.map_or(Ok(()), |checker| check(checker, scenario, &simulation.path))?;
    Ok(simulation)
}

fn fly<'a>(
    scenario: &'a TrafficScenario,
    tracks: &[TrueTrack],
    mut guide: Guide,
    [start, goal]: [Point; 2],
    controller: &Controller,
    recorder: &mut Recorder,
) -> Result<Drone<'a>> {
    let (step_s, steps) = (scenario.step_s(), scenario.steps(guide.length())?);
    let mut feed = SensorFeed::new(scenario, tracks, f64::from(steps) * step_s)?;
    let mut tracker = TrafficTracker::new(scenario)?;
    let mut guidance = Guidance::new(scenario, controller);
    let mut drone = Drone::new(scenario, start);
    let gives_way = matches!(controller, Controller::SpaceTime)
        && (scenario.band.is_some() || scenario.wind != Point::default());
    let mut arrived = start == goal;
    while !arrived && recorder.record.steps < steps {
        wideberth_core::cancel::checkpoint();
        let now = f64::from(recorder.record.steps) * step_s;
        // The camera looks down the route, so that it does not turn its back on what it dodges.
        let (at, altitude) = (drone.position(), drone.altitude_at(now));
        let reports =
            feed.sense(TrackPoint { time: now, at, altitude }, guide.corners()[0] - at)?;
        let began = Instant::now();
        reports.into_iter().try_for_each(|(key, fix)| tracker.update(key, fix))?;
        let (position, lead_s) = drone.pivot();
        guide.advance(position);
        let predictions = tracker.predict(now + lead_s, altitude);
        let (obstacles, is_clear) = (&predictions, &|a, b| guide.is_clear(a, b));
        let situation = Situation { position, guide: guide.corners(), obstacles, is_clear };
        let (plan, target_m) = if gives_way {
            let intruders = tracker.intruders(now + lead_s);
            guidance.give_way(now, &situation, guide.length(), altitude, &intruders)
        } else {
            (guidance.plan(now, &situation, guide.length()), None)
        };
        recorder.record.planning_s.push(began.elapsed().as_secs_f64());
        drone.climb(target_m);
        arrived = drone.fly(now, &plan.trajectory, goal, is_clear);
        recorder.step(now, plan.safe, plan.trajectory, predictions);
    }
    recorder.record.overrides = guidance.overrides;
    recorder.record.guided = guidance.guided;
    recorder.record.arrived = arrived;
    recorder.record.reason = (!arrived).then_some(Unfinished::TimedOut);
    Ok(drone)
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
