//! Template matching by the sum of squared differences (SSD), on a few pixels of a region.

use wideberth_core::Point;

use super::patch::{Patch, parabolic_peak};
use crate::{Picture, Rect};

/// The samples along each side of a thumbnail.
const SIDE: usize = 12;
/// The most samples by which a search strays from its middle.
const MAX_REACH: f64 = 48.0;
/// The variance that noise and compression account for.
const NOISE: f32 = 12.0;
/// The variance below which a picture is plain.
const PLAIN: f32 = 100.0;
/// The weight of each tint beside brightness, whose range is wider.
const TINT_WEIGHT: f32 = 2.0;
/// The share of a squared change in mean brightness that is put down to the light.
const LIGHT_ALLOWANCE: f32 = 0.85;

/// The brightness and two tints of a region, whatever its size and shape.
#[derive(Clone)]
pub(super) struct Thumbnail([Patch; 3]);

impl Thumbnail {
    pub fn new(picture: &Picture, region: Rect) -> Self {
        let sample = |channel| Patch::sample(channel, region, 2 * SIDE, 2 * SIDE).halved();
        Self(picture.channels().map(sample))
    }

    /// The difference from `other` over what two unrelated pictures of such contrast would have: 0
    /// for the same picture, and 1 or more for unrelated ones.
    pub fn distance(&self, other: &Self) -> f64 {
        let (difference, contrast) = self.compare(other);
        f64::from((difference + NOISE) / (contrast + NOISE))
    }

    /// The same, except that two plain pictures of about one colour, such as a clear sky, give 0.
    pub fn change(&self, other: &Self) -> f64 {
        let (difference, contrast) = self.compare(other);
        f64::from(difference / (contrast + PLAIN))
    }

    /// The mean squared difference, and the sum of the two variances.
    fn compare(&self, other: &Self) -> (f32, f32) {
        let (mut difference, mut contrast) = (0.0, 0.0);
        for (plane, (own, other)) in self.0.iter().zip(&other.0).enumerate() {
            let (weight, allowance) =
                if plane == 0 { (1.0, LIGHT_ALLOWANCE) } else { (TINT_WEIGHT, 0.0) };
            let (mean, variance) = moments(&gaps(&own.values, &other.values));
            difference += weight * (variance + (1.0 - allowance) * mean * mean);
            contrast += weight * (moments(&own.values).1 + moments(&other.values).1);
        }
        (difference, contrast)
    }

    /// The correlation of the two brightnesses, which no change of light affects.
    pub fn correlation(&self, other: &Self) -> f64 {
        let (own, other) = (&self.0[0].values, &other.0[0].values);
        let [first, second, gap] = [own, other, &gaps(own, other)].map(|it| moments(it).1);
        f64::from((first + second - gap) / (2.0 * (first * second).sqrt() + NOISE))
    }

    /// The box of the size of `near`, and within about `reach` pixels of it, whose brightness is most
    /// like this. Only boxes that `is_allowed` count.
    pub fn find(
        &self,
        picture: &Picture,
        near: Rect,
        reach: f64,
        is_allowed: impl Fn(Rect) -> bool,
    ) -> Option<Rect> {
        let sample = near.size / SIDE as f64;
        let [across, down] = [sample.x, sample.y].map(|it| (reach / it).ceil().min(MAX_REACH));
        let (columns, rows) = (2 * across as usize + 1, 2 * down as usize + 1);
        let (width, height) = (columns + SIDE - 1, rows + SIDE - 1);
        let region = near.stretched(Point::new(width as f64, height as f64) / SIDE as f64);
        let area = Patch::sample(picture.channels()[0], region, 2 * width, 2 * height).halved();
        let fits = fits(&self.0[0], &area);
        let place = |x: f64, y: f64| {
            near.at(near.centre + Point::new((x - across) * sample.x, (y - down) * sample.y))
        };
        let mut best: Option<usize> = None;
        for (at, &fit) in fits.iter().enumerate() {
            let is_better = best.is_none_or(|best| fit > fits[best]);
            if is_better && is_allowed(place((at % columns) as f64, (at / columns) as f64)) {
                best = Some(at);
            }
        }
        let best = best?;
        let refined = |index: usize, count: usize, stride: usize| {
            if index == 0 || index == count - 1 {
                return index as f64;
            }
            index as f64 + parabolic_peak(fits[best - stride], fits[best], fits[best + stride])
        };
        Some(place(refined(best % columns, columns, 1), refined(best / columns, rows, columns)))
    }
}

/// The negated SSD of `template` at each place in `area`, row by row.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn fits(template: &Patch, area: &Patch) -> Vec<f32> {
    let places = area.width - SIDE + 1;
    let mut fits = Vec::with_capacity(places * area.height);
    let (mut sums, mut squares) = (vec![0.0_f32; places], vec![0.0_f32; places]);
    for top in 0..=area.height - SIDE {
        sums.fill(0.0);
        squares.fill(0.0);
        for y in 0..SIDE {
            let wanted: &[f32; SIDE] = &template.row(y).as_chunks().0[0];
            let row = &area.row(top + y)[..places + SIDE - 1];
            let (sums, squares) = (&mut sums[..places], &mut squares[..places]);
            for left in 0..places {
                let (mut sum, mut square) = (0.0, 0.0);
                for x in 0..SIDE {
                    let gap = row[left + x] - wanted[x];
                    sum += gap;
                    square += gap * gap;
                }
                sums[left] += sum;
                squares[left] += square;
            }
        }
        let allowance = LIGHT_ALLOWANCE / (SIDE * SIDE) as f32;
        fits.extend(sums.iter().zip(&squares).map(|(sum, square)| allowance * sum * sum - square));
    }
    fits
}

fn gaps(first: &[f32], second: &[f32]) -> Vec<f32> {
    first.iter().zip(second).map(|(a, b)| a - b).collect()
}

/// The mean and the variance.
fn moments(values: &[f32]) -> (f32, f32) {
    let count = values.len() as f32;
    let mean = values.iter().sum::<f32>() / count;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count)
}
