//! `wideberth filter`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::builder::PossibleValue;
use rayon::prelude::*;
use wideberth_core::{PositionReport, Space, one_line};
use wideberth_formats::tracks::{self, Traffic};
use wideberth_formats::{file, table};
use wideberth_track::design::{self, Conditions, Gains};
use wideberth_track::replay::{FilterStep, Filtered, Replay, ReplayReport};
use wideberth_track::{FilterError, FilterMethod, FilterSettings};

use super::options::{finite, output_kind, protect_inputs};
use super::{Outcome, terminal};

/// Predict where other traffic will be: design a motion filter, or run one on recorded tracks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth filter run examples/tracks/glider.csv -o plot.svg")]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    Design(DesignArgs),
    Run(RunArgs),
}

/// Give an α-β filter's gains, variances and lag, and whether an object stays in a window
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:\n  wideberth filter design --alpha 0.5\n  \
                  wideberth filter design --noise 2 --manoeuvre 300 --period 0.1 --window 40"
)]
struct DesignArgs {
    /// The position gain [default: the one that needs the smallest window]
    #[arg(long, value_parser = finite)]
    alpha: Option<f64>,
    /// The velocity gain [default: α² / (2 - α)]
    #[arg(long, value_parser = finite, requires = "alpha")]
    beta: Option<f64>,
    /// A measurement's standard deviation, in metres or pixels
    #[arg(long, value_parser = finite, default_value_t = 1.0)]
    noise: f64,
    /// The object's acceleration, in the same unit per second squared
    #[arg(long, value_parser = finite)]
    manoeuvre: Option<f64>,
    /// Seconds between measurements
    #[arg(long, value_parser = finite, default_value_t = 1.0)]
    period: f64,
    /// The side of the search window, in the same unit
    #[arg(long, value_parser = finite)]
    window: Option<f64>,
    /// How many standard deviations of the prediction must fit in the window
    #[arg(long, value_parser = finite, default_value_t = 3.0)]
    sigmas: f64,
    /// Write the design charts, by the paper's formula and the corrected one (.svg)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Filter recorded tracks; print the states as CSV, and the prediction errors
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Example:\n  wideberth filter run examples/tracks/glider.csv -o plot.svg > states.csv"
)]
struct RunArgs {
    /// GPX, IGC, or CSV with the columns id,time,lat,lon,alt_m or id,time,x,y
    tracks: PathBuf,
    /// The filter [default: adaptive, or alpha-beta if a gain is given]
    #[arg(long, value_parser = FILTERS.map(|(name, help)| PossibleValue::new(name).help(help)))]
    filter: Option<String>,
    /// The position gain of alpha-beta and smoothing [default: 0.5]
    #[arg(long, value_parser = finite)]
    alpha: Option<f64>,
    /// The velocity gain of alpha-beta [default: α² / (2 - α)]
    #[arg(long, value_parser = finite)]
    beta: Option<f64>,
    /// A fix's standard deviation, in metres [default: 10]
    #[arg(long, value_parser = finite)]
    noise: Option<f64>,
    /// The standard deviation of the change in velocity over one second, in m/s [default: 4]
    #[arg(long, value_parser = finite)]
    manoeuvre: Option<f64>,
    /// Hold back a fix this many standard deviations from the prediction
    #[arg(long, value_parser = finite, default_value_t = FilterSettings::GATE)]
    gate: f64,
    /// Believe every fix
    #[arg(long, conflicts_with = "gate")]
    no_gate: bool,
    /// Seconds ahead of the predicted columns
    #[arg(long, value_parser = finite, default_value_t = 10.0)]
    ahead: f64,
    /// Seconds ahead at which to score the predictions
    #[arg(long, value_parser = finite, value_delimiter = ',', default_value = "1,2,5,10,20,30")]
    horizons: Vec<f64>,
    /// Write the states (.csv), a plot (.svg) or a report (.html)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print the prediction errors as JSON, in place of the states
    #[arg(long)]
    json: bool,
}

const FILTERS: [(&str, &str); 4] = [
    ("adaptive", "Follows turns and tunes itself"),
    ("kalman", "Constant velocity, tuned by --noise and --manoeuvre"),
    ("alpha-beta", "Constant gains"),
    ("smoothing", "Exponential smoothing of the position"),
];

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    match &args.task {
        Task::Design(args) => design(args)?,
        Task::Run(args) => replay(args)?,
    }
    Ok(Outcome::Done)
}

fn design(args: &DesignArgs) -> anyhow::Result<()> {
    let &DesignArgs { noise, period, sigmas, .. } = args;
    let conditions =
        Conditions { noise, period, acceleration: args.manoeuvre.unwrap_or(0.0), sigmas };
    let gains = match (args.alpha, args.manoeuvre) {
        (Some(alpha), _) => Some(Gains::or_recommended(alpha, args.beta)?),
        (None, Some(_)) => Some(conditions.best_gains()?),
        (None, None) if !args.output.is_empty() => None,
        (None, None) => {
            bail!("nothing to design from\nhint: give --alpha, or --manoeuvre and --noise")
        }
    };
    let design = gains.map(|gains| conditions.assess(gains, args.window)).transpose()?;
    args.output.iter().try_for_each(|path| output_kind(path, &["svg"]).map(drop))?;
    file::write_all(args.output.iter().map(|path| (path, design::charts())))?;
    match design {
        Some(design) if args.json => Ok(terminal::print_json(&design)?),
        Some(design) => Ok(terminal::print(design)?),
        None => Ok(()),
    }
}

