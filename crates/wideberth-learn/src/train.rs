//! Training any method into a folder, with checkpoints from which a run resumes exactly.

#[cfg(feature = "neural")]
pub(crate) mod network;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use wideberth_draw::Page;
use wideberth_formats::file;
use wideberth_sim::square::SceneOptions;

use crate::error::require;
use crate::grid::{GridWorld, Moves};
use crate::learner::{check_episodes, trial_seed};
use crate::store::Store;
use crate::{Error, GridMethod, Learner, LearningMethod, Overrides, Recipe, Result, picture};

/// The name of the model in a run's folder.
pub const MODEL: &str = "model.safetensors";
const CHECKPOINT: &str = "checkpoint.safetensors";

/// The most work that a crash or a power cut can lose.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(30);

/// How good a model is.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The share of test flights that arrived. A learner of one map has one such flight.
    pub success_rate: f64,
    /// The same in words, to follow the method's name.
    pub summary: String,
}

/// What a run needs of a method.
pub(crate) trait Trainer: Send {
    /// The names of the metrics, of which the first is the number of episodes so far.
    fn columns(&self) -> &'static [&'static str];
    /// Trains for one round, and returns its metrics.
    fn train_round(&mut self) -> Vec<f64>;
    /// The method that is running, where a stored run may have made it another than was asked for.
    fn runs_as(&self) -> Option<GridMethod> {
        None
    }
    fn is_done(&self) -> bool;
    fn planned_episodes(&self) -> Option<u64>;
    fn save_model(&self, store: &mut Store);
    /// Saves what a resumed run needs besides the model.
    fn save_progress(&self, store: &mut Store);
    fn restore(&mut self, store: &Store) -> Result<()>;
    /// Tests the model, and adds pictures of that to `page`.
    fn evaluate(&self, page: &mut Page) -> Result<Evaluation>;
}

/// What to train.
#[derive(Clone, Debug)]
pub struct Job {
    /// The method.
    pub method: LearningMethod,
    /// Its settings.
    pub recipe: Recipe,
    /// The scenes in which a policy among moving obstacles learns and is tested.
    pub scenes: SceneOptions,
    /// The source of all chance in the run.
    pub seed: u64,
    /// How many episodes to fly, in place of the recipe's number.
    pub episodes: Option<u64>,
    /// The map to learn, in place of a generated one. Networks take none.
    pub map: Option<Arc<GridWorld>>,
    /// Settings in place of the recipe's. Networks take none.
    pub overrides: Overrides,
}

impl Job {
    /// `method` with its defaults.
    pub fn new(method: LearningMethod, seed: u64) -> Self {
        let (scenes, overrides) = (SceneOptions::STANDARD, Overrides::default());
        Self { method, recipe: Recipe::Default, scenes, seed, episodes: None, map: None, overrides }
    }

    fn trainer(&self) -> Result<Box<dyn Trainer>> {
        let &Self { method, recipe, seed, episodes, .. } = self;
        let unsupported = |what: &str| Error::Unsupported(method, what.into());
        let has_table = matches!(method, LearningMethod::Grid(it) if it.has_table());
        require(has_table || !self.overrides.tunes_a_table(), || {
            unsupported("α, γ, ε or first values")
        })?;
        match method {
            LearningMethod::Grid(GridMethod::Replanning) => return Err(unsupported("training")),
            LearningMethod::Grid(GridMethod::DqnLocal | GridMethod::DqnRays) => {}
            LearningMethod::Policy(it) => require(it.is_learned(), || unsupported("training"))?,
            LearningMethod::Grid(method) => {
                let generated = || GridWorld::generate(recipe.map_side(), Moves::Four, seed, 0);
                let grid = self.map.clone().map_or_else(|| generated().map(Arc::new), Ok)?;
                let seed = trial_seed(seed, 0);
                let learner =
                    Learner::with_overrides(grid, method, recipe, seed, episodes, &self.overrides)?;
                return Ok(Box::new(learner));
            }
        }
        check_episodes(episodes)?;
        require(self.map.is_none(), || unsupported("map"))?;
        require(self.overrides.slip == 0.0, || unsupported("chance of slipping"))?;
        let is_published = recipe == Recipe::Paper && matches!(method, LearningMethod::Policy(_));
        let has_recipe = recipe == Recipe::Default || is_published;
        require(has_recipe, || unsupported(&format!("recipe `{recipe}`")))?;
        #[cfg(feature = "neural")]
        return Ok(network::for_job(self));
        #[cfg(not(feature = "neural"))]
        Err(Error::NeedsNeural(method))
    }

    /// All that must match for a run to be resumed.
    fn settings(&self) -> BTreeMap<String, String> {
        let map = self.map.as_ref().map(|grid| format!("{:08x}", grid.fingerprint()));
        let mut settings = BTreeMap::from([
            ("recipe".into(), self.recipe.to_string()),
            ("seed".into(), self.seed.to_string()),
            ("episodes".into(), self.episodes.map_or("default".into(), |count| count.to_string())),
            ("map".into(), map.unwrap_or("generated".into())),
        ]);
        settings.extend(self.overrides.named().map(|(name, value)| (name.into(), value)));
        settings
    }
}

/// What to do about a run that the folder already holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExistingRun {
    /// Go on with it if there is one.
    Continue,
    /// Go on with it; it is an error if there is none.
    Require,
    /// Replace it.
    Discard,
}

/// A run of training, tied to its folder.
///
/// ```
/// # use wideberth_learn::train::{ExistingRun, Job, MODEL, TrainingRun};
/// let (job, folder) = (Job::new("q-learning".parse()?, 7), tempfile::tempdir()?);
/// let mut run = TrainingRun::open(job, folder.path(), ExistingRun::Continue)?;
/// assert_eq!(run.train(|_| true)?.success_rate, 1.0);
/// assert!(run.is_done() && folder.path().join(MODEL).exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TrainingRun {
    job: Job,
    folder: PathBuf,
    trainer: Box<dyn Trainer>,
    /// A row for each round.
    metrics: Vec<f64>,
}

