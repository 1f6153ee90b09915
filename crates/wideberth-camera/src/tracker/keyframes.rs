//! A forward-backward check (after Kalal, Mikolajczyk and Matas 2010) over many frames.
//!
//! A tracker that learns soon matches a pole as well as it matched the object behind it. But the
//! pole was there before, beside the object. So each match is sought again in earlier frames, and
//! one that leads back to something else is that other thing.

use std::sync::Arc;

use wideberth_core::Point;

use super::hypothesis::Hypothesis;
use super::thumbnail::Thumbnail;
use crate::{Picture, Rect};

/// After how many sure sightings each keyframe is replaced by the next newer one.
const PERIODS: [u64; 5] = [1, 4, 8, 16, 32];
/// A box that shares no more of its area with the object is on something else.
const APART: f64 = 0.3;
/// How far from its place in the scenery a match is sought, in sides of the box, and how much
/// further for each frame of age.
const REACH: f64 = 1.5;
const REACH_GROWTH: f64 = 0.15;
/// An unbroken track is doubted only for a rival whose distance is under this share of the
/// object's, or each look-alike nearby would break it.
const ONWARD_SHARE: f64 = 0.5;

/// A match that is to be sought in the keyframes.
pub(super) struct Suspect {
    pub thumbnail: Thumbnail,
    /// Its box, less the background's drift.
    pub in_scenery: Rect,
    pub frame: u64,
    /// Whether an unbroken track leads to it.
    pub is_onward: bool,
}

/// A frame in which the tracker was sure of the object.
pub(super) struct Keyframe {
    pub picture: Arc<Picture>,
    /// What the tracker knew after this frame.
    pub hypothesis: Hypothesis,
    pub object: Thumbnail,
    /// How far the background had moved.
    drift: Point,
}

/// A few keyframes of rising age, from the latest sure sighting to about 50 before it.
pub(super) struct Keyframes {
    newest_first: [Arc<Keyframe>; PERIODS.len()],
    added: u64,
}

impl Keyframe {
    pub fn new(picture: &Arc<Picture>, hypothesis: &Hypothesis, drift: Point) -> Arc<Self> {
        let object = Thumbnail::new(picture, hypothesis.rect);
        Arc::new(Self { picture: picture.clone(), hypothesis: hypothesis.clone(), object, drift })
    }

    /// The likeness that `hypothesis` gives to what `suspect` leads back to in this frame, or 0 if
    /// that is the object.
    pub fn rival_likeness(&self, hypothesis: &mut Hypothesis, suspect: &Suspect) -> f64 {
        let Some(rival) = self.rival(suspect) else { return 0.0 };
        let then = hypothesis.appearance.detect(&self.picture, rival, None);
        if self.is_apart(then.found) { hypothesis.likeness(&then) } else { 0.0 }
    }

    /// Where something in this frame looks more like `suspect` than the object does.
    fn rival(&self, suspect: &Suspect) -> Option<Rect> {
        let Suspect { thumbnail, in_scenery, .. } = suspect;
        let age = (suspect.frame - self.hypothesis.frame()) as f64;
        let reach = in_scenery.side() * (REACH + REACH_GROWTH * age);
        let near = in_scenery.at(in_scenery.centre + self.drift);
        let is_allowed = |it: Rect| self.is_apart(it) && self.picture.bounds().contains(it.centre);
        let rival = thumbnail.find(&self.picture, near, reach, is_allowed)?;
        let share = if suspect.is_onward { ONWARD_SHARE } else { 1.0 };
        let distance = thumbnail.distance(&Thumbnail::new(&self.picture, rival));
        (distance < share * thumbnail.distance(&self.object)).then_some(rival)
    }

    fn is_apart(&self, other: Rect) -> bool {
        let object = self.hypothesis.rect;
        let shared = object.intersection(other).map_or(0.0, Rect::area);
        shared <= APART * object.area().min(other.area())
    }
}

impl Keyframes {
    pub fn new(first: &Arc<Keyframe>) -> Self {
        Self { newest_first: PERIODS.map(|_| first.clone()), added: 0 }
    }

    pub fn newest(&self) -> &Keyframe {
        &self.newest_first[0]
    }

    /// Each once, the newest first.
    pub fn all(&self) -> Vec<Arc<Keyframe>> {
        let mut all = self.newest_first.to_vec();
        all.dedup_by(|a, b| Arc::ptr_eq(a, b));
        all
    }

    pub fn add(&mut self, keyframe: Arc<Keyframe>) {
        self.added += 1;
        for slot in (1..PERIODS.len()).rev() {
            if self.added.is_multiple_of(PERIODS[slot]) {
                self.newest_first[slot] = self.newest_first[slot - 1].clone();
            }
        }
        self.newest_first[0] = keyframe;
    }

    /// Forgets those that are newer than `kept`.
    pub fn rewind(&mut self, kept: &Arc<Keyframe>) {
        for slot in &mut self.newest_first {
            if slot.hypothesis.frame() > kept.hypothesis.frame() {
                *slot = kept.clone();
            }
        }
    }
}
