//! Zones: reading, listing, writing and pickling them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::f64::consts::PI;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use wideberth_core::schedule::parse_time;
use wideberth_core::{Outline, Space, Zone};
use wideberth_formats::file;
use wideberth_formats::mission::Document;
use wideberth_formats::zones::{
    self, LevelHeight, Listing, Mapping, ReadOptions, Skipped, ZoneFile,
};

use crate::error::{Error, Result, detached, guarded, to_json};

/// Raise this whenever [`Pickle`] or a type within [`Zone`] changes.
const PICKLE_VERSION: u32 = 2;

/// The sides of the polygon that stands for a circle. Its corners stick out by 0.03%.
const CIRCLE_SIDES: usize = 128;

/// The space, the dates of validity and the zones.
type Pickle<Zones> = (Space, Option<Timestamp>, Option<Timestamp>, Zones);

/// What a pickle keeps of [`Airspace::remarks`]. Those of 0.1.0 name no mappings.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct PickledRemarks {
    skipped: Vec<Skipped>,
    warnings: Vec<String>,
    mappings: BTreeSet<Cow<'static, str>>,
}

/// What follows a [`Pickle`] from format 2 on: a file's name, conditions and a contact, and how many
/// zones in a row have those.
type PickledRuns = Vec<((Option<String>, String, String), usize)>;

/// The content of a file with a name for messages, or its path.
#[derive(FromPyObject)]
pub enum Source {
    Memory(String, PyBackedBytes),
    File(PathBuf),
}

impl Source {
    pub fn mission(&self) -> Result<Document> {
        Ok(match self {
            Self::Memory(name, bytes) => Document::parse(name, bytes)?,
            Self::File(path) => Document::read(path)?,
        })
    }

    pub fn zones(&self, options: &ReadOptions) -> Result<ZoneFile> {
        Ok(match self {
            Self::Memory(name, bytes) => zones::parse(name, bytes, options)?,
            Self::File(path) => zones::read(path, options)?.named(&path.to_string_lossy()),
        })
    }
}

/// Zones with their index.
#[pyclass(frozen, module = "wideberth._native")]
pub struct Airspace {
    pub indexed: Arc<wideberth_core::Airspace>,
    /// All that the files held but the zones.
    pub remarks: Arc<ZoneFile>,
}

#[pymethods]
impl Airspace {
    #[new]
    fn read(
        py: Python<'_>,
        sources: Vec<Source>,
        planar: bool,
        mapping: Option<PathBuf>,
        ignore_points: bool,
        level_height: Option<f64>,
    ) -> Result<Self> {
        detached(py, || {
            let mapping = mapping.as_deref().map(Mapping::read).transpose()?;
            let level_height =
                level_height.map(LevelHeight::new).transpose().map_err(Error::bad_input)?;
            let (options, mut all) = (
                ReadOptions {
                    space: space(planar),
                    mapping,
                    ignore_points,
                    level_height,
                    keeps_lines: false,
                },
                ZoneFile::default(),
            );
            for source in &sources {
                all.absorb(source.zones(&options)?);
            }
            Self::new(options.space, all)
        })
    }

    #[staticmethod]
    fn unpickle(py: Python<'_>, version: u32, bytes: &[u8], remarks: &str) -> Result<Self> {
        if !(1..=PICKLE_VERSION).contains(&version) {
            return Err(Error::bad_input(format_args!(
                "this airspace was pickled in format {version}, and this wideberth reads up to \
                 {PICKLE_VERSION}\nhint: use the version that wrote it, or load the zone files again"
            )));
        }
        detached(py, || {
            let damaged = |cause: String| Error::bad_input(format!("a damaged pickle: {cause}"));
            let (space, valid_from, valid_to, zones): Pickle<Vec<Zone>> =
                unpickled(version, bytes).map_err(|cause| damaged(cause.to_string()))?;
            let PickledRemarks { skipped, warnings, mappings } =
                serde_json::from_str(remarks).map_err(|cause| damaged(cause.to_string()))?;
            Self::new(
                space,
                ZoneFile {
                    zones,
                    skipped,
                    warnings,
                    mappings,
                    valid_from,
                    valid_to,
                    ..ZoneFile::default()
                },
            )
        })
    }

