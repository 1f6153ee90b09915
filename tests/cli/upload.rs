//! `wideberth upload`.
