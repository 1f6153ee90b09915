//! Planning, checking and repairing under one set of options.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use wideberth::Remarks;
use wideberth::repair::RepairOptions;
use wideberth_formats::zones::ZoneFile;

use crate::airspace::{Airspace, Source};
use crate::error::{Result, detached, to_json};
use crate::options::{Keywords, flight_options};
use crate::results::{Plan, Repair};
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
    ) -> Result<Self> {
        detached(py, || {
            let options = flight_options(options, vehicle.as_deref())?;
            let owned = Owned::try_new(airspace.indexed.clone(), |airspace| {
                options.problem(airspace, terrain.map(Terrain::shared), &Keywords)
            });
            Ok(Self { owned: Arc::new(owned?), zone_files: airspace.remarks.clone() })
        })
    }

    /// The plan through `stops`, each as users type it.
    fn plan(&self, py: Python<'_>, stops: Vec<[f64; 2]>) -> Result<Plan> {
        detached(py, || {
            let mut plan = self.get().plan(&self.positions(&stops))?;
            self.complete(&mut plan.summary.remarks);
            Ok(Plan { problem: self.clone(), plan })
        })
    }

    fn warnings(&self, py: Python<'_>, stops: Vec<[f64; 2]>) -> Result<Vec<String>> {
        detached(py, || Ok(self.get().warnings(&self.positions(&stops))))
    }

    /// The verdict on a mission's file, or on a flight that was planned or repaired here, as JSON
    /// and in words.
    fn check(&self, py: Python<'_>, mission: Checkable) -> Result<(String, String)> {
        detached(py, || {
            let mut verdict = match mission {
                Checkable::Plan(route) => self.get().check(route.get().plan.flight.plan())?,
                Checkable::Repair(repair) => self.get().check(repair.get().flight())?,
                Checkable::File(source) => self.get().check(source.mission()?.plan())?,
                Checkable::Line(rows) => {
                    let corner =
                        |&[a, b, height_m]: &[f64; 3]| (self.space().typed(a, b), height_m);
                    let line: Vec<_> = rows.iter().map(corner).collect();
                    self.get().check(&self.get().flight_along(&line)?)?
                }
            };
            self.complete(&mut verdict.remarks);
            Ok((to_json(&verdict)?, verdict.to_string()))
        })
    }

    fn repair(
        &self,
        py: Python<'_>,
        mission: Source,
        drop_blocked: bool,
        add_fence: bool,
    ) -> Result<Repair> {
        let options = RepairOptions { drop_blocked, add_fence };
        detached(py, || Repair::new(self.clone(), mission.mission()?, options))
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

#[derive(FromPyObject)]
enum Checkable {
    Plan(Py<Plan>),
    Repair(Py<Repair>),
    File(Source),
    /// Positions as users type them, each with its height.
    Line(Vec<[f64; 3]>),
}
