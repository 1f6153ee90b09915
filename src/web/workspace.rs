//! The files that the map has open. A change makes a new workspace, so a bad file costs nothing.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wideberth::{Failure, Problem, Remarks, Wording};
use wideberth_copernicus::{SeaOptions, TerrainOptions};
use wideberth_core::terrain::Terrain;
use wideberth_core::{Airspace, Space, Zone};
use wideberth_formats::file;
use wideberth_formats::mission::Document;
use wideberth_formats::terrain::Tiles;
use wideberth_formats::tracks::{self, Traffic};
use wideberth_formats::zones::{self, Mapping, ReadOptions, ZoneFile};
use wideberth_options::FlightOptions;

use super::http::{BadRequest, HttpError};
use super::terms::Fields;

/// Made-up zones in ED-318, for trying things out.
const EXAMPLE_ZONES: &str = include_str!("../../examples/zones.json");

/// The most files that are open at once.
const MAX_FILES: usize = 256;
/// The most bytes in them all.
const MAX_TOTAL_BYTES: usize = 1 << 30;

/// What a file is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    /// Published zones. They take the example's place.
    Zones,
    /// Zones drawn by the user.
    Drawing,
    /// The made-up zones that the map opens on.
    Example,
    /// The ground.
    Terrain,
    /// A mission to check and repair. One is open at a time.
    Mission,
    /// Recorded traffic. One file is open at a time.
    Traffic,
}

/// An open file, as the API lists it.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct OpenFile {
    pub id: u64,
    pub name: String,
    pub kind: FileKind,
    /// Its zones' places in the airspace.
    zones: Range<usize>,
    warnings: Vec<String>,
    #[serde(skip)]
    bytes: usize,
    #[serde(skip)]
    content: Arc<Content>,
}

enum Content {
    /// All but the zones themselves, which the airspace holds.
    Zones(ZoneFile),
    TerrainBytes(Vec<u8>),
    TerrainPath(PathBuf),
    Mission(Box<Document>),
    Traffic(Traffic),
}

/// The zones, terrain, mission and traffic that the map works with.
#[derive(Clone)]
pub struct Workspace {
    opened: Timestamp,
    changes: u64,
    files: Vec<OpenFile>,
    airspace: Arc<Airspace>,
    terrain: Option<Arc<dyn Terrain>>,
    terrain_options: TerrainOptions,
    mapping: Option<(String, Mapping)>,
    pub(super) ignore_points: bool,
    /// For the zone files that are opened from now on.
    pub level_height: Option<zones::LevelHeight>,
}

fn bad(cause: impl ToString) -> BadRequest {
    BadRequest(cause.to_string())
}

fn with_remedy(error: zones::ZoneError) -> BadRequest {
    match error.remedy() {
        Some(remedy) => bad(format!("{error}\nhint: {remedy}")),
        None => bad(error),
    }
}

impl Workspace {
    /// A workspace with the example's zones. Zone files are read by the `mapping` file, if any.
    pub fn new(
        mapping: Option<&Path>,
        ignore_points: bool,
        terrain_options: TerrainOptions,
    ) -> Result<Self, BadRequest> {
        let airspace = Arc::new(Airspace::new(Space::Geographic, Vec::new()).map_err(bad)?);
        let empty = Self {
            opened: Timestamp::now(),
            changes: 0,
            files: Vec::new(),
            airspace,
            terrain: None,
            terrain_options,
            mapping: None,
            ignore_points,
            level_height: None,
        };
        let example =
            empty.with_file("example.geojson", Some(FileKind::Example), EXAMPLE_ZONES.into())?;
        let read = |path: &Path| Mapping::read(path).map(|it| (path.display().to_string(), it));
        Ok(Self { mapping: mapping.map(read).transpose().map_err(bad)?, ..example })
    }

    /// This workspace with the file at `path`, which no request can name.
    pub fn with_path(&self, path: &Path, kind: FileKind) -> Result<Self, BadRequest> {
        let name = path.display().to_string();
        match kind {
            FileKind::Terrain => self.with(&name, kind, 0, Content::TerrainPath(path.into())),
            _ => self.with_file(&name, Some(kind), file::read(path).map_err(bad)?),
        }
    }

