//! A priority queue for A* and greedy simplification.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Gives back the index of least cost, and of those the least index. No cost may be negative.
///
/// ```
/// let mut queue = wideberth_core::MinQueue::default();
/// queue.push(2.5, 0);
/// queue.push(0.5, 1);
/// assert_eq!(queue.pop(), Some((0.5, 1)));
/// ```
#[derive(Clone, Debug, Default)]
pub struct MinQueue(BinaryHeap<Reverse<u128>>);

impl MinQueue {
    /// Adds `index` at `cost`.
    #[inline]
    pub fn push(&mut self, cost: f64, index: usize) {
        // Such floats order as their bits do, and one integer compares much faster than a pair.
        self.0.push(Reverse(u128::from(cost.abs().to_bits()) << 64 | index as u128));
    }

    /// Takes the cheapest index, with its cost.
    #[inline]
    pub fn pop(&mut self) -> Option<(f64, usize)> {
        self.0.pop().map(|Reverse(key)| (f64::from_bits((key >> 64) as u64), key as usize))
    }

    /// Drops every index, and keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
