//! Zones copied into a plane, where legs are quick to test.

use wideberth_core::{
    Airspace, Coord, Gnomonic, Outline, PartId, Point, Restriction, Space, Volume, Zone, polygon,
};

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
        let geodesic = flat_zone(airspace, parts, projection, f64::MAX);
        let straight = flat_zone(airspace, parts, projection, flat_m);
        for zone in (straight != geodesic).then_some(straight).into_iter().chain([geodesic]) {
            zones.push(zone);
            originals.extend(parts);
        }
    }
    Some((Airspace::new(Space::Planar, zones).ok()?, originals))
}

/// The `parts` of one zone in `projection`.
fn flat_zone(airspace: &Airspace, parts: &[PartId], projection: &Gnomonic, flat_m: f64) -> Zone {
    let keeps_in = airspace.is_inclusion(parts[0]);
    let outline = |&part: &PartId| match &airspace.volume(part).outline {
        &Outline::Circle { centre, radius_m } => {
            let centre = projection.project(centre);
            let stretch = projection.stretch_within(centre.length() + radius_m);
            let radius_m = if keeps_in { radius_m } else { radius_m * stretch };
            Outline::Circle { centre: centre.into(), radius_m }
        }
        Outline::Polygon { shell, holes } => Outline::Polygon {
            shell: flat_ring(shell, projection, flat_m),
            holes: holes.iter().map(|hole| flat_ring(hole, projection, flat_m)).collect(),
        },
    };
    let restriction = if keeps_in { Restriction::Inclusion } else { Restriction::Prohibited };
    let volumes = parts.iter().map(outline).map(Volume::unlimited).collect();
    Zone { restriction, volumes, ..Zone::default() }
}

/// A ring in `projection`, whose edges follow straight lines in longitude and latitude within
/// `flat_m`.
fn flat_ring(ring: &[Coord], projection: &Gnomonic, flat_m: f64) -> Vec<Coord> {
    let corners: Vec<Point> = ring.iter().map(|&at| projection.project(at)).collect();
    let mut points = Vec::with_capacity(ring.len());
    for ((from, to), (a, b)) in polygon::edges(ring).zip(polygon::edges(&corners)) {
        points.push(a.into());
        if projection.space() == Space::Geographic && flat_m < f64::MAX {
            let step = Point::new((to.x - from.x + 540.0) % 360.0 - 180.0, to.y - from.y);
            let at = |share: f64| projection.project((from.point() + step * share).into());
            let middle = at(0.5);
            let bulge_m = middle.distance(middle.nearest_on(a, b));
            let pieces = (bulge_m / flat_m).sqrt().ceil().min(1e3);
            for piece in 1..pieces as u32 {
                points.push(at(f64::from(piece) / pieces).into());
            }
        }
    }
    points
}
