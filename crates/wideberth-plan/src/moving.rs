//! Planning among moving obstacles.
