//! What a result assumed, what it did not check, and what in its input looks like a mistake.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use wideberth_core::envelope::{Assumption, Sweep};
use wideberth_core::terrain::TerrainError;
use wideberth_core::{Approach, Checker, Coord, Envelope, FlightPlan, Ground, one_line};
use wideberth_draw::number;
use wideberth_formats::zones::{Skipped, ZoneFile};

use crate::crossed::{Crossed, Terms, crossed};
use crate::refusal::distinct;
use crate::words::{duration, list, metres};
use crate::{Outlook, Problem, Setting, coverage};

/// Clearance is measured up to this distance, in metres.
const FARTHEST_M: f64 = 500_000.0;
/// Most countries' limit on a drone's height above the ground, in metres.
const USUAL_CEILING_M: f64 = 120.0;
/// The most zones whose terms are printed. JSON has them all.
const NAMED_TERMS: usize = 8;

/// What the results of planning, checking and repair all say about a flight.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Remarks {
    /// The least distance from a zone that blocks, in metres. There is none in a conflict, or if no
    /// such zone is within 500 km.
    pub clearance_m: Option<f64>,
    /// The margin of the zone that is so near.
    pub clearance_margin_m: Option<f64>,
    /// The zones that a clear flight crosses on the map, each with the reason that it may.
    pub zones_crossed: Vec<Crossed>,
    /// The conditions, contacts and permits of those that it may enter.
    pub terms: Vec<Terms>,
    /// Its returns after a lost link, and its reserve.
    #[serde(flatten)]
    pub outlook: Outlook,
    /// The departures for which a clear flight holds, up to a week each way, if one was given.
    pub departure_window: Option<DepartureWindow>,
    /// What was not verified.
    pub unchecked: Vec<Unchecked>,
    /// What was assumed.
    pub notes: Vec<String>,
    /// What looks like a mistake.
    pub warnings: Vec<String>,
    /// The records of zone files that gave no zone, and so do not block.
    pub skipped: Vec<Skipped>,
    /// Whether a zone lies near the flight on the map, at whatever heights and times.
    #[serde(skip)]
    is_among_zones: bool,
}

/// A range of departures.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DepartureWindow {
    /// The first.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub earliest: Timestamp,
    /// The last.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub latest: Timestamp,
}

impl fmt::Display for DepartureWindow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "holds for departures from {:.0} to {:.0}", self.earliest, self.latest)
    }
}

/// Something that a result does not vouch for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Unchecked {
    /// No zones were given, or they seem not to cover the flight's place or time.
    Zones,
    /// The ground is not known, so the flight may meet it.
    Ground,
    /// The airframe is not known, so a wing's turns and climb-out are not covered.
    Airframe,
    /// The aircraft's endurance is not known.
    Endurance,
    /// The flight ends in the air.
    Landing,
    /// Some returns after a lost link: home is not known, or the terrain under them is not.
    #[strum(serialize = "lost link")]
    LostLink,
    /// The file holds no home, so one was assumed.
    Home,
    /// The file does not say what follows its last waypoint.
    Finish,
}

impl Unchecked {
    /// What it means, in a sentence.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Zones => "no zones were given, or they seem not to cover this place or time",
            Self::Ground => "the ground is not known, so the flight may meet it",
            Self::Airframe => {
                "the airframe is not known, so a wing's turns and climb-out are not covered"
            }
            Self::Endurance => "neither the endurance nor the battery is known",
            Self::Landing => "the mission ends in the air",
            Self::LostLink => crate::returns::UNKNOWN,
            Self::Home => "the file holds no home, so one was assumed",
            Self::Finish => "the file does not say what follows its last waypoint",
        }
    }
}

