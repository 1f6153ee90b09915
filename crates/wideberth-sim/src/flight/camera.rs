//! A panning camera with a range sensor. It works from geometry and renders no frames.

use nalgebra::Vector3;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::Point;

const VIEW_DEG: f64 = 200.0;
const PAN_DEG_PER_S: f64 = 120.0;

/// The standard deviation of a bearing or an elevation, and of a range as a share of it.
const ANGLE_NOISE: f64 = 0.2f64.to_radians();
const RANGE_NOISE: f64 = 0.005;

/// The chance that it misses an obstacle in view.
const MISS_CHANCE: f64 = 0.05;

/// East, north and up from the camera.
type Ray = Vector3<f64>;

/// The largest standard deviation, along any axis, of a detection at `distance_m`.
pub(super) fn noise_at(distance_m: f64) -> f64 {
    distance_m * RANGE_NOISE.max(ANGLE_NOISE)
}

pub(super) struct RangeCamera {
    range_m: f64,
    /// The radius of the body with which an obstacle hides what lies behind it.
    body_m: f64,
    rng: Xoshiro256PlusPlus,
    /// The time of the last scan and the camera's bearing then, anticlockwise from east.
    last: Option<(f64, f64)>,
}

impl RangeCamera {
    pub fn new(range_m: f64, body_m: f64, seed: u64) -> Self {
        Self { range_m, body_m, rng: Xoshiro256PlusPlus::seed_from_u64(seed), last: None }
    }

    /// Pans toward `heading`, and returns noisy rays to the obstacles that it sees, in no order.
    pub fn detect(&mut self, time_s: f64, heading: Point, obstacles: Vec<Ray>) -> Vec<Ray> {
        let mut seen = Vec::new();
        for ray in self.visible(time_s, heading, obstacles) {
            if !self.rng.random_bool(MISS_CHANCE) {
                seen.push(self.measure(&ray));
            }
        }
        seen.shuffle(&mut self.rng);
        seen
    }

    /// Those of `rays` that are in range, in view and not hidden. A zero heading holds still.
    fn visible(&mut self, time_s: f64, heading: Point, mut rays: Vec<Ray>) -> Vec<Ray> {
        let bearing = |x: f64, y: f64| y.atan2(x).to_degrees();
        let turn = |from: f64, to: f64| (to - from + 180.0).rem_euclid(360.0) - 180.0;
        let wanted = bearing(heading.x, heading.y);
        let pan = self.last.map_or(wanted, |(then, pan)| {
            let most = if heading.length() > 0.0 { PAN_DEG_PER_S * (time_s - then) } else { 0.0 };
            pan + turn(pan, wanted).clamp(-most, most)
        });
        self.last = Some((time_s, pan));
        rays.retain(|ray| ray.norm() <= self.range_m);
        let is_visible = |ray: &&Ray| {
            turn(pan, bearing(ray.x, ray.y)).abs() <= VIEW_DEG / 2.0
                && !rays.iter().any(|other| self.hides(other, ray))
        };
        rays.iter().filter(is_visible).copied().collect()
    }

    fn hides(&self, body: &Ray, ray: &Ray) -> bool {
        let share = body.dot(ray) / ray.norm_squared();
        body != ray && share > 0.0 && share < 1.0 && (body - ray * share).norm() < self.body_m
    }

    fn measure(&mut self, ray: &Ray) -> Ray {
        let mut noise = |sigma: f64| sigma * self.rng.sample::<f64, _>(StandardNormal);
        let bearing = ray.y.atan2(ray.x) + noise(ANGLE_NOISE);
        let elevation = ray.z.atan2(ray.xy().norm()) + noise(ANGLE_NOISE);
        let range = ray.norm() * (1.0 + noise(RANGE_NOISE));
        let level = Point::from_angle(bearing) * elevation.cos();
        Ray::new(level.x, level.y, elevation.sin()) * range
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EAST: Point = Point::new(1.0, 0.0);

    #[test]
    fn sees_only_what_is_in_range_in_view_and_not_hidden() {
        let mut camera = RangeCamera::new(100.0, 1.0, 0);
        let positions = [(10.0, 0.0), (20.0, 0.5), (90.0, 90.0), (-30.0, 0.0)];
        let rays = positions.map(|(x, y)| Ray::new(x, y, 0.0));
        assert_eq!(camera.visible(0.0, EAST, rays.into()), [rays[0]]);
        assert_eq!(camera.visible(0.1, -EAST, rays.into()), [rays[0]], "it has not turned far yet");
        assert_eq!(camera.visible(2.0, -EAST, rays.into()), [rays[3]]);
    }

    #[test]
    fn noise_and_misses_are_as_set() {
        let (mut camera, truth) = (RangeCamera::new(2000.0, 1.0, 0), Ray::new(1000.0, 0.0, 0.0));
        let seen: Vec<_> =
            (0..20_000).flat_map(|_| camera.detect(0.0, EAST, vec![truth])).collect();
        let squares: Ray = seen.iter().map(|ray| (ray - truth).map(|error| error * error)).sum();
        let spread = (squares / seen.len() as f64).map(f64::sqrt);
        assert!(seen.len().abs_diff(19_000) < 120);
        assert!((spread - Ray::new(noise_at(1000.0), 3.49, 3.49)).amax() < 0.1);
    }
}
