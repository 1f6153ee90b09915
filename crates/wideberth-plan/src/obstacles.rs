//! What a planner has to stay clear of.

use wideberth_core::{Airspace, Coord, Margins, PartId, Point, Rules, Space};

/// The parts of an airspace that block a flight, and the margins to keep from them.
#[derive(Clone, Debug)]
pub struct Obstacles<'a> {
    airspace: &'a Airspace,
    blocking: Vec<bool>,
    /// The default margin, in metres. Changing it changes every part's margin by as much.
    pub margin_m: f64,
    /// The margins of the parts while the default is `first_margin_m`.
    margins: Margins,
    first_margin_m: f64,
    /// The wind's velocity over the vehicle's airspeed, shorter than 1. The exact planner then
    /// finds the fastest route in place of the shortest.
    pub wind: Point,
}

impl<'a> Obstacles<'a> {
    /// The parts of `airspace` for which `blocks` holds, in still air.
    pub fn new(airspace: &'a Airspace, margin_m: f64, blocks: impl FnMut(PartId) -> bool) -> Self {
        let blocking = airspace.parts().map(blocks).collect();
        let (margins, wind) = (Margins::from(0.0), Point::default());
        Self { airspace, blocking, margin_m, margins, first_margin_m: 0.0, wind }
    }

    /// These obstacles with the margins that `rules` give each zone, widened by as much as
    /// `margin_m` exceeds their default.
    pub fn with_margins(self, rules: &Rules) -> Self {
        if rules.margins_for.is_empty() {
            return self;
        }
        let margins = Margins::of_rules(self.airspace, rules);
        Self { margins, first_margin_m: rules.margin_m, ..self }
    }

    /// These obstacles with just these `margins`.
    pub(crate) fn keeping(self, margins: Margins) -> Self {
        Self { margins, first_margin_m: self.margin_m, ..self }
    }

    /// The margin of each part.
    #[inline]
    pub fn margins(&self) -> Margins {
        self.margins.widened(self.margin_m - self.first_margin_m)
    }

    /// The least distance to keep from `part`, in metres.
    pub fn margin_of(&self, part: PartId) -> f64 {
        self.margins().of(part)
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
        self.airspace.spans(from, to, self.margins(), |part| self.blocks(part)).is_empty()
    }
}
