//! The files that the map has open. A change makes a new workspace, so a bad file costs nothing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::body::Bytes;
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::Serialize;
use wideberth::{Failure, Problem, Remarks, Wording};
use wideberth_copernicus::{SeaOptions, TerrainOptions};
use wideberth_core::terrain::Terrain;
use wideberth_core::{Airspace, Space, Zone};
use wideberth_formats::file::{self, Fingerprint};
use wideberth_formats::mission::Document;
use wideberth_formats::terrain::Tiles;
use wideberth_formats::tracks::{self, Traffic};
use wideberth_formats::zones::{self, ZoneFile};
use wideberth_options::FlightOptions;

use super::http::{BadRequest, HttpError, bad};
use super::terms::Fields;
use super::{FileKind, Reading};

/// Made-up zones in ED-318, for trying things out.
const EXAMPLE_ZONES: &str = include_str!("../../examples/zones.json");

/// The most files that are open at once.
const MAX_FILES: usize = 256;
/// The most bytes in them all.
const MAX_TOTAL_BYTES: usize = 1 << 30;

/// An open file, as the API lists it.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct OpenFile {
    pub id: u64,
    pub name: String,
    pub kind: FileKind,
    /// Its zones' places in the airspace.
    zones: Range<usize>,
    pub warnings: Vec<String>,
    /// Of its bytes. Terrain that the command named has none.
    sha256: Option<String>,
    #[serde(skip)]
    bytes: Bytes,
    #[serde(skip)]
    content: Arc<Content>,
}

enum Content {
    /// All but the zones themselves, which the airspace holds, and apart from that their translations.
    Zones(Box<ZoneFile>, BTreeMap<String, String>),
    TerrainBytes,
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
    reading: Reading,
}

pub(super) fn with_remedy(error: zones::ZoneError) -> BadRequest {
    match error.remedy() {
        Some(remedy) => bad(format!("{error}\nhint: {remedy}")),
        None => bad(error),
    }
}

impl Workspace {
    /// A workspace with no files.
    pub fn new(reading: Reading, terrain_options: TerrainOptions) -> Result<Self, BadRequest> {
        Ok(Self {
            opened: Timestamp::now(),
            changes: 0,
            files: Vec::new(),
            airspace: Arc::new(Airspace::new(Space::Geographic, Vec::new()).map_err(bad)?),
            terrain: None,
            terrain_options,
            reading,
        })
    }

    /// This workspace with the example's zones.
    pub fn with_example(&self) -> Result<Self, BadRequest> {
        self.with_file("example.geojson", FileKind::Example, EXAMPLE_ZONES.into())
    }

    /// This workspace with the file at `path`, which no request can name.
    pub fn with_path(&self, path: &Path, kind: FileKind) -> Result<Self, BadRequest> {
        let name = path.display().to_string();
        match kind {
            FileKind::Terrain => {
                self.with(&name, kind, Bytes::new(), Content::TerrainPath(path.into()))
            }
            FileKind::Zones => {
                self.with_file(&name, kind, zones::packed(path).map_err(bad)?.into())
            }
            _ => self.with_file(&name, kind, file::read(path).map_err(bad)?.into()),
        }
    }

