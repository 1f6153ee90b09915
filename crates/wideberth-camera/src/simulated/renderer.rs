//! Renders what the camera sees: sky, hills, a paraglider, and a cloud that passes before it.

use nalgebra::Vector3;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::Point;

use super::mount::{Attitude, direction_of, facing, shortest_turn};
use super::scenario::{CameraScenario, FRAME_SIZE, PIXELS_PER_DEG};
use crate::{Picture, Rect};

const MIDDLE: Point = Point::new(FRAME_SIZE[0] as f64 / 2.0, FRAME_SIZE[1] as f64 / 2.0);
const FOCAL_PX: f64 = PIXELS_PER_DEG * 180.0 / std::f64::consts::PI;
const AIRCRAFT_PX: Point = Point::new(34.0, 28.0);
/// How fast the cloud crosses the aircraft, in pixels per second.
const CLOUD_SPEED: f64 = 300.0;
/// The side of the table of random values behind all textures.
const LATTICE: usize = 90;

type Colour = [f64; 3];

pub(super) struct Renderer {
    scenario: CameraScenario,
    lattice: Vec<f64>,
}

/// Where `direction` appears to a camera. Directions behind it come out far outside the frame.
pub(super) fn pixel_of(camera: Attitude, direction: Point) -> Point {
    let ray = camera.inverse() * facing(direction) * Vector3::x();
    let off_centre_px = (FOCAL_PX * ray.yz().norm() / ray.x.max(0.0)).min(1e6);
    MIDDLE - Point::new(ray.y, ray.z).unit() * off_centre_px
}

pub(super) fn direction_at(camera: Attitude, pixel: Point) -> Point {
    direction_of(camera * Vector3::new(FOCAL_PX, MIDDLE.x - pixel.x, MIDDLE.y - pixel.y))
}

impl Renderer {
    pub fn new(scenario: &CameraScenario) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(!scenario.seed);
        let lattice = (0..LATTICE * LATTICE).map(|_| random.random()).collect();
        Self { scenario: *scenario, lattice }
    }

    /// The aircraft's true box.
    pub fn aircraft(&self, camera: Attitude, time_s: f64) -> Rect {
        Rect { centre: pixel_of(camera, self.scenario.aircraft_at(time_s)), size: AIRCRAFT_PX }
    }

    pub fn render(&self, camera: Attitude, time_s: f64) -> Picture {
        let CameraScenario { hide_at_s, hide_for_s, .. } = self.scenario;
        let aircraft = self.aircraft(camera, time_s);
        // The lens is narrow, so directions run evenly along a row.
        let row = |y: usize| {
            let end = |x: f64| direction_at(camera, Point::new(x, y as f64 + 0.5));
            let (left, right) = (end(0.0), end(2.0 * MIDDLE.x));
            (left, shortest_turn(right - left) / (2.0 * MIDDLE.x))
        };
        let cloud_x = aircraft.centre.x + (hide_at_s + hide_for_s / 2.0 - time_s) * CLOUD_SPEED;
        let cloud_reach = hide_for_s / 2.0 * CLOUD_SPEED + AIRCRAFT_PX.x / 2.0;
        let mut pixels = Vec::with_capacity(FRAME_SIZE[0] * FRAME_SIZE[1]);
        for y in 0..FRAME_SIZE[1] {
            let (left, step) = row(y);
            pixels.extend((0..FRAME_SIZE[0]).map(|x| {
                let at = Point::new(x as f64 + 0.5, y as f64 + 0.5);
                let mut colour =
                    paraglider(self.landscape(left + step * at.x), at - aircraft.centre);
                let aside = (at.x - cloud_x).abs() - cloud_reach;
                if hide_for_s > 0.0 && aside < 60.0 {
                    let billow = self.texture(Point::new(at.x - cloud_x, at.y) / 40.0);
                    let above = (at.y - aircraft.centre.y).abs() - 16.0;
                    let beyond = Point::new(aside, above).max(Point::default()).length();
                    let (grey, cover) = (205.0 + 40.0 * billow, 20.0 + 40.0 * billow - beyond);
                    colour = mix(colour, [grey, grey, grey + 5.0], cover / 20.0);
                }
                colour.map(|part| part as u8)
            }));
        }
        Picture::from_rgb(FRAME_SIZE[0], &pixels)
    }

    fn landscape(&self, direction: Point) -> Colour {
        let grain = self.texture(Point::new(direction.x / 4.0, direction.y / 1.5));
        let sky = mix([185.0, 212.0, 235.0], [80.0, 140.0, 215.0], direction.y / 11.0);
        let sky = mix(sky, [245.0; 3], (grain - 0.52) * 2.2);
        if direction.y > 2.0 {
            return sky;
        }
        let ridge = 3.5 * self.texture(Point::new(direction.x / 4.0, 0.0)) - 1.6;
        let fields = mix([60.0, 100.0, 60.0], [150.0, 170.0, 95.0], 2.5 * grain - 0.8);
        let ground = mix(fields, [120.0, 145.0, 165.0], 0.6 + direction.y / 5.0);
        mix(sky, ground, (ridge - direction.y) * PIXELS_PER_DEG)
    }

    /// Value noise from 0 to 1, with detail at two sizes.
    fn texture(&self, at: Point) -> f64 {
        let octave = |at: Point| {
            let [(x, across), (y, down)] = [at.x, at.y].map(|at| {
                // The offset makes the cast a floor, which is much quicker than calling one.
                let at = at + 9000.0 * LATTICE as f64;
                let whole = at as i32;
                let part = at - f64::from(whole);
                (whole as usize, part * part * (3.0 - 2.0 * part))
            });
            let line = |y: usize| {
                let [a, b] = [x, x + 1].map(|x| self.lattice[y % LATTICE * LATTICE + x % LATTICE]);
                a + (b - a) * across
            };
            line(y) + (line(y + 1) - line(y)) * down
        };
        0.72 * octave(at) + 0.28 * octave(at * 3.0)
    }
}

/// The colour at `offset` pixels from the paraglider's middle, where it would be `behind`.
fn paraglider(behind: Colour, offset: Point) -> Colour {
    if offset.x.abs() > AIRCRAFT_PX.x / 2.0 || offset.y.abs() > AIRCRAFT_PX.y / 2.0 {
        return behind;
    }
    let from_pilot = offset - Point::new(0.0, 9.0);
    let (radius, angle) = (from_pilot.length(), from_pilot.x.atan2(-from_pilot.y));
    let line_gap =
        [0.3, 0.75].map(|at| (angle.abs() - at).abs() * radius).into_iter().fold(9.0, f64::min);
    let lines = mix(behind, [70.0; 3], (0.7 - line_gap).min(18.0 - radius));
    let stripes = mix([215.0, 45.0, 40.0], [250.0, 205.0, 50.0], 0.5 + 2.0 * (angle * 11.0).cos());
    let canopy =
        mix(lines, stripes, (4.0 - (radius - 19.0).abs()).min((0.84 - angle.abs()) * radius));
    mix(canopy, [35.0, 40.0, 60.0], 3.2 - Point::new(from_pilot.x, 0.65 * from_pilot.y).length())
}

fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    let share = share.clamp(0.0, 1.0);
    [0, 1, 2].map(|part| from[part] + (to[part] - from[part]) * share)
}
