//! `wideberth batch`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use wideberth::batch::{self, Query};
use wideberth_formats::file;

use super::inputs::Inputs;
use super::settings::FlightArgs;
use super::{Outcome, options, terminal};

/// Plan many flights, and print each one's length as CSV
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth batch flights.csv --zones zones.json > lengths.csv")]
pub struct Args {
    /// A CSV file with the columns from_lat,from_lon,to_lat,to_lon or from_x,from_y,to_x,to_y
    queries: PathBuf,
    /// Positions and zones are in metres on a plane
    #[arg(long)]
    planar: bool,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    flight: FlightArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    if let Some(threads) = args.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    let (space, name) = (options::space(args.planar), args.queries.display());
    let rows = batch::read_queries(&file::text(&file::read(&args.queries)?), space).with_context(
        || {
            format!(
                "cannot read {name}{}",
                if args.planar { " as planar queries" } else { " without --planar" }
            )
        },
    )?;
    let surroundings = args.inputs.load(space, args.flight.options())?;
    let problem = surroundings.problem()?;
    let queries: Vec<Query> = rows.iter().flatten().copied().collect();
    terminal::warn(
        problem.warnings(&queries.first().map_or(Vec::new(), |&(from, to)| vec![from, to])),
    );
    let mut answers = problem.batch(&queries)?.into_iter();

    let mut out = BufWriter::new(std::io::stdout().lock());
    writeln!(out, "row,status,length_m,micros")?;
    for (row, query) in rows.iter().enumerate() {
        let Some(answer) = query.as_ref().ok().and_then(|_| answers.next()) else {
            terminal::warn(query.as_ref().err().map(|error| format!("{name}: {error}")));
            writeln!(out, "{row},bad_input,,0")?;
            continue;
        };
        let (status, nanos) = (answer.status(), answer.search.as_nanos() as u64);
        write!(out, "{row},{status},")?;
        if let Ok(length_m) = answer.length_m {
            write!(out, "{length_m}")?;
        }
        writeln!(out, ",{}.{:03}", nanos / 1000, nanos % 1000)?;
    }
    out.flush()?;
    Ok(Outcome::Done)
}
