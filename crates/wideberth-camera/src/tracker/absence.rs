//! The evidence for taking a match as a missing object: a ratio test against chance matches (after
//! Lowe 2004), and confirmation over consecutive frames.

use wideberth_core::Point;

use super::search::{Candidate, Search};

/// The share of the best chance match that is remembered from one frame to the next.
const RETENTION: f64 = 0.995;
/// A match is in no doubt once it has this many times the credit of the best chance match.
const CLEAR_LEAD: f64 = 1.25;
/// The contrast in the frame difference from which a match moves against the background.
const MOVING: f32 = 0.04;
/// The merit from which a match counts toward a streak.
const PLAUSIBLE: f64 = 0.3;
/// What each frame of a streak adds to the merit, as a share of it.
const STREAK_GAIN: f64 = 0.15;
const LONGEST_STREAK: u32 = 3;

/// What has been found since the object was last seen.
#[derive(Default)]
pub(super) struct Absence {
    pub misses: u32,
    /// The best match of the frame before, against the background.
    lead: Option<Point>,
    /// For how many frames the best match has been one plausible, moving thing.
    streak: u32,
    /// The most credit that has lately gone to something that cannot be the object.
    chance: f64,
}

impl Absence {
    /// Where the best match of the frame before would now be.
    pub fn lead(&self, search: &Search) -> Option<Point> {
        self.lead.map(|at| at + search.drift)
    }

    /// Takes this frame's best match, and returns the factor on its merit. A streak counts only
    /// as far as the scene has `sameness`.
    pub fn weigh(&mut self, search: &Search, candidate: &Candidate, sameness: f64) -> f64 {
        let found = candidate.detection.found;
        let goes_on =
            self.lead(search).is_some_and(|at| at.distance(found.centre) < 0.7 * found.side());
        let counts =
            goes_on && candidate.detection.movement > MOVING && candidate.merit > PLAUSIBLE;
        self.streak = if counts { (self.streak + 1).min(LONGEST_STREAK) } else { 0 };
        self.lead = Some(found.centre - search.drift);
        self.chance = (self.chance * RETENTION).max(candidate.runner_up);

        // Chance matches matter as far as neither the prediction nor a streak singles this one out.
        let vagueness = found.centre.distance(search.expected.centre) + search.sigma;
        let squared = (vagueness / (3.0 * found.side())).powi(2);
        let distinctness =
            (candidate.credit / (CLEAR_LEAD * self.chance).max(1e-6)).clamp(0.0, 1.0);
        let streak = f64::from(self.streak) * sameness;
        let unconfirmed = 1.0 - streak / f64::from(LONGEST_STREAK);
        let doubt = unconfirmed * (1.0 - distinctness.powi(2)) * squared / (1.0 + squared);
        (1.0 - doubt) * (1.0 + STREAK_GAIN * streak)
    }
}
