//! The triangulation of a map, with a wall on every segment that it can hold.

use wideberth_core::{Point, Space};

use super::noding;
use crate::point_set::PointSet;
use crate::triangulation::Triangulation;
use crate::{Failure, ObstacleMap};

type Ends = [u32; 2];

/// The distinct ends of the segments of `map`, and the two of each segment. A disc has one twice.
pub(super) fn number_ends(map: &ObstacleMap) -> (PointSet, Vec<Ends>) {
    let mut vertices = PointSet::with_capacity(map.segments().len());
    let ends = map.segments().iter().map(|it| [it.a, it.b].map(|end| vertices.number(end)));
    let ends = ends.collect();
    (vertices, ends)
}

/// The triangulation of a box round the `vertices` and bounds of `map`, and whether it holds every
/// segment.
pub(super) fn triangulate(
    map: &ObstacleMap,
    mut vertices: PointSet,
    ends: &[Ends],
) -> Result<(Triangulation, bool), Failure> {
    let (low, high) =
        Point::extent(vertices.points.iter().copied().chain(<[Point; 2]>::from(map.bounds())));
    let room = Point::new(1.0, 1.0) * (low.distance(high) * 0.01 + map.least_margin_m() + 1.0);
    // The triangulation, and whether each of `edges` is left out for crossing another.
    let load = |vertices: &PointSet, edges: &[Ends]| {
        let mut mesh = Triangulation::new(vertices.points.clone(), low - room, high + room)
            .ok_or_else(|| Failure::GaveUp("the zones cannot be triangulated".into()))?;
        let missing: Vec<bool> = edges.iter().map(|&[a, b]| !mesh.add_wall(a, b)).collect();
        Ok((mesh, missing))
    };
    let may_node = map.obstacles().space() == Space::Planar;
    let mut cuts =
        (may_node && overlaps_widely(map)).then(|| noding::cuts(map, |_| true)).flatten();
    if cuts.is_none() {
        let (mesh, missing) = load(&vertices, ends)?;
        let is_sealed = !missing.contains(&true);
        if may_node && !is_sealed {
            cuts = noding::cuts(map, |place| missing[place]);
        }
        if cuts.is_none() {
            return Ok((mesh, is_sealed));
        }
    }
    let (mut cuts, mut pieces) = (cuts.into_iter().flatten().peekable(), Vec::new());
    for (place, &[mut from, to]) in ends.iter().enumerate() {
        while let Some((_, at)) = cuts.next_if(|cut| cut.0 == place) {
            let next = vertices.number(at);
            pieces.push([std::mem::replace(&mut from, next), next]);
        }
        pieces.push([from, to]);
    }
    let (mesh, missing) = load(&vertices, &pieces)?;
    Ok((mesh, !missing.contains(&true)))
}

/// Whether a few segments show zones overlapping, so that a first triangulation would be in vain.
fn overlaps_widely(map: &ObstacleMap) -> bool {
    let (obstacles, segments) = (map.obstacles(), map.segments());
    segments.iter().step_by((segments.len() / 16).max(7) | 1).any(|segment| {
        let is_other = |part| part != segment.part && obstacles.blocks(part);
        obstacles.airspace().forbidding(segment.a.into(), is_other).is_some()
    })
}
