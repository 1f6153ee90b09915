//! `wideberth compare grid`.

use std::path::PathBuf;

use wideberth_learn::compare::{GridExperiment, Maps};
use wideberth_learn::{GridMethod, LocalModel};
use wideberth_sim::MovingMethod;

use super::Outcome;
use super::laboratory::{Outputs, hinted, listed, progress_bar};
use super::train::Learning;

/// Measure the grid learners on the same maps, beside the true optimum
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth compare grid --methods q-learning,dqn-local -o report.html"
)]
pub struct Args {
    #[arg(help = format!("The methods, with commas between [default: {}]", listed(GridMethod::per_map(), ",")))]
    #[arg(long, value_parser = grid_method, value_delimiter = ',', num_args = 1.., value_name = "NAMES")]
    methods: Vec<GridMethod>,
    /// How many trials; each has a fresh map and seed
    #[arg(long, default_value_t = 300, value_name = "N")]
    trials: u64,
    #[command(flatten)]
    learning: Learning,
    /// A model from `train dqn-local`, in place of the shipped one; adds that method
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

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let outputs = Outputs::new(&args.output, &["html", "htm", "json", "csv", "md"])?;
    let &Learning { seed, recipe, episodes, .. } = &args.learning;
    let (side, moves) = args.learning.generated()?;
    let maps = args.learning.own_map()?.map_or(Maps::Generated { side, moves }, Maps::Fixed);
    let model = args.model.as_deref().map(|path| LocalModel::open(Some(path))).transpose()?;
    let mut methods = if args.methods.is_empty() {
        GridMethod::per_map().collect()
    } else {
        args.methods.clone()
    };
    if model.is_some() && !methods.contains(&GridMethod::DqnLocal) {
        methods.push(GridMethod::DqnLocal);
    }
    args.learning.set_threads()?;

    let bar = progress_bar(Some(args.trials), "trials")?;
    let comparison =
        GridExperiment { methods, recipe, trials: args.trials, seed, episodes, maps, model }
            .run(|| bar.inc(1));
    bar.finish_and_clear();
    let comparison = comparison?;
    outputs.publish(&comparison, args.json, |kind| match kind {
        "csv" => Ok(comparison.csv()),
        "md" => Ok(comparison.table().markdown() + "\n"),
        _ => Ok(comparison.html()?),
    })?;
    Ok(Outcome::Done)
}
