//! Briefings, and their files.

use std::path::PathBuf;

use pyo3::prelude::*;
use wideberth::brief::BriefFormat;
use wideberth_formats::file::Fingerprint;

use crate::airspace::Source;
use crate::error::{Error, Result, detached, to_json};
use crate::problem::{Checkable, Problem};
use crate::threads::on_own_threads;

/// The briefing for a mission.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Briefing {
    problem: Problem,
    briefing: wideberth::brief::Briefing,
}

#[pymethods]
impl Briefing {
    /// `settings` is JSON, and `inputs` are the other files that were read.
    #[new]
    fn new(
        py: Python<'_>,
        problem: Problem,
        mission: Checkable,
        settings: String,
        inputs: Vec<PathBuf>,
    ) -> PyResult<Self> {
        on_own_threads(py, 1, move || {
            let settings = serde_json::from_str(&settings).map_err(Error::bad_input)?;
            let mut fingerprints = vec![match &mission {
                Checkable::File(Source::File(path)) => Fingerprint::of(path)?,
                Checkable::File(Source::Memory(name, bytes)) => Fingerprint::of_bytes(name, bytes),
                _ => Fingerprint {
                    name: "a flight that is not saved yet".into(),
                    modified: None,
                    sha256: None,
                },
            }];
            fingerprints.extend(
                inputs
                    .iter()
                    .map(|path| Fingerprint::of(path))
                    .collect::<std::result::Result<Vec<_>, _>>()?,
            );
            let mut briefing =
                problem.get().brief(&mission.flight(&problem)?, &settings, fingerprints)?;
            problem.complete(&mut briefing.verdict.remarks);
            Ok(Self { problem, briefing })
        })
    }

    fn summary(&self, py: Python<'_>) -> Result<String> {
        detached(py, || to_json(&self.briefing))
    }

    fn describe(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.briefing.to_string()))
    }

    /// The text of the file that the extension of `path` names.
    fn render(&self, py: Python<'_>, path: PathBuf) -> Result<String> {
        detached(py, || {
            Ok(self.problem.get().render_briefing(&self.briefing, BriefFormat::for_path(&path)?))
        })
    }
}
