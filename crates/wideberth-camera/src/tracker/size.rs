//! Discriminative scale space tracking (DSST; Danelljan and others, BMVC 2014): a one-dimensional
//! correlation filter each for the object's scale and its proportions.

use std::array::from_fn;
use std::sync::Arc;

use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};
use wideberth_core::Point;

use super::hog::{self, DIRECTIONS, Histogram};
use super::patch::{Patch, argmax, parabolic_peak, taper};
use crate::{Picture, Rect};

const SCALES: usize = 16;
/// Cells along each side of the object's description.
const CELLS: usize = 6;
/// Blocks along each side of the sampled region.
const BLOCKS: usize = 36;
/// The sampled region's side over the object's.
const REGION: f64 = 1.8;

/// The share of a measured change of scale that is taken.
const SCALE_GAIN: f64 = 0.8;
/// The same for proportions, whose measure is noisier.
const PROPORTIONS_GAIN: f64 = 0.5;
/// The share of the templates that each frame replaces.
const RATE: f32 = 0.025;

type Scales = [Complex32; SCALES];

#[derive(Clone)]
pub(super) struct SizeEstimator {
    fft: Arc<dyn Fft<f32>>,
    scale: ScaleFilter,
    proportions: ScaleFilter,
}

#[derive(Clone)]
struct ScaleFilter {
    /// The logarithms of the factors by which one scale changes the width and the height.
    step: Point,
    template: Vec<Scales>,
    energy: [f32; SCALES],
}

/// Running sums of the edge histograms round a box.
struct IntegralHistogram(Vec<Histogram>);

impl SizeEstimator {
    pub fn new(picture: &Picture, object: Rect) -> Self {
        let filter = |step| ScaleFilter {
            step,
            template: vec![[Complex32::ZERO; SCALES]; CELLS * CELLS * DIRECTIONS / 2],
            energy: [0.0; SCALES],
        };
        let mut size = Self {
            fft: FftPlanner::new().plan_fft_forward(SCALES),
            scale: filter(Point::new(0.04, 0.04)),
            proportions: filter(Point::new(0.04, -0.04)),
        };
        size.learn(&IntegralHistogram::new(picture, object), Point::new(1.0, 1.0), 1.0);
        size
    }

    /// The factors by which the object is wider and taller than `object`, which are then learnt.
    /// `hint` is a further change of scale, as a logarithm.
    pub fn follow(&mut self, picture: &Picture, object: Rect, hint: f64, trust: f32) -> Point {
        let sums = IntegralHistogram::new(picture, object);
        let change = |filter: &ScaleFilter| {
            let seen = filter.describe(&*self.fft, &sums, Point::new(1.0, 1.0));
            filter.step * filter.best_scale(&*self.fft, &seen)
        };
        let change = change(&self.scale) * SCALE_GAIN
            + change(&self.proportions) * PROPORTIONS_GAIN
            + Point::new(hint, hint);
        let factors = Point::new(change.x.exp(), change.y.exp());
        self.learn(&sums, factors, RATE * trust);
        factors
    }

    fn learn(&mut self, sums: &IntegralHistogram, factors: Point, rate: f32) {
        for filter in [&mut self.scale, &mut self.proportions] {
            let seen = filter.describe(&*self.fft, sums, factors);
            filter.energy = filter.energy.map(|energy| energy * (1.0 - rate));
            for (template, seen) in filter.template.iter_mut().zip(&seen) {
                for scale in 0..SCALES {
                    template[scale] += (seen[scale] - template[scale]) * rate;
                    filter.energy[scale] += seen[scale].norm_sqr() * rate;
                }
            }
        }
    }
}

impl ScaleFilter {
    /// For each pair of features, its spectrum over the scales whose middle one is `factors`.
    fn describe(
        &self,
        fft: &dyn Fft<f32>,
        sums: &IntegralHistogram,
        factors: Point,
    ) -> Vec<Scales> {
        let mut features = vec![[Complex32::ZERO; SCALES]; self.template.len()];
        for (scale, weight) in taper(SCALES).into_iter().enumerate() {
            let change = self.step * (scale as f64 - (SCALES as f64 - 1.0) / 2.0);
            let cells = sums.cells(factors.x * change.x.exp(), factors.y * change.y.exp());
            let energy = cells.map(|cell| cell.iter().map(|v| v * v).sum::<f32>());
            let mean = energy.iter().sum::<f32>() / energy.len() as f32;
            let floor = mean * 0.5 + 1.0;
            for (at, features) in features.chunks_exact_mut(DIRECTIONS / 2).enumerate() {
                let gain = weight / (energy[at] + floor).sqrt();
                for (feature, pair) in features.iter_mut().zip(cells[at].as_chunks::<2>().0) {
                    feature[scale] = Complex32::new(pair[0], pair[1]) * gain;
                }
            }
        }
        fft.process(features.as_flattened_mut());
        features
    }

