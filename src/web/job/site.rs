//! A survey's site as the page draws it.

use serde::{Deserialize, Serialize};
use wideberth::survey::{Sensor, Site, Survey, SurveySettings};
use wideberth::{Coord, Error, LatLon, Problem, Space, zones};
use wideberth_core::Outline;

use crate::web::http::BadRequest;
use crate::web::workspace::with_remedy;

const CIRCLE_CORNERS: usize = 96;

/// An outline and then its holes, or one centre line.
pub type Shape = Vec<Vec<LatLon>>;

/// What is to be surveyed, and how.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SurveyTask {
    pub shapes: Vec<Shape>,
    /// Whether the shapes are centre lines.
    pub corridor: bool,
    /// A corridor's width, in metres.
    pub width: Option<f64>,
    /// Where it takes off and lands. Without it, on a line.
    pub from: Option<LatLon>,
    /// The name of a shipped camera, in place of the pattern's.
    pub camera: Option<String>,
    pub pattern: SurveySettings,
}

impl SurveyTask {
    pub fn plan(&self, problem: &Problem) -> Result<Survey, Error> {
        if self.shapes.is_empty() {
            return Err(Error::Survey("a survey needs an area or a corridor".into()));
        }
        let line = |ring: &Vec<LatLon>| Vec::from_iter(ring.iter().copied().map(Coord::from));
        let polygon = |rings: &Shape| {
            let (shell, holes) = rings.split_first()?;
            Some(Outline::Polygon { shell: line(shell), holes: holes.iter().map(line).collect() })
        };
        let mut pattern = self.pattern.clone();
        pattern.camera = self.camera.as_deref().map(Sensor::named).transpose()?.or(pattern.camera);
        pattern.crosshatch &= !self.corridor;
        let site = if self.corridor {
            let width_m = self.width.ok_or(Error::Survey("a corridor needs its width".into()))?;
            Site::Corridor(self.shapes.iter().flatten().map(line).collect(), width_m)
        } else {
            Site::Area(self.shapes.iter().filter_map(polygon).collect())
        };
        problem.survey(&site, self.from.map(Coord::from), &pattern)
    }
}

/// The areas or the centre lines in a file, and its warnings.
pub fn read_site(
    name: &str,
    bytes: &[u8],
    is_corridor: bool,
) -> Result<(Vec<Shape>, Vec<String>), BadRequest> {
    let options = zones::ReadOptions { keeps_lines: true, ..zones::ReadOptions::default() };
    let mut file = zones::parse(name, bytes, &options).map_err(with_remedy)?;
    let ring = |line: &Vec<Coord>| Vec::from_iter(line.iter().map(|at| at.lat_lon()));
    let rings = |outline: &Outline| match outline {
        Outline::Polygon { shell, holes } => [shell].into_iter().chain(holes).map(ring).collect(),
        Outline::Circle { centre, radius_m } => {
            vec![ring(&Space::Geographic.circle(*centre, *radius_m, CIRCLE_CORNERS).collect())]
        }
    };
    let site = if is_corridor { Site::corridor_in(&file, 0.0) } else { Site::area_in(&mut file) };
    let shapes: Vec<Shape> = match site {
        Site::Area(outlines) => outlines.iter().map(rings).collect(),
        Site::Corridor(lines, _) => lines.iter().map(|line| vec![ring(line)]).collect(),
    };
    if shapes.is_empty() {
        return Err(BadRequest(format!(
            "{name} holds no {}",
            if is_corridor { "line" } else { "area" }
        )));
    }
    Ok((shapes, file.warnings))
}
