//! Every leg that a mission may make a vehicle fly.
//!
//! The items are walked as a program with branches. A branch is taken wherever autopilots differ
//! or a counter decides, and a walk ends where another has been with the vehicle in the same place.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::Serialize;

use super::command::*;
use super::{Item, Mission};
use crate::{Airframe, Altitude, Coord, Fix, Leg, Space};

/// The radius of a wing's loiter that leaves it to the autopilot: PX4's default, the larger one.
const WING_LOITER_M: f64 = 80.0;
/// The same for a rotor's circle: ArduCopter's default.
const ROTOR_CIRCLE_M: f64 = 10.0;
/// Altitudes and radii past this are mistakes.
const MAX_METRES: f64 = 100_000.0;
/// Jumps can multiply the walks, so their work is bounded.
const MAX_STEPS: usize = 500_000;

/// What a mission makes a vehicle do. It is clear only if `unfollowed` is empty.
#[derive(Clone, Debug, Default)]
pub struct Legs {
    /// The legs, in the order of the items that they lead to.
    pub flown: Vec<MissionLeg>,
    /// The items whose path cannot be known.
    pub unfollowed: Vec<Unfollowed>,
}

/// A leg, and its place in the mission.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MissionLeg {
    /// Its place in [`Legs::flown`], from 1.
    pub number: usize,
    /// Why it is flown.
    pub kind: LegKind,
    /// The item at whose position it begins; 0 is home.
    pub from_item: usize,
    /// The item that makes the vehicle fly it.
    pub to_item: usize,
    /// The jump item that leads to it, if any.
    pub jump: Option<usize>,
    /// The path.
    pub leg: Leg,
}

/// Why a leg is flown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LegKind {
    /// Up from the ground, vertically or on a slope.
    TakeOff,
    /// To an item's position.
    Cruise,
    /// Round an item's position.
    Loiter,
    /// Back to home.
    Return,
    /// To the nearest rally point, in place of home.
    Rally,
    /// Down to the ground, vertically or on a slope.
    Landing,
}

impl MissionLeg {
    /// A few words that find the leg in a ground station, such as `item 3 to item 5`.
    pub fn label(&self) -> String {
        let from = match self.from_item {
            0 => "home".into(),
            number => format!("item {number}"),
        };
        let to = self.to_item;
        let label = match self.kind {
            LegKind::TakeOff => format!("take-off, item {to}"),
            LegKind::Cruise => format!("{from} to item {to}"),
            LegKind::Loiter => format!("loiter, item {to}"),
            LegKind::Return => format!("return from {from} to home"),
            LegKind::Rally => format!("return from {from} to a rally point"),
            LegKind::Landing => format!("landing, item {to}"),
        };
        self.jump.map_or(label.clone(), |jump| format!("{label}, by the jump at item {jump}"))
    }
}

/// An item whose path cannot be known, so that no check can pass it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unfollowed {
    /// The item's number; 0 stands for the whole mission.
    pub item: usize,
    /// Why.
    pub reason: String,
}

impl fmt::Display for Unfollowed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.item {
            0 => f.write_str(&self.reason),
            number => write!(f, "item {number}: {}", self.reason),
        }
    }
}

impl Mission {
    /// Every leg that the vehicle may fly, and every item that cannot be followed.
    pub fn legs(&self) -> Legs {
        let mut walk = Walk::new(self);
        let start = walk.home.map(|at| Vehicle::landed(0, at, Altitude::AboveHome(0.0)));
        walk.pending.push((1, start));
        walk.run();
        walk.finish()
    }
}

/// Where a walk has left the vehicle.
#[derive(Clone, Copy)]
struct Vehicle {
    item: usize,
    fix: Fix,
    airborne: bool,
    /// It may leave a loiter from any point of the circle.
    spread_m: f64,
    jump: Option<usize>,
}

impl Vehicle {
    fn landed(item: usize, at: Coord, altitude: Altitude) -> Self {
        Self { airborne: false, ..Self::flying(item, Fix { at, altitude }) }
    }

