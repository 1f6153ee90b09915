//! Visibility by triangular expansion (Bungiu and others 2014).
//!
//! Which way a cone of sight goes on is a coin toss, so branching on it would take most of the time.
//! Instead all cones, of several eyes, advance a triangle at a time: each writes both of its halves,
//! and counts only those that exist.

use std::hint::select_unpredictable;

use wide::f32x4;
use wideberth_core::Point;
use wideberth_core::tolerance::HAIR_M;

use super::corner::TangentNode;
use super::coverage::Coverage;
use super::mesh::{Face, HalfEdge, Location, Mesh, Sector, Twin};
use super::visibility::VisibleRegion;

/// Four half-planes about an eye, outside which nothing is of interest.
#[derive(Clone, Copy, Default)]
pub(super) struct Field {
    outward_x: f32x4,
    outward_y: f32x4,
    limits_m: f32x4,
}

impl Field {
    /// All that lies no further from the eye than each limit along its unit vector, in a mesh of
    /// `size_m`.
    #[inline]
    pub fn within(limits: [(Point, f64); 4], size_m: f64) -> Self {
        let rounding_m = 1e-6 * size_m;
        Self {
            outward_x: limits.map(|(outward, _)| outward.x as f32).into(),
            outward_y: limits.map(|(outward, _)| outward.y as f32).into(),
            limits_m: limits.map(|(_, limit_m)| (limit_m + rounding_m) as f32).into(),
        }
    }

    /// A bit for each half-plane that `offset` is outside, as Cohen and Sutherland clip lines.
    #[inline]
    fn outcode(&self, offset: Point) -> u8 {
        let reach_m = self.outward_x * offset.x as f32 + self.outward_y * offset.y as f32;
        reach_m.simd_gt(self.limits_m).to_bitmask() as u8
    }
}

/// The outcode of a neighbour that the eye's own zone hides.
const HIDDEN: u8 = 1 << 4;

/// A vertex in sight, with nothing on the way to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Sighting {
    /// From the eye.
    pub offset: Point,
    pub vertex: u32,
    eye: u16,
    outcode: u8,
}

#[derive(Clone, Copy)]
struct Eye {
    at: Point,
    field: Field,
    node: TangentNode,
}

/// Sight through an edge, between the rays to two sightings and without those rays.
#[derive(Clone, Copy, Default)]
struct Cone {
    /// The edge, as a side of the triangle that sight enters.
    edge: HalfEdge,
    left: u32,
    right: u32,
}

/// A list with spare items at its end, to write to without a branch.
#[derive(Default)]
struct Padded<T> {
    items: Vec<T>,
    count: usize,
}

impl<T: Copy + Default> Padded<T> {
    /// The items, and at least `spare` more.
    #[inline]
    fn with_spare(&mut self, spare: usize) -> &mut [T] {
        if self.items.len() < self.count + spare {
            self.items.resize(2 * (self.count + spare), T::default());
        }
        &mut self.items
    }

    #[inline]
    fn push(&mut self, item: T) {
        let place = self.count;
        self.with_spare(1)[place] = item;
        self.count += 1;
    }

    fn as_slice(&self) -> &[T] {
        &self.items[..self.count]
    }
}

impl Padded<u32> {
    /// Puts first the places of the `items` that `wants` accepts, which it does at random, and counts them.
    #[inline]
    fn sift<T>(&mut self, items: &[T], wants: impl Fn(&T) -> bool) -> usize {
        let (places, mut count) = (self.with_spare(items.len()), 0);
        for (item, place) in items.iter().zip(0..) {
            places[count] = place;
            count += usize::from(wants(item));
        }
        count
    }
}

/// The memory of an expansion, reused from one to the next.
#[derive(Default)]
pub(super) struct Expansion {
    eyes: Vec<Eye>,
    sightings: Padded<Sighting>,
    cones: Padded<Cone>,
    next_cones: Padded<Cone>,
    /// The places of the sightings or cones that are wanted.
    wanted: Padded<u32>,
    sectors: Vec<(Sector, bool)>,
    holding: Vec<u32>,
    /// How many triangles cones have crossed so far.
    pub steps: usize,
    /// What nodes have seen of a coverage so far.
    pub regions: Vec<VisibleRegion>,
}