fn replay(args: &RunArgs) -> anyhow::Result<()> {
    protect_inputs(&args.output, [&args.tracks])?;
    let formats = args.output.iter().map(|path| output_kind(path, &["csv", "svg", "html"]));
    let formats = formats.collect::<anyhow::Result<Vec<_>>>()?;
    let settings = FilterSettings::for_aircraft(method(args)?, args.noise, args.manoeuvre)?
        .with_gate(args.gate)?;
    let settings = if args.no_gate { settings.without_gate() } else { settings };
    let traffic = tracks::read(&args.tracks)?;
    let name = args.tracks.to_string_lossy();
    ensure!(!traffic.recordings.is_empty(), "{} holds no positions", one_line(&name));
    terminal::warn(&traffic.warnings);
    let mut horizons_s = args.horizons.clone();
    horizons_s.sort_by(f64::total_cmp);
    let replay = Replay { space: traffic.space, settings, ahead_s: args.ahead, horizons_s };

    let filtered = traffic.recordings.par_iter().map(|recording| replay.run(&recording.reports));
    let filtered = filtered.collect::<Result<Vec<_>, _>>()?;
    let report = ReplayReport::new(&replay, &filtered);
    if report.outliers > 5 + report.fixes / 20 {
        terminal::tell("warning: many fixes are outliers\nhint: raise --noise or --manoeuvre");
    }
    let mut drafts = file::Drafts::default();
    for (path, format) in args.output.iter().zip(formats) {
        if format == "csv" {
            drafts.add(path, |draft| {
                Ok(write_states(std::fs::File::create(draft)?, &traffic, &filtered)?)
            })?;
        } else {
            let text = if format == "svg" { report.svg()? } else { report.html()? };
            drafts.add(path, |draft| std::fs::write(draft, text))?;
        }
    }
    drafts.commit()?;
    if args.json {
        return Ok(terminal::print_json(&report)?);
    }
    write_states(terminal::stdout(), &traffic, &filtered)?;
    terminal::tell(format_args!("{}\n{}", report.headline(), report.table().markdown().trim_end()));
    Ok(())
}

fn method(args: &RunArgs) -> anyhow::Result<FilterMethod> {
    let usual = if args.alpha.or(args.beta).is_some() { "alpha-beta" } else { "adaptive" };
    let name = args.filter.as_deref().unwrap_or(usual);
    let usual_alpha = matches!(name, "alpha-beta" | "smoothing").then_some(FilterMethod::ALPHA);
    match FilterMethod::named(name, args.alpha.or(usual_alpha), args.beta) {
        Err(FilterError::NoSuchMethod(_)) => {
            bail!("this filter has no such gain\nhint: --alpha and --beta belong to alpha-beta")
        }
        method => Ok(method?),
    }
}

/// The rows are put into words on all cores, a few blocks at a time.
fn write_states(mut to: impl Write, traffic: &Traffic, filtered: &[Filtered]) -> csv::Result<()> {
    let [a, b] = if traffic.space == Space::Planar { ["x", "y"] } else { ["lat", "lon"] };
    writeln!(
        to,
        "id,time,{a},{b},alt_m,east_mps,north_mps,up_mps,sigma_m,\
         pred_time,pred_{a},pred_{b},pred_alt_m,pred_sigma_m,state,pred_radius_m"
    )?;
    let objects = traffic.recordings.iter().zip(filtered);
    let blocks: Vec<_> = objects
        .flat_map(|(recording, object)| object.steps.chunks(2_000).map(move |it| (recording, it)))
        .collect();
    for some in blocks.chunks(16) {
        let texts = some.par_iter().map(|(it, steps)| state_rows(traffic.space, &it.id, steps));
        texts.collect::<csv::Result<Vec<_>>>()?.iter().try_for_each(|text| to.write_all(text))?;
    }
    Ok(to.flush()?)
}

fn state_rows(space: Space, id: &str, steps: &[FilterStep]) -> csv::Result<Vec<u8>> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let columns = |fix: PositionReport| match space {
        Space::Planar => (fix.time_s, fix.at.x, fix.at.y, fix.alt_m),
        Space::Geographic => (fix.time_s, fix.at.y, fix.at.x, fix.alt_m),
    };
    let id = one_line(id);
    let id = table::defuse(&id);
    for step in steps {
        let now = (columns(step.now), step.velocity.x, step.velocity.y, step.climb, step.sigma_m);
        let ahead = (columns(step.ahead), step.ahead_sigma_m);
        csv.serialize((&id, now, ahead, step.gating, step.ahead_radius_m))?;
    }
    Ok(csv.into_inner().map_err(|error| error.into_error())?)
}