    fn flying(item: usize, fix: Fix) -> Self {
        Self { item, fix, airborne: true, spread_m: 0.0, jump: None }
    }
}

type FixKey = (std::mem::Discriminant<Altitude>, [u64; 3]);

fn key(fix: Fix) -> FixKey {
    let (Altitude::AboveHome(metres) | Altitude::AboveSea(metres) | Altitude::AboveGround(metres)) =
        fix.altitude;
    (std::mem::discriminant(&fix.altitude), [fix.at.x, fix.at.y, metres].map(f64::to_bits))
}

struct Walk<'a> {
    mission: &'a Mission,
    home: Option<Coord>,
    /// The items that a return may join.
    return_entries: Vec<usize>,
    /// The next item's number, and the vehicle if its place is known.
    pending: Vec<(usize, Option<Vehicle>)>,
    steps: usize,
    seen_legs: HashSet<(usize, FixKey, FixKey, u64)>,
    flown: Vec<MissionLeg>,
    unfollowed: BTreeMap<usize, String>,
}

impl<'a> Walk<'a> {
    fn new(mission: &'a Mission) -> Self {
        let first_move = mission.items.iter().find(|item| !keeps_path(item.command));
        let take_off = first_move.filter(|item| matches!(item.command, TAKE_OFF | VTOL_TAKE_OFF));
        let is_entry = |item: &Item| matches!(item.command, LAND_START | RETURN_PATH_START);
        Self {
            mission,
            home: mission.home.map(|home| home.at).or_else(|| Some(take_off?.fix()?.at)),
            return_entries: numbers_of(mission, is_entry),
            pending: Vec::new(),
            steps: 0,
            seen_legs: HashSet::new(),
            flown: Vec::new(),
            unfollowed: BTreeMap::new(),
        }
    }

    fn run(&mut self) {
        let mut seen = HashSet::new();
        while let Some((number, vehicle)) = self.pending.pop() {
            self.steps += 1;
            if self.steps + self.pending.len() > MAX_STEPS {
                self.unfollowed.insert(0, "the mission has too many jumps to follow".into());
                return;
            }
            let state = vehicle.map(|v| (key(v.fix), v.airborne, v.spread_m.to_bits()));
            if number > self.mission.items.len() || !seen.insert((number, state)) {
                continue;
            }
            // Branches are pushed first, so that the plain order is walked before them.
            let after = self.step(number, vehicle).unwrap_or_else(|reason| {
                self.unfollowed.insert(number, reason);
                let item = &self.mission.items[number - 1];
                match item.fix() {
                    Some(fix) if item.command == SPLINE_WAYPOINT => {
                        Some(Vehicle::flying(number, fix))
                    }
                    _ => vehicle.filter(|_| item.pattern.is_none()),
                }
            });
            self.pending.push((number + 1, after));
        }
    }

    fn finish(mut self) -> Legs {
        if self.flown.is_empty() && self.unfollowed.is_empty() {
            self.unfollowed.insert(0, "the mission holds no flight".into());
        }
        self.flown.sort_by_key(|leg| leg.jump.unwrap_or(leg.to_item));
        for (index, leg) in self.flown.iter_mut().enumerate() {
            leg.number = index + 1;
        }
        let unfollowed = self.unfollowed.into_iter();
        let unfollowed = unfollowed.map(|(item, reason)| Unfollowed { item, reason }).collect();
        Legs { flown: self.flown, unfollowed }
    }

