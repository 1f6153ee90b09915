//! From stops to a checked flight plan: the way over the ground, the turns, the heights and the times.
//!
//! The shortest way round what blocks every flight ([`flat`]) is given its heights and times
//! ([`trace`], [`profile`]). If that costs nothing, no flight is quicker. Otherwise position, height
//! and time are searched together ([`spatial`]). The checker has the last word on every way ([`job`]).

mod corridor;
mod flat;
mod hops;
mod job;
mod passage;
mod profile;
mod reach;
mod rooms;
mod runway;
mod sky;
mod spatial;
mod steps;
#[cfg(test)]
mod tests;
mod timing;
mod trace;
mod trip;
mod turns;

use wideberth_core::terrain::TerrainError;
use wideberth_core::{
    Airframe, Airspace, CheckedPlan, Checker, Coord, Finding, Ground, Height, Limit, PartId,
    Rejection, Rules, Space,
};

pub use trip::Turnpoint;

use crate::{Exact, Failure, Obstacles, Planner};
use hops::Hop;
use job::{Draft, Job};
use trip::{ANY_ALTITUDE, End, Start, Trip, Wanted};

/// How a flight is to be flown, where the rules leave a choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cruise {
    /// In metres: above the ground where the rules have a band of heights, else above take-off.
    pub height_m: f64,
    /// The heading on which a wing lands, in degrees clockwise from north. Without it, into the
    /// wind where there is room.
    pub landing_heading_deg: Option<f64>,
    /// The steepest slope on which a wing lands, in degrees.
    pub glide_slope_deg: f64,
    /// How much later than the rules' departure it may leave, in seconds.
    pub wait_s: f64,
    /// Whether position, height and time are searched together. If not, the only ways are those
    /// round whole zones, which is quicker to find out.
    pub explores: bool,
}

impl Default for Cruise {
    fn default() -> Self {
        Self {
            height_m: 60.0,
            landing_heading_deg: None,
            glide_slope_deg: 5.0,
            wait_s: 0.0,
            explores: true,
        }
    }
}

/// Why there is no checked route.
#[derive(Clone, Debug, PartialEq)]
pub enum NoRoute {
    /// The stop at this place lies within the margin of this part.
    Blocked(usize, PartId),
    /// These parts close the way from the stop at this place to the next, whatever the route.
    Unreachable(usize, Vec<PartId>),
    /// These parts close that way, but some only at the heights or times of the routes tried.
    Closed(usize, Vec<PartId>),
    /// The planner stopped looking, for this reason.
    GaveUp(String),
    /// The ground near this position is too steep for the height band and the vehicle.
    TooSteep(Coord),
    /// A fixed wing has no room to turn at this stop.
    NoRoomToTurn(Coord),
    /// A wing has no room to climb out from the start, for this reason. It would have on this
    /// heading, in degrees.
    NoClimbOut(Finding, Option<f64>),
    /// A wing has no room for its approach to the goal.
    NoApproach,
    /// The wind is as fast as the vehicle.
    Wind,
    /// The best route, this many metres long, still has this fault.
    Rejected(f64, Finding),
    /// The ground under the route is not known.
    Terrain(TerrainError),
}

impl From<TerrainError> for NoRoute {
    fn from(error: TerrainError) -> Self {
        Self::Terrain(error)
    }
}

/// A planned flight.
#[derive(Clone, Debug)]
pub struct Flight {
    /// The plan, and the departure for which it has passed.
    pub checked: CheckedPlan,
    /// The planner's way through the stops round only what blocks every flight. The exact planner's
    /// is the quickest, so no flight takes less time.
    pub shortest: Vec<Coord>,
}

