//! Online calibration of a prediction's 95% circle by quantile tracking (after the adaptive
//! conformal inference of Gibbs and Candès 2021).
//!
//! Real traffic does not move as a filter's model says. So the circle is scaled by the errors that
//! earlier predictions turned out to have, and nudged until one in twenty falls outside.

/// The share of the true positions that lie within a circle.
pub const COVERAGE: f64 = 0.95;
/// The radius of that circle for normal errors, in standard deviations of one axis: `√(2·ln 20)`.
pub const CIRCLE_SIGMAS: f64 = 2.447_746_830_680_816;

/// How many independent errors the scale remembers.
const MEMORY: f64 = 30.0;
/// With this many in memory, the filter's own uncertainty has no more say.
const WARM_UP: f64 = 20.0;
/// How far each error outside the circle raises the logarithm of its radius: at first, and in the end.
const NUDGE: [f64; 2] = [0.4, 0.1];
/// The nudges' sum at first. Real errors have longer tails than normal ones.
const FIRST_NUDGES: f64 = 0.3;
/// The range of the nudges' sum. The least suits errors that are all of one size.
const NUDGE_RANGE: [f64; 2] = [-0.6, 1.0];
/// An error counts as at most this many radii, so that one glitch does not rule.
const LARGEST_ERROR: f64 = 3.0;
/// The least radius, in standard deviations of the model.
const LEAST_SCALE: f64 = 1e-3;

/// One prediction, and how it turned out.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The distance from the prediction to the truth.
    pub error: f64,
    /// The radius that it was given.
    pub radius: f64,
    /// Its standard deviation by the model of motion.
    pub model_sigma: f64,
    /// From 0 to 1: predictions that follow each other closely share their error.
    pub weight: f64,
}

/// Learns the 95% circle of one object's predictions at one time ahead.
///
/// ```
/// use wideberth_track::calibration::{Calibration, Outcome};
///
/// // The model expects errors of about 1, and they are spread evenly from 0 to 20.
/// let mut calibration = Calibration::default();
/// for step in 0..2000 {
///     let (error, radius) = (f64::from(step * 37 % 100) / 5.0, calibration.radius(1.0, 1.0));
///     calibration.learn(Outcome { error, radius, model_sigma: 1.0, weight: 1.0 });
/// }
/// assert!((17.0..21.0).contains(&calibration.radius(1.0, 1.0)));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Calibration {
    /// The faded sum of squared errors in units of the model's variance, and of their weights.
    squares: f64,
    count: f64,
    /// The sum of the weights, unfaded.
    seen: f64,
    nudges: f64,
}

impl Default for Calibration {
    fn default() -> Self {
        Self { squares: 0.0, count: 0.0, seen: 0.0, nudges: FIRST_NUDGES }
    }
}

impl Calibration {
    /// The circle of a prediction whose standard deviation is `model_sigma` by the model of motion,
    /// and `first_sigma` by the filter's best guess until errors are known.
    pub fn radius(&self, model_sigma: f64, first_sigma: f64) -> f64 {
        let first = CIRCLE_SIGMAS * first_sigma;
        if self.count < 1.0 {
            return first;
        }
        // For n normal errors in a plane whose squares sum to S, P(r² > R²) = (1 + R²/S)⁻ⁿ.
        let scale = (self.squares * (-(1.0 - COVERAGE).ln() / self.count).exp_m1()).sqrt();
        let mut radius = scale.max(LEAST_SCALE) * model_sigma;
        if self.count < WARM_UP {
            let share = self.count / WARM_UP;
            radius = radius.powf(share) * first.powf(1.0 - share);
        }
        radius * self.nudges.exp()
    }

    /// Takes the outcome of an earlier prediction.
    pub fn learn(&mut self, Outcome { error, radius, model_sigma, weight }: Outcome) {
        let kept = 1.0 - weight / MEMORY;
        let relative = error.min(LARGEST_ERROR * radius) / model_sigma.max(f64::MIN_POSITIVE);
        self.squares = self.squares * kept + weight * relative * relative;
        self.count = self.count * kept + weight;
        self.seen += weight;
        let nudge = (NUDGE[0] / (1.0 + self.seen / MEMORY)).max(NUDGE[1]);
        let surprise = f64::from(error > radius) - (1.0 - COVERAGE);
        self.nudges =
            (self.nudges + nudge * weight * surprise).clamp(NUDGE_RANGE[0], NUDGE_RANGE[1]);
    }
}
