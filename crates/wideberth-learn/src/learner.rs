//! A learner that masters one map, episode by episode.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wideberth_draw::Page;

use crate::error::{require, within};
use crate::grid::{GridPath, GridWorld, Mdp, Rewards};
use crate::random::{RandomStream, Rng};
use crate::store::Store;
use crate::tabular::{Hyperparameters, QTable};
use crate::train::{Evaluation, Trainer};
use crate::walk::RandomWalker;
use crate::{Error, GridMethod, LearningMethod, Recipe, Result, picture};

/// The most episodes that may be asked for.
pub(crate) const MAX_EPISODES: u64 = 1_000_000_000;

/// What one episode gave.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Episode {
    pub steps: u32,
    pub reward: f32,
    pub arrived: bool,
}

/// How much learning has been done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    /// Episodes flown.
    pub episodes: u64,
    /// Moves made in them.
    pub steps: u64,
}

/// One stretch of learning: a single episode, or the means of several in a long run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LearningRound {
    /// All the learning up to its end.
    pub effort: Effort,
    /// Moves in an episode.
    pub steps: f64,
    /// The sum of an episode's rewards.
    pub reward: f64,
    /// The share of episodes that reached the goal.
    pub arrived: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Progress {
    effort: Effort,
    /// The steps of the greedy route if it arrives, and when that last changed.
    route_steps: Option<usize>,
    changed_at: Effort,
    is_settled: bool,
}

enum Agent {
    Tabular(QTable),
    Walker(RandomWalker),
}

/// One of the methods that learn a single map. It sees states, rewards and where the goal is.
///
/// ```
/// use wideberth_learn::grid::{GridWorld, Moves};
/// use wideberth_learn::{GridMethod, Learner, Recipe};
///
/// let grid = GridWorld::generate(40, Moves::Four, 7, 0)?;
/// let mut learner = Learner::new(grid.clone(), GridMethod::QLearning, Recipe::Default, 7, None)?;
/// learner.finish();
/// assert_eq!(learner.route().steps(), grid.optimum().unwrap().steps());
/// # Ok::<(), wideberth_learn::Error>(())
/// ```
pub struct Learner {
    pub(crate) mdp: Mdp,
    agent: Agent,
    seed: u64,
    episodes: u64,
    episodes_per_round: u64,
    progress: Progress,
}

impl Learner {
    /// A learner that knows nothing yet. `episodes` replaces the recipe's limit.
    pub fn new(
        grid: impl Into<Arc<GridWorld>>,
        method: GridMethod,
        recipe: Recipe,
        seed: u64,
        episodes: Option<u64>,
    ) -> Result<Self> {
        let unsupported = || Error::Unsupported(LearningMethod::Grid(method), "map".into());
        require(method != GridMethod::DqnLocal, unsupported)?;
        check_episodes(episodes)?;
        let grid = grid.into();
        let rewards = match recipe {
            Recipe::Default => Rewards::costs(&grid),
            Recipe::Paper => Rewards::SPARSE,
            // With free travel, SARSA would learn to stay in a safe corner.
            Recipe::SmallField => Rewards { travel: -0.02, ..Rewards::SPARSE },
        };
        let mdp = Mdp::new(grid, rewards);
        let (agent, episodes) = if method == GridMethod::RandomWalk {
            let walker = RandomWalker::new(&mdp, recipe);
            (Agent::Walker(walker), episodes.unwrap_or(RandomWalker::WALKS))
        } else {
            let parameters = Hyperparameters::new(method, recipe, &mdp.grid, episodes);
            let table = QTable::new(&mdp, parameters, &mut RandomStream::Start.rng(seed, 0));
            (Agent::Tabular(table), parameters.episodes)
        };
        let episodes_per_round = match recipe {
            Recipe::Default => 1,
            _ => (episodes / 1000).clamp(1, 100).max(episodes / 100_000),
        };
        Ok(Self { mdp, agent, seed, episodes, episodes_per_round, progress: Progress::default() })
    }

    /// Learns for one round.
    pub fn advance(&mut self) -> LearningRound {
        let before = self.progress.effort;
        let rng = &mut RandomStream::Episodes.rng(self.seed, before.episodes);
        let (mut reward, mut arrivals) = (0.0, 0.0);
        loop {
            let episode = self.episode(rng);
            reward += f64::from(episode.reward);
            arrivals += f64::from(episode.arrived);
            let flown = self.progress.effort.episodes;
            if self.is_done() || flown.is_multiple_of(self.episodes_per_round) {
                break;
            }
        }
        let effort = self.progress.effort;
        // A learner with a stopping rule has converged when the rule says so, and not before.
        let sweeps = matches!(&self.agent, Agent::Tabular(table) if table.parameters.sweeps);
        if self.is_done() || !sweeps {
            let route = self.route();
            let route_steps = route.arrived.then(|| route.steps());
            if route_steps != self.progress.route_steps {
                self.progress = Progress { route_steps, changed_at: effort, ..self.progress };
            }
        }
        let count = (effort.episodes - before.episodes) as f64;
        let steps = (effort.steps - before.steps) as f64 / count;
        LearningRound { effort, steps, reward: reward / count, arrived: arrivals / count }
    }

