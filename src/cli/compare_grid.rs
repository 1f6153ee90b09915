//! `wideberth compare grid`.

use std::path::PathBuf;

use wideberth_learn::compare::{GridExperiment, Maps};
use wideberth_learn::grid::MapFamily;
use wideberth_learn::{GridMethod, Navigator, SIGHT};
use wideberth_sim::MovingMethod;

use super::Outcome;
use super::laboratory::{Outputs, hinted, listed, progress_bar};
use super::train::Learning;

/// The options that `--protocol paper` stands for, each unless it is given.
const PAPER_PROTOCOL: [(&str, &str); 6] = [
    ("methods", "random-walk,q-learning,epsilon-greedy,dqn"),
    ("recipe", "paper"),
    ("trials", "1"),
    ("test_episodes", "300"),
    ("density", "0.02"),
    ("test_epsilon", "0.05"),
];

fn with_protocol_default(arg: clap::Arg) -> clap::Arg {
    match PAPER_PROTOCOL.into_iter().find(|(name, _)| arg.get_id() == name) {
        Some((_, value)) => arg.default_value_if("protocol", "paper", value),
        None => arg,
    }
}

/// Measure the grid learners on the same maps, beside the true optimum
#[derive(clap::Args)]
#[command(mut_args = with_protocol_default)]
#[command(after_help = "Examples:\n  \
    wideberth compare grid --methods q-learning,dqn-local -o report.html\n  \
    wideberth compare grid --protocol paper -o paper.html")]
pub struct Args {
    /// The first paper's experiment: its methods and recipe, one sparse map, and 300 test episodes
    #[arg(long, value_name = "NAME", value_parser = ["paper"])]
    protocol: Option<String>,
    #[arg(help = format!("The methods, with commas between [default: {}; also dqn-local, dqn-rays, replanning]", listed(GridMethod::per_map(), ",")))]
    #[arg(long, value_parser = grid_method, value_delimiter = ',', num_args = 1.., value_name = "NAMES")]
    methods: Vec<GridMethod>,
    /// How many trials; each has a fresh map and seed
    #[arg(long, default_value_t = 300, value_name = "N")]
    trials: u64,
    #[command(flatten)]
    learning: Learning,
    /// How many flights test each method in each trial [default: 1; with --slip or --test-epsilon, 300 in all]
    #[arg(long, value_name = "N")]
    test_episodes: Option<u64>,
    /// A table's chance of a random move in those flights
    #[arg(long, default_value_t = 0.0, value_name = "CHANCE", allow_negative_numbers = true)]
    test_epsilon: f32,
    /// The zones of a generated map move during the test, by so many cells a step, up to 0.5
    #[arg(long, default_value_t = 0.0, value_name = "CELLS", allow_negative_numbers = true, conflicts_with_all = ["scenario", "zones"])]
    drift: f64,
    /// How far dqn-local and replanning see
    #[arg(long, default_value_t = SIGHT, value_name = "CELLS")]
    sight: usize,
    /// A model from `train dqn-local` or `train dqn-rays`, in place of the shipped one; adds that method
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,
    /// Write a report (.html), or the scores (.json, .csv, .md)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
}

fn grid_method(name: &str) -> anyhow::Result<GridMethod> {
    match name.parse::<MovingMethod>() {
        Ok(method) => Err(hinted(format!("{method} does not fly a grid"), "see `compare moving`")),
        Err(_) => Ok(name.parse()?),
    }
}

impl Args {
    fn experiment(&self) -> anyhow::Result<GridExperiment> {
        let &Learning { seed, recipe, episodes, .. } = &self.learning;
        let family = MapFamily { drift: self.drift, ..self.learning.generated()? };
        let open = |path| Navigator::open(GridMethod::DqnLocal, Some(path));
        let model = self.model.as_deref().map(open).transpose()?;
        let mut methods = self.methods.clone();
        if methods.is_empty() {
            methods.extend(GridMethod::per_map());
        }
        if let Some(own) = model.as_ref().map(Navigator::method) {
            // The model flies for `dqn-local`, under the name of what it is.
            methods.retain(|&method| method == own || method != GridMethod::DqnLocal);
            if !methods.contains(&own) {
                methods.push(own);
            }
        }
        Ok(GridExperiment {
            methods,
            recipe,
            overrides: self.learning.overrides(),
            trials: self.trials,
            seed,
            episodes,
            test_episodes: self.test_episodes,
            test_epsilon: self.test_epsilon,
            maps: self.learning.own_map()?.map_or(Maps::Generated(family), Maps::Fixed),
            model,
            sight: self.sight,
        })
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let outputs = Outputs::new(&args.output, &["html", "htm", "json", "csv", "md"])?;
    let experiment = args.experiment()?;
    args.learning.set_threads()?;

    let bar = progress_bar(Some(args.trials), "trials")?;
    let comparison = experiment.run(|| bar.inc(1));
    bar.finish_and_clear();
    let comparison = comparison?;
    outputs.publish(&comparison, args.json, |kind| match kind {
        "csv" => Ok(comparison.csv()),
        "md" => Ok(comparison.markdown()),
        _ => Ok(comparison.html()),
    })?;
    Ok(Outcome::Done)
}
