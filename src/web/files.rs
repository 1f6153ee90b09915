//! The calls that list, open, save and close files.

use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, Request, State};
use serde::{Deserialize, Serialize};
use wideberth::{Space, stops};
use wideberth_copernicus::{AUTO, SeaOptions};
use wideberth_formats::file;
use wideberth_options::FlightOptions;

use super::http::{self, BadRequest, Reply, bad};
use super::job::{self, Job, MapStop, Shape};
use super::kind::OpenAs;
use super::workspace::OpenFile;
use super::{App, FileKind, MAX_JSON_BYTES, ServerState, Workspace};

/// The open files, and what the page starts from.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FilesReply<'a> {
    /// Differs after every change to the files.
    revision: String,
    files: &'a [OpenFile],
    settings: &'a FlightOptions,
    /// What they would be without the command's options.
    defaults: FlightOptions,
    /// A new job with the starting settings.
    start: &'a Job,
    /// The base map's URL template.
    tiles: &'a str,
    /// Where terrain is fetched from, once that is asked for.
    terrain_url: String,
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, bool>"))]
    sea: SeaOptions,
    max_file_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    opened: Option<Opened>,
}

/// What a file gave that belongs to the tab that opened it.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Opened {
    stops: Option<Vec<MapStop>>,
    shapes: Option<Vec<Shape>>,
    job: Option<Job>,
    warnings: Vec<String>,
}

fn describe(app: &ServerState, workspace: &Workspace, opened: Option<Opened>) -> Reply {
    let reply = FilesReply {
        revision: workspace.revision(),
        files: workspace.files(),
        settings: &app.start.settings,
        defaults: FlightOptions::default(),
        start: &app.start,
        tiles: &app.tiles,
        terrain_url: workspace.terrain_url(),
        sea: workspace.sea(),
        max_file_bytes: file::MAX_BYTES,
        opened,
    };
    http::json(workspace, &reply)
}

type Asked<T> = Result<Query<T>, QueryRejection>;

fn query<T>(asked: Asked<T>) -> Result<T, BadRequest> {
    asked.map(|Query(query)| query).map_err(|error| bad(error.body_text()))
}

pub async fn list(State(app): App) -> Reply {
    describe(&app, &app.workspace(), None)
}

/// The name only labels the bytes. Nothing is read or written under it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    name: String,
    kind: Option<OpenAs>,
    revision: Option<String>,
}

pub async fn add(State(app): App, upload: Asked<Upload>, request: Request) -> Reply {
    let Upload { name, kind, revision } = query(upload)?;
    let bytes = http::body(request, file::MAX_BYTES as usize).await?;
    http::compute(move || {
        let (revision, mut opened) = (revision.as_deref(), Opened::default());
        let workspace = match kind.unwrap_or_else(|| OpenAs::guess(&name, &bytes)) {
            OpenAs::Kept(kind) => {
                let next = app.change(revision, |old| Ok(old.with_file(&name, kind, bytes)?))?;
                return describe(&app, &next, None);
            }
            OpenAs::Job => app.change(revision, |old| {
                let (next, job, warnings) = job::open(old, &name, &bytes)?;
                (opened.job, opened.warnings) = (Some(job), warnings);
                Ok(next)
            })?,
            OpenAs::Stops => {
                let list = stops::parse(&name, &bytes, Space::Geographic).map_err(bad)?;
                opened.stops = Some(list.stops.into_iter().map(MapStop::from).collect());
                opened.warnings = list.warnings;
                app.workspace()
            }
            site @ (OpenAs::Area | OpenAs::Corridor) => {
                let (shapes, warnings) =
                    job::read_site(&name, &bytes, matches!(site, OpenAs::Corridor))?;
                (opened.shapes, opened.warnings) = (Some(shapes), warnings);
                app.workspace()
            }
        };
        describe(&app, &workspace, Some(opened))
    })
    .await
}

/// An identifier means a file only under the revision that listed it.
#[derive(Deserialize)]
pub struct Seen {
    revision: Option<String>,
}

pub async fn remove(State(app): App, Path(id): Path<String>, seen: Asked<Seen>) -> Reply {
    let Seen { revision } = query(seen)?;
    http::compute(move || {
        let next =
            app.change(revision.as_deref(), |old| Ok(old.without_file(old.file(&id)?.id)?))?;
        describe(&app, &next, None)
    })
    .await
}

pub async fn save_zones(State(app): App, Path(id): Path<String>, seen: Asked<Seen>) -> Reply {
    let Seen { revision } = query(seen)?;
    http::compute(move || {
        let workspace = app.workspace();
        let text = workspace.geojson(workspace.at(revision.as_deref())?.file(&id)?)?;
        Ok(http::attachment(&workspace, "zones", ("geojson", text.into()), &[]))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TerrainRequest {
    /// Whether tiles are to be fetched from now on, as flights touch them.
    #[serde(default)]
    fetch: bool,
    sea: Option<SeaOptions>,
}

pub async fn set_terrain(State(app): App, request: Request) -> Reply {
    let body = http::body(request, MAX_JSON_BYTES).await?;
    let (revision, TerrainRequest { fetch, sea }) = http::parse(&body)?;
    http::compute(move || {
        let next = app.change(revision.as_deref(), |old| {
            let next = old.with_sea(sea.unwrap_or(old.sea()))?;
            Ok(if fetch { next.with_path(AUTO.as_ref(), FileKind::Terrain)? } else { next })
        })?;
        describe(&app, &next, None)
    })
    .await
}
