//! Bounds on a wing under L1 guidance (Park, Deyst and How, 2004): its turns and its climb-out.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use super::aircraft::Arrival;
use super::habits::*;
use super::{Clearance, Sweep, path};
use crate::{Coord, Gnomonic, Point, Rules, Space, Vehicle};

/// Past this angle, in radians, a wing may turn either way.
const REVERSAL: f64 = 2.6;
/// The most that one side of a polygon round an arc stands for, in radians.
const ARC_STEP: f64 = 0.4;
/// A turn that leaves its legs by less than this is left to the margin, in metres.
const NEGLIGIBLE_M: f64 = 0.25;
/// The climb between two rings of a climb-out, in metres.
const RING_STEP_M: f64 = 2.0;
const MOST_RINGS: f64 = 40.0;

/// How a wing turns at its present speed.
#[derive(Clone, Copy)]
pub struct Turning {
    /// Downwind, in metres a second.
    pub speed_mps: f64,
    /// The radius over the ground downwind, in metres.
    pub widest_m: f64,
    /// And upwind.
    pub tightest_m: f64,
}

impl Turning {
    /// How the aircraft of `rules` turns at its cruise speed.
    pub fn of(Rules { vehicle, wind, .. }: &Rules) -> Self {
        let speed_mps = vehicle.speed_mps + wind.speed_mps;
        let tightest_m = vehicle.turn_radius_at((vehicle.speed_mps - wind.speed_mps).max(0.0));
        Self { speed_mps, widest_m: vehicle.turn_radius_at(speed_mps), tightest_m }
    }

    /// How far a turn can take it off its next leg, and how far along that leg it begins and ends to
    /// ease back, in metres. `turn` is the cosine and the sine of the turn's angle.
    pub fn swerve_m(self, turn: Point) -> (f64, [f64; 2]) {
        let aside_m = self.lag_m() * turn.y + self.widest_m * (1.0 - turn.x);
        let look_ahead_m = LOOK_AHEAD_S * self.speed_mps;
        let rejoins_m = self.lag_m() * turn.x + self.widest_m * turn.y + look_ahead_m / 2.0;
        (aside_m, [rejoins_m, rejoins_m + aside_m + 2.0 * look_ahead_m])
    }

    /// How far it flies on before a turn takes hold, in metres.
    fn lag_m(self) -> f64 {
        TURN_LAG_S * self.speed_mps
    }

    /// How far it overshoots a line that it crosses at `angle`, up to a right angle, in metres.
    pub fn overshoot_m(self, angle: f64) -> f64 {
        self.swerve_m(Point::from_angle(angle)).0
    }

    /// How far from the centre it can be when it is told to circle at `radius_m`, or at its own.
    pub fn circling_m(self, radius_m: Option<f64>) -> f64 {
        radius_m.unwrap_or(WING_LOITER_M).max(self.widest_m) + WING_LOITER_EXCESS_S * self.speed_mps
    }

    /// How far from a point it can get while it turns about there, in metres.
    pub fn about_m(self) -> f64 {
        self.lag_m().hypot(self.widest_m) + self.widest_m
    }
}

/// How far past a right-angled corner a wing under `rules` is on its line again, in metres.
pub fn settling_m(rules: &Rules) -> f64 {
    let speed_mps = rules.vehicle.speed_mps + rules.wind.speed_mps;
    2.0 * rules.turn_radius_m() + (TURN_LAG_S + 2.5 * LOOK_AHEAD_S) * speed_mps
}

/// What a turn leaves for the leg after it.
#[derive(Default)]
pub struct Turn {
    /// How much longer than the leg the way can be, in metres.
    pub added_m: f64,
    /// How much longer it usually is.
    pub usual_m: f64,
    /// How far left and right of the leg the wing can be at its end, in metres.
    pub stray_m: [f64; 2],
}

