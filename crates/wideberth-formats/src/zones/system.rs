//! From a file's own coordinate system to that of its zones.

use wideberth_core::{Coord, Space};

use super::collector::Collector;
use super::{ReadFault, ReadResult, Remedy, coordinates};
use crate::crs::Crs;

/// An edge this long and straight on a national grid is within centimetres of a geodesic.
const LONGEST_EDGE_M: f64 = 1_000.0;

impl Collector<'_> {
    /// Reads the positions that follow in the system called `name`, which is `crs` if it is known.
    pub fn use_system(&mut self, name: &str, crs: Option<Crs>) -> ReadResult<()> {
        self.crs = None;
        match (self.space, crs) {
            (Space::Geographic, Some(crs)) => self.crs = Some(crs).filter(|it| !it.is_like_wgs84),
            (Space::Geographic, None) => {
                let cause =
                    format!("its coordinates are in {name:.60}, whose place on WGS84 is not known");
                return Err(ReadFault(cause, Some(Remedy::ConvertOrPlanar)));
            }
            (Space::Planar, Some(crs)) if crs.unit_m().is_none() => {
                self.warn("it declares degrees, but they are read as metres");
            }
            (Space::Planar, Some(crs)) if !crs.has_true_metres() => {
                return Err(format!("the units of {name:.60} are not metres on the ground").into());
            }
            (Space::Planar, _) => {}
        }
        Ok(())
    }

    /// The position that the file writes as `at`.
    #[inline]
    pub fn position(&self, at: Coord) -> ReadResult<Coord> {
        let Some(crs) = &self.crs else { return coordinates::checked(at, self.space) };
        let found = crs.locate(at.point()).map(Coord::from).filter(|&it| self.space.holds(it));
        found.ok_or_else(|| {
            format!("{:?},{:?} lies outside its coordinate system", at.x, at.y).into()
        })
    }

    /// The line that the file writes as `corners`, with more corners where its edges curve.
    pub fn line(&mut self, mut corners: Vec<Coord>) -> ReadResult<Vec<Coord>> {
        self.reserve_part()?;
        if self.crs.is_none() {
            corners.iter().try_for_each(|&at| coordinates::checked(at, self.space).map(drop))?;
            return Ok(corners);
        }
        let Some(unit_m) = self.crs.as_ref().and_then(Crs::unit_m) else {
            corners.iter_mut().try_for_each(|at| self.position(*at).map(|found| *at = found))?;
            return Ok(corners);
        };
        let mut line = Vec::with_capacity(corners.len());
        for (index, &corner) in corners.iter().enumerate() {
            let end = self.position(corner)?;
            let (from, to) = (corners[index.saturating_sub(1)].point(), corner.point());
            let pieces = (from.distance(to) * unit_m / LONGEST_EDGE_M).ceil().clamp(1.0, 1e5);
            self.reserve_vertices(pieces as usize - 1)?;
            for piece in 1..pieces as u32 {
                let between = from.lerp(to, f64::from(piece) / pieces);
                line.push(self.position(Coord::new(between.x, between.y))?);
            }
            line.push(end);
        }
        Ok(line)
    }
}
