//! Collects legs and their sweeps. A leg that is flown again only widens its times.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use super::aircraft::{Aircraft, Branch};
use super::{Elapsed, Leg, LegKind, Sweep};
use crate::{Fix, Vertical};

type FixKey = (Discriminant<Vertical>, [u64; 3]);
type LegKey = (LegKind, usize, FixKey, FixKey);

#[derive(Default)]
pub struct Recorder {
    pub legs: Vec<Leg>,
    pub sweeps: Vec<Sweep>,
    /// Each leg's index, and the aircraft that have begun it. It is kept only once a leg may be
    /// flown twice, which spares most plans the cost.
    seen: Option<HashMap<LegKey, (usize, Vec<Aircraft>)>>,
    /// How many of the sweeps belong to legs that are already recorded.
    assigned: usize,
}

/// A leg that is about to be recorded.
pub struct Move {
    pub kind: LegKind,
    pub step: usize,
    pub to: Fix,
    pub length_m: f64,
    pub time: Elapsed,
    pub excess_climb_mps: Option<f64>,
}

impl Move {
    /// A leg that stays over one place.
    pub fn in_place(kind: LegKind, step: usize, to: Fix, time: Elapsed) -> Self {
        Self { kind, step, to, length_m: 0.0, time, excess_climb_mps: None }
    }
}

impl Recorder {
    pub fn with_capacity(legs: usize) -> Self {
        Self { legs: Vec::with_capacity(legs), sweeps: Vec::with_capacity(legs), ..Self::default() }
    }

    /// From now on, a leg may be one that has been flown before.
    pub fn expect_repeats(&mut self) {
        let known = |(index, leg): (usize, &Leg)| {
            ((leg.kind, leg.to_step, key(leg.from), key(leg.to)), (index, Vec::new()))
        };
        if self.seen.is_none() {
            self.seen = Some(self.legs.iter().enumerate().map(known).collect());
        }
    }

    /// Forgets which aircraft have flown each leg, so that their sweeps are recorded afresh.
    pub fn forget_aircraft(&mut self) {
        self.seen = None;
        self.expect_repeats();
    }

    /// Records that `branch` flies a leg, which fills the sweeps that were pushed since the last
    /// one, and moves its clock on.
    pub fn record(&mut self, branch: &mut Branch, flown: Move) {
        let (aircraft, start) = (&branch.aircraft, branch.clock);
        branch.clock = start + flown.time;
        let mut index = self.legs.len();
        if let Some(seen) = &mut self.seen {
            let key = (flown.kind, flown.step, key(aircraft.fix), key(flown.to));
            let (known, aircrafts) = seen.entry(key).or_insert((index, Vec::new()));
            index = *known;
            if aircrafts.contains(aircraft) {
                self.sweeps.truncate(self.assigned);
            } else {
                aircrafts.push(*aircraft);
            }
        }
        self.sweeps[self.assigned..].iter_mut().for_each(|sweep| sweep.leg = index);
        self.assigned = self.sweeps.len();
        if let Some(leg) = self.legs.get_mut(index) {
            leg.start.include(start);
            leg.end.include(branch.clock);
            leg.spread_m = leg.spread_m.max(aircraft.spread_m);
            leg.excess_climb_mps = leg.excess_climb_mps.or(flown.excess_climb_mps);
            return;
        }
        self.legs.push(Leg {
            kind: flown.kind,
            from_step: aircraft.step,
            to_step: flown.step,
            jump: aircraft.jump,
            from: aircraft.fix,
            to: flown.to,
            length_m: flown.length_m,
            spread_m: aircraft.spread_m,
            came_from: aircraft.arrival.map(|arrival| arrival.from),
            start,
            end: branch.clock,
            is_expected: branch.is_expected,
            excess_climb_mps: flown.excess_climb_mps,
        });
    }

    /// The legs in the order of their steps, and the sweeps in the order of their legs.
    pub fn finish(mut self) -> (Vec<Leg>, Vec<Sweep>) {
        if self.seen.is_none() {
            return (self.legs, self.sweeps);
        }
        let mut order: Vec<usize> = (0..self.legs.len()).collect();
        order.sort_by_key(|&index| self.legs[index].jump.unwrap_or(self.legs[index].to_step));
        let mut new_index = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| new_index[old] = new);
        self.sweeps.iter_mut().for_each(|sweep| sweep.leg = new_index[sweep.leg]);
        self.sweeps.sort_by_key(|sweep| sweep.leg);
        (order.into_iter().map(|index| self.legs[index]).collect(), self.sweeps)
    }
}

fn key(fix: Fix) -> FixKey {
    (discriminant(&fix.vertical), [fix.at.x, fix.at.y, fix.vertical.metres()].map(f64::to_bits))
}
