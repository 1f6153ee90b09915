//! Zones copied into a plane, where legs are quick to test.

use wideberth_core::{Airspace, Gnomonic, PartId, Space};

/// The `parts` of `airspace` in `projection`, true to within `flat_m`, and the original of each part
/// of that copy. There is none if a zone reaches too far round the earth.
pub(crate) fn flat_zones(
    airspace: &Airspace,
    mut parts: Vec<PartId>,
    projection: &Gnomonic,
    flat_m: f64,
) -> Option<(Airspace, Vec<PartId>)> {
    parts.sort_unstable();
    let (mut zones, mut originals) = (Vec::new(), Vec::new());
    for parts in parts.chunk_by(|&a, &b| airspace.zone_index(a) == airspace.zone_index(b)) {
        // A zone comes once for each reading of its edges, where they differ.
        let geodesic = crate::caution::cost_map::flat_zone(airspace, parts, projection, f64::MAX);
        let straight = crate::caution::cost_map::flat_zone(airspace, parts, projection, flat_m);
        for zone in (straight != geodesic).then_some(straight).into_iter().chain([geodesic]) {
            zones.push(zone);
            originals.extend(parts);
        }
    }
    Some((Airspace::new(Space::Planar, zones).ok()?, originals))
}
