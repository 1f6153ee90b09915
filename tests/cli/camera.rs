//! `wideberth camera`.
