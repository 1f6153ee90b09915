//! How long things take: at the earliest, as expected, and at the latest.

use std::f64::consts::TAU;
use std::ops::Add;

use super::habits::*;
use crate::{Airframe, Coord, FlightPlan, Rules, Space, SpeedKind};

/// A ground speed that stands in for none at all, so that times stay finite, in metres a second.
const CRAWL_MPS: f64 = 0.01;

/// A time from the start of the flight, or a length of time, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Elapsed {
    /// The least that it can be.
    pub earliest_s: f64,
    /// What to expect.
    pub expected_s: f64,
    /// The most that it can be.
    pub latest_s: f64,
    /// What to expect of the legs alone, flown at steady speeds.
    pub steady_s: f64,
    /// Whether a pilot or an endless loop can delay it at will.
    pub is_open: bool,
}

impl Elapsed {
    /// A time that is not spent on the way anywhere.
    pub(super) fn between(earliest_s: f64, expected_s: f64, latest_s: f64) -> Self {
        Self { earliest_s, expected_s, latest_s, ..Self::default() }
    }

    /// Such a time, of up to `seconds`, which is also what to expect.
    pub(super) fn up_to(seconds: f64) -> Self {
        Self::between(0.0, seconds, seconds)
    }

    /// Such a time, known exactly.
    pub(super) fn exactly(seconds: f64) -> Self {
        Self::between(seconds, seconds, seconds)
    }

    /// A time without an end.
    pub(super) fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// The time that two things take when they are done at once.
    pub(super) fn alongside(self, other: Self) -> Self {
        Self {
            earliest_s: self.earliest_s.max(other.earliest_s),
            expected_s: self.expected_s.max(other.expected_s),
            latest_s: self.latest_s.max(other.latest_s),
            steady_s: self.steady_s.max(other.steady_s),
            is_open: self.is_open || other.is_open,
        }
    }

    /// Widens this to hold `other`, and keeps what it expects.
    pub(super) fn include(&mut self, other: Self) {
        self.earliest_s = self.earliest_s.min(other.earliest_s);
        self.latest_s = self.latest_s.max(other.latest_s);
        self.is_open |= other.is_open;
    }
}

impl Add for Elapsed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            earliest_s: self.earliest_s + other.earliest_s,
            expected_s: self.expected_s + other.expected_s,
            latest_s: self.latest_s + other.latest_s,
            steady_s: self.steady_s + other.steady_s,
            is_open: self.is_open || other.is_open,
        }
    }
}

/// The speeds that steps have set, in metres a second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Speeds {
    air: Option<f64>,
    ground: Option<f64>,
    climb: Option<f64>,
    descent: Option<f64>,
    /// Whether the autopilot may have gone back to its own, as it does to return.
    pub may_have_lapsed: bool,
}

impl Speeds {
    pub fn set(&mut self, kind: SpeedKind, mps: Option<f64>, has_wings: bool) {
        match kind {
            SpeedKind::Air if has_wings => self.air = mps,
            SpeedKind::Air | SpeedKind::Ground => self.ground = mps,
            SpeedKind::Climb => self.climb = mps,
            SpeedKind::Descent => self.descent = mps,
        }
        self.may_have_lapsed = false;
    }
}

/// A speed that is known only within bounds, in metres a second.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub fastest: f64,
    pub expected: f64,
    pub slowest: f64,
}

impl Rate {
    /// `expected`, or anything as far as `other`.
    fn or_else(expected: f64, other: f64) -> Self {
        Self { fastest: expected.max(other), expected, slowest: expected.min(other) }
    }

    /// The time to cover `length_m`, give or take `uncertainty_m`.
    pub fn time(self, length_m: f64, uncertainty_m: f64) -> Elapsed {
        let expected_s = length_m / self.expected;
        Elapsed {
            earliest_s: (length_m - uncertainty_m).max(0.0) / self.fastest,
            expected_s,
            latest_s: (length_m + uncertainty_m) / self.slowest,
            steady_s: expected_s,
            is_open: false,
        }
    }
}

/// The speeds of one aircraft on one plan.
#[derive(Clone, Copy)]
pub struct Pace<'a> {
    pub plan: &'a FlightPlan,
    pub rules: &'a Rules,
    pub airframe: Option<Airframe>,
}

