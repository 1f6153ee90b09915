//! Seeded maps.

use rand::RngExt;

use super::{Cell, GridWorld, Layout, Moves, check_side};
use crate::Result;
use crate::random::{RandomStream, Rng};

const ZONES: std::ops::RangeInclusive<usize> = 14..=20;

/// The keep-out radius and the width of the caution ring, as shares of the map's side.
const RADIUS: std::ops::Range<f64> = 0.06..0.09;
const RING: f64 = 0.03;

impl GridWorld {
    /// Map number `index` for `seed`: a square of equal zones, crossed from corner to corner.
    ///
    /// The goal can be reached, but never by moving only east and north. No network trains on
    /// these maps.
    pub fn generate(side: usize, moves: Moves, seed: u64, index: u64) -> Result<Self> {
        check_side(side)?;
        let empty = Layout { moves, ..Layout::new(side, side)? };
        Self::new(with_detour(&empty, &mut RandomStream::Maps.rng(seed, index)))
    }
}

fn with_detour(empty: &Layout, rng: &mut Rng) -> Layout {
    let side = empty.width as f64;
    loop {
        let radius = side * rng.random_range(RADIUS);
        let centres: Vec<[f64; 2]> =
            (0..rng.random_range(ZONES)).map(|_| anywhere(empty, rng)).collect();
        let mut layout = empty.clone();
        centres.iter().for_each(|&centre| layout.mark_disc(centre, radius, Cell::KeepOut));
        if !has_monotone_path(&layout) && is_connected(&layout) {
            let outer = radius + side * RING;
            centres.iter().for_each(|&centre| layout.mark_disc(centre, outer, Cell::Caution));
            return layout;
        }
    }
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

fn is_connected(layout: &Layout) -> bool {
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

/// A map for a network to learn on. Half are of the generated kind; the rest have zones of any
/// size, walls or scattered cells, and their ends anywhere, as users' maps do.
#[cfg(feature = "neural")]
pub(crate) fn training_map(seed: u64, index: u64) -> GridWorld {
    let rng = &mut RandomStream::TrainingMaps.rng(seed, index);
    let square = |side| Layout::new(side, side).expect("the side is in range");
    loop {
        let layout = match index % 8 {
            0..4 => with_detour(&square(100), rng),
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
