//! `wideberth compare grid`.

use std::path::PathBuf;

use wideberth_formats::file;
use wideberth_learn::compare::{Contest, Maps};
use wideberth_learn::{LocalModel, Method};

use super::train::{Learning, progress_bar};
use super::{Outcome, terminal};

/// Measure the grid learners on the same maps, beside the true optimum
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth compare grid --methods q-learning,dqn-local -o report.html"
)]
pub struct Args {
    /// The methods, with commas between [default: random-walk,q-learning,epsilon-greedy,sarsa,dqn]
    #[arg(long, value_delimiter = ',', num_args = 1.., value_name = "NAMES")]
    methods: Vec<Method>,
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

const EXTENSIONS: [&str; 5] = ["html", "htm", "json", "csv", "md"];

fn extension(path: &std::path::Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    for path in &args.output {
        anyhow::ensure!(
            EXTENSIONS.contains(&extension(path).as_str()),
            "cannot tell what to write to {}\nhint: end its name in .html, .json, .csv or .md",
            path.display()
        );
        let has_folder = std::path::absolute(path)?.parent().is_some_and(|folder| folder.is_dir());
        anyhow::ensure!(has_folder, "cannot write {}: its folder does not exist", path.display());
    }
    let &Learning { seed, recipe, episodes, .. } = &args.learning;
    let (side, moves) = args.learning.generated()?;
    let maps = args.learning.own_map()?.map_or(Maps::Generated { side, moves }, Maps::Fixed);
    let model = args.model.as_deref().map(|path| LocalModel::open(Some(path))).transpose()?;
    let mut methods =
        if args.methods.is_empty() { Contest::default().methods } else { args.methods.clone() };
    if model.is_some() && !methods.contains(&Method::DqnLocal) {
        methods.push(Method::DqnLocal);
    }
    args.learning.set_threads()?;

    let bar = progress_bar(Some(args.trials), "trials")?;
    let comparison = Contest { methods, recipe, trials: args.trials, seed, episodes, maps, model }
        .run(|| bar.inc(1));
    bar.finish_and_clear();
    let comparison = comparison?;

    // The scores are printed even if a file fails, and the files written even if the reader left.
    let printed = if args.json {
        terminal::print_json(&comparison)
    } else {
        terminal::print(comparison.table())
    };
    for path in &args.output {
        let content = match extension(path).as_str() {
            "json" => serde_json::to_string_pretty(&comparison)? + "\n",
            "csv" => comparison.csv(),
            "md" => comparison.table().markdown() + "\n",
            _ => comparison.html()?,
        };
        file::write(path, content)?;
    }
    printed?;
    Ok(Outcome::Done)
}
