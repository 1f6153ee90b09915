//! The worlds of the benchmark: real buildings, outlines of real terrain, and made-up worlds.

use std::path::{Path, PathBuf};

use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use wideberth_core::terrain::Terrain;
use wideberth_core::{Airspace, Coord, LatLon, Outline, Point, Restriction, Space, Zone};
use wideberth_formats::terrain::Tiles;
use wideberth_formats::zones::{self, ReadOptions, ZoneFile};
use wideberth_plan::Obstacles;

use crate::Result;

const SIZE_M: f64 = 2_000.0;

/// How far a new stop among real buildings lies from a published one, along each axis.
const SCATTER_M: f64 = 30.0;

const REAL: [&str; 5] = ["monaco_100", "helsinki_173", "nyc_130", "monaco_1000", "monaco_10000"];

pub type Query = [Coord; 2];

pub struct World {
    pub name: &'static str,
    pub file: PathBuf,
    pub margin_m: f64,
    /// The stops that come with real buildings.
    published: Vec<Point>,
}

impl World {
    /// `count` different queries between clear stops.
    pub fn queries(&self, count: usize, seed: u64) -> Result<Vec<Query>> {
        let rng = &mut Rng::seed_from_u64(!seed);
        let airspace = Airspace::new(Space::Planar, read(&self.file)?)?;
        let obstacles = Obstacles::all(&airspace, self.margin_m + 0.5);
        let stop = || match self.published.choose(rng) {
            Some(&near) => {
                let [x, y] = [(); 2].map(|()| rng.random_range(-SCATTER_M..SCATTER_M));
                near + Point::new(x, y)
            }
            None => anywhere(rng),
        };
        let mut stops =
            std::iter::repeat_with(stop).map(Coord::from).filter(|&at| obstacles.is_clear(at, at));
        Ok(std::iter::from_fn(|| Some([stops.next()?, stops.next()?])).take(count).collect())
    }
}

pub fn read(file: &Path) -> Result<Vec<Zone>> {
    Ok(zones::read(file, &ReadOptions { space: Space::Planar, ..ReadOptions::default() })?.zones)
}

pub fn read_queries(table: &Path) -> Result<Vec<Query>> {
    let query = |row: &str| {
        let cells: Vec<f64> = row.split(',').flat_map(str::parse).collect();
        [Coord::new(cells[0], cells[1]), Coord::new(cells[2], cells[3])]
    };
    Ok(std::fs::read_to_string(table)?.lines().skip(1).map(query).collect())
}

/// Every world. Those that `seed` shapes are written to `scratch`.
pub fn all(data: &Path, scratch: &Path, seed: u64) -> Result<Vec<World>> {
    let mut worlds = Vec::new();
    for name in REAL {
        let file = data.join("worlds").join(name).with_extension("geojson");
        let stops = read_queries(&file.with_extension("csv"))?.into_iter().flatten();
        let published = stops.map(Coord::point).collect();
        worlds.push(World { name, file, margin_m: 0.0, published });
    }
    let rng = &mut Rng::seed_from_u64(seed);
    let tile = |name: &str| Tiles::open(&[data.join("terrain").join(name)]);
    let (island, highlands) = (tile("N48W125.hgt.zip")?, tile("S36E149.hgt.zip")?);
    let walls = maze(rng, 40);
    let kinds = [
        ("coastline", high_ground(rng, &island, LatLon::new(48.005, -124.6), true)?, 0.0),
        ("game map", high_ground(rng, &highlands, LatLon::new(-35.98, 149.6), false)?, 0.0),
        ("maze", merged(&walls), 0.0),
        ("maze of overlapping walls", walls, 0.0),
        ("long walls", long_walls(rng), 0.0),
        ("300 circles", scattered(rng, 300, true), 0.0),
        ("1,000 overlapping circles", overlapping(rng, 1_000), 0.0),
        ("1,000 blocks, margin 3", scattered(rng, 1_000, false), 3.0),
        ("half unreachable", split(scattered(rng, 1_000, false)), 0.0),
    ];
    for (name, outlines, margin_m) in kinds {
        let zones =
            outlines.into_iter().map(|outline| Zone::new("zone", Restriction::Prohibited, outline));
        let content = ZoneFile { zones: zones.collect(), ..ZoneFile::default() };
        let file = scratch.join(name.replace([' ', ','], "_")).with_extension("geojson");
        std::fs::write(&file, zones::to_geojson(&content, Space::Planar))?;
        worlds.push(World { name, file, margin_m, published: Vec::new() });
    }
    Ok(worlds)
}

