//! `wideberth upload`.

use std::path::PathBuf;
use std::time::Duration;

use wideberth::RuleSettings;
use wideberth_core::Space;
use wideberth_formats::mission;
use wideberth_link::{Address, Settings};

use super::inputs::Inputs;
use super::{Outcome, terminal};

/// Check a mission, send it and its fence to a disarmed vehicle, and read them back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    wideberth upload route.plan --zones zones.json --connect serial:/dev/ttyUSB0:57600\n\n\
    It never arms or starts the vehicle.")]
pub struct Args {
    /// A QGroundControl .plan or a .waypoints file
    mission: PathBuf,
    /// udpin:HOST:PORT, udpout:HOST:PORT, tcp:HOST:PORT, tcpin:HOST:PORT or serial:DEVICE:BAUD
    #[arg(long, value_name = "ADDRESS")]
    connect: Address,
    /// The vehicle's MAVLink system number, if the link has several
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    system: Option<u8>,
    /// How many seconds to wait for the vehicle's first heartbeat
    #[arg(long, value_name = "S", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=3600))]
    wait: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    settings: RuleSettings,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mission = wideberth_link::as_sent(&mission::read(&args.mission)?);
    let mut settings = args.settings.clone();
    let surroundings = args.inputs.load(Space::Geographic, &mut settings)?;
    let rules = settings.rules(surroundings.terrain)?;
    let verdict = wideberth::check(&mission, &surroundings.airspace, &rules)?;
    terminal::warn(&verdict.warnings);
    if !verdict.clear {
        terminal::tell(
            "error: the mission is not clear, so nothing was sent\nhint: `plan --mission` repairs it",
        );
        terminal::report(&verdict, args.json).or_else(terminal::forgive_closed_pipe)?;
        return Ok(Outcome::NotClear);
    }
    terminal::tell(format_args!("{verdict}\nsending over {}", args.connect));
    let (system, wait) = (args.system, Duration::from_secs(args.wait));
    let link = Settings { system, wait, ..Settings::new(args.connect.clone()) };
    terminal::report(&wideberth_link::upload(&mission, &link)?, args.json)?;
    Ok(Outcome::Done)
}
