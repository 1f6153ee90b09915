//! A learner that masters one map, episode by episode.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::grid::{Grid, Path, Rewards, Rules};
use crate::random::{Rng, Stream};
use crate::store::Store;
use crate::tabular::{Settings, Table};
use crate::walk::Walker;
use crate::{Method, Recipe, Result};

/// The most episodes that may be asked for.
pub const MAX_EPISODES: u64 = 1_000_000_000;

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
pub struct Round {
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

enum Brain {
    Table(Table),
    Walker(Walker),
}

/// One of the methods that learn a single map. It sees states, rewards and where the goal is.
///
/// ```
/// use wideberth_learn::grid::{Grid, Moves};
/// use wideberth_learn::{Learner, Method, Recipe};
///
/// let grid = Grid::generate(40, Moves::Four, 7, 0)?;
/// let mut learner = Learner::new(grid.clone(), Method::QLearning, Recipe::Default, 7, None)?;
/// learner.finish();
/// assert_eq!(learner.route().steps(), grid.optimum().unwrap().steps());
/// # Ok::<(), wideberth_learn::Error>(())
/// ```
pub struct Learner {
    rules: Rules,
    brain: Brain,
    seed: u64,
    episodes: u64,
    episodes_per_round: u64,
    progress: Progress,
}

impl Learner {
    /// A learner that knows nothing yet. `episodes` replaces the recipe's limit.
    pub fn new(
        grid: impl Into<Arc<Grid>>,
        method: Method,
        recipe: Recipe,
        seed: u64,
        episodes: Option<u64>,
    ) -> Result<Self> {
        require(!method.is_network(), || format!("{method} learns from many maps, not from one"))?;
        check_episodes(episodes)?;
        let grid = grid.into();
        let rewards = match recipe {
            Recipe::Default => Rewards::costs(&grid),
            Recipe::Paper => Rewards::SPARSE,
            // With free travel, SARSA would learn to stay in a safe corner.
            Recipe::SmallField => Rewards { travel: -0.02, ..Rewards::SPARSE },
        };
        let rules = Rules::new(grid, rewards);
        let (brain, episodes) = if method == Method::RandomWalk {
            (Brain::Walker(Walker::new(&rules, recipe)), episodes.unwrap_or(Walker::WALKS))
        } else {
            let settings = Settings::new(method, recipe, &rules.grid, episodes);
            let table = Table::new(&rules, settings, &mut Stream::Start.rng(seed, 0));
            (Brain::Table(table), settings.episodes)
        };
        let episodes_per_round = match recipe {
            Recipe::Default => 1,
            _ => (episodes / 1000).clamp(1, 100).max(episodes / 100_000),
        };
        Ok(Self { rules, brain, seed, episodes, episodes_per_round, progress: Progress::default() })
    }

    /// Learns for one round.
    pub fn advance(&mut self) -> Round {
        let before = self.progress.effort;
        let rng = &mut Stream::Episodes.rng(self.seed, before.episodes);
        let (mut reward, mut arrivals) = (0.0, 0.0);
        loop {
            let episode = self.episode(rng);
            reward += f64::from(episode.reward);
            arrivals += f64::from(episode.arrived);
            if self.is_done()
                || self.progress.effort.episodes.is_multiple_of(self.episodes_per_round)
            {
                break;
            }
        }
        let effort = self.progress.effort;
        // A learner with a stopping rule has converged when the rule says so, and not before.
        if self.is_done() || !matches!(&self.brain, Brain::Table(table) if table.replays()) {
            let route = self.route();
            let route_steps = route.arrived.then(|| route.steps());
            if route_steps != self.progress.route_steps {
                self.progress = Progress { route_steps, changed_at: effort, ..self.progress };
            }
        }
        let count = (effort.episodes - before.episodes) as f64;
        let steps = (effort.steps - before.steps) as f64 / count;
        Round { effort, steps, reward: reward / count, arrived: arrivals / count }
    }

    fn episode(&mut self, rng: &mut Rng) -> Episode {
        let Progress { effort, is_settled, .. } = &mut self.progress;
        let episode;
        (episode, *is_settled) = match &mut self.brain {
            Brain::Table(table) => table.learn(&self.rules, effort.episodes, rng),
            Brain::Walker(walker) => (walker.walk(&self.rules, rng), false),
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

    /// The episodes that will be flown, if that is known in advance.
    pub fn planned_episodes(&self) -> Option<u64> {
        (!matches!(&self.brain, Brain::Table(table) if table.may_settle())).then_some(self.episodes)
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
    pub fn route(&self) -> Path {
        match &self.brain {
            Brain::Table(table) => table.route(&self.rules),
            Brain::Walker(walker) => walker.route(),
        }
    }

    /// The Q values by state, then action. `random-walk` has none.
    pub fn q_values(&self) -> Option<&[f32]> {
        match &self.brain {
            Brain::Table(table) => Some(table.values()),
            Brain::Walker(_) => None,
        }
    }

    /// The map being learned.
    pub fn grid(&self) -> &Grid {
        &self.rules.grid
    }

    /// What the map pays this learner.
    pub fn rewards(&self) -> Rewards {
        self.rules.rewards
    }

    pub(crate) fn save_model(&self, store: &mut Store) {
        let (route, layout) = (self.route(), self.grid().layout());
        let places = route.states.iter().map(|&state| layout.place(state).map(|at| at as u32));
        store.put_rows("route", &places.collect::<Vec<_>>());
        store.note("arrived", route.arrived);
        if let Some(values) = self.q_values() {
            store.put("q", &self.table_shape(), values);
        }
    }

    /// Saves what a resumed run needs besides the model.
    pub(crate) fn save_progress(&self, store: &mut Store) {
        store.note("progress", self.progress);
        match &self.brain {
            Brain::Table(table) => table.save_memory(store),
            Brain::Walker(walker) => walker.save_memory(store),
        }
    }

    pub(crate) fn restore(&mut self, store: &Store) -> Result<()> {
        self.progress = store.noted("progress")?;
        let shape = self.table_shape();
        match &mut self.brain {
            Brain::Table(table) => table.restore(&self.rules, store.get("q", &shape)?, store),
            Brain::Walker(walker) => {
                let layout = self.rules.grid.layout();
                let places = store.rows::<u32, 2>("route")?.into_iter();
                let states = places.filter_map(|place| layout.state(place.map(|at| at as i32)));
                walker.restore(
                    Path { states: states.collect(), arrived: store.noted("arrived")? },
                    store,
                )
            }
        }
    }

    fn table_shape(&self) -> [usize; 3] {
        let [width, height] = self.grid().layout().size();
        [height, width, self.grid().actions()]
    }
}

pub(crate) fn check_episodes(episodes: Option<u64>) -> Result<()> {
    require(episodes.is_none_or(|count| (1..=MAX_EPISODES).contains(&count)), || {
        format!("the number of episodes must be from 1 to {MAX_EPISODES}")
    })
}

/// The seed of the learners in trial number `trial`.
pub(crate) fn trial_seed(seed: u64, trial: u64) -> u64 {
    Stream::Trials.rng(seed, trial).random()
}
