//! `dqn-local`: a deep Q network (Mnih et al., 2015) that sees only its surroundings and the goal.

mod observation;
#[cfg(feature = "neural")]
pub(crate) mod training;

use self::observation::{INPUTS, LocalObservation, Rollout};
use crate::grid::{GridPath, GridWorld};
use crate::net::{self, Dense, LayerShape, Matrix, Tensor, Weights};
use crate::tabular::best;
use crate::{GridMethod, Result};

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
fn greedy(outputs: &[f32], view: &LocalObservation) -> usize {
    let open =
        |action: usize| if view.is_open(action) { outputs[action] } else { f32::NEG_INFINITY };
    best(&[0, 1, 2, 3].map(open)).0
}

/// A trained `dqn-local` network.
///
/// ```
/// # use wideberth_learn::{LocalModel, grid::{GridWorld, Moves}};
/// let unseen = GridWorld::generate(100, Moves::Four, 5, 0)?;
/// assert!(LocalModel::open(None)?.fly(&unseen).arrived);
/// # Ok::<(), wideberth_learn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LocalModel(Weights);

impl LocalModel {
    /// The model in a file or folder that `train` wrote, or the shipped one.
    pub fn open(model: Option<&std::path::Path>) -> Result<Self> {
        let shipped = include_bytes!("../weights/dqn-local.safetensors");
        net::open(GridMethod::DqnLocal, SHAPES, model, shipped).map(Self)
    }

    /// Flies `grid` greedily with four moves, for at most 20 times its width plus its height.
    pub fn fly(&self, grid: &GridWorld) -> GridPath {
        self.fly_within(grid, 20 * width_plus_height(grid))
    }

    pub(crate) fn fly_within(&self, grid: &GridWorld, max_steps: usize) -> GridPath {
        let mut rollout = Rollout::new(grid);
        while !rollout.path.arrived && rollout.path.steps() < max_steps {
            if rollout.stalled >= PATIENCE {
                rollout.start_afresh();
            }
            let view = rollout.observe();
            if !rollout.make(choose(&self.0, &view)) {
                break;
            }
        }
        rollout.path
    }
}

fn width_plus_height(grid: &GridWorld) -> usize {
    grid.layout().size().iter().sum()
}

fn choose(weights: &Weights, view: &LocalObservation) -> usize {
    greedy(&forward(weights, Matrix::new(view.inputs().collect(), INPUTS)).values, view)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Moves;

    #[test]
    fn the_shipped_network_arrives_on_unseen_maps_by_open_cells() {
        let model = LocalModel::open(None).unwrap();
        let arrives = |&index: &u64| {
            let grid = GridWorld::generate(100, Moves::Four, 5, index).unwrap();
            let path = model.fly(&grid);
            let places: Vec<_> =
                path.states.iter().map(|&state| grid.layout().place(state)).collect();
            assert!(places.iter().all(|&place| !grid.layout().is_blocked(place)));
            assert!(places.windows(2).all(|step| Moves::Four.distance(step[0], step[1]) == 1.0));
            places.last() == Some(&grid.layout().goal)
        };
        assert!((0..300).filter(arrives).count() >= 291);
    }
}
