//! The outer outline of a ring that crosses itself.
//!
//! Loops of opposite sense can shut in a pocket whose winding number is zero. Such a ring still
//! blocks all that it encloses. A ring that only touches itself, like a doughnut drawn with a
//! slit, keeps its hole.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;

use crate::{Ball, BallTree, Coord, Point};

/// The outer outlines of the closed ring `coords`, or nothing if it does not cross itself.
pub(crate) fn outlines_if_self_crossing(coords: &[Coord]) -> Vec<Vec<Coord>> {
    if !crosses_itself(coords) {
        return Vec::new();
    }
    // The edges that a nonzero fill leaves can still shut in a pocket between two of its shapes,
    // which touch at points. Widening every edge by a hair joins them into one.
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
    let outer = shapes.iter().filter_map(|shape| shape.first());
    outer.map(|contour| contour.iter().map(|&[x, y]| Coord::new(x, y)).collect()).collect()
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
