//! A spatial-temporal regularised correlation filter (STRCF; Li and others, CVPR 2018).
//!
//! Each frame it takes one projected step on `|x ⋆ f - y|² + μ·|f - f_before|²`, with `f` zero
//! outside the object. The search window can then be several times the object's size without the
//! filter learning the background.

use std::array::from_fn;
use std::f64::consts::TAU;

use rustfft::num_complex::Complex32;
use wideberth_core::Point;

use super::fourier::{CELLS, ComplexGrid, Fourier, SIDE, real_part, signed, waves};
use super::patch::{argmax, parabolic_peak};

/// The share of the box's sides that the filter covers; its rim is mostly background.
const SUPPORT: f64 = 0.9;
/// The standard deviation of the ideal response, in cells.
const PEAK_WIDTH: f64 = 0.7;
/// The share of the filter that is kept from one frame to the next.
const RETENTION: f32 = 0.99;

/// Each grid holds two real channels, as its real and imaginary parts, which halves the work.
pub(super) type Spectra = Vec<ComplexGrid>;

#[derive(Clone)]
pub(super) struct Correlation {
    filter: Spectra,
    /// 1 on the object and 0 off it.
    support: Vec<f32>,
    /// The spectrum of the ideal response along one axis.
    bell: [f32; SIDE],
}

/// How well each displacement matches, as a spectrum.
pub(super) struct Response(ComplexGrid);

impl Correlation {
    /// The filter for an object of `size` cells in the middle of `features`.
    pub fn new(fourier: &mut Fourier, features: &Spectra, size: Point) -> Self {
        let cover = |index: usize, length: f64| {
            let distance = (index as f64 + 0.5 - SIDE as f64 / 2.0).abs();
            (length * SUPPORT / 2.0 + 0.5 - distance).clamp(0.0, 1.0) as f32
        };
        let support = (0..CELLS).map(|at| cover(at % SIDE, size.x) * cover(at / SIDE, size.y));

        let bell = from_fn(|index| {
            let angle = TAU * signed(index) / SIDE as f64;
            (PEAK_WIDTH * TAU.sqrt() * (-0.5 * (angle * PEAK_WIDTH).powi(2)).exp()) as f32
        });
        let filter = vec![[Complex32::ZERO; CELLS]; features.len()];
        let mut correlation = Self { filter, support: support.collect(), bell };
        for _ in 0..4 {
            correlation.learn(fourier, features, Point::default(), 4.0);
        }
        correlation
    }

    pub fn respond(&self, features: &Spectra) -> Response {
        let mut sum = [Complex32::ZERO; CELLS];
        for (filter, features) in self.filter.iter().zip(features) {
            add_correlation(&mut sum, filter, features);
        }
        Response(real_part(&sum))
    }

    /// Learns that the object lies `shift` cells from the middle of `features`.
    pub fn learn(&mut self, fourier: &mut Fourier, features: &Spectra, shift: Point, inertia: f32) {
        let mut energy = [Complex32::ZERO; CELLS];
        for features in features {
            for at in 0..CELLS {
                energy[at].re += features[at].norm_sqr();
            }
        }
        let (energy, response) = (real_part(&energy), self.respond(features).0);
        let (across, down) = (waves(-shift.x), waves(-shift.y));
        let step: ComplexGrid = from_fn(|at| {
            let (x, y) = (at / SIDE, at % SIDE);
            let wanted = across[x] * down[y] * (self.bell[x] * self.bell[y]);
            (wanted - response[at]) / (energy[at].re + inertia * CELLS as f32)
        });
        let keep = RETENTION / CELLS as f32;
        for (filter, features) in self.filter.iter_mut().zip(features) {
            add_correlation(filter, &step, features);
            fourier.inverse(filter);
            for (weight, support) in filter.iter_mut().zip(&self.support) {
                *weight *= support * keep;
            }
            fourier.forward(filter);
        }
    }
}

/// `sum += conj(a)·b`.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_correlation(sum: &mut ComplexGrid, a: &ComplexGrid, b: &ComplexGrid) {
    for at in 0..CELLS {
        sum[at] += a[at].conj() * b[at];
    }
}

impl Response {
    /// The response at each whole displacement, with none in the middle of the grid.
    pub fn map(&self, fourier: &mut Fourier) -> Vec<f32> {
        let mut grid = self.0;
        fourier.inverse(&mut grid);
        let centred = |index: usize| (index + SIDE / 2) % SIDE;
        let value = |at: usize| grid[centred(at / SIDE) * SIDE + centred(at % SIDE)].re;
        (0..CELLS).map(|at| value(at) / CELLS as f32).collect()
    }

    /// Where the response plus a slope is argmax within a cell of `near`, and the response there.
    pub fn refine(&self, near: Point, bonus: impl Fn(Point) -> f32) -> (Point, f32) {
        const STEPS: usize = 7;
        let offset = |index: usize| (index as f64 - 3.0) * 0.25;
        let dot = |a: &[Complex32], b: &[Complex32]| -> Complex32 {
            a.iter().zip(b).map(|(a, b)| a * b).sum()
        };
        let across: [_; STEPS] = from_fn(|x| waves(near.x + offset(x)));
        let mut response = [0.0; STEPS * STEPS];
        for y in 0..STEPS {
            let down = waves(near.y + offset(y));
            let line: [_; SIDE] = from_fn(|x| dot(&self.0[x * SIDE..][..SIDE], &down));
            for x in 0..STEPS {
                response[y * STEPS + x] = dot(&line, &across[x]).re / CELLS as f32;
            }
        }
        let place = |at: usize| near + Point::new(offset(at % STEPS), offset(at / STEPS));
        let total: [f32; STEPS * STEPS] = from_fn(|at| response[at] + bonus(place(at)));
        let best = argmax(&total);
        let nudge = |index: usize, stride: usize| match (1..STEPS - 1).contains(&index) {
            true => 0.25 * parabolic_peak(total[best - stride], total[best], total[best + stride]),
            false => 0.0,
        };
        let within = Point::new(nudge(best % STEPS, 1), nudge(best / STEPS, STEPS));
        (place(best) + within, response[best])
    }
}
