//! The loop.

use std::time::Instant;

use wideberth_core::{Checker, Point, Rejection, Route, Rules, Space, Waypoint};
use wideberth_formats::tracks::Traffic;
use wideberth_plan::Obstacles;
use wideberth_plan::moving::{Situation, Trajectory};

use super::drone::Drone;
use super::guide::{self, Guide};
use super::log::Log;
use super::pilot::{Pilot, REACH};
use super::sensor::Feed;
use super::watch::Watch;
use super::{FlightError, Method, Sample, Scenario, Simulation, Track};

/// Flies `scenario` through `traffic`, clear of the zones that `zones` forbids at any height or
/// time. A flight that cannot be made is no error: it has not `arrived`, and gives its `reason`.
pub fn simulate(
    scenario: &Scenario,
    traffic: &Traffic,
    zones: Option<&Checker>,
    method: Method,
) -> Result<Simulation, FlightError> {
    scenario.check()?;
    if traffic.space != scenario.space {
        return Err(match traffic.space {
            Space::Geographic => FlightError::GeographicTraffic,
            Space::Planar => FlightError::PlanarTraffic,
        });
    }
    let obstacles = zones.map(|checker| {
        Obstacles::new(checker.airspace(), checker.rules().margin_m, |part| checker.forbids(part))
    });
    let spare_m = 2.0 * REACH * scenario.separation_m;
    let field = obstacles.as_ref().map(|it| guide::field(it, scenario, spare_m)).transpose();
    let frame = Guide::frame(field.as_ref().ok().and_then(Option::as_ref), scenario);
    let (start, goal) = (frame.project(scenario.from), frame.project(scenario.to));
    let guide = field
        .as_ref()
        .map_err(String::clone)
        .and_then(|field| Guide::new(field.as_ref(), start, goal));
    let tracks: Vec<Track> =
        traffic.recordings.iter().map(|one| Track::new(one, &frame, scenario.depart_s)).collect();
    let mut log = Log::new(scenario, frame, method.name());
    let flown = match guide {
        Ok(guide) => fly(scenario, &tracks, guide, [start, goal], method, &mut log)?,
        Err(reason) => {
            log.record.reason = Some(reason);
            return Ok(log.finish(&Trajectory::starting_at(start), &[]));
        }
    };
    log.record.warnings = super::traffic::warnings(scenario, traffic, flown.end().time);
    let simulation = log.finish(&flown, &tracks);
    zones.map_or(Ok(()), |checker| check(checker, scenario, &simulation))?;
    Ok(simulation)
}

fn fly(
    scenario: &Scenario,
    tracks: &[Track],
    mut guide: Guide,
    [start, goal]: [Point; 2],
    method: Method,
    log: &mut Log,
) -> Result<Trajectory, FlightError> {
    let (step_s, steps) = (scenario.step_s(), scenario.steps(guide.length())?);
    let mut feed = Feed::new(scenario, tracks, f64::from(steps) * step_s)?;
    let mut watch = Watch::new(scenario)?;
    let mut pilot = Pilot::new(scenario, method);
    let mut drone = Drone::new(scenario.vehicle, step_s, start);
    let mut arrived = start == goal;
    while !arrived && log.record.steps < steps {
        let now = f64::from(log.record.steps) * step_s;
        // The camera looks down the route, so that it does not turn its back on what it dodges.
        let news = feed.sense(now, drone.position(), guide.corners()[0] - drone.position())?;
        let began = Instant::now();
        news.into_iter().try_for_each(|(key, fix)| watch.hear(key, fix))?;
        let (position, lead_s) = drone.pivot();
        guide.advance(position);
        let (movers, is_clear) = (watch.predict(now + lead_s), |a, b| guide.is_clear(a, b));
        let situation =
            Situation { position, guide: guide.corners(), movers: &movers, is_clear: &is_clear };
        let plan = pilot.plan(now, &situation, guide.length());
        log.record.planning_s.push(began.elapsed().as_secs_f64());
        arrived = drone.fly(now, &plan.trajectory, goal, &is_clear);
        log.step(now, plan.safe, plan.trajectory, movers);
    }
    log.record.overrides = pilot.overrides;
    log.record.arrived = arrived;
    log.record.reason = (!arrived).then(|| "time ran out\nhint: raise --time-limit".to_owned());
    Ok(drone.flown)
}

/// Has the checker pass the path as it will be handed out.
fn check(
    checker: &Checker,
    scenario: &Scenario,
    simulation: &Simulation,
) -> Result<(), FlightError> {
    let waypoint = |sample: &Sample| Waypoint {
        at: sample.place.coord(),
        height_m: 0.0,
        amsl_m: None,
        time_s: sample.time_s - scenario.depart_s,
        speed_mps: None,
    };
    let waypoints = simulation.path.iter().map(waypoint).collect();
    // Without ground and date, every forbidden zone blocks at all heights and times.
    let Rules { margin_m, allow, caution, .. } = checker.rules().clone();
    let rules = Rules { margin_m, allow, caution, ..Rules::default() };
    let route = Route { space: scenario.space, waypoints, speed_mps: scenario.vehicle.speed };
    Checker::new(checker.airspace(), &rules).pass(route).map(drop).map_err(|rejection| {
        let at = match rejection {
            Rejection::Findings(findings) => findings.first().map(|finding| finding.at),
            Rejection::Terrain(_) => None,
        };
        FlightError::Refused(scenario.space.describe(at.unwrap_or(scenario.from)))
    })
}
