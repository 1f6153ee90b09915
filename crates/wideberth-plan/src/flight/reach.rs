//! Label setting in position, height and time: what an aircraft can have reached at a point, and
//! what it can reach from there along one passage.
//!
//! A label holds *intervals*, so that neither heights nor departures are sampled. The altitudes that
//! can be had at no extra cost widen by the rates of climb and descent, and are cut by the band and by
//! the side on which each zone is passed. Where they fall short a rotor slows down, and a wing fails.

use wideberth_core::envelope::corner_s;
use wideberth_core::{Point, Space};

use super::passage::{Crossing, Passage, Spot};
use super::sky::{SHORTEST_LEG_S, Sky};
use super::timing::Timing;
use super::trip::Start;
use super::turns::SHARPEST_COSINE;

/// How far from its line the ground counts for a rotor and for a wing, in metres.
const ROTOR_WIDTH_M: f64 = 2.0;
const WING_WIDTH_M: f64 = 8.0;
/// What each bend costs beyond its time, in seconds, so that there are few.
const BEND_S: f64 = 0.1;
/// What a metre off the wanted height costs, in seconds. It only breaks ties.
const STRAY_S: f64 = 1e-3;
/// Of how many layers on one passage both sides are tried. The rest are passed on the nearer.
const MOST_FORKS: usize = 3;
/// The sine of a turn that is none.
const STRAIGHT: f64 = 1e-4;

/// The state of an aircraft at a point of its way.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub cost_s: f64,
    /// The earliest and latest that it is here, in seconds after it leaves.
    pub clock_s: [f64; 2],
    /// How long it has held so far.
    pub held_s: f64,
    /// The least and the most by which it can have left late, in seconds.
    pub delays_s: [f64; 2],
    /// When a zone here next closes, in seconds after the planned departure.
    pub closes_s: f64,
    /// The least and greatest altitude that it can have.
    pub altitudes_m: [f64; 2],
    /// Its direction, or nothing if it can leave in any.
    pub course: Point,
    /// How far a wing has flown straight since its last turn, in metres.
    pub straight_m: f64,
    /// How far off its line it can be, in metres.
    pub stray_m: f64,
    /// Whether it has just climbed straight up to here.
    pub lifts_off: bool,
}

impl Reach {
    /// This label once the aircraft has stayed where it is for `seconds`.
    pub fn after_stay(&self, seconds: f64) -> Self {
        Self { clock_s: self.clock_s.map(|time_s| time_s + seconds), ..*self }
    }
}

/// How a layer is passed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    /// It is not active then.
    Through,
    Under,
    Over,
}

/// How far beside a passage the aircraft can be, after its turn onto it.
#[derive(Clone, Copy, Default)]
pub(super) struct Swerve {
    aside_m: f64,
    /// Where along the passage that begins and ends to fade, in metres.
    fades_m: [f64; 2],
}

impl Swerve {
    fn at(&self, along_m: f64) -> f64 {
        match along_m >= self.fades_m[1] {
            true => 0.0,
            false => {
                let left = (self.fades_m[1] - along_m) / (self.fades_m[1] - self.fades_m[0]);
                self.aside_m * left.min(1.0)
            }
        }
    }
}

/// One way to fly a passage.
pub(super) struct Choice<'a> {
    pub hold_s: f64,
    pub swerve: Swerve,
    /// For each crossing.
    pub sides: &'a [Side],
}

/// How closely two labels must agree for one to stand for the other, and how a search counts.
#[derive(Clone, Copy)]
pub(super) struct Grain {
    pub cost_s: f64,
    pub altitude_m: f64,
    /// Kept from the band's limits beyond the sky's own cushion, in metres.
    pub cushion_m: f64,
    /// Whether turns cost time. Those of a lattice's zigzag do not.
    pub counts_turns: bool,
    /// Whether a wing's turns are refused where they have no room.
    pub limits_turns: bool,
    /// The most labels at one point.
    pub most_labels: usize,
}

/// Moves labels along passages.
#[derive(Clone, Copy)]
pub(super) struct Stepper<'a> {
    pub sky: &'a Sky<'a>,
    pub grain: Grain,
}

