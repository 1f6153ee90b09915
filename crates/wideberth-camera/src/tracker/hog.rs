//! Histograms of oriented gradients (HOG; Dalal and Triggs 2005): shape, whatever the light.

use std::array::from_fn;

use super::patch::Patch;

/// Directions round the full circle.
pub(super) const DIRECTIONS: usize = 12;

/// Edge strength by direction.
pub(super) type Histogram = [f32; DIRECTIONS];

/// One histogram for each 2 by 2 block of a patch with even sides.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn histograms(patch: &Patch) -> Vec<Histogram> {
    let (width, inner) = (patch.width, patch.width - 2);
    let mut blocks = vec![[0.0; DIRECTIONS]; width / 2 * (patch.height / 2)];
    let (mut bins, mut lower, mut upper) = (vec![0; inner], vec![0.0; inner], vec![0.0; inner]);
    for y in 1..patch.height - 1 {
        let (above, below) = (&patch.row(y - 1)[1..=inner], &patch.row(y + 1)[1..=inner]);
        let (left, right) = (&patch.row(y)[..inner], &patch.row(y)[2..][..inner]);
        for x in 0..inner {
            let (across, down) = (right[x] - left[x], below[x] - above[x]);
            let strength = (across * across + down * down).sqrt();
            // Adding 2²³ rounds to a whole number that the low bits then hold: a floor and a cast
            // that vectorise on any processor.
            let turn = direction(across, down);
            let rounded = turn - 0.5 + (8_388_608.0 + 16.0);
            bins[x] = rounded.to_bits() & 15;
            upper[x] = strength * (turn - (rounded - (8_388_608.0 + 16.0)));
            lower[x] = strength - upper[x];
        }
        let row = &mut blocks[y / 2 * (width / 2)..][..width / 2];
        for x in 0..inner {
            const WRAP: [u8; 17] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 11, 0];
            let (block, bin) = (&mut row[x.div_ceil(2)], bins[x] as usize & 15);
            block[usize::from(WRAP[bin])] += lower[x];
            block[usize::from(WRAP[bin + 1])] += upper[x];
        }
    }
    blocks
}

/// The angle of a vector in twelfths of a turn, from 0 to 12, to within a degree.
#[inline]
fn direction(across: f32, down: f32) -> f32 {
    let balance = (down.abs() - across.abs()) / (across.abs() + down.abs() + 1e-9);
    let quarter = 1.5 + balance * (1.875 - 0.375 * balance * balance);
    let half = if across < 0.0 { 6.0 - quarter } else { quarter };
    if down < 0.0 { 12.0 - half } else { half }
}

/// Pools a square grid of blocks into one of half the `side`, with overlapping weights.
pub(super) fn pooled(blocks: &[Histogram], side: usize) -> Vec<Histogram> {
    let around = |index: usize| {
        [(2 * index).saturating_sub(1), 2 * index, 2 * index + 1, (2 * index + 2).min(side - 1)]
    };
    let blend = |[a, b, c, d]: [&Histogram; 4]| -> Histogram {
        from_fn(|bin| 0.125 * (a[bin] + d[bin]) + 0.375 * (b[bin] + c[bin]))
    };
    let mut cells = Vec::with_capacity(side * side / 4);
    let mut line = Vec::with_capacity(side);
    for y in 0..side / 2 {
        let [a, b, c, d] = around(y).map(|row| &blocks[row * side..][..side]);
        line.clear();
        line.extend((0..side).map(|x| blend([&a[x], &b[x], &c[x], &d[x]])));
        cells.extend((0..side / 2).map(|x| {
            let [a, b, c, d] = around(x);
            blend([&line[a], &line[b], &line[c], &line[d]])
        }));
    }
    cells
}

/// For each cell of a square grid, the factor that brings its neighbourhood to unit contrast.
pub(super) fn contrast_gains(cells: &[Histogram], side: usize) -> Vec<f32> {
    let energy: Vec<f32> = cells.iter().map(|cell| cell.iter().map(|v| v * v).sum()).collect();
    let smooth = |values: &[f32], stride: usize| -> Vec<f32> {
        let last = values.len() - 1;
        (0..=last)
            .map(|at| {
                let sides = values[at.saturating_sub(stride)] + values[(at + stride).min(last)];
                0.5 * sides + values[at]
            })
            .collect()
    };
    // The floor keeps compression noise in a clear sky from being raised to full contrast.
    smooth(&smooth(&energy, 1), side).iter().map(|energy| 1.0 / (energy + 30.0).sqrt()).collect()
}
