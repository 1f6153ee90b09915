//! Q-learning (Watkins, 1989), SARSA (Rummery and Niranjan, 1994) and the embedding DQN: one loop
//! over one table. Only `prioritised-sweeping` adds a model to it.

mod first_values;
mod hyperparameters;
mod sweeping;

use std::hint::select_unpredictable;

use rand::RngExt;

pub use self::first_values::FirstValues;
pub use self::hyperparameters::{Hyperparameters, Overrides};
use self::sweeping::TransitionModel;
use crate::Result;
use crate::grid::{GridFlight, GridPath, Mdp, Moves, StateId};
use crate::learner::Episode;
use crate::random::Rng;
use crate::store::Store;

pub(crate) struct QTable {
    pub parameters: Hyperparameters,
    /// By state, then action.
    pub q: Vec<f32>,
    /// Each state's best move and its value. Finding them after each update, not before each move,
    /// lets the processor go on with the next step meanwhile.
    greedy: Vec<(u32, f32)>,
    model: Option<TransitionModel>,
}

impl QTable {
    pub fn new(mdp: &Mdp, parameters: Hyperparameters, rng: &mut Rng) -> Self {
        let grid = &mdp.grid;
        let q = parameters.first_table(grid, rng);
        let model = parameters.sweeps.then(|| TransitionModel::new(grid));
        let mut table = Self { parameters, q, greedy: Vec::new(), model };
        table.find_greedy(mdp);
        table
    }

    fn find_greedy(&mut self, mdp: &Mdp) {
        self.greedy.clear();
        self.greedy.extend(self.q.chunks(mdp.grid.actions()).map(greedy));
    }

    /// Flies episode number `index`. Also says whether further episodes are of no use.
    pub fn learn(&mut self, mdp: &Mdp, index: u64, rng: &mut Rng) -> (Episode, bool) {
        let epsilon = self.parameters.epsilon_in(index);
        let Hyperparameters { sweeps, random_ties, on_policy, slip, .. } = self.parameters;
        let is_plain = !(sweeps || random_ties || on_policy) && slip == 0.0;
        let (episode, changed) = match mdp.grid.layout().moves {
            Moves::Four if is_plain => self.episode::<4, true>(mdp, epsilon, rng),
            Moves::Four => self.episode::<4, false>(mdp, epsilon, rng),
            Moves::Eight => self.episode::<8, false>(mdp, epsilon, rng),
            Moves::Sixteen => self.episode::<16, false>(mdp, epsilon, rng),
        };
        let is_greedy = epsilon == 0.0 && !random_ties;
        let Some(model) = &mut self.model else {
            // With no chance in it, an episode that changed nothing would repeat for ever.
            return (episode, !changed && is_greedy && self.may_settle());
        };
        // A sweep follows the greedy policy, which is not SARSA's own until ε is 0.
        let may_sweep = !on_policy || epsilon == 0.0;
        if !(model.is_due(episode.steps) && may_sweep) {
            return (episode, false);
        }
        model.sweep(mdp, self.parameters.gamma, &mut self.q);
        // Starting from the distance, no state is undervalued now. If the greedy route needs no
        // untried move, its value is real too, so no route is better. From other values, a greedy
        // learner would only fly it again.
        let is_known = greedy_moves(mdp, &self.q).all(|(state, action)| model.holds(state, action));
        let is_optimistic = self.parameters.first_values == FirstValues::Distance;
        self.find_greedy(mdp);
        (episode, is_known && (is_optimistic || is_greedy))
    }

