//! A flight among moving traffic, for playback.

use serde::Deserialize;
use serde_json::json;
use wideberth_core::{Checker, LatLon, Space};
use wideberth_sim::flight::{self, Method, Scenario};

use super::Workspace;
use super::command::CommandLine;
use super::flights::answer;
use super::http::{self, Answer, Refusal};
use wideberth::Settings;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SimulateRequest {
    from: LatLon,
    to: LatLon,
    separation: f64,
    #[serde(default)]
    settings: Settings,
    planner: Option<String>,
    generate: Option<usize>,
    depart: Option<f64>,
    altitude: Option<f64>,
    format: Option<String>,
}

pub fn simulate(workspace: &Workspace, request: SimulateRequest) -> Answer {
    let SimulateRequest { from, to, separation, generate, depart, altitude, .. } = request;
    // As in the command, zones block at every height and time.
    let (given, mut settings) = (request.settings, Settings::default());
    settings.seed = given.seed;
    settings.rules.margin = given.rules.margin;
    settings.rules.allow = given.rules.allow;
    settings.rules.speed = given.rules.speed;
    let rules = settings.rules(None)?;
    let method = match request.planner.as_deref() {
        None | Some("space-time") => Method::SpaceTime,
        Some("rrt-replan") => Method::RrtReplan,
        Some("straight") => Method::Straight,
        Some(name @ ("cnn" | "cnn-lstm")) => {
            let policy = wideberth_learn::policy(name, None).map_err(Refusal::bad)?;
            Method::Policy { name: name.into(), policy, guarded: true }
        }
        Some(other) => return Err(Refusal::bad(format!("no planner `{other}` flies in traffic"))),
    };
    let recorded = workspace.traffic().filter(|_| generate.is_none());
    let first_report = recorded.and_then(|(_, traffic)| Some(flight::time_span(traffic)?.0));
    let speed = rules.vehicle.speed_mps;
    let scenario = Scenario {
        depart_s: depart.or(first_report).unwrap_or(0.0),
        altitude_m: altitude,
        seed: settings.seed,
        ..Scenario::new(Space::Geographic, from.into(), to.into(), speed, separation)
    };
    let generated = generate.map(|count| flight::crossing_traffic(&scenario, count));
    let generated = generated.transpose().map_err(Refusal::bad)?;
    let traffic = (generated.as_ref().or(recorded.map(|(_, traffic)| traffic)))
        .ok_or_else(|| Refusal::bad("open a traffic file, or give `generate`"))?;
    let checker = Checker::new(workspace.airspace(), &rules);
    let zones = Some(&checker);
    let simulation = flight::simulate(&scenario, traffic, zones, method).map_err(Refusal::bad)?;
    if let Some(format) = request.format {
        let text = match format.as_str() {
            "svg" => simulation.picture(zones),
            "html" => simulation.html(zones),
            "csv" => simulation.csv(),
            "json" => format!("{:#}\n", json!(simulation)),
            _ => return Err(Refusal::bad("a simulation's format is svg, html, csv or json")),
        };
        return Ok(http::attachment(workspace, "simulation", &format, text));
    }
    let command = (CommandLine::new("simulate", workspace).stops(&[from, to]))
        .each("traffic", recorded.map(|(name, _)| name))
        .each("generate", generate)
        .each("separation", [separation])
        .each("depart", depart)
        .each("altitude", altitude)
        .each("planner", request.planner)
        .changed(&settings);
    answer(workspace, simulation, json!({"command": command}))
}
