//! The grid world as an environment, with the meanings that Gymnasium gives its words.

use std::sync::Arc;

use serde::Serialize;

use super::{GridWorld, MoveOutcome, Moves, StateId};
use crate::error::{require, within};
use crate::{Error, Result};

/// What each event pays.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
    pub fn costs(grid: &GridWorld) -> Self {
        let dearest_step = Moves::length(grid.actions() - 1) + grid.layout().caution_cost;
        let keep_out = -dearest_step * grid.states() as f32;
        Self { goal: 0.0, keep_out, travel: -1.0, caution: -1.0 }
    }
}

/// What a move gave.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transition {
    /// The new state.
    pub state: StateId,
    /// The reward.
    pub reward: f32,
    /// The goal or a zone was entered: no reward can follow.
    pub terminated: bool,
    /// The steps ran out. The state still has a value, so a learner should bootstrap from it.
    pub truncated: bool,
    /// The goal was entered.
    pub arrived: bool,
}

/// The Markov decision process of a grid and its rewards: all that a learner meets.
#[derive(Clone, Debug)]
pub(crate) struct Mdp {
    pub grid: Arc<GridWorld>,
    pub rewards: Rewards,
    /// By outcome, then action.
    pay: [[f32; 16]; 5],
    /// What each action adds to a state, wrapping.
    pub strides: [u32; 16],
}

impl Mdp {
    pub fn new(grid: Arc<GridWorld>, rewards: Rewards) -> Self {
        let caution = rewards.caution * grid.layout().caution_cost;
        let travel = |extra: f32| {
            std::array::from_fn(|action| rewards.travel * Moves::length(action) + extra)
        };
        let crash = [rewards.keep_out; 16];
        let pay = [travel(0.0), travel(caution), travel(0.0), crash, travel(rewards.goal)];
        let strides = std::array::from_fn(|action| {
            let [east, north] = Moves::apply([0, 0], action);
            (north * grid.layout().width as i32 + east) as u32
        });
        Self { grid, rewards, pay, strides }
    }

    #[inline(always)]
    pub fn step(&self, state: StateId, action: usize) -> Transition {
        self.transition(state, action, self.grid.outcome(state, action))
    }

    /// [`Self::step`] for a loop that looks up the move's `outcome` itself.
    #[inline(always)]
    pub fn transition(&self, state: StateId, action: usize, outcome: MoveOutcome) -> Transition {
        let mut next = state.wrapping_add(self.strides[action]);
        if outcome == MoveOutcome::Bounced {
            // As a branch, this lets the next state be loaded before the outcome is known.
            std::hint::cold_path();
            next = state;
        }
        Transition {
            state: next,
            reward: self.pay[outcome as usize][action],
            terminated: matches!(outcome, MoveOutcome::Crashed | MoveOutcome::Arrived),
            truncated: false,
            arrived: outcome == MoveOutcome::Arrived,
        }
    }
}

/// See [`Env::progress`].
pub type EnvProgress = (StateId, u32, bool);

/// One agent on a grid.
///
/// ```
/// use wideberth_learn::grid::{Env, GridWorld, Layout, Rewards};
///
/// let mut env = Env::new(GridWorld::new(Layout::new(2, 1)?)?, Rewards::SPARSE, 100);
/// assert_eq!(env.reset(), 0);
/// let step = env.step(0)?;
/// assert!(step.terminated && !step.truncated && step.reward == 1.0);
/// # Ok::<(), wideberth_learn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Env {
    mdp: Arc<Mdp>,
    max_steps: u32,
    state: StateId,
    steps: u32,
    is_over: bool,
}

impl Env {
    /// An agent at the start, whose episodes are truncated after `max_steps`.
    pub fn new(grid: impl Into<Arc<GridWorld>>, rewards: Rewards, max_steps: u32) -> Self {
        let mdp = Arc::new(Mdp::new(grid.into(), rewards));
        Self { state: mdp.grid.start(), mdp, max_steps, steps: 0, is_over: false }
    }

    /// The map.
    pub fn grid(&self) -> &GridWorld {
        &self.mdp.grid
    }

    /// Where the agent is.
    pub fn state(&self) -> StateId {
        self.state
    }

    /// The state, the steps made in this episode, and whether it is over.
    pub fn progress(&self) -> EnvProgress {
        (self.state, self.steps, self.is_over)
    }

    /// Goes on from the [`Self::progress`] of an agent on the same map.
    pub fn restore(&mut self, progress: EnvProgress) -> Result<()> {
        within("state", progress.0.into(), 0.0, (self.grid().states() - 1) as f64)?;
        (self.state, self.steps, self.is_over) = progress;
        Ok(())
    }

    /// Starts a new episode, and returns its first state.
    pub fn reset(&mut self) -> StateId {
        (self.state, self.steps, self.is_over) = (self.grid().start(), 0, false);
        self.state
    }

    /// Makes a move. An unknown action, or any after the episode's end, is an error.
    pub fn step(&mut self, action: usize) -> Result<Transition> {
        self.check(action)?;
        require(!self.is_over, || Error::EpisodeOver)?;
        Ok(self.advance(action))
    }

    fn check(&self, action: usize) -> Result<()> {
        let last = self.grid().actions() - 1;
        require(action <= last, || Error::OutOfRange("action", action as f64, 0.0, last as f64))
    }

    #[inline]
    fn advance(&mut self, action: usize) -> Transition {
        let step = self.mdp.step(self.state, action);
        (self.state, self.steps) = (step.state, self.steps.saturating_add(1));
        let truncated = !step.terminated && self.steps >= self.max_steps;
        self.is_over = step.terminated || truncated;
        Transition { truncated, ..step }
    }
}

/// Agents stepped together. One whose episode has ended restarts on its next step, which ignores
/// the action and pays nothing: Gymnasium's next-step autoreset.
#[derive(Clone, Debug)]
pub struct VectorEnv {
    envs: Vec<Env>,
    steps: Vec<Transition>,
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

    /// The agents, to restore them.
    pub fn envs_mut(&mut self) -> &mut [Env] {
        &mut self.envs
    }

    /// Restarts every agent, and returns their states.
    pub fn reset(&mut self) -> Vec<StateId> {
        self.envs.iter_mut().map(Env::reset).collect()
    }

    /// Makes one move for each agent. On an error none has moved.
    pub fn step(&mut self, actions: &[usize]) -> Result<&[Transition]> {
        let count = self.envs.len();
        require(actions.len() == count, || Error::ActionCount(count, actions.len()))?;
        self.envs.iter().zip(actions).try_for_each(|(env, &action)| env.check(action))?;
        let step = |(env, &action): (&mut Env, &usize)| match env.is_over {
            true => Transition { state: env.reset(), ..Transition::default() },
            false => env.advance(action),
        };
        self.steps.clear();
        self.steps.extend(self.envs.iter_mut().zip(actions).map(step));
        Ok(&self.steps)
    }
}
