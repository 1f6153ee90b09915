//! A route or a mission as the checker follows it: legs with their times, and the turns between.

use crate::mission::{LegKind, Mission, MissionLeg, command};
use crate::{Altitude, Coord, Fix, Gnomonic, Leg, Point, Route, Rules, Space, Waypoint};

/// How long a mission with loops or waits is taken to last when no endurance is given, in seconds.
const OPEN_ENDED_S: f64 = 86_400.0;

/// The angle of a turn that one chord stands for, in radians.
const CHORD_ANGLE: f64 = 0.04;

/// A leg as it is flown.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    /// The number by which findings name it.
    pub number: usize,
    /// The path.
    pub leg: Leg,
    /// Whether it keeps to the height band, which take-off and landing cannot.
    pub cruising: bool,
    /// The earliest that its start and its end are planned to be reached, in seconds.
    pub early_s: [f64; 2],
    /// The latest.
    pub late_s: [f64; 2],
}

/// All that an aircraft will fly.
#[derive(Clone, Debug)]
pub struct Flight {
    /// The take-off point.
    pub home: Coord,
    /// The legs.
    pub passages: Vec<Passage>,
    /// The places in `passages` of each pair of legs that are flown one after the other.
    pub turns: Vec<(usize, usize)>,
    /// The time in the air, without waits and repeats, in seconds.
    pub airborne_s: f64,
}

impl Flight {
    /// Take-off is leg 0, leg `n` leads from waypoint `n - 1` to waypoint `n`, and landing is last.
    pub fn of_route(route: &Route, rules: &Rules) -> Self {
        let air = |point: &Waypoint| {
            (Fix { at: point.at, altitude: Altitude::AboveHome(point.height_m) }, point.time_s)
        };
        let ground = |point: &Waypoint| {
            (Fix { at: point.at, altitude: Altitude::AboveGround(0.0) }, point.time_s)
        };
        let (first, last) = (route.waypoints.first(), route.waypoints.last());
        let fixes = (first.map(ground).into_iter()).chain(route.waypoints.iter().map(air));
        let ends = fixes.clone().zip(fixes.chain(last.map(ground)).skip(1));
        let count = route.waypoints.len();
        let passages = ends.enumerate().map(|(number, ((from, start_s), (to, end_s)))| Passage {
            number,
            leg: Leg { from, to, spread_m: 0.0 },
            cruising: (1..count).contains(&number),
            early_s: [start_s, end_s],
            late_s: [start_s, end_s],
        });
        let over_ground = |point: Option<&Waypoint>| {
            point.map_or(0.0, |point| {
                let ground_m =
                    rules.ground.as_ref().and_then(|ground| ground.height(point.at).ok());
                point
                    .amsl_m
                    .zip(ground_m)
                    .map_or(point.height_m, |(amsl_m, ground_m)| amsl_m - ground_m)
            })
        };
        let vertical_s = rules.vehicle.climb_time_s(over_ground(first))
            + rules.vehicle.climb_time_s(-over_ground(last));
        let turns = if rules.vehicle.is_fixed_wing() { 2..count } else { 0..0 };
        Self {
            home: first.map(|point| point.at).unwrap_or_default(),
            passages: passages.collect(),
            turns: turns.map(|onto| (onto - 1, onto)).collect(),
            airborne_s: route.duration_s() + vertical_s,
        }
    }

    /// The `legs` of `mission`, under their own numbers. Times allow for every speed that the
    /// mission sets, and are open-ended if it loops or waits.
    pub fn of_mission(mission: &Mission, legs: &[MissionLeg], rules: &Rules) -> Self {
        let cruise_mps = rules.vehicle.speed_mps;
        let (slowest, fastest) = mission.speed_range_mps().unwrap_or((cruise_mps, cruise_mps));
        let holds = mission.items.iter().filter(|item| item.command == command::WAYPOINT);
        let holds_s: f64 = holds.map(|item| item.params[0].max(0.0)).sum();
        let branches = legs.iter().any(|leg| leg.jump.is_some());
        let waits = legs.iter().any(|leg| leg.kind == LegKind::Loiter)
            || mission
                .items
                .iter()
                .any(|item| !item.auto_continue || WAITS.contains(&item.command));
        let open_s = rules.vehicle.endurance_s.unwrap_or(OPEN_ENDED_S);
        let mut late_s = holds_s + if branches || waits { open_s } else { 0.0 };
        let mut airborne_s = holds_s;
        // An item can have several legs that are alternatives, such as home or a rally point.
        let mut first_reached_s = vec![f64::INFINITY; mission.items.len() + 1];
        let mut last_counted: Option<(usize, Coord)> = None;
        let mut passages = Vec::with_capacity(legs.len());
        for &MissionLeg { number, kind, leg, from_item, to_item, .. } in legs {
            let time_s = |speed_mps: f64| leg_time_s(&leg, speed_mps, rules);
            let start_s =
                Some(first_reached_s[from_item]).filter(|start_s| !branches && start_s.is_finite());
            let early = [0.0, time_s(fastest.max(cruise_mps))]
                .map(|after_s| start_s.unwrap_or(0.0) + after_s);
            first_reached_s[to_item] = first_reached_s[to_item].min(early[1]);
            let late = [late_s, late_s + time_s(slowest.min(cruise_mps))];
            late_s = late[1];
            if last_counted.is_none_or(|(item, at)| item != to_item || at == leg.from.at) {
                (last_counted, airborne_s) =
                    (Some((to_item, leg.to.at)), airborne_s + time_s(fastest));
            }
            let cruising = !matches!(kind, LegKind::TakeOff | LegKind::Landing);
            passages.push(Passage { number, leg, cruising, early_s: early, late_s: late });
        }
        let home = mission.home.map(|home| home.at).or(legs.first().map(|first| first.leg.from.at));
        Self {
            home: home.unwrap_or_default(),
            passages,
            turns: mission_turns(legs, rules),
            airborne_s,
        }
    }
}

