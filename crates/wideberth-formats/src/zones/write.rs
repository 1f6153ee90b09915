//! Zones as GeoJSON, as KML and as a list.

mod geojson;
mod kml;
mod listing;

use wideberth_core::{Coord, Volume};

pub use geojson::to_geojson;
pub use kml::to_kml;
pub use listing::Listing;

/// The points of `ring` with the first repeated at the end, as GeoJSON and KML want them.
fn closed(ring: &[Coord]) -> impl Iterator<Item = &Coord> {
    ring.iter().chain(ring.first())
}

fn share_limits(a: &Volume, b: &Volume) -> bool {
    (a.floor, a.ceiling) == (b.floor, b.ceiling)
}
