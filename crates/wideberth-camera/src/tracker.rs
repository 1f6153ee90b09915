//! The video tracker: a discriminative correlation filter (DCF) with a forward-backward check.
//!
//! In each frame a motion filter predicts the object's place against the background, key points
//! carry the box from the frame before, and a correlation filter, helped by colour and movement,
//! confirms and refines it. The match is then rated in steps, each a discount on the one before:
//!
//! - its *likeness* is 1 if it is as good as usual;
//! - its *credit* is less if it has an *echo*: a match as good, beside the object, in a keyframe;
//! - its *merit* is less if it lies far from the prediction;
//! - the *confidence* is less the longer the object has been missing, and after a cut.
//!
//! Too little confidence is a miss: nothing is learnt, and the box coasts.

mod absence;
mod appearance;
mod colours;
mod correlation;
mod fourier;
mod hog;
mod hypothesis;
mod keyframes;
mod keypoints;
mod movement;
mod patch;
mod scene;
mod search;
mod size;
#[cfg(test)]
mod tests;
mod thumbnail;

use std::sync::Arc;

use wideberth_core::Point;

use crate::{Picture, Rect, Sighting, TrackState};
use absence::Absence;
use hypothesis::Hypothesis;
use keyframes::{Keyframe, Keyframes};
use keypoints::{Motion, Pyramid};
use movement::FrameDifference;
use scene::Scene;
use search::{Candidate, SURE, Search};

/// The shortest side that a box may have, in pixels.
const MIN_SIDE: f64 = 2.0;
/// The share of the merit that each miss takes from the confidence.
const MISS_DISCOUNT: f64 = 0.1;
/// The share that is left after many misses, once the object is lost, and in another scene.
const PRIOR_COASTING: f64 = 0.68;
const PRIOR_LOST: f64 = 0.58;
const PRIOR_ELSEWHERE: f64 = 0.33;
/// After this many misses a track counts as broken.
const BREAK: u32 = 3;
/// The credit below which less is learnt.
const TRUSTED: f64 = 0.7;
/// The credit below which a match is weak.
const WEAK: f64 = 0.6;
/// For how long after a weak match an older hypothesis searches too.
const SECOND_OPINION_FRAMES: u64 = 30;
/// For how long before a weak match the object may have been partly hidden.
const HIDING_FRAMES: u64 = 8;
/// A match is familiar if the older hypothesis gives its shape this likeness.
const FAMILIAR: f64 = 0.5;
/// Clutter matches any shape about this well.
const CLUTTER: f32 = 0.16;

/// When a [`Tracker`] gives the object up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackerSettings {
    /// The number of frames to coast before the object is lost.
    pub max_misses: u32,
    /// A frame with less confidence is a miss.
    pub min_confidence: f64,
}

impl TrackerSettings {
    /// About a second of coasting.
    pub const DEFAULT: Self = Self { max_misses: 30, min_confidence: 0.4 };
}

/// A first box that cannot be tracked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BoxError {
    /// It is too small, or not finite.
    #[error("the box must be at least {MIN_SIDE} pixels wide and high")]
    TooSmall,
    /// Too little of it lies in the frame.
    #[error(
        "the box lies outside the {0}x{1} frame\n\
         hint: give the left edge, top edge, width and height, in pixels from the top-left corner"
    )]
    Outside(usize, usize),
}

/// Follows one object through the frames of a clip.
///
/// ```
/// use wideberth_camera::{Picture, Rect, TrackState, Tracker, TrackerSettings};
///
/// let frame = |object: Rect| {
///     let mut picture = Picture::from_rgb(160, &vec![[120, 170, 220]; 160 * 120]);
///     picture.fill(object, [200, 40, 40]);
///     picture
/// };
/// let [before, after] = [60.0, 64.0].map(|x| Rect::new(x, 50.0, 20.0, 16.0));
/// let mut tracker = Tracker::new(&frame(before), before, TrackerSettings::DEFAULT)?;
/// let sighting = tracker.step(&frame(after));
/// assert_eq!(sighting.state, TrackState::Tracking);
/// assert!(sighting.rect.centre.distance(after.centre) < 1.0);
///
/// let gone = tracker.step(&frame(Rect::new(-99.0, 0.0, 20.0, 16.0)));
/// assert!(gone.state == TrackState::Coasting && gone.confidence < 0.2);
/// # Ok::<(), wideberth_camera::BoxError>(())
/// ```
pub struct Tracker {
    settings: TrackerSettings,
    now: Hypothesis,
    keyframes: Keyframes,
    scene: Scene,
    absence: Absence,
    /// The latest frame, its number and the box in it.
    picture: Arc<Picture>,
    frame: u64,
    rect: Rect,
    /// The object in the latest frame, if it was seen there.
    close_up: Option<Pyramid>,
    /// The last frame whose match was not sure, and the last whose match was weak.
    unsure_at: u64,
    weak_at: u64,
}

