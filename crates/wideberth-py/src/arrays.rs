//! NumPy arrays in and out.

use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::{Error, Result};

pub type Vector<'py, T> = Bound<'py, PyArray1<T>>;
pub type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

/// A new array of `items`.
pub fn vector<T: Element>(py: Python<'_>, items: impl Iterator<Item = T>) -> Vector<'_, T> {
    // NumPy frees its own small buffers faster than one borrowed from Rust.
    PyArray1::from_slice(py, &items.collect::<Vec<_>>())
}

/// A new array of `rows`.
pub fn matrix<T: Element, const N: usize>(py: Python<'_>, rows: Vec<[T; N]>) -> Matrix<'_, T> {
    let table = Array2::from_shape_vec((rows.len(), N), rows.into_flattened());
    table.expect("every row has N items").into_pyarray(py)
}

/// A copy of the rows of `array`, which Python cannot change while they are used.
pub fn rows<T: Element + Copy, const N: usize>(array: &PyReadonlyArray2<T>) -> Result<Vec<[T; N]>> {
    let table = array.as_array();
    if table.ncols() != N {
        return Err(Error::bad_input(format_args!("expected {N} columns, not {}", table.ncols())));
    }
    Ok(table.outer_iter().map(|row| std::array::from_fn(|column| row[column])).collect())
}
