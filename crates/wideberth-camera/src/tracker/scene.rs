//! The frame as a whole: how far the background has moved, and shot boundary detection.

use wideberth_core::Point;

use super::keypoints::Pyramid;
use super::patch::Patch;
use super::thumbnail::Thumbnail;
use crate::Picture;

/// The distance between the thumbnails of consecutive frames that marks a cut. Motion gives up to
/// about 0.15, and unrelated pictures about 1.
const CUT: f64 = 0.5;
/// The correlation from which two thumbnails differ only in their light.
const SAME_VIEW: f64 = 0.85;
/// The share of their colours that two views of one scene have in common.
const SAME_COLOURS: f64 = 0.6;

/// Follows the background.
pub(super) struct Scene {
    /// How far the background has moved since the first frame.
    pub drift: Point,
    /// Whether the clip has cut away from the scene in which the object was last seen.
    pub is_elsewhere: bool,
    /// The latest frame that was not elsewhere.
    pyramid: Pyramid,
}

impl Scene {
    pub fn new(picture: &Picture) -> Self {
        Self { drift: Point::default(), is_elsewhere: false, pyramid: pyramid(picture) }
    }

    /// Moves on from `before` to `picture`, and returns how far the background moved. `home` is a
    /// frame in which the object was seen.
    pub fn advance(&mut self, before: &Picture, picture: &Picture, home: &Picture) -> Point {
        self.is_elsewhere = (self.is_elsewhere || is_cut(before, picture))
            && is_cut(home, picture)
            && shared_colours(home, picture) < SAME_COLOURS;
        if self.is_elsewhere {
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
        seen.distance(&then) > CUT && seen.correlation(&then) < SAME_VIEW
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
