//! A map's segments as a constrained Delaunay triangulation.

use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2};
use wideberth_core::{Point, Space};

use super::occluders;
use crate::{Failure, ObstacleMap};

type Cdt = ConstrainedDelaunayTriangulation<Point2<f64>>;
type Ends = [u32; 2];

/// Distinct points, numbered in the order first seen.
struct Vertices {
    points: Vec<Point>,
    numbers: foldhash::HashMap<[u64; 2], u32>,
}

impl Vertices {
    fn number(&mut self, point: Point) -> u32 {
        // The triangulation takes no subnormal coordinate, and -0 is the same place as 0.
        let [x, y] = [point.x, point.y].map(|value| if value.abs() < 1e-30 { 0.0 } else { value });
        *self.numbers.entry([x, y].map(f64::to_bits)).or_insert_with(|| {
            self.points.push(Point::new(x, y));
            self.points.len() as u32 - 1
        })
    }

    fn ends(&mut self, lines: impl Iterator<Item = [Point; 2]>) -> Vec<Ends> {
        lines
            .map(|line| line.map(|end| self.number(end)))
            .filter(|ends| ends[0] != ends[1])
            .collect()
    }

    /// The triangulation with `edges`, and those left out for crossing others, in both directions.
    fn load(&self, edges: &[Ends]) -> Result<(Cdt, foldhash::HashSet<Ends>), Failure> {
        let mut missing = foldhash::HashSet::default();
        let cdt = Cdt::try_bulk_load_cdt(
            self.points.iter().map(|point| Point2::new(point.x, point.y)).collect(),
            edges.iter().map(|ends| ends.map(|end| end as usize)).collect(),
            |[a, b]| missing.extend([[a as u32, b as u32], [b as u32, a as u32]]),
        );
        let cdt = cdt.map_err(|error| {
            Failure::GaveUp(format!("the zones cannot be triangulated: {error}"))
        })?;
        Ok((cdt, missing))
    }
}

/// The triangulation of a box round the segments and bounds of `map`, the two vertices of each segment,
/// and whether every segment is an edge of its own.
pub(super) fn triangulate(map: &ObstacleMap) -> Result<(Cdt, Vec<Ends>, bool), Failure> {
    let count = map.segments().len() + 4;
    let numbers = foldhash::HashMap::with_capacity_and_hasher(count, Default::default());
    let mut vertices = Vertices { points: Vec::with_capacity(count), numbers };
    let segments = vertices.ends(map.segments().iter().map(|segment| [segment.a, segment.b]));
    let (low, high) =
        Point::extent(vertices.points.iter().copied().chain(<[Point; 2]>::from(map.bounds())));
    let room = Point::new(1.0, 1.0) * (low.distance(high) * 0.01 + map.margin_m() + 1.0);
    let (low, high) = (low - room, high + room);
    for corner in [low, Point::new(high.x, low.y), high, Point::new(low.x, high.y)] {
        vertices.number(corner);
    }
    let (cdt, missing) = vertices.load(&segments)?;
    if missing.is_empty() || map.obstacles().space() != Space::Planar {
        // A segment through another's vertex is split there, and two segments on one line become one.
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
    edges.extend(vertices.ends(occluders::behind(map, &lost).into_iter()));
    Ok((vertices.load(&edges)?.0, segments, false))
}
