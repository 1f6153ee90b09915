//! The altitudes along a traced way: as near to the wanted height as the rates allow, with few
//! waypoints.
//!
//! A rotor slows down only where the lanes demand it. The taut string through them tells where and by
//! how much, since it is the least steep of all lines through them everywhere at once.

use wideberth_core::envelope::LEVEL_STEP_M;
use wideberth_core::terrain::PIECE_M;
use wideberth_core::{Coord, Fault, Finding, Gnomonic, Ground, Space};

use super::corridor::{Corridor, Rise};
use super::sky::{SHORTEST_LEG_S, Sky};
use super::trace::{Surveyed, Trace};
use super::trip::{Mark, Role, Turnpoint, Wanted};
use super::turns;

/// How far a flight may leave the wanted height to save a waypoint, in metres.
const LEEWAY_M: f64 = 13.0;
/// How far it may leave its ideal line, where that is further off.
const LEAST_LEEWAY_M: f64 = 3.0;
/// A curve right on a limit that bends with the ground would need a waypoint at every station.
const INSET_M: f64 = 8.0;
/// A wing that turns early has more or less height to change than its waypoints say, in metres.
const STEP_ALLOWANCE_M: f64 = 3.0;
/// By how much a correction goes past what the checker found, in metres.
const CORRECTION_EXCESS_M: f64 = 1.0;

/// A point of the way at which the height is decided. They are at most [`PIECE_M`] apart.
struct Station {
    leg: usize,
    share: f64,
    along_m: f64,
    /// At cruise speed.
    time_s: f64,
    /// The least and the greatest altitude allowed.
    lane_m: [f64; 2],
    wanted_m: f64,
    /// How long it holds here, if this must be a waypoint.
    hold_s: Option<f64>,
    /// A wing can have no waypoint in the middle of a turn.
    in_turn: bool,
    /// The altitude of the last waypoints here.
    flown_m: f64,
}

/// The heights along one way.
pub(super) struct Profile<'a> {
    sky: &'a Sky<'a>,
    space: Space,
    marks: &'a [Mark],
    stations: Vec<Station>,
    /// The first station of each leg, then the last station.
    firsts: Vec<usize>,
}

impl<'a> Profile<'a> {
    pub fn new(sky: &'a Sky<'a>, surveyed: &'a Surveyed, trace: &Trace) -> Self {
        let (way, space) = (&surveyed.way, sky.checker.airspace().space());
        let length_m: f64 = surveyed.passages.iter().map(|passage| passage.length_m).sum();
        let heights_m = sky.trip.heights_at(space, &way.marks);
        let own_m = |leg: usize, share: f64| {
            heights_m.as_ref().map(|it| it[leg] + (it[leg + 1] - it[leg]) * share)
        };
        let (mut stations, mut firsts) = (Vec::<Station>::new(), Vec::new());
        for (leg, (passage, step)) in surveyed.passages.iter().zip(&trace.steps).enumerate() {
            // The last station of the leg before is the first of this one.
            let joint = stations.pop();
            let (start_m, start_s) =
                joint.as_ref().map_or((0.0, 0.0), |it| (it.along_m, it.time_s));
            firsts.push(stations.len());
            for (index, (lane_m, spot)) in
                surveyed.lanes(leg, step).into_iter().zip(&passage.ground).enumerate()
            {
                let share = index as f64 / (passage.ground.len() - 1) as f64;
                let along_m = start_m + passage.length_m * share;
                stations.push(Station {
                    leg,
                    share,
                    along_m,
                    time_s: start_s + passage.cruise_s * share,
                    lane_m,
                    wanted_m: own_m(leg, share)
                        .map_or(sky.wanted, Wanted::AboveGround)
                        .amsl_m(spot.amsl_m, along_m / length_m.max(1e-9)),
                    hold_s: None,
                    in_turn: along_m < way.start.first_leg_m(),
                    flown_m: 0.0,
                });
            }
            let first = &mut stations[firsts[leg]];
            let [low_m, high_m] = joint.map_or(way.start.altitudes_m, |joint| joint.lane_m);
            first.lane_m = match leg == 0 && way.start.lifts_off {
                true if sky.turning.is_none() => first.lane_m,
                true => {
                    [low_m, high_m].map(|amsl_m| amsl_m.min(first.lane_m[1]).max(first.lane_m[0]))
                }
                false if leg == 0 && low_m == high_m => [low_m; 2],
                false => [first.lane_m[0].max(low_m), first.lane_m[1].min(high_m)],
            };
            first.hold_s =
                (way.marks[leg].role != Role::Pause || step.hold_s > 0.0).then_some(step.hold_s);
        }
        firsts.push(stations.len() - 1);
        stations.last_mut().into_iter().for_each(|last| last.hold_s = Some(0.0));
        // A rotor slows down, if it must, to be at a stop's own height.
        let duties = sky.trip.duties_at(way.marks.iter().map(|mark| mark.at));
        for (&first, _) in firsts
            .iter()
            .zip(duties)
            .filter(|(_, duty)| duty.height_m.is_some() && sky.turning.is_none())
        {
            let Station { lane_m, wanted_m, .. } = &mut stations[first];
            *lane_m = [wanted_m.min(lane_m[1]).max(lane_m[0]); 2];
        }
        for (mark, &first) in firsts.iter().enumerate().filter(|_| sky.turning.is_some()) {
            let lead_m =
                turns::lead_at(space, &way.marks, mark, sky.rules.turn_radius_m()) + PIECE_M;
            let at_m = stations[first].along_m;
            let near = stations.partition_point(|it| it.along_m < at_m - lead_m)
                ..stations.partition_point(|it| it.along_m <= at_m + lead_m);
            stations[near].iter_mut().for_each(|station| station.in_turn = true);
        }
        Self { sky, space, marks: &way.marks, stations, firsts }
    }

