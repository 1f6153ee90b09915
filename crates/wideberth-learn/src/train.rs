//! Training any method into a folder, with checkpoints from which a run resumes exactly.

mod trainee;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use wideberth_draw::Page;
use wideberth_formats::file;

pub use self::trainee::Assessment;
#[cfg(feature = "neural")]
pub(crate) use self::trainee::NetworkTrainee;
use self::trainee::Trainee;
use crate::error::require;
use crate::grid::Grid;
use crate::store::Store;
use crate::{Error, Method, Recipe, Result, picture};

/// The name of the model in a run's folder.
pub const MODEL: &str = "model.safetensors";
const CHECKPOINT: &str = "checkpoint.safetensors";

/// The most work that a crash or a power cut can lose.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(30);

/// What to train.
#[derive(Clone, Debug)]
pub struct Job {
    /// The method.
    pub method: Method,
    /// Its settings.
    pub recipe: Recipe,
    /// The source of all chance in the run.
    pub seed: u64,
    /// How many episodes to fly, in place of the recipe's number.
    pub episodes: Option<u64>,
    /// The map to learn, in place of a generated one. Networks take none.
    pub map: Option<Arc<Grid>>,
}

impl Job {
    /// `method` with its defaults.
    pub fn new(method: Method, seed: u64) -> Self {
        Self { method, recipe: Recipe::Default, seed, episodes: None, map: None }
    }

    /// All that must match for a run to be resumed.
    fn settings(&self) -> BTreeMap<String, String> {
        let map = self.map.as_ref().map(|grid| format!("{:08x}", grid.fingerprint()));
        BTreeMap::from([
            ("recipe".into(), self.recipe.to_string()),
            ("seed".into(), self.seed.to_string()),
            ("episodes".into(), self.episodes.map_or("default".into(), |count| count.to_string())),
            ("map".into(), map.unwrap_or("generated".into())),
        ])
    }
}

/// What to do about a run that the folder already holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Earlier {
    /// Go on with it if there is one.
    Continue,
    /// Go on with it; it is an error if there is none.
    Require,
    /// Replace it.
    Discard,
}

/// A run of training, tied to its folder.
pub struct Run {
    job: Job,
    folder: PathBuf,
    trainee: Box<dyn Trainee>,
    /// A row for each round.
    metrics: Vec<f64>,
}

impl Run {
    /// Starts or resumes `job` in `folder`, which is made if need be.
    pub fn open(job: Job, folder: &Path, earlier: Earlier) -> Result<Self> {
        let trainee = trainee::for_job(&job)?;
        let mut run = Self { job, folder: folder.into(), trainee, metrics: Vec::new() };
        let checkpoint = folder.join(CHECKPOINT);
        if earlier == Earlier::Require || (earlier == Earlier::Continue && checkpoint.exists()) {
            run.resume(&checkpoint).map_err(|error| match error {
                Error::Unusable { .. } => Error::Invalid(format!(
                    "{error}\nhint: choose another folder, or pass --restart to replace that run"
                )),
                other => other,
            })?;
        } else {
            require(earlier == Earlier::Discard || !folder.join(MODEL).exists(), || {
                format!(
                    "{} already holds a model\nhint: pass --restart to replace it",
                    folder.display()
                )
            })?;
            std::fs::create_dir_all(folder).map_err(|cause| {
                Error::Invalid(format!("cannot make the folder {}: {cause}", folder.display()))
            })?;
            // A folder that cannot be written shows now, not after the work.
            run.checkpoint()?;
        }
        Ok(run)
    }

    fn resume(&mut self, checkpoint: &Path) -> Result<()> {
        let store = Store::read(checkpoint, self.job.method)?;
        let held: BTreeMap<String, String> = store.noted("settings")?;
        for (name, wanted) in self.job.settings() {
            let held = held.get(&name).map_or("none", String::as_str);
            if held != wanted {
                return Err(store.unusable(format_args!("its run has {name} {held}, not {wanted}")));
            }
        }
        self.metrics =
            store.get("metrics", &[store.row_count("metrics"), self.trainee.columns().len()])?;
        self.trainee.restore(&store)
    }

    /// The episodes flown so far.
    pub fn episodes(&self) -> u64 {
        self.latest().next().map_or(0, |(_, episodes)| episodes as u64)
    }

    /// The episodes of the whole run, unless a stopping rule decides.
    pub fn planned_episodes(&self) -> Option<u64> {
        self.trainee.planned_episodes()
    }

    /// Whether nothing is left to train.
    pub fn is_done(&self) -> bool {
        self.trainee.is_done()
    }

    /// The name and value of each metric in the last round.
    pub fn latest(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let columns = self.trainee.columns();
        let row = self.metrics.rchunks(columns.len()).next().unwrap_or_default();
        columns.iter().copied().zip(row.iter().copied())
    }

    /// Trains until the end, or until `watch`, which is asked before each round, breaks. Either
    /// way the folder then holds the checkpoint, the model, the metrics, the curves and a report.
    pub fn train(&mut self, mut watch: impl FnMut(&Self) -> ControlFlow<()>) -> Result<Assessment> {
        let mut saved = Instant::now();
        while !self.is_done() && watch(self).is_continue() {
            self.metrics.extend(self.trainee.advance());
            if saved.elapsed() >= CHECKPOINT_EVERY {
                self.checkpoint()?;
                saved = Instant::now();
            }
        }
        self.checkpoint()?;
        self.report()
    }

    fn checkpoint(&self) -> Result<()> {
        let columns = self.trainee.columns();
        let mut store = Store::new(self.job.method);
        store.note("settings", self.job.settings());
        store.note("episodes", self.episodes());
        self.trainee.save_model(&mut store);
        let model = store.to_bytes();
        self.trainee.save_progress(&mut store);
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

    fn report(&self) -> Result<Assessment> {
        let Job { method, recipe, seed, .. } = self.job;
        let curves = picture::curves(self.trainee.columns(), &self.metrics).finish();
        self.write("curves.svg", &curves)?;
        let mut page = Page::new(&format!("Training {method}"));
        page.paragraph(&format!("Recipe {recipe}, seed {seed}, {} episodes.", self.episodes()));
        page.heading("Learning").figure(&curves, "").heading("Result");
        let assessment = self.trainee.assess(&mut page)?;
        self.write(
            "report.html",
            page.paragraph(&format!("{method} {}.", assessment.summary)).html(),
        )?;
        Ok(assessment)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        Ok(file::write(&self.folder.join(name), content)?)
    }
}

#[cfg(test)]
mod tests;
