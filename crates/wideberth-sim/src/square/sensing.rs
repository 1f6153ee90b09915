//! The sensor in the square. Its errors follow from the scene and the step, so that every method
//! loses the same steps, however often it looks.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::Point;

use super::scene::scene_key;
use super::{CircleScene, SceneOptions};
use crate::{Circle, Observation, RAYS, SCAN_RANGE};

/// A reported velocity is as wrong as a position is over this time.
const VELOCITY_BASE_S: f64 = 0.2;

/// The world at the last step that was not lost. The first never is.
#[derive(Clone, Debug)]
pub(super) struct SquareSensor {
    options: SceneOptions,
    key: u64,
    step: u32,
    position: Point,
    circles: Vec<Circle>,
}

#[derive(Clone, Copy)]
enum SensorError {
    Loss,
    Range,
    Report,
}

impl SquareSensor {
    pub fn new(scene: &CircleScene) -> Self {
        let CircleScene { options, key, start, .. } = *scene;
        Self { options, key, step: 0, position: start, circles: scene.circles.clone() }
    }

    /// Takes in the world at `step`, unless that step is lost.
    pub fn listen(&mut self, step: u32, position: Point, circles: &[Circle]) {
        if self.rng(step, SensorError::Loss).random::<f64>() >= self.options.dropout {
            (self.step, self.position) = (step, position);
            self.circles.copy_from_slice(circles);
        }
    }

    /// The latest scan, which faced `goal`.
    pub fn scan(&self, goal: Point) -> [f32; RAYS] {
        let to_wall = |at: f64, along: f64| if along > 0.0 { 1.0 - at } else { at } / along.abs();
        let wall =
            |ray: Point| to_wall(self.position.x, ray.x).min(to_wall(self.position.y, ray.y));
        let mut scan = Observation::sense(self.position, goal, &self.circles, wall).scan;
        if self.options.noise > 0.0 {
            let mut rng = self.rng(self.step, SensorError::Range);
            let sigma = (self.options.noise / SCAN_RANGE) as f32;
            for range in scan.iter_mut().filter(|range| **range < 1.0) {
                *range = (*range + sigma * rng.sample::<f32, _>(StandardNormal)).clamp(0.0, 1.0);
            }
        }
        scan
    }

    /// The report of each circle at `step`, if there is one.
    pub fn sightings(&self, step: u32) -> Vec<Option<Circle>> {
        let mut rng = self.rng(step, SensorError::Report);
        let mut error = || {
            Point::new(rng.sample(StandardNormal), rng.sample(StandardNormal)) * self.options.noise
        };
        let report = |circle: &Circle| {
            let mut report = Circle { at: circle.at + error(), ..*circle };
            if circle.velocity != Point::default() {
                report.velocity = circle.velocity + error() / VELOCITY_BASE_S;
            }
            let is_hidden = self.options.occlusion && self.is_hidden(circle);
            (step == self.step && !is_hidden).then_some(report)
        };
        self.circles.iter().map(report).collect()
    }

    /// Whether other circles cut the lines of sight to the middle and to both sides of `circle`.
    fn is_hidden(&self, circle: &Circle) -> bool {
        let along = (circle.at - self.position).unit() * circle.radius;
        [-along, along.left(), -along.left()].into_iter().all(|offset| {
            self.circles.iter().filter(|other| *other != circle).any(|other| {
                let nearest = other.at.nearest_on(self.position, circle.at + offset);
                (nearest - other.at).length_squared() < other.radius * other.radius
            })
        })
    }

    fn rng(&self, step: u32, error: SensorError) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(scene_key(self.key, u64::from(step) << 2 | error as u64))
    }
}
