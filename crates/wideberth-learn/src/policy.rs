//! The `cnn` and `cnn-lstm` policies, which fly among moving obstacles by a range scan.

mod network;
mod steering;
#[cfg(feature = "neural")]
pub(crate) mod training;

use std::path::Path;
use std::sync::Arc;

use wideberth_sim::{Action, Observation, Policy};

use self::network::{Inputs, Recall};
use crate::error::require;
use crate::net::{self, Matrix, Weights};
use crate::{Method, Result};

/// The policy called `name`, with the weights in `model` or else the shipped ones.
pub fn policy(name: &str, model: Option<&Path>) -> Result<Box<dyn Policy>> {
    Ok(Box::new(Pilot::open(name.parse()?, model)?))
}

/// A trained policy. Clones share the weights, so one for each thread costs nothing.
#[derive(Clone, Debug)]
pub struct Pilot {
    weights: Arc<Weights>,
    /// The LSTM's state, for `cnn-lstm`.
    recall: Option<Recall<Matrix>>,
    last_goal: Option<[f32; 2]>,
}

impl Pilot {
    /// `method` with the weights in a file or folder that `train` wrote, or the shipped ones.
    pub fn open(method: Method, model: Option<&Path>) -> Result<Self> {
        require(!method.is_for_grids(), || {
            format!("{method} does not fly among moving obstacles\nhint: choose cnn or cnn-lstm")
        })?;
        let shipped: &[u8] = match method {
            Method::CnnLstm => include_bytes!("../weights/cnn-lstm.safetensors"),
            _ => include_bytes!("../weights/cnn.safetensors"),
        };
        Ok(Self::new(method, net::open(method, network::shapes(method), model, shipped)?))
    }

    fn new(method: Method, weights: Weights) -> Self {
        let recall = (method == Method::CnnLstm).then(|| Recall::blank(1));
        Self { weights: Arc::new(weights), recall, last_goal: None }
    }
}

impl Policy for Pilot {
    fn reset(&mut self) {
        self.recall = self.recall.take().map(|_| Recall::blank(1));
        self.last_goal = None;
    }

    fn act(&mut self, observation: &Observation) -> Action {
        let inputs = Inputs::of([network::Sight::new(
            observation,
            self.last_goal.replace(observation.goal),
        )]);
        steering::action(&network::forward(&self.weights, inputs, self.recall.as_mut()).values)
    }
}
