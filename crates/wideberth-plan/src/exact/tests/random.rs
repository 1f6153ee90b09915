//! Seeded worlds against brute force. `SOAK` multiplies their number.

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::*;

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

pub fn for_seeds(count: u64, test: impl Fn(&mut Rng, u64) + Sync) {
    let times = std::env::var("SOAK").map_or(1, |times| times.parse().unwrap());
    (0..count * times).into_par_iter().for_each(|seed| test(&mut Rng::seed_from_u64(seed), seed));
}

/// Rectangles on a small lattice, so that they touch, overlap, nest and line up all the time.
pub fn lattice(rng: &mut Rng, size: u32) -> Vec<[f64; 4]> {
    let count = rng.random_range(1..2 * size);
    let mut rectangle = || {
        let [x, y] = [(); 2].map(|()| rng.random_range(0..size));
        let [right, top] = [x, y].map(|low| size.min(low + rng.random_range(1..4)));
        [x, y, right, top].map(f64::from)
    };
    (0..count).map(|_| rectangle()).collect()
}

/// Star-shaped polygons and, if `circles`, some circles, which may overlap.
pub fn scattered(rng: &mut Rng, count: usize, size: f64, circles: bool) -> Vec<Outline> {
    let outline = |_| {
        let centre = Point::new(rng.random_range(0.0..size), rng.random_range(0.0..size));
        if circles && rng.random_bool(0.3) {
            return circle(centre.x, centre.y, rng.random_range(1.0..12.0));
        }
        let (corners, start) = (rng.random_range(3..8), rng.random_range(0.0..7.0));
        let corner = |index| {
            let angle = start + std::f64::consts::TAU * f64::from(index) / f64::from(corners);
            (centre + Point::from_angle(angle) * rng.random_range(2.0..20.0)).into()
        };
        Outline::Polygon { shell: (0..corners).map(corner).collect(), holes: Vec::new() }
    };
    (0..count).map(outline).collect()
}

pub fn clear_stop(rng: &mut Rng, obstacles: &Obstacles, size: f64, whole: bool) -> Coord {
    loop {
        let [x, y] = [(); 2].map(|()| rng.random_range(-0.3 * size..1.3 * size));
        let stop = if whole { Coord::new(x.round(), y.round()) } else { Coord::new(x, y) };
        if obstacles.is_clear(stop, stop) {
            return stop;
        }
    }
}

#[test]
fn lattice_worlds_at_margin_0_agree_with_a_visibility_graph() {
    for_seeds(400, |rng, seed| {
        let boxes = lattice(rng, 8);
        let zones = boxes.iter().map(|&[x0, y0, x1, y1]| rectangle(x0, y0, x1, y1)).collect();
        let airspace = airspace(Space::Planar, zones, None);
        let solid = |x: f64, y: f64| {
            boxes.iter().any(|b| (b[0]..b[2]).contains(&x) && (b[1]..b[3]).contains(&y))
        };
        for _ in 0..5 {
            let stops =
                [(); 2].map(|()| clear_stop(rng, &Obstacles::all(&airspace, 0.0), 8.0, true));
            let corners = boxes.iter().flat_map(|b| ring(&corners(b[0], b[1], b[2], b[3])));
            let nodes: Vec<Point> = stops.into_iter().chain(corners).map(Coord::point).collect();
            let expected =
                brute::shortest(&nodes, |a, b| a == b || brute::passes_cells(a, b, solid));
            let found =
                plan(&airspace, 0.0, stops[0], stops[1]).map(|route| length(Space::Planar, &route));
            match (found, expected) {
                (Ok(found), Some(expected)) => {
                    assert!((found - expected).abs() < 1e-9, "seed {seed}")
                }
                (found, expected) => assert!(found.is_err() && expected.is_none(), "seed {seed}"),
            }
        }
    });
}

/// No longer than brute force, which goes a little wide, and clear by its own measure.
pub fn assert_matches_brute_force(zones: &[Outline], margin_m: f64, stops: [Coord; 2], seed: u64) {
    let clear_by =
        |a, b, least: f64| zones.iter().all(|zone| brute::clearance(a, b, zone) >= least);
    let mut nodes = stops.map(Coord::point).to_vec();
    let round = zones.iter().flat_map(|zone| brute::nodes_round(zone, margin_m));
    nodes.extend(round.filter(|&node| clear_by(node, node, margin_m)));
    // Brute force cannot tell a seam from an edge, so it touches neither.
    let expected = brute::shortest(&nodes, |a, b| clear_by(a, b, margin_m.max(1e-8)));
    let is_round = |zone: &Outline| matches!(zone, Outline::Circle { .. });
    let exact = margin_m == 0.0 && !zones.iter().any(is_round);
    match plan(&airspace(Space::Planar, zones.to_vec(), None), margin_m, stops[0], stops[1]) {
        Ok(route) if exact => {
            assert!((length(Space::Planar, &route) - expected.unwrap()).abs() < 1e-5, "seed {seed}")
        }
        Ok(route) => {
            assert!(
                length(Space::Planar, &route) <= expected.unwrap_or(f64::MAX) * 1.001,
                "seed {seed}"
            );
            let clear = |leg: &[Coord]| clear_by(leg[0].point(), leg[1].point(), margin_m - 1e-7);
            assert!(margin_m == 0.0 || route.windows(2).all(clear), "seed {seed}");
        }
        Err(barrier) => assert!(expected.is_none() && !barrier.is_empty(), "seed {seed}"),
    }
}

