use wideberth_core::Point;

use super::*;
use crate::compare::MovingComparison;
use crate::{Action, Circle, Controller, RAYS, SCAN_RANGE};

fn arrivals<P: FnMut(&Environment) -> Action>(seed: u64, choose: impl Fn(u64) -> P) -> usize {
    let ending =
        |trial| Environment::new(SceneOptions::STANDARD.evaluation(seed, trial)).fly(choose(trial));
    (0..300).filter(|&trial| ending(trial) == Ending::Arrived).count()
}

fn with_circle(at: Point, velocity: Point, radius: f64) -> Environment {
    let (start, goal) = (Point::new(0.5, 0.1), Point::new(0.5, 0.9));
    let (circles, options) = (vec![Circle { at, velocity, radius }], SceneOptions::STANDARD);
    Environment::new(CircleScene { start, goal, circles, options, key: 0 })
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
    let trained =
        Vec::from_iter(keys().map(|(seed, at)| SceneOptions::STANDARD.training(seed, at).start));
    assert!(keys().all(|(seed, at)| !trained.contains(&SceneOptions::STANDARD.evaluation(seed, at).start)));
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

#[test]
fn hard_scenes_defeat_the_tuned_potential_field_but_not_the_search() {
    let success_rate = |controller, trials, seed| {
        let mut comparison = MovingComparison::new(SceneOptions::HARD, trials, seed).unwrap();
        comparison.add(&controller, || ()).success_rate
    };
    assert!(success_rate(Controller::PotentialField, 3000, 2) < 0.6);
    assert!(success_rate(Controller::SpaceTime, 500, 3) > 0.97);
}

#[test]
fn the_drone_keeps_to_its_acceleration() {
    let options = SceneOptions { count: 0, acceleration: Some(2.0), ..SceneOptions::STANDARD };
    let scene = CircleScene { circles: Vec::new(), ..options.training(0, 0) };
    let mut environment = Environment::new(scene);
    for speed in [0.2, 0.4, 0.6, 0.8, 1.0, 1.0] {
        assert!(
            (environment.step(Action::STRAIGHT).observation.moved.forward - speed).abs() < 1e-6
        );
    }
}

#[test]
fn scans_are_lost_and_noisy_as_set() {
    let options = SceneOptions { noise: 0.004, dropout: 0.3, ..SceneOptions::STANDARD };
    let (mut lost, mut errors) = (0, Vec::new());
    for index in 0..1000 {
        let [mut faulty, mut exact] =
            [options, SceneOptions::STANDARD].map(|it| Environment::new(it.training(0, index)));
        let first = faulty.observe().scan;
        let pairs = first.into_iter().zip(exact.observe().scan).filter(|(_, truth)| *truth < 0.9);
        errors.extend(pairs.map(|(seen, truth)| f64::from(seen - truth) * SCAN_RANGE));
        lost += u32::from(faulty.step(Action::STRAIGHT).observation.scan == first);
        exact.advance(Action::STRAIGHT);
        assert_eq!(faulty.circles(), exact.circles());
    }
    let sigma =
        (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
    assert!(lost.abs_diff(300) < 45 && (sigma - 0.004).abs() < 1e-4, "{lost} {sigma}");
}

#[test]
fn occlusion_hides_only_a_circle_that_is_wholly_behind_another() {
    let circle = |x, y| Circle { at: Point::new(x, y), velocity: Point::default(), radius: 0.04 };
    let seen = |occlusion| {
        let scene = CircleScene {
            start: Point::new(0.5, 0.1),
            circles: vec![circle(0.5, 0.3), circle(0.5, 0.6), circle(0.6, 0.6)],
            ..SceneOptions { occlusion, ..SceneOptions::STANDARD }.training(0, 0)
        };
        Vec::from_iter(Environment::new(scene).sightings().iter().map(Option::is_some))
    };
    assert_eq!([seen(false), seen(true)], [[true, true, true], [true, false, true]]);
}
