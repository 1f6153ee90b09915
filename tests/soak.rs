//! Seeded plans over degenerate and real worlds, with every planner. `SOAK` multiplies their
//! number.

mod soak {
    pub mod oracle;
}

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use rayon::prelude::*;
use soak::oracle::Oracle;
use wideberth_core::{Airspace, Coord, Gnomonic, LatLon, Outline, Point, Restriction, Space, Zone};
use wideberth_formats::zones::{self, ReadOptions};
use wideberth_plan::Obstacles;

const OTHERS: [&str; 9] = [
    "rrt",
    "random-walk",
    "q-learning",
    "epsilon-greedy",
    "sarsa",
    "dqn",
    "prioritised-sweeping",
    "dqn-local",
    "dqn-rays",
];

/// A refusal on the lattice is false if a path has this much room beyond the margin.
const SPARE_M: f64 = 1.0;

/// Ample room beyond the margin: about a cell of the coarsest grid that a learner starts on.
const AMPLE_M: f64 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Refusal {
    Unreachable,
    GaveUp,
}

/// The length of each query's checked route. This is the only use of the library's own API.
fn plan(
    airspace: &Airspace,
    planner: &str,
    margin_m: f64,
    queries: &[(Coord, Coord)],
) -> Vec<Result<f64, Refusal>> {
    use wideberth::Status;
    let mut options = wideberth_options::FlightOptions {
        planner: planner.parse().unwrap(),
        ..Default::default()
    };
    options.settings.margin = margin_m;
    let answers =
        options.problem(airspace, None, &wideberth::Plain).unwrap().batch(queries).unwrap();
    let refusal = |kind, query| match kind {
        Status::Unreachable => Refusal::Unreachable,
        Status::GaveUp => Refusal::GaveUp,
        other => panic!("{planner}: {other:?} for {query:?}"),
    };
    answers
        .iter()
        .zip(queries)
        .map(|(it, query)| it.length_m.map_err(|kind| refusal(kind, query)))
        .collect()
}

fn times(count: u64) -> u64 {
    count * std::env::var("SOAK").map_or(1, |times| times.parse().unwrap())
}

/// A lattice of 100 m, in the plane near or far from its origin, or anywhere on earth.
struct Lattice {
    projection: Gnomonic,
    offset: Point,
    rng: Rng,
}

impl Lattice {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        let lon = if rng.random_bool(0.3) { 179.995 } else { rng.random_range(-180.0..180.0) };
        let projection = match seed % 4 {
            0 => Gnomonic::tangent_at(LatLon::new(rng.random_range(-85.0..85.0), lon)),
            _ => Gnomonic::PLANAR,
        };
        let offset =
            if seed % 4 == 1 { Point::new(512_345.0, 5_312_345.0) } else { Point::default() };
        Self { projection, offset, rng }
    }

    fn near(&mut self, centre: [i32; 2], reach: i32) -> Coord {
        let [x, y] = centre.map(|at| f64::from(at + self.rng.random_range(-reach..=reach)) * 100.0);
        self.projection.unproject(self.offset + Point::new(x, y))
    }

    /// A ring that may cross itself, repeat points, have no area or have a stray hole, or a circle.
    fn zone(&mut self, place: u32) -> Zone {
        let centre = [(); 2].map(|()| self.rng.random_range(0..10));
        let is_fence = place == 0 && self.rng.random_bool(0.15);
        let kind = self.rng.random_range(0..10);
        let radius_m = f64::from(self.rng.random_range(0..3)) * 100.0;
        let mut ring = |most, reach| -> Vec<Coord> {
            (0..self.rng.random_range(1..=most)).map(|_| self.near(centre, reach)).collect()
        };
        let outline = match kind {
            _ if is_fence => Outline::Polygon { shell: ring(7, 14), holes: Vec::new() },
            0 => Outline::Circle { centre: ring(1, 0)[0], radius_m },
            1 => Outline::Polygon { shell: ring(6, 4), holes: vec![ring(4, 1)] },
            _ => Outline::Polygon { shell: ring(6, 2), holes: Vec::new() },
        };
        let restriction = if is_fence { Restriction::Inclusion } else { Restriction::Prohibited };
        Zone::new(place.to_string(), restriction, outline)
    }
}

