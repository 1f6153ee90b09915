//! The grid methods side by side on the same maps.

mod bars;
mod published;
mod report;
mod score;

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;

pub use self::score::GridScore;
use self::score::{Attempt, Trial, mean};
use crate::error::{as_written, require, within};
use crate::grid::{Chance, GridFlight, GridPath, GridWorld, MapFamily};
use crate::learner::{TEST_FLIGHTS, trial_seed};
use crate::{
    Error, GridMethod, Learner, LearningRound, MethodSettings, Navigator, Overrides, Recipe,
    Result, SIGHT,
};

const MAX_TRIALS: u64 = 100_000;

/// The most test flights of one method, over all trials.
const MAX_FLIGHTS: u64 = 10_000_000;

/// Where the maps of the trials come from.
#[derive(Clone, Debug)]
pub enum Maps {
    /// A fresh map for each trial.
    Generated(MapFamily),
    /// One map for all trials, which then differ in the learners' seeds.
    Fixed(Arc<GridWorld>),
}

/// What to compare.
///
/// ```
/// # use wideberth_learn::{GridMethod, compare::GridExperiment};
/// let methods = vec![GridMethod::QLearning, GridMethod::PrioritisedSweeping];
/// let scores = GridExperiment { trials: 3, ..GridExperiment::new(methods) }.run(|| ())?.methods;
/// assert!(scores.iter().all(|score| score.shortest_rate == 1.0));
/// assert!(scores[1].total_steps < scores[0].total_steps);
/// # Ok::<(), wideberth_learn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GridExperiment {
    /// The methods.
    pub methods: Vec<GridMethod>,
    /// The recipe of those that learn each map.
    pub recipe: Recipe,
    /// Settings in place of the recipe's.
    pub overrides: Overrides,
    /// How many trials each gets.
    pub trials: u64,
    /// The source of all maps and chance.
    pub seed: u64,
    /// How many episodes to fly, in place of the recipe's number.
    pub episodes: Option<u64>,
    /// How many flights test each method in each trial. Without it, a trial in which moves are left
    /// to chance has 300 divided among the trials, and any other tests the learned route once.
    pub test_episodes: Option<u64>,
    /// The chance of a random move in a test flight of a method that has a table.
    pub test_epsilon: f32,
    /// The maps.
    pub maps: Maps,
    /// A network in place of the shipped one of its method.
    pub model: Option<Navigator>,
    /// How many cells `dqn-local` and `replanning` see in each direction.
    pub sight: usize,
}

/// The scores of a [`GridExperiment`].
#[derive(Serialize)]
pub struct GridComparison {
    /// The trials for each method.
    pub trials: u64,
    /// The test flights in each trial.
    pub test_episodes: u64,
    /// The chance of a random move in them.
    pub test_epsilon: f32,
    /// The chance that a move turns a right angle.
    pub slip: f32,
    /// The share of a generated map that zones cover, if one was asked for.
    pub density: Option<f64>,
    /// The speed of the zones, in cells a step.
    pub drift: f64,
    /// The seed.
    pub seed: u64,
    /// The recipe's name.
    pub recipe: &'static str,
    /// The share of maps whose optimum is longer than it would be without zones.
    pub detour_rate: f64,
    /// A score for each method.
    pub methods: Vec<GridScore>,
    #[serde(skip)]
    first_map: Arc<GridWorld>,
    /// Each method on that map.
    #[serde(skip)]
    examples: Vec<Example>,
}

/// What one method did on one map, for pictures.
struct Example {
    settings: MethodSettings,
    /// The first test flight that arrived, or else the first of all.
    path: GridPath,
    rounds: Vec<LearningRound>,
    learner: Option<Learner>,
}

impl GridExperiment {
    /// `methods` with their defaults, on 300 generated maps.
    pub fn new(methods: Vec<GridMethod>) -> Self {
        Self {
            methods,
            recipe: Recipe::Default,
            overrides: Overrides::default(),
            trials: 300,
            seed: 0,
            episodes: None,
            test_episodes: None,
            test_epsilon: 0.0,
            maps: Maps::Generated(MapFamily::default()),
            model: None,
            sight: SIGHT,
        }
    }

    /// Runs the trials in parallel, calling `on_trial` after each. But for the times, the result
    /// is the same on any number of threads.
    pub fn run(&self, on_trial: impl Fn() + Sync) -> Result<GridComparison> {
        self.check()?;
        let navigators: Vec<_> =
            self.methods.iter().map(|&method| self.navigator(method)).collect::<Result<_>>()?;
        let trial = |index| self.trial(index, &navigators).inspect(|_| on_trial());
        let results: Vec<_> = (0..self.trials).into_par_iter().map(trial).collect::<Result<_>>()?;
        let (trials, examples): (Vec<Trial>, Vec<_>) = results.into_iter().unzip();
        let examples: Vec<Example> = examples.into_iter().flatten().collect();
        let score = |(column, &method): (usize, &GridMethod)| {
            GridScore::new(method, examples[column].settings, column, &trials)
        };
        let family = match self.maps {
            Maps::Generated(family) => family,
            Maps::Fixed(_) => MapFamily::default(),
        };
        Ok(GridComparison {
            trials: self.trials,
            test_episodes: self.test_flights().unwrap_or(1),
            test_epsilon: self.test_epsilon,
            slip: self.overrides.slip,
            density: family.density,
            drift: family.drift,
            seed: self.seed,
            recipe: self.recipe.into(),
            detour_rate: mean(trials.iter().map(|it| f64::from(it.has_detour))).unwrap_or(0.0),
            methods: self.methods.iter().enumerate().map(score).collect(),
            first_map: self.map(0)?,
            examples,
        })
    }

