//! The files that a flight can be written as.

use std::path::{Path, PathBuf};

use wideberth_core::{FlightPlan, Rejection, Space};
use wideberth_formats::line::LineFormat;
use wideberth_formats::mission::{CheckedFile, Document, GateError, MissionFormat};

use crate::{Error, Plan, Problem, Refusal, picture};

/// A kind of file for a flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// A file for an aircraft. It needs the ground.
    Mission(MissionFormat),
    /// A line for other programs.
    Line(LineFormat),
    /// An SVG map.
    Picture,
}

/// The content of an [`Output`].
#[derive(Clone, Debug)]
pub enum Rendered {
    /// A file for an aircraft, which was read back and checked.
    Mission(Box<CheckedFile>),
    /// A line or a picture.
    Drawing(String),
}

impl Rendered {
    /// The file's text.
    pub fn text(&self) -> &str {
        match self {
            Self::Mission(file) => file.text(),
            Self::Drawing(text) => text,
        }
    }
}

/// The content of some [`Output`]s for one or more flights.
#[derive(Clone, Debug)]
pub struct Files {
    /// For each output, its kind and a file for each flight.
    contents: Vec<(Output, Vec<Rendered>)>,
    /// What they together leave out.
    pub warnings: Vec<String>,
}

impl Files {
    /// Each file with its path, given one of `paths` for each output. Several flights are numbered:
    /// `field.plan` becomes `field-1.plan`, `field-2.plan` and so on.
    pub fn named(&self, paths: &[PathBuf]) -> Vec<(PathBuf, &Rendered)> {
        let mut named = Vec::new();
        for (path, (output, files)) in paths.iter().zip(&self.contents) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let dots = output.extension().matches('.').count();
            let (stem, extension) =
                name.split_at(name.rmatch_indices('.').nth(dots).map_or(name.len(), |dot| dot.0));
            let digits = files.len().to_string().len();
            named.extend((1..).zip(files).map(|(number, file)| match files.len() {
                1 => (path.clone(), file),
                _ => (path.with_file_name(format!("{stem}-{number:0digits$}{extension}")), file),
            }));
        }
        named
    }
}

impl Output {
    /// The kind that the extension of `path` names, if it can hold a route in `space`.
    pub fn for_path(path: &Path, space: Space) -> Result<Self, Error> {
        let fits = |output: &Self| {
            space == Space::Geographic
                || matches!(output, Self::Line(LineFormat::GeoJson) | Self::Picture)
        };
        let missions = MissionFormat::ALL.map(Self::Mission).into_iter();
        let all = missions.chain(LineFormat::ALL.map(Self::Line)).chain([Self::Picture]);
        Self::named_by(path)
            .filter(fits)
            .ok_or_else(|| Error::Format(path.into(), all.filter(fits).collect()))
    }

    /// The kind of mission that the extension of `path` names.
    pub fn mission_for_path(path: &Path) -> Result<MissionFormat, Error> {
        MissionFormat::from_path(path)
            .ok_or_else(|| Error::Format(path.into(), MissionFormat::ALL.map(Self::Mission).into()))
    }

    /// Its format, if it is for an aircraft.
    pub const fn mission(self) -> Option<MissionFormat> {
        if let Self::Mission(format) = self { Some(format) } else { None }
    }

    /// The extension, without its first dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Mission(format) => format.extension(),
            Self::Line(format) => format.extension(),
            Self::Picture => "svg",
        }
    }

    pub(crate) fn named_by(path: &Path) -> Option<Self> {
        let is_picture =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
        (MissionFormat::from_path(path).map(Self::Mission))
            .or_else(|| LineFormat::from_path(path).map(Self::Line))
            .or(is_picture.then_some(Self::Picture))
    }
}

impl Problem<'_> {
    /// Refuses `outputs` that these settings cannot give, so that callers can ask before long work.
    pub fn can_render(&self, outputs: impl IntoIterator<Item = Output>) -> Result<(), Error> {
        let needs_ground = outputs.into_iter().any(|output| output.mission().is_some());
        match needs_ground && self.rules().ground.is_none() {
            true => Err(Error::Mission(GateError::NoGround)),
            false => Ok(()),
        }
    }

    /// The file that holds `plan`, which this problem made.
    pub fn render(&self, plan: &Plan, output: Output) -> Result<Rendered, Error> {
        match output {
            Output::Picture => Ok(Rendered::Drawing(picture::of_plan(self, plan))),
            Output::Line(format) => Ok(Rendered::Drawing(format.render(&plan.flight))),
            Output::Mission(format) => {
                let has_fence = matches!(format, MissionFormat::Plan | MissionFormat::Fence);
                let fences = if has_fence { self.geofence(plan).zones.clone() } else { Vec::new() };
                let flight = FlightPlan { fences, ..plan.flight.plan().clone() };
                Ok(Rendered::Mission(Box::new(self.as_flown(plan).gate(&flight, None, format)?)))
            }
        }
    }

    /// Each of `outputs` for each of `plans`, which this problem made.
    pub fn files(&self, plans: &[Plan], outputs: &[Output]) -> Result<Files, Error> {
        let each = |&output: &Output| {
            Ok((
                output,
                plans.iter().map(|plan| self.render(plan, output)).collect::<Result<_, _>>()?,
            ))
        };
        let formats: Vec<_> = outputs.iter().filter_map(|output| output.mission()).collect();
        let has_fence = || plans.iter().any(|plan| !self.geofence(plan).zones.is_empty());
        Ok(Files {
            contents: outputs.iter().map(each).collect::<Result<_, Error>>()?,
            warnings: omissions(&formats, has_fence, false),
        })
    }

    /// Takes `flight` through the gate, as a file of `format`.
    pub(crate) fn gate(
        &self,
        flight: &FlightPlan,
        source: Option<&Document>,
        format: MissionFormat,
    ) -> Result<CheckedFile, Error> {
        CheckedFile::new(flight, source, format, self.checker()).map_err(|error| match error {
            GateError::Rejected(Rejection::NotClear(envelope, findings)) => {
                let what = format!("as .{} the mission is not clear", format.extension());
                Refusal::not_clear(self, &what, flight, &envelope, &findings).into()
            }
            GateError::Rejected(other) => other.into(),
            other => Error::Mission(other),
        })
    }
}

/// A warning for each list of a mission that none of `formats` holds.
pub(crate) fn omissions(
    formats: &[MissionFormat],
    has_fence: impl Fn() -> bool,
    has_rally: bool,
) -> Vec<String> {
    let lacks = |own: MissionFormat| {
        formats.contains(&MissionFormat::Waypoints)
            && !formats.contains(&MissionFormat::Plan)
            && !formats.contains(&own)
    };
    let warning = |what: &str, own: MissionFormat| {
        format!(
            "a .waypoints file holds no {what}: write a .{} file too, which Mission Planner loads as well",
            own.extension()
        )
    };
    let fence = (lacks(MissionFormat::Fence) && has_fence())
        .then(|| warning("fence", MissionFormat::Fence));
    let rally = (lacks(MissionFormat::Rally) && has_rally)
        .then(|| warning("rally points", MissionFormat::Rally));
    fence.into_iter().chain(rally).collect()
}
