//! The motion filters.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use wideberth_core::{Coord, PositionReport, Space};
use wideberth_track::design::{Conditions, Gains};
use wideberth_track::replay::{FilterStep, Replay};
use wideberth_track::{FilterMethod, FilterSettings, GateResult};

use crate::airspace::space;
use crate::arrays::{Matrix, matrix, rows};
use crate::error::{Error, Result, detached, guarded, to_json};

/// How the given gains, or else the best ones, do under these conditions, as JSON.
#[pyfunction]
pub fn design_filter(
    alpha: Option<f64>,
    beta: Option<f64>,
    conditions: [f64; 4],
    window: Option<f64>,
) -> Result<String> {
    guarded(|| {
        let [noise, period, acceleration, sigmas] = conditions;
        let conditions = Conditions { noise, period, acceleration, sigmas };
        let gains = match alpha {
            Some(alpha) => Gains::or_recommended(alpha, beta)?,
            None => conditions.best_gains()?,
        };
        to_json(&conditions.assess(gains, window)?)
    })
}

/// A method with its noise model.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Tuning(FilterSettings);

#[pymethods]
impl Tuning {
    #[new]
    fn new(
        method: &str,
        alpha: Option<f64>,
        beta: Option<f64>,
        noise: Option<f64>,
        manoeuvre: Option<f64>,
        gate: Option<f64>,
    ) -> Result<Self> {
        let method = FilterMethod::named(method, alpha, beta)?;
        let settings = FilterSettings::for_aircraft(method, noise, manoeuvre)?;
        Ok(Self(gate.map_or(Ok(settings.without_gate()), |gate| settings.with_gate(gate))?))
    }

    /// Filters rows of a time, a position as users type it and an altitude or NaN. A row of the
    /// result has the position and altitude, the velocity and climb, and σ; the position and
    /// altitude ahead, their σ and their 95% radius; and 1 for an outlier.
    fn replay<'py>(
        &self,
        py: Python<'py>,
        fixes: PyReadonlyArray2<'py, f64>,
        planar: bool,
        ahead_s: f64,
    ) -> Result<Matrix<'py, f64>> {
        let (space, fixes) = (space(planar), rows::<f64, 4>(&fixes)?);
        let fix = |(row, [time_s, first, second, alt_m]): (usize, [f64; 4])| {
            let (at, alt_m) = (space.typed(first, second), Some(alt_m).filter(|it| !it.is_nan()));
            let refusal = || Error::bad_input(format_args!("position {row} is out of range"));
            space.holds(at).then_some(PositionReport { time_s, at, alt_m }).ok_or_else(refusal)
        };
        let states = detached(py, || {
            let fixes = fixes.into_iter().enumerate().map(fix).collect::<Result<Vec<_>>>()?;
            let replay = Replay { space, settings: self.0, ahead_s, horizons_s: Vec::new() };
            Ok(replay.run(&fixes)?.steps.iter().map(|step| state(space, step)).collect())
        })?;
        Ok(matrix(py, states))
    }
}

fn state(space: Space, step: &FilterStep) -> [f64; 13] {
    let typed = |fix: PositionReport| {
        // Typing swaps the two numbers or leaves them, so it is its own inverse.
        let Coord { x, y } = space.typed(fix.at.x, fix.at.y);
        [x, y, fix.alt_m.unwrap_or(f64::NAN)]
    };
    let ([a, b, c], [d, e, f]) = (typed(step.now), typed(step.ahead));
    let (east, north, climb) = (step.velocity.x, step.velocity.y, step.climb.unwrap_or(f64::NAN));
    let outlier = f64::from(step.gating == GateResult::Outlier);
    let (sigma, radius) = (step.ahead_sigma_m, step.ahead_radius_m);
    [a, b, c, east, north, climb, step.sigma_m, d, e, f, sigma, radius, outlier]
}

/// The time, the position, the velocity and σ.
type EstimateTuple = (f64, Vec<f64>, Vec<f64>, Vec<f64>);

/// A filter in any number of dimensions.
trait AnyFilter: Send + Sync {
    fn take(&mut self, time: f64, position: &[f64]) -> Result<GateResult>;
    fn expect(&self, time: Option<f64>) -> EstimateTuple;
}

impl<const N: usize> AnyFilter for wideberth_track::Filter<N> {
    fn take(&mut self, time: f64, position: &[f64]) -> Result<GateResult> {
        let position = position.try_into().map_err(|_| {
            let given = position.len();
            Error::bad_input(format_args!("this filter's positions have {N} numbers, not {given}"))
        })?;
        Ok(self.update(time, position)?)
    }

    fn expect(&self, time: Option<f64>) -> EstimateTuple {
        let it = self.predict(time.unwrap_or(self.time()));
        (it.time, it.position.into(), it.velocity.into(), it.sigma.into())
    }
}

/// Follows one object, a measurement at a time.
#[pyclass(module = "wideberth._native")]
pub struct Filter(Box<dyn AnyFilter>);

#[pymethods]
impl Filter {
    #[new]
    fn new(tuning: &Tuning, time: f64, position: Vec<f64>) -> Result<Self> {
        guarded(|| {
            Ok(Self(match position[..] {
                [x] => Box::new(wideberth_track::Filter::new(tuning.0, time, [x])?),
                [x, y] => Box::new(wideberth_track::Filter::new(tuning.0, time, [x, y])?),
                [x, y, z] => Box::new(wideberth_track::Filter::new(tuning.0, time, [x, y, z])?),
                _ => return Err(Error::bad_input("a position has 1, 2 or 3 numbers")),
            }))
        })
    }

    /// Whether the measurement was believed.
    fn update(&mut self, time: f64, position: Vec<f64>) -> Result<bool> {
        guarded(|| Ok(self.0.take(time, &position)? != GateResult::Outlier))
    }

    fn predict(&self, time: Option<f64>) -> Result<EstimateTuple> {
        if time.is_some_and(|time| !time.is_finite()) {
            return Err(Error::bad_input("the time must be a finite number"));
        }
        guarded(|| Ok(self.0.expect(time)))
    }
}
