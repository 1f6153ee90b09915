//! The video tracker: a discriminative correlation filter (DCF), helped by optical flow.
//!
//! In each frame a motion filter predicts the object's place against the background, key points
//! carry the box from the frame before, and a correlation filter, helped by colour and movement,
//! confirms and refines it. A poor match is a miss: nothing is learnt, and the box coasts.

mod appearance;
mod colours;
mod correlation;
mod fourier;
mod hog;
mod hypothesis;
mod keypoints;
mod movement;
mod patch;
mod size;
#[cfg(test)]
mod tests;

use wideberth_core::Point;

use crate::{Picture, Rect, Sighting, TrackState};
use appearance::Detection;
use hypothesis::{Hypothesis, SearchContext};
use keypoints::Pyramid;
use movement::FrameDifference;

/// The shortest side that a box may have, in pixels.
const MIN_SIDE: f64 = 2.0;
/// The merit that a match needs: to go on tracking, after some misses, and once lost.
const NEEDED: [f64; 3] = [0.35, 0.5, 0.6];
/// A match is familiar if the older hypothesis gives it this confidence.
const FAMILIAR: f64 = 0.5;
/// The frames between copies of the hypothesis, while the object is familiar and while it is not.
const COPY_EVERY: [u64; 2] = [10, 50];
/// The confidence below which a match is weak.
const WEAK: f64 = 0.6;
/// For how long after a weak match the older hypothesis searches too.
const SECOND_OPINION_FRAMES: u64 = 30;
/// Clutter matches any shape about this well.
const CLUTTER: f32 = 0.16;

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
/// use wideberth_camera::{Picture, Rect, TrackState, Tracker};
///
/// let frame = |object: Rect| {
///     let mut picture = Picture::from_rgb(160, &vec![[120, 170, 220]; 160 * 120]);
///     picture.fill(object, [200, 40, 40]);
///     picture
/// };
/// let [before, after] = [60.0, 64.0].map(|x| Rect::new(x, 50.0, 20.0, 16.0));
/// let sighting = Tracker::new(&frame(before), before, 30)?.step(&frame(after));
/// assert_eq!(sighting.state, TrackState::Tracking);
/// assert!(sighting.rect.centre.distance(after.centre) < 1.0);
/// # Ok::<(), wideberth_camera::BoxError>(())
/// ```
pub struct Tracker {
    now: Hypothesis,
    /// Two earlier copies of `now`, the older first. A tracker that learns can slide onto
    /// whatever hides the object; the older copy notices, and takes over if it finds the object.
    earlier: [Hypothesis; 2],
    /// How far the background has moved since the first frame.
    drift: Point,
    scene: Pyramid,
    /// The frame before; out on loan during a step.
    before: Option<Picture>,
    /// The object in the frame before, if it was seen there.
    close_up: Option<Pyramid>,
    frame: u64,
    /// The last frame whose match was weak.
    faltered: u64,
    misses: u32,
    max_misses: u32,
}

impl Tracker {
    /// The default number of frames to coast before the object is lost.
    pub const MAX_MISSES: u32 = 30;

    /// Starts on the part of `object` that lies in `picture`.
    pub fn new(picture: &Picture, object: Rect, max_misses: u32) -> Result<Self, BoxError> {
        let is_large = |rect: &Rect| rect.size.x >= MIN_SIDE && rect.size.y >= MIN_SIDE;
        if !(is_large(&object) && object.centre.length().is_finite()) {
            return Err(BoxError::TooSmall);
        }
        let [width, height] = picture.size();
        let inside = object.intersection(picture.bounds()).filter(is_large);
        let rect = inside.ok_or(BoxError::Outside(width, height))?;
        let now = Hypothesis::new(picture, rect);
        Ok(Self {
            earlier: [now.clone(), now.clone()],
            now,
            drift: Point::default(),
            scene: scene(picture),
            before: Some(picture.clone()),
            close_up: Some(close_up(picture, rect)),
            frame: 0,
            faltered: 0,
            misses: 0,
            max_misses,
        })
    }

    /// The box in the latest frame.
    pub fn rect(&self) -> Rect {
        self.now.rect
    }

    /// Finds the object in the next frame, searching round its own filter's prediction.
    pub fn step(&mut self, picture: &Picture) -> Sighting {
        let shift = self.advance(picture);
        let (expected, sigma) = self.now.predict(self.frame, self.drift);
        let centre = if self.is_lost() { self.now.rect.centre + shift } else { expected };
        self.follow(picture, shift, Rect { centre, size: Point::new(1e12, 1e12) }, sigma)
    }

    /// The same from another filter's prediction: the object's middle must lie in `window`, and is
    /// expected at the middle of that to within `sigma` pixels.
    pub(crate) fn step_within(&mut self, picture: &Picture, window: Rect, sigma: f64) -> Sighting {
        let shift = self.advance(picture);
        self.follow(picture, shift, window, sigma)
    }