/// Nine zones on a lattice, and up to 20 flights between its clear points.
struct World {
    airspace: Airspace,
    margin_m: f64,
    queries: Vec<(Coord, Coord)>,
    centre: Coord,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut lattice = Lattice::new(seed);
        let zones = (0..9).map(|place| lattice.zone(place)).collect();
        let airspace = Airspace::new(lattice.projection.space(), zones).unwrap();
        let margin_m = [0.0, 0.0, 1e-4, 7.0, 50.0][lattice.rng.random_range(0..5)];
        let obstacles = Obstacles::all(&airspace, margin_m);
        let stops = (0..100).map(|_| lattice.near([5, 5], 7));
        let stops: Vec<Coord> = stops.filter(|&at| obstacles.is_clear(at, at)).take(21).collect();
        let queries = stops.array_windows().map(|&[from, to]| (from, to)).collect();
        Self { airspace, margin_m, queries, centre: lattice.near([5, 5], 0) }
    }

    fn oracle(&self) -> Oracle {
        Oracle::new(self.airspace.zones(), self.airspace.space(), self.centre, self.margin_m)
    }

    /// Whether `planner` arrives. It may give up, but never beat the exact planner.
    fn arrives(&self, planner: &str, query: (Coord, Coord)) -> bool {
        let length_m = |planner| plan(&self.airspace, planner, self.margin_m, &[query])[0];
        // A gap of no width beside a circle counts as closed for the exact planner.
        let is_round = |zone: &Zone| matches!(zone.volumes[0].outline, Outline::Circle { .. });
        let may_slip = self.margin_m < 1.0 && self.airspace.zones().iter().any(is_round);
        let found = length_m(planner);
        match found {
            Ok(found_m) => {
                assert!(may_slip || length_m("exact").unwrap() <= found_m * 1.001, "{query:?}")
            }
            Err(refusal) => assert_eq!(refusal, Refusal::GaveUp, "{planner}: {query:?}"),
        }
        found.is_ok()
    }
}

/// How many routes there were, how many of them the oracle knew of, and how many of each refusal.
/// The oracle must bear out every refusal.
fn confirm(
    name: &str,
    airspace: &Airspace,
    margin_m: f64,
    queries: &[(Coord, Coord)],
    oracle: &Oracle,
    spare_m: f64,
) -> [usize; 4] {
    let mut counts = [0; 4];
    for (&(from, to), answer) in queries.iter().zip(plan(airspace, "exact", margin_m, queries)) {
        let is_connected = oracle.connects(from, to, spare_m);
        let is_true = match answer {
            Ok(_) => true,
            Err(Refusal::Unreachable) => !is_connected,
            // A stop on an outline can lie in a sliver narrower than the rounding of waypoints.
            Err(Refusal::GaveUp) => {
                margin_m < 1.0 && oracle.room_m(from).min(oracle.room_m(to)) < 0.05
            }
        };
        assert!(is_true, "{name}: {answer:?} for {from:?} to {to:?}");
        counts[0] += usize::from(answer.is_ok());
        counts[1] += usize::from(is_connected);
        counts[2] += usize::from(answer == Err(Refusal::Unreachable));
        counts[3] += usize::from(answer == Err(Refusal::GaveUp));
    }
    counts
}

