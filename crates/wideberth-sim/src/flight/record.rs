//! The outcome of a flight, in the form that is stored and played back.

use serde::Serialize;
use wideberth_core::{Place, Space};

use super::{SimulationWarning, Unfinished};
use crate::MovingMethod;

/// Where something was. It moves straight and steadily from one sample to the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PathSample {
    /// Seconds on the traffic's clock.
    pub time_s: f64,
    /// The position.
    #[serde(flatten)]
    pub place: Place,
    /// The altitude, where it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alt_m: Option<f64>,
}

/// The nearest that one object came while level with the drone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Encounter {
    /// The object.
    pub id: String,
    /// When, on the traffic's clock.
    pub time_s: f64,
    /// The horizontal distance.
    pub distance_m: f64,
    /// How long before then it had last reported.
    pub report_age_s: f64,
}

/// One object's true path during the flight.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TrafficPath {
    /// The object.
    pub id: String,
    /// Its path.
    pub path: Vec<PathSample>,
}

/// Where an object was believed to be, and where it was expected to go.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Prediction {
    /// Its place then.
    pub from: Place,
    /// Its place a little later.
    pub to: Place,
}

/// A plan and the traffic that it was made for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Replan {
    /// When it was made, on the traffic's clock.
    pub time_s: f64,
    /// The corners of the plan.
    pub plan: Vec<Place>,
    /// The traffic as it was predicted.
    pub predictions: Vec<Prediction>,
}

/// All that happened in a flight.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Simulation {
    /// The method that flew.
    pub method: MovingMethod,
    /// All that made moves: the method, then `+guide` and `+safety` if those made some for it.
    pub flown_by: String,
    /// What the positions mean.
    pub space: Space,
    /// Whether the drone reached the goal.
    pub arrived: bool,
    /// Why it did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Unfinished>,
    /// What the user should know about the input.
    pub warnings: Vec<SimulationWarning>,
    /// Seconds from departure to the end of the path.
    pub duration_s: f64,
    /// The length flown.
    pub length_m: f64,
    /// The horizontal distance that was to be kept.
    pub separation_m: f64,
    /// The closest approach of any object, if one was ever level with the drone.
    pub closest: Option<Encounter>,
    /// Each object that came within the separation, in order of time.
    pub conflicts: Vec<Encounter>,
    /// The spans of time in which no plan was safe, so that the drone kept the most room it could.
    pub no_safe_plan_s: Vec<[f64; 2]>,
    /// How many plans were made.
    pub steps: u32,
    /// In how many of them the safety layer replaced a policy's move.
    pub overrides: u32,
    /// In how many the guide path moved for a policy: to land, or to stay out of a zone.
    pub guided: u32,
    /// The drone's path.
    pub path: Vec<PathSample>,
    /// The objects that were near during the flight.
    pub traffic: Vec<TrafficPath>,
    /// The plans before and after the replan that changed the route most, if one changed it.
    pub replan: Option<[Replan; 2]>,
    /// How long each step's filtering and planning took. It differs from run to run.
    #[serde(skip)]
    pub planning_s: Vec<f64>,
}

impl Simulation {
    /// Whether the drone arrived and kept its separation all the way.
    pub fn succeeded(&self) -> bool {
        self.arrived && self.conflicts.is_empty()
    }
}