    /// This workspace with `bytes` in place of any file called `name`. Without a `kind`, the name
    /// and the content decide.
    pub fn with_file(
        &self,
        name: &str,
        kind: Option<FileKind>,
        bytes: Vec<u8>,
    ) -> Result<Self, BadRequest> {
        let (kind, size) = (kind.unwrap_or_else(|| guess(name, &bytes)), bytes.len());
        let content = match kind {
            FileKind::Terrain => Content::TerrainBytes(bytes),
            FileKind::Mission => {
                Content::Mission(Document::parse(name, &bytes).map_err(bad)?.into())
            }
            FileKind::Traffic => match tracks::parse(&file::text(&bytes)) {
                Ok(traffic) if traffic.space == Space::Geographic => Content::Traffic(traffic),
                Ok(_) => {
                    return Err(bad(format!("{name}: the map needs lat and lon, not x and y")));
                }
                Err(cause) => return Err(bad(format!("{name}: {cause}"))),
            },
            FileKind::Zones | FileKind::Drawing | FileKind::Example => {
                let mapping = self.mapping.as_ref().filter(|_| kind == FileKind::Zones);
                let mapping = mapping.map(|(_, mapping)| mapping.clone());
                let options = ReadOptions {
                    space: Space::Geographic,
                    mapping,
                    ignore_points: self.ignore_points,
                    level_height: self.level_height,
                    keeps_lines: false,
                };
                Content::Zones(
                    zones::parse(name, &bytes, &options).map_err(with_remedy)?.named(name),
                )
            }
        };
        self.with(name, kind, size, content)
    }

    /// What the user should be told about the files.
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.files.iter().flat_map(|file| &file.warnings)
    }

    fn with(
        &self,
        name: &str,
        kind: FileKind,
        bytes: usize,
        mut content: Content,
    ) -> Result<Self, BadRequest> {
        let (zones, warnings) = match &mut content {
            Content::Zones(file) => (std::mem::take(&mut file.zones), file.warnings.clone()),
            Content::Traffic(traffic) => (Vec::new(), traffic.warnings.clone()),
            _ => Default::default(),
        };
        let (id, name, content) = (self.changes + 1, name.into(), Arc::new(content));
        let new = OpenFile { id, name, kind, zones: 0..0, warnings, bytes, content };
        self.changed(|old| new.replaces(old), Some((new.clone(), zones)))
    }

    pub(super) fn without_file(&self, id: u64) -> Result<Self, BadRequest> {
        self.changed(|file| file.id == id, None)
    }

    /// Only what the change touches is made again.
    fn changed(
        &self,
        goes: impl Fn(&OpenFile) -> bool,
        new: Option<(OpenFile, Vec<Zone>)>,
    ) -> Result<Self, BadRequest> {
        let (mut touched, mut files): (Vec<_>, Vec<_>) = self.files.iter().cloned().partition(goes);
        let (new, mut added) =
            new.map_or_else(Default::default, |(file, zones)| (Some(file), zones));
        touched.extend(new.clone());
        files.extend(new);
        let bytes: usize = files.iter().map(|file| file.bytes).sum();
        if files.len() > MAX_FILES || bytes > MAX_TOTAL_BYTES {
            return Err(bad(format!(
                "the map holds {MAX_FILES} files and {} MiB at most\nhint: close a file first",
                MAX_TOTAL_BYTES >> 20
            )));
        }
        let mut next = Self { changes: self.changes + 1, files, ..self.clone() };
        if touched.iter().any(OpenFile::has_zones) {
            let mut zones = Vec::new();
            for file in &mut next.files {
                let start = zones.len();
                zones.extend_from_slice(&self.airspace.zones()[file.zones.clone()]);
                if file.id == next.changes {
                    zones.append(&mut added);
                }
                file.zones = start..zones.len();
            }
            next.airspace = Arc::new(Airspace::new(Space::Geographic, zones).map_err(bad)?);
        }
        if touched.iter().any(|file| file.kind == FileKind::Terrain) {
            next.terrain = open_terrain(&next.files, &next.terrain_options)?;
        }
        Ok(next)
    }

    /// Differs after every change, and from one run to the next.
    pub(super) fn revision(&self) -> String {
        format!("{}-{}", self.opened.as_millisecond(), self.changes)
    }

    pub(super) fn files(&self) -> &[OpenFile] {
        &self.files
    }

    pub(super) fn file(&self, id: &str) -> Result<&OpenFile, HttpError> {
        let found = self.files.iter().find(|file| id.parse() == Ok(file.id));
        found.ok_or_else(|| HttpError::new(StatusCode::NOT_FOUND, "no open file has this id"))
    }

    pub(super) fn mapping_name(&self) -> Option<&str> {
        self.mapping.as_ref().map(|(name, _)| name.as_str())
    }

    pub(super) fn airspace(&self) -> &Airspace {
        &self.airspace
    }

    pub(super) fn sea(&self) -> SeaOptions {
        self.terrain_options.sea
    }

    pub(super) fn problem(&self, options: &FlightOptions) -> Result<Problem<'_>, Box<Failure>> {
        self.problem_worded(options, &Fields)
    }

    /// The problem that `options` pose among the open files.
    pub fn problem_worded(
        &self,
        options: &FlightOptions,
        wording: &'static dyn Wording,
    ) -> Result<Problem<'_>, Box<Failure>> {
        options.problem(&self.airspace, self.terrain.clone(), wording)
    }

    pub(super) fn mission(&self) -> Result<(&str, &Document), BadRequest> {
        let found = self.files.iter().find_map(|file| match &*file.content {
            Content::Mission(document) => Some((file.name.as_str(), &**document)),
            _ => None,
        });
        found.ok_or_else(|| bad("no mission is open"))
    }

    pub(super) fn traffic(&self) -> Option<(&str, &Traffic)> {
        self.files.iter().find_map(|file| match &*file.content {
            Content::Traffic(traffic) => Some((file.name.as_str(), traffic)),
            _ => None,
        })
    }

    /// Adds what the zone files gave to the `remarks` on a flight that leaves at `depart`, or now.
    pub(super) fn complete(&self, remarks: &mut Remarks, depart: Option<Timestamp>) {
        let mut all = ZoneFile::default();
        for file in &self.files {
            if let Content::Zones(rest) = &*file.content {
                all.absorb(rest.clone());
            }
        }
        remarks.add_zone_files(&all, depart);
        if self.airspace.zones().is_empty() {
            remarks.warnings.push("no zones are open".into());
        }
    }

    /// The zones of `file` as GeoJSON.
    pub(super) fn geojson(&self, file: &OpenFile) -> Result<String, BadRequest> {
        let Content::Zones(rest) = &*file.content else {
            return Err(bad(format!("{} is not open as zones", file.name)));
        };
        let zones = self.airspace.zones()[file.zones.clone()].to_vec();
        Ok(zones::to_geojson(&ZoneFile { zones, ..rest.clone() }, Space::Geographic))
    }
}