/// A wing's turn from one leg to the next.
pub struct WingTurn {
    projection: Gnomonic,
    at: Point,
    /// Along the second leg.
    out_of: Point,
    /// Positive to the left, in radians.
    angle: f64,
    arrival: Arrival,
    turning: Turning,
    /// The farthest before the corner that the turn can begin, in metres.
    pub lead_m: f64,
    /// The first leg's length, in metres.
    inbound_m: f64,
    /// How much further back it can begin, if the wing is then still on the leg before, in metres.
    skipped_m: f64,
}

impl WingTurn {
    pub fn new(space: Space, arrival: Arrival, at: Coord, to: Coord, turning: Turning) -> Self {
        let projection = Gnomonic::new(space, at);
        let [from, at, to] = [arrival.from, at, to].map(|at| projection.project(at));
        let (out_of, inbound_m) = ((to - at).unit(), from.distance(at));
        let angle = (at - from).angle_to(out_of);
        let sharpness = angle.abs().min(FRAC_PI_2);
        let own_m = WING_ACCEPTANCE_M.min(LOOK_AHEAD_S * turning.speed_mps) * sharpness / FRAC_PI_2;
        let arc_m = turning.widest_m * (sharpness / 2.0).tan();
        let wanted_m = arrival.acceptance_m.max(own_m).max(arc_m);
        // The wing may skip a leg that it begins within the acceptance radius.
        let skipped_m = if wanted_m > inbound_m { arrival.lead_m.min(wanted_m) } else { 0.0 };
        Self {
            projection,
            at,
            out_of,
            angle,
            arrival,
            turning,
            lead_m: wanted_m.min(inbound_m),
            inbound_m,
            skipped_m,
        }
    }

    /// The share of the first leg that the turn can cut off.
    pub fn lead_share(&self) -> f64 {
        if self.inbound_m > 0.0 { self.lead_m / self.inbound_m } else { 1.0 }
    }

    /// How much shorter than the second leg the way can be, in metres.
    pub fn saved_m(&self) -> f64 {
        self.lead_m * (1.0 - self.angle.cos()) + self.skipped_m + self.passed_m()
    }

    /// How far along the second leg a wing can be before it even sets out for it, in metres.
    pub fn passed_m(&self) -> f64 {
        self.arrival.pass_by_m * self.angle.cos().max(0.0)
    }

    /// Covers every way from the first leg onto `line`, which is the second and `length_m` long.
    pub fn cover(&self, line: &Sweep, length_m: f64, out: &mut Vec<Sweep>) -> Turn {
        let angle = self.angle.abs();
        let mut stray_m = [0.0_f64; 2];
        // From far past its waypoint it heads back for that, whichever way the next leg leads.
        let reverses = angle > REVERSAL || angle > FRAC_PI_2 && self.arrival.pass_by_m > 0.0;
        let ways = if reverses { &[1.0, -1.0][..] } else { &[1.0] };
        for way in ways {
            let angle = if *way > 0.0 { angle } else { TAU - angle };
            let left = way * self.angle.signum();
            let [inside_m, outside_m] = self.cover_one_way(angle, left, line, length_m, out);
            let sides_m = if left > 0.0 { [inside_m, outside_m] } else { [outside_m, inside_m] };
            stray_m = [0, 1].map(|side| stray_m[side].max(sides_m[side]));
        }
        let (pass_by_m, radius_m) = (self.arrival.pass_by_m, self.turning.widest_m);
        let away = 1.0 - angle.cos();
        Turn {
            added_m: (pass_by_m + self.turning.lag_m()) * away
                + radius_m * 1.5 * (angle - angle.sin()),
            usual_m: pass_by_m * away + radius_m * (angle - FRAC_PI_2).max(0.0),
            // Whole metres, so that a loop soon repeats itself exactly.
            stray_m: stray_m.map(|stray_m| (stray_m - NEGLIGIBLE_M).ceil().max(0.0)),
        }
    }

