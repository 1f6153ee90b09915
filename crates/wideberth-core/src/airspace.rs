//! Zones with their index.

use std::sync::OnceLock;

use crate::ring::{Reading, Ring};
use crate::{
    Ball, BallTree, Capsule, Coord, Ecef, Outline, Restriction, Space, Volume, Zone, one_line,
};

/// The largest circle, in metres.
pub const MAX_RADIUS_M: f64 = 5_000_000.0;

/// A zone whose outline cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("zone {}: {cause}", one_line(zone))]
pub struct OutlineError {
    zone: String,
    cause: &'static str,
}

/// Zones, indexed by place. Their outlines are prepared only when a flight comes near.
#[derive(Debug)]
pub struct Airspace {
    space: Space,
    zones: Vec<Zone>,
    parts: Vec<Part>,
    /// The parts that a flight must stay out of.
    index: BallTree<PartId>,
    /// The parts of inclusion zones, which matter at any distance.
    inclusions: Vec<PartId>,
}

/// One volume of one zone of an [`Airspace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartId(u32);

impl PartId {
    /// The part's place among [`Airspace::parts`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
struct Part {
    zone: u32,
    volume: u32,
    ball: Ball,
    /// The shell, then the holes.
    rings: OnceLock<Vec<Ring>>,
    geoid_m: OnceLock<(f64, f64)>,
}

impl Airspace {
    /// Indexes `zones`, whose positions are in `space`.
    pub fn new(space: Space, zones: Vec<Zone>) -> Result<Self, OutlineError> {
        let (mut parts, mut indexed, mut inclusions) = (Vec::new(), Vec::new(), Vec::new());
        for (zone_index, zone) in zones.iter().enumerate() {
            for (volume_index, volume) in zone.volumes.iter().enumerate() {
                let ball = bound(space, &volume.outline)
                    .map_err(|cause| OutlineError { zone: zone.id.clone(), cause })?;
                let id = PartId(parts.len() as u32);
                match zone.restriction {
                    Restriction::Inclusion => inclusions.push(id),
                    _ => indexed.push((ball, id)),
                }
                let (zone, volume) = (zone_index as u32, volume_index as u32);
                parts.push(Part {
                    zone,
                    volume,
                    ball,
                    rings: OnceLock::new(),
                    geoid_m: OnceLock::new(),
                });
            }
        }
        Ok(Self { space, zones, parts, index: BallTree::new(indexed), inclusions })
    }

    /// What the zones' positions mean.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The zones, in the order given.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }

    /// Every volume of every zone.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = PartId> + use<> {
        (0..self.parts.len() as u32).map(PartId)
    }

    /// The place of `part`'s zone among [`Self::zones`].
    pub fn zone_index(&self, part: PartId) -> usize {
        self.parts[part.index()].zone as usize
    }

    /// The zone that `part` belongs to.
    pub fn zone(&self, part: PartId) -> &Zone {
        &self.zones[self.zone_index(part)]
    }

    /// The volume that `part` stands for.
    pub fn volume(&self, part: PartId) -> &Volume {
        &self.zone(part).volumes[self.parts[part.index()].volume as usize]
    }

    /// A ball that holds `part`.
    pub fn ball(&self, part: PartId) -> Ball {
        self.parts[part.index()].ball
    }

    /// Calls `visit` on each part whose ball `near` accepts, and on every inclusion part.
    #[inline]
    pub fn each_near(&self, near: impl Fn(&Ball) -> bool, mut visit: impl FnMut(PartId)) {
        self.index.each(near, |&part| visit(part));
        self.inclusions.iter().copied().for_each(visit);
    }

    /// Calls `visit` on each part whose ball meets `capsule`, and on every inclusion part.
    #[inline]
    pub(crate) fn each_meeting(&self, capsule: &Capsule, mut visit: impl FnMut(PartId)) {
        self.index.each_meeting(capsule, |_, &part| visit(part));
        self.inclusions.iter().copied().for_each(visit);
    }

    /// The parts of each inclusion zone.
    pub(crate) fn inclusion_zones(&self) -> impl Iterator<Item = &[PartId]> {
        self.inclusions.chunk_by(|&a, &b| self.zone_index(a) == self.zone_index(b))
    }

