//! Which corners look into each triangle, so that a stop finds its tangents without a sweep.

use wideberth_core::Point;

use super::corner::Node;
use super::graph::{Graph, Spur};
use super::mesh::Mesh;

/// Part of a triangle in sight of a node: what lies between the rays to two vertices.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub node: Node,
    pub left: u32,
    pub right: u32,
}

pub(super) struct Views {
    all: Vec<View>,
    /// Where each triangle's views begin.
    first: Vec<u32>,
    /// More than rounding can move a cross product in the mesh. Within it, the leg gets tested.
    doubt: f64,
}

impl Views {
    /// Sorts `batches` of views by the triangle that each comes with.
    pub fn new(mesh: &Mesh, batches: Vec<Vec<(u32, View)>>) -> Self {
        let mut first = vec![0; mesh.triangle_count() + 1];
        for &(triangle, _) in batches.iter().flatten() {
            first[triangle as usize] += 1;
        }
        let mut total = 0;
        for end in &mut first {
            total += *end;
            *end = total;
        }
        let mut all = vec![View { node: Node(0), left: 0, right: 0 }; total as usize];
        for (triangle, view) in batches.into_iter().flatten() {
            first[triangle as usize] -= 1;
            all[first[triangle as usize] as usize] = view;
        }
        let (low, high) = Point::extent(mesh.points.iter().copied());
        Self { all, first, doubt: 1e-14 * (high - low).length_squared() }
    }

    /// Adds the tangents to `stop`, which lies inside `triangle` and off its edges.
    #[inline]
    pub fn spurs(&self, graph: &Graph, stop: Point, triangle: u32, spurs: &mut Vec<Spur>) {
        const BLOCK: usize = 64;
        let doubt = self.doubt;
        let [first, end] =
            [triangle, triangle + 1].map(|place| self.first[place as usize] as usize);
        for views in self.all[first..end].chunks(BLOCK) {
            // About half the views hold the stop, at random, so they are sifted without a branch.
            let mut kept = [(Node(0), false); BLOCK];
            let mut count = 0;
            for view in views {
                let eye = graph.corners.of(view.node).at;
                let [left, right] =
                    [view.left, view.right].map(|vertex| graph.mesh.point(vertex) - eye);
                let sight = stop - eye;
                let (from_left, from_right) = (sight.cross(left), right.cross(sight));
                kept[count % BLOCK] = (view.node, (from_left > doubt) & (from_right > doubt));
                count += usize::from((from_left >= -doubt) & (from_right >= -doubt));
            }
            for &(node, certain) in &kept[..count] {
                spurs.extend(graph.spur(node, stop, certain & graph.corners.exact_sight));
            }
        }
    }
}
