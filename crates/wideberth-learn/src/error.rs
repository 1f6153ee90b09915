//! What can go wrong.

use std::path::PathBuf;

use wideberth_formats::file::FileError;

use crate::LearningMethod;
use crate::grid::GridPoint;

/// Why a map, a model or a run was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting's name, its value, and the least and most allowed.
    #[error("the {0} must be from {2} to {3}, not {1}")]
    OutOfRange(&'static str, f64, f64, f64),
    /// The kind of name, the name given, and those that exist.
    #[error("there is no {0} `{1}`; choose from {2}")]
    UnknownName(&'static str, String, String),
    /// A method, and what it was given but has no use for.
    #[error("{0} takes no {1}")]
    Unsupported(LearningMethod, String),
    /// A number of moves that no set has.
    #[error("there are 4, 8 or 16 moves, not {0}")]
    MoveCount(usize),
    /// Drifting zones on a map with slanting moves.
    #[error("zones drift only on maps with 4 moves")]
    DriftNeedsFourMoves,
    /// Settings of a table, in a comparison of methods that have none.
    #[error("none of these methods has a table, so none takes α, γ, ε or first values")]
    NoTable,
    /// A word that names no first values.
    #[error("the first values are `distance`, `random` or a number, not `{0}`")]
    BadFirstValues(String),
    /// Planes that are no view of a map.
    #[error("a view is 5 planes of 0 and 1, with one cell for the drone and one for the goal")]
    BadView,
    /// What lies off the map, where, and the map's width and height.
    #[error("the {0} {1:?} is off the {2} x {3} map, whose cells count from 0")]
    OffMap(&'static str, GridPoint, usize, usize),
    /// A start or goal on a keep-out cell.
    #[error("the {0} {1:?} is in a keep-out zone")]
    KeptOut(&'static str, GridPoint),
    /// A map with nowhere to go.
    #[error("the start and the goal are the same cell")]
    SameCell,
    /// A start or goal among real zones, and what is wrong with it.
    #[error("the {0} {1}")]
    BadEnd(&'static str, &'static str),
    /// A map on which nothing can be compared.
    #[error("the map has no route from its start to its goal")]
    NoRoute,
    /// The numbers of environments and of actions, which differ.
    #[error("{0} environments got {1} actions")]
    ActionCount(usize, usize),
    /// A step after the last.
    #[error("the episode is over: reset first")]
    EpisodeOver,
    /// The text of a scenario that cannot be read, and why.
    #[error("{}", wideberth_core::one_line(.0))]
    BadScenario(String),
    /// The name of a scenario, model or checkpoint that cannot be used, and why.
    #[error("cannot use {}: {}", .0, wideberth_core::one_line(.1))]
    Unusable(String, String),
    /// A file that could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// Scenes or trials among moving obstacles that are out of range.
    #[error(transparent)]
    Scenes(#[from] wideberth_sim::flight::SimulationError),
    /// A run's folder that could not be made.
    #[error("cannot make the folder {0}: {1}")]
    NoFolder(PathBuf, std::io::Error),
    /// A run's folder with a model but no checkpoint.
    #[error("{0} already holds a model")]
    Occupied(PathBuf),
    /// Training a network without the feature `neural`.
    #[error("this build can run {0} but not train it")]
    NeedsNeural(LearningMethod),
}

/// The result of anything in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Refuses with `error` unless `holds`.
pub(crate) fn require(holds: bool, error: impl FnOnce() -> Error) -> Result<()> {
    if holds { Ok(()) } else { Err(error()) }
}

/// Refuses a `value` outside its limits.
#[inline]
pub(crate) fn within(name: &'static str, value: f64, least: f64, most: f64) -> Result<()> {
    require((least..=most).contains(&value), || Error::OutOfRange(name, value, least, most))
}

/// `value` without the digits that widening adds: 1.1, not 1.100000023841858.
pub(crate) fn as_written(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}
