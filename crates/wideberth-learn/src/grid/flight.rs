//! One test flight over a grid, in a world that may slip and drift.

use std::sync::Arc;

use rand::RngExt;

use super::{GridPath, GridPoint, GridWorld, Layout, MoveOutcome, Moves, StateId};
use crate::random::{RandomStream, Rng};

/// What may turn a chosen move into another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Chance {
    /// The chance that a random move replaces it.
    pub epsilon: f32,
    /// The chance that it then turns a right angle.
    pub slip: f32,
}

/// A flight in progress. It ends at the goal, in a zone, or when its steps run out.
#[derive(Clone, Debug)]
pub(crate) struct GridFlight {
    grid: Arc<GridWorld>,
    /// The map of this moment, if its zones drift.
    drifted: Option<Layout>,
    chance: Chance,
    pub rng: Rng,
    pub max_steps: usize,
    pub path: GridPath,
    pub has_crashed: bool,
}

impl GridFlight {
    /// A flight from the start in which every move goes as it is meant.
    pub fn new(grid: Arc<GridWorld>) -> Self {
        Self {
            drifted: grid.drifts().then(|| grid.layout.clone()),
            chance: Chance::default(),
            rng: RandomStream::Tests.rng(0, 0),
            max_steps: grid.layout.step_limit(),
            path: GridPath { states: vec![grid.start()], arrived: false },
            has_crashed: false,
            grid,
        }
    }

    /// Test flight number `index` for `seed`.
    pub fn test(grid: Arc<GridWorld>, chance: Chance, seed: u64, index: u64) -> Self {
        Self { chance, rng: RandomStream::Tests.rng(seed, index), ..Self::new(grid) }
    }

    pub fn grid(&self) -> &GridWorld {
        &self.grid
    }

    /// The map as it is now.
    pub fn layout(&self) -> &Layout {
        self.drifted.as_ref().unwrap_or(&self.grid.layout)
    }

    pub fn state(&self) -> StateId {
        self.path.states[self.path.steps()]
    }

    pub fn place(&self) -> GridPoint {
        self.layout().place(self.state())
    }

    pub fn is_over(&self) -> bool {
        self.path.arrived || self.has_crashed || self.path.steps() >= self.max_steps
    }

    /// Whether `action` stays on the map and out of the zones, as they are now.
    pub fn is_open(&self, action: usize) -> bool {
        match &self.drifted {
            Some(layout) => !layout.is_blocked(Moves::apply(self.place(), action)),
            None => !matches!(
                self.grid.outcome(self.state(), action),
                MoveOutcome::Crashed | MoveOutcome::Bounced
            ),
        }
    }

    /// Makes a move. Drifting zones then move too, and one that covers the drone ends the flight.
    pub fn step(&mut self, mut action: usize) {
        if self.rng.random::<f32>() < self.chance.epsilon {
            action = self.rng.random_range(0..self.grid.actions());
        }
        let action = Moves::slipped(action, self.chance.slip, &mut self.rng);
        let from = self.state();
        let to = self.layout().state(Moves::apply(self.place(), action)).unwrap_or(from);
        self.path.states.push(to);
        self.has_crashed = match (&self.grid.drift, &mut self.drifted) {
            (Some(drift), Some(layout)) => {
                drift.draw(layout, self.path.steps());
                layout.is_blocked(layout.place(to))
            }
            _ => self.grid.outcome(from, action) == MoveOutcome::Crashed,
        };
        self.path.arrived = !self.has_crashed && self.place() == self.layout().goal;
    }
}
