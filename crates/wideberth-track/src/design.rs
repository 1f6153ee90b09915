//! α-β filter design (Benedict and Bordner 1962; Kvasnikov and others 2021): steady-state
//! variances, lag, and whether an object stays in a window.
//!
//! ```
//! use wideberth_track::design::{Conditions, Gains};
//!
//! let conditions = Conditions { noise: 2.0, period: 0.1, acceleration: 300.0, sigmas: 3.0 };
//! let design = conditions.assess(conditions.best_gains()?, Some(40.0))?;
//! assert_eq!(design.stays_in_window, Some(true));
//! assert!(Gains::new(1.5, 1.5).is_err());
//! # Ok::<(), wideberth_track::FilterError>(())
//! ```

#[cfg(test)]
mod tests;

use std::fmt;

use serde::Serialize;
use wideberth_core::Point;
use wideberth_draw::{Chart, Series, Svg};

use crate::settings::{at_least, positive};
use crate::{FilterError, FilterMethod};

/// A stable pair of α-β gains. Variances are in units of the measurement variance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gains {
    alpha: f64,
    beta: f64,
}

impl Gains {
    /// Refuses unstable gains.
    pub fn new(alpha: f64, beta: f64) -> Result<Self, FilterError> {
        FilterMethod::AlphaBeta { alpha, beta }.check().map(|_| Self { alpha, beta })
    }

    /// `alpha` with `beta`, or else with the recommended `β = α² / (2 - α)`.
    pub fn or_recommended(alpha: f64, beta: Option<f64>) -> Result<Self, FilterError> {
        Self::new(alpha, beta.unwrap_or(Self::recommended(alpha).beta))
    }

    fn recommended(alpha: f64) -> Self {
        Self { alpha, beta: alpha * alpha / (2.0 - alpha) }
    }

    /// The filter with these gains.
    pub fn method(self) -> FilterMethod {
        FilterMethod::AlphaBeta { alpha: self.alpha, beta: self.beta }
    }

    /// `D = α(4 - 2α - β)`.
    fn divisor(self) -> f64 {
        self.alpha * (4.0 - 2.0 * self.alpha - self.beta)
    }

    /// `(2α² - 3αβ + 2β) / D`.
    pub fn position_variance(self) -> f64 {
        let Self { alpha, beta } = self;
        (2.0 * alpha * alpha - 3.0 * alpha * beta + 2.0 * beta) / self.divisor()
    }

    /// `2β² / (T²·D)`.
    pub fn velocity_variance(self, period: f64) -> f64 {
        2.0 * (self.beta / period).powi(2) / self.divisor()
    }

    /// `(2α² + αβ + 2β) / D`, for one step ahead.
    pub fn prediction_variance(self) -> f64 {
        let Self { alpha, beta } = self;
        (2.0 * alpha * alpha + alpha * beta + 2.0 * beta) / self.divisor()
    }

    /// `g·T² / β`: how far the prediction trails an object under constant acceleration.
    pub fn lag(self, acceleration: f64, period: f64) -> f64 {
        acceleration * period * period / self.beta
    }

    /// The largest `g·T² / σ` with which `g·T²/β + c·σ_pred <= L/2`, for `q = L / 2σ`.
    /// It is negative where the noise alone leaves the window.
    pub fn largest_manoeuvre(self, q: f64, sigmas: f64) -> f64 {
        self.beta * (q - sigmas * self.prediction_variance().sqrt())
    }
}

/// What a filter has to cope with, in any one unit of length.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// The standard deviation σ of a measurement.
    pub noise: f64,
    /// The time T between measurements.
    pub period: f64,
    /// The object's acceleration g.
    pub acceleration: f64,
    /// How many standard deviations c of the prediction must fit in the window.
    pub sigmas: f64,
}

/// How a pair of gains does under some conditions.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Design {
    /// The gains.
    #[serde(flatten)]
    pub gains: Gains,
    /// The position's variance over the measurement's.
    pub position_variance: f64,
    /// The velocity's variance over the measurement's.
    pub velocity_variance: f64,
    /// The one-step prediction's variance over the measurement's.
    pub prediction_variance: f64,
    /// The prediction's standard deviation.
    pub prediction_sigma: f64,
    /// The innovation's standard deviation, which sizes a gate.
    pub gate_sigma: f64,
    /// The prediction's lag.
    pub lag: f64,
    /// The side of the smallest window that holds the object.
    pub window_needed: f64,
    /// Whether the given window holds it.
    pub stays_in_window: Option<bool>,
    /// The largest acceleration that the given window holds.
    pub largest_acceleration: Option<f64>,
}

