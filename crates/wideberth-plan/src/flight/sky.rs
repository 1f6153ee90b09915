//! What one trip has to keep to: the band, the zones' heights and hours, and the aircraft's rates.
//!
//! The search works with a line, and the checker with an envelope about it. Where the checker
//! refuses a way, the search comes to *doubt* that zone or that ground, and keeps further from it.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};
use wideberth_core::envelope::{LOW_CLIMB_M, TRUE_AIRSPEED_PER_M, Turning};
use wideberth_core::{Checker, Coord, Ground, Limit, PartId, Rules};

use super::steps::RATE_SHARE;
use super::trip::{Trip, Wanted};
use super::{Planning, limits_of};

/// The longest that a flight holds in all when its endurance is not known, in seconds.
const LONGEST_HOLD_S: f64 = 1_800.0;
/// No flight is taken to be longer than this many times its direct time, holds aside.
const LONGEST_DETOUR: f64 = 8.0;
/// Kept from every limit over terrain, for rounding, in metres.
const TERRAIN_CUSHION_M: f64 = 0.3;
/// A wing is off its line in turns, and makes a small change of height early, in metres.
const WING_CUSHION_M: f64 = 2.0;
/// The least time between two waypoints that a wing gets for its heights, in seconds.
pub(super) const SHORTEST_LEG_S: f64 = 3.0;
/// Each doubt of a zone keeps this much further over or under it, in metres.
const ZONE_DOUBT_M: f64 = 2.0;
/// Each doubt of the ground takes it to be at least this much higher and lower, in metres.
const GROUND_DOUBT_M: f64 = 3.0;
/// How often one zone is doubted. Each time keeps four times as long from its hours.
const MOST_DOUBTS: i32 = 4;

/// A volume as a search sees it.
pub(super) struct Layer {
    pub part: PartId,
    /// A flight is clear below the floor and above the ceiling.
    pub floor: Limit,
    pub ceiling: Limit,
    /// When it is closed, in seconds after the planned departure, unless it always is.
    pub closed_s: Option<Vec<[f64; 2]>>,
}

impl Layer {
    /// Whether there is a way under it, and a way over it, at some height.
    pub fn open_sides(&self) -> [bool; 2] {
        [self.floor, self.ceiling].map(|limit| limit.amsl_m(0.0).is_finite())
    }
}

pub(super) struct Sky<'a> {
    pub checker: &'a Checker<'a>,
    pub rules: &'a Rules,
    pub ground: Ground,
    pub trip: &'a Trip<'a>,
    pub wanted: Wanted,
    /// The least and greatest height over the ground. They are one where the height is fixed.
    pub band_m: [f64; 2],
    /// The floors and ceilings of the inclusion zones.
    pub inclusions: Vec<(Limit, Limit)>,
    /// How a wing turns. A rotor turns on the spot, and can slow down for a climb.
    pub turning: Option<Turning>,
    /// The rates that may be asked for, in metres a second.
    pub climb_mps: f64,
    pub descent_mps: f64,
    /// A wing makes a climb that begins below this altitude at once, and not along its leg.
    pub low_climb_m: f64,
    /// The least share of its cruise time that a leg can take.
    pub haste: f64,
    /// Kept from the band's limits, in metres.
    pub cushion_m: f64,
    /// How much later than planned it may leave, in seconds.
    pub wait_s: f64,
    /// How long it may hold in all.
    pub longest_hold_s: f64,
    /// No flight of interest ends later than this, in seconds after the planned departure.
    pub horizon_s: f64,
    /// The places whose ground has been doubted, each with by how many metres.
    pub doubted_places: Vec<(Coord, f64)>,
    doubted_parts: HashMap<PartId, i32>,
    /// How much higher than the band's one height the flight may be, in metres.
    thickness_m: f64,
    place: Coord,
    layers: RefCell<HashMap<PartId, Option<Rc<Layer>>>>,
}

