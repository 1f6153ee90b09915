use wideberth_core::Point;

use super::*;
use crate::{Action, Circle, RAYS, SCAN_RANGE};

fn arrivals<P: FnMut(&Environment) -> Action>(seed: u64, choose: impl Fn(u64) -> P) -> usize {
    let ending = |trial| Environment::new(CircleScene::evaluation(seed, trial)).fly(choose(trial));
    (0..300).filter(|&trial| ending(trial) == Ending::Arrived).count()
}

fn with_circle(at: Point, velocity: Point, radius: f64) -> Environment {
    let (start, goal) = (Point::new(0.5, 0.1), Point::new(0.5, 0.9));
    Environment::new(CircleScene { start, goal, circles: vec![Circle { at, velocity, radius }] })
}

#[test]
fn the_scenes_defeat_the_straight_line_but_not_the_planners() {
    for seed in 0..20 {
        assert!(arrivals(seed, |_| |_: &Environment| Action::STRAIGHT) <= 90);
    }
    let flown_by = |mut expert: Expert| move |state: &Environment| expert.act(state);
    assert!(arrivals(11, |_| flown_by(Expert::space_time())) >= 297);
    assert!(arrivals(11, |trial| flown_by(Expert::rrt(trial))) >= 285);
}

#[test]
fn no_evaluation_scene_is_trained_on() {
    let keys = || (0..8).flat_map(|seed| (0..40).map(move |index| (seed, index)));
    let trained = Vec::from_iter(keys().map(|(seed, at)| CircleScene::training(seed, at).start));
    assert!(keys().all(|(seed, at)| !trained.contains(&CircleScene::evaluation(seed, at).start)));
}

#[test]
fn the_scan_faces_the_goal_and_runs_anticlockwise() {
    let scan = with_circle(Point::new(0.3, 0.1), Point::default(), 0.05).observe().scan;
    let range = |ray: usize| f64::from(scan[ray]) * SCAN_RANGE;
    assert!((range(3 * RAYS / 4) - 0.15).abs() < 1e-6, "the circle is on the left");
    assert!((range(0) - 0.1).abs() < 1e-6, "the wall is behind");
    assert_eq!([scan[RAYS / 4], scan[RAYS / 2]], [1.0, 1.0]);
}

#[test]
fn a_collision_between_two_steps_counts() {
    let mut environment = with_circle(Point::new(0.5, 0.1125), Point::default(), 0.002);
    let step = environment.step(Action::STRAIGHT);
    assert!(step.terminated && !step.truncated && step.reward < -0.9);
}

#[test]
fn running_out_of_steps_truncates() {
    let mut environment = with_circle(Point::new(0.1, 0.5), Point::new(0.0, 0.2), 0.05);
    let nonsense = Action { forward: f32::NAN, left: 0.0 };
    let last = (0..MAX_STEPS).map(|_| environment.step(nonsense)).reduce(|_, last| last).unwrap();
    assert!(last.truncated && !last.terminated);
    assert!((0.0..=1.0).contains(&environment.circles()[0].at.y));
}
