//! How high a leg is, over the ground and over the sea.

use super::Passage;
use crate::terrain::{Piece, Span, TerrainError};
use crate::{Altitude, Coord, Fix, Ground, Limit, Space};

/// Heights this close to a limit count as on it, in metres.
pub(super) const SAME_HEIGHT_M: f64 = 1e-6;

/// Bounds on the height of part of a leg.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    /// Where it begins and ends, as shares of the leg.
    pub shares: (f64, f64),
    pub above_ground: Span,
    above_sea: Span,
}

impl Slice {
    fn against(&self, limit: Limit) -> (Span, f64) {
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

/// A leg's height along its length.
pub(super) struct Heights {
    pieces: Vec<Piece>,
    /// Above the ground if the leg follows it, else above the sea.
    ends_m: [f64; 2],
    follows_ground: bool,
}

impl Heights {
    pub fn of(
        passage: &Passage,
        space: Space,
        ground: &Ground,
        home: Coord,
    ) -> Result<Self, TerrainError> {
        let (from, to) = (passage.leg.from, passage.leg.to);
        let amsl_m = |fix: Fix| match fix.altitude {
            Altitude::AboveSea(metres) => Ok(metres),
            Altitude::AboveHome(metres) => Ok(ground.height(home)? + metres),
            Altitude::AboveGround(metres) => Ok(ground.height(fix.at)? + metres),
        };
        let (ends_m, follows_ground) = match (from.altitude, to.altitude) {
            (Altitude::AboveGround(from), Altitude::AboveGround(to)) => ([from, to], true),
            _ => ([amsl_m(from)?, amsl_m(to)?], false),
        };
        Ok(Self { pieces: ground.profile(space, from.at, to.at)?, ends_m, follows_ground })
    }

    /// How much higher the leg ends than it begins, in metres.
    pub fn rise_m(&self) -> f64 {
        self.ends_m[1] - self.ends_m[0]
    }

    /// The slices that make up the leg between two shares of it.
    pub fn slices(&self, from: f64, to: f64) -> impl Iterator<Item = Slice> {
        let count = self.pieces.len() as f64;
        let place = |share: f64| ((share * count) as usize).min(self.pieces.len() - 1);
        (place(from)..=place(to)).map(move |index| {
            let shares = (from.max(index as f64 / count), to.min((index + 1) as f64 / count));
            let height = |share: f64| Span::at(self.ends_m[0] + self.rise_m() * share);
            let own = height(shares.0).union(height(shares.1));
            let Span { lowest_m: low, highest_m: high } = self.pieces[index].interpolated;
            let shifted = |down: f64, up: f64| Span {
                lowest_m: own.lowest_m + down,
                highest_m: own.highest_m + up,
            };
            match self.follows_ground {
                true => Slice { shares, above_ground: own, above_sea: shifted(low, high) },
                false => Slice { shares, above_ground: shifted(-high, -low), above_sea: own },
            }
        })
    }
}