impl<'a> Sky<'a> {
    pub fn new(planning: &'a Planning<'a>, trip: &'a Trip<'a>) -> Self {
        let (checker, rules) = (&planning.checker, planning.checker.rules());
        let (airspace, vehicle) = (checker.airspace(), &rules.vehicle);
        let ground = rules.ground.clone().unwrap_or(Ground::Level(0.0));
        let ground_m = ground.height(trip.stops[0]).unwrap_or(0.0);
        let [first_m, last_m] = [0.0, 1.0].map(|end| trip.wanted.amsl_m(ground_m, end) - ground_m);
        let [first_m, last_m] = trip.own_heights_m().unwrap_or([first_m, last_m]);
        let (band_m, thickness_m) = match rules.band_m {
            Some(band_m) => (band_m.into(), 0.0),
            None => ([first_m.min(last_m); 2], (first_m - last_m).abs()),
        };
        let mut inclusions = Vec::new();
        airspace.each_near(
            |_| false,
            |part| {
                if rules.band_m.is_some() && checker.forbids(part) {
                    inclusions.push(rules.inner_limits(airspace, part));
                }
            },
        );
        let turning = planning.airframe.has_wings().then(|| Turning::of(rules));
        // Thin air makes a wing faster, and cutting corners makes it sooner.
        let thinness = 1.0 + (ground_m.max(0.0) + band_m[1].min(500.0)) * TRUE_AIRSPEED_PER_M;
        let haste = turning.map_or(1.0, |_| RATE_SHARE / thinness);
        let is_whole = matches!(trip.wanted, Wanted::AboveGround(_));
        let longest_hold_s =
            if is_whole { vehicle.usable_s().unwrap_or(LONGEST_HOLD_S) } else { 0.0 };
        let wait_s = if is_whole && rules.depart.is_some() { planning.cruise.wait_s } else { 0.0 };
        let legs = trip.stops.windows(2).filter(|_| rules.depart.is_some());
        let direct_s: f64 = legs.map(|leg| rules.cruise_s(airspace.space(), leg[0], leg[1])).sum();
        let stays_s: f64 = trip.duties.iter().map(|duty| duty.hold_s).sum();
        let longest_s =
            trip.starts[0].clock_s[1] + stays_s + LONGEST_DETOUR * direct_s + 2.0 * LONGEST_HOLD_S;
        let is_terrain = matches!(ground, Ground::Terrain(_));
        Self {
            checker,
            rules,
            trip,
            wanted: trip.wanted,
            band_m,
            inclusions,
            turning,
            climb_mps: vehicle.climb_mps * RATE_SHARE * haste,
            descent_mps: vehicle.descent_mps * RATE_SHARE * haste,
            low_climb_m: turning.map_or(f64::NEG_INFINITY, |_| trip.home_m + LOW_CLIMB_M + 0.1),
            haste,
            cushion_m: match (is_terrain, turning) {
                (false, _) => 0.0,
                (true, None) => TERRAIN_CUSHION_M,
                (true, Some(_)) => WING_CUSHION_M,
            },
            ground,
            wait_s,
            longest_hold_s,
            horizon_s: wait_s + rules.with_slack((0.0, longest_s.max(longest_hold_s))).1,
            doubted_places: Vec::new(),
            doubted_parts: HashMap::new(),
            thickness_m,
            place: trip.stops[0],
            layers: RefCell::default(),
        }
    }

    /// Whether the flight may change its height.
    pub fn has_band(&self) -> bool {
        self.rules.band_m.is_some()
    }

    /// `part` as a search sees it, unless it is never in the way.
    pub fn layer(&self, part: PartId) -> Option<Rc<Layer>> {
        if !self.checker.forbids(part) {
            return None;
        }
        self.layers.borrow_mut().entry(part).or_insert_with(|| self.new_layer(part)).clone()
    }

    fn new_layer(&self, part: PartId) -> Option<Rc<Layer>> {
        let (airspace, doubts) = (self.checker.airspace(), self.doubts_of(part));
        let times_s = [self.rules.with_slack((0.0, 0.0)).0, self.horizon_s];
        let is_inclusion = airspace.is_inclusion(part);
        let mut closed_s =
            self.checker.closed_s(part, self.place, times_s).filter(|_| !is_inclusion);
        let pad_s = 4_f64.powi(doubts);
        for [from_s, to_s] in closed_s.iter_mut().flatten() {
            let lasts = *to_s > self.horizon_s - 1.0;
            (*from_s, *to_s) = (*from_s - pad_s, if lasts { f64::INFINITY } else { *to_s + pad_s });
        }
        if closed_s.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        // Heights are rounded to a centimetre.
        let rounding_m = if self.turning.is_some() { WING_CUSHION_M } else { 0.01 };
        let apart_m = match self.has_band() {
            true => self.cushion_m + rounding_m + ZONE_DOUBT_M * f64::from(doubts),
            false => 0.0,
        };
        let raised = |limit, rise_m: f64| match limit {
            Limit::AboveGround(metres) => Limit::AboveGround(metres + rise_m),
            Limit::AboveSea(metres) => Limit::AboveSea(metres + rise_m),
        };
        let (floor, ceiling) = limits_of(self.checker, part);
        let (floor, ceiling) =
            (raised(floor, -apart_m - self.thickness_m), raised(ceiling, apart_m));
        Some(Rc::new(Layer { part, floor, ceiling, closed_s }))
    }

    /// Whether `part` is closed at every height and time that the trip may use.
    pub fn is_solid(&self, part: PartId) -> bool {
        let lasts = |closed_s: &Vec<[f64; 2]>| {
            let soonest_s = self.rules.with_slack((0.0, 0.0)).1;
            closed_s.iter().any(|&[from_s, to_s]| from_s <= soonest_s && to_s == f64::INFINITY)
        };
        let heights_m = [self.band_m[0], self.band_m[1] + self.thickness_m];
        self.layer(part).is_some_and(|layer| layer.closed_s.as_ref().is_none_or(lasts))
            && super::fills(self.checker, part, heights_m)
    }

    /// Takes the ground about `at` to be higher and lower, where a way broke the band by `excess_m`.
    pub fn doubt_ground(&mut self, at: Coord, excess_m: f64) {
        self.doubted_places.push((at, GROUND_DOUBT_M + excess_m.min(3.0 * GROUND_DOUBT_M) / 2.0));
    }

    fn doubts_of(&self, part: PartId) -> i32 {
        self.doubted_parts.get(&part).copied().unwrap_or(0)
    }

    /// Keeps further from the heights and hours of `part`. False if it has been doubted enough.
    pub fn doubt(&mut self, part: PartId) -> bool {
        let doubts = self.doubts_of(part) + 1;
        self.doubted_parts.insert(part, doubts.min(MOST_DOUBTS));
        self.layers.get_mut().remove(&part);
        doubts <= MOST_DOUBTS
    }
}
