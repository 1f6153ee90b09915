//! Steps per second of each filter, and scans per second of association.

use std::hint::black_box;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_track::{Filter, FilterError, FilterMethod, FilterSettings, Lifetime, Tracks};

/// The best rate of five runs of `count` steps.
fn per_second(
    count: u32,
    mut run: impl FnMut() -> Result<(), FilterError>,
) -> Result<f64, FilterError> {
    (0..5).try_fold(0.0_f64, |best, _| {
        let start = Instant::now();
        run()?;
        Ok(best.max(f64::from(count) / start.elapsed().as_secs_f64()))
    })
}

fn main() -> Result<(), FilterError> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut blur = move |at: f64| at + random.random_range(-1.0..1.0);
    let fixes: Vec<_> =
        (1..=200_000).map(f64::from).map(|time| (time, [blur(time), blur(0.0)])).collect();
    println!("| Task | Per second |\n|---|---|");
    for (name, method) in [
        ("alpha-beta", FilterMethod::AlphaBeta { alpha: 0.5, beta: 0.2 }),
        ("kalman", FilterMethod::Kalman),
        ("adaptive", FilterMethod::Adaptive),
    ] {
        let rate = per_second(200_000, || {
            let mut filter =
                Filter::new(FilterSettings::new(black_box(method), 1.0, 1.0)?, 0.0, [0.0; 2])?;
            fixes.iter().try_for_each(|&(time, at)| black_box(filter.update(time, at)).map(drop))
        })?;
        println!("| {name} step, 2-D | {rate:.0} |");
    }
    for objects in [20, 1000] {
        let settings = FilterSettings::new(FilterMethod::Kalman, 1.0, 1.0)?.with_speed(2.0)?;
        let rate = per_second(200, || {
            let mut tracks = Tracks::new(settings, Lifetime { hits_to_confirm: 3, coast_s: 3.0 });
            (0..200).map(f64::from).try_for_each(|time| {
                let place = |object: u32| {
                    [object % 32, object / 32].map(|at| blur(f64::from(at) * 20.0 + time))
                };
                tracks.update(time, &(0..objects).map(place).collect::<Vec<_>>()).map(drop)
            })
        })?;
        println!("| scan of {objects} unlabelled objects | {rate:.0} |");
    }
    Ok(())
}
