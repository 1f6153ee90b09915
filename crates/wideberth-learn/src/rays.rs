//! `dqn-rays`: a deep Q network (Mnih et al., 2015) that sees rays, its trail and the goal.

mod observation;
#[cfg(feature = "neural")]
pub(crate) mod training;

use self::observation::{INPUTS, RayObservation, Rollout};
use crate::Result;
use crate::grid::GridFlight;
use crate::net::{self, Dense, LayerShape, Matrix, Tensor, Weights};
use crate::store::Store;
use crate::tabular::best;

/// The head gives an advantage for each of the four moves, then the state's value.
const OUTPUTS: usize = 5;
const SHAPES: &[LayerShape] = &[("first", INPUTS, 128), ("second", 128, 64), ("head", 64, OUTPUTS)];

/// A flight that has come no nearer for so many steps starts afresh. The network then leaves the
/// wall that it was following, and its trail steers it another way.
const PATIENCE: u32 = 300;

fn forward<T: Tensor>(layers: &[Dense<T>], views: T) -> T {
    views.linear(&layers[0]).relu().linear(&layers[1]).relu().linear(&layers[2])
}

/// The open move with the largest advantage.
fn greedy(outputs: &[f32], view: &RayObservation) -> usize {
    let open =
        |action: usize| if view.is_open(action) { outputs[action] } else { f32::NEG_INFINITY };
    best(&[0, 1, 2, 3].map(open)).0
}

/// A trained `dqn-rays` network.
#[derive(Clone, Debug)]
pub(crate) struct RayModel(Weights);

impl RayModel {
    pub const SHIPPED: &[u8] = include_bytes!("../weights/dqn-rays.safetensors");

    pub fn load(store: &Store) -> Result<Self> {
        net::load(store, "", SHAPES).map(Self)
    }

    /// Flies greedily with four moves.
    pub fn fly(&self, flight: &mut GridFlight) {
        let mut rollout = Rollout::new(flight);
        while !rollout.flight.is_over() {
            if rollout.stalled >= PATIENCE {
                rollout.start_afresh();
            }
            let view = rollout.observe();
            if !rollout.make(choose(&self.0, &view)) {
                break;
            }
        }
    }
}

fn choose(weights: &Weights, view: &RayObservation) -> usize {
    greedy(&forward(weights, Matrix::new(view.inputs().collect(), INPUTS)).values, view)
}
