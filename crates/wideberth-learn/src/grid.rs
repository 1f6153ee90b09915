//! The grid world: a map of cells, and the rules for moving over it.

mod drift;
mod env;
mod flight;
mod generate;
mod moves;
mod raster;
mod scenario;
mod search;

pub(crate) use env::Mdp;
pub use env::{Env, EnvProgress, Rewards, Transition, VectorEnv};
pub(crate) use flight::{Chance, GridFlight};
pub use generate::MapFamily;
#[cfg(feature = "neural")]
pub(crate) use generate::{scattered, training_map};
pub use moves::Moves;
pub(crate) use raster::Raster;

use crate::error::{require, within};
use crate::{Error, Result};

/// A cell's column and row, counted east and north from 0.
pub type GridPoint = [i32; 2];

/// A cell's number: `row * width + column`.
pub type StateId = u32;

/// The most cells along one side of a map.
pub const MAX_SIDE: usize = 1000;

fn check_side(side: usize) -> Result<()> {
    within("size of a map", side as f64, 10.0, MAX_SIDE as f64)
}

/// What lies on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    /// Nothing.
    Free,
    /// A caution ring: each step onto it costs extra.
    Caution,
    /// A keep-out zone: entering ends the episode.
    KeepOut,
}

/// The description of a map, before it is checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    width: usize,
    height: usize,
    cells: Vec<Cell>,
    /// Where each episode starts.
    pub start: GridPoint,
    /// Where it is to end.
    pub goal: GridPoint,
    /// The moves that may be made.
    pub moves: Moves,
    /// What a step onto a caution cell costs on top of its length, from 0 to 100.
    pub caution_cost: f32,
}

impl Layout {
    /// An empty map with four moves, from the south-west corner to the north-east one.
    pub fn new(width: usize, height: usize) -> Result<Self> {
        within("width", width as f64, 1.0, MAX_SIDE as f64)?;
        within("height", height as f64, 1.0, MAX_SIDE as f64)?;
        Ok(Self {
            width,
            height,
            cells: vec![Cell::Free; width * height],
            start: [0, 0],
            goal: [width as i32 - 1, height as i32 - 1],
            moves: Moves::Four,
            caution_cost: 0.0,
        })
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// Every cell, by state.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The state at `place`, if that is on the map.
    #[inline]
    pub fn state(&self, [x, y]: GridPoint) -> Option<StateId> {
        let inside = (x as usize) < self.width && (y as usize) < self.height;
        inside.then(|| (y as usize * self.width + x as usize) as StateId)
    }

    /// Where `state` is.
    #[inline]
    pub fn place(&self, state: StateId) -> GridPoint {
        [(state % self.width as u32) as i32, (state / self.width as u32) as i32]
    }

    /// Whether `place` is kept out of, or off the map.
    #[inline]
    pub fn is_blocked(&self, place: GridPoint) -> bool {
        self.state(place).is_none_or(|state| self.cells[state as usize] == Cell::KeepOut)
    }

    /// Puts `cell` at `place`, unless that is off the map or holds something stricter.
    pub fn mark(&mut self, place: GridPoint, cell: Cell) {
        if let Some(state) = self.state(place) {
            self.cells[state as usize] = self.cells[state as usize].max(cell);
        }
    }

    /// Marks each cell whose centre is within `radius` of `centre`.
    pub fn mark_disc(&mut self, centre: [f64; 2], radius: f64, cell: Cell) {
        let span = |middle: f64, side: usize| {
            ((middle - radius).ceil() as i32).max(0)..=((middle + radius) as i32).min(side as i32)
        };
        for y in span(centre[1], self.height) {
            for x in span(centre[0], self.width) {
                let (east, north) = (f64::from(x) - centre[0], f64::from(y) - centre[1]);
                if east * east + north * north <= radius * radius {
                    self.mark([x, y], cell);
                }
            }
        }
    }

    /// The steps after which a test flight is given up.
    pub(crate) fn step_limit(&self) -> usize {
        20 * (self.width + self.height)
    }

    fn check_on_map(&self, name: &'static str, place: GridPoint) -> Result<()> {
        require(self.state(place).is_some(), || Error::OffMap(name, place, self.width, self.height))
    }

    /// Whether a slanting move touches a keep-out cell on its way, if only at a corner.
    fn cuts_corner(&self, from: GridPoint, to: GridPoint) -> bool {
        let (east, north) = (to[0] - from[0], to[1] - from[1]);
        let first = [from[0] + east / 2, from[1] + north / 2];
        match (east.abs(), north.abs()) {
            (1, 1) => self.is_blocked([from[0], to[1]]) || self.is_blocked([to[0], from[1]]),
            (0, _) | (_, 0) => false,
            _ => self.is_blocked(first) || self.is_blocked([to[0] - east / 2, to[1] - north / 2]),
        }
    }
}

/// What a move leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MoveOutcome {
    Moved,
    Cautioned,
    Bounced,
    Crashed,
    Arrived,
}

/// A checked map, with the outcome of every move worked out.
#[derive(Clone, Debug, PartialEq)]
pub struct GridWorld {
    layout: Layout,
    start: StateId,
    outcomes: Vec<MoveOutcome>,
    drift: Option<drift::Drift>,
}

impl GridWorld {
    /// Checks `layout`. Slanting moves may not cut the corner of a keep-out cell.
    pub fn new(layout: Layout) -> Result<Self> {
        Self::with_barrier(layout, Layout::cuts_corner)
    }

