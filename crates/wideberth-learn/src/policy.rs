//! The CNN and CNN-LSTM policies of Kvasnikov, Ornatskyi, Graf and Shelukha (2021), which fly
//! among moving obstacles by a range scan.

mod moments;
mod network;
#[cfg(feature = "neural")]
mod samples;
mod steering;
mod study;
#[cfg(feature = "neural")]
pub(crate) mod training;

use std::path::Path;
use std::sync::Arc;

use wideberth_sim::{Action, Controller, MovingMethod, Observation, Policy};

use self::moments::{MOMENTS, Moments};
use self::network::{Architecture, LstmState};
pub use self::study::{PolicyFindings, PolicyStudy};
use crate::net::{self, Matrix, Weights};
use crate::{Error, LearningMethod, Result};

/// `method`, ready to fly. A policy takes the weights in `model` or else the shipped ones, and
/// flies behind the safety layer if it is `guarded`. A planner has no use for either.
pub fn controller(method: MovingMethod, model: Option<&Path>, guarded: bool) -> Result<Controller> {
    Ok(match method {
        MovingMethod::Straight => Controller::Straight,
        MovingMethod::PotentialField => Controller::PotentialField,
        MovingMethod::RrtReplan => Controller::RrtReplan,
        MovingMethod::SpaceTime => Controller::SpaceTime,
        _ => {
            let policy = NetworkPolicy::open(method, model)?;
            let make = Arc::new(move || Box::new(policy.clone()) as Box<dyn Policy>);
            Controller::Learned { method, make, guarded }
        }
    })
}

/// A trained policy. Clones share the weights, so one for each thread costs nothing.
///
/// ```
/// # use wideberth_sim::{MovingMethod, Policy, square::{Ending, Environment, SceneOptions}};
/// let mut policy = wideberth_learn::NetworkPolicy::open(MovingMethod::CnnLstm, None).unwrap();
/// let [first, _, again] = [0, 1, 0].map(|index| {
///     policy.reset();
///     let mut environment = Environment::new(SceneOptions::STANDARD.evaluation(5, index));
///     assert_eq!(environment.fly(|state| policy.act(&state.observe())), Ending::Arrived);
///     environment.position()
/// });
/// assert_eq!(first, again, "a reset forgets the last flight");
/// ```
#[derive(Clone, Debug)]
pub struct NetworkPolicy {
    architecture: Architecture,
    weights: Arc<Weights>,
    lstm: Option<LstmState<Matrix>>,
    moments: Option<Moments>,
}

impl NetworkPolicy {
    /// `method` with the weights in a file or folder that `train` wrote, or the shipped ones.
    pub fn open(method: MovingMethod, model: Option<&Path>) -> Result<Self> {
        let shipped: &[u8] = match method {
            MovingMethod::CnnLstm => include_bytes!("../weights/cnn-lstm.safetensors"),
            MovingMethod::Cnn => include_bytes!("../weights/cnn.safetensors"),
            MovingMethod::TemporalCnn => include_bytes!("../weights/temporal-cnn.safetensors"),
            _ => return Err(Error::Unsupported(LearningMethod::Policy(method), "model".into())),
        };
        let store = net::read(method, model, shipped)?;
        let architecture = Architecture::stored(method, &store);
        Ok(Self::new(architecture, net::load(&store, "", &architecture.shapes())?))
    }

    fn new(architecture: Architecture, weights: Weights) -> Self {
        let lstm = architecture.blank_state(1);
        Self { architecture, weights: Arc::new(weights), lstm, moments: None }
    }
}

impl Policy for NetworkPolicy {
    fn reset(&mut self) {
        self.lstm = self.architecture.blank_state(1);
        self.moments = None;
    }

    fn act(&mut self, observation: &Observation) -> Action {
        let moments = self.moments.get_or_insert([*observation; MOMENTS]);
        moments.rotate_right(1);
        moments[0] = *observation;
        let features =
            self.architecture.encode(&self.weights, self.architecture.inputs([*moments]));
        let logits = self.architecture.logits(&self.weights, features, self.lstm.as_mut());
        steering::action(&logits.values)
    }
}

#[cfg(test)]
mod tests {
    use wideberth_sim::compare::MovingComparison;
    use wideberth_sim::square::SceneOptions;

    use super::*;

    #[test]
    fn the_shipped_policies_arrive_in_unseen_scenes() {
        for (method, scenes, least) in [
            (MovingMethod::Cnn, SceneOptions::STANDARD, 0.96),
            (MovingMethod::TemporalCnn, SceneOptions::STANDARD, 0.96),
            (MovingMethod::CnnLstm, SceneOptions::STANDARD, 0.96),
            (MovingMethod::CnnLstm, SceneOptions::HARD, 0.8),
        ] {
            let mut comparison = MovingComparison::new(scenes, 300, 5).unwrap();
            let score = comparison.add(&controller(method, None, false).unwrap(), || ());
            assert!(score.success_rate >= least, "{method}: {}", score.success_rate);
        }
    }
}
