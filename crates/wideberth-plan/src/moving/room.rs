//! How much room a trajectory leaves, as a risk, and the simple moves that leave the most.

use std::f64::consts::TAU;

use wideberth_core::Point;

use super::{Mover, Situation, Trajectory};

/// A trajectory is judged as straight between these times. Like all times in this file, they
/// count in the time taken to fly one separation.
const TIMES: [f64; 11] = [0.1, 0.4, 0.7, 1.0, 1.5, 2.0, 3.0, 4.5, 7.0, 10.0, 15.0];

/// A threat falls by e to this power for each doubt's width of gap.
const FALL_WITH_GAP: f64 = 4.5;

/// And by e to this power for each unit of time that is left to react.
const FALL_WITH_TIME: f64 = 0.5;

/// A dodge holds one of these headings, at one of these shares of the top speed, for one of these times.
const HEADINGS: u32 = 24;
const PACES: [f64; 2] = [1.0, 0.5];
const HOLDS: [f64; 3] = [1.5, 4.0, 8.0];

/// Judges trajectories from one situation.
pub(super) struct Room<'a> {
    situation: &'a Situation<'a>,
    speed: f64,
    time_scale: f64,
    /// The movers that the vehicle could meet, each with its weight: one that is faster than the
    /// vehicle cannot be dodged late, and counts for more.
    near: Vec<(&'a Mover, f64)>,
}

impl<'a> Room<'a> {
    pub fn new(situation: &'a Situation, speed: f64) -> Self {
        let least = situation.movers.iter().map(|mover| mover.separation).reduce(f64::min);
        let near = situation
            .movers
            .iter()
            .filter(|mover| mover.is_within_reach(situation.position, speed));
        let near = near.map(|mover| (mover, (mover.velocity.length() / speed).max(1.0))).collect();
        Self { situation, speed, time_scale: least.unwrap_or(speed) / speed, near }
    }

    /// Roughly the number of movers that `trajectory` is expected to come too near. Each counts
    /// by its worst gap, measured in its doubt. Counting stops early once it is past `enough`.
    pub fn risk(&self, trajectory: &Trajectory, enough: f64) -> f64 {
        let end = trajectory.end().time;
        let times = TIMES.map(|time| (time * self.time_scale).min(end));
        let places = times.map(|time| trajectory.at(time));
        let slices = times.iter().position(|&time| time == end).unwrap_or(TIMES.len() - 1).max(1);
        let mut risk = 0.0;
        for &(mover, weight) in &self.near {
            let offset = |k: usize| places[k] - (mover.at + mover.velocity * times[k]);
            let level =
                (0..slices).filter(|&k| times[k + 1] >= mover.from && times[k] <= mover.until);
            let safeties = level.map(|k| {
                let (from, to) = (offset(k), offset(k + 1));
                let share = Point::default().share_along(from, to);
                let time = times[k] + (times[k + 1] - times[k]) * share;
                let gap = from.lerp(to, share).length() - mover.separation;
                let unit = if gap > 0.0 { mover.doubt(time) } else { mover.separation };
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
    pub fn best_dodge(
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
                let mut dodge = Trajectory::holding(position, velocity, hold * self.time_scale);
                let turn = dodge.end().at;
                if !is_clear(position, turn) {
                    break;
                }
                if !is_clear(turn, guide[0]) {
                    dodge.fly_on(&[position], self.speed);
                }
                dodge.fly_on(guide, self.speed);
                let price = cost(&dodge, limit);
                if price < limit {
                    (limit, best) = (price, Some(dodge));
                }
            }
        }
        best
    }
}

/// The move that keeps the most room, for when no plan keeps separation.
pub fn most_room(situation: &Situation, speed: f64) -> Trajectory {
    let room = Room::new(situation, speed);
    room.best_dodge(f64::INFINITY, |dodge, least| room.risk(dodge, least)).unwrap_or_else(|| {
        Trajectory::holding(situation.position, Point::default(), room.time_scale)
    })
}
