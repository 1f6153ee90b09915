use strum::VariantArray;

use super::*;

const FILES: [&str; 5] = [MODEL, CHECKPOINT, "metrics.csv", "curves.svg", "report.html"];

/// The folder's files after `job` has been stopped and reopened at each of `pauses`.
fn files_after(job: &Job, pauses: &[u64], threads: usize) -> [Vec<u8>; 5] {
    let folder = tempfile::tempdir().unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for &pause in pauses.iter().chain(&[u64::MAX]) {
        let mut run = TrainingRun::open(job.clone(), folder.path(), ExistingRun::Continue).unwrap();
        pool.install(|| run.train(|run| run.episodes() < pause)).unwrap();
        assert_eq!(run.is_done(), pause == u64::MAX, "{}", job.method);
    }
    FILES.map(|name| std::fs::read(folder.path().join(name)).unwrap())
}

#[test]
fn a_resumed_learner_equals_an_unbroken_one() {
    let map = Some(Arc::new(GridWorld::generate(20, Moves::Four, 0, 0).unwrap()));
    for method in GridMethod::per_map().map(LearningMethod::Grid) {
        for &recipe in Recipe::VARIANTS {
            let job = Job { recipe, episodes: Some(300), map: map.clone(), ..Job::new(method, 0) };
            assert!(files_after(&job, &[], 1) == files_after(&job, &[17], 1), "{method} {recipe}");
        }
    }
}

#[test]
fn a_resumed_learner_slips_as_an_unbroken_one() {
    let map = Some(Arc::new(GridWorld::generate(20, Moves::Four, 0, 0).unwrap()));
    let overrides = Overrides { slip: 0.1, ..Overrides::default() };
    for method in GridMethod::per_map().map(LearningMethod::Grid) {
        let job = Job { overrides, episodes: Some(100), map: map.clone(), ..Job::new(method, 0) };
        assert!(files_after(&job, &[], 1) == files_after(&job, &[7], 1), "{method}");
    }
}

/// 0.1.0 wrote the same tensors, and differed only in the method's name.
#[cfg(feature = "neural")]
#[test]
fn a_ray_network_stored_as_dqn_local_resumes_as_dqn_rays() {
    let job = |name: &str| Job { episodes: Some(24), ..Job::new(name.parse().unwrap(), 0) };
    let folder = tempfile::tempdir().unwrap();
    let mut old = TrainingRun::open(job("dqn-rays"), folder.path(), ExistingRun::Continue).unwrap();
    old.metrics = old.trainer.train_round();
    old.job = job("dqn-local");
    old.checkpoint().unwrap();
    let model = crate::Navigator::open(GridMethod::DqnLocal, Some(folder.path())).unwrap();
    assert_eq!(model.method(), GridMethod::DqnRays);

    let mut run = TrainingRun::open(job("dqn-local"), folder.path(), ExistingRun::Require).unwrap();
    assert_eq!((run.method(), run.episodes()), (job("dqn-rays").method, 16));
    run.train(|_| true).unwrap();
    let [unbroken, ..] = files_after(&job("dqn-rays"), &[], 1);
    assert!(std::fs::read(folder.path().join(MODEL)).unwrap() == unbroken);
}

#[cfg(feature = "neural")]
#[test]
fn a_resumed_network_on_three_threads_equals_an_unbroken_one_on_one() {
    for method in ["dqn-local", "dqn-rays", "cnn", "cnn-lstm"] {
        let job = Job { episodes: Some(24), ..Job::new(method.parse().unwrap(), 0) };
        assert!(files_after(&job, &[], 1) == files_after(&job, &[1], 3), "{method}");
    }
}

#[cfg(feature = "neural")]
#[test]
fn a_short_run_of_cloning_already_flies_well() {
    let folder = tempfile::tempdir().unwrap();
    let job = Job { episodes: Some(200), ..Job::new("cnn".parse().unwrap(), 1) };
    let mut run = TrainingRun::open(job, folder.path(), ExistingRun::Continue).unwrap();
    assert!(run.train(|_| true).unwrap().success_rate > 0.8);
    assert!(crate::controller(wideberth_sim::MovingMethod::Cnn, Some(folder.path()), true).is_ok());
}
