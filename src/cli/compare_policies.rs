//! `wideberth compare policies`.

use std::path::PathBuf;

use anyhow::ensure;
use strum::VariantArray;
use wideberth_learn::{Error, PolicyStudy, Recipe};
use wideberth_sim::MovingMethod;

use super::laboratory::{Outputs, hinted, moving_method};
use super::scenes::SceneArgs;
use super::{Outcome, terminal, train};

/// Train the networks that fly among moving circles from several seeds, and test them in pairs
#[derive(clap::Args)]
#[command(after_help = "Example, the published experiment:\n  \
    wideberth compare policies --recipe paper --runs runs -o report.html\n\n\
    The same command goes on with runs that were stopped.")]
pub struct Args {
    /// The folder for the runs, which holds one for each network and seed
    #[arg(long, value_name = "DIR")]
    runs: PathBuf,
    /// The networks, with commas between [default: all; with --recipe paper, the two published]
    #[arg(long, value_parser = moving_method(), value_delimiter = ',', num_args = 1.., value_name = "NAMES")]
    methods: Vec<MovingMethod>,
    /// How to train: default (the best known) or paper (cloning rrt-replan)
    #[arg(long, default_value_t)]
    recipe: Recipe,
    /// How many times to train each network, from the seeds 0, 1, ...
    #[arg(long, default_value_t = 3, value_name = "N")]
    seeds: u64,
    /// The flights of each run, in place of the recipe's number
    #[arg(long, value_name = "N")]
    episodes: Option<u64>,
    /// How many unseen scenes to test on
    #[arg(long, default_value_t = 1000, value_name = "N")]
    trials: u64,
    /// Seeds those scenes
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Write a report (.html), or the scores (.json, .md)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scenes: SceneArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let outputs = Outputs::new(&args.output, &["html", "json", "md"])?;
    let &Args { recipe, seeds, episodes, trials, seed, .. } = args;
    ensure!(
        args.methods.iter().all(|method| method.is_learned()),
        "only networks are trained\nhint: `compare moving` has the other methods"
    );
    let is_chosen = |method: &MovingMethod| match (&args.methods[..], recipe) {
        ([], Recipe::Paper) => PolicyStudy::PUBLISHED_PAIR.contains(method),
        ([], _) => method.is_learned(),
        (chosen, _) => chosen.contains(method),
    };
    let methods = MovingMethod::VARIANTS.iter().copied().filter(is_chosen).collect();
    let scenes = args.scenes.options()?;
    let study = PolicyStudy { methods, recipe, scenes, seeds, episodes, trials, seed };
    let announce = |method, seed| terminal::tell(format_args!("training {method}, seed {seed}"));
    let results = study.run(&args.runs, announce).map_err(|error| match error {
        Error::Unusable(..) | Error::Occupied(_) => {
            hinted(error, "choose another folder for --runs")
        }
        _ => train::explained(error),
    })?;
    outputs.publish(&results, args.json, |kind| match kind {
        "md" => Ok(results.markdown()),
        _ => Ok(results.html()),
    })?;
    Ok(Outcome::Done)
}
