//! The grid world as an environment, with the meanings that Gymnasium gives its words.

use std::sync::Arc;

use super::{Grid, Moves, Outcome, State};
use crate::Result;
use crate::error::require;

/// What each event pays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rewards {
    /// For reaching the goal.
    pub goal: f32,
    /// For entering a keep-out zone.
    pub keep_out: f32,
    /// For each cell's width of any other move, bounces too.
    pub travel: f32,
    /// For each unit of caution cost.
    pub caution: f32,
}

impl Rewards {
    /// 1 at the goal and -1 in a zone; travel is free, so only discounting makes a route short.
    pub const SPARSE: Self = Self { goal: 1.0, keep_out: -1.0, travel: 0.0, caution: -0.001 };

    /// A route pays minus its cost, and entering a zone is worse than any route over `grid`.
    pub fn costs(grid: &Grid) -> Self {
        let dearest_step = Moves::length(grid.actions() - 1) + grid.layout().caution_cost;
        Self {
            goal: 0.0,
            keep_out: -dearest_step * grid.states() as f32,
            travel: -1.0,
            caution: -1.0,
        }
    }
}

/// What a move gave, time limits apart.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Transition {
    pub state: State,
    pub reward: f32,
    pub terminated: bool,
    pub arrived: bool,
}

/// A grid and its rewards: all that a learner meets.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub grid: Arc<Grid>,
    pub rewards: Rewards,
    /// By outcome, then action.
    pay: [[f32; 16]; 5],
    /// What each action adds to a state, wrapping.
    pub strides: [u32; 16],
}

impl Rules {
    pub fn new(grid: Arc<Grid>, rewards: Rewards) -> Self {
        let caution = rewards.caution * grid.layout().caution_cost;
        let travel = |extra: f32| {
            std::array::from_fn(|action| rewards.travel * Moves::length(action) + extra)
        };
        let pay = [
            travel(0.0),
            travel(caution),
            travel(0.0),
            [rewards.keep_out; 16],
            travel(rewards.goal),
        ];
        let strides = std::array::from_fn(|action| {
            let [east, north] = Moves::apply([0, 0], action);
            (north * grid.layout().width as i32 + east) as u32
        });
        Self { grid, rewards, pay, strides }
    }

    #[inline(always)]
    pub fn step(&self, state: State, action: usize) -> Transition {
        self.transition(state, action, self.grid.outcome(state, action))
    }

    /// [`Self::step`] for a loop that looks up the move's `outcome` itself.
    #[inline(always)]
    pub fn transition(&self, state: State, action: usize, outcome: Outcome) -> Transition {
        let mut next = state.wrapping_add(self.strides[action]);
        if outcome == Outcome::Bounced {
            // As a branch, this lets the next state be loaded before the outcome is known.
            std::hint::cold_path();
            next = state;
        }
        Transition {
            state: next,
            reward: self.pay[outcome as usize][action],
            terminated: matches!(outcome, Outcome::Crashed | Outcome::Arrived),
            arrived: outcome == Outcome::Arrived,
        }
    }
}

/// What a step of an [`Env`] gave.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Step {
    /// The new state.
    pub state: State,
    /// The reward.
    pub reward: f32,
    /// The goal or a zone was entered: no reward can follow.
    pub terminated: bool,
    /// The steps ran out. The state still has a value, so a learner should bootstrap from it.
    pub truncated: bool,
    /// The goal was entered.
    pub arrived: bool,
}

/// One agent on a grid.
///
/// ```
/// use wideberth_learn::grid::{Env, Grid, Layout, Rewards};
///
/// let mut env = Env::new(Grid::new(Layout::new(2, 1)?)?, Rewards::SPARSE, 100);
/// assert_eq!(env.reset(), 0);
/// let step = env.step(0)?;
/// assert!(step.terminated && !step.truncated && step.reward == 1.0);
/// # Ok::<(), wideberth_learn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Env {
    rules: Arc<Rules>,
    max_steps: u32,
    state: State,
    steps: u32,
    is_over: bool,
}

impl Env {
    /// An agent at the start, whose episodes are truncated after `max_steps`.
    pub fn new(grid: impl Into<Arc<Grid>>, rewards: Rewards, max_steps: u32) -> Self {
        let rules = Arc::new(Rules::new(grid.into(), rewards));
        Self { state: rules.grid.start(), rules, max_steps, steps: 0, is_over: false }
    }

    /// The map.
    pub fn grid(&self) -> &Grid {
        &self.rules.grid
    }

    /// Where the agent is.
    pub fn state(&self) -> State {
        self.state
    }

    /// Starts a new episode, and returns its first state.
    pub fn reset(&mut self) -> State {
        (self.state, self.steps, self.is_over) = (self.grid().start(), 0, false);
        self.state
    }

    /// Makes a move. An unknown action, or any after the episode's end, is an error.
    pub fn step(&mut self, action: usize) -> Result<Step> {
        self.check(action)?;
        require(!self.is_over, || "the episode is over: reset first".into())?;
        Ok(self.advance(action))
    }

    fn check(&self, action: usize) -> Result<()> {
        let count = self.grid().actions();
        require(action < count, || format!("actions run from 0 to {}, not {action}", count - 1))
    }

    #[inline]
    fn advance(&mut self, action: usize) -> Step {
        let Transition { state, reward, terminated, arrived } = self.rules.step(self.state, action);
        (self.state, self.steps) = (state, self.steps + 1);
        let truncated = !terminated && self.steps >= self.max_steps;
        self.is_over = terminated || truncated;
        Step { state, reward, terminated, truncated, arrived }
    }
}

/// Agents stepped together. One whose episode has ended restarts on its next step, which ignores
/// the action and pays nothing: Gymnasium's next-step autoreset.
#[derive(Clone, Debug)]
pub struct VectorEnv {
    envs: Vec<Env>,
    steps: Vec<Step>,
}

impl VectorEnv {
    /// Steps `envs` together. Clones of one `Env` share its map.
    pub fn new(envs: Vec<Env>) -> Self {
        Self { envs, steps: Vec::new() }
    }

    /// The agents.
    pub fn envs(&self) -> &[Env] {
        &self.envs
    }

    /// Restarts every agent, and returns their states.
    pub fn reset(&mut self) -> Vec<State> {
        self.envs.iter_mut().map(Env::reset).collect()
    }

    /// Makes one move for each agent. On an error none has moved.
    pub fn step(&mut self, actions: &[usize]) -> Result<&[Step]> {
        require(actions.len() == self.envs.len(), || {
            format!("{} environments got {} actions", self.envs.len(), actions.len())
        })?;
        self.envs.iter().zip(actions).try_for_each(|(env, &action)| env.check(action))?;
        self.steps.clear();
        self.steps.extend(self.envs.iter_mut().zip(actions).map(
            |(env, &action)| match env.is_over {
                true => Step { state: env.reset(), ..Step::default() },
                false => env.advance(action),
            },
        ));
        Ok(&self.steps)
    }
}
