//! The grid methods side by side on the same maps.

mod report;

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;
use wideberth_draw::ConfidenceInterval;

use crate::error::within;
use crate::grid::{GridPath, GridWorld, Moves};
use crate::learner::trial_seed;
use crate::{Effort, Error, GridMethod, Learner, LocalModel, Recipe, Result};

const MAX_TRIALS: f64 = 1e5;

/// Where the maps of the trials come from.
#[derive(Clone, Debug)]
pub enum Maps {
    /// A fresh square map for each trial.
    Generated {
        /// Cells along a side.
        side: usize,
        /// The moves.
        moves: Moves,
    },
    /// One map for all trials, which then differ in the learners' seeds.
    Fixed(Arc<GridWorld>),
}

/// What to compare.
#[derive(Clone, Debug)]
pub struct GridExperiment {
    /// The methods.
    pub methods: Vec<GridMethod>,
    /// The recipe of those that learn each map.
    pub recipe: Recipe,
    /// How many trials each gets.
    pub trials: u64,
    /// The source of all maps and chance.
    pub seed: u64,
    /// How many episodes to fly, in place of the recipe's number.
    pub episodes: Option<u64>,
    /// The maps.
    pub maps: Maps,
    /// The network for `dqn-local`, in place of the shipped one.
    pub model: Option<LocalModel>,
}

/// How one method did. Means of routes and of convergence are over the trials that arrived.
#[derive(Clone, Debug, Serialize)]
pub struct GridScore {
    /// The method's name.
    pub name: &'static str,
    /// The share of trials in which the greedy route arrived.
    pub success_rate: f64,
    /// That share with its interval.
    pub success: ConfidenceInterval,
    /// The share of trials in which the route cost no more than the optimum.
    pub shortest_rate: f64,
    /// The mean steps of the route.
    pub mean_steps: Option<f64>,
    /// That mean with its interval.
    pub steps: Option<ConfidenceInterval>,
    /// The mean steps of the optimum, over all trials.
    pub optimal_steps: f64,
    /// The mean of the route's cost divided by the optimum's.
    pub cost_ratio: Option<f64>,
    /// The mean time to learn one map, in seconds. `dqn-local` learns nothing in a trial.
    pub train_s: f64,
    /// The mean episodes flown.
    pub episodes: f64,
    /// The mean moves made while learning.
    pub total_steps: f64,
    /// The mean episodes until the route last changed its length, or was known to be the best.
    pub episodes_to_converge: Option<f64>,
    /// The mean moves made until then.
    pub steps_to_converge: Option<f64>,
}

/// The scores of a [`GridExperiment`].
#[derive(Clone, Debug, Serialize)]
pub struct GridComparison {
    /// The trials for each method.
    pub trials: u64,
    /// The seed.
    pub seed: u64,
    /// The recipe's name.
    pub recipe: &'static str,
    /// The share of maps whose optimum is longer than it would be without zones.
    pub detour_rate: f64,
    /// A score for each method.
    pub methods: Vec<GridScore>,
    #[serde(skip)]
    experiment: GridExperiment,
}

/// One method on one map.
#[derive(Clone, Copy, Default)]
struct Attempt {
    /// The route's steps and its cost over the optimum's, if it arrived.
    arrival: Option<(usize, f64)>,
    effort: Effort,
    converged_at: Option<Effort>,
    train_s: f64,
}

struct Trial {
    optimal_steps: usize,
    has_detour: bool,
    attempts: Vec<Attempt>,
}

