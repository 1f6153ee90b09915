//! True arcs, against closed forms and the whole tangent graph.

use std::f64::consts::{PI, TAU};

use rand::RngExt;

use super::random::{Rng, assert_matches_brute_force, clear_stop, for_seeds, lattice, scattered};
use super::tangents::{self, Kept};
use super::*;

/// The time of the path of tangents and arcs, before it becomes waypoints, at an airspeed of 1.
fn path_time(obstacles: &Obstacles, from: Coord, to: Coord) -> Option<f64> {
    let map = ObstacleMap::around(obstacles, from, to, 1e4);
    let (from, to, wind) = (from.point(), to.point(), obstacles.wind);
    let path = Router::new(&map).unwrap().shortest_path(from, to, &mut Scratch::default())?;
    let calm = 1.0 - wind.length_squared();
    Some(path.cost / calm.sqrt() - wind.dot(to - from) / calm)
}

/// Checks the path between two random stops, and the waypoints for it.
pub fn assert_true_length(
    rng: &mut Rng,
    obstacles: &Obstacles,
    zones: &[Kept],
    size: f64,
    seed: u64,
) {
    let [from, to] = [(); 2].map(|()| clear_stop(rng, obstacles, size, false));
    let expected = tangents::least_time(zones, from.point(), to.point(), obstacles.wind);
    let (found, route) = (path_time(obstacles, from, to), Exact.route(obstacles, from, to));
    let (Some(found), Some(expected), Ok(route)) = (found, expected, &route) else {
        let is_shut = matches!(route, Err(Failure::Unreachable(parts)) if !parts.is_empty());
        return assert!(is_shut && found.or(expected).is_none(), "seed {seed}");
    };
    let is_calm = obstacles.wind == Point::default();
    let slack = if is_calm { 1e-6 } else { 2e-5 };
    assert!((found - expected).abs() <= slack * expected, "seed {seed}: {found} for {expected}");
    assert!(!is_calm || length(Space::Planar, route) <= expected * 1.001, "seed {seed}");
    for (leg, (outline, margin_m)) in
        route.windows(2).flat_map(|leg| zones.iter().map(move |it| (leg, it)))
    {
        let clearance_m = brute::clearance(leg[0].point(), leg[1].point(), outline);
        assert!(clearance_m >= margin_m - 1e-7, "seed {seed}");
    }
}

pub fn discs(rng: &mut Rng, count: usize, size: f64) -> Vec<Outline> {
    let disc = |_| {
        let [x, y] = [(); 2].map(|()| rng.random_range(0.0..size));
        circle(x, y, 0.5 + 20.0 * rng.random_range(0.0..1.0f64).powi(2))
    };
    (0..count).map(disc).collect()
}

#[test]
fn the_way_round_a_disc_has_the_length_of_its_closed_form() {
    for_seeds(200, |rng, seed| {
        let radius_m = 10f64.powf(rng.random_range(0.0..3.5));
        let airspace = airspace(Space::Planar, vec![circle(0.0, 0.0, radius_m * 0.9)], None);
        let distances = [(); 2].map(|()| radius_m * rng.random_range(1.0..1.3));
        let (first, between) = (rng.random_range(0.0..TAU), rng.random_range(1.5..PI));
        let from = (Point::from_angle(first) * distances[0]).into();
        let to = (Point::from_angle(first + between) * distances[1]).into();
        let tangents_m: f64 =
            distances.iter().map(|it| (it * it - radius_m * radius_m).sqrt()).sum();
        let arc = between - distances.iter().map(|it| (radius_m / it).acos()).sum::<f64>();
        let expected = tangents_m + radius_m * arc;
        let found = path_time(&Obstacles::all(&airspace, radius_m * 0.1), from, to).unwrap();
        assert!((found / expected - 1.0).abs() < 1e-6, "seed {seed}: {found} for {expected}");
        let route = plan(&airspace, radius_m * 0.1, from, to).unwrap();
        assert_shortest(length(Space::Planar, &route), expected);
        // With n bends, an arc grows by a twelfth of (arc / n)².
        let fewest = arc * (radius_m * arc / (12.0 * 1e-3 * expected)).sqrt();
        assert!(
            route.len() as f64 <= 3.0 + 1.35 * fewest,
            "seed {seed}: {} for {fewest}",
            route.len()
        );
    });
}

#[test]
fn goes_most_of_the_way_round_a_disc_with_a_wall() {
    for degrees in (0..360).step_by(15) {
        let at = |angle: f64, metres: f64| {
            Point::from_angle(f64::from(degrees).to_radians() + angle) * metres
        };
        let wall = Outline::Polygon {
            shell: vec![at(0.0, 50.0).into(), at(0.0, 9e3).into()],
            holes: vec![],
        };
        for margin_m in [0.0, 2.0] {
            let zones = vec![circle(0.0, 0.0, 100.0 - margin_m), wall.clone()];
            let stops = [at(0.1, 100.0), at(-0.1, 100.0)].map(|stop| (stop.x, stop.y));
            assert_shortest(planar(zones, margin_m, stops).unwrap(), 100.0 * (TAU - 0.2));
        }
    }
}

#[test]
fn slips_between_discs_that_only_touch() {
    let pair = |gap: f64| vec![circle(0.0, 10.0 + gap, 10.0), circle(0.0, -10.0 - gap, 10.0)];
    let stops = [(-20.0, 10.0), (20.0, -10.0)];
    let through = 2.0 * (300f64.sqrt() + 10.0 * PI / 6.0);
    assert_shortest(planar(pair(0.0), 0.0, stops).unwrap(), through);
    assert!(planar(pair(-1e-4), 0.0, stops).unwrap() > 1.3 * through);
}

