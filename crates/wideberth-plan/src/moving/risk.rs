//! A trajectory's risk of losing separation, and the evasive moves that leave the most room.

use std::f64::consts::TAU;

use wideberth_core::Point;

use super::{MovingObstacle, Situation, Trajectory};

/// A trajectory is judged as straight between these times. Like all times in this file, they
/// count in the time taken to fly one separation.
const TIMES: [f64; 11] = [0.1, 0.4, 0.7, 1.0, 1.5, 2.0, 3.0, 4.5, 7.0, 10.0, 15.0];

/// An obstacle's risk falls by e to this power for each uncertainty's width of gap.
const FALL_WITH_GAP: f64 = 4.5;

/// And by e to this power for each unit of time that is left to react.
const FALL_WITH_TIME: f64 = 0.5;

/// An evasion holds one of these headings, shares of the top speed, and times.
const HEADINGS: u32 = 24;
const PACES: [f64; 2] = [1.0, 0.5];
const HOLDS: [f64; 3] = [1.5, 4.0, 8.0];

/// Judges trajectories from one situation.
pub(super) struct RiskModel<'a> {
    situation: &'a Situation<'a>,
    speed: f64,
    time_scale: f64,
    /// The obstacles that the vehicle could meet, each with its weight: one that is faster than the
    /// vehicle cannot be dodged late, and counts for more.
    near: Vec<(&'a MovingObstacle, f64)>,
}

impl<'a> RiskModel<'a> {
    pub fn new(situation: &'a Situation, speed: f64) -> Self {
        let least = situation.obstacles.iter().map(|obstacle| obstacle.separation).reduce(f64::min);
        let is_near =
            |obstacle: &&MovingObstacle| obstacle.is_within_reach(situation.position, speed);
        let weighted = |obstacle: &'a MovingObstacle| {
            (obstacle, (obstacle.velocity.length() / speed).max(1.0))
        };
        let near = situation.obstacles.iter().filter(is_near).map(weighted).collect();
        Self { situation, speed, time_scale: least.unwrap_or(speed) / speed, near }
    }

    /// Roughly the number of obstacles that `trajectory` is expected to come too near. Each counts
    /// by its worst gap, measured in its uncertainty. Counting stops early once it is past `enough`.
    pub fn risk(&self, trajectory: &Trajectory, enough: f64) -> f64 {
        let end = trajectory.end().time;
        let times = TIMES.map(|time| (time * self.time_scale).min(end));
        let places = times.map(|time| trajectory.at(time));
        let slices = times.iter().position(|&time| time == end).unwrap_or(TIMES.len() - 1).max(1);
        let mut risk = 0.0;
        for &(obstacle, weight) in &self.near {
            let offset = |k: usize| places[k] - (obstacle.at + obstacle.velocity * times[k]);
            let level = (0..slices)
                .filter(|&k| times[k + 1] >= obstacle.from && times[k] <= obstacle.until);
            let safeties = level.map(|k| {
                let (from, to) = (offset(k), offset(k + 1));
                let share = Point::default().share_along(from, to);
                let time = times[k] + (times[k + 1] - times[k]) * share;
                let gap = from.lerp(to, share).length() - obstacle.separation;
                let unit = if gap > 0.0 { obstacle.uncertainty(time) } else { obstacle.separation };
                FALL_WITH_GAP * gap / unit + FALL_WITH_TIME * time / self.time_scale
            });
            risk += weight * (-safeties.fold(f64::INFINITY, f64::min)).exp();
            if risk > enough {
                break;
            }
        }
        risk
    }

    /// The cheapest of the moves that hold one velocity a while and then follow the guide, if one
    /// costs less than `limit`. `cost` is also given the least so far.
    pub fn best_evasion(
        &self,
        mut limit: f64,
        cost: impl Fn(&Trajectory, f64) -> f64,
    ) -> Option<Trajectory> {
        let Situation { position, guide, is_clear, .. } = *self.situation;
        let ahead = *guide.first()? - position;
        let bearing = ahead.y.atan2(ahead.x);
        let turns = (0..HEADINGS).map(|k| TAU * f64::from(k) / f64::from(HEADINGS));
        let velocities = turns.flat_map(|turn| {
            PACES.map(|pace| Point::from_angle(bearing + turn) * (self.speed * pace))
        });
        let mut best = None;
        for velocity in velocities.chain([Point::default()]) {
            for hold in HOLDS {
                let mut evasion = Trajectory::holding(position, velocity, hold * self.time_scale);
                let turn = evasion.end().at;
                if !is_clear(position, turn) {
                    break;
                }
                if !is_clear(turn, guide[0]) {
                    evasion.fly_on(&[position], self.speed);
                }
                evasion.fly_on(guide, self.speed);
                let price = cost(&evasion, limit);
                if price < limit {
                    (limit, best) = (price, Some(evasion));
                }
            }
        }
        best
    }
}

/// The move that keeps the most room, for when no plan keeps separation.
pub(crate) fn least_risk(situation: &Situation, speed: f64) -> Trajectory {
    let model = RiskModel::new(situation, speed);
    let hover = || Trajectory::holding(situation.position, Point::default(), model.time_scale);
    model
        .best_evasion(f64::INFINITY, |evasion, least| model.risk(evasion, least))
        .unwrap_or_else(hover)
}