    /// Carries out item `number`, and gives the vehicle as it is afterwards.
    fn step(&mut self, number: usize, vehicle: Option<Vehicle>) -> Result<Option<Vehicle>, String> {
        let item = &self.mission.items[number - 1];
        if let Some(pattern) = &item.pattern {
            return Err(format!("the file does not store the path of this {pattern}"));
        }
        let after = match item.command {
            command if keeps_path(command) => return Ok(vehicle),
            JUMP | JUMP_TO_TAG => {
                let jumped = vehicle.map(|v| Vehicle { jump: v.jump.or(Some(number)), ..v });
                let targets = self.targets(item)?;
                self.pending.extend(targets.into_iter().map(|target| (target, jumped)));
                return Ok(vehicle);
            }
            WAYPOINT => self.fly(vehicle, number, destination(item, vehicle)?),
            TAKE_OFF | VTOL_TAKE_OFF => {
                let to = destination(item, vehicle)?;
                if let Some(here) = vehicle.filter(|_| !self.mission.for_px4) {
                    // ArduCopter climbs where it stands and ignores the item's position.
                    let above = self.fly(vehicle, number, Fix { at: here.fix.at, ..to });
                    self.pending.push((number + 1, Some(Vehicle { item: here.item, ..above })));
                }
                self.fly(vehicle, number, to)
            }
            LOITER_UNLIMITED | LOITER_TURNS | LOITER_TIME | LOITER_TO_ALTITUDE => {
                self.loiter(vehicle, number, item)?
            }
            LAND | VTOL_LAND => self.land(vehicle, number, destination(item, vehicle)?.at),
            RETURN => self.go_home(vehicle, number)?,
            SPLINE_WAYPOINT => return Err("the autopilot chooses a spline's curve".into()),
            SET_HOME => return Err("moving home changes heights and the way back".into()),
            command => return Err(format!("command {command} may move the vehicle")),
        };
        Ok(Some(after))
    }

    fn targets(&mut self, jump: &Item) -> Result<Vec<usize>, String> {
        let target = jump.params[0];
        let count = self.mission.items.len();
        let targets = if jump.command == JUMP_TO_TAG {
            self.steps += count / 64;
            numbers_of(self.mission, |item| item.command == TAG && item.params[0] == target)
        } else {
            let exists = target.fract() == 0.0 && (1.0..=count as f64).contains(&target);
            exists.then_some(target as usize).into_iter().collect()
        };
        if targets.is_empty() {
            Err("the jump's target does not exist".into())
        } else {
            Ok(targets)
        }
    }

    fn fly(&mut self, vehicle: Option<Vehicle>, number: usize, to: Fix) -> Vehicle {
        let unknown = || Vehicle::landed(number, to.at, Altitude::AboveGround(0.0));
        let mut from = vehicle.unwrap_or_else(unknown);
        if !from.airborne {
            let above = Fix { at: from.fix.at, ..to };
            self.record(LegKind::TakeOff, from, number, above);
            if self.mission.airframe != Some(Airframe::Rotor) {
                self.record(LegKind::TakeOff, from, number, to);
            }
            from.fix = above;
        }
        if from.fix != to {
            self.record(LegKind::Cruise, from, number, to);
        }
        Vehicle::flying(number, to)
    }

    fn loiter(
        &mut self,
        vehicle: Option<Vehicle>,
        number: usize,
        item: &Item,
    ) -> Result<Vehicle, String> {
        let to = destination(item, vehicle)?;
        let given = item.params[if item.command == LOITER_TO_ALTITUDE { 1 } else { 2 }].abs();
        let spread_m = match self.mission.airframe {
            _ if given > MAX_METRES => return Err("its radius is out of range".into()),
            // A radius of 1 only gives the direction of turn.
            _ if given > 1.0 => given,
            None | Some(Airframe::Wing | Airframe::Vtol) => WING_LOITER_M,
            Some(Airframe::Rotor) if item.command == LOITER_TURNS => ROTOR_CIRCLE_M,
            Some(Airframe::Rotor) => 0.0,
        };
        let mut arrival = to;
        if let Some(from) = vehicle.filter(|v| v.airborne && item.command == LOITER_TO_ALTITUDE) {
            // The height may change on the way there, or on the circle.
            arrival.altitude = from.fix.altitude;
            self.fly(vehicle, number, to);
        }
        let circling = Vehicle { spread_m, ..self.fly(vehicle, number, arrival) };
        self.record(LegKind::Loiter, circling, number, to);
        Ok(Vehicle { fix: to, ..circling })
    }

