//! Paths with times.

use wideberth_core::Point;

use super::Hazard;

/// A position at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimedPoint {
    /// Seconds.
    pub time: f64,
    /// The position.
    pub at: Point,
}

/// At least one point, in order of time, joined by straight legs at steady speed.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory(Vec<TimedPoint>);

impl Trajectory {
    /// The trajectory that so far only starts, at time 0.
    pub fn starting_at(at: Point) -> Self {
        Self(vec![TimedPoint { time: 0.0, at }])
    }

    /// From `start` through `corners` at `speed`.
    pub fn through(start: Point, corners: &[Point], speed: f64) -> Self {
        let mut trajectory = Self::starting_at(start);
        trajectory.fly_on(corners, speed);
        trajectory
    }

    /// From `start` at `velocity` for `seconds`.
    pub fn holding(start: Point, velocity: Point, seconds: f64) -> Self {
        let mut trajectory = Self::starting_at(start);
        trajectory.push(seconds, start + velocity * seconds);
        trajectory
    }

    /// Adds a leg that ends at `at`, unless `time` is no later than the end so far.
    pub fn push(&mut self, time: f64, at: Point) {
        if time > self.end().time {
            self.0.push(TimedPoint { time, at });
        }
    }

    /// Adds legs through `corners` at `speed`.
    pub fn fly_on(&mut self, corners: &[Point], speed: f64) {
        for &corner in corners {
            let end = self.end();
            self.push(end.time + end.at.distance(corner) / speed, corner);
        }
    }

    /// The points.
    pub fn points(&self) -> &[TimedPoint] {
        &self.0
    }

    /// Their positions.
    pub fn corners(&self) -> impl Iterator<Item = Point> {
        self.0.iter().map(|point| point.at)
    }

    /// The last point.
    pub fn end(&self) -> TimedPoint {
        self.0[self.0.len() - 1]
    }

    /// The position at `time`; the nearer end outside the trajectory's times.
    pub fn at(&self, time: f64) -> Point {
        let next = self.0.partition_point(|point| point.time <= time);
        match (next.checked_sub(1).map(|last| self.0[last]), self.0.get(next)) {
            (Some(a), Some(b)) => a.at.lerp(b.at, (time - a.time) / (b.time - a.time)),
            (Some(last), None) => last.at,
            (None, _) => self.0[0].at,
        }
    }

    /// Whether any leg enters one of `hazards`.
    pub fn meets(&self, hazards: &[Hazard]) -> bool {
        self.0.array_windows().any(|[a, b]| {
            let duration = b.time - a.time;
            let velocity = (b.at - a.at) / duration;
            hazards.iter().any(|hazard| hazard.meets(a.at, velocity, a.time, duration))
        })
    }

    /// The mean velocity over the first `seconds`.
    pub fn opening_velocity(&self, seconds: f64) -> Point {
        (self.at(seconds) - self.0[0].at) / seconds
    }
}
