//! What can go wrong.

use wideberth_formats::file::FileError;

use crate::Method;

/// Why a map, a model or a run was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A map or an option that makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A file that could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A scenario, model or checkpoint that cannot be used.
    #[error("cannot use {file}: {cause}")]
    Unusable {
        /// The file's name.
        file: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Training a network in a build that can only run them.
    #[error(
        "this build can run {0} but not train it\n\
         hint: build with `cargo build --release --features neural`"
    )]
    NeedsNeural(Method),
}

/// The result of anything in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Refuses with `cause` unless `holds`.
pub(crate) fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(cause())) }
}
