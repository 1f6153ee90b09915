//! `dqn-local`: a Q network that sees only its surroundings and the way to the goal.

#[cfg(feature = "neural")]
pub(crate) mod training;
mod view;

use self::view::{Flight, INPUTS, View};
use crate::grid::{Grid, Path};
use crate::net::{self, Dense, Matrix, Shape, Tensor, Weights};
use crate::tabular::best;
use crate::{Method, Result};

/// The head gives an advantage for each of the four moves, then the state's value.
const OUTPUTS: usize = 5;
const SHAPES: &[Shape] = &[("first", INPUTS, 128), ("second", 128, 64), ("head", 64, OUTPUTS)];

/// A flight that has come no nearer for so many steps starts afresh. The network then leaves the
/// wall that it was following, and its trail steers it another way.
const PATIENCE: u32 = 300;

fn forward<T: Tensor>(layers: &[Dense<T>], views: T) -> T {
    views.through(&layers[0]).relu().through(&layers[1]).relu().through(&layers[2])
}

/// The open move with the largest advantage.
fn greedy(outputs: &[f32], view: &View) -> usize {
    let open =
        |action: usize| if view.is_open(action) { outputs[action] } else { f32::NEG_INFINITY };
    best(&[0, 1, 2, 3].map(open)).0
}

/// A trained `dqn-local` network.
#[derive(Clone, Debug)]
pub struct LocalModel(Weights);

impl LocalModel {
    /// The model in a file or folder that `train` wrote, or the shipped one.
    pub fn open(model: Option<&std::path::Path>) -> Result<Self> {
        let shipped = include_bytes!("../weights/dqn-local.safetensors");
        net::open(Method::DqnLocal, SHAPES, model, shipped).map(Self)
    }

    /// Flies `grid` greedily with four moves, for at most 20 times its width plus its height.
    pub fn fly(&self, grid: &Grid) -> Path {
        self.fly_within(grid, 20 * width_plus_height(grid))
    }

    pub(crate) fn fly_within(&self, grid: &Grid, max_steps: usize) -> Path {
        let mut flight = Flight::new(grid);
        while !flight.path.arrived && flight.path.steps() < max_steps {
            if flight.stalled >= PATIENCE {
                flight.start_afresh();
            }
            let view = flight.view();
            if !flight.make(choose(&self.0, &view)) {
                break;
            }
        }
        flight.path
    }
}

fn width_plus_height(grid: &Grid) -> usize {
    grid.layout().size().iter().sum()
}

fn choose(weights: &Weights, view: &View) -> usize {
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
            let grid = Grid::generate(100, Moves::Four, 5, index).unwrap();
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
