//! The heights along a way: within the band above the ground, over or under the zones that it
//! crosses, and within the rates of climb and descent, with few waypoints.

use wideberth_core::envelope::LEVEL_STEP_M;
use wideberth_core::terrain::{HeightRange, PIECE_M, TerrainError};
use wideberth_core::{Checker, Coord, Fault, Finding, Gnomonic, Ground, PartId};

use super::steps::RATE_SHARE;
use super::{Mark, turns};
use crate::Obstacles;

/// Kept from every limit over terrain, for rounding, in metres.
const TERRAIN_CUSHION_M: f64 = 0.3;

/// A wing that turns early has more or less height to change than its waypoints say, in metres.
const STEP_ALLOWANCE_M: f64 = 5.0;

/// By how much a correction goes past what the checker found, in metres.
const CORRECTION_EXCESS_M: f64 = 1.5;

/// The speed modes of a station, best first: whether to keep the band over the nearest terrain
/// sample as well as over the interpolated ground, and how many times slower than cruise to go.
const ROTOR_MODES: &[(bool, f64)] =
    &[(true, 1.0), (true, 2.0), (true, 4.0), (false, 4.0), (false, 20.0)];
/// The steps between samples this far apart are not worth slowing down for.
const COARSE_M: f64 = 100.0;
const COARSE_MODES: &[(bool, f64)] =
    &[(true, 1.0), (false, 1.0), (false, 2.0), (false, 4.0), (false, 20.0)];
const WING_MODES: &[(bool, f64)] = &[(true, 1.0), (false, 1.0)];

/// Why a way has no heights.
pub(super) enum Obstruction {
    /// These parts leave no room.
    Zones(Vec<PartId>),
    /// The ground near here is too steep.
    Ground(Coord),
}

/// A point of the way at which the height is decided. They are at most [`PIECE_M`] apart.
struct Station {
    leg: usize,
    share: f64,
    /// At cruise speed.
    time_s: f64,
    /// The ground nearby, far enough each way to cover how the checker cuts a leg.
    interpolated: HeightRange,
    sampled: HeightRange,
    /// The height asked for, above the sea.
    wanted_m: f64,
    /// A fixed wing can have no waypoint in the middle of a turn.
    in_turn: bool,
    /// The altitude of the last waypoints here.
    flown_m: f64,
    /// The least and the greatest altitude that the checker has since asked for.
    asked_m: [f64; 2],
    /// The speed mode here, then those left to try.
    modes: &'static [(bool, f64)],
}

/// The least and greatest height above the sea at each station.
#[derive(Clone)]
struct Corridor {
    lows: Vec<f64>,
    highs: Vec<f64>,
}

/// Where a part that does not block lies across the way.
struct Crossing {
    part: PartId,
    stations: std::ops::RangeInclusive<usize>,
}

/// The heights along one way.
pub(super) struct Profile<'a> {
    checker: &'a Checker<'a>,
    marks: &'a [Mark],
    stations: Vec<Station>,
    /// The first station of each leg, then the last station.
    firsts: Vec<usize>,
    end_ceilings_m: [f64; 2],
    is_level: bool,
}

