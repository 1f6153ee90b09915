//! `wideberth track`.
