//! The ends of a winged flight: a wing's climb-out and approach, and a VTOL's transitions.

use wideberth_core::envelope::{self, Assumption};
use wideberth_core::terrain::TerrainError;
use wideberth_core::{
    Action, Airframe, Coord, Envelope, Finding, Fix, FlightPlan, Ground, Home, Point, Rules,
};

use super::steps::RATE_SHARE;
use super::{Mark, NoRoute, Planning};

/// The shares of the cruise height at which a climb-out may end, best first.
const CLIMB_OUT_SHARES: [f64; 4] = [1.0, 0.7, 0.5, 0.3];
/// The lowest that one ends, and how far above the band's floor, in metres.
const LOWEST_CLIMB_OUT_M: f64 = 15.0;
const ABOVE_FLOOR_M: f64 = 5.0;
/// The angle between the landing headings that are tried, in degrees.
const HEADING_STEP_DEG: u32 = 15;
/// How many times its usual length a glide slope may have, to begin high enough over the ground.
const GLIDE_STRETCHES: [f64; 6] = [1.0, 1.25, 1.6, 2.0, 2.5, 3.2];

/// How a wing leaves the ground and comes back to it. Other airframes need neither.
#[derive(Clone, Copy, Default)]
pub(super) struct Runways {
    pub climb_out: Option<ClimbOut>,
    pub approach: Option<FinalApproach>,
}

#[derive(Clone, Copy)]
pub(super) struct ClimbOut {
    /// Where it ends, in metres above home.
    pub height_m: f64,
    /// The first waypoint, if the launch heading is known.
    pub straight_to: Option<Coord>,
    /// Otherwise, how far from home it can end, in metres.
    pub reach_m: f64,
}

#[derive(Clone, Copy)]
pub(super) struct FinalApproach {
    /// Where the wing joins the runway's line, far enough out to settle on it.
    pub line_up: Coord,
    /// Where the glide slope begins.
    pub top: Coord,
    /// The greatest altitude at which it may, in metres.
    pub top_amsl_m: f64,
    pub site: Coord,
}

/// What the ends of a winged flight ask of its waypoints.
#[derive(Default)]
pub(super) struct Spacing {
    /// No waypoint comes sooner than this, in metres.
    pub first_leg_m: f64,
    /// Where a VTOL begins to slow to a hover.
    pub braking_at: Option<Coord>,
}

