//! The appearance model, in the manner of Staple (Bertinetto and others 2016): a correlation
//! filter's response and a colour histogram's, summed over one window.

use rustfft::num_complex::Complex32;
use wideberth_core::Point;

use super::colours::{Binned, Colours, IntegralImage, spread};
use super::correlation::{Correlation, Spectra};
use super::fourier::{CELLS, Fourier, SIDE};
use super::hog::{self, DIRECTIONS};
use super::movement::FrameDifference;
use super::patch::{Patch, argmax, taper};
use crate::{Picture, Rect};

const MIDDLE: Point = Point::new(SIDE as f64, SIDE as f64);

/// The window's side over the object's.
const REACH: f64 = 4.0;
/// The least side of the first window, in pixels: small objects move far for their size.
const LEAST_WINDOW: f64 = 64.0;
/// The weight of colour and of movement beside shape.
pub(super) const CUE_WEIGHT: f32 = 0.3;
/// The weight of the edge channels in the correlation filter.
const EDGE_WEIGHT: f32 = 10.0;
/// The weight of its other channels.
const TINT_WEIGHT: f32 = 1.2;
/// The cap on a normalised edge, so that no one strong edge rules.
const EDGE_LIMIT: f32 = 0.22;
/// How much the correlation filter resists change.
const INERTIA: f32 = 11.0;
/// The share of the object's colours that each frame replaces.
const COLOUR_RATE: f32 = 0.04;

#[derive(Clone)]
pub(super) struct Appearance {
    fourier: Fourier,
    correlation: Correlation,
    colours: Colours,
    /// The window's width and height over the object's.
    reach: Point,
    taper: Vec<f32>,
}

/// The best match in one window.
pub(super) struct Detection {
    /// Where the object would be.
    pub found: Rect,
    /// How well its shape matches.
    pub shape: f32,
    /// How far its colours stand out.
    pub colour: f32,
    /// How far it stands out by moving against the background.
    pub movement: f32,
    /// How widely its colours spread, in shares of the box.
    pub spread: Point,
    /// How many cells that is from the window's middle.
    pub shift: Point,
    features: Spectra,
    binned: Binned,
}

/// A window at the two resolutions that features need: 4 and 2 pixels a cell.
struct FeatureWindow {
    luma: Patch,
    colour: [Patch; 3],
}

impl Appearance {
    pub fn new(picture: &Picture, object: Rect) -> Self {
        let side = (REACH * object.side()).max(LEAST_WINDOW);
        let reach = object.shares(Point::new(side, side));
        let reach = Point::new(reach.x.clamp(1.8, 14.0), reach.y.clamp(1.8, 14.0));
        let line = taper(SIDE);
        let taper: Vec<_> = (0..CELLS).map(|at| line[at / SIDE] * line[at % SIDE]).collect();
        let (mut fourier, mut colours) = (Fourier::new(), Colours::new());
        let window = FeatureWindow::new(picture, object.stretched(reach));
        let (binned, cells) = (window.binned(), cells_of(reach));
        colours.learn(&binned, Rect { centre: MIDDLE, size: cells * 2.0 }, 1.0);
        let features = window.features(&mut fourier, &colours.likelihood(&binned), &taper);
        let correlation = Correlation::new(&mut fourier, &features, cells);
        Self { fourier, correlation, colours, reach, taper }
    }

    /// The part of a frame that a detection at `guess` takes in.
    pub fn window(&self, guess: Rect) -> Rect {
        guess.stretched(self.reach)
    }

    /// Finds the best match in the window round `guess`.
    pub fn detect(
        &mut self,
        picture: &Picture,
        guess: Rect,
        difference: Option<&FrameDifference>,
    ) -> Detection {
        let region = self.window(guess);
        let window = FeatureWindow::new(picture, region);
        let binned = window.binned();
        let likelihood = self.colours.likelihood(&binned);
        let features = window.features(&mut self.fourier, &likelihood, &self.taper);
        let response = self.correlation.respond(&features);
        let steps: Vec<f64> = (0..SIDE).map(|cell| 2.0 * cell as f64).collect();
        let size = cells_of(self.reach) * 2.0;
        let contrast = |patch: &Patch| IntegralImage::new(patch).contrast(&steps, &steps, size);
        let colour = contrast(&likelihood);
        let changes = difference.map(|it| it.changes(&window.colour[0], region));
        let movement = changes.as_ref().map_or(vec![0.0; CELLS], contrast);
        let bonus: Vec<f32> =
            (0..CELLS).map(|at| CUE_WEIGHT * (colour[at] + movement[at])).collect();
        let mut map = response.map(&mut self.fourier);
        for at in 0..CELLS {
            map[at] += bonus[at] * self.taper[at];
        }
        let best = argmax(&map);
        let (x, y) = ((best % SIDE).clamp(1, SIDE - 2), (best / SIDE).clamp(1, SIDE - 2));
        let near = Point::new(x as f64, y as f64) - MIDDLE / 2.0;
        let at = y * SIDE + x;
        let rise = |stride: usize| f64::from(bonus[at + stride] - bonus[at - stride]) / 2.0;
        let slope = Point::new(rise(1), rise(SIDE));
        let (shift, shape) = response.refine(near, |shift| slope.dot(shift - near) as f32);
        let found = guess.at(guess.centre + region.span(shift / SIDE as f64));
        let spread = spread(&likelihood, Rect { centre: MIDDLE + shift * 2.0, size });
        let (colour, movement) = (colour[at], movement[at]);
        Detection { found, shape, colour, movement, spread, shift, features, binned }
    }

