//! The files that a plan can be written as.

use std::path::Path;

use wideberth_core::Space;
use wideberth_formats::route::{self, Format};

use crate::{BadInput, Plan, Problem, picture};

/// A kind of file for a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// A mission or a line for other programs.
    Route(Format),
    /// An SVG map.
    Picture,
}

impl Output {
    /// The kind that the extension of `path` names, if it can hold a route in `space`.
    pub fn for_path(path: &Path, space: Space) -> Result<Self, BadInput> {
        let refuse = |cause: String| BadInput(format!("cannot write {}: {cause}", path.display()));
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Ok(Self::Picture);
        }
        let format = Format::from_path(path).ok_or_else(|| {
            let known = Format::ALL.map(Format::extension).join(", .");
            refuse(format!("its extension names no format\nhint: use .{known} or .svg"))
        })?;
        format.accepts(space).map_err(|error| refuse(error.to_string()))?;
        Ok(Self::Route(format))
    }

    /// The text of the file that holds `plan`, which `problem` made.
    pub fn render(self, problem: &Problem, plan: &Plan) -> Result<String, BadInput> {
        match self {
            Self::Picture => Ok(picture::of_plan(problem, plan)),
            Self::Route(format) => {
                let fenced = format == Format::Plan;
                let fence = if fenced { problem.geofence(plan).zones } else { Vec::new() };
                route::render(&plan.route, format, &fence)
                    .map_err(|error| BadInput(error.to_string()))
            }
        }
    }
}
