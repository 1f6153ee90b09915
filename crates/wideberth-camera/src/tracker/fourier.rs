//! Two-dimensional Fourier transforms of square grids.

use std::sync::Arc;

use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

/// The side of every grid, in cells.
pub(super) const SIDE: usize = 36;
pub(super) const CELLS: usize = SIDE * SIDE;

pub(super) type ComplexGrid = [Complex32; CELLS];

/// Unscaled transforms. Spectra are left transposed, which saves a pass each way.
#[derive(Clone)]
pub(super) struct Fourier {
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
    scratch: Vec<Complex32>,
}

impl Fourier {
    pub fn new() -> Self {
        let mut planner = FftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(SIDE), planner.plan_fft_inverse(SIDE));
        let room = forward.get_inplace_scratch_len().max(inverse.get_inplace_scratch_len());
        Self { forward, inverse, scratch: vec![Complex32::ZERO; room] }
    }

    pub fn forward(&mut self, grid: &mut ComplexGrid) {
        both_ways(&*self.forward, grid, &mut self.scratch);
    }

    pub fn inverse(&mut self, grid: &mut ComplexGrid) {
        both_ways(&*self.inverse, grid, &mut self.scratch);
    }
}

fn both_ways(fft: &dyn Fft<f32>, grid: &mut ComplexGrid, scratch: &mut [Complex32]) {
    fft.process_with_scratch(grid, scratch);
    for y in 0..SIDE {
        for x in 0..y {
            grid.swap(y * SIDE + x, x * SIDE + y);
        }
    }
    fft.process_with_scratch(grid, scratch);
}

/// The spectrum of the real part of the grid whose spectrum is `spectrum`.
pub(super) fn real_part(spectrum: &ComplexGrid) -> ComplexGrid {
    let mut real = *spectrum;
    let opposite = |index: usize| if index == 0 { 0 } else { SIDE - index };
    for y in 0..SIDE {
        for x in 0..SIDE {
            let mirrored = spectrum[opposite(y) * SIDE + opposite(x)].conj();
            real[y * SIDE + x] = (real[y * SIDE + x] + mirrored) * 0.5;
        }
    }
    real
}

/// An index of a periodic grid as a signed offset from 0.
pub(super) fn signed(index: usize) -> f64 {
    if index < SIDE / 2 { index as f64 } else { index as f64 - SIDE as f64 }
}

/// The weight of each frequency in the value at position `at`, which need not be whole.
pub(super) fn waves(at: f64) -> [Complex32; SIDE] {
    let turn = Complex32::cis((std::f64::consts::TAU * at / SIDE as f64) as f32);
    let mut waves = [Complex32::ZERO; SIDE];
    waves[0] = Complex32::ONE;
    for index in 1..SIDE / 2 {
        waves[index] = waves[index - 1] * turn;
        waves[SIDE - index] = waves[index].conj();
    }
    waves
}
