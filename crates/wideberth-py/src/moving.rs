//! The unit square with moving obstacles.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use wideberth_sim::square::{CircleScene, Ending, Environment, Expert, StepResult};
use wideberth_sim::{Action, Observation, RAYS};

use crate::arrays::{Matrix, Vector, matrix, rows, vector};
use crate::error::{Error, Result, detached, guarded};

/// What each sees, the rewards, and which episodes terminated, were truncated, and arrived.
type Steps<'py> =
    (Matrix<'py, f32>, Vector<'py, f64>, Vector<'py, bool>, Vector<'py, bool>, Vector<'py, bool>);

/// The drone, the goal, and each circle's position, velocity and radius.
type Snapshot<'py> = ([f64; 2], [f64; 2], Matrix<'py, f64>);

/// A drone that flies the scenes of one seed in turn.
struct SceneRunner {
    scenes: fn(u64, u64) -> CircleScene,
    seed: u64,
    index: u64,
    environment: Environment,
    expert: Option<Expert>,
}

impl SceneRunner {
    fn new(scenes: fn(u64, u64) -> CircleScene, seed: u64, index: u64) -> Self {
        let environment = Environment::new(scenes(seed, index));
        Self { scenes, seed, index, environment, expert: None }
    }

    fn start_next(&mut self) -> Observation {
        *self = Self::new(self.scenes, self.seed, self.index + 1);
        self.environment.observe()
    }

    /// Gymnasium's next-step autoreset: after an ending, the action is ignored and nothing is paid.
    fn step(&mut self, [forward, left]: [f32; 2]) -> StepResult {
        if self.environment.ending().is_none() {
            return self.environment.step(Action { forward, left });
        }
        StepResult {
            observation: self.start_next(),
            reward: 0.0,
            terminated: false,
            truncated: false,
        }
    }
}

/// Drones stepped together, each in a square of its own.
#[pyclass(module = "wideberth._native")]
pub struct Drones(Vec<SceneRunner>);

#[pymethods]
impl Drones {
    /// A drone in the first scene of each seed.
    #[new]
    fn new(py: Python<'_>, seeds: Vec<u64>, evaluation: bool) -> Result<Self> {
        let scenes = if evaluation { CircleScene::evaluation } else { CircleScene::training };
        detached(py, || {
            Ok(Self(seeds.iter().map(|&seed| SceneRunner::new(scenes, seed, 0)).collect()))
        })
    }

    fn observe<'py>(&self, py: Python<'py>) -> Result<Matrix<'py, f32>> {
        let seen = self.0.iter().map(|drone| flat(&drone.environment.observe()));
        guarded(|| Ok(matrix(py, seen.collect())))
    }

    /// Moves every drone on to its next scene.
    fn start_next<'py>(&mut self, py: Python<'py>) -> Result<Matrix<'py, f32>> {
        let seen = self.0.iter_mut().map(|drone| flat(&drone.start_next()));
        guarded(|| Ok(matrix(py, seen.collect())))
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray2<f32>) -> Result<Steps<'py>> {
        let (actions, count) = (rows::<f32, 2>(&actions)?, self.0.len());
        if actions.len() != count {
            let given = actions.len();
            return Err(Error::bad_input(format_args!("{count} environments got {given} actions")));
        }
        if !actions.as_flattened().iter().all(|share| share.is_finite()) {
            return Err(Error::bad_input("actions must be finite numbers"));
        }
        guarded(|| {
            let flown = self.0.iter_mut().zip(actions).map(|(drone, action)| drone.step(action));
            let steps: Vec<StepResult> = flown.collect();
            let endings = self.0.iter().map(|drone| drone.environment.ending());
            Ok((
                matrix(py, steps.iter().map(|step| flat(&step.observation)).collect()),
                vector(py, steps.iter().map(|step| step.reward)),
                vector(py, steps.iter().map(|step| step.terminated)),
                vector(py, steps.iter().map(|step| step.truncated)),
                vector(py, endings.map(|ending| ending == Some(Ending::Arrived))),
            ))
        })
    }

    /// What the `space-time` planner would do in each drone's place.
    fn expert_actions<'py>(&mut self, py: Python<'py>) -> Result<Matrix<'py, f32>> {
        let act = |drone: &mut SceneRunner| {
            let action =
                drone.expert.get_or_insert_with(Expert::space_time).act(&drone.environment);
            [action.forward, action.left]
        };
        Ok(matrix(py, detached(py, || Ok(self.0.iter_mut().map(act).collect()))?))
    }

    fn snapshots<'py>(&self, py: Python<'py>) -> Vec<Snapshot<'py>> {
        let snapshot = |SceneRunner { environment, .. }: &SceneRunner| {
            let circles = environment.circles().iter();
            let circles =
                circles.map(|it| [it.at.x, it.at.y, it.velocity.x, it.velocity.y, it.radius]);
            let (at, goal) = (environment.position(), environment.goal());
            ([at.x, at.y], [goal.x, goal.y], matrix(py, circles.collect()))
        };
        self.0.iter().map(snapshot).collect()
    }
}

/// The scan, then the distance to the goal.
fn flat(observation: &Observation) -> [f32; RAYS + 1] {
    let mut numbers = [observation.goal_distance(); RAYS + 1];
    numbers[..RAYS].copy_from_slice(&observation.scan);
    numbers
}
