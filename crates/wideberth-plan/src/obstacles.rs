//! What a planner has to stay clear of.

use wideberth_core::{Airspace, Coord, PartId, Point, Space};

/// The parts of an airspace that block a flight, and the margin to keep from them.
#[derive(Clone, Debug)]
pub struct Obstacles<'a> {
    airspace: &'a Airspace,
    blocking: Vec<bool>,
    /// The least distance to keep, in metres.
    pub margin_m: f64,
    /// The wind's velocity over the vehicle's airspeed, shorter than 1. The exact planner then
    /// finds the fastest route in place of the shortest.
    pub wind: Point,
}

impl<'a> Obstacles<'a> {
    /// The parts of `airspace` for which `blocks` holds, in still air.
    pub fn new(airspace: &'a Airspace, margin_m: f64, blocks: impl FnMut(PartId) -> bool) -> Self {
        let blocking = airspace.parts().map(blocks).collect();
        Self { airspace, blocking, margin_m, wind: Point::default() }
    }

    /// Every zone of `airspace` whose restriction blocks, at all heights and times.
    pub fn all(airspace: &'a Airspace, margin_m: f64) -> Self {
        Self::new(airspace, margin_m, |part| airspace.zone(part).restriction.blocks())
    }

    /// The airspace.
    pub fn airspace(&self) -> &'a Airspace {
        self.airspace
    }

    /// What positions mean.
    pub fn space(&self) -> Space {
        self.airspace.space()
    }

    /// Whether `part` blocks.
    #[inline]
    pub fn blocks(&self, part: PartId) -> bool {
        self.blocking[part.index()]
    }

    /// Makes `part` block.
    pub fn block(&mut self, part: PartId) {
        self.blocking[part.index()] = true;
    }

    /// Whether `at` is inside an obstacle itself, whatever the margin.
    pub(crate) fn contain(&self, at: Coord) -> bool {
        self.airspace.forbidding(at, |part| self.blocks(part)).is_some()
    }

    /// Whether the leg from `from` to `to` keeps the margin, measured on the ground.
    pub fn is_clear(&self, from: Coord, to: Coord) -> bool {
        self.airspace.spans(from, to, self.margin_m, |part| self.blocks(part)).is_empty()
    }
}
