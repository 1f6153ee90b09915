//! Telling the sea from the ground.

use serde::{Deserialize, Serialize};
use wideberth_core::terrain::Gap;

/// Polders and the noise of a coastline reach this far down. What is deeper may be under water.
const DEEPEST_DRY_M: f64 = -10.0;
/// No land is lower.
const LOWEST_LAND_M: f64 = -500.0;

/// The user's word on where the sea is. Without it, terrain that may be sea is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SeaOptions {
    /// Terrain below sea level is dry land, however deep.
    pub dry_below_sea: bool,
    /// Terrain below sea level is under water, so the surface there is at 0.
    pub sea_floor: bool,
    /// Where there is no tile there is sea, at 0. A void in a tile stays an error.
    pub missing_is_sea: bool,
}

impl SeaOptions {
    /// The surface over a sample. NaN stays NaN.
    pub(super) fn surface_m(self, sample_m: f64) -> f64 {
        if self.sea_floor && sample_m < 0.0 { 0.0 } else { sample_m }
    }

    /// Refuses a surface that may be under water.
    pub(super) fn refuse_sea_floor(self, surface_m: f64) -> Result<(), Gap> {
        let lowest_m = if self.dry_below_sea { LOWEST_LAND_M } else { DEEPEST_DRY_M };
        if surface_m < lowest_m { Err(Gap::SeaFloor { depth_m: -surface_m }) } else { Ok(()) }
    }
}
