//! The recipes of the tabular learners.

use crate::grid::Grid;
use crate::learner::MAX_EPISODES;
use crate::{Method, Recipe};

/// How a value moves toward its target.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Update {
    /// `Q <- (1 - α) Q + α target`.
    Blend { alpha: f32 },
    /// A step of gradient descent on `(Q - target)²`. The gradient of an embedding is zero but
    /// for the one weight that was looked up, so the step is `Q <- Q - rate · 2 (Q - target)`.
    Descend { rate: f32 },
}

impl Update {
    /// The target's share of the new value.
    pub fn alpha(self) -> f32 {
        match self {
            Self::Blend { alpha } => alpha,
            Self::Descend { rate } => 2.0 * rate,
        }
    }
}

/// What the table holds at first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Start {
    Zero,
    /// Near 0.01.
    SmallRandom,
    /// What each move would be worth on an empty map, which is never too little. Starting from a
    /// potential is the same as shaping the rewards with it.
    Distance,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub start: Start,
    pub update: Update,
    pub discount: f32,
    /// SARSA: the target uses the move that is made next, not the best one.
    pub on_policy: bool,
    /// ε falls linearly from here to 0 over `exploring_episodes`.
    pub first_epsilon: f32,
    pub exploring_episodes: u64,
    pub random_ties: bool,
    pub replays: bool,
    pub episodes: u64,
    pub max_steps: u32,
}

impl Settings {
    pub fn new(method: Method, recipe: Recipe, grid: &Grid, episodes: Option<u64>) -> Self {
        let update = |alpha, rate| match method {
            Method::Dqn => Update::Descend { rate },
            _ => Update::Blend { alpha },
        };
        let explores = |epsilon| if method == Method::QLearning { 0.0 } else { epsilon };
        let paper = Self {
            start: Start::SmallRandom,
            update: update(0.8, 0.1),
            discount: 0.99,
            on_policy: method == Method::Sarsa,
            first_epsilon: explores(0.9),
            exploring_episodes: episodes.unwrap_or(1_000_000),
            random_ties: false,
            replays: false,
            episodes: episodes.unwrap_or(1_000_000),
            max_steps: 60_000,
        };
        match recipe {
            // No settings are published for SARSA. It learns to linger far from the zones, so a
            // million episodes of 60,000 steps would take many minutes a map.
            Recipe::Paper if paper.on_policy => {
                Self { max_steps: 4 * grid.layout().size().iter().sum::<usize>() as u32, ..paper }
            }
            Recipe::Paper => paper,
            Recipe::SmallField => Self {
                start: Start::Zero,
                update: update(0.2, 0.1),
                first_epsilon: 0.1,
                exploring_episodes: episodes.unwrap_or(1000),
                random_ties: true,
                episodes: episodes.unwrap_or(1000),
                ..paper
            },
            Recipe::Default => Self {
                start: Start::Distance,
                update: update(0.8, 0.25),
                discount: 1.0,
                first_epsilon: explores(0.2),
                exploring_episodes: 100,
                replays: true,
                episodes: episodes.unwrap_or(MAX_EPISODES),
                max_steps: grid.states() as u32,
                ..paper
            },
        }
    }

    /// The chance of a random move in episode number `index`.
    pub fn epsilon(&self, index: u64) -> f32 {
        self.first_epsilon * (1.0 - index as f64 / self.exploring_episodes as f64).max(0.0) as f32
    }
}
