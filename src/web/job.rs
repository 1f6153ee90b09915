//! A job: all that the user has chosen in one tab of the map.

mod archive;
mod site;

use serde::{Deserialize, Serialize};
use wideberth::brief::BriefSettings;
use wideberth::repair::RepairOptions;
use wideberth::{Camera, Duty, Itinerary, LatLon, Settings, Stop};
use wideberth_options::FlightOptions;

pub use archive::{EXTENSION, STEM, open, save};
pub use site::{Shape, SurveyTask, read_site};

use super::Workspace;
use super::simulation::TrafficTask;

/// All that the user has chosen, beside the files.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Job {
    pub task: Task,
    /// The start, any stops and the goal. One that is not placed yet is null.
    pub stops: Vec<Option<MapStop>>,
    pub settings: FlightOptions,
    pub survey: SurveyTask,
    /// Whether the mission is to be repaired, and not only checked.
    pub repairs: bool,
    pub repair: RepairOptions,
    pub traffic: TrafficTask,
    pub brief: BriefSettings,
}

impl Default for Job {
    fn default() -> Self {
        Self {
            task: Task::Route,
            stops: vec![None, None],
            settings: FlightOptions::default(),
            survey: SurveyTask {
                camera: Some("m3e".into()),
                width: Some(100.0),
                ..SurveyTask::default()
            },
            repairs: false,
            repair: RepairOptions::default(),
            traffic: TrafficTask::usual(),
            brief: BriefSettings::default(),
        }
    }
}

/// What is to be worked out. Each has a tab.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Route,
    Survey,
    Mission,
    Traffic,
}

impl Task {
    /// `options`, with those that this task does not take at their defaults.
    pub fn narrow(self, options: FlightOptions) -> FlightOptions {
        let FlightOptions { seed, settings: all, .. } = options;
        let usual = Settings::default();
        let unrouted = |all| Settings {
            round_trip: false,
            retrace: false,
            land_at_goal: false,
            reorder: false,
            ..all
        };
        match self {
            Self::Route => FlightOptions { settings: Settings { home: None, ..all }, ..options },
            Self::Survey => {
                let Settings { home, caution_ring, caution_cost, .. } = usual;
                let settings = Settings { home, caution_ring, caution_cost, ..unrouted(all) };
                FlightOptions { settings, ..FlightOptions::default() }
            }
            Self::Mission => {
                FlightOptions { settings: Settings { wait: 0.0, ..unrouted(all) }, ..options }
            }
            // As in the command, zones block at every height and time.
            Self::Traffic => {
                let Settings { margin, margin_for, allow, speed, .. } = all;
                let settings = Settings { margin, margin_for, allow, speed, ..usual };
                FlightOptions { seed, settings, ..FlightOptions::default() }
            }
        }
    }
}

impl Job {
    /// The options of its task. As on the page, terrain takes the place of level ground.
    pub fn options(&self, workspace: &Workspace) -> FlightOptions {
        let mut options = self.task.narrow(self.settings.clone());
        options.settings.ground.take_if(|_| workspace.has_terrain());
        options
    }

    /// Its stops, if all are placed that its task uses.
    pub fn placed_stops(&self) -> Option<Vec<MapStop>> {
        match (self.task, &self.stops[..]) {
            (Task::Traffic, [start, .., goal]) => Some(vec![start.clone()?, goal.clone()?]),
            (_, all @ [_, _, ..]) => all.iter().cloned().collect(),
            _ => None,
        }
    }
}

/// A stop, with the columns that a file of stops may have.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct MapStop {
    #[serde(flatten)]
    pub at: LatLon,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// Metres above the ground, if not the flight's height.
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<f64>,
    /// Seconds that it stays.
    #[serde(skip_serializing_if = "Option::is_none")]
    hold: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    photo: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    land: Option<bool>,
}

impl From<Stop> for MapStop {
    fn from(Stop { name, at, duty }: Stop) -> Self {
        Self {
            at: at.lat_lon(),
            name: Some(name).filter(|name| !name.is_empty()),
            height: duty.height_m,
            hold: Some(duty.hold_s).filter(|&seconds| seconds > 0.0),
            photo: duty.camera.map(|_| true),
            land: duty.lands.then_some(true),
        }
    }
}

/// The flight through `stops`, whose last is the goal.
pub fn itinerary(stops: &[MapStop]) -> Itinerary {
    let stop = |stop: &MapStop| Stop {
        name: stop.name.clone().unwrap_or_default(),
        at: stop.at.into(),
        duty: Duty {
            height_m: stop.height,
            hold_s: stop.hold.unwrap_or(0.0),
            camera: (stop.photo == Some(true)).then_some(Camera::Photo),
            lands: stop.land == Some(true),
        },
    };
    Itinerary { stops: stops.iter().map(stop).collect(), has_free_goal: false }
}
