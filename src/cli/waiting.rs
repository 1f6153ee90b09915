//! A sign of life on the terminal while a command works and has nothing to print yet.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_secs(2);

/// The spinner, and any bar that stands beside it.
pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

static SPINNER: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{spinner} working for {elapsed}; Ctrl-C stops it");
    ProgressBar::hidden().with_style(style.expect("the template is valid"))
});

/// Shows the spinner from when the user begins to wonder, until [`end`].
pub fn begin() {
    if io::stderr().is_terminal() {
        let spinner = SPINNER.clone();
        thread::spawn(move || {
            thread::sleep(PATIENCE);
            if !spinner.is_finished() {
                BARS.add(spinner).enable_steady_tick(Duration::from_millis(120));
            }
        });
    }
}

/// Takes the spinner away for good.
pub fn end() {
    SPINNER.finish_and_clear();
}