    /// How many scales `seen` lies above the template.
    fn best_scale(&self, fft: &dyn Fft<f32>, seen: &[Scales]) -> f64 {
        let mut response = [Complex32::ZERO; SCALES];
        for (template, seen) in self.template.iter().zip(seen) {
            for scale in 0..SCALES {
                response[scale] += template[scale] * seen[scale].conj();
            }
        }
        for (index, value) in response.iter_mut().enumerate() {
            let angle = std::f32::consts::TAU * index.min(SCALES - index) as f32 / SCALES as f32;
            let energy = self.energy[index] + self.energy[(SCALES - index) % SCALES];
            *value *= (-0.5 * angle * angle).exp() / (energy + 0.02);
        }
        // The forward transform of the conjugate has the real part of the inverse transform.
        fft.process(&mut response);
        let near: [f32; 9] = from_fn(|index| response[(index + SCALES - 4) % SCALES].re);
        if near.iter().all(|&value| value <= 0.0) {
            return 0.0;
        }
        let best = 1 + argmax(&near[1..8]);
        best as f64 - 4.0 + parabolic_peak(near[best - 1], near[best], near[best + 1])
    }
}

impl IntegralHistogram {
    fn new(picture: &Picture, object: Rect) -> Self {
        let luma = picture.channels()[0];
        let blocks =
            hog::histograms(&Patch::sample(luma, object.grown(REGION), 2 * BLOCKS, 2 * BLOCKS));
        let mut sums = vec![[0.0; DIRECTIONS]; (BLOCKS + 1) * (BLOCKS + 1)];
        for (y, row) in blocks.chunks_exact(BLOCKS).enumerate() {
            let mut along = [0.0; DIRECTIONS];
            for (x, block) in row.iter().enumerate() {
                let above = y * (BLOCKS + 1) + x + 1;
                along = from_fn(|bin| along[bin] + block[bin]);
                sums[above + BLOCKS + 1] = from_fn(|bin| sums[above][bin] + along[bin]);
            }
        }
        Self(sums)
    }

    /// The histogram of each cell of the box that is `wide` and `tall` times the object.
    fn cells(&self, wide: f64, tall: f64) -> [Histogram; CELLS * CELLS] {
        let lines = |factor: f64| -> [(usize, f32); CELLS + 1] {
            from_fn(|line| {
                let share = 0.5 + (line as f64 / CELLS as f64 - 0.5) * factor * 1.05 / REGION;
                let at = share.clamp(0.0, 0.9999) * BLOCKS as f64;
                (at as usize, (at - (at as usize) as f64) as f32)
            })
        };
        let (columns, rows) = (lines(wide), lines(tall));
        let mut corners = [[[0.0; DIRECTIONS]; CELLS + 1]; CELLS + 1];
        for (corners, (y, down)) in corners.iter_mut().zip(rows) {
            for (corner, (x, right)) in corners.iter_mut().zip(columns) {
                let at = y * (BLOCKS + 1) + x;
                let (a, b) = (&self.0[at], &self.0[at + 1]);
                let (c, d) = (&self.0[at + BLOCKS + 1], &self.0[at + BLOCKS + 2]);
                for bin in 0..DIRECTIONS {
                    let top = a[bin] + (b[bin] - a[bin]) * right;
                    let bottom = c[bin] + (d[bin] - c[bin]) * right;
                    corner[bin] = top + (bottom - top) * down;
                }
            }
        }
        from_fn(|at| {
            let (top, bottom, x) = (&corners[at / CELLS], &corners[at / CELLS + 1], at % CELLS);
            from_fn(|bin| bottom[x + 1][bin] - bottom[x][bin] - top[x + 1][bin] + top[x][bin])
        })
    }
}
