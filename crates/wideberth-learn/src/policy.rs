//! The CNN and CNN-LSTM policies of Kvasnikov, Ornatskyi, Graf and Shelukha (2021), which fly
//! among moving obstacles by a range scan.

mod network;
mod steering;
#[cfg(feature = "neural")]
pub(crate) mod training;

use std::path::Path;
use std::sync::Arc;

use wideberth_sim::{Action, Controller, MovingMethod, Observation, Policy};

use self::network::{Features, LstmState, NetworkInputs};
use crate::net::{self, Matrix, Weights};
use crate::{Error, LearningMethod, Result};

/// `method`, ready to fly. A policy takes the weights in `model` or else the shipped ones, and
/// flies behind the safety layer if it is `guarded`. A planner has no use for either.
pub fn controller(method: MovingMethod, model: Option<&Path>, guarded: bool) -> Result<Controller> {
    Ok(match method {
        MovingMethod::Straight => Controller::Straight,
        MovingMethod::RrtReplan => Controller::RrtReplan,
        MovingMethod::SpaceTime => Controller::SpaceTime,
        MovingMethod::Cnn | MovingMethod::CnnLstm => {
            let policy = NetworkPolicy::open(method, model)?;
            let make = Arc::new(move || Box::new(policy.clone()) as Box<dyn Policy>);
            Controller::Learned { method, make, guarded }
        }
    })
}

/// A trained policy. Clones share the weights, so one for each thread costs nothing.
///
/// ```
/// # use wideberth_sim::{MovingMethod, Policy, square::{Ending, Environment, CircleScene}};
/// let mut policy = wideberth_learn::NetworkPolicy::open(MovingMethod::CnnLstm, None).unwrap();
/// let [first, _, again] = [0, 1, 0].map(|index| {
///     policy.reset();
///     let mut environment = Environment::new(CircleScene::evaluation(5, index));
///     assert_eq!(environment.fly(|state| policy.act(&state.observe())), Ending::Arrived);
///     environment.position()
/// });
/// assert_eq!(first, again, "a reset forgets the last flight");
/// ```
#[derive(Clone, Debug)]
pub struct NetworkPolicy {
    weights: Arc<Weights>,
    /// The LSTM's state, for `cnn-lstm`.
    lstm: Option<LstmState<Matrix>>,
    last_goal: Option<[f32; 2]>,
}

impl NetworkPolicy {
    /// `method` with the weights in a file or folder that `train` wrote, or the shipped ones.
    pub fn open(method: MovingMethod, model: Option<&Path>) -> Result<Self> {
        let shipped: &[u8] = match method {
            MovingMethod::CnnLstm => include_bytes!("../weights/cnn-lstm.safetensors"),
            MovingMethod::Cnn => include_bytes!("../weights/cnn.safetensors"),
            _ => return Err(Error::Unsupported(LearningMethod::Policy(method), "model".into())),
        };
        Ok(Self::new(method, net::open(method, network::shapes(method), model, shipped)?))
    }

    fn new(method: MovingMethod, weights: Weights) -> Self {
        let lstm = (method == MovingMethod::CnnLstm).then(|| LstmState::blank(1));
        Self { weights: Arc::new(weights), lstm, last_goal: None }
    }
}

impl Policy for NetworkPolicy {
    fn reset(&mut self) {
        self.lstm = self.lstm.take().map(|_| LstmState::blank(1));
        self.last_goal = None;
    }

    fn act(&mut self, observation: &Observation) -> Action {
        let features = Features::new(observation, self.last_goal.replace(observation.goal));
        let inputs = NetworkInputs::of([features]);
        steering::action(&network::forward(&self.weights, inputs, self.lstm.as_mut()).values)
    }
}

#[cfg(test)]
mod tests {
    use wideberth_sim::square::{CircleScene, Ending, Environment};

    use super::*;

    #[test]
    fn the_shipped_policies_arrive_in_unseen_scenes() {
        for (method, least) in [(MovingMethod::Cnn, 261), (MovingMethod::CnnLstm, 288)] {
            let mut policy = NetworkPolicy::open(method, None).unwrap();
            let arrives = |&index: &u64| {
                policy.reset();
                let mut environment = Environment::new(CircleScene::evaluation(5, index));
                environment.fly(|state| policy.act(&state.observe())) == Ending::Arrived
            };
            assert!((0..300).filter(arrives).count() >= least, "{method}");
        }
    }
}
