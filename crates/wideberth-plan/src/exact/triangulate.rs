//! The constrained Delaunay triangulation (Chew 1989) of a map's segments, by `spade`.

use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2};
use wideberth_core::{Point, Space};

use super::occluders;
use crate::point_set::PointSet;
use crate::{Failure, ObstacleMap};

type Cdt = ConstrainedDelaunayTriangulation<Point2<f64>>;
type Ends = [u32; 2];

fn numbered(vertices: &mut PointSet, lines: impl IntoIterator<Item = [Point; 2]>) -> Vec<Ends> {
    let ends = lines.into_iter().map(|line| line.map(|end| vertices.number(end)));
    ends.filter(|[a, b]| a != b).collect()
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

/// The triangulation of a box round the segments and bounds of `map`, the two vertices of each
/// segment, and whether every segment is an edge of its own.
pub(super) fn triangulate(map: &ObstacleMap) -> Result<(Cdt, Vec<Ends>, bool), Failure> {
    let mut vertices = PointSet::with_capacity(map.segments().len() + 4);
    let segments = numbered(&mut vertices, map.segments().iter().map(|it| [it.a, it.b]));
    let (low, high) =
        Point::extent(vertices.points.iter().copied().chain(<[Point; 2]>::from(map.bounds())));
    let room = Point::new(1.0, 1.0) * (low.distance(high) * 0.01 + map.margin_m() + 1.0);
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
        return Ok((cdt, segments, sealed));
    }
    // Loading afresh is safe; inserting among constraints can send spade's search in circles.
    let (lost, mut edges): (Vec<Ends>, Vec<Ends>) =
        segments.iter().partition(|ends| missing.contains(*ends));
    let lost: Vec<_> =
        lost.iter().map(|ends| ends.map(|end| vertices.points[end as usize])).collect();
    edges.extend(numbered(&mut vertices, occluders::behind(map, &lost)));
    Ok((load(&vertices, &edges)?.0, segments, false))
}
