//! The guide path: the shortest way round the static zones, kept up as the drone strays from it.

use wideberth_core::{PartId, Point};
use wideberth_plan::exact::{Router, Scratch};
use wideberth_plan::{Exact, Failure, ObstacleMap, Obstacles, Planner, shorten};

use super::{TrafficScenario, Unfinished};

/// The map that holds the shortest route with `spare_m` round it, or why there is no route.
pub(super) fn obstacle_map<'a>(
    obstacles: &'a Obstacles<'a>,
    scenario: &TrafficScenario,
    spare_m: f64,
) -> Result<ObstacleMap<'a>, Unfinished> {
    let TrafficScenario { space, from, to, .. } = *scenario;
    let airspace = obstacles.airspace();
    let name = |part: PartId| airspace.zone(part).id.clone();
    for (stop, at) in [("start", from), ("goal", to)] {
        // The map's margin is a little wider than the one asked for.
        let near = ObstacleMap::around(obstacles, at, at, obstacles.margins().widest_m() + 1.0);
        if !near.is_free(near.projection().project(at)) {
            let spans = airspace.spans(
                at,
                at,
                obstacles.margins().widened(near.widened(0.0) + 0.2),
                |part| obstacles.blocks(part),
            );
            let zone = spans.first().map(|span| name(span.part));
            return Err(Unfinished::Blocked(stop, zone.unwrap_or_default()));
        }
    }
    let route = Exact.route(obstacles, from, to).map_err(|failure| match failure {
        Failure::Unreachable(parts) => {
            let mut names: Vec<String> = parts.into_iter().map(name).collect();
            names.dedup();
            Unfinished::Closed(names)
        }
        other => other.into(),
    })?;
    let length_m: f64 = route.array_windows().map(|[a, b]| space.distance(*a, *b)).sum();
    Ok(ObstacleMap::around(obstacles, from, to, length_m / 2.0 + spare_m))
}

/// The static zones, if there are any, and the corners that lead round them.
pub(super) struct Guide<'a> {
    zones: Option<(&'a ObstacleMap<'a>, Router<'a>)>,
    scratch: Scratch,
    /// The last is the goal.
    corners: Vec<Point>,
    /// Where the drone was when the first corner was last in sight.
    last_position: Point,
}

impl<'a> Guide<'a> {
    /// The guide from `start` to `goal`, or why there is none.
    pub fn new(
        map: Option<&'a ObstacleMap>,
        [start, goal]: [Point; 2],
    ) -> Result<Self, Unfinished> {
        let zones = map.map(|map| Router::new(map).map(|router| (map, router))).transpose()?;
        let mut guide =
            Self { zones, scratch: Scratch::default(), corners: vec![goal], last_position: start };
        if !guide.is_clear(start, goal) {
            guide.corners = guide.way(start).ok_or(Unfinished::NoRoom)?;
        }
        Ok(guide)
    }

    /// Whether a leg from a free point keeps the margin. Outside the map nothing is known to.
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        self.zones.as_ref().is_none_or(|(map, _)| {
            let (low, high) = map.bounds();
            to.max(low).min(high) == to && map.is_clear(from, to)
        })
    }

    /// Makes the first corner one that can be flown to from `position`.
    pub fn advance(&mut self, position: Point) {
        while self.corners.len() > 1 && self.is_clear(position, self.corners[1]) {
            self.corners.remove(0);
        }
        if !self.is_clear(position, self.corners[0]) {
            match self.way(position) {
                Some(corners) => self.corners = corners,
                None => self.corners.insert(0, self.last_position),
            }
        }
        self.last_position = position;
    }

    /// The corners from here to the goal.
    pub fn corners(&self) -> &[Point] {
        &self.corners
    }

    /// The length of the way that is left.
    pub fn length(&self) -> f64 {
        self.last_position.distance(self.corners[0]) + shorten::length(&self.corners)
    }

    fn way(&mut self, from: Point) -> Option<Vec<Point>> {
        let (_, router) = self.zones.as_ref()?;
        let mut points =
            router.shortest_path(from, *self.corners.last()?, &mut self.scratch)?.points;
        points.remove(0);
        (!points.is_empty()).then_some(points)
    }
}
