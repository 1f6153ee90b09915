//! A polar lattice of the vertices at which SIPP may turn or wait. It is dense near the vehicle
//! and sparse far away, where a later plan will refine the route anyway.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use wideberth_core::Point;

/// The spacing at the centre of a lattice of radius 1, and its growth with the distance out.
const CENTRE_SPACING: f64 = 0.035;
const SPACING_GROWTH: f64 = 0.16;

/// Neighbours lie within this many spacings, which gives about 16 of them.
const NEIGHBOURHOOD: f64 = 2.2;

/// The lattice of radius 1, shared by every search.
pub(super) static LATTICE: LazyLock<PolarLattice> = LazyLock::new(PolarLattice::new);

pub(super) struct PolarLattice {
    /// The centre comes first.
    pub points: Vec<Point>,
    pub neighbours: Vec<Vec<usize>>,
}

impl PolarLattice {
    fn new() -> Self {
        let mut points = vec![Point::default()];
        let (mut radius, mut stagger) = (CENTRE_SPACING, 0.0);
        while radius < 1.0 + SPACING_GROWTH / 2.0 {
            let count = (TAU * radius / spacing(radius)).ceil().max(8.0);
            let angles = (0..count as u32).map(|step| TAU * (f64::from(step) + stagger) / count);
            points.extend(angles.map(|angle| Point::from_angle(angle) * radius));
            radius += spacing(radius);
            stagger = 0.5 - stagger;
        }
        let neighbours = points.iter().map(|&point| near(&points, point).collect()).collect();
        Self { points, neighbours }
    }
}

/// The indices of those of `points` that are neighbours of `centre`.
pub(super) fn near(points: &[Point], centre: Point) -> impl Iterator<Item = usize> {
    let reach = NEIGHBOURHOOD * spacing(centre.length());
    (0..points.len()).filter(move |&index| {
        let apart = (points[index] - centre).length_squared();
        apart > 0.0 && apart < reach * reach
    })
}

fn spacing(radius: f64) -> f64 {
    CENTRE_SPACING + SPACING_GROWTH * radius
}
