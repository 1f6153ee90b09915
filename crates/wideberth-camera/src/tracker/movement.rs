//! Motion-compensated frame differencing. Traffic moves against the background and scenery does
//! not, so this keeps the box from settling on the scenery behind the object.

use wideberth_core::Point;

use super::keypoints::Pyramid;
use super::patch::Patch;
use crate::{Picture, Rect};

/// The change in brightness that noise and compression account for.
const NOISE: f32 = 5.0;

/// The frame before, lined up with the present one near the object.
pub(super) struct FrameDifference<'a> {
    before: &'a Picture,
    shift: Point,
}

impl<'a> FrameDifference<'a> {
    /// Lines the frames up within `region`, starting from the whole frame's `shift`.
    pub fn new(before: &'a Picture, now: &Picture, region: Rect, shift: Point) -> Self {
        let then = Pyramid::new(before, region.at(region.centre - shift), 72, 72);
        let local = then.scenery_motion(&Pyramid::new(now, region, 72, 72));
        Self { before, shift: local.unwrap_or(shift) }
    }

    /// For each pixel of `now`, a patch of `region`, how surely it has changed: from 0 to 1.
    pub fn changes(&self, now: &Patch, region: Rect) -> Patch {
        let (width, height, channel) = (now.width, now.height, self.before.channels()[0]);
        let then = Patch::sample(channel, region.at(region.centre - self.shift), width, height);
        let mut values = vec![0.0; width * height];
        let (now, then) = (&now.values[..values.len()], &then.values[..values.len()]);
        for at in width..values.len() - width {
            // An edge that is slightly out of line changes too, so steep places need more.
            let steepness =
                (now[at + 1] - now[at - 1]).abs() + (now[at + width] - now[at - width]).abs();
            let (change, allowed) =
                ((now[at] - then[at]).powi(2), (NOISE + 0.25 * steepness).powi(2));
            values[at] = change / (change + allowed);
        }
        Patch { width, height, values }
    }
}
