//! One object's filter (Kalman, α-β, smoothing or multiple-model), with a Mahalanobis gate.

#[cfg(test)]
mod tests;

use nalgebra::Vector2;

use crate::adaptive::Adaptive;
use crate::axis::AxisState;
use crate::{FilterError, FilterMethod, FilterSettings};

/// Where an object is expected at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate<const N: usize> {
    /// The time that this describes.
    pub time: f64,
    /// The position.
    pub position: [f64; N],
    /// The velocity.
    pub velocity: [f64; N],
    /// The position's standard deviation on each axis.
    pub sigma: [f64; N],
}

/// What a filter made of a measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GateResult {
    /// It lay within the gate, and was used.
    Accepted,
    /// It lay outside the gate. The estimate ignores it unless later measurements bear it out.
    Outlier,
    /// It bore out the outliers before it: the object did swerve or jump, and the filter follows.
    Rejoined,
}

/// Follows one object in `N` dimensions. A missed measurement is simply not passed in.
#[derive(Clone, Debug)]
pub struct Filter<const N: usize> {
    settings: FilterSettings,
    belief: Belief<N>,
    pending: Option<PendingOutlier<N>>,
    adaptive: Option<Box<Adaptive>>,
}

#[derive(Clone, Copy, Debug)]
struct Belief<const N: usize> {
    time: f64,
    axes: [AxisState; N],
    has_velocity: bool,
}

/// What would be believed if the latest outliers were true.
#[derive(Clone, Copy, Debug)]
struct PendingOutlier<const N: usize> {
    rival: Belief<N>,
    outlier: [f64; N],
    repeated: bool,
}

impl<const N: usize> Filter<N> {
    /// Starts from a first measurement, with the velocity unknown.
    pub fn new(
        settings: FilterSettings,
        time: f64,
        position: [f64; N],
    ) -> Result<Self, FilterError> {
        check_finite(time, &position)?;
        let adaptive = (settings.method == FilterMethod::Adaptive)
            .then(|| Box::new(Adaptive::new(time, &position)));
        let belief = Belief::new(&settings, time, position);
        Ok(Self { settings, belief, pending: None, adaptive })
    }

    /// The time of the latest measurement that was used.
    pub fn time(&self) -> f64 {
        self.belief.time
    }

    /// The estimate at `time`, or at [`Filter::time`] if that is later.
    pub fn predict(&self, time: f64) -> Estimate<N> {
        let Belief { time, axes, .. } = self.belief.at(&self.settings, time.max(self.belief.time));
        let mut estimate = Estimate {
            time,
            position: axes.map(|axis| axis.state.x),
            velocity: axes.map(|axis| axis.state.y),
            sigma: axes.map(|axis| axis.covariance.m11.max(0.0).sqrt()),
        };
        if let Some(adaptive) = &self.adaptive {
            adaptive.improve(&mut estimate);
        }
        estimate
    }

    /// The position's standard deviation at `time` by the settings alone, whatever has been learnt.
    pub(crate) fn model_sigma(&self, time: f64) -> f64 {
        let belief = self.belief.at(&self.settings, time.max(self.belief.time));
        belief.axes[0].covariance.m11.max(0.0).sqrt()
    }

    /// Takes a measurement, which must be later than the one before. An error changes nothing.
    pub fn update(&mut self, time: f64, position: [f64; N]) -> Result<GateResult, FilterError> {
        check_finite(time, &position)?;
        let last = self.pending.as_ref().map_or(self.belief.time, |pending| pending.rival.time);
        if time <= last {
            return Err(FilterError::OutOfOrder { time, last });
        }
        let (believed, nis) = self.belief.updated(&self.settings, time, position);
        let mut gate = self.settings.gate * self.settings.gate;
        if let Some(adaptive) = &mut self.adaptive
            && self.belief.has_velocity
        {
            gate = adaptive.widen(gate, nis / N as f64);
        }
        match self.pending.take() {
            None if nis <= gate => Ok(self.accept(believed, &position)),
            None => {
                self.pending =
                    Some(PendingOutlier { rival: believed, outlier: position, repeated: false });
                Ok(GateResult::Outlier)
            }
            Some(pending) => Ok(self.settle(&pending, (believed, nis), position, gate)),
        }
    }

    #[inline]
    fn accept(&mut self, belief: Belief<N>, position: &[f64; N]) -> GateResult {
        self.belief = belief;
        if let Some(adaptive) = &mut self.adaptive {
            adaptive.update(belief.time, position);
        }
        GateResult::Accepted
    }

    /// Decides, by the measurement after an outlier, whether that outlier was true.
    #[cold]
    fn settle(
        &mut self,
        pending: &PendingOutlier<N>,
        (believed, nis): (Belief<N>, f64),
        position: [f64; N],
        gate: f64,
    ) -> GateResult {
        let (settings, time, last) = (&self.settings, believed.time, pending.rival.time);
        let (mut rival, rival_nis) = pending.rival.updated(settings, time, position);
        if nis <= gate.min(rival_nis) {
            return self.accept(believed, &position);
        }
        if rival_nis > gate {
            // Neither hypothesis fits: start afresh from the last two measurements, at first on
            // trial.
            rival =
                Belief::new(settings, last, pending.outlier).updated(settings, time, position).0;
            if !pending.repeated {
                self.pending = Some(PendingOutlier { rival, outlier: position, repeated: true });
                return GateResult::Outlier;
            }
        }
        match &mut self.adaptive {
            Some(adaptive) if pending.repeated => adaptive.restart(last, &pending.outlier),
            Some(adaptive) => adaptive.update(last, &pending.outlier),
            None => {}
        }
        self.accept(rival, &position);
        GateResult::Rejoined
    }
}

impl<const N: usize> Belief<N> {
    fn new(settings: &FilterSettings, time: f64, position: [f64; N]) -> Self {
        let axes = position.map(|at| AxisState::new(at, settings.noise, settings.speed));
        Self { time, axes, has_velocity: false }
    }

    #[inline]
    fn at(&self, settings: &FilterSettings, time: f64) -> Self {
        let density = settings.manoeuvre * settings.manoeuvre;
        Self { time, axes: self.axes.map(|axis| axis.after(time - self.time, density)), ..*self }
    }

    /// The belief after a measurement, and its normalised innovation squared (NIS).
    #[inline]
    fn updated(&self, settings: &FilterSettings, time: f64, position: [f64; N]) -> (Self, f64) {
        let variance = settings.noise * settings.noise;
        let mut next = Self { has_velocity: true, ..self.at(settings, time) };
        let mut nis = 0.0;
        for (axis, measured) in next.axes.iter_mut().zip(position) {
            nis += (measured - axis.state.x).powi(2) / axis.innovation_variance(variance);
            let gain = match settings.method {
                FilterMethod::Smoothing { alpha } => Vector2::new(alpha, 0.0),
                FilterMethod::AlphaBeta { alpha, beta } if self.has_velocity => {
                    Vector2::new(alpha, beta / (time - self.time))
                }
                // Constant gains would take many steps to learn the first velocity.
                FilterMethod::AlphaBeta { .. } | FilterMethod::Kalman | FilterMethod::Adaptive => {
                    axis.kalman_gain(variance)
                }
            };
            axis.correct(measured, gain, variance);
        }
        (next, nis)
    }
}

pub(crate) fn check_finite(time: f64, position: &[f64]) -> Result<(), FilterError> {
    let finite = time.is_finite() && position.iter().all(|part| part.is_finite());
    finite.then_some(()).ok_or(FilterError::NotFinite)
}
