//! Position reports of moving obstacles.
