//! How high a sweep is, over the ground and over the sea.

use crate::envelope::{Sweep, lerp};
use crate::terrain::{HeightRange, TerrainError};
use crate::{Ground, Limit, Space};

/// Heights this close to a limit count as on it, in metres.
const SAME_HEIGHT_M: f64 = 1e-6;
/// How far to each side one profile of the ground reaches, unless that would take too many.
const STRIP_M: f64 = 15.0;
const MOST_STRIPS: f64 = 12.0;

/// Bounds on the height of part of a sweep.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    /// Where it begins and ends, as shares of the sweep.
    pub shares: (f64, f64),
    pub above_ground: HeightRange,
    above_sea: HeightRange,
}

impl Slice {
    fn against(&self, limit: Limit) -> (HeightRange, f64) {
        match limit {
            Limit::AboveGround(metres) => (self.above_ground, metres),
            Limit::AboveSea(metres) => (self.above_sea, metres),
        }
    }

    pub fn rises_above(&self, limit: Limit) -> bool {
        let (heights, metres) = self.against(limit);
        heights.highest_m > metres + SAME_HEIGHT_M
    }

    pub fn sinks_below(&self, limit: Limit) -> bool {
        let (heights, metres) = self.against(limit);
        heights.lowest_m < metres - SAME_HEIGHT_M
    }
}

/// A sweep's height along its length.
pub(super) struct Heights<'a> {
    sweep: &'a Sweep,
    /// Bounds on the ground under each of some equal pieces of it.
    ground: Vec<HeightRange>,
}

impl<'a> Heights<'a> {
    pub fn of(sweep: &'a Sweep, space: Space, ground: &Ground) -> Result<Self, TerrainError> {
        let ground = match ground {
            Ground::Level(amsl_m) => vec![HeightRange::at(*amsl_m)],
            Ground::Terrain(terrain) if sweep.spread_m <= STRIP_M => {
                let pieces =
                    terrain.profile(sweep.from.lat_lon(), sweep.to.lat_lon(), sweep.spread_m)?;
                pieces.iter().map(|piece| piece.interpolated).collect()
            }
            Ground::Terrain(terrain) => under_wide(sweep, space, &**terrain)?,
        };
        Ok(Self { sweep, ground })
    }

    /// The slices that make up the sweep between two shares of it.
    pub fn slices(&self, from: f64, to: f64) -> impl Iterator<Item = Slice> {
        let (sweep, count) = (self.sweep, self.ground.len() as f64);
        let place = |share: f64| ((share * count) as usize).min(self.ground.len() - 1);
        (place(from)..=place(to)).map(move |index| {
            let shares = (from.max(index as f64 / count), to.min((index + 1) as f64 / count));
            let at = |share| HeightRange {
                lowest_m: lerp(sweep.lows_m, share),
                highest_m: lerp(sweep.highs_m, share),
            };
            let own = at(shares.0).union(at(shares.1));
            let HeightRange { lowest_m, highest_m } = self.ground[index];
            let [low, high] = [lowest_m, highest_m].map(|amsl_m| amsl_m + sweep.ground_shift_m);
            let shifted = |down: f64, up: f64| HeightRange {
                lowest_m: own.lowest_m + down,
                highest_m: own.highest_m + up,
            };
            match sweep.follows_ground {
                true => Slice { shares, above_ground: own, above_sea: shifted(low, high) },
                false => Slice { shares, above_ground: shifted(-high, -low), above_sea: own },
            }
        })
    }
}

/// Bounds on the ground under each piece of a wide sweep, from parallel strips that cover it.
fn under_wide(
    sweep: &Sweep,
    space: Space,
    terrain: &dyn crate::terrain::Terrain,
) -> Result<Vec<HeightRange>, TerrainError> {
    let (from, to, radius_m) = (sweep.from, sweep.to, sweep.spread_m);
    let length_m = space.distance(from, to);
    let (leaving, arriving) = match length_m > 0.0 {
        true => (space.bearing(from, to), space.bearing(to, from) + 180.0),
        false => (0.0, 0.0),
    };
    let strips = (radius_m / STRIP_M).ceil().min(MOST_STRIPS);
    let aside_m = radius_m / strips;
    let count = (length_m / aside_m).ceil().max(1.0);
    let mut ground = vec![HeightRange::EMPTY; count as usize];
    for strip in 0..strips as u32 {
        let offset_m = (2.0 * f64::from(strip) + 1.0) * aside_m - radius_m;
        let inner_m = (offset_m.abs() - aside_m).max(0.0);
        // Half of the disc's chord along this strip. A profile's own width covers the last of it.
        let chord_m = (radius_m * radius_m - inner_m * inner_m).sqrt();
        let beyond_m = (chord_m - aside_m).max(0.0);
        let [start, end] =
            [(from, leaving, -beyond_m), (to, arriving, beyond_m)].map(|(at, bearing, ahead_m)| {
                let offset = crate::Point::new(ahead_m, offset_m);
                space.travel(at, bearing + offset.y.atan2(offset.x).to_degrees(), offset.length())
            });
        for piece in terrain.profile(start.lat_lon(), end.lat_lon(), aside_m)? {
            let index = |along_m: f64| {
                (((along_m - beyond_m) / length_m * count) as usize).min(ground.len() - 1)
            };
            let near = index(piece.start_m - beyond_m)..=index(piece.end_m + beyond_m);
            ground[near].iter_mut().for_each(|span| *span = span.union(piece.interpolated));
        }
    }
    Ok(ground)
}
