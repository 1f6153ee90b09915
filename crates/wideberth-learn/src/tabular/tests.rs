use super::*;
use crate::GridMethod::{self, Dqn, EpsilonGreedy, PrioritisedSweeping, QLearning, Sarsa};
use crate::grid::{Cell, GridWorld, Layout, Rewards};
use crate::random::RandomStream;
use crate::{Learner, Recipe};

/// The table after one paper episode of `max_steps` on a corridor of three cells.
fn after_one_episode(method: GridMethod, epsilon: f32, max_steps: u32, seed: u64) -> Vec<f32> {
    let mdp = Mdp::new(GridWorld::new(Layout::new(3, 1).unwrap()).unwrap().into(), Rewards::SPARSE);
    let paper = Hyperparameters::new(method, Recipe::Paper, &mdp.grid, None, &Overrides::default());
    let parameters = Hyperparameters { epsilon, max_steps, ..paper };
    let q = vec![0.2, 0.0, 0.0, 0.0, 0.5, 0.1, 0.1, 0.1, 9.0, 9.0, 9.0, 9.0];
    let mut table = QTable { parameters, q, greedy: Vec::new(), model: None };
    table.find_greedy(&mdp);
    table.learn(&mdp, 0, &mut RandomStream::Episodes.rng(seed, 0));
    table.q
}

#[track_caller]
fn assert_near(value: f32, expected: f32) {
    assert!((value - expected).abs() < 1e-6, "{value} is not {expected}");
}

#[test]
fn q_learning_blends_in_the_best_next_value_and_only_the_reward_at_the_end() {
    let q = after_one_episode(QLearning, 0.0, 9, 0);
    // 0.2 × 0.2 + 0.8 × (0 + 0.99 × 0.5), then 0.2 × 0.5 + 0.8 × 1.
    assert_near(q[0], 0.436);
    assert_near(q[4], 0.9);
}

#[test]
fn a_truncated_step_still_bootstraps() {
    let q = after_one_episode(QLearning, 0.0, 1, 0);
    assert_near(q[0], 0.436);
    assert_near(q[4], 0.5);
}

#[test]
fn the_embedding_descends_the_squared_error() {
    let q = after_one_episode(Dqn, 0.0, 9, 0);
    // 0.2 - 0.1 × 2 × (0.2 - 0.495), then 0.5 - 0.1 × 2 × (0.5 - 1).
    assert_near(q[0], 0.259);
    assert_near(q[4], 0.6);
}

#[test]
fn under_exploration_only_sarsa_learns_from_the_move_it_makes_next() {
    let results = |method| {
        let east =
            (0..100).map(|seed| (after_one_episode(method, 1.0, 1, seed)[0] * 1e4).round() as i32);
        Vec::from_iter(east.collect::<std::collections::BTreeSet<_>>())
    };
    // 0.2 is left where east was not drawn. 0.2 × 0.2 + 0.8 × 0.99 × 0.1 = 0.1192.
    assert_eq!(results(Sarsa), [1192, 2000, 4360]);
    assert_eq!(results(EpsilonGreedy), [2000, 4360]);
}

#[test]
fn the_paper_recipe_has_the_published_settings() {
    let grid = GridWorld::new(Layout::new(3, 1).unwrap()).unwrap();
    let parameters =
        Hyperparameters::new(EpsilonGreedy, Recipe::Paper, &grid, None, &Overrides::default());
    let Hyperparameters { alpha, gamma, episodes, max_steps, .. } = parameters;
    assert_eq!((alpha, gamma, episodes, max_steps), (0.8, 0.99, 1_000_000, 60_000));
    let epsilons = [0, 500_000, 1_000_000].map(|episode| parameters.epsilon_in(episode));
    assert_eq!(epsilons, [0.9, 0.45, 0.0]);
}

fn value_iteration(mdp: &Mdp, discount: f32) -> Vec<f32> {
    let actions = mdp.grid.actions();
    let mut q = vec![mdp.rewards.keep_out; mdp.grid.states() * actions];
    loop {
        let backup = |slot: usize| {
            let step = mdp.step((slot / actions) as StateId, slot % actions);
            let row = q[step.state as usize * actions..][..actions].iter().copied();
            step.reward
                + if step.terminated { 0.0 } else { discount * row.fold(f32::MIN, f32::max) }
        };
        let next: Vec<f32> = (0..q.len()).map(backup).collect();
        if next == q {
            return q;
        }
        q = next;
    }
}

fn trained(grid: &GridWorld, method: GridMethod, recipe: Recipe, episodes: Option<u64>) -> Learner {
    let mut learner = Learner::new(grid.clone(), method, recipe, 0, episodes).unwrap();
    learner.finish();
    learner
}

#[test]
fn explored_q_converges_to_value_iteration_everywhere() {
    let grid = GridWorld::from_toml("width = 4\nheight = 4\nobstacles = [[1, 1], [2, 3]]").unwrap();
    let truth = value_iteration(&Mdp::new(grid.clone().into(), Rewards::SPARSE), 0.99);
    for method in [EpsilonGreedy, Dqn] {
        let learner = trained(&grid, method, Recipe::Paper, Some(60_000));
        // No move is made from the goal, which is the last state, or from a zone.
        for slot in (0..15 * 4).filter(|slot| grid.layout().cells()[slot / 4] != Cell::KeepOut) {
            let error = learner.q_values().unwrap()[slot] - truth[slot];
            assert!(error.abs() < 1e-4, "{method} {slot}");
        }
    }
}

