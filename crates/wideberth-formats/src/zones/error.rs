//! Why a zone file cannot be used, and what the user could do about it.

use std::fmt;

use wideberth_core::one_line;

use crate::file::FileError;

/// A zone file that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ZoneError {
    /// The file did not open.
    #[error(transparent)]
    File(#[from] FileError),
    /// Something in the file cannot be read.
    #[error("{}: {}", one_line(name), one_line(cause))]
    Content {
        /// The file's name.
        name: String,
        /// What is wrong, and where.
        cause: String,
        /// What might help.
        remedy: Option<Remedy>,
    },
    /// The file is in none of the formats.
    #[error("{} is not a zone file{why}", one_line(name))]
    Unrecognised {
        /// The file's name.
        name: String,
        /// What it seems to be instead, after a colon; may be empty.
        why: &'static str,
    },
}

/// What the user could do about a [`ZoneError`]. It displays in words that suit any front end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Give a file in one of the formats.
    KnownFormat,
    /// Put longitude first, or read the file as planar.
    SwapOrPlanar,
    /// Convert the file to WGS84, or read it as planar.
    ConvertOrPlanar,
    /// Read the file as geographic.
    Geographic,
    /// Get the rest of a server's reply.
    AllPages,
    /// Ask the server for GeoJSON.
    AskForGeoJson,
    /// Check the file as a mission, which it is.
    CheckMission,
}

impl ZoneError {
    /// What the user could do about it.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::File(_) => None,
            Self::Content { remedy, .. } => *remedy,
            Self::Unrecognised { .. } => Some(Remedy::KnownFormat),
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::KnownFormat => {
                "the formats are ED-269, ED-318, GeoJSON, AIXM 5.1, openAIP, OpenAir, KML, \
                 shapefile, GeoPackage and fences, zipped or not"
            }
            Self::SwapOrPlanar => "longitude comes first in this format",
            Self::ConvertOrPlanar => "convert it to WGS84 with `ogr2ogr -t_srs EPSG:4326`",
            Self::Geographic => "only GeoJSON can hold metres on a plane",
            Self::AllPages => {
                "fetch every page and merge their features, or download the whole layer"
            }
            Self::AskForGeoJson => "ask the server for f=geojson",
            Self::CheckMission => "give it as the mission to check, not as zones",
        })
    }
}

/// What a reader finds wrong, before the file's name is put to it.
pub(super) struct ReadFault(pub String, pub Option<Remedy>);

pub(super) type ReadResult<T> = Result<T, ReadFault>;

impl ReadFault {
    /// This fault, said to be in a line or record.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0), self.1)
    }

    pub fn in_file(self, name: &str) -> ZoneError {
        ZoneError::Content { name: name.into(), cause: self.0, remedy: self.1 }
    }
}

impl<T: Into<String>> From<T> for ReadFault {
    fn from(cause: T) -> Self {
        Self(cause.into(), None)
    }
}
