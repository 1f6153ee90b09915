//! Zones that move during the episode: each shuttles along a straight line of its own.

use std::f64::consts::TAU;

use rand::RngExt;

use super::generate::{Discs, is_connected};
use super::{Cell, GridPath, GridWorld, Layout};
use crate::random::Rng;

/// How far a zone goes before it turns back, as a share of the map's side.
const SWING: f64 = 0.15;

/// The map is tested for a route at so many places along the swing.
const TESTED_PLACES: u32 = 30;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Drift {
    discs: Discs,
    /// A unit vector for each disc.
    headings: Vec<[f64; 2]>,
    swing: f64,
    /// In cells a step.
    speed: f64,
    /// The steps of the quickest flight, for a pilot who knows the future.
    pub fewest_steps: usize,
}

impl Drift {
    /// A drift of the `discs` of `layout` that leaves a route open all along the swing.
    pub fn new(layout: &Layout, discs: Discs, speed: f64, rng: &mut Rng) -> Self {
        let swing = SWING * layout.width as f64;
        let mut drift = Self { discs, headings: Vec::new(), swing, speed, fewest_steps: 0 };
        let mut frame = layout.clone();
        loop {
            let heading = |_| rng.random_range(0.0..TAU).sin_cos().into();
            drift.headings = drift.discs.centres.iter().map(heading).collect();
            let stays_open = (1..=TESTED_PLACES).rev().all(|place| {
                drift.draw_moved(
                    &mut frame,
                    drift.swing * f64::from(place) / f64::from(TESTED_PLACES),
                );
                is_connected(&frame)
            });
            if stays_open && let Some(fewest_steps) = drift.quickest(layout) {
                return Self { fewest_steps, ..drift };
            }
            // On a crowded map only a shorter swing may leave a way.
            drift.swing *= 0.99;
        }
    }

    /// Redraws `frame` as it is after `steps`.
    pub fn draw(&self, frame: &mut Layout, steps: usize) {
        let phase = (steps as f64 * self.speed) % (2.0 * self.swing);
        self.draw_moved(frame, phase.min(2.0 * self.swing - phase));
    }

    fn draw_moved(&self, frame: &mut Layout, along: f64) {
        frame.cells.fill(Cell::Free);
        for ([x, y], [east, north]) in self.discs.centres.iter().zip(&self.headings) {
            let centre = [x + along * east, y + along * north];
            frame.mark_disc(centre, self.discs.radius, Cell::KeepOut);
        }
    }

    /// Breadth-first search through time: spreads the cells that can be reached, step by step.
    fn quickest(&self, layout: &Layout) -> Option<usize> {
        let (mut frame, width) = (layout.clone(), layout.width);
        let mut reached = vec![false; layout.cells.len()];
        reached[layout.state(layout.start)? as usize] = true;
        let goal = layout.state(layout.goal)? as usize;
        (1..=layout.step_limit()).find(|&steps| {
            reached = spread(&reached, width);
            self.draw(&mut frame, steps);
            for (reached, &cell) in reached.iter_mut().zip(&frame.cells) {
                *reached &= cell != Cell::KeepOut;
            }
            reached[goal]
        })
    }
}

/// The cells that one move leads to from `reached`. A move over the border stays in place.
fn spread(reached: &[bool], width: usize) -> Vec<bool> {
    let add = |to: &mut [bool], from: &[bool]| {
        to.iter_mut().zip(from).for_each(|(to, from)| *to |= from);
    };
    let rows: Vec<&[bool]> = reached.chunks(width).collect();
    let mut next = vec![false; reached.len()];
    for (y, row) in next.chunks_mut(width).enumerate() {
        add(row, rows[y.saturating_sub(1)]);
        add(row, rows[(y + 1).min(rows.len() - 1)]);
        add(row, &rows[y][1..]);
        add(&mut row[1..], rows[y]);
        row[0] |= rows[y][0];
        row[width - 1] |= rows[y][width - 1];
    }
    next
}

impl GridWorld {
    /// Whether the zones move. [`Self::layout`] and [`Self::optimum`] are then of the first moment.
    pub fn drifts(&self) -> bool {
        self.drift.is_some()
    }

    /// The map with each diagonal of cells as it was when `path` first drew level with it.
    pub(crate) fn as_passed(&self, path: &GridPath) -> Layout {
        let Some(drift) = &self.drift else { return self.layout.clone() };
        let (mut passed, mut frame) = (self.layout.clone(), self.layout.clone());
        let mut farthest = -1;
        for (steps, &state) in path.states.iter().enumerate() {
            let level: i32 = self.layout.place(state).iter().sum();
            if level > farthest {
                farthest = level;
                drift.draw(&mut frame, steps);
                for y in 0..frame.height {
                    let first = (level as usize).saturating_sub(y).min(frame.width);
                    let ahead = y * frame.width + first..(y + 1) * frame.width;
                    passed.cells[ahead.clone()].copy_from_slice(&frame.cells[ahead]);
                }
            }
        }
        passed
    }
}