impl Stepper<'_> {
    /// The label at `start`.
    pub fn first(&self, space: Space, start: &Start) -> Reach {
        let course = |from| Point::from_bearing(space.bearing(start.at, from) + 180.0);
        let is_wide = start.spread_m > 0.0;
        Reach {
            cost_s: start.penalty_s,
            clock_s: start.clock_s,
            held_s: 0.0,
            delays_s: [0.0, self.sky.wait_s],
            closes_s: f64::INFINITY,
            altitudes_m: start.altitudes_m,
            course: start.came_from.map(course).unwrap_or_default(),
            straight_m: if is_wide { -start.first_leg_m() } else { f64::MAX },
            // Slopes say little of ground so far off. Its altitudes and the checker see to the rest.
            stray_m: if start.lifts_off { start.spread_m / 3.0 } else { 0.0 },
            lifts_off: start.lifts_off,
        }
    }

    /// Whether `one` can do all that `other` can, at no more cost.
    #[inline]
    pub fn covers(&self, one: &Reach, other: &Reach) -> bool {
        let (sky, Grain { cost_s, altitude_m, .. }) = (self.sky, self.grain);
        let spare_s = other.cost_s + cost_s - one.cost_s;
        if spare_s < 0.0 {
            return false;
        }
        let down_m = one.altitudes_m[0] - other.altitudes_m[0] - altitude_m;
        let up_m = other.altitudes_m[1] - one.altitudes_m[1] - altitude_m;
        let has_heights = match sky.turning {
            None => up_m <= spare_s * sky.climb_mps && down_m <= spare_s * sky.descent_mps,
            Some(_) => up_m <= 0.0 && down_m <= 0.0 && one.course.dot(other.course) > 0.75,
        };
        let behind_s = |end: usize| {
            other.delays_s[end] + other.clock_s[0] - one.delays_s[end] - one.clock_s[0]
        };
        // It can be there as early, and by holding as late.
        has_heights
            && (sky.rules.depart.is_none()
                || one.closes_s >= other.closes_s
                    && behind_s(0) >= -1.0 - 0.05 * spare_s
                    && behind_s(1) <= 1.0 + 1.1 * spare_s)
    }

    /// `from` once it has turned onto a passage of `length_m` along `course`, if it can.
    #[inline]
    pub fn turned(&self, from: &Reach, course: Point, length_m: f64) -> Option<(Reach, Swerve)> {
        let (cosine, sine) = (from.course.dot(course), from.course.cross(course).abs());
        let is_turn = sine > STRAIGHT || cosine < 0.0;
        let mut reach =
            Reach { course: if length_m > 0.0 { course } else { from.course }, ..*from };
        let Some(turning) = self.sky.turning else {
            if is_turn {
                let lost_s = corner_s(self.sky.rules.vehicle.speed_mps, cosine);
                reach.clock_s[1] += lost_s;
                reach.cost_s += if self.grain.counts_turns { lost_s + BEND_S } else { 0.0 };
            }
            return Some((reach, Swerve::default()));
        };
        let (mut aside_m, mut fades_m) = turning.swerve_m(Point::new(1.0, 0.0));
        reach.straight_m += length_m;
        if is_turn {
            let lead_m = turning.widest_m * 1.02 * sine / (1.0 + cosine);
            let has_room = cosine >= SHARPEST_COSINE && lead_m <= from.straight_m.min(length_m);
            if self.grain.limits_turns && !has_room {
                return None;
            }
            (aside_m, fades_m) = turning.swerve_m(Point::new(cosine, sine));
            reach.straight_m = length_m - lead_m;
            let lost_s = aside_m * (1.0 - cosine) / turning.speed_mps;
            reach.clock_s[1] += 2.0 * lost_s;
            reach.cost_s += if self.grain.counts_turns { lost_s + 3.0 * BEND_S } else { 0.0 };
        }
        let swerve = Swerve { aside_m: aside_m.max(from.stray_m), fades_m };
        reach.stray_m = swerve.at(length_m);
        Some((reach, swerve))
    }

    /// The most that `from` could reach after `cruise_s`, over ground at `ground_m`.
    #[inline]
    pub fn hope(&self, from: &Reach, cruise_s: f64, ground_m: f64) -> Option<Reach> {
        let (sky, [low_m, high_m]) = (self.sky, from.altitudes_m);
        let [floor_m, ceiling_m] = sky.band_m.map(|height_m| ground_m + height_m);
        let (low_m, high_m) =
            (low_m - sky.descent_mps * cruise_s, high_m + sky.climb_mps * cruise_s);
        let can_follow =
            sky.turning.is_none() || !sky.has_band() || low_m <= ceiling_m && high_m >= floor_m;
        can_follow.then(|| Reach {
            cost_s: from.cost_s + cruise_s,
            clock_s: [from.clock_s[0] + cruise_s * sky.haste, from.clock_s[1] + cruise_s],
            closes_s: f64::INFINITY,
            altitudes_m: [low_m, high_m].map(|amsl_m| amsl_m.max(floor_m).min(ceiling_m)),
            ..*from
        })
    }

    /// What `from`, which has turned onto `passage`, would reach if no zone lay across it.
    #[inline]
    pub fn unhindered(&self, from: &Reach, passage: &Passage, swerve: Swerve) -> Option<Reach> {
        self.fly(from, passage, &Choice { hold_s: 0.0, swerve, sides: &[] }).ok()
    }

    /// Gives `emit` all that `from`, which has turned onto `passage`, can reach at its end.
    pub fn advance(
        &self,
        from: &Reach,
        passage: &Passage,
        swerve: Swerve,
        mut emit: impl FnMut(Reach, &Choice),
    ) {
        let (mut sides, mut forks) = (Vec::new(), Vec::new());
        for timing in Timing::all(self.sky, from, passage) {
            let Some((from, swerve)) = self.held(from, passage, swerve, &timing) else { continue };
            sides.clear();
            forks.clear();
            for (index, crossing) in passage.crossings.iter().enumerate() {
                let open = match timing.meets(crossing) {
                    true => self.open_sides(&from, passage, crossing),
                    false => [Some(Side::Through), None],
                };
                let Some(side) = open[0].or(open[1]) else { break };
                sides.push(side);
                forks.extend(open[0].and(open[1]).map(|other| (index, [side, other])));
            }
            if sides.len() < passage.crossings.len() {
                continue;
            }
            forks.truncate(MOST_FORKS);
            for picks in 0..1_usize << forks.len() {
                for (bit, &(index, both)) in forks.iter().enumerate() {
                    sides[index] = both[picks >> bit & 1];
                }
                let choice = Choice { hold_s: timing.hold_s, swerve, sides: &sides };
                let reach = self.fly(&from, passage, &choice).ok();
                if let Some(mut reach) = reach.and_then(|reach| timing.confirm(reach, &sides)) {
                    reach.cost_s += STRAY_S * f64::from(picks.count_ones());
                    emit(reach, &choice);
                }
            }
        }
    }

    /// `from` after the hold of `timing`, if there is room for it.
    fn held(
        &self,
        from: &Reach,
        passage: &Passage,
        swerve: Swerve,
        timing: &Timing,
    ) -> Option<(Reach, Swerve)> {
        let mut reach = timing.begin(from);
        let Some(turning) = self.sky.turning.filter(|_| timing.hold_s > 0.0) else {
            return Some((reach, swerve));
        };
        let circle = passage.circle.as_deref()?;
        let side = |crossing| match timing.meets_in_hold(crossing) {
            true => self.open_sides(from, circle, crossing).into_iter().flatten().next(),
            false => Some(Side::Through),
        };
        let sides: Vec<Side> = circle.crossings.iter().map(side).collect::<Option<_>>()?;
        let choice = Choice { hold_s: 0.0, swerve: Swerve::default(), sides: &sides };
        reach.altitudes_m = self.fly(from, circle, &choice).ok()?.altitudes_m;
        let swerve = Swerve { aside_m: turning.circling_m(None), fades_m: [0.0, passage.length_m] };
        Some((reach, swerve))
    }

    /// The sides on which `crossing` may be passed, the nearer to the wanted height first.
    fn open_sides(
        &self,
        from: &Reach,
        passage: &Passage,
        crossing: &Crossing,
    ) -> [Option<Side>; 2] {
        let ([first, last], layer) = (crossing.shares, &crossing.layer);
        let ground_m = passage.ground[crossing.stations[0]].amsl_m;
        let [floor_m, ceiling_m] = [layer.floor, layer.ceiling].map(|limit| limit.amsl_m(ground_m));
        let [mut under, mut over] = layer.open_sides();
        // Take-off and landing pass through all that lies below the flight.
        let lands = last == 1.0 && passage.end.is_some_and(|end| end.touches_down);
        over &= !(lands || first == 0.0 && from.lifts_off);
        if under && over && first == 0.0 {
            let middle_m = floor_m.midpoint(ceiling_m);
            (under, over) = (from.altitudes_m[0] < middle_m, from.altitudes_m[1] > middle_m);
        }
        under &= floor_m >= ground_m + self.sky.band_m[0] - 1e-6;
        over &= ceiling_m <= ground_m + self.sky.band_m[1] + 1e-6;
        let (under, over) = (under.then_some(Side::Under), over.then_some(Side::Over));
        let wanted_m = self.sky.wanted.amsl_m(ground_m, 0.5);
        if ceiling_m - wanted_m <= wanted_m - floor_m { [over, under] } else { [under, over] }
    }

    /// The least and greatest altitude allowed at each station of `passage`.
    #[inline]
    pub fn lanes<'p>(
        &'p self,
        passage: &'p Passage,
        choice: &'p Choice,
    ) -> impl Iterator<Item = [f64; 2]> + 'p {
        let (sky, last) = (self.sky, passage.ground.len() - 1);
        let step_m = passage.length_m / last as f64;
        let width_m = if sky.turning.is_some() { WING_WIDTH_M } else { ROTOR_WIDTH_M };
        let cushion_m = sky.cushion_m + self.grain.cushion_m;
        passage.ground.iter().enumerate().map(move |(station, &Spot { amsl_m, slope, doubt_m })| {
            let relief_m = slope * (width_m + choice.swerve.at(step_m * station as f64)) + doubt_m;
            let mut low_m = amsl_m + relief_m + sky.band_m[0] + cushion_m;
            let mut high_m = amsl_m - relief_m + sky.band_m[1] - cushion_m;
            // There it climbs in steps, and needs room for one.
            let stepped_m = high_m - sky.climb_mps * SHORTEST_LEG_S;
            if stepped_m < sky.low_climb_m && sky.has_band() {
                high_m = stepped_m.max(low_m.midpoint(high_m)).min(high_m);
            }
            let (least_m, most_m) = (amsl_m - relief_m, amsl_m + relief_m);
            for (floor, ceiling) in &sky.inclusions {
                low_m = low_m.max(floor.amsl_m(most_m) + cushion_m);
                high_m = high_m.min(ceiling.amsl_m(least_m) - cushion_m);
            }
            for (Crossing { layer, stations, .. }, side) in
                passage.crossings.iter().zip(choice.sides)
            {
                match side {
                    _ if station < stations[0] || station > stations[1] => {}
                    Side::Under => high_m = high_m.min(layer.floor.amsl_m(least_m)),
                    Side::Over => low_m = low_m.max(layer.ceiling.amsl_m(most_m)),
                    Side::Through => {}
                }
            }
            match passage
                .end
                .filter(|_| station == last && sky.has_band())
                .map(|end| end.altitudes_m)
            {
                Some([least_m, most_m]) if least_m == most_m => [least_m; 2],
                Some([least_m, most_m]) => [low_m.max(least_m), high_m.min(most_m)],
                None => [low_m, high_m],
            }
        })
    }

    /// `from` at the end of `passage`, or the station that it cannot get past.
    #[inline]
    pub fn fly(&self, from: &Reach, passage: &Passage, choice: &Choice) -> Result<Reach, usize> {
        let sky = self.sky;
        let step_s = passage.cruise_s / (passage.ground.len() - 1) as f64;
        let (up_m, down_m) = (sky.climb_mps * step_s, sky.descent_mps * step_s);
        let ([mut low_m, mut high_m], mut slowed_s) = (from.altitudes_m, 0.0);
        let mut lane_m = from.altitudes_m;
        for (station, [floor_m, ceiling_m]) in self.lanes(passage, choice).enumerate() {
            lane_m = [floor_m, ceiling_m];
            if floor_m > ceiling_m + 1e-6 {
                return Err(station);
            }
            if station > 0 {
                (low_m, high_m) = (low_m - down_m, high_m + up_m);
            }
            if high_m < floor_m - 1e-6 || low_m > ceiling_m + 1e-6 {
                let short_s =
                    ((floor_m - high_m) / sky.climb_mps).max((low_m - ceiling_m) / sky.descent_mps);
                match sky.turning {
                    _ if !sky.has_band() || station == 0 && from.lifts_off => {}
                    None => slowed_s += short_s,
                    Some(_) => return Err(station),
                }
            }
            low_m = low_m.max(floor_m).min(ceiling_m);
            high_m = high_m.max(floor_m).min(ceiling_m);
        }
        let end = passage.end.filter(|end| end.touches_down && sky.turning.is_none());
        if let Some((_, spot)) = end.zip(passage.ground.last()) {
            // A rotor arrives at the wanted height.
            let wanted_m = sky.wanted.amsl_m(spot.amsl_m, 1.0).max(lane_m[0]).min(lane_m[1]);
            slowed_s += sky.rules.vehicle.climb_time_s(wanted_m - wanted_m.max(low_m).min(high_m));
        }
        let penalty_s = passage.end.map_or(0.0, |end| end.penalty_s);
        let cost_s = from.cost_s + (passage.cruise_s + slowed_s) * passage.cost_factor + penalty_s;
        let [early_s, late_s] = from.clock_s;
        Ok(Reach {
            cost_s,
            clock_s: [
                early_s + passage.cruise_s * sky.haste + slowed_s,
                late_s + passage.cruise_s + slowed_s,
            ],
            closes_s: f64::INFINITY,
            altitudes_m: [low_m, high_m],
            lifts_off: false,
            ..*from
        })
    }
}
