//! `wideberth batch`.
