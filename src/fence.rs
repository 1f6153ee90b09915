//! Geofences.
