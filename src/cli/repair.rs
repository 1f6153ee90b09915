//! `wideberth plan --mission`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use wideberth::Problem;
pub use wideberth::repair::Options as Args;
use wideberth_formats::file;
use wideberth_formats::mission::Document;
use wideberth_formats::route::Format;

use super::plan::refuse;
use super::{Outcome, terminal};

pub fn run(
    args: &Args,
    problem: &Problem,
    mission: &Path,
    outputs: &[PathBuf],
    json: bool,
) -> anyhow::Result<Outcome> {
    let document = Document::read(mission)?;
    let formats = outputs.iter().map(|output| format_of(output));
    let formats = formats.collect::<anyhow::Result<Vec<_>>>()?;
    let result = wideberth::repair::repair(problem, &document, *args).and_then(|repaired| {
        let texts = formats.iter().map(|format| repaired.render(*format));
        Ok((texts.collect::<Result<Vec<_>, _>>()?, repaired))
    });
    let (texts, repaired) = match result {
        Ok(done) => done,
        Err(failure) => return refuse(failure, json),
    };
    for (output, text) in outputs.iter().zip(texts) {
        file::write(output, text)?;
    }
    let mission = repaired.mission();
    let loses =
        formats.contains(&Format::Waypoints) && mission.fences.len() + mission.rally.len() > 0;
    terminal::warn(loses.then_some("a .waypoints file holds neither the fence nor rally points"));
    terminal::warn(&repaired.report.verdict.warnings);
    terminal::report(&repaired.report, json)?;
    Ok(Outcome::Done)
}

fn format_of(output: &Path) -> anyhow::Result<Format> {
    let name = output.display();
    Format::from_path(output)
        .filter(|format| matches!(format, Format::Plan | Format::Waypoints))
        .with_context(|| {
            format!("cannot write {name}: a repaired mission is a .plan or .waypoints file")
        })
}
