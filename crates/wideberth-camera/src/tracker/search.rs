//! The search of one frame by one hypothesis: where to look, and which match to believe.

use std::sync::Arc;

use wideberth_core::Point;

use super::appearance::Detection;
use super::hypothesis::Hypothesis;
use super::keyframes::{Keyframe, Suspect};
use super::movement::FrameDifference;
use super::thumbnail::Thumbnail;
use crate::{Picture, Rect};

/// The merit at which a search stops after one detection.
const ENOUGH: f64 = 0.6;
/// The credit from which the tracker is sure of the object.
pub(super) const SURE: f64 = 0.78;
/// Matches this near each other, in sides of the box, are of one thing.
const SAME_PLACE: f64 = 0.4;
/// The windows that are scattered over a frame in a wide search.
const SCATTERED: u64 = 3;
/// The echo up to which a match keeps all its credit, and that from which it has none.
const ECHO: [f64; 2] = [0.65, 0.95];

/// Where to search in one frame.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub picture: &'a Picture,
    pub difference: &'a FrameDifference<'a>,
    pub frame: u64,
    /// How far the background has moved since the first frame.
    pub drift: Point,
    pub expected: Rect,
    /// The standard deviation of the expected position, in pixels.
    pub sigma: f64,
    /// The object's middle must lie in this.
    pub bounds: Rect,
    /// Where an unbroken track leads, if there is one.
    pub onward: Option<Point>,
    /// The frames in which a match is sought again, the newest first.
    pub keyframes: &'a [Arc<Keyframe>],
    /// The last frame in which the tracker was not sure.
    pub unsure_at: u64,
    /// The merit that a match needs.
    pub needed: f64,
}

/// A match that may be the object.
pub(super) struct Candidate {
    pub detection: Detection,
    /// Its likeness, less a discount for having been there beside the object.
    pub credit: f64,
    /// That, less a discount for lying far from the prediction.
    pub merit: f64,
    /// The most credit that the search gave to anything else.
    pub runner_up: f64,
}

