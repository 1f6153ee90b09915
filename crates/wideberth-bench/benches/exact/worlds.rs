//! The worlds of the benchmark: real buildings, and made-up worlds of other kinds.

use std::path::{Path, PathBuf};

use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use wideberth_core::{Airspace, Coord, Outline, Point, Restriction, Space, Zone};
use wideberth_formats::zones::{self, ReadOptions, ZoneFile};
use wideberth_plan::Obstacles;

use crate::Result;

pub type Query = [Coord; 2];

pub struct World {
    pub name: String,
    pub file: PathBuf,
    pub margin_m: f64,
    pub queries: Vec<Query>,
}

pub fn real(data: &Path) -> Result<Vec<World>> {
    let world = |name: &str| {
        let file = data.join("worlds").join(name).with_extension("geojson");
        let table = std::fs::read_to_string(file.with_extension("csv"))?;
        let queries = table.lines().skip(1).map(|row| {
            let cells: Vec<f64> = row.split(',').flat_map(str::parse).collect();
            [Coord::new(cells[0], cells[1]), Coord::new(cells[2], cells[3])]
        });
        Ok(World { name: name.into(), file, margin_m: 0.0, queries: queries.collect() })
    };
    ["monaco_100", "helsinki_173", "nyc_130", "monaco_1000", "monaco_10000"]
        .into_iter()
        .map(world)
        .collect()
}

pub fn made_up(scratch: &Path) -> Result<Vec<World>> {
    let rng = &mut Rng::seed_from_u64(8);
    let walls = maze(rng, 40);
    let kinds = [
        ("maze", merged(&walls), 0.0),
        ("maze of overlapping walls", walls, 0.0),
        ("long walls", long_walls(rng), 0.0),
        ("300 circles", scattered(rng, 300, true), 0.0),
        ("1,000 blocks, margin 3", scattered(rng, 1_000, false), 3.0),
        ("half unreachable", split(scattered(rng, 1_000, false)), 0.0),
        ("1,000 overlapping circles", overlapping(rng, 1_000), 0.0),
    ];
    let mut worlds = Vec::new();
    for (index, (name, outlines, margin_m)) in kinds.into_iter().enumerate() {
        let zones =
            outlines.into_iter().map(|outline| Zone::new("zone", Restriction::Prohibited, outline));
        let content = ZoneFile { zones: zones.collect(), ..ZoneFile::default() };
        let file = scratch.join(format!("{index}.geojson"));
        std::fs::write(&file, zones::to_geojson(&content, Space::Planar))?;
        let read =
            zones::read(&file, &ReadOptions { space: Space::Planar, ..ReadOptions::default() })?;
        let airspace = Airspace::new(Space::Planar, read.zones)?;
        let obstacles = Obstacles::all(&airspace, margin_m + 0.5);
        let mut stops = std::iter::repeat_with(|| anywhere(rng).into())
            .filter(|&at| obstacles.is_clear(at, at));
        let queries =
            std::iter::from_fn(|| Some([stops.next()?, stops.next()?])).take(1_000).collect();
        worlds.push(World { name: name.into(), file, margin_m, queries });
    }
    Ok(worlds)
}

const SIZE_M: f64 = 2_000.0;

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
