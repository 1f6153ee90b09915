//! Where a batch has its stops: a box round those in each triangle. Most cones of sight miss the boxes,
//! and need no place in the visibility index.

use wideberth_core::Point;

use super::mesh::{Location, Mesh};

const NONE: u32 = u32::MAX;

pub(super) struct Coverage {
    /// Each triangle's place among the boxes.
    places: Vec<u32>,
    /// The lowest and highest corner of each.
    boxes: Vec<(Point, Point)>,
}

impl Coverage {
    pub fn new(mesh: &Mesh, stops: &[(Point, Location)]) -> Self {
        let (mut places, mut boxes) = (vec![NONE; mesh.triangle_count()], Vec::new());
        for &(at, Location { triangle, .. }) in stops {
            let place = &mut places[triangle as usize];
            if *place == NONE {
                *place = boxes.len() as u32;
                boxes.push((at, at));
            }
            let (low, high) = &mut boxes[*place as usize];
            (*low, *high) = (low.min(at), high.max(at));
        }
        Self { places, boxes }
    }

    #[inline]
    pub fn has_box(&self, triangle: u32) -> bool {
        self.places[triangle as usize] != NONE
    }

    /// Whether `at` is in the box of `triangle`.
    #[inline]
    pub fn holds(&self, triangle: u32, at: Point) -> bool {
        let found = self.boxes.get(self.places[triangle as usize] as usize);
        found.is_some_and(|&(low, high)| at.max(low).min(high) == at)
    }

    /// False only if the box that `triangle` has lies outside the cone from `eye` along two rays.
    #[inline]
    pub fn may_meet(
        &self,
        mesh: &Mesh,
        triangle: u32,
        eye: Point,
        [left, right]: [Point; 2],
    ) -> bool {
        let (low, high) = self.boxes[self.places[triangle as usize] as usize];
        // This is far more than rounding can move a ray.
        let room = Point::new(1e-6, 1e-6) * mesh.size_m;
        let (middle, half) = (low.lerp(high, 0.5) - eye, (high - low) * 0.5 + room);
        let reach = |ray: Point| ray.x.abs() * half.y + ray.y.abs() * half.x;
        (left.cross(middle) <= reach(left)) & (middle.cross(right) <= reach(right))
    }
}