    fn is_lost(&self) -> bool {
        self.misses > self.max_misses
    }

    /// Moves on to `picture`, and returns how far the background moved.
    fn advance(&mut self, picture: &Picture) -> Point {
        let scene = scene(picture);
        let shift = self.scene.scenery_motion(&scene).unwrap_or_default();
        (self.scene, self.drift, self.frame) = (scene, self.drift + shift, self.frame + 1);
        shift
    }

    fn follow(&mut self, picture: &Picture, shift: Point, window: Rect, sigma: f64) -> Sighting {
        let expected = self.now.rect.at(picture.bounds().nearest(window.centre));
        let mut before = self.before.take().unwrap_or_else(|| picture.clone());
        let difference = &FrameDifference::new(&before, picture, expected.grown(5.0), shift);
        let search = SearchContext { picture, difference, expected, sigma, frame: self.frame };
        let sighting = self.decide(&search, window);
        before.copy_luma(picture);
        self.before = Some(before);
        sighting
    }

    fn decide(&mut self, search: &SearchContext, window: Rect) -> Sighting {
        let &SearchContext { picture, expected, .. } = search;
        let motion =
            self.close_up.take().and_then(|it| it.object_motion(&close_up(picture, expected)));
        let carried = motion.as_ref().map(|motion| self.now.rect.centre + motion.shift);
        let (mut detection, merit) = self.now.search(search, carried, self.misses > 0);
        let needed = match self.is_lost() {
            true => NEEDED[2],
            false => (NEEDED[0] + 0.04 * f64::from(self.misses)).min(NEEDED[1]),
        };
        let is_in_window = |detection: &Detection| {
            window.nearest(detection.found.centre) == detection.found.centre
        };
        let mut is_found = merit >= needed && is_in_window(&detection);
        let familiarity = self.earlier[0].recognise(&detection);
        if let Some(other) =
            self.second_opinion(search, &detection, familiarity).filter(is_in_window)
        {
            self.now = self.earlier[0].clone();
            self.earlier[1] = self.now.clone();
            (detection, is_found) = (other, true);
        }
        let confidence = self.now.confidence(&detection);
        if confidence < WEAK {
            self.faltered = self.frame;
        }
        if !is_found {
            (self.now.rect, self.misses) = (expected, self.misses.saturating_add(1));
            let state = if self.is_lost() { TrackState::Lost } else { TrackState::Coasting };
            return Sighting { rect: expected, state, confidence };
        }
        let is_borne_out =
            carried.is_some_and(|at| at.distance(detection.found.centre) < 0.2 * expected.side());
        let growth =
            motion.filter(|it| is_borne_out && it.agreement > 0.6).map_or(0.0, |it| it.growth);
        self.now.learn(picture, &detection, growth);
        self.now.record(self.frame, self.drift, self.is_lost());
        (self.close_up, self.misses) = (Some(close_up(picture, self.now.rect)), 0);
        if self.frame - self.earlier[1].frame() >= COPY_EVERY[usize::from(familiarity < FAMILIAR)] {
            self.earlier.swap(0, 1);
            self.earlier[1] = self.now.clone();
        }
        Sighting { rect: self.now.rect, state: TrackState::Tracking, confidence }
    }

    /// A match elsewhere that the older hypothesis clearly prefers to an unfamiliar `detection`. It
    /// searches every third frame, by turns along its own prediction and round the present one.
    fn second_opinion(
        &mut self,
        search: &SearchContext,
        detection: &Detection,
        familiarity: f64,
    ) -> Option<Detection> {
        let older = &mut self.earlier[0];
        // An object that merely changes its looks does so without a dip in the match.
        let may_have_slid =
            self.faltered > older.frame() && self.frame - self.faltered <= SECOND_OPINION_FRAMES;
        if !may_have_slid
            || familiarity >= FAMILIAR
            || older.frame() >= self.now.frame()
            || !self.frame.is_multiple_of(3)
        {
            return None;
        }
        let (own, sigma) = older.predict(self.frame, self.drift);
        let centre = if self.frame.is_multiple_of(2) { own } else { search.expected.centre };
        let expected = older.rect.at(search.picture.bounds().nearest(centre));
        let (other, merit) =
            older.search(&SearchContext { expected, sigma, ..*search }, None, true);
        let is_clear = merit > (familiarity + 0.2).max(0.55) && other.shape > CLUTTER;
        (is_clear && other.found.overlap(detection.found) < 0.4).then_some(other)
    }
}

fn scene(picture: &Picture) -> Pyramid {
    Pyramid::new(picture, picture.bounds(), 144, 96)
}

fn close_up(picture: &Picture, object: Rect) -> Pyramid {
    Pyramid::new(picture, object.grown(3.0), 80, 80)
}