impl Remarks {
    /// The remarks on `plan`, and if it `is_clear` its approaches to the nearest zones.
    pub(crate) fn of(
        problem: &Problem,
        plan: &FlightPlan,
        envelope: &Envelope,
        stops: &[Coord],
        is_clear: bool,
    ) -> Result<(Self, Vec<Approach>), TerrainError> {
        let checker = problem.checker();
        let gaps = coverage::gaps(problem, stops);
        let outlook = Outlook::of(checker, plan, envelope);
        let unchecked = unchecked(checker, plan, envelope, !gaps.is_empty(), &outlook);
        let tight = outlook.warnings(problem.settings.reserve.is_some());
        let warnings =
            [setting_warnings(problem), gaps, flight_warnings(problem, plan, envelope)?, tight];
        let remarks = Self {
            unchecked,
            outlook,
            notes: notes(problem, plan, envelope),
            warnings: warnings.concat(),
            ..Self::default()
        };
        if !is_clear {
            return Ok((remarks, Vec::new()));
        }
        let (nearest, window) = (nearest(checker, envelope)?, checker.departure_window(envelope)?);
        let (zones_crossed, terms) = crossed(checker, envelope)?;
        let remarks = Self {
            clearance_m: nearest.first().map(|near| near.distance_m),
            clearance_margin_m: nearest.first().map(|near| checker.margins().of(near.part)),
            zones_crossed,
            terms,
            departure_window: window
                .map(|it| DepartureWindow { earliest: it.start, latest: it.end }),
            is_among_zones: nearest.is_empty() && is_among_zones(checker, envelope),
            ..remarks
        };
        Ok((remarks, nearest))
    }

    /// Adds what reading the zone files gave, for a flight that leaves at `depart` or now. The
    /// files' own warnings come before all others.
    pub fn add_zone_files(&mut self, files: &ZoneFile, depart: Option<Timestamp>) {
        let validity = files.validity_warning(depart.unwrap_or_else(Timestamp::now));
        self.warnings.splice(..0, files.warnings.iter().cloned().chain(validity));
        let note = |name| format!("zones were read by the mapping `{name}`");
        self.notes.extend(files.mappings.iter().map(note));
        self.skipped.extend_from_slice(&files.skipped);
    }

    /// Makes these the remarks on this flight and on the one of `other`, which follows after `before_m`.
    pub(crate) fn absorb(&mut self, other: &Self, before_m: f64) {
        self.outlook.absorb(&other.outlook, before_m);
        if other.clearance_m.is_some_and(|it| self.clearance_m.is_none_or(|own_m| it < own_m)) {
            (self.clearance_m, self.clearance_margin_m) =
                (other.clearance_m, other.clearance_margin_m);
        }
        let both = self.departure_window.zip(other.departure_window);
        self.departure_window = both.map(|(a, b)| DepartureWindow {
            earliest: a.earliest.max(b.earliest),
            latest: a.latest.min(b.latest),
        });
        fn add_new<T: Clone>(own: &mut Vec<T>, others: &[T], is_same: impl Fn(&T, &T) -> bool) {
            let new: Vec<T> = others
                .iter()
                .filter(|it| !own.iter().any(|known| is_same(known, it)))
                .cloned()
                .collect();
            own.extend(new);
        }
        add_new(&mut self.zones_crossed, &other.zones_crossed, |a, b| a.zone == b.zone);
        add_new(&mut self.terms, &other.terms, PartialEq::eq);
        add_new(&mut self.unchecked, &other.unchecked, PartialEq::eq);
        add_new(&mut self.notes, &other.notes, PartialEq::eq);
        add_new(&mut self.warnings, &other.warnings, PartialEq::eq);
    }

    /// The clearance in words.
    pub(crate) fn clearance(&self) -> String {
        match self.clearance_m {
            Some(distance_m) => metres(distance_m),
            None if self.is_among_zones => "no zone blocks at its heights and times".into(),
            None => "no zone nearby".into(),
        }
    }

    /// The remarks for people, each a heading and its text.
    pub(crate) fn lines(&self) -> Vec<(&'static str, String)> {
        let crossed = self.zones_crossed.iter().map(Crossed::to_string);
        let unchecked = self.unchecked.iter().map(Unchecked::to_string);
        let mut lines = vec![("crosses", list(&crossed.collect::<Vec<_>>()))];
        lines.extend(self.terms.iter().take(NAMED_TERMS).map(|terms| ("terms", terms.to_string())));
        lines.extend([
            ("returns", self.outlook.line()),
            (
                "reserve",
                self.outlook.reserve.map(|reserve| reserve.to_string()).unwrap_or_default(),
            ),
            ("window", self.departure_window.map(|window| window.to_string()).unwrap_or_default()),
            ("unchecked", list(&unchecked.collect::<Vec<_>>())),
        ]);
        lines.extend(self.notes.iter().map(|note| ("note", note.clone())));
        lines.retain(|(_, text)| !text.is_empty());
        lines
    }
}

