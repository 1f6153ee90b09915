//! The connected regions of a mesh, by flood fill. No route leads from one to another.

use wideberth_core::tolerance::HAIR_M;

use super::mesh::{Face, Location, Mesh, Sector};
use crate::ObstacleMap;

/// The label of what lies inside a zone.
const SOLID: u32 = u32::MAX;
const UNLABELLED: u32 = u32::MAX - 1;

#[derive(Default)]
pub(super) struct Regions {
    /// By triangle. There are none where a route might slip through a vertex unnoticed.
    labels: Vec<u32>,
    pub count: usize,
    /// Whether the triangles inside polygons are marked, as they are at margin 0.
    pub knows_solid: bool,
    /// Whether every wall has a solid side, and no vertex within a hair of its free side. Sight
    /// through the free triangles is then what the checker passes.
    pub has_plain_walls: bool,
}

impl Regions {
    pub fn new(map: &ObstacleMap, mesh: &Mesh) -> Self {
        let knows_solid = map.least_margin_m() == 0.0;
        if knows_solid && !mesh.sealed {
            return Self::default();
        }
        let (labels, largest) = fill(mesh);
        let mut regions =
            Self { labels, count: largest.len(), knows_solid, has_plain_walls: false };
        if knows_solid {
            let is_solid = |&triangle: &u32| {
                let [a, b, c] = mesh.face(triangle).vertices.map(|vertex| mesh.point(vertex));
                map.rings_forbid(a + ((b - a) + (c - a)) / 3.0)
            };
            let is_solid: Vec<bool> = largest.iter().map(is_solid).collect();
            let solid = regions.labels.iter_mut().filter(|label| is_solid[**label as usize]);
            solid.for_each(|label| *label = SOLID);
            regions.join_at_vertices(mesh);
            let are_plain = regions.free().all(|it| regions.is_plain(mesh, it));
            regions.has_plain_walls = are_plain;
        }
        regions
    }

    #[inline]
    pub fn is_solid(&self, triangle: u32) -> bool {
        self.labels.get(triangle as usize) == Some(&SOLID)
    }

    /// The region of a triangle that is not solid.
    #[inline]
    pub fn of(&self, triangle: u32) -> Option<usize> {
        let label = self.labels.get(triangle as usize).filter(|&&label| label != SOLID);
        label.map(|&label| label as usize)
    }

    /// The region of a stop, unless that is in doubt.
    #[inline]
    pub fn at(&self, place: Location) -> Option<usize> {
        self.of(place.triangle).filter(|_| place.is_interior)
    }

    /// The two neighbours between which each solid wedge runs anticlockwise, given all the `sectors`
    /// round a vertex. A wall with no solid side is a wedge of no angle.
    #[inline]
    pub fn wedges(&self, sectors: &[Sector]) -> impl Iterator<Item = [u32; 2]> {
        let is_free = |sector: &&Sector| !self.is_solid(sector.triangle);
        let free = sectors.iter().filter(is_free);
        let mut before = free.clone().next_back().map_or(0, |last| last.left);
        free.filter_map(move |sector| {
            let first = std::mem::replace(&mut before, sector.left);
            sector.follows_wall.then_some([first, sector.right])
        })
    }

    fn free(&self) -> impl Iterator<Item = u32> {
        (0..self.labels.len() as u32).filter(|&triangle| !self.is_solid(triangle))
    }

    /// Without a margin, a route can slip between two zones that only touch.
    fn join_at_vertices(&mut self, mesh: &Mesh) {
        let mut parents: Vec<u32> = (0..self.count as u32).collect();
        let mut met = vec![UNLABELLED; mesh.end_count];
        for triangle in self.free() {
            let label = self.labels[triangle as usize];
            for vertex in mesh.face(triangle).vertices {
                let Some(other) = met.get_mut(vertex as usize) else { continue };
                let other = std::mem::replace(other, label);
                if other != label && other != UNLABELLED {
                    let [one, other] = [label, other].map(|it| root(&mut parents, it));
                    parents[one.max(other) as usize] = one.min(other);
                }
            }
        }
        let free = self.labels.iter_mut().filter(|label| **label != SOLID);
        free.for_each(|label| *label = root(&mut parents, *label));
    }

    fn is_plain(&self, mesh: &Mesh, triangle: u32) -> bool {
        let Face { vertices, twins } = mesh.face(triangle);
        let [a, b, c] = vertices.map(|vertex| mesh.point(vertex));
        let twice_area = (b - a).cross(c - a);
        twins.into_iter().zip([b - a, c - b, a - c]).all(|(twin, side)| {
            let is_thick = twice_area.powi(2) > HAIR_M.powi(2) * side.length_squared();
            !twin.is_wall() || is_thick && twin.triangle().is_none_or(|it| self.is_solid(it))
        })
    }
}

/// A label for each triangle, shared by all that no wall parts, and the largest triangle of each.
fn fill(mesh: &Mesh) -> (Vec<u32>, Vec<u32>) {
    let mut labels = vec![UNLABELLED; mesh.triangle_count()];
    let (mut largest, mut pending) = (Vec::new(), Vec::new());
    for seed in 0..labels.len() as u32 {
        if labels[seed as usize] != UNLABELLED {
            continue;
        }
        let (label, mut best) = (largest.len() as u32, (0.0, seed));
        labels[seed as usize] = label;
        pending.push(seed);
        while let Some(triangle) = pending.pop() {
            let Face { vertices, twins } = mesh.face(triangle);
            let [a, b, c] = vertices.map(|vertex| mesh.point(vertex));
            let twice_area = (b - a).cross(c - a);
            if twice_area > best.0 {
                best = (twice_area, triangle);
            }
            for next in twins.into_iter().filter(|it| !it.is_wall()).map(|it| it.edge() / 3) {
                if std::mem::replace(&mut labels[next as usize], label) == UNLABELLED {
                    pending.push(next);
                }
            }
        }
        largest.push(best.1);
    }
    (labels, largest)
}

/// The root of `label` in a disjoint-set forest, with path halving.
fn root(parents: &mut [u32], mut label: u32) -> u32 {
    while parents[label as usize] != label {
        parents[label as usize] = parents[parents[label as usize] as usize];
        label = parents[label as usize];
    }
    label
}
