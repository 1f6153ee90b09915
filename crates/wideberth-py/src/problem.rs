//! Planning and repairing under one set of options.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use wideberth::repair::RepairOptions;
use wideberth::{FlightPlan, MissionFormat, Output};

use crate::airspace::{Airspace, Source};
use crate::error::{Error, Result, detached, to_json};
use crate::options::{Keywords, flight_options};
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
            let options = flight_options(options, vehicle.as_deref())?;
            let owned = Owned::try_new(airspace.indexed.clone(), |airspace| {
                options.problem(airspace, terrain.map(Terrain::shared), &Keywords)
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

    /// The verdict on a mission's file, or on a flight that was planned or repaired here, as JSON
    /// and in words.
    fn check(&self, py: Python<'_>, mission: Checkable) -> Result<(String, String)> {
        detached(py, || {
            let verdict = match mission {
                Checkable::Flight(flight) => self.get().check(&flight.get().0)?,
                Checkable::File(source) => self.get().check(source.mission()?.plan())?,
            };
            Ok((to_json(&verdict)?, verdict.to_string()))
        })
    }

    /// The repaired flight; by extension, its file or the exception that says why there is none; and
    /// the report as JSON and in words.
    fn repair<'py>(
        &self,
        py: Python<'py>,
        mission: Source,
        drop_blocked: bool,
        add_fence: bool,
    ) -> PyResult<(Flight, Bound<'py, PyDict>, String, String)> {
        let (flight, files, json, words) = detached(py, || {
            let document = mission.mission()?;
            let repaired =
                self.get().repair(&document, RepairOptions { drop_blocked, add_fence })?;
            let with_omissions = |file: wideberth::CheckedFile| {
                (file.text().to_owned(), repaired.omissions(&[file]))
            };
            let files = MissionFormat::ALL
                .map(|format| (format, repaired.render(format).map(with_omissions)));
            Ok((
                Flight(repaired.plan().clone()),
                files,
                to_json(&repaired.report)?,
                repaired.report.to_string(),
            ))
        })?;
        let by_extension = PyDict::new(py);
        for (format, file) in files {
            match file.map_err(Error::from) {
                Ok(file) => by_extension.set_item(format.extension(), file)?,
                Err(error) => by_extension.set_item(format.extension(), PyErr::from(error))?,
            }
        }
        Ok((flight, by_extension, json, words))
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

/// A flight plan that can be checked again, but not written.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Flight(FlightPlan);

#[derive(FromPyObject)]
enum Checkable {
    Flight(Py<Flight>),
    File(Source),
}

/// A checked route.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Plan {
    problem: Problem,
    plan: wideberth::Plan,
}

#[pymethods]
impl Plan {
    fn flight(&self) -> Flight {
        Flight(self.plan.flight.plan().clone())
    }

    /// The text of a file with the extension of `path`, and warnings of what that leaves out.
    fn render(&self, py: Python<'_>, path: PathBuf) -> Result<(String, Vec<String>)> {
        detached(py, || {
            let output = Output::for_path(&path, self.problem.space())?;
            let (problem, plan) = (self.problem.get(), &self.plan);
            Ok((
                problem.render(plan, output)?.text().into(),
                problem.omissions(plan, output.mission().as_slice()),
            ))
        })
    }

    fn describe(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.plan.summary.to_string()))
    }
}
