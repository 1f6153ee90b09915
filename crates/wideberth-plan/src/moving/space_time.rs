//! Receding-horizon SIPP: the search of `sipp.rs`, run again at every step.

use wideberth_core::Point;

use super::risk::RiskModel;
use super::{Situation, Trajectory, earliest_arrival, least_risk};

/// The shares of the predictions' uncertainty by which separation is widened, in the order tried.
const INFLATIONS: [f64; 4] = [1.0, 0.6, 0.3, 0.05];

/// A way is not worth bettering if its delay and risk cost less than this share of the time taken
/// to fly the planner's reach.
const NEGLIGIBLE: f64 = 0.01;

/// A policy's move is unsafe if it comes within this share of the uncertainty.
const GUARD_INFLATION: f64 = 0.6;

/// What a planner means to fly.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalPlan {
    /// The way from here.
    pub trajectory: Trajectory,
    /// False when no way kept separation, and this is only the move with the most room.
    pub safe: bool,
}

/// The `space-time` planner: the earliest arrival among predicted traffic and static zones.
///
/// ```
/// # use {wideberth_core::Point, wideberth_plan::moving::{MovingObstacle, Situation, SpaceTime}};
/// let [position, at, goal] = [0.0, 3.0, 6.0].map(|x| Point::new(x, 0.0));
/// let [certain, uncertain] = [0.0, 1.0].map(|spread| {
///     let obstacles = &[MovingObstacle::standing(at, 0.5, spread, 20.0)];
///     let situation = Situation { position, guide: &[goal], obstacles, is_clear: &|_, _| true };
///     let plan = SpaceTime::new(1.0, 6.0).replan(&situation);
///     assert!(plan.safe);
///     let legs = plan.trajectory.points().array_windows();
///     legs.map(|[a, b]| at.nearest_on(a.at, b.at).distance(at)).fold(f64::MAX, f64::min)
/// });
/// assert!((0.5..0.9).contains(&certain) && uncertain >= 1.5, "uncertainty widens the berth");
/// ```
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
    pub fn new(speed: f64, reach: f64) -> Self {
        Self { speed, reach, risk_price: None, corners: Vec::new() }
    }

    /// The plan for `situation`.
    pub fn replan(&mut self, situation: &Situation) -> LocalPlan {
        // No prediction reaches past this corner, so the guide is the best way on from there.
        let horizon = situation.obstacles.iter().map(|obstacle| obstacle.until).fold(0.0, f64::max);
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

    fn search(&mut self, situation: &Situation) -> LocalPlan {
        let Situation { position, guide, is_clear, .. } = *situation;
        self.corners.extend(guide);
        let unhindered = Trajectory::through(position, guide, self.speed);
        let mut ways = INFLATIONS.iter().filter_map(|&inflation| {
            let hazards = situation.hazards(inflation, self.speed);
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
            return LocalPlan { trajectory: least_risk(situation, self.speed), safe: false };
        };
        self.corners
            .extend(trajectory.corners().filter(|at| *at != position && !guide.contains(at)));
        self.corners.dedup();
        LocalPlan { trajectory, safe: true }
    }

    /// The safety layer: a plan to fly if holding `velocity` for `hold_s` is unsafe.
    pub fn overrule(&mut self, now: &Situation, velocity: Point, hold_s: f64) -> Option<LocalPlan> {
        let held = Trajectory::holding(now.position, velocity, hold_s);
        let is_safe = !held.meets(&now.hazards(GUARD_INFLATION, self.speed))
            && (now.is_clear)(now.position, held.end().at);
        (!is_safe).then(|| self.replan(now))
    }

    /// The cheapest of `ways` and of the evasions that keep separation. The earliest ways graze
    /// their widened separations, so against fast traffic a evasion that makes room often wins.
    fn cheapest(
        &self,
        situation: &Situation,
        ways: impl Iterator<Item = Trajectory>,
        price: f64,
        unhindered_s: f64,
    ) -> Option<Trajectory> {
        let model = RiskModel::new(situation, self.speed);
        let cost = |way: &Trajectory, limit: f64| {
            way.end().time + price * model.risk(way, (limit - way.end().time) / price)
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
        let hazards = situation.hazards(INFLATIONS[INFLATIONS.len() - 1], self.speed);
        let evasion = model.best_evasion(least, |evasion, limit| {
            let total = cost(evasion, limit);
            if total < limit && !evasion.meets(&hazards) { total } else { f64::INFINITY }
        });
        evasion.or(best)
    }
}
