use rand::RngExt;
use wideberth_core::{Airspace, Coord, Outline, Restriction, Space, Zone};
use wideberth_plan::{Exact, Failure, Obstacles, Planner, shorten};

use super::GridPlanner;
use crate::GridMethod::{self, QLearning};
use crate::random::RandomStream;

fn block([west, south, east, north]: [f64; 4]) -> Outline {
    let shell = [(west, south), (east, south), (east, north), (west, north)];
    Outline::Polygon { shell: shell.map(|(x, y)| Coord::new(x, y)).into(), holes: vec![] }
}

/// The length of `method`'s route over the exact one, with each leg checked.
fn excess(
    method: GridMethod,
    outlines: Vec<Outline>,
    ends: [(f64, f64); 2],
) -> Result<f64, Failure> {
    let zones =
        outlines.into_iter().map(|outline| Zone::new("zone", Restriction::Prohibited, outline));
    let airspace = Airspace::new(Space::Planar, zones.collect()).unwrap();
    let obstacles = Obstacles::all(&airspace, 10.0);
    let [from, to] = ends.map(|(x, y)| Coord::new(x, y));
    let learned = GridPlanner::new(method, 0, None).unwrap().learned_route(&obstacles, from, to)?;
    let route = learned.taut;
    assert_eq!((route[0], route[route.len() - 1]), (from, to));
    assert!(route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])));
    let length =
        |route: Vec<Coord>| shorten::length(&route.iter().map(|at| at.point()).collect::<Vec<_>>());
    assert!(learned.raw.len() > route.len() && length(learned.raw) > length(route.clone()));
    Ok(length(route) / length(Exact.route(&obstacles, from, to).unwrap()))
}

#[test]
fn every_method_gets_through_a_field_of_discs() {
    for (seed, method) in (0..).zip(GridMethod::learners()) {
        let mut rng = RandomStream::Maps.rng(seed, 0);
        let disc = |_| Outline::Circle {
            centre: Coord::new(rng.random_range(700.0..4300.0), rng.random_range(-1000.0..1000.0)),
            radius_m: rng.random_range(100.0..500.0),
        };
        let discs = (0..12).map(disc).collect();
        let excess = excess(method, discs, [(0.0, 0.0), (5000.0, 0.0)]).unwrap();
        assert!(excess < if method.has_table() { 1.01 } else { 1.3 }, "{method} {excess}");
    }
}

#[test]
fn stops_beside_a_long_thin_zone_go_all_the_way_round() {
    let wall = vec![block([0.0, -9000.0, 0.5, 4000.0])];
    assert!(excess(QLearning, wall, [(-10.01, 0.0), (10.6, 3.0)]).unwrap() < 1.01);
}

#[test]
fn a_channel_far_narrower_than_a_cell_is_used() {
    let sides =
        vec![block([4000.0, 1003.0, 6000.0, 9000.0]), block([4000.0, -9000.0, 6000.0, 978.0])];
    assert!(excess(QLearning, sides, [(0.0, 0.0), (10_000.0, 0.0)]).unwrap() < 1.01);
}

#[test]
fn a_walled_in_goal_makes_a_learner_give_up_and_never_say_unreachable() {
    let walls = [
        [-99.0, -99.0, 99.0, -90.0],
        [-99.0, 90.0, 99.0, 99.0],
        [-99.0, -99.0, -90.0, 99.0],
        [90.0, -99.0, 99.0, 99.0],
    ];
    let failure =
        excess(QLearning, walls.map(block).into(), [(0.0, 0.0), (300.0, 0.0)]).unwrap_err();
    assert!(matches!(failure, Failure::GaveUp(reason) if reason.contains("q-learning")));
}

#[test]
fn the_network_sees_a_zone_that_is_thinner_than_a_cell() {
    let wall = vec![block([2500.0, -900.0, 2500.5, 400.0])];
    assert!(excess(GridMethod::DqnLocal, wall, [(0.0, 0.0), (5000.0, 0.0)]).unwrap() < 1.01);
}
