use super::*;

/// Row 0 is at the bottom:
///
/// ```text
/// . c G
/// S # .
/// ```
fn corner(moves: usize) -> GridWorld {
    let zone = "{ centre = [1, 1], radius = 0, caution_radius = 0.5 }";
    let map = "width = 3\nheight = 2\ncaution_cost = 2.5\nobstacles = [[1, 0]]";
    GridWorld::from_toml(&format!("{map}\nmoves = {moves}\nzone = [{zone}]")).unwrap()
}

fn flags(step: Transition) -> (StateId, f32, bool, bool) {
    (step.state, step.reward, step.terminated, step.truncated)
}

#[test]
fn borders_bounce_rings_cost_and_the_goal_terminates() {
    let grid = corner(4);
    let mut env = Env::new(grid.clone(), Rewards::costs(&grid), 4);
    let steps = [2, 1, 0, 0].map(|action| flags(env.step(action).unwrap()));
    let expected = [
        (0, -1.0, false, false),
        (3, -1.0, false, false),
        (4, -3.5, false, false),
        (5, -1.0, true, false),
    ];
    assert_eq!(steps, expected);
    assert!(env.step(0).unwrap_err().to_string().contains("reset"));
    assert_eq!(grid.cost(&grid.optimum().unwrap()), 5.5);
}

#[test]
fn a_zone_terminates_and_the_step_limit_only_truncates() {
    let mut env = Env::new(corner(8), Rewards::SPARSE, 1);
    assert_eq!(flags(env.step(1).unwrap()), (3, 0.0, false, true));
    env.reset();
    assert_eq!(flags(env.step(0).unwrap()), (1, -1.0, true, false));
    env.reset();
    // North-east would cut the obstacle's corner.
    assert_eq!(flags(env.step(4).unwrap()), (4, -1.0, true, false));
}

#[test]
fn a_vector_restarts_each_agent_on_the_step_after_its_end() {
    let mut envs = VectorEnv::new(vec![Env::new(corner(4), Rewards::SPARSE, 9); 2]);
    assert_eq!(envs.reset(), [0, 0]);
    assert!(envs.step(&[0]).is_err() && envs.step(&[1, 4]).is_err());
    assert_eq!(flags(envs.step(&[0, 1]).unwrap()[0]), (1, -1.0, true, false));
    let steps = envs.step(&[1, 0]).unwrap();
    assert_eq!((flags(steps[0]), steps[1].state), ((0, 0.0, false, false), 4));
}

#[test]
fn on_an_empty_map_the_search_finds_the_closed_form() {
    for moves in [Moves::Four, Moves::Eight, Moves::Sixteen] {
        for goal in [[11, 0], [11, 3], [11, 7], [11, 11], [2, 9]] {
            let grid =
                GridWorld::new(Layout { moves, goal, ..Layout::new(12, 12).unwrap() }).unwrap();
            let cost = grid.cost(&grid.optimum().unwrap());
            assert_eq!(cost, f64::from(moves.distance([0, 0], goal)));
            let excess = cost / f64::from(goal[0]).hypot(goal[1].into());
            assert!(excess > 0.999 && (moves != Moves::Sixteen || excess < 1.03));
        }
    }
}

#[test]
fn generated_maps_differ_and_all_force_a_detour() {
    for side in [10, 33, 100] {
        let maps: Vec<GridWorld> = (0..20)
            .map(|index| GridWorld::generate(side, Moves::Four, 0, index).unwrap())
            .collect();
        assert!(maps.iter().all(|grid| grid.optimum().unwrap().steps() > 2 * (side - 1)));
        assert!(maps.windows(2).all(|pair| pair[0] != pair[1]));
        assert_eq!(maps[3], GridWorld::generate(side, Moves::Four, 0, 3).unwrap());
    }
}

#[test]
fn bad_scenarios_name_their_fault() {
    for (extra, cause) in [
        ("version = 2\nnew_key = 1", "format version 2"),
        ("colour = 1", "unknown field `colour`"),
        ("start = [5, 0]", "the start [5, 0] is off the 5 x 5 map"),
        ("goal = [0, 0]", "the same cell"),
        ("obstacles = [[4, 4]]", "the goal [4, 4] is in a keep-out zone"),
        ("obstacles = [[-1, 2]]", "the obstacle [-1, 2] is off the 5 x 5 map"),
        ("moves = 6", "4, 8 or 16"),
        ("caution_cost = nan", "caution cost"),
        ("zone = [{ centre = [2, inf], radius = 1 }]", "zone 1"),
        ("zone = [{ centre = [2, 2], radius = -1 }]", "zone 1"),
        ("zone = [{ centre = [2, 2], radius = 2, caution_radius = 1 }]", "zone 1"),
    ] {
        let error = GridWorld::from_toml(&format!("width = 5\nheight = 5\n{extra}")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let error = GridWorld::from_toml("width = 99999\nheight = 1").unwrap_err();
    assert!(error.to_string().contains("1 to 1000"));
}

#[test]
fn a_move_slips_to_either_side_as_often_as_it_should() {
    let layout = Layout { start: [1, 1], ..Layout::new(4, 4).unwrap() };
    let grid = std::sync::Arc::new(GridWorld::new(layout).unwrap());
    let mut counts = std::collections::BTreeMap::new();
    for index in 0..10_000 {
        let mut flight =
            GridFlight::test(grid.clone(), Chance { epsilon: 0.0, slip: 0.2 }, 0, index);
        flight.step(0);
        *counts.entry(flight.place()).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 3);
    for (place, expected) in [([2, 1], 8000), ([1, 0], 1000), ([1, 2], 1000)] {
        assert!((expected - 150..expected + 150).contains(&counts[&place]), "{counts:?}");
    }
}

#[test]
fn the_best_flight_among_drifting_zones_is_that_of_trying_every_move() {
    let family = MapFamily { side: 20, drift: 0.3, ..MapFamily::default() };
    let mut differ_from_fixed = 0;
    for index in 0..10 {
        let grid = std::sync::Arc::new(family.generate(0, index).unwrap());
        let mut flights = vec![GridFlight::new(grid.clone())];
        while !flights.iter().any(|flight| flight.path.arrived) {
            let mut next = std::collections::BTreeMap::new();
            for (flight, action) in
                flights.iter().flat_map(|it| (0..4).map(move |action| (it, action)))
            {
                let mut flight = flight.clone();
                flight.step(action);
                if !flight.has_crashed {
                    next.insert(flight.state(), flight);
                }
            }
            flights = next.into_values().collect();
        }
        let steps = flights[0].path.steps();
        assert_eq!(grid.best_flight().unwrap().0, steps);
        differ_from_fixed += usize::from(grid.optimum().unwrap().steps() != steps);
    }
    assert!(differ_from_fixed >= 5);
}

#[test]
fn even_the_densest_map_can_drift() {
    let family = MapFamily { side: 30, density: Some(0.5), drift: 0.5, ..MapFamily::default() };
    assert!((0..5).all(|index| family.generate(0, index).unwrap().best_flight().is_some()));
}
