use std::sync::Arc;

use super::*;
use crate::compare::{GridExperiment, GridScore, Maps};
use crate::grid::{GridWorld, Layout, MapFamily, Moves};
use crate::{GridMethod, Navigator};

fn score(method: GridMethod, drift: f64, trials: u64) -> GridScore {
    let maps = Maps::Generated(MapFamily { drift, ..MapFamily::default() });
    let experiment = GridExperiment { maps, trials, seed: 5, ..GridExperiment::new(vec![method]) };
    experiment.run(|| ()).unwrap().methods.remove(0)
}

#[test]
fn the_shipped_network_arrives_within_a_tenth_of_the_optimum_on_unseen_maps() {
    let score = score(GridMethod::DqnLocal, 0.0, 300);
    assert!(score.success_rate >= 0.99 && score.cost_ratio.unwrap() < 1.1, "{score:?}");
}

#[test]
fn the_shipped_ray_network_arrives_on_unseen_maps() {
    assert!(score(GridMethod::DqnRays, 0.0, 300).success_rate >= 0.97);
}

#[test]
fn among_drifting_zones_the_network_arrives_and_a_table_does_not() {
    assert!(score(GridMethod::DqnLocal, 0.1, 30).success_rate >= 0.8);
    assert!(score(GridMethod::PrioritisedSweeping, 0.1, 30).success_rate <= 0.2);
}

#[test]
fn networks_fly_by_single_steps_over_open_cells() {
    for method in [GridMethod::DqnLocal, GridMethod::DqnRays] {
        let navigator = Navigator::open(method, None).unwrap();
        for index in 0..20 {
            let grid = Arc::new(MapFamily::default().generate(5, index).unwrap());
            let states = navigator.fly(grid.clone()).states;
            let places: Vec<_> = states.iter().map(|&state| grid.layout().place(state)).collect();
            assert!(places.iter().all(|&place| !grid.layout().is_blocked(place)));
            assert!(places.windows(2).all(|step| Moves::Four.distance(step[0], step[1]) == 1.0));
        }
    }
}

#[test]
fn with_the_whole_map_in_sight_the_propagation_gives_dijkstras_optimum() {
    let navigator = Navigator::open(GridMethod::Replanning, None).unwrap().with_sight(60).unwrap();
    for index in 0..50 {
        let generated = GridWorld::generate(60, Moves::Four, 1, index).unwrap();
        let Layout { start, goal, .. } = *generated.layout();
        let mut reversed = generated.layout().clone();
        (reversed.start, reversed.goal) = (goal, start);
        for grid in [generated, GridWorld::new(reversed).unwrap()] {
            assert_eq!(grid.optimum().unwrap().steps(), navigator.fly(grid).steps());
        }
    }
}

#[test]
fn a_view_shows_nothing_beyond_its_sight_and_remembers_the_rest() {
    let grid = GridWorld::from_toml("width = 200\nheight = 2\nobstacles = [[3, 1], [150, 1]]");
    let mut env = LocalEnv::new(grid.unwrap());
    let mut seen_after = |steps| {
        (0..steps).for_each(|_| _ = env.step(0).unwrap());
        let planes = env.view().planes();
        assert_eq!(&LocalView::from_planes(&planes, [200, 2]).unwrap(), env.view());
        let zones = Vec::from_iter((0..200).filter(|x| planes[200 + x] == 1));
        (zones, planes[400..600].iter().position(|&unseen| unseen == 1))
    };
    assert_eq!(seen_after(0), (vec![3], Some(48)));
    assert_eq!(seen_after(103), (vec![3], Some(144)));
    assert_eq!(seen_after(1), (vec![3, 150], Some(152)));
}

#[test]
fn a_code_names_its_neighbourhood() {
    assert!(Neighbourhood::all().map(Neighbourhood::code).eq(0..Neighbourhood::COUNT as u8));
}

#[cfg(feature = "neural")]
#[test]
fn the_network_must_learn_to_keep_out_of_zones() {
    use crate::net::training::Optimiser;
    use crate::train::{ExistingRun, Job, TrainingRun};

    let untrained = Navigator::from(CellCosts::of(&Optimiser::new(SHAPES, 0).weights));
    let arrives =
        |&index: &u64| untrained.fly(MapFamily::default().generate(0, index).unwrap()).arrived;
    assert!((0..20).filter(arrives).count() <= 2);

    let folder = tempfile::tempdir().unwrap();
    let job = Job { episodes: Some(200), ..Job::new("dqn-local".parse().unwrap(), 0) };
    let mut run = TrainingRun::open(job, folder.path(), ExistingRun::Continue).unwrap();
    assert!(run.train(|_| true).unwrap().success_rate > 0.9);
}
