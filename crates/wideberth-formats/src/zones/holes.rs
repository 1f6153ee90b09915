//! Rings listed as holes that are not inside their polygon. Some exporters write a zone's separate
//! parts that way, and cutting them out of nothing would lose them.

use wideberth_core::{Outline, Point, Space, Volume, polygon};

/// How many of a hole's edges are tried before it counts as outside.
const SAMPLES: usize = 8;
/// Past this many holes times shell vertices, only the shell's bounds are consulted.
const MAX_WORK: usize = 10_000_000;

/// Makes each such ring a volume of its own, and says whether there was one.
pub(super) fn promote_strays(volumes: &mut Vec<Volume>, space: Space) -> bool {
    let mut promoted = Vec::new();
    for Volume { outline, floor, ceiling } in volumes.iter_mut() {
        let Outline::Polygon { shell, holes } = outline else { continue };
        if holes.is_empty() {
            continue;
        }
        let shell: Vec<Point> = shell.iter().map(|at| at.point()).collect();
        let (low, high) = Point::extent(shell.iter().copied());
        if space == Space::Geographic && high.x - low.x > 180.0 {
            // Across the antimeridian, longitudes do not tell inside from outside.
            continue;
        }
        let is_large = holes.len() * shell.len() > MAX_WORK;
        let is_inside =
            |at: Point| at == at.max(low).min(high) && (is_large || polygon::contains(&shell, at));
        let strays = holes.extract_if(.., |hole| {
            let edges = hole.windows(2).step_by(hole.len().div_ceil(SAMPLES));
            !edges.map(|edge| edge[0].point().lerp(edge[1].point(), 0.5)).any(is_inside)
        });
        for shell in strays {
            let outline = Outline::Polygon { shell, holes: Vec::new() };
            promoted.push(Volume { outline, floor: *floor, ceiling: *ceiling });
        }
    }
    let any = !promoted.is_empty();
    volumes.append(&mut promoted);
    any
}
