//! A learner that masters one map, episode by episode.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wideberth_draw::{ConfidenceInterval, Page};

use crate::error::{require, within};
use crate::grid::{Chance, GridFlight, GridPath, GridWorld, Mdp};
use crate::random::{RandomStream, Rng};
use crate::store::Store;
use crate::tabular::{FirstValues, Hyperparameters, Overrides, QTable};
use crate::train::{Evaluation, Trainer};
use crate::walk::RandomWalker;
use crate::{Error, GridMethod, LearningMethod, MethodSettings, Recipe, Result, picture};

/// The most episodes that may be asked for.
pub(crate) const MAX_EPISODES: u64 = 1_000_000_000;

/// How many test flights measure a learner whose moves are left to chance.
pub(crate) const TEST_FLIGHTS: u64 = 300;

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
    method: GridMethod,
    seed: u64,
    slip: f32,
    /// The limit that was asked for, and the one that holds.
    asked_episodes: Option<u64>,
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
        Self::with_overrides(grid.into(), method, recipe, seed, episodes, &Overrides::default())
    }

    /// Like [`Self::new`], with some of the recipe's settings replaced.
    pub fn with_overrides(
        grid: Arc<GridWorld>,
        method: GridMethod,
        recipe: Recipe,
        seed: u64,
        asked_episodes: Option<u64>,
        overrides: &Overrides,
    ) -> Result<Self> {
        let unsupported = || Error::Unsupported(LearningMethod::Grid(method), "map".into());
        require(!method.is_navigator(), unsupported)?;
        check_episodes(asked_episodes)?;
        overrides.check()?;
        let slip = overrides.slip;
        let parameters = Hyperparameters::new(method, recipe, &grid, asked_episodes, overrides);
        let mdp = Mdp::new(grid, parameters.rewards);
        let (agent, episodes) = if method == GridMethod::RandomWalk {
            let walker = RandomWalker::new(&mdp, recipe, slip);
            (Agent::Walker(walker), asked_episodes.unwrap_or(RandomWalker::WALKS))
        } else {
            let table = QTable::new(&mdp, parameters, &mut RandomStream::Start.rng(seed, 0));
            (Agent::Tabular(table), parameters.episodes)
        };
        let episodes_per_round = match recipe {
            Recipe::Default => 1,
            _ => (episodes / 1000).clamp(1, 100).max(episodes / 100_000),
        };
        Ok(Self {
            mdp,
            agent,
            method,
            seed,
            slip,
            asked_episodes,
            episodes,
            episodes_per_round,
            progress: Progress::default(),
        })
    }

    /// All that decides how it learns.
    pub fn settings(&self) -> MethodSettings {
        match &self.agent {
            Agent::Tabular(table) => MethodSettings::Table(table.parameters),
            Agent::Walker(walker) => {
                MethodSettings::Walk { walks: self.episodes, is_careful: walker.is_careful }
            }
        }
    }

    /// Flies without learning: greedily, or for `random-walk` one fresh walk.
    pub(crate) fn fly(&self, flight: &mut GridFlight) {
        match &self.agent {
            Agent::Tabular(table) => table.fly(flight),
            Agent::Walker(walker) => walker.fly(flight),
        }
    }

    /// Whether the run goes on until it knows that its route is the best.
    fn has_stopping_rule(&self) -> bool {
        matches!(&self.agent, Agent::Tabular(table)
            if table.may_settle() && table.parameters.first_values == FirstValues::Distance)
    }

    /// In 0.1.0 the default recipe of every table also swept. Such a run goes on as it began.
    fn adopt_sweeping(&mut self) {
        let parameters =
            Hyperparameters::sweeping(self.method, &self.mdp.grid, self.asked_episodes);
        let rng = &mut RandomStream::Start.rng(self.seed, 0);
        self.agent = Agent::Tabular(QTable::new(&self.mdp, parameters, rng));
        (self.method, self.episodes) = (GridMethod::PrioritisedSweeping, parameters.episodes);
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
        if self.is_done() || !self.has_stopping_rule() {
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

    fn runs_as(&self) -> Option<GridMethod> {
        Some(self.method)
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
        if store.holds("tried") && self.method != GridMethod::PrioritisedSweeping {
            self.adopt_sweeping();
        }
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
        page.paragraph(&format!("Settings: {}.", self.settings()));
        page.figure(&picture::route(&self.mdp.grid, &route, "learned route").finish(), "");
        picture::add_values(page, self);
        let summary = match (self.mdp.grid.optimum().map(|best| best.steps()), route.arrived) {
            (None, _) => "does not arrive, since this map has no route".into(),
            (Some(best), false) => format!("does not arrive; the best route has {best} steps"),
            (Some(best), true) => {
                format!("arrives in {} steps; the best route has {best}", route.steps())
            }
        };
        if self.slip == 0.0 {
            return Ok(Evaluation { success_rate: f64::from(route.arrived), summary });
        }
        let arrives = |&index: &u64| {
            let chance = Chance { epsilon: 0.0, slip: self.slip };
            let mut flight = GridFlight::test(self.mdp.grid.clone(), chance, self.seed, index);
            self.fly(&mut flight);
            flight.path.arrived
        };
        let arrivals = (0..TEST_FLIGHTS).filter(arrives).count();
        let rate = ConfidenceInterval::wilson(arrivals, TEST_FLIGHTS as usize);
        let summary = format!(
            "arrives in {} of {TEST_FLIGHTS} test flights with slips; without a slip it {summary}",
            rate.percent()
        );
        Ok(Evaluation { success_rate: rate.value, summary })
    }
}

pub(crate) fn check_episodes(episodes: Option<u64>) -> Result<()> {
    within("number of episodes", episodes.unwrap_or(1) as f64, 1.0, MAX_EPISODES as f64)
}

/// The seed of the learners in trial number `trial`.
pub(crate) fn trial_seed(seed: u64, trial: u64) -> u64 {
    RandomStream::Trials.rng(seed, trial).random()
}