impl TrainingRun {
    /// Starts or resumes `job` in `folder`, which is made if need be.
    pub fn open(job: Job, folder: &Path, existing: ExistingRun) -> Result<Self> {
        let is_policy = matches!(job.method, LearningMethod::Policy(_));
        require(job.scenes.checked()? == SceneOptions::STANDARD || is_policy, || {
            Error::Unsupported(job.method, "moving obstacles".into())
        })?;
        let trainer = job.trainer()?;
        let mut run = Self { job, folder: folder.into(), trainer, metrics: Vec::new() };
        let checkpoint = folder.join(CHECKPOINT);
        if existing == ExistingRun::Require
            || (existing == ExistingRun::Continue && checkpoint.exists())
        {
            run.resume(&checkpoint)?;
        } else {
            let is_free = existing == ExistingRun::Discard || !folder.join(MODEL).exists();
            require(is_free, || Error::Occupied(folder.into()))?;
            std::fs::create_dir_all(folder)
                .map_err(|cause| Error::NoFolder(folder.into(), cause))?;
            // A folder that cannot be written shows now, not after the work.
            run.checkpoint()?;
        }
        Ok(run)
    }

    fn resume(&mut self, checkpoint: &Path) -> Result<()> {
        let store = Store::read(checkpoint, self.job.method)?;
        let held: BTreeMap<String, String> = store.noted("settings")?;
        let wanted = self.job.settings();
        for name in wanted.keys().chain(held.keys()) {
            let [held, wanted] =
                [&held, &wanted].map(|it| it.get(name).map_or("default", String::as_str));
            if held != wanted {
                return Err(store.unusable(format_args!("its run has {name} {held}, not {wanted}")));
            }
        }
        if store.holds_rays() {
            self.job.method = LearningMethod::Grid(GridMethod::DqnRays);
            self.trainer = self.job.trainer()?;
        }
        self.metrics =
            store.get("metrics", &[store.row_count("metrics"), self.trainer.columns().len()])?;
        self.trainer.restore(&store)
    }

    /// The method that is running. A run that 0.1.0 began goes on as the method that it was,
    /// which may now have another name than the one asked for.
    pub fn method(&self) -> LearningMethod {
        self.trainer.runs_as().map_or(self.job.method, LearningMethod::Grid)
    }

    /// The episodes flown so far.
    pub fn episodes(&self) -> u64 {
        self.latest().next().map_or(0, |(_, episodes)| episodes as u64)
    }

    /// The episodes of the whole run, unless a stopping rule decides.
    pub fn planned_episodes(&self) -> Option<u64> {
        self.trainer.planned_episodes()
    }

    /// Whether nothing is left to train.
    pub fn is_done(&self) -> bool {
        self.trainer.is_done()
    }

    /// The name and value of each metric in the last round.
    pub fn latest(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let columns = self.trainer.columns();
        let row = self.metrics.rchunks(columns.len()).next().unwrap_or_default();
        columns.iter().copied().zip(row.iter().copied())
    }

    /// Trains until the end, or until `goes_on`, which is asked before each round, says no. Either
    /// way the folder then holds the checkpoint, the model, the metrics, the curves and a report.
    pub fn train(&mut self, mut goes_on: impl FnMut(&Self) -> bool) -> Result<Evaluation> {
        let mut saved = Instant::now();
        while !self.is_done() && goes_on(self) {
            self.metrics.extend(self.trainer.train_round());
            if saved.elapsed() >= CHECKPOINT_EVERY {
                self.checkpoint()?;
                saved = Instant::now();
            }
        }
        self.checkpoint()?;
        self.report()
    }

    fn checkpoint(&self) -> Result<()> {
        let columns = self.trainer.columns();
        let mut store = Store::new(self.job.method);
        store.note("settings", self.job.settings());
        store.note("episodes", self.episodes());
        self.trainer.save_model(&mut store);
        let model = store.to_bytes();
        self.trainer.save_progress(&mut store);
        store.put("metrics", &[self.metrics.len() / columns.len(), columns.len()], &self.metrics);
        // The checkpoint goes first, since the other files can be made again from it.
        self.write(CHECKPOINT, store.to_bytes())?;
        if self.metrics.is_empty() {
            return Ok(());
        }
        self.write(MODEL, model)?;
        let mut csv = columns.join(",");
        for (at, value) in self.metrics.iter().enumerate() {
            let separator = if at % columns.len() == 0 { '\n' } else { ',' };
            let _ = write!(csv, "{separator}{}", (value * 1e6).round() / 1e6 + 0.0);
        }
        self.write("metrics.csv", csv + "\n")
    }

    fn report(&self) -> Result<Evaluation> {
        let (method, Job { recipe, seed, .. }) = (self.method(), &self.job);
        let curves = picture::curves(self.trainer.columns(), &self.metrics).finish();
        self.write("curves.svg", &curves)?;
        let mut page = Page::new(&format!("Training {method}"));
        page.paragraph(&format!("Recipe {recipe}, seed {seed}, {} episodes.", self.episodes()));
        page.heading("Learning").figure(&curves, "").heading("Result");
        let evaluation = self.trainer.evaluate(&mut page)?;
        page.paragraph(&format!("{method} {}.", evaluation.summary));
        self.write("report.html", page.html())?;
        Ok(evaluation)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        Ok(file::write(&self.folder.join(name), content)?)
    }
}

#[cfg(test)]
mod tests;
