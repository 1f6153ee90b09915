//! What a survey is to achieve, and the distances that follow from it.

use serde::{Deserialize, Serialize};

use super::Sensor;
use crate::settings::{optional, within};
use crate::{Error, Setting};

const DISTANCES_M: std::ops::RangeInclusive<f64> = 0.5..=10_000.0;

/// How an area is covered. It needs a `spacing` or a `camera`. Units are metres and degrees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SurveySettings {
    /// The distance between lines. Without it, the camera's at `sidelap`.
    pub spacing: Option<f64>,
    /// The width that one line covers, by which lines stop short of the edge. Without it, the spacing.
    pub swath: Option<f64>,
    /// The distance between photos. Without it, the camera's at `overlap`, or else the spacing.
    pub photo_spacing: Option<f64>,
    /// The camera.
    pub camera: Option<Sensor>,
    /// The centimetres of ground in a pixel, which set the height.
    pub resolution: Option<f64>,
    /// The percentage that a photo shares with the next.
    pub overlap: f64,
    /// The percentage that it shares with the next line's.
    pub sidelap: f64,
    /// The direction of the lines, clockwise from north. Without it, the quickest.
    pub direction: Option<f64>,
    /// Whether a second set of lines crosses the first.
    pub crosshatch: bool,
    /// Whether every leg keeps within the area.
    pub inside: bool,
}

impl Default for SurveySettings {
    fn default() -> Self {
        Self {
            spacing: None,
            swath: None,
            photo_spacing: None,
            camera: None,
            resolution: None,
            overlap: 75.0,
            sidelap: 65.0,
            direction: None,
            crosshatch: false,
            inside: false,
        }
    }
}

/// The distances of a survey, in metres.
#[derive(Clone, Copy)]
pub(super) struct Distances {
    pub height_m: f64,
    pub spacing_m: f64,
    pub swath_m: f64,
    pub photo_m: f64,
}

impl SurveySettings {
    /// The distances for a flight that would otherwise be `height_m` high.
    pub(super) fn distances(&self, mut height_m: f64) -> Result<Distances, Error> {
        optional(Setting::Direction, self.direction, -360.0..=360.0)?;
        if let Some(resolution_cm) = optional(Setting::Resolution, self.resolution, 0.05..=100.0)? {
            let camera =
                self.camera.ok_or(Error::Needs(Setting::Resolution, &[Setting::Camera]))?;
            height_m = wideberth_core::to_centimetre(resolution_cm / camera.resolution_cm(1.0));
        }
        let fresh = [
            within(Setting::Sidelap, self.sidelap, 0.0..=95.0)?,
            within(Setting::Overlap, self.overlap, 0.0..=95.0)?,
        ];
        let own_m = |side: usize| {
            Some(self.camera?.footprint_m(height_m)[side] * (1.0 - fresh[side] / 100.0))
        };
        let spacing_m = optional(Setting::Spacing, self.spacing.or(own_m(0)), DISTANCES_M)?
            .ok_or(Error::NoSpacing)?;
        Ok(Distances {
            height_m,
            spacing_m,
            swath_m: within(
                Setting::Swath,
                self.swath.unwrap_or(spacing_m),
                spacing_m..=*DISTANCES_M.end(),
            )?,
            photo_m: within(
                Setting::PhotoSpacing,
                self.photo_spacing.or(own_m(1)).unwrap_or(spacing_m),
                DISTANCES_M,
            )?,
        })
    }
}
