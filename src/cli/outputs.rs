//! The files that flights are written to.

use std::path::PathBuf;

use wideberth::{Files, Output, Space};
use wideberth_formats::file;

use super::options;

#[derive(clap::Args)]
pub struct Outputs {
    /// Write a .plan, .waypoints, .fence.waypoints, .rally.waypoints, DJI .kmz, Litchi .csv, .geojson,
    /// .kml, .gpx or .svg file; may be repeated
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl Outputs {
    /// The kind of each, unless one is among `inputs` or cannot hold a flight in `space`.
    pub fn kinds(&self, space: Space, inputs: &[PathBuf]) -> anyhow::Result<Vec<Output>> {
        options::protect_inputs(&self.output, inputs)?;
        Ok(self
            .output
            .iter()
            .map(|path| Output::for_path(path, space))
            .collect::<Result<_, _>>()?)
    }

    /// Writes all of `files` or none, and gives the warnings that go with them.
    pub fn write(&self, files: Files, inputs: &[PathBuf]) -> anyhow::Result<Vec<String>> {
        let named = files.named(&self.output);
        options::protect_inputs(
            &Vec::from_iter(named.iter().map(|(path, _)| path.clone())),
            inputs,
        )?;
        file::write_all(named)?;
        Ok(files.warnings)
    }
}