    /// The waypoints, or a place at which the rates cannot follow the lanes.
    pub fn waypoints(&mut self) -> Result<Vec<Turnpoint>, Coord> {
        let (lows, highs) = self.stations.iter().map(|station| station.lane_m.into()).unzip();
        let corridor = Corridor { lows, highs };
        let (sky, mut reachable) = (self.sky, corridor.clone());
        let steps_s = self.stations.array_windows().map(|[from, to]| to.time_s - from.time_s);
        let mut rises: Vec<Rise> =
            steps_s.map(|s| [-sky.descent_mps * s, sky.climb_mps * s]).collect();
        if sky.turning.is_none() {
            self.slow_down(&mut reachable, &mut rises);
        }
        reachable.ease(&rises);
        let is_short = |&at: &usize| reachable.lows[at] > reachable.highs[at] + 1e-6;
        let short: Vec<usize> = (0..self.stations.len()).filter(is_short).collect();
        if !short.is_empty() {
            return Err(self.position(short[short.len() / 2]));
        }
        let ideal = self.ideal(reachable, &rises);
        Ok(self.simplified(corridor, &ideal))
    }

    /// Asks for a higher or lower flight near each of `findings` that breaks the band. False if
    /// none does.
    pub fn correct(&mut self, findings: &[Finding]) -> bool {
        let reach = (self.sky.turning.map_or(0.0, |it| it.widest_m) / PIECE_M) as usize + 2;
        let mut is_corrected = false;
        for finding in findings {
            let rise_m = match finding.fault {
                Fault::TooLow(height_m, limit_m) => limit_m - height_m + CORRECTION_EXCESS_M,
                Fault::TooHigh(height_m, limit_m) => limit_m - height_m - CORRECTION_EXCESS_M,
                _ => continue,
            };
            let nearest = self.nearest_station(finding.at);
            let near = nearest.saturating_sub(reach)..self.stations.len().min(nearest + reach + 1);
            for Station { flown_m, lane_m: [low_m, high_m], .. } in &mut self.stations[near] {
                if rise_m > 0.0 {
                    *low_m = low_m.max((*flown_m + rise_m).min(*high_m));
                } else {
                    *high_m = high_m.min((*flown_m + rise_m).max(*low_m));
                }
            }
            is_corrected = true;
        }
        is_corrected
    }

