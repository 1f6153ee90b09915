//! The aircraft between two steps: all that the next leg depends on.

use super::pace::{Elapsed, Speeds};
use crate::{Coord, Fix, Vertical};

/// One way in which the plan may have been flown so far.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub aircraft: Aircraft,
    pub clock: Elapsed,
    /// Whether this is the way to expect.
    pub is_expected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aircraft {
    /// The number of the step that it was last sent to.
    pub step: usize,
    /// The number of the first jump that it has taken since.
    pub jump: Option<usize>,
    pub mode: Mode,
    /// Whether the plan has said where it is. Until then `fix` means nothing.
    pub is_placed: bool,
    /// Where it was sent.
    pub fix: Fix,
    /// The altitude of `fix`, in metres.
    pub amsl_m: f64,
    /// How far from `fix` it can be, in metres. It makes that good over the whole next leg.
    pub spread_m: f64,
    /// How far below and above `fix` it can be, in metres.
    pub lag_m: [f64; 2],
    /// How it comes in, unless it has stopped.
    pub arrival: Option<Arrival>,
    /// Whether it has just taken off, and may still be climbing out.
    pub is_departing: bool,
    pub speeds: Speeds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Landed,
    /// On rotors.
    Hovering,
    /// On wings.
    Winged,
}

/// The leg on which an aircraft passes a waypoint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Arrival {
    pub from: Coord,
    pub from_amsl_m: f64,
    pub is_spline: bool,
    /// As the waypoint gives them.
    pub acceptance_m: f64,
    pub pass_by_m: f64,
    /// How far left and right of the leg a wing can still be from its earlier turns, in metres.
    pub stray_m: [f64; 2],
    /// How far before `from` a wing can have begun to turn onto the leg, in metres.
    pub lead_m: f64,
    /// How far below and above `from_amsl_m` it can have begun the leg, in metres.
    pub from_lag_m: [f64; 2],
}

impl Aircraft {
    /// An aircraft on the ground, at a place that is not known yet.
    pub fn unplaced() -> Self {
        Self {
            step: 0,
            jump: None,
            mode: Mode::Landed,
            is_placed: false,
            fix: Fix { at: Coord::default(), vertical: Vertical::AboveGround(0.0) },
            amsl_m: 0.0,
            spread_m: 0.0,
            lag_m: [0.0; 2],
            arrival: None,
            is_departing: false,
            speeds: Speeds::default(),
        }
    }

    /// This aircraft at rest exactly at `fix`, where step number `step` sent it.
    pub fn settled(self, step: usize, fix: Fix, amsl_m: f64) -> Self {
        let (mode, speeds) = (self.mode, self.speeds);
        Self { step, mode, is_placed: true, fix, amsl_m, speeds, ..Self::unplaced() }
    }

    /// The lowest and highest altitude at which it can be, in metres.
    pub fn altitudes_m(&self) -> (f64, f64) {
        (self.amsl_m - self.lag_m[0], self.amsl_m + self.lag_m[1])
    }
}
