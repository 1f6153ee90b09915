//! Zones and paths as the page draws them.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize, Serializer};
use wideberth::picture::zone_style;
use wideberth_core::{Coord, Outline, Space, Volume, Zone};
use wideberth_draw::ZoneStyle;
use wideberth_options::FlightOptions;

use super::Workspace;
use super::http::{self, Reply};

const EARTH: Space = Space::Geographic;
/// A geodesic this long is straight on the map to a few decimetres.
const STRAIGHT_M: f64 = 2_000.0;
/// How far a drawn circle may sag between its points, in metres.
const SAG_M: f64 = 0.2;

/// Positions as one flat list, latitude first and to a centimetre, which is quick to parse.
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "Vec<f64>"))]
pub struct Line(Vec<Coord>);

impl Serialize for Line {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rounded = self.0.iter().map(|&at| EARTH.rounded(at));
        serializer.collect_seq(rounded.flat_map(|at| [at.y, at.x]))
    }
}

impl Line {
    /// The geodesics through `corners`.
    pub fn through(corners: impl IntoIterator<Item = Coord>) -> Self {
        let mut points: Vec<Coord> = Vec::new();
        for to in corners {
            if let Some(&from) = points.last() {
                let steps = (EARTH.distance(from, to) / STRAIGHT_M).ceil().min(200.0);
                let shares = (1..steps as u32).map(|step| f64::from(step) / steps);
                points.extend(shares.map(|share| EARTH.along(from, to, share)));
            }
            points.push(to);
        }
        Self(points)
    }

    pub fn circle(centre: Coord, radius_m: f64) -> Self {
        let corners = (PI * (radius_m / (2.0 * SAG_M)).sqrt()).ceil().clamp(24.0, 720.0);
        Self(EARTH.circle(centre, radius_m, corners as usize).collect())
    }
}

/// A zone, with its limits and times in words.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MapZone<'a> {
    id: &'a str,
    name: &'a str,
    restriction: String,
    classes: &'a [String],
    message: &'a str,
    active: String,
    volumes: Vec<MapVolume>,
}

/// An outline and its holes.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct MapVolume {
    heights: String,
    rings: Vec<Line>,
}

impl<'a> MapZone<'a> {
    pub fn of(zone: &'a Zone) -> Self {
        let volume = |volume: &Volume| MapVolume {
            heights: format!("{} to {}", volume.floor, volume.ceiling),
            rings: match &volume.outline {
                Outline::Circle { centre, radius_m } => vec![Line::circle(*centre, *radius_m)],
                Outline::Polygon { shell, holes } => {
                    [shell].into_iter().chain(holes).cloned().map(Line).collect()
                }
            },
        };
        Self {
            id: &zone.id,
            name: &zone.name,
            restriction: zone.restriction.to_string(),
            classes: &zone.classes,
            message: &zone.message,
            active: zone.schedule.to_string(),
            volumes: zone.volumes.iter().map(volume).collect(),
        }
    }
}

pub fn zones(workspace: &Workspace) -> Reply {
    http::json(workspace, &workspace.airspace().zones().iter().map(MapZone::of).collect::<Vec<_>>())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WithSettings {
    #[serde(default)]
    pub settings: FlightOptions,
}

/// What the zones mean to a flight.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LooksReply {
    /// A letter for each volume.
    looks: String,
    /// The margin of each volume, or one for all.
    margins_m: Vec<f64>,
}

pub fn looks(workspace: &Workspace, request: WithSettings) -> Reply {
    let problem =
        workspace.problem(&FlightOptions { planner: Default::default(), ..request.settings })?;
    let airspace = problem.airspace();
    let letter = |part| match zone_style(&problem, part) {
        ZoneStyle::Open => 'o',
        ZoneStyle::Costly => 'c',
        ZoneStyle::Inclusion => 'i',
        ZoneStyle::Blocking => 'b',
        ZoneStyle::Passable => 'p',
    };
    let margins = problem.checker().margins();
    let margins_m = match margins.widest_m() {
        same_m if same_m == margins.narrowest_m() => vec![same_m],
        _ => airspace.parts().map(|part| margins.of(part)).collect(),
    };
    http::json(workspace, &LooksReply { looks: airspace.parts().map(letter).collect(), margins_m })
}
