//! `wideberth plan`.
