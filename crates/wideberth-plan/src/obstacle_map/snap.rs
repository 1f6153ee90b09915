//! Snapping: where a search can begin for a stop that lies right on its margin.
//!
//! A map's margin is slightly wider than the true one, and some circles are polygons, so such a
//! stop can be clear and yet have no room in the map.

use wideberth_core::tolerance::{CIRCLE_GAP_M, circle_gap_m};
use wideberth_core::{Coord, Outline, Point, tolerance_m};

use super::ObstacleMap;
use crate::Failure;

/// How many headings are tried on each side of the one towards the other stop.
const HEADINGS: i32 = 36;

impl ObstacleMap<'_> {
    /// The point to search from for `stop`, and whether that is somewhere else.
    #[inline]
    pub(super) fn snap(&self, stop: Coord, other: Coord) -> Result<(Point, bool), Failure> {
        if self.has_room(stop) {
            return Ok((self.projection.project(stop), false));
        }
        let (obstacles, space) = (self.obstacles, self.obstacles.space());
        let padding_m = self.padding_m() + 10.0 * tolerance_m(space);
        let snapped = if obstacles.is_clear(stop, stop) {
            self.step_out(stop, other, padding_m)
        } else {
            // The margin was widened past the stop, for the sake of a turn.
            let margins = obstacles.margins().widened(2.0 * padding_m + CIRCLE_GAP_M);
            obstacles.airspace().nearest_clear(stop, margins, |part| obstacles.blocks(part))
        };
        let cramped = || Failure::GaveUp(format!("{} has no room to move", space.describe(stop)));
        snapped.map(|at| (self.projection.project(at), true)).ok_or_else(cramped)
    }

    /// The end of the shortest clear step from `stop` to a position with room, and of those the
    /// one that heads most towards `other`.
    fn step_out(&self, stop: Coord, other: Coord, first_m: f64) -> Option<Coord> {
        let space = self.obstacles.space();
        let bearing = space.bearing(stop, other);
        let farthest_m = 0.5 + space.distance(stop, other) / 200.0;
        let mut distance_m = first_m;
        while distance_m <= farthest_m {
            for turn in (0..=HEADINGS).flat_map(|turn| [turn, -turn]).skip(1) {
                let turn_deg = f64::from(turn) * 180.0 / f64::from(HEADINGS);
                let at = space.rounded(space.travel(stop, bearing + turn_deg, distance_m));
                if self.has_room(at) && self.obstacles.is_clear(stop, at) {
                    return Some(at);
                }
            }
            distance_m *= 1.5;
        }
        None
    }

    #[inline]
    fn has_room(&self, at: Coord) -> bool {
        let point = self.projection.project(at);
        // A narrow margin does not reveal a position between a circle and its polygon.
        let circles_hide = !self.faceted.is_empty() && self.least_margin_m < CIRCLE_GAP_M;
        (self.has_bare_edges || self.is_clear(point, point))
            && !(circles_hide && self.is_in_gap(at))
    }

    fn is_in_gap(&self, at: Coord) -> bool {
        let airspace = self.obstacles.airspace();
        let gap_m = |part| match airspace.volume(part).outline {
            Outline::Circle { radius_m, .. } if self.faceted.contains(&part) => {
                circle_gap_m(radius_m)
            }
            _ => 0.0,
        };
        let near = airspace.approaches(at, at, CIRCLE_GAP_M, |part| gap_m(part) > 0.0);
        near.iter().any(|near| near.distance_m < gap_m(near.part))
    }
}
