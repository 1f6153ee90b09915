//! Rings listed as holes that are not inside their polygon. Some exporters write a zone's separate
//! parts that way, and cutting them out of nothing would lose them.

use wideberth_core::{Coord, Outline, Space, Volume};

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
        let span = |axis: fn(&Coord) -> f64| {
            let values = || shell.iter().map(axis);
            values().fold(f64::MAX, f64::min)..=values().fold(f64::MIN, f64::max)
        };
        let (xs, ys) = (span(|at| at.x), span(|at| at.y));
        if space == Space::Geographic && xs.end() - xs.start() > 180.0 {
            // Across the antimeridian, longitudes do not tell inside from outside.
            continue;
        }
        let is_large = holes.len() * shell.len() > MAX_WORK;
        let is_inside = |at: Coord| {
            xs.contains(&at.x) && ys.contains(&at.y) && (is_large || winds_around(shell, at))
        };
        let strays = holes.extract_if(.., |hole| {
            let edges = hole.windows(2).step_by(hole.len().div_ceil(SAMPLES));
            !edges.map(|edge| edge[0].point().lerp(edge[1].point(), 0.5).into()).any(is_inside)
        });
        promoted.extend(strays.map(|shell| Volume {
            outline: Outline::Polygon { shell, holes: Vec::new() },
            floor: *floor,
            ceiling: *ceiling,
        }));
    }
    let any = !promoted.is_empty();
    volumes.append(&mut promoted);
    any
}

fn winds_around(ring: &[Coord], at: Coord) -> bool {
    let edges = ring.iter().zip(ring.iter().cycle().skip(1));
    let crossing = edges.filter(|(a, b)| (a.y <= at.y) != (b.y <= at.y));
    let to_the_east =
        crossing.filter(|(a, b)| (at.point().side_of(a.point(), b.point()) > 0.0) == (b.y > a.y));
    to_the_east.map(|(a, b)| if b.y > a.y { 1 } else { -1 }).sum::<i64>() != 0
}
