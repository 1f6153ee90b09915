//! The coordinate systems that terrain tiles come in.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use wideberth_core::{LatLon, Point};

use super::map_box::MapBox;
use crate::crs::Crs;

/// The least length of a degree of latitude, in metres.
const DEGREE_M: f64 = 110_574.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Projection {
    /// Degrees of longitude and latitude.
    Geographic,
    /// A map projection, with its EPSG code.
    Grid(u16, &'static Crs),
}

impl PartialEq for Projection {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Grid(code, _), Self::Grid(other, _)) => code == other,
            _ => matches!((self, other), (Self::Geographic, Self::Geographic)),
        }
    }
}

impl Projection {
    /// The system with this EPSG code, if it is a known grid or like WGS84.
    pub fn from_epsg(code: u16) -> Option<Self> {
        // Each grid is set up once, and shared by all its tiles.
        static GRIDS: Mutex<BTreeMap<u16, &Crs>> = Mutex::new(BTreeMap::new());
        let crs = Crs::epsg(code)?;
        if crs.unit_m().is_none() {
            return crs.is_like_wgs84.then_some(Self::Geographic);
        }
        let mut grids = GRIDS.lock().unwrap_or_else(PoisonError::into_inner);
        Some(Self::Grid(code, grids.entry(code).or_insert_with(|| Box::leak(crs.into()))))
    }

    /// `at` in this system, unless it is much too far from the grid.
    pub fn project(self, at: LatLon) -> Option<Point> {
        match self {
            Self::Geographic => Some(Point::new(at.lon, at.lat)),
            Self::Grid(_, crs) => crs.project(at),
        }
    }

    /// A box in this system that holds all of `degrees`, unless that is much too far from the grid.
    pub fn enclose(self, degrees: MapBox) -> Option<MapBox> {
        if self == Self::Geographic {
            return Some(degrees);
        }
        let [a, b, c, d] = degrees.corners().map(|at| self.project(LatLon::new(at.y, at.x)));
        let corners = MapBox::around([a?, b?, c?, d?]);
        let lat = degrees.low.y.abs().max(degrees.high.y.abs());
        let bulge =
            bend_m(lat, (corners.high - corners.low).length() * self.unit_m()) / self.unit_m();
        Some(corners.grown(Point::new(bulge, bulge)))
    }

    /// What may be added to an x without changing the place: whole turns of the earth.
    pub fn turns(self) -> &'static [f64] {
        if self == Self::Geographic { &[0.0, -360.0, 360.0] } else { &[0.0] }
    }

    /// About how many metres a unit is, going north.
    pub fn unit_m(self) -> f64 {
        match self {
            Self::Geographic => DEGREE_M,
            Self::Grid(_, crs) => crs.unit_m().unwrap_or(DEGREE_M),
        }
    }
}

/// At least as many degrees east and north as `metres` cover from latitude `lat`.
pub(super) fn degrees_in(metres: f64, lat: f64) -> Point {
    let north = (metres / DEGREE_M).min(180.0);
    let poleward = (lat.abs() + north).min(90.0);
    Point::new((north / poleward.to_radians().cos()).min(180.0), north)
}

/// At most how far a line of `length_m` from latitude `lat` that is straight in degrees lies from
/// one that is straight on the earth. A curvature k moves its middle by k·length²/8, and k is
/// under 2·(1 + tan(latitude)) / radius.
pub(super) fn bend_m(lat: f64, length_m: f64) -> f64 {
    let poleward = (lat.abs() + length_m / DEGREE_M).min(90.0);
    let curvature = 2.0 * (1.0 + poleward.to_radians().tan()) / DEGREE_M.to_degrees();
    (curvature * length_m * length_m / 8.0).min(length_m)
}

/// `degrees` between -180 and 180.
pub(super) fn wrap(degrees: f64) -> f64 {
    degrees - 360.0 * (degrees / 360.0).round()
}
