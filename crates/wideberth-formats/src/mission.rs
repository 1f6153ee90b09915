//! Mission files.
