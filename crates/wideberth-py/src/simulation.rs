//! One flight among recorded or made-up traffic.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use serde::Deserialize;
use wideberth_core::{Checker, Wind};
use wideberth_formats::tracks;
use wideberth_sim::flight::{self, AltitudeBand, Sensor, TrafficScenario};

use crate::airspace::space;
use crate::error::{Error, Result, detached, from_json, to_json};
use crate::policies::method;
use crate::problem::Problem;

/// The keyword arguments of `wideberth.moving.simulate`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SimulationRequest {
    start: [f64; 2],
    goal: [f64; 2],
    planar: bool,
    separation: f64,
    generate: Option<usize>,
    planner: String,
    bare: bool,
    depart: Option<f64>,
    speed: f64,
    acceleration: Option<f64>,
    altitude: Option<f64>,
    vertical_separation: Option<f64>,
    min_altitude: Option<f64>,
    max_altitude: Option<f64>,
    climb_rate: Option<f64>,
    wind: Option<Wind>,
    noise: f64,
    dropout: f64,
    camera_range: Option<f64>,
    time_limit: Option<f64>,
    seed: u64,
}

impl SimulationRequest {
    fn scenario(&self, first_report_s: Option<f64>) -> TrafficScenario {
        let space = space(self.planar);
        let [from, to] = [self.start, self.goal].map(|[first, second]| space.typed(first, second));
        let reports = Sensor::Reports { noise_m: self.noise, dropout: self.dropout };
        let climb_rate = self.climb_rate.unwrap_or(AltitudeBand::CLIMB_RATE);
        let altitude_m = self.altitude.unwrap_or_default();
        TrafficScenario {
            space,
            from,
            to,
            depart_s: self.depart.or(first_report_s).unwrap_or(0.0),
            speed: self.speed,
            acceleration: self.acceleration,
            separation_m: self.separation,
            vertical_separation_m: (self.vertical_separation)
                .unwrap_or(TrafficScenario::VERTICAL_SEPARATION_M),
            altitude_m: self.altitude,
            band: AltitudeBand::about(altitude_m, self.min_altitude, self.max_altitude, climb_rate),
            wind: self.wind.unwrap_or_default().velocity(),
            time_limit_s: self.time_limit,
            sensor: self.camera_range.map_or(reports, |range_m| Sensor::Camera { range_m }),
            seed: self.seed,
        }
    }
}

/// The flight as JSON and in words, and the text of each other kind of file.
#[pyfunction]
pub fn simulate(
    py: Python<'_>,
    request: &str,
    traffic: Option<PathBuf>,
    model: Option<PathBuf>,
    zones: Option<&Problem>,
) -> Result<(String, String, BTreeMap<&'static str, String>)> {
    detached(py, || {
        let request: SimulationRequest = from_json(request)?;
        let method = method(&request.planner)?;
        if !method.is_learned() && (model.is_some() || request.bare) {
            return Err(Error::bad_input("`model` and `bare` are for the policies, such as cnn"));
        }
        let controller = wideberth_learn::controller(method, model.as_deref(), !request.bare)?;
        let recorded =
            traffic.as_deref().map(tracks::read).transpose().map_err(Error::bad_input)?;
        let span = recorded.as_ref().and_then(flight::time_span);
        let scenario = request.scenario(span.map(|(first_s, _)| first_s));
        let generated = || flight::crossing_traffic(&scenario, request.generate.unwrap_or(0));
        let traffic = recorded.map_or_else(generated, Ok)?;
        let checker = zones.map(|problem| Checker::new(problem.airspace(), problem.get().rules()));
        let zones = checker.as_ref();
        let flight = flight::simulate(&scenario, &traffic, zones, &controller)?;
        let files =
            [("svg", flight.picture(zones)), ("html", flight.html(zones)), ("csv", flight.csv())];
        Ok((to_json(&flight)?, flight.to_string(), files.into()))
    })
}
