//! Plans the shortest drone route that stays clear of no-fly zones, checked leg by leg.

pub use wideberth_camera as camera;
pub use wideberth_core as model;
pub use wideberth_draw as draw;
pub use wideberth_formats as formats;
pub use wideberth_learn as learn;
pub use wideberth_link as link;
pub use wideberth_plan as planners;
pub use wideberth_sim as sim;
pub use wideberth_track as track;
