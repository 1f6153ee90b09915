//! How high a sweep is, over the ground and over the sea.

use crate::envelope::{Sweep, lerp};
use crate::terrain::{HeightRange, TerrainError};
use crate::{Ground, Limit, Space};

/// Heights this close to a limit count as on it, in metres.
const SAME_HEIGHT_M: f64 = 1e-6;
/// How far to each side one profile of the ground reaches, unless that would take too many.
const STRIP_M: f64 = 15.0;
const MOST_STRIPS: f64 = 12.0;
/// A slice's bounds are loose by the relief under it. Over this many metres, it is worth cutting up.
const LOOSE_M: f64 = 0.5;
const CUTS: u32 = 8;

/// Bounds on the height of part of a sweep.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    /// Where it begins and ends, as shares of the sweep.
    pub shares: (f64, f64),
    pub above_ground: HeightRange,
    above_sea: HeightRange,
    /// How much the ground under it varies, in metres.
    relief_m: f64,
}

impl Slice {
    pub fn against(&self, limit: Limit) -> (HeightRange, f64) {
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
    space: Space,
    model: &'a Ground,
    /// Bounds on the ground under each of some equal pieces of it.
    ground: Vec<HeightRange>,
}

impl<'a> Heights<'a> {
    pub fn of(sweep: &'a Sweep, space: Space, model: &'a Ground) -> Result<Self, TerrainError> {
        let ground = match model {
            Ground::Level(amsl_m) => vec![HeightRange::at(*amsl_m)],
            Ground::Terrain(terrain) if sweep.spread_m <= STRIP_M => {
                let pieces =
                    terrain.profile(sweep.from.lat_lon(), sweep.to.lat_lon(), sweep.spread_m)?;
                pieces.iter().map(|piece| piece.ground).collect()
            }
            Ground::Terrain(terrain) => under_wide(sweep, space, &**terrain)?,
        };
        Ok(Self { sweep, space, model, ground })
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
            let (above_ground, above_sea) = match sweep.follows_ground {
                true => (own, shifted(low, high)),
                false => (shifted(-high, -low), own),
            };
            Slice { shares, above_ground, above_sea, relief_m: high - low }
        })
    }

    /// Where the sweep is lowest over the ground and how low, if that is below `limit_m`.
    pub fn lowest(&self, limit_m: f64) -> Result<Option<(f64, f64)>, TerrainError> {
        let deepest = self.greatest(|heights| -heights.lowest_m, -limit_m)?;
        Ok(deepest.map(|(share, depth_m)| (share, -depth_m)))
    }

    /// Where it is highest and how high, if that is above `limit_m`.
    pub fn highest(&self, limit_m: f64) -> Result<Option<(f64, f64)>, TerrainError> {
        self.greatest(|heights| heights.highest_m, limit_m)
    }

    /// The share at which `measure` of the height over the ground is greatest, and that measure, if
    /// it is over `limit_m`. The slices that may hold it are looked at closely.
    fn greatest(
        &self,
        measure: impl Fn(HeightRange) -> f64,
        limit_m: f64,
    ) -> Result<Option<(f64, f64)>, TerrainError> {
        let (mut greatest_m, mut place) = (limit_m + SAME_HEIGHT_M, None);
        let mut suspects: Vec<Slice> =
            self.slices(0.0, 1.0).filter(|it| measure(it.above_ground) > greatest_m).collect();
        suspects.sort_by(|a, b| measure(b.above_ground).total_cmp(&measure(a.above_ground)));
        for slice in suspects {
            if measure(slice.above_ground) <= greatest_m {
                break;
            }
            let metres = self
                .closely(&slice)?
                .iter()
                .map(|it| measure(it.above_ground))
                .fold(f64::MIN, f64::max);
            if metres > greatest_m {
                (greatest_m, place) = (metres, Some(slice.shares.0));
            }
        }
        Ok(place.map(|share| (share, greatest_m)))
    }

    /// The first slice between two shares for which `test` holds even when it is looked at closely.
    pub fn find(
        &self,
        from: f64,
        to: f64,
        test: impl Fn(&Slice) -> bool,
    ) -> Result<Option<Slice>, TerrainError> {
        for slice in self.slices(from, to).filter(&test) {
            if self.closely(&slice)?.iter().any(&test) {
                return Ok(Some(slice));
            }
        }
        Ok(None)
    }

    /// `slice` cut into shorter ones with tighter bounds, where it follows a slope.
    fn closely(&self, slice: &Slice) -> Result<Vec<Slice>, TerrainError> {
        let Sweep { spread_m, from, to, .. } = *self.sweep;
        if slice.relief_m < LOOSE_M || spread_m > STRIP_M || from == to {
            return Ok(vec![*slice]);
        }
        let share = |cut: u32| lerp(slice.shares.into(), f64::from(cut) / f64::from(CUTS));
        let mut slices = Vec::new();
        for cut in 0..CUTS {
            let part = self.sweep.part(self.space, [share(cut), share(cut + 1)]);
            slices.extend(Heights::of(&part, self.space, self.model)?.slices(0.0, 1.0));
        }
        Ok(slices)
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
            ground[near].iter_mut().for_each(|span| *span = span.union(piece.ground));
        }
    }
    Ok(ground)
}
