//! `wideberth check`.
