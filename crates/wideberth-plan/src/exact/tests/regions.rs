//! Zones that cross, touch and shut stops in, in maps that hold only some of them.

use rand::RngExt;

use super::random::{Rng, clear_stop, for_seeds, lattice, scattered};
use super::*;

fn batch_lengths(obstacles: &Obstacles, queries: &[(Coord, Coord)]) -> Vec<Option<f64>> {
    batch(obstacles, queries, 0..queries.len(), |worker, row| {
        let route = worker.route(queries[row].0, queries[row].1).ok()?;
        assert!(route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])), "{route:?}");
        Some(length(Space::Planar, &route))
    })
}

/// The shortest length among `boxes` on the lattice, by brute force.
fn on_lattice(boxes: &[[f64; 4]], stops: [Coord; 2]) -> Option<f64> {
    let solid = |x: f64, y: f64| {
        boxes.iter().any(|b| (b[0]..b[2]).contains(&x) && (b[1]..b[3]).contains(&y))
    };
    let corners = boxes.iter().flat_map(|b| ring(&corners(b[0], b[1], b[2], b[3])));
    let nodes: Vec<Point> = stops.into_iter().chain(corners).map(Coord::point).collect();
    brute::shortest(&nodes, |a, b| a == b || brute::passes_cells(a, b, solid))
}

#[test]
fn a_batch_leaves_a_room_only_by_a_door_or_where_walls_just_touch() {
    for_seeds(12, |rng, seed| {
        let mut boxes = lattice(rng, 5);
        // Four walls that overlap, touch at their corners, or leave a door.
        let short = f64::from(seed as u32 % 3);
        let (low, high) = (short - 2.0, 7.0 - short);
        boxes.extend([
            [-2., -1., -1., 6.],
            [6., -1., 7., 6.],
            [low, -2., high, -1.],
            [-2., 6., 7., 7.],
        ]);
        // Stops are at the middles of cells, on a lattice twice as fine.
        boxes.iter_mut().for_each(|it| *it = it.map(|at| 2.0 * at));
        let zones = boxes.iter().map(|&[x0, y0, x1, y1]| rectangle(x0, y0, x1, y1)).collect();
        let airspace = airspace(Space::Planar, zones, None);
        let obstacles = Obstacles::all(&airspace, 0.0);
        let cell = || [(); 2].map(|()| f64::from(2 * rng.random_range(-4..9) + 1));
        let mut stops = std::iter::repeat_with(cell)
            .map(|[x, y]| Coord::new(x, y))
            .filter(|&at| obstacles.is_clear(at, at));
        let queries: Vec<_> =
            std::iter::from_fn(|| stops.next().zip(stops.next())).take(150).collect();
        for (&(from, to), found) in queries.iter().zip(batch_lengths(&obstacles, &queries)) {
            let expected = on_lattice(&boxes, [from, to]);
            assert_eq!(found.is_some(), expected.is_some(), "seed {seed}");
            assert!(found.zip(expected).is_none_or(|(a, b)| (a - b).abs() < 1e-9), "seed {seed}");
        }
    });
}

#[test]
fn rounding_opens_no_seam_between_slanted_walls() {
    for_seeds(150, |rng, seed| {
        let (boxes, angle) = (lattice(rng, 8), rng.random_range(0.1..1.4));
        let turned = |at: Coord| Coord::from(at.point().rotated(angle) + Point::new(1e3, 2e3));
        let outline = |b: &[f64; 4]| Outline::Polygon {
            shell: ring(&corners(b[0], b[1], b[2], b[3])).into_iter().map(turned).collect(),
            holes: Vec::new(),
        };
        let airspace = airspace(Space::Planar, boxes.iter().map(outline).collect(), None);
        let stops = [-1, 9].map(|x| Coord::new(x.into(), rng.random_range(-1..=9).into()));
        let found = plan(&airspace, 0.0, turned(stops[0]), turned(stops[1])).unwrap();
        // Rounding may close the way between two corners that touch, so a route may be longer.
        assert!(
            length(Space::Planar, &found) > on_lattice(&boxes, stops).unwrap() - 1e-6,
            "seed {seed}"
        );
    });
}

#[test]
fn starts_on_a_slanted_edge_that_another_zone_crosses() {
    let zones = || {
        let wedge = polygon(&[(0.0, 0.0), (9.0, 3.0), (9.0, -9.0)]);
        vec![wedge, polygon(&[(6.1, -1.0), (8.3, 7.0), (5.2, 7.0)])]
    };
    for third in [0.25, 0.5, 1.0, 1.5] {
        let found = planar(zones(), 0.0, [(3.0 * third, third), (1.0, -2.0)]).unwrap();
        assert!((found - (third * 10f64.sqrt() + 5f64.sqrt())).abs() < 1e-9, "{found}");
    }
}

#[test]
fn short_flights_in_a_large_world_agree_with_a_batch() {
    for_seeds(6, |rng, seed| {
        let mut zones = scattered(rng, 200, 500.0, false);
        zones.extend([circle(250.0, 250.0, 90.0), rectangle(-400.0, -100.0, -30.0, 600.0)]);
        let airspace = airspace(Space::Planar, zones, None);
        let obstacles = Obstacles::all(&airspace, 0.0);
        let query = |rng: &mut Rng| {
            let from = clear_stop(rng, &obstacles, 500.0, false);
            let to = (from.point() + Point::from_angle(rng.random_range(0.0..7.0)) * 120.0).into();
            obstacles.is_clear(to, to).then_some((from, to))
        };
        let queries: Vec<_> = (0..200).filter_map(|_| query(rng)).collect();
        for (&(from, to), found) in queries.iter().zip(batch_lengths(&obstacles, &queries)) {
            let single = plan(&airspace, 0.0, from, to).map(|route| length(Space::Planar, &route));
            assert_eq!(found.is_some(), single.is_ok(), "seed {seed}");
            assert!(
                found.zip(single.ok()).is_none_or(|(a, b)| (a - b).abs() < 1e-3 * a),
                "seed {seed}"
            );
        }
    });
}
