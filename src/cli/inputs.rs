//! The files that describe a flight's surroundings, as several commands take them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use wideberth::{Permits, Problem, Remarks};
use wideberth_core::terrain::Terrain;
use wideberth_core::{Airspace, Space, Zone};
use wideberth_formats::file;
use wideberth_formats::zones::ZoneFile;
use wideberth_options::FlightOptions;

use super::settings::Flags;
use super::terminal;
use super::terrain::TerrainArgs;
use super::zones::ReadArgs;

#[derive(clap::Args)]
pub struct Inputs {
    /// A zone file: ED-269, ED-318, GeoJSON, AIXM, openAIP, OpenAir, KML, KMZ, a shapefile, a
    /// GeoPackage or a fence; may be repeated
    #[arg(long, value_name = "FILE", required_unless_present = "terrain")]
    zones: Vec<PathBuf>,
    #[command(flatten)]
    terrain: TerrainArgs,
    /// A TOML file of permits, each of which opens a zone up to a height, for a time and in an area
    #[arg(long, value_name = "FILE")]
    permits: Option<PathBuf>,
    /// A TOML profile with the options of this section; those given here win
    #[arg(long, value_name = "FILE", help_heading = "Vehicle")]
    vehicle: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadArgs,
}

/// What the files hold, with the options that go with them.
pub struct Surroundings {
    airspace: Airspace,
    /// All that the zone files held but the zones.
    reading: ZoneFile,
    terrain: Option<Arc<dyn Terrain>>,
    options: FlightOptions,
}

impl Surroundings {
    pub fn problem(&self) -> anyhow::Result<Problem<'_>> {
        Ok(self.options.problem(&self.airspace, self.terrain.clone(), &Flags)?)
    }

    /// Prints the warnings of `remarks`, then adds what reading the files gave, which is printed.
    pub fn complete(&self, remarks: &mut Remarks) {
        terminal::warn(&remarks.warnings);
        remarks.add_zone_files(&self.reading, self.options.settings.depart);
    }
}

impl Inputs {
    /// Reads the files, prints their warnings, and adds the vehicle's profile to `options`.
    pub fn load(&self, space: Space, mut options: FlightOptions) -> anyhow::Result<Surroundings> {
        let settings = &mut options.settings;
        if let Some(path) = &self.vehicle {
            let profile = settings.add_vehicle(&file::text(&file::read(path)?));
            profile
                .with_context(|| format!("cannot use the vehicle profile {}", path.display()))?;
        }
        let mut zones = self.reading.read(&self.zones, space)?;
        // A file's zones answer to its name, so that they are selected like any class.
        for name in settings.caution.iter().filter(|word| Path::new(word).is_file()) {
            let mut costly = self.reading.read(&[name.into()], space)?;
            let same: std::collections::HashMap<_, _> =
                costly.zones.iter().map(|zone| (&zone.id, zone)).collect();
            zones.zones.retain(|zone| {
                same.get(&zone.id).is_none_or(|&other| {
                    *other != Zone { file: other.file.clone(), ..zone.clone() }
                })
            });
            costly.zones.iter_mut().for_each(|zone| zone.classes.push(name.clone()));
            zones.absorb(costly);
        }
        terminal::warn(
            zones.validity_warning(settings.depart.unwrap_or_else(jiff::Timestamp::now)),
        );
        if let Some(path) = &self.permits {
            let warnings = Permits::read(path)?.apply(&mut zones.zones, space)?;
            terminal::warn(&warnings);
            zones.warnings.extend(warnings);
        }
        let terrain = self.terrain.open()?;
        let airspace = Airspace::new(space, std::mem::take(&mut zones.zones))?;
        Ok(Surroundings { airspace, reading: zones, terrain, options })
    }

    /// The files that these options and `options` name.
    pub fn paths<'a>(&'a self, options: &'a FlightOptions) -> impl Iterator<Item = &'a Path> {
        let named = self
            .zones
            .iter()
            .chain(&self.vehicle)
            .chain(&self.permits)
            .chain(&self.reading.mapping)
            .chain(&options.model);
        let caution = options.settings.caution.iter().map(Path::new);
        named.map(PathBuf::as_path).chain(self.terrain.paths()).chain(caution)
    }
}