#[test]
fn default_q_bounds_value_iteration_and_equals_it_along_an_optimal_route() {
    for index in 0..18 {
        let moves = [Moves::Four, Moves::Eight, Moves::Sixteen][index % 3];
        let mut layout = GridWorld::generate(24, moves, 1, index as u64).unwrap().layout().clone();
        layout.caution_cost = [0.0, 0.3][index % 2];
        let grid = GridWorld::new(layout).unwrap();
        let truth = value_iteration(&Mdp::new(grid.clone().into(), Rewards::costs(&grid)), 1.0);
        for method in [QLearning, EpsilonGreedy, Dqn, PrioritisedSweeping] {
            let learner = trained(&grid, method, Recipe::Default, None);
            let (q, route) = (learner.q_values().unwrap(), learner.route());
            assert!(route.arrived);
            assert_eq!(grid.cost(&route), grid.cost(&grid.optimum().unwrap()), "{method} {index}");
            let mut rows = q.chunks(moves.count()).zip(truth.chunks(moves.count()));
            assert!(rows.all(|(learned, truth)| best(learned).1 >= best(truth).1));
            for &state in &route.states[..route.steps()] {
                let row = state as usize * moves.count()..(state as usize + 1) * moves.count();
                // With α below 1 a value nears its target, and stops where `f32` rounds.
                let rounding = if method == Dqn { 1e-3 } else { 0.0 };
                assert!((best(&q[row.clone()]).1 - best(&truth[row]).1).abs() <= rounding);
            }
        }
    }
}

#[test]
fn a_map_without_a_route_ends_soon_and_without_arrival() {
    let wall = "width = 20\nheight = 3\nobstacles = [[9, 0], [9, 1], [9, 2]]";
    let grid = GridWorld::from_toml(wall).unwrap();
    for method in GridMethod::per_map() {
        let learner = trained(&grid, method, Recipe::Default, None);
        assert!(!learner.route().arrived && learner.effort().episodes <= 1000, "{method}");
    }
}

#[test]
fn sweeping_needs_a_tenth_of_the_steps_of_the_paper() {
    let steps = |method, recipe| -> u64 {
        let maps = (0..10).map(|index| GridWorld::generate(100, Moves::Four, 0, index).unwrap());
        maps.map(|grid| trained(&grid, method, recipe, None).converged_at().unwrap().steps).sum()
    };
    assert!(steps(PrioritisedSweeping, Recipe::Default) * 10 <= steps(QLearning, Recipe::Paper));
}

#[test]
fn without_a_model_a_step_changes_at_most_one_value() {
    let grid = GridWorld::generate(30, Moves::Four, 0, 0).unwrap();
    let most_changes_per_step = |method| {
        let mut learner = Learner::new(grid.clone(), method, Recipe::Default, 0, None).unwrap();
        let mut most: f64 = 0.0;
        while !learner.is_done() {
            let before = learner.q_values().unwrap().to_vec();
            let steps = learner.advance().steps;
            let changes = before.iter().zip(learner.q_values().unwrap()).filter(|(a, b)| a != b);
            most = most.max(changes.count() as f64 / steps);
        }
        most
    };
    for method in [QLearning, EpsilonGreedy, Sarsa, Dqn] {
        assert!(most_changes_per_step(method) <= 1.0, "{method}");
    }
    assert!(most_changes_per_step(PrioritisedSweeping) > 2.0);
}

#[test]
fn discounted_first_values_are_those_of_value_iteration_on_an_empty_map() {
    let grid = std::sync::Arc::new(GridWorld::new(Layout::new(6, 5).unwrap()).unwrap());
    let first_values = Some(FirstValues::Distance);
    let overrides = Overrides { gamma: Some(0.9), first_values, ..Overrides::default() };
    for recipe in [Recipe::Default, Recipe::Paper, Recipe::SmallField] {
        let learner =
            Learner::with_overrides(grid.clone(), QLearning, recipe, 0, None, &overrides).unwrap();
        let truth = value_iteration(&learner.mdp, 0.9);
        // East from the start, north from the middle, and east into the goal.
        for slot in [0, 14 * 4 + 1, 28 * 4] {
            assert!((learner.q_values().unwrap()[slot] - truth[slot]).abs() < 1e-5, "{recipe}");
        }
    }
}

#[test]
fn a_discounted_sweep_reaches_value_iteration() {
    let grid = GridWorld::from_toml("width = 4\nheight = 4\nobstacles = [[1, 1], [2, 3]]").unwrap();
    let truth = value_iteration(&Mdp::new(grid.clone().into(), Rewards::SPARSE), 0.99);
    let mut learner =
        Learner::new(grid.clone(), PrioritisedSweeping, Recipe::Paper, 0, None).unwrap();
    (0..20).for_each(|_| _ = learner.advance());
    for slot in (0..15 * 4).filter(|slot| grid.layout().cells()[slot / 4] != Cell::KeepOut) {
        assert_near(learner.q_values().unwrap()[slot], truth[slot]);
    }
}

#[test]
fn a_learner_that_slips_keeps_off_the_edge_of_a_cliff() {
    let cliff = Vec::from_iter((1..11).map(|x| [x, 0]));
    let map = format!("width = 12\nheight = 5\ngoal = [11, 0]\nobstacles = {cliff:?}");
    let grid = std::sync::Arc::new(GridWorld::from_toml(&map).unwrap());
    let row_halfway = |slip| {
        let overrides = Overrides { slip, ..Overrides::default() };
        let mut learner = Learner::with_overrides(
            grid.clone(),
            EpsilonGreedy,
            Recipe::Default,
            0,
            None,
            &overrides,
        )
        .unwrap();
        learner.finish();
        let places = learner.route().states.into_iter().map(|state| grid.layout().place(state));
        places.filter(|place| place[0] == 6).map(|place| place[1]).min().unwrap()
    };
    assert_eq!(row_halfway(0.0), 1);
    assert!(row_halfway(0.2) > 1);
}
