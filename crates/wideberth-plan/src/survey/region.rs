//! A region of the plane, and the chords in which parallel lines cut it.

use wideberth_core::{Point, polygon};

/// A stretch of a line, from and to so many metres along it.
pub type Chord = [f64; 2];

/// Polygons with holes, which may overlap.
#[derive(Clone, Debug)]
pub struct Region {
    /// Each has the region on its left.
    rings: Vec<Vec<Point>>,
}

impl Region {
    /// The region of `polygons`, each a shell and its holes in either winding.
    pub fn new(polygons: impl IntoIterator<Item = (Vec<Point>, Vec<Vec<Point>>)>) -> Self {
        let wound = |mut ring: Vec<Point>, is_shell: bool| {
            ring.dedup();
            if ring.len() > 1 && ring.first() == ring.last() {
                ring.pop();
            }
            if (polygon::signed_area(&ring) > 0.0) != is_shell {
                ring.reverse();
            }
            ring
        };
        let rings = polygons.into_iter().flat_map(|(shell, holes)| {
            std::iter::once(wound(shell, true))
                .chain(holes.into_iter().map(|hole| wound(hole, false)))
        });
        Self { rings: rings.collect() }
    }

    /// Its shells, which run anticlockwise, and its holes.
    pub fn rings(&self) -> impl Iterator<Item = &[Point]> {
        self.rings.iter().map(Vec::as_slice)
    }

    /// The lowest and highest corner of the box that holds it.
    pub fn extent(&self) -> (Point, Point) {
        Point::extent(self.rings().flatten().copied())
    }

    /// A place at which one of its rings crosses itself, if there is one.
    pub fn crossing(&self) -> Option<Point> {
        self.rings().find_map(|ring| {
            let mut edges: Vec<_> = polygon::edges(ring)
                .map(|(a, b)| if a.x <= b.x { (a, b) } else { (b, a) })
                .collect();
            edges.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
            edges.iter().enumerate().find_map(|(index, &edge)| {
                let mut beside =
                    edges[index + 1..].iter().take_while(|other| other.0.x <= edge.1.x);
                beside
                    .find(|&&other| Point::cut(edge, other))
                    .map(|&other| Point::closest_approach(edge, other).0)
            })
        })
    }

    /// Its chords along `direction` on lines that are `pitch_m` apart, in rows from its right edge to its
    /// left; and how far left of the origin the first row lies, which is `first_m` in from that edge.
    pub fn chords(&self, direction: Point, first_m: f64, pitch_m: f64) -> (Vec<Vec<Chord>>, f64) {
        let local = |point: Point| Point::new(direction.dot(point), direction.cross(point));
        let (low, high) = Point::extent(self.rings().flatten().copied().map(local));
        let row_at = |y: f64| ((y - low.y - first_m) / pitch_m).ceil().max(0.0) as usize;
        let mut crossings = vec![Vec::new(); row_at(high.y)];
        for (a, b) in self.rings().flat_map(polygon::edges).map(|(a, b)| (local(a), local(b))) {
            let rows = crossings
                .iter_mut()
                .enumerate()
                .take(row_at(a.y.max(b.y)))
                .skip(row_at(a.y.min(b.y)));
            for (row, found) in rows {
                let share = (low.y + first_m + pitch_m * row as f64 - a.y) / (b.y - a.y);
                found.push((a.lerp(b, share).x, if b.y < a.y { 1 } else { -1 }));
            }
        }
        let chords = |mut found: Vec<(f64, i32)>| {
            found.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
            let (mut chords, mut winding, mut start) = (Vec::new(), 0, 0.0);
            for (x, turn) in found {
                winding += turn;
                match (winding, turn) {
                    (1, 1) => start = x,
                    (0, -1) => chords.push([start, x]),
                    _ => {}
                }
            }
            chords
        };
        (crossings.into_iter().map(chords).collect(), low.y + first_m)
    }
}
