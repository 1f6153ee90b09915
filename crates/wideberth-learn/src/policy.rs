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

#[cfg(test)]
mod tests {
    use wideberth_sim::square::{Ending, Environment, Scene};

    use super::*;

    fn fly(policy: &mut dyn Policy, index: u64) -> Environment {
        let mut environment = Environment::new(Scene::evaluation(5, index));
        policy.reset();
        environment.fly(|state| policy.act(&state.observe()));
        environment
    }

    #[test]
    fn the_shipped_policies_arrive_in_unseen_scenes() {
        for (name, least) in [("cnn", 261), ("cnn-lstm", 288)] {
            let mut policy = policy(name, None).unwrap();
            let arrivals = (0..300)
                .filter(|&index| fly(&mut *policy, index).ending() == Some(Ending::Arrived));
            assert!(arrivals.count() >= least, "{name}");
        }
    }

    #[test]
    fn a_reset_forgets_the_last_flight() {
        let mut policy = policy("cnn-lstm", None).unwrap();
        let ends = [0, 1, 0].map(|index| fly(&mut *policy, index).position());
        assert_eq!(ends[0], ends[2]);
    }
}
