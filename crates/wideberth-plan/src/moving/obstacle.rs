//! Predicted traffic, and the hazards that it makes.

use wideberth_core::Point;

use super::Hazard;

/// An obstacle predicted to hold its velocity, with the uncertainty about that prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MovingObstacle {
    /// Where it is now.
    pub at: Point,
    /// Its velocity.
    pub velocity: Point,
    /// The distance to keep from it.
    pub separation: f64,
    /// How far from `at` it may really be.
    pub spread: f64,
    /// How fast that uncertainty grows.
    pub growth: f64,
    /// For how long the uncertainty is let grow. Later errors are left to later plans.
    pub growth_time: f64,
    /// When it begins to matter: later than 0 for an aircraft still at another altitude.
    pub from: f64,
    /// When it stops mattering, or the prediction ends. This must be finite.
    pub until: f64,
}

impl MovingObstacle {
    /// An obstacle that stands at `at` until `until`, with an uncertainty that does not grow.
    pub fn standing(at: Point, separation: f64, spread: f64, until: f64) -> Self {
        let velocity = Point::default();
        Self { at, velocity, separation, spread, growth: 0.0, growth_time: until, from: 0.0, until }
    }

    /// How far from its predicted place it may be at `time`.
    pub fn uncertainty(&self, time: f64) -> f64 {
        self.spread + self.growth * time.min(self.growth_time)
    }

    /// Whether a vehicle that leaves `position` at `speed` could meet it, uncertainty included.
    pub fn is_within_reach(&self, position: Point, speed: f64) -> bool {
        let nearest = position.nearest_on(self.at, self.at + self.velocity * self.until);
        nearest.distance(position)
            < speed * self.until + self.separation + self.uncertainty(self.until)
    }

    /// The discs to keep out of when the share `inflation` of the uncertainty widens the separation.
    ///
    /// A vehicle that is already within the widening has not lost separation, so the first disc
    /// then starts just short of `position` and grows faster.
    pub fn hazards(&self, inflation: f64, position: Point) -> impl Iterator<Item = Hazard> {
        let spare = (position.distance(self.at) - self.separation).max(0.0);
        let first = (inflation * self.spread).min(0.9 * spare);
        let last = inflation * self.uncertainty(self.growth_time);
        let growing = Hazard {
            at: self.at,
            velocity: self.velocity,
            radius: self.separation + first,
            growth: (last - first) / self.growth_time,
            from: self.from,
            until: self.until.min(self.growth_time),
        };
        let steady = Hazard {
            radius: self.separation + last,
            growth: 0.0,
            from: self.from.max(self.growth_time),
            until: self.until,
            ..growing
        };
        [growing, steady].into_iter().filter(|hazard| hazard.from < hazard.until)
    }
}
