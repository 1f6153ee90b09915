//! The gate: the one way from a flight plan to bytes that an aircraft can fly.

use std::collections::BTreeSet;
use std::path::Path;

use wideberth_core::terrain::TerrainError;
use wideberth_core::{Autopilot, CheckedPlan, Checker, FlightPlan, Rejection, Rules, Step};

use super::{Document, Drone, MissionError, dji, plan_writer, rewrite, waypoints};
use crate::mavlink::{Item, MAX_ITEMS, Mission};

/// A kind of file that a ground station sends to an aircraft.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissionFormat {
    /// QGroundControl's `.plan`, which holds the flight, the fence and the rally points.
    Plan,
    /// Mission Planner's list of the flight's items.
    Waypoints,
    /// Its list of the fence's items.
    Fence,
    /// Its list of the rally points.
    Rally,
    /// DJI's KMZ, for this aircraft or else for the one that the mission names.
    Wpml(Option<Drone>),
    /// Litchi's CSV.
    Litchi,
}

impl MissionFormat {
    /// Every format, those whose extension ends in another's first.
    pub const ALL: [Self; 6] =
        [Self::Plan, Self::Fence, Self::Rally, Self::Waypoints, Self::Wpml(None), Self::Litchi];

    /// The extension, without its first dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Waypoints => "waypoints",
            Self::Fence => "fence.waypoints",
            Self::Rally => "rally.waypoints",
            Self::Wpml(_) => "kmz",
            Self::Litchi => "csv",
        }
    }

    /// Whether a DJI aircraft flies it.
    pub const fn is_for_dji(self) -> bool {
        matches!(self, Self::Wpml(_) | Self::Litchi)
    }

    /// The format that the extension of `path` names, in any case.
    pub fn from_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        Self::ALL.into_iter().find(|format| name.ends_with(&format!(".{}", format.extension())))
    }
}

