//! Missions as ground stations store them, and the legs that they imply.