impl Tracker {
    /// Starts on the part of `object` that lies in `picture`.
    pub fn new(
        picture: &Picture,
        object: Rect,
        settings: TrackerSettings,
    ) -> Result<Self, BoxError> {
        let is_large = |rect: &Rect| rect.size.x >= MIN_SIDE && rect.size.y >= MIN_SIDE;
        if !(is_large(&object) && object.centre.length().is_finite()) {
            return Err(BoxError::TooSmall);
        }
        let [width, height] = picture.size();
        let inside = object.intersection(picture.bounds()).filter(is_large);
        let rect = inside.ok_or(BoxError::Outside(width, height))?;
        let (now, picture) = (Hypothesis::new(picture, rect), Arc::new(picture.clone()));
        Ok(Self {
            settings,
            keyframes: Keyframes::new(&Keyframe::new(&picture, &now, Point::default())),
            now,
            scene: Scene::new(&picture),
            absence: Absence::default(),
            close_up: Some(close_up(&picture, rect)),
            picture,
            frame: 0,
            rect,
            unsure_at: 0,
            weak_at: 0,
        })
    }

    /// The box in the latest frame.
    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// Finds the object in the next frame, searching round its own filter's prediction.
    pub fn step(&mut self, picture: &Picture) -> Sighting {
        let shift = self.advance(picture);
        let (expected, sigma) = self.now.predict(self.frame, self.scene.drift);
        let centre = if self.is_lost() { self.rect.centre + shift } else { expected };
        self.sight(picture, shift, Rect { centre, size: Point::new(1e12, 1e12) }, sigma)
    }

    /// The same from another filter's prediction: the object's middle must lie in `window`, and is
    /// expected at the middle of that to within `sigma` pixels.
    pub(crate) fn step_within(&mut self, picture: &Picture, window: Rect, sigma: f64) -> Sighting {
        let shift = self.advance(picture);
        self.sight(picture, shift, window, sigma)
    }

    fn is_lost(&self) -> bool {
        self.absence.misses > self.settings.max_misses
    }

    /// Moves on to `picture`, and returns how far the background moved.
    fn advance(&mut self, picture: &Picture) -> Point {
        self.frame += 1;
        self.scene.advance(&self.picture, picture, &self.keyframes.newest().picture)
    }

    /// The share of a match's merit that is its confidence. The longer the object has been missing,
    /// the more places have been tried, and the likelier a chance match is.
    fn prior(&self) -> f64 {
        let here = if self.is_lost() {
            PRIOR_LOST
        } else {
            (1.0 - MISS_DISCOUNT * f64::from(self.absence.misses)).max(PRIOR_COASTING)
        };
        PRIOR_ELSEWHERE + (here - PRIOR_ELSEWHERE) * self.scene.sameness
    }

    fn sight(&mut self, picture: &Picture, shift: Point, bounds: Rect, sigma: f64) -> Sighting {
        let before = std::mem::replace(&mut self.picture, Arc::new(picture.clone()));
        let expected = self.now.rect.at(picture.bounds().nearest(bounds.centre));
        let motion =
            self.close_up.take().and_then(|it| it.object_motion(&close_up(picture, expected)));
        let onward = motion.as_ref().map_or(expected.centre, |it| self.rect.centre + it.shift);
        let prior = self.prior();
        let search = Search {
            picture,
            difference: &FrameDifference::new(&before, picture, expected.grown(5.0), shift),
            frame: self.frame,
            drift: self.scene.drift,
            expected,
            sigma,
            bounds,
            onward: (self.absence.misses < BREAK).then_some(onward),
            keyframes: &self.keyframes.all(),
            unsure_at: self.unsure_at,
            needed: self.settings.min_confidence / prior,
        };
        let candidate = if self.absence.misses == 0 {
            let followed = search.follow(&mut self.now);
            self.second_opinion(&search, &followed).unwrap_or(followed)
        } else {
            self.recover(&search)
        };
        if candidate.credit < SURE {
            self.unsure_at = self.frame;
        }
        if candidate.credit < WEAK {
            self.weak_at = self.frame;
        }
        let state = if candidate.merit >= search.needed {
            self.accept(&candidate, motion)
        } else {
            self.miss(expected)
        };
        Sighting { rect: self.rect, state, confidence: (candidate.merit * prior).clamp(0.0, 1.0) }
    }

