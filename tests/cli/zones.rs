//! `wideberth zones`.
