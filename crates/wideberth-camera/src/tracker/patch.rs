//! Small resampled pieces of a picture. All of the tracker works on these, so its cost depends
//! little on the size of the frame or the object.

use crate::Rect;
use crate::picture::Channel;

/// A grid of values, row by row.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

/// The steps into which the gap between two source pixels is divided.
const STEPS: u16 = 128;

/// Points between source pixels: each the pixel before, and how many steps past it.
type Taps<const N: usize> = [(usize, u16); N];

impl Patch {
    /// `region` of a channel at `width` by `height`. Past the picture's edge, the edge repeats.
    pub fn sample(channel: Channel, region: Rect, width: usize, height: usize) -> Self {
        let step = (region.size.x / width as f64).max(region.size.y / height as f64);
        if step * channel.density < 1.6 {
            resample::<1>(channel, region, width, height)
        } else {
            resample::<2>(channel, region, width, height)
        }
    }

    /// Half the width and height, by averaging.
    pub fn halved(&self) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            let [top, bottom] = [0, 1].map(|down| self.row(2 * y + down).as_chunks::<2>().0);
            values.extend(top.iter().zip(bottom).map(|(a, b)| (a[0] + a[1] + b[0] + b[1]) * 0.25));
        }
        Self { width, height, values }
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }
}

/// Averages `N` by `N` interpolations for each value. Whole-number weights let the long,
/// vertical pass run in 16-bit lanes.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn resample<const N: usize>(from: Channel, region: Rect, width: usize, height: usize) -> Patch {
    let (corner, size) = (region.corner() * from.density, region.size * from.density);
    let last_row = from.bytes.len() / from.width - 1;
    let columns = taps::<N>(corner.x, size.x, width, from.width - 1);
    let (left, right) = (columns[0][0].0, (columns[width - 1][N - 1].0 + 1).min(from.width - 1));
    let source = |row: usize| &from.bytes[row.min(last_row) * from.width..][left..=right];
    let mut line = vec![0_u16; from.width + 1];
    let mut sums = vec![0_i32; width];
    let mut values = Vec::with_capacity(width * height);
    let gain = (N as f32 * f32::from(STEPS)).powi(-2);
    for rows in taps::<N>(corner.y, size.y, height, last_row) {
        for (tap, (row, past)) in rows.into_iter().enumerate() {
            let pixels = source(row).iter().zip(source(row + 1));
            for (sum, (&above, &below)) in line[left..=right].iter_mut().zip(pixels) {
                let blend = u16::from(above) * (STEPS - past) + u16::from(below) * past;
                *sum = if tap == 0 { blend } else { *sum + blend };
            }
        }
        for (sum, taps) in sums.iter_mut().zip(&columns) {
            *sum = 0;
            for &(column, past) in taps {
                let (after, before) = (i32::from(line[column + 1]), i32::from(line[column]));
                *sum += before * i32::from(STEPS) + (after - before) * i32::from(past);
            }
        }
        values.extend(sums.iter().map(|&sum| sum as f32 * gain));
    }
    Patch { width, height, values }
}

/// For each of `count` outputs, `N` evenly spread points of a source whose pixels end at `last`.
fn taps<const N: usize>(start: f64, length: f64, count: usize, last: usize) -> Vec<Taps<N>> {
    let (step, steps) = (length / (count * N) as f64, f64::from(STEPS));
    let tap = |index: usize| {
        let at = (start + (index as f64 + 0.5) * step - 0.5).clamp(0.0, last as f64);
        let fixed = (at * steps + 0.5) as u32;
        ((fixed / u32::from(STEPS)) as usize, fixed as u16 % STEPS)
    };
    (0..count).map(|output| std::array::from_fn(|part| tap(output * N + part))).collect()
}

/// The offset, within half a step, of the top of the parabola through three even samples.
pub(super) fn parabolic_peak(before: f32, at: f32, after: f32) -> f64 {
    let bend = 2.0 * at - before - after;
    if bend > 0.0 { f64::from(0.5 * (after - before) / bend).clamp(-0.5, 0.5) } else { 0.0 }
}

/// The index of the largest value.
pub(super) fn argmax(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}

/// A Hann window of `length` samples that never quite reaches zero.
pub(super) fn taper(length: usize) -> Vec<f32> {
    let angle = |index: usize| std::f32::consts::PI * (index as f32 + 0.5) / length as f32;
    (0..length).map(|index| angle(index).sin().powi(2)).collect()
}
