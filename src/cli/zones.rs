//! `wideberth zones`, and the options of every command that reads zone files.

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use wideberth_core::Space;
use wideberth_formats::file;
use wideberth_formats::zones::{
    self, LevelHeight, Listing, Mapping, ReadOptions, Remedy, ZoneError, ZoneFile,
};

use super::{Outcome, options, terminal};

/// How zone files are read.
#[derive(clap::Args)]
pub struct ReadArgs {
    /// Which properties of a record hold names, limits and restrictions: a TOML file, or
    /// belgium, denmark, faa, faa-class, lfv, notam, openaip or swiss
    #[arg(long, value_name = "FILE")]
    pub mapping: Option<PathBuf>,
    /// Take points without a radius as labels, and not as obstacles
    #[arg(long)]
    pub ignore_points: bool,
    /// Give buildings that have `building:levels` and no height this many metres a level
    #[arg(long, value_name = "M")]
    pub level_height: Option<LevelHeight>,
}

impl ReadArgs {
    /// The options for reading files whose coordinates are in `space`.
    pub fn options(&self, space: Space) -> anyhow::Result<ReadOptions> {
        let mapping = self.mapping.as_deref().map(Mapping::read).transpose()?;
        Ok(ReadOptions {
            space,
            mapping,
            ignore_points: self.ignore_points,
            level_height: self.level_height,
            keeps_lines: false,
        })
    }

    /// Reads `paths` as one file, and prints its warnings.
    pub fn read(&self, paths: &[PathBuf], space: Space) -> anyhow::Result<ZoneFile> {
        let file = zones::read_all(paths, &self.options(space)?).map_err(with_hint)?;
        terminal::warn(file.warnings.iter().map(|warning| {
            let how = if warning.ends_with(zones::SPANS_THE_GLOBE) { " with --allow" } else { "" };
            format!("{warning}{how}")
        }));
        Ok(file)
    }
}

/// `error` with its remedy, in the command's terms.
pub fn with_hint(error: ZoneError) -> anyhow::Error {
    let Some(remedy) = error.remedy() else { return error.into() };
    let hint = match remedy {
        Remedy::SwapOrPlanar => format!("{remedy}; if these are metres, pass --planar"),
        Remedy::ConvertOrPlanar => format!("{remedy}, or pass --planar to work in metres"),
        Remedy::Geographic => "--planar takes GeoJSON in metres".into(),
        Remedy::CheckMission => {
            "to check it against zones, run `wideberth check MISSION --zones FILE`".into()
        }
        Remedy::KnownFormat | Remedy::AllPages | Remedy::AskForGeoJson => remedy.to_string(),
    };
    anyhow!("{error}\nhint: {hint}")
}

/// List the zones in zone files, or convert them to GeoJSON or KML
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth zones airspace.txt fence.plan -o all.geojson -o all.kml"
)]
pub struct Args {
    /// ED-269, ED-318, GeoJSON, AIXM, openAIP, OpenAir, KML, KMZ, shapefiles, GeoPackages or
    /// fences, zipped or not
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

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let space = options::space(args.planar);
    options::protect_inputs(&args.output, &args.files)?;
    let mut outputs = Vec::new();
    for path in &args.output {
        let is_kml = options::output_kind(path, &["geojson", "json", "kml"])? == "kml";
        ensure!(!(is_kml && args.planar), "cannot write KML: it has no planar coordinates");
        outputs.push((path, is_kml));
    }
    let zones = args.reading.read(&args.files, space)?;
    terminal::warn(zones.validity_warning(jiff::Timestamp::now()));
    let text = |is_kml| {
        if is_kml { zones::to_kml(&zones.zones) } else { zones::to_geojson(&zones, space) }
    };
    file::write_all(outputs.into_iter().map(|(path, is_kml)| (path, text(is_kml))))?;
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
