//! A day's flights, and their files.

use std::path::PathBuf;

use pyo3::prelude::*;
use wideberth::day::Orders;
use wideberth_formats::file;

use crate::error::{Error, Result, detached, to_json};
use crate::problem::Problem;
use crate::results::{Files, outputs_for};
use crate::threads::on_own_threads;

/// The flights of a table.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Day {
    problem: Problem,
    day: wideberth::day::Day,
}

#[pymethods]
impl Day {
    /// The flights in the CSV `table`, whose vehicles' profiles lie in `folder`. `settings` is JSON.
    #[new]
    fn new(
        py: Python<'_>,
        problem: Problem,
        table: Vec<u8>,
        folder: PathBuf,
        settings: String,
    ) -> PyResult<Self> {
        on_own_threads(py, 0, move || {
            let orders =
                Orders::parse(&file::text(&table), problem.space()).map_err(Error::bad_input)?;
            let day = problem.get().day(
                &orders,
                &folder,
                &serde_json::from_str(&settings).map_err(Error::bad_input)?,
            )?;
            Ok(Self { problem, day })
        })
    }

    fn summary(&self, py: Python<'_>) -> Result<String> {
        detached(py, || to_json(&self.day))
    }

    fn warnings(&self) -> Vec<String> {
        self.day.all_warnings()
    }

    /// A file in `folder` for each flight and each of the extensions of `names`.
    fn render(&self, py: Python<'_>, folder: PathBuf, names: Vec<PathBuf>) -> Result<Files> {
        detached(py, || {
            let all = self.problem.get().day_files(
                &self.day,
                &folder,
                &outputs_for(&self.problem, &names)?,
            )?;
            let named = all
                .iter()
                .flat_map(|(files, paths)| files.named(paths))
                .map(|(path, bytes)| (path, bytes.into()));
            Ok((named.collect(), all.iter().flat_map(|it| it.0.warnings.clone()).collect()))
        })
    }
}
