//! Replay: the moves that a learner has made, gone through again in the order that teaches most.

use super::best;
use crate::Result;
use crate::grid::{Grid, Rules, State, Transition};
use crate::store::Store;

/// In place of the next state, for a move that ended its episode.
const END: State = State::MAX;

pub(super) struct Memory {
    actions: usize,
    /// For each state, a bit for each move that has been made from it.
    tried: Vec<u16>,
    /// The next state and the reward of those moves, by state and action.
    results: Vec<(State, f32)>,
    count: u64,
    steps_since_replay: u64,
}

impl Memory {
    pub fn new(grid: &Grid) -> Self {
        let (states, actions) = (grid.states(), grid.actions());
        let results = vec![(0, 0.0); states * actions];
        Self { actions, tried: vec![0; states], results, count: 0, steps_since_replay: 0 }
    }

    #[inline]
    pub fn holds(&self, state: State, action: usize) -> bool {
        self.tried.get(state as usize).is_some_and(|tried| tried >> action & 1 == 1)
    }

    #[inline]
    pub fn record(&mut self, state: State, action: usize, step: Transition) {
        if !self.holds(state, action) {
            self.tried[state as usize] |= 1 << action;
            let next = if step.terminated { END } else { step.state };
            self.results[state as usize * self.actions + action] = (next, step.reward);
            self.count += 1;
        }
    }

    /// Counts `steps`, and says whether enough have been flown to be worth a replay's time.
    pub fn is_due(&mut self, steps: u32) -> bool {
        self.steps_since_replay += u64::from(steps);
        2 * self.steps_since_replay >= self.count
    }

    /// Sets the value of each remembered move to `reward + max Q(next)`. Going backward from the
    /// most valuable states (prioritised sweeping), one pass leaves nothing more to learn.
    pub fn replay(&mut self, rules: &Rules, q: &mut [f32]) {
        self.steps_since_replay = 0;
        let actions = self.actions;
        let row = |state: State| state as usize * actions..(state as usize + 1) * actions;
        let hopeless = rules.rewards.keep_out;
        let mut worth = vec![hopeless; self.tried.len()];
        // Each move costs at least 1, so states less than 1 apart in value need no order.
        let mut queue: Vec<Vec<State>> = Vec::new();
        let mut raise = |queue: &mut Vec<Vec<State>>, state: State, value: f32| {
            let old = worth[state as usize];
            if value > old {
                worth[state as usize] = value;
                let rank = -value as usize;
                if old == hopeless || rank < -old as usize {
                    queue.resize(queue.len().max(rank + 1), Vec::new());
                    queue[rank].push(state);
                }
            }
        };

        for (state, _) in (0..).zip(&self.tried).filter(|(_, tried)| **tried != 0) {
            for (action, slot) in row(state).enumerate() {
                if self.holds(state, action) {
                    q[slot] = match self.results[slot] {
                        (END, reward) => reward,
                        (next, _) if self.tried[next as usize] != 0 => hopeless,
                        (next, reward) => reward + best(&q[row(next)]).1,
                    };
                }
            }
            raise(&mut queue, state, best(&q[row(state)]).1);
        }

        let mut rank = 0;
        while rank < queue.len() {
            for state in std::mem::take(&mut queue[rank]) {
                let value = best(&q[row(state)]).1;
                if (-value as usize) < rank {
                    continue;
                }
                for action in 0..actions {
                    // A move that leads here was made next door, or bounced off the border.
                    for before in [state.wrapping_sub(rules.strides[action]), state] {
                        let slot = before as usize * actions + action;
                        if self.holds(before, action) && self.results[slot].0 == state {
                            q[slot] = self.results[slot].1 + value;
                            raise(&mut queue, before, q[slot]);
                        }
                    }
                }
            }
            rank += 1;
        }
    }

    pub fn save(&self, store: &mut Store) {
        store.put("tried", &[self.tried.len()], &self.tried);
        store.note("steps_since_replay", self.steps_since_replay);
    }

    /// Only which moves were made is saved, since making them again gives the same results.
    pub fn restore(&mut self, rules: &Rules, store: &Store) -> Result<()> {
        for (state, tried) in (0..).zip(store.get::<u16>("tried", &[self.tried.len()])?) {
            for action in (0..self.actions).filter(|action| tried >> action & 1 == 1) {
                self.record(state, action, rules.step(state, action));
            }
        }
        self.steps_since_replay = store.noted("steps_since_replay")?;
        Ok(())
    }
}
