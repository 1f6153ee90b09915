//! Long work away from Python's thread, which stays free to notice Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use pyo3::prelude::*;
use wideberth_core::cancel;

use crate::error::{Error, guarded};

/// How long Ctrl-C may go unnoticed.
const PATIENCE: Duration = Duration::from_millis(100);

/// What `work` gives on a pool of so many `threads`, or of all cores for 0, unless Ctrl-C comes first.
pub fn on_own_threads<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> crate::error::Result<T> + Send + 'static,
) -> PyResult<T> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    let spawn = |worker: rayon::ThreadBuilder| {
        let flag = Arc::clone(&is_interrupted);
        std::thread::Builder::new().spawn(|| cancel::unless(flag, || worker.run())).map(drop)
    };
    // Rayon's global pool would hang in a forked process, which inherits none of its threads.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).spawn_handler(spawn).build();
    let pool = pool.map_err(|cause| Error::bad_input(format_args!("`threads`: {cause}")))?;
    let (sender, receiver) = mpsc::channel();
    // After Ctrl-C nobody listens.
    pool.spawn(move || drop(sender.send(guarded(work))));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(answers) => return Ok(answers?),
                Err(_) => Python::attach(|py| py.check_signals())
                    .inspect_err(|_| is_interrupted.store(true, Ordering::Relaxed))?,
            }
        }
    })
}
