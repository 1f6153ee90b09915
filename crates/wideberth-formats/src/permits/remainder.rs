//! What a permit leaves of a zone.

use std::f64::consts::{PI, TAU};

use wideberth_core::overlay::Area;
use wideberth_core::{
    Coord, Gnomonic, Height, Outline, Point, Schedule, Space, Volume, Zone, polygon,
};

use super::Permit;

/// Edges are cut to this length, at which their two readings differ by millimetres, in metres.
const EDGE_M: f64 = 250.0;
/// A circle's polygon stands off it by this much at most, in metres.
const CIRCLE_GAP_M: f64 = 0.1;
/// An area is cut only out of zones that lie this near to it, in metres.
const REACH_M: f64 = 500_000.0;

/// `zone` at the times that `permit` leaves out, and during it outside its area and above its height.
pub(super) fn of(zone: &Zone, permit: &Permit, space: Space) -> Result<Vec<Zone>, &'static str> {
    let Some(during) = zone.schedule.between(permit.from, permit.until) else {
        return Ok(vec![zone.clone()]);
    };
    let before = permit.from.and_then(|from| zone.schedule.between(None, Some(from)));
    let after = permit.until.and_then(|until| zone.schedule.between(Some(until), None));
    let others =
        Schedule { periods: before.into_iter().chain(after).flat_map(|it| it.periods).collect() };
    let mut volumes: Vec<Volume> =
        zone.volumes.iter().filter_map(|volume| above(volume, permit.top()?)).collect();
    if let Some((projection, area)) = area_of(permit, space) {
        for volume in &zone.volumes {
            let outlines =
                flattened(&volume.outline, &projection)?.without(&area).outlines(&projection);
            volumes.extend(outlines.into_iter().map(|outline| Volume {
                outline,
                floor: volume.floor,
                ceiling: volume.ceiling,
            }));
        }
    }
    let at_other_times =
        (!others.periods.is_empty()).then(|| Zone { schedule: others, ..zone.clone() });
    let in_other_places =
        (!volumes.is_empty()).then(|| Zone { schedule: during, volumes, ..zone.clone() });
    Ok(at_other_times.into_iter().chain(in_other_places).collect())
}

/// The part of `volume` above `top`. Where their references differ, it is all that lies above `top`.
fn above(volume: &Volume, top: Height) -> Option<Volume> {
    let is_at_most = |a: Height, b: Height| match (a, b) {
        (Height::AboveGround(a_m), Height::AboveGround(b_m))
        | (Height::AboveSea(a_m), Height::AboveSea(b_m)) => a_m <= b_m,
        _ => false,
    };
    let floor = if is_at_most(top, volume.floor) { volume.floor } else { top };
    (!is_at_most(volume.ceiling, top)).then(|| Volume { floor, ..volume.clone() })
}

fn corners(radius_m: f64) -> usize {
    (TAU / (8.0 * CIRCLE_GAP_M / radius_m.max(1.0)).sqrt()).ceil().max(16.0) as usize
}

fn area_of(permit: &Permit, space: Space) -> Option<(Gnomonic, Area)> {
    let typed = |&[first, second]: &[f64; 2]| space.typed(first, second);
    let ring: Vec<Coord> = match permit.centre.as_ref().zip(permit.radius) {
        Some((centre, radius_m)) => {
            space.circle(typed(centre), radius_m, corners(radius_m)).collect()
        }
        None => permit.area.as_ref()?.iter().map(typed).collect(),
    };
    let projection = Gnomonic::new(space, ring[0]);
    Some((projection, Area::union([vec![ring.iter().map(|&at| projection.project(at)).collect()]])))
}

/// All that `outline` can mean, in the plane.
fn flattened(outline: &Outline, projection: &Gnomonic) -> Result<Area, &'static str> {
    let space = projection.space();
    let rings: Vec<Vec<Coord>> = match outline {
        &Outline::Circle { centre, radius_m } => {
            let count = corners(radius_m);
            vec![space.circle(centre, radius_m / (PI / count as f64).cos(), count).collect()]
        }
        Outline::Polygon { shell, holes } => [shell].into_iter().chain(holes).cloned().collect(),
    };
    let ring = |ring: &Vec<Coord>, is_geodesic: bool| {
        let mut points: Vec<Point> = Vec::new();
        for (from, to) in polygon::edges(ring) {
            let [a, b] = [from, to].map(|end| projection.project(end));
            let steps =
                if space == Space::Planar { 1.0 } else { (a.distance(b) / EDGE_M).ceil().max(1.0) };
            points.extend((0..steps as u32).map(|step| {
                match (f64::from(step) / steps, is_geodesic) {
                    (share, true) => a.lerp(b, share),
                    (share, false) => {
                        projection.project(from.point().lerp(to.point(), share).into())
                    }
                }
            }));
        }
        points
    };
    let is_far =
        |&at: &Coord| space == Space::Geographic && projection.project(at).length() > REACH_M;
    if rings.iter().flatten().any(is_far) {
        return Err("has an area that is over 500 km from a corner of its zone");
    }
    Ok(Area::union(
        [true, false].map(|is_geodesic| rings.iter().map(|it| ring(it, is_geodesic)).collect()),
    ))
}
