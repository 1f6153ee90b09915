//! One account of the object: how it looks, how large it is and how it moves.

use wideberth_core::Point;
use wideberth_track::{Filter, FilterMethod, FilterSettings};

use super::appearance::{Appearance, CUE_WEIGHT, Detection};
use super::size::SizeEstimator;
use crate::{Picture, Rect};

/// The frames over which the usual match is averaged.
const MEMORY: f32 = 30.0;
/// The share of the key points' change of scale that is taken.
const GROWTH_GAIN: f64 = 0.4;
/// The change in the spread of the colours, as a logarithm, that is left alone.
const SPREAD_SLACK: f64 = 0.18;
/// The share of the rest that is corrected in each frame.
const SPREAD_GAIN: f64 = 0.2;

#[derive(Clone)]
pub(super) struct Hypothesis {
    pub rect: Rect,
    first: Rect,
    pub appearance: Appearance,
    size: SizeEstimator,
    /// The centre's motion against the background, in frames and in sides of the first box.
    filter: Filter<2>,
    /// Running means of the shape and colour matches.
    usual: [f32; 2],
    hits: f32,
    /// How widely the colours spread in the first box.
    spread: Point,
}

impl Hypothesis {
    pub fn new(picture: &Picture, rect: Rect) -> Self {
        let mut appearance = Appearance::new(picture, rect);
        let detection = appearance.detect(picture, rect, None);
        Self {
            rect,
            first: rect,
            appearance,
            size: SizeEstimator::new(picture, rect),
            filter: start_filter(0, rect.centre / rect.side()),
            // No later frame matches as well as the one that was learnt.
            usual: [detection.shape * 0.7, detection.colour],
            hits: 1.0,
            spread: detection.spread,
        }
    }

    /// The last frame in which the object was seen.
    pub fn frame(&self) -> u64 {
        self.filter.time() as u64
    }

    /// The centre in `frame` and its standard deviation, given the background's `drift`.
    pub fn predict(&self, frame: u64, drift: Point) -> (Point, f64) {
        let (estimate, unit) = (self.filter.predict(frame as f64), self.first.side());
        let [x, y] = estimate.position;
        (Point::new(x, y) * unit + drift, estimate.sigma[0] * unit)
    }

    /// How good a match is, where 1 is as good as usual.
    pub fn likeness(&self, detection: &Detection) -> f64 {
        let [shape, colour] = self.usual;
        let score = detection.shape + CUE_WEIGHT * detection.colour.min(colour);
        f64::from(score / (shape + CUE_WEIGHT * colour).max(0.02))
    }

    /// The same for the shape that another hypothesis found.
    pub fn recognise(&self, detection: &Detection) -> f64 {
        f64::from(self.appearance.recognise(detection) / self.usual[0].max(0.02))
    }

    /// Moves to `detection` and learns from it. `growth` is the key points' estimate of the change
    /// in scale, and `trust` runs from 0 to 1.
    pub fn learn(&mut self, picture: &Picture, detection: &Detection, growth: f64, trust: f32) {
        self.appearance.learn(detection, trust);
        let growth = growth.clamp(-0.1, 0.1) * GROWTH_GAIN;
        let factors = self.size.follow(picture, detection.found, growth, trust);
        let size = detection.found.stretched(factors).span(self.colour_stretch(detection));
        let (frame, least) = (picture.bounds(), self.first.size.min(Point::new(6.0, 6.0)));
        let size = size.min(frame.size).max(least);
        self.rect = Rect { centre: frame.nearest(detection.found.centre), size };
        self.hits = (self.hits + 1.0).min(MEMORY);
        for (usual, now) in self.usual.iter_mut().zip([detection.shape, detection.colour]) {
            *usual += (now - *usual) * trust / self.hits;
        }
    }

    /// Edges lose the size of an object that changes shape. Where its colours stand out, and fill
    /// the box much more or less than they first did, these factors pull the box back to them.
    fn colour_stretch(&self, detection: &Detection) -> Point {
        let clarity = f64::from((detection.colour.min(self.usual[1]) - 0.1) / 0.3).clamp(0.0, 1.0);
        let factor = |now: f64, first: f64| {
            let change = (now / first).ln();
            ((change - change.clamp(-SPREAD_SLACK, SPREAD_SLACK)) * SPREAD_GAIN * clarity).exp()
        };
        let (now, first) = (detection.spread, self.spread);
        Point::new(factor(now.x, first.x), factor(now.y, first.y))
    }

    /// Gives the present position to the filter, or to a new one if the old motion `is_stale`.
    pub fn record(&mut self, frame: u64, drift: Point, is_stale: bool) {
        let at = (self.rect.centre - drift) / self.first.side();
        if is_stale || self.filter.update(frame as f64, [at.x, at.y]).is_err() {
            self.filter = start_filter(frame, at);
        }
    }
}

fn start_filter(frame: u64, at: Point) -> Filter<2> {
    FilterSettings::new(FilterMethod::Kalman, 0.1, 0.06)
        .and_then(|settings| settings.with_speed(0.5))
        .and_then(|settings| Filter::new(settings.without_gate(), frame as f64, [at.x, at.y]))
        .expect("the settings are constant and boxes are finite")
}