fn unchecked(
    checker: &Checker,
    plan: &FlightPlan,
    envelope: &Envelope,
    has_gaps: bool,
    outlook: &Outlook,
) -> Vec<Unchecked> {
    let rules = checker.rules();
    let all = [
        (Unchecked::Zones, has_gaps || checker.airspace().zones().is_empty()),
        (Unchecked::Ground, rules.ground.is_none()),
        (Unchecked::Airframe, envelope.airframe.is_none()),
        (Unchecked::Endurance, rules.vehicle.usable_s().is_none()),
        (Unchecked::Landing, envelope.duration_s.is_none() && !plan.conduct.is_finish_unknown),
        (Unchecked::LostLink, !outlook.is_complete),
        (Unchecked::Home, plan.conduct.is_home_assumed),
        (Unchecked::Finish, plan.conduct.is_finish_unknown),
    ];
    all.into_iter().filter_map(|(what, applies)| applies.then_some(what)).collect()
}

/// The safe defaults that are in force.
fn notes(problem: &Problem, plan: &FlightPlan, envelope: &Envelope) -> Vec<String> {
    let (rules, wording, mut notes) = (problem.rules(), problem.wording, Vec::new());
    let name = |setting| wording.name(setting);
    if rules.ground.is_none() {
        let grounds = wording.any_of(&[Setting::Ground, Setting::Terrain]);
        notes.push(format!("without {grounds}, every zone blocks whatever its height limits"));
    }
    if rules.depart.is_none()
        && problem.airspace().zones().iter().any(|zone| !zone.schedule.is_always())
    {
        notes.push(format!("without {}, every zone counts as active", name(Setting::Depart)));
    }
    if envelope.airframe.is_none() {
        notes.push(format!(
            "without {}, it turns as a rotor, and has a wing's slopes and final return too",
            name(Setting::Airframe)
        ));
    }
    if let Some(home) = envelope.home.filter(|_| plan.conduct.is_home_assumed) {
        notes.push(format!(
            "without {}, it is taken to take off at {}",
            name(Setting::Home),
            plan.space.describe(home)
        ));
    }
    notes.extend(envelope.assumptions.iter().filter_map(|assumption| {
        Some(match *assumption {
            Assumption::AnyLaunchHeading(reach_m) => {
                format!(
                    "without {}, the climb-out may go {} in any direction",
                    name(Setting::LaunchHeading),
                    metres(reach_m)
                )
            }
            Assumption::TurnRadius(radius_m) => {
                format!(
                    "without {}, it turns on {}, as at 30° of bank",
                    name(Setting::TurnRadius),
                    metres(radius_m)
                )
            }
            Assumption::LoiterRadius(radius_m) => {
                format!("where no radius is given, it circles up to {} out", metres(radius_m))
            }
            Assumption::DefaultReturn => {
                "a return is flown at the autopilots' default heights".into()
            }
            Assumption::EndsInAir => {
                "the mission ends in the air, where a rotor hovers and a wing returns".into()
            }
            Assumption::OpenEnded(seconds) => {
                format!("a wait or a loop without an end lasts up to {}", duration(seconds))
            }
            Assumption::LandsLong(_) | Assumption::HomeAltitude(..) => return None,
        })
    }));
    notes
}

