//! How the drone learns where the traffic has been. This is the only way from the traffic to the
//! planners, and it passes nothing from the future.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_camera::simulated::{Obstacle, RangeCamera, RangeSettings};
use wideberth_core::Point;
use wideberth_track::{Lifetime, Tracks};

use super::watch::{MEMORY, filter_settings};
use super::{Fix, FlightError, Scenario, Track};

/// Reports from this many time scales before departure are heard, so the filters start settled.
const HISTORY: f64 = 20.0;

/// Times read from a file and times added up step by step can differ by rounding.
const CLOCK_BLUR_S: f64 = 1e-6;

/// An object hides what lies behind it with a body of a third of the separation, up to this.
const LARGEST_BODY_M: f64 = 5.0;

/// The source of what the drone knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sensor {
    /// Each row of the traffic arrives as a position report at its own time.
    Reports {
        /// The standard deviation of the error on each axis, in metres.
        noise_m: f64,
        /// The share of reports that are lost.
        dropout: f64,
    },
    /// A forward-looking camera with a range sensor sees unnamed objects at every step.
    Camera {
        /// How far it sees, in metres.
        range_m: f64,
    },
}

impl Sensor {
    /// Every report arrives, and is right.
    pub const EXACT: Self = Self::Reports { noise_m: 0.0, dropout: 0.0 };

    /// The usual standard deviation of a position.
    pub(super) fn noise_m(self) -> f64 {
        match self {
            Self::Reports { noise_m, .. } => noise_m,
            Self::Camera { range_m } => RangeSettings::new(range_m).noise_at(range_m / 2.0),
        }
    }
}

/// A sensor at work. It gives fixes, each with a key that stands for one object.
pub(super) enum Feed<'a> {
    /// The reports still to come, latest first.
    Reports(Vec<(usize, Fix)>),
    Camera(Box<Camera<'a>>),
}

pub(super) struct Camera<'a> {
    lens: RangeCamera,
    association: Tracks<3>,
    tracks: &'a [Track],
    altitude_m: Option<f64>,
    body_m: f64,
}

impl<'a> Feed<'a> {
    /// The scenario's sensor, for a flight that ends by `last_s`.
    pub fn new(scenario: &Scenario, tracks: &'a [Track], last_s: f64) -> Result<Self, FlightError> {
        Ok(match scenario.sensor {
            Sensor::Reports { noise_m, dropout } => {
                let mut reports = in_order(tracks, -HISTORY * scenario.time_scale(), last_s);
                if scenario.sensor != Sensor::EXACT {
                    spoil(&mut reports, noise_m, dropout, scenario.seed);
                }
                reports.reverse();
                Self::Reports(reports)
            }
            Sensor::Camera { range_m } => {
                let lifetime =
                    Lifetime { hits_to_confirm: 2, coast_s: MEMORY * scenario.time_scale() };
                Self::Camera(Box::new(Camera {
                    lens: RangeCamera::new(RangeSettings::new(range_m), scenario.seed)?,
                    association: Tracks::new(filter_settings(scenario)?, lifetime),
                    tracks,
                    altitude_m: scenario.altitude_m,
                    body_m: (scenario.separation_m / 3.0).min(LARGEST_BODY_M),
                }))
            }
        })
    }

    /// What is new at `now` to a drone at `position` that faces along `heading`.
    pub fn sense(
        &mut self,
        now: f64,
        position: Point,
        heading: Point,
    ) -> Result<Vec<(usize, Fix)>, FlightError> {
        match self {
            Self::Reports(pending) => {
                let due = || pending.pop_if(|report| report.1.time <= now + CLOCK_BLUR_S);
                Ok(std::iter::from_fn(due).collect())
            }
            Self::Camera(camera) => camera.look(now, position, heading),
        }
    }
}

impl Camera<'_> {
    fn look(
        &mut self,
        now: f64,
        position: Point,
        heading: Point,
    ) -> Result<Vec<(usize, Fix)>, FlightError> {
        let level = self.altitude_m.unwrap_or(0.0);
        let body = |fix: Fix| Obstacle {
            position: [fix.at.x, fix.at.y, self.altitude_m.and(fix.altitude).unwrap_or(level)],
            radius_m: self.body_m,
        };
        let bodies: Vec<_> =
            self.tracks.iter().filter_map(|track| track.at(now)).map(body).collect();
        let seen = self.lens.detect(now, [position.x, position.y, level], heading, &bodies);
        let keys = self.association.update(now, &seen)?;
        let fix = |[x, y, z]: [f64; 3]| Fix { time: now, at: Point::new(x, y), altitude: Some(z) };
        Ok(keys.into_iter().zip(seen).map(|(key, place)| (key as usize, fix(place))).collect())
    }
}

/// The fixes from `first_s` to `last_s`, with each track's two before them, since a track can
/// be that sparse. The order is one that later rows cannot change.
fn in_order(tracks: &[Track], first_s: f64, last_s: f64) -> Vec<(usize, Fix)> {
    let fixes = tracks.iter().enumerate().flat_map(|(key, track)| {
        let first = track.fixes.partition_point(|fix| fix.time < first_s).saturating_sub(2);
        let due = track.fixes[first..].iter().take_while(move |fix| fix.time <= last_s);
        due.map(move |&fix| (key, fix))
    });
    let mut reports: Vec<_> = fixes.collect();
    let id = |report: &(usize, Fix)| &tracks[report.0].id;
    reports.sort_by(|a, b| a.1.time.total_cmp(&b.1.time).then_with(|| id(a).cmp(id(b))));
    reports
}

fn spoil(reports: &mut Vec<(usize, Fix)>, noise_m: f64, dropout: f64, seed: u64) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    reports.retain_mut(|(_, fix)| {
        let [east, north, up] = [(); 3].map(|()| noise_m * rng.sample::<f64, _>(StandardNormal));
        fix.at = fix.at + Point::new(east, north);
        fix.altitude = fix.altitude.map(|altitude| altitude + up);
        !rng.random_bool(dropout)
    });
}
