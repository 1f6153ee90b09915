//! Flights that the checker has passed, and their files.

use std::path::PathBuf;

use pyo3::prelude::*;
use wideberth::repair::{RepairOptions, Repaired};
use wideberth::{Document, FlightPlan, Output};

use crate::error::{Result, detached, to_json};
use crate::problem::Problem;

/// The path and bytes of each file, and warnings of what they together leave out.
pub type Files = (Vec<(PathBuf, Vec<u8>)>, Vec<String>);

/// What the extensions of `paths` name.
pub fn outputs_for(problem: &Problem, paths: &[PathBuf]) -> Result<Vec<Output>> {
    paths.iter().map(|path| Ok(Output::for_path(path, problem.space())?)).collect()
}

/// `files` with one of `paths` for each kind.
pub fn named(files: wideberth::Files, paths: &[PathBuf]) -> Files {
    (
        files.named(paths).into_iter().map(|(path, bytes)| (path, bytes.into())).collect(),
        files.warnings,
    )
}

/// The files that the extensions of `paths` name, for each of `plans`.
pub fn files_of(problem: &Problem, plans: &[wideberth::Plan], paths: &[PathBuf]) -> Result<Files> {
    Ok(named(problem.get().files(plans, &outputs_for(problem, paths)?)?, paths))
}

/// A planned route.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Plan {
    pub problem: Problem,
    pub plan: wideberth::Plan,
}

#[pymethods]
impl Plan {
    fn summary(&self, py: Python<'_>) -> Result<String> {
        detached(py, || to_json(&self.plan.summary))
    }

    fn describe(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.plan.summary.to_string()))
    }

    /// The files that the extensions of `paths` name.
    fn render(&self, py: Python<'_>, paths: Vec<PathBuf>) -> Result<Files> {
        detached(py, || files_of(&self.problem, std::slice::from_ref(&self.plan), &paths))
    }
}

self_cell::self_cell!(
    /// A repair together with the problem and the mission that it borrows.
    struct OwnedRepair {
        owner: (Problem, Document),
        #[covariant]
        dependent: Repaired,
    }
);

/// A repaired mission.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Repair(OwnedRepair);

#[pymethods]
impl Repair {
    fn summary(&self, py: Python<'_>) -> Result<String> {
        detached(py, || to_json(&self.0.borrow_dependent().report))
    }

    fn describe(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.0.borrow_dependent().report.to_string()))
    }

    /// The files that the extensions of `paths` name.
    fn render(&self, py: Python<'_>, paths: Vec<PathBuf>) -> Result<Files> {
        detached(py, || {
            let outputs = outputs_for(&self.0.borrow_owner().0, &paths)?;
            Ok(named(self.0.borrow_dependent().files(&outputs)?, &paths))
        })
    }
}

impl Repair {
    pub fn new(problem: Problem, mission: Document, options: RepairOptions) -> Result<Self> {
        let repair = OwnedRepair::try_new((problem, mission), |(problem, mission)| {
            problem.get().repair(mission, options).map(|mut repaired| {
                problem.complete(&mut repaired.report.remarks);
                repaired
            })
        });
        Ok(Self(repair?))
    }

    pub fn flight(&self) -> &FlightPlan {
        self.0.borrow_dependent().plan()
    }
}
