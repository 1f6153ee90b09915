//! The grid planners beside the exact one, on seeded flights among real zones.
//!
//! Arguments, if any, are methods, and the number of flights in each file.

use std::path::PathBuf;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{Airspace, Coord, Outline, Space};
use wideberth_draw::{TextTable, number, percent};
use wideberth_formats::zones::{self, ReadOptions};
use wideberth_learn::GridMethod::{self, DqnLocal, DqnRays, PrioritisedSweeping, RandomWalk};
use wideberth_learn::GridPlanner;
use wideberth_plan::{Exact, Obstacles, Planner};

const FILES: [&str; 5] =
    ["at_ed269.json", "ch_openair.txt", "se_ed318.json", "lu_flat.geojson", "nl_nofly.kmz"];
const FLIGHTS_PER_FILE: usize = 5;
const SPACE: Space = Space::Geographic;

fn length(route: &[Coord]) -> f64 {
    route.windows(2).map(|leg| SPACE.distance(leg[0], leg[1])).sum()
}

/// Flights of 1 to 60 km that begin near a zone and need a detour, each with its exact length.
fn flights(obstacles: &Obstacles, count: usize) -> Vec<(Coord, Coord, f64)> {
    let airspace = obstacles.airspace();
    let parts: Vec<_> = airspace.parts().collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let draw = |_| {
        let near = match &airspace.volume(parts[rng.random_range(0..parts.len())]).outline {
            Outline::Circle { centre, radius_m } => {
                SPACE.travel(*centre, rng.random_range(0.0..360.0), *radius_m)
            }
            Outline::Polygon { shell, .. } => shell[rng.random_range(0..shell.len())],
        };
        let mut hop = |from, least: f64, most: f64| {
            let bearing = rng.random_range(0.0..360.0);
            SPACE.travel(from, bearing, rng.random_range(least.ln()..most.ln()).exp())
        };
        let from = hop(near, 35.0, 3000.0);
        let to = hop(from, 1000.0, 60_000.0);
        let are_clear = obstacles.is_clear(from, from) && obstacles.is_clear(to, to);
        let exact = length(&are_clear.then(|| Exact.route(obstacles, from, to).ok())??);
        (exact > 1.02 * SPACE.distance(from, to)).then_some((from, to, exact))
    };
    (0..100_000).filter_map(draw).take(count).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let data = PathBuf::from(std::env::var("WIDEBERTH_DATA")?).join("zones");
    let read = |name: &&str| {
        Ok(Airspace::new(SPACE, zones::read(&data.join(name), &ReadOptions::default())?.zones)?)
    };
    let airspaces: Vec<Airspace> =
        FILES.iter().map(read).collect::<Result<_, Box<dyn std::error::Error>>>()?;
    let all: Vec<Obstacles> =
        airspaces.iter().map(|airspace| Obstacles::all(airspace, 30.0)).collect();
    let count = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(FLIGHTS_PER_FILE);
    let cases: Vec<_> = all
        .iter()
        .flat_map(|zones| flights(zones, count).into_iter().map(move |flight| (zones, flight)))
        .collect();

    let names = std::env::args().skip(1).filter(|word| word.starts_with(char::is_alphabetic));
    let mut methods: Vec<GridMethod> = names.map(|name| name.parse()).collect::<Result<_, _>>()?;
    if methods.is_empty() {
        methods = vec![RandomWalk, PrioritisedSweeping, DqnLocal, DqnRays];
    }
    let mut table = TextTable::new([
        "method",
        "routes",
        "raw: within 5%",
        "median excess",
        "worst",
        "taut: within 5%",
        "median excess",
        "worst",
        "median s",
        "worst s",
    ]);
    for method in methods {
        let planner = GridPlanner::new(method, 0, None)?;
        let (mut raw, mut taut, mut seconds) = (Vec::new(), Vec::new(), Vec::new());
        for &(obstacles, (from, to, exact)) in &cases {
            let began = Instant::now();
            let route = planner.learned_route(obstacles, from, to);
            seconds.push(began.elapsed().as_secs_f64());
            if let Ok(route) = route {
                assert!(route.taut.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])));
                raw.push(length(&route.raw) / exact - 1.0);
                taut.push(length(&route.taut) / exact - 1.0);
            }
        }
        let mut row =
            vec![planner.method().to_string(), format!("{} of {}", taut.len(), cases.len())];
        for excesses in [raw, taut] {
            row.push(excesses.iter().filter(|&&excess| excess <= 0.05).count().to_string());
            row.extend(median_and_worst(excesses).map(percent));
        }
        row.extend(median_and_worst(seconds).map(|seconds| number(seconds, 2)));
        table.row(row);
    }
    println!("{}", table.markdown());
    Ok(())
}

fn median_and_worst(mut values: Vec<f64>) -> [f64; 2] {
    values.sort_by(f64::total_cmp);
    [values[values.len() / 2], values[values.len() - 1]]
}
