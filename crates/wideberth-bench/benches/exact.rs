//! `wideberth batch` beside the `polyanya` crate: each a process of its own, on the same files.
//!
//! Build the command first. With arguments, only the rows whose names hold one of them run. `SEED=N`
//! gives other queries, and other worlds but for the real buildings.

mod exact {
    pub mod peer;
    pub mod run;
    pub mod worlds;
}

use std::error::Error;
use std::path::Path;

use exact::run::{Program, Run};
use exact::worlds::{self, World};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The argument that makes this program the peer.
const PEER: &str = "--peer";

const BATCH: usize = 1_000;
const LARGE_BATCH: usize = 100_000;
const LARGE_ROW: &str = "100,000 queries in monaco_10000";

/// How many single queries a cold figure is the mean of.
const COLD_QUERIES: usize = 8;

/// By what share a route may be longer than the crate's. The crate works in `f32`, and its margins cut
/// corners. Round arcs, wideberth promises 0.1%.
const ALLOWANCES: [(&str, f64); 3] =
    [("Among polygons", 1e-4), ("Among circles", 1e-3), ("With a margin", 2e-2)];

/// One figure of wideberth and of the crate.
type Pair = [f64; 2];

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if let [flag, table, zones, margin] = &args[..]
        && flag == PEER
    {
        return exact::peer::batch(table.as_ref(), zones.as_ref(), margin.parse()?);
    }
    let is_wanted = |name: &str| args.is_empty() || args.iter().any(|it| name.contains(it));
    let seed = std::env::var("SEED").map_or(Ok(11), |seed| seed.parse())?;
    let data = std::env::var("WIDEBERTH_DATA")?;
    let worlds = worlds::all(data.as_ref(), Path::new(env!("CARGO_TARGET_TMPDIR")), seed)?;
    println!("| World | Whole run, ms | | Median query, µs | | One query from cold, ms | |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let (mut rows, mut compared) = (Vec::new(), Excesses::default());
    for world in worlds.iter().filter(|world| is_wanted(world.name)) {
        let queries = world.queries(BATCH, seed)?;
        let runs = Run::pair(world, &queries, 7)?;
        compared.add(world, &runs);
        let mut cold = [0.0; 2];
        for query in queries.chunks(1).take(COLD_QUERIES) {
            for (mean, run) in cold.iter_mut().zip(Run::pair(world, query, 3)?) {
                *mean += run.millis / COLD_QUERIES as f64;
            }
        }
        let runs = runs.each_ref();
        let row = [runs.map(|run| run.millis), runs.map(Run::median_micros), cold];
        println!("| {} | {} |", world.name, row.map(cells).join(" | "));
        rows.push(row);
    }
    let mean = |column: usize| {
        let product: f64 = rows.iter().map(|row| row[column][1] / row[column][0]).product();
        format!("| **{:.1}×**", product.powf(1.0 / rows.len() as f64))
    };
    println!("| Geometric mean | {} |", [0, 1, 2].map(mean).join(" | "));
    if let Some(world) = worlds.iter().find(|it| LARGE_ROW.ends_with(it.name))
        && is_wanted(LARGE_ROW)
    {
        let [whole, median] = large_batch(world, seed, &mut compared)?.map(cells);
        println!("| {LARGE_ROW} | {whole} | {median} | | |");
    }
    println!("\n| Routes | Allowance | Compared | Longer, or not found | Greatest excess |");
    println!("|---|--:|--:|--:|--:|");
    for ((kind, allowance), excesses) in ALLOWANCES.into_iter().zip(compared.0) {
        let longer = excesses.iter().filter(|&&excess| excess > allowance).count();
        let greatest = 100.0 * excesses.iter().copied().fold(0.0, f64::max);
        println!(
            "| {kind} | {}% | {} | {longer} | {greatest:.4}% |",
            100.0 * allowance,
            excesses.len()
        );
    }
    Ok(())
}

fn cells([ours, theirs]: Pair) -> String {
    let figure = |value: f64| format!("{value:.*}", usize::from(value < 100.0));
    format!("{} / {} | {:.1}×", figure(ours), figure(theirs), theirs / ours)
}

/// The whole run and the median query. The crate would take minutes, so its whole run is
/// extrapolated from two shorter ones.
fn large_batch(world: &World, seed: u64, compared: &mut Excesses) -> Result<[Pair; 2]> {
    const SAMPLE: usize = 4_000;
    let queries = world.queries(LARGE_BATCH, seed)?;
    let ours = Run::of(Program::Wideberth, world, &queries)?;
    let prepared = Run::of(Program::Polyanya, world, &queries[..1])?;
    let sample = Run::of(Program::Polyanya, world, &queries[..SAMPLE])?;
    let searching = (sample.millis - prepared.millis) * (LARGE_BATCH / SAMPLE) as f64;
    let pairs =
        [[ours.millis, prepared.millis + searching], [&ours, &sample].map(Run::median_micros)];
    compared.add(world, &[ours, sample]);
    Ok(pairs)
}

/// By what share each route is longer than the crate's, under each of the [`ALLOWANCES`].
#[derive(Default)]
struct Excesses([Vec<f64>; 3]);

impl Excesses {
    fn add(&mut self, world: &World, [ours, theirs]: &[Run; 2]) {
        let kind =
            if world.margin_m > 0.0 { 2 } else { usize::from(world.name.contains("circles")) };
        let excess = |(ours, theirs): (&Option<f64>, &Option<f64>)| {
            theirs.map(|theirs| ours.unwrap_or(f64::INFINITY) / theirs - 1.0)
        };
        self.0[kind].extend(ours.lengths.iter().zip(&theirs.lengths).filter_map(excess));
    }
}
