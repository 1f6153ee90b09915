//! The grid planners beside the exact one, on seeded flights among real zones.
//!
//! Arguments, if any, are methods, and the number of flights in each file.

use std::path::PathBuf;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{Airspace, Coord, Outline, Space};
use wideberth_draw::TextTable;
use wideberth_formats::zones::{self, ReadOptions};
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

    let mut methods: Vec<String> =
        std::env::args().skip(1).filter(|word| word.starts_with(char::is_alphabetic)).collect();
    if methods.is_empty() {
        methods.extend(wideberth_learn::PLANNERS.iter().map(|name| name.to_string()));
    }
    let header =
        ["method", "routes", "within 5%", "median excess", "worst excess", "median s", "worst s"];
    let mut table = TextTable::new(header);
    for method in methods {
        let planner = wideberth_learn::planner(&method, 0, None)?;
        let (mut excesses, mut seconds) = (Vec::new(), Vec::new());
        for &(obstacles, (from, to, exact)) in &cases {
            let began = Instant::now();
            let route = planner.route(obstacles, from, to);
            seconds.push(began.elapsed().as_secs_f64());
            if let Ok(route) = route {
                assert!(route.windows(2).all(|leg| obstacles.is_clear(leg[0], leg[1])));
                excesses.push(100.0 * (length(&route) / exact - 1.0));
            }
        }
        let [excess, time] = [&mut excesses, &mut seconds].map(|values| {
            values.sort_by(f64::total_cmp);
            [values[values.len() / 2], values[values.len() - 1]]
        });
        table.row([
            method,
            format!("{} of {}", excesses.len(), cases.len()),
            excesses.iter().filter(|&&excess| excess <= 5.0).count().to_string(),
            format!("{:.2}%", excess[0]),
            format!("{:.2}%", excess[1]),
            format!("{:.2}", time[0]),
            format!("{:.2}", time[1]),
        ]);
    }
    println!("{}", table.markdown());
    Ok(())
}
