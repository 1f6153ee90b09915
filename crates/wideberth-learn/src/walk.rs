//! The biased random walk of Ischuk, Telnykh, Tyapkin and Kremez (2022): draw a direction; take it
//! if it nears the goal, and otherwise only sometimes.

use rand::RngExt;

use crate::grid::{GridFlight, GridPath, GridPoint, Layout, Mdp, Moves, StateId};
use crate::learner::Episode;
use crate::random::Rng;
use crate::store::Store;
use crate::{Recipe, Result};

/// How often a move away from the goal is taken. On an empty 100 x 100 map this gives about the
/// published 531 steps.
pub(crate) const PAPER_STRAY: f32 = 0.45;

pub(crate) struct RandomWalker {
    /// The default recipe shuns moves that ended a walk, varies its steering, and cuts out loops.
    pub is_careful: bool,
    slip: f32,
    /// For each state, a bit for each move that is shunned.
    fatal: Vec<u16>,
    /// The shortest walk that arrived, or else the latest.
    pub best: GridPath,
}

impl RandomWalker {
    pub const WALKS: u64 = 1000;

    pub fn new(mdp: &Mdp, recipe: Recipe, slip: f32) -> Self {
        let best = GridPath { states: vec![mdp.grid.start()], arrived: false };
        Self {
            is_careful: recipe == Recipe::Default,
            slip,
            fatal: vec![0; mdp.grid.states()],
            best,
        }
    }

    /// How often this walk takes a move away from the goal.
    fn stray(&self, rng: &mut Rng) -> f32 {
        if self.is_careful { rng.random_range(0.1..0.9) } else { PAPER_STRAY }
    }

    /// How many directions a walk may draw.
    fn draws(&self, layout: &Layout) -> usize {
        if self.is_careful { layout.step_limit() } else { 60_000 }
    }

    /// Draws a direction, and gives it if the walk takes it.
    #[inline]
    fn draw(&self, layout: &Layout, state: StateId, stray: f32, rng: &mut Rng) -> Option<usize> {
        let far = |[x, y]: GridPoint| (x - layout.goal[0]).pow(2) + (y - layout.goal[1]).pow(2);
        let action = rng.random::<u32>() as usize & (layout.moves.count() - 1);
        let (place, may_stray) = (layout.place(state), rng.random::<f32>() < stray);
        let is_shunned = self.fatal[state as usize] >> action & 1 == 1;
        let is_nearer = far(Moves::apply(place, action)) < far(place);
        (!is_shunned & (is_nearer | may_stray)).then_some(action)
    }

    /// One fresh walk, from which nothing is learned.
    pub fn fly(&self, flight: &mut GridFlight) {
        let stray = self.stray(&mut flight.rng);
        let mut rng = flight.rng.clone();
        rng.jump();
        for _ in 0..self.draws(flight.layout()) {
            if flight.is_over() {
                break;
            }
            if let Some(action) = self.draw(flight.layout(), flight.state(), stray, &mut rng) {
                flight.step(action);
            }
        }
    }

    pub fn walk(&mut self, mdp: &Mdp, rng: &mut Rng) -> Episode {
        let (grid, stray) = (&mdp.grid, self.stray(rng));
        let mut state = grid.start();
        let mut states = vec![state];
        let mut episode = Episode::default();
        for _ in 0..self.draws(grid.layout()) {
            let Some(action) = self.draw(grid.layout(), state, stray, rng) else { continue };
            let action = Moves::slipped(action, self.slip, rng);
            let step = mdp.step(state, action);
            states.push(step.state);
            episode.steps += 1;
            episode.reward += step.reward;
            episode.arrived = step.arrived;
            if step.terminated {
                self.fatal[state as usize] |= u16::from(self.is_careful && !step.arrived) << action;
                break;
            }
            state = step.state;
        }
        let mut path = GridPath { states, arrived: episode.arrived };
        if self.is_careful && path.arrived {
            path = path.without_loops();
        }
        if !self.best.arrived || (path.arrived && grid.cost(&path) < grid.cost(&self.best)) {
            self.best = path;
        }
        episode
    }

    pub fn save_progress(&self, store: &mut Store) {
        store.put("fatal", &[self.fatal.len()], &self.fatal);
    }

    pub fn restore(&mut self, best: GridPath, store: &Store) -> Result<()> {
        (self.best, self.fatal) = (best, store.get("fatal", &[self.fatal.len()])?);
        Ok(())
    }
}
