//! An airspace with validated settings, ready to plan in.

use std::sync::Arc;

use wideberth_core::terrain::Terrain;
use wideberth_core::{Airspace, CheckedRoute, Checker, Coord, Flight, Rules, Space};
use wideberth_learn::GridPlanner;
use wideberth_plan::caution::WeightedRegionPlanner;
use wideberth_plan::rrt::Rrt;
use wideberth_plan::{Exact, Planner, Planning};

use crate::fence::{Geofence, geofence};
use crate::{BadInput, Failure, Settings, Summary, advice};

/// The names of the planners among fixed zones.
pub const PLANNERS: [&str; 8] =
    ["exact", "rrt", "random-walk", "q-learning", "epsilon-greedy", "sarsa", "dqn", "dqn-local"];

/// The most stops in one flight.
const MAX_STOPS: usize = 1_000;

/// The longest way between two geographic stops, in metres.
const MAX_LEG_M: f64 = 1_000_000.0;

/// An airspace and a way of flying in it. One problem plans any number of flights, on any threads.
pub struct Problem<'a> {
    pub(crate) planning: Planning<'a>,
    pub(crate) planner: Box<dyn Planner>,
    /// Present if anything is costly.
    pub(crate) cheapest: Option<WeightedRegionPlanner>,
    pub(crate) settings: Settings,
}

/// A checked route and what there is to say about it.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The route.
    pub route: CheckedRoute,
    /// Its figures, waypoints and notes.
    pub summary: Summary,
}

impl<'a> Problem<'a> {
    /// Validates `settings` for `airspace`.
    pub fn new(
        airspace: &'a Airspace,
        settings: &Settings,
        terrain: Option<Arc<dyn Terrain>>,
    ) -> Result<Self, BadInput> {
        if terrain.is_some() && airspace.space() == Space::Planar {
            return Err(BadInput(
                "--terrain needs latitudes and longitudes, so not --planar".into(),
            ));
        }
        let rules = settings.rules(terrain)?;
        let planning = Planning::new(airspace, &rules, settings.height);
        let cheapest = WeightedRegionPlanner::new(planning.checker());
        let planner = planner(settings, cheapest.as_ref())?;
        Ok(Self { planning, planner, cheapest, settings: settings.clone() })
    }

    /// The airspace.
    pub fn airspace(&self) -> &'a Airspace {
        self.checker().airspace()
    }

    /// The rules that the settings give.
    pub fn rules(&self) -> &Rules {
        self.checker().rules()
    }

    /// The checker that every route goes through.
    pub fn checker(&self) -> &Checker<'a> {
        self.planning.checker()
    }

    /// The planning underneath, with what blocks at the flight's height.
    pub fn planning(&self) -> &Planning<'a> {
        &self.planning
    }

    /// The planner that the settings name.
    pub fn planner(&self) -> &dyn Planner {
        &*self.planner
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Plans the flight from the first of `stops` through the others to the last.
    pub fn plan(&self, stops: &[Coord]) -> Result<Plan, Failure> {
        let flown = self.itinerary(stops)?;
        let route = (self.planning.plan(&flown, &*self.planner))
            .map_err(|cause| Failure::explain(self, stops, cause))?;
        let summary = Summary::of(self, &flown, &route)?;
        Ok(Plan { route, summary })
    }

    /// The geofence that a `.plan` file of `plan` holds.
    pub fn geofence(&self, plan: &Plan) -> Geofence {
        let flight = Flight::of_route(plan.route.route(), self.rules());
        geofence(self.checker(), &flight, self.settings.fence_points)
    }

    /// `stops`, validated, and then the start again for a round trip.
    pub(crate) fn itinerary(&self, stops: &[Coord]) -> Result<Vec<Coord>, BadInput> {
        let space = self.airspace().space();
        if !(2..=MAX_STOPS).contains(&stops.len()) {
            return Err(BadInput(format!(
                "a flight has from 2 to {MAX_STOPS} stops, not {}",
                stops.len()
            )));
        }
        let refuse = |cause: String| {
            BadInput(cause + &advice::swap_hint(self.airspace(), stops).unwrap_or_default())
        };
        if let Some(place) = stops.iter().position(|&stop| !space.holds(stop)) {
            let (name, at) = (stop_name(place, stops.len()), space.describe(stops[place]));
            return Err(refuse(format!("{name}, {at}, is out of range")));
        }
        let mut flown = Vec::with_capacity(stops.len() + 1);
        flown.extend(stops.iter().chain(stops.first().filter(|_| self.settings.round_trip)));
        let mut legs_m = flown.windows(2).map(|pair: &[Coord]| space.distance(pair[0], pair[1]));
        match legs_m.find(|&length_m| space == Space::Geographic && length_m > MAX_LEG_M) {
            Some(length_m) => Err(refuse(format!(
                "two stops are {:.0} km apart, and the limit is {} km",
                length_m / 1e3,
                MAX_LEG_M / 1e3
            ))),
            None => Ok(flown),
        }
    }

    /// What looks like a mistake in the settings, or in a flight through `stops`.
    pub fn warnings(&self, stops: &[Coord]) -> Vec<String> {
        advice::warnings(self.checker(), stops)
    }
}

/// What to call the stop at `place` among `count`. The one after the goal is the start again.
pub(crate) fn stop_name(place: usize, count: usize) -> String {
    match place % count {
        0 => "the start".into(),
        last if last + 1 == count => "the goal".into(),
        via => format!("stop {via}"),
    }
}

/// The planner that `settings` name; `cheapest` stands in for the exact one where there are costs.
fn planner(
    settings: &Settings,
    cheapest: Option<&WeightedRegionPlanner>,
) -> Result<Box<dyn Planner>, BadInput> {
    let name = settings.planner.to_ascii_lowercase();
    let model = settings.model.as_deref();
    if model.is_some() && name != "dqn-local" {
        return Err(BadInput("--model is for --planner dqn-local".into()));
    }
    match (name.as_str(), cheapest) {
        (unknown, _) if !PLANNERS.contains(&unknown) => Err(BadInput(format!(
            "there is no planner `{unknown}`\nhint: use {}",
            PLANNERS.join(", ")
        ))),
        ("exact", None) => Ok(Box::new(Exact)),
        ("exact", Some(cheapest)) => Ok(Box::new(cheapest.clone())),
        (_, Some(_)) => Err(BadInput(format!("--caution needs the exact planner, not {name}"))),
        ("rrt", None) => Ok(Box::new(Rrt::new(settings.seed))),
        (_, None) => {
            let planner =
                name.parse().and_then(|method| GridPlanner::new(method, settings.seed, model));
            Ok(Box::new(planner.map_err(|error| BadInput(error.to_string()))?))
        }
    }
}
