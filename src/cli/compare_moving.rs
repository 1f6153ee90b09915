//! `wideberth compare moving`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;
use wideberth_formats::file;
use wideberth_learn::Pilot;
use wideberth_sim::compare::{Entrant, PolicyMaker, compare};

use super::options::output_kind;
use super::simulate::Name;
use super::train::progress_bar;
use super::{Outcome, terminal};

/// Measure the planners and policies on the same scenes of moving circles
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth compare moving --trials 100 -o report.html")]
pub struct Args {
    /// The methods, with commas between [default: all]
    #[arg(long, value_enum, value_delimiter = ',', num_args = 1.., value_name = "NAMES")]
    methods: Vec<Name>,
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
    /// Write a report (.html), or the scores (.json, .csv, .md)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
}

/// The chosen methods, then each chosen policy again with the safety layer.
fn entrants(args: &Args) -> anyhow::Result<Vec<Entrant>> {
    let (mut bare, mut with_layer) = (Vec::new(), Vec::new());
    for &method in Name::value_variants() {
        let model = match method {
            Name::Cnn => args.cnn.as_deref(),
            Name::CnnLstm => args.cnn_lstm.as_deref(),
            _ => None,
        };
        if !(args.methods.is_empty() || args.methods.contains(&method) || model.is_some()) {
            continue;
        }
        match (method, method.policy()) {
            (_, Some(name)) => {
                let pilot = Pilot::open(name.parse()?, model)?;
                let make: PolicyMaker = Arc::new(move || Box::new(pilot.clone()));
                let entrant = |guarded| Entrant::Policy {
                    name: name.to_owned(),
                    make: make.clone(),
                    guarded,
                };
                bare.push(entrant(false));
                with_layer.push(entrant(true));
            }
            (Name::Straight, _) => bare.push(Entrant::Straight),
            (Name::RrtReplan, _) => bare.push(Entrant::RrtReplan),
            _ => bare.push(Entrant::SpaceTime),
        }
    }
    bare.append(&mut with_layer);
    Ok(bare)
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let kinds = args.output.iter().map(|path| output_kind(path, &["html", "json", "csv", "md"]));
    let kinds = kinds.collect::<anyhow::Result<Vec<_>>>()?;
    let entrants = entrants(args)?;
    let bar = progress_bar(Some(args.trials.saturating_mul(entrants.len() as u64)), "flights")?;
    let comparison = compare(&entrants, args.trials, args.seed, || bar.inc(1));
    bar.finish_and_clear();
    let comparison = comparison?;

    let printed = if args.json {
        terminal::print_json(&comparison)
    } else {
        terminal::print(comparison.table())
    };
    for (path, kind) in args.output.iter().zip(kinds) {
        let content = match kind.as_str() {
            "html" => comparison.html(),
            "csv" => comparison.csv(),
            "md" => comparison.table().markdown() + "\n",
            _ => serde_json::to_string_pretty(&comparison)? + "\n",
        };
        file::write(path, content)?;
    }
    printed?;
    Ok(Outcome::Done)
}
