//! `wideberth train`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use indicatif::ProgressBar;
use wideberth_core::Airspace;
use wideberth_draw::number;
use wideberth_learn::grid::{GridWorld, MapFamily};
use wideberth_learn::train::{ExistingRun, Job, TrainingRun};
use wideberth_learn::{Error, FirstValues, LearningMethod, Overrides, Recipe};
use wideberth_plan::Obstacles;

use super::laboratory::{check_margin, hinted, listed, progress_bar};
use super::options::{self, Position};
use super::scenes::SceneArgs;
use super::zones::ReadArgs;
use super::{Outcome, terminal};

/// The status that shells give a command ended by Ctrl-C.
const INTERRUPTED: i32 = 130;

static STOP: AtomicBool = AtomicBool::new(false);

/// Train a learner, and write its model, metrics and curves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth train q-learning --seed 7 -o run\n\n\
                        Ctrl-C saves the run. The same command goes on with it, to the same result.")]
pub struct Args {
    #[arg(help = listed(LearningMethod::all(), ", "))]
    method: LearningMethod,
    /// The folder for the model, the checkpoint, the metrics, the curves and a report
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    learning: Learning,
    /// Save and stop once this many episodes have been flown
    #[arg(long, value_name = "EPISODES")]
    pause_at: Option<u64>,
    /// Insist on going on with a run in the folder
    #[arg(long, conflicts_with = "restart")]
    resume: bool,
    /// Replace a run in the folder
    #[arg(long)]
    restart: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scenes: SceneArgs,
}

/// The options that `train` and `compare grid` share.
#[derive(clap::Args)]
pub struct Learning {
    /// The source of all chance
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// The settings: default (the best known), paper (as published) or small-field (the 10 x 10 study)
    #[arg(long, default_value_t)]
    pub recipe: Recipe,
    /// The most episodes, in place of the recipe's number
    #[arg(long, value_name = "N")]
    pub episodes: Option<u64>,
    /// A table's learning rate, in place of the recipe's; dqn's step size is half of it
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    alpha: Option<f32>,
    /// A table's discount, in place of the recipe's
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    gamma: Option<f32>,
    /// A table's chance of a random move in the first episode, in place of the recipe's
    #[arg(long, value_name = "CHANCE", allow_negative_numbers = true)]
    epsilon: Option<f32>,
    /// What a table holds at first: distance (its values on an empty map), random, or a number
    #[arg(long, value_name = "VALUES", allow_negative_numbers = true)]
    first_values: Option<FirstValues>,
    /// The chance that a move turns a right angle, in learning and in tests [default: 0]
    #[arg(long, value_name = "CHANCE", allow_negative_numbers = true)]
    slip: Option<f32>,
    /// The share of a generated map that zones cover, up to 0.5 [default: 14 to 20 zones that force a detour]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, conflicts_with_all = ["scenario", "zones"])]
    density: Option<f64>,
    /// A map of your own, in TOML, in place of a generated one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["size", "moves"])]
    scenario: Option<PathBuf>,
    /// Real zones to make the map from, with --from and --to; may be repeated
    #[arg(long, value_name = "FILE", conflicts_with = "scenario", requires_all = ["from", "to"])]
    zones: Vec<PathBuf>,
    /// The start among the zones
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, requires = "zones")]
    from: Option<Position>,
    /// The goal among the zones
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, requires = "zones")]
    to: Option<Position>,
    /// The least distance from those zones, in metres
    #[arg(long, value_name = "M", default_value_t = 30.0, allow_hyphen_values = true, value_parser = options::finite)]
    margin: f64,
    /// Positions are X,Y in metres, and the zones GeoJSON in metres
    #[arg(long, requires = "zones")]
    planar: bool,
    #[command(flatten)]
    reading: ReadArgs,
    /// The side of a generated or rasterised map, in cells [default: 100, or 10 for small-field]
    #[arg(long, value_name = "CELLS")]
    size: Option<usize>,
    /// The moves on such a map: 4, 8 or 16 [default: 4]
    #[arg(long, value_name = "N")]
    moves: Option<usize>,
    /// How many threads to use; the result is the same [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Learning {
    /// The user's own map, if one was given.
    pub fn own_map(&self) -> anyhow::Result<Option<Arc<GridWorld>>> {
        let Some((from, to)) = self.from.zip(self.to) else {
            return Ok(self.scenario.as_deref().map(GridWorld::read).transpose()?.map(Arc::new));
        };
        let (MapFamily { side, moves, .. }, space) =
            (self.generated()?, options::space(self.planar));
        check_margin(self.margin)?;
        let airspace = Airspace::new(space, self.reading.read(&self.zones, space)?.zones)?;
        let obstacles = Obstacles::all(&airspace, self.margin);
        let grid =
            GridWorld::from_zones(&obstacles, from.coord(space), to.coord(space), side, moves)?;
        Ok(Some(grid.into()))
    }

    /// The kind of generated maps.
    pub fn generated(&self) -> anyhow::Result<MapFamily> {
        Ok(MapFamily {
            side: self.size.unwrap_or(self.recipe.map_side()),
            moves: self.moves.unwrap_or(4).try_into()?,
            density: self.density,
            drift: 0.0,
        })
    }

    pub fn overrides(&self) -> Overrides {
        let &Self { alpha, gamma, epsilon, first_values, slip, .. } = self;
        Overrides { alpha, gamma, epsilon, first_values, slip: slip.unwrap_or(0.0) }
    }

    pub fn set_threads(&self) -> anyhow::Result<()> {
        let threads = self.threads.map_or(0, usize::from);
        Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?)
    }
}

