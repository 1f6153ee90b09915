//! The methods that fly among moving obstacles.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray, VariantNames};

use crate::Policy;

/// A method's name. Every list of them derives from this one.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
    VariantNames,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum MovingMethod {
    /// Along the shortest route round the zones, blind to the traffic.
    Straight,
    /// Pulled by the goal, and pushed by what the scan shows.
    PotentialField,
    /// Random trees that rebuild broken sections.
    RrtReplan,
    /// Safe interval path planning.
    #[default]
    SpaceTime,
    /// Convolutions round one scan.
    Cnn,
    /// The published CNN: a convolution over consecutive moments.
    TemporalCnn,
    /// That convolution feeding an LSTM.
    CnnLstm,
}

impl MovingMethod {
    /// Whether the method is a learned policy, and not a planner.
    pub fn is_learned(self) -> bool {
        matches!(self, Self::Cnn | Self::TemporalCnn | Self::CnnLstm)
    }
}

/// A method with all that it needs to fly.
#[derive(Clone)]
pub enum Controller {
    /// [`MovingMethod::Straight`].
    Straight,
    /// [`MovingMethod::PotentialField`].
    PotentialField,
    /// [`MovingMethod::RrtReplan`].
    RrtReplan,
    /// [`MovingMethod::SpaceTime`].
    SpaceTime,
    /// A learned policy.
    Learned {
        /// Which one.
        method: MovingMethod,
        /// Makes a fresh copy of it for each flight.
        make: Arc<dyn Fn() -> Box<dyn Policy> + Send + Sync>,
        /// Whether the safety layer overrides its unsafe moves.
        guarded: bool,
    },
}

impl Controller {
    /// The method's name.
    pub fn method(&self) -> MovingMethod {
        match self {
            Self::Straight => MovingMethod::Straight,
            Self::PotentialField => MovingMethod::PotentialField,
            Self::RrtReplan => MovingMethod::RrtReplan,
            Self::SpaceTime => MovingMethod::SpaceTime,
            Self::Learned { method, .. } => *method,
        }
    }
}