impl Expansion {
    pub fn clear(&mut self) {
        self.eyes.clear();
        (self.sightings.count, self.cones.count) = (0, 0);
    }

    /// What `eye` sees from its `place` and `wants`. An eye on a segment looks to both sides.
    #[inline]
    pub fn seen_from(
        &mut self,
        mesh: &Mesh,
        (eye, place): (Point, Location),
        wants: impl Fn(&Sighting) -> bool,
    ) -> impl Iterator<Item = &Sighting> {
        self.clear();
        self.eyes.push(Eye { at: eye, field: Field::default(), node: TangentNode(0) });
        self.holding.clear();
        self.holding.push(place.triangle);
        let mut next = 0;
        while let Some(&triangle) = self.holding.get(next) {
            next += 1;
            let (Face { vertices, twins }, first) = (mesh.face(triangle), self.sightings.count);
            for (side, beside) in mesh.sides(triangle, eye).into_iter().enumerate() {
                let (vertex, twin, after) = (vertices[side], twins[side], (side + 1) % 3);
                let [a, b] = [vertex, vertices[after]].map(|end| mesh.point(end));
                self.sightings.push(Sighting { offset: a - eye, vertex, eye: 0, outcode: 0 });
                let touches = || !place.is_interior && eye.distance(eye.nearest_on(a, b)) < HAIR_M;
                if beside > 0.0 && !twin.is_wall() {
                    self.look_through(twin, first + after, first + side);
                } else if beside <= 0.0 || touches() {
                    let beyond = twin.triangle().filter(|it| !self.holding.contains(it));
                    self.holding.extend(beyond);
                }
            }
        }
        while self.cones.count > 0 {
            self.advance::<false>(mesh);
        }
        self.sift(wants).map(|(_, seen)| seen)
    }

    /// Adds the eye of `node` at its `vertex`, which looks through the sectors that are open.
    #[inline]
    pub fn look_from(
        &mut self,
        mesh: &Mesh,
        (node, vertex): (TangentNode, u32),
        field: Field,
        is_open: impl Fn(&Sector) -> bool,
        coverage: Option<&Coverage>,
    ) {
        let (at, eye, first) = (mesh.point(vertex), self.eyes.len() as u16, self.sightings.count);
        self.eyes.push(Eye { at, field, node });
        self.sectors.clear();
        self.sectors.extend(mesh.sectors(vertex).map(|sector| (sector, is_open(&sector))));
        let count = self.sectors.len();
        let mut was_open = self.sectors[count - 1].1;
        for &(Sector { right: vertex, .. }, is_open) in &self.sectors {
            let offset = mesh.point(vertex) - at;
            let outcode = field.outcode(offset) | (u8::from(!was_open & !is_open) * HIDDEN);
            self.sightings.push(Sighting { offset, vertex, eye, outcode });
            was_open = is_open;
        }
        for index in 0..count {
            let (sector, is_open) = self.sectors[index];
            let [left, right] = [if index + 1 < count { index + 1 } else { 0 }, index];
            let outcode = |place: usize| self.sightings.items[first + place].outcode;
            let is_in_field = outcode(left) & outcode(right) == 0;
            if let Some(coverage) = coverage.filter(|it| is_open && it.has_box(sector.triangle)) {
                self.note_region(mesh, coverage, sector.triangle, [first + left, first + right]);
            }
            if is_open && is_in_field && !sector.far.is_wall() {
                self.look_through(sector.far, first + left, first + right);
            }
        }
    }

    /// What each of the eyes added sees within its field and `wants`.
    #[inline]
    pub fn seen_in_fields(
        &mut self,
        mesh: &Mesh,
        coverage: Option<&Coverage>,
        wants: impl Fn(&Sighting) -> bool,
    ) -> impl Iterator<Item = (TangentNode, &Sighting)> {
        while self.cones.count > 0 {
            if let Some(coverage) = coverage {
                let count =
                    self.wanted.sift(self.cones.as_slice(), |it| coverage.has_box(it.edge / 3));
                for place in 0..count {
                    let Cone { edge, left, right } =
                        self.cones.items[self.wanted.items[place] as usize];
                    self.note_region(mesh, coverage, edge / 3, [left as usize, right as usize]);
                }
            }
            self.advance::<true>(mesh);
        }
        self.sift(move |seen| (seen.outcode == 0) & wants(seen))
    }

