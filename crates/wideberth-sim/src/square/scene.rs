//! Seeded scenes.

use std::f64::consts::TAU;
use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use wideberth_core::Point;

use super::{SPEED, SceneOptions};
use crate::Circle;

const STATIC_CIRCLES: usize = 5;
const STATIC_RADIUS: Range<f64> = 0.04..0.08;
const MOVING_RADIUS: Range<f64> = 0.03..0.05;

/// The slowest circles have this share of the speed of the fastest.
const SLOWEST: f64 = 1.0 / 3.0;

/// The first static circle lies this near the straight line, so it blocks about half of them.
const FIRST_ASIDE: Range<f64> = -0.11..0.11;

/// The start and the goal lie this far from the walls, and at least `LEAST_TRIP` apart.
const ENDS: Range<f64> = 0.08..0.92;
const LEAST_TRIP: f64 = 0.8;

/// The free width between static circles, and from one to the start or the goal. As no two
/// circles touch and none spans the square, there is always a way between them.
const STATIC_GAP: f64 = 0.09;

/// The free distance from the start to a moving circle. It grows for circles that outrun the drone.
const HEAD_START: f64 = 0.15;

/// A start, a goal and the circles as they are at time 0.
#[derive(Clone, Debug, PartialEq)]
pub struct CircleScene {
    /// Where the drone starts.
    pub start: Point,
    /// Where it is to go.
    pub goal: Point,
    /// Static circles, then moving ones. Those rebound from the walls and pass through the rest.
    pub circles: Vec<Circle>,
    /// The limits of the drone and of its sensor.
    pub options: SceneOptions,
    /// Seeds the sensor's errors.
    pub key: u64,
}

impl SceneOptions {
    /// Scene number `index` of the training stream for `seed`.
    pub fn training(self, seed: u64, index: u64) -> CircleScene {
        self.generate(scene_key(seed, index) & !1)
    }

    /// Scene number `index` of the evaluation stream for `seed`. No training stream holds it,
    /// whatever its seed: their generators are keyed with even numbers, and these with odd ones.
    pub fn evaluation(self, seed: u64, index: u64) -> CircleScene {
        self.generate(scene_key(seed, index) | 1)
    }

    fn generate(self, key: u64) -> CircleScene {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(key);
        let place = |rng: &mut Xoshiro256PlusPlus, within: Range<f64>| {
            Point::new(rng.random_range(within.clone()), rng.random_range(within))
        };
        let (start, goal) = loop {
            let ends = (place(&mut rng, ENDS), place(&mut rng, ENDS));
            if ends.0.distance(ends.1) >= LEAST_TRIP {
                break ends;
            }
        };
        let mut circles: Vec<Circle> = Vec::with_capacity(STATIC_CIRCLES + self.count);
        while circles.len() < STATIC_CIRCLES {
            let at = if circles.is_empty() {
                let aside = (goal - start).unit().left() * rng.random_range(FIRST_ASIDE);
                start.lerp(goal, rng.random_range(0.25..0.75)) + aside
            } else {
                place(&mut rng, 0.1..0.9)
            };
            let radius = rng.random_range(STATIC_RADIUS);
            let others = circles.iter().map(|other| (other.at, other.radius));
            let mut others = others.chain([(start, 0.0), (goal, 0.0)]);
            if others.all(|(other, size)| at.distance(other) >= radius + size + STATIC_GAP) {
                circles.push(Circle { at, velocity: Point::default(), radius });
            }
        }
        let fastest = self.speed_ratio * SPEED;
        while circles.len() < STATIC_CIRCLES + self.count {
            let (at, radius) = (place(&mut rng, 0.0..1.0), rng.random_range(MOVING_RADIUS));
            let heading = Point::from_angle(rng.random_range(0.0..TAU));
            let velocity = heading * rng.random_range(SLOWEST * fastest..fastest);
            if at.distance(start) >= radius + HEAD_START * self.speed_ratio.max(1.0) {
                circles.push(Circle { at, velocity, radius });
            }
        }
        CircleScene { start, goal, circles, options: self, key }
    }
}

pub(super) fn scene_key(seed: u64, index: u64) -> u64 {
    let mix = |number| SplitMix64::seed_from_u64(number).random::<u64>();
    mix(mix(seed) ^ index)
}
