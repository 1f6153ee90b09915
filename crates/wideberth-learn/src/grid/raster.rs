//! Real zones as a grid.
//!
//! A cell stands for one clear point in it, and a move for the straight leg between two such
//! points. A move is open only if that whole leg keeps the margin, so no zone is too thin to count.
//! The point is the cell's centre or, where that is blocked, the middle of a gap between zones, so
//! a channel far narrower than a cell stays open.

use std::collections::BTreeMap;

use wideberth_core::{Coord, Point};
use wideberth_plan::{ObstacleMap, Obstacles};

use super::{Cell, Grid, Layout, MAX_SIDE, Moves, Place, State};
use crate::error::require;
use crate::planner::farthest;
use crate::{Error, Result};

/// How many cells away the start or the goal may be joined to the lattice.
const JOIN_CELLS: i32 = 12;

/// How often the room beside a wall is measured, along each cell's width.
const SOUNDINGS_PER_CELL: f64 = 4.0;

/// Where a grid's cells lie in a field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    origin: Point,
    /// From one column to the next.
    across: Point,
    size: [usize; 2],
}

impl Lattice {
    /// About `side²` square cells over a rectangle whose length lies along `along`.
    pub fn over(centre: Point, along: Point, extent: [f64; 2], side: usize) -> Self {
        let longest = extent[0].max(extent[1]) / (4 * side).min(MAX_SIDE) as f64;
        let cell = ((extent[0] * extent[1]).sqrt() / side as f64).max(longest);
        let size = extent.map(|length| ((length / cell).round() as usize).clamp(3, MAX_SIDE));
        let across = along.unit() * cell;
        let half = size.map(|count| (count - 1) as f64 / 2.0);
        Self { origin: centre - across * half[0] - across.left() * half[1], across, size }
    }

    /// The whole of `field`, with north up.
    pub fn of(field: &ObstacleMap, side: usize) -> Self {
        let (low, high) = field.bounds();
        Self::over(
            low.lerp(high, 0.5),
            Point::new(1.0, 0.0),
            [high.x - low.x, high.y - low.y],
            side,
        )
    }

    fn centre(&self, [x, y]: Place) -> Point {
        self.origin + self.across * f64::from(x) + self.across.left() * f64::from(y)
    }

    fn place(&self, point: Point) -> Place {
        let offset = (point - self.origin) / self.across.length_squared();
        [self.across, self.across.left()].map(|axis| offset.dot(axis).round() as i32)
    }

    /// The grid whose start and goal are cells in clear sight of `from` and `to`, and the point
    /// that each of its states stands for.
    pub fn grid(
        &self,
        field: &ObstacleMap,
        from: Point,
        to: Point,
        moves: Moves,
    ) -> Result<(Grid, Vec<Point>)> {
        let mut layout = Layout { moves, ..Layout::new(self.size[0], self.size[1])? };
        let states = 0..layout.cells.len() as State;
        let mut points: Vec<Point> = states.map(|state| self.centre(layout.place(state))).collect();
        let cell = |&point: &Point| if is_open(field, point) { Cell::Free } else { Cell::KeepOut };
        layout.cells = points.iter().map(cell).collect();
        // A network that steers by the look of its surroundings does better without such nooks.
        if moves != Moves::Four {
            for (state, (_, middle)) in self.gaps(field, &layout) {
                (layout.cells[state as usize], points[state as usize]) = (Cell::Free, middle);
            }
        }
        let point =
            |layout: &Layout, place| points[layout.state(place).unwrap_or_default() as usize];
        let join = |end: Point, name: &str, taken: Option<Place>| {
            let in_sight = |from, place| {
                !layout.is_blocked(place) && field.is_clear(from, point(&layout, place))
            };
            // The nearest cell may be in a nook with no way out, so shut sides count against it.
            let penalty = |place: Place| {
                let at = point(&layout, place);
                let shut = (0..4).filter(|&action| !in_sight(at, Moves::apply(place, action)));
                at.distance(end) / self.across.length() + (shut.count() as f64).powi(2)
            };
            let ([x, y], around) = (self.place(end), || -JOIN_CELLS..=JOIN_CELLS);
            (around().flat_map(|north| around().map(move |east| [x + east, y + north])))
                .filter(|&place| Some(place) != taken && in_sight(end, place))
                .min_by_key(|&place| penalty(place).to_bits())
                .ok_or_else(|| Error::Invalid(format!("no open cell is in sight of the {name}")))
        };
        let start = join(from, "start", None)?;
        (layout.goal, layout.start) = (join(to, "goal", Some(start))?, start);
        let bars = |layout: &Layout, a, b| !field.is_clear(point(layout, a), point(layout, b));
        Ok((Grid::with_barrier(layout, bars)?, points))
    }