impl Planning<'_> {
    /// The highest climb-out from `site` that is clear, and the lowest, which needs the least room.
    pub(super) fn climb_outs(&self, site: Coord) -> Result<Vec<ClimbOut>, NoRoute> {
        let (rules, cruise_m) = (self.checker.rules(), self.cruise.height_m);
        let lowest_m =
            rules.band_m.map_or(0.0, |band| band.0 + ABOVE_FLOOR_M).max(LOWEST_CLIMB_OUT_M);
        let mut heights_m =
            CLIMB_OUT_SHARES.map(|share| (cruise_m * share).max(lowest_m).min(cruise_m)).to_vec();
        heights_m.dedup();
        let (mut clear, mut fault) = (Vec::new(), None);
        for height_m in heights_m {
            match self.climb_out(site, rules.launch_heading_deg, height_m)? {
                Ok(climb_out) => {
                    clear.truncate(1);
                    clear.push(climb_out);
                }
                Err(finding) => fault = Some(finding),
            }
        }
        let Some(finding) = fault.filter(|_| clear.is_empty()) else { return Ok(clear) };
        let is_clear = |&heading_deg: &f64| {
            matches!(self.climb_out(site, Some(heading_deg), cruise_m), Ok(Ok(_)))
        };
        let into_wind_deg = rules.wind.from_deg.round();
        Err(NoRoute::NoClimbOut(
            finding,
            headings(into_wind_deg, into_wind_deg).into_iter().find(is_clear),
        ))
    }

    /// The climb-out from `site` to `height_m` on `heading_deg`, or what is wrong with it.
    fn climb_out(
        &self,
        site: Coord,
        heading_deg: Option<f64>,
        mut height_m: f64,
    ) -> Result<Result<ClimbOut, Finding>, TerrainError> {
        let rules = Rules { launch_heading_deg: heading_deg, ..self.checker.rules().clone() };
        let space = self.obstacles.space();
        let ahead = |height_m: f64| {
            let climb_m = envelope::climb_out_m(
                &rules.vehicle,
                rules.vehicle.speed_mps + rules.wind.speed_mps,
                height_m,
            );
            Some(space.rounded(space.travel(
                site,
                heading_deg?,
                climb_m * 1.5 + rules.turn_radius_m(),
            )))
        };
        if let Some((ground, first)) = rules.ground.as_ref().zip(ahead(height_m)) {
            height_m += (ground.height(first)? - ground.height(site)?).max(0.0);
        }
        let take_off =
            Action::TakeOff { to: Fix::above_home(site, height_m).into(), transitions: false };
        let home = Some(Home { at: site, amsl_m: None });
        let plan =
            FlightPlan { space, home, steps: vec![take_off.into()], ..FlightPlan::default() };
        let mut envelope = Envelope::of(&plan, &rules)?;
        // What a wing does when its steps run out is no part of this.
        envelope.sweeps.retain(|sweep| sweep.leg == 0);
        envelope.legs.truncate(1);
        let reach_m = envelope.assumptions.iter().find_map(|assumption| match assumption {
            Assumption::AnyLaunchHeading(reach_m) => Some(*reach_m),
            _ => None,
        });
        let (straight_to, reach_m) = (ahead(height_m), reach_m.unwrap_or(0.0));
        // Its turn onto the first leg, at the top of the climb.
        if let Some(&top) = envelope.sweeps.last() {
            let (from, to) = (site, straight_to.unwrap_or(site));
            let lows_m = [envelope.datum_m + height_m; 2];
            envelope.sweeps.push(envelope::Sweep { from, to, spread_m: reach_m, lows_m, ..top });
        }
        let fault = self.checker.check(&envelope)?.first().copied();
        Ok(fault.map_or(Ok(ClimbOut { height_m, straight_to, reach_m }), Err))
    }

    /// The approaches to the end of `way` that look clear, best first: into the wind, or in still
    /// air the shortest.
    pub(super) fn approaches(&self, way: &[Mark]) -> Result<Vec<FinalApproach>, NoRoute> {
        let (rules, space) = (self.checker.rules(), self.obstacles.space());
        let (before, site) = (way[way.len() - 2].at, way[way.len() - 1].at);
        let course_deg = space.bearing(site, before) + 180.0;
        let best_deg = if rules.wind.speed_mps > 0.0 { rules.wind.from_deg } else { course_deg };
        let headings = self
            .cruise
            .landing_heading_deg
            .map_or_else(|| headings(best_deg, course_deg), |it| vec![it]);
        let mut found = Vec::new();
        for heading_deg in headings {
            match self.approach(site, heading_deg) {
                Ok(approach) => found.extend(approach),
                // Ground that is not known rules out one heading, unless it is the only one.
                Err(error) if self.cruise.landing_heading_deg.is_some() => return Err(error.into()),
                Err(_) => {}
            }
        }
        Ok(found)
    }

    /// The approach to `site` on `heading_deg`, if it clears the ground and what always blocks.
    fn approach(
        &self,
        site: Coord,
        heading_deg: f64,
    ) -> Result<Option<FinalApproach>, TerrainError> {
        let (rules, space) = (self.checker.rules(), self.obstacles.space());
        let ground = rules.ground.clone().unwrap_or(Ground::Level(0.0));
        let out =
            |distance_m: f64| space.rounded(space.travel(site, heading_deg + 180.0, distance_m));
        let speed_mps =
            rules.wind.ground_speed_mps(rules.vehicle.speed_mps, space, out(100.0), site);
        let gradient = self
            .cruise
            .glide_slope_deg
            .to_radians()
            .tan()
            .min(rules.vehicle.descent_mps / speed_mps)
            * RATE_SHARE;
        let (site_m, floor_m) =
            (ground.height(site)?, rules.band_m.map_or(0.0, |band| band.0 + ABOVE_FLOOR_M));
        for stretch in GLIDE_STRETCHES {
            let length_m = stretch * self.cruise.height_m / gradient;
            let (top, line_up) = (out(length_m), out(length_m + envelope::settling_m(rules)));
            if !self.obstacles.is_clear(line_up, site) {
                return Ok(None);
            }
            let (top_amsl_m, under_m) = (site_m + length_m * gradient, ground.height(top)?);
            let expected_m = top_amsl_m.min(under_m + self.cruise.height_m);
            let clears = |piece: &wideberth_core::terrain::Piece| {
                let slope_m = site_m + (expected_m - site_m) * (1.0 - piece.end_m / length_m);
                slope_m < site_m + ABOVE_FLOOR_M || slope_m > piece.interpolated.highest_m
            };
            let is_high_enough = top_amsl_m >= under_m + floor_m.min(self.cruise.height_m) - 1e-6
                && expected_m > site_m;
            if is_high_enough && ground.profile(space, top, site)?.iter().all(clears) {
                return Ok(Some(FinalApproach { line_up, top, top_amsl_m, site }));
            }
        }
        Ok(None)
    }

    /// Gives `marks` a first waypoint that soon gathers the ways of leaving the ground, and a VTOL
    /// a place to slow down.
    pub(super) fn shape_ends(&self, marks: &mut Vec<Mark>, runways: &Runways) -> Spacing {
        let mut spacing = Spacing::default();
        if !self.airframe.has_wings() {
            return spacing;
        }
        let (rules, space) = (self.checker.rules(), self.obstacles.space());
        let room_m = envelope::settling_m(rules);
        // Puts a mark `distance_m` from the one at `end` toward the one at `other`, if there is room.
        let insert = |marks: &mut Vec<Mark>, end: usize, other: usize, distance_m: f64| {
            let (from, to) = (marks[end].at, marks[other].at);
            let length_m = space.distance(from, to);
            if length_m > distance_m + room_m {
                marks.insert(
                    end.max(other),
                    Mark::bend(space.rounded(space.along(from, to, distance_m / length_m))),
                );
            }
        };
        if self.airframe == Airframe::Vtol {
            let last = marks.len() - 1;
            insert(
                marks,
                last,
                last - 1,
                envelope::braking_m(rules.vehicle.speed_mps + rules.wind.speed_mps) * 1.2,
            );
            spacing.braking_at = Some(marks[marks.len() - 2].at);
        }
        match runways.climb_out {
            Some(ClimbOut { straight_to: Some(_), .. }) => drop(marks.remove(0)),
            climb_out => {
                let reach_m = climb_out.map_or(2.0 * rules.turn_radius_m(), |it| it.reach_m);
                spacing.first_leg_m = 1.5 * reach_m;
                insert(marks, 0, 1, 3.0 * reach_m);
            }
        }
        spacing
    }
}

/// Headings all round, nearest to `best_deg` first; of two that are as near, the nearer to `second_deg`.
fn headings(best_deg: f64, second_deg: f64) -> Vec<f64> {
    let turns = (0..360).step_by(HEADING_STEP_DEG as usize);
    let mut headings: Vec<f64> =
        turns.map(|turn| (best_deg + f64::from(turn)).rem_euclid(360.0)).collect();
    let turn = |from_deg: f64, to_deg: f64| {
        Point::from_bearing(from_deg).angle_to(Point::from_bearing(to_deg)).abs()
    };
    let rank =
        |&heading_deg: &f64| turn(best_deg, heading_deg) + turn(second_deg, heading_deg) * 1e-3;
    headings.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    headings
}
