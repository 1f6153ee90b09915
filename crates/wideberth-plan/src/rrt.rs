//! Rapidly-exploring random trees.
