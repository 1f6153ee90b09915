//! Terrain files.
