//! Covers the shapes that a flight fills with sweeps: lines, cones and ribbons.

use std::f64::consts::FRAC_PI_4;

use super::habits::{LONGEST_LEG_M, NEGLIGIBLE_BOW_M, RUNWAY_HEIGHT_M};
use super::{Clearance, Sweep, lerp};
use crate::{Coord, Gnomonic, Point, Space};

/// The widest that one sweep of a ribbon reaches to each side, which bounds how far the sweeps'
/// round ends stand out, in metres.
const LANE_M: f64 = 20.0;
const MOST_LANES: f64 = 8.0;
/// By how much a cone narrows from one sweep to the next, in metres.
const CONE_STEP_M: f64 = 8.0;
const MOST_CONE_STEPS: f64 = 24.0;

impl Sweep {
    /// The line from `from` to `to`, in cruise, flown evenly from one altitude to the other.
    pub(super) fn line(from: Coord, to: Coord, altitudes_m: [f64; 2]) -> Self {
        Self {
            leg: 0,
            from,
            to,
            spread_m: 0.0,
            lows_m: altitudes_m,
            highs_m: altitudes_m,
            follows_ground: false,
            ground_shift_m: 0.0,
            clearance: Clearance::Band,
            early: [0.0, 1.0],
            late: [0.0, 1.0],
        }
    }

    /// A cylinder over `at` between two altitudes, anywhere in it at any time of its leg.
    pub(super) fn column(at: Coord, radius_m: f64, (low_m, high_m): (f64, f64)) -> Self {
        let line = Self::line(at, at, [low_m; 2]);
        Self { spread_m: radius_m, highs_m: [high_m; 2], ..line }.at_any_time()
    }

    /// This sweep, with the aircraft anywhere on it at any time of its leg.
    pub(super) fn at_any_time(self) -> Self {
        Self { early: [0.0; 2], late: [1.0; 2], ..self }
    }

    /// The part of this sweep between two shares of it.
    pub(crate) fn part(&self, space: Space, shares: [f64; 2]) -> Self {
        let [from, to] = shares.map(|share| match share {
            0.0 => self.from,
            1.0 => self.to,
            _ => space.along(self.from, self.to, share),
        });
        Self { from, to, ..self.heights_between(shares) }
    }

    /// This sweep with the heights and times that it has between two shares of it.
    pub(super) fn heights_between(&self, shares: [f64; 2]) -> Self {
        let cut = |ends: [f64; 2]| shares.map(|share| lerp(ends, share));
        let (lows_m, highs_m) = (cut(self.lows_m), cut(self.highs_m));
        Self { lows_m, highs_m, early: cut(self.early), late: cut(self.late), ..*self }
    }
}

/// Covers `line` with a radius that goes evenly from the first of `spreads_m` to the second.
pub fn cone(space: Space, line: &Sweep, spreads_m: [f64; 2], out: &mut Vec<Sweep>) {
    let steps = ((spreads_m[0] - spreads_m[1]).abs() / CONE_STEP_M).ceil().min(MOST_CONE_STEPS);
    if steps <= 1.0 || line.from == line.to {
        return out.push(Sweep { spread_m: spreads_m[0].max(spreads_m[1]), ..*line });
    }
    for step in 0..steps as u32 {
        let shares = [step, step + 1].map(|step| f64::from(step) / steps);
        let spread_m = lerp(spreads_m, shares[0]).max(lerp(spreads_m, shares[1]));
        out.push(Sweep { spread_m, ..line.part(space, shares) });
    }
}

/// Covers the quadrilateral between two rungs, with the heights, times and spread of `like`.
pub fn ribbon(projection: &Gnomonic, rungs: [[Point; 2]; 2], like: &Sweep, out: &mut Vec<Sweep>) {
    let [first_m, second_m] = rungs.map(|[a, b]| a.distance(b));
    let half_m = first_m.max(second_m) / 2.0;
    let lanes = (half_m / LANE_M).ceil().clamp(1.0, MOST_LANES);
    for lane in 0..lanes as u32 {
        let across = (f64::from(lane) + 0.5) / lanes;
        let [from, to] = rungs.map(|[a, b]| projection.unproject(a.lerp(b, across)));
        out.push(Sweep { from, to, spread_m: like.spread_m + half_m / lanes, ..*like });
    }
}

