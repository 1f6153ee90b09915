//! The file formats of wideberth, one module a format.

mod crs;
pub mod file;
pub mod line;
pub mod mavlink;
pub mod mission;
pub mod permits;
pub mod position;
pub mod stops;
pub mod table;
pub mod terrain;
pub mod tracks;
mod xml;
pub mod zones;
