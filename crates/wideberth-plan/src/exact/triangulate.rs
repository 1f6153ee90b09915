//! The constrained Delaunay triangulation (Chew 1989) of a map's segments, by `spade`.

use spade::{ConstrainedDelaunayTriangulation, Point2};
use wideberth_core::{Point, Space};

use super::noding;
use crate::point_set::PointSet;
use crate::{Failure, ObstacleMap};

pub(super) type Cdt = ConstrainedDelaunayTriangulation<Point2<f64>>;
type Ends = [u32; 2];

/// The distinct ends of the segments of `map`, and the two of each segment. A disc has one twice.
pub(super) fn number_ends(map: &ObstacleMap) -> (PointSet, Vec<Ends>) {
    let mut vertices = PointSet::with_capacity(map.segments().len() + 4);
    let ends = map.segments().iter().map(|it| [it.a, it.b].map(|end| vertices.number(end)));
    let ends = ends.collect();
    (vertices, ends)
}

fn has_length([a, b]: &Ends) -> bool {
    a != b
}

/// The triangulation with `edges`, and those left out for crossing others, in both directions.
fn load(vertices: &PointSet, edges: &[Ends]) -> Result<(Cdt, foldhash::HashSet<Ends>), Failure> {
    let mut missing = foldhash::HashSet::default();
    let edges = edges.iter().map(|ends| ends.map(|end| end as usize)).collect();
    let leave_out =
        |[a, b]: [usize; 2]| missing.extend([[a as u32, b as u32], [b as u32, a as u32]]);
    match Cdt::try_bulk_load_cdt(vertices.vertices(), edges, leave_out) {
        Ok(cdt) => Ok((cdt, missing)),
        Err(error) => Err(Failure::GaveUp(format!("the zones cannot be triangulated: {error}"))),
    }
}

/// The triangulation of a box round the `vertices` and bounds of `map`, and whether it holds every
/// segment.
pub(super) fn triangulate(
    map: &ObstacleMap,
    mut vertices: PointSet,
    ends: &[Ends],
) -> Result<(Cdt, bool), Failure> {
    let segments: Vec<Ends> = ends.iter().copied().filter(has_length).collect();
    let (low, high) =
        Point::extent(vertices.points.iter().copied().chain(<[Point; 2]>::from(map.bounds())));
    let room = Point::new(1.0, 1.0) * (low.distance(high) * 0.01 + map.least_margin_m() + 1.0);
    let (low, high) = (low - room, high + room);
    for corner in [low, Point::new(high.x, low.y), high, Point::new(low.x, high.y)] {
        vertices.number(corner);
    }
    let may_node = map.obstacles().space() == Space::Planar;
    let mut cuts =
        (may_node && overlaps_widely(map)).then(|| noding::cuts(map, |_| true)).flatten();
    if cuts.is_none() {
        let (cdt, missing) = load(&vertices, &segments)?;
        if may_node && !missing.is_empty() {
            cuts = noding::cuts(map, |place| missing.contains(&ends[place]));
        }
        if cuts.is_none() {
            return Ok((cdt, missing.is_empty()));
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
    pieces.retain(has_length);
    // Loading afresh is safe; inserting among constraints can send spade's search in circles.
    let (cdt, missing) = load(&vertices, &pieces)?;
    Ok((cdt, missing.is_empty()))
}

/// Whether a few segments show zones overlapping, so that a first triangulation would be in vain.
fn overlaps_widely(map: &ObstacleMap) -> bool {
    let (obstacles, segments) = (map.obstacles(), map.segments());
    segments.iter().step_by((segments.len() / 16).max(7) | 1).any(|segment| {
        let is_other = |part| part != segment.part && obstacles.blocks(part);
        obstacles.airspace().forbidding(segment.a.into(), is_other).is_some()
    })
}