impl<'a> Profile<'a> {
    /// The heights along `marks`, for a flight `height_m` above the ground. Its ends are no higher
    /// than the altitudes `end_ceilings_m`, and it has no waypoint within `first_leg_m` of its start.
    pub fn new(
        checker: &'a Checker<'a>,
        marks: &'a [Mark],
        height_m: f64,
        end_ceilings_m: [f64; 2],
        first_leg_m: f64,
    ) -> Result<Self, TerrainError> {
        let (space, rules) = (checker.airspace().space(), checker.rules());
        let (ground, has_wings) =
            (rules.ground.as_ref().unwrap_or(&Ground::Level(0.0)), rules.vehicle.has_wings());
        let lead_m = |mark: usize| match mark {
            0 => first_leg_m,
            _ if has_wings && mark + 1 < marks.len() => {
                turns::lead_at(space, marks, mark, rules.turn_radius_m()) + PIECE_M
            }
            _ => 0.0,
        };
        let (mut stations, mut firsts, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
        let modes = match ground {
            _ if has_wings => WING_MODES,
            Ground::Terrain(terrain) if terrain.spacing_m() > COARSE_M => COARSE_MODES,
            _ => ROTOR_MODES,
        };
        let is_level = matches!(ground, Ground::Level(_));
        let mut start_s = 0.0;
        for (leg, pair) in marks.windows(2).enumerate() {
            let (from, to) = (pair[0].at, pair[1].at);
            let profile = ground.profile(space, from, to)?;
            let (length_m, leg_s) = (space.distance(from, to), rules.cruise_s(space, from, to));
            // Level ground comes as one piece.
            let count = profile.len().max(((length_m / PIECE_M) as usize).min(20_000));
            let straight = lead_m(leg)..=length_m - lead_m(leg + 1);
            firsts.push(stations.len());
            for step in 0..count + usize::from(leg + 2 == marks.len()) {
                let share = step as f64 / count as f64;
                let piece = profile[(step * profile.len() / count).min(profile.len() - 1)];
                let ground_m = match step % count {
                    0 => ground.height(if step == 0 { from } else { to })?,
                    _ => f64::midpoint(piece.interpolated.lowest_m, piece.interpolated.highest_m),
                };
                pieces.push(piece);
                stations.push(Station {
                    leg,
                    share,
                    time_s: start_s + leg_s * share,
                    interpolated: HeightRange::EMPTY,
                    sampled: HeightRange::EMPTY,
                    wanted_m: ground_m + height_m,
                    flown_m: 0.0,
                    asked_m: [f64::MIN, f64::MAX],
                    modes,
                    in_turn: step % count != 0 && !straight.contains(&(length_m * share)),
                });
            }
            start_s += leg_s;
        }
        firsts.push(stations.len() - 1);
        for (index, station) in stations.iter_mut().enumerate() {
            for piece in &pieces[index.saturating_sub(2)..pieces.len().min(index + 2)] {
                station.interpolated = station.interpolated.union(piece.interpolated);
                station.sampled = station.sampled.union(piece.ground);
            }
        }
        Ok(Self { checker, marks, stations, firsts, end_ceilings_m, is_level })
    }

    /// The waypoints, each with its altitude.
    pub fn waypoints(&mut self, obstacles: &Obstacles) -> Result<Vec<(Coord, f64)>, Obstruction> {
        let crossings = self.crossings(obstacles);
        // The ground comes first, so that no zone is blamed for it.
        while let Err(short) = self.reachable(self.band()) {
            if !self.relax(&short) {
                return Err(Obstruction::Ground(self.position(short[short.len() / 2])));
            }
        }
        loop {
            let mut corridor = self.band();
            let mut at_fault: Vec<_> =
                crossings.iter().filter(|crossing| !self.pass(crossing, &mut corridor)).collect();
            let short = match self.reachable(corridor.clone()) {
                _ if !at_fault.is_empty() => {
                    at_fault.iter().flat_map(|crossing| crossing.stations.clone()).collect()
                }
                Ok(reachable) => {
                    let ideal = self.ideal(reachable);
                    return Ok(self.simplified(&corridor, &ideal));
                }
                Err(short) => {
                    let gap = |Crossing { stations, .. }: &&Crossing| {
                        short[0].abs_diff(short[0].clamp(*stations.start(), *stations.end()))
                    };
                    at_fault.extend(crossings.iter().min_by_key(gap));
                    short
                }
            };
            if !self.relax(&short) {
                return Err(match at_fault[..] {
                    [] => Obstruction::Ground(self.position(short[0])),
                    _ => {
                        Obstruction::Zones(at_fault.iter().map(|crossing| crossing.part).collect())
                    }
                });
            }
        }
    }

    /// Asks for a higher or lower flight near each of `findings` that breaks them. False if
    /// none does.
    pub fn correct(&mut self, findings: &[Finding]) -> bool {
        let rules = self.checker.rules();
        let reach = (rules.turn_radius_m() / PIECE_M) as usize + 2;
        let mut is_corrected = false;
        for finding in findings {
            let rise_m = match finding.fault {
                Fault::TooLow(height_m, limit_m) => limit_m - height_m + CORRECTION_EXCESS_M,
                Fault::TooHigh(height_m, limit_m) => limit_m - height_m - CORRECTION_EXCESS_M,
                _ => continue,
            };
            let nearest = self.nearest_station(finding.at);
            let near = nearest.saturating_sub(reach)..self.stations.len().min(nearest + reach + 1);
            for Station { flown_m, asked_m: [least_m, most_m], .. } in &mut self.stations[near] {
                if rise_m > 0.0 {
                    *least_m = least_m.max(*flown_m + rise_m);
                } else {
                    *most_m = most_m.min(*flown_m + rise_m);
                }
            }
            is_corrected = true;
        }
        is_corrected
    }

    fn nearest_station(&self, at: Coord) -> usize {
        let projection = Gnomonic::new(self.checker.airspace().space(), at);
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
        let (Station { leg, share, .. }, space) =
            (&self.stations[station], self.checker.airspace().space());
        let (from, to) = (self.marks[*leg].at, self.marks[leg + 1].at);
        match share {
            0.0 => from,
            1.0 => to,
            _ => space.rounded(space.along(from, to, *share)),
        }
    }

    fn crossings(&self, obstacles: &Obstacles) -> Vec<Crossing> {
        let (checker, last) = (self.checker, self.stations.len() - 1);
        let passable = |part| checker.forbids(part) && !obstacles.blocks(part);
        // Only a guess at the time, which the checker corrects by blocking what this misses.
        let take_off_s =
            checker.rules().vehicle.climb_time_s(checker.rules().band_m.map_or(0.0, |band| band.1));
        let mut crossings = Vec::new();
        for (pair, firsts) in self.marks.windows(2).zip(self.firsts.windows(2)) {
            let station =
                |share: f64| firsts[0] + (share * (firsts[1] - firsts[0]) as f64) as usize;
            for span in
                checker.airspace().spans(pair[0].at, pair[1].at, obstacles.margins(), passable)
            {
                let (first, end) = (station(span.from), last.min(station(span.to) + 1));
                let [early_s, late_s] = [first, end].map(|station| self.stations[station].time_s);
                let there_s = checker.rules().with_slack((early_s, late_s + take_off_s));
                if checker.is_active_between(span.part, pair[0].at, there_s) {
                    // The checker compares whole pieces of the ground, so one more on each side.
                    let stations = first.saturating_sub(1)..=last.min(end + 1);
                    crossings.push(Crossing { part: span.part, stations });
                }
            }
        }
        crossings
    }

    /// The heights that the band and the inclusion zones allow.
    fn band(&self) -> Corridor {
        let (airspace, rules) = (self.checker.airspace(), self.checker.rules());
        let (least_m, most_m) = rules.band_m.unwrap_or((0.0, f64::MAX));
        let inclusions = airspace
            .parts()
            .filter(|&part| airspace.is_inclusion(part) && self.checker.forbids(part));
        let limits: Vec<_> = inclusions.map(|part| rules.inner_limits(airspace, part)).collect();
        let cushion_m = if self.is_level { 0.0 } else { TERRAIN_CUSHION_M };
        let bounds = self.stations.iter().map(|station| {
            let step_m = station.sampled.highest_m - station.sampled.lowest_m;
            let fits = station.modes[0].0 && step_m < 0.75 * (most_m - least_m);
            let HeightRange { lowest_m, highest_m } =
                if fits { station.sampled } else { station.interpolated };
            let (low, high) = limits.iter().fold(
                (highest_m + least_m, lowest_m + most_m),
                |(low, high), limit| {
                    (low.max(limit.0.amsl_m(highest_m)), high.min(limit.1.amsl_m(lowest_m)))
                },
            );
            let (low, high) = (low + cushion_m, high - cushion_m);
            let low = low.max(station.asked_m[0].min(high));
            (low, high.min(station.asked_m[1].max(low)))
        });
        let (lows, mut highs): (_, Vec<f64>) = bounds.unzip();
        for (end, ceiling_m) in [0, highs.len() - 1].into_iter().zip(self.end_ceilings_m) {
            highs[end] = highs[end].min(ceiling_m);
        }
        Corridor { lows, highs }
    }

    /// Narrows `corridor` to go over or under `crossing`, whichever strays less from the height
    /// asked for. False if there is room for neither.
    fn pass(&self, crossing: &Crossing, corridor: &mut Corridor) -> bool {
        let (floor, ceiling) =
            self.checker.rules().outer_limits(self.checker.airspace(), crossing.part);
        // Heights are rounded to a centimetre.
        let cushion_m = if self.is_level { 0.01 } else { TERRAIN_CUSHION_M + 0.01 };
        // A wing is off its line in turns, and makes a small change of height early.
        let cushion_m =
            cushion_m + if self.checker.rules().vehicle.has_wings() { 2.0 } else { 0.0 };
        let over = |at: usize| ceiling.amsl_m(self.stations[at].interpolated.highest_m) + cushion_m;
        let under = |at: usize| floor.amsl_m(self.stations[at].interpolated.lowest_m) - cushion_m;
        let stations = || crossing.stations.clone();
        // Take-off and landing pass through all that lies below the flight.
        let at_an_end = stations().any(|at| at == 0 || at == self.stations.len() - 1);
        let can_climb = !at_an_end && stations().all(|at| over(at) <= corridor.highs[at]);
        let can_duck = stations().all(|at| under(at) >= corridor.lows[at]);
        let climb_m =
            stations().map(|at| over(at) - self.stations[at].wanted_m).fold(0.0, f64::max);
        let duck_m =
            stations().map(|at| self.stations[at].wanted_m - under(at)).fold(0.0, f64::max);
        if can_climb && (!can_duck || climb_m <= duck_m) {
            stations().for_each(|at| corridor.lows[at] = corridor.lows[at].max(over(at)));
        } else if can_duck {
            stations().for_each(|at| corridor.highs[at] = corridor.highs[at].min(under(at)));
        }
        can_climb || can_duck
    }

    /// Raises the lows and lowers the highs until the rates can follow both.
    fn ease(&self, corridor: &mut Corridor) {
        let vehicle = &self.checker.rules().vehicle;
        let Corridor { lows, highs } = corridor;
        let steps = (1..lows.len()).map(|at| {
            let slowdown = self.stations[at].modes[0].1;
            let time_s =
                (self.stations[at].time_s - self.stations[at - 1].time_s) * slowdown * RATE_SHARE;
            (at, vehicle.climb_mps * time_s, vehicle.descent_mps * time_s)
        });
        for (at, up_m, down_m) in steps.clone() {
            lows[at] = lows[at].max(lows[at - 1] - down_m);
            highs[at] = highs[at].min(highs[at - 1] + up_m);
        }
        for (at, up_m, down_m) in steps.rev() {
            lows[at - 1] = lows[at - 1].max(lows[at] - up_m);
            highs[at - 1] = highs[at - 1].min(highs[at] + down_m);
        }
    }

    /// The part of `corridor` that a whole flight can use, or the stations that have none.
    fn reachable(&self, mut corridor: Corridor) -> Result<Corridor, Vec<usize>> {
        self.ease(&mut corridor);
        let is_short = |&at: &usize| corridor.lows[at] > corridor.highs[at] + 1e-9;
        let short: Vec<usize> = (0..self.stations.len()).filter(is_short).collect();
        if short.is_empty() { Ok(corridor) } else { Err(short) }
    }

    /// Moves each of `stations` on to its next speed mode. False if none has one left.
    fn relax(&mut self, stations: &[usize]) -> bool {
        let mut relaxed = false;
        for &at in stations {
            if let [_, rest @ ..] = self.stations[at].modes
                && !rest.is_empty()
            {
                (self.stations[at].modes, relaxed) = (rest, true);
            }
        }
        relaxed
    }

    /// Heights in `reachable` that the rates can follow, near those asked for, and at them at both
    /// ends if they can be.
    fn ideal(&self, mut reachable: Corridor) -> Vec<f64> {
        let nearest = |corridor: &Corridor, at: usize, inset_m: f64| {
            let (low, high) = (corridor.lows[at], corridor.highs[at]);
            let inset_m = inset_m.min((high - low) / 2.0);
            self.stations[at].wanted_m.min(high - inset_m).max(low + inset_m)
        };
        for end in [0, self.stations.len() - 1] {
            let height_m = nearest(&reachable, end, 0.0);
            (reachable.lows[end], reachable.highs[end]) = (height_m, height_m);
            self.ease(&mut reachable);
        }
        // A curve right on a limit that bends with the ground would need a waypoint at every station.
        let inset_m = if self.is_level { 0.0 } else { 8.0 };
        let wanted: Vec<f64> =
            (0..self.stations.len()).map(|at| nearest(&reachable, at, inset_m)).collect();
        // Eased, these are the flyable curves just above and just below; so is their mean.
        let mut sides = Corridor { lows: wanted.clone(), highs: wanted };
        self.ease(&mut sides);
        sides.lows.iter().zip(&sides.highs).map(|(above, below)| above.midpoint(*below)).collect()
    }

    /// As few points of `ideal` as keep the straight lines between them in `corridor`.
    fn simplified(&mut self, corridor: &Corridor, ideal: &[f64]) -> Vec<(Coord, f64)> {
        let (mut chosen, has_wings) = (vec![0], self.checker.rules().vehicle.has_wings());
        for &leg_end in &self.firsts[1..] {
            while let Some(&from) = chosen.last().filter(|&&from| from < leg_end) {
                let (mut least, mut most, mut farthest) = (f64::MIN, f64::MAX, None);
                let (mut floor_m, mut ceiling_m) = (corridor.lows[from], corridor.highs[from]);
                for to in from + 1..=leg_end {
                    let time_s = (self.stations[to].time_s - self.stations[from].time_s).max(1e-9);
                    let rate = |height_m: f64| (height_m - ideal[from]) / time_s;
                    // A wing makes a small change of height at once.
                    let is_step = has_wings
                        && (ideal[to] - ideal[from]).abs() < LEVEL_STEP_M + STEP_ALLOWANCE_M;
                    let in_sight = (least..=most).contains(&rate(ideal[to]))
                        && (!is_step || (floor_m - 1e-7..=ceiling_m + 1e-7).contains(&ideal[to]));
                    (floor_m, ceiling_m) =
                        (floor_m.max(corridor.lows[to]), ceiling_m.min(corridor.highs[to]));
                    if !self.stations[to].in_turn && (in_sight || farthest.is_none()) {
                        farthest = Some(to);
                    }
                    least = least.max(rate(corridor.lows[to] - 1e-7));
                    most = most.min(rate(corridor.highs[to] + 1e-7));
                    if least > most && farthest.is_some() {
                        break;
                    }
                }
                chosen.push(farthest.unwrap_or(leg_end));
            }
        }
        for ends in chosen.windows(2) {
            let [from, to] = [ends[0], ends[1]];
            for (step, station) in self.stations[from..=to].iter_mut().enumerate() {
                station.flown_m =
                    ideal[from] + (ideal[to] - ideal[from]) * step as f64 / (to - from) as f64;
            }
        }
        chosen.into_iter().map(|at| (self.position(at), ideal[at])).collect()
    }
}
