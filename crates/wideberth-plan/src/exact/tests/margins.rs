//! Zones with margins of their own.

use rand::RngExt;
use wideberth_core::Rules;

use super::circles::{assert_true_length, discs};
use super::random::{Rng, clear_stop, for_seeds, lattice, scattered};
use super::tangents::Kept;
use super::*;
use crate::rrt::Rrt;

/// The zones as an airspace, and rules that give each its margin by its name.
fn with_rules(zones: &[Kept]) -> (Airspace, Rules) {
    let mut rules = Rules::default();
    let named = zones.iter().enumerate().map(|(place, (outline, margin_m))| {
        rules.margins_for.insert(place.to_string(), *margin_m);
        Zone::new(place.to_string(), Restriction::Prohibited, outline.clone())
    });
    (Airspace::new(Space::Planar, named.collect()).unwrap(), rules)
}

/// Polygons and discs, of which this `share` have a wider margin than the rest.
fn mixed(rng: &mut Rng, count: usize, size: f64, share: f64) -> Vec<Kept> {
    let mut outlines = scattered(rng, count, size, false);
    outlines.extend(discs(rng, (count as f64 * share) as usize, size));
    let least_m = rng.random_range(0.05..2.0);
    let kept = |outline| {
        let extra_m = if rng.random_bool(share) { rng.random_range(0.0..12.0) } else { 0.0 };
        (outline, least_m + extra_m)
    };
    outlines.into_iter().map(kept).collect()
}

#[test]
fn mixed_margins_agree_with_the_whole_tangent_graph() {
    for_seeds(200, |rng, seed| {
        let zones = mixed(rng, 12, 110.0, [0.1, 0.5][seed as usize % 2]);
        let (airspace, rules) = with_rules(&zones);
        let obstacles = Obstacles::all(&airspace, rules.margin_m).with_margins(&rules);
        assert_true_length(rng, &obstacles, &zones, 110.0, seed);
    });
}

#[test]
fn zones_that_share_corners_and_edges_keep_each_its_own_margin() {
    for_seeds(200, |rng, seed| {
        let boxes = lattice(rng, 8).into_iter().take(9).map(|b| rectangle(b[0], b[1], b[2], b[3]));
        let zones: Vec<Kept> =
            boxes.map(|outline| (outline, [0.11, 0.37, 1.23][rng.random_range(0..3)])).collect();
        let (airspace, rules) = with_rules(&zones);
        let obstacles = Obstacles::all(&airspace, rules.margin_m).with_margins(&rules);
        assert_true_length(rng, &obstacles, &zones, 8.0, seed);
    });
}

#[test]
fn a_gap_is_open_when_it_is_as_wide_as_its_two_margins() {
    let length_m = |margins_m: [f64; 2], extra_m: f64| {
        let walls = [rectangle(-5.0, -900.0, 5.0, 0.0), rectangle(-5.0, 35.0, 5.0, 900.0)];
        let (airspace, rules) = with_rules(&Vec::from_iter(walls.into_iter().zip(margins_m)));
        let mut obstacles = Obstacles::all(&airspace, rules.margin_m).with_margins(&rules);
        obstacles.margin_m += extra_m;
        let route = Exact.route(&obstacles, Coord::new(-99.0, 0.0), Coord::new(99.0, 0.0)).unwrap();
        assert!(route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])));
        length(Space::Planar, &route)
    };
    for (margins_m, spare_m) in [([30.0, 5.0], 0.0), ([4.0, 30.0], 0.5), ([0.0, 34.0], 0.5)] {
        assert!(length_m(margins_m, 0.0).max(length_m(margins_m, spare_m)) < 210.0);
        assert!(length_m(margins_m, spare_m + 0.01) > 1800.0);
    }
}

#[test]
fn batches_and_other_planners_keep_mixed_margins() {
    for_seeds(6, |rng, seed| {
        let mut zones = mixed(rng, 60, 300.0, [0.03, 0.4][seed as usize % 2]);
        zones.iter_mut().step_by(7).filter(|_| seed % 3 == 0).for_each(|zone| zone.1 = 0.0);
        let (airspace, rules) = with_rules(&zones);
        let obstacles = Obstacles::all(&airspace, rules.margin_m).with_margins(&rules);
        let stops = |_| [(); 2].map(|()| clear_stop(rng, &obstacles, 300.0, false)).into();
        let queries: Vec<(Coord, Coord)> = (0..120).map(stops).collect();
        let routes = batch(&obstacles, &queries, 0..queries.len(), |worker, row| {
            worker.route(queries[row].0, queries[row].1)
        });
        let checked_m = |route: Vec<Coord>| {
            for (leg, (outline, margin_m)) in
                route.windows(2).flat_map(|leg| zones.iter().map(move |it| (leg, it)))
            {
                let clearance_m = brute::clearance(leg[0].point(), leg[1].point(), outline);
                assert!(clearance_m >= margin_m - 1e-7, "seed {seed}");
            }
            length(Space::Planar, &route)
        };
        for (row, (&(from, to), route)) in queries.iter().zip(routes).enumerate() {
            let single_m = Exact.route(&obstacles, from, to).map(checked_m).ok();
            assert_eq!(single_m.is_some(), route.is_ok(), "seed {seed}");
            let (Some(single_m), Ok(route)) = (single_m, route) else { continue };
            assert!((checked_m(route) / single_m - 1.0).abs() < 1e-3, "seed {seed}");
            if row < 3 {
                let sampled = Rrt::new(seed).route(&obstacles, from, to).unwrap();
                assert!(checked_m(sampled) > single_m * 0.999, "seed {seed}");
            }
        }
    });
}
