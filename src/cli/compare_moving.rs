//! `wideberth compare moving`.

use std::path::PathBuf;

use strum::VariantArray;
use wideberth_learn::controller;
use wideberth_sim::compare::MovingComparison;
use wideberth_sim::{Controller, MovingMethod};

use super::Outcome;
use super::laboratory::{Outputs, moving_method, progress_bar};
use super::scenes::SceneArgs;

/// Measure the planners and policies on the same scenes of moving circles
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth compare moving --scenes hard -o report.html")]
pub struct Args {
    /// The methods, with commas between [default: all]
    #[arg(long, value_parser = moving_method(), value_delimiter = ',', num_args = 1.., value_name = "NAMES")]
    methods: Vec<MovingMethod>,
    /// How many scenes
    #[arg(long, default_value_t = 300, value_name = "N")]
    trials: u64,
    /// Seeds the scenes; none of them is used in training, whatever the seed
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// A model from `train cnn`, in place of the shipped one
    #[arg(long, value_name = "PATH")]
    cnn: Option<PathBuf>,
    /// A model from `train cnn-lstm`, in place of the shipped one
    #[arg(long, value_name = "PATH")]
    cnn_lstm: Option<PathBuf>,
    /// A model from `train temporal-cnn`, in place of the shipped one
    #[arg(long, value_name = "PATH")]
    temporal_cnn: Option<PathBuf>,
    /// Write a report (.html), or the scores (.json, .csv, .md)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scenes: SceneArgs,
}

/// The chosen methods, then each chosen policy again with the safety layer.
fn controllers(args: &Args) -> anyhow::Result<Vec<Controller>> {
    let (mut bare, mut guarded) = (Vec::new(), Vec::new());
    for &method in MovingMethod::VARIANTS {
        let model = match method {
            MovingMethod::Cnn => args.cnn.as_deref(),
            MovingMethod::CnnLstm => args.cnn_lstm.as_deref(),
            MovingMethod::TemporalCnn => args.temporal_cnn.as_deref(),
            _ => None,
        };
        if args.methods.is_empty() || args.methods.contains(&method) || model.is_some() {
            bare.push(controller(method, model, false)?);
            if method.is_learned() {
                guarded.push(controller(method, model, true)?);
            }
        }
    }
    Ok([bare, guarded].concat())
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let outputs = Outputs::new(&args.output, &["html", "json", "csv", "md"])?;
    let controllers = controllers(args)?;
    let mut comparison = MovingComparison::new(args.scenes.options()?, args.trials, args.seed)?;
    let bar = progress_bar(Some(args.trials.saturating_mul(controllers.len() as u64)), "flights")?;
    for controller in &controllers {
        comparison.add(controller, || bar.inc(1));
    }
    bar.finish_and_clear();
    outputs.publish(&comparison, args.json, |kind| match kind {
        "csv" => Ok(comparison.csv()),
        "md" => Ok(comparison.table().markdown() + "\n"),
        _ => Ok(comparison.html()),
    })?;
    Ok(Outcome::Done)
}
