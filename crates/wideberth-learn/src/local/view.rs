//! What `dqn-local` sees: the zones round the drone, and what it remembers of the others.

use std::ops::Range;

use crate::error::require;
use crate::grid::{Cell, GridFlight, GridPoint};
use crate::{Error, Result};

/// How many cells `dqn-local` sees in each direction, at least.
pub const SIGHT: usize = 40;

/// The map comes into view in square tiles of so many cells, so most steps show nothing new.
const TILE: usize = 8;

/// The drone will be on a cell this near before a drifting zone has gone far.
const NEAR: i32 = 3;

/// How far a cell's sighting can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outlook {
    /// No zone has been seen to change.
    Fixed,
    /// Zones move, and the cell is far from the drone.
    Distant,
    /// Zones move, and the cell is near the drone.
    Imminent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sighting {
    Free,
    Zone,
    Unseen,
}

/// A map as far as the drone knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalView {
    pub(super) size: [usize; 2],
    /// Each cell as it was last seen, by state.
    cells: Vec<Sighting>,
    pub(super) place: GridPoint,
    pub(super) goal: GridPoint,
    has_seen_change: bool,
}

impl LocalView {
    /// How many planes there are.
    pub const PLANES: usize = 5;

    /// The number of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// Planes of 0 and 1, each by state: zones, cells never seen, the drone, the goal, and one that
    /// is all 1 once a zone has been seen to change.
    pub fn planes(&self) -> Vec<u8> {
        let count = self.cells.len();
        let mut planes = Vec::with_capacity(Self::PLANES * count);
        for kind in [Sighting::Zone, Sighting::Unseen] {
            planes.extend(self.cells.iter().map(|&cell| u8::from(cell == kind)));
        }
        for [x, y] in [self.place, self.goal] {
            let marked = y as usize * self.size[0] + x as usize;
            planes.extend((0..count).map(|state| u8::from(state == marked)));
        }
        planes.resize(Self::PLANES * count, self.has_seen_change.into());
        planes
    }

    /// The view whose [`Self::planes`] these are, on a map of `size` columns and rows.
    pub fn from_planes(planes: &[u8], size: [usize; 2]) -> Result<Self> {
        let count = size[0] * size[1];
        let fits = count > 0 && planes.len() == Self::PLANES * count;
        require(fits && planes.iter().all(|&value| value <= 1), || Error::BadView)?;
        let [zones, unseen, drone, goal, change] =
            std::array::from_fn(|at| &planes[at * count..][..count]);
        let marked = |plane: &[u8]| {
            let mut states = (0..count).filter(|&state| plane[state] == 1);
            let state = states.next().filter(|_| states.next().is_none()).ok_or(Error::BadView)?;
            Ok::<_, Error>([(state % size[0]) as i32, (state / size[0]) as i32])
        };
        let sighting = |marks| match marks {
            (&1, _) => Sighting::Zone,
            (_, &1) => Sighting::Unseen,
            _ => Sighting::Free,
        };
        let cells = zones.iter().zip(unseen).map(sighting).collect();
        let (place, goal) = (marked(drone)?, marked(goal)?);
        Ok(Self { size, cells, place, goal, has_seen_change: change[0] == 1 })
    }

    #[inline]
    fn outlook(&self, [x, y]: GridPoint) -> Outlook {
        let is_near = ((x - self.place[0]).abs() <= NEAR) & ((y - self.place[1]).abs() <= NEAR);
        match (self.has_seen_change, is_near) {
            (false, _) => Outlook::Fixed,
            (true, false) => Outlook::Distant,
            (true, true) => Outlook::Imminent,
        }
    }

