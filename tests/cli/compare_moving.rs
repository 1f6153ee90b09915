//! `wideberth compare moving`.