    fn episode(&mut self, rng: &mut Rng) -> Episode {
        let Progress { effort, is_settled, .. } = &mut self.progress;
        let episode;
        (episode, *is_settled) = match &mut self.agent {
            Agent::Tabular(table) => table.learn(&self.mdp, effort.episodes, rng),
            Agent::Walker(walker) => (walker.walk(&self.mdp, rng), false),
        };
        effort.episodes += 1;
        effort.steps += u64::from(episode.steps);
        episode
    }

    /// Learns to the end.
    pub fn finish(&mut self) {
        while !self.is_done() {
            self.advance();
        }
    }

    /// Whether the episodes have run out, or more of them could change nothing.
    pub fn is_done(&self) -> bool {
        self.progress.is_settled || self.progress.effort.episodes >= self.episodes
    }

    /// The learning so far.
    pub fn effort(&self) -> Effort {
        self.progress.effort
    }

    /// The learning after which the route last changed its length, if it arrives.
    pub fn converged_at(&self) -> Option<Effort> {
        self.progress.route_steps.map(|_| self.progress.changed_at)
    }

    /// The greedy route; for `random-walk`, the best walk.
    pub fn route(&self) -> GridPath {
        match &self.agent {
            Agent::Tabular(table) => table.route(&self.mdp),
            Agent::Walker(walker) => walker.best.clone(),
        }
    }

    /// The Q values by state, then action. `random-walk` has none.
    pub fn q_values(&self) -> Option<&[f32]> {
        match &self.agent {
            Agent::Tabular(table) => Some(&table.q),
            Agent::Walker(_) => None,
        }
    }

    fn table_shape(&self) -> [usize; 3] {
        let [width, height] = self.mdp.grid.layout().size();
        [height, width, self.mdp.grid.actions()]
    }
}

impl Trainer for Learner {
    fn columns(&self) -> &'static [&'static str] {
        &["episode", "steps", "reward", "arrived", "total_steps"]
    }

    fn train_round(&mut self) -> Vec<f64> {
        let LearningRound { effort, steps, reward, arrived } = self.advance();
        vec![effort.episodes as f64, steps, reward, arrived, effort.steps as f64]
    }

    fn is_done(&self) -> bool {
        self.is_done()
    }

    fn planned_episodes(&self) -> Option<u64> {
        let may_settle = matches!(&self.agent, Agent::Tabular(table) if table.may_settle());
        (!may_settle).then_some(self.episodes)
    }

    fn save_model(&self, store: &mut Store) {
        let (route, layout) = (self.route(), self.mdp.grid.layout());
        let places = route.states.iter().map(|&state| layout.place(state).map(|at| at as u32));
        store.put_rows("route", places);
        store.note("arrived", route.arrived);
        if let Some(values) = self.q_values() {
            store.put("q", &self.table_shape(), values);
        }
    }

    fn save_progress(&self, store: &mut Store) {
        store.note("progress", self.progress);
        match &self.agent {
            Agent::Tabular(table) => table.save_progress(store),
            Agent::Walker(walker) => walker.save_progress(store),
        }
    }

    fn restore(&mut self, store: &Store) -> Result<()> {
        self.progress = store.noted("progress")?;
        let shape = self.table_shape();
        match &mut self.agent {
            Agent::Tabular(table) => table.restore(&self.mdp, store.get("q", &shape)?, store),
            Agent::Walker(walker) => {
                let layout = self.mdp.grid.layout();
                let places = store.rows::<u32, 2>("route")?.into_iter();
                let states = places.filter_map(|place| layout.state(place.map(|at| at as i32)));
                let best = GridPath { states: states.collect(), arrived: store.noted("arrived")? };
                walker.restore(best, store)
            }
        }
    }

    fn evaluate(&self, page: &mut Page) -> Result<Evaluation> {
        let route = self.route();
        picture::add_learned(page, self, "learned route");
        let summary = match (self.mdp.grid.optimum().map(|best| best.steps()), route.arrived) {
            (None, _) => "does not arrive, since this map has no route".into(),
            (Some(best), false) => format!("does not arrive; the best route has {best} steps"),
            (Some(best), true) => {
                format!("arrives in {} steps; the best route has {best}", route.steps())
            }
        };
        Ok(Evaluation { success_rate: f64::from(route.arrived), summary })
    }
}

pub(crate) fn check_episodes(episodes: Option<u64>) -> Result<()> {
    within("number of episodes", episodes.unwrap_or(1) as f64, 1.0, MAX_EPISODES as f64)
}

/// The seed of the learners in trial number `trial`.
pub(crate) fn trial_seed(seed: u64, trial: u64) -> u64 {
    RandomStream::Trials.rng(seed, trial).random()
}
