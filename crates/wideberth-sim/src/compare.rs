//! The methods side by side on the same unseen scenes of the unit square.

mod report;

use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;
use wideberth_core::Point;
use wideberth_draw::ConfidenceInterval;

use crate::flight::{SimulationError, within};
use crate::square::{CircleScene, Ending, Environment, Expert, STEP_S, SafetyLayer};
use crate::{Action, Controller};

const MOST_TRIALS: f64 = 1e5;

/// One method's results. Rates run from 0 to 1, and intervals are 95% ones.
#[derive(Clone, Debug, Serialize)]
pub struct MovingScore {
    /// The method. With the safety layer, its name ends in `+safety`.
    pub name: String,
    /// The share of flights that arrived.
    pub success_rate: f64,
    /// The share that hit a circle.
    pub collision_rate: f64,
    /// The share that ran out of time.
    pub timeout_rate: f64,
    /// The success rate with its interval.
    pub success: ConfidenceInterval,
    /// The collision rate with its interval.
    pub collisions: ConfidenceInterval,
    /// The time-out rate with its interval.
    pub timeouts: ConfidenceInterval,
    /// The mean time of the flights that arrived.
    pub arrival_s: Option<ConfidenceInterval>,
    /// The mean time taken to choose a move, sensing included.
    pub planning_us: Option<ConfidenceInterval>,
    /// The share of moves that the safety layer replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub override_rate: Option<f64>,
    #[serde(skip)]
    flights: Vec<SceneResult>,
}

/// All the methods' results.
#[derive(Clone, Debug, Serialize)]
pub struct MovingComparison {
    /// How many scenes each method flew.
    pub trials: u64,
    /// The seed of the scenes.
    pub seed: u64,
    /// The results, in the order of the controllers.
    pub methods: Vec<MovingScore>,
}

#[derive(Clone, Debug)]
struct SceneResult {
    ending: Ending,
    steps: u32,
    overrides: u32,
    planning_s: f64,
    /// Kept only for the scenes that the report shows.
    path: Vec<Point>,
}

impl SceneResult {
    fn new(trial: u64, seed: u64, mut choose: impl FnMut(&Environment) -> Action) -> Self {
        let mut environment = Environment::new(CircleScene::evaluation(seed, trial));
        let (mut planning_s, mut path) = (0.0, Vec::new());
        let ending = environment.fly(|state| {
            path.push(state.position());
            let began = Instant::now();
            let action = choose(state);
            planning_s += began.elapsed().as_secs_f64();
            action
        });
        path.push(environment.position());
        let path = if trial < report::SHOWN_SCENES { path } else { Vec::new() };
        Self { ending, steps: environment.steps(), overrides: 0, planning_s, path }
    }
}

fn fly(controller: &Controller, trial: u64, seed: u64) -> SceneResult {
    let by_expert = |mut expert: Expert| SceneResult::new(trial, seed, |state| expert.act(state));
    match controller {
        Controller::Straight => SceneResult::new(trial, seed, |_| Action::STRAIGHT),
        Controller::RrtReplan => by_expert(Expert::rrt(seed ^ trial)),
        Controller::SpaceTime => by_expert(Expert::space_time()),
        Controller::Learned { make, guarded, .. } => {
            let (mut policy, mut layer) = (make(), guarded.then(SafetyLayer::default));
            let mut overrides = 0;
            let flight = SceneResult::new(trial, seed, |state| {
                let action = policy.act(&state.observe());
                let safer = layer.as_mut().and_then(|layer| layer.overrule(state, action));
                overrides += u32::from(safer.is_some());
                safer.unwrap_or(action)
            });
            SceneResult { overrides, ..flight }
        }
    }
}

fn score(controller: &Controller, flights: Vec<SceneResult>) -> MovingScore {
    let is_guarded = matches!(controller, Controller::Learned { guarded: true, .. });
    let ended = |ending| flights.iter().filter(move |flight| flight.ending == ending);
    let [success, collisions, timeouts] = [Ending::Arrived, Ending::Collided, Ending::TimedOut]
        .map(|ending| ConfidenceInterval::wilson(ended(ending).count(), flights.len()));
    let total = |count: fn(&SceneResult) -> u32| f64::from(flights.iter().map(count).sum::<u32>());
    let arrival_s = ended(Ending::Arrived).map(|it| f64::from(it.steps) * STEP_S);
    let planning_us = flights.iter().map(|it| 1e6 * it.planning_s / f64::from(it.steps));
    MovingScore {
        name: controller.method().to_string() + if is_guarded { "+safety" } else { "" },
        success_rate: success.value,
        collision_rate: collisions.value,
        timeout_rate: timeouts.value,
        success,
        collisions,
        timeouts,
        arrival_s: ConfidenceInterval::mean(arrival_s),
        planning_us: ConfidenceInterval::mean(planning_us),
        override_rate: is_guarded.then(|| total(|it| it.overrides) / total(|it| it.steps)),
        flights,
    }
}

/// Flies every controller through the first `trials` evaluation scenes of `seed`, on all cores.
/// `on_flight` is called after each flight.
///
/// ```
/// # use wideberth_sim::{Controller, compare::compare};
/// let scores = compare(&[Controller::Straight, Controller::SpaceTime], 10, 0, || ()).unwrap();
/// assert!(scores.methods[0].success_rate < 0.5 && scores.methods[1].success_rate == 1.0);
/// ```
pub fn compare(
    controllers: &[Controller],
    trials: u64,
    seed: u64,
    on_flight: impl Fn() + Sync,
) -> Result<MovingComparison, SimulationError> {
    within("number of trials", trials as f64, 1.0, MOST_TRIALS)?;
    let methods = controllers.iter().map(|controller| {
        let flights = (0..trials).into_par_iter().map(|trial| fly(controller, trial, seed));
        score(controller, flights.inspect(|_| on_flight()).collect())
    });
    Ok(MovingComparison { trials, seed, methods: methods.collect() })
}
