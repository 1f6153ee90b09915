//! The Kalman filter (1960) for constant velocity along one axis. Axes are independent, so a filter
//! is N of these.

use nalgebra::{Matrix2, RowVector2, Vector2};

/// The state `x = (position, velocity)` and its covariance `P`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AxisState {
    pub state: Vector2<f64>,
    pub covariance: Matrix2<f64>,
}

impl AxisState {
    /// At rest at `position`, with these standard deviations.
    pub fn new(position: f64, noise: f64, speed: f64) -> Self {
        Self {
            state: Vector2::new(position, 0.0),
            covariance: Matrix2::new(noise * noise, 0.0, 0.0, speed * speed),
        }
    }

    /// `x = F·x`, `P = F·P·Fᵀ + Q`, for white acceleration of spectral `density`. With this `Q`,
    /// two short steps equal one long one, so uneven periods and misses need no special case.
    #[inline]
    pub fn after(&self, period: f64, density: f64) -> Self {
        let transition = Matrix2::new(1.0, period, 0.0, 1.0);
        let cross = period * period / 2.0;
        let drift = Matrix2::new(period * period * period / 3.0, cross, cross, period) * density;
        Self {
            state: transition * self.state,
            covariance: transition * self.covariance * transition.transpose() + drift,
        }
    }

    /// `S = H·P·Hᵀ + R`.
    #[inline]
    pub fn innovation_variance(&self, noise_variance: f64) -> f64 {
        (self.covariance.m11 + noise_variance).max(f64::MIN_POSITIVE)
    }

    /// `K = P·Hᵀ / S`.
    #[inline]
    pub fn kalman_gain(&self, noise_variance: f64) -> Vector2<f64> {
        self.covariance.column(0) / self.innovation_variance(noise_variance)
    }

    /// `x = x + K·(z - H·x)`, `P = (I - K·H)·P·(I - K·H)ᵀ + K·R·Kᵀ`. This, the Joseph form, holds
    /// for any gain, so the constant-gain filters get their true uncertainty from it too.
    #[inline]
    pub fn correct(&mut self, measured: f64, gain: Vector2<f64>, noise_variance: f64) {
        let kept = Matrix2::identity() - gain * RowVector2::new(1.0, 0.0);
        self.state += gain * (measured - self.state.x);
        self.covariance =
            kept * self.covariance * kept.transpose() + gain * gain.transpose() * noise_variance;
    }
}
