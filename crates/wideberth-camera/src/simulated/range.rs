//! The camera with a range sensor, as a source of unlabelled positions for simulated flights.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::Point;

use super::mount::shortest_turn;
use super::scenario::{ScenarioError, check_ranges};

/// What the camera can see, and how well.
#[derive(Clone, Copy, Debug)]
pub struct RangeSettings {
    /// The farthest that it sees.
    pub range_m: f64,
    /// The width of its view; 360 for all round.
    pub view_deg: f64,
    /// The fastest that it pans, in degrees per second.
    pub pan_rate: f64,
    /// The standard deviation of a bearing or an elevation.
    pub angle_noise_deg: f64,
    /// The standard deviation of a range, as a share of it.
    pub range_noise: f64,
    /// The chance that it misses an obstacle in view.
    pub miss_chance: f64,
}

impl RangeSettings {
    /// A wide-angle camera that sees as far as `range_m`.
    pub fn new(range_m: f64) -> Self {
        Self {
            range_m,
            view_deg: 200.0,
            pan_rate: 120.0,
            angle_noise_deg: 0.2,
            range_noise: 0.005,
            miss_chance: 0.05,
        }
    }

    /// The largest standard deviation, along any axis, of a detection at `distance_m`.
    pub fn noise_at(&self, distance_m: f64) -> f64 {
        distance_m * self.range_noise.max(self.angle_noise_deg.to_radians())
    }
}

/// Something that can be seen, and that hides what lies behind it.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    /// Its true position: east, north and up.
    pub position: [f64; 3],
    /// Its body's radius; 0 hides nothing.
    pub radius_m: f64,
}

/// A panning camera with a range sensor. It works from geometry and renders no frames.
///
/// ```
/// use wideberth_camera::simulated::{Obstacle, RangeCamera, RangeSettings};
/// use wideberth_core::Point;
///
/// let mut camera = RangeCamera::new(RangeSettings::new(500.0), 1)?;
/// let obstacle = Obstacle { position: [100.0, 20.0, 60.0], radius_m: 5.0 };
/// let seen = camera.detect(0.0, [0.0, 0.0, 60.0], Point::new(1.0, 0.0), &[obstacle]);
/// assert!((seen[0][0] - 100.0).abs() < 3.0);
/// # Ok::<(), wideberth_camera::simulated::ScenarioError>(())
/// ```
#[derive(Clone, Debug)]
pub struct RangeCamera {
    settings: RangeSettings,
    random: Xoshiro256PlusPlus,
    /// The time of the last scan and the camera's bearing then, anticlockwise from east.
    last: Option<(f64, f64)>,
}

impl RangeCamera {
    /// A camera whose noise comes from `seed`.
    pub fn new(settings: RangeSettings, seed: u64) -> Result<Self, ScenarioError> {
        check_ranges(&[
            ("range", settings.range_m, 0.0, 1e9),
            ("width of view", settings.view_deg, 0.0, 360.0),
            ("pan rate", settings.pan_rate, 0.0, 1e6),
            ("angle noise", settings.angle_noise_deg, 0.0, 45.0),
            ("range noise", settings.range_noise, 0.0, 0.5),
            ("chance of a miss", settings.miss_chance, 0.0, 1.0),
        ])?;
        Ok(Self { settings, random: Xoshiro256PlusPlus::seed_from_u64(seed), last: None })
    }

