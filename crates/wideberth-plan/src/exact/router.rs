//! Shortest paths within one obstacle map, for any number of queries.

use wideberth_core::{Coord, Point};

use super::corner::TangentNode;
use super::graph::{Pivot, SightScratch, TangentGraph, Terminal};
use super::mesh::Location;
use super::search::{AStar, SearchEnd};
use super::tables::{Stop, Tables};
use super::waypoints;
use crate::{Failure, ObstacleMap};

/// Fewer searches than this leave most of the graph untouched.
const FEWEST_FOR_TABLES: usize = 100;

/// Memory that one thread reuses from search to search.
#[derive(Default)]
pub struct Scratch {
    search: AStar,
    start: Terminal,
    goal: Terminal,
}

/// Answers any number of queries in a map, from any number of threads.
///
/// ```
/// use wideberth_core::{Airspace, Coord, Outline, Point, Restriction, Space, Zone};
/// use wideberth_plan::exact::{Router, Scratch};
/// use wideberth_plan::{ObstacleMap, Obstacles};
///
/// let shell = [(4.0, -9.0), (6.0, -9.0), (5.0, 3.0)].map(|(x, y)| Coord::new(x, y)).to_vec();
/// let zone = Zone::new("mast", Restriction::Prohibited, Outline::Polygon { shell, holes: vec![] });
/// let airspace = Airspace::new(Space::Planar, vec![zone]).unwrap();
/// let (obstacles, from, to) = (Obstacles::all(&airspace, 0.0), Point::default(), Point::new(10.0, 0.0));
/// let map = ObstacleMap::around(&obstacles, from.into(), to.into(), 20.0);
/// let path = Router::new(&map).unwrap().shortest_path(from, to, &mut Scratch::default());
/// assert_eq!(path.unwrap().points, [from, Point::new(5.0, 3.0), to]);
/// ```
pub struct Router<'a> {
    graph: TangentGraph<'a>,
    tables: Option<Tables>,
}

/// A shortest path.
pub struct ShortestPath {
    /// Its waypoints, stops included.
    pub points: Vec<Point>,
    /// The cost of its tangents and arcs: their length in still air, and never less.
    pub(super) cost: f64,
}

impl ShortestPath {
    /// No cheaper path is longer than this, and nor are the waypoints, in metres.
    pub(super) fn span_m(&self) -> f64 {
        if self.points.len() > 2 {
            self.cost * 1.001
        } else {
            self.points[0].distance(self.points[1])
        }
    }
}

impl<'a> Router<'a> {
    /// A router that works out the graph as searches need it.
    pub fn new(map: &'a ObstacleMap<'a>) -> Result<Self, Failure> {
        Ok(Self { graph: TangentGraph::new(map)?, tables: None })
    }

    /// Prepares what these `queries` will repay.
    pub(super) fn prepare(&mut self, queries: &[(Coord, Coord)]) {
        if queries.len() < FEWEST_FOR_TABLES {
            return;
        }
        let (map, (low, high)) = (self.graph.map, self.graph.map.bounds());
        if let Some(mesh) = &mut self.graph.mesh {
            mesh.add_hints(low, high);
        }
        let stops = |&(from, to): &(Coord, Coord)| {
            [from, to].map(|stop| map.projection().project(stop)).map(|at| (at, self.locate(at)))
        };
        let are_joined = |stops: &[Stop; 2]| !self.are_apart(stops.map(|stop| stop.1));
        let queries: Vec<_> = queries.iter().map(stops).filter(are_joined).collect();
        self.tables = Tables::new(&mut self.graph, &queries);
    }

    /// Where `stop` is in the mesh. One that rounding puts inside a zone counts as on an edge.
    #[inline]
    fn locate(&self, stop: Point) -> Option<Location> {
        let Location { triangle, is_interior } = self.graph.mesh.as_ref()?.locate(stop);
        let is_interior = is_interior && !self.graph.regions.is_solid(triangle);
        Some(Location { triangle, is_interior })
    }

    /// Whether zones shut two stops off from each other, even without their margins.
    #[inline]
    fn are_apart(&self, places: [Option<Location>; 2]) -> bool {
        let regions = places.map(|place| self.graph.regions.at(place?));
        matches!(regions, [Some(one), Some(other)] if one != other)
    }

    pub(super) fn map(&self) -> &'a ObstacleMap<'a> {
        self.graph.map
    }

