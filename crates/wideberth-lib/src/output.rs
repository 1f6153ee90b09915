//! The files that a flight can be written as.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use wideberth_core::{Coord, FlightPlan, Rejection, Space};
use wideberth_formats::file;
use wideberth_formats::line::LineFormat;
use wideberth_formats::mavlink::Mission;
use wideberth_formats::mission::{CheckedFile, Document, GateError, MissionFormat};

use crate::picture::{self, Sheet};
use crate::{Error, Plan, Problem, Refusal, Remarks};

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
    /// A line or a picture, as text.
    Drawing(Vec<u8>),
}

impl Rendered {
    /// The file's bytes. A format that cannot hold the whole flight has several files, in order.
    pub fn contents(&self) -> &[Vec<u8>] {
        match self {
            Self::Mission(file) => file.contents(),
            Self::Drawing(bytes) => std::slice::from_ref(bytes),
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
    /// Each file with its path, given one of `paths` for each output. Several of a kind are numbered:
    /// `field.plan` becomes `field-1.plan`, `field-2.plan` and so on.
    pub fn named(&self, paths: &[PathBuf]) -> Vec<(PathBuf, &[u8])> {
        let mut named = Vec::new();
        for (path, (output, files)) in paths.iter().zip(&self.contents) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let dots = output.extension().matches('.').count();
            let (stem, extension) =
                name.split_at(name.rmatch_indices('.').nth(dots).map_or(name.len(), |dot| dot.0));
            let files: Vec<&[u8]> =
                files.iter().flat_map(Rendered::contents).map(Vec::as_slice).collect();
            let digits = files.len().to_string().len();
            named.extend((1..).zip(&files).map(|(number, &file)| match files.len() {
                1 => (path.clone(), file),
                _ => (path.with_file_name(format!("{stem}-{number:0digits$}{extension}")), file),
            }));
        }
        named
    }

    /// The extension and the bytes of one file that holds them all, named after `stem`: a zip archive,
    /// unless there is only one.
    pub fn bundle(&self, stem: &str) -> (&'static str, Vec<u8>) {
        let paths: Vec<PathBuf> =
            self.contents.iter().map(|it| format!("{stem}.{}", it.0.extension()).into()).collect();
        match &self.named(&paths)[..] {
            [(_, only)] => (self.contents[0].0.extension(), only.to_vec()),
            all => {
                ("zip", file::zip(all.iter().map(|(path, bytes)| (path.to_string_lossy(), bytes))))
            }
        }
    }

    /// `contents`, and what they leave out of flights that have a fence and rally points, or not.
    fn new(
        contents: Vec<(Output, Vec<Rendered>)>,
        has_fence: impl Fn() -> bool,
        has_rally: bool,
    ) -> Self {
        let missions = || {
            contents
                .iter()
                .flat_map(|it| &it.1)
                .filter_map(|it| if let Rendered::Mission(file) = it { Some(file) } else { None })
        };
        let lacks = |holds: &dyn Fn(&Mission) -> bool| {
            missions().any(|it| it.format() == MissionFormat::Waypoints)
                && !missions().any(|it| !it.format().is_for_dji() && holds(it.mission()))
        };
        let warning = |what: &str, own: MissionFormat| {
            format!(
                "a .waypoints file holds no {what}: write a .{} file too, which Mission Planner loads as well",
                own.extension()
            )
        };
        let fence = (lacks(&|it| !it.fences.is_empty()) && has_fence())
            .then(|| warning("fence", MissionFormat::Fence));
        let rally = (lacks(&|it| !it.rally.is_empty()) && has_rally)
            .then(|| warning("rally points", MissionFormat::Rally));
        let mut warnings: Vec<String> = fence.into_iter().chain(rally).collect();
        for warning in missions().flat_map(|file| file.warnings()) {
            warnings.extend((!warnings.contains(warning)).then(|| warning.clone()));
        }
        Self { contents, warnings }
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
        Self::named_by(path).filter(fits).ok_or_else(|| {
            Error::Format(path.into(), all.filter(fits).map(Self::extension).collect())
        })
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
            Output::Picture => Ok(Rendered::Drawing(picture::of_plan(self, plan).into())),
            Output::Line(format) => Ok(Rendered::Drawing(format.render(&plan.flight).into())),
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
        let has_fence = || plans.iter().any(|plan| !self.geofence(plan).zones.is_empty());
        Ok(Files::new(
            outputs.iter().map(each).collect::<Result<_, Error>>()?,
            has_fence,
            !self.settings.rally.is_empty(),
        ))
    }

    /// Each of `outputs` for the mission in `document`, which must be clear.
    pub fn convert(&self, document: &Document, outputs: &[Output]) -> Result<Files, Error> {
        let flight = self.placed(document.plan())?;
        self.mission_files(&flight, document, &self.check(&flight)?.remarks, &[], outputs)
    }

    /// Each of `outputs` for `flight`, which came from `source`. A picture also shows the route `before`.
    pub(crate) fn mission_files(
        &self,
        flight: &FlightPlan,
        source: &Document,
        remarks: &Remarks,
        before: &[Coord],
        outputs: &[Output],
    ) -> Result<Files, Error> {
        self.require_clear_returns(&remarks.outlook)?;
        let passed = || {
            self.checker()
                .pass(flight.clone())
                .map_err(|cause| self.rejected("the mission is not clear", flight, cause))
        };
        let each = |&output: &Output| {
            let rendered = match output {
                Output::Mission(format) => {
                    Rendered::Mission(Box::new(self.gate(flight, Some(source), format)?))
                }
                Output::Line(format) => Rendered::Drawing(format.render(&passed()?).into()),
                Output::Picture => Rendered::Drawing(
                    Sheet { before, ..Sheet::new(flight, passed()?.envelope(), remarks) }
                        .svg(self)
                        .into(),
                ),
            };
            Ok((output, vec![rendered]))
        };
        Ok(Files::new(
            outputs.iter().map(each).collect::<Result<_, Error>>()?,
            || !flight.fences.is_empty(),
            !flight.rally.is_empty(),
        ))
    }

    /// Takes `flight` through the gate, as a file of `format`.
    pub(crate) fn gate(
        &self,
        flight: &FlightPlan,
        source: Option<&Document>,
        format: MissionFormat,
    ) -> Result<CheckedFile, Error> {
        let (mut flight, mut warning) = (Cow::Borrowed(flight), None);
        if format.is_for_dji() {
            warning = self.prepare_for_dji(flight.to_mut())?;
        }
        let format = if format == MissionFormat::Wpml(None) {
            MissionFormat::Wpml(self.settings.dji_drone()?)
        } else {
            format
        };
        let file =
            CheckedFile::new(&flight, source, format, self.checker()).map_err(
                |error| match error {
                    GateError::Rejected(cause) => self.rejected(
                        &format!("as .{} the mission is not clear", format.extension()),
                        &flight,
                        cause,
                    ),
                    other => Error::Mission(other),
                },
            )?;
        // Litchi's file does not hold the choice.
        Ok(file.with_warnings(warning.filter(|_| format != MissionFormat::Litchi)))
    }

    fn rejected(&self, what: &str, flight: &FlightPlan, cause: Rejection) -> Error {
        match cause {
            Rejection::NotClear(envelope, findings) => {
                Refusal::not_clear(self, what, flight, &envelope, &findings).into()
            }
            other => other.into(),
        }
    }
}
