//! Plain matrices, for running a network on one sample.

use super::{Dense, Tensor};

/// So many outputs are summed at once, which fills the vector registers without spilling.
const BLOCK: usize = 16;

/// Values row by row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Matrix {
    pub values: Vec<f32>,
    pub columns: usize,
}

impl Matrix {
    pub fn new(values: Vec<f32>, columns: usize) -> Self {
        Self { values, columns }
    }

    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(vec![0.0; rows * columns], columns)
    }

    fn map(mut self, change: impl Fn(f32) -> f32) -> Self {
        self.values.iter_mut().for_each(|value| *value = change(*value));
        self
    }

    fn zip(mut self, other: Self, join: impl Fn(f32, f32) -> f32) -> Self {
        self.values.iter_mut().zip(other.values).for_each(|(a, b)| *a = join(*a, b));
        self
    }
}

impl Tensor for Matrix {
    fn linear(self, Dense { weight, bias }: &Dense<Self>) -> Self {
        let outputs = weight.columns;
        let mut values = bias.values.repeat(self.values.len() / self.columns);
        let mut active = vec![(0, 0.0); self.columns];
        for (input, output) in self.values.chunks(self.columns).zip(values.chunks_mut(outputs)) {
            // Most inputs are zero: empty space, or a ReLU that is off.
            let mut count = 0;
            for (index, &value) in input.iter().enumerate() {
                active[count] = (index * outputs, value);
                count += usize::from(value != 0.0);
            }
            let (blocks, rest) = output.as_chunks_mut::<BLOCK>();
            for (number, block) in blocks.iter_mut().enumerate() {
                let mut sums = *block;
                for &(row, value) in &active[..count] {
                    add_scaled(&mut sums, &weight.values[row + number * BLOCK..][..BLOCK], value);
                }
                *block = sums;
            }
            if !rest.is_empty() {
                for &(row, value) in &active[..count] {
                    add_scaled(rest, &weight.values[row + blocks.len() * BLOCK..], value);
                }
            }
        }
        Self::new(values, outputs)
    }

    fn relu(self) -> Self {
        self.map(|value| value.max(0.0))
    }

    fn sigmoid(self) -> Self {
        self.map(|value| 1.0 / (1.0 + (-value).exp()))
    }

    fn tanh(self) -> Self {
        self.map(|value| 2.0 / (1.0 + (-2.0 * value).exp()) - 1.0)
    }

    fn plus(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    fn times(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }

    fn maximum(self, other: Self) -> Self {
        self.zip(other, f32::max)
    }

    fn columns(&self, first: usize, count: usize) -> Self {
        let parts = self.values.chunks(self.columns).flat_map(|row| &row[first..first + count]);
        Self::new(parts.copied().collect(), count)
    }

    fn with_columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }
}

#[inline(always)]
fn add_scaled(sums: &mut [f32], weights: &[f32], factor: f32) {
    sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += factor * weight);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_is_the_product_plus_the_bias_at_any_width() {
        for outputs in [1, 15, 16, 33] {
            let count = |length: usize| (0..length).map(|at| at as f32).collect();
            let weight = Matrix::new(count(3 * outputs), outputs);
            let layer = Dense { weight, bias: Matrix::new(count(outputs), outputs) };
            let result = Matrix::new(vec![2.0, 0.0, -1.0, 0.0, 1.0, 0.0], 3).linear(&layer);
            // Weight (i, j) is i·outputs + j, and bias j is j.
            let row = |base: f32| (0..outputs).map(move |j| base * outputs as f32 + 2.0 * j as f32);
            assert_eq!(result.values, row(-2.0).chain(row(1.0)).collect::<Vec<_>>());
        }
    }
}
