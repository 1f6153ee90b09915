use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

const METHODS: [FilterMethod; 3] = [
    FilterMethod::AlphaBeta { alpha: 0.6, beta: 0.25 },
    FilterMethod::Kalman,
    FilterMethod::Adaptive,
];

/// Feeds 60 fixes of a noisy line, each moved by `fault`; returns the verdicts and the errors of
/// the position 10 s ahead.
fn along_a_line(method: FilterMethod, fault: impl Fn(u32) -> f64) -> Vec<(GateResult, f64)> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut fix = |step: u32| {
        [50.0 * f64::from(step), fault(step), 300.0].map(|at| at + random.random_range(-2.0..2.0))
    };
    let mut filter =
        Filter::new(FilterSettings::new(method, 2.0, 1.0).unwrap(), 0.0, fix(0)).unwrap();
    let step = |step: u32| {
        let verdict = filter.update(f64::from(step), fix(step)).unwrap();
        (verdict, filter.predict(f64::from(step) + 10.0).position[1] - fault(60))
    };
    (1..60).map(step).collect()
}

#[test]
fn glitches_neither_drag_nor_break_a_track() {
    for method in METHODS {
        for size in [100.0, 1e4, -1e8] {
            // Two small glitches in a row look like a swerve, and are taken for one.
            let pair = if size == 100.0 { [30, 40] } else { [30, 31] };
            for glitches in [&[30][..], &pair, &[30, 32, 34]] {
                let run =
                    along_a_line(method, |step| if glitches.contains(&step) { size } else { 0.0 });
                for (step, &(verdict, error)) in (1..).zip(&run).skip(20) {
                    assert_eq!(
                        verdict == GateResult::Outlier,
                        glitches.contains(&step),
                        "{method:?} {step}"
                    );
                    assert!(error.abs() < 25.0, "{method:?} {size} {step}: {error}");
                }
            }
        }
    }
}

#[test]
fn a_bad_start_and_a_lasting_jump_are_overcome() {
    let faults: [fn(u32) -> bool; 4] =
        [|step| step == 0, |step| step == 1, |step| step == 2, |step| step >= 3];
    for method in METHODS {
        for fault in faults {
            let run = along_a_line(method, |step| if fault(step) { 5000.0 } else { 0.0 });
            assert!(run[8..].iter().all(|(_, error)| error.abs() < 40.0), "{method:?} {run:?}");
        }
    }
}

#[test]
fn sigma_is_the_real_error_at_uneven_periods() {
    for method in METHODS {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
        // The adaptive filter is told a tenth of the truth.
        let told = if method == FilterMethod::Adaptive { 0.1 } else { 1.0 };
        let settings = FilterSettings::new(method, 3.0 * told, 0.5 * told).unwrap();
        let mut filter = Filter::new(settings, 0.0, [0.0]).unwrap();
        let (mut position, mut velocity, mut squares) = (0.0, 0.0, Vec::new());
        for tick in 1..400_000 {
            let time = f64::from(tick) * 0.1;
            position += velocity * 0.1;
            velocity += 0.5 * 0.1_f64.sqrt() * random.sample::<f64, _>(StandardNormal);
            if tick % 10 == 0 && random.random_bool(0.7) {
                let expected = filter.predict(time);
                squares.push(((expected.position[0] - position) / expected.sigma[0]).powi(2));
                filter
                    .update(time, [position + 3.0 * random.sample::<f64, _>(StandardNormal)])
                    .unwrap();
            }
        }
        let ratio = (squares[100..].iter().sum::<f64>() / squares.len() as f64).sqrt();
        assert!((ratio - 1.0).abs() < if told < 1.0 { 0.3 } else { 0.03 }, "{method:?} {ratio}");
    }
}

#[test]
fn smoothing_follows_its_closed_form() {
    let settings = FilterSettings::new(FilterMethod::Smoothing { alpha: 0.25 }, 1.0, 1.0).unwrap();
    let mut filter = Filter::new(settings, 0.0, [0.0]).unwrap();
    for step in 1..20 {
        filter.update(f64::from(step), [1.0]).unwrap();
        assert!((filter.predict(99.0).position[0] - (1.0 - 0.75_f64.powi(step))).abs() < 1e-12);
    }
}

#[test]
fn the_adaptive_filter_predicts_round_a_circle() {
    let at = |time: f64| [100.0 * (time / 4.0).cos(), 100.0 * (time / 4.0).sin()];
    let miss = |method| {
        let mut filter =
            Filter::new(FilterSettings::new(method, 1.0, 4.0).unwrap(), 0.0, at(0.0)).unwrap();
        (1..=60).for_each(|step| drop(filter.update(f64::from(step), at(f64::from(step)))));
        let ([x, y], [true_x, true_y]) = (filter.predict(70.0).position, at(70.0));
        (x - true_x).hypot(y - true_y)
    };
    assert!(miss(FilterMethod::Adaptive) < 0.25 * miss(FilterMethod::Kalman));
}

#[test]
fn bad_measurements_are_refused_and_change_nothing() {
    let settings = FilterSettings::new(FilterMethod::Kalman, 0.0, 1.0).unwrap();
    let mut filter = Filter::new(settings, 5.0, [1.0, 2.0]).unwrap();
    let before = filter.predict(9.0);
    assert_eq!(filter.update(5.0, [0.0; 2]), Err(FilterError::OutOfOrder { time: 5.0, last: 5.0 }));
    assert_eq!(filter.update(6.0, [f64::NAN, 0.0]), Err(FilterError::NotFinite));
    assert_eq!(filter.predict(9.0), before);
    assert!(FilterSettings::new(FilterMethod::Kalman, -1.0, 1.0).is_err());
    assert!(FilterSettings::new(FilterMethod::Smoothing { alpha: f64::NAN }, 1.0, 1.0).is_err());
}

#[test]
fn the_adaptive_filter_stays_near_an_object_that_dithers() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(9);
    for run in 0..200 {
        let settings = FilterSettings::new(FilterMethod::Adaptive, 10.0, 4.0).unwrap();
        let mut filter = Filter::new(settings, 0.0, [0.0; 2]).unwrap();
        let (mut time, mut at) = (0.0, [0.0; 2]);
        for _ in 0..300 {
            let period =
                if run % 2 == 0 { 0.4 } else { 10_f64.powf(random.random_range(-2.0..1.0)) };
            time += period;
            if random.random_bool(0.7) {
                at = [0; 2].map(|_| random.random_range(-1.0..1.0));
            }
            filter.update(time, at).unwrap();
            let [x, y] = filter.predict(time + period).position;
            assert!(x.hypot(y) < 100.0, "run {run} at {time}: {x} {y}");
        }
    }
}

#[test]
fn the_adaptive_filter_stays_near_an_object_on_any_circle() {
    for turn_rate in (1..60).map(|step| f64::from(step) * 0.05) {
        let at = |time: f64| [(turn_rate * time).cos(), (turn_rate * time).sin()];
        let settings = FilterSettings::new(FilterMethod::Adaptive, 0.1, 1.0).unwrap();
        let mut filter = Filter::new(settings, 0.0, at(0.0)).unwrap();
        for time in (1..2000).map(f64::from) {
            filter.update(time, at(time)).unwrap();
            let [x, y] = filter.predict(time + 1.0).position;
            assert!(x.hypot(y) < 5.0, "{turn_rate} at {time}: {x} {y}");
        }
    }
}