    /// Like [`GridWorld::new`], but `bars` says which moves between two open cells enter a zone.
    /// It is asked once for a move and its reverse.
    fn with_barrier(
        mut layout: Layout,
        bars: impl Fn(&Layout, GridPoint, GridPoint) -> bool,
    ) -> Result<Self> {
        let Layout { width, height, start, goal, moves, caution_cost, .. } = layout;
        for (name, place) in [("start", start), ("goal", goal)] {
            layout.check_on_map(name, place)?;
            require(!layout.is_blocked(place), || Error::KeptOut(name, place))?;
        }
        require(start != goal, || Error::SameCell)?;
        within("caution cost", caution_cost.into(), 0.0, 100.0)?;
        layout.caution_cost = moves::exactly_summable(caution_cost);

        let count = moves.count();
        let mut outcomes = Vec::with_capacity(width * height * count);
        for state in 0..layout.cells.len() as StateId {
            let from = layout.place(state);
            for action in 0..count {
                let to = Moves::apply(from, action);
                let Some(next) = layout.state(to) else {
                    outcomes.push(MoveOutcome::Bounced);
                    continue;
                };
                let reverse = next as usize * count + Moves::reverse(action);
                let crashes = layout.is_blocked(to)
                    || layout.is_blocked(from)
                    || match next < state {
                        true => outcomes[reverse] == MoveOutcome::Crashed,
                        false => bars(&layout, from, to),
                    };
                outcomes.push(match layout.cells[next as usize] {
                    _ if crashes => MoveOutcome::Crashed,
                    _ if to == goal => MoveOutcome::Arrived,
                    Cell::Caution => MoveOutcome::Cautioned,
                    _ => MoveOutcome::Moved,
                });
            }
        }
        Ok(Self { start: layout.state(start).unwrap_or_default(), layout, outcomes, drift: None })
    }

    /// The map's description.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How many states there are.
    pub fn states(&self) -> usize {
        self.layout.cells.len()
    }

    /// How many actions there are.
    #[inline]
    pub fn actions(&self) -> usize {
        self.layout.moves.count()
    }

    /// The state in which each episode starts.
    pub fn start(&self) -> StateId {
        self.start
    }

    #[inline]
    pub(crate) fn outcome(&self, state: StateId, action: usize) -> MoveOutcome {
        self.outcomes[state as usize * self.actions() + action]
    }

    /// The outcomes by state, on a grid that has `ACTIONS` moves.
    pub(crate) fn outcomes<const ACTIONS: usize>(&self) -> &[[MoveOutcome; ACTIONS]] {
        self.outcomes.as_chunks().0
    }

    /// Cells that would have to be kept out of for the zones between open cells to show: one end
    /// of each such move along a row or column, and never the start or the goal.
    pub(crate) fn barred_cells(&self) -> Vec<bool> {
        let layout = &self.layout;
        let is_end = |place| place == layout.start || place == layout.goal;
        let is_barred = |state: StateId| {
            let place = layout.place(state);
            let bars = |action: usize| {
                let to = Moves::apply(place, action);
                self.outcome(state, action) == MoveOutcome::Crashed
                    && !layout.is_blocked(to)
                    && (action < 2 || is_end(to))
            };
            !layout.is_blocked(place) && !is_end(place) && (0..4).any(bars)
        };
        (0..self.states() as StateId).map(is_barred).collect()
    }

    /// A number that changes when the map does.
    pub(crate) fn fingerprint(&self) -> u32 {
        let mut bytes: Vec<u8> = self.outcomes.iter().map(|&outcome| outcome as u8).collect();
        let extras = [self.start, self.layout.width as u32, self.layout.caution_cost.to_bits()];
        bytes.extend(extras.into_iter().flat_map(u32::to_le_bytes));
        crc32fast::hash(&bytes)
    }

    /// The length of `path`, plus the cost of its steps onto caution cells short of the goal.
    pub fn cost(&self, path: &GridPath) -> f64 {
        let layout = &self.layout;
        let step = |pair: &[StateId]| {
            let (from, to) = (layout.place(pair[0]), layout.place(pair[1]));
            let cautioned = layout.cells[pair[1] as usize] == Cell::Caution && to != layout.goal;
            // A bounce takes a step too.
            let length = layout.moves.distance(from, to).max(1.0);
            f64::from(length + if cautioned { layout.caution_cost } else { 0.0 })
        };
        path.states.windows(2).map(step).sum()
    }
}

/// The states of one flight over a grid, from the start on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GridPath {
    /// Each state in turn.
    pub states: Vec<StateId>,
    /// Whether the last is the goal.
    pub arrived: bool,
}

impl GridPath {
    /// How many moves were made.
    pub fn steps(&self) -> usize {
        self.states.len().saturating_sub(1)
    }

    /// The same path with each loop cut out.
    ///
    /// ```
    /// # use wideberth_learn::grid::GridPath;
    /// let path = GridPath { states: vec![0, 1, 2, 1, 3, 3, 4], arrived: true };
    /// assert_eq!(path.without_loops().states, [0, 1, 3, 4]);
    /// ```
    pub fn without_loops(&self) -> Self {
        let last_visit: std::collections::HashMap<StateId, usize> =
            self.states.iter().enumerate().map(|(index, &state)| (state, index)).collect();
        let mut states = Vec::new();
        let mut index = 0;
        while let Some(&state) = self.states.get(index) {
            states.push(state);
            index = last_visit[&state] + 1;
        }
        Self { states, arrived: self.arrived }
    }
}

#[cfg(test)]
mod tests;