    /// The code of each cell's [`Neighbourhood`], by state.
    pub(super) fn codes(&self) -> Vec<u8> {
        let [width, height] = self.size;
        // With a rim of free cells, so that every cell has eight neighbours.
        let mut zones = vec![0u8; (width + 2) * (height + 2)];
        for (rimmed, row) in zones.chunks_mut(width + 2).skip(1).zip(self.cells.chunks(width)) {
            for (zone, &cell) in rimmed[1..].iter_mut().zip(row) {
                *zone = u8::from(cell == Sighting::Zone);
            }
        }
        let mut codes = vec![0; self.cells.len()];
        for (y, (codes, row)) in codes.chunks_mut(width).zip(self.cells.chunks(width)).enumerate() {
            let [south, level, north] =
                [0, 1, 2].map(|up| &zones[(y + up) * (width + 2)..][..width + 2]);
            for x in 0..width {
                let neighbourhood = Neighbourhood {
                    outlook: self.outlook([x as i32, y as i32]),
                    middle: row[x],
                    sides: south[x + 1] + level[x] + level[x + 2] + north[x + 1],
                    corners: south[x] + south[x + 2] + north[x] + north[x + 2],
                };
                codes[x] = neighbourhood.code();
            }
        }
        codes
    }
}

/// All that a 3 x 3 kernel can tell of a cell, if it is to be the same in every direction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbourhood {
    pub outlook: Outlook,
    pub middle: Sighting,
    /// How many of the four cells at its sides, and at its corners, are zones.
    pub sides: u8,
    pub corners: u8,
}

impl Neighbourhood {
    pub const COUNT: usize = 3 * 3 * 5 * 5;
    pub const INPUTS: usize = 6;

    /// Each one, in the order of their codes.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(|code| Self {
            outlook: [Outlook::Fixed, Outlook::Distant, Outlook::Imminent][usize::from(code / 75)],
            middle: [Sighting::Free, Sighting::Zone, Sighting::Unseen][usize::from(code / 25 % 3)],
            sides: code / 5 % 5,
            corners: code % 5,
        })
    }

    #[inline]
    pub fn code(self) -> u8 {
        self.outlook as u8 * 75 + self.middle as u8 * 25 + self.sides * 5 + self.corners
    }

    pub fn inputs(self) -> [f32; Self::INPUTS] {
        [
            f32::from(self.middle == Sighting::Zone),
            f32::from(self.middle == Sighting::Unseen),
            f32::from(self.sides) / 2.0,
            f32::from(self.corners) / 2.0,
            f32::from(self.outlook == Outlook::Distant),
            f32::from(self.outlook == Outlook::Imminent),
        ]
    }
}

/// Keeps a flight's view up to date.
#[derive(Clone, Debug)]
pub(super) struct Lookout {
    pub view: LocalView,
    sight: usize,
    /// Open cells that stand for a zone too thin to cover any.
    barred: Vec<bool>,
    /// The columns and the rows that were last in view.
    window: [Range<usize>; 2],
}

impl Lookout {
    pub fn new(flight: &GridFlight, sight: usize) -> Self {
        let layout = flight.layout();
        let view = LocalView {
            size: layout.size(),
            cells: vec![Sighting::Unseen; layout.cells().len()],
            place: flight.place(),
            goal: layout.goal,
            has_seen_change: false,
        };
        let barred = flight.grid().barred_cells();
        let mut lookout = Self { view, sight, barred, window: [0..0, 0..0] };
        lookout.look(flight);
        lookout
    }

    /// Looks round from where `flight` is, and says whether any cell's code may have changed.
    pub fn look(&mut self, flight: &GridFlight) -> bool {
        let view = &mut self.view;
        view.place = flight.place();
        let window = [0, 1].map(|axis| {
            let at = view.place[axis] as usize;
            let (first, last) = (at.saturating_sub(self.sight) / TILE, (at + self.sight) / TILE);
            first * TILE..((last + 1) * TILE).min(view.size[axis])
        });
        if window == self.window && !flight.grid().drifts() {
            return false;
        }
        let [columns, rows] = window.clone();
        self.window = window;
        let mut is_news = false;
        for first in rows.map(|y| y * view.size[0]) {
            let states = first + columns.start..first + columns.end;
            let truth =
                flight.layout().cells()[states.clone()].iter().zip(&self.barred[states.clone()]);
            for (held, (&cell, &is_barred)) in view.cells[states].iter_mut().zip(truth) {
                let seen = if (cell == Cell::KeepOut) | is_barred {
                    Sighting::Zone
                } else {
                    Sighting::Free
                };
                is_news |= *held != seen;
                view.has_seen_change |= (*held != seen) & (*held != Sighting::Unseen);
                *held = seen;
            }
        }
        is_news || view.has_seen_change
    }
}
