//! What the harness needs of a method, and how each kind of method gives it.

use serde::Serialize;
use wideberth_draw::Page;

use super::Job;
use crate::error::require;
use crate::grid::{Grid, Moves};
use crate::learner::{check_episodes, trial_seed};
use crate::store::Store;
use crate::{Learner, Method, Recipe, Result, Round, picture};

/// How good a model is.
#[derive(Clone, Debug, Serialize)]
pub struct Assessment {
    /// The share of test flights that arrived. A learner of one map has one such flight.
    pub success_rate: f64,
    /// The same in words, to follow the method's name.
    pub summary: String,
}

pub(super) trait Trainee: Send {
    /// The names of the metrics, of which the first is the number of episodes so far.
    fn columns(&self) -> &'static [&'static str];
    /// Trains for one round, and returns its metrics.
    fn advance(&mut self) -> Vec<f64>;
    fn is_done(&self) -> bool;
    fn planned_episodes(&self) -> Option<u64>;
    fn save_model(&self, store: &mut Store);
    /// Saves what a resumed run needs besides the model.
    fn save_progress(&self, store: &mut Store);
    fn restore(&mut self, store: &Store) -> Result<()>;
    /// Tests the model, and adds pictures of that to `page`.
    fn assess(&self, page: &mut Page) -> Result<Assessment>;
}

pub(super) fn for_job(job: &Job) -> Result<Box<dyn Trainee>> {
    let &Job { method, recipe, seed, episodes, .. } = job;
    if !method.is_network() {
        let grid = match &job.map {
            Some(grid) => grid.clone(),
            None => Grid::generate(recipe.map_side(), Moves::Four, seed, 0)?.into(),
        };
        return Ok(Box::new(Learner::new(grid, method, recipe, trial_seed(seed, 0), episodes)?));
    }
    check_episodes(episodes)?;
    require(job.map.is_none(), || {
        format!("{method} trains on scenes of its own, so it takes no map")
    })?;
    let has_recipe =
        recipe == Recipe::Default || (recipe == Recipe::Paper && method != Method::DqnLocal);
    require(has_recipe, || format!("{method} has no recipe `{recipe}`"))?;
    #[cfg(feature = "neural")]
    return Ok(network::for_job(job));
    #[cfg(not(feature = "neural"))]
    Err(crate::Error::NeedsNeural(method))
}

impl Trainee for Learner {
    fn columns(&self) -> &'static [&'static str] {
        &["episode", "steps", "reward", "arrived", "total_steps"]
    }

    fn advance(&mut self) -> Vec<f64> {
        let Round { effort, steps, reward, arrived } = self.advance();
        vec![effort.episodes as f64, steps, reward, arrived, effort.steps as f64]
    }

    fn is_done(&self) -> bool {
        self.is_done()
    }

    fn planned_episodes(&self) -> Option<u64> {
        self.planned_episodes()
    }

    fn save_model(&self, store: &mut Store) {
        self.save_model(store);
    }

    fn save_progress(&self, store: &mut Store) {
        self.save_progress(store);
    }

    fn restore(&mut self, store: &Store) -> Result<()> {
        self.restore(store)
    }

    fn assess(&self, page: &mut Page) -> Result<Assessment> {
        let route = self.route();
        picture::add_learned(page, self, "learned route");
        let summary = match (self.grid().optimum(), route.arrived) {
            (None, _) => "does not arrive, since this map has no route".into(),
            (Some(best), false) => {
                format!("does not arrive; the best route has {} steps", best.steps())
            }
            (Some(best), true) => {
                format!("arrives in {} steps; the best route has {}", route.steps(), best.steps())
            }
        };
        Ok(Assessment { success_rate: f64::from(route.arrived), summary })
    }
}

#[cfg(feature = "neural")]
pub(crate) use network::NetworkTrainee;

#[cfg(feature = "neural")]
mod network;