#[test]
fn degenerate_worlds_give_a_checked_route_or_a_true_refusal() {
    let counts = (0..times(280)).into_par_iter().map(|seed| {
        let world = World::new(seed);
        let World { airspace, margin_m, queries, .. } = &world;
        let name = format!("seed {seed}");
        let counts = confirm(&name, airspace, *margin_m, queries, &world.oracle(), SPARE_M);
        if let Some(&query) = queries.first().filter(|_| seed % 19 == 3) {
            world.arrives(OTHERS[seed as usize / 19 % OTHERS.len()], query);
        }
        counts
    });
    let [routes, known, unreachable, gave_up] =
        counts.reduce(|| [0; 4], |a, b| std::array::from_fn(|at| a[at] + b[at]));
    println!(
        "{routes} routes ({known} by the oracle), {unreachable} unreachable, {gave_up} gave up"
    );
    assert!(gave_up * 200 < routes && unreachable > 0);
    assert!(known * 100 > routes * 97, "an oracle that misses routes would confirm any refusal");
}

#[test]
fn the_other_planners_arrive_where_room_is_ample() {
    let detour = |seed| {
        let world = World::new(seed);
        let (oracle, obstacles) = (world.oracle(), Obstacles::all(&world.airspace, world.margin_m));
        let is_detour = |&(from, to): &(Coord, Coord)| {
            oracle.room_m(from).min(oracle.room_m(to)) > AMPLE_M
                && !obstacles.is_clear(from, to)
                && oracle.connects(from, to, AMPLE_M)
        };
        world.queries.iter().copied().find(is_detour).map(|query| (world, query))
    };
    let detours: Vec<_> = (0..).filter_map(detour).take(times(6) as usize).collect();
    for planner in OTHERS {
        let arrivals =
            detours.par_iter().filter(|(world, query)| world.arrives(planner, *query)).count();
        println!("{planner}: {arrivals} of {}", detours.len());
        // All are stochastic, but start again on ever wider or finer samples before giving up. So
        // one miss in 20 is allowed, which is none in a run of the usual size.
        assert!(arrivals >= detours.len() - detours.len() / 20, "{planner}: {arrivals} arrivals");
    }
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn real_worlds_give_a_checked_route_or_a_true_refusal() {
    let data = std::env::var("WIDEBERTH_DATA").unwrap();
    for (name, margin_m, reach_m) in [
        ("zones/at_ed269.json", 30.0, 40_000.0),
        ("zones/lu_flat.geojson", 100.0, 10_000.0),
        ("zones/se_ed318.json", 30.0, 40_000.0),
        ("zones/nl_nofly.kmz", 0.0, 20_000.0),
        ("buildings/helsinki.geojson", 0.0, 100.0),
        ("buildings/nyc_west_village.geojson", 2.0, 100.0),
    ] {
        let zones =
            zones::read(&Path::new(&data).join(name), &ReadOptions::default()).unwrap().zones;
        let anchor = |zone: &Zone| match &zone.volumes[0].outline {
            Outline::Circle { centre, .. } => *centre,
            Outline::Polygon { shell, .. } => shell[0],
        };
        let oracle = Oracle::new(&zones, Space::Geographic, anchor(&zones[0]), margin_m);
        let airspace = Airspace::new(Space::Geographic, zones).unwrap();
        let (obstacles, mut rng) = (Obstacles::all(&airspace, margin_m), Rng::seed_from_u64(1));
        let query = || {
            let anchor = anchor(&airspace.zones()[rng.random_range(0..airspace.zones().len())]);
            let mut near = || {
                Space::Geographic.travel(
                    anchor,
                    rng.random_range(0.0..360.0),
                    rng.random_range(0.0..reach_m),
                )
            };
            (near(), near())
        };
        let is_clear = |&(from, to): &(Coord, Coord)| {
            obstacles.is_clear(from, from) && obstacles.is_clear(to, to)
        };
        let queries: Vec<_> =
            std::iter::repeat_with(query).filter(is_clear).take(times(150) as usize).collect();
        let spare_m = f64::max(reach_m / 4e3, 0.25);
        let [routes, known, unreachable, gave_up] =
            confirm(name, &airspace, margin_m, &queries, &oracle, spare_m);
        println!("{name}: {routes} routes ({known} by the oracle), {unreachable} unreachable");
        assert!(gave_up == 0 && known * 100 > routes * 90, "{name}");
    }
}