    /// This workspace with `bytes` in place of any such file called `name`.
    pub(super) fn with_file(
        &self,
        name: &str,
        kind: FileKind,
        bytes: Bytes,
    ) -> Result<Self, BadRequest> {
        let content = match kind {
            FileKind::Terrain => Content::TerrainBytes,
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
                let mut options = self.reading.options()?;
                options.mapping.take_if(|_| kind != FileKind::Zones);
                let mut file = zones::parse(name, &bytes, &options).map_err(with_remedy)?;
                let translations = std::mem::take(&mut file.translations);
                Content::Zones(file.named(name).into(), translations)
            }
        };
        self.with(name, kind, bytes, content)
    }

    /// This workspace ready for a job's files: with only the terrain that the command named.
    pub(super) fn emptied(&self, reading: Reading) -> Result<Self, BadRequest> {
        let goes = |file: &OpenFile| !matches!(*file.content, Content::TerrainPath(_));
        Ok(Self { reading, ..self.changed(goes, None)? })
    }

    pub(super) fn with_sea(&self, sea: SeaOptions) -> Result<Self, BadRequest> {
        if sea.dry_below_sea && sea.sea_floor {
            return Err(bad(wideberth_copernicus::OpenError::DryAndSeaFloor));
        }
        let terrain_options = TerrainOptions { sea, ..self.terrain_options.clone() };
        let terrain = open_terrain(&self.files, &terrain_options)?;
        Ok(Self { changes: self.changes + 1, terrain, terrain_options, ..self.clone() })
    }

    /// What the user should be told about the files.
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.files.iter().flat_map(|file| &file.warnings)
    }

    fn with(
        &self,
        name: &str,
        kind: FileKind,
        bytes: Bytes,
        mut content: Content,
    ) -> Result<Self, BadRequest> {
        let (zones, warnings) = match &mut content {
            Content::Zones(file, _) => (std::mem::take(&mut file.zones), file.warnings.clone()),
            Content::Traffic(traffic) => {
                (Vec::new(), traffic.warnings.iter().map(|it| format!("{name}: {it}")).collect())
            }
            _ => Default::default(),
        };
        let sha256 = Fingerprint::of_bytes(name, &bytes).sha256.filter(|_| !bytes.is_empty());
        let (id, name, content) = (self.changes + 1, name.into(), Arc::new(content));
        let new = OpenFile { id, name, kind, zones: 0..0, warnings, sha256, bytes, content };
        // A browser gives no folder. Of several files that it may mean, none is given up.
        let is_namesake = |old: &OpenFile| old.is_like(&new) && old.base_name() == new.name;
        let has_one = self.files.iter().filter(|old| is_namesake(old)).count() == 1;
        let goes = |old: &OpenFile| new.replaces(old) || has_one && is_namesake(old);
        self.changed(goes, Some((new.clone(), zones)))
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
        let bytes: usize = files.iter().map(|file| file.bytes.len()).sum();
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

    /// This workspace, unless the caller has seen another `revision` of it.
    pub(super) fn at(&self, revision: Option<&str>) -> Result<&Self, HttpError> {
        revision
            .is_none_or(|seen| seen == self.revision())
            .then_some(self)
            .ok_or_else(HttpError::stale)
    }

    pub(super) fn files(&self) -> &[OpenFile] {
        &self.files
    }

    pub(super) fn file(&self, id: &str) -> Result<&OpenFile, HttpError> {
        let found = self.files.iter().find(|file| id.parse() == Ok(file.id));
        found.ok_or_else(|| HttpError::new(StatusCode::NOT_FOUND, "no open file has this id"))
    }

    pub(super) fn reading(&self) -> &Reading {
        &self.reading
    }

    pub(super) fn airspace(&self) -> &Airspace {
        &self.airspace
    }

    pub(super) fn zones_of(&self, file: &OpenFile) -> &[Zone] {
        &self.airspace.zones()[file.zones.clone()]
    }

    pub(super) fn has_terrain(&self) -> bool {
        self.terrain.is_some()
    }

    pub(super) fn terrain_url(&self) -> String {
        self.terrain_options.server_url()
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

    /// The open mission, and its name.
    pub fn mission(&self) -> Result<(&str, &Document), BadRequest> {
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
    pub fn complete(&self, remarks: &mut Remarks, depart: Option<Timestamp>) {
        let mut all = ZoneFile::default();
        for file in &self.files {
            if let Content::Zones(rest, _) = &*file.content {
                all.absorb((**rest).clone());
            }
        }
        remarks.add_zone_files(&all, depart);
        if self.airspace.zones().is_empty() {
            remarks.warnings.push("no zones are open".into());
        }
    }

    /// Only the warnings among those.
    pub fn warnings_at(&self, depart: Option<Timestamp>) -> Vec<String> {
        let mut remarks = Remarks::default();
        self.complete(&mut remarks, depart);
        remarks.warnings
    }

    /// What a report must say that leaves the page, where the page says it itself.
    pub fn made_up(&self) -> Option<String> {
        let is_open = self.files.iter().any(|file| file.kind == FileKind::Example);
        is_open.then(|| "these zones are made up: never fly by them".into())
    }

    /// The zones of `file` as GeoJSON.
    pub(super) fn geojson(&self, file: &OpenFile) -> Result<String, BadRequest> {
        let Content::Zones(rest, _) = &*file.content else {
            return Err(bad(format!("{} is not open as zones", file.name)));
        };
        let zones = self.zones_of(file).to_vec();
        Ok(zones::to_geojson(&ZoneFile { zones, ..(**rest).clone() }, Space::Geographic))
    }
}

impl OpenFile {
    pub fn has_zones(&self) -> bool {
        matches!(*self.content, Content::Zones(..))
    }

    pub fn base_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub fn translations(&self, zone: &Zone) -> &str {
        let Content::Zones(_, texts) = &*self.content else { return "" };
        texts.get(&zone.id).or_else(|| texts.get(&zone.name)).map_or("", String::as_str)
    }

    /// A shapefile is held in an archive with its companions, and the user knows only its own bytes.
    pub fn fingerprint(&self) -> Fingerprint {
        let is_shapes = |name: &str| name.to_ascii_lowercase().ends_with(".shp");
        let members = is_shapes(&self.name)
            .then(|| file::unzip(&self.bytes, &mut { file::MAX_BYTES }, is_shapes).ok());
        if let Some([(_, shapes)]) = members.flatten().as_deref() {
            return Fingerprint::of_bytes(&self.name, shapes);
        }
        Fingerprint { name: self.name.clone(), modified: None, sha256: self.sha256.clone() }
    }

    /// Whether it is terrain that a job cannot hold: a folder, or tiles that are fetched.
    pub fn is_outside(&self) -> bool {
        matches!(&*self.content, Content::TerrainPath(path) if wideberth_copernicus::is_auto(path) || !path.is_file())
    }

    pub fn bytes(&self) -> Result<Bytes, BadRequest> {
        match &*self.content {
            Content::TerrainPath(path) => Ok(file::read(path).map_err(bad)?.into()),
            _ => Ok(self.bytes.clone()),
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind || self.has_zones() && other.has_zones()
    }

    fn replaces(&self, old: &Self) -> bool {
        match (&*self.content, &*old.content) {
            (Content::Mission(_), Content::Mission(_))
            | (Content::Traffic(_), Content::Traffic(_))
            | (Content::TerrainBytes, Content::TerrainPath(_))
            | (Content::TerrainPath(_), Content::TerrainBytes) => true,
            _ if (self.kind, old.kind) == (FileKind::Zones, FileKind::Example) => true,
            _ => self.is_like(old) && self.name == old.name,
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
            Content::TerrainBytes => held.push((file.name.clone(), file.bytes.to_vec())),
            _ => {}
        }
    }
    Ok(match (&paths[..], &held[..]) {
        ([], []) => None,
        (_, []) => Some(wideberth_copernicus::open(&paths, options, |_| {}).map_err(bad)?),
        _ => Some(Arc::new(Tiles::from_bytes(held).map_err(bad)?.with_sea(options.sea))),
    })
}
