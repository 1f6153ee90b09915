//! The options of a flight as the command, the map and Python take them. This is where the
//! laboratory's planners plug into the library, by name.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wideberth::{Airspace, Failure, Planner, Problem, Settings, Terrain, Wording};
use wideberth_learn::{GridMethod, GridPlanner};
use wideberth_plan::rrt::Rrt;

/// The library's settings, and the planner that follows them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct FlightOptions {
    /// The planner.
    pub planner: PlannerName,
    /// The seed of a planner that uses chance.
    pub seed: u64,
    /// A trained model for `dqn-local`, in place of the shipped one. JSON cannot set it, since no
    /// request to the map may name a path.
    #[serde(skip)]
    pub model: Option<PathBuf>,
    /// All else.
    #[serde(flatten)]
    pub settings: Settings,
}

impl FlightOptions {
    /// The problem that these options pose in `airspace`, with all its words in the terms of `wording`.
    /// Its results name the method that really planned.
    ///
    /// ```
    /// use wideberth::{Airspace, Coord, Plain, Space};
    /// use wideberth_options::FlightOptions;
    ///
    /// let airspace = Airspace::new(Space::Planar, Vec::new())?;
    /// let options = FlightOptions { planner: "q-learning".parse()?, ..FlightOptions::default() };
    /// let problem = options.problem(&airspace, None, &Plain).unwrap();
    /// assert_eq!(problem.plan(&[Coord::new(0.0, 0.0), Coord::new(9.0, 0.0)])?.summary.planner, "q-learning");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn problem<'a>(
        &self,
        airspace: &'a Airspace,
        terrain: Option<Arc<dyn Terrain>>,
        wording: &'static dyn Wording,
    ) -> Result<Problem<'a>, Box<Failure>> {
        let worded = |error: wideberth::Error| Box::new(error.failure(wording));
        let problem =
            Problem::new(airspace, &self.settings, terrain).map_err(worded)?.with_wording(wording);
        let model = self.model.as_deref();
        let (name, planner): (_, Box<dyn Planner>) = match self.planner {
            PlannerName::Learned(method) => {
                let planner =
                    GridPlanner::new(method, self.seed, model).map_err(Failure::bad_input)?;
                (PlannerName::Learned(planner.method()), Box::new(planner))
            }
            name if model.is_some() => {
                return Err(Failure::bad_input(format!("{name} takes no model")).into());
            }
            PlannerName::Rrt => (PlannerName::Rrt, Box::new(Rrt::new(self.seed))),
            PlannerName::Exact => return Ok(problem),
        };
        problem.with_planner(&name.to_string(), planner).map_err(worded)
    }
}

/// A planner among fixed zones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("enum" = Self::all().collect::<Vec<_>>())))]
#[serde(try_from = "String", into = "String")]
pub enum PlannerName {
    /// The shortest route.
    #[default]
    Exact,
    /// A rapidly-exploring random tree.
    Rrt,
    /// A learner on a grid.
    Learned(GridMethod),
}

impl PlannerName {
    /// Every planner.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Exact, Self::Rrt].into_iter().chain(GridMethod::learners().map(Self::Learned))
    }

    /// Every planner's name, as a list for people.
    pub fn listed() -> String {
        Self::all().map(String::from).collect::<Vec<_>>().join(", ")
    }
}

/// A word that names no planner.
#[derive(Debug, thiserror::Error)]
#[error("there is no planner `{0}`; choose from {all}", all = PlannerName::listed())]
pub struct UnknownPlanner(String);

impl FromStr for PlannerName {
    type Err = UnknownPlanner;

    fn from_str(word: &str) -> Result<Self, UnknownPlanner> {
        Self::all()
            .find(|name| name.to_string().eq_ignore_ascii_case(word))
            .ok_or_else(|| UnknownPlanner(word.into()))
    }
}

impl fmt::Display for PlannerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact => f.write_str("exact"),
            Self::Rrt => f.write_str("rrt"),
            Self::Learned(method) => method.fmt(f),
        }
    }
}

impl TryFrom<String> for PlannerName {
    type Error = UnknownPlanner;

    fn try_from(word: String) -> Result<Self, UnknownPlanner> {
        word.parse()
    }
}

impl From<PlannerName> for String {
    fn from(name: PlannerName) -> Self {
        name.to_string()
    }
}