impl Conditions {
    fn check(&self) -> Result<(), FilterError> {
        positive("noise", self.noise)?;
        positive("period", self.period)?;
        at_least(0.0, "manoeuvre", self.acceleration)?;
        positive("number of standard deviations", self.sigmas).map(drop)
    }

    /// `2(g·T²/β + c·σ_pred)`.
    fn window_needed(&self, gains: Gains) -> f64 {
        let scatter = self.sigmas * self.noise * gains.prediction_variance().sqrt();
        2.0 * (gains.lag(self.acceleration, self.period) + scatter)
    }

    /// The α from 0.01 to 1, with its recommended β, that needs the smallest window.
    pub fn best_gains(&self) -> Result<Gains, FilterError> {
        self.check()?;
        let candidates = (10..1000).map(|step| Gains::recommended(f64::from(step) / 1000.0));
        Ok(candidates.fold(Gains::recommended(1.0), |best, gains| {
            if self.window_needed(gains) < self.window_needed(best) { gains } else { best }
        }))
    }

    /// How `gains` do, in a window of side `window` if there is one.
    pub fn assess(&self, gains: Gains, window: Option<f64>) -> Result<Design, FilterError> {
        self.check()?;
        let window = window.map(|side| positive("window", side)).transpose()?;
        let prediction_sigma = self.noise * gains.prediction_variance().sqrt();
        let largest = |side: f64| {
            let manoeuvre = gains.largest_manoeuvre(side / (2.0 * self.noise), self.sigmas);
            manoeuvre.max(0.0) * self.noise / (self.period * self.period)
        };
        Ok(Design {
            gains,
            position_variance: gains.position_variance(),
            velocity_variance: gains.velocity_variance(self.period),
            prediction_variance: gains.prediction_variance(),
            prediction_sigma,
            gate_sigma: prediction_sigma.hypot(self.noise),
            lag: gains.lag(self.acceleration, self.period),
            window_needed: self.window_needed(gains),
            stays_in_window: window.map(|side| self.window_needed(gains) <= side),
            largest_acceleration: window.map(largest),
        })
    }
}

impl fmt::Display for Design {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = [
            ("alpha", self.gains.alpha, ""),
            ("beta", self.gains.beta, ""),
            ("position variance", self.position_variance, " σ²"),
            ("velocity variance", self.velocity_variance, " σ²/s²"),
            ("prediction variance", self.prediction_variance, " σ²"),
            ("prediction sigma", self.prediction_sigma, ""),
            ("gate sigma", self.gate_sigma, ""),
            ("lag", self.lag, ""),
            ("window needed", self.window_needed, ""),
        ];
        let lines = rows.map(|(name, value, unit)| format!("{name:<20} {value:.4}{unit}"));
        out.write_str(&lines.join("\n"))?;
        let Some((stays, largest)) = self.stays_in_window.zip(self.largest_acceleration) else {
            return Ok(());
        };
        let verdict = if stays { "stays in" } else { "leaves" };
        write!(
            out,
            "\nThe object {verdict} the window, which holds accelerations up to {largest:.4}."
        )
    }
}

/// Both design charts side by side, as SVG: the largest manoeuvre against α, for c = 2 and 3.
pub fn charts() -> String {
    let mut both = Svg::new(1120.0, 360.0, "Design charts of the α-β filter");
    for (left, sigmas) in [(0.0, 2.0), (560.0, 3.0)] {
        let curve = |q: f64| {
            let alphas = (20..=200).map(|step| f64::from(step) / 200.0);
            let limits =
                alphas.map(|alpha| (alpha, Gains::recommended(alpha).largest_manoeuvre(q, sigmas)));
            Series::line(format!("q = {q}"), limits.filter(|&(_, limit)| limit >= 0.01))
        };
        let title = format!("Largest manoeuvre in a window of q = L/2σ, c = {sigmas}");
        let chart = Chart::new(&title, "α", "g·T²/σ").log_y();
        let chart = [4.0, 6.0, 8.0, 10.0, 20.0].map(curve).into_iter().fold(chart, Chart::with);
        both.inset(Point::new(left, 0.0), &chart.picture());
    }
    both.finish()
}