/// Why a plan did not get through the gate.
#[derive(Debug, thiserror::Error)]
pub enum GateError {
    /// The rules have no ground.
    #[error("a mission needs the ground's height, which is not known")]
    NoGround,
    /// The mission would be longer than MAVLink allows.
    #[error("the mission needs {0} items, and MAVLink can number only {MAX_ITEMS}")]
    TooLong(usize),
    /// The step with this number cannot be an item of a list.
    #[error("item {0} is a pattern that only QGroundControl can turn into items")]
    NotAnItem(usize),
    /// A file with this extension cannot hold this part of the flight.
    #[error("a .{0} file cannot hold {1}")]
    CannotHold(&'static str, String),
    /// A KMZ was asked for, and no aircraft is named.
    #[error("a .kmz file must name its DJI aircraft")]
    NoDrone,
    /// A mission for DJI's aircraft was to be sent over MAVLink.
    #[error("this mission is for a DJI aircraft; convert it to a .plan file first")]
    NotMavlink,
    /// The bytes did not read back.
    #[error(transparent)]
    Unreadable(#[from] MissionError),
    /// What was read back did not pass.
    #[error(transparent)]
    Rejected(#[from] Rejection),
}

impl From<TerrainError> for GateError {
    fn from(error: TerrainError) -> Self {
        Self::Rejected(error.into())
    }
}

/// A flyable file whose very bytes were read back and passed by the checker, over known ground.
///
/// Nothing else in wideberth makes the text of a mission, and the link sends nothing else.
///
/// ```compile_fail,E0451
/// use wideberth_formats::mission::CheckedFile;
/// fn forge(real: CheckedFile) -> CheckedFile {
///     CheckedFile { contents: vec!["QGC WPL 110".into()], ..real }
/// }
/// ```
///
/// ```compile_fail,E0624
/// fn encode(plan: &wideberth_core::FlightPlan) {
///     let _ = wideberth_formats::mavlink::Mission::encode(plan, &[]);
/// }
/// ```
#[derive(Clone, Debug)]
pub struct CheckedFile {
    contents: Vec<Vec<u8>>,
    warnings: Vec<String>,
    format: MissionFormat,
    mission: Mission,
    checked: CheckedPlan,
    rules: Rules,
}

impl CheckedFile {
    /// Encodes `plan` as `format`, decodes those bytes, and has `checker` pass what they hold.
    ///
    /// If the plan came from `source`, all that the plan does not model is kept from there.
    pub fn new(
        plan: &FlightPlan,
        source: Option<&Document>,
        format: MissionFormat,
        checker: &Checker,
    ) -> Result<Self, GateError> {
        if checker.rules().ground.is_none() {
            return Err(GateError::NoGround);
        }
        let (rules, waylines) = (checker.rules(), source.and_then(|it| it.waylines.as_ref()));
        let (mut plan, mut losses) = (plan.explicit(rules)?, BTreeSet::new());
        let (contents, mission, flown, mut warnings) = if format.is_for_dji() {
            losses.insert("a fence".into());
            losses.extend((!plan.rally.is_empty()).then(|| "rally points".into()));
            let dji::Written { contents, flown, advice } =
                dji::write(&plan, waylines, format, rules, &mut losses)?;
            (contents, Mission { autopilot: flown.autopilot, ..Mission::default() }, flown, advice)
        } else {
            if plan.autopilot == Some(Autopilot::Dji) {
                losses.extend(waylines.iter().flat_map(|it| &it.extras).map(|&it| it.into()));
                *plan.to_mut() = dji::for_mavlink(&plan, &mut losses);
            }
            let (text, mission, flown) =
                as_items(&plan, source.filter(|_| waylines.is_none()), format)?;
            (vec![text.into()], mission, flown, Vec::new())
        };
        let lost = (!losses.is_empty()).then(|| Vec::from_iter(losses).join("; "));
        warnings.splice(
            ..0,
            lost.map(|lost| format!("a .{} file cannot hold: {lost}", format.extension())),
        );
        Ok(Self {
            contents,
            warnings,
            format,
            mission,
            checked: checker.pass(flown)?,
            rules: rules.clone(),
        })
    }

    /// The mission of `document` as MAVLink carries it to an aircraft, passed by `checker`.
    ///
    /// It is passed for any autopilot if it can be, and else for the one that it names.
    pub fn for_link(document: &Document, checker: &Checker) -> Result<Self, GateError> {
        if document.waylines.is_some() {
            return Err(GateError::NotMavlink);
        }
        listed(&document.mission)?;
        let sent = |autopilot: Option<Autopilot>| {
            let mission = Mission { autopilot, ..document.mission.as_carried() };
            let rounded =
                Document { plan: mission.decode(), mission, source: None, waylines: None };
            Self::new(&rounded.plan, Some(&rounded), MissionFormat::Plan, checker)
        };
        sent(None).or_else(|refusal| match document.mission.autopilot {
            None => Err(refusal),
            named => sent(named),
        })
    }

    /// The file's bytes. A format that cannot hold the whole flight has several files, in order.
    pub fn contents(&self) -> &[Vec<u8>] {
        &self.contents
    }

    /// What it leaves out, and what the pilot must set or do in its place.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// This file with `more` warnings.
    pub fn with_warnings(mut self, more: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(more);
        self
    }

    /// Its format.
    pub fn format(&self) -> MissionFormat {
        self.format
    }

    /// The MAVLink items that it holds.
    pub fn mission(&self) -> &Mission {
        &self.mission
    }

    /// The flight that it was passed as.
    pub fn checked(&self) -> &CheckedPlan {
        &self.checked
    }

    /// The rules that it passed.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }
}

/// The text of `plan` in a `format` of MAVLink items, and the items and the flight that it reads back as.
fn as_items(
    plan: &FlightPlan,
    source: Option<&Document>,
    format: MissionFormat,
) -> Result<(String, Mission, FlightPlan), GateError> {
    if plan.steps.len() > MAX_ITEMS {
        return Err(GateError::TooLong(plan.steps.len()));
    }
    let originals = source.map_or(&[][..], |document| &document.mission.items);
    let mission = Mission::encode(plan, originals).map_err(GateError::NotAnItem)?;
    let text = render(&mission, plan, source, format)?;
    let name = format!("the .{} file", format.extension());
    let Document { mission, plan: decoded, .. } = Document::parse(&name, text.as_bytes())?;
    // A fence or a rally list is flown with the flight that it was made for.
    let flown = match format {
        MissionFormat::Fence => FlightPlan { fences: decoded.fences, ..plan.clone() },
        MissionFormat::Rally => FlightPlan { rally: decoded.rally, ..plan.clone() },
        _ => decoded,
    };
    Ok((text, mission, flown))
}

fn render(
    mission: &Mission,
    plan: &FlightPlan,
    source: Option<&Document>,
    format: MissionFormat,
) -> Result<String, GateError> {
    let items = match (format, source.map(|document| (&document.source, &document.mission))) {
        (MissionFormat::Plan, Some((Some(stored), before))) => {
            // An item that has moved is written afresh.
            let origin = |(step, item): (&Step, &Item)| {
                step.origin.filter(|&index| {
                    !item.fix().is_some_and(|fix| before.items[index].position() != Some(fix.at))
                })
            };
            let origins: Vec<_> = plan.steps.iter().zip(&mission.items).map(origin).collect();
            return Ok(rewrite::render(stored, before, mission, &origins));
        }
        (MissionFormat::Plan, _) => return Ok(plan_writer::render_plan(listed(mission)?)),
        // A list that held its fence among its items keeps it.
        (MissionFormat::Waypoints, Some((None, before))) if has_markers(before) => {
            [mission.items.clone(), mission.fence_items(), mission.rally_items()].concat()
        }
        (MissionFormat::Fence, _) => mission.fence_items(),
        (MissionFormat::Rally, _) => mission.rally_items(),
        _ => listed(mission)?.items.clone(),
    };
    Ok(waypoints::render(&mission.home_item(), &items))
}

fn has_markers(mission: &Mission) -> bool {
    !mission.fences.is_empty() || !mission.rally.is_empty()
}

/// `mission`, if all of it is plain items.
fn listed(mission: &Mission) -> Result<&Mission, GateError> {
    match mission.items.iter().position(|item| item.pattern.is_some()) {
        Some(index) => Err(GateError::NotAnItem(index + 1)),
        None => Ok(mission),
    }
}