/// What looks like a mistake in the flight itself.
fn flight_warnings(
    problem: &Problem,
    plan: &FlightPlan,
    envelope: &Envelope,
) -> Result<Vec<String>, TerrainError> {
    let mut warnings = Vec::new();
    for assumption in &envelope.assumptions {
        warnings.extend(match *assumption {
            Assumption::HomeAltitude(stated_m, ground_m) => {
                let [stated, ground] = [stated_m, ground_m].map(|amsl_m| number(amsl_m, 0));
                Some(format!("the mission puts home {stated} m above the sea, and the ground there is at {ground} m; both were checked"))
            }
            Assumption::LandsLong(beyond_m) => Some(format!("the landing is too steep or too high, and may end {} further on", metres(beyond_m))),
            _ => None,
        });
    }
    if let Ground::Terrain(terrain) = &envelope.ground {
        let void =
            |it: &Sweep| terrain.bridged_void(it.from.lat_lon(), it.to.lat_lon(), it.spread_m);
        warnings.extend(envelope.sweeps.iter().find_map(void).map(|at| {
            let at = envelope.space.describe(at.into());
            format!("the terrain has a small void at {at}, taken as high as it can be, so the flight may be higher over the ground")
        }));
    }
    let space = plan.space;
    if problem
        .settings
        .home
        .is_some_and(|[first, second]| envelope.home != Some(space.typed(first, second)))
    {
        warnings.push(format!(
            "this flight has its own home, so {} is not used",
            problem.wording.name(Setting::Home)
        ));
    }
    if let Some((planned, flown)) = plan.airframe.zip(envelope.airframe).filter(|(a, b)| a != b) {
        warnings
            .push(format!("the mission was made for a {planned}, and was checked for a {flown}"));
    }
    if problem.rules().band_m.is_none_or(|(_, most_m)| most_m > USUAL_CEILING_M) {
        let height_m = problem.checker().cruise_heights(envelope)?.map_or(0.0, |it| it.highest_m);
        if height_m > USUAL_CEILING_M + 0.05 {
            let over = if problem.rules().ground.is_some() { "the ground" } else { "take-off" };
            let height = number(height_m, 1);
            warnings.push(format!("the flight reaches {height} m above {over}, and most countries allow {USUAL_CEILING_M} m"));
        }
    }
    Ok(warnings)
}

/// What looks like a mistake in the settings.
pub(crate) fn setting_warnings(problem: &Problem) -> Vec<String> {
    let (airspace, rules, mut warnings) = (problem.airspace(), problem.rules(), Vec::new());
    let matches_none = |word: &&String| !airspace.zones().iter().any(|it| it.answers_to(word));
    let names_no_file =
        |word: &&String| !airspace.zones().iter().any(|it| it.answers_to_or_is_from(word));
    for (setting, words) in [
        (Setting::Allow, Vec::from_iter(rules.allow.iter().filter(matches_none))),
        (Setting::Caution, rules.caution.zones.iter().filter(matches_none).collect()),
        (Setting::MarginFor, rules.margins_for.keys().filter(names_no_file).collect()),
    ] {
        warnings.extend(words.into_iter().map(|word| {
            format!("{} matches no zone", problem.wording.given(setting, &one_line(word)))
        }));
    }
    for word in &rules.allow {
        // A class or a restriction is meant to hold across files.
        let is = |text: &String| text.trim().eq_ignore_ascii_case(word.trim());
        let named = airspace.zones().iter().filter(|zone| is(&zone.id) || is(&zone.name));
        let files = distinct(named.filter_map(|zone| Some(zone.file.as_deref()?.into())));
        warnings.extend((files.len() > 1).then(|| {
            let given = problem.wording.given(Setting::Allow, &one_line(word));
            format!("{given} lifts zones in several files: {}; a permit names one", list(&files))
        }));
    }
    warnings
}

/// How near a zone with `margin_m` must be to count as passed, in metres.
pub(crate) fn close_m(margin_m: f64) -> f64 {
    margin_m * 2.0 + 1.0
}

/// The approaches to the zones that a flight passes, or to the nearest if it passes none.
fn nearest(checker: &Checker, envelope: &Envelope) -> Result<Vec<Approach>, TerrainError> {
    let mut reach_m = close_m(checker.margins().widest_m());
    loop {
        let approaches = checker.approaches(envelope, reach_m)?;
        if !approaches.is_empty() || reach_m >= FARTHEST_M {
            return Ok(approaches);
        }
        reach_m = (reach_m * 8.0).min(FARTHEST_M);
    }
}

fn is_among_zones(checker: &Checker, envelope: &Envelope) -> bool {
    envelope.sweeps.iter().any(|sweep| {
        !checker
            .airspace()
            .spans(sweep.from, sweep.to, sweep.spread_m + close_m(checker.rules().margin_m), |_| {
                true
            })
            .is_empty()
    })
}
