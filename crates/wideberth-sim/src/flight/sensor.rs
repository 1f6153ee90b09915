//! How the drone learns where the traffic has been. This is the only way from the traffic to the
//! planners, and it passes nothing from the future.

use nalgebra::Vector3;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::Point;
use wideberth_track::{Lifetime, Tracks};

use super::camera::{self, RangeCamera};
use super::tracker::{MEMORY, filter_settings};
use super::{Result, TrackPoint, TrafficScenario, TrueTrack};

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
            Self::Camera { range_m } => camera::noise_at(range_m / 2.0),
        }
    }
}

/// Measured positions, each with a key that stands for one object.
type Reports = Vec<(usize, TrackPoint)>;

/// A sensor at work.
pub(super) enum SensorFeed<'a> {
    /// The reports still to come, latest first.
    Reports(Reports),
    Camera(Box<Camera<'a>>),
}

pub(super) struct Camera<'a> {
    lens: RangeCamera,
    association: Tracks<3>,
    tracks: &'a [TrueTrack],
    /// Traffic without an altitude is shown level with the drone, which must not take that for an
    /// altitude that it can climb away from.
    tells_altitudes: bool,
}

impl<'a> SensorFeed<'a> {
    /// The scenario's sensor, for a flight that ends by `last_s`.
    pub fn new(scenario: &TrafficScenario, tracks: &'a [TrueTrack], last_s: f64) -> Result<Self> {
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
                let body_m = (scenario.separation_m / 3.0).min(LARGEST_BODY_M);
                let lens = RangeCamera::new(range_m, body_m, scenario.seed);
                let association = Tracks::new(filter_settings(scenario)?, lifetime);
                let mut fixes = tracks.iter().flat_map(|track| &track.fixes);
                let tells_altitudes =
                    scenario.band.is_none() || fixes.all(|fix| fix.altitude.is_some());
                Self::Camera(Box::new(Camera { lens, association, tracks, tells_altitudes }))
            }
        })
    }

    /// What is new to a drone at `own` that faces along `heading`.
    pub fn sense(&mut self, own: TrackPoint, heading: Point) -> Result<Reports> {
        match self {
            Self::Reports(pending) => {
                let due = || pending.pop_if(|report| report.1.time <= own.time + CLOCK_BLUR_S);
                Ok(std::iter::from_fn(due).collect())
            }
            Self::Camera(camera) => camera.look(own, heading),
        }
    }
}

impl Camera<'_> {
    fn look(&mut self, own: TrackPoint, heading: Point) -> Result<Reports> {
        let (now, at, level) = (own.time, own.at, own.altitude.unwrap_or(0.0));
        let drone = Vector3::new(at.x, at.y, level);
        let ray = |fix: TrackPoint| {
            let altitude = own.altitude.and(fix.altitude).unwrap_or(level);
            Vector3::new(fix.at.x, fix.at.y, altitude) - drone
        };
        let rays = self.tracks.iter().filter_map(|track| track.at(now)).map(ray).collect();
        let seen = self.lens.detect(now, heading, rays).into_iter();
        let seen: Vec<[f64; 3]> = seen.map(|ray| (ray + drone).into()).collect();
        let keys = self.association.update(now, &seen)?;
        let fix = |[x, y, z]: [f64; 3]| TrackPoint {
            time: now,
            at: Point::new(x, y),
            altitude: self.tells_altitudes.then_some(z),
        };
        Ok(keys.into_iter().zip(seen).map(|(key, place)| (key as usize, fix(place))).collect())
    }
}

/// The fixes from `first_s` to `last_s`, with each track's two before them, since a track can
/// be that sparse. The order is one that later rows cannot change.
fn in_order(tracks: &[TrueTrack], first_s: f64, last_s: f64) -> Reports {
    let fixes = tracks.iter().enumerate().flat_map(|(key, track)| {
        let first = track.fixes.partition_point(|fix| fix.time < first_s).saturating_sub(2);
        let due = track.fixes[first..].iter().take_while(move |fix| fix.time <= last_s);
        due.map(move |&fix| (key, fix))
    });
    let mut reports: Vec<_> = fixes.collect();
    let id = |report: &(usize, TrackPoint)| &tracks[report.0].id;
    reports.sort_by(|a, b| a.1.time.total_cmp(&b.1.time).then_with(|| id(a).cmp(id(b))));
    reports
}

fn spoil(reports: &mut Reports, noise_m: f64, dropout: f64, seed: u64) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    reports.retain_mut(|(_, fix)| {
        let [east, north, up] = [(); 3].map(|()| noise_m * rng.sample::<f64, _>(StandardNormal));
        fix.at = fix.at + Point::new(east, north);
        fix.altitude = fix.altitude.map(|altitude| altitude + up);
        !rng.random_bool(dropout)
    });
}
