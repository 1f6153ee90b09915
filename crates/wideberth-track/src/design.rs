//! α-β filter design (Benedict and Bordner 1962; Kvasnikov and others 2021): steady-state
//! variances, lag, and whether an object stays in a window.
//!
//! ```
//! use wideberth_track::design::{Conditions, Gains};
//!
//! let conditions = Conditions { noise: 2.0, period: 0.1, acceleration: 300.0, sigmas: 3.0 };
//! let design = conditions.assess(conditions.best_gains()?, Some(40.0))?;
//! assert_eq!(design.window.stays_in_window, Some(true));
//! assert!(design.paper.window_needed < design.window.window_needed);
//! assert!(Gains::new(1.5, 1.5).is_err());
//! # Ok::<(), wideberth_track::FilterError>(())
//! ```

mod charts;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::Serialize;
use wideberth_draw::percent;

pub use charts::charts;

use crate::settings::{at_least, positive};
use crate::{FilterError, FilterMethod};

/// Which variance sizes the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    /// The prediction's, since the window is set round the prediction.
    Corrected,
    /// The filtered position's, which with the recommended β is the paper's
    /// `(6α - 5α²) / (8 - 8α + α²)`. It understates the error.
    Paper,
}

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

    /// The standard deviation that `formula` gives the prediction, over the measurement's.
    fn scatter(self, formula: Formula) -> f64 {
        match formula {
            Formula::Corrected => self.prediction_variance().sqrt(),
            Formula::Paper => self.position_variance().sqrt(),
        }
    }

    /// The largest `g·T² / σ` with which `g·T²/β + c·σ_pred <= L/2`, for `q = L / 2σ`.
    /// It is negative where the noise alone leaves the window.
    pub fn largest_manoeuvre(self, formula: Formula, q: f64, sigmas: f64) -> f64 {
        self.beta * (q - sigmas * self.scatter(formula))
    }

    /// The share of predictions that the object outruns, in a window that `formula` calls just large
    /// enough. The window's other edge adds to this where the lag is small.
    pub fn chance_outside(self, formula: Formula, sigmas: f64) -> f64 {
        let true_sigmas = sigmas * self.scatter(formula) / self.scatter(Formula::Corrected);
        libm::erfc(true_sigmas / std::f64::consts::SQRT_2) / 2.0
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
    /// The window by the corrected formula.
    #[serde(flatten)]
    pub window: WindowFit,
    /// The window by the paper's.
    pub paper: WindowFit,
}

/// What one [`Formula`] says of the window.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WindowFit {
    /// The side of the smallest window that holds the object.
    pub window_needed: f64,
    /// The share of predictions that the object really outruns in that window.
    pub chance_outside: f64,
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
    fn window_needed(&self, gains: Gains, formula: Formula) -> f64 {
        let scatter = self.sigmas * self.noise * gains.scatter(formula);
        2.0 * (gains.lag(self.acceleration, self.period) + scatter)
    }

    /// The α from 0.01 to 1, with its recommended β, that needs the smallest window.
    pub fn best_gains(&self) -> Result<Gains, FilterError> {
        self.check()?;
        let candidates = (10..1000).map(|step| Gains::recommended(f64::from(step) / 1000.0));
        let needed = |gains| self.window_needed(gains, Formula::Corrected);
        Ok(candidates.fold(Gains::recommended(1.0), |best, gains| {
            if needed(gains) < needed(best) { gains } else { best }
        }))
    }

    /// How `gains` do, in a window of side `window` if there is one.
    pub fn assess(&self, gains: Gains, window: Option<f64>) -> Result<Design, FilterError> {
        self.check()?;
        let window = window.map(|side| positive("window", side)).transpose()?;
        let prediction_sigma = self.noise * gains.prediction_variance().sqrt();
        Ok(Design {
            gains,
            position_variance: gains.position_variance(),
            velocity_variance: gains.velocity_variance(self.period),
            prediction_variance: gains.prediction_variance(),
            prediction_sigma,
            gate_sigma: prediction_sigma.hypot(self.noise),
            lag: gains.lag(self.acceleration, self.period),
            window: self.fit(gains, Formula::Corrected, window),
            paper: self.fit(gains, Formula::Paper, window),
        })
    }

    fn fit(&self, gains: Gains, formula: Formula, window: Option<f64>) -> WindowFit {
        let largest = |side: f64| {
            let manoeuvre =
                gains.largest_manoeuvre(formula, side / (2.0 * self.noise), self.sigmas);
            manoeuvre.max(0.0) * self.noise / (self.period * self.period)
        };
        let window_needed = self.window_needed(gains, formula);
        WindowFit {
            window_needed,
            chance_outside: gains.chance_outside(formula, self.sigmas),
            stays_in_window: window.map(|side| window_needed <= side),
            largest_acceleration: window.map(largest),
        }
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
            ("window needed", self.window.window_needed, ""),
        ];
        for (name, value, unit) in rows {
            writeln!(out, "{name:<20} {value:.4}{unit}")?;
        }
        let Self { window, paper, .. } = self;
        if let Some((stays, largest)) = window.stays_in_window.zip(window.largest_acceleration) {
            let verdict = if stays { "stays in" } else { "leaves" };
            writeln!(
                out,
                "The object {verdict} the window, which holds accelerations up to {largest:.4}."
            )?;
        }
        write!(out, "The paper's formula needs a window of {:.4}", paper.window_needed)?;
        if let Some(largest) = paper.largest_acceleration {
            write!(out, " and allows accelerations up to {largest:.4}")?;
        }
        let [theirs, ours] = [paper, window].map(|fit| percent(fit.chance_outside));
        write!(out, ".\nAt its limit {theirs} of predictions miss the window, against {ours}.")
    }
}