    /// The lowest and highest that the geoid lies above the ellipsoid in `part`, in metres.
    pub(crate) fn geoid_m(&self, part: PartId) -> (f64, f64) {
        *self.parts[part.index()].geoid_m.get_or_init(|| {
            match (self.space, &self.volume(part).outline) {
                (Space::Planar, _) => crate::geoid::ANYWHERE_M,
                (_, Outline::Circle { centre, radius_m }) => {
                    crate::geoid::range_m(centre.lat_lon(), *radius_m)
                }
                (_, Outline::Polygon { shell, .. }) => {
                    crate::geoid::range_m(shell[0].lat_lon(), 2.0 * self.ball(part).radius)
                }
            }
        })
    }

    /// Whether `part` belongs to an inclusion zone.
    pub fn is_inclusion(&self, part: PartId) -> bool {
        !self.inclusions.is_empty() && self.zone(part).restriction == Restriction::Inclusion
    }

    /// Gives `emit` straight pieces that follow a polygon's edges to within `flat_m`, wherever
    /// `near` accepts them. Geographic edges come both as geodesics and as straight lines in
    /// longitude and latitude. Planar rings come with the forbidden side on the left.
    #[inline]
    pub fn edges(
        &self,
        part: PartId,
        near: &impl Fn(&Ball) -> bool,
        flat_m: f64,
        mut emit: impl FnMut(Ecef, Ecef),
    ) {
        for ring in self.rings(part) {
            ring.edges(near, flat_m, &mut emit);
        }
    }

    /// Whether `at` is inside a keep-out `part` or outside an inclusion `part`, by either reading
    /// of its edges. Positions on an edge may fall either way.
    pub fn forbids(&self, part: PartId, at: Coord) -> bool {
        let keeps_in = self.is_inclusion(part);
        if let Outline::Circle { centre, radius_m } = self.volume(part).outline {
            return (self.space.distance(centre, at) < radius_m) != keeps_in;
        }
        let Some((shell, holes)) = self.rings(part).split_first() else { return keeps_in };
        let inside = |reading| {
            let in_ring = |ring: &Ring| ring.winding(at, reading).0 % 2 != 0;
            // A ring that crosses itself forbids the most that it can mean.
            match keeps_in {
                true => in_ring(shell) && !holes.iter().any(|hole| hole.encloses(at, reading)),
                false => shell.encloses(at, reading) && !holes.iter().any(in_ring),
            }
        };
        inside(Reading::Straight) != keeps_in
            || self.space == Space::Geographic && inside(Reading::Geodesic) != keeps_in
    }

    /// A `wanted` part that forbids `at`, if there is one.
    pub fn forbidding(&self, at: Coord, wanted: impl Fn(PartId) -> bool) -> Option<PartId> {
        let ecef = Ecef::of(self.space, at);
        let forbids = |&part: &PartId| wanted(part) && self.forbids(part, at);
        let mut found =
            self.inclusion_zones().find(|parts| parts.iter().all(forbids)).map(|p| p[0]);
        self.index.any_meeting(&Capsule::round(ecef, 0.0), |_, part| {
            found = found.or(Some(*part).filter(forbids));
            found.is_some()
        });
        found
    }

    fn rings(&self, part: PartId) -> &[Ring] {
        self.parts[part.index()].rings.get_or_init(|| match &self.volume(part).outline {
            Outline::Circle { .. } => Vec::new(),
            Outline::Polygon { shell, holes } => {
                let keeps_in = self.is_inclusion(part);
                let holes = holes.iter().map(|hole| Ring::new(self.space, hole, keeps_in));
                std::iter::once(Ring::new(self.space, shell, !keeps_in)).chain(holes).collect()
            }
        })
    }
}

fn bound(space: Space, outline: &Outline) -> Result<Ball, &'static str> {
    const OUT_OF_RANGE: &str = "a position is not finite, or is out of range";
    match outline {
        Outline::Circle { centre, .. } if !space.holds(*centre) => Err(OUT_OF_RANGE),
        Outline::Circle { centre, radius_m } => (0.0..=MAX_RADIUS_M)
            .contains(radius_m)
            .then(|| Ball { centre: Ecef::of(space, *centre), radius: *radius_m })
            .ok_or("a circle's radius is not between 0 and 5,000 km"),
        Outline::Polygon { shell, holes } => {
            let rings = || std::iter::once(shell).chain(holes);
            if rings().any(Vec::is_empty) {
                return Err("a ring has no points");
            }
            if !rings().flatten().all(|&at| space.holds(at)) {
                return Err(OUT_OF_RANGE);
            }
            Ok(match holes[..] {
                [] => Ring::ball(space, shell),
                _ => Ball::around(rings().map(|ring| Ring::ball(space, ring))),
            })
        }
    }
}
