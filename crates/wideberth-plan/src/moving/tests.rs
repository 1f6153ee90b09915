use std::collections::HashSet;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

const START: Point = Point::new(0.0, 0.0);
const GOAL: Point = Point::new(6.0, 0.0);

fn random_hazard(rng: &mut Xoshiro256PlusPlus) -> Hazard {
    let velocity = Point::from_angle(rng.random_range(0.0..7.0)) * rng.random_range(0.0..1.3);
    let crossing = Point::new(rng.random_range(1.5..5.5), rng.random_range(-1.2..1.2));
    Hazard {
        at: crossing - velocity * crossing.x,
        velocity,
        radius: rng.random_range(0.3..0.7),
        growth: rng.random_range(0.0..0.03),
        from: rng.random_range(-3.0f64..2.0).max(0.0),
        until: rng.random_range(4.0..14.0),
    }
}

/// How far outside the disc `at` is at `time`, straight from the definition.
fn gap(hazard: &Hazard, at: Point, time: f64) -> f64 {
    if !(hazard.from..=hazard.until).contains(&time) {
        return f64::INFINITY;
    }
    at.distance(hazard.at + hazard.velocity * time) - hazard.radius - hazard.growth * time
}

fn least_gap(hazards: &[Hazard], way: &Trajectory) -> f64 {
    let times = (0..=4000).map(|step| way.end().time * f64::from(step) / 4000.0);
    times
        .flat_map(|time| hazards.iter().map(move |it| gap(it, way.at(time), time)))
        .fold(f64::MAX, f64::min)
}

/// The earliest arrival at speed 1, by following every move on a fine grid through every tick.
fn brute_force(hazards: &[Hazard]) -> Option<f64> {
    const CELL: f64 = 0.05;
    const CELLS_A_TICK: i32 = 5;
    let tick = CELL * f64::from(CELLS_A_TICK);
    let steps = || -CELLS_A_TICK..=CELLS_A_TICK;
    let moves = steps().flat_map(|x| steps().map(move |y| (x, y)));
    let moves: Vec<_> = moves.filter(|(x, y)| x * x + y * y <= CELLS_A_TICK.pow(2)).collect();
    let place = |(x, y): (i32, i32)| Point::new(f64::from(x), f64::from(y)) * CELL;
    let mut reached = vec![(0, 0)];
    for count in 0..60 {
        let now = tick * f64::from(count);
        let is_clear = |a: Point, b: Point| {
            [0.25, 0.5, 0.75, 1.0]
                .iter()
                .all(|&k| hazards.iter().all(|it| gap(it, a.lerp(b, k), now + k * tick) >= 0.0))
        };
        let can_finish = |at: &Point| at.distance(GOAL) <= tick && is_clear(*at, GOAL);
        let last_legs = reached.iter().copied().map(place).filter(can_finish);
        if let Some(left) = last_legs.map(|at| at.distance(GOAL)).reduce(f64::min) {
            return Some(now + left);
        }
        let mut next = HashSet::new();
        // Cells that could not arrive within 1.5 times the straight time are of no interest.
        for &cell in reached.iter().filter(|&&cell| now + place(cell).distance(GOAL) < 9.0) {
            for step in &moves {
                let to = (cell.0 + step.0, cell.1 + step.1);
                if !next.contains(&to) && is_clear(place(cell), place(to)) {
                    next.insert(to);
                }
            }
        }
        reached = next.into_iter().collect();
    }
    None
}

#[test]
fn the_search_is_as_early_as_brute_force() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut ratios = Vec::new();
    while ratios.len() < 20 {
        let hazards: Vec<Hazard> = (0..5).map(|_| random_hazard(&mut rng)).collect();
        if hazards.iter().any(|it| gap(it, START, 0.0) < 0.0) {
            continue;
        }
        let Some(best) = brute_force(&hazards) else { continue };
        let way = earliest_arrival(START, &[GOAL], 1.0, 6.0, &hazards, &|_, _| true).unwrap();
        assert!(least_gap(&hazards, &way) > -1e-9 && way.end().at == GOAL);
        let mut legs = way.points().array_windows();
        assert!(legs.all(|[a, b]| a.at.distance(b.at) <= b.time - a.time + 1e-9));
        ratios.push(way.end().time / best);
    }
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    println!("arrival over brute force's: mean {mean}, all {ratios:.3?}");
    assert!(mean < 1.02 && ratios.iter().all(|ratio| (0.9..1.12).contains(ratio)));
}

#[test]
fn the_closed_forms_agree_with_sampling() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for case in 0..400 {
        let mut hazard = Hazard { growth: rng.random_range(0.0..0.6), ..random_hazard(&mut rng) };
        if case % 10 == 0 {
            hazard.growth = hazard.velocity.length();
        }
        let point = Point::new(rng.random_range(0.0..6.0), rng.random_range(-2.0..2.0));
        let way = Trajectory::through(START, &[point], 1.0);
        let least = least_gap(&[hazard], &way);
        assert!(least.abs() < 0.01 || way.meets(&[hazard]) == (least < 0.0));
        for time in (0..150).map(|step| 0.1 * f64::from(step) + 0.003) {
            let covered =
                hazard.covers(point).is_some_and(|(from, to)| (from..=to).contains(&time));
            assert_eq!(covered, gap(&hazard, point, time) < 0.0, "{hazard:?}");
        }
    }
}