    /// Returns the episode, and whether it changed any value. `PLAIN` promises that there is no
    /// model, no random tie, no slip and no SARSA, which takes those tests out of the loop.
    #[inline(never)]
    fn episode<const ACTIONS: usize, const PLAIN: bool>(
        &mut self,
        mdp: &Mdp,
        epsilon: f32,
        shared_rng: &mut Rng,
    ) -> (Episode, bool) {
        let Hyperparameters { alpha, gamma, on_policy, random_ties, max_steps, slip, .. } =
            self.parameters;
        let (on_policy, random_ties) = (on_policy && !PLAIN, random_ties && !PLAIN);
        let mut model = self.model.as_mut().filter(|_| !PLAIN);
        let q = self.q.as_chunks_mut::<ACTIONS>().0;
        let (best_of, outcomes) =
            (&mut self.greedy[..q.len()], &mdp.grid.outcomes::<ACTIONS>()[..q.len()]);
        let (mut rng, explore_below) = (shared_rng.clone(), (epsilon * 2f32.powi(32)) as u32);
        let choose = |row: &[f32; ACTIONS], (action, value): (u32, f32), rng: &mut Rng| {
            let mut action = if random_ties { any_equal(row, value, rng) } else { action as usize };
            if explore_below > 0 {
                let bits: u64 = rng.random();
                let explores = (bits as u32) < explore_below;
                action = select_unpredictable(explores, (bits >> 32) as usize, action);
            }
            action % ACTIONS
        };
        let mut state = mdp.grid.start() as usize;
        let mut action = choose(&q[state], best_of[state], &mut rng);
        let (mut episode, mut changed) = (Episode::default(), false);
        while episode.steps < max_steps {
            let made =
                if PLAIN { action } else { Moves::slipped(action, slip, &mut rng) % ACTIONS };
            let step = mdp.transition(state as StateId, made, outcomes[state][made]);
            episode.steps += 1;
            episode.reward += step.reward;
            if let Some(model) = &mut model {
                // The model has one result for each move, so a slip counts as the move that it was.
                action = made;
                model.record(state as StateId, action, step);
            }
            let next = step.state as usize;
            let committed =
                (on_policy && !step.terminated).then(|| choose(&q[next], best_of[next], &mut rng));
            // The step limit is no end of the world, so the last step bootstraps like any other.
            let next_value = committed.map_or(best_of[next].1, |action| q[next][action]);
            let target =
                if step.terminated { step.reward } else { step.reward + gamma * next_value };
            let value = (1.0 - alpha) * q[state][action] + alpha * target;
            if value != q[state][action] {
                q[state][action] = value;
                best_of[state] = greedy(&q[state]);
                changed = true;
            }
            if step.terminated {
                episode.arrived = step.arrived;
                break;
            }
            (state, action) =
                (next, committed.unwrap_or_else(|| choose(&q[next], best_of[next], &mut rng)));
        }
        *shared_rng = rng;
        (episode, changed)
    }

    pub fn route(&self, mdp: &Mdp) -> GridPath {
        let mut path = GridPath { states: vec![mdp.grid.start()], arrived: false };
        for (state, action) in greedy_moves(mdp, &self.q) {
            let step = mdp.step(state, action);
            path.states.push(step.state);
            path.arrived = step.arrived;
        }
        path
    }

    /// Flies greedily, and learns nothing.
    pub fn fly(&self, flight: &mut GridFlight) {
        // A route through a maze may be longer than the usual limit.
        flight.max_steps = flight.max_steps.max(flight.grid().states());
        while !flight.is_over() {
            flight.step(self.greedy[flight.state() as usize].0 as usize);
        }
    }

    /// Whether learning can end before the episodes run out.
    pub fn may_settle(&self) -> bool {
        let Hyperparameters { epsilon, exploring_episodes, episodes, random_ties, slip, .. } =
            self.parameters;
        let turns_greedy = epsilon == 0.0 || exploring_episodes < episodes;
        self.parameters.sweeps || (turns_greedy && !random_ties && slip == 0.0)
    }

    pub fn save_progress(&self, store: &mut Store) {
        self.model.iter().for_each(|model| model.save(store));
    }

    pub fn restore(&mut self, mdp: &Mdp, q: Vec<f32>, store: &Store) -> Result<()> {
        self.q = q;
        self.find_greedy(mdp);
        self.model.iter_mut().try_for_each(|model| model.restore(mdp, store))
    }
}

/// The first of the largest values, and its index.
#[inline(always)]
pub(crate) fn best(values: &[f32]) -> (usize, f32) {
    let mut best = (0, values[0]);
    for (index, &value) in values.iter().enumerate().skip(1) {
        let is_better = value > best.1;
        best.0 = select_unpredictable(is_better, index, best.0);
        best.1 = if is_better { value } else { best.1 };
    }
    best
}

#[inline(always)]
fn greedy(row: &[f32]) -> (u32, f32) {
    let (action, value) = best(row);
    (action as u32, value)
}

#[cold]
fn any_equal(row: &[f32], value: f32, rng: &mut Rng) -> usize {
    let ties: Vec<usize> = (0..row.len()).filter(|&action| row[action] == value).collect();
    ties[rng.random_range(0..ties.len())]
}

/// Each state and move of the greedy route, until it ends or is seen to loop (Brent's method).
fn greedy_moves(mdp: &Mdp, q: &[f32]) -> impl Iterator<Item = (StateId, usize)> {
    let actions = mdp.grid.actions();
    let (mut next, mut mark) = (Some(mdp.grid.start()), mdp.grid.start());
    (1u32..).map_while(move |count| {
        let state = next?;
        let action = best(&q[state as usize * actions..][..actions]).0;
        let step = mdp.step(state, action);
        next = (!step.terminated && step.state != mark).then_some(step.state);
        if count.is_power_of_two() {
            mark = step.state;
        }
        Some((state, action))
    })
}

#[cfg(test)]
mod tests;
