//! Networks as trainees: a fixed number of episodes, flown and learned from in rounds.

use std::ops::Range;

use wideberth_draw::{Interval, Page};

use super::{Assessment, Job, Trainee};
use crate::net::training::Optimiser;
use crate::store::Store;
use crate::{Method, Result, local, policy};

/// The part of training a network that differs between methods.
pub(crate) trait NetworkTrainee: Send {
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
    fn assess(&self, page: &mut Page) -> Result<Assessment>;
}

struct Rounds<T> {
    trainer: T,
    flown: u64,
    planned: u64,
}

pub(super) fn for_job(job: &Job) -> Box<dyn Trainee> {
    fn rounds<T: NetworkTrainee + 'static>(trainer: T, job: &Job) -> Box<dyn Trainee> {
        Box::new(Rounds { trainer, flown: 0, planned: job.episodes.unwrap_or(T::EPISODES) })
    }
    match job.method {
        Method::DqnLocal => rounds(local::training::Trainer::new(job.seed), job),
        _ => rounds(policy::training::Trainer::new(job.method, job.recipe, job.seed), job),
    }
}

impl<T: NetworkTrainee> Trainee for Rounds<T> {
    fn columns(&self) -> &'static [&'static str] {
        T::COLUMNS
    }

    fn advance(&mut self) -> Vec<f64> {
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

    fn assess(&self, page: &mut Page) -> Result<Assessment> {
        self.trainer.assess(page)
    }
}

impl Assessment {
    /// How many unseen maps or scenes a network is tested on.
    pub(crate) const TRIALS: u64 = 300;

    pub(crate) fn unseen(arrivals: impl Iterator<Item = bool>, places: &str) -> Self {
        let rate =
            Interval::wilson(arrivals.filter(|&arrived| arrived).count(), Self::TRIALS as usize);
        let summary = format!("arrives in {} of {} unseen {places}", rate.percent(), Self::TRIALS);
        Self { success_rate: rate.value, summary }
    }
}
