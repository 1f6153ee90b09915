//! The shortest way to the goal round the static zones, kept up as the drone strays from it.

use wideberth_core::{Coord, Gnomonic, PartId, Point, Space};
use wideberth_plan::exact::{Router, Scratch};
use wideberth_plan::{Exact, Failure, ObstacleMap, Obstacles, Planner};

use super::Scenario;

/// The field that holds the shortest route with `spare_m` round it, or why there is no route.
pub(super) fn field<'a>(
    obstacles: &'a Obstacles<'a>,
    scenario: &Scenario,
    spare_m: f64,
) -> Result<ObstacleMap<'a>, String> {
    let Scenario { space, from, to, .. } = *scenario;
    let airspace = obstacles.airspace();
    let name = |part: PartId| airspace.zone(part).id.as_str();
    for (stop, at) in [("start", from), ("goal", to)] {
        // The field's margin is a little wider than the one asked for.
        let near = ObstacleMap::around(obstacles, at, at, obstacles.margin_m + 1.0);
        if !near.is_free(near.projection().project(at)) {
            let spans =
                airspace.spans(at, at, near.margin_m() + 0.2, |part| obstacles.blocks(part));
            let zone = spans.first().map_or("", |span| name(span.part));
            return Err(format!(
                "the {stop} lies in zone {zone} or within its margin\nhint: move it, or with authorisation pass --allow {zone}"
            ));
        }
    }
    let route = Exact.route(obstacles, from, to).map_err(|failure| match failure {
        Failure::Unreachable(parts) => {
            let mut names: Vec<&str> = parts.into_iter().map(name).collect();
            names.dedup();
            format!("no route exists: the way is closed by {}", names.join(", "))
        }
        Failure::GaveUp(reason) => reason,
    })?;
    Ok(ObstacleMap::around(obstacles, from, to, length(space, &route) / 2.0 + spare_m))
}

fn length(space: Space, route: &[Coord]) -> f64 {
    route.array_windows().map(|[a, b]| space.distance(*a, *b)).sum()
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
        field: Option<&'a ObstacleMap<'a>>,
        start: Point,
        goal: Point,
    ) -> Result<Self, String> {
        let routed = |field| Router::new(field).map(|router| (field, router));
        let zones = field.map(routed).transpose().map_err(|failure| failure.to_string())?;
        let mut guide =
            Self { zones, scratch: Scratch::default(), corners: vec![goal], last_position: start };
        if !guide.is_clear(start, goal) {
            guide.corners = guide.way(start).ok_or("no route has room to be flown")?;
        }
        Ok(guide)
    }

    /// The frame of a flight's points.
    pub fn frame(field: Option<&ObstacleMap>, scenario: &Scenario) -> Gnomonic {
        let middle = scenario.space.along(scenario.from, scenario.to, 0.5);
        field.map_or_else(|| Gnomonic::new(scenario.space, middle), |field| *field.projection())
    }

    /// Whether a leg from a free point keeps the margin. Outside the field nothing is known to.
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        self.zones.as_ref().is_none_or(|(field, _)| {
            let (low, high) = field.bounds();
            to.max(low).min(high) == to && field.is_clear(from, to)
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
        let legs = self.corners.array_windows().map(|[a, b]| a.distance(*b));
        self.last_position.distance(self.corners[0]) + legs.sum::<f64>()
    }

    fn way(&mut self, from: Point) -> Option<Vec<Point>> {
        let (_, router) = self.zones.as_ref()?;
        let mut points =
            router.shortest_path(from, *self.corners.last()?, &mut self.scratch)?.points;
        points.remove(0);
        (!points.is_empty()).then_some(points)
    }
}
