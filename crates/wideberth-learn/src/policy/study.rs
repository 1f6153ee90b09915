//! The experiment of the second paper: networks trained alike from several seeds, and compared in
//! pairs on the same unseen scenes.

mod report;

use std::path::Path;

use serde::{Deserialize, Serialize};
use wideberth_draw::ConfidenceInterval;
use wideberth_formats::file;
use wideberth_sim::compare::MovingComparison;
use wideberth_sim::square::SceneOptions;
use wideberth_sim::{Controller, MovingMethod};

use super::controller;
use crate::error::within;
use crate::train::{ExistingRun, Job, TrainingRun};
use crate::{Error, LearningMethod, Recipe, Result};

/// A run is tested when it has these shares of its flights behind it.
const STAGES: [f64; 5] = [0.02, 0.06, 0.18, 0.5, 1.0];
const STAGES_FILE: &str = "stages.json";

/// The shares of lost scans at which each method is tested again, on at most so many scenes.
const DROPOUTS: [f64; 5] = [0.0, 0.2, 0.4, 0.6, 0.8];
const DROPOUT_TRIALS: u64 = 200;

/// What to train and test.
#[derive(Clone, Debug)]
pub struct PolicyStudy {
    /// The networks.
    pub methods: Vec<MovingMethod>,
    /// How they are trained.
    pub recipe: Recipe,
    /// The kind of scenes, for training and for tests.
    pub scenes: SceneOptions,
    /// Each is trained from the seeds below this.
    pub seeds: u64,
    /// The flights of a run, in place of the recipe's number.
    pub episodes: Option<u64>,
    /// How many scenes each is tested on.
    pub trials: u64,
    /// The seed of those scenes.
    pub seed: u64,
}

/// A network part of the way through a run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Stage {
    episodes: u64,
    loss: f64,
    success_rate: f64,
}

/// One method's results. A method that is not trained has one rate and no stages.
#[derive(Clone, Debug, Serialize)]
struct StudyRow {
    name: MovingMethod,
    /// For each seed.
    success_rates: Vec<f64>,
    stages: Vec<Vec<Stage>>,
    /// Each share of lost scans, and the mean success rate at it.
    by_dropout: Vec<(f64, f64)>,
}

/// How much more often one network arrives than another, by a paired t test over the seeds.
#[derive(Clone, Debug, Serialize)]
struct PairedLead {
    name: MovingMethod,
    over: MovingMethod,
    lead: Option<ConfidenceInterval>,
}

/// What a [`PolicyStudy`] found.
#[derive(Clone, Debug, Serialize)]
pub struct PolicyFindings {
    recipe: String,
    scenes: SceneOptions,
    trials: u64,
    seed: u64,
    methods: Vec<StudyRow>,
    pairs: Vec<PairedLead>,
    /// The scenes, for the picture of a replan.
    #[serde(skip)]
    arena: MovingComparison,
}

impl PolicyStudy {
    /// The two networks of the paper.
    pub const PUBLISHED_PAIR: [MovingMethod; 2] =
        [MovingMethod::TemporalCnn, MovingMethod::CnnLstm];

    /// Trains in `folder`, going on with the runs that it holds, and tests. `announce` is told of
    /// each network and seed in turn.
    pub fn run(
        &self,
        folder: &Path,
        announce: impl Fn(MovingMethod, u64),
    ) -> Result<PolicyFindings> {
        within("number of seeds", self.seeds as f64, 2.0, 100.0)?;
        let arena = MovingComparison::new(self.scenes, self.trials, self.seed)?;
        let mut methods = Vec::new();
        for &method in &self.methods {
            let (mut controllers, mut stages) = (Vec::new(), Vec::new());
            for seed in 0..self.seeds {
                announce(method, seed);
                let folder = folder.join(format!("{method}-{seed}"));
                stages.push(self.train(method, seed, &folder)?);
                controllers.push(controller(method, Some(&folder), false)?);
            }
            methods.push(StudyRow { stages, ..self.test(&controllers)? });
        }
        let mut pairs = Vec::new();
        for (index, later) in methods.iter().enumerate() {
            pairs.extend(methods[..index].iter().map(|earlier| later.lead_over(earlier)));
        }
        let is_paper = self.recipe == Recipe::Paper;
        let planner = if is_paper { Controller::RrtReplan } else { Controller::SpaceTime };
        for baseline in [Controller::PotentialField, planner] {
            methods.push(self.test(&[baseline])?);
        }
        let Self { scenes, trials, seed, .. } = *self;
        let recipe = self.recipe.to_string();
        Ok(PolicyFindings { recipe, scenes, trials, seed, methods, pairs, arena })
    }

    fn train(&self, method: MovingMethod, seed: u64, folder: &Path) -> Result<Vec<Stage>> {
        let Self { recipe, scenes, episodes, .. } = *self;
        let job =
            Job { recipe, scenes, episodes, ..Job::new(LearningMethod::Policy(method), seed) };
        let mut run = TrainingRun::open(job, folder, ExistingRun::Continue)?;
        let path = folder.join(STAGES_FILE);
        let mut stages = if path.exists() { read_stages(&path)? } else { Vec::new() };
        stages.retain(|stage| stage.episodes <= run.episodes());
        for share in STAGES {
            let end = (share * run.planned_episodes().unwrap_or_default() as f64).ceil() as u64;
            if stages.last().is_some_and(|stage| stage.episodes >= end) {
                continue;
            }
            let success_rate = run.train(|run| run.episodes() < end)?.success_rate;
            let loss = run.latest().find(|(name, _)| *name == "loss").map_or(0.0, |it| it.1);
            stages.push(Stage { episodes: run.episodes(), loss, success_rate });
            file::write(&path, serde_json::json!(stages).to_string())?;
        }
        Ok(stages)
    }

    /// The row of one method, which has a controller for each seed.
    fn test(&self, controllers: &[Controller]) -> Result<StudyRow> {
        let rates = |scenes, trials| -> Result<Vec<f64>> {
            let mut comparison = MovingComparison::new(scenes, trials, self.seed)?;
            Ok(controllers.iter().map(|it| comparison.add(it, || ()).success_rate).collect())
        };
        let at_dropout = |dropout| {
            let scenes = SceneOptions { dropout, ..self.scenes };
            Ok((dropout, mean(&rates(scenes, self.trials.min(DROPOUT_TRIALS))?)))
        };
        Ok(StudyRow {
            name: controllers[0].method(),
            success_rates: rates(self.scenes, self.trials)?,
            stages: Vec::new(),
            by_dropout: DROPOUTS.into_iter().map(at_dropout).collect::<Result<_>>()?,
        })
    }
}

impl StudyRow {
    fn lead_over(&self, other: &Self) -> PairedLead {
        let pairs = self.success_rates.iter().zip(&other.success_rates);
        let lead = ConfidenceInterval::mean(pairs.map(|(own, other)| own - other));
        PairedLead { name: self.name, over: other.name, lead }
    }
}

fn read_stages(path: &Path) -> Result<Vec<Stage>> {
    serde_json::from_slice(&file::read(path)?)
        .map_err(|cause| Error::Unusable(path.display().to_string(), cause.to_string()))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
