//! `wideberth brief`.

use std::path::PathBuf;

use wideberth::brief::{BriefFormat, BriefSettings};
use wideberth::{Document, Space};
use wideberth_formats::file::{self, Fingerprint};

use super::inputs::Inputs;
use super::settings::RuleArgs;
use super::{Outcome, options, terminal};

const VOLUMES: &str = "Operational volumes";

/// Check a mission, and write its briefing and its operational volumes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    wideberth brief route.plan --zones zones.json --terrain auto --depart now --size 0.9 -o brief.html -o volumes.kml\n\n\
    The volumes are a calculation aid, and no approval.")]
pub struct Args {
    /// A .plan, .waypoints, DJI .kmz or .wpml, or Litchi .csv file
    mission: PathBuf,
    /// Write the page as .html, or the volumes as .kml or .geojson; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// The aircraft's largest dimension, in metres
    #[arg(long, value_name = "M", default_value_t = BriefSettings::default().size, help_heading = VOLUMES)]
    size: f64,
    /// Its top speed over the ground [default: the mission's]
    #[arg(long, value_name = "M/S", help_heading = VOLUMES)]
    top_speed: Option<f64>,
    /// How far the flight geography reaches to each side [default: 1.5 times the size]
    #[arg(long, value_name = "M", help_heading = VOLUMES)]
    geography: Option<f64>,
    /// The error of its satellite position
    #[arg(long, value_name = "M", default_value_t = BriefSettings::default().gnss_error, help_heading = VOLUMES)]
    gnss_error: f64,
    /// How well it keeps a position
    #[arg(long, value_name = "M", default_value_t = BriefSettings::default().position_error, help_heading = VOLUMES)]
    position_error: f64,
    /// The error of the map
    #[arg(long, value_name = "M", default_value_t = BriefSettings::default().map_error, help_heading = VOLUMES)]
    map_error: f64,
    /// The error of its height
    #[arg(long, value_name = "M", default_value_t = BriefSettings::default().height_error, help_heading = VOLUMES)]
    height_error: f64,
    /// How long the pilot takes to react
    #[arg(long, value_name = "S", default_value_t = BriefSettings::default().reaction_time, help_heading = VOLUMES)]
    reaction_time: f64,
    /// The pitch at which a rotor stops, or the bank at which a wing turns [default: 45 or 30]
    #[arg(long, value_name = "DEG", help_heading = VOLUMES)]
    manoeuvre_angle: Option<f64>,
    /// Give a rotor the ground risk buffer of a ballistic fall, in place of the 1:1 rule
    #[arg(long, help_heading = VOLUMES)]
    ballistic: bool,

    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    rules: RuleArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let Args {
        size,
        top_speed,
        geography,
        gnss_error,
        position_error,
        map_error,
        height_error,
        reaction_time,
        manoeuvre_angle,
        ballistic,
        ..
    } = *args;
    let settings = BriefSettings {
        size,
        top_speed,
        geography,
        gnss_error,
        position_error,
        map_error,
        height_error,
        reaction_time,
        manoeuvre_angle,
        ballistic,
    };
    let (mission, flight) = (Document::read(&args.mission)?, args.rules.options());
    let inputs: Vec<PathBuf> = [args.mission.as_path()]
        .into_iter()
        .chain(args.inputs.paths(&flight))
        .filter(|it| it.exists())
        .map(Into::into)
        .collect();
    options::protect_inputs(&args.output, &inputs)?;
    let formats = args
        .output
        .iter()
        .map(|path| BriefFormat::for_path(path))
        .collect::<Result<Vec<_>, _>>()?;
    let surroundings = args.inputs.load(Space::Geographic, flight)?;
    let problem = surroundings.problem()?;
    let fingerprints = inputs.iter().map(|path| Fingerprint::of(path)).collect::<Result<_, _>>()?;
    let mut briefing = problem.brief(mission.plan(), &settings, fingerprints)?;
    surroundings.complete(&mut briefing.verdict.remarks);
    file::write_all(
        args.output
            .iter()
            .zip(formats)
            .map(|(path, format)| (path, problem.render_briefing(&briefing, format))),
    )?;
    terminal::report(&briefing, args.json)?;
    Ok(if briefing.is_clear() { Outcome::Done } else { Outcome::NotClear })
}