    /// Keeps the region of `triangle` between the rays to two sightings, unless it misses `coverage`.
    #[inline(always)]
    fn note_region(
        &mut self,
        mesh: &Mesh,
        coverage: &Coverage,
        triangle: u32,
        [left, right]: [usize; 2],
    ) {
        let (left, right) = (&self.sightings.items[left], &self.sightings.items[right]);
        let Eye { at, node, .. } = self.eyes[usize::from(left.eye)];
        if coverage.may_meet(mesh, triangle, at, [left.offset, right.offset]) {
            self.regions.push(VisibleRegion {
                triangle,
                node,
                left: left.vertex,
                right: right.vertex,
            });
        }
    }

    /// The sightings that `wants` accepts, each with the node that sees it.
    #[inline]
    fn sift(
        &mut self,
        wants: impl Fn(&Sighting) -> bool,
    ) -> impl Iterator<Item = (TangentNode, &Sighting)> {
        let (sightings, eyes) = (self.sightings.as_slice(), &self.eyes);
        let count = self.wanted.sift(sightings, wants);
        let wanted = self.wanted.items[..count].iter().map(|&place| &sightings[place as usize]);
        wanted.map(|seen| (eyes[usize::from(seen.eye)].node, seen))
    }

    #[inline]
    fn look_through(&mut self, twin: Twin, left: usize, right: usize) {
        self.cones.push(Cone { edge: twin.edge(), left: left as u32, right: right as u32 });
    }

    /// Takes every cone across its triangle, splitting it where the apex comes into view.
    #[inline(never)]
    fn advance<const IN_FIELDS: bool>(&mut self, mesh: &Mesh) {
        let (cones, eyes) = (self.cones.as_slice(), &self.eyes[..]);
        let (mut seen, mut onward) = (self.sightings.count, 0);
        (self.next_cones.count, self.steps) = (0, self.steps + cones.len());
        let next = self.next_cones.with_spare(2 * cones.len());
        let sightings = self.sightings.with_spare(cones.len());
        let (aheads, points, only_eye) = (&mesh.ahead[..], &mesh.points[..], eyes[0]);
        // No cross product within the mesh is off by as much.
        let doubt = 1e-15 * mesh.size_m * mesh.size_m;
        for cone in cones {
            let ahead = aheads[cone.edge as usize];
            let (left, right) = (&sightings[cone.left as usize], &sightings[cone.right as usize]);
            let eye = if IN_FIELDS { &eyes[usize::from(left.eye)] } else { &only_eye };
            let offset = points[ahead.apex as usize] - eye.at;
            let mut sides = [left.offset.cross(offset), right.offset.cross(offset)];
            if (sides[0].abs() < doubt) | (sides[1].abs() < doubt) {
                sides = exact_sides(mesh, eye.at, ahead.apex, [left.vertex, right.vertex]);
            }
            let (goes_left, goes_right) = (sides[0] < 0.0, sides[1] > 0.0);
            let (mut on_left, mut on_right) = (!ahead.left.is_wall(), !ahead.right.is_wall());
            let mut outcode = 0;
            if IN_FIELDS {
                outcode = eye.field.outcode(offset);
                on_left &= !goes_right | (outcode & left.outcode == 0);
                on_right &= !goes_left | (outcode & right.outcode == 0);
            }
            sightings[seen] = Sighting { offset, vertex: ahead.apex, eye: left.eye, outcode };
            let left = select_unpredictable(goes_left, seen as u32, cone.left);
            let right = select_unpredictable(goes_right, seen as u32, cone.right);
            next[onward] = Cone { edge: ahead.right.edge(), left, right: cone.right };
            onward += usize::from(goes_right & on_right);
            next[onward] = Cone { edge: ahead.left.edge(), left: cone.left, right };
            onward += usize::from(goes_left & on_left);
            seen += usize::from(goes_left & goes_right);
        }
        (self.sightings.count, self.next_cones.count) = (seen, onward);
        std::mem::swap(&mut self.cones, &mut self.next_cones);
    }
}

#[cold]
#[inline(never)]
fn exact_sides(mesh: &Mesh, eye: Point, apex: u32, rays: [u32; 2]) -> [f64; 2] {
    rays.map(|vertex| mesh.point(apex).side_of(eye, mesh.point(vertex)))
}