/// The outlines of the higher half of a square of terrain, somewhere north-east of `corner`. They
/// are `smooth` contours, or else the steps of a grid.
fn high_ground(
    rng: &mut Rng,
    terrain: &Tiles,
    corner: LatLon,
    smooth: bool,
) -> Result<Vec<Outline>> {
    const SIDE: usize = 400;
    const CELL_DEG: f64 = 1.0 / 1_200.0;
    let [south, west] = [corner.lat, corner.lon].map(|it| it + rng.random_range(0.0..0.06));
    let place = |cell: usize| {
        LatLon::new(south + (cell / SIDE) as f64 * CELL_DEG, west + (cell % SIDE) as f64 * CELL_DEG)
    };
    let heights = terrain.heights(&Vec::from_iter((0..SIDE * SIDE).map(place)));
    let mut sorted = heights.clone();
    sorted.sort_by(f64::total_cmp);
    let (level_m, cell_m) = (sorted[sorted.len() / 2] + 0.37, SIZE_M / SIDE as f64);
    let mut outlines = Vec::new();
    if smooth {
        let contours = contour::ContourBuilder::new(SIDE, SIDE, true).x_step(cell_m).y_step(cell_m);
        for polygon in contours.contours(&heights, &[level_m])?[0].geometry() {
            let shell = polygon.exterior().coords().map(|at| Coord::new(at.x, at.y)).collect();
            outlines.push(Outline::Polygon { shell, holes: Vec::new() });
        }
    } else {
        for cell in (0..SIDE * SIDE).filter(|&cell| heights[cell] > level_m) {
            let (x, y) = ((cell % SIDE) as f64, (cell / SIDE) as f64);
            let corners = [(x, y), (x + 1.0, y), (x + 1.0, y + 1.0), (x, y + 1.0)];
            let shell = corners.map(|(x, y)| Coord::new(x * cell_m, y * cell_m)).to_vec();
            outlines.push(Outline::Polygon { shell, holes: Vec::new() });
        }
    }
    // The second union swallows the islands in the lakes that the first filled.
    Ok(merged(&merged(&outlines)))
}

fn anywhere(rng: &mut Rng) -> Point {
    Point::new(rng.random_range(0.0..SIZE_M), rng.random_range(0.0..SIZE_M))
}

/// A rectangle about the line from `a` to `b`.
fn wall(a: Point, b: Point, half_width: f64) -> Outline {
    let along = (b - a).unit() * half_width;
    let side = along.left();
    let shell = [a - along - side, b + along - side, b + along + side, a - along + side];
    Outline::Polygon { shell: shell.map(Coord::from).to_vec(), holes: Vec::new() }
}

/// The walls form a random tree on a lattice, and overlap where they meet.
fn maze(rng: &mut Rng, side: usize) -> Vec<Outline> {
    let at = |post: usize| {
        Point::new((post % side) as f64, (post / side) as f64) * (SIZE_M / (side - 1) as f64)
    };
    let mut pairs: Vec<_> =
        (0..side * side).flat_map(|post| [(post, post + 1), (post, post + side)]).collect();
    pairs.retain(|&(a, b)| b < side * side && (b != a + 1 || b % side != 0));
    pairs.shuffle(rng);
    let mut group: Vec<usize> = (0..side * side).collect();
    pairs.retain(|&(a, b)| {
        let (kept, gone) = (group[a], group[b]);
        group.iter_mut().filter(|member| **member == gone).for_each(|member| *member = kept);
        kept != gone
    });
    pairs.into_iter().map(|(a, b)| wall(at(a), at(b), 2.0)).collect()
}

