//! Ends long work whose result nobody waits for, by unwinding from the loops that ask.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static FLAG: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

struct Cancelled;

/// What `work` gives, unless `flag` is set before it comes to a [`checkpoint`] on this thread.
///
/// ```
/// use std::sync::{Arc, atomic::AtomicBool};
/// use wideberth_core::cancel::{checkpoint, unless};
///
/// assert_eq!(unless(Arc::new(AtomicBool::new(false)), checkpoint), Some(()));
/// assert_eq!(unless(Arc::new(AtomicBool::new(true)), checkpoint), None);
/// ```
pub fn unless<T>(flag: Arc<AtomicBool>, work: impl FnOnce() -> T) -> Option<T> {
    let outer = FLAG.replace(Some(flag));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    FLAG.set(outer);
    match outcome {
        Err(cause) if cause.is::<Cancelled>() => None,
        outcome => Some(outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))),
    }
}

/// Leaves the work of [`unless`] if its flag is set. No shared data may be half changed here.
#[inline]
pub fn checkpoint() {
    if FLAG.with_borrow(|flag| flag.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))) {
        panic::resume_unwind(Box::new(Cancelled));
    }
}
