//! The `space-time` planner: the safe-interval search, run again at every step.

use wideberth_core::Point;

use super::room::Room;
use super::{Situation, Trajectory, Vehicle, earliest_arrival, most_room};

/// The shares of the predictions' doubt by which separation is widened, in the order tried.
const CAUTIONS: [f64; 4] = [1.0, 0.6, 0.3, 0.05];

/// A way is not worth bettering if its delay and risk cost less than this share of the time taken
/// to fly the planner's reach.
const NEGLIGIBLE: f64 = 0.01;

/// Another pilot's move is unsafe if it comes within this share of the doubt.
const GUARD_CAUTION: f64 = 0.6;

/// What a planner means to fly.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The way from here.
    pub trajectory: Trajectory,
    /// False when no way kept separation, and this is only the move with the most room.
    pub safe: bool,
}

/// Plans the earliest arrival among predicted traffic and static zones.
#[derive(Clone, Debug)]
pub struct SpaceTime {
    speed: f64,
    reach: f64,
    /// The seconds of delay that avoiding one certain loss of separation is worth. With a price,
    /// the planner takes the safe way whose arrival and risk cost least together. Without one it
    /// takes the earliest at the widest separation that leaves a way.
    pub risk_price: Option<f64>,
    /// The last plan's corners. Offering them again keeps the route from flickering.
    corners: Vec<Point>,
}

impl SpaceTime {
    /// A planner that looks for detours within `reach` of the vehicle.
    pub fn new(vehicle: Vehicle, reach: f64) -> Self {
        Self { speed: vehicle.speed, reach, risk_price: None, corners: Vec::new() }
    }

    /// The plan for `situation`.
    pub fn replan(&mut self, situation: &Situation) -> Plan {
        // No prediction reaches past this corner, so the guide is the best way on from there.
        let horizon = situation.movers.iter().map(|mover| mover.until).fold(0.0, f64::max);
        let (mut last, mut length) = (situation.position, 0.0);
        let within = situation.guide.iter().take_while(|&&corner| {
            length += std::mem::replace(&mut last, corner).distance(corner);
            length < horizon * self.speed
        });
        let (guide, rest) = situation.guide.split_at(situation.guide.len().min(within.count() + 1));
        let mut plan = self.search(&Situation { guide, ..*situation });
        plan.trajectory.fly_on(rest, self.speed);
        plan
    }

    fn search(&mut self, situation: &Situation) -> Plan {
        let Situation { position, guide, is_clear, .. } = *situation;
        self.corners.extend(guide);
        let unhindered = Trajectory::through(position, guide, self.speed);
        let mut ways = CAUTIONS.iter().filter_map(|&caution| {
            let hazards = situation.hazards(caution, self.speed);
            if !unhindered.meets(&hazards)
                && guide.first().is_some_and(|&to| is_clear(position, to))
            {
                return Some(unhindered.clone());
            }
            earliest_arrival(position, &self.corners, self.speed, self.reach, &hazards, is_clear)
        });
        let found = match self.risk_price {
            Some(price) => self.cheapest(situation, ways, price, unhindered.end().time),
            None => ways.next(),
        };
        self.corners.clear();
        let Some(trajectory) = found else {
            return Plan { trajectory: most_room(situation, self.speed), safe: false };
        };
        let turns = trajectory.stamps().iter().map(|stamp| stamp.at);
        self.corners.extend(turns.filter(|at| *at != position && !guide.contains(at)));
        self.corners.dedup();
        Plan { trajectory, safe: true }
    }

    /// The safety layer: a plan to fly in place of another pilot's `velocity`, if holding that
    /// for `seconds` is unsafe.
    pub fn overrule(
        &mut self,
        situation: &Situation,
        velocity: Point,
        seconds: f64,
    ) -> Option<Plan> {
        let held = Trajectory::holding(situation.position, velocity, seconds);
        let is_safe = !held.meets(&situation.hazards(GUARD_CAUTION, self.speed))
            && (situation.is_clear)(situation.position, held.end().at);
        (!is_safe).then(|| self.replan(situation))
    }

    /// The cheapest of `ways` and of the dodges that keep separation. The earliest ways graze
    /// their widened separations, so against fast traffic a dodge that makes room often wins.
    fn cheapest(
        &self,
        situation: &Situation,
        ways: impl Iterator<Item = Trajectory>,
        price: f64,
        unhindered_s: f64,
    ) -> Option<Trajectory> {
        let room = Room::new(situation, self.speed);
        let cost = |way: &Trajectory, limit: f64| {
            way.end().time + price * room.risk(way, (limit - way.end().time) / price)
        };
        let (mut least, mut best) = (f64::INFINITY, None);
        for way in ways {
            let total = cost(&way, least);
            if total <= unhindered_s + NEGLIGIBLE * self.reach / self.speed {
                return Some(way);
            }
            if total < least {
                (least, best) = (total, Some(way));
            }
        }
        let hazards = situation.hazards(CAUTIONS[CAUTIONS.len() - 1], self.speed);
        let dodge = room.best_dodge(least, |dodge, limit| {
            let total = cost(dodge, limit);
            if total < limit && !dodge.meets(&hazards) { total } else { f64::INFINITY }
        });
        dodge.or(best)
    }
}