    /// Where in `region` the colours are most like the object's, at a fraction of a detection's
    /// cost.
    pub fn best_colour_match(&self, picture: &Picture, region: Rect, object: Rect) -> Point {
        let side = 96;
        let [luma, blue, red] = picture.channels().map(|it| Patch::sample(it, region, side, side));
        let sums = IntegralImage::new(&self.colours.likelihood(&Binned::new(&luma, &blue, &red)));
        let steps: Vec<f64> = (0..side).map(|pixel| pixel as f64 + 0.5).collect();
        let best = argmax(&sums.contrast(&steps, &steps, region.shares(object.size) * side as f64));
        region.corner()
            + region.span(Point::new(steps[best % side], steps[best / side]) / side as f64)
    }

    /// How well the shape that another appearance found in `detection` matches this one.
    pub fn recognise(&self, detection: &Detection) -> f32 {
        self.correlation.respond(&detection.features).refine(detection.shift, |_| 0.0).1
    }

    /// Takes `detection` as the object's present appearance; `trust` runs from 0 to 1.
    pub fn learn(&mut self, detection: &Detection, trust: f32) {
        let inertia = INERTIA / trust;
        self.correlation.learn(&mut self.fourier, &detection.features, detection.shift, inertia);
        let object =
            Rect { centre: MIDDLE + detection.shift * 2.0, size: cells_of(self.reach) * 2.0 };
        self.colours.learn(&detection.binned, object, COLOUR_RATE * trust);
    }
}

/// The object's size in cells.
fn cells_of(reach: Point) -> Point {
    Point::new(SIDE as f64 / reach.x, SIDE as f64 / reach.y)
}

impl FeatureWindow {
    fn new(picture: &Picture, region: Rect) -> Self {
        let [luma, blue, red] = picture.channels();
        let luma = Patch::sample(luma, region, 4 * SIDE, 4 * SIDE);
        let [blue, red] = [blue, red].map(|it| Patch::sample(it, region, 2 * SIDE, 2 * SIDE));
        Self { colour: [luma.halved(), blue, red], luma }
    }

    fn binned(&self) -> Binned {
        Binned::new(&self.colour[0], &self.colour[1], &self.colour[2])
    }

    /// 12 edge directions, 6 without their sign, brightness, two tints and the colour likelihood.
    fn features(&self, fourier: &mut Fourier, likelihood: &Patch, taper: &[f32]) -> Spectra {
        const HALF: usize = DIRECTIONS / 2;
        let cells = hog::pooled(&hog::histograms(&self.luma), 2 * SIDE);
        let gains = hog::contrast_gains(&cells, SIDE);
        let mut spectra = vec![[Complex32::ZERO; CELLS]; HALF + HALF / 2 + 2];
        for (at, cell) in cells.iter().enumerate() {
            let (gain, weight) = (gains[at], EDGE_WEIGHT * taper[at]);
            let level = |strength: f32| {
                let level = strength * gain;
                weight * if level < EDGE_LIMIT { level } else { EDGE_LIMIT }
            };
            for bin in 0..HALF {
                spectra[bin][at] = Complex32::new(level(cell[bin]), level(cell[bin + HALF]));
            }
            let unsigned = |bin: usize| level(cell[bin] + cell[bin + HALF]);
            for pair in 0..HALF / 2 {
                spectra[HALF + pair][at] =
                    Complex32::new(unsigned(2 * pair), unsigned(2 * pair + 1));
            }
        }
        let [luma, blue, red] = self.colour.each_ref().map(Patch::halved);
        let tints = [
            [standardised(&luma, taper, 8.0), standardised(&likelihood.halved(), taper, 0.15)],
            [standardised(&blue, taper, 4.0), standardised(&red, taper, 4.0)],
        ];
        for (grid, [first, second]) in spectra[HALF + HALF / 2..].iter_mut().zip(tints) {
            *grid = std::array::from_fn(|at| Complex32::new(first[at], second[at]));
        }
        spectra.iter_mut().for_each(|grid| fourier.forward(grid));
        spectra
    }
}

/// Tapered deviations from the mean, in units of their spread plus `floor`.
fn standardised(patch: &Patch, taper: &[f32], floor: f32) -> Vec<f32> {
    let total: f32 = taper.iter().sum();
    let pairs = || patch.values.iter().zip(taper);
    let mean = pairs().map(|(value, taper)| value * taper).sum::<f32>() / total;
    let variance =
        pairs().map(|(value, taper)| (value - mean).powi(2) * taper).sum::<f32>() / total;
    let gain = TINT_WEIGHT / (variance + floor * floor).sqrt();
    pairs().map(|(value, taper)| (value - mean) * gain * taper).collect()
}
