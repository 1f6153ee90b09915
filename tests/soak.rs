//! Seeded plans over degenerate and real worlds, with every planner. `SOAK` multiplies their number.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use rayon::prelude::*;
use wideberth::{FailureKind, Problem, Settings};
use wideberth_core::{Airspace, Coord, Gnomonic, LatLon, Outline, Point, Restriction, Space, Zone};
use wideberth_formats::zones::{self, ReadOptions};

const OTHERS: [&str; 7] =
    ["rrt", "random-walk", "q-learning", "epsilon-greedy", "sarsa", "dqn", "dqn-local"];

fn times(count: u64) -> u64 {
    count * std::env::var("SOAK").map_or(1, |times| times.parse().unwrap())
}

fn problem<'a>(airspace: &'a Airspace, planner: &str, margin: f64) -> Problem<'a> {
    let mut settings = Settings { planner: planner.into(), ..Settings::default() };
    settings.rules.margin = margin;
    Problem::new(airspace, &settings, None).unwrap()
}

/// A lattice of 100 m, in the plane near or far from its origin, or anywhere on earth.
struct Lattice {
    frame: Gnomonic,
    offset: Point,
}

impl Lattice {
    fn new(rng: &mut Rng, seed: u64) -> Self {
        let lon = if rng.random_bool(0.3) { 179.995 } else { rng.random_range(-180.0..180.0) };
        match seed % 4 {
            0 => Self {
                frame: Gnomonic::tangent_at(LatLon::new(rng.random_range(-85.0..85.0), lon)),
                offset: Point::default(),
            },
            1 => Self { frame: Gnomonic::PLANAR, offset: Point::new(512_345.0, 5_312_345.0) },
            _ => Self { frame: Gnomonic::PLANAR, offset: Point::default() },
        }
    }

    fn near(&self, rng: &mut Rng, centre: [i32; 2], reach: i32) -> Coord {
        let [x, y] = centre.map(|at| f64::from(at + rng.random_range(-reach..=reach)) * 100.0);
        self.frame.unproject(self.offset + Point::new(x, y))
    }

    /// Rings that cross themselves, repeat points, have no area or have stray holes, and circles.
    fn world(&self, rng: &mut Rng) -> Airspace {
        let zone = |place: u32| {
            let centre = [(); 2].map(|()| rng.random_range(0..10));
            let fence = place == 0 && rng.random_bool(0.15);
            let (kind, radius_m) =
                (rng.random_range(0..10), f64::from(rng.random_range(0..3)) * 100.0);
            let mut ring = |most, reach| {
                (0..rng.random_range(1..=most))
                    .map(|_| self.near(rng, centre, reach))
                    .collect::<Vec<_>>()
            };
            let outline = match kind {
                _ if fence => Outline::Polygon { shell: ring(7, 14), holes: Vec::new() },
                0 => Outline::Circle { centre: ring(1, 0)[0], radius_m },
                1 => Outline::Polygon { shell: ring(6, 4), holes: vec![ring(4, 1)] },
                _ => Outline::Polygon { shell: ring(6, 2), holes: Vec::new() },
            };
            Zone::new(
                place.to_string(),
                if fence { Restriction::Inclusion } else { Restriction::Prohibited },
                outline,
            )
        };
        Airspace::new(self.frame.space(), (0..9).map(zone).collect()).unwrap()
    }
}

/// Whether any path through the lattice's points and those halfway between them is clear.
fn lattice_path_exists(problem: &Problem, lattice: &Lattice, (from, to): (Coord, Coord)) -> bool {
    let point = |at: i32| Point::new(f64::from(at % 41 - 10), f64::from(at / 41 - 10)) * 50.0;
    let mut unseen: Vec<Coord> =
        (0..41 * 41).map(|at| lattice.frame.unproject(lattice.offset + point(at))).collect();
    let (obstacles, mut open) = (problem.planning().obstacles(), vec![from]);
    while let Some(here) = open.pop() {
        let origin = lattice.frame.project(here);
        let clear = |next: Coord| {
            lattice.frame.project(next).distance(origin) < 120.0
                && problem
                    .airspace()
                    .spans(here, next, obstacles.margin_m + 0.1, |_| true)
                    .is_empty()
        };
        if clear(to) {
            return true;
        }
        open.extend(unseen.extract_if(.., |next| clear(*next)));
    }
    false
}

