//! `wideberth compare grid`.
