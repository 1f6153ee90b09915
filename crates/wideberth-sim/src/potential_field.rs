//! The artificial potential field (Khatib, 1986): the baseline that a method has to beat.

use rayon::prelude::*;
use serde::Serialize;
use wideberth_core::Point;

use crate::square::{Ending, Environment, SceneOptions};
use crate::{Action, Observation, Policy, RAY_DIRECTIONS, RAYS, SCAN_RANGE};

/// The search tries each of these with each, on this many training scenes.
const REACHES: [f64; 2] = [0.2, SCAN_RANGE];
const GAINS: [f64; 6] = [0.6, 1.0, 1.5, 2.0, 3.0, 5.0];
const DAMPINGS: [f64; 5] = [0.0, 0.4, 0.8, 1.1, 1.5];
const TUNING_SCENES: u64 = 200;

/// At a gain of 1, an obstacle that fills an eighth of the scan at this range balances the goal.
const BALANCE: f64 = 0.04;

/// Flies at full speed along the pull of the goal plus a push from each ray that meets something.
/// It sees the policies' scan, and knows no velocities.
///
/// ```
/// # use wideberth_sim::{PotentialField, square::SceneOptions};
/// assert!(PotentialField::default().arrivals(SceneOptions::STANDARD, 100) >= 95);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PotentialField {
    /// Nothing pushes from farther than this.
    pub reach: f64,
    /// The strength of the push.
    pub gain: f64,
    /// The weight of a drag against the drone's own motion, which stops it from swinging.
    pub damping: f64,
}

/// The best in the standard scenes.
impl Default for PotentialField {
    fn default() -> Self {
        Self { reach: SCAN_RANGE, gain: 1.0, damping: 0.0 }
    }
}

impl PotentialField {
    /// The settings that arrive most often in training scenes of this kind.
    pub fn tuned(options: SceneOptions) -> Self {
        let with_reach =
            |reach| GAINS.map(|gain| DAMPINGS.map(|damping| Self { reach, gain, damping }));
        let candidates = REACHES.map(with_reach);
        let candidates = candidates.as_flattened().as_flattened().par_iter().copied();
        candidates.max_by_key(|it| it.arrivals(options, TUNING_SCENES)).unwrap_or_default()
    }

    /// In how many of the first `scenes` training scenes it arrives.
    pub fn arrivals(mut self, options: SceneOptions, scenes: u64) -> usize {
        let arrives = |&index: &u64| {
            let mut environment = Environment::new(options.training(0, index));
            environment.fly(|state| self.act(&state.observe())) == Ending::Arrived
        };
        (0..scenes).filter(arrives).count()
    }
}

impl Policy for PotentialField {
    fn reset(&mut self) {}

    fn act(&mut self, observation: &Observation) -> Action {
        // What lies beyond the goal must not keep the drone from it.
        let reach = self.reach.min(observation.goal_distance.into());
        let nearness = |range: f64| 1.0 / range.max(1e-3) - 1.0 / reach;
        let unit = 1.0 / BALANCE - 1.0 / self.reach;
        let ahead = Point::new(1.0, 0.0);
        let mut force = ahead - observation.moved.share(ahead) * self.damping;
        for (&share, &ray) in observation.scan.iter().zip(&*RAY_DIRECTIONS) {
            let push = nearness(f64::from(share) * SCAN_RANGE).max(0.0) / unit;
            force = force - ray * (self.gain * push * 8.0 / RAYS as f64);
        }
        Action::from_share(force.unit(), ahead)
    }
}
