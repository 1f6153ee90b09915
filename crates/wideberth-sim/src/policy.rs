//! What a policy sees and does. Lengths are in sides of the unit square.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use wideberth_core::Point;
use wideberth_plan::moving::at_most;

/// How many rays a scan has.
pub const RAYS: usize = 64;

/// How far a ray reaches.
pub const SCAN_RANGE: f64 = 0.4;

/// Each ray's direction, with x toward the goal.
pub static RAY_DIRECTIONS: LazyLock<[Point; RAYS]> = LazyLock::new(|| {
    std::array::from_fn(|ray| Point::from_angle(TAU * (ray as f64 / RAYS as f64 - 0.5)))
});

/// A round obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// The centre.
    pub at: Point,
    /// The velocity over the last step. It is zero for a static circle.
    pub velocity: Point,
    /// The radius.
    pub radius: f64,
}

/// A range scan, the distance to the goal, and the drone's own motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
    /// The free distance on each ray as a share of [`SCAN_RANGE`], 0 to 1. The drone faces the
    /// goal: ray `RAYS / 2` points at it, ray 0 away from it, and the rays run anticlockwise.
    /// So the mirror image of ray `k` is ray `(RAYS - k) % RAYS`.
    pub scan: [f32; RAYS],
    /// The distance to the goal.
    pub goal_distance: f32,
    /// The move that the drone last made, which its limits may have kept from the one it chose.
    pub moved: Action,
}

impl Observation {
    /// What a drone at rest at `position` sees. `wall` gives the free distance along a direction.
    ///
    /// ```
    /// # use {wideberth_core::Point, wideberth_sim::{Circle, Observation, RAYS}};
    /// let (origin, north, west) = (Point::default(), Point::new(0.0, 1.0), Point::new(-0.3, 0.0));
    /// let circle = Circle { at: west, velocity: Point::default(), radius: 0.1 };
    /// let scan = Observation::sense(origin, north, &[circle], |_| 1.0).scan;
    /// assert_eq!([scan[RAYS / 2], scan[3 * RAYS / 4]], [1.0, 0.5]);
    /// ```
    pub fn sense(
        position: Point,
        goal: Point,
        circles: &[Circle],
        wall: impl Fn(Point) -> f64,
    ) -> Self {
        let ahead = facing(goal - position);
        let mut ranges =
            RAY_DIRECTIONS.map(|ray| wall(ahead * ray.x + ahead.left() * ray.y).min(SCAN_RANGE));
        for circle in circles {
            let offset = circle.at - position;
            if offset.length_squared() > (SCAN_RANGE + circle.radius).powi(2) {
                continue;
            }
            let centre = Point::new(offset.dot(ahead), offset.dot(ahead.left()));
            let outside = offset.length_squared() - circle.radius * circle.radius;
            for (range, ray) in ranges.iter_mut().zip(&*RAY_DIRECTIONS) {
                let along = centre.dot(*ray);
                if along > 0.0 && along * along > outside {
                    *range = range.min(along - (along * along - outside).sqrt());
                }
            }
        }
        Self {
            scan: ranges.map(|range| (range.max(0.0) / SCAN_RANGE) as f32),
            goal_distance: position.distance(goal) as f32,
            moved: Action::default(),
        }
    }
}

/// A velocity as shares of the top speed. One longer than 1 is shortened; one not finite hovers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Action {
    /// Toward the goal.
    pub forward: f32,
    /// To the left of that.
    pub left: f32,
}

impl Action {
    /// Full speed at the goal.
    pub const STRAIGHT: Self = Self { forward: 1.0, left: 0.0 };

    /// The action that flies `share` (east and north) when the goal lies along `to_goal`.
    pub fn from_share(share: Point, to_goal: Point) -> Self {
        let ahead = facing(to_goal);
        Self { forward: share.dot(ahead) as f32, left: share.dot(ahead.left()) as f32 }
    }

    /// The share of the top speed east and north when the goal lies along `to_goal`.
    pub fn share(self, to_goal: Point) -> Point {
        if !(self.forward.is_finite() && self.left.is_finite()) {
            return Point::default();
        }
        let ahead = facing(to_goal);
        at_most(ahead * f64::from(self.forward) + ahead.left() * f64::from(self.left), 1.0)
    }
}

fn facing(to_goal: Point) -> Point {
    if to_goal.length_squared() > 0.0 { to_goal.unit() } else { Point::new(1.0, 0.0) }
}

/// Flies by its observations alone.
pub trait Policy: Send {
    /// Forgets the last flight.
    fn reset(&mut self);

    /// The move for this step.
    fn act(&mut self, observation: &Observation) -> Action;
}
