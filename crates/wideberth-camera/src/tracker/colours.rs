//! Foreground and background colour histograms (Possegger, Mauthner and Bischof 2015). Unlike
//! edges, these survive turning, flapping and blur.

use wideberth_core::Point;

use super::patch::Patch;
use crate::Rect;

const BINS: usize = 16 * 32 * 32;

/// How much wider and taller than the object its surroundings are, in the object's sides.
const SURROUNDINGS: f64 = 1.5;

/// A square patch with each pixel reduced to its colour's bin.
pub(super) struct Binned {
    side: usize,
    bins: Vec<u16>,
}

impl Binned {
    pub fn new(luma: &Patch, blue: &Patch, red: &Patch) -> Self {
        let tint = |value: f32| (u16::from(value as u8).clamp(66, 193) - 66) >> 2;
        let pixels = luma.values.iter().zip(&blue.values).zip(&red.values);
        let bins = pixels.map(|((&luma, &blue), &red)| {
            u16::from(luma as u8) >> 4 << 10 | tint(blue) << 5 | tint(red)
        });
        Self { side: luma.width, bins: bins.collect() }
    }
}

#[derive(Clone)]
pub(super) struct Colours {
    object: Vec<f32>,
    surroundings: Vec<f32>,
}

impl Colours {
    pub fn new() -> Self {
        Self { object: vec![0.0; BINS], surroundings: vec![0.0; BINS] }
    }

    /// Blends in, at `rate`, the colours in and around `object`, a box in the patch's pixels.
    pub fn learn(&mut self, patch: &Binned, object: Rect, rate: f32) {
        let margin = object.side() * SURROUNDINGS;
        let around = Rect { size: object.size + Point::new(margin, margin), ..object };
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        let pixels =
            |from: f64, length: f64| from as usize..((from + length) as usize).min(patch.side);
        for y in pixels(around.corner().y, around.size.y) {
            for x in pixels(around.corner().x, around.size.x) {
                let off = object.shares(Point::new(x as f64 + 0.5, y as f64 + 0.5) - object.centre);
                let bin = usize::from(patch.bins[y * patch.side + x]);
                if off.x.abs().max(off.y.abs()) > 0.5 {
                    outside.push((bin, 1.0));
                } else {
                    // The corners of a box are mostly background.
                    inside.push((bin, (1.0 - 3.5 * off.length_squared()).max(0.0) as f32));
                }
            }
        }
        let back = (rate * 2.0).min(1.0);
        for (shares, seen, rate) in
            [(&mut self.object, inside, rate), (&mut self.surroundings, outside, back)]
        {
            let total = seen.iter().map(|(_, weight)| weight).sum::<f32>().max(1e-6);
            // Shares that fade are cut to zero before they become slow subnormal numbers.
            shares.iter_mut().for_each(|share| *share = (*share * (1.0 - rate) - 1e-12).max(0.0));
            seen.iter().for_each(|&(bin, weight)| shares[bin] += rate * weight / total);
        }
    }

    /// For each pixel, how likely its colour is to be the object's.
    pub fn likelihood(&self, patch: &Binned) -> Patch {
        let values = patch.bins.iter().map(|&bin| {
            let (object, other) =
                (self.object[usize::from(bin)], self.surroundings[usize::from(bin)]);
            object / (object + other + 1e-3)
        });
        Patch { width: patch.side, height: patch.side, values: values.collect() }
    }
}

/// Running sums of a patch, from which the mean over any box comes in constant time.
pub(super) struct IntegralImage {
    side: usize,
    sums: Vec<f32>,
}

impl IntegralImage {
    pub fn new(patch: &Patch) -> Self {
        let side = patch.width + 1;
        let mut sums = vec![0.0; side * side];
        for y in 1..side {
            let mut along = 0.0;
            for (x, value) in patch.row(y - 1).iter().enumerate() {
                along += value;
                sums[y * side + x + 1] = sums[(y - 1) * side + x + 1] + along;
            }
        }
        Self { side, sums }
    }

    /// The mean over a box of `size` at each pairing of `xs` and `ys`, row by row. What lies
    /// outside the patch counts as zero.
    fn means(&self, xs: &[f64], ys: &[f64], size: Point) -> Vec<f32> {
        let ends = |centre: f64, length: f64| {
            [centre - length / 2.0, centre + length / 2.0].map(|at| {
                let at = at.clamp(0.0, self.side as f64 - 1.001);
                (at as usize, (at - (at as usize) as f64) as f32)
            })
        };
        let columns: Vec<_> = xs.iter().map(|&x| ends(x, size.x)).collect();
        let gain = (1.0 / (size.x * size.y)) as f32;
        let mut means = Vec::with_capacity(xs.len() * ys.len());
        let mut band = Vec::with_capacity(self.side);
        for &y in ys {
            let [(top, down), (bottom, further)] = ends(y, size.y);
            let [a, b, c, d] = [top, top + 1, bottom, bottom + 1]
                .map(|y| &self.sums[y * self.side..][..self.side]);
            band.clear();
            let between = |x: usize| c[x] + (d[x] - c[x]) * further - a[x] - (b[x] - a[x]) * down;
            band.extend((0..self.side).map(between));
            let upto = |(x, share): (usize, f32)| band[x] + (band[x + 1] - band[x]) * share;
            means.extend(columns.iter().map(|&[left, right]| (upto(right) - upto(left)) * gain));
        }
        means
    }

    /// How far a box of `size` stands out from what is round it, at each pairing of `xs` and `ys`.
    pub fn contrast(&self, xs: &[f64], ys: &[f64], size: Point) -> Vec<f32> {
        let (inner, outer) = (self.means(xs, ys, size), self.means(xs, ys, size * 1.6));
        inner.iter().zip(outer).map(|(inner, outer)| inner - outer).collect()
    }
}

/// The standard deviations of the likely pixels in and near `object`, in shares of its size.
pub(super) fn spread(likelihood: &Patch, object: Rect) -> Point {
    let (mut total, mut first, mut second) = (1e-6, Point::default(), Point::default());
    let near = object.grown(1.6);
    let pixels = |from: f64, length: f64| {
        from as usize..((from + length) as usize + 1).min(likelihood.width)
    };
    for y in pixels(near.corner().y, near.size.y) {
        for x in pixels(near.corner().x, near.size.x) {
            let off = object.shares(Point::new(x as f64 + 0.5, y as f64 + 0.5) - object.centre);
            let weight = f64::from((likelihood.row(y)[x] - 0.6).max(0.0));
            total += weight;
            first = first + off * weight;
            second = second + Point::new(off.x * off.x, off.y * off.y) * weight;
        }
    }
    let deviation =
        |first: f64, second: f64| (second / total - (first / total).powi(2)).max(0.01).sqrt();
    Point::new(deviation(first.x, second.x), deviation(first.y, second.y))
}
