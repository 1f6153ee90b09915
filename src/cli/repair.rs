//! `wideberth plan --mission`.

use std::path::{Path, PathBuf};

use wideberth::repair::RepairOptions;
use wideberth::{CheckedFile, Document, Output, Problem};
use wideberth_formats::file;

use super::inputs::Surroundings;
use super::plan::refuse;
use super::{Outcome, terminal};

#[derive(clap::Args)]
#[group(id = "repair")]
pub struct Args {
    /// Drop the waypoints that lie in a zone or its margin, or breach the mission's fence
    #[arg(long, requires = "mission", help_heading = "Repair")]
    drop_blocked: bool,
    /// Add the nearest zones to the mission's fence, up to --fence-points in all
    #[arg(long, requires = "mission", help_heading = "Repair")]
    add_fence: bool,
}

pub fn run(
    args: &Args,
    surroundings: &Surroundings,
    problem: &Problem,
    mission: &Path,
    outputs: &[PathBuf],
    json: bool,
) -> anyhow::Result<Outcome> {
    let document = Document::read(mission)?;
    let formats = outputs.iter().map(|path| Output::mission_for_path(path));
    let formats = formats.collect::<Result<Vec<_>, _>>()?;
    let options = RepairOptions { drop_blocked: args.drop_blocked, add_fence: args.add_fence };
    let result = problem.repair(&document, options).and_then(|repaired| {
        let files = formats.iter().map(|format| repaired.render(*format));
        Ok((files.collect::<Result<Vec<_>, _>>()?, repaired))
    });
    let (files, mut repaired) = match result {
        Ok(done) => done,
        Err(error) => return refuse(error, json),
    };
    file::write_all(outputs.iter().zip(files.iter().map(CheckedFile::text)))?;
    let omissions = repaired.omissions(&files);
    repaired.report.remarks.warnings.extend(omissions);
    surroundings.complete(&mut repaired.report.remarks);
    terminal::report(&repaired.report, json)?;
    Ok(Outcome::Done)
}