    /// A match nearby that an older hypothesis clearly prefers to an unfamiliar `followed`. That
    /// hypothesis then takes over. This catches a slide onto something that has no echo, because it
    /// is new or changes its looks. It is asked every third frame.
    fn second_opinion(&mut self, search: &Search, followed: &Candidate) -> Option<Candidate> {
        // An object that merely changes its looks does so without a weak match.
        if self.frame - self.weak_at > SECOND_OPINION_FRAMES || !self.frame.is_multiple_of(3) {
            return None;
        }
        let is_early = |it: &Arc<Keyframe>| it.hypothesis.frame() + HIDING_FRAMES < self.weak_at;
        let keyframes = &search.keyframes[search.keyframes.iter().position(is_early)?..];
        let familiarity = keyframes[0].hypothesis.recognise(&followed.detection);
        if familiarity >= FAMILIAR {
            return None;
        }
        let mut older = keyframes[0].hypothesis.clone();
        let mut search = if self.frame.is_multiple_of(2) { search.by(&older) } else { *search };
        search.sigma = search.expected.side();
        search.needed = search.needed.max(familiarity + 0.2).max(WEAK);
        (search.keyframes, search.onward) = (keyframes, None);
        let other = search.widely(&mut older, &keyframes[0].object, None);
        let is_elsewhere = other.detection.found.overlap(followed.detection.found) < 0.4;
        if !(is_elsewhere && other.merit >= search.needed && other.detection.shape > CLUTTER) {
            return None;
        }
        self.now = older;
        self.keyframes.rewind(&keyframes[0]);
        Some(other)
    }

    /// Searches widely, by turns with the present hypothesis and with that of a keyframe, which
    /// takes over if it finds the object.
    fn recover(&mut self, search: &Search) -> Candidate {
        let (lead, mut finder) = (self.absence.lead(search), None);
        let mut best;
        if self.frame.is_multiple_of(2) {
            best = search.widely(&mut self.now, &search.keyframes[0].object, lead);
        } else {
            best = search.glance(&mut self.now, lead);
            if best.merit < search.needed {
                let keyframe = &search.keyframes[self.frame as usize / 2 % search.keyframes.len()];
                let mut older = keyframe.hypothesis.clone();
                let other = search.by(&older).widely(&mut older, &keyframe.object, lead);
                if other.merit > best.merit {
                    (best, finder) = (other, Some(older));
                }
            }
        }
        best.merit *= self.absence.weigh(search, &best, self.scene.sameness);
        if let Some(older) = finder.filter(|_| best.merit >= search.needed) {
            self.now = older;
        }
        best
    }

    fn accept(&mut self, candidate: &Candidate, motion: Option<Motion>) -> TrackState {
        let found = candidate.detection.found;
        let is_borne_out = |it: &Motion| {
            let carried = self.rect.centre + it.shift;
            it.agreement > 0.6 && carried.distance(found.centre) < 0.2 * found.side()
        };
        let growth = motion.filter(is_borne_out).map_or(0.0, |it| it.growth);
        let trust = (candidate.credit / TRUSTED).min(1.0).powi(2) as f32;
        self.now.learn(&self.picture, &candidate.detection, growth, trust);
        self.now.record(self.frame, self.scene.drift, self.is_lost());
        (self.rect, self.absence) = (self.now.rect, Absence::default());
        self.close_up = Some(close_up(&self.picture, self.rect));
        if candidate.credit >= SURE || self.scene.sameness < 1.0 {
            self.keyframes.add(Keyframe::new(&self.picture, &self.now, self.scene.drift));
        }
        TrackState::Tracking
    }

    fn miss(&mut self, expected: Rect) -> TrackState {
        self.rect = expected;
        self.absence.misses = self.absence.misses.saturating_add(1);
        // The unsure matches just before were partly of whatever hid the object.
        let sure = &self.keyframes.newest().hypothesis;
        if self.absence.misses == 2 && self.frame - sure.frame() < 2 * HIDING_FRAMES {
            self.now = sure.clone();
        }
        if self.is_lost() { TrackState::Lost } else { TrackState::Coasting }
    }
}

fn close_up(picture: &Picture, object: Rect) -> Pyramid {
    Pyramid::new(picture, object.grown(3.0), 80, 80)
}
