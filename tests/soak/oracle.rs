//! Whether two places are connected, by the `geo` crate and none of the product's geometry.
//!
//! A point's distance to the nearest edge, less the margin, is the radius of a free disc. Floods
//! from both places step from disc to disc, on a grid as fine as the room requires, until they
//! meet.

use std::collections::{BinaryHeap, HashMap};

use geo::{
    Bearing, ConvexHull, Destination, Distance, Euclidean, Geodesic, InterpolatePoint, Intersects,
    Line, LineString, MultiLineString, Point,
};
use rstar::RTree;
use wideberth_core::{Coord, Outline, Restriction, Space, Zone};

/// The finest grid.
const UNIT_M: f64 = 1.0 / 64.0;

/// Floods go no farther than this from an edge.
const FARTHEST_M: f64 = 1e5;

pub struct Oracle {
    /// The centre of an azimuthal equidistant projection; none in the plane.
    centre: Option<Point>,
    /// Each outline's shell and then its holes, and whether flights must stay inside it.
    outlines: Vec<(MultiLineString, bool)>,
    edges: RTree<Line>,
    margin_m: f64,
}

impl Oracle {
    /// The oracle for paths that keep `margin_m`. A geographic map is centred on `centre`.
    pub fn new(zones: &[Zone], space: Space, centre: Coord, margin_m: f64) -> Self {
        let centre = (space == Space::Geographic).then_some(Point::new(centre.x, centre.y));
        let mut oracle = Self { centre, outlines: Vec::new(), edges: RTree::new(), margin_m };
        for zone in zones.iter().filter(|zone| zone.restriction != Restriction::NoRestriction) {
            for volume in &zone.volumes {
                let keeps_in = zone.restriction == Restriction::Inclusion;
                let readings = oracle.readings(&volume.outline);
                oracle.outlines.extend(readings.into_iter().map(|rings| (rings, keeps_in)));
            }
        }
        let rings = oracle.outlines.iter().flat_map(|(rings, _)| rings);
        oracle.edges = RTree::bulk_load(rings.flat_map(LineString::lines).collect());
        oracle
    }

    /// How far beyond the margin `at` lies from the nearest edge.
    pub fn room_m(&self, at: Coord) -> f64 {
        self.room_at(self.project(at.x, at.y))
    }

