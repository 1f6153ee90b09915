//! `wideberth zones`, and the options of every command that reads zone files.

use std::path::{Path, PathBuf};

use anyhow::bail;
use wideberth_core::Space;
use wideberth_formats::file;
use wideberth_formats::zones::{self, Listing, Mapping, ReadOptions, ZoneFile};

use super::{Outcome, options, terminal};

/// How zone files are read.
#[derive(clap::Args)]
pub struct ReadArgs {
    /// A TOML file that says which GeoJSON or KML properties hold names, limits and restrictions
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
}

impl ReadArgs {
    /// The options for reading files whose coordinates are in `space`.
    pub fn options(&self, space: Space) -> anyhow::Result<ReadOptions> {
        Ok(ReadOptions { space, mapping: self.mapping.as_deref().map(Mapping::read).transpose()? })
    }

    /// Reads `paths` as one file, and prints its warnings.
    pub fn read(&self, paths: &[PathBuf], space: Space) -> anyhow::Result<ZoneFile> {
        let file = zones::read_all(paths, &self.options(space)?)?;
        for warning in &file.warnings {
            terminal::tell(format_args!("warning: {warning}"));
        }
        Ok(file)
    }
}

/// List the zones in zone files, or convert them to GeoJSON or KML
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth zones airspace.txt fence.plan -o all.geojson -o all.kml"
)]
pub struct Args {
    /// ED-269, ED-318, GeoJSON, OpenAir, KML, KMZ or fence files, zipped or not
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the zones to a .geojson, .json or .kml file; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
    /// The files are GeoJSON in metres
    #[arg(long)]
    planar: bool,
    #[command(flatten)]
    reading: ReadArgs,
}

type Writer = fn(&ZoneFile, Space) -> String;

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let space = options::space(args.planar);
    options::protect_inputs(&args.output, &args.files)?;
    let writers: Vec<Writer> =
        args.output.iter().map(|path| writer(path, args)).collect::<Result<_, _>>()?;
    let zones = args.reading.read(&args.files, space)?;
    if let Some(warning) = zones.validity_warning(jiff::Timestamp::now()) {
        terminal::tell(format_args!("warning: {warning}"));
    }
    for (path, write) in args.output.iter().zip(writers) {
        file::write(path, write(&zones, space))?;
    }
    let listing = Listing::of(&zones);
    if args.json {
        terminal::print_json(&listing)?;
    } else if args.output.is_empty() {
        terminal::print(listing)?;
    } else {
        terminal::print(listing.summary())?;
    }
    Ok(Outcome::Done)
}

fn writer(path: &Path, args: &Args) -> anyhow::Result<Writer> {
    let shown = path.display();
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("geojson" | "json") => Ok(zones::to_geojson),
        Some("kml") if args.planar => bail!("cannot write {shown}: KML has no planar coordinates"),
        Some("kml") => Ok(|file, _| zones::to_kml(&file.zones)),
        _ => bail!("cannot tell a format from {shown}\nhint: end it with .geojson, .json or .kml"),
    }
}
