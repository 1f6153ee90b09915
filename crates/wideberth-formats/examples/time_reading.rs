//! Reads the zone file that it is given a few times, and prints the best time in milliseconds.

use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use wideberth_formats::zones::{self, ReadOptions};

const RUNS: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("name a zone file")?);
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        drop(zones::read(&path, &ReadOptions::default())?);
        best = best.min(start.elapsed());
    }
    println!("{}", best.as_secs_f64() * 1e3);
    Ok(())
}
