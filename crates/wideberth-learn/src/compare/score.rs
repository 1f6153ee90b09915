//! From the flights of the trials to one row of the table.

use serde::Serialize;
use wideberth_draw::ConfidenceInterval;

use crate::grid::{GridPath, GridWorld};
use crate::{Effort, GridMethod, MethodSettings};

/// How one method did. Means of routes are over the test flights that arrived, and those of
/// convergence over the trials whose greedy route did.
#[derive(Clone, Debug, Serialize)]
pub struct GridScore {
    /// The method's name.
    pub name: &'static str,
    /// The share of test flights that arrived.
    pub success_rate: f64,
    /// That share with its interval.
    pub success: ConfidenceInterval,
    /// The share of test flights that cost no more than the optimum.
    pub shortest_rate: f64,
    /// The mean steps of a flight.
    pub mean_steps: Option<f64>,
    /// That mean with its interval.
    pub steps: Option<ConfidenceInterval>,
    /// The mean steps of the optimum, over all trials.
    pub optimal_steps: f64,
    /// The mean of a flight's cost divided by the optimum's.
    pub cost_ratio: Option<f64>,
    /// The mean time to learn one map, in seconds. A network learns nothing in a trial.
    pub train_s: f64,
    /// The mean episodes flown.
    pub episodes: f64,
    /// The mean moves made while learning.
    pub total_steps: f64,
    /// The mean episodes until the route last changed its length, or was known to be the best.
    pub episodes_to_converge: Option<f64>,
    /// The mean moves made until then.
    pub steps_to_converge: Option<f64>,
    /// The settings, as they were on the first map.
    pub settings: MethodSettings,
}

/// One method on one map.
#[derive(Default)]
pub(super) struct Attempt {
    least_cost: f64,
    flights: usize,
    arrivals: Vec<Arrival>,
    pub effort: Effort,
    pub converged_at: Option<Effort>,
    pub train_s: f64,
}

struct Arrival {
    steps: f64,
    cost_ratio: f64,
}

impl Attempt {
    pub fn new(least_cost: f64) -> Self {
        Self { least_cost, ..Self::default() }
    }

    pub fn record(&mut self, grid: &GridWorld, path: &GridPath) {
        self.flights += 1;
        if path.arrived {
            let cost_ratio = grid.cost(path) / self.least_cost;
            self.arrivals.push(Arrival { steps: path.steps() as f64, cost_ratio });
        }
    }
}

pub(super) struct Trial {
    pub optimal_steps: usize,
    pub has_detour: bool,
    pub attempts: Vec<Attempt>,
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    ConfidenceInterval::mean(values).map(|interval| interval.value)
}

impl GridScore {
    pub(super) fn new(
        method: GridMethod,
        settings: MethodSettings,
        column: usize,
        trials: &[Trial],
    ) -> Self {
        let attempts: Vec<&Attempt> = trials.iter().map(|trial| &trial.attempts[column]).collect();
        let overall =
            |of: fn(&Attempt) -> f64| mean(attempts.iter().map(|it| of(it))).unwrap_or(0.0);
        let convergences = || attempts.iter().filter_map(|attempt| attempt.converged_at);
        let success = success(&attempts);
        let steps = over_arrivals(&attempts, |arrival| arrival.steps);
        Self {
            name: method.into(),
            success_rate: success.value,
            success,
            shortest_rate: overall(|attempt| {
                let shortest = attempt.arrivals.iter().filter(|it| it.cost_ratio <= 1.0);
                shortest.count() as f64 / attempt.flights as f64
            }),
            mean_steps: steps.map(|steps| steps.value),
            steps,
            optimal_steps: mean(trials.iter().map(|it| it.optimal_steps as f64)).unwrap_or(0.0),
            cost_ratio: over_arrivals(&attempts, |it| it.cost_ratio).map(|ratio| ratio.value),
            train_s: overall(|attempt| attempt.train_s),
            episodes: overall(|attempt| attempt.effort.episodes as f64),
            total_steps: overall(|attempt| attempt.effort.steps as f64),
            episodes_to_converge: mean(convergences().map(|effort| effort.episodes as f64)),
            steps_to_converge: mean(convergences().map(|effort| effort.steps as f64)),
            settings,
        }
    }
}

/// Wilson's interval over the flights. Those of one trial share a map and a table, so where trials
/// have several, it is widened to Student's over the trials.
fn success(attempts: &[&Attempt]) -> ConfidenceInterval {
    let arrivals = attempts.iter().map(|attempt| attempt.arrivals.len()).sum();
    let flights = attempts.iter().map(|attempt| attempt.flights).sum();
    let pooled = ConfidenceInterval::wilson(arrivals, flights);
    let rates = attempts.iter().map(|it| it.arrivals.len() as f64 / it.flights as f64);
    match ConfidenceInterval::mean(rates) {
        Some(by_trial) if flights > attempts.len() => ConfidenceInterval {
            low: pooled.low.min(by_trial.low).max(0.0),
            high: pooled.high.max(by_trial.high).min(1.0),
            ..pooled
        },
        _ => pooled,
    }
}

/// The mean over the flights of a single trial, or over the means of several trials.
fn over_arrivals(attempts: &[&Attempt], of: fn(&Arrival) -> f64) -> Option<ConfidenceInterval> {
    match attempts {
        [only] => ConfidenceInterval::mean(only.arrivals.iter().map(of)),
        _ => ConfidenceInterval::mean(
            attempts.iter().filter_map(|it| mean(it.arrivals.iter().map(of))),
        ),
    }
}
