//! Surveys, and their files.

use std::path::PathBuf;

use pyo3::prelude::*;
use wideberth::survey::{Sensor, Site, SurveySettings};
use wideberth_formats::file;
use wideberth_formats::zones::{ReadOptions, ZoneFile};

use crate::airspace::Source;
use crate::error::{Error, Result, detached, to_json};
use crate::problem::Problem;
use crate::results::{Files, files_of};
use crate::threads::on_own_threads;

/// A planned survey.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Survey {
    problem: Problem,
    survey: wideberth::survey::Survey,
}

#[pymethods]
impl Survey {
    /// The survey of the shapes in `sources`, which are a corridor if it has a width. `settings` is JSON,
    /// and `camera` a name or a file.
    #[new]
    fn new(
        py: Python<'_>,
        problem: Problem,
        sources: Vec<Source>,
        width_m: Option<f64>,
        home: Option<[f64; 2]>,
        settings: String,
        camera: Option<PathBuf>,
    ) -> PyResult<Self> {
        on_own_threads(py, 0, move || {
            let (space, mut shapes) = (problem.space(), ZoneFile::default());
            for source in &sources {
                shapes.absorb(source.zones(&ReadOptions {
                    space,
                    keeps_lines: true,
                    ..ReadOptions::default()
                })?);
            }
            let site = match width_m {
                Some(width_m) => Site::corridor_in(&shapes, width_m),
                None => Site::area_in(&mut shapes),
            };
            let mut settings: SurveySettings =
                serde_json::from_str(&settings).map_err(Error::bad_input)?;
            settings.camera = match camera {
                Some(path) if path.is_file() => {
                    Some(Sensor::parse(&file::text(&file::read(&path)?))?)
                }
                name => name.map(|name| Sensor::named(&name.to_string_lossy())).transpose()?,
            };
            let home = home.map(|[first, second]| space.typed(first, second));
            let mut survey = problem.get().survey(&site, home, &settings)?;
            survey.report.summary.remarks.warnings.splice(..0, shapes.warnings);
            problem.complete(&mut survey.report.summary.remarks);
            Ok(Self { problem, survey })
        })
    }

    fn summary(&self, py: Python<'_>) -> Result<String> {
        detached(py, || to_json(&self.survey.report))
    }

    fn describe(&self, py: Python<'_>) -> Result<String> {
        detached(py, || Ok(self.survey.report.to_string()))
    }

    /// The files that the extensions of `paths` name, for each flight.
    fn render(&self, py: Python<'_>, paths: Vec<PathBuf>) -> Result<Files> {
        detached(py, || files_of(&self.problem, &self.survey.flights, &paths))
    }
}