impl Search<'_> {
    /// The best match of an object that was seen in the frame before. More detections follow the
    /// first only if that is poor.
    pub fn follow(&self, hypothesis: &mut Hypothesis) -> Candidate {
        let start = self.onward.unwrap_or(self.expected.centre);
        let first = self.examine(hypothesis, start, 0.0);
        if first.merit >= ENOUGH {
            return first;
        }
        let others = [self.by_colour(hypothesis), self.expected.centre, hypothesis.rect.centre];
        self.improve(hypothesis, (start, first), others)
    }

    /// The best match round the prediction and `others`.
    pub fn glance(
        &self,
        hypothesis: &mut Hypothesis,
        others: impl IntoIterator<Item = Point>,
    ) -> Candidate {
        let first = self.examine(hypothesis, self.expected.centre, 0.0);
        self.improve(hypothesis, (self.expected.centre, first), others)
    }

    /// The best match of something that looked like `object`, round `lead` and over an area that
    /// grows with the prediction's uncertainty.
    pub fn widely(
        &self,
        hypothesis: &mut Hypothesis,
        object: &Thumbnail,
        lead: Option<Point>,
    ) -> Candidate {
        let area = self.area(hypothesis);
        let by_pixels = object.find(self.picture, self.expected, area.side() / 2.0, |_| true);
        let mut others = Vec::from_iter(lead);
        // A camera that follows the object keeps it where it was in the frame.
        others.extend([self.by_colour(hypothesis), hypothesis.rect.centre]);
        others.extend(by_pixels.map(|it| it.centre));
        for turn in 0..SCATTERED {
            others.push(area.corner() + area.span(scatter(SCATTERED * self.frame + turn)));
        }
        self.glance(hypothesis, others)
    }

    /// This search, about the prediction of another hypothesis.
    pub fn by(&self, hypothesis: &Hypothesis) -> Self {
        let (centre, sigma) = hypothesis.predict(self.frame, self.drift);
        Self { expected: hypothesis.rect.at(self.picture.bounds().nearest(centre)), sigma, ..*self }
    }

    fn area(&self, hypothesis: &Hypothesis) -> Rect {
        let window = hypothesis.appearance.window(self.expected);
        let size = window.size * 1.5 + Point::new(self.sigma, self.sigma) * 4.0;
        Rect { size, ..window }.intersection(self.picture.bounds()).unwrap_or(window)
    }

    fn by_colour(&self, hypothesis: &Hypothesis) -> Point {
        hypothesis.appearance.best_colour_match(self.picture, self.area(hypothesis), self.expected)
    }

    /// The best of the match that was found from `start`, and those round `others`.
    fn improve(
        &self,
        hypothesis: &mut Hypothesis,
        (start, mut best): (Point, Candidate),
        others: impl IntoIterator<Item = Point>,
    ) -> Candidate {
        let (mut tried, mut beaten) = (vec![start], Vec::new());
        for centre in others {
            if tried.iter().any(|&it| self.is_same_place(it, centre)) {
                continue;
            }
            tried.push(centre);
            let mut other = self.examine(hypothesis, centre, best.merit);
            if other.merit > best.merit {
                std::mem::swap(&mut best, &mut other);
            }
            beaten.push((other.detection.found, other.credit));
        }
        beaten.retain(|(found, _)| found.overlap(best.detection.found) == 0.0);
        best.runner_up = beaten.iter().map(|&(_, credit)| credit).fold(0.0, f64::max);
        best
    }

    fn is_same_place(&self, first: Point, second: Point) -> bool {
        first.distance(second) <= SAME_PLACE * self.expected.side()
    }

    /// The best match round `centre`. It is sought in the keyframes only if it might be taken, and
    /// have more merit than `to_beat`.
    fn examine(&self, hypothesis: &mut Hypothesis, centre: Point, to_beat: f64) -> Candidate {
        let (picture, difference) = (self.picture, Some(self.difference));
        let guess = hypothesis.rect.at(centre);
        let mut detection = hypothesis.appearance.detect(picture, guess, difference);
        // The window's taper weakens a match that lies off its middle.
        if detection.shift.length() > 3.0 && hypothesis.likeness(&detection) > 0.5 * self.needed {
            detection = hypothesis.appearance.detect(picture, detection.found, difference);
        }
        let (mut credit, nearness) = (hypothesis.likeness(&detection), self.nearness(&detection));
        if credit * nearness > to_beat.max(0.6 * self.needed) {
            credit *= self.novelty(hypothesis, &detection);
        }
        Candidate { detection, credit, merit: credit * nearness, runner_up: 0.0 }
    }

    /// From 1, down to 0 if a keyframe shows `detection` to be something beside the object.
    fn novelty(&self, hypothesis: &mut Hypothesis, detection: &Detection) -> f64 {
        let found = detection.found;
        let is_onward = self.onward.is_some_and(|at| self.is_same_place(at, found.centre));
        let likeness = hypothesis.likeness(detection);
        let suspect = Suspect {
            thumbnail: Thumbnail::new(self.picture, found),
            in_scenery: found.at(found.centre - self.drift),
            frame: self.frame,
            is_onward,
        };
        let mut novelty = 1.0;
        for keyframe in self.keyframes {
            // A track cannot have changed hands while the tracker was sure.
            if is_onward && likeness >= SURE && keyframe.hypothesis.frame() > self.unsure_at {
                continue;
            }
            let echo = keyframe.rival_likeness(hypothesis, &suspect) / likeness;
            novelty = ((ECHO[1] - echo) / (ECHO[1] - ECHO[0])).clamp(0.0, novelty);
            if novelty == 0.0 {
                break;
            }
        }
        novelty
    }

    /// 1 at the prediction, falling to a half far from it, and 0 out of bounds.
    fn nearness(&self, detection: &Detection) -> f64 {
        if !self.bounds.contains(detection.found.centre) {
            return 0.0;
        }
        let reach = self.expected.side() + 2.0 * self.sigma;
        let squared = (detection.found.centre.distance(self.expected.centre) / reach).powi(2);
        1.0 - 0.5 * squared / (1.0 + squared)
    }
}

/// The R2 low-discrepancy sequence, which covers the unit square evenly however much of it is
/// taken.
fn scatter(index: u64) -> Point {
    Point::new((index as f64 * 0.754_877_666).fract(), (index as f64 * 0.569_840_291).fract())
}
