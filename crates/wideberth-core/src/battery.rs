//! How much of an aircraft's charge a flight uses.

use std::ops::{Add, Mul};

use crate::envelope::{Leg, LegKind};
use crate::{Airframe, Envelope, Vehicle};

/// A battery, and the power that the aircraft draws from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Battery {
    /// The energy that it holds at take-off, in watt hours.
    pub energy_wh: f64,
    /// In a hover or a vertical descent, in watts.
    pub hover_w: f64,
    /// At the cruise speed.
    pub cruise_w: f64,
    /// At the fastest climb.
    pub climb_w: f64,
}

/// The seconds spent at each power.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Effort {
    pub hover_s: f64,
    pub cruise_s: f64,
    pub climb_s: f64,
}

impl Effort {
    fn seconds(self) -> f64 {
        self.hover_s + self.cruise_s + self.climb_s
    }
}

impl Add for Effort {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            hover_s: self.hover_s + other.hover_s,
            cruise_s: self.cruise_s + other.cruise_s,
            climb_s: self.climb_s + other.climb_s,
        }
    }
}

impl Mul<f64> for Effort {
    type Output = Self;

    fn mul(self, times: f64) -> Self {
        Self {
            hover_s: self.hover_s * times,
            cruise_s: self.cruise_s * times,
            climb_s: self.climb_s * times,
        }
    }
}

impl Vehicle {
    /// The longest cruise that leaves the reserve, in seconds, if the endurance or the battery is known.
    pub fn usable_s(&self) -> Option<f64> {
        let cruise_s = self.battery.map(|it| 3_600.0 * it.energy_wh / it.cruise_w);
        let whole_s = self.endurance_s.into_iter().chain(cruise_s).reduce(f64::min)?;
        Some(whole_s * (1.0 - self.reserve))
    }

    /// The share of a full charge that `effort` uses: of the battery or of the endurance, whichever
    /// is more.
    pub(crate) fn drain(&self, effort: Effort) -> Option<f64> {
        let of_battery = self.battery.map(|Battery { energy_wh, hover_w, cruise_w, climb_w }| {
            let joules =
                effort.hover_s * hover_w + effort.cruise_s * cruise_w + effort.climb_s * climb_w;
            joules / 3_600.0 / energy_wh
        });
        let of_endurance = self.endurance_s.map(|whole_s| effort.seconds() / whole_s);
        of_battery.into_iter().chain(of_endurance).reduce(f64::max)
    }
}

impl Envelope {
    /// The most of a full charge that the flight uses, if the endurance or the battery is known.
    pub fn drain(&self, vehicle: &Vehicle) -> Option<f64> {
        vehicle.usable_s()?;
        if self.longest_s.is_infinite() {
            return Some(f64::INFINITY);
        }
        let legs = self.legs.iter().filter(|leg| leg.is_expected);
        let once = legs.fold(Effort::default(), |sum, leg| sum + self.effort(leg, vehicle));
        // A loop's legs are listed once, and a wait on the ground is no leg.
        vehicle.drain(once * (self.longest_s / once.seconds().max(1e-9)))
    }

    /// The seconds of cruise that use as much as the flight, to compare with [`Vehicle::usable_s`].
    pub fn spent_s(&self, vehicle: &Vehicle) -> f64 {
        match vehicle.battery.and(self.drain(vehicle).zip(vehicle.usable_s())) {
            Some((drain, usable_s)) => drain * usable_s / (1.0 - vehicle.reserve),
            None => self.longest_s,
        }
    }

    /// What `leg` takes at its slowest.
    pub(crate) fn effort(&self, leg: &Leg, vehicle: &Vehicle) -> Effort {
        let seconds = (leg.end.latest_s - leg.start.latest_s).max(0.0);
        let rise_m = self.amsl_m(leg.to) - self.amsl_m(leg.from);
        let climb_s = (rise_m / vehicle.climb_mps).clamp(0.0, seconds);
        let hovers = match self.airframe {
            Some(Airframe::Wing) => false,
            Some(Airframe::Vtol) => matches!(leg.kind, LegKind::TakeOff | LegKind::Landing),
            _ => leg.length_m == 0.0,
        };
        match hovers {
            true => Effort { hover_s: seconds - climb_s, cruise_s: 0.0, climb_s },
            false => Effort { hover_s: 0.0, cruise_s: seconds - climb_s, climb_s },
        }
    }
}
