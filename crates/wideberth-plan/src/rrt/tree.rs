//! The RRT's tree of edges, which is also a k-d tree (Bentley, 1975) over its nodes.
//!
//! Most trees end with a few dozen nodes, too few to repay a general spatial index.

use wideberth_core::Point;

use super::toward;

/// Up to this many nodes, looking at each is faster than descending.
const SCAN_LIMIT: usize = 64;

/// Room for this many nodes serves most trees, and is small enough to be allocated quickly.
const USUAL_NODES: usize = 24;

/// The root is nobody's child, so its index can mean none.
const NONE: u32 = 0;

struct TreeNode {
    at: Point,
    flown: f64,
    parent: u32,
    /// The k-d children, below and above this node on the axis of its depth.
    halves: [u32; 2],
}

pub(super) struct Tree {
    nodes: Vec<TreeNode>,
    /// How many nodes the k-d tree holds. Small trees never build it.
    indexed: usize,
    /// Branches still to be looked at: node, axis, and least squared distance.
    pending: Vec<(u32, bool, f64)>,
}

impl Tree {
    pub fn new(root: Point) -> Self {
        let mut nodes = Vec::with_capacity(USUAL_NODES);
        nodes.push(TreeNode { at: root, flown: 0.0, parent: NONE, halves: [NONE; 2] });
        Self { nodes, indexed: 1, pending: Vec::new() }
    }

    pub fn point(&self, node: usize) -> Point {
        self.nodes[node].at
    }

    /// The length of the path from the root to `node`.
    pub fn flown(&self, node: usize) -> f64 {
        self.nodes[node].flown
    }

    pub fn add(&mut self, at: Point, parent: usize) -> usize {
        let flown = self.flown(parent) + self.point(parent).distance(at);
        self.nodes.push(TreeNode { at, flown, parent: parent as u32, halves: [NONE; 2] });
        self.nodes.len() - 1
    }

    /// Grows the nearest node one step toward `sample`, if that edge is clear.
    pub fn extend(
        &mut self,
        sample: Point,
        step: f64,
        is_clear: impl Fn(Point, Point, f64) -> bool,
    ) -> Option<usize> {
        let nearest = self.nearest(sample);
        let next = toward(self.point(nearest), sample, step);
        is_clear(self.point(nearest), next, self.flown(nearest)).then(|| self.add(next, nearest))
    }

    pub fn nearest(&mut self, to: Point) -> usize {
        let mut best = (0, f64::INFINITY);
        let mut consider = |index: usize, node: &TreeNode| {
            let apart = (node.at - to).length_squared();
            if apart < best.1 {
                best = (index, apart);
            }
            best.1
        };
        if self.nodes.len() <= SCAN_LIMIT {
            for (index, node) in self.nodes.iter().enumerate() {
                consider(index, node);
            }
            return best.0;
        }
        self.index();
        let mut least = f64::INFINITY;
        self.pending.push((0, false, 0.0));
        while let Some((index, on_y, bound)) = self.pending.pop() {
            if bound >= least {
                continue;
            }
            let node = &self.nodes[index as usize];
            least = consider(index as usize, node);
            let across = along(to - node.at, on_y);
            let own = usize::from(across >= 0.0);
            for (half, bound) in [(1 - own, bound.max(across * across)), (own, bound)] {
                if node.halves[half] != NONE {
                    self.pending.push((node.halves[half], !on_y, bound));
                }
            }
        }
        best.0
    }

    fn index(&mut self) {
        for new in self.indexed..self.nodes.len() {
            let (at, mut index, mut on_y) = (self.point(new), 0, false);
            loop {
                let node = &mut self.nodes[index];
                let half = &mut node.halves[usize::from(along(at - node.at, on_y) >= 0.0)];
                if *half == NONE {
                    *half = new as u32;
                    break;
                }
                (index, on_y) = (*half as usize, !on_y);
            }
        }
        self.indexed = self.nodes.len();
    }

    /// The points from `node` back to the root.
    pub fn way_back(&self, node: usize) -> impl Iterator<Item = Point> {
        let up = |&index: &usize| (index != 0).then(|| self.nodes[index].parent as usize);
        std::iter::successors(Some(node), up).map(|index| self.point(index))
    }

    pub fn path_to(&self, node: usize) -> Vec<Point> {
        let mut path = Vec::with_capacity(USUAL_NODES);
        path.extend(self.way_back(node));
        path.reverse();
        path
    }
}

fn along(vector: Point, on_y: bool) -> f64 {
    if on_y { vector.y } else { vector.x }
}

#[cfg(test)]
mod tests {
    use super::super::{RrtParameters, Sampler};
    use super::*;

    #[test]
    fn nearest_agrees_with_looking_at_every_node() {
        let parameters =
            RrtParameters::around(&[Point::default(), Point::new(3.0, 1.0)], 0.0, 1.0, 0);
        let mut sampler = Sampler::new(1);
        let mut tree = Tree::new(Point::default());
        for _ in 0..600 {
            let probe = sampler.sample(&parameters);
            let least = tree.nodes.iter().map(|n| n.at.distance(probe)).fold(f64::MAX, f64::min);
            let nearest = tree.nearest(probe);
            assert_eq!(tree.point(nearest).distance(probe), least);
            tree.add(probe, nearest);
        }
    }
}
