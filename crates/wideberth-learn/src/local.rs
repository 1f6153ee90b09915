//! `dqn-local`: a value propagation network (Nardelli et al., 2019) as a deep Q network.
//!
//! A small convolution gives each cell of the view a cost: minus the logarithm of the share of
//! value that survives a step onto it. Propagation from the goal then gives the Q values,
//!
//! ```text
//! Q(move) = exp(-least sum of costs on a way to the goal that begins with the move)
//! ```
//!
//! The propagation is built in. The costs, of zones too, are learned from rewards alone.

mod env;
mod propagation;
#[cfg(feature = "neural")]
pub(crate) mod training;
mod view;

pub use self::env::LocalEnv;
use self::propagation::CostField;
pub use self::view::{LocalView, SIGHT};
use self::view::{Lookout, Neighbourhood, Outlook, Sighting};
use crate::Result;
use crate::grid::GridFlight;
use crate::net::{self, Dense, LayerShape, Matrix, Tensor, Weights};
use crate::store::Store;

const SHAPES: &[LayerShape] = &[("convolution", Neighbourhood::INPUTS, 32), ("cost", 32, 1)];

/// A cell costs `LEAST_COST + MOST_COST · sigmoid(output + OFFSET)`. The bounds keep each step
/// visible in a sum of `f32`, and an untrained network's costs are near 0.01.
const LEAST_COST: f32 = 0.001;
const MOST_COST: f32 = 30.0;
const OFFSET: f32 = -8.0;

fn forward<T: Tensor>(layers: &[Dense<T>], neighbourhoods: T) -> T {
    neighbourhoods.linear(&layers[0]).relu().linear(&layers[1])
}

/// The inputs of every neighbourhood. They are few, so the convolution runs once for each kind and
/// not once for each cell.
fn all_inputs() -> Matrix {
    let inputs = Neighbourhood::all().flat_map(Neighbourhood::inputs);
    Matrix::new(inputs.collect(), Neighbourhood::INPUTS)
}

/// The cost of a cell, by the code of its neighbourhood.
#[derive(Clone, Debug)]
pub(crate) struct CellCosts(Vec<f32>);

impl CellCosts {
    pub const SHIPPED: &[u8] = include_bytes!("../weights/dqn-local.safetensors");

    pub fn load(store: &Store) -> Result<Self> {
        Ok(Self::of(&net::load(store, "", SHAPES)?))
    }

    fn of(weights: &Weights) -> Self {
        let cost = |output: f32| LEAST_COST + MOST_COST / (1.0 + (-output - OFFSET).exp());
        Self(forward(weights, all_inputs()).values.into_iter().map(cost).collect())
    }

    /// The costs of `replanning`, the best of a few that were tried. A cell that was never seen
    /// counts as free. Zones that move get a cell's berth, and a distant one may yet make way.
    pub fn by_hand() -> Self {
        let cost = |it: Neighbourhood| match (it.middle, it.outlook) {
            (Sighting::Zone, Outlook::Distant) => 0.2,
            (Sighting::Zone, _) => MOST_COST,
            (_, Outlook::Imminent) if it.sides + it.corners > 0 => 0.5,
            (_, Outlook::Distant) if it.sides + it.corners > 0 => 0.03,
            _ => 0.01,
        };
        Self(Neighbourhood::all().map(cost).collect())
    }

    /// The best move in `view`.
    pub fn choose(&self, view: &LocalView) -> usize {
        self.field(view).best_move(view.place)
    }

    fn field(&self, view: &LocalView) -> CostField {
        CostField::new(&view.codes(), &self.0, view.size, view.goal)
    }

    /// Flies greedily with four moves, seeing `sight` cells.
    pub fn fly(&self, flight: &mut GridFlight, sight: usize) {
        let mut lookout = Lookout::new(flight, sight);
        let mut field = self.field(&lookout.view);
        while !flight.is_over() {
            flight.step(field.best_move(flight.place()));
            if lookout.look(flight) {
                field = self.field(&lookout.view);
            }
        }
    }
}

#[cfg(test)]
mod tests;
