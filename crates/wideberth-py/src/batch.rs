//! Many flights at once.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use wideberth::batch::{Answer, Query};

use crate::arrays::{Vector, rows, vector};
use crate::problem::Problem;
use crate::threads::on_own_threads;

/// The statuses that occur, and for each flight its place among them, its length and its seconds.
type Columns<'py> = (Vec<&'static str>, Vector<'py, u8>, Vector<'py, f64>, Vector<'py, f64>);

/// Plans the rows of `flights` from `first` up to `end`, each a start and a goal as users type
/// them. 0 threads means all cores.
#[pyfunction]
pub fn batch<'py>(
    py: Python<'py>,
    problem: &Problem,
    flights: PyReadonlyArray2<'py, f64>,
    first: usize,
    end: usize,
    threads: usize,
) -> PyResult<Columns<'py>> {
    let (problem, space) = (problem.clone(), problem.space());
    let query = |[a, b, c, d]: [f64; 4]| (space.typed(a, b), space.typed(c, d));
    let queries: Vec<Query> = rows(&flights)?.into_iter().map(query).collect();
    let answers =
        on_own_threads(py, threads, move || Ok(problem.get().batch_part(&queries, first..end)?))?;

    let mut statuses = Vec::new();
    let codes = answers.iter().map(Answer::status).map(|status| {
        let known = statuses.iter().position(|&known| known == status);
        known.unwrap_or_else(|| {
            statuses.push(status);
            statuses.len() - 1
        }) as u8
    });
    let codes = vector(py, codes);
    let lengths_m = vector(py, answers.iter().map(|it| it.length_m.unwrap_or(f64::NAN)));
    Ok((statuses, codes, lengths_m, vector(py, answers.iter().map(|it| it.search.as_secs_f64()))))
}
