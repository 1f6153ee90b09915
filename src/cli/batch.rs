//! `wideberth batch`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use wideberth::day::{Day, DaySettings, Orders};
use wideberth::{Output, Problem, Space};
use wideberth_formats::{file, table};

use super::inputs::Inputs;
use super::settings::FlightArgs;
use super::{Outcome, options, terminal};

const DAY: &str = "A day's flights";

/// Plan many flights, print each one's length as CSV, and keep them apart
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wideberth batch flights.csv --zones zones.json > lengths.csv\n  \
    wideberth batch day.csv --zones zones.json --terrain auto --separation 50 --delay 900 --missions today"
)]
pub struct Args {
    /// A CSV file with the columns from_lat,from_lon,to_lat,to_lon or from_x,from_y,to_x,to_y, and any
    /// of id, depart, height and vehicle
    queries: PathBuf,
    /// Positions and zones are in metres on a plane
    #[arg(long)]
    planar: bool,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=1024))]
    threads: Option<u16>,
    /// Print each flight's whole result as JSON
    #[arg(long)]
    json: bool,
    /// Write each flight into this folder, named by its id
    #[arg(long, value_name = "FOLDER", help_heading = DAY)]
    missions: Option<PathBuf>,
    /// The extension of those files; may be repeated
    #[arg(long, value_name = "EXTENSION", default_value = "plan", requires = "missions", help_heading = DAY)]
    format: Vec<String>,
    /// Report any two flights that come within this many metres
    #[arg(long, value_name = "M", help_heading = DAY)]
    separation: Option<f64>,
    /// Even if one of them is this many seconds early or late
    #[arg(long, value_name = "S", default_value_t = DaySettings::default().separation_time, requires = "separation", help_heading = DAY)]
    separation_time: f64,
    /// Let a flight leave up to this much later, to keep apart from those before it
    #[arg(long, value_name = "S", default_value_t, help_heading = DAY)]
    delay: f64,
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
    let orders =
        Orders::parse(&file::text(&file::read(&args.queries)?), space).with_context(|| {
            format!(
                "cannot read {name}{}",
                if args.planar { " as planar queries" } else { " without --planar" }
            )
        })?;
    let flight = args.flight.options();
    let inputs: Vec<PathBuf> =
        args.inputs.paths(&flight).chain([args.queries.as_path()]).map(Into::into).collect();
    let Args { separation, separation_time, delay, .. } = *args;
    let settings = DaySettings { separation, separation_time, delay };
    let needs_whole_plans = args.json
        || args.missions.is_some()
        || settings != DaySettings::default()
        || flight.settings.clear_returns;
    let surroundings = args.inputs.load(space, flight)?;
    let problem = surroundings.problem()?;
    if orders.are_alike() && !needs_whole_plans {
        return lengths(&problem, &orders, &args.queries);
    }
    let outputs = args.outputs(space)?;
    problem.can_render(outputs.iter().copied())?;
    let mut day =
        problem.day(&orders, args.queries.parent().unwrap_or(Path::new("")), &settings)?;
    if let Some(folder) = args.missions.as_ref().filter(|_| day.encounters.is_empty()) {
        let files = problem.day_files(&day, folder, &outputs)?;
        let named: Vec<_> = files.iter().flat_map(|(files, paths)| files.named(paths)).collect();
        options::protect_inputs(&Vec::from_iter(named.iter().map(|it| it.0.clone())), &inputs)?;
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
        file::write_all(named)?;
        day.add_warnings(&files);
    }
    tell(&day, args);
    if args.json {
        terminal::print_json(&day)?
    } else {
        print_day(&day)?
    }
    Ok(if day.encounters.is_empty() { Outcome::Done } else { Outcome::NotClear })
}

impl Args {
    fn outputs(&self, space: Space) -> Result<Vec<Output>, wideberth::Error> {
        let named = |extension: &String| {
            Output::for_path(
                format!("flight.{}", extension.trim_start_matches('.')).as_ref(),
                space,
            )
        };
        self.format.iter().filter(|_| self.missions.is_some()).map(named).collect()
    }
}

/// Prints the length of each of `orders`, which share all their settings.
fn lengths(problem: &Problem, orders: &Orders, path: &Path) -> anyhow::Result<Outcome> {
    let queries: Vec<_> = orders.rows.iter().flatten().map(|order| order.query.into()).collect();
    terminal::warn(&orders.warnings);
    terminal::warn(
        problem.warnings(orders.rows.iter().flatten().next().map_or(&[], |order| &order.query)),
    );
    let mut answers = problem.batch(&queries)?.into_iter();
    let mut out = BufWriter::new(terminal::stdout());
    writeln!(out, "{COLUMNS}{}", if orders.has_ids() { ",id" } else { "" })?;
    for (row, order) in orders.rows.iter().enumerate() {
        match order.as_ref().ok().and_then(|_| answers.next()) {
            Some(answer) => {
                write_cells(&mut out, row, answer.status(), answer.length_m.ok(), answer.search)?
            }
            None => {
                terminal::warn(
                    order.as_ref().err().map(|error| format!("{}: {error}", path.display())),
                );
                write!(out, "{row},bad_input,,0")?;
            }
        }
        if orders.has_ids() { writeln!(out, ",{}", cell(&orders.id(row))) } else { writeln!(out) }?;
    }
    out.flush()?;
    Ok(Outcome::Done)
}

const COLUMNS: &str = "row,status,length_m,micros";

fn write_cells(
    out: &mut impl Write,
    row: usize,
    status: &str,
    length_m: Option<f64>,
    took: Duration,
) -> std::io::Result<()> {
    write!(out, "{row},{status},")?;
    length_m.map_or(Ok(()), |length_m| write!(out, "{length_m}"))?;
    let nanos = took.as_nanos() as u64;
    write!(out, ",{}.{:03}", nanos / 1000, nanos % 1000)
}

fn cell(text: &str) -> String {
    let text = wideberth_core::one_line(text);
    let text = table::defuse(&text);
    if text.contains([',', '"']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.into()
    }
}

fn print_day(day: &Day) -> std::io::Result<()> {
    let mut out = BufWriter::new(terminal::stdout());
    writeln!(out, "{COLUMNS},id,depart,delay_s")?;
    for (row, flight) in day.flights.iter().enumerate() {
        write_cells(
            &mut out,
            row,
            flight.status(),
            flight.summary().map(|it| it.length_m),
            flight.took,
        )?;
        let depart = flight.summary().and_then(|it| it.depart).map(|time| format!("{time:.0}"));
        writeln!(out, ",{},{},{}", cell(&flight.id), depart.unwrap_or_default(), flight.delay_s)?;
    }
    out.flush()
}

/// Prints all that the table leaves out.
fn tell(day: &Day, args: &Args) {
    terminal::warn(day.all_warnings());
    day.encounters
        .iter()
        .for_each(|encounter| terminal::tell(format_args!("conflict: {encounter}")));
    if !day.encounters.is_empty() {
        let remedy = if args.delay > 0.0 {
            "a longer --delay"
        } else {
            "--delay 900, which lets flights leave later,"
        };
        let unwritten = if args.missions.is_some() { "; no mission was written" } else { "" };
        terminal::tell(format_args!("hint: {remedy} may keep them apart{unwritten}"));
    }
}
