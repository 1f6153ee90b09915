//! `wideberth train`.
