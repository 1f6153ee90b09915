//! A flight among moving traffic, for playback.

use serde::{Deserialize, Serialize};
use serde_json::json;
use wideberth::Settings;
use wideberth_core::{Checker, LatLon, Space};
use wideberth_options::FlightOptions;
use wideberth_sim::MovingMethod;
use wideberth_sim::flight::{self, Simulation, TrafficScenario};

use super::Workspace;
use super::command::CommandLine;
use super::http::{self, HttpError, Reply};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SimulateRequest {
    from: LatLon,
    to: LatLon,
    separation: f64,
    #[serde(default)]
    settings: FlightOptions,
    planner: Option<MovingMethod>,
    generate: Option<usize>,
    depart: Option<f64>,
    altitude: Option<f64>,
    format: Option<String>,
}

/// A simulated flight.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SimulateReply {
    #[serde(flatten)]
    simulation: Simulation,
    command: CommandLine,
}

pub fn simulate(workspace: &Workspace, request: SimulateRequest) -> Reply {
    let SimulateRequest { from, to, separation, generate, depart, altitude, .. } = request;
    // As in the command, zones block at every height and time.
    let FlightOptions { seed, settings: Settings { margin, margin_for, allow, speed, .. }, .. } =
        request.settings;
    let settings = Settings { margin, margin_for, allow, speed, ..Settings::default() };
    let rules = settings.rules(None)?;
    let method = request.planner.unwrap_or_default();
    let controller = wideberth_learn::controller(method, None, true).map_err(HttpError::bad)?;
    let recorded = workspace.traffic().filter(|_| generate.is_none());
    let first_report = recorded.and_then(|(_, traffic)| Some(flight::time_span(traffic)?.0));
    let speed = rules.vehicle.speed_mps;
    let scenario = TrafficScenario {
        depart_s: depart.or(first_report).unwrap_or(0.0),
        altitude_m: altitude,
        seed,
        ..TrafficScenario::new(Space::Geographic, from.into(), to.into(), speed, separation)
    };
    let generated = generate.map(|count| flight::crossing_traffic(&scenario, count));
    let generated = generated.transpose().map_err(HttpError::bad)?;
    let traffic = (generated.as_ref().or(recorded.map(|(_, traffic)| traffic)))
        .ok_or_else(|| HttpError::bad("open a traffic file, or give `generate`"))?;
    let checker = Checker::new(workspace.airspace(), &rules);
    let zones = Some(&checker);
    let simulation =
        flight::simulate(&scenario, traffic, zones, &controller).map_err(HttpError::bad)?;
    if let Some(format) = request.format {
        let text = match format.as_str() {
            "svg" => simulation.picture(zones),
            "html" => simulation.html(zones),
            "csv" => simulation.csv(),
            "json" => format!("{:#}\n", json!(simulation)),
            _ => return Err(HttpError::bad("a simulation's format is svg, html, csv or json")),
        };
        return Ok(http::attachment(workspace, "simulation", (&format, text.into())));
    }
    let command = (CommandLine::new("simulate", workspace).stops(&[from, to]))
        .each("traffic", recorded.map(|(name, _)| name))
        .each("generate", generate)
        .each("separation", [separation])
        .each("depart", depart)
        .each("altitude", altitude)
        .each("planner", request.planner)
        .changed(&FlightOptions { seed, settings, ..FlightOptions::default() });
    http::json(workspace, &SimulateReply { simulation, command })
}
