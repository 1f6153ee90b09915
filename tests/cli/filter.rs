//! `wideberth filter`.
