//! The simulated pan and tilt camera of wideberth.
