//! Planning and repairing under one set of options.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use wideberth::{Output, repair};
use wideberth_formats::route::Format;

use crate::airspace::{Airspace, Source};
use crate::error::{Error, Result, detached, to_json};
use crate::options;
use crate::terrain::Terrain;

type Borrowed<'a> = wideberth::Problem<'a>;

self_cell::self_cell!(
    /// A problem together with the airspace that it borrows.
    struct Owned {
        owner: Arc<wideberth_core::Airspace>,
        #[covariant]
        dependent: Borrowed,
    }
);

/// An airspace with validated options.
#[derive(Clone)]
#[pyclass(frozen, module = "wideberth._native")]
pub struct Problem(Arc<Owned>);

#[pymethods]
impl Problem {
    #[new]
    fn new(
        py: Python<'_>,
        airspace: &Airspace,
        options: &str,
        terrain: Option<&Terrain>,
        vehicle: Option<PathBuf>,
    ) -> Result<Self> {
        detached(py, || {
            let settings = options::settings(options, vehicle.as_deref())?;
            let owned = Owned::try_new(airspace.indexed.clone(), |airspace| {
                Borrowed::new(airspace, &settings, terrain.map(Terrain::shared))
            });
            Ok(Self(Arc::new(owned?)))
        })
    }

    /// The plan through `stops`, each as users type it, and its summary as JSON.
    fn plan(&self, py: Python<'_>, stops: Vec<[f64; 2]>) -> Result<(Plan, String)> {
        detached(py, || {
            let plan = self.get().plan(&self.positions(&stops))?;
            let summary = to_json(&plan.summary)?;
            Ok((Plan { problem: self.clone(), plan }, summary))
        })
    }

    fn warnings(&self, py: Python<'_>, stops: Vec<[f64; 2]>) -> Result<Vec<String>> {
        detached(py, || Ok(self.get().warnings(&self.positions(&stops))))
    }

    /// By extension, the mission's text or the exception that says why that format cannot hold it;
    /// and the report as JSON and in words.
    fn repair<'py>(
        &self,
        py: Python<'py>,
        mission: Source,
        drop_blocked: bool,
        add_fence: bool,
    ) -> PyResult<(Bound<'py, PyDict>, String, String)> {
        let (rendered, json, words) = detached(py, || {
            let (document, options) =
                (mission.mission()?, repair::Options { drop_blocked, add_fence });
            let repaired = repair::repair(self.get(), &document, options)?;
            let rendered = [Format::Plan, Format::Waypoints].map(|it| (it, repaired.render(it)));
            Ok((rendered, to_json(&repaired.report)?, repaired.report.to_string()))
        })?;
        let texts = PyDict::new(py);
        for (format, text) in rendered {
            match text.map_err(Error::from) {
                Ok(text) => texts.set_item(format.extension(), text)?,
                Err(error) => texts.set_item(format.extension(), PyErr::from(error))?,
            }
        }
        Ok((texts, json, words))
    }
}

impl Problem {
    pub fn get(&self) -> &Borrowed<'_> {
        self.0.borrow_dependent()
    }

    pub fn space(&self) -> wideberth_core::Space {
        self.0.borrow_owner().space()
    }

    fn positions(&self, typed: &[[f64; 2]]) -> Vec<wideberth_core::Coord> {
        typed.iter().map(|&[first, second]| self.space().typed(first, second)).collect()
    }
}

/// A checked route.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Plan {
    problem: Problem,
    plan: wideberth::Plan,
}

#[pymethods]
impl Plan {
    /// The text of a file with the extension of `path`.
    fn render(&self, py: Python<'_>, path: PathBuf) -> Result<String> {
        detached(py, || {
            let output = Output::for_path(&path, self.problem.space())?;
            Ok(output.render(self.problem.get(), &self.plan)?)
        })
    }

    fn describe(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.plan.summary.to_string()))
    }
}
