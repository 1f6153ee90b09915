//! A flight among moving traffic, for playback.

use serde::{Deserialize, Serialize};
use serde_json::json;
use wideberth::{Problem, Remarks};
use wideberth_core::{LatLon, Space};
use wideberth_options::FlightOptions;
use wideberth_sim::MovingMethod;
use wideberth_sim::flight::{self, Simulation, SimulationWarning, TrafficScenario, Unfinished};

use super::command::CommandLine;
use super::http::{self, BadRequest, Reply, bad};
use super::job::Task;
use super::refusal::{self, Names};
use super::{FileKind, Workspace};

/// How a flight among traffic is simulated.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct TrafficTask {
    separation: f64,
    planner: Option<MovingMethod>,
    /// How many made-up aircraft take the place of the open traffic.
    generate: Option<usize>,
    /// Seconds on the traffic's clock. Without it, at the first report.
    depart: Option<f64>,
    altitude: Option<f64>,
}

impl TrafficTask {
    pub(super) fn usual() -> Self {
        let planner = Some(MovingMethod::default());
        Self { separation: 150.0, planner, generate: Some(8), depart: None, altitude: None }
    }

    /// This task as the page asks for it: among the open traffic if there is any.
    pub fn among(self, workspace: &Workspace) -> Self {
        match workspace.traffic() {
            Some(_) => Self { generate: None, ..self },
            None => Self { depart: None, altitude: None, ..self },
        }
    }

    /// The flight, whose warnings begin with those of the files.
    pub fn fly(
        &self,
        workspace: &Workspace,
        problem: &Problem,
        [from, to]: [LatLon; 2],
        seed: u64,
    ) -> Result<Simulation, BadRequest> {
        let method = self.planner.unwrap_or_default();
        let controller = wideberth_learn::controller(method, None, true).map_err(bad)?;
        let recorded = workspace.traffic().filter(|_| self.generate.is_none()).map(|it| it.1);
        let first_report = recorded.and_then(|traffic| Some(flight::time_span(traffic)?.0));
        let speed = problem.rules().vehicle.speed_mps;
        let scenario = TrafficScenario {
            depart_s: self.depart.or(first_report).unwrap_or(0.0),
            altitude_m: self.altitude,
            seed,
            ..TrafficScenario::new(
                Space::Geographic,
                from.into(),
                to.into(),
                speed,
                self.separation,
            )
        };
        let generated = self.generate.map(|count| flight::crossing_traffic(&scenario, count));
        let generated = generated.transpose().map_err(bad)?;
        let traffic = (generated.as_ref().or(recorded))
            .ok_or_else(|| bad("open a traffic file, or give `generate`"))?;
        let mut simulation =
            flight::simulate(&scenario, traffic, Some(problem.checker()), &controller)
                .map_err(bad)?;
        let files = workspace.files().iter();
        let own = files.filter(|file| recorded.is_some() && file.kind == FileKind::Traffic);
        let of_files =
            workspace.warnings_at(None).into_iter().chain(own.flat_map(|it| it.warnings.clone()));
        simulation.warnings.splice(..0, of_files.map(SimulationWarning::OfInput));
        Ok(simulation)
    }
}

/// The text of `simulation` as a file with this `extension`, if there is such a format.
pub fn render(
    workspace: &Workspace,
    problem: &Problem,
    simulation: &Simulation,
    extension: &str,
) -> Result<String, BadRequest> {
    let zones = Some(problem.checker());
    Ok(match extension {
        "svg" => simulation.picture(zones),
        "html" => {
            let mut told = simulation.clone();
            told.warnings.splice(..0, workspace.made_up().map(SimulationWarning::OfInput));
            told.html(zones)
        }
        "csv" => simulation.csv(),
        "json" => format!("{:#}\n", json!(simulation)),
        _ => return Err(bad("a simulation's format is svg, html, csv or json")),
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SimulateRequest {
    from: LatLon,
    to: LatLon,
    #[serde(flatten)]
    task: TrafficTask,
    #[serde(default)]
    settings: FlightOptions,
    format: Option<String>,
}

/// A simulated flight.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct SimulateReply {
    #[serde(flatten)]
    simulation: Simulation,
    command: CommandLine,
    /// The names of the zones that it speaks of, by identifier.
    names: Names,
}

pub(super) fn simulate(workspace: &Workspace, request: SimulateRequest) -> Reply {
    let SimulateRequest { from, to, task, settings, format } = request;
    let options = Task::Traffic.narrow(settings);
    let problem = workspace.problem(&options)?;
    let simulation = task.fly(workspace, &problem, [from, to], options.seed)?;
    if let Some(format) = format {
        let text = render(workspace, &problem, &simulation, &format)?;
        return Ok(http::attachment(workspace, "simulation", (&format, text.into()), &[]));
    }
    let recorded = workspace.traffic().filter(|_| task.generate.is_none());
    let command = (CommandLine::new("simulate", workspace).stops(&[from, to]))
        .each("traffic", recorded.map(|(name, _)| name))
        .each("generate", task.generate)
        .each("separation", [task.separation])
        .each("depart", task.depart)
        .each("altitude", task.altitude)
        .each("planner", task.planner)
        .changed(&options);
    let in_the_way = match &simulation.reason {
        Some(Unfinished::Blocked(_, zone)) => std::slice::from_ref(zone),
        Some(Unfinished::Closed(zones)) => zones,
        _ => &[],
    };
    let names = refusal::names(workspace, &Remarks::default(), in_the_way);
    http::json(workspace, &SimulateReply { simulation, command, names })
}
