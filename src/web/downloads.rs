//! The files that a flight is downloaded as.

use std::path::PathBuf;

use wideberth::brief::{BriefFormat, BriefSettings};
use wideberth::{Document, Error, Files, MissionFormat, Output, Problem, Space};
use wideberth_formats::file::{self, Fingerprint};

use super::Workspace;
use super::http::{self, HttpError, Reply};

const PLAN: Output = Output::Mission(MissionFormat::Plan);

/// What a request's `format` asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// What `-o` writes for that extension.
    File(Output),
    /// The `.waypoints` file, with the lists of the fence and the rally points where it has any.
    MissionPlanner,
    /// The briefing of the `.plan` file.
    Briefing,
}

impl Format {
    /// The format called `word`, unless `problem` lacks what it needs.
    pub fn named(word: Option<String>, problem: &Problem) -> Result<Option<Self>, Error> {
        let format = match word.as_deref() {
            None => return Ok(None),
            Some("mission-planner") => Self::MissionPlanner,
            Some("briefing") => Self::Briefing,
            Some(word) => {
                Self::File(Output::for_path(format!("route.{word}").as_ref(), Space::Geographic)?)
            }
        };
        problem.can_render([if let Self::File(output) = format { output } else { PLAN }])?;
        Ok(Some(format))
    }
}

/// A result that files can be made of.
pub struct Source<'a> {
    pub workspace: &'a Workspace,
    /// With the departure that is flown.
    pub problem: &'a Problem<'a>,
    pub brief: &'a BriefSettings,
    pub stem: &'a str,
    pub files: &'a dyn Fn(&[Output]) -> Result<Files, Error>,
    /// Whether it has a fence, and whether it has rally points.
    pub lists: &'a dyn Fn() -> [bool; 2],
}

impl Source<'_> {
    pub fn download(&self, format: Format) -> Reply {
        let outputs = match format {
            Format::File(output) => vec![output],
            Format::MissionPlanner => {
                let lists =
                    [MissionFormat::Fence, MissionFormat::Rally].into_iter().zip((self.lists)());
                let lists = lists.filter_map(|(list, has_any)| has_any.then_some(list));
                [MissionFormat::Waypoints].into_iter().chain(lists).map(Output::Mission).collect()
            }
            Format::Briefing => return self.briefings(),
        };
        let files = (self.files)(&outputs)?;
        Ok(http::attachment(self.workspace, self.stem, files.bundle(self.stem), &files.warnings))
    }

    /// A page for each flight, which names the checksum of its `.plan` file.
    fn briefings(&self) -> Reply {
        let (files, mut pages) = ((self.files)(&[PLAN])?, Vec::new());
        for (path, bytes) in files.named(&[PathBuf::from(format!("{}.plan", self.stem))]) {
            let name = path.display().to_string();
            let document = Document::parse(&name, bytes).map_err(HttpError::bad)?;
            let page = self.briefing(&document, Fingerprint::of_bytes(&name, bytes))?;
            pages.push((path.with_extension("html").display().to_string(), page));
        }
        let file =
            if pages.len() == 1 { ("html", pages.remove(0).1) } else { ("zip", file::zip(pages)) };
        Ok(http::attachment(self.workspace, "briefing", file, &[]))
    }

    /// The page for the mission in `document`, clear or not.
    pub fn briefing(&self, document: &Document, own: Fingerprint) -> Result<Vec<u8>, Error> {
        let Self { workspace, problem, brief, .. } = self;
        let others = workspace
            .files()
            .iter()
            .filter(|it| it.has_zones() || it.kind == super::FileKind::Terrain);
        let inputs = [own].into_iter().chain(others.map(|file| file.fingerprint())).collect();
        let mut briefing = problem.brief(document.plan(), brief, inputs)?;
        workspace.complete(&mut briefing.verdict.remarks, problem.rules().depart);
        briefing.verdict.remarks.warnings.splice(..0, workspace.made_up());
        Ok(problem.render_briefing(&briefing, BriefFormat::Html).into())
    }
}