impl GridExperiment {
    /// Runs the trials in parallel, calling `on_trial` after each. But for the times, the result
    /// is the same on any number of threads.
    pub fn run(mut self, on_trial: impl Fn() + Sync) -> Result<GridComparison> {
        within("number of trials", self.trials as f64, 1.0, MAX_TRIALS)?;
        if self.methods.contains(&GridMethod::DqnLocal) && self.model.is_none() {
            self.model = Some(LocalModel::open(None)?);
        }
        let trial = |index| self.trial(index).inspect(|_| on_trial());
        let trials: Vec<Trial> =
            (0..self.trials).into_par_iter().map(trial).collect::<Result<_>>()?;
        let scores =
            self.methods.iter().enumerate().map(|(column, &method)| score(method, column, &trials));
        Ok(GridComparison {
            trials: self.trials,
            seed: self.seed,
            recipe: self.recipe.into(),
            detour_rate: mean(trials.iter().map(|trial| f64::from(trial.has_detour)))
                .unwrap_or(0.0),
            methods: scores.collect(),
            experiment: self,
        })
    }

    fn map(&self, trial: u64) -> Result<Arc<GridWorld>> {
        Ok(match &self.maps {
            &Maps::Generated { side, moves } => {
                GridWorld::generate(side, moves, self.seed, trial)?.into()
            }
            Maps::Fixed(grid) => grid.clone(),
        })
    }

    fn learner(&self, grid: &Arc<GridWorld>, method: GridMethod, trial: u64) -> Result<Learner> {
        Learner::new(grid.clone(), method, self.recipe, trial_seed(self.seed, trial), self.episodes)
    }

    /// The network that flies for `method`, if it does not learn each map.
    fn network(&self, method: GridMethod) -> Option<&LocalModel> {
        self.model.as_ref().filter(|_| method == GridMethod::DqnLocal)
    }

    fn trial(&self, index: u64) -> Result<Trial> {
        let grid = self.map(index)?;
        let optimum = grid.optimum().ok_or(Error::NoRoute)?;
        let (layout, least) = (grid.layout(), grid.cost(&optimum));
        let arrival =
            |path: GridPath| path.arrived.then(|| (path.steps(), grid.cost(&path) / least));
        let attempt = |&method: &GridMethod| {
            if let Some(model) = self.network(method) {
                return Ok(Attempt { arrival: arrival(model.fly(&grid)), ..Attempt::default() });
            }
            let began = Instant::now();
            let mut learner = self.learner(&grid, method, index)?;
            learner.finish();
            Ok(Attempt {
                train_s: began.elapsed().as_secs_f64(),
                arrival: arrival(learner.route()),
                effort: learner.effort(),
                converged_at: learner.converged_at(),
            })
        };
        Ok(Trial {
            optimal_steps: optimum.steps(),
            has_detour: least > f64::from(layout.moves.distance(layout.start, layout.goal)),
            attempts: self.methods.iter().map(attempt).collect::<Result<_>>()?,
        })
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    ConfidenceInterval::mean(values).map(|interval| interval.value)
}

fn score(method: GridMethod, column: usize, trials: &[Trial]) -> GridScore {
    let attempts = || trials.iter().map(|trial| trial.attempts[column]);
    let overall = |of: fn(Attempt) -> f64| mean(attempts().map(of)).unwrap_or(0.0);
    let arrivals = || attempts().filter_map(|attempt| attempt.arrival);
    let convergences = || attempts().filter_map(|attempt| attempt.converged_at);
    let success = ConfidenceInterval::wilson(arrivals().count(), trials.len());
    let steps = ConfidenceInterval::mean(arrivals().map(|(steps, _)| steps as f64));
    GridScore {
        name: method.into(),
        success_rate: success.value,
        success,
        shortest_rate: overall(|it| f64::from(it.arrival.is_some_and(|(_, ratio)| ratio <= 1.0))),
        mean_steps: steps.map(|steps| steps.value),
        steps,
        optimal_steps: mean(trials.iter().map(|trial| trial.optimal_steps as f64)).unwrap_or(0.0),
        cost_ratio: mean(arrivals().map(|(_, ratio)| ratio)),
        train_s: overall(|attempt| attempt.train_s),
        episodes: overall(|attempt| attempt.effort.episodes as f64),
        total_steps: overall(|attempt| attempt.effort.steps as f64),
        episodes_to_converge: mean(convergences().map(|effort| effort.episodes as f64)),
        steps_to_converge: mean(convergences().map(|effort| effort.steps as f64)),
    }
}