#[test]
fn overlapping_discs_agree_with_the_whole_tangent_graph_in_any_wind() {
    for_seeds(200, |rng, seed| {
        let margin_m = if seed % 3 == 0 { 0.0 } else { rng.random_range(0.01..4.0) };
        let zones = discs(rng, 25, 100.0);
        let airspace = airspace(Space::Planar, zones.clone(), None);
        let mut obstacles = Obstacles::all(&airspace, margin_m);
        if seed % 4 == 0 {
            obstacles.wind = Point::from_angle(rng.random_range(0.0..TAU)) * 0.7;
        }
        let zones: Vec<Kept> = zones.into_iter().map(|zone| (zone, margin_m)).collect();
        assert_true_length(rng, &obstacles, &zones, 100.0, seed);
    });
}

#[test]
fn discs_over_polygons_agree_with_the_whole_tangent_graph() {
    for_seeds(200, |rng, seed| {
        // One or two discs leave the polygons to the mesh.
        let mut zones = scattered(rng, 10, 100.0, false);
        zones.extend(discs(rng, [1, 2, 10][seed as usize % 3], 100.0));
        let margin_m = rng.random_range(0.01..4.0);
        let airspace = airspace(Space::Planar, zones.clone(), None);
        let zones: Vec<Kept> = zones.into_iter().map(|zone| (zone, margin_m)).collect();
        assert_true_length(rng, &Obstacles::all(&airspace, margin_m), &zones, 100.0, seed);
    });
}

#[test]
fn discs_that_touch_and_pass_through_a_lattice_agree_with_a_visibility_graph() {
    for_seeds(400, |rng, seed| {
        let boxes = lattice(rng, 10).into_iter().take(7);
        let mut zones: Vec<_> = boxes.map(|b| rectangle(b[0], b[1], b[2], b[3])).collect();
        for _ in 0..rng.random_range(1..7) {
            let [x, y] = [(); 2].map(|()| f64::from(rng.random_range(0..=10)));
            zones.push(circle(
                x,
                y,
                [0.5, 1.0, 2.0, 2f64.sqrt(), 5f64.sqrt()][rng.random_range(0..5)],
            ));
        }
        let margin_m = [0.0, 0.0, 0.5, 1.0][seed as usize % 4];
        let airspace = airspace(Space::Planar, zones.clone(), None);
        let obstacles = Obstacles::all(&airspace, margin_m);
        let stops = [(); 2].map(|()| clear_stop(rng, &obstacles, 10.0, margin_m > 0.0));
        assert_matches_brute_force(&zones, margin_m, stops, seed);
    });
}

#[test]
fn a_few_discs_among_separate_squares_at_margin_0_agree_with_a_visibility_graph() {
    for_seeds(60, |rng, seed| {
        let places = (0..16).map(|cell| [cell % 4, cell / 4].map(|at| f64::from(3 * at)));
        let mut zones: Vec<_> = places.map(|[x, y]| rectangle(x, y, x + 2.0, y + 2.0)).collect();
        for _ in 0..3 {
            let [x, y] = [(); 2].map(|()| f64::from(rng.random_range(2..20)) / 2.0);
            zones.push(circle(x, y, rng.random_range(0.2..2.0)));
        }
        let airspace = airspace(Space::Planar, zones.clone(), None);
        let stops = [(); 2].map(|()| clear_stop(rng, &Obstacles::all(&airspace, 0.0), 11.0, false));
        assert_matches_brute_force(&zones, 0.0, stops, seed);
    });
}

#[test]
fn a_ring_of_discs_is_named_as_the_barrier() {
    let on_ring = |step: u32| Point::from_angle(TAU * f64::from(step) / 12.0) * 100.0;
    let mut zones: Vec<_> = (0..12).map(|it| circle(on_ring(it).x, on_ring(it).y, 25.0)).collect();
    zones.push(circle(300.0, 0.0, 40.0));
    let stops = [(0.0, 0.0), (500.0, 0.0)];
    assert_eq!(planar(zones.clone(), 0.9, stops), Err((0..12).collect()));
    assert!(planar(zones, 0.8, stops).is_ok());
}

#[test]
fn discs_on_the_earth_give_the_routes_of_the_plane_at_any_size() {
    for_seeds(120, |rng, seed| {
        let scale = [1.0, 30.0, 300.0, 1_500.0][seed as usize % 4];
        let origin = LatLon::new(rng.random_range(-89.0..89.0), rng.random_range(-180.0..180.0));
        let on_earth = |at: Coord| {
            let from_middle = (at.point() - Point::new(50.0, 50.0)) * scale;
            origin
                .travel(from_middle.x.atan2(from_middle.y).to_degrees(), from_middle.length())
                .into()
        };
        let zones = discs(rng, 20, 100.0);
        let scaled = zones.iter().map(|zone| match *zone {
            Outline::Circle { centre, radius_m } => {
                Outline::Circle { centre: on_earth(centre), radius_m: radius_m * scale }
            }
            _ => unreachable!(),
        });
        let earth = airspace(Space::Geographic, scaled.collect(), None);
        let plane = airspace(Space::Planar, zones, None);
        let [from, to] =
            [(); 2].map(|()| clear_stop(rng, &Obstacles::all(&plane, 1.1), 100.0, false));
        // Margins a little to either side bracket what the two surfaces differ by.
        let [least, most] = [0.98, 1.03].map(|margin_m| {
            path_time(&Obstacles::all(&plane, margin_m), from, to).unwrap_or(f64::INFINITY) * scale
        });
        let route = plan(&earth, scale, on_earth(from), on_earth(to));
        let found = route.map_or(f64::INFINITY, |route| length(Space::Geographic, &route));
        assert!((least * 0.9999..=most * 1.001).contains(&found), "seed {seed}");
    });
}