impl OpenFile {
    pub fn has_zones(&self) -> bool {
        matches!(*self.content, Content::Zones(_))
    }

    fn replaces(&self, old: &Self) -> bool {
        match (&*self.content, &*old.content) {
            (Content::Mission(_), Content::Mission(_))
            | (Content::Traffic(_), Content::Traffic(_))
            | (Content::TerrainBytes(_), Content::TerrainPath(_)) => true,
            _ if (self.kind, old.kind) == (FileKind::Zones, FileKind::Example) => true,
            _ => self.kind == old.kind && self.name == old.name,
        }
    }
}

fn open_terrain(
    files: &[OpenFile],
    options: &TerrainOptions,
) -> Result<Option<Arc<dyn Terrain>>, BadRequest> {
    let (mut paths, mut held) = (Vec::new(), Vec::new());
    for file in files {
        match &*file.content {
            Content::TerrainPath(path) => paths.push(path),
            Content::TerrainBytes(bytes) => held.push((file.name.clone(), bytes.clone())),
            _ => {}
        }
    }
    Ok(match (&paths[..], &held[..]) {
        ([], []) => None,
        (_, []) => Some(wideberth_copernicus::open(&paths, options, |_| {}).map_err(bad)?),
        _ => Some(Arc::new(Tiles::from_bytes(held).map_err(bad)?.with_sea(options.sea))),
    })
}

/// A `.plan` or a list of waypoints with nothing to fly is a fence, and so holds zones.
fn guess(name: &str, bytes: &[u8]) -> FileKind {
    let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let flies = || Document::parse(name, bytes).is_ok_and(|it| !it.plan().steps.is_empty());
    match extension.as_str() {
        "hgt" | "tif" | "tiff" => FileKind::Terrain,
        "zip" if Tiles::from_bytes([(name.into(), bytes.into())]).is_ok() => FileKind::Terrain,
        "csv" | "tsv" | "gpx" | "igc" => FileKind::Traffic,
        "plan" | "waypoints" if Document::parse(name, bytes).is_err() => FileKind::Mission,
        "plan" | "waypoints" | "mission" | "txt" if flies() => FileKind::Mission,
        _ => FileKind::Zones,
    }
}
