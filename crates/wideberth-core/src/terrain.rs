//! The height of the ground.

use std::fmt::Debug;

use crate::{LatLon, Space};

/// The longest piece of a narrow profile, in metres. Those of a wide one are as long as it reaches aside.
pub const PIECE_M: f64 = 10.0;

/// A model of the ground. Heights are metres above mean sea level, and what is missing is an error.
pub trait Terrain: Send + Sync + Debug {
    /// The ground's height at `at`, interpolated between the four samples round it.
    fn height(&self, at: LatLon) -> Result<f64, TerrainError>;

    /// The height at each of `places`, or NaN where it is not known.
    fn heights(&self, places: &[LatLon]) -> Vec<f64> {
        places.iter().map(|&at| self.height(at).unwrap_or(f64::NAN)).collect()
    }

    /// The distance between samples in metres: the largest, where it varies.
    fn spacing_m(&self) -> f64;

    /// Bounds on the ground within `aside_m` of the geodesic from `from` to `to`.
    ///
    /// The pieces are in order, of equal length, and leave no gap. There is at least one.
    fn profile(&self, from: LatLon, to: LatLon, aside_m: f64) -> Result<Vec<Piece>, TerrainError>;

    /// A place within `aside_m` of that geodesic whose height is only an upper bound, if there is one.
    fn bridged_void(&self, _from: LatLon, _to: LatLon, _aside_m: f64) -> Option<LatLon> {
        None
    }
}

/// A stretch of a leg, and the ground under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    /// Metres from the leg's start to the piece's start.
    pub start_m: f64,
    /// Metres from the leg's start to the piece's end.
    pub end_m: f64,
    /// Bounds on the surface that is interpolated between the samples.
    pub ground: HeightRange,
}

/// A range of heights above mean sea level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightRange {
    /// The least, in metres.
    pub lowest_m: f64,
    /// The greatest, in metres.
    pub highest_m: f64,
}

impl HeightRange {
    /// The range that holds nothing.
    pub const EMPTY: Self = Self { lowest_m: f64::INFINITY, highest_m: f64::NEG_INFINITY };

    /// The range of one height.
    pub const fn at(height_m: f64) -> Self {
        Self { lowest_m: height_m, highest_m: height_m }
    }

    /// The least range that holds both.
    pub const fn union(self, other: Self) -> Self {
        Self {
            lowest_m: self.lowest_m.min(other.lowest_m),
            highest_m: self.highest_m.max(other.highest_m),
        }
    }
}

/// A place where the ground's height is not known.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the ground's height at {} is not known: {gap}", Space::Geographic.describe((*.at).into()))]
pub struct TerrainError {
    /// Where.
    pub at: LatLon,
    /// Why.
    pub gap: Gap,
}

/// Why a height is not known.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Gap {
    /// No file covers the place.
    #[error("no terrain tile covers it; {wanted} or a GeoTIFF of the area would")]
    NoTile {
        /// The name of the SRTM tile that would.
        wanted: String,
    },
    /// The set that tiles are fetched from has none for the place.
    #[error("the terrain server has no tile {tile}, so it may be sea")]
    NotPublished {
        /// The tile's name.
        tile: String,
    },
    /// The tile for the place could not be fetched.
    #[error("cannot fetch {url}: {cause}")]
    NotFetched {
        /// The tile's address.
        url: String,
        /// What went wrong.
        cause: String,
    },
    /// The terrain lies so far below sea level that there may be water above it.
    #[error("the terrain lies {depth_m:.0} m below sea level, and may be the sea floor")]
    SeaFloor {
        /// Metres below sea level.
        depth_m: f64,
    },
    /// A file covers the place, and has no value there.
    #[error("{file} has a void there")]
    Void {
        /// The file's name.
        file: String,
    },
    /// A file covers the place, and is damaged there.
    #[error("cannot read {file}: {cause}")]
    Unreadable {
        /// The file's name.
        file: String,
        /// What went wrong.
        cause: String,
    },
}

/// Cuts a leg into pieces for [`Terrain::profile`]. `bounds` gets the ends of each in turn, and
/// gives the bounds on its ground.
pub fn profile_from(
    from: LatLon,
    to: LatLon,
    aside_m: f64,
    mut bounds: impl FnMut(LatLon, LatLon) -> Result<HeightRange, TerrainError>,
) -> Result<Vec<Piece>, TerrainError> {
    let (bearing, length_m) = from.bearing_and_distance(to);
    let count = ((length_m / PIECE_M.max(aside_m)).ceil() as usize).max(1);
    let mut pieces = Vec::new();
    let (mut start, mut start_m) = (from, 0.0);
    for index in 1..=count {
        let end_m = length_m * (index as f64 / count as f64);
        let end = if index == count { to } else { from.travel(bearing, end_m) };
        let ground = bounds(start, end)?;
        pieces.push(Piece { start_m, end_m, ground });
        (start, start_m) = (end, end_m);
    }
    Ok(pieces)
}
