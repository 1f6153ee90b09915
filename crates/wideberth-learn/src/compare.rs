//! The grid methods side by side on the same maps.

mod report;

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;
use wideberth_draw::Interval;

use crate::error::require;
use crate::grid::{Grid, Moves, Path};
use crate::learner::trial_seed;
use crate::{Effort, Error, Learner, LocalModel, Method, Recipe, Result};

/// The most trials that may be asked for.
pub const MAX_TRIALS: u64 = 100_000;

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
    Fixed(Arc<Grid>),
}

/// What to compare.
#[derive(Clone, Debug)]
pub struct Contest {
    /// The methods.
    pub methods: Vec<Method>,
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

impl Default for Contest {
    fn default() -> Self {
        Self {
            methods: Method::ALL.into_iter().filter(|method| !method.is_network()).collect(),
            recipe: Recipe::Default,
            trials: 300,
            seed: 0,
            episodes: None,
            maps: Maps::Generated { side: 100, moves: Moves::Four },
            model: None,
        }
    }
}

/// How one method did. Means of routes and of convergence are over the trials that arrived.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// The method's name.
    pub name: &'static str,
    /// The share of trials in which the greedy route arrived.
    pub success_rate: f64,
    /// That share with its interval.
    pub success: Interval,
    /// The share of trials in which the route cost no more than the optimum.
    pub shortest_rate: f64,
    /// The mean steps of the route.
    pub mean_steps: Option<f64>,
    /// That mean with its interval.
    pub steps: Option<Interval>,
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

/// The scores of a [`Contest`].
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The trials for each method.
    pub trials: u64,
    /// The seed.
    pub seed: u64,
    /// The recipe's name.
    pub recipe: &'static str,
    /// The share of maps whose optimum is longer than it would be without zones.
    pub detour_rate: f64,
    /// A score for each method.
    pub methods: Vec<Score>,
    #[serde(skip)]
    contest: Contest,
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

impl Contest {
    /// Runs the trials in parallel, calling `on_trial` after each. But for the times, the result
    /// is the same on any number of threads.
    pub fn run(mut self, on_trial: impl Fn() + Sync) -> Result<Comparison> {
        require((1..=MAX_TRIALS).contains(&self.trials), || {
            format!("the number of trials must be from 1 to {MAX_TRIALS}")
        })?;
        require(!self.methods.is_empty(), || "no method was chosen".into())?;
        for method in &self.methods {
            require(method.is_for_grids(), || {
                format!("{method} does not fly a grid\nhint: see `compare moving`")
            })?;
        }
        if self.methods.contains(&Method::DqnLocal) && self.model.is_none() {
            self.model = Some(LocalModel::open(None)?);
        }
        let trial = |index| self.trial(index).inspect(|_| on_trial());
        let trials: Vec<Trial> =
            (0..self.trials).into_par_iter().map(trial).collect::<Result<_>>()?;
        let scores =
            self.methods.iter().enumerate().map(|(column, &method)| score(method, column, &trials));
        Ok(Comparison {
            trials: self.trials,
            seed: self.seed,
            recipe: self.recipe.name(),
            detour_rate: mean(trials.iter().map(|trial| f64::from(trial.has_detour)))
                .unwrap_or(0.0),
            methods: scores.collect(),
            contest: self,
        })
    }

    fn map(&self, trial: u64) -> Result<Arc<Grid>> {
        match &self.maps {
            Maps::Generated { side, moves } => {
                Ok(Grid::generate(*side, *moves, self.seed, trial)?.into())
            }
            Maps::Fixed(grid) => Ok(grid.clone()),
        }
    }

    fn learner(&self, grid: &Arc<Grid>, method: Method, trial: u64) -> Result<Learner> {
        Learner::new(grid.clone(), method, self.recipe, trial_seed(self.seed, trial), self.episodes)
    }

    /// The network that flies for `method`, if it does not learn each map.
    fn network(&self, method: Method) -> Option<&LocalModel> {
        self.model.as_ref().filter(|_| method == Method::DqnLocal)
    }

    fn trial(&self, index: u64) -> Result<Trial> {
        let grid = self.map(index)?;
        let optimum = grid.optimum().ok_or_else(|| {
            Error::Invalid("the map has no route from its start to its goal".into())
        })?;
        let (layout, least) = (grid.layout(), grid.cost(&optimum));
        let arrival = |path: Path| path.arrived.then(|| (path.steps(), grid.cost(&path) / least));
        let attempt = |&method: &Method| {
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
    Interval::mean(values).map(|interval| interval.value)
}

fn score(method: Method, column: usize, trials: &[Trial]) -> Score {
    let attempts = || trials.iter().map(|trial| trial.attempts[column]);
    let overall = |of: fn(Attempt) -> f64| mean(attempts().map(of)).unwrap_or(0.0);
    let arrivals = || attempts().filter_map(|attempt| attempt.arrival);
    let convergences = || attempts().filter_map(|attempt| attempt.converged_at);
    let success = Interval::wilson(arrivals().count(), trials.len());
    let steps = Interval::mean(arrivals().map(|(steps, _)| steps as f64));
    Score {
        name: method.name(),
        success_rate: success.value,
        success,
        shortest_rate: overall(|attempt| {
            f64::from(attempt.arrival.is_some_and(|(_, ratio)| ratio <= 1.0))
        }),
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
