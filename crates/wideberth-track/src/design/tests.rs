//! Each formula against a seeded simulation of the filter itself.

use rand::SeedableRng;
use rand_distr::{Distribution, Normal};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::{Filter, FilterSettings};

const PERIOD: f64 = 0.5;
const PAIRS: [(f64, f64); 4] = [(0.2, 0.02), (0.5, 0.3), (0.9, 0.7), (1.3, 0.9)];

/// Once settled: the errors of position, velocity and prediction, and the innovation.
fn simulate(gains: Gains, noise: f64, acceleration: f64, steps: u32) -> Vec<[f64; 4]> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let settings = FilterSettings::new(gains.method(), noise, 1.0).unwrap().without_gate();
    let mut filter = Filter::new(settings, 0.0, [0.0]).unwrap();
    let errors = (1..steps + 500).map(|step| {
        let time = f64::from(step) * PERIOD;
        let truth = 3.0 * time + acceleration * time * time / 2.0;
        let measured = Normal::new(truth, noise).unwrap().sample(&mut random);
        let [predicted] = filter.predict(time).position;
        filter.update(time, [measured]).unwrap();
        let now = filter.predict(time);
        let speed_error = 3.0 + acceleration * time - now.velocity[0];
        [truth - now.position[0], speed_error, truth - predicted, measured - predicted]
    });
    errors.skip(500).collect()
}

#[test]
fn variances_and_the_gate_match_simulation() {
    let conditions = Conditions { noise: 2.0, period: PERIOD, acceleration: 0.0, sigmas: 2.0 };
    for (alpha, beta) in PAIRS {
        let design = conditions.assess(Gains::new(alpha, beta).unwrap(), None).unwrap();
        let errors = simulate(design.gains, 2.0, 0.0, 300_000);
        let Design { position_variance, velocity_variance, prediction_variance, .. } = design;
        let gate = design.gate_sigma.powi(2) / 4.0;
        for (index, formula) in
            [position_variance, velocity_variance, prediction_variance, gate].iter().enumerate()
        {
            let seen = errors.iter().map(|it| it[index].powi(2)).sum::<f64>() / errors.len() as f64;
            assert!((seen / 4.0 / formula - 1.0).abs() < 0.02, "{alpha} {index}: {seen} {formula}");
        }
    }
}

#[test]
fn lag_matches_simulation() {
    for (alpha, beta) in PAIRS {
        let gains = Gains::new(alpha, beta).unwrap();
        let lag = simulate(gains, 0.0, 4.0, 10)[0][2];
        assert!((lag - gains.lag(4.0, PERIOD)).abs() < 1e-6);
    }
}

#[test]
fn errors_die_out_exactly_where_the_gains_are_accepted() {
    for (a, b) in (-2..22).flat_map(|a| (-2..42).map(move |b| (a, b))) {
        let (alpha, beta) = (f64::from(a) / 10.0 + 0.03, f64::from(b) / 10.0 + 0.02);
        let (mut position, mut velocity) = (1.0, 1.0);
        for _ in 0..3000 {
            let predicted: f64 = position + velocity;
            (position, velocity) = (predicted - alpha * predicted, velocity - beta * predicted);
        }
        assert_eq!(position.abs() < 1e-3, Gains::new(alpha, beta).is_ok(), "{alpha} {beta}");
    }
}

#[test]
fn the_recommended_beta_has_the_least_transient_error_for_its_noise() {
    // The summed squared prediction error after a unit step in velocity.
    let transient = |Gains { alpha, beta }: Gains| {
        let (mut position, mut velocity, mut sum) = (0.0, 1.0, 0.0);
        for _ in 0..2000 {
            let error: f64 = position + velocity;
            (position, velocity, sum) =
                (error - alpha * error, velocity - beta * error, sum + error * error);
        }
        sum
    };
    for alpha in [0.2, 0.5, 0.8] {
        let best = Gains::recommended(alpha);
        let noise = best.prediction_variance();
        assert!(
            (noise - alpha * (6.0 - alpha) / (8.0 - 8.0 * alpha + alpha * alpha)).abs() < 1e-12
        );
        let paper = (6.0 * alpha - 5.0 * alpha * alpha) / (8.0 - 8.0 * alpha + alpha * alpha);
        assert!((best.position_variance() - paper).abs() < 1e-12);
        for alpha in [alpha * 0.95, alpha * 1.05] {
            let beta =
                alpha * (noise * (4.0 - 2.0 * alpha) - 2.0 * alpha) / (alpha + 2.0 + noise * alpha);
            assert!((Gains { alpha, beta }.prediction_variance() - noise).abs() < 1e-12);
            assert!(transient(best) < transient(Gains { alpha, beta }));
        }
    }
}

#[test]
fn at_the_limit_the_object_leaves_the_window_as_often_as_c_sigmas_say() {
    for (sigmas, tail) in [(2.0, 0.02275), (3.0, 0.00135)] {
        let calm = Conditions { noise: 2.0, period: PERIOD, acceleration: 0.0, sigmas };
        let gains = Gains::recommended(0.6);
        let limit = calm.assess(gains, Some(30.0)).unwrap().window.largest_acceleration.unwrap();
        let errors = simulate(gains, 2.0, limit, 300_000);
        let outside = errors.iter().filter(|it| it[2].abs() > 15.0).count() as f64;
        assert!((outside / errors.len() as f64 / tail - 1.0).abs() < 0.2, "{outside}");
        for (factor, stays) in [(0.99, true), (1.01, false)] {
            let near = Conditions { acceleration: limit * factor, ..calm };
            assert_eq!(near.assess(gains, Some(30.0)).unwrap().window.stays_in_window, Some(stays));
        }
    }
}

#[test]
fn at_the_papers_limit_the_object_leaves_more_often_and_as_often_as_stated() {
    for (alpha, sigmas) in [(0.3, 2.0), (0.6, 3.0), (0.9, 2.0)] {
        let calm = Conditions { noise: 2.0, period: PERIOD, acceleration: 0.0, sigmas };
        let design = calm.assess(Gains::recommended(alpha), Some(40.0)).unwrap();
        let variance = (6.0 * alpha - 5.0 * alpha * alpha) / (8.0 - 8.0 * alpha + alpha * alpha);
        let published = alpha * alpha / (2.0 - alpha) * (10.0 - sigmas * f64::sqrt(variance));
        let limit = design.paper.largest_acceleration.unwrap();
        assert!((limit * PERIOD * PERIOD / 2.0 - published).abs() < 1e-12);

        let errors = simulate(design.gains, 2.0, limit, 300_000);
        let outside = errors.iter().filter(|it| it[2].abs() > 20.0).count() as f64 / 300_000.0;
        assert!((outside / design.paper.chance_outside - 1.0).abs() < 0.1, "{alpha}: {outside}");
        assert!(outside > 1.4 * design.window.chance_outside);
    }
}
