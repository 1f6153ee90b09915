//! Prioritised sweeping (Moore and Atkeson, 1993) over a model of the moves that were made.

use std::collections::VecDeque;

use super::best;
use crate::Result;
use crate::grid::{GridWorld, Mdp, StateId, Transition};
use crate::store::Store;

/// In place of the next state, for a move that ended its episode.
const END: StateId = StateId::MAX;

/// The states whose value has risen, the most valuable first. They wait in buckets as wide as the
/// cost of a step, within which their order makes no difference.
struct SweepQueue {
    /// By state: its value, and the bucket in which it waits.
    states: Vec<(f32, Option<u32>)>,
    buckets: Vec<VecDeque<StateId>>,
    current: usize,
    top_value: f32,
    buckets_per_unit: f32,
}

impl SweepQueue {
    fn new(mdp: &Mdp) -> Self {
        Self {
            states: vec![(mdp.rewards.keep_out, None); mdp.grid.states()],
            buckets: Vec::new(),
            current: 0,
            top_value: mdp.rewards.goal,
            // Where travel is free, a step still costs about a hundredth by discounting.
            buckets_per_unit: (-mdp.rewards.travel).max(0.01).recip(),
        }
    }

    #[inline]
    fn raise(&mut self, state: StateId, value: f32) {
        let (held, waits_in) = &mut self.states[state as usize];
        if value <= *held {
            return;
        }
        *held = value;
        let rank = (((self.top_value - value) * self.buckets_per_unit) as usize).max(self.current);
        if waits_in.replace(rank as u32) != Some(rank as u32) {
            self.buckets.resize_with(self.buckets.len().max(rank + 1), VecDeque::new);
            self.buckets[rank].push_back(state);
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<(StateId, f32)> {
        loop {
            let Some(state) = self.buckets.get_mut(self.current)?.pop_front() else {
                self.current += 1;
                continue;
            };
            let (value, waits_in) = &mut self.states[state as usize];
            if waits_in.take().is_some() {
                return Some((state, *value));
            }
        }
    }
}

pub(super) struct TransitionModel {
    actions: usize,
    /// For each state, a bit for each move that has been made from it.
    tried: Vec<u16>,
    /// The next state and the reward of those moves, by state and action.
    results: Vec<(StateId, f32)>,
    count: u64,
    steps_since_sweep: u64,
}

impl TransitionModel {
    pub fn new(grid: &GridWorld) -> Self {
        let (states, actions) = (grid.states(), grid.actions());
        let results = vec![(0, 0.0); states * actions];
        Self { actions, tried: vec![0; states], results, count: 0, steps_since_sweep: 0 }
    }

    #[inline]
    pub fn holds(&self, state: StateId, action: usize) -> bool {
        self.tried.get(state as usize).is_some_and(|tried| tried >> action & 1 == 1)
    }

    #[inline]
    pub fn record(&mut self, state: StateId, action: usize, step: Transition) {
        if !self.holds(state, action) {
            self.tried[state as usize] |= 1 << action;
            let next = if step.terminated { END } else { step.state };
            self.results[state as usize * self.actions + action] = (next, step.reward);
            self.count += 1;
        }
    }

    /// Counts `steps`, and says whether enough have been flown to be worth a sweep's time.
    pub fn is_due(&mut self, steps: u32) -> bool {
        self.steps_since_sweep += u64::from(steps);
        2 * self.steps_since_sweep >= self.count
    }

    /// Sets the value of each remembered move to `reward + γ max Q(next)`, going backward from the
    /// most valuable states until nothing is left to learn.
    pub fn sweep(&mut self, mdp: &Mdp, gamma: f32, q: &mut [f32]) {
        self.steps_since_sweep = 0;
        let actions = self.actions;
        let row = |state: StateId| state as usize * actions..(state as usize + 1) * actions;
        let floor = mdp.rewards.keep_out;
        let mut queue = SweepQueue::new(mdp);

        for (state, _) in (0..).zip(&self.tried).filter(|(_, tried)| **tried != 0) {
            for (action, slot) in row(state).enumerate() {
                if self.holds(state, action) {
                    q[slot] = match self.results[slot] {
                        (END, reward) => reward,
                        (next, _) if self.tried[next as usize] != 0 => floor,
                        (next, reward) => reward + gamma * best(&q[row(next)]).1,
                    };
                }
            }
            queue.raise(state, best(&q[row(state)]).1);
        }

        while let Some((state, value)) = queue.pop() {
            for action in 0..actions {
                // A move that leads here was made next door, or bounced off the border.
                for before in [state.wrapping_sub(mdp.strides[action]), state] {
                    let slot = before as usize * actions + action;
                    if self.holds(before, action) && self.results[slot].0 == state {
                        q[slot] = self.results[slot].1 + gamma * value;
                        queue.raise(before, q[slot]);
                    }
                }
            }
        }
    }

    pub fn save(&self, store: &mut Store) {
        store.put("tried", &[self.tried.len()], &self.tried);
        store.note("steps_since_replay", self.steps_since_sweep);
    }

    /// Only which moves were made is saved, since making them again gives the same results.
    pub fn restore(&mut self, mdp: &Mdp, store: &Store) -> Result<()> {
        for (state, tried) in (0..).zip(store.get::<u16>("tried", &[self.tried.len()])?) {
            for action in (0..self.actions).filter(|action| tried >> action & 1 == 1) {
                self.record(state, action, mdp.step(state, action));
            }
        }
        self.steps_since_sweep = store.noted("steps_since_replay")?;
        Ok(())
    }
}