    fn nearest_station(&self, at: Coord) -> usize {
        let projection = Gnomonic::new(self.space, at);
        let point = projection.project(at);
        let on_leg = |(pair, firsts): (&[Mark], &[usize])| {
            let [from, to] = [pair[0], pair[1]].map(|mark| projection.project(mark.at));
            let share = point.share_along(from, to);
            (
                point.distance(from.lerp(to, share)),
                firsts[0] + (share * (firsts[1] - firsts[0]) as f64) as usize,
            )
        };
        let nearest = self.marks.windows(2).zip(self.firsts.windows(2)).map(on_leg);
        nearest.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, station)| station)
    }

    fn position(&self, station: usize) -> Coord {
        let Station { leg, share, .. } = self.stations[station];
        let (from, to) = (self.marks[leg].at, self.marks[leg + 1].at);
        match share {
            0.0 => from,
            1.0 => to,
            _ => self.space.rounded(self.space.along(from, to, share)),
        }
    }

    /// Pins a rotor's ends in `corridor` at the wanted height, and finds the stretches on which it must
    /// slow down. Their time is that of their climb or descent, whatever its shape. So their ends are
    /// pinned too, and their `rises` may be any that are no less steep than at full speed.
    fn slow_down(&self, corridor: &mut Corridor, rises: &mut [Rise]) {
        for end in [0, rises.len()] {
            corridor.pin(
                end,
                self.stations[end].wanted_m.min(corridor.highs[end]).max(corridor.lows[end]),
            );
        }
        // A leg of no length still has two stations.
        let times_s: Vec<f64> =
            (0..).zip(&self.stations).map(|(at, it)| it.time_s + 1e-6 * f64::from(at)).collect();
        let (string, mut before) = (corridor.taut_string(&times_s), 0);
        for (at, (rise, [from_m, to_m])) in rises.iter_mut().zip(string.array_windows()).enumerate()
        {
            let [down_m, up_m] = *rise;
            let way = i8::from(to_m - from_m > up_m) - i8::from(to_m - from_m < down_m);
            *rise = match way {
                1 => [up_m, f64::INFINITY],
                -1 => [f64::NEG_INFINITY, down_m],
                _ => *rise,
            };
            if std::mem::replace(&mut before, way) != way {
                corridor.pin(at, *from_m);
            }
        }
    }

    fn is_level(&self) -> bool {
        matches!(self.sky.ground, Ground::Level(_))
    }

    /// Heights in `reachable` that the rates can follow, near those asked for, and at them at both
    /// ends if they can be.
    fn ideal(&self, mut reachable: Corridor, rises: &[Rise]) -> Vec<f64> {
        let inset_m = if self.is_level() { 0.0 } else { INSET_M };
        let nearest = |corridor: &Corridor, at: usize, inset_m: f64| {
            let (low, high) = (corridor.lows[at], corridor.highs[at]);
            let inset_m = inset_m.min((high - low) / 2.0);
            self.stations[at].wanted_m.min(high - inset_m).max(low + inset_m)
        };
        for end in [0, self.stations.len() - 1] {
            reachable.pin(end, nearest(&reachable, end, 0.0));
            reachable.ease(rises);
        }
        let wanted: Vec<f64> =
            (0..self.stations.len()).map(|at| nearest(&reachable, at, inset_m)).collect();
        // Eased, these are the flyable curves just above and just below; so is their mean.
        let mut sides = Corridor { lows: wanted.clone(), highs: wanted };
        sides.ease(rises);
        sides.lows.iter().zip(&sides.highs).map(|(above, below)| above.midpoint(*below)).collect()
    }

    /// As few points of `ideal` as keep the straight lines between them in `corridor`, and near the
    /// wanted height.
    fn simplified(&mut self, corridor: Corridor, ideal: &[f64]) -> Vec<Turnpoint> {
        let (mut near, leeway_m) = (corridor.clone(), if self.is_level() { 0.0 } else { LEEWAY_M });
        for (at, Station { wanted_m, .. }) in self.stations.iter().enumerate() {
            let aside_m = (ideal[at] - wanted_m).abs();
            // Where the height cannot be held anyway, there is no use in hugging the ideal.
            let least_m = if aside_m > LEEWAY_M {
                leeway_m.max(LEAST_LEEWAY_M)
            } else {
                LEAST_LEEWAY_M.min((LEEWAY_M + 1.5 - aside_m).max(1.5))
            };
            near.lows[at] = near.lows[at].max((wanted_m - leeway_m).min(ideal[at] - least_m));
            near.highs[at] = near.highs[at].min((wanted_m + leeway_m).max(ideal[at] + least_m));
        }
        let mut chosen = vec![0];
        while let Some(&from) = chosen.last().filter(|&&from| from + 1 < ideal.len()) {
            chosen.push(self.next_waypoint(from, ideal, &corridor, &near));
        }
        for &[from, to] in chosen.array_windows() {
            let (start_m, end_m) = (self.stations[from].along_m, self.stations[to].along_m);
            for station in &mut self.stations[from..=to] {
                let share = (station.along_m - start_m) / (end_m - start_m).max(1e-9);
                station.flown_m = ideal[from] + (ideal[to] - ideal[from]) * share;
            }
        }
        let turnpoint = |at: usize| Turnpoint {
            at: self.position(at),
            amsl_m: Some(ideal[at]),
            hold_s: self.stations[at].hold_s.unwrap_or(0.0),
        };
        chosen.into_iter().map(turnpoint).collect()
    }

    /// The farthest station of `ideal` that is in sight of the one at `from` within `near`.
    fn next_waypoint(
        &self,
        from: usize,
        ideal: &[f64],
        corridor: &Corridor,
        near: &Corridor,
    ) -> usize {
        let (mut least, mut most) = (f64::MIN, f64::MAX);
        let (mut floor_m, mut ceiling_m) = (corridor.lows[from], corridor.highs[from]);
        let mut best = (0, from + 1);
        for (to, station) in self.stations.iter().enumerate().skip(from + 1) {
            let run_m = (station.along_m - self.stations[from].along_m).max(1e-9);
            let slope = |amsl_m: f64| (amsl_m - ideal[from]) / run_m;
            // A wing makes a small change of height at once.
            let rise_m = ideal[to] - ideal[from];
            let is_step = self.sky.turning.is_some()
                && rise_m.abs() < LEVEL_STEP_M + STEP_ALLOWANCE_M
                || rise_m > 0.0 && ideal[from] < self.sky.low_climb_m;
            let spare_m = if ceiling_m < self.sky.low_climb_m {
                self.sky.climb_mps * SHORTEST_LEG_S
            } else {
                0.0
            };
            let can_step =
                !is_step || (floor_m - 1e-7..=ceiling_m + spare_m + 1e-7).contains(&ideal[to]);
            let is_too_soon = self.sky.turning.is_some()
                && station.time_s - self.stations[from].time_s < SHORTEST_LEG_S - 0.6;
            let in_sight = (least..=most).contains(&slope(ideal[to]));
            // Over level ground a leg ends where the ideal is flat, and not part of the way up a ramp.
            let is_on = |limit_m: f64| (ideal[to] - limit_m).abs() < 1e-6;
            let is_tidy = !self.is_level()
                || station.hold_s.is_some()
                || [station.wanted_m, corridor.lows[to], corridor.highs[to]].into_iter().any(is_on);
            let rank = match (
                station.hold_s.is_some() || !station.in_turn && !is_too_soon,
                in_sight,
                can_step,
            ) {
                (false, ..) => 0,
                (true, false, _) => 1,
                (true, true, false) => 2,
                (true, true, true) => 3 + u8::from(is_tidy),
            };
            if rank > best.0 || rank == best.0 && rank > 2 {
                best = (rank, to);
            }
            (floor_m, ceiling_m) =
                (floor_m.max(corridor.lows[to]), ceiling_m.min(corridor.highs[to]));
            least = least.max(slope(near.lows[to] - 1e-7));
            most = most.min(slope(near.highs[to] + 1e-7));
            if station.hold_s.is_some() || least > most && best.0 > 0 {
                break;
            }
        }
        best.1
    }
}
