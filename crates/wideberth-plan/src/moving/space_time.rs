//! The `space-time` planner: the safe-interval search, run again at every step.

use wideberth_core::Point;

use super::{Hazard, Situation, Trajectory, Vehicle, earliest_arrival, most_room};

/// The shares of the predictions' doubt that are tried, in order.
const CAUTIONS: [f64; 4] = [1.0, 0.6, 0.3, 0.05];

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
    vehicle: Vehicle,
    reach: f64,
    /// The last plan's corners. Offering them again keeps the route from flickering.
    corners: Vec<Point>,
}

impl SpaceTime {
    /// A planner that looks for detours within `reach` of the vehicle.
    pub fn new(vehicle: Vehicle, reach: f64) -> Self {
        Self { vehicle, reach, corners: Vec::new() }
    }

    /// The plan for `situation`.
    pub fn replan(&mut self, situation: &Situation) -> Plan {
        let Situation { position, movers, is_clear, .. } = *situation;
        let speed = self.vehicle.speed;
        self.corners.extend(situation.guide);
        let found = CAUTIONS.iter().find_map(|&caution| {
            let hazards: Vec<Hazard> =
                movers.iter().flat_map(|m| m.hazards(caution, position)).collect();
            earliest_arrival(position, &self.corners, speed, self.reach, &hazards, is_clear)
        });
        self.corners.clear();
        let Some(trajectory) = found else {
            let horizon = self.reach / speed / 6.0;
            let mut trajectory = Trajectory::starting_at(position);
            trajectory
                .push(horizon, position + most_room(situation, &self.vehicle, horizon) * horizon);
            return Plan { trajectory, safe: false };
        };
        let turns = trajectory.stamps().iter().map(|stamp| stamp.at);
        self.corners.extend(turns.filter(|&at| at != position && !situation.guide.contains(&at)));
        self.corners.dedup();
        Plan { trajectory, safe: true }
    }
}
