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

#[cfg(feature = "neural")]
#[test]
fn a_resumed_network_on_three_threads_equals_an_unbroken_one_on_one() {
    for method in ["dqn-local", "cnn", "cnn-lstm"] {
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
