//! What a filter is told about its sensor and its object, checked once.

use wideberth_core::one_line;

use crate::design::Gains;

/// Why a filter refused its settings or a measurement.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FilterError {
    /// α-β gains outside the stable triangle.
    #[error("alpha {alpha} and beta {beta} are unstable: they need α > 0, β > 0 and 2α + β < 4")]
    Unstable {
        /// The position gain.
        alpha: f64,
        /// The velocity gain.
        beta: f64,
    },
    /// A smoothing gain outside the stable range.
    #[error("alpha {0} is unstable: exponential smoothing needs 0 < α < 2")]
    UnstableSmoothing(f64),
    /// A setting outside its range.
    #[error("the {name} must lie between {least:e} and {most:e}, not {value}")]
    OutOfRange {
        /// The setting.
        name: &'static str,
        /// What was given.
        value: f64,
        /// The smallest value allowed.
        least: f64,
        /// The largest value allowed.
        most: f64,
    },
    /// An unknown name, or gains that the named filter does not take.
    #[error(
"there is no filter `{}` with those gains\nhint: `adaptive` and `kalman` take none, \
         `smoothing` takes alpha, and `alpha-beta` alpha and perhaps beta",
one_line(.0)
)]
    NoSuchMethod(String),
    /// A measurement that is no later than the one before.
    #[error("a measurement at {time} s cannot follow one at {last} s: times must rise")]
    OutOfOrder {
        /// The measurement's time.
        time: f64,
        /// The time of the one before.
        last: f64,
    },
    /// A measurement that holds NaN or an infinity.
    #[error("a measurement's time and position must be finite numbers")]
    NotFinite,
}

/// `value`, if it lies between `least` and a size at which its powers still fit in `f64`.
pub(crate) fn at_least(least: f64, name: &'static str, value: f64) -> Result<f64, FilterError> {
    let most = 1e9;
    let within = (least..=most).contains(&value);
    within.then_some(value).ok_or(FilterError::OutOfRange { name, value, least, most })
}

/// `value`, if it is usefully above zero.
pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, FilterError> {
    at_least(1e-9, name, value)
}

/// How a filter weighs a measurement against its prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FilterMethod {
    /// Exponential smoothing of the position. It has no velocity, so it lags anything that moves.
    Smoothing {
        /// The share of the innovation that moves the position.
        alpha: f64,
    },
    /// Constant gains on position and velocity.
    AlphaBeta {
        /// The share of the innovation that moves the position.
        alpha: f64,
        /// The share of the innovation per period that moves the velocity.
        beta: f64,
    },
    /// The Kalman filter for constant velocity under white acceleration.
    Kalman,
    /// Many α-β filters, some of which follow turns, weighted by how well each has predicted
    /// lately. It also learns the size of its errors, so it needs no tuning. It costs far
    /// more than a Kalman step.
    Adaptive,
}

impl FilterMethod {
    /// The position gain of the constant-gain filters, where the user gives none.
    pub const ALPHA: f64 = 0.5;

    /// The method that users call `name`, with the gains that they gave.
    pub fn named(name: &str, alpha: Option<f64>, beta: Option<f64>) -> Result<Self, FilterError> {
        match (name, alpha, beta) {
            ("adaptive", None, None) => Ok(Self::Adaptive),
            ("kalman", None, None) => Ok(Self::Kalman),
            ("smoothing", Some(alpha), None) => Ok(Self::Smoothing { alpha }),
            ("alpha-beta", Some(alpha), _) => Ok(Gains::or_recommended(alpha, beta)?.method()),
            _ => Err(FilterError::NoSuchMethod(name.into())),
        }
    }

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Smoothing { .. } => "smoothing",
            Self::AlphaBeta { .. } => "alpha-beta",
            Self::Kalman => "kalman",
            Self::Adaptive => "adaptive",
        }
    }

    /// Refuses gains with which errors grow without bound.
    pub(crate) fn check(self) -> Result<Self, FilterError> {
        match self {
            Self::Smoothing { alpha } if !(alpha > 0.0 && alpha < 2.0) => {
                Err(FilterError::UnstableSmoothing(alpha))
            }
            Self::AlphaBeta { alpha, beta }
                if !(alpha > 0.0 && beta > 0.0 && 2.0 * alpha + beta < 4.0) =>
            {
                Err(FilterError::Unstable { alpha, beta })
            }
            _ => Ok(self),
        }
    }
}

/// A method with its noise model. Lengths are in any one unit, and times in any other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FilterSettings {
    pub(crate) method: FilterMethod,
    pub(crate) noise: f64,
    pub(crate) manoeuvre: f64,
    pub(crate) speed: f64,
    pub(crate) gate: f64,
    /// Whether the noise model is the user's word, and not a guess.
    pub(crate) is_stated: bool,
}

impl FilterSettings {
    /// The default gate, in standard deviations.
    pub const GATE: f64 = 5.0;

    /// `noise` is a measurement's standard deviation on each axis (0 for exact reports).
    /// `manoeuvre` is the standard deviation of the change in velocity over one second.
    pub fn new(method: FilterMethod, noise: f64, manoeuvre: f64) -> Result<Self, FilterError> {
        Ok(Self {
            method: method.check()?,
            noise: at_least(0.0, "noise", noise)?,
            manoeuvre: positive("manoeuvre", manoeuvre)?,
            speed: 100.0,
            gate: Self::GATE,
            is_stated: true,
        })
    }

    /// Settings for aircraft, in metres and seconds. What is not given is guessed: 10 m of noise,
    /// and a manoeuvre of 4 m/s.
    pub fn for_aircraft(
        method: FilterMethod,
        noise: Option<f64>,
        manoeuvre: Option<f64>,
    ) -> Result<Self, FilterError> {
        let settings = Self::new(method, noise.unwrap_or(10.0), manoeuvre.unwrap_or(4.0))?;
        Ok(Self { is_stated: noise.or(manoeuvre).is_some(), ..settings })
    }

    /// Sets how fast a new object may be moving, as a standard deviation (default 100).
    pub fn with_speed(self, speed: f64) -> Result<Self, FilterError> {
        Ok(Self { speed: positive("speed", speed)?, ..self })
    }

    /// Sets how many standard deviations from the prediction a measurement is still believed.
    pub fn with_gate(self, gate: f64) -> Result<Self, FilterError> {
        Ok(Self { gate: positive("gate", gate)?, ..self })
    }

    /// Believes every measurement.
    pub fn without_gate(self) -> Self {
        Self { gate: f64::INFINITY, ..self }
    }
}