    fn check(&self) -> Result<()> {
        within("number of trials", self.trials as f64, 1.0, MAX_TRIALS as f64)?;
        let most = (MAX_FLIGHTS / self.trials) as f64;
        within("number of test episodes", self.test_episodes.unwrap_or(1) as f64, 1.0, most)?;
        within("ε of the tests", as_written(self.test_epsilon), 0.0, 1.0)?;
        self.overrides.check()?;
        let needs_table = self.overrides.tunes_a_table();
        require(!needs_table || self.methods.iter().any(|it| it.has_table()), || Error::NoTable)
    }

    /// How many flights test a method in a trial, unless its learned route says it all.
    fn test_flights(&self) -> Option<u64> {
        let has_chance = self.overrides.slip > 0.0 || self.test_epsilon > 0.0;
        let drifts = matches!(self.maps, Maps::Generated(family) if family.drift > 0.0);
        let shared = has_chance.then(|| TEST_FLIGHTS.div_ceil(self.trials));
        self.test_episodes.or(shared).or(drifts.then_some(1))
    }

    fn map(&self, trial: u64) -> Result<Arc<GridWorld>> {
        match &self.maps {
            Maps::Generated(family) => family.generate(self.seed, trial).map(Arc::new),
            Maps::Fixed(grid) => Ok(grid.clone()),
        }
    }

    /// What flies for `method`, if it does not learn each map.
    fn navigator(&self, method: GridMethod) -> Result<Option<Navigator>> {
        if !method.is_navigator() {
            return Ok(None);
        }
        let own = self.model.clone().filter(|model| model.method() == method);
        own.map_or_else(|| Navigator::open(method, None), Ok)?.with_sight(self.sight).map(Some)
    }

    /// The trial, and for the first one its examples.
    fn trial(&self, index: u64, navigators: &[Option<Navigator>]) -> Result<(Trial, Vec<Example>)> {
        let grid = self.map(index)?;
        let (optimal_steps, least_cost) = grid.best_flight().ok_or(Error::NoRoute)?;
        let (layout, seed) = (grid.layout(), trial_seed(self.seed, index));
        let straight = f64::from(layout.moves.distance(layout.start, layout.goal));
        let (mut attempts, mut examples) = (Vec::new(), Vec::new());
        for (&method, navigator) in self.methods.iter().zip(navigators) {
            let mut attempt = Attempt::new(least_cost);
            let example = match navigator {
                Some(navigator) => Example {
                    settings: navigator.settings(),
                    path: self.test(&grid, method, seed, &mut attempt, |it| navigator.steer(it)),
                    rounds: Vec::new(),
                    learner: None,
                },
                None => self.learn_and_test(&grid, method, seed, &mut attempt)?,
            };
            attempts.push(attempt);
            examples.extend((index == 0).then_some(example));
        }
        Ok((Trial { optimal_steps, has_detour: least_cost > straight, attempts }, examples))
    }

    fn learn_and_test(
        &self,
        grid: &Arc<GridWorld>,
        method: GridMethod,
        seed: u64,
        attempt: &mut Attempt,
    ) -> Result<Example> {
        let &Self { recipe, episodes, overrides, .. } = self;
        let began = Instant::now();
        let mut learner =
            Learner::with_overrides(grid.clone(), method, recipe, seed, episodes, &overrides)?;
        let rounds =
            std::iter::from_fn(|| (!learner.is_done()).then(|| learner.advance())).collect();
        attempt.train_s = began.elapsed().as_secs_f64();
        (attempt.effort, attempt.converged_at) = (learner.effort(), learner.converged_at());
        let path = match self.test_flights() {
            Some(_) => self.test(grid, method, seed, attempt, |flight| learner.fly(flight)),
            None => {
                let route = learner.route();
                attempt.record(grid, &route);
                route
            }
        };
        Ok(Example { settings: learner.settings(), path, rounds, learner: Some(learner) })
    }

    /// Records the test flights in `attempt`, and returns the one to show.
    fn test(
        &self,
        grid: &Arc<GridWorld>,
        method: GridMethod,
        seed: u64,
        attempt: &mut Attempt,
        fly: impl Fn(&mut GridFlight),
    ) -> GridPath {
        let epsilon = if method.has_table() { self.test_epsilon } else { 0.0 };
        let chance = Chance { epsilon, slip: self.overrides.slip };
        let mut shown = GridPath::default();
        for index in 0..self.test_flights().unwrap_or(1) {
            let mut flight = GridFlight::test(grid.clone(), chance, seed, index);
            fly(&mut flight);
            attempt.record(grid, &flight.path);
            if index == 0 || (flight.path.arrived && !shown.arrived) {
                shown = flight.path;
            }
        }
        shown
    }
}
