//! The sets of moves, and distances on an empty map.

use rand::RngExt;

use super::GridPoint;
use crate::Error;
use crate::random::Rng;

/// Each group of four turns anticlockwise. A smaller set is the start of a larger one.
#[rustfmt::skip]
const OFFSETS: [GridPoint; 16] = [
    [1, 0], [0, 1], [-1, 0], [0, -1],
    [1, 1], [-1, 1], [-1, -1], [1, -1],
    [2, 1], [-1, 2], [-2, -1], [1, -2],
    [1, 2], [-2, 1], [-1, -2], [2, -1],
];

const NAMES: [&str; 16] = [
    "east", "north", "west", "south", "NE", "NW", "SW", "SE", "ENE", "NNW", "WSW", "SSE", "NNE",
    "WNW", "SSW", "ESE",
];

const DIAGONAL: f32 = exactly_summable(std::f32::consts::SQRT_2);
const KNIGHT: f32 = exactly_summable(2.236_068);

/// `cost` to the nearest 1/128. Sums of these are exact in `f32`, so equal routes tie exactly.
pub(super) const fn exactly_summable(cost: f32) -> f32 {
    (cost * 128.0).round() / 128.0
}

/// The moves that may be made. Actions 0 to 3 are always east, north, west and south.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Moves {
    /// Along rows and columns.
    #[default]
    Four = 4,
    /// Also diagonally.
    Eight = 8,
    /// Also as a knight, which brings lengths within 3% of those of straight lines.
    Sixteen = 16,
}

impl Moves {
    /// How many there are.
    #[inline]
    pub fn count(self) -> usize {
        self as usize
    }

    /// The compass direction of `action`.
    pub fn name(action: usize) -> &'static str {
        NAMES[action]
    }

    /// Where `action` leads from `place`.
    #[inline]
    pub fn apply(place: GridPoint, action: usize) -> GridPoint {
        [place[0] + OFFSETS[action][0], place[1] + OFFSETS[action][1]]
    }

    /// The action that undoes `action`.
    #[inline]
    pub fn reverse(action: usize) -> usize {
        action ^ 2
    }

    /// `action`, or with the chance `slip` the move at a right angle to its left or right.
    #[inline]
    pub(crate) fn slipped(action: usize, slip: f32, rng: &mut Rng) -> usize {
        if slip == 0.0 || rng.random::<f32>() >= slip {
            return action;
        }
        let quarter_turns = if rng.random() { 1 } else { 3 };
        action / 4 * 4 + (action + quarter_turns) % 4
    }

    /// How far `action` goes.
    #[inline]
    pub fn length(action: usize) -> f32 {
        [1.0, DIAGONAL, KNIGHT, KNIGHT][action / 4]
    }

    /// The length of the shortest way between two places of an empty map.
    #[inline]
    pub fn distance(self, from: GridPoint, to: GridPoint) -> f32 {
        let (east, north) = ((to[0] - from[0]).abs() as f32, (to[1] - from[1]).abs() as f32);
        let (long, short) = (east.max(north), east.min(north));
        match self {
            Self::Four => long + short,
            Self::Eight => long - short + short * DIAGONAL,
            Self::Sixteen if long >= 2.0 * short => long - 2.0 * short + short * KNIGHT,
            Self::Sixteen => (long - short) * KNIGHT + (2.0 * short - long) * DIAGONAL,
        }
    }
}

impl TryFrom<usize> for Moves {
    type Error = Error;

    fn try_from(count: usize) -> Result<Self, Error> {
        let sets = [Self::Four, Self::Eight, Self::Sixteen];
        sets.into_iter().find(|set| set.count() == count).ok_or(Error::MoveCount(count))
    }
}
