//! The learned planners of wideberth.