    /// Whether a path with `spare_m` of room joins two clear places. One that lacks the room may
    /// first step out to it.
    pub fn connects(&self, from: Coord, to: Coord, spare_m: f64) -> bool {
        let mut sides = HashMap::new();
        let mut floods = [from, to].map(|at| {
            let starts = self.starts(self.project(at.x, at.y), spare_m).into_iter();
            BinaryHeap::from_iter(starts.map(|at| self.disc(at, UNIT_M)))
        });
        // The floods take turns, each at its widest disc. One that ends is shut in.
        for side in [0, 1].into_iter().cycle() {
            let Some((room, key)) = floods[side].pop() else { break };
            let (room_m, at) =
                (room as f64 * UNIT_M, Point::new(key[0] as f64, key[1] as f64) * UNIT_M);
            if *sides.entry(key).or_insert(side) != side {
                return true;
            }
            if !(spare_m..FARTHEST_M).contains(&room_m) {
                continue;
            }
            // A step and its rounding together stay within the disc.
            let grid_m = (room_m / 1.6).log2().floor().exp2();
            for step in [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)] {
                let next = self.disc(at + Point::from(step) * grid_m, grid_m);
                match sides.insert(next.1, side) {
                    None => floods[side].push(next),
                    Some(other) if other != side => return true,
                    Some(_) => {}
                }
            }
        }
        false
    }

    /// The room at the grid point nearest to `at`, and that point, in units.
    fn disc(&self, at: Point, grid_m: f64) -> (i64, [i64; 2]) {
        let [x, y] = [at.x(), at.y()].map(|metres| (metres / grid_m).round() * grid_m);
        let units = |metres: f64| (metres / UNIT_M) as i64;
        (units(self.room_at(Point::new(x, y))), [units(x), units(y)])
    }

    fn room_at(&self, at: Point) -> f64 {
        let nearest = self.edges.nearest_neighbor(at).unwrap();
        Euclidean.distance(&at, nearest) - self.margin_m
    }

    fn starts(&self, at: Point, spare_m: f64) -> Vec<Point> {
        if self.room_at(at) > spare_m {
            return vec![at];
        }
        let step_out = |turn: u32| {
            let heading = Point::from(f64::from(turn).sin_cos());
            // The first centimetre is left out, since the place may lie on an edge.
            let step = Line::new(at + heading * 0.01, at + heading * 10.0 * spare_m);
            let is_clear = |edge| Euclidean.distance(&step, edge) > self.margin_m + 2e-3;
            Some(step.end_point())
                .filter(|&end| self.edges.iter().all(is_clear) && !self.may_forbid(end))
        };
        (0..22).filter_map(step_out).collect()
    }

    fn may_forbid(&self, at: Point) -> bool {
        let ray = Line::new(at, Point::new(3e8, 7e8));
        let is_odd =
            |ring: &LineString| ring.lines().filter(|it| it.intersects(&ray)).count() % 2 == 1;
        // A ring that crosses itself forbids all that it shuts in, which its hull covers.
        let shuts_in = |ring: &LineString| ring.convex_hull().intersects(&at);
        self.outlines.iter().any(|(MultiLineString(rings), keeps_in)| match keeps_in {
            true => !is_odd(&rings[0]) || rings[1..].iter().any(shuts_in),
            false => shuts_in(&rings[0]) && !rings[1..].iter().any(is_odd),
        })
    }

    /// The outline in the plane: once, or on the earth once for each meaning of an edge.
    fn readings(&self, outline: &Outline) -> Vec<MultiLineString> {
        match outline {
            &Outline::Circle { centre, radius_m } => {
                let centre = Point::new(centre.x, centre.y);
                let corner = |step: u32| {
                    let bearing = f64::from(step % 360);
                    let at = match self.centre {
                        Some(_) => Geodesic.destination(centre, bearing, radius_m),
                        None => centre + Point::from(bearing.to_radians().sin_cos()) * radius_m,
                    };
                    self.project(at.x(), at.y())
                };
                vec![MultiLineString(vec![(0..=360).map(corner).collect()])]
            }
            Outline::Polygon { shell, holes } => {
                let rings = || [shell].into_iter().chain(holes);
                let reading = |&geodesic| rings().map(|ring| self.ring(ring, geodesic)).collect();
                [false, true][..1 + usize::from(self.centre.is_some())]
                    .iter()
                    .map(reading)
                    .collect()
            }
        }
    }

    fn ring(&self, ring: &[Coord], geodesic: bool) -> LineString {
        let mut points = Vec::new();
        for (a, b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let (a, b) = (Point::new(a.x, a.y), Point::new(b.x, b.y));
            points.push(self.project(a.x(), a.y()));
            // Such pieces follow either curve to about 2 cm.
            let piece_m = 1e3 / (1.0 + a.y().to_radians().tan().abs().min(20.0)).sqrt();
            let pieces = self.centre.map_or(1.0, |_| (Geodesic.distance(a, b) / piece_m).ceil());
            let short_way = Point::new((b.x() - a.x() + 540.0) % 360.0 - 180.0, b.y() - a.y());
            for share in (1..pieces as u32).map(|piece| f64::from(piece) / pieces) {
                let at = match geodesic {
                    true => Geodesic.point_at_ratio_between(a, b, share),
                    false => a + short_way * share,
                };
                points.push(self.project(at.x(), at.y()));
            }
        }
        points.push(points[0]);
        points.into()
    }

    fn project(&self, x: f64, y: f64) -> Point {
        let at = Point::new(x, y);
        let Some(centre) = self.centre else { return at };
        let bearing = Geodesic.bearing(centre, at).to_radians();
        Point::from(bearing.sin_cos()) * Geodesic.distance(centre, at)
    }
}
