//! The result of a test, kept in one byte that threads share.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// 0 until it is known, then 1 for false and 2 for true.
#[derive(Default)]
pub(super) struct Verdict(AtomicU8);

impl Verdict {
    #[inline]
    pub fn known(&self) -> Option<bool> {
        let state = self.0.load(Relaxed);
        (state != 0).then_some(state == 2)
    }

    /// Runs `test` unless its result is known. Two threads may both run it.
    #[inline]
    pub fn get_or(&self, test: impl FnOnce() -> bool) -> bool {
        self.known().unwrap_or_else(|| {
            let result = test();
            self.0.store(1 + u8::from(result), Relaxed);
            result
        })
    }
}

impl From<Option<bool>> for Verdict {
    #[inline]
    fn from(known: Option<bool>) -> Self {
        Self(known.map_or(0, |result| 1 + u8::from(result)).into())
    }
}