/// Commands that hold a vehicle where it is: NAV_DELAY and CONDITION_DELAY.
const WAITS: [u16; 2] = [93, 112];

fn leg_time_s(leg: &Leg, speed_mps: f64, rules: &Rules) -> f64 {
    let (space, from, to) = (Space::Geographic, leg.from.at, leg.to.at);
    let speed_mps = rules.wind.ground_speed_mps(speed_mps, space, from, to).max(1e-3);
    let rise_m = match (leg.from.altitude, leg.to.altitude) {
        (Altitude::AboveSea(from), Altitude::AboveSea(to)) => to - from,
        (Altitude::AboveSea(_), _) | (_, Altitude::AboveSea(_)) => 0.0,
        (from, to) => to.metres() - from.metres(),
    };
    (space.distance(from, to) / speed_mps).max(rules.vehicle.climb_time_s(rise_m))
}

fn mission_turns(legs: &[MissionLeg], rules: &Rules) -> Vec<(usize, usize)> {
    if !rules.vehicle.is_fixed_wing() {
        return Vec::new();
    }
    let key = |at: Coord| [at.x, at.y].map(f64::to_bits);
    let moving = || legs.iter().enumerate().filter(|(_, leg)| leg.leg.from.at != leg.leg.to.at);
    let mut leaving = std::collections::HashMap::<_, Vec<usize>>::new();
    for (place, leg) in moving() {
        leaving.entry(key(leg.leg.from.at)).or_default().push(place);
    }
    // The same position may be visited twice, so a leg turns only onto those of the next item there.
    let onward = |(place, leg): (usize, &MissionLeg)| {
        let all = leaving.get(&key(leg.leg.to.at)).map_or(&[][..], Vec::as_slice);
        let to_item = leg.to_item;
        let item =
            all.iter().map(|&next| legs[next].from_item).filter(|&item| item >= to_item).min();
        all.iter()
            .filter(move |&&next| Some(legs[next].from_item) == item)
            .map(move |&next| (place, next))
    };
    moving().flat_map(onward).collect()
}

/// The arc by which a fixed wing cuts the corner between two legs.
pub(super) struct Turn {
    /// How far before and after the corner it leaves the legs, in metres.
    pub lead_m: f64,
    frame: Gnomonic,
    corner: Point,
    /// The heading into the corner.
    into: Point,
    /// Positive to the left, in radians.
    angle: f64,
    radius_m: f64,
}

impl Turn {
    pub fn between(space: Space, one: &Leg, next: &Leg, radius_m: f64) -> Self {
        let frame = Gnomonic::new(space, one.to.at);
        let [before, corner, after] = [one.from, one.to, next.to].map(|fix| frame.project(fix.at));
        let into = (corner - before).unit();
        let angle = into.angle_to(after - corner);
        Self { lead_m: radius_m * (angle.abs() / 2.0).tan(), frame, corner, into, angle, radius_m }
    }

    /// Chords of the arc, each as wide as the arc strays from it.
    pub fn passages(&self, one: &Passage, next: &Passage) -> Vec<Passage> {
        let space = self.frame.space();
        let corner = one.leg.to.altitude;
        let leave_at = |far: Fix| {
            let share = self.lead_m / space.distance(one.leg.to.at, far.at);
            corner.towards(far.altitude, share)
        };
        let (first, last) = (leave_at(one.leg.from), leave_at(next.leg.to));
        let inward = self.into.left() * self.radius_m.copysign(self.angle);
        let centre = self.corner - self.into * self.lead_m + inward;
        let chords = (self.angle.abs() / CHORD_ANGLE / 2.0).ceil() * 2.0;
        let fix = |chord: u32| {
            let share = f64::from(chord) / chords;
            let at = self.frame.unproject(centre - inward.rotated(self.angle * share));
            let altitude = match share < 0.5 {
                true => first.towards(corner, share * 2.0),
                false => corner.towards(last, share * 2.0 - 1.0),
            };
            Fix { at, altitude }
        };
        let spread_m = self.radius_m * (1.0 - (self.angle / chords / 2.0).cos());
        let chord = |chord: u32| Passage {
            leg: Leg { from: fix(chord), to: fix(chord + 1), spread_m },
            cruising: one.cruising && next.cruising,
            early_s: [one.early_s[0]; 2],
            late_s: [next.late_s[1]; 2],
            number: next.number,
        };
        (0..chords as u32).map(chord).collect()
    }
}
