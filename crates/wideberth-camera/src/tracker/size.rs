//! Follows the object's scale and proportions, each with a one-dimensional correlation filter
//! over a ladder of sizes, after Danelljan and others (BMVC 2014).

use std::array::from_fn;
use std::sync::Arc;

use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};
use wideberth_core::Point;

use super::edges::{self, DIRECTIONS, Histogram};
use super::patch::{Patch, highest, summit, taper};
use crate::{Picture, Rect};

const RUNGS: usize = 16;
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

type Rungs = [Complex32; RUNGS];

#[derive(Clone)]
pub(super) struct Size {
    fft: Arc<dyn Fft<f32>>,
    scale: Ladder,
    proportions: Ladder,
}

#[derive(Clone)]
struct Ladder {
    /// The logarithms of the factors by which one rung changes the width and the height.
    step: Point,
    template: Vec<Rungs>,
    energy: [f32; RUNGS],
}

/// Running sums of the edge histograms round a box.
struct EdgeSums(Vec<Histogram>);

impl Size {
    pub fn new(picture: &Picture, object: Rect) -> Self {
        let ladder = |step| Ladder {
            step,
            template: vec![[Complex32::ZERO; RUNGS]; CELLS * CELLS * DIRECTIONS / 2],
            energy: [0.0; RUNGS],
        };
        let mut size = Self {
            fft: FftPlanner::new().plan_fft_forward(RUNGS),
            scale: ladder(Point::new(0.04, 0.04)),
            proportions: ladder(Point::new(0.04, -0.04)),
        };
        size.learn(&EdgeSums::new(picture, object), Point::new(1.0, 1.0), 1.0);
        size
    }

    /// The factors by which the object is wider and taller than `object`, which are then learnt.
    /// `hint` is a further change of scale, as a logarithm.
    pub fn follow(&mut self, picture: &Picture, object: Rect, hint: f64, trust: f32) -> Point {
        let sums = EdgeSums::new(picture, object);
        let change = |ladder: &Ladder| {
            ladder.step
                * ladder.best_rung(
                    &*self.fft,
                    &ladder.describe(&*self.fft, &sums, Point::new(1.0, 1.0)),
                )
        };
        let change = change(&self.scale) * SCALE_GAIN
            + change(&self.proportions) * PROPORTIONS_GAIN
            + Point::new(hint, hint);
        let factors = Point::new(change.x.exp(), change.y.exp());
        self.learn(&sums, factors, RATE * trust);
        factors
    }

    fn learn(&mut self, sums: &EdgeSums, factors: Point, rate: f32) {
        for ladder in [&mut self.scale, &mut self.proportions] {
            let seen = ladder.describe(&*self.fft, sums, factors);
            ladder.energy = ladder.energy.map(|energy| energy * (1.0 - rate));
            for (template, seen) in ladder.template.iter_mut().zip(&seen) {
                for rung in 0..RUNGS {
                    template[rung] += (seen[rung] - template[rung]) * rate;
                    ladder.energy[rung] += seen[rung].norm_sqr() * rate;
                }
            }
        }
    }
}

impl Ladder {
    /// For each pair of features, its spectrum along the ladder whose middle rung is `factors`.
    fn describe(&self, fft: &dyn Fft<f32>, sums: &EdgeSums, factors: Point) -> Vec<Rungs> {
        let mut features = vec![[Complex32::ZERO; RUNGS]; self.template.len()];
        for (rung, weight) in taper(RUNGS).into_iter().enumerate() {
            let change = self.step * (rung as f64 - (RUNGS as f64 - 1.0) / 2.0);
            let cells = sums.cells(factors.x * change.x.exp(), factors.y * change.y.exp());
            let energy = cells.map(|cell| cell.iter().map(|v| v * v).sum::<f32>());
            let mean = energy.iter().sum::<f32>() / energy.len() as f32;
            let floor = mean * 0.5 + 1.0;
            for (at, features) in features.chunks_exact_mut(DIRECTIONS / 2).enumerate() {
                let gain = weight / (energy[at] + floor).sqrt();
                for (feature, pair) in features.iter_mut().zip(cells[at].as_chunks::<2>().0) {
                    feature[rung] = Complex32::new(pair[0], pair[1]) * gain;
                }
            }
        }
        fft.process(features.as_flattened_mut());
        features
    }

    /// How many rungs `seen` lies above the template.
    fn best_rung(&self, fft: &dyn Fft<f32>, seen: &[Rungs]) -> f64 {
        let mut response = [Complex32::ZERO; RUNGS];
        for (template, seen) in self.template.iter().zip(seen) {
            for rung in 0..RUNGS {
                response[rung] += template[rung] * seen[rung].conj();
            }
        }
        for (index, value) in response.iter_mut().enumerate() {
            let angle = std::f32::consts::TAU * index.min(RUNGS - index) as f32 / RUNGS as f32;
            let energy = self.energy[index] + self.energy[(RUNGS - index) % RUNGS];
            *value *= (-0.5 * angle * angle).exp() / (energy + 0.02);
        }
        // The forward transform of the conjugate has the real part of the inverse transform.
        fft.process(&mut response);
        let near: [f32; 9] = from_fn(|index| response[(index + RUNGS - 4) % RUNGS].re);
        if near.iter().all(|&value| value <= 0.0) {
            return 0.0;
        }
        let best = 1 + highest(&near[1..8]);
        best as f64 - 4.0 + summit(near[best - 1], near[best], near[best + 1])
    }
}

impl EdgeSums {
    fn new(picture: &Picture, object: Rect) -> Self {
        let region = object.grown(REGION);
        let blocks = edges::histograms(&Patch::sample(
            picture.channels()[0],
            region,
            2 * BLOCKS,
            2 * BLOCKS,
        ));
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
                let (a, b, c, d) = (
                    &self.0[at],
                    &self.0[at + 1],
                    &self.0[at + BLOCKS + 1],
                    &self.0[at + BLOCKS + 2],
                );
                for bin in 0..DIRECTIONS {
                    let (top, bottom) =
                        (a[bin] + (b[bin] - a[bin]) * right, c[bin] + (d[bin] - c[bin]) * right);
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
