//! `wideberth batch` beside the `polyanya` crate, on the same files.
//!
//! Build the command first. With arguments, only the worlds whose names hold one of them run.

mod exact {
    pub mod worlds;
}

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use exact::worlds::{self, Query, World};
use glam::Vec2;
use polyanya::{Mesh, Triangulation};
use wideberth_core::{Coord, Outline, Space};
use wideberth_formats::zones::{self, ReadOptions};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Past this many seconds, the peer's whole run is worked out from the queries that it has done.
const PATIENCE_S: f64 = 5.0;

/// The argument that makes this program exit at once.
const IDLE: &str = "--idle";

/// One whole run, loading included.
struct Timing {
    micros: Vec<f64>,
    lengths: Vec<Option<f64>>,
    seconds: f64,
}

impl Timing {
    fn quantile(&self, share: f64) -> f64 {
        let mut micros = self.micros.clone();
        micros.sort_by(f64::total_cmp);
        micros[((micros.len() - 1) as f64 * share).round() as usize]
    }
}

fn main() -> Result<()> {
    if std::env::args().any(|arg| arg == IDLE) {
        return Ok(());
    }
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_wanted =
        |world: &&World| wanted.is_empty() || wanted.iter().any(|it| world.name.contains(it));
    let scratch = tempfile::tempdir()?;
    let real = worlds::real(Path::new(&std::env::var("WIDEBERTH_DATA")?))?;
    println!(
        "| World | Median µs, ours / crate | 99th percentile | Ratios | Whole run in ms: 1 query | 1,000 | 100,000 | Longer than the crate's |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (name, worlds) in [("real", real), ("made-up", worlds::made_up(scratch.path())?)] {
        let mut ratios = Vec::new();
        for world in worlds.iter().filter(is_wanted) {
            ratios.push(compare(world, scratch.path())?);
        }
        let mean = |column: usize| {
            let product: f64 = ratios.iter().map(|ratio| ratio[column]).product();
            product.powf(1.0 / ratios.len() as f64)
        };
        println!("| Geometric mean, {name} | | | **{:.1}× / {:.1}×** | | | | |", mean(0), mean(1));
    }
    Ok(())
}

/// Prints one row, and returns how many times faster the median and the 99th percentile are.
fn compare(world: &World, scratch: &Path) -> Result<[f64; 2]> {
    let mut runs = Vec::new();
    for count in [1, 1_000, 100_000] {
        let queries: Vec<Query> = world.queries.iter().copied().cycle().take(count).collect();
        runs.push([
            best_of(|| ours(world, &queries, scratch))?,
            best_of(|| theirs(world, &queries))?,
        ]);
    }
    let [us, them] = &runs[1];
    let pair = |share: f64| format!("{:.1} / {:.1}", us.quantile(share), them.quantile(share));
    let ratios = [0.5, 0.99].map(|share| them.quantile(share) / us.quantile(share));
    let whole =
        |[us, them]: &[Timing; 2]| format!("{:.1} / {:.1}", us.seconds * 1e3, them.seconds * 1e3);
    // The crate works in f32, and its margins cut corners.
    let slack = if world.margin_m > 0.0 || world.name.contains("circles") { 1.02 } else { 1.0001 };
    let lengths = us.lengths.iter().zip(&them.lengths);
    let longer = lengths
        .filter(|(us, them)| them.is_some_and(|them| us.is_none_or(|us| us > them * slack)))
        .count();
    println!(
        "| {} | {} | {} | {:.1}× / {:.1}× | {} | {} | {} | {longer} |",
        world.name,
        pair(0.5),
        pair(0.99),
        ratios[0],
        ratios[1],
        whole(&runs[0]),
        whole(&runs[1]),
        whole(&runs[2]),
    );
    Ok(ratios)
}

/// The fastest of five runs, or of as many as fit in a second.
fn best_of(run: impl Fn() -> Result<Timing>) -> Result<Timing> {
    let (started, mut best) = (Instant::now(), run()?);
    for _ in (1..5).take_while(|_| started.elapsed().as_secs_f64() < 1.0) {
        let next = run()?;
        if next.seconds < best.seconds {
            best = next;
        }
    }
    Ok(best)
}

fn ours(world: &World, queries: &[Query], scratch: &Path) -> Result<Timing> {
    let rows =
        queries.iter().map(|[from, to]| format!("{},{},{},{}\n", from.x, from.y, to.x, to.y));
    let table = scratch.join("queries.csv");
    std::fs::write(&table, format!("from_x,from_y,to_x,to_y\n{}", rows.collect::<String>()))?;
    let mut command =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/release/wideberth"));
    command.arg("batch").arg(table).arg("--zones").arg(&world.file);
    command.args(["--planar", "--margin", &world.margin_m.to_string()]);
    let started = Instant::now();
    let output = command.output()?;
    let seconds = started.elapsed().as_secs_f64();
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr)?.into());
    }
    let text = String::from_utf8(output.stdout)?;
    let column =
        |index| text.lines().skip(1).map(move |row| row.split(',').nth(index)?.parse().ok());
    Ok(Timing { micros: column(3).flatten().collect(), lengths: column(2).collect(), seconds })
}

/// The crate runs in this process, after starting one that does nothing. It pays for no table.
fn theirs(world: &World, queries: &[Query]) -> Result<Timing> {
    let started = Instant::now();
    Command::new(std::env::current_exe()?).arg(IDLE).output()?;
    let mesh = mesh(world)?;
    let built_s = started.elapsed().as_secs_f64();
    let (mut micros, mut lengths) = (Vec::new(), Vec::new());
    for &[from, to] in
        queries.iter().take_while(|_| started.elapsed().as_secs_f64() < built_s + PATIENCE_S)
    {
        let asked = Instant::now();
        lengths.push(mesh.path(vector(from), vector(to)).map(|path| f64::from(path.length)));
        micros.push(asked.elapsed().as_secs_f64() * 1e6);
    }
    let mean_s = micros.iter().sum::<f64>() / micros.len() as f64 / 1e6;
    Ok(Timing { seconds: built_s + mean_s * queries.len() as f64, micros, lengths })
}

/// The mesh as the crate's authors advise: polygons merged, then baked.
fn mesh(world: &World) -> Result<Mesh> {
    let file =
        zones::read(&world.file, &ReadOptions { space: Space::Planar, ..ReadOptions::default() })?;
    let ring = |outline: &Outline| -> Vec<Vec2> {
        match *outline {
            Outline::Polygon { ref shell, .. } => shell.iter().copied().map(vector).collect(),
            // This is the coarsest polygon whose routes are within 0.1% of the shortest.
            Outline::Circle { centre, radius_m } => {
                Space::Planar.circle(centre, radius_m * 1.0012, 64).map(vector).collect()
            }
        }
    };
    let rings: Vec<_> =
        file.zones.iter().flat_map(|zone| &zone.volumes).map(|v| ring(&v.outline)).collect();
    let points =
        rings.iter().flatten().copied().chain(world.queries.iter().flatten().copied().map(vector));
    let (low, high) =
        points.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let (low, high) = (low - 20.0, high + 20.0);
    let mut triangulation =
        Triangulation::from_outer_edges(&[low, low.with_x(high.x), high, high.with_x(low.x)]);
    triangulation.add_obstacles(rings);
    if world.margin_m > 0.0 {
        triangulation.set_agent_radius(world.margin_m as f32);
    }
    let mut mesh = triangulation.as_navmesh();
    while mesh.merge_polygons() {}
    mesh.bake();
    Ok(mesh)
}

fn vector(at: Coord) -> Vec2 {
    Vec2::new(at.x as f32, at.y as f32)
}
