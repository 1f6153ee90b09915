//! `wideberth upload`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;
use wideberth::{Airframe, CheckedFile, Document, Space};
use wideberth_link::{Address, LinkError, LinkSettings, UploadError};

use super::inputs::Inputs;
use super::settings::RuleArgs;
use super::{Outcome, terminal};

/// Check a mission, send it and its fence to a disarmed vehicle, and read them back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    wideberth upload route.plan --zones zones.json --terrain auto --connect serial:/dev/ttyUSB0:57600\n\n\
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
    rules: RuleArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mission = Document::read(&args.mission)?;
    let surroundings = args.inputs.load(Space::Geographic, args.rules.options())?;
    let (mut verdict, file) = surroundings.problem()?.check_for_link(&mission)?;
    surroundings.complete(&mut verdict.remarks);
    let Some(file) = file else {
        terminal::tell(
            "error: the mission is not clear, so nothing was sent\nhint: `plan --mission` repairs it",
        );
        terminal::report(&verdict, args.json)?;
        return Ok(Outcome::NotClear);
    };
    terminal::tell(format_args!("{verdict}\nsending over {}", args.connect));
    send(&file, args)
}

fn send(file: &CheckedFile, args: &Args) -> anyhow::Result<Outcome> {
    static CANCEL: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| CANCEL.store(true, Ordering::Relaxed))?;
    let (system, wait) = (args.system, Duration::from_secs(args.wait));
    let link = LinkSettings { system, wait, ..LinkSettings::new(args.connect.clone()) };
    match wideberth_link::upload(file, &link, &CANCEL) {
        Ok(receipt) => {
            terminal::warn(receipt.warnings());
            terminal::report(&receipt, args.json)?;
            Ok(Outcome::Done)
        }
        Err(error) => {
            if args.json {
                let failure = json!({ "error": error.cause.to_string(), "states": error.lists });
                terminal::print_json(&failure).or_else(terminal::forgive_closed_pipe)?;
            }
            Err(anyhow::Error::msg(with_hints(&error)))
        }
    }
}

fn with_hints(error: &UploadError) -> String {
    let mut lines = vec![error.to_string()];
    lines.extend(hint(&error.cause).map(|hint| format!("hint: {hint}")));
    if !error.lists.is_untouched() {
        lines.push("hint: do not fly until an upload succeeds".into());
    }
    lines.join("\n")
}

fn hint(cause: &LinkError) -> Option<String> {
    let flag = |airframe: &Airframe| format!("--airframe {airframe:?}").to_lowercase();
    Some(match cause {
        LinkError::NoVehicle(_) => {
            "check the address, and that no ground station is holding the port".into()
        }
        LinkError::SeveralVehicles(..) => "choose one with --system".into(),
        LinkError::Armed => "disarm it, then upload again".into(),
        LinkError::OtherAirframe { vehicle, .. } => {
            format!("plan the flight for this vehicle, with {}", flag(vehicle))
        }
        LinkError::UnnamedAirframe { vehicle } => {
            format!("pass {} to check it for this vehicle", flag(vehicle))
        }
        LinkError::OtherFirmware(_) => {
            "give the plan this vehicle's firmware, and repair it with `plan --mission`".into()
        }
        LinkError::UnknownPlace(_) => "give that item a position and an altitude".into(),
        _ => return None,
    })
}