    /// Better points for the cells in and at gaps between walls, each with a rank. A blocked cell
    /// takes the middle of its widest gap.
    fn gaps(&self, field: &ObstacleMap, layout: &Layout) -> BTreeMap<State, (f64, Point)> {
        let cell = self.across.length();
        let (spacing, offset) = (cell / SOUNDINGS_PER_CELL, field.margin_m() + cell / 500.0);
        let mut gaps: BTreeMap<State, (f64, Point)> = BTreeMap::new();
        let mut sound = |foot: Point, outward: Point| {
            let near = foot + outward * offset;
            let reaches = |share: f64| field.is_clear(near, near + outward * (1.5 * cell * share));
            if reaches(1.0) || !reaches(0.0) {
                return;
            }
            let width = 1.5 * cell * farthest(reaches);
            let middle = near + outward * (width / 2.0);
            let mut offer = |point: Point, rank: f64, may_replace_centre: bool| {
                let place = self.place(point);
                if let Some(state) = layout.state(place)
                    && (may_replace_centre || layout.is_blocked(place))
                    && gaps.get(&state).is_none_or(|held| rank > held.0)
                    && field.is_clear(middle, point)
                    && is_open(field, point)
                {
                    gaps.insert(state, (rank, point));
                }
            };
            offer(middle, width, false);
            // A narrow gap can only be entered in line with it, so the cells at its mouths move.
            if width < cell / 2.0 {
                for side in [cell, -cell] {
                    offer(middle + outward.left() * side, -width, true);
                }
            }
        };
        let middle = self.centre(self.size.map(|count| count as i32 / 2));
        let radius = cell * (self.size[0] as f64).hypot(self.size[1] as f64) / 2.0 + offset;
        let mut carried = 0.0;
        for wall in field.segments() {
            // Only the stretch of a long wall that passes the lattice is walked.
            let (along, length) = ((wall.b - wall.a).unit(), wall.a.distance(wall.b));
            let abeam = (middle - wall.a).dot(along);
            let (mut at, end) = (carried + (abeam - radius).max(0.0), length.min(abeam + radius));
            while at < end {
                let foot = wall.a + along * at;
                if layout.state(self.place(foot)).is_some() {
                    sound(foot, along.left());
                    sound(foot, -along.left());
                }
                at += spacing;
            }
            carried = (at - length).clamp(0.0, spacing);
        }
        gaps
    }
}

fn is_open(field: &ObstacleMap, point: Point) -> bool {
    let (low, high) = field.bounds();
    point == point.max(low).min(high) && field.is_free(point)
}

impl Grid {
    /// About `side` x `side` cells, north up, over the zones round a flight from `from` to `to`.
    /// The map reaches half the flight's length beyond its ends.
    pub fn from_zones(
        obstacles: &Obstacles,
        from: Coord,
        to: Coord,
        side: usize,
        moves: Moves,
    ) -> Result<Self> {
        super::check_side(side)?;
        let space = obstacles.space();
        require(space.holds(from) && space.holds(to), || {
            "the start or the goal is out of range".into()
        })?;
        let length_m = space.distance(from, to);
        require((1.0..=1e6).contains(&length_m), || {
            "the start and the goal must be 1 m to 1,000 km apart".into()
        })?;
        let field = ObstacleMap::around(obstacles, from, to, length_m / 2.0);
        let [start, goal] = [from, to].map(|at| field.projection().project(at));
        for (name, point) in [("start", start), ("goal", goal)] {
            require(field.is_free(point), || format!("the {name} lies in a zone or its margin"))?;
        }
        Ok(Lattice::of(&field, side).grid(&field, start, goal, moves)?.0)
    }
}
