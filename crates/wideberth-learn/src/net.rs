//! What the networks are made of.
//!
//! Each forward pass is written once, over [`Tensor`]. Training runs it on burn's tensors, which
//! give gradients; flying runs it on [`Matrix`], which needs no library and has less overhead.

mod matrix;
#[cfg(feature = "neural")]
pub(crate) mod training;

use std::path::Path;

pub(crate) use self::matrix::Matrix;
use crate::Result;
use crate::store::Store;

/// A matrix with a row for each sample.
pub(crate) trait Tensor: Clone {
    /// `self · weight + bias`.
    fn linear(self, layer: &Dense<Self>) -> Self;
    fn relu(self) -> Self;
    fn sigmoid(self) -> Self;
    fn tanh(self) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn maximum(self, other: Self) -> Self;
    /// `count` columns from `first` on.
    fn columns(&self, first: usize, count: usize) -> Self;
    /// The same values in the same order, in rows of `columns`.
    fn with_columns(self, columns: usize) -> Self;
}

/// The parameters of one layer.
#[derive(Clone, Debug)]
pub(crate) struct Dense<T> {
    /// Inputs by outputs.
    pub weight: T,
    /// One row.
    pub bias: T,
}

/// A layer's name, inputs and outputs.
pub(crate) type LayerShape = (&'static str, usize, usize);

/// A network's layers, in the order of its shapes.
pub(crate) type Weights = Vec<Dense<Matrix>>;

/// The store in `model`, which is a file or a folder that `train` wrote; or else `shipped`.
pub(crate) fn read(
    method: impl std::fmt::Display,
    model: Option<&Path>,
    shipped: &[u8],
) -> Result<Store> {
    match model {
        Some(folder) if folder.is_dir() => Store::read(&folder.join(crate::train::MODEL), method),
        Some(file) => Store::read(file, method),
        None => Store::from_bytes(shipped, "the shipped model", method),
    }
}

pub(crate) fn load(store: &Store, prefix: &str, shapes: &[LayerShape]) -> Result<Weights> {
    let matrix = |name: String, rows: usize, columns: usize| {
        let values: Vec<f32> = store.get(&name, &[rows, columns])?;
        if values.iter().all(|value| value.is_finite()) {
            return Ok(Matrix::new(values, columns));
        }
        Err(store.unusable(format_args!("`{name}` holds numbers that are not finite")))
    };
    let layer = |&(name, inputs, outputs): &LayerShape| {
        let weight = matrix(format!("{prefix}{name}.weight"), inputs, outputs)?;
        Ok(Dense { weight, bias: matrix(format!("{prefix}{name}.bias"), 1, outputs)? })
    };
    shapes.iter().map(layer).collect()
}
