//! Random numbers that depend on what they are for, never on the order or thread they are drawn in.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

pub(crate) type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// A use of random numbers. Each is part of the generator's state, so no two ever share a stream.
#[derive(Clone, Copy)]
pub(crate) enum RandomStream {
    Maps,
    Start,
    Episodes,
    Trials,
    TrainingMaps,
    #[cfg(feature = "neural")]
    Batches,
    Tests = 16,
}

impl RandomStream {
    /// Generator number `index` of this stream for `seed`.
    pub fn rng(self, seed: u64, index: u64) -> Rng {
        // Each word depends on all before it, and the inputs can be recovered from the words.
        let mut carry = 0;
        let words = [self as u64, seed, index, 0].map(|part| {
            carry = SplitMix64::seed_from_u64(carry ^ part).random();
            carry.to_le_bytes()
        });
        Rng::from_seed(std::array::from_fn(|byte| words[byte / 8][byte % 8]))
    }
}
