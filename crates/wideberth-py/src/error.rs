//! Failures and panics as the exceptions of `wideberth.errors`.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wideberth::Failure;
use wideberth_copernicus::OpenError;
use wideberth_core::OutlineError;
use wideberth_formats::file::FileError;
use wideberth_formats::mission::MissionError;
use wideberth_formats::zones::{Remedy, ZoneError};
use wideberth_learn as learn;
use wideberth_sim::flight::SimulationError;
use wideberth_track::FilterError;

pub type Result<T> = std::result::Result<T, Error>;

/// The JSON of a [`Failure`], whose `status` picks the exception's class.
pub struct Error(Value);

impl Error {
    fn new(status: &str, cause: impl Display) -> Self {
        Self(json!({ "status": status, "error": cause.to_string() }))
    }

    pub fn bad_input(cause: impl Display) -> Self {
        Self::new("bad_input", cause)
    }
}

macro_rules! count_as_bad_input {
    ($($cause:ty),*) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::bad_input(cause)
            }
        }
    )*};
}

count_as_bad_input!(
    wideberth_formats::permits::PermitError,
    FilterError,
    OutlineError,
    OpenError,
    learn::Error,
    SimulationError
);

impl From<wideberth::Error> for Error {
    fn from(error: wideberth::Error) -> Self {
        Box::new(error.failure(&crate::options::Keywords)).into()
    }
}

impl From<Box<Failure>> for Error {
    fn from(failure: Box<Failure>) -> Self {
        Self(json!(failure))
    }
}

impl From<FileError> for Error {
    fn from(cause: FileError) -> Self {
        Self::new("file", cause)
    }
}

impl From<ZoneError> for Error {
    fn from(cause: ZoneError) -> Self {
        let hint = cause.remedy().map(|remedy| match remedy {
            Remedy::SwapOrPlanar => format!("{remedy}; if these are metres, pass `planar=True`"),
            Remedy::ConvertOrPlanar => format!("{remedy}, or pass `planar=True` to work in metres"),
            Remedy::Geographic => "`planar=True` takes GeoJSON in metres".into(),
            Remedy::CheckMission => "to check it against zones, pass it to `Airspace.check`".into(),
            _ => remedy.to_string(),
        });
        match (cause, hint) {
            (ZoneError::File(cause), _) => cause.into(),
            (cause, Some(hint)) => Self::bad_input(format_args!("{cause}\nhint: {hint}")),
            (cause, None) => Self::bad_input(cause),
        }
    }
}

impl From<MissionError> for Error {
    fn from(cause: MissionError) -> Self {
        match cause {
            MissionError::File(cause) => cause.into(),
            _ => Self::bad_input(cause),
        }
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        Python::attach(|py| {
            let made = (py.import("wideberth.errors"))
                .and_then(|errors| errors.call_method1("_from_json", (error.0.to_string(),)));
            made.map_or_else(|failed| failed, PyErr::from_value)
        })
    }
}

/// Does `work`, and turns a panic into an `InternalError`. PyO3's own `PanicException` is no
/// `Exception`, so it would get past a server's handlers.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Error::new("internal", format_args!("a bug in wideberth: {cause}")))
    })
}

/// Like [`guarded`], while other Python threads run.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| guarded(work))
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(Error::bad_input)
}

pub fn to_json(report: &impl Serialize) -> Result<String> {
    serde_json::to_string(report).map_err(|cause| Error::new("internal", cause))
}
