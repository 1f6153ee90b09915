//! The briefing for a mission: its check, its operational volumes, and one page that shows it all.

mod page;
mod volumes;

use std::fmt;
use std::path::Path;

use serde::Serialize;
use wideberth_core::{Envelope, FlightPlan, Space, Zone};
use wideberth_formats::file::Fingerprint;
use wideberth_formats::zones::{self, ZoneFile};

pub use volumes::{BriefSettings, Volumes};

use crate::words::{list, metres};
use crate::{Error, Problem, Verdict};

/// All that a pilot should know of a mission.
#[derive(Clone, Debug, Serialize)]
pub struct Briefing {
    /// Its check.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Its operational volumes.
    #[serde(flatten)]
    pub volumes: Volumes,
    /// The files that it was made from, the mission first.
    pub inputs: Vec<Fingerprint>,
    #[serde(skip)]
    plan: FlightPlan,
    #[serde(skip)]
    envelope: Envelope,
}

/// A kind of file for a [`Briefing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BriefFormat {
    /// The page, which needs no other file.
    Html,
    /// The three volumes.
    Kml,
    /// The same.
    GeoJson,
}

impl BriefFormat {
    const NAMED: [(&str, Self); 3] =
        [("html", Self::Html), ("kml", Self::Kml), ("geojson", Self::GeoJson)];

    /// The kind that the extension of `path` names.
    pub fn for_path(path: &Path) -> Result<Self, Error> {
        let named = Self::NAMED
            .iter()
            .find(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it.0)));
        named
            .map(|it| it.1)
            .ok_or_else(|| Error::Format(path.into(), Self::NAMED.map(|it| it.0).into()))
    }
}

impl Briefing {
    /// Whether the mission is clear, and its contingency volume meets no zone.
    pub fn is_clear(&self) -> bool {
        self.verdict.clear && self.volumes.contingency_zones.is_empty()
    }

    /// The flight geography, the contingency volume and the ground risk buffer, as zones.
    pub fn outlines(&self) -> Vec<Zone> {
        self.volumes.outlines(&self.envelope)
    }
}

impl Problem<'_> {
    /// The briefing for `plan`, which was made from `inputs`.
    pub fn brief(
        &self,
        plan: &FlightPlan,
        settings: &BriefSettings,
        inputs: Vec<Fingerprint>,
    ) -> Result<Briefing, Error> {
        let plan = self.placed(plan)?;
        let (envelope, findings) = self.checker().examine(&plan)?;
        Ok(Briefing {
            verdict: Verdict::of(self, &plan, &envelope, &findings)?,
            volumes: Volumes::of(self, &plan, &envelope, settings)?,
            inputs,
            plan,
            envelope,
        })
    }

    /// The text of the file in `format` for `briefing`, which this problem made.
    pub fn render_briefing(&self, briefing: &Briefing, format: BriefFormat) -> String {
        match format {
            BriefFormat::Html => page::render(self, briefing),
            BriefFormat::Kml => zones::to_kml(&briefing.outlines()),
            BriefFormat::GeoJson => zones::to_geojson(
                &ZoneFile { zones: briefing.outlines(), ..ZoneFile::default() },
                Space::Geographic,
            ),
        }
    }
}

impl fmt::Display for Briefing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let volumes = &self.volumes;
        let [aside, high, buffer] =
            [volumes.contingency_m, volumes.contingency_height_m, volumes.ground_risk_buffer_m]
                .map(metres);
        let met = match &volumes.contingency_zones[..] {
            [] => "no zone".into(),
            zones => list(zones),
        };
        writeln!(f, "{}", self.verdict)?;
        writeln!(
            f,
            "contingency volume: {aside} beyond the flight geography and {high} high; it meets {met}"
        )?;
        write!(f, "ground risk buffer: {buffer} beyond that\nnote: {}", volumes::CAVEAT)
    }
}
