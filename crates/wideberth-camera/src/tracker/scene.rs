//! The frame as a whole: how far the background has moved, and shot boundary detection.

use wideberth_core::Point;

use super::keypoints::Pyramid;
use super::patch::Patch;
use super::thumbnail::Thumbnail;
use crate::Picture;

/// The change between the thumbnails of consecutive frames that marks a cut. Motion gives up to
/// about 0.15, and unrelated pictures about 1.
const CUT: f64 = 0.5;
/// The correlation from which two thumbnails differ only in their light.
const SAME_VIEW: f64 = 0.85;
/// Views that have less of their colours in common than the first share are of two scenes, and
/// those that have more than the second are of one.
const SHARED_COLOURS: [f64; 2] = [0.5, 0.78];

/// Follows the background.
pub(super) struct Scene {
    /// How far the background has moved since the first frame.
    pub drift: Point,
    /// How surely this is the scene in which the object was last seen: 1, unless after a cut.
    pub sameness: f64,
    /// The latest frame that may have been of that scene.
    pyramid: Pyramid,
}

impl Scene {
    pub fn new(picture: &Picture) -> Self {
        Self { drift: Point::default(), sameness: 1.0, pyramid: pyramid(picture) }
    }

    /// Moves on from `before` to `picture`, and returns how far the background moved. `home` is a
    /// frame in which the object was seen.
    pub fn advance(&mut self, before: &Picture, picture: &Picture, home: &Picture) -> Point {
        if is_cut(before, picture) {
            let [least, most] = SHARED_COLOURS;
            let share = (shared_colours(home, picture) - least) / (most - least);
            self.sameness = share.clamp(0.0, 1.0).powi(2);
        }
        if self.sameness < 1.0 && !is_cut(home, picture) {
            self.sameness = 1.0;
        }
        if self.sameness == 0.0 {
            return Point::default();
        }
        let next = pyramid(picture);
        let shift = self.pyramid.scenery_motion(&next).unwrap_or_default();
        (self.pyramid, self.drift) = (next, self.drift + shift);
        shift
    }
}

fn pyramid(picture: &Picture) -> Pyramid {
    Pyramid::new(picture, picture.bounds(), 144, 96)
}

/// Whether the middle of `after` is nowhere near the middle of `before`.
fn is_cut(before: &Picture, after: &Picture) -> bool {
    let middle = after.bounds().grown(0.75);
    let seen = Thumbnail::new(after, middle);
    let differs = |place| {
        let then = Thumbnail::new(before, place);
        seen.change(&then) > CUT && seen.correlation(&then) < SAME_VIEW
    };
    differs(middle) && seen.find(before, middle, 0.2 * middle.side(), |_| true).is_none_or(differs)
}

/// Histogram intersection (Swain and Ballard 1991) in three level bands, which panning changes
/// little.
fn shared_colours(first: &Picture, second: &Picture) -> f64 {
    const SIDE: usize = 48;
    let histogram = |picture: &Picture| {
        let [luma, blue, red] =
            picture.channels().map(|it| Patch::sample(it, picture.bounds(), SIDE, SIDE).values);
        // Grey lies in the middle of a bin.
        let tint = |value: f32| ((value - 62.0) / 12.0).clamp(0.0, 10.0) as usize;
        let mut counts = [[[[0_u32; 11]; 11]; 8]; 3];
        for at in 0..SIDE * SIDE {
            let band = 3 * at / (SIDE * SIDE);
            counts[band][luma[at] as usize / 32][tint(blue[at])][tint(red[at])] += 1;
        }
        counts.into_iter().flatten().flatten().flatten()
    };
    let shared: u32 = histogram(first).zip(histogram(second)).map(|(a, b)| a.min(b)).sum();
    f64::from(shared) / (SIDE * SIDE) as f64
}
