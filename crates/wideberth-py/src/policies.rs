//! The shipped policies, and the comparison that a user's own agent can join.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use strum::VariantArray;
use wideberth_learn::{NetworkPolicy, controller};
use wideberth_sim::{Action, MovingMethod, Observation, Policy, compare};

use crate::error::{Error, Result, detached, guarded, to_json};
use crate::moving::{OBSERVED, flat, scene_options};

const GUARDED: &str = "+safety";

pub fn method(name: &str) -> Result<MovingMethod> {
    name.parse().map_err(|_| {
        let known =
            Vec::from_iter(MovingMethod::VARIANTS.iter().map(ToString::to_string)).join(", ");
        Error::bad_input(format_args!("there is no method {name:?}; choose from {known}"))
    })
}

/// The rows of `compare moving`: each method, then each policy behind the safety layer.
#[pyfunction]
pub fn moving_methods() -> Vec<String> {
    let all = || MovingMethod::VARIANTS.iter();
    let guarded = all().filter(|it| it.is_learned()).map(|it| format!("{it}{GUARDED}"));
    all().map(ToString::to_string).chain(guarded).collect()
}

/// A trained network with its memory of the flight.
#[pyclass(module = "wideberth._native")]
pub struct MovingPolicy(NetworkPolicy);

#[pymethods]
impl MovingPolicy {
    #[new]
    fn new(name: &str, model: Option<PathBuf>) -> Result<Self> {
        guarded(|| Ok(Self(NetworkPolicy::open(method(name)?, model.as_deref())?)))
    }

    fn reset(&mut self) {
        self.0.reset();
    }

    fn act(&mut self, observation: [f32; OBSERVED]) -> Result<[f32; 2]> {
        let [scan @ .., goal_distance, forward, left] = observation;
        let observation = Observation { scan, goal_distance, moved: Action { forward, left } };
        let Action { forward, left } = guarded(|| Ok(self.0.act(&observation)))?;
        Ok([forward, left])
    }
}

/// A policy written in Python. After its first exception it is not called again.
struct Agent {
    reset: Py<PyAny>,
    act: Py<PyAny>,
    failure: Option<PyErr>,
}

impl Agent {
    fn call<T>(&mut self, call: impl FnOnce(&Self, Python<'_>) -> PyResult<T>) -> Option<T> {
        if self.failure.is_some() {
            return None;
        }
        Python::attach(|py| call(self, py)).map_err(|error| self.failure = Some(error)).ok()
    }
}

impl Policy for Agent {
    fn reset(&mut self) {
        self.call(|agent, py| agent.reset.call0(py).map(drop));
    }

    fn act(&mut self, observation: &Observation) -> Action {
        let chosen = self.call(|agent, py| {
            let seen = PyArray1::from_slice(py, &flat(observation));
            agent.act.call1(py, (seen,))?.extract::<[f32; 2]>(py)
        });
        // After a failure, flying straight ends the remaining flights soonest.
        chosen.map_or(Action::STRAIGHT, |[forward, left]| Action { forward, left })
    }
}

/// A table of methods on the same scenes.
#[pyclass(module = "wideberth._native")]
pub struct MovingComparison(compare::MovingComparison);

#[pymethods]
impl MovingComparison {
    #[new]
    fn new(scenes: &str, trials: u64, seed: u64) -> Result<Self> {
        Ok(Self(compare::MovingComparison::new(scene_options(scenes)?, trials, seed)?))
    }

    /// Adds the row with one of the names of [`moving_methods`].
    fn add(&mut self, py: Python<'_>, name: &str, model: Option<PathBuf>) -> Result<()> {
        detached(py, || {
            let bare = name.strip_suffix(GUARDED);
            let method = method(bare.unwrap_or(name))?;
            self.0.add(&controller(method, model.as_deref(), bare.is_some())?, || ());
            Ok(())
        })
    }

    fn add_agent(&mut self, name: &str, reset: Py<PyAny>, act: Py<PyAny>) -> PyResult<()> {
        let mut agent = Agent { reset, act, failure: None };
        guarded(|| Ok(_ = self.0.add_policy(name, &mut agent)))?;
        agent.failure.map_or(Ok(()), Err)
    }

    /// The text of a file of this kind, or else the table as it is printed.
    fn render(&self, py: Python<'_>, kind: &str) -> Result<String> {
        detached(py, || match kind {
            "json" => to_json(&self.0),
            "html" => Ok(self.0.html()),
            "csv" => Ok(self.0.csv()),
            "md" => Ok(self.0.table().markdown() + "\n"),
            _ => Ok(self.0.to_string()),
        })
    }
}