/// Why a run could not be opened, with what to do about it.
pub fn explained(error: Error) -> anyhow::Error {
    let hint = match error {
        Error::Unusable(..) => "choose another folder, or pass --restart to replace that run",
        Error::Occupied(_) => "pass --restart to replace it",
        Error::NeedsNeural(_) => "build with `cargo build --release --features neural`",
        _ => return error.into(),
    };
    hinted(error, hint)
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let &Learning { seed, recipe, episodes, size, moves, density, .. } = &args.learning;
    let mut map = args.learning.own_map()?;
    if map.is_none() && (size.or(moves).is_some() || density.is_some()) {
        map = Some(args.learning.generated()?.generate(seed, 0)?.into());
    }
    let scenes = args.scenes.options()?;
    let existing = match (args.resume, args.restart) {
        (true, _) => ExistingRun::Require,
        (_, true) => ExistingRun::Discard,
        _ => ExistingRun::Continue,
    };
    args.learning.set_threads()?;
    ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
    let began = Instant::now();
    let overrides = args.learning.overrides();
    let job = Job { method: args.method, recipe, seed, episodes, map, scenes, overrides };
    let mut run = TrainingRun::open(job, &args.output, existing).map_err(explained)?;
    if run.method() != args.method {
        terminal::tell(format_args!(
            "this run began as what is now called {}, and stays so",
            run.method()
        ));
    }
    if run.episodes() > 0 {
        let state = if run.is_done() { "the run already ended at" } else { "resuming after" };
        terminal::tell(format_args!("{state} episode {}", run.episodes()));
    }

    let bar = progress_bar(run.planned_episodes(), "episodes")?.with_position(run.episodes());
    bar.reset_eta();
    let mut shown = Instant::now();
    let evaluation = run.train(|run| {
        // A log file gets a line now and then in place of the bar.
        if shown.elapsed().as_millis() >= if bar.is_hidden() { 10_000 } else { 100 } {
            show(&bar, run);
            shown = Instant::now();
        }
        let pauses = args.pause_at.is_some_and(|episodes| run.episodes() >= episodes);
        !pauses && !STOP.load(Ordering::Relaxed)
    })?;
    bar.finish_and_clear();

    let train_s = began.elapsed().as_secs_f64();
    if args.json {
        terminal::print_json(&serde_json::json!({
            "method": run.method().to_string(),
            "finished": run.is_done(),
            "episodes": run.episodes(),
            "train_s": train_s,
            "success_rate": evaluation.success_rate,
            "summary": evaluation.summary,
        }))?;
    } else {
        terminal::print(format_args!(
            "after {} episodes ({train_s:.2} s), {} {}\nthe model, metrics, curves and report are in {}",
            number(run.episodes() as f64, 0),
            run.method(),
            evaluation.summary,
            args.output.display()
        ))?;
    }
    if !run.is_done() {
        terminal::tell(
            "the run is saved but not finished\nhint: the same command, without --restart or --pause-at, goes on with it",
        );
        if STOP.load(Ordering::Relaxed) {
            std::process::exit(INTERRUPTED);
        }
    }
    Ok(Outcome::Done)
}

fn show(bar: &ProgressBar, run: &TrainingRun) {
    let metrics: Vec<String> =
        run.latest().map(|(name, value)| format!("{name} {}", number(value, 2))).collect();
    if bar.is_hidden() {
        terminal::tell(metrics.join("  "));
    }
    bar.set_position(run.episodes());
    bar.set_message(metrics.get(1..).unwrap_or_default().join("  "));
}
