//! A priority queue for Dijkstra's algorithm, A* and greedy simplification.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Gives back the item of least cost, and of those the least item. No cost may be negative.
///
/// ```
/// let mut queue = wideberth_core::MinQueue::default();
/// queue.push(2.5, "far");
/// queue.push(0.5, "near");
/// assert_eq!(queue.pop(), Some((0.5, "near")));
/// ```
#[derive(Clone, Debug, Default)]
pub struct MinQueue<T: Ord>(BinaryHeap<Reverse<(u64, T)>>);

impl<T: Ord> MinQueue<T> {
    /// Adds `item` at `cost`.
    #[inline]
    pub fn push(&mut self, cost: f64, item: T) {
        // Such floats order as their bits do, and integers compare faster.
        self.0.push(Reverse((cost.abs().to_bits(), item)));
    }

    /// Takes the cheapest item, with its cost.
    #[inline]
    pub fn pop(&mut self) -> Option<(f64, T)> {
        self.0.pop().map(|Reverse((bits, item))| (f64::from_bits(bits), item))
    }

    /// Drops every item, and keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
