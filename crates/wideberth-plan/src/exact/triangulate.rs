//! A field's walls as a constrained Delaunay triangulation.

use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2};
use wideberth_core::{Point, Space};

use super::screens;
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

/// The triangulation of a box round the walls and bounds of `field`, the two vertices of each wall,
/// and whether every wall is an edge of its own.
pub(super) fn triangulate(field: &ObstacleMap) -> Result<(Cdt, Vec<Ends>, bool), Failure> {
    let count = field.walls().len() + 4;
    let numbers = foldhash::HashMap::with_capacity_and_hasher(count, Default::default());
    let mut vertices = Vertices { points: Vec::with_capacity(count), numbers };
    let walls = vertices.ends(field.walls().iter().map(|wall| [wall.a, wall.b]));
    let (low, high) =
        Point::extent(vertices.points.iter().copied().chain(<[Point; 2]>::from(field.bounds())));
    let room = Point::new(1.0, 1.0) * (low.distance(high) * 0.01 + field.margin_m() + 1.0);
    let (low, high) = (low - room, high + room);
    for corner in [low, Point::new(high.x, low.y), high, Point::new(low.x, high.y)] {
        vertices.number(corner);
    }
    let (cdt, missing) = vertices.load(&walls)?;
    if missing.is_empty() || field.obstacles().space() != Space::Planar {
        // A wall through another's vertex is split there, and two walls on one line become one.
        let is_edge = |ends: &Ends| {
            let [a, b] = ends.map(|end| FixedVertexHandle::from_index(end as usize));
            cdt.exists_constraint(a, b)
        };
        let sealed =
            missing.is_empty() && cdt.num_constraints() == walls.len() && walls.iter().all(is_edge);
        return Ok((cdt, walls, sealed));
    }
    // Loading afresh is safe; inserting among constraints can send spade's search in circles.
    let (lost, mut edges): (Vec<Ends>, Vec<Ends>) =
        walls.iter().partition(|ends| missing.contains(*ends));
    let lost: Vec<_> =
        lost.iter().map(|ends| ends.map(|end| vertices.points[end as usize])).collect();
    edges.extend(vertices.ends(screens::behind(field, &lost).into_iter()));
    Ok((vertices.load(&edges)?.0, walls, false))
}
