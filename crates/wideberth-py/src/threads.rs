//! Long work away from Python's thread, which stays free to notice Ctrl-C.

use std::sync::mpsc;
use std::time::Duration;

use pyo3::prelude::*;

use crate::error::{Error, guarded};

/// How long Ctrl-C may go unnoticed.
const PATIENCE: Duration = Duration::from_millis(100);

/// What `work` gives on a pool of so many `threads`, or of all cores for 0, unless Ctrl-C comes first.
pub fn on_own_threads<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> crate::error::Result<T> + Send + 'static,
) -> PyResult<T> {
    // Rayon's global pool would hang in a forked process, which inherits none of its threads.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|cause| Error::bad_input(format_args!("`threads`: {cause}")))?;
    let (sender, receiver) = mpsc::channel();
    // After Ctrl-C nobody listens.
    pool.spawn(move || drop(sender.send(guarded(work))));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(answers) => return Ok(answers?),
                Err(_) => Python::attach(|py| py.check_signals())?,
            }
        }
    })
}