    /// Covers a turn by `angle`, to the left if `left` is 1. Gives how far inside and outside of
    /// `line` the wing can be at its end.
    fn cover_one_way(
        &self,
        angle: f64,
        left: f64,
        line: &Sweep,
        length_m: f64,
        out: &mut Vec<Sweep>,
    ) -> [f64; 2] {
        let (outline, straightened_m) = self.outline(angle);
        let settled_m = outline.iter().fold(0.0, |most, point| point.x.max(most));
        // What earlier turns have left fades as this one does.
        let [left_m, right_m] = self.arrival.stray_m;
        let carried_m = if left > 0.0 { [left_m, right_m] } else { [right_m, left_m] };
        let fading = |along_m: f64| 1.0 - (along_m / settled_m).clamp(0.0, 1.0);
        let rung = |along_m: f64| {
            let (outside_m, inside_m) = extent_at(&outline, along_m);
            [inside_m + carried_m[0] * fading(along_m), outside_m - carried_m[1] * fading(along_m)]
        };
        // Abeam of the next waypoint it turns onto the leg after, though not before it has come round.
        let end_m = length_m.max(straightened_m).min(settled_m);
        let mut cuts: Vec<f64> = outline.iter().map(|point| point.x.min(end_m)).collect();
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        let turned_m = self.skipped_m.max(left_m.max(right_m) * angle.min(FRAC_PI_2).sin());
        for ends in cuts.windows(2).map(|ends| [ends[0], ends[1]]) {
            let sides_m = ends.map(rung);
            if sides_m.as_flattened().iter().all(|side_m| side_m.abs() < NEGLIGIBLE_M) {
                continue;
            }
            let shares = ends.map(|along_m| (along_m / length_m).clamp(0.0, 1.0));
            let late = ((settled_m + self.arrival.pass_by_m) / length_m).min(1.0);
            let like = Sweep {
                spread_m: line.spread_m + turned_m * fading(ends[0]),
                early: [0.0; 2],
                late: [late; 2],
                ..line.heights_between(shares)
            };
            let place = |end: usize, side: usize| {
                self.at + self.out_of * ends[end] + self.out_of.left() * (left * sides_m[end][side])
            };
            let rungs = [0, 1].map(|end| [place(end, 0), place(end, 1)]);
            path::ribbon(&self.projection, rungs, &like, out);
        }
        let [inside_m, outside_m] = rung(end_m);
        let most_m = 2.0 * self.turning.widest_m + self.turning.lag_m() + self.arrival.pass_by_m;
        [inside_m, -outside_m].map(|side_m| side_m.clamp(0.0, most_m.max(self.lead_m)))
    }

    /// The polygon that holds every turn by `angle`, with x along the second leg and y toward the
    /// inside; and the x at which the latest turn has come round to that leg's heading.
    fn outline(&self, angle: f64) -> (Vec<Point>, f64) {
        let Turning { speed_mps, widest_m, tightest_m } = self.turning;
        let look_ahead_m = LOOK_AHEAD_S * speed_mps;
        let into = Point::from_angle(-angle);
        let earliest = into * -self.lead_m;
        let latest = into * (self.arrival.pass_by_m + self.turning.lag_m());
        let mut outline = vec![earliest, latest];

        let steps = (angle / ARC_STEP).ceil().max(1.0);
        let arc = |start: Point| {
            let centre = start + into.left() * widest_m;
            let spoke = (start - centre) / (angle / steps / 2.0).cos();
            (0..steps as u32)
                .map(move |step| centre + spoke.rotated(angle * (f64::from(step) + 0.5) / steps))
        };
        if angle > PI {
            // On the long way round, an early turn reaches where a late one does not.
            outline.splice(1..1, arc(earliest));
        }
        outline.extend(arc(latest));
        let widest = latest + into.left() * widest_m - Point::new(0.0, widest_m);
        let rejoins =
            widest + Point::new(look_ahead_m / 2.0 + (earliest.x - latest.x).max(0.0), 0.0);
        // It closes on its line at 45° at most, and then eases in.
        let eased = |from: Point| Point::new(from.x + from.y.abs() + 2.0 * look_ahead_m, 0.0);
        outline.extend([rejoins, eased(rejoins)]);

        let centre = earliest + into.left() * tightest_m;
        let closing = centre + (earliest - centre).rotated((angle - FRAC_PI_4).max(0.0));
        let closing = Point::new(closing.x, closing.y.max(0.0));
        outline.extend([eased(closing), closing]);
        (outline, widest.x)
    }
}

