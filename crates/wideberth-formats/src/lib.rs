//! The file formats of wideberth, one module a format.

pub mod file;
pub mod line;
pub mod mavlink;
pub mod mission;
pub mod table;
pub mod terrain;
pub mod tracks;
pub mod zones;
