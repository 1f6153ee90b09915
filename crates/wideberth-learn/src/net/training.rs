//! Adam (Kingma and Ba, 2015) on gradients from burn.
//!
//! burn's own optimiser clips each tensor apart and rounds differently, so a stored run would not
//! resume to the same weights with it.

use burn_tensor::{Device, TensorData, activation, module};
use rand::RngExt;

use super::{Dense, LayerShape, Matrix, Tensor, Weights, load};
use crate::Result;
use crate::random::RandomStream;
use crate::store::Store;

/// A matrix on burn's `flex` back end.
pub(crate) type Batch = burn_tensor::Tensor<2>;

/// Gradients longer than this are shortened.
const MAX_GRADIENT: f32 = 1.0;

impl Tensor for Batch {
    fn linear(self, layer: &Dense<Self>) -> Self {
        module::linear(self, layer.weight.clone(), Some(layer.bias.clone().reshape([-1])))
    }

    fn relu(self) -> Self {
        activation::relu(self)
    }

    fn sigmoid(self) -> Self {
        activation::sigmoid(self)
    }

    fn tanh(self) -> Self {
        activation::tanh(self)
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn maximum(self, other: Self) -> Self {
        self.max_pair(other)
    }

    fn columns(&self, first: usize, count: usize) -> Self {
        self.clone().narrow(1, first, count)
    }

    fn with_columns(self, columns: usize) -> Self {
        self.reshape([-1, columns as i32])
    }
}

impl Matrix {
    /// This matrix on burn, where no gradient is kept.
    pub fn untracked(self) -> Batch {
        let shape = [self.values.len() / self.columns, self.columns];
        Batch::from_data(TensorData::new(self.values, shape), &Device::flex())
    }

    /// This matrix as an input to a loss.
    pub fn tracked(self) -> Batch {
        self.untracked().autodiff()
    }
}

pub(crate) fn values<const D: usize>(tensor: burn_tensor::Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("the tensor is in memory")
}

pub(crate) fn convert<T>(weights: &Weights, to: impl Fn(Matrix) -> T) -> Vec<Dense<T>> {
    let layer = |layer: &Dense<Matrix>| Dense {
        weight: to(layer.weight.clone()),
        bias: to(layer.bias.clone()),
    };
    weights.iter().map(layer).collect()
}

pub(crate) fn save(store: &mut Store, prefix: &str, shapes: &[LayerShape], weights: &Weights) {
    for (&(name, inputs, outputs), layer) in shapes.iter().zip(weights) {
        store.put(&format!("{prefix}{name}.weight"), &[inputs, outputs], &layer.weight.values);
        store.put(&format!("{prefix}{name}.bias"), &[1, outputs], &layer.bias.values);
    }
}

/// The learning rate when `progress` of a run is done: half a cosine from `peak` to near 0.
pub(crate) fn rate(peak: f32, progress: f32) -> f32 {
    peak * (0.51 + 0.49 * (std::f32::consts::PI * progress).cos())
}

/// A network being trained by Adam. Its whole state is plain numbers, so it resumes exactly.
pub(crate) struct Optimiser {
    shapes: Vec<LayerShape>,
    pub weights: Weights,
    mean: Weights,
    square: Weights,
    updates: i32,
}

impl Optimiser {
    /// Starts from Glorot's uniform weights.
    pub fn new(shapes: &[LayerShape], seed: u64) -> Self {
        let zeros = |&(_, inputs, outputs): &LayerShape| Dense {
            weight: Matrix::zeros(inputs, outputs),
            bias: Matrix::zeros(1, outputs),
        };
        let zeros: Weights = shapes.iter().map(zeros).collect();
        let (mut weights, mut rng) = (zeros.clone(), RandomStream::Start.rng(seed, 0));
        for (layer, (_, inputs, outputs)) in weights.iter_mut().zip(shapes) {
            let bound = (6.0 / (inputs + outputs) as f32).sqrt();
            layer.weight.values.fill_with(|| rng.random_range(-bound..bound));
        }
        Self { shapes: shapes.into(), weights, mean: zeros.clone(), square: zeros, updates: 0 }
    }

    /// Takes one step down the sum of what `loss` returns, and returns that sum.
    pub fn descend(&mut self, rate: f32, loss: impl FnOnce(&[Dense<Batch>]) -> Batch) -> f32 {
        let layers = convert(&self.weights, |matrix| matrix.tracked().require_grad());
        let loss = loss(&layers).sum();
        let all = loss.backward();
        let gradients: Vec<Vec<f32>> =
            (layers.iter().flat_map(|layer| [&layer.weight, &layer.bias]))
                .map(|parameter| values(parameter.grad(&all).expect("the loss uses every layer")))
                .collect();
        let length = gradients.iter().flatten().map(|part| part * part).sum::<f32>().sqrt();
        let clip = (MAX_GRADIENT / length).min(1.0);

        self.updates = self.updates.saturating_add(1);
        let unbiased =
            rate * (1.0 - 0.999f32.powi(self.updates)).sqrt() / (1.0 - 0.9f32.powi(self.updates));
        let state =
            parts(&mut self.weights).zip(parts(&mut self.mean)).zip(parts(&mut self.square));
        for (((weights, means), squares), gradients) in state.zip(gradients) {
            for (((weight, mean), square), gradient) in
                weights.iter_mut().zip(means).zip(squares).zip(gradients)
            {
                *mean = 0.9 * *mean + 0.1 * clip * gradient;
                *square = 0.999 * *square + 0.001 * (clip * gradient).powi(2);
                *weight -= unbiased * *mean / (square.sqrt() + 1e-8);
            }
        }
        values(loss)[0]
    }

    pub fn save_model(&self, store: &mut Store) {
        save(store, "", &self.shapes, &self.weights);
    }

    pub fn save_progress(&self, store: &mut Store) {
        save(store, "adam.mean.", &self.shapes, &self.mean);
        save(store, "adam.square.", &self.shapes, &self.square);
        store.note("updates", self.updates);
    }

    pub fn restore(&mut self, store: &Store) -> Result<()> {
        self.weights = load(store, "", &self.shapes)?;
        self.mean = load(store, "adam.mean.", &self.shapes)?;
        self.square = load(store, "adam.square.", &self.shapes)?;
        self.updates = store.noted("updates")?;
        Ok(())
    }
}

fn parts(weights: &mut Weights) -> impl Iterator<Item = &mut Vec<f32>> {
    weights.iter_mut().flat_map(|layer| [&mut layer.weight.values, &mut layer.bias.values])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adam_fits_a_line() {
        let mut optimiser = Optimiser::new(&[("line", 1, 1)], 0);
        let column = |values: [f32; 3]| Matrix::new(values.into(), 1).tracked();
        for update in 0..300 {
            optimiser.descend(rate(0.1, update as f32 / 300.0), |layers| {
                let error = column([-1.0, 0.0, 2.0]).linear(&layers[0]) - column([-4.0, -1.0, 5.0]);
                error.clone() * error
            });
        }
        let Dense { weight, bias } = &optimiser.weights[0];
        assert!((weight.values[0] - 3.0).abs() < 0.01 && (bias.values[0] + 1.0).abs() < 0.01);
    }
}
