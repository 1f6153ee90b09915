//! Zones and paths as the page draws them.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use wideberth::picture::zone_style;
use wideberth::{Outlook, Settings};
use wideberth_core::{Coord, Envelope, Outline, Space, Volume, Zone};
use wideberth_draw::ZoneStyle;
use wideberth_options::FlightOptions;

use super::http::{self, HttpError, Reply};
use super::{Workspace, refusal};

const EARTH: Space = Space::Geographic;
/// A geodesic this long is straight on the map to a few decimetres.
const STRAIGHT_M: f64 = 2_000.0;
/// How far a drawn circle may sag between its points, in metres.
const SAG_M: f64 = 0.2;
/// About the most points of traffic that are drawn.
const TRACK_POINTS: usize = 50_000;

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

    fn circle(centre: Coord, radius_m: f64) -> Self {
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
    conditions: &'a str,
    contact: &'a str,
    /// Its names and messages in other languages.
    translations: &'a str,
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
    pub fn of(zone: &'a Zone, translations: &'a str) -> Self {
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
            conditions: &zone.conditions,
            contact: &zone.contact,
            translations,
            active: zone.schedule.lines(None).join("; "),
            volumes: zone.volumes.iter().map(volume).collect(),
        }
    }
}

pub fn zones(workspace: &Workspace) -> Reply {
    let zones = workspace.files().iter().flat_map(|file| {
        workspace.zones_of(file).iter().map(|zone| MapZone::of(zone, file.translations(zone)))
    });
    http::json(workspace, &zones.collect::<Vec<_>>())
}

/// The way of one aircraft in the open traffic.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Track<'a> {
    id: &'a str,
    line: Line,
}

pub fn traffic(workspace: &Workspace) -> Reply {
    let recordings = workspace.traffic().map_or(&[][..], |(_, traffic)| &traffic.recordings);
    let step = recordings.iter().map(|it| it.reports.len()).sum::<usize>() / TRACK_POINTS + 1;
    let tracks = recordings.iter().map(|it| {
        let reports = it.reports.iter().step_by(step).chain(it.reports.last());
        Track { id: &it.id, line: Line(reports.map(|report| report.at).collect()) }
    });
    http::json(workspace, &tracks.collect::<Vec<_>>())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PeriodsRequest {
    /// Places in the list of zones.
    zones: Vec<usize>,
    depart: Option<Timestamp>,
}

/// When a zone is active.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Periods {
    /// All of them, beginning with those of the departure, or else of the present.
    periods: Vec<String>,
    /// Whether it is active at the departure, if there is one.
    is_active: Option<bool>,
}

pub fn periods(workspace: &Workspace, PeriodsRequest { zones, depart }: PeriodsRequest) -> Reply {
    let of_zone = |index: &usize| {
        let zone = workspace.airspace().zones().get(*index)?;
        let place = match &zone.volumes.first()?.outline {
            Outline::Circle { centre, .. } => centre,
            Outline::Polygon { shell, .. } => shell.first()?,
        };
        Some(Periods {
            periods: zone.schedule.lines(Some(depart.unwrap_or_else(Timestamp::now))),
            is_active: depart.map(|time| zone.schedule.is_active(time, place.lat_lon())),
        })
    };
    let all: Option<Vec<_>> = zones.iter().map(of_zone).collect();
    http::json(workspace, &all.ok_or_else(|| HttpError::bad("there is no such zone"))?)
}

/// The stretches of the flight in `envelope` from which a return is in conflict.
pub fn return_lines(envelope: &Envelope, outlook: &Outlook) -> Vec<Line> {
    let line = |[from_m, to_m]: [f64; 2]| Line::through(envelope.stretch(from_m, to_m));
    outlook.stretches_m().into_iter().map(line).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LooksRequest {
    #[serde(default)]
    settings: FlightOptions,
}

/// What the zones mean to a flight.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LooksReply {
    /// A letter for each volume.
    looks: String,
    /// The margin of each volume, or one for all.
    margins_m: Vec<f64>,
    /// What reading the files gave, and whether they hold at the departure.
    warnings: Vec<String>,
    /// The names of the zones that `allow` and `caution` select as `FILE#ID`.
    names: BTreeMap<String, String>,
}

pub fn looks(workspace: &Workspace, request: LooksRequest) -> Reply {
    let options = FlightOptions { planner: Default::default(), ..request.settings };
    let problem = workspace.problem(&options)?;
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
    let Settings { allow, caution, depart, .. } = &options.settings;
    let name = |word: &String| {
        let zone = airspace.zones().iter().find(|zone| zone.answers_to(word))?;
        Some((word.clone(), refusal::name(zone).into()))
    };
    let reply = LooksReply {
        looks: airspace.parts().map(letter).collect(),
        margins_m,
        warnings: workspace.warnings_at(*depart),
        names: allow.iter().chain(caution).filter(|it| it.contains('#')).filter_map(name).collect(),
    };
    http::json(workspace, &reply)
}
