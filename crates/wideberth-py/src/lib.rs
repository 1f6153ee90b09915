//! `wideberth._native`, the compiled half of the Python package.
//!
//! It only carries values across: options and reports as JSON, bulk numbers as NumPy arrays. The
//! classes that users meet are in `python/wideberth`, and `_native.pyi` there types this module.

mod airspace;
mod arrays;
mod batch;
mod brief;
mod day;
mod error;
mod filters;
mod grid;
mod moving;
mod options;
mod policies;
mod problem;
mod results;
mod simulation;
mod survey;
mod terrain;
mod threads;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;
    use wideberth_draw::colour;

    #[pymodule_export]
    use crate::{
        airspace::{Airspace, read, write},
        batch::batch,
        brief::Briefing,
        day::Day,
        filters::{Filter, Tuning, design_filter},
        grid::{GridAgent, GridAgents, LocalEpisode, LocalNetwork, PyGrid},
        moving::{Drones, check_scenes, named_scenes},
        policies::{MovingComparison, MovingPolicy, moving_methods},
        problem::{Problem, position},
        results::{Plan, Repair},
        simulation::simulate,
        survey::Survey,
        terrain::Terrain,
    };

    #[pymodule_init]
    fn constants(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        // A copy of examples/zones.json, since a packaged crate holds only its own folder.
        module.add("EXAMPLE_ZONES", include_str!("example_zones.json"))?;
        module.add("GATE", wideberth_track::FilterSettings::GATE)?;
        module.add("RAYS", wideberth_sim::RAYS)?;
        module.add("STEP_S", wideberth_sim::square::STEP_S)?;
        module.add("GOAL_RADIUS", wideberth_sim::square::GOAL_RADIUS)?;
        let colours = [
            ("free", colour::PAPER),
            ("caution", colour::ORANGE),
            ("keep_out", colour::RED),
            ("static", colour::GREY),
            ("goal", colour::GREEN),
            ("drone", colour::BLUE),
        ];
        module.add("COLOURS", std::collections::BTreeMap::from(colours))
    }
}