    fn land(&mut self, vehicle: Option<Vehicle>, number: usize, at: Coord) -> Vehicle {
        let landed = Vehicle::landed(number, at, Altitude::AboveGround(0.0));
        let from = vehicle.unwrap_or(landed);
        let above = self.fly(Some(from), number, Fix { at, ..from.fix });
        if self.mission.airframe != Some(Airframe::Rotor) {
            self.record(LegKind::Landing, from, number, landed.fix);
        }
        self.record(LegKind::Landing, above, number, landed.fix);
        landed
    }

    fn go_home(&mut self, vehicle: Option<Vehicle>, number: usize) -> Result<Vehicle, String> {
        let home = self.home.ok_or("it returns home, and the file does not say where that is")?;
        let landed = Vehicle::landed(number, home, Altitude::AboveHome(0.0));
        let Some(from) = vehicle.filter(|vehicle| vehicle.airborne) else {
            return Ok(landed);
        };
        let above = Fix { at: home, ..from.fix };
        self.record(LegKind::Return, from, number, above);
        self.record(LegKind::Landing, Vehicle::flying(number, above), number, landed.fix);
        self.steps += self.mission.rally.len();
        let rally = self.mission.rally.iter();
        let rally = rally.map(|fix| (Space::Geographic.distance(from.fix.at, fix.at), *fix));
        if let Some((_, nearest)) = rally.min_by(|a, b| a.0.total_cmp(&b.0)) {
            let ground = Fix { altitude: Altitude::AboveGround(0.0), ..nearest };
            self.record(LegKind::Rally, from, number, nearest);
            self.record(LegKind::Landing, Vehicle::flying(number, nearest), number, ground);
        }
        let diverted = Some(Vehicle { jump: from.jump.or(Some(number)), ..from });
        self.pending.extend(self.return_entries.iter().map(|entry| (*entry, diverted)));
        Ok(landed)
    }

    fn record(&mut self, kind: LegKind, from: Vehicle, to_item: usize, to: Fix) {
        if self.seen_legs.insert((to_item, key(from.fix), key(to), from.spread_m.to_bits())) {
            let leg = Leg { from: from.fix, to, spread_m: from.spread_m };
            let (from_item, jump) = (from.item, from.jump);
            self.flown.push(MissionLeg { number: 0, kind, from_item, to_item, jump, leg });
        }
    }
}

fn numbers_of(mission: &Mission, wanted: impl Fn(&Item) -> bool) -> Vec<usize> {
    (1..).zip(&mission.items).filter(|(_, item)| wanted(item)).map(|(number, _)| number).collect()
}

/// Where `item` sends the vehicle. What it leaves unset stays as it is.
fn destination(item: &Item, vehicle: Option<Vehicle>) -> Result<Fix, String> {
    let here = vehicle.map(|vehicle| vehicle.fix);
    let lands = matches!(item.command, LAND | VTOL_LAND);
    let altitude = match item.altitude() {
        None if lands && item.frame == Item::NO_FRAME && item.position().is_none() => None,
        None => return Err(format!("frame {} is not one of latitude and longitude", item.frame)),
        Some(_) if item.params[6].abs() > MAX_METRES => {
            return Err("its altitude is out of range".into());
        }
        altitude => altitude.filter(|_| !item.params[6].is_nan()),
    };
    let airborne = vehicle.filter(|vehicle| vehicle.airborne || lands);
    let altitude = altitude.or(airborne.map(|vehicle| vehicle.fix.altitude));
    match (item.position().or(here.map(|fix| fix.at)), altitude) {
        (None, _) => Err("it has no position, and the file does not say where home is".into()),
        (Some(at), _) if !Space::Geographic.holds(at) => {
            Err(format!("{},{} is not a latitude and longitude", at.y, at.x))
        }
        (_, None) => Err("it has no altitude".into()),
        (Some(at), Some(altitude)) => Ok(Fix { at, altitude }),
    }
}