/// A leg of a mission that is to be flown another way.
#[derive(Clone, Copy, Debug)]
pub struct Diversion {
    /// Where it begins and ends.
    pub ends: [Coord; 2],
    /// The altitudes there, in metres.
    pub altitudes_m: [f64; 2],
    /// The altitude of the take-off point.
    pub home_m: f64,
    /// Whether it may end at another altitude.
    pub ends_anywhere: bool,
    /// Where the aircraft comes from, unless it stops before the leg.
    pub came_from: Option<Coord>,
    /// How far from the leg's start it can be, in metres.
    pub spread_m: f64,
    /// The earliest and latest that it is there, in seconds after departure.
    pub clock_s: [f64; 2],
}

/// Plans flights at one height under one set of rules.
#[derive(Clone)]
pub struct Planning<'a> {
    checker: Checker<'a>,
    obstacles: Obstacles<'a>,
    cruise: Cruise,
    airframe: Airframe,
}

impl<'a> Planning<'a> {
    /// Planning for the aircraft of `rules`, which is a rotor unless they say otherwise.
    pub fn new(airspace: &'a Airspace, rules: &Rules, cruise: Cruise) -> Self {
        Self::between(airspace, rules, cruise, [cruise.height_m; 2])
    }

    /// Planning for a flight between two heights over the ground, where `rules` have no band.
    fn between(airspace: &'a Airspace, rules: &Rules, cruise: Cruise, heights_m: [f64; 2]) -> Self {
        let checker = Checker::new(airspace, rules);
        // Waypoints that are added for height get rounded too.
        let rounded_twice = rules.band_m.is_some() && airspace.space() == Space::Geographic;
        let margin_m = rules.margin_m + if rounded_twice { 0.01 } else { 0.0 };
        let heights_m = rules.band_m.map_or(heights_m, Into::into);
        let mut obstacles = Obstacles::new(airspace, margin_m, |part| {
            checker.forbids(part)
                && (airspace.is_inclusion(part) || blocks_every_route(&checker, part, heights_m))
        })
        .with_margins(rules);
        if rules.wind.speed_mps < rules.vehicle.speed_mps {
            obstacles.wind = rules.wind.velocity() / rules.vehicle.speed_mps;
        }
        let airframe = rules.vehicle.airframe_for(None).unwrap_or(Airframe::Rotor);
        Self { checker, obstacles, cruise, airframe }
    }

    /// This planning for flights that leave `seconds` later.
    pub fn delayed(&self, seconds: f64) -> Self {
        Self { checker: self.checker.delayed(seconds), ..self.clone() }
    }

    /// How flights are flown.
    pub fn cruise(&self) -> Cruise {
        self.cruise
    }

