//! The methods side by side on the same unseen scenes of the unit square.

mod pictures;
mod report;

use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;
use wideberth_core::Point;
use wideberth_draw::ConfidenceInterval;

pub use self::report::{LEAD_HEADER, PUBLISHED, lead};
use crate::flight::{SimulationError, within};
use crate::square::{Ending, Environment, Expert, STEP_S, SafetyLayer, SceneOptions};
use crate::{Action, Controller, Policy, PotentialField};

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
    /// The settings that `potential-field` was tuned to, on training scenes of the same kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuned: Option<PotentialField>,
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
    /// Their kind.
    pub scenes: SceneOptions,
    /// The results, in the order of the controllers.
    pub methods: Vec<MovingScore>,
}

#[derive(Clone, Debug)]
struct SceneResult {
    ending: Ending,
    steps: u32,
    overrides: u32,
    planning_s: f64,
    /// Kept only for the scenes that the report may show.
    path: Vec<Point>,
}

impl MovingScore {
    fn new(name: String, flights: Vec<SceneResult>) -> Self {
        let ended = |ending| flights.iter().filter(move |flight| flight.ending == ending);
        let [success, collisions, timeouts] = [Ending::Arrived, Ending::Collided, Ending::TimedOut]
            .map(|ending| ConfidenceInterval::wilson(ended(ending).count(), flights.len()));
        let arrival_s = ended(Ending::Arrived).map(|it| f64::from(it.steps) * STEP_S);
        let planning_us = flights.iter().map(|it| 1e6 * it.planning_s / f64::from(it.steps));
        Self {
            name,
            success_rate: success.value,
            collision_rate: collisions.value,
            timeout_rate: timeouts.value,
            success,
            collisions,
            timeouts,
            arrival_s: ConfidenceInterval::mean(arrival_s),
            planning_us: ConfidenceInterval::mean(planning_us),
            override_rate: None,
            tuned: None,
            flights,
        }
    }

    /// This success rate less that of `other`, by a paired t test over the scenes.
    pub fn lead_over(&self, other: &Self) -> Option<ConfidenceInterval> {
        let arrived = |flight: &SceneResult| f64::from(flight.ending == Ending::Arrived);
        let pairs = self.flights.iter().zip(&other.flights);
        ConfidenceInterval::mean(pairs.map(|(own, other)| arrived(own) - arrived(other)))
    }
}

impl MovingComparison {
    /// A comparison with no rows yet, on the first `trials` evaluation scenes of `seed`.
    ///
    /// ```
    /// # use wideberth_sim::{Controller, compare::MovingComparison, square::SceneOptions};
    /// let mut comparison = MovingComparison::new(SceneOptions::STANDARD, 10, 0).unwrap();
    /// assert!(comparison.add(&Controller::Straight, || ()).success_rate < 0.5);
    /// assert_eq!(comparison.add(&Controller::SpaceTime, || ()).success_rate, 1.0);
    /// ```
    pub fn new(scenes: SceneOptions, trials: u64, seed: u64) -> Result<Self, SimulationError> {
        within("number of trials", trials as f64, 1.0, MOST_TRIALS)?;
        Ok(Self { trials, seed, scenes: scenes.checked()?, methods: Vec::new() })
    }

    /// Adds the row of `controller`, flown on all cores. `on_flight` is called after each flight.
    pub fn add(&mut self, controller: &Controller, on_flight: impl Fn() + Sync) -> &MovingScore {
        let is_field = matches!(controller, Controller::PotentialField);
        let tuned = is_field.then(|| PotentialField::tuned(self.scenes));
        let fly = |trial| self.fly_controller(controller, tuned.unwrap_or_default(), trial);
        let flights = (0..self.trials).into_par_iter().map(fly).inspect(|_| on_flight()).collect();
        let mut score = MovingScore::new(controller.method().to_string(), flights);
        if let Controller::Learned { guarded: true, .. } = controller {
            let total = |count: fn(&SceneResult) -> u32| {
                f64::from(score.flights.iter().map(count).sum::<u32>())
            };
            score.override_rate = Some(total(|it| it.overrides) / total(|it| it.steps));
            score.name += "+safety";
        }
        self.methods.push_mut(MovingScore { tuned, ..score })
    }

    /// Adds a row for a policy of your own, which flies the scenes one after another.
    pub fn add_policy(&mut self, name: &str, policy: &mut dyn Policy) -> &MovingScore {
        let flights = (0..self.trials).map(|trial| {
            policy.reset();
            self.fly(trial, |state| policy.act(&state.observe()))
        });
        let score = MovingScore::new(name.into(), flights.collect());
        self.methods.push_mut(score)
    }

    fn fly_controller(
        &self,
        controller: &Controller,
        mut field: PotentialField,
        trial: u64,
    ) -> SceneResult {
        let by_expert = |mut expert: Expert| self.fly(trial, |state| expert.act(state));
        match controller {
            Controller::Straight => self.fly(trial, |_| Action::STRAIGHT),
            Controller::PotentialField => self.fly(trial, |state| field.act(&state.observe())),
            Controller::RrtReplan => by_expert(Expert::rrt(self.seed ^ trial)),
            Controller::SpaceTime => by_expert(Expert::space_time()),
            Controller::Learned { make, guarded, .. } => {
                let (mut policy, mut layer) = (make(), guarded.then(SafetyLayer::default));
                let mut overrides = 0;
                let flight = self.fly(trial, |state| {
                    let action = policy.act(&state.observe());
                    let safer = layer.as_mut().and_then(|layer| layer.overrule(state, action));
                    overrides += u32::from(safer.is_some());
                    safer.unwrap_or(action)
                });
                SceneResult { overrides, ..flight }
            }
        }
    }

    fn fly(&self, trial: u64, mut choose: impl FnMut(&Environment) -> Action) -> SceneResult {
        let mut environment = Environment::new(self.scenes.evaluation(self.seed, trial));
        let (mut planning_s, mut path) = (0.0, Vec::new());
        let ending = environment.fly(|state| {
            path.push(state.position());
            let began = Instant::now();
            let action = choose(state);
            planning_s += began.elapsed().as_secs_f64();
            action
        });
        path.push(environment.position());
        let path = if trial < pictures::KEPT_SCENES { path } else { Vec::new() };
        SceneResult { ending, steps: environment.steps(), overrides: 0, planning_s, path }
    }
}