/// The least and greatest y of the closed `outline` at `x`.
fn extent_at(outline: &[Point], x: f64) -> (f64, f64) {
    let sides = crate::polygon::edges(outline);
    let crossings = sides
        .filter(|(a, b)| a.x.min(b.x) <= x && x <= a.x.max(b.x))
        .map(|(a, b)| if a.x == b.x { a.y } else { a.lerp(b, (x - a.x) / (b.x - a.x)).y });
    crossings.map(|y| (y, y)).reduce(|all, y| (all.0.min(y.0), all.1.max(y.1))).unwrap_or_default()
}

/// How far through the air a wing flies from its launch until it is `height_m` up, in metres.
pub fn climb_out_m(vehicle: &Vehicle, airspeed_mps: f64, height_m: f64) -> f64 {
    airspeed_mps * (RUNWAY_S + CLIMB_OUT_SPEED * vehicle.climb_time_s(height_m.max(0.0)))
}

/// How far a VTOL flies while it slows from `speed_mps` to a hover, in metres.
pub fn braking_m(speed_mps: f64) -> f64 {
    speed_mps * speed_mps / (2.0 * TRANSITION_MPS2)
}

/// Covers a wing's climb from the ground at `site`, from the first of `altitudes_m` to the second.
/// Gives where it ends, and how far from there it can be before it heads for its first waypoint.
pub fn climb_out(
    space: Space,
    rules: &Rules,
    airspeed_mps: f64,
    site: Coord,
    altitudes_m: [f64; 2],
    out: &mut Vec<Sweep>,
) -> (Coord, f64) {
    let Rules { vehicle, wind, .. } = rules;
    let ([site_m, top_m], first) = (altitudes_m, out.len());
    let height_m = (top_m - site_m).max(0.0);
    let ceiling_m = top_m.max(site_m) + CLIMB_OVERSHOOT_S * vehicle.climb_mps;
    let projection = Gnomonic::new(space, site);
    let heading = rules.launch_heading_deg.map(Point::from_bearing);
    // The centre and radius of where it can be when it is so high.
    let disc = |height_m: f64| {
        let flown_m = climb_out_m(vehicle, airspeed_mps, height_m);
        let drift = wind.velocity() * (RUNWAY_S + vehicle.climb_time_s(height_m));
        // It may hold its heading and drift, or hold its course and not.
        let (offset, radius_m) = match heading {
            Some(heading) => (heading * flown_m, flown_m * CLIMB_OUT_DRIFT),
            None => (Point::default(), flown_m),
        };
        let centre = projection.project(site) + offset + drift / 2.0;
        (projection.unproject(centre), radius_m + drift.length() / 2.0)
    };
    let rings = (height_m / RING_STEP_M).ceil().clamp(1.0, MOST_RINGS);
    let mut inner = (site, 0.0);
    for ring in 1..=rings as u32 {
        let reached_m = height_m * f64::from(ring) / rings;
        let (to, spread_m) = disc(reached_m);
        let column = Sweep::column(to, spread_m, (site_m + inner.1, ceiling_m));
        out.push(Sweep { from: inner.0, clearance: Clearance::Ground, ..column });
        inner = (to, reached_m);
    }
    path::slope(space, site_m, first, out);
    let (end, spread_m) = disc(height_m);
    if heading.is_some() {
        return (end, spread_m);
    }
    let radius_m = vehicle.turn_radius_at(airspeed_mps);
    (end, (spread_m + TURN_LAG_S * airspeed_mps).hypot(radius_m) + radius_m)
}
