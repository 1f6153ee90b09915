//! Planning, checking and repairing under one set of options.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use wideberth::repair::RepairOptions;
use wideberth::stops::{self, StopList};
use wideberth::{FlightPlan, Itinerary, Permits, Remarks};
use wideberth_formats::zones::ZoneFile;

use crate::airspace::{Airspace, Source};
use crate::error::{Error, Result, detached, to_json};
use crate::options::{Keywords, flight_options};
use crate::results::{Files, Plan, Repair, named, outputs_for};
use crate::terrain::Terrain;
use crate::threads::on_own_threads;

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
#[pyclass(frozen, from_py_object, module = "wideberth._native")]
pub struct Problem {
    owned: Arc<Owned>,
    /// All that the zone files held but the zones.
    zone_files: Arc<ZoneFile>,
}

#[pymethods]
impl Problem {
    #[new]
    fn new(
        py: Python<'_>,
        airspace: &Airspace,
        options: &str,
        terrain: Option<&Terrain>,
        vehicle: Option<PathBuf>,
        permits: Option<PathBuf>,
    ) -> Result<Self> {
        detached(py, || {
            let options = flight_options(options, vehicle.as_deref())?;
            let (mut indexed, mut zone_files) =
                (airspace.indexed.clone(), airspace.remarks.clone());
            if let Some(path) = permits {
                let (space, mut zones) = (indexed.space(), indexed.zones().to_vec());
                Arc::make_mut(&mut zone_files)
                    .warnings
                    .extend(Permits::read(&path)?.apply(&mut zones, space)?);
                indexed = wideberth_core::Airspace::new(space, zones)?.into();
            }
            let owned = Owned::try_new(indexed, |airspace| {
                options.problem(airspace, terrain.map(Terrain::shared), &Keywords)
            });
            Ok(Self { owned: Arc::new(owned?), zone_files })
        })
    }

    /// The plan through `stops`, each as users type it.
    fn plan(&self, py: Python<'_>, stops: Vec<[f64; 2]>) -> PyResult<Plan> {
        let problem = self.clone();
        // Only the order of many stops is worked out on all cores.
        on_own_threads(py, usize::from(stops.len() <= 2), move || {
            let mut plan = problem.get().plan(&problem.positions(&stops))?;
            problem.complete(&mut plan.summary.remarks);
            Ok(Plan { problem, plan })
        })
    }

    /// The plan through the stops in the file called `name`, and then to any `goal`.
    fn plan_stops(
        &self,
        py: Python<'_>,
        name: String,
        content: Vec<u8>,
        goal: Option<[f64; 2]>,
    ) -> PyResult<Plan> {
        let problem = self.clone();
        on_own_threads(py, 0, move || {
            let StopList { mut stops, warnings } =
                stops::parse(&name, &content, problem.space()).map_err(Error::bad_input)?;
            stops.extend(problem.positions(goal.as_slice()).into_iter().map(Into::into));
            let mut plan = problem
                .get()
                .plan_itinerary(&Itinerary { stops, has_free_goal: goal.is_none() })?;
            plan.summary.remarks.warnings.splice(..0, warnings);
            problem.complete(&mut plan.summary.remarks);
            Ok(Plan { problem, plan })
        })
    }

    fn warnings(&self, py: Python<'_>, stops: Vec<[f64; 2]>) -> Result<Vec<String>> {
        detached(py, || Ok(self.get().warnings(&self.positions(&stops))))
    }

    /// The verdict on a mission's file, or on a flight that was planned or repaired here, as JSON
    /// and in words.
    fn check(&self, py: Python<'_>, mission: Checkable) -> Result<(String, String)> {
        detached(py, || {
            let mut verdict = self.get().check(&mission.flight(self)?)?;
            self.complete(&mut verdict.remarks);
            Ok((to_json(&verdict)?, verdict.to_string()))
        })
    }

    /// The clear `mission` in the formats that the extensions of `paths` name.
    fn convert(&self, py: Python<'_>, mission: Source, paths: Vec<PathBuf>) -> Result<Files> {
        detached(py, || {
            Ok(named(self.get().convert(&mission.mission()?, &outputs_for(self, &paths)?)?, &paths))
        })
    }

    fn repair(
        &self,
        py: Python<'_>,
        mission: Source,
        drop_blocked: bool,
        add_fence: bool,
    ) -> PyResult<Repair> {
        let (problem, options) = (self.clone(), RepairOptions { drop_blocked, add_fence });
        on_own_threads(py, 0, move || Repair::new(problem, mission.mission()?, options))
    }
}

impl Problem {
    pub fn get(&self) -> &Borrowed<'_> {
        self.owned.borrow_dependent()
    }

    pub fn airspace(&self) -> &wideberth_core::Airspace {
        self.owned.borrow_owner()
    }

    pub fn space(&self) -> wideberth_core::Space {
        self.owned.borrow_owner().space()
    }

    /// Adds what reading the zones gave.
    pub fn complete(&self, remarks: &mut Remarks) {
        remarks.add_zone_files(&self.zone_files, self.get().rules().depart);
    }

    fn positions(&self, typed: &[[f64; 2]]) -> Vec<wideberth_core::Coord> {
        typed.iter().map(|&[first, second]| self.space().typed(first, second)).collect()
    }
}

/// The latitude and longitude in `text`, which may have minutes and seconds.
#[pyfunction]
pub fn position(text: &str) -> Result<(f64, f64)> {
    wideberth_formats::position::parse(text).map(|at| (at.lat, at.lon)).map_err(Error::bad_input)
}

#[derive(FromPyObject)]
pub enum Checkable {
    Plan(Py<Plan>),
    Repair(Py<Repair>),
    File(Source),
    /// Positions as users type them, each with its height.
    Line(Vec<[f64; 3]>),
}

impl Checkable {
    pub fn flight(&self, problem: &Problem) -> Result<FlightPlan> {
        Ok(match self {
            Self::Plan(route) => route.get().plan.flight.plan().clone(),
            Self::Repair(repair) => repair.get().flight().clone(),
            Self::File(source) => source.mission()?.plan().clone(),
            Self::Line(rows) => {
                let corner = |&[a, b, height_m]: &[f64; 3]| (problem.space().typed(a, b), height_m);
                problem.get().flight_along(&Vec::from_iter(rows.iter().map(corner)))?
            }
        })
    }
}
