//! `wideberth serve`.