    fn pickle(&self, py: Python<'_>) -> Result<(u32, Vec<u8>)> {
        let (indexed, ZoneFile { valid_from, valid_to, .. }) = (&self.indexed, &*self.remarks);
        let pickle: Pickle<&[Zone]> = (indexed.space(), *valid_from, *valid_to, indexed.zones());
        detached(py, || {
            let rest = |zone: &Zone| {
                (
                    zone.file.as_deref().map(Into::into),
                    zone.conditions.clone(),
                    zone.contact.clone(),
                )
            };
            let runs = indexed.zones().chunk_by(|a, b| {
                (&a.file, &a.conditions, &a.contact) == (&b.file, &b.conditions, &b.contact)
            });
            let runs: PickledRuns = runs.map(|run| (rest(&run[0]), run.len())).collect();
            Ok((PICKLE_VERSION, postcard::to_allocvec(&(pickle, runs)).map_err(Error::bad_input)?))
        })
    }

    fn __len__(&self) -> usize {
        self.indexed.zones().len()
    }

    fn is_planar(&self) -> bool {
        self.indexed.space() == Space::Planar
    }

    /// The listing without its zones.
    fn remarks(&self) -> Result<String> {
        guarded(|| to_json(&Listing::of(&self.remarks)))
    }

    fn listing(&self, py: Python<'_>) -> Result<String> {
        detached(py, || to_json(&Listing::of(&self.file())))
    }

    fn validity_warning(&self, depart: Option<&str>) -> Result<Option<String>> {
        guarded(|| {
            let time = depart.and_then(|time| parse_time(time).ok());
            Ok(self.remarks.validity_warning(time.unwrap_or_else(Timestamp::now)))
        })
    }

    /// Programs that know only plain GeoJSON take a circle for a point, so they get a polygon.
    fn to_geojson(&self, py: Python<'_>, keep_circles: bool) -> Result<String> {
        detached(py, || {
            let (mut file, space) = (self.file(), self.indexed.space());
            for volume in file.zones.iter_mut().flat_map(|zone| &mut zone.volumes) {
                if let (Outline::Circle { centre, radius_m }, false) =
                    (&volume.outline, keep_circles)
                {
                    let reach_m = radius_m / (PI / CIRCLE_SIDES as f64).cos();
                    let shell = space.circle(*centre, reach_m, CIRCLE_SIDES).collect();
                    volume.outline = Outline::Polygon { shell, holes: Vec::new() };
                }
            }
            Ok(zones::to_geojson(&file, space))
        })
    }

    fn to_kml(&self, py: Python<'_>) -> Result<String> {
        detached(py, || match self.indexed.space() {
            Space::Geographic => Ok(zones::to_kml(self.indexed.zones())),
            Space::Planar => Err(Error::bad_input("KML has no planar coordinates")),
        })
    }
}

impl Airspace {
    fn new(space: Space, mut file: ZoneFile) -> Result<Self> {
        let indexed = wideberth_core::Airspace::new(space, std::mem::take(&mut file.zones))?;
        Ok(Self { indexed: Arc::new(indexed), remarks: Arc::new(file) })
    }

    fn file(&self) -> ZoneFile {
        ZoneFile { zones: self.indexed.zones().to_vec(), ..ZoneFile::clone(&self.remarks) }
    }
}

fn unpickled(version: u32, bytes: &[u8]) -> postcard::Result<Pickle<Vec<Zone>>> {
    let (mut pickle, rest): (Pickle<Vec<Zone>>, _) = postcard::take_from_bytes(bytes)?;
    let runs: PickledRuns = if version > 1 { postcard::from_bytes(rest)? } else { Vec::new() };
    let each = |((name, conditions, contact), count): ((Option<String>, _, _), _)| {
        std::iter::repeat_n((name.map(Arc::from), conditions, contact), count)
    };
    for (zone, rest) in pickle.3.iter_mut().zip(runs.into_iter().flat_map(each)) {
        (zone.file, zone.conditions, zone.contact) = rest;
    }
    Ok(pickle)
}

pub fn space(planar: bool) -> Space {
    if planar { Space::Planar } else { Space::Geographic }
}

/// The bytes of a file that is not too large.
#[pyfunction]
pub fn read(py: Python<'_>, path: PathBuf) -> Result<Vec<u8>> {
    detached(py, || Ok(file::read(&path)?))
}

/// Replaces each file with its bytes. They change together or not at all.
#[pyfunction]
pub fn write(py: Python<'_>, files: Vec<(PathBuf, PyBackedBytes)>) -> Result<()> {
    detached(py, || Ok(file::write_all(files)?))
}
