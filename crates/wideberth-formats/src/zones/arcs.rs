//! Rings from corners and arcs. Every polygon here covers the curved shape that it stands for.

use std::f64::consts::TAU;

use wideberth_core::{Coord, Gnomonic, LatLon, Point, polygon};

use super::ReadResult;
use super::collector::Collector;
use super::quantity::NAUTICAL_MILE_M;

pub(super) const MAX_RADIUS_M: f64 = 1000.0 * NAUTICAL_MILE_M;
/// A polygon stays this close to its arc, or as close as the share below if that is more.
const TOLERANCE_M: f64 = 1.0;
const TOLERANCE_SHARE: f64 = 1e-4;
const EARTH_RADIUS_M: f64 = 6.37e6;

#[derive(Clone, Copy)]
pub(super) enum OutlinePiece {
    Corner(LatLon),
    Arc(Arc),
}

impl OutlinePiece {
    /// Where it begins and ends.
    pub fn ends(&self) -> [LatLon; 2] {
        match *self {
            Self::Corner(at) => [at; 2],
            Self::Arc(arc) => [arc.from, arc.to],
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub centre: LatLon,
    pub from: LatLon,
    pub to: LatLon,
    pub clockwise: bool,
    pub is_full: bool,
}

impl Arc {
    pub fn between_bearings(
        centre: LatLon,
        radius_m: f64,
        from: f64,
        to: f64,
        clockwise: bool,
    ) -> Self {
        let is_full = (to - from).abs() >= 360.0;
        let (from, to) = (centre.travel(from, radius_m), centre.travel(to, radius_m));
        Self { centre, from, to, clockwise, is_full }
    }
}

/// An arc in the plane that touches the earth at its centre.
struct FlatArc {
    arc: Arc,
    projection: Gnomonic,
    /// The least and the greatest radius that the arc can be read to have.
    radii: (f64, f64),
    start: f64,
    /// Radians, positive anticlockwise.
    sweep: f64,
}

impl FlatArc {
    fn new(arc: Arc) -> Self {
        let projection = Gnomonic::tangent_at(arc.centre);
        let [from, to] = [arc.from, arc.to].map(|end| projection.project(end.into()));
        let (least, most) = (from.length().min(to.length()), from.length().max(to.length()));
        // On the ellipsoid a circle projects very slightly oval.
        let slack = 0.01 + 0.005 * most * (most / EARTH_RADIUS_M).powi(2);
        let sign = if arc.clockwise { -1.0 } else { 1.0 };
        let turn = (sign * from.angle_to(to)).rem_euclid(TAU);
        let sweep = sign * if arc.is_full { TAU } else { turn };
        let radii = ((least - slack).max(0.0), most + slack);
        Self { arc, projection, radii, start: from.y.atan2(from.x), sweep }
    }

    fn steps(&self) -> usize {
        (self.sweep.abs() / chord_angle(self.radii.1)).ceil().max(1.0) as usize
    }

    fn at(&self, share: f64, radius: f64) -> Coord {
        self.projection.unproject(Point::from_angle(self.start + self.sweep * share) * radius)
    }

    /// Adds the arc to a ring, by tangents where it bulges outward and by chords where it dents.
    fn trace(&self, bulges: bool, ring: &mut Vec<Coord>) {
        let (steps, (least, most)) = (self.steps(), self.radii);
        let share = |step: usize| step as f64 / steps as f64;
        ring.push(self.arc.from.into());
        if bulges {
            let corner_radius = most / (self.sweep / steps as f64 / 2.0).cos();
            ring.push(self.at(0.0, most));
            ring.extend((0..steps).map(|step| self.at(share(2 * step + 1) / 2.0, corner_radius)));
            ring.push(self.at(1.0, most));
        } else {
            ring.extend((0..=steps).map(|step| self.at(share(step), least)));
        }
        ring.push(self.arc.to.into());
    }
}

/// The ring through `pieces`.
pub(super) fn ring(pieces: &[OutlinePiece], out: &mut Collector) -> ReadResult<Vec<Coord>> {
    let mut arcs = Vec::new();
    let mut corners: Vec<Coord> = Vec::new();
    for piece in pieces {
        match *piece {
            OutlinePiece::Corner(at) => corners.push(at.into()),
            OutlinePiece::Arc(mut arc) => {
                // An arc that ends where it starts is a circle only if nothing else gives an area.
                let is_elsewhere =
                    |it: &_| matches!(it, OutlinePiece::Corner(at) if *at != arc.from);
                let is_alone = pieces.len() <= 3 && !pieces.iter().any(is_elsewhere);
                arc.is_full |= arc.from == arc.to && is_alone;
                let flat = FlatArc::new(arc);
                if flat.radii.1 > 1.1 * MAX_RADIUS_M {
                    return Err("an arc's radius is more than 1,000 nautical miles".into());
                }
                out.reserve_vertices(flat.steps() + 4)?;
                corners.extend([arc.from, arc.to].map(Coord::from));
                arcs.push(flat);
            }
        }
    }
    if arcs.is_empty() {
        return Ok(corners);
    }
    let winding = signed_area(&corners, &arcs);
    let mut ring = Vec::new();
    let mut arcs = arcs.iter();
    for piece in pieces {
        match piece {
            OutlinePiece::Corner(at) => ring.push((*at).into()),
            OutlinePiece::Arc(_) => {
                let arc = arcs.next().expect("each arc was flattened above");
                arc.trace(arc.sweep * winding > 0.0, &mut ring);
            }
        }
    }
    ring.dedup();
    ring.shrink_to_fit();
    Ok(ring)
}

/// The area, positive anticlockwise: the polygon of `corners` and each arc's segment.
fn signed_area(corners: &[Coord], arcs: &[FlatArc]) -> f64 {
    let points: Vec<Point> = corners.iter().map(|at| arcs[0].projection.project(*at)).collect();
    let segments = arcs.iter().map(|arc| arc.radii.0 * arc.radii.1 * (arc.sweep - arc.sweep.sin()));
    polygon::signed_area(&points) + segments.sum::<f64>() / 2.0
}

/// The widest angle, in radians, that one side of a polygon round a circle may span.
pub(super) fn chord_angle(radius_m: f64) -> f64 {
    let share = (TOLERANCE_M / radius_m).clamp(TOLERANCE_SHARE, 0.01);
    2.0 * (1.0 + share).recip().acos()
}
