//! The true optimum by graph search. It is the yardstick, and no learner calls it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Grid, Moves, Outcome, Path, State};

impl Grid {
    /// The cheapest path from the start to the goal, if there is one (Dijkstra's algorithm).
    pub fn optimum(&self) -> Option<Path> {
        let layout = self.layout();
        let whole = |cost: f32| (cost * 128.0) as u64;
        let goal = layout.state(layout.goal)?;
        let mut best = vec![(u64::MAX, self.start); self.states()];
        best[self.start as usize].0 = 0;
        let mut open = BinaryHeap::from([Reverse((0, self.start))]);
        while let Some(Reverse((cost, state))) = open.pop() {
            if state == goal {
                let before = |&at: &State| (at != self.start).then(|| best[at as usize].1);
                let mut states: Vec<State> = std::iter::successors(Some(goal), before).collect();
                states.reverse();
                return Some(Path { states, arrived: true });
            }
            if cost > best[state as usize].0 {
                continue;
            }
            for action in 0..self.actions() {
                let extra = match self.outcome(state, action) {
                    Outcome::Moved | Outcome::Arrived => 0.0,
                    Outcome::Cautioned => layout.caution_cost,
                    Outcome::Bounced | Outcome::Crashed => continue,
                };
                let next = layout.state(Moves::apply(layout.place(state), action))?;
                let total = cost + whole(Moves::length(action) + extra);
                if total < best[next as usize].0 {
                    best[next as usize] = (total, state);
                    open.push(Reverse((total, next)));
                }
            }
        }
        None
    }
}
