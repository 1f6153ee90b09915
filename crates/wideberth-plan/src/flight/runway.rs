//! The ends of a flight: a lift-off, a wing's climb-out and approach, and a VTOL's transitions.

use wideberth_core::envelope::{self, Assumption};
use wideberth_core::terrain::TerrainError;
use wideberth_core::{
    Action, Airframe, Coord, Envelope, Finding, Fix, FlightPlan, Ground, Home, Point, Rules,
};

use super::steps::RATE_SHARE;
use super::trip::{ANY_ALTITUDE, End, Mark, Start, Way};
use super::{NoRoute, Planning};

/// The shares of the cruise height at which a climb-out may end, best first.
const CLIMB_OUT_SHARES: [f64; 4] = [1.0, 0.7, 0.5, 0.3];
/// The lowest that one ends, and how far above the band's floor, in metres.
const LOWEST_CLIMB_OUT_M: f64 = 15.0;
const ABOVE_FLOOR_M: f64 = 5.0;
/// The angle between the landing headings that are tried, in degrees.
const HEADING_STEP_DEG: u32 = 15;
/// How many times its usual length a glide slope may have, to begin high enough over the ground.
const GLIDE_STRETCHES: [f64; 6] = [1.0, 1.25, 1.6, 2.0, 2.5, 3.2];
/// What a lower climb-out costs, and each degree of a landing off the wind, in seconds.
const LOW_CLIMB_OUT_S: f64 = 2.0;
const OFF_WIND_S: f64 = 4.0;
/// The most that spinning up and gathering speed add to a take-off, in seconds.
const SETTING_OFF_S: f64 = 14.0;

impl Planning<'_> {
    pub(super) fn ground_m(&self, at: Coord) -> Result<f64, TerrainError> {
        self.checker.rules().ground.as_ref().map_or(Ok(0.0), |ground| ground.height(at))
    }

    /// The start straight up from `site`. A VTOL climbs as high as its way needs before it sets off.
    pub(super) fn lift_off(&self, site: Coord, height_m: f64) -> Result<Start, TerrainError> {
        let rules = self.checker.rules();
        let band_m = rules.band_m.filter(|_| self.airframe.has_wings());
        let [least_s, most_s] =
            band_m.map_or([height_m; 2], Into::into).map(|m| rules.vehicle.climb_time_s(m));
        let spread_m = if self.airframe.has_wings() { 2.0 * rules.turn_radius_m() } else { 0.0 };
        let altitudes_m = match (band_m, &rules.ground) {
            // It sets off on any heading, so the band must hold all round.
            (Some((least_m, most_m)), Some(Ground::Terrain(terrain))) => {
                let about =
                    terrain.profile(site.lat_lon(), site.lat_lon(), 0.9 * spread_m)?[0].ground;
                let (low_m, high_m) =
                    (about.highest_m + least_m + 2.0, about.lowest_m + most_m - 2.0);
                [low_m.min(low_m.midpoint(high_m)), high_m.max(low_m.midpoint(high_m))]
            }
            (Some(_), _) => ANY_ALTITUDE,
            (None, _) => [self.ground_m(site)? + height_m; 2],
        };
        Ok(Start {
            at: site,
            came_from: None,
            altitudes_m,
            lifts_off: true,
            spread_m,
            clock_s: [least_s, most_s + SETTING_OFF_S],
            penalty_s: 0.0,
        })
    }

    /// The highest climb-out from `site` that is clear, and the lowest, which needs the least room.
    pub(super) fn climb_outs(&self, site: Coord) -> Result<Vec<Start>, NoRoute> {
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
                    let penalty_s = if clear.is_empty() { 0.0 } else { LOW_CLIMB_OUT_S };
                    clear.push(Start { penalty_s: climb_out.penalty_s + penalty_s, ..climb_out });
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
    ) -> Result<Result<Start, Finding>, TerrainError> {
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
        let at = straight_to.unwrap_or(site);
        let (climb_s, cruise_s) =
            (rules.vehicle.climb_time_s(height_m), rules.cruise_s(space, site, at));
        let start = Start {
            at,
            came_from: straight_to.map(|_| site),
            altitudes_m: [f64::NEG_INFINITY, envelope.datum_m + height_m],
            lifts_off: false,
            spread_m: reach_m,
            clock_s: [0.0, climb_s + cruise_s + SETTING_OFF_S + reach_m / rules.vehicle.speed_mps],
            penalty_s: cruise_s,
        };
        Ok(fault.map_or(Ok(start), Err))
    }

    /// The approaches to `site` that look clear, best first: into the wind, or in still air the
    /// shortest from `before`.
    pub(super) fn approaches(&self, before: Coord, site: Coord) -> Result<Vec<End>, NoRoute> {
        let (rules, space) = (self.checker.rules(), self.obstacles.space());
        let course_deg = space.bearing(site, before) + 180.0;
        let best_deg = if rules.wind.speed_mps > 0.0 { rules.wind.from_deg } else { course_deg };
        let headings = self
            .cruise
            .landing_heading_deg
            .map_or_else(|| headings(best_deg, course_deg), |it| vec![it]);
        let mut found = Vec::new();
        for heading_deg in headings {
            match self.approach(site, heading_deg) {
                Ok(approach) => {
                    let off =
                        Point::from_bearing(best_deg).angle_to(Point::from_bearing(heading_deg));
                    let off_wind_s = if rules.wind.speed_mps > 0.0 {
                        OFF_WIND_S * off.abs().to_degrees()
                    } else {
                        0.0
                    };
                    found.extend(
                        approach.map(|end| End { penalty_s: end.penalty_s + off_wind_s, ..end }),
                    );
                }
                // Ground that is not known rules out one heading, unless it is the only one.
                Err(error) if self.cruise.landing_heading_deg.is_some() => return Err(error.into()),
                Err(_) => {}
            }
        }
        if found.is_empty() { Err(NoRoute::NoApproach) } else { Ok(found) }
    }

    /// The approach to `site` on `heading_deg`, if it clears the ground and what always blocks.
    fn approach(&self, site: Coord, heading_deg: f64) -> Result<Option<End>, TerrainError> {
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
                slope_m < site_m + ABOVE_FLOOR_M || slope_m > piece.ground.highest_m
            };
            let is_high_enough = top_amsl_m >= under_m + floor_m.min(self.cruise.height_m) - 1e-6
                && expected_m > site_m;
            if is_high_enough && ground.profile(space, top, site)?.iter().all(clears) {
                return Ok(Some(End {
                    line_up: Some(line_up),
                    at: top,
                    altitudes_m: [f64::NEG_INFINITY, top_amsl_m],
                    touches_down: false,
                    penalty_s: length_m / speed_mps,
                }));
            }
        }
        Ok(None)
    }

    /// Gives `way` a first waypoint that soon gathers the ways of leaving the ground, and a VTOL a
    /// place to begin to slow down, which it returns.
    pub(super) fn shape_ends(&self, Way { start, marks, .. }: &mut Way) -> Option<Coord> {
        if !self.airframe.has_wings() {
            return None;
        }
        let mut braking_at = None;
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
            insert(marks, last, last - 1, braking_m(rules));
            braking_at = Some(marks[marks.len() - 2].at);
        }
        if start.spread_m > 0.0 {
            insert(marks, 0, 1, 3.0 * start.spread_m);
        }
        braking_at
    }
}

/// How far from its goal a VTOL begins to slow to a hover, in metres.
pub(super) fn braking_m(rules: &Rules) -> f64 {
    envelope::braking_m(rules.vehicle.speed_mps + rules.wind.speed_mps) * 1.2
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
