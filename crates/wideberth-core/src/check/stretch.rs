//! A piece of a leg that is short enough to be straight in a plane of its own.

use crate::tolerance::{SAG_M, STRAIGHT_M};
use crate::{Capsule, Coord, Ecef, Gnomonic, Point, Space};

pub(super) struct Stretch {
    space: Space,
    ends: [Coord; 2],
    pub length_m: f64,
    ecefs: [Ecef; 2],
    projection: Gnomonic,
    origin: Point,
    heading: Point,
    index: u32,
    count: u32,
}

impl Stretch {
    /// The stretches of the leg from `from` to `to`.
    pub fn of_leg(space: Space, from: Coord, to: Coord) -> impl Iterator<Item = Self> {
        let course =
            (space == Space::Geographic).then(|| from.lat_lon().bearing_and_distance(to.lat_lon()));
        let count = course.map_or(1, |(_, length)| (length / STRAIGHT_M) as u32 + 1);
        let at = move |halves: u32| match course {
            Some((bearing, length)) if !halves.is_multiple_of(2 * count) => {
                let share = f64::from(halves) / f64::from(2 * count);
                from.lat_lon().travel(bearing, length * share).into()
            }
            _ if halves == 0 => from,
            _ => to,
        };
        (0..count).map(move |index| {
            let ends = [at(2 * index), at(2 * index + 2)];
            let projection = Gnomonic::new(space, at(2 * index + 1));
            let ecefs = ends.map(|end| Ecef::of(space, end));
            let [origin, end] = ecefs.map(|ecef| projection.flatten(ecef));
            let length_m = origin.distance(end);
            let heading =
                if length_m > 0.0 { (end - origin) / length_m } else { Point::new(1.0, 0.0) };
            Self { space, ends, length_m, ecefs, projection, origin, heading, index, count }
        })
    }

    /// A capsule that holds all ground within `reach_m` of the stretch.
    pub fn capsule(&self, reach_m: f64) -> Capsule {
        let sag_m = if self.space == Space::Geographic { SAG_M } else { 0.0 };
        Capsule::new(self.ecefs[0], self.ecefs[1], reach_m + sag_m)
    }

    /// `ecef` in metres along the stretch (x) and to its left (y).
    #[inline]
    pub fn local(&self, ecef: Ecef) -> Point {
        let offset = self.projection.flatten(ecef) - self.origin;
        Point::new(self.heading.dot(offset), self.heading.cross(offset))
    }

    /// The position whose [`Self::local`] point is `point`.
    pub fn position(&self, point: Point) -> Coord {
        self.projection
            .unproject(self.origin + self.heading * point.x + self.heading.left() * point.y)
    }

    /// A distance in the plane that is at least `distance_m` on the ground.
    pub fn stretched(&self, distance_m: f64) -> f64 {
        distance_m * self.projection.stretch_within(distance_m + self.length_m / 2.0)
    }

    /// The share of the whole leg that lies `along_m` into this stretch.
    pub fn share(&self, along_m: f64) -> f64 {
        let within =
            if along_m >= self.length_m { 1.0 } else { (along_m / self.length_m).max(0.0) };
        (f64::from(self.index) + within) / f64::from(self.count)
    }

    /// Like [`Self::local`], but at its true distance from both ends, however far away it is.
    pub fn local_centre(&self, centre: Coord) -> Point {
        if self.space == Space::Planar {
            return self.local(centre.point().into());
        }
        let [first, second] = self.ends.map(|end| self.space.distance(centre, end));
        let excess = (first - second) * (first + second) / self.length_m.max(1e-9);
        let along = f64::midpoint(excess, self.length_m).clamp(-first, first);
        Point::new(along, ((first - along) * (first + along)).sqrt())
    }
}
