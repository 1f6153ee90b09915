//! The boxes of latitude and longitude that hold a leg and the ground beside it.

use wideberth_core::terrain::PIECE_M;
use wideberth_core::{LatLon, Point};

use super::map_box::MapBox;
use super::projection::{bend_m, degrees_in, wrap};

/// Bounds hold this much farther to each side, for MAVLink's rounding.
const ROUNDING_M: f64 = 0.05;
/// The geodesic is solved this often. In between it is taken as straight in degrees, and the
/// boxes are grown by what that may miss: about a centimetre at middle latitudes.
const STRIDE_M: f64 = 400.0;

/// A leg, cut into pieces of equal length.
pub(super) struct LegStrip {
    from: LatLon,
    bearing: f64,
    length_m: f64,
    aside_m: f64,
    count: usize,
}

/// Some pieces in a row.
pub(super) struct Stride {
    start: Point,
    end: Point,
    pad: Point,
    count: usize,
}

impl LegStrip {
    pub fn new(from: LatLon, to: LatLon, aside_m: f64) -> Self {
        let (bearing, length_m) = from.bearing_and_distance(to);
        let count = ((length_m / PIECE_M.max(aside_m)).ceil() as usize).max(1);
        Self { from, bearing, length_m, aside_m: aside_m.max(0.0), count }
    }

    /// Metres from the leg's start to the end of the first `pieces` pieces.
    pub fn along_m(&self, pieces: usize) -> f64 {
        self.length_m * (pieces as f64 / self.count as f64)
    }

    pub fn strides(&self) -> impl Iterator<Item = Stride> {
        let most = ((STRIDE_M / self.along_m(1)) as usize).clamp(1, self.count);
        let mut reached = self.from;
        (0..self.count).step_by(most).map(move |done| {
            let count = most.min(self.count - done);
            let to = self.from.travel(self.bearing, self.along_m(done + count));
            let from = std::mem::replace(&mut reached, to);
            let start = Point::new(wrap(from.lon), from.lat);
            let end = Point::new(start.x + wrap(to.lon - from.lon), to.lat);
            let lat = from.lat.abs().max(to.lat.abs());
            let pad_m = self.aside_m + ROUNDING_M + bend_m(lat, self.along_m(count));
            Stride { start, end, pad: degrees_in(pad_m, lat), count }
        })
    }
}

impl Stride {
    /// The box round all of it.
    pub fn window(&self) -> MapBox {
        self.window_between(0.0, 1.0)
    }

    /// The box round each piece.
    pub fn windows(&self) -> impl Iterator<Item = MapBox> {
        let share = |pieces: usize| pieces as f64 / self.count as f64;
        (0..self.count).map(move |done| self.window_between(share(done), share(done + 1)))
    }

    fn window_between(&self, first_share: f64, last_share: f64) -> MapBox {
        let ends = [first_share, last_share].map(|share| self.start.lerp(self.end, share));
        let mut window = MapBox::around(ends).grown(self.pad);
        window.low.y = window.low.y.max(-90.0);
        window.high.y = window.high.y.min(90.0);
        window
    }
}
