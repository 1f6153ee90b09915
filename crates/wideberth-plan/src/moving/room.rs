//! The move that keeps the most room, for when no plan is safe.

use std::f64::consts::TAU;

use wideberth_core::Point;

use super::{Situation, Vehicle};

const HEADINGS: u32 = 32;
const SAMPLES: u32 = 12;

/// The velocity that, held for `horizon`, stays farthest outside the movers' separations.
pub fn most_room(situation: &Situation, vehicle: &Vehicle, horizon: f64) -> Point {
    let headings =
        (0..HEADINGS).map(|k| Point::from_angle(TAU * f64::from(k) / f64::from(HEADINGS)));
    let moves = headings.flat_map(|way| [1.0, 0.5].map(|share| way * (vehicle.speed * share)));
    let start = situation.position;
    let room = |velocity: Point| {
        let times = (1..=SAMPLES).map(|k| horizon * f64::from(k) / f64::from(SAMPLES));
        let gaps = times.flat_map(|time| {
            situation.movers.iter().map(move |mover| {
                (start + velocity * time).distance(mover.at + mover.velocity * time)
                    - mover.separation
            })
        });
        gaps.fold(f64::INFINITY, f64::min)
    };
    moves
        .filter(|&velocity| (situation.is_clear)(start, start + velocity * (horizon / 4.0)))
        .chain([Point::default()])
        .map(|velocity| (room(velocity), velocity))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(Point::default, |best| best.1)
}