    /// The checker that every route goes through.
    pub fn checker(&self) -> &Checker<'a> {
        &self.checker
    }

    /// What blocks every route.
    pub fn obstacles(&self) -> &Obstacles<'a> {
        &self.obstacles
    }

    /// The flight that `planner` finds through two or more `stops`.
    pub fn plan(&self, stops: &[Coord], planner: &dyn Planner) -> Result<Flight, NoRoute> {
        self.plan_with(stops, planner, |obstacles, from, to| planner.route(obstacles, from, to))
    }

    /// Like [`Self::plan`], with `find` in place of the planner's own search for each pair of stops.
    /// Its first call gets [`Self::obstacles`] itself.
    pub fn plan_with(
        &self,
        stops: &[Coord],
        planner: &dyn Planner,
        mut find: impl FnMut(&Obstacles, Coord, Coord) -> Result<Vec<Coord>, Failure>,
    ) -> Result<Flight, NoRoute> {
        self.plan_hop(&Hop::first(stops, &[]), planner, &mut find)
    }

    /// The quickest way through `stops` round only what blocks every flight.
    pub fn shortest(&self, stops: &[Coord]) -> Result<Vec<Coord>, NoRoute> {
        self.shortest_by(stops, &mut |obstacles, from, to| Exact.route(obstacles, from, to))
    }

    fn shortest_by(&self, stops: &[Coord], find: &mut flat::Find) -> Result<Vec<Coord>, NoRoute> {
        let rooms = rooms::Rooms::new(stops);
        let marks = self.marks(stops, None, (&[&self.obstacles], &rooms), &[], find)?;
        Ok(marks.iter().map(|mark| mark.at).collect())
    }

    /// The waypoints that `planner` finds in place of `leg`, as `judge` returns them once it passes
    /// them. They include both ends, and have altitudes only if those of the leg will not do.
    pub fn divert<T>(
        airspace: &'a Airspace,
        rules: &Rules,
        leg: &Diversion,
        planner: &dyn Planner,
        judge: impl Fn(&[Turnpoint]) -> Result<T, Rejection>,
    ) -> Result<T, NoRoute> {
        let Diversion { ends: [from, to], altitudes_m: [first_m, last_m], .. } = *leg;
        let ground_m = if let Some(Ground::Level(amsl_m)) = rules.ground { amsl_m } else { 0.0 };
        let heights_m = [first_m.min(last_m) - ground_m, first_m.max(last_m) - ground_m];
        let planning = Self::between(airspace, rules, Cruise::default(), heights_m);
        let start = Start {
            at: from,
            came_from: leg.came_from,
            altitudes_m: [first_m; 2],
            lifts_off: false,
            spread_m: leg.spread_m,
            clock_s: leg.clock_s,
            penalty_s: 0.0,
        };
        let altitudes_m = if leg.ends_anywhere { ANY_ALTITUDE } else { [last_m; 2] };
        let trip = Trip {
            stops: &leg.ends,
            duties: &[],
            starts: vec![start],
            ends: vec![End { altitudes_m, ..End::over(to) }],
            wanted: Wanted::Between(leg.altitudes_m),
            home_m: leg.home_m,
        };
        let judge = |_: &Checker, draft: &Draft| judge(draft.turnpoints);
        let mut find = |obstacles: &Obstacles, from, to| planner.route(obstacles, from, to);
        Ok(Job::new(&planning, &trip, planner, &judge).run(&mut find)?.0)
    }
}

/// The heights below and above which a flight is clear of a forbidden `part`.
fn limits_of(checker: &Checker, part: PartId) -> (Limit, Limit) {
    let (airspace, rules) = (checker.airspace(), checker.rules());
    if rules.ground.is_none() || airspace.is_inclusion(part) {
        return (Limit::AboveGround(f64::NEG_INFINITY), Limit::AboveGround(f64::INFINITY));
    }
    rules.outer_limits(airspace, part)
}

/// Whether a forbidden `part` is in the way at all of `heights_m` over the ground, wherever that is.
fn fills(checker: &Checker, part: PartId, [least_m, most_m]: [f64; 2]) -> bool {
    let above_ground = |limit: Limit| match (limit, &checker.rules().ground) {
        (Limit::AboveGround(metres), _) => Some(metres),
        (Limit::AboveSea(metres), Some(Ground::Level(ground_m))) => Some(metres - ground_m),
        (Limit::AboveSea(_), _) => None,
    };
    let (floor, ceiling) = limits_of(checker, part);
    above_ground(floor).is_some_and(|floor_m| floor_m < least_m - 1e-6)
        && above_ground(ceiling).is_some_and(|ceiling_m| ceiling_m > most_m + 1e-6)
}

/// Whether a forbidden `part` is in the way at all of `heights_m` and at every time.
fn blocks_every_route(checker: &Checker, part: PartId, heights_m: [f64; 2]) -> bool {
    let (airspace, rules) = (checker.airspace(), checker.rules());
    if rules.depart.is_some() && !airspace.zone(part).schedule.is_always() {
        return false;
    }
    // The geoid takes long to work out, so that is left until a route meets the part.
    let limits = [airspace.volume(part).floor, airspace.volume(part).ceiling];
    rules.ground.is_none()
        || !limits.iter().any(|limit| matches!(limit, Height::AboveEllipsoid(_)))
            && fills(checker, part, heights_m)
}