impl Pace<'_> {
    /// A rotor's speed over the ground from `from` to `to`. It holds what it is told, as far as its
    /// airspeed allows.
    pub fn hovering(self, speeds: Speeds, from: Coord, to: Coord) -> Rate {
        let Rules { vehicle, wind, .. } = self.rules;
        let own_mps = match self.airframe {
            Some(Airframe::Vtol) => VTOL_HOVER_MPS,
            _ => vehicle.speed_mps,
        };
        let usual = Rate::or_else(expected_mps(self.plan.hover_mps, own_mps), own_mps);
        let told = match speeds.ground {
            Some(mps) if speeds.may_have_lapsed => {
                Rate { fastest: mps.max(usual.fastest), slowest: mps.min(usual.slowest), ..usual }
            }
            Some(mps) => Rate::or_else(mps, mps),
            None => usual,
        };
        let most_mps =
            wind.ground_speed_mps(vehicle.speed_mps, self.plan.space, from, to).max(CRAWL_MPS);
        Rate { expected: told.expected.min(most_mps), slowest: told.slowest.min(most_mps), ..told }
    }

    /// A wing's airspeed. An autopilot ignores one that is outside its limits.
    pub fn airspeed(self, speeds: Speeds) -> Rate {
        let own_mps = self.rules.vehicle.speed_mps;
        Rate::or_else(
            speeds.air.unwrap_or_else(|| expected_mps(self.plan.cruise_mps, own_mps)),
            own_mps,
        )
    }

    /// A wing's speed over the ground from `from` to `to`, at `amsl_m`.
    pub fn winged(self, speeds: Speeds, from: Coord, to: Coord, amsl_m: f64) -> Rate {
        let over_ground = |airspeed_mps: f64| {
            self.rules.wind.ground_speed_mps(airspeed_mps, self.plan.space, from, to).max(CRAWL_MPS)
        };
        let air = self.airspeed(speeds);
        let true_mps = air.fastest * (1.0 + amsl_m.max(0.0) * TRUE_AIRSPEED_PER_M);
        let least_mps = speeds.ground.unwrap_or(0.0);
        Rate {
            fastest: over_ground(true_mps).max(least_mps),
            expected: over_ground(air.expected).max(least_mps),
            slowest: over_ground(air.slowest),
        }
    }

    /// The most that a wing makes over the ground on any heading, in metres a second.
    pub fn downwind_mps(self, speeds: Speeds) -> f64 {
        self.airspeed(speeds).fastest.max(speeds.ground.unwrap_or(0.0)) + self.rules.wind.speed_mps
    }

    /// The time to rise by `rise_m`, or to sink if that is negative.
    pub fn climb(self, speeds: Speeds, rise_m: f64) -> Elapsed {
        let vehicle = &self.rules.vehicle;
        let (told, own_mps) = match rise_m >= 0.0 {
            true => (speeds.climb, vehicle.climb_mps),
            false => (speeds.descent, vehicle.descent_mps),
        };
        let told_mps = told.unwrap_or(own_mps);
        Rate::or_else(told_mps.min(own_mps), told_mps.max(own_mps)).time(rise_m.abs(), 0.0)
    }

    /// A rotor's climb from the ground to `height_m`.
    pub fn lift_off(self, speeds: Speeds, height_m: f64) -> Elapsed {
        Elapsed { steady_s: 0.0, ..self.climb(speeds, height_m) + Elapsed::up_to(LIFT_OFF_S) }
    }

    /// A rotor's descent from `height_m` onto ground that is `below_home_m` lower than home. Without
    /// a rangefinder it slows down by its height above home.
    pub fn touch_down(self, speeds: Speeds, height_m: f64, below_home_m: f64) -> Elapsed {
        let slow_mps = SLOW_LANDING_MPS.min(self.rules.vehicle.descent_mps);
        let slowing_at = |slow_m: f64| {
            let slow_m = slow_m.min(height_m);
            self.climb(speeds, slow_m - height_m) + Elapsed::exactly(slow_m / slow_mps)
        };
        Elapsed::between(
            self.climb(speeds, -height_m).earliest_s,
            slowing_at(SLOW_LANDING_M).expected_s,
            slowing_at(SLOW_LANDING_M + below_home_m.max(0.0)).latest_s,
        )
    }

    /// `turns` circles of `radius_m`, at `rate` in still air.
    pub fn circling(self, rate: Rate, radius_m: f64, turns: f64) -> Elapsed {
        let upwind_mps = (self.rules.vehicle.speed_mps - self.rules.wind.speed_mps).max(CRAWL_MPS);
        let slowest = rate.slowest.min(upwind_mps);
        Elapsed { steady_s: 0.0, ..Rate { slowest, ..rate }.time(TAU * radius_m * turns, 0.0) }
    }
}

/// The speed that a plan `stated`, unless that is the aircraft's own, which files round to a whole number.
fn expected_mps(stated: Option<f64>, own_mps: f64) -> f64 {
    stated.filter(|mps| (mps - own_mps).abs() > 0.5).unwrap_or(own_mps)
}

/// What a rotor loses by slowing from `speed_mps` and speeding up again, on a leg of `length_m`.
/// `stops` is 1 for a full stop and a start.
pub fn settling(speed_mps: f64, length_m: f64, stops: f64) -> Elapsed {
    // A short leg never reaches its speed.
    let reached_mps = speed_mps.min((length_m * ROTOR_ACCELERATION_MPS2).sqrt());
    let unreached_s =
        if reached_mps > 0.0 { length_m / reached_mps - length_m / speed_mps } else { 0.0 };
    let easing_s = ROTOR_EASING_S * (length_m / speed_mps).min(1.0);
    Elapsed::up_to(stops * (reached_mps / ROTOR_ACCELERATION_MPS2 + easing_s + unreached_s))
}

/// The share of a full stop that a rotor makes at `corner`, between legs from `from` and to `to`.
pub fn stop_share(space: Space, from: Coord, corner: Coord, to: Coord) -> f64 {
    let east_scale = if space == Space::Geographic { corner.y.to_radians().cos() } else { 1.0 };
    let [into, out_of] = [(from, corner), (corner, to)].map(|(a, b)| {
        let offset = b.point() - a.point();
        crate::Point::new(offset.x * east_scale, offset.y)
    });
    let lengths = (into.length_squared() * out_of.length_squared()).sqrt();
    if lengths == 0.0 {
        return 1.0;
    }
    stop_share_of(into.dot(out_of) / lengths)
}

/// The same for a turn whose angle has this `cosine`.
fn stop_share_of(cosine: f64) -> f64 {
    // The change of velocity, which is the sine of half the turn, overlaps with cutting the corner.
    let half_sine = ((1.0 - cosine) / 2.0).max(0.0).sqrt();
    half_sine * (0.3 + 0.6 * half_sine)
}

/// The seconds that a rotor at `speed_mps` loses in a turn between long legs, whose angle has this
/// `cosine`.
pub fn corner_s(speed_mps: f64, cosine: f64) -> f64 {
    stop_share_of(cosine) * (speed_mps / ROTOR_ACCELERATION_MPS2 + ROTOR_EASING_S)
}
