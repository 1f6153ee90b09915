//! `wideberth serve`.

use std::path::PathBuf;

use crate::web::{DEFAULT_TILES, FileKind, Listener, MapServer, Reading, Workspace};

use super::settings::{Flags, FlightArgs};
use super::terrain::TerrainArgs;
use super::zones::ReadArgs;
use super::{Outcome, terminal};

const USUAL_PORT: u16 = 8470;

/// Plan on a map in the browser, on this machine only
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth serve --zones zones.json --margin 50\n\n\
                        The flight's options are where the page starts from. Ctrl-C stops it.")]
pub struct Args {
    /// A zone file to open; may be repeated [default: made-up example zones]
    #[arg(long, value_name = "FILE")]
    zones: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadArgs,
    #[command(flatten)]
    terrain: TerrainArgs,
    /// A mission to check and repair: .plan, .waypoints, DJI .kmz or Litchi .csv
    #[arg(long, value_name = "FILE")]
    mission: Option<PathBuf>,
    /// Recorded traffic to fly among: CSV with id,time,lat,lon
    #[arg(long, value_name = "FILE")]
    traffic: Option<PathBuf>,
    /// The port on 127.0.0.1; 0 takes a free one [default: 8470, or a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Where the base map comes from, once you turn it on
    #[arg(long, value_name = "URL", default_value = DEFAULT_TILES)]
    tiles: String,
    #[command(flatten, next_help_heading = "Flight")]
    flight: FlightArgs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let listener = match args.port {
        Some(port) => Listener::bind(port)?,
        None => Listener::bind(USUAL_PORT).or_else(|_| Listener::bind(0))?,
    };
    let files = [
        (FileKind::Zones, args.zones.as_slice()),
        (FileKind::Terrain, args.terrain.named()),
        (FileKind::Mission, args.mission.as_slice()),
        (FileKind::Traffic, args.traffic.as_slice()),
    ];
    let ReadArgs { mapping, ignore_points, level_height } = &args.reading;
    let reading = Reading::new(mapping.as_deref(), *ignore_points, *level_height)?;
    let mut workspace = Workspace::new(reading, args.terrain.options())?.with_example()?;
    for (kind, paths) in files {
        for path in paths {
            workspace = workspace.with_path(path, kind)?;
        }
    }
    terminal::warn(workspace.warnings());
    let options = args.flight.options();
    workspace.problem_worded(&options, &Flags)?;
    let map = MapServer::new(workspace, options, &args.tiles)?;
    terminal::print(format_args!("http://{}/", listener.address()?))?;
    terminal::tell("Open this address in a browser. Ctrl-C stops the map.");
    map.serve(listener)?;
    Ok(Outcome::Done)
}
