//! Seeded maps.

use rand::RngExt;

use super::drift::Drift;
use super::{Cell, GridWorld, Layout, Moves, check_side};
use crate::error::{require, within};
use crate::random::{RandomStream, Rng};
use crate::{Error, Result};

const ZONES: std::ops::RangeInclusive<usize> = 14..=20;

/// The keep-out radius and the width of the caution ring, as shares of the map's side.
const RADIUS: std::ops::Range<f64> = 0.06..0.09;
const RING: f64 = 0.03;

/// A kind of generated map: a square of equal zones, crossed from corner to corner. Each has a route.
///
/// ```
/// # use wideberth_learn::grid::{Cell, MapFamily};
/// let sparse = MapFamily { density: Some(0.1), ..MapFamily::default() }.generate(0, 0)?;
/// let covered = sparse.layout().cells().iter().filter(|&&cell| cell == Cell::KeepOut).count();
/// assert!((1000..1260).contains(&covered));
/// # Ok::<(), wideberth_learn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapFamily {
    /// Cells along a side.
    pub side: usize,
    /// The moves.
    pub moves: Moves,
    /// Zones are added until they cover this share of the cells. Without it there are 14 to 20,
    /// and moves east and north alone never reach the goal.
    pub density: Option<f64>,
    /// How fast each zone shuttles to and fro, in cells a step.
    pub drift: f64,
}

impl Default for MapFamily {
    fn default() -> Self {
        Self { side: 100, moves: Moves::Four, density: None, drift: 0.0 }
    }
}

impl MapFamily {
    /// Map number `index` for `seed`. No network trains on these maps.
    pub fn generate(&self, seed: u64, index: u64) -> Result<GridWorld> {
        self.draw(&mut RandomStream::Maps.rng(seed, index))
    }

    /// A map to train on, which [`Self::generate`] gives for no seed.
    pub fn generate_for_training(&self, seed: u64, index: u64) -> Result<GridWorld> {
        self.draw(&mut RandomStream::TrainingMaps.rng(seed, index))
    }

    fn draw(&self, rng: &mut Rng) -> Result<GridWorld> {
        let &Self { side, moves, density, drift } = self;
        check_side(side)?;
        within("density", density.unwrap_or(0.0), 0.0, 0.5)?;
        within("drift", drift, 0.0, 0.5)?;
        require(drift == 0.0 || moves == Moves::Four, || Error::DriftNeedsFourMoves)?;
        let empty = Layout { moves, ..Layout::new(side, side)? };
        let (layout, discs) = match density {
            Some(density) => with_density(&empty, density, rng),
            None => with_detour(&empty, rng),
        };
        let drift = (drift > 0.0).then(|| Drift::new(&layout, discs, drift, rng));
        Ok(GridWorld { drift, ..GridWorld::new(layout)? })
    }
}

impl GridWorld {
    /// Map number `index` for `seed`, of the default [`MapFamily`] with this `side` and `moves`.
    pub fn generate(side: usize, moves: Moves, seed: u64, index: u64) -> Result<Self> {
        MapFamily { side, moves, ..MapFamily::default() }.generate(seed, index)
    }
}

/// The zones of a generated map.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Discs {
    pub centres: Vec<[f64; 2]>,
    pub radius: f64,
}

fn with_detour(empty: &Layout, rng: &mut Rng) -> (Layout, Discs) {
    loop {
        let radius = empty.width as f64 * rng.random_range(RADIUS);
        let centres: Vec<[f64; 2]> =
            (0..rng.random_range(ZONES)).map(|_| anywhere(empty, rng)).collect();
        let mut layout = empty.clone();
        centres.iter().for_each(|&centre| layout.mark_disc(centre, radius, Cell::KeepOut));
        if !has_monotone_path(&layout) && is_connected(&layout) {
            return with_rings(layout, Discs { centres, radius });
        }
    }
}

fn with_density(empty: &Layout, density: f64, rng: &mut Rng) -> (Layout, Discs) {
    let covered = |layout: &Layout| {
        let zones = layout.cells.iter().filter(|&&cell| cell == Cell::KeepOut);
        zones.count() as f64 / layout.cells.len() as f64
    };
    loop {
        let radius = empty.width as f64 * rng.random_range(RADIUS);
        let (mut layout, mut centres) = (empty.clone(), Vec::new());
        while covered(&layout) < density {
            let centre = anywhere(empty, rng);
            layout.mark_disc(centre, radius, Cell::KeepOut);
            centres.push(centre);
        }
        if is_connected(&layout) {
            return with_rings(layout, Discs { centres, radius });
        }
    }
}

