//! Training a network: a fixed number of episodes, flown and learned from in rounds.

use std::ops::Range;

use wideberth_draw::{ConfidenceInterval, Page};

use super::{Evaluation, Job, Trainer};
use crate::local::training::LocalTrainer;
use crate::net::training::Optimiser;
use crate::rays::training::RayTrainer;
use crate::store::Store;
use crate::{GridMethod, LearningMethod, Result, policy};

/// The part of training a network that differs between methods.
pub(crate) trait NetworkTrainer: Send {
    /// The length of a run by default.
    const EPISODES: u64;
    const EPISODES_PER_ROUND: u64;
    const COLUMNS: &[&str];

    /// Flies `episodes` and learns, when `progress` of the run is done. Returns the metrics but
    /// the first.
    fn round(&mut self, episodes: Range<u64>, progress: f32) -> Vec<f64>;
    fn optimiser(&self) -> &Optimiser;
    fn save_experience(&self, store: &mut Store);
    fn restore(&mut self, store: &Store) -> Result<()>;
    fn evaluate(&self, page: &mut Page) -> Result<Evaluation>;
}

struct Rounds<T> {
    trainer: T,
    flown: u64,
    planned: u64,
}

pub(super) fn for_job(job: &Job) -> Box<dyn Trainer> {
    fn rounds<T: NetworkTrainer + 'static>(trainer: T, job: &Job) -> Box<dyn Trainer> {
        Box::new(Rounds { trainer, flown: 0, planned: job.episodes.unwrap_or(T::EPISODES) })
    }
    match job.method {
        LearningMethod::Grid(GridMethod::DqnRays) => rounds(RayTrainer::new(job.seed), job),
        LearningMethod::Grid(_) => rounds(LocalTrainer::new(job.seed), job),
        LearningMethod::Policy(method) => {
            rounds(policy::training::CloningTrainer::new(method, job), job)
        }
    }
}

impl<T: NetworkTrainer> Trainer for Rounds<T> {
    fn columns(&self) -> &'static [&'static str] {
        T::COLUMNS
    }

    fn train_round(&mut self) -> Vec<f64> {
        let first = self.flown;
        self.flown = self.planned.min(first + T::EPISODES_PER_ROUND);
        let mut metrics = self.trainer.round(first..self.flown, first as f32 / self.planned as f32);
        metrics.insert(0, self.flown as f64);
        metrics
    }

    fn is_done(&self) -> bool {
        self.flown >= self.planned
    }

    fn planned_episodes(&self) -> Option<u64> {
        Some(self.planned)
    }

    fn save_model(&self, store: &mut Store) {
        self.trainer.optimiser().save_model(store);
    }

    fn save_progress(&self, store: &mut Store) {
        self.trainer.optimiser().save_progress(store);
        self.trainer.save_experience(store);
    }

    fn restore(&mut self, store: &Store) -> Result<()> {
        self.flown = store.noted("episodes")?;
        self.trainer.restore(store)
    }

    fn evaluate(&self, page: &mut Page) -> Result<Evaluation> {
        self.trainer.evaluate(page)
    }
}

impl Evaluation {
    /// How many unseen maps or scenes a network is tested on.
    pub(crate) const TRIALS: u64 = 300;

    pub(crate) fn unseen(arrivals: impl Iterator<Item = bool>, places: &str) -> Self {
        let arrived = arrivals.filter(|&arrived| arrived).count();
        let rate = ConfidenceInterval::wilson(arrived, Self::TRIALS as usize);
        let summary = format!("arrives in {} of {} unseen {places}", rate.percent(), Self::TRIALS);
        Self { success_rate: rate.value, summary }
    }
}
