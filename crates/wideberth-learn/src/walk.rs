//! The biased random walk of Ischuk, Telnykh, Tyapkin and Kremez (2022): draw a direction; take it
//! if it nears the goal, and otherwise only sometimes.

use rand::RngExt;

use crate::grid::{GridPath, GridPoint, Mdp, Moves};
use crate::learner::Episode;
use crate::random::Rng;
use crate::store::Store;
use crate::{Recipe, Result};

/// How often a move away from the goal is taken. On an empty 100 x 100 map this gives about the
/// published 531 steps.
const PAPER_STRAY: f32 = 0.45;

pub(crate) struct RandomWalker {
    /// The default recipe shuns moves that ended a walk, varies its steering, and cuts out loops.
    is_careful: bool,
    /// For each state, a bit for each move that is shunned.
    fatal: Vec<u16>,
    /// The shortest walk that arrived, or else the latest.
    pub best: GridPath,
}

impl RandomWalker {
    pub const WALKS: u64 = 1000;

    pub fn new(mdp: &Mdp, recipe: Recipe) -> Self {
        let best = GridPath { states: vec![mdp.grid.start()], arrived: false };
        Self { is_careful: recipe == Recipe::Default, fatal: vec![0; mdp.grid.states()], best }
    }

    pub fn walk(&mut self, mdp: &Mdp, rng: &mut Rng) -> Episode {
        let (grid, layout) = (&mdp.grid, mdp.grid.layout());
        let stray = if self.is_careful { rng.random_range(0.1..0.9) } else { PAPER_STRAY };
        let far = |[x, y]: GridPoint| (x - layout.goal[0]).pow(2) + (y - layout.goal[1]).pow(2);
        let draws = if self.is_careful { 20 * layout.size().iter().sum::<usize>() } else { 60_000 };
        let (mut state, mut place) = (grid.start(), layout.start);
        let mut states = vec![state];
        let mut episode = Episode::default();
        for _ in 0..draws {
            let (action, chance) =
                (rng.random::<u32>() as usize & (grid.actions() - 1), rng.random::<f32>());
            let aim = Moves::apply(place, action);
            if (self.fatal[state as usize] >> action & 1 == 1)
                | ((far(aim) >= far(place)) & (chance >= stray))
            {
                continue;
            }
            let step = mdp.step(state, action);
            states.push(step.state);
            episode.steps += 1;
            episode.reward += step.reward;
            episode.arrived = step.arrived;
            if step.terminated {
                self.fatal[state as usize] |= u16::from(self.is_careful && !step.arrived) << action;
                break;
            }
            if step.state != state {
                (state, place) = (step.state, aim);
            }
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
