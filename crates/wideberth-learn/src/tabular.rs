//! Q-learning, ε-greedy, SARSA and the embedding DQN: one loop over one table.

mod memory;
mod settings;

use rand::RngExt;

use self::memory::Memory;
pub(crate) use self::settings::Settings;
use self::settings::Start;
use crate::Result;
use crate::grid::{Moves, Path, Rules, State};
use crate::learner::Episode;
use crate::random::Rng;
use crate::store::Store;

/// The distance left is counted a little short. An untried move then beats a tried one of equal
/// worth, the more so the earlier on the route, and each episode finds out more.
const OPTIMISM: f32 = 127.0 / 128.0;

pub(crate) struct Table {
    settings: Settings,
    /// By state, then action.
    q: Vec<f32>,
    memory: Option<Memory>,
}

impl Table {
    pub fn new(rules: &Rules, settings: Settings, rng: &mut Rng) -> Self {
        let (grid, layout) = (&rules.grid, rules.grid.layout());
        let mut q = vec![0.0; grid.states() * grid.actions()];
        match settings.start {
            Start::Zero => {}
            Start::SmallRandom => q.fill_with(|| rng.random_range(0.005..0.015)),
            Start::Distance => {
                for (state, row) in (0..).zip(q.chunks_mut(grid.actions())) {
                    let place = layout.place(state);
                    for (action, value) in row.iter_mut().enumerate() {
                        let rest = layout.moves.distance(Moves::apply(place, action), layout.goal);
                        *value = -(Moves::length(action) + rest * OPTIMISM);
                    }
                }
            }
        }
        Self { settings, q, memory: settings.replays.then(|| Memory::new(grid)) }
    }

    /// Flies episode number `index`. Also says whether further episodes are of no use.
    pub fn learn(&mut self, rules: &Rules, index: u64, rng: &mut Rng) -> (Episode, bool) {
        let epsilon = self.settings.epsilon(index);
        let (episode, changed) = match rules.grid.layout().moves {
            Moves::Four => self.episode::<4>(rules, epsilon, rng),
            Moves::Eight => self.episode::<8>(rules, epsilon, rng),
            Moves::Sixteen => self.episode::<16>(rules, epsilon, rng),
        };
        let Some(memory) = &mut self.memory else {
            // With no chance in it, an episode that changed nothing would repeat for ever.
            return (episode, !changed && self.may_settle());
        };
        // Replay follows the greedy policy, which is not SARSA's own until ε is 0.
        let may_replay = !self.settings.on_policy || epsilon == 0.0;
        if !(memory.is_due(episode.steps) && may_replay) {
            return (episode, false);
        }
        memory.replay(rules, &mut self.q);
        // No state is undervalued now. If the greedy route needs no untried move, its value
        // is real too, so no route is better.
        let is_known =
            greedy_moves(rules, &self.q).all(|(state, action)| memory.holds(state, action));
        (episode, is_known)
    }

    /// Returns the episode, and whether it changed any value.
    fn episode<const ACTIONS: usize>(
        &mut self,
        rules: &Rules,
        epsilon: f32,
        rng: &mut Rng,
    ) -> (Episode, bool) {
        let Settings { update, discount, on_policy, random_ties, max_steps, .. } = self.settings;
        let q = self.q.as_chunks_mut::<ACTIONS>().0;
        let explore_below = (epsilon * 2f32.powi(32)) as u32;
        let mut choose = |row: &[f32; ACTIONS], greedy: usize| {
            if explore_below > 0 {
                let bits: u64 = rng.random();
                if (bits as u32) < explore_below {
                    return (bits >> 32) as usize % ACTIONS;
                }
            }
            if random_ties { any_equal(row, row[greedy], rng) } else { greedy }
        };
        let mut state = rules.grid.start();
        let mut action = choose(&q[state as usize], best(&q[state as usize]).0);
        let (mut episode, mut changed) = (Episode::default(), false);
        while episode.steps < max_steps {
            let step = rules.step(state, action);
            episode.steps += 1;
            episode.reward += step.reward;
            if let Some(memory) = &mut self.memory {
                memory.record(state, action, step);
            }
            let mut learn = |q: &mut [[f32; ACTIONS]], target: f32| {
                let value = &mut q[state as usize][action];
                let new = update.apply(*value, target);
                changed |= new != *value;
                *value = new;
            };
            if step.terminated {
                learn(q, step.reward);
                episode.arrived = step.arrived;
                break;
            }
            // The step limit is no end of the world, so the last step bootstraps like any other.
            let ahead = &q[step.state as usize];
            let (greedy, most) = best(ahead);
            let mut next = choose(ahead, greedy);
            let worth = if on_policy { ahead[next] } else { most };
            learn(q, step.reward + discount * worth);
            if step.state == state && !on_policy {
                // After a bounce the update may have changed which move is best.
                next = choose(&q[state as usize], best(&q[state as usize]).0);
            }
            (state, action) = (step.state, next);
        }
        (episode, changed)
    }

    pub fn route(&self, rules: &Rules) -> Path {
        let mut path = Path { states: vec![rules.grid.start()], arrived: false };
        for (state, action) in greedy_moves(rules, &self.q) {
            let step = rules.step(state, action);
            path.states.push(step.state);
            path.arrived = step.arrived;
        }
        path
    }

    pub fn values(&self) -> &[f32] {
        &self.q
    }

    pub fn replays(&self) -> bool {
        self.settings.replays
    }

    /// Whether learning can end before the episodes run out.
    pub fn may_settle(&self) -> bool {
        self.settings.replays || (self.settings.epsilon(0) == 0.0 && !self.settings.random_ties)
    }

    pub fn save_memory(&self, store: &mut Store) {
        self.memory.iter().for_each(|memory| memory.save(store));
    }

    pub fn restore(&mut self, rules: &Rules, q: Vec<f32>, store: &Store) -> Result<()> {
        self.q = q;
        self.memory.iter_mut().try_for_each(|memory| memory.restore(rules, store))
    }
}

/// The first of the largest values, and its index.
#[inline(always)]
pub(crate) fn best(values: &[f32]) -> (usize, f32) {
    let mut best = (0, values[0]);
    for (index, &value) in values.iter().enumerate().skip(1) {
        if value > best.1 {
            best = (index, value);
        }
    }
    best
}

#[cold]
fn any_equal(row: &[f32], value: f32, rng: &mut Rng) -> usize {
    let ties: Vec<usize> = (0..row.len()).filter(|&action| row[action] == value).collect();
    ties[rng.random_range(0..ties.len())]
}

/// Each state and move of the greedy route, until it ends or is seen to loop (Brent's method).
fn greedy_moves(rules: &Rules, q: &[f32]) -> impl Iterator<Item = (State, usize)> {
    let actions = rules.grid.actions();
    let (mut next, mut mark) = (Some(rules.grid.start()), rules.grid.start());
    (1u32..).map_while(move |count| {
        let state = next?;
        let action = best(&q[state as usize * actions..][..actions]).0;
        let step = rules.step(state, action);
        next = (!step.terminated && step.state != mark).then_some(step.state);
        if count.is_power_of_two() {
            mark = step.state;
        }
        Some((state, action))
    })
}

#[cfg(test)]
mod tests;