/// Lets the sweeps of a slope meet the ground where they are low over the site, at `site_m`.
/// Elsewhere they must stay above it.
pub fn slope(space: Space, site_m: f64, first: usize, sweeps: &mut Vec<Sweep>) {
    for sweep in sweeps.split_off(first) {
        let [start_m, end_m] = sweep.lows_m.map(|low_m| low_m - site_m - RUNWAY_HEIGHT_M);
        let clearance = |above_m: f64| match above_m < 0.0 {
            true => Clearance::Touches,
            false => Clearance::Ground,
        };
        if clearance(start_m) == clearance(end_m) {
            sweeps.push(Sweep { clearance: clearance(start_m), ..sweep });
            continue;
        }
        let share = start_m / (start_m - end_m);
        sweeps.push(Sweep { clearance: clearance(start_m), ..sweep.part(space, [0.0, share]) });
        sweeps.push(Sweep { clearance: clearance(end_m), ..sweep.part(space, [share, 1.0]) });
    }
}

/// Whether every autopilot flies the leg from `from` to `to`, of `length_m`, as its geodesic.
pub fn is_flown_straight(space: Space, from: Coord, to: Coord, length_m: f64) -> bool {
    space == Space::Planar
        || length_m <= LONGEST_LEG_M && bow_m(from, to, length_m) <= NEGLIGIBLE_BOW_M
}

/// About the most that the rhumb line leaves the geodesic, by how their meridians converge.
fn bow_m(from: Coord, to: Coord, length_m: f64) -> f64 {
    let latitude = from.y.abs().max(to.y.abs()).to_radians();
    east_deg(from, to).abs().to_radians() * latitude.sin() * length_m / 8.0
}

fn east_deg(from: Coord, to: Coord) -> f64 {
    (to.x - from.x + 540.0).rem_euclid(360.0) - 180.0
}

/// Covers all between the geodesic of `line` and its rhumb line, unless they are as good as one.
pub fn rhumb(space: Space, line: &Sweep, length_m: f64, out: &mut Vec<Sweep>) {
    let Sweep { from, to, .. } = *line;
    let bow_m = if space == Space::Planar { 0.0 } else { bow_m(from, to, length_m) };
    if bow_m <= NEGLIGIBLE_BOW_M {
        return;
    }
    let mercator =
        |lat: f64| (FRAC_PI_4 + lat.clamp(-89.999, 89.999).to_radians() / 2.0).tan().ln();
    let northing = mercator(to.y) - mercator(from.y);
    let on_rhumb = |share: f64| {
        let lat = lerp([from.y, to.y], share);
        let eastward = match northing.abs() > 1e-7 {
            true => (mercator(lat) - mercator(from.y)) / northing,
            false => share,
        };
        Coord::new(from.x + east_deg(from, to) * eastward, lat)
    };
    let steps = (2.0 * bow_m.sqrt()).ceil().clamp(4.0, 32.0);
    // The curve bulges past its chords, and an autopilot's flat frame is only nearly Mercator's.
    let spread_m = bow_m * (1.0 / (steps * steps) + 0.02);
    for step in 0..steps as u32 {
        let shares = [step, step + 1].map(|step| f64::from(step) / steps);
        let part = Sweep { spread_m, ..line.part(space, shares) };
        let projection = Gnomonic::new(space, part.from);
        let rungs = [(part.from, shares[0]), (part.to, shares[1])]
            .map(|(at, share)| [projection.project(at), projection.project(on_rhumb(share))]);
        ribbon(&projection, rungs, &part, out);
    }
}