    /// Pans toward `heading` (a zero heading holds still), and returns the noisy positions of the
    /// obstacles that are in range, in view and not hidden, in no order.
    pub fn detect(
        &mut self,
        time_s: f64,
        drone: [f64; 3],
        heading: Point,
        obstacles: &[Obstacle],
    ) -> Vec<[f64; 3]> {
        let RangeSettings { range_m, view_deg, pan_rate, miss_chance, .. } = self.settings;
        let bearing_of = |x: f64, y: f64| y.atan2(x).to_degrees();
        let turn = |from: f64, to: f64| shortest_turn(Point::new(to - from, 0.0)).x;
        let wanted = bearing_of(heading.x, heading.y);
        let pan = self.last.map_or(wanted, |(then, pan)| {
            let most =
                if heading.length() > 0.0 { (pan_rate * (time_s - then)).max(0.0) } else { 0.0 };
            pan + turn(pan, wanted).clamp(-most, most)
        });
        self.last = Some((time_s, pan));
        let rays: Vec<(Ray, f64)> = (obstacles.iter())
            .map(|it| (Ray::from(it.position) - Ray::from(drone), it.radius_m))
            .filter(|(ray, _)| ray.norm() <= range_m)
            .collect();
        let mut seen = Vec::new();
        for (ray, _) in &rays {
            let is_in_view = turn(pan, bearing_of(ray.x, ray.y)).abs() <= view_deg / 2.0;
            let is_hidden = || rays.iter().any(|(other, radius)| hides(other, *radius, ray));
            if is_in_view && !is_hidden() && !self.random.random_bool(miss_chance) {
                seen.push((self.measure(ray) + Ray::from(drone)).into());
            }
        }
        seen.shuffle(&mut self.random);
        seen
    }

    fn measure(&mut self, ray: &Ray) -> Ray {
        let mut noise = |sigma: f64| sigma * self.random.sample::<f64, _>(StandardNormal);
        let angle_noise = self.settings.angle_noise_deg.to_radians();
        let bearing = ray.y.atan2(ray.x) + noise(angle_noise);
        let elevation = ray.z.atan2(ray.xy().norm()) + noise(angle_noise);
        let range = ray.norm() * (1.0 + noise(self.settings.range_noise));
        let level = Point::from_angle(bearing) * elevation.cos();
        Ray::new(level.x, level.y, elevation.sin()) * range
    }
}

type Ray = nalgebra::Vector3<f64>;

/// Whether a ball of `radius` at `other` stands between the camera and the end of `ray`.
fn hides(other: &Ray, radius: f64, ray: &Ray) -> bool {
    let share = other.dot(ray) / ray.norm_squared();
    other != ray && share > 0.0 && share < 1.0 && (other - ray * share).norm() < radius
}

#[cfg(test)]
mod tests {
    use super::*;

    const EAST: Point = Point::new(1.0, 0.0);

    fn at(x: f64, y: f64) -> Obstacle {
        Obstacle { position: [x, y, 0.0], radius_m: 1.0 }
    }

    #[test]
    fn sees_only_what_is_in_range_in_view_and_not_hidden() {
        let exact = RangeSettings {
            angle_noise_deg: 0.0,
            range_noise: 0.0,
            miss_chance: 0.0,
            ..RangeSettings::new(100.0)
        };
        let mut camera = RangeCamera::new(exact, 0).unwrap();
        let obstacles = [at(10.0, 0.0), at(20.0, 0.5), at(90.0, 90.0), at(-30.0, 0.0)];
        let mut eastings = |time_s, heading| -> Vec<f64> {
            camera
                .detect(time_s, [0.0; 3], heading, &obstacles)
                .iter()
                .map(|it| it[0].round())
                .collect()
        };
        assert_eq!(eastings(0.0, EAST), [10.0]);
        assert_eq!(eastings(0.1, -EAST), [10.0], "the drive has not turned far yet");
        assert_eq!(eastings(2.0, -EAST), [-30.0]);
    }

    #[test]
    fn noise_and_misses_are_as_set() {
        let settings = RangeSettings::new(2000.0);
        let mut camera = RangeCamera::new(settings, 0).unwrap();
        let seen: Vec<_> = (0..20_000)
            .flat_map(|_| camera.detect(0.0, [0.0; 3], EAST, &[at(1000.0, 0.0)]))
            .collect();
        let spread = |axis: usize, truth: f64| {
            (seen.iter().map(|it| (it[axis] - truth).powi(2)).sum::<f64>() / seen.len() as f64)
                .sqrt()
        };
        assert!(seen.len().abs_diff(19_000) < 120);
        assert!((spread(0, 1000.0) - settings.noise_at(1000.0)).abs() < 0.1);
        assert!((spread(1, 0.0) - 3.49).abs() < 0.1 && (spread(2, 0.0) - 3.49).abs() < 0.1);
    }
}
