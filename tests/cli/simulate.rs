//! `wideberth simulate`.
