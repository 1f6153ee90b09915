//! What is simulated: the camera, its filter, and the aircraft that it watches.

use wideberth_core::Point;
use wideberth_track::FilterError;
use wideberth_track::design::{Conditions, Gains};

use super::mount::{fastest_rocking, hardest_rocking};

/// The width and height of a frame, in pixels.
pub const FRAME_SIZE: [usize; 2] = [320, 240];
/// Frames per second.
pub const FRAME_RATE: f64 = 25.0;
/// Pixels per degree in the middle of the frame, which is 20° wide.
pub(super) const PIXELS_PER_DEG: f64 = 16.0;
/// The tracker's error that the design allows for.
pub(super) const NOISE_PX: f64 = 1.0;
/// When the aircraft starts to weave, which leaves the operator time to point at it.
const WEAVE_FROM_S: f64 = 1.5;
/// How long it speeds up or slows down at a stretch.
const STRETCH_S: f64 = 0.4;

/// A scenario that cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ScenarioError {
    /// A value outside its range.
    #[error("the {name} must lie between {} and {}, not {value}", range[0], range[1])]
    OutOfRange {
        /// The setting.
        name: &'static str,
        /// What was given.
        value: f64,
        /// The least and most allowed.
        range: [f64; 2],
    },
    /// The filter's gains are at fault.
    #[error(transparent)]
    Filter(#[from] FilterError),
}

/// Refuses the first of `(name, value, least, most)` that is out of range.
pub(super) fn check_ranges(values: &[(&'static str, f64, f64, f64)]) -> Result<(), ScenarioError> {
    values.iter().try_for_each(|&(name, value, least, most)| {
        let refusal = ScenarioError::OutOfRange { name, value, range: [least, most] };
        (least..=most).contains(&value).then_some(()).ok_or(refusal)
    })
}

/// One run of the simulated camera. Angles are as the camera sees them.
#[derive(Clone, Copy, Debug)]
pub struct CameraScenario {
    /// The length of the run.
    pub duration_s: f64,
    /// The aircraft's acceleration as it weaves from side to side, in degrees per second squared.
    pub manoeuvre: f64,
    /// When a cloud hides the aircraft.
    pub hide_at_s: f64,
    /// How long it does so; 0 for a clear sky.
    pub hide_for_s: f64,
    /// How far the platform rocks about each axis.
    pub rocking_deg: f64,
    /// The fastest that either drive turns, in degrees per second.
    pub drive_rate: f64,
    /// Whether the drives cancel the platform's motion.
    pub stabilised: bool,
    /// Whether the operator hands the aircraft to the automatic mode.
    pub automatic: bool,
    /// The position gain of the α-β filter, which takes the recommended β.
    pub alpha: f64,
    /// The side of the search window.
    pub window_px: f64,
    /// Frames to coast before handing over to the operator.
    pub max_misses: u32,
    /// The seed of the rocking, the sensors' noise and the clouds.
    pub seed: u64,
}

impl CameraScenario {
    /// A weaving aircraft, and a cloud that hides it briefly.
    pub const DEFAULT: Self = Self {
        duration_s: 6.0,
        manoeuvre: 12.0,
        hide_at_s: 3.5,
        hide_for_s: 0.3,
        rocking_deg: 3.0,
        drive_rate: 120.0,
        stabilised: true,
        automatic: true,
        alpha: 0.5,
        window_px: 40.0,
        max_misses: 25,
        seed: 0,
    };

    pub(super) fn check(&self) -> Result<(), ScenarioError> {
        check_ranges(&[
            ("duration", self.duration_s, 0.1, 600.0),
            ("manoeuvre", self.manoeuvre, 0.0, 1e5),
            ("time of the cloud", self.hide_at_s, 0.0, 600.0),
            ("length of the cloud", self.hide_for_s, 0.0, 600.0),
            ("rocking", self.rocking_deg, 0.0, 20.0),
            ("drive rate", self.drive_rate, 0.1, 1e4),
            ("window", self.window_px, 2.0, FRAME_SIZE[1] as f64),
        ])
    }

    /// The largest manoeuvre that the design holds: the lesser of what the window and the drives
    /// allow. Without stabilisation, the platform's rocking takes its share of the window.
    pub fn holdable_manoeuvre(&self) -> Result<f64, ScenarioError> {
        let period = 1.0 / FRAME_RATE;
        let conditions = Conditions { noise: NOISE_PX, period, acceleration: 0.0, sigmas: 3.0 };
        let design =
            conditions.assess(Gains::or_recommended(self.alpha, None)?, Some(self.window_px))?;
        let spare_rate = self.drive_rate - fastest_rocking(self.rocking_deg);
        let by_window = design.window.largest_acceleration.unwrap_or_default() / PIXELS_PER_DEG
            - self.uncancelled_rocking();
        Ok(by_window.min(spare_rate / STRETCH_S).max(0.0))
    }

    /// The acceleration across the view that the platform adds to the aircraft's own.
    pub(super) fn uncancelled_rocking(&self) -> f64 {
        if self.stabilised { 0.0 } else { hardest_rocking(self.rocking_deg) }
    }

    /// The aircraft's bearing to the right and its elevation, in degrees.
    pub(super) fn aircraft_at(&self, time_s: f64) -> Point {
        // Constant acceleration one way and then the other, as the design formulas assume.
        let phase = ((time_s - WEAVE_FROM_S).max(0.0) / STRETCH_S) % 4.0;
        let from_rest = phase.min(4.0 - phase);
        let weave =
            if from_rest < 1.0 { from_rest.powi(2) } else { 2.0 - (2.0 - from_rest).powi(2) };
        let aside = self.manoeuvre * STRETCH_S * STRETCH_S * weave / 2.0;
        Point::new(4.0 + 1.5 * time_s + aside, 3.5 + (0.9 * time_s).sin())
    }
}
