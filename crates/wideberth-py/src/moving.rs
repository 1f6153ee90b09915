//! The unit square with moving obstacles.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use wideberth_sim::square::{Ending, Environment, Expert, SceneFamily, SceneOptions, StepResult};
use wideberth_sim::{Action, Observation, RAYS};

use crate::arrays::{Matrix, Vector, matrix, rows, vector};
use crate::error::{Error, Result, detached, from_json, guarded, to_json};

/// The numbers of an observation: the scan, the distance to the goal, and the last move.
pub const OBSERVED: usize = RAYS + 3;

/// What each sees, the rewards, and which episodes terminated, were truncated, and arrived.
type Steps<'py> =
    (Matrix<'py, f32>, Vector<'py, f64>, Vector<'py, bool>, Vector<'py, bool>, Vector<'py, bool>);

/// The drone, the goal, and each circle's position, velocity and radius.
type Snapshot<'py> = ([f64; 2], [f64; 2], Matrix<'py, f64>);

/// How a drone came to be where it is. Flights are deterministic, so this is all that a pickle needs.
#[derive(Clone, Serialize, Deserialize)]
struct FlightLog {
    scenes: SceneOptions,
    evaluation: bool,
    seed: u64,
    index: u64,
    events: Vec<FlightEvent>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum FlightEvent {
    Move([f32; 2]),
    /// The expert remembers what it saw and planned, so asking it changes its later answers.
    AskExpert,
}

/// A drone that flies the scenes of one seed in turn.
struct SceneRunner {
    log: FlightLog,
    environment: Environment,
    expert: Expert,
}

impl SceneRunner {
    fn replay(mut log: FlightLog) -> Self {
        let stream = if log.evaluation { SceneOptions::evaluation } else { SceneOptions::training };
        let environment = Environment::new(stream(log.scenes, log.seed, log.index));
        let events = std::mem::take(&mut log.events);
        let mut runner = Self { log, environment, expert: Expert::space_time() };
        for event in events {
            match event {
                FlightEvent::Move(action) => _ = runner.step(action),
                FlightEvent::AskExpert => _ = runner.ask_expert(),
            }
        }
        runner
    }

    fn start_next(&mut self) -> Observation {
        let index = self.log.index.wrapping_add(1);
        *self = Self::replay(FlightLog { index, events: Vec::new(), ..self.log });
        self.environment.observe()
    }

    fn ask_expert(&mut self) -> [f32; 2] {
        self.log.events.push(FlightEvent::AskExpert);
        let Action { forward, left } = self.expert.act(&self.environment);
        [forward, left]
    }

    /// Gymnasium's next-step autoreset: after an ending, the action is ignored and nothing is paid.
    fn step(&mut self, [forward, left]: [f32; 2]) -> StepResult {
        if self.environment.ending().is_none() {
            self.log.events.push(FlightEvent::Move([forward, left]));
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
    fn new(py: Python<'_>, seeds: Vec<u64>, evaluation: bool, scenes: &str) -> Result<Self> {
        let scenes = scene_options(scenes)?;
        let log = |&seed| FlightLog { scenes, evaluation, seed, index: 0, events: Vec::new() };
        detached(py, || Ok(Self(seeds.iter().map(log).map(SceneRunner::replay).collect())))
    }

    #[staticmethod]
    fn unpickle(py: Python<'_>, logs: &str) -> Result<Self> {
        let replay = |log: FlightLog| {
            log.scenes.checked()?;
            Ok(SceneRunner::replay(log))
        };
        let logs: Vec<FlightLog> = from_json(logs)?;
        detached(py, || Ok(Self(logs.into_iter().map(replay).collect::<Result<_>>()?)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let logs = Vec::from_iter(self.0.iter().map(|drone| &drone.log));
        Ok((py.get_type::<Self>().getattr("unpickle")?, (to_json(&logs)?,)))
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
        let actions = || Ok(self.0.iter_mut().map(SceneRunner::ask_expert).collect());
        Ok(matrix(py, detached(py, actions)?))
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

pub fn flat(observation: &Observation) -> [f32; OBSERVED] {
    let Observation { scan, goal_distance, moved } = *observation;
    let mut numbers = [0.0; OBSERVED];
    numbers[..RAYS].copy_from_slice(&scan);
    numbers[RAYS..].copy_from_slice(&[goal_distance, moved.forward, moved.left]);
    numbers
}

pub fn scene_options(json: &str) -> Result<SceneOptions> {
    Ok(from_json::<SceneOptions>(json)?.checked()?)
}

/// The options of the scenes with this name, as JSON.
#[pyfunction]
pub fn named_scenes(name: &str) -> Result<String> {
    let unknown = |_| Error::bad_input(format_args!("scenes are standard or hard, not {name:?}"));
    to_json(&name.parse::<SceneFamily>().map_err(unknown)?.options())
}

/// Refuses options that are out of range.
#[pyfunction]
pub fn check_scenes(json: &str) -> Result<()> {
    scene_options(json).map(drop)
}
