//! The constrained Delaunay triangulation (Chew 1989) of a map's segments, by `spade`.

use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2};
use wideberth_core::{Point, Space};

use super::occluders;
use crate::point_set::PointSet;
use crate::{Failure, ObstacleMap};

type Cdt = ConstrainedDelaunayTriangulation<Point2<f64>>;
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

/// The triangulation of a box round the `vertices` and bounds of `map`, and whether every segment
/// is an edge of its own.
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
    let (cdt, missing) = load(&vertices, &segments)?;
    if missing.is_empty() || map.obstacles().space() != Space::Planar {
        // A segment through another's vertex is split there, and two segments on one line become
        // one.
        let is_edge = |ends: &Ends| {
            let [a, b] = ends.map(|end| FixedVertexHandle::from_index(end as usize));
            cdt.exists_constraint(a, b)
        };
        let sealed = missing.is_empty()
            && cdt.num_constraints() == segments.len()
            && segments.iter().all(is_edge);
        return Ok((cdt, sealed));
    }
    // Loading afresh is safe; inserting among constraints can send spade's search in circles.
    let (lost, mut edges): (Vec<Ends>, Vec<Ends>) =
        segments.iter().partition(|ends| missing.contains(*ends));
    let lost: Vec<_> =
        lost.iter().map(|ends| ends.map(|end| vertices.points[end as usize])).collect();
    let occluders = occluders::behind(map, &lost).into_iter();
    edges.extend(occluders.map(|line| line.map(|end| vertices.number(end))).filter(has_length));
    Ok((load(&vertices, &edges)?.0, false))
}