    /// The shortest path between two free points within the map's bounds, if there is one.
    pub fn shortest_path(
        &self,
        from: Point,
        to: Point,
        scratch: &mut Scratch,
    ) -> Option<ShortestPath> {
        let graph = &self.graph;
        let places = [self.locate(from), self.locate(to)];
        if self.are_apart(places) {
            return None;
        }
        let cut = match (&graph.mesh, places) {
            (Some(mesh), [Some(first), Some(last)]) if first.is_interior && last.is_interior => {
                mesh.cuts(first.triangle, from, to)
            }
            _ => None,
        };
        if cut == Some(false) && graph.corners.sight_is_proof()
            || cut != Some(true) && graph.map.is_clear(from, to)
        {
            return Some(ShortestPath { points: vec![from, to], cost: graph.cost(to - from) });
        }
        let Scratch { search, start, goal } = scratch;
        let tables = self.tables.as_ref().filter(|tables| tables.serve(graph, places));
        self.link(start, from, places[0], tables, &mut search.sight);
        self.link(goal, to, places[1], tables, &mut search.sight);
        let end = match tables {
            Some(tables) => {
                tables.landmarks.keep_shared(&mut start.edges, &mut goal.edges);
                let bound = tables.landmarks.bound(graph, goal);
                search.run(graph, start, goal, bound, tables.dead_ends.as_ref(), usize::MAX)
            }
            None => self.search_in_turns(search, start, goal),
        };
        let SearchEnd::Found(nodes, cost) = end else { return None };
        let points = self.waypoints(from, &nodes, to);
        Some(ShortestPath { points, cost })
    }

    /// Makes `stop` the terminal at `at`, which has this `place` in the mesh.
    #[inline]
    fn link(
        &self,
        stop: &mut Terminal,
        at: Point,
        place: Option<Location>,
        tables: Option<&Tables>,
        sight: &mut SightScratch,
    ) {
        let graph = &self.graph;
        stop.at = at;
        stop.edges.clear();
        let Some((mesh, place)) = graph.mesh.as_ref().zip(place) else {
            return graph.swept_terminal_edges(stop, sight);
        };
        match tables.and_then(|tables| tables.visibility.as_ref()) {
            Some(index) if place.is_interior && index.covers(place.triangle, at) => {
                index.terminal_edges(graph, stop, place.triangle);
            }
            _ => graph.terminal_edges_in_mesh(mesh, stop, place, sight),
        }
        graph.wide_terminal_edges(stop);
    }

    /// A goal that is shut in shows at once from its own side, but from the start only after the whole
    /// map. So the two sides take turns, the goal's with the smaller share.
    fn search_in_turns(&self, search: &mut AStar, start: &Terminal, goal: &Terminal) -> SearchEnd {
        let graph = &self.graph;
        let dearest_metre = graph.dearest_metre();
        let mut run = |start: &Terminal, goal: &Terminal, steps: usize| {
            let straight = |corner: usize| {
                let corner = &graph.corners.all[corner];
                (graph.cost(goal.at - corner.at) - corner.radius_m * dearest_metre).max(0.0)
            };
            search.run(graph, start, goal, straight, None, steps)
        };
        let mut steps = 2_000;
        loop {
            match run(start, goal, steps) {
                SearchEnd::Unfinished => {}
                end => return end,
            }
            match run(goal, start, steps / 8) {
                SearchEnd::Found(nodes, cost) => {
                    let forward = nodes.into_iter().rev().map(TangentNode::reversed);
                    return SearchEnd::Found(forward.collect(), cost);
                }
                SearchEnd::Exhausted => return SearchEnd::Exhausted,
                SearchEnd::Unfinished => steps *= 8,
            }
        }
    }

    fn waypoints(&self, from: Point, nodes: &[TangentNode], to: Point) -> Vec<Point> {
        let (graph, map) = (&self.graph, self.graph.map);
        let bends = nodes.iter().map(|&node| graph.pivot(node));
        let pivots = [Pivot::stop(from)].into_iter().chain(bends).chain([Pivot::stop(to)]);
        if map.least_margin_m() > 0.0 || graph.has_wide_corners() || !map.faceted.is_empty() {
            return waypoints::round(map, &pivots.collect::<Vec<_>>());
        }
        // Among polygons at margin 0, the corners themselves are the shortest route.
        let mut points = pivots.map(|pivot| pivot.centre).collect();
        waypoints::drop_straight(map, &mut points);
        points
    }
}
