//! `wideberth job`.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;
use wideberth::{Error, Files, Problem, Remarks, Space};
use wideberth_formats::file;
use wideberth_options::FlightOptions;

use super::outputs::Outputs;
use super::settings::Flags;
use super::terrain::TerrainArgs;
use super::{Outcome, laboratory, options, plan, terminal};
use crate::web::job::{self, Job, MapStop, Task};
use crate::web::{FileKind, Reading, Workspace, simulation};

/// Work out a job that the map has saved: its route, survey, check, repair or simulation
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth job flight.wideberth -o route.plan\n\n\
    The job holds its zones and settings. --terrain takes the place of its ground.\n\
    A simulation is written as .html, .svg, .csv or .json.")]
pub struct Args {
    /// A .wideberth file
    job: PathBuf,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    terrain: TerrainArgs,
}

struct Run<'a> {
    args: &'a Args,
    inputs: Vec<PathBuf>,
    workspace: &'a Workspace,
    problem: Problem<'a>,
    job: &'a Job,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let empty = Workspace::new(Reading::default(), args.terrain.options())?;
    let name = args.job.display().to_string();
    let (mut workspace, job, lacking) = job::open(&empty, &name, &file::read(&args.job)?)?;
    for path in args.terrain.named() {
        workspace = workspace.with_path(path, FileKind::Terrain)?;
    }
    terminal::warn(lacking.iter().filter(|_| args.terrain.named().is_empty()));
    terminal::warn(workspace.made_up());
    let mut options = job.options(&workspace);
    if job.task == Task::Mission && !job.repairs {
        options =
            FlightOptions { settings: options.settings.for_check(), ..FlightOptions::default() };
    }
    let problem = workspace.problem_worded(&options, &Flags)?;
    let inputs = args.terrain.paths().chain([args.job.as_path()]).map(Into::into).collect();
    let run = Run { args, inputs, workspace: &workspace, problem, job: &job };
    if job.task == Task::Traffic {
        return run.simulate(options.seed);
    }
    run.fly().or_else(|error| plan::refuse(error.downcast::<Error>()?, args.outputs.json))
}

impl Run<'_> {
    fn stops(&self) -> anyhow::Result<Vec<MapStop>> {
        self.job.placed_stops().context("the job has a stop that is not placed")
    }

    fn fly(&self) -> anyhow::Result<Outcome> {
        let Self { problem, job, .. } = self;
        let kinds = self.args.outputs.kinds(Space::Geographic, &self.inputs)?;
        problem.can_render(kinds.iter().copied())?;
        if job.task == Task::Route {
            let plan = problem.plan_itinerary(&job::itinerary(&self.stops()?))?;
            let files = problem.files(std::slice::from_ref(&plan), &kinds)?;
            self.publish(plan.summary, |it| &mut it.remarks, Some(files))?;
        } else if job.task == Task::Survey {
            let survey = job.survey.plan(problem)?;
            let files = problem.files(&survey.flights, &kinds)?;
            self.publish(survey.report, |it| &mut it.summary.remarks, Some(files))?;
        } else if job.repairs {
            let repaired = problem.repair(self.workspace.mission()?.1, job.repair)?;
            let files = repaired.files(&kinds)?;
            self.publish(repaired.report, |it| &mut it.remarks, Some(files))?;
        } else {
            let document = self.workspace.mission()?.1;
            let verdict = problem.check(document.plan())?;
            let outcome = if verdict.clear { Outcome::Done } else { Outcome::NotClear };
            let files =
                (!kinds.is_empty()).then(|| problem.convert(document, &kinds)).transpose()?;
            self.publish(verdict, |it| &mut it.remarks, files)?;
            return Ok(outcome);
        }
        Ok(Outcome::Done)
    }

    /// Writes `files`, and prints `report` with all its warnings.
    fn publish<T: Serialize + Display>(
        &self,
        mut report: T,
        remarks: fn(&mut T) -> &mut Remarks,
        files: Option<Files>,
    ) -> anyhow::Result<()> {
        let remarks = remarks(&mut report);
        if let Some(files) = files {
            remarks.warnings.extend(self.args.outputs.write(files, &self.inputs)?);
        }
        self.workspace.complete(remarks, self.problem.rules().depart);
        terminal::warn(&remarks.warnings);
        Ok(terminal::report(&report, self.args.outputs.json)?)
    }

    fn simulate(&self, seed: u64) -> anyhow::Result<Outcome> {
        let Self { workspace, problem, args, .. } = self;
        let outputs =
            laboratory::Outputs::new(&args.outputs.output, &["svg", "html", "json", "csv"])?;
        options::protect_inputs(&args.outputs.output, &self.inputs)?;
        let (stops, task) = (self.stops()?, self.job.traffic.clone().among(workspace));
        let flown = task.fly(workspace, problem, [stops[0].at, stops[1].at], seed)?;
        terminal::warn(&flown.warnings);
        flown.reason.iter().for_each(|reason| terminal::tell(format_args!("error: {reason}")));
        let render = |kind: &str| Ok(simulation::render(workspace, problem, &flown, kind)?);
        outputs.publish(&flown, args.outputs.json, render)?;
        Ok(if flown.succeeded() { Outcome::Done } else { Outcome::NotClear })
    }
}
