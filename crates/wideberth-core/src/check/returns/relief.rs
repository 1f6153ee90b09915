//! The ground under the returns, by branch and bound on a quadtree of its least and greatest heights.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;

use super::fan::{Cover, Fan, below};
use crate::terrain::{HeightRange, Terrain};
use crate::{Gnomonic, Point};

/// The side of the smallest cell, in metres.
const LEAF_M: f64 = 4.0;
/// The ground is read in cells of at least this level, and in about so many along a return.
const LEAST_TOP_LEVEL: u8 = 7;
const TOPS_ALONG: f64 = 100.0;
/// The highest ground is found to within this many metres.
const PEAK_SLACK_M: f64 = 0.1;
/// A stretch is not looked into for the sake of this many metres more.
const ALONG_SLACK_M: f64 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    level: u8,
    x: i32,
    y: i32,
}

impl Cell {
    fn half_m(self) -> f64 {
        LEAF_M / 2.0 * (1_u64 << self.level) as f64
    }

    fn centre(self) -> Point {
        Point::new(f64::from(self.x) + 0.5, f64::from(self.y) + 0.5) * (2.0 * self.half_m())
    }

    fn quarters(self) -> [Self; 4] {
        let quarter = |(x, y)| Self { level: self.level - 1, x: 2 * self.x + x, y: 2 * self.y + y };
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(quarter)
    }
}

/// The terrain under some return is not known.
pub struct Unknown;

pub struct Relief<'a> {
    terrain: &'a dyn Terrain,
    projection: Gnomonic,
    /// How far over the ground a return must stay, in metres.
    clearance_m: f64,
    top_level: u8,
    bounds: HashMap<Cell, Option<HeightRange>>,
    /// The cells of the top level under the fan that was last looked at.
    tops: Vec<Cell>,
    /// The highest ground under any return so far.
    pub peak_m: f64,
}

impl<'a> Relief<'a> {
    /// The relief within `reach_m` of the origin of `projection`.
    pub fn new(
        terrain: &'a dyn Terrain,
        projection: Gnomonic,
        reach_m: f64,
        clearance_m: f64,
    ) -> Self {
        let top_level = ((reach_m / TOPS_ALONG / LEAF_M).log2() as u8).max(LEAST_TOP_LEVEL);
        let (bounds, tops) = Default::default();
        Self { terrain, projection, clearance_m, top_level, bounds, tops, peak_m: f64::MIN }
    }

    /// Where the returns of `fan` come too near the ground.
    pub fn meets(&mut self, fan: &Fan) -> Result<Cover, Unknown> {
        let reach_m =
            [fan.apex, fan.ends[0], fan.ends[1]].map(Point::length).into_iter().fold(1.0, f64::max);
        let level = ((reach_m / LEAF_M).log2().ceil() as u8).max(self.top_level);
        let mut cells =
            [(-1, -1), (-1, 0), (0, -1), (0, 0)].map(|(x, y)| Cell { level, x, y }).to_vec();
        self.tops.clear();
        while let Some(cell) = cells.pop() {
            match fan.may_meet(cell.centre(), cell.half_m() * SQRT_2) {
                true if cell.level > self.top_level => cells.extend(cell.quarters()),
                true => {
                    self.tops.extend(fan.shade(cell.centre(), cell.half_m() * SQRT_2).map(|_| cell))
                }
                false => {}
            }
        }
        let mut cover = Cover::default();
        self.descend(fan, &self.tops.clone(), &mut cover)?;
        Ok(cover)
    }

    /// Bounds on the ground under the last fan, within `radius` of `centre`.
    pub fn under(&self, centre: Point, radius: f64) -> Option<HeightRange> {
        let near = self
            .tops
            .iter()
            .filter(|it| it.centre().distance(centre) <= radius + it.half_m() * SQRT_2);
        let range = near.copied().try_fold(HeightRange::EMPTY, |range, cell| {
            Some(range.union((*self.bounds.get(&cell)?)?))
        });
        range.filter(|range| *range != HeightRange::EMPTY)
    }

    fn bounds(&mut self, cell: Cell) -> Option<HeightRange> {
        *self.bounds.entry(cell).or_insert_with(|| {
            let at = self.projection.unproject(cell.centre()).lat_lon();
            Some(self.terrain.profile(at, at, cell.half_m() * SQRT_2).ok()?.first()?.ground)
        })
    }

    fn descend(&mut self, fan: &Fan, cells: &[Cell], cover: &mut Cover) -> Result<(), Unknown> {
        let (slack, [from, to]) =
            (ALONG_SLACK_M / fan.ends[0].distance(fan.ends[1]).max(ALONG_SLACK_M), fan.ends);
        let mut met = Vec::with_capacity(cells.len());
        for &cell in cells {
            met.extend(
                fan.shade(cell.centre(), cell.half_m() * SQRT_2)
                    .map(|shade| (cell, shade, self.bounds(cell))),
            );
        }
        // The highest ground leaves the least to look at.
        let highest_m = |ground: Option<HeightRange>| ground.map_or(f64::MAX, |it| it.highest_m);
        met.sort_by(|a, b| highest_m(b.2).total_cmp(&highest_m(a.2)));
        for (cell, shade, ground) in met {
            let (centre, half_m) = (cell.centre(), cell.half_m());
            let Some(ground) = ground else {
                // The gap may lie beside the returns.
                if cell.level == 0 {
                    return Err(Unknown);
                }
                self.descend(fan, &cell.quarters(), cover)?;
                continue;
            };
            let lows_m =
                fan.lows_after_m(centre.distance(centre.nearest_on(from, to)) - half_m * SQRT_2);
            let mut threat = below(shade, lows_m, ground.highest_m + self.clearance_m);
            if threat.is_some() {
                let within = fan.shade(centre, half_m);
                let certain =
                    within.and_then(|it| below(it, fan.lows_m, ground.lowest_m + self.clearance_m));
                certain.into_iter().for_each(|shares| cover.add(shares));
                threat = threat.filter(|&shares| !cover.holds(shares, slack));
            }
            if cell.level == 0 {
                threat.into_iter().for_each(|shares| cover.add(shares));
                self.peak_m = self.peak_m.max(ground.highest_m);
            } else if threat.is_some() || ground.highest_m > self.peak_m + PEAK_SLACK_M {
                self.descend(fan, &cell.quarters(), cover)?;
            }
        }
        Ok(())
    }
}
