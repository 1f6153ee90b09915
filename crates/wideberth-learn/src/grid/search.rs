//! Dijkstra's algorithm (1959) for the true optimum. It is the yardstick, and no learner learns from it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{GridPath, GridWorld, MoveOutcome, Moves, StateId};

impl GridWorld {
    /// The steps and the cost of the best flight. Among drifting zones it knows their future.
    pub fn best_flight(&self) -> Option<(usize, f64)> {
        match &self.drift {
            Some(drift) => Some((drift.fewest_steps, drift.fewest_steps as f64)),
            None => self.optimum().map(|path| (path.steps(), self.cost(&path))),
        }
    }

    /// The cheapest path from the start to the goal, if there is one.
    ///
    /// ```
    /// # use wideberth_learn::grid::GridWorld;
    /// let text = "width = 3\nheight = 2\ngoal = [2, 0]\nobstacles = [[1, 0]]";
    /// assert_eq!(GridWorld::from_toml(text)?.optimum().unwrap().states, [0, 3, 4, 5, 2]);
    /// # Ok::<(), wideberth_learn::Error>(())
    /// ```
    pub fn optimum(&self) -> Option<GridPath> {
        let layout = self.layout();
        let whole = |cost: f32| (cost * 128.0) as u64;
        let goal = layout.state(layout.goal)?;
        let mut best = vec![(u64::MAX, self.start); self.states()];
        best[self.start as usize].0 = 0;
        let mut open = BinaryHeap::from([Reverse((0, self.start))]);
        while let Some(Reverse((cost, state))) = open.pop() {
            if state == goal {
                let before = |&at: &StateId| (at != self.start).then(|| best[at as usize].1);
                let mut states: Vec<StateId> = std::iter::successors(Some(goal), before).collect();
                states.reverse();
                return Some(GridPath { states, arrived: true });
            }
            if cost > best[state as usize].0 {
                continue;
            }
            for action in 0..self.actions() {
                let extra = match self.outcome(state, action) {
                    MoveOutcome::Moved | MoveOutcome::Arrived => 0.0,
                    MoveOutcome::Cautioned => layout.caution_cost,
                    MoveOutcome::Bounced | MoveOutcome::Crashed => continue,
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
