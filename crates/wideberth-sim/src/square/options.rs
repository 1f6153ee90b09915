//! What makes scenes easy or hard.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::flight::{SimulationError, within};

/// The named sets of [`SceneOptions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum SceneFamily {
    /// [`SceneOptions::STANDARD`].
    #[default]
    Standard,
    /// [`SceneOptions::HARD`].
    Hard,
}

impl SceneFamily {
    /// Its options.
    pub fn options(self) -> SceneOptions {
        match self {
            Self::Standard => SceneOptions::STANDARD,
            Self::Hard => SceneOptions::HARD,
        }
    }
}

/// The traffic of a scene, and the limits of the drone and of its sensor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SceneOptions {
    /// How many circles move.
    pub count: usize,
    /// The speed of the fastest over the drone's. The slowest have a third of it.
    pub speed_ratio: f64,
    /// The drone's largest acceleration, in top speeds a second. Without one it turns on the spot.
    pub acceleration: Option<f64>,
    /// The standard deviation of a range, and of a reported position on each axis.
    pub noise: f64,
    /// The share of steps at which the scan and the reports are lost.
    pub dropout: f64,
    /// Whether a circle behind another is hidden from the planners, as it always is from the scan.
    pub occlusion: bool,
}

impl SceneOptions {
    /// Slow traffic and a perfect drone. Reacting to the nearest circle is enough.
    pub const STANDARD: Self = Self {
        count: 8,
        speed_ratio: 0.6,
        acceleration: None,
        noise: 0.0,
        dropout: 0.0,
        occlusion: false,
    };

    /// A crowd, a drone that needs half a second to stop, and a faulty sensor.
    pub const HARD: Self = Self {
        count: 32,
        speed_ratio: 0.6,
        acceleration: Some(2.0),
        noise: 0.002,
        dropout: 0.1,
        occlusion: true,
    };

    /// These options, unless one is out of range.
    pub fn checked(self) -> Result<Self, SimulationError> {
        within("count of moving circles", self.count as f64, 0.0, 200.0)?;
        within("speed ratio", self.speed_ratio, 0.01, 3.0)?;
        self.acceleration.map_or(Ok(()), |limit| within("acceleration", limit, 0.1, 1000.0))?;
        within("noise", self.noise, 0.0, 0.1)?;
        within("drop-out rate", self.dropout, 0.0, 1.0)?;
        Ok(self)
    }
}

impl fmt::Display for SceneOptions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, speed_ratio, noise, dropout, occlusion, .. } = self;
        let acceleration = self.acceleration.map_or("unlimited".into(), |it| it.to_string());
        write!(
            out,
            "count {count}, speed ratio {speed_ratio}, acceleration {acceleration}, \
             noise {noise}, dropout {dropout}, occlusion {occlusion}"
        )
    }
}