#[test]
fn overlapping_polygons_and_circles_agree_with_a_visibility_graph() {
    for_seeds(300, |rng, seed| {
        let zones = scattered(rng, 14, 100.0, seed % 2 == 0);
        let margin_m = if seed % 3 == 0 { 0.0 } else { rng.random_range(0.01..8.0) };
        let airspace = airspace(Space::Planar, zones.clone(), None);
        let stops =
            [(); 2].map(|()| clear_stop(rng, &Obstacles::all(&airspace, margin_m), 100.0, false));
        assert_matches_brute_force(&zones, margin_m, stops, seed);
    });
}

#[test]
fn lattice_worlds_with_gaps_of_exactly_two_margins_agree_with_a_visibility_graph() {
    for_seeds(300, |rng, seed| {
        let zones: Vec<_> =
            lattice(rng, 10).iter().map(|b| rectangle(b[0], b[1], b[2], b[3])).collect();
        let margin_m = [0.25, 0.5, 1.0, 0.5f64.sqrt()][seed as usize % 4];
        let airspace = airspace(Space::Planar, zones.clone(), None);
        let stops =
            [(); 2].map(|()| clear_stop(rng, &Obstacles::all(&airspace, margin_m), 10.0, true));
        assert_matches_brute_force(&zones, margin_m, stops, seed);
    });
}

#[test]
fn a_prepared_batch_gives_what_single_plans_give() {
    for_seeds(16, |rng, seed| {
        let (whole, size) = (seed % 2 == 0, if seed % 2 == 0 { 14.0 } else { 250.0 });
        let mut zones = match seed % 8 {
            // Separate squares in rows, where sight alone decides and many corners line up.
            0 => (0..49)
                .map(|cell| [cell % 7, cell / 7].map(|at| f64::from(2 * at)))
                .map(|[x, y]| rectangle(x, y, x + 1.0, y + 1.0))
                .collect(),
            _ if whole => {
                lattice(rng, 14).iter().map(|b| rectangle(b[0], b[1], b[2], b[3])).collect()
            }
            _ => scattered(rng, 60, size, seed % 8 == 3),
        };
        // So few circles leave the polygons to the mesh.
        if seed % 8 == 5 {
            zones.extend([circle(90.0, 100.0, 40.0), circle(170.0, 160.0, 25.0)]);
        }
        let airspace = airspace(Space::Planar, zones, None);
        let margin_m = if seed % 16 < 8 { 0.0 } else { 0.5 };
        let obstacles = Obstacles::all(&airspace, margin_m);
        let queries: Vec<_> = (0..120)
            .map(|row| {
                [(); 2].map(|()| clear_stop(rng, &obstacles, size, whole && row < 60)).into()
            })
            .collect();
        let has_arcs = margin_m > 0.0 || [3, 5].contains(&(seed % 8));
        assert_batch_matches(&obstacles, &queries, if has_arcs { 1e-3 } else { 1e-12 }, seed);
    });
}

/// A batch gives clear routes, as long as those of single plans to within the share `slack`.
pub fn assert_batch_matches(
    obstacles: &Obstacles,
    queries: &[(Coord, Coord)],
    slack: f64,
    seed: u64,
) {
    let routes = batch(obstacles, queries, 0..queries.len(), |worker, row| {
        worker.route(queries[row].0, queries[row].1)
    });
    for (&(from, to), route) in queries.iter().zip(routes) {
        match (plan(obstacles.airspace(), obstacles.margin_m, from, to), route) {
            (Ok(single), Ok(route)) => {
                let [single_m, batch_m] =
                    [&single, &route].map(|route| length(Space::Planar, route));
                assert!(
                    (single_m - batch_m).abs() <= single_m * slack,
                    "seed {seed}: {single:?} {route:?}"
                );
                assert!(
                    route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])),
                    "seed {seed}"
                );
            }
            (single, route) => assert!(single.is_err() && route.is_err(), "seed {seed}"),
        }
    }
}