/// The outer outlines of the union of `polygons`.
fn merged(polygons: &[Outline]) -> Vec<Outline> {
    let ring = |outline: &Outline| match outline {
        Outline::Polygon { shell, .. } => shell.iter().map(|at| [at.x, at.y]).collect(),
        Outline::Circle { .. } => Vec::new(),
    };
    let rings: Vec<Vec<[f64; 2]>> = polygons.iter().map(ring).collect();
    let shells = rings
        .simplify_shape(FillRule::NonZero)
        .into_iter()
        .map(|shape| shape[0].iter().map(|&[x, y]| Coord::new(x, y)).collect());
    shells.map(|shell| Outline::Polygon { shell, holes: Vec::new() }).collect()
}

/// Rows of long walls with a few doors, and crates between them.
fn long_walls(rng: &mut Rng) -> Vec<Outline> {
    let mut outlines = Vec::new();
    for row in 1..20 {
        let (y, mut x) = (f64::from(row) * SIZE_M / 20.0, 0.0);
        while x < SIZE_M {
            let end = x + rng.random_range(300.0..1_200.0);
            outlines.push(wall(Point::new(x, y), Point::new(end, y), 3.0));
            x = end + 25.0;
        }
        for column in 0..30 {
            let at =
                Point::new(f64::from(column) * SIZE_M / 30.0, y + rng.random_range(25.0..75.0));
            outlines.push(wall(at, at + Point::from_angle(rng.random_range(0.0..6.3)) * 10.0, 4.0));
        }
    }
    outlines
}

/// Circles or blocks that do not touch.
fn scattered(rng: &mut Rng, count: usize, round: bool) -> Vec<Outline> {
    let largest_m = SIZE_M / (count as f64).sqrt() / 2.2;
    let mut discs: Vec<(Point, f64)> = Vec::new();
    while discs.len() < count {
        let (centre, radius_m) = (anywhere(rng), rng.random_range(0.4..1.0) * largest_m);
        if discs.iter().all(|disc| disc.0.distance(centre) > disc.1 + radius_m + 1.0) {
            discs.push((centre, radius_m));
        }
    }
    let outline = |(centre, radius_m): (Point, f64)| {
        let half = Point::from_angle(rng.random_range(0.0..6.3)) * radius_m * 0.4;
        match round {
            true => Outline::Circle { centre: centre.into(), radius_m },
            false => wall(centre - half, centre + half, radius_m * 0.45),
        }
    };
    discs.into_iter().map(outline).collect()
}

/// Circles that cover about half of the ground.
fn overlapping(rng: &mut Rng, count: usize) -> Vec<Outline> {
    let spacing_m = SIZE_M / (count as f64).sqrt();
    let circle = |_| Outline::Circle {
        centre: anywhere(rng).into(),
        radius_m: rng.random_range(0.2..0.7) * spacing_m,
    };
    (0..count).map(circle).collect()
}

/// Adds four walls round the left half.
fn split(mut outlines: Vec<Outline>) -> Vec<Outline> {
    let corners = [
        (-40.0, -40.0),
        (SIZE_M / 2.0, -40.0),
        (SIZE_M / 2.0, SIZE_M + 40.0),
        (-40.0, SIZE_M + 40.0),
    ];
    let corner = |index: usize| Point::new(corners[index % 4].0, corners[index % 4].1);
    outlines.extend((0..4).map(|side| wall(corner(side), corner(side + 1), 2.0)));
    outlines
}
