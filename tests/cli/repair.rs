//! `wideberth plan --mission`.
