//! Whether two places are connected, by the `geo` crate and none of the product's geometry.
//!
//! Every edge is buffered, and the buffers divide the plane into faces. A path within one face
//! crosses no edge and keeps the buffer's width, so two clear places in one face are connected.

use geo::coordinate_position::{CoordPos, coord_pos_relative_to_ring};
use geo::{
    Bearing, Buffer, Destination, Distance, Euclidean, Geodesic, InterpolatePoint, Intersects,
    Line, LineString, MultiLineString, MultiPolygon, Point,
};
use wideberth_core::{Coord, Outline, Restriction, Space, Zone};

/// The longest piece of a geographic edge that is taken as straight.
const PIECE_M: f64 = 100.0;

pub struct Oracle {
    /// The centre of an azimuthal equidistant projection; none in the plane.
    centre: Option<Point>,
    /// Each outline's shell and then its holes, and whether flights must stay inside it.
    outlines: Vec<(MultiLineString, bool)>,
    margin_m: f64,
    buffers: MultiPolygon,
}

impl Oracle {
    /// The oracle for paths with `spare_m` more than the margin. Maps are centred on `centre`.
    pub fn new(zones: &[Zone], space: Space, centre: Coord, margin_m: f64, spare_m: f64) -> Self {
        let centre = (space == Space::Geographic).then_some(Point::new(centre.x, centre.y));
        let buffers = MultiPolygon::empty();
        let mut oracle = Self { centre, outlines: Vec::new(), margin_m, buffers };
        for zone in zones.iter().filter(|zone| zone.restriction != Restriction::NoRestriction) {
            for volume in &zone.volumes {
                let keeps_in = zone.restriction == Restriction::Inclusion;
                let readings = oracle.readings(&volume.outline);
                oracle.outlines.extend(readings.into_iter().map(|rings| (rings, keeps_in)));
            }
        }
        // `geo` draws the arcs of a buffer up to 0.5% inside them.
        oracle.buffers = oracle.edges().buffer(margin_m * 1.01 + spare_m);
        oracle
    }

    /// Whether both places have the room to spare, and so has a path between them.
    pub fn has_room(&self, from: Coord, to: Coord) -> bool {
        let [from, to] = [from, to].map(|at| self.face(self.project(at.x, at.y)));
        from.is_some() && from == to
    }

    /// Whether there is such a path, but for a short step out from a place that lacks the room.
    pub fn connects(&self, from: Coord, to: Coord) -> bool {
        let [from, to] = [from, to].map(|at| self.faces_near(self.project(at.x, at.y)));
        from.iter().any(|face| to.contains(face))
    }

    /// The rings of the buffers that enclose `at`, unless it is in a buffer.
    fn face(&self, at: Point) -> Option<Vec<bool>> {
        let rings = self.buffers.iter().flat_map(|it| it.interiors().iter().chain([it.exterior()]));
        (!self.buffers.intersects(&at)).then(|| rings.map(|ring| encloses(ring, at)).collect())
    }

    fn faces_near(&self, at: Point) -> Vec<Vec<bool>> {
        if let Some(face) = self.face(at) {
            return vec![face];
        }
        let edges = self.edges();
        let step = |turn: u32| {
            let heading = Point::from(f64::from(turn).sin_cos());
            // The first centimetre is left out, since the place may lie on an edge.
            let step = Line::new(at + heading * 0.01, at + heading * 10.0);
            let is_clear = |ring| Euclidean.distance(&step, ring) > self.margin_m + 2e-3;
            let face = self.face(step.end_point())?;
            (edges.iter().all(is_clear) && !self.forbids(step.end_point())).then_some(face)
        };
        (0..22).filter_map(step).collect()
    }

    fn forbids(&self, at: Point) -> bool {
        let ray = Line::new(at, Point::new(3e8, 7e8));
        let is_odd =
            |ring: &LineString| ring.lines().filter(|it| it.intersects(&ray)).count() % 2 == 1;
        // A ring that crosses itself forbids all that it shuts in.
        let shuts_in =
            |ring: &LineString| ring.buffer(0.01).iter().any(|it| encloses(it.exterior(), at));
        self.outlines.iter().any(|(MultiLineString(rings), keeps_in)| match keeps_in {
            true => !is_odd(&rings[0]) || rings[1..].iter().any(shuts_in),
            false => shuts_in(&rings[0]) && !rings[1..].iter().any(is_odd),
        })
    }

    fn edges(&self) -> MultiLineString {
        self.outlines.iter().flat_map(|(rings, _)| rings.iter().cloned()).collect()
    }

    /// The outline in the plane: once, or on the earth once for each meaning of an edge.
    fn readings(&self, outline: &Outline) -> Vec<MultiLineString> {
        match outline {
            &Outline::Circle { centre, radius_m } => {
                let (centre, radius_m) = (Point::new(centre.x, centre.y), radius_m.max(1e-3));
                let corner = |step: u32| {
                    let bearing = f64::from(step % 720) / 2.0;
                    let at = match self.centre {
                        Some(_) => Geodesic.destination(centre, bearing, radius_m),
                        None => centre + Point::from(bearing.to_radians().sin_cos()) * radius_m,
                    };
                    self.project(at.x(), at.y())
                };
                vec![MultiLineString(vec![(0..=720).map(corner).collect()])]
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
            let pieces = self.centre.map_or(1.0, |_| (Geodesic.distance(a, b) / PIECE_M).ceil());
            let short_way = Point::new((b.x() - a.x() + 540.0) % 360.0 - 180.0, b.y() - a.y());
            for share in (1..pieces as u32).map(|piece| f64::from(piece) / pieces) {
                let at = match geodesic {
                    true => Geodesic.point_at_ratio_between(a, b, share),
                    false => a + short_way * share,
                };
                points.push(self.project(at.x(), at.y()));
            }
        }
        // A ring of one point needs some length, to have a buffer.
        points.extend([points[0] + Point::new(1e-3, 0.0), points[0]]);
        points.into()
    }

    fn project(&self, x: f64, y: f64) -> Point {
        let at = Point::new(x, y);
        let Some(centre) = self.centre else { return at };
        let bearing = Geodesic.bearing(centre, at).to_radians();
        Point::from(bearing.sin_cos()) * Geodesic.distance(centre, at)
    }
}

fn encloses(ring: &LineString, at: Point) -> bool {
    coord_pos_relative_to_ring(at.0, ring) == CoordPos::Inside
}
