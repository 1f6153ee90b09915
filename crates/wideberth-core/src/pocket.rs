//! The areas that a ring which crosses itself shuts in.
//!
//! Loops of opposite sense can shut in a pocket whose winding number is zero. Such a ring still
//! blocks all that it encloses. A ring that only touches itself, like a doughnut drawn with a
//! slit, keeps its hole.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;

use crate::{Ball, BallTree, Coord, Point};

/// The outline of each area that the closed ring `coords` shuts in, or nothing if it does not cross
/// itself.
pub(crate) fn outlines_if_self_crossing(coords: &[Coord]) -> Vec<Vec<Coord>> {
    if !crosses_itself(coords) {
        return Vec::new();
    }
    // Widened by a hair, the edges join into one shape whose holes are those areas.
    let points = || coords.iter().map(|at| at.point());
    let hair = points().map(|point| point.distance(coords[0].point())).fold(0.0, f64::max) * 1e-8;
    let strips: Vec<Vec<[f64; 2]>> = (points().zip(points().skip(1)))
        .map(|(a, b)| {
            let along = (b - a).unit() * hair;
            let side = along.left();
            let corners = [a - along - side, b + along - side, b + along + side, a - along + side];
            corners.map(|corner| [corner.x, corner.y]).to_vec()
        })
        .collect();
    let shapes = strips.simplify_shape(FillRule::NonZero);
    let holes = shapes.iter().flat_map(|shape| shape.iter().skip(1));
    holes.map(|contour| contour.iter().map(|&[x, y]| Coord::new(x, y)).collect()).collect()
}

fn crosses_itself(coords: &[Coord]) -> bool {
    let edges = coords.windows(2).map(|edge| {
        let (a, b) = (edge[0].point(), edge[1].point());
        (Ball::between(a.into(), b.into(), a.distance(b)), (a, b))
    });
    let tree: BallTree<(Point, Point)> = BallTree::new(edges.clone().collect());
    edges.into_iter().any(|(ball, edge)| {
        tree.any(|other| other.nears(ball.centre, ball.radius), |&other| Point::cut(edge, other))
    })
}
