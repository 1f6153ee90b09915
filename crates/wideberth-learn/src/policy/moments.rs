//! The latest scans, each as it would look from where the drone is now. What stands still is then
//! the same in all of them, and what differs has moved.

use std::f32::consts::TAU;

use wideberth_core::Point;
use wideberth_sim::square::{SPEED, STEP_S};
use wideberth_sim::{Observation, RAY_DIRECTIONS, RAYS, SCAN_RANGE};

/// How many consecutive moments a network is shown at most.
pub(super) const MOMENTS: usize = 3;

/// Neighbouring rays whose ranges differ by less than this share are taken to meet one surface.
const ONE_SURFACE: f32 = 0.1;

/// The latest observations, newest first. At the start of a flight, the first stands for them all.
pub(super) type Moments = [Observation; MOMENTS];

/// Where the drone was and which way it faced, in its present frame.
#[derive(Clone, Copy, PartialEq)]
struct Pose {
    at: Point,
    ahead: Point,
}

const PRESENT: Pose = Pose { at: Point::new(0.0, 0.0), ahead: Point::new(1.0, 0.0) };

/// The scans of `moments` in the present frame.
pub(super) fn registered(moments: &Moments) -> [[f32; RAYS]; MOMENTS] {
    let goal = Point::new(moments[0].goal_distance.into(), 0.0);
    let mut poses = [PRESENT; MOMENTS];
    for age in 1..MOMENTS {
        let (Pose { at, ahead }, moved) = (poses[age - 1], moments[age - 1].moved);
        let step = ahead * f64::from(moved.forward) + ahead.left() * f64::from(moved.left);
        let at = at - step * (SPEED * STEP_S);
        poses[age] = Pose { at, ahead: (goal - at).unit() };
    }
    for age in (1..MOMENTS).rev() {
        // A lost scan repeats the one before, which was taken from the place before.
        if moments[age - 1].scan == moments[age].scan {
            poses[age - 1] = poses[age];
        }
    }
    std::array::from_fn(|age| seen_from_here(&moments[age].scan, poses[age]))
}

fn seen_from_here(scan: &[f32; RAYS], pose: Pose) -> [f32; RAYS] {
    if pose == PRESENT {
        return *scan;
    }
    // Each hit's bearing, counted in rays, and its range.
    let hits: [Option<(f32, f32)>; RAYS] = std::array::from_fn(|ray| {
        (scan[ray] < 1.0).then(|| {
            let along =
                pose.ahead * RAY_DIRECTIONS[ray].x + pose.ahead.left() * RAY_DIRECTIONS[ray].y;
            let hit = pose.at / SCAN_RANGE + along * f64::from(scan[ray]);
            let (x, y) = (hit.x as f32, hit.y as f32);
            ((y.atan2(x) / TAU + 0.5) * RAYS as f32, (x * x + y * y).sqrt())
        })
    });
    let mut ranges = [1.0f32; RAYS];
    let mut mark = |ray: usize, range: f32| ranges[ray % RAYS] = ranges[ray % RAYS].min(range);
    let is_joined = |a: usize, b: usize| {
        hits[a].is_some() && hits[b].is_some() && (scan[a] - scan[b]).abs() < ONE_SURFACE
    };
    for (ray, hit) in hits.iter().enumerate() {
        let Some((bearing, range)) = *hit else { continue };
        let (before, after) = ((ray + RAYS - 1) % RAYS, (ray + 1) % RAYS);
        if !(is_joined(before, ray) && is_joined(ray, after)) {
            mark((bearing + 0.5) as usize, range);
        }
        if let Some((next_bearing, next_range)) = hits[after].filter(|_| is_joined(ray, after)) {
            let span =
                next_bearing - bearing + if next_bearing < bearing { RAYS as f32 } else { 0.0 };
            // A wider span is a surface that is now seen from behind.
            if span < RAYS as f32 / 2.0 {
                for between in bearing as usize + 1..=(bearing + span) as usize {
                    mark(between, range + (next_range - range) * (between as f32 - bearing) / span);
                }
            }
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use wideberth_sim::Action;
    use wideberth_sim::square::{Environment, SceneOptions};

    use super::*;

    #[test]
    fn an_old_scan_of_what_stands_still_matches_the_new_one() {
        let (mut raw, mut moved, still) =
            (0, 0, SceneOptions { count: 0, ..SceneOptions::STANDARD });
        for index in 0..50 {
            let mut environment = Environment::new(still.training(0, index));
            let mut moments = [(); MOMENTS]
                .map(|()| environment.step(Action { forward: 0.6, left: 0.8 }).observation);
            moments.reverse();
            let misfits = |old: &[f32; RAYS]| {
                old.iter().zip(moments[0].scan).filter(|(a, b)| (**a - b).abs() > 0.03).count()
            };
            raw += misfits(&moments[MOMENTS - 1].scan);
            moved += misfits(&registered(&moments)[MOMENTS - 1]);
        }
        assert!(4 * moved < raw, "{moved} rays differ, and {raw} without registration");
    }
}
