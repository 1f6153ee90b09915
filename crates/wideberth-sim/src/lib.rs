//! Closed-loop flight among moving obstacles for wideberth.
