//! What the returns after a lost link add to the time of a plan, over seeded flights among real zones.

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth::{
    Airspace, Coord, LatLon, MissionFormat, Output, Problem, Settings, Space, Terrain, Tiles, zones,
};

const FLIGHTS: usize = 40;

struct Land {
    name: &'static str,
    zones: &'static str,
    terrain: Option<&'static str>,
    margin: f64,
    /// South, west, north, east.
    bounds: [f64; 4],
}

const LANDS: [Land; 3] = [
    Land {
        name: "Austria, level",
        zones: "zones/at_ed269.json",
        terrain: None,
        margin: 30.0,
        bounds: [47.6, 15.4, 48.3, 16.5],
    },
    Land {
        name: "Monaco's buildings, level",
        zones: "buildings/monaco_region.geojson",
        terrain: None,
        margin: 2.0,
        bounds: [43.73, 7.40, 43.77, 7.45],
    },
    Land {
        name: "Canada's zones, over mountains",
        zones: "zones/ca_openair.txt",
        terrain: Some("terrain/N48W125.hgt.zip"),
        margin: 30.0,
        bounds: [48.02, -124.6, 48.3, -124.02],
    },
];

/// The milliseconds from the files to a checked mission, and of those the returns'. None without a route.
fn run(land: &Land, stops: [Coord; 2]) -> Result<Option<[f64; 2]>, Box<dyn Error>> {
    let (data, began) = (PathBuf::from(std::env::var("WIDEBERTH_DATA")?), Instant::now());
    let file = zones::read(&data.join(land.zones), &zones::ReadOptions::default())?;
    let airspace = Airspace::new(Space::Geographic, file.zones)?;
    let tiles = land.terrain.map(|name| Tiles::open(&[data.join(name)])).transpose()?;
    let ground = tiles.is_none().then_some(300.0);
    let settings = Settings { margin: land.margin, ground, ..Settings::default() };
    let problem =
        Problem::new(&airspace, &settings, tiles.map(|it| Arc::new(it) as Arc<dyn Terrain>))?;
    let Ok(plan) = problem.plan(&stops) else { return Ok(None) };
    problem.render(&plan, Output::Mission(MissionFormat::Plan))?;
    let whole = began.elapsed();
    black_box(problem.checker().returns(plan.flight.plan(), plan.flight.envelope()));
    Ok(Some([whole, began.elapsed() - whole].map(|time| time.as_secs_f64() * 1e3)))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        "| Means over {FLIGHTS} flights | From files to a mission, ms | Returns, ms | They add |"
    );
    println!("|---|---|---|---|");
    for land in &LANDS {
        let (mut rng, mut times_ms) = (Xoshiro256PlusPlus::seed_from_u64(2027), Vec::new());
        let [south, west, north, east] = land.bounds;
        while times_ms.len() < FLIGHTS {
            let place =
                |_| LatLon::new(rng.random_range(south..north), rng.random_range(west..east));
            times_ms.extend(run(land, [0, 1].map(place).map(Coord::from))?);
        }
        let mean = |index: usize| times_ms.iter().map(|it| it[index]).sum::<f64>() / FLIGHTS as f64;
        let (whole_ms, returns_ms) = (mean(0), mean(1));
        let added = 100.0 * returns_ms / (whole_ms - returns_ms);
        println!("| {} | {whole_ms:.1} | {returns_ms:.2} | {added:.1}% |", land.name);
    }
    Ok(())
}
