//! The height of the ground.
