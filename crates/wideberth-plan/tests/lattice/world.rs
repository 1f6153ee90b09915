//! Seeded small worlds of hills, layers and schedules, in metres east and north of one place.

use std::sync::Arc;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use wideberth_core::schedule::{Period, parse_time};
use wideberth_core::terrain::{HeightRange, Piece, Terrain, TerrainError, profile_from};
use wideberth_core::{
    Airspace, Coord, Gnomonic, Ground, Height, LatLon, Outline, Point, Restriction, Rules, Space,
    Zone,
};

/// The flight leads this far east, in metres.
pub const LENGTH_M: f64 = 2_400.0;
const PLAIN_M: f64 = 500.0;

/// Bell-shaped hills, each a top, a height and a width.
#[derive(Debug)]
pub struct Hills {
    projection: Gnomonic,
    hills: Vec<(Point, f64, f64)>,
}

/// A zone, which is a disc or a wall.
pub struct Slab {
    /// It holds all within the radius of this segment. A wall's ends are cut square.
    pub axis: [Point; 2],
    pub radius_m: f64,
    pub floor: Height,
    pub ceiling: Height,
    /// When it is active, in seconds after departure.
    pub active_s: Option<[f64; 2]>,
}

pub struct World {
    pub hills: Arc<Hills>,
    pub slabs: Vec<Slab>,
    pub rules: Rules,
}

impl Hills {
    pub fn at(&self, point: Point) -> f64 {
        let rise = |&(top, height_m, width_m): &(Point, f64, f64)| {
            height_m * (-(point - top).length_squared() / (width_m * width_m)).exp()
        };
        PLAIN_M + self.hills.iter().map(rise).sum::<f64>()
    }
}

impl Terrain for Hills {
    fn height(&self, at: LatLon) -> Result<f64, TerrainError> {
        Ok(self.at(self.projection.project(at.into())))
    }

    fn spacing_m(&self) -> f64 {
        10.0
    }

    fn profile(&self, from: LatLon, to: LatLon, aside_m: f64) -> Result<Vec<Piece>, TerrainError> {
        profile_from(from, to, aside_m, |a, b| {
            let [a, b] = [a, b].map(|end| self.projection.project(end.into()));
            // The hills are so smooth that the corners of a box about the piece all but bound it.
            let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0], [0.0, 0.0]];
            let points =
                corners.map(|[x, y]| Point::new(x, y) * aside_m).map(|by| [a + by, b + by]);
            let heights =
                points.as_flattened().iter().map(|&point| HeightRange::at(self.at(point)));
            let range = heights.fold(HeightRange::EMPTY, HeightRange::union);
            Ok(range)
        })
    }
}

impl Slab {
    /// How far `point` is from it over the ground, or 0 inside it.
    pub fn distance_m(&self, point: Point) -> f64 {
        let [a, b] = self.axis;
        if a == b {
            return (point.distance(a) - self.radius_m).max(0.0);
        }
        let (along, offset) = ((b - a).unit(), point - a.lerp(b, 0.5));
        let past_end_m = (offset.dot(along).abs() - a.distance(b) / 2.0).max(0.0);
        past_end_m.hypot((offset.cross(along).abs() - self.radius_m).max(0.0))
    }

    fn random(rng: &mut Rng) -> Self {
        let centre = Point::new(rng.random_range(400.0..2_000.0), rng.random_range(-350.0..350.0));
        let (half, radius_m) = match rng.random_bool(0.5) {
            true => (Point::default(), rng.random_range(60.0..330.0)),
            false => (
                Point::from_angle(rng.random_range(1.2..1.95)) * rng.random_range(200.0..700.0),
                rng.random_range(20.0..90.0),
            ),
        };
        let (height_m, amsl_m) =
            (rng.random_range(45.0..105.0), PLAIN_M + rng.random_range(60.0..240.0));
        let (floor, ceiling) = match rng.random_range(0..6) {
            0 => (Height::GROUND, Height::AboveGround(height_m)),
            1 => (Height::AboveGround(height_m), Height::Unlimited),
            2 => (Height::GROUND, Height::AboveSea(amsl_m)),
            3 => (Height::AboveSea(amsl_m), Height::Unlimited),
            4 => (Height::AboveGround(height_m - 10.0), Height::AboveGround(height_m + 10.0)),
            _ => (Height::GROUND, Height::Unlimited),
        };
        let turn_s = rng.random_range(0.0..350.0);
        let active_s = match rng.random_range(0..4) {
            0 => Some([-3_600.0, turn_s]),
            1 => Some([turn_s, 36_000.0]),
            _ => None,
        };
        Self { axis: [centre - half, centre + half], radius_m, floor, ceiling, active_s }
    }
}

impl World {
    pub fn random(seed: u64) -> Self {
        let rng = &mut Rng::seed_from_u64(seed);
        let mut hill = || {
            let top = Point::new(rng.random_range(300.0..2_100.0), rng.random_range(-500.0..500.0));
            (top, rng.random_range(30.0..170.0), rng.random_range(180.0..450.0))
        };
        let projection = Gnomonic::tangent_at(LatLon::new(47.0, 11.0));
        let hills = Arc::new(Hills { projection, hills: (0..4).map(|_| hill()).collect() });
        let rules = Rules {
            ground: Some(Ground::Terrain(hills.clone())),
            band_m: Some((30.0, 120.0)),
            depart: parse_time("2027-05-01T10:00Z").ok(),
            slack_s: 20.0,
            ..Rules::default()
        };
        Self { hills, slabs: (0..7).map(|_| Slab::random(rng)).collect(), rules }
    }

    pub fn position(&self, point: Point) -> Coord {
        self.hills.projection.unproject(point)
    }

    pub fn point(&self, at: Coord) -> Point {
        self.hills.projection.project(at)
    }

    pub fn airspace(&self) -> Airspace {
        let zone = |(number, slab): (usize, &Slab)| {
            let ([a, b], radius_m) = (slab.axis, slab.radius_m);
            let aside = (b - a).unit().left() * radius_m;
            let shell =
                [a - aside, b - aside, b + aside, a + aside].map(|corner| self.position(corner));
            let outline = match a == b {
                true => Outline::Circle { centre: self.position(a), radius_m },
                false => Outline::Polygon { shell: shell.into(), holes: Vec::new() },
            };
            let mut zone = Zone::new(number.to_string(), Restriction::Prohibited, outline);
            (zone.volumes[0].floor, zone.volumes[0].ceiling) = (slab.floor, slab.ceiling);
            let hour_before = self.rules.depart.unwrap() - Duration::from_secs(3_600);
            let time =
                |seconds: f64| Some(hour_before + Duration::from_secs_f64(seconds + 3_600.0));
            let period = |[from_s, to_s]: [f64; 2]| Period {
                start: time(from_s),
                end: time(to_s),
                windows: Vec::new(),
            };
            zone.schedule.periods.extend(slab.active_s.map(period));
            zone
        };
        Airspace::new(Space::Geographic, self.slabs.iter().enumerate().map(zone).collect()).unwrap()
    }

    /// Whether `slab` forbids the altitude `amsl_m` over `ground_m`, with the vertical margin.
    pub fn is_within(&self, slab: &Slab, amsl_m: f64, ground_m: f64) -> bool {
        let [floor_m, ceiling_m] = [slab.floor, slab.ceiling].map(|limit| match limit {
            Height::AboveGround(metres) => ground_m + metres,
            Height::AboveSea(metres) => metres,
            _ => f64::MAX,
        });
        floor_m - self.rules.vertical_margin_m < amsl_m
            && amsl_m < ceiling_m + self.rules.vertical_margin_m
    }
}
