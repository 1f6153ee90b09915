//! The methods side by side on the same unseen scenes of the unit square.

mod report;

use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;
use wideberth_core::Point;
use wideberth_draw::Interval;

use crate::square::{Ending, Environment, Expert, STEP_S, SafetyLayer, Scene};
use crate::{Action, Policy};

/// The most trials of one comparison.
pub const MOST_TRIALS: u64 = 100_000;

/// A number of trials that cannot be run.
#[derive(Debug, thiserror::Error)]
#[error("the number of trials must lie between 1 and {MOST_TRIALS}, not {0}")]
pub struct TrialsError(u64);

/// Makes a fresh copy of a policy for each flight.
pub type PolicyMaker = std::sync::Arc<dyn Fn() -> Box<dyn Policy> + Send + Sync>;

/// A method to be scored.
#[derive(Clone)]
pub enum Entrant {
    /// Full speed at the goal.
    Straight,
    /// Random trees that rebuild broken sections.
    RrtReplan,
    /// The safe-interval planner.
    SpaceTime,
    /// A learned policy.
    Policy {
        /// What to call it.
        name: String,
        /// Its source.
        make: PolicyMaker,
        /// Whether the safety layer overrides its unsafe moves.
        guarded: bool,
    },
}

/// One method's results. Rates run from 0 to 1, and intervals are 95% ones.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// The method. With the safety layer, its name ends in `+safety`.
    pub name: String,
    /// The share of flights that arrived.
    pub success_rate: f64,
    /// The share that hit a circle.
    pub collision_rate: f64,
    /// The share that ran out of time.
    pub timeout_rate: f64,
    /// The success rate with its interval.
    pub success: Interval,
    /// The collision rate with its interval.
    pub collisions: Interval,
    /// The time-out rate with its interval.
    pub timeouts: Interval,
    /// The mean time of the flights that arrived.
    pub arrival_s: Option<Interval>,
    /// The mean time taken to choose a move, sensing included.
    pub planning_us: Option<Interval>,
    /// The share of moves that the safety layer replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub override_rate: Option<f64>,
    #[serde(skip)]
    flights: Vec<Flight>,
}

/// All the methods' results.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// How many scenes each method flew.
    pub trials: u64,
    /// The seed of the scenes.
    pub seed: u64,
    /// The results, in the order entered.
    pub methods: Vec<Score>,
}

#[derive(Clone, Debug)]
struct Flight {
    ending: Ending,
    steps: u32,
    overrides: u32,
    planning_s: f64,
    /// Kept only for the scenes that the report shows.
    path: Vec<Point>,
}

impl Entrant {
    /// The name of its row.
    pub fn name(&self) -> String {
        match self {
            Self::Straight => "straight".to_owned(),
            Self::RrtReplan => "rrt-replan".to_owned(),
            Self::SpaceTime => "space-time".to_owned(),
            Self::Policy { name, guarded: false, .. } => name.clone(),
            Self::Policy { name, guarded: true, .. } => format!("{name}+safety"),
        }
    }

    fn fly(&self, seed: u64, trial: u64) -> Flight {
        let mut overrides = 0;
        let mut pilot: Box<dyn FnMut(&Environment) -> Action> = match self {
            Self::Straight => Box::new(|_| Action::STRAIGHT),
            Self::RrtReplan | Self::SpaceTime => {
                let mut expert = if matches!(self, Self::SpaceTime) {
                    Expert::space_time()
                } else {
                    Expert::rrt(seed ^ trial)
                };
                Box::new(move |state| expert.act(state))
            }
            Self::Policy { make, guarded, .. } => {
                let (mut policy, mut layer) = (make(), guarded.then(SafetyLayer::default));
                policy.reset();
                let overrides = &mut overrides;
                Box::new(move |state| {
                    let action = policy.act(&state.observe());
                    let safer = layer.as_mut().and_then(|layer| layer.overrule(state, action));
                    *overrides += u32::from(safer.is_some());
                    safer.unwrap_or(action)
                })
            }
        };
        let mut environment = Environment::new(Scene::evaluation(seed, trial));
        let (mut planning_s, mut path) = (0.0, Vec::new());
        let ending = environment.fly(|state| {
            path.push(state.position());
            let began = Instant::now();
            let action = pilot(state);
            planning_s += began.elapsed().as_secs_f64();
            action
        });
        drop(pilot);
        path.push(environment.position());
        let path = if trial < report::SHOWN_SCENES { path } else { Vec::new() };
        Flight { ending, steps: environment.steps(), overrides, planning_s, path }
    }

    fn score(&self, flights: Vec<Flight>) -> Score {
        let ended = |ending| flights.iter().filter(move |flight| flight.ending == ending);
        let [success, collisions, timeouts] = [Ending::Arrived, Ending::Collided, Ending::TimedOut]
            .map(|ending| Interval::wilson(ended(ending).count(), flights.len()));
        let total =
            |count: fn(&Flight) -> u32| flights.iter().map(|f| f64::from(count(f))).sum::<f64>();
        Score {
            name: self.name(),
            success_rate: success.value,
            collision_rate: collisions.value,
            timeout_rate: timeouts.value,
            success,
            collisions,
            timeouts,
            arrival_s: Interval::mean(ended(Ending::Arrived).map(|f| f64::from(f.steps) * STEP_S)),
            planning_us: Interval::mean(
                flights.iter().map(|f| 1e6 * f.planning_s / f64::from(f.steps)),
            ),
            override_rate: matches!(self, Self::Policy { guarded: true, .. })
                .then(|| total(|f| f.overrides) / total(|f| f.steps)),
            flights,
        }
    }
}

/// Flies every entrant through the first `trials` evaluation scenes of `seed`, on all cores.
/// `on_flight` is called after each flight.
pub fn compare(
    entrants: &[Entrant],
    trials: u64,
    seed: u64,
    on_flight: impl Fn() + Sync,
) -> Result<Comparison, TrialsError> {
    if !(1..=MOST_TRIALS).contains(&trials) {
        return Err(TrialsError(trials));
    }
    let score = |entrant: &Entrant| {
        let flights = (0..trials).into_par_iter().map(|trial| entrant.fly(seed, trial));
        entrant.score(flights.inspect(|_| on_flight()).collect())
    };
    Ok(Comparison { trials, seed, methods: entrants.iter().map(score).collect() })
}