fn with_rings(mut layout: Layout, discs: Discs) -> (Layout, Discs) {
    let outer = discs.radius + layout.width as f64 * RING;
    discs.centres.iter().for_each(|&centre| layout.mark_disc(centre, outer, Cell::Caution));
    (layout, discs)
}

fn anywhere(layout: &Layout, rng: &mut Rng) -> [f64; 2] {
    layout.size().map(|side| rng.random_range(0.0..side as f64 - 1.0))
}

/// Whether moves east and north alone lead from the first cell to the last.
fn has_monotone_path(layout: &Layout) -> bool {
    let mut reached = vec![false; layout.width];
    reached[0] = true;
    for row in layout.cells.chunks(layout.width) {
        let mut from_west = false;
        for (reached, &cell) in reached.iter_mut().zip(row) {
            from_west = (from_west | *reached) & (cell != Cell::KeepOut);
            *reached = from_west;
        }
    }
    reached[layout.width - 1]
}

pub(super) fn is_connected(layout: &Layout) -> bool {
    if layout.is_blocked(layout.goal) {
        return false;
    }
    let mut unseen = layout.clone();
    let mut open = vec![layout.start];
    while let Some(place) = open.pop() {
        if place == layout.goal {
            return true;
        }
        if !unseen.is_blocked(place) {
            unseen.mark(place, Cell::KeepOut);
            open.extend([3, 2, 1, 0].map(|action| Moves::apply(place, action)));
        }
    }
    false
}

/// A map for `dqn-rays` to learn on. Half are of the generated kind; the rest have zones of any
/// size, walls or scattered cells, and their ends anywhere, as users' maps do.
#[cfg(feature = "neural")]
pub(crate) fn training_map(seed: u64, index: u64) -> GridWorld {
    let rng = &mut RandomStream::TrainingMaps.rng(seed, index);
    let square = |side| Layout::new(side, side).expect("the side is in range");
    loop {
        let layout = match index % 8 {
            0..4 => with_detour(&square(100), rng).0,
            kind => {
                let mut layout = square(if kind == 4 { rng.random_range(10..40) } else { 100 });
                match kind {
                    4 => scatter(&mut layout, rng),
                    _ => clutter(&mut layout, rng),
                }
                [layout.start, layout.goal] =
                    [(); 2].map(|()| anywhere(&layout, rng).map(|at| at as i32));
                layout
            }
        };
        let is_far = Moves::Four.distance(layout.start, layout.goal) > layout.width as f32 / 2.0;
        if is_far && is_connected(&layout) {
            return GridWorld::new(layout).expect("the ends are open and apart");
        }
    }
}

/// A square map with single cells to keep out of, crossed from corner to corner.
#[cfg(feature = "neural")]
pub(crate) fn scattered(side: usize, rng: &mut Rng) -> Result<GridWorld> {
    loop {
        let mut layout = Layout::new(side, side)?;
        scatter(&mut layout, rng);
        if is_connected(&layout) {
            return GridWorld::new(layout);
        }
    }
}

#[cfg(feature = "neural")]
fn scatter(layout: &mut Layout, rng: &mut Rng) {
    for _ in 0..rng.random_range(0..layout.cells.len() / 4) {
        layout.mark(anywhere(layout, rng).map(|at| at.round() as i32), Cell::KeepOut);
    }
}

/// Discs, each dragged along a line of its own or not at all.
#[cfg(feature = "neural")]
fn clutter(layout: &mut Layout, rng: &mut Rng) {
    for _ in 0..rng.random_range(4..16) {
        let ([x, y], radius) = (anywhere(layout, rng), 1.0 + 19.0 * rng.random::<f64>().powi(2));
        let (north, east) = rng.random_range(0.0..std::f64::consts::TAU).sin_cos();
        let length = if radius < 6.0 { rng.random_range(0..40) } else { 0 };
        for along in (0..=length).map(f64::from) {
            layout.mark_disc([x + along * east, y + along * north], radius, Cell::KeepOut);
        }
    }
}
