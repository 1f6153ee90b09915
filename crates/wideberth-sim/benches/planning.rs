//! The time of a replan among 50 moving obstacles, and of RRT's first path beside the `rrt` crate.

use std::cell::RefCell;
use std::hint::black_box;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{Coord, Point, Space};
use wideberth_draw::TextTable;
use wideberth_plan::rrt::{RrtParameters, Sampler};
use wideberth_sim::Controller;
use wideberth_sim::flight::{TrafficScenario, crossing_traffic, simulate};
use wideberth_sim::square::{CircleScene, SceneOptions};

/// Each piece of work is deterministic and is timed this often. The least time counts, which
/// leaves out what other programs took.
const REPEATS: usize = 3;

fn row(name: &str, mut measure: impl FnMut() -> Vec<f64>) -> [String; 4] {
    let least = |a: Vec<f64>, b: Vec<f64>| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect();
    let mut seconds = (0..REPEATS).map(|_| measure()).reduce(least).unwrap_or_default();
    seconds.sort_by(f64::total_cmp);
    let micros = |percent: usize| format!("{:.2}", 1e6 * seconds[seconds.len() * percent / 100]);
    [name.to_owned(), seconds.len().to_string(), micros(50), micros(99)]
}

/// Every step's filtering and planning, in flights that 50 objects cross.
fn replans(controller: &Controller) -> Vec<f64> {
    let flight = |seed| {
        let (from, to) = (Coord::new(0.0, 0.0), Coord::new(1200.0, 0.0));
        let scenario =
            TrafficScenario { seed, ..TrafficScenario::new(Space::Planar, from, to, 10.0, 30.0) };
        let traffic = crossing_traffic(&scenario, 50).unwrap();
        simulate(&scenario, &traffic, None, controller).unwrap().planning_s
    };
    (0..20).flat_map(flight).collect()
}

/// The time of `find` in each scene, held still, whose straight line is blocked.
fn first_paths(
    scenes: &[CircleScene],
    mut find: impl FnMut(&CircleScene, u64) -> bool,
) -> Vec<f64> {
    let time = |(scene, seed)| {
        let began = Instant::now();
        black_box(find(scene, seed));
        began.elapsed().as_secs_f64()
    };
    scenes.iter().zip(0..).map(time).collect()
}

/// The exact edge check. Most circles lie far to one side of the line, which is quick to see.
fn is_clear(scene: &CircleScene, a: Point, b: Point) -> bool {
    let along = b - a;
    scene.circles.iter().all(|it| {
        let squared = it.radius * it.radius;
        along.cross(it.at - a).powi(2) > squared * along.length_squared()
            || (it.at.nearest_on(a, b) - it.at).length_squared() >= squared
    })
}

fn main() {
    let mut table = TextTable::new(["work", "cases", "median, µs", "99th percentile, µs"]);
    table.row(row("space-time replan, 50 moving obstacles", || replans(&Controller::SpaceTime)));
    table.row(row("rrt-replan replan, 50 moving obstacles", || replans(&Controller::RrtReplan)));

    let is_fit =
        |it: &CircleScene| is_clear(it, it.goal, it.goal) && !is_clear(it, it.start, it.goal);
    let scenes: Vec<CircleScene> = (0..)
        .map(|index| SceneOptions::STANDARD.evaluation(0, index))
        .filter(is_fit)
        .take(2000)
        .collect();
    let square = [Point::default(), Point::new(1.0, 1.0)];
    let parameters = RrtParameters::around(&square, 0.0, 0.1, 1000);
    table.row(row("RRT's first path, exact edge checks", || {
        first_paths(&scenes, |scene, seed| {
            let is_clear = |a, b| is_clear(scene, a, b);
            Sampler::new(seed).connect(scene.start, scene.goal, &parameters, is_clear).is_some()
        })
    }));
    table.row(row("the `rrt` crate's, checking nodes only", || {
        first_paths(&scenes, |scene, seed| {
            let rng = RefCell::new(Xoshiro256PlusPlus::seed_from_u64(seed));
            let sample = || rng.borrow_mut().random::<[f64; 2]>().to_vec();
            let is_free = |at: &[f64]| {
                let at = Point::new(at[0], at[1]);
                let mut circles = scene.circles.iter();
                circles.all(|it| (at - it.at).length_squared() >= it.radius * it.radius)
            };
            let [start, goal] = [scene.start, scene.goal].map(|at| [at.x, at.y]);
            rrt::dual_rrt_connect(&start, &goal, is_free, sample, parameters.step, 1000).is_ok()
        })
    }));
    println!("{}", table.markdown());
}
