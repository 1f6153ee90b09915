//! Safe intervals (Phillips and Likhachev 2011) for one passage: the departures and the holds that
//! differ in which zones they meet.

use std::f64::consts::TAU;

use super::passage::{Crossing, Passage};
use super::reach::{Reach, Side};
use super::sky::Sky;

/// What a second of holding costs: a little less than one of flight, so that no detour fills it.
const HOLD_COST: f64 = 0.98;
/// What leaving a second later costs. It only breaks ties.
pub(super) const DELAY_COST: f64 = 1e-4;
/// What a rotor may lose by stopping and starting, in seconds.
const STOP_S: f64 = 10.0;

/// When a passage is flown.
pub(super) struct Timing<'a> {
    sky: &'a Sky<'a>,
    from: &'a Reach,
    passage: &'a Passage,
    /// How long the aircraft holds before it.
    pub hold_s: f64,
    /// The least and the most by which it has left late.
    delays_s: [f64; 2],
}

impl<'a> Timing<'a> {
    /// The timings of `passage` that are worth trying after `from`. It holds only if it cannot leave
    /// any later.
    pub fn all(sky: &'a Sky<'a>, from: &'a Reach, passage: &'a Passage) -> Vec<Self> {
        let plain = Self { sky, from, passage, hold_s: 0.0, delays_s: from.delays_s };
        let [least_s, most_s] = from.delays_s;
        let (mut cuts_s, mut timings) = (Vec::new(), Vec::new());
        // A hold counts for less than its length, since the aircraft may be early.
        let worth = sky.rules.with_slack((1.0, 0.0)).0 - sky.rules.with_slack((0.0, 0.0)).0;
        for crossing in &passage.crossings {
            for conflict_s in plain.conflicts_s(crossing, 0.0) {
                cuts_s.extend(
                    conflict_s.into_iter().filter(|&cut_s| least_s < cut_s && cut_s < most_s),
                );
                let hold_s =
                    ((conflict_s[1] - most_s) / worth).floor() + 1.0 + plain.head_start_s();
                let helps = conflict_s[1] >= most_s && crossing.shares[0] > 0.0;
                if helps && from.held_s + hold_s <= sky.longest_hold_s {
                    timings.push(Self { hold_s, delays_s: [most_s; 2], ..plain });
                }
            }
        }
        cuts_s.sort_by(f64::total_cmp);
        let (firsts, lasts) =
            ([least_s].into_iter().chain(cuts_s.clone()), cuts_s.iter().chain([&most_s]));
        let unheld = firsts
            .zip(lasts)
            .map(|(first_s, &last_s)| Self { delays_s: [first_s, last_s], ..plain });
        timings.splice(..0, unheld);
        timings
    }

    /// How much sooner a wing can be on its way from the near side of its circle, in whole seconds.
    fn head_start_s(&self) -> f64 {
        let speed_mps = self.sky.rules.vehicle.speed_mps - self.sky.rules.wind.speed_mps;
        self.sky.turning.map_or(0.0, |turning| (turning.circling_m(None) / speed_mps).ceil())
    }

    /// The least and the most by which the hold puts the clock on.
    fn held_s(&self) -> [f64; 2] {
        if self.hold_s == 0.0 {
            return [0.0; 2];
        }
        // A wing circles on until it heads for its next waypoint.
        let leaving_s = self.sky.turning.map_or(STOP_S, |_| (TAU + 1.0) * self.head_start_s());
        [self.hold_s - self.head_start_s(), self.hold_s + leaving_s]
    }

    /// The ranges of delay for which `crossing` is closed while the aircraft may be in it, if it
    /// loses `slowed_s` on the passage.
    fn conflicts_s<'c>(
        &self,
        crossing: &'c Crossing,
        slowed_s: f64,
    ) -> impl Iterator<Item = [f64; 2]> + use<'c> {
        let ([first, last], [early_s, late_s]) = (crossing.shares, self.from.clock_s);
        let (held_s, cruise_s) = (self.held_s(), self.passage.cruise_s);
        let early_s = match first > 0.0 {
            true => early_s + held_s[0] + first * cruise_s * self.sky.haste,
            false if self.from.lifts_off => 0.0,
            false => early_s,
        };
        let lands = last == 1.0 && self.passage.end.is_some_and(|end| end.touches_down);
        let landing_s =
            if lands { self.sky.band_m[1] / self.sky.descent_mps + 2.0 * STOP_S } else { 0.0 };
        let late_s = late_s + held_s[1] + last * cruise_s + slowed_s + landing_s;
        let (early_s, late_s) = self.sky.rules.with_slack((early_s, late_s));
        let closed_s = crossing.layer.closed_s.iter().flatten();
        closed_s.map(move |&[from_s, to_s]| [from_s - late_s, to_s - early_s])
    }

    /// Whether the layer of `crossing` is closed while the aircraft may be in it.
    pub fn meets(&self, crossing: &Crossing) -> bool {
        let delay_s = self.delays_s[0].midpoint(self.delays_s[1]);
        crossing.layer.closed_s.is_none()
            || self
                .conflicts_s(crossing, 0.0)
                .any(|[from_s, to_s]| from_s <= delay_s && delay_s <= to_s)
    }

    /// The same for a `crossing` of the circle in which a wing holds.
    pub fn meets_in_hold(&self, crossing: &Crossing) -> bool {
        self.meets(&Crossing { shares: [0.0; 2], ..crossing.clone() })
    }

    /// `from` as it sets out along the passage.
    pub fn begin(&self, from: &Reach) -> Reach {
        let (held_s, later_s) = (self.held_s(), self.delays_s[0] - from.delays_s[0]);
        let stopping_s = if self.hold_s > 0.0 { STOP_S / 2.0 } else { 0.0 };
        Reach {
            cost_s: from.cost_s + HOLD_COST * self.hold_s + stopping_s + DELAY_COST * later_s,
            clock_s: [0, 1].map(|end| from.clock_s[end] + held_s[end]),
            held_s: from.held_s + self.hold_s,
            delays_s: self.delays_s,
            ..*from
        }
    }

    /// `reach`, which has passed the layers on `sides`, unless its slowing has let one of them close.
    pub fn confirm(&self, mut reach: Reach, sides: &[Side]) -> Option<Reach> {
        let slowed_s =
            reach.clock_s[1] - self.from.clock_s[1] - self.held_s()[1] - self.passage.cruise_s;
        let delay_s = self.delays_s[0].midpoint(self.delays_s[1]);
        let open =
            self.passage.crossings.iter().zip(sides).filter(|(_, side)| **side == Side::Through);
        for (crossing, _) in open {
            let closings =
                self.conflicts_s(crossing, slowed_s).zip(crossing.layer.closed_s.iter().flatten());
            for ([from_s, _], &[closes_s, _]) in closings.filter(|([_, to_s], _)| *to_s > delay_s) {
                reach.delays_s[1] = reach.delays_s[1].min(from_s + 1e-6);
                if crossing.shares[1] == 1.0 {
                    reach.closes_s = reach.closes_s.min(closes_s);
                }
            }
        }
        (reach.delays_s[0] <= reach.delays_s[1]).then_some(reach)
    }
}