#[test]
fn degenerate_worlds_give_a_checked_route_or_a_true_refusal() {
    let counts = (0..times(280)).into_par_iter().map(|seed| {
        let rng = &mut Rng::seed_from_u64(seed);
        let lattice = Lattice::new(rng, seed);
        let (airspace, margin) =
            (lattice.world(rng), [0.0, 0.0, 1e-4, 7.0, 50.0][rng.random_range(0..5)]);
        let exact = problem(&airspace, "exact", margin);
        let stops = std::iter::repeat_with(|| lattice.near(rng, [5, 5], 7)).take(100);
        let stops: Vec<Coord> =
            stops.filter(|&at| exact.planning().obstacles().is_clear(at, at)).take(21).collect();
        let queries: Vec<_> = stops.windows(2).map(|pair| (pair[0], pair[1])).collect();
        let mut counts = [0, 0, 0, 0];
        for (place, (&query, answer)) in queries.iter().zip(exact.batch(&queries)).enumerate() {
            match answer.length_m {
                Ok(_) => counts[0] += 1,
                Err(FailureKind::Unreachable) => {
                    assert!(
                        counts[1] > 0
                            || seed % 8 > 2
                            || !lattice_path_exists(&exact, &lattice, query),
                        "seed {seed}: {query:?}"
                    );
                    counts[1] += 1;
                }
                // A stop on an outline can lie in a sliver narrower than the rounding of waypoints.
                Err(FailureKind::GaveUp) if margin < 1.0 => counts[2] += 1,
                Err(kind) => panic!(
                    "seed {seed}: {kind:?} {query:?} {:?}",
                    exact.plan(&[query.0, query.1]).err()
                ),
            }
            if place == 0 && seed % 19 == 3 {
                let other = problem(&airspace, OTHERS[seed as usize / 19 % OTHERS.len()], margin);
                // A gap of no width beside a circle counts as closed for the exact planner.
                let is_round =
                    |zone: &Zone| matches!(zone.volumes[0].outline, Outline::Circle { .. });
                let may_slip = margin < 1.0 && airspace.zones().iter().any(is_round);
                match other.plan(&[query.0, query.1]) {
                    Ok(plan) => assert!(
                        may_slip || answer.length_m.unwrap() <= plan.summary.length_m * 1.001,
                        "seed {seed}"
                    ),
                    Err(failure) => assert_eq!(failure.kind, FailureKind::GaveUp, "seed {seed}"),
                }
                counts[3] += 1;
            }
        }
        counts
    });
    let [routes, unreachable, gave_up, others] =
        counts.reduce(|| [0; 4], |a, b| std::array::from_fn(|at| a[at] + b[at]));
    println!(
        "{routes} routes, {unreachable} unreachable, {gave_up} gave up, {others} by other planners"
    );
    assert!(gave_up * 200 < routes && unreachable > 0);
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn real_worlds_give_a_checked_route_or_a_refusal() {
    let data = std::env::var("WIDEBERTH_DATA").unwrap();
    for (name, margin, reach_m) in [
        ("zones/at_ed269.json", 30.0, 20_000.0),
        ("zones/lu_flat.geojson", 100.0, 5_000.0),
        ("zones/se_ed318.json", 30.0, 20_000.0),
        ("zones/nl_nofly.kmz", 0.0, 10_000.0),
        ("buildings/helsinki.geojson", 0.0, 50.0),
        ("buildings/nyc_west_village.geojson", 2.0, 50.0),
    ] {
        let file = zones::read(&Path::new(&data).join(name), &ReadOptions::default()).unwrap();
        let airspace = Airspace::new(Space::Geographic, file.zones).unwrap();
        let (exact, rng) = (problem(&airspace, "exact", margin), &mut Rng::seed_from_u64(1));
        let mut query = || {
            let anchor = match &airspace.zones()[rng.random_range(0..airspace.zones().len())]
                .volumes[0]
                .outline
            {
                Outline::Circle { centre, .. } => *centre,
                Outline::Polygon { shell, .. } => shell[0],
            };
            let mut near = || {
                Space::Geographic.travel(
                    anchor,
                    rng.random_range(0.0..360.0),
                    rng.random_range(0.0..2.0 * reach_m),
                )
            };
            (near(), near())
        };
        let clear = |at| exact.planning().obstacles().is_clear(at, at);
        let queries =
            std::iter::repeat_with(&mut query).filter(|&(from, to)| clear(from) && clear(to));
        let queries: Vec<_> = queries.take(times(150) as usize).collect();
        let answers = exact.batch(&queries);
        for (query, answer) in queries.iter().zip(&answers) {
            assert!(
                matches!(answer.length_m, Ok(_) | Err(FailureKind::Unreachable)),
                "{name}: {query:?}"
            );
        }
        println!(
            "{name}: {} routes of {}",
            answers.iter().filter(|answer| answer.length_m.is_ok()).count(),
            answers.len()
        );
    }
}
