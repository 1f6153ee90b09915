//! The rocking platform, a complementary attitude filter (Mahony and others 2008) on its inertial
//! sensors, and the pan and tilt drives that stand on it.
//!
//! Axes are x ahead, y left and z up. A direction is a bearing to the right and an elevation.

use std::f64::consts::TAU;

use nalgebra::{UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::Point;

use super::CameraScenario;

pub(super) type Attitude = UnitQuaternion<f64>;

/// The period of the stabilising loop.
const TICK_S: f64 = 0.002;
/// The frequency and share of each swell in the rocking.
const SWELLS: [(f64, f64); 2] = [(0.45, 0.8), (1.7, 0.2)];
const GYROSCOPE_NOISE_DEG_S: f64 = 0.2;
const GYROSCOPE_BIAS_DEG_S: f64 = 0.02;
/// Mostly vibration, as a share of gravity.
const ACCELEROMETER_NOISE: f64 = 0.05;
/// How fast, per second, the accelerometers pull the estimated attitude level.
const LEVELLING_GAIN: f64 = 0.2;
/// The time constant of a drive's speed.
const MOTOR_LAG_S: f64 = 0.004;
/// How fast, per second, a drive closes an error in its angle.
const DRIVE_GAIN: f64 = 80.0;

pub(super) struct Mount {
    scenario: CameraScenario,
    random: Xoshiro256PlusPlus,
    phases: [[f64; 2]; 3],
    bias: Vector3<f64>,
    time_s: f64,
    platform: Attitude,
    estimate: Attitude,
    /// The pan and tilt angles, their rates, and the angles last asked for.
    angles: Point,
    rates: Point,
    wanted: Point,
    command: Point,
}

impl Mount {
    /// At rest, with the sensors aligned and the camera pointing in `direction`.
    pub fn new(scenario: &CameraScenario, direction: Point) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(scenario.seed);
        let phases = [[0; 2]; 3].map(|axis| axis.map(|_| random.random_range(0.0..TAU)));
        let platform = rocked(scenario.rocking_deg, &phases, 0.0);
        let estimate = if scenario.stabilised { platform } else { Attitude::identity() };
        let angles = direction_of(estimate.inverse() * facing(direction) * Vector3::x());
        Self {
            scenario: *scenario,
            bias: noise(&mut random, GYROSCOPE_BIAS_DEG_S.to_radians()),
            random,
            phases,
            time_s: 0.0,
            platform,
            estimate,
            angles,
            rates: Point::default(),
            wanted: angles,
            command: direction,
        }
    }

    /// The camera's true attitude.
    pub fn camera(&self) -> Attitude {
        self.platform * facing(self.angles)
    }

    /// The camera's attitude as the sensors and the drives' encoders give it.
    pub fn believed_camera(&self) -> Attitude {
        self.estimate * facing(self.angles)
    }

    /// The direction last commanded.
    pub fn command(&self) -> Point {
        self.command
    }

    /// Runs for `period_s`, moving the line of sight evenly to `direction`.
    pub fn steer(&mut self, direction: Point, period_s: f64) {
        let ticks = (period_s / TICK_S).round() as u32;
        let turn = shortest_turn(direction - self.command) / f64::from(ticks);
        for _ in 0..ticks {
            self.command = self.command + turn;
            self.rock();
            self.drive();
        }
    }

    /// Moves the platform, and follows it with a complementary filter: the gyroscopes carry the
    /// attitude, and the accelerometers stop it drifting from level.
    fn rock(&mut self) {
        self.time_s += TICK_S;
        let before = self.platform;
        self.platform = rocked(self.scenario.rocking_deg, &self.phases, self.time_s);
        if self.scenario.stabilised {
            let gyroscopes = (before.inverse() * self.platform).scaled_axis() / TICK_S
                + self.bias
                + noise(&mut self.random, GYROSCOPE_NOISE_DEG_S.to_radians());
            let up = self.platform.inverse() * Vector3::z()
                + noise(&mut self.random, ACCELEROMETER_NOISE);
            let levelling = up.normalize().cross(&(self.estimate.inverse() * Vector3::z()));
            self.estimate *= Attitude::new((gyroscopes + levelling * LEVELLING_GAIN) * TICK_S);
        }
    }

    fn drive(&mut self) {
        let wanted = direction_of(self.estimate.inverse() * facing(self.command) * Vector3::x());
        let demand = shortest_turn(wanted - self.wanted) / TICK_S
            + shortest_turn(self.wanted - self.angles) * DRIVE_GAIN;
        let limit = Point::new(1.0, 1.0) * self.scenario.drive_rate;
        let demand = demand.max(-limit).min(limit);
        self.rates = self.rates.lerp(demand, TICK_S / MOTOR_LAG_S);
        (self.angles, self.wanted) = (self.angles + self.rates * TICK_S, wanted);
    }
}

/// How far the line of sight strays about its mean while held still for 10 s: RMS, in degrees.
pub(super) fn jitter_deg(scenario: &CameraScenario) -> f64 {
    let held = Point::new(20.0, 5.0);
    let mut mount = Mount::new(scenario, held);
    let line_of_sight = |_| {
        mount.steer(held, 0.01);
        direction_of(mount.camera() * Vector3::x())
    };
    let seen: Vec<Point> = (0..1000).map(line_of_sight).collect();
    let mean = seen.iter().fold(Point::default(), |sum, &it| sum + it) / seen.len() as f64;
    (seen.iter().map(|&it| (it - mean).length_squared()).sum::<f64>() / seen.len() as f64).sqrt()
}

/// The fastest that the platform turns about one axis, in degrees per second.
pub(super) fn fastest_rocking(rocking_deg: f64) -> f64 {
    SWELLS.iter().map(|(hertz, share)| rocking_deg * share * TAU * hertz).sum()
}

/// The most that the platform accelerates about one axis, in degrees per second squared.
pub(super) fn hardest_rocking(rocking_deg: f64) -> f64 {
    SWELLS.iter().map(|(hertz, share)| rocking_deg * share * (TAU * hertz).powi(2)).sum()
}

fn rocked(rocking_deg: f64, phases: &[[f64; 2]; 3], time_s: f64) -> Attitude {
    let [roll, pitch, yaw] = phases.map(|phases| {
        let swells = SWELLS.iter().zip(phases);
        let swing: f64 = swells
            .map(|((hertz, share), phase)| share * (TAU * hertz * time_s + phase).sin())
            .sum();
        (rocking_deg * swing).to_radians()
    });
    Attitude::from_euler_angles(roll, pitch, yaw)
}

fn noise(random: &mut Xoshiro256PlusPlus, sigma: f64) -> Vector3<f64> {
    Vector3::from_fn(|_, _| sigma * random.sample::<f64, _>(StandardNormal))
}

/// The level attitude whose x axis points in `direction`.
pub(super) fn facing(direction: Point) -> Attitude {
    Attitude::from_euler_angles(0.0, -direction.y.to_radians(), -direction.x.to_radians())
}

pub(super) fn direction_of(ray: Vector3<f64>) -> Point {
    Point::new((-ray.y).atan2(ray.x).to_degrees(), ray.z.atan2(ray.xy().norm()).to_degrees())
}

/// `turn` with its bearing brought within half a circle.
pub(super) fn shortest_turn(turn: Point) -> Point {
    Point::new((turn.x + 180.0).rem_euclid(360.0) - 180.0, turn.y)
}
