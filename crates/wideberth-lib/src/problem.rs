//! An airspace with validated settings, ready to plan and check in.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use wideberth_core::terrain::Terrain;
use wideberth_core::{
    Action, Airspace, CheckedPlan, Checker, Coord, Fix, FlightPlan, Home, Rules, Space, Target,
};
use wideberth_plan::caution::WeightedRegionPlanner;
use wideberth_plan::{Exact, Flight, Obstacles, Planner, Planning};

use crate::fence::{FenceBudget, Geofence, geofence};
use crate::survey::Covered;
use crate::{Error, Itinerary, Plain, Refusal, Settings, Summary, Wording, coverage, remarks};

/// The most stops in one flight.
pub(crate) const MAX_STOPS: usize = 1_000;

/// The longest way between two geographic stops, in metres.
pub(crate) const MAX_LEG_M: f64 = 1_000_000.0;

/// An airspace and a way of flying in it. One problem serves any number of flights, on any threads.
#[derive(Clone)]
pub struct Problem<'a> {
    pub(crate) planning: Planning<'a>,
    /// A planner in place of the exact one, with its name.
    pub(crate) plugged: Option<(String, Arc<dyn Planner>)>,
    /// Present if anything is costly.
    pub(crate) weighted: Option<WeightedRegionPlanner>,
    pub(crate) settings: Settings,
    pub(crate) wording: &'static dyn Wording,
}

/// A planned flight that the checker has passed, and what there is to say about it.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The flight.
    pub flight: CheckedPlan,
    /// Its figures, waypoints and notes.
    pub summary: Summary,
    /// For a survey, its site and what is left out.
    pub covered: Option<Arc<Covered>>,
    pub(crate) fence: OnceLock<Geofence>,
}

impl<'a> Problem<'a> {
    /// Validates `settings` for `airspace`. It plans with the exact planner.
    pub fn new(
        airspace: &'a Airspace,
        settings: &Settings,
        terrain: Option<Arc<dyn Terrain>>,
    ) -> Result<Self, Error> {
        if terrain.is_some() && airspace.space() == Space::Planar {
            return Err(Error::TerrainInPlane);
        }
        let planning = Planning::new(airspace, &settings.rules(terrain)?, settings.cruise()?);
        let weighted = WeightedRegionPlanner::new(planning.checker());
        Ok(Self { planning, plugged: None, weighted, settings: settings.clone(), wording: &Plain })
    }

    /// This problem with another `planner`, which results call `name`. Its routes go through the
    /// same checker.
    pub fn with_planner(self, name: &str, planner: Box<dyn Planner>) -> Result<Self, Error> {
        match self.weighted {
            Some(_) => Err(Error::CostsNeedExact(name.into())),
            None => Ok(Self { plugged: Some((name.into(), planner.into())), ..self }),
        }
    }

    /// This problem with notes and warnings in the terms of `wording`.
    pub fn with_wording(self, wording: &'static dyn Wording) -> Self {
        Self { wording, ..self }
    }

    /// The airspace.
    pub fn airspace(&self) -> &'a Airspace {
        self.checker().airspace()
    }

    /// The rules that the settings give.
    pub fn rules(&self) -> &Rules {
        self.checker().rules()
    }

    /// The checker that every flight goes through.
    pub fn checker(&self) -> &Checker<'a> {
        self.planning.checker()
    }

    /// Plans the flight from the first of `stops` through the others to the last.
    pub fn plan(&self, stops: &[Coord]) -> Result<Plan, Error> {
        self.plan_itinerary(&Itinerary {
            stops: stops.iter().map(|&at| at.into()).collect(),
            has_free_goal: false,
        })
    }

    /// Plans the flight through the stops of `itinerary`, with what it asks for at each.
    pub fn plan_itinerary(&self, itinerary: &Itinerary) -> Result<Plan, Error> {
        self.visiting(itinerary).map_err(|error| self.with_warnings(error))
    }

    /// `error`, with what looks like a mistake in the settings if it is a refusal.
    pub(crate) fn with_warnings(&self, mut error: Error) -> Error {
        if let Error::Refused(refusal) = &mut error {
            refusal.warnings = remarks::setting_warnings(self);
        }
        error
    }

    fn visiting(&self, itinerary: &Itinerary) -> Result<Plan, Error> {
        self.require_height_in_band()?;
        let visits = self.visits(itinerary)?;
        let flight = self.planning.plan_stops(&visits.places, &visits.duties, self.planner());
        let mut flight = flight.map_err(|cause| Refusal::explain(self, &visits, cause))?;
        if self.plugged.is_some() || self.weighted.is_some() {
            flight.shortest =
                self.planning.shortest(&visits.places).unwrap_or_else(|_| visits.places.clone());
        }
        let shortest = flight.shortest.clone();
        let mut plan =
            self.with_clear_returns(&visits, self.plan_of(&visits.places, flight)?, &shortest)?;
        // No flight can do without the stays that the stops ask for.
        let least_s = plan.summary.least_duration_s
            + visits.duties.iter().map(|duty| duty.hold_s.ceil()).sum::<f64>();
        plan.summary.least_duration_s = least_s.min(plan.summary.duration_s);
        if self.settings.reorder || itinerary.stops.iter().any(|stop| !stop.name.is_empty()) {
            plan.summary.list_stops(
                visits.origins.iter().map(|&origin| (origin, &itinerary.stops[origin])),
            );
        }
        Ok(plan)
    }

    /// `flight`, which goes through `stops`, with its summary.
    pub(crate) fn plan_of(
        &self,
        stops: &[Coord],
        Flight { mut checked, shortest }: Flight,
    ) -> Result<Plan, Error> {
        if !self.settings.rally.is_empty() {
            let (problem, mut plan) = (self.leaving_as(&checked), checked.plan().clone());
            problem.add_rally(&mut plan, checked.envelope())?;
            checked = problem.checker().pass(plan)?;
        }
        let summary = Summary::of(&self.leaving_as(&checked), stops, &checked, &shortest)?;
        let summary = Summary { wait_s: self.delay_s(&checked), ..summary };
        Ok(Plan { flight: checked, summary, covered: None, fence: OnceLock::new() })
    }

    /// The geofence that goes with `plan`, which this problem made.
    pub fn geofence<'p>(&self, plan: &'p Plan) -> &'p Geofence {
        let fence =
            || geofence(self.as_flown(plan).checker(), plan.flight.envelope(), self.fence_budget());
        plan.fence.get_or_init(fence)
    }

    /// This problem with the departure of `plan`, which may have waited.
    pub fn as_flown(&self, plan: &Plan) -> Cow<'_, Self> {
        self.leaving_as(&plan.flight)
    }

    fn leaving_as(&self, flight: &CheckedPlan) -> Cow<'_, Self> {
        match self.delay_s(flight) {
            0.0 => Cow::Borrowed(self),
            delay_s => {
                Cow::Owned(Self { planning: self.planning.delayed(delay_s), ..self.clone() })
            }
        }
    }

    fn delay_s(&self, flight: &CheckedPlan) -> f64 {
        let departures = flight.depart().zip(self.rules().depart);
        departures.map_or(0.0, |(own, planned)| own.duration_since(planned).as_secs_f64())
    }

    /// `plan` with the home of the settings if it holds none, and with all its heights worked out.
    pub fn placed(&self, plan: &FlightPlan) -> Result<FlightPlan, Error> {
        let mut plan = plan.clone();
        if let Some([first, second]) =
            self.settings.home.filter(|_| plan.home.is_none() || plan.conduct.is_home_assumed)
        {
            let at = plan.space.typed(first, second);
            if !plan.space.holds(at) {
                return Err(Error::StopOutOfRange("home".into(), plan.space, at, None));
            }
            (plan.home, plan.conduct.is_home_assumed) = (Some(Home { at, amsl_m: None }), false);
        }
        Ok(plan.explicit(self.rules())?.into_owned())
    }

    /// The flight that takes off at the first of `line`, follows it at its heights above there, in
    /// metres, and lands at the last. It is for [`Self::check`].
    pub fn flight_along(&self, line: &[(Coord, f64)]) -> Result<FlightPlan, Error> {
        let stops: Vec<_> = line.iter().map(|&(at, _)| at).collect();
        // Unlike stops, these need no search, so there may be any number of them.
        stops
            .windows(2)
            .chain((stops.len() < 2).then_some(&stops[..]))
            .try_for_each(|leg| self.itinerary(leg).map(drop))?;
        let fixes: Vec<_> =
            line.iter().map(|&(at, height_m)| Fix::above_home(at, height_m)).collect();
        let take_off = Action::TakeOff { to: fixes[0].into(), transitions: true };
        let land = Action::Land(Target { vertical: None, ..fixes[fixes.len() - 1].into() });
        let actions = [take_off].into_iter().chain(fixes[1..].iter().copied().map(Action::go_to));
        Ok(FlightPlan {
            space: self.airspace().space(),
            home: Some(Home { at: stops[0], amsl_m: None }),
            steps: actions.chain([land]).map(Into::into).collect(),
            ..FlightPlan::default()
        })
    }

    /// What looks like a mistake in the settings, or in a flight through `stops`.
    pub fn warnings(&self, stops: &[Coord]) -> Vec<String> {
        [remarks::setting_warnings(self), coverage::gaps(self, stops)].concat()
    }

    /// What blocks every flight.
    pub(crate) fn obstacles(&self) -> &Obstacles<'a> {
        self.planning.obstacles()
    }

    pub(crate) fn planner(&self) -> &dyn Planner {
        match (&self.plugged, &self.weighted) {
            (Some((_, planner)), _) => &**planner,
            (None, Some(weighted)) => weighted,
            (None, None) => &Exact,
        }
    }

    pub(crate) fn planner_name(&self) -> &str {
        self.plugged.as_ref().map_or("exact", |(name, _)| name)
    }

    pub(crate) fn fence_budget(&self) -> FenceBudget {
        FenceBudget::new(self.settings.fence_points, self.settings.fence_bytes)
    }

    pub(crate) fn require_height_in_band(&self) -> Result<(), Error> {
        let height_m = self.settings.height;
        match self.rules().band_m {
            Some(band_m) if !(band_m.0..=band_m.1).contains(&height_m) => {
                Err(Error::HeightOutsideBand(height_m, band_m))
            }
            _ => Ok(()),
        }
    }

    /// `stops`, validated, and then the start again for a round trip.
    pub(crate) fn itinerary(&self, stops: &[Coord]) -> Result<Vec<Coord>, Error> {
        let space = self.airspace().space();
        if !(2..=MAX_STOPS).contains(&stops.len()) {
            return Err(Error::StopCount(stops.len()));
        }
        let swapped = || coverage::swapped(self.airspace(), stops);
        if let Some(place) = stops.iter().position(|&stop| !space.holds(stop)) {
            return Err(Error::StopOutOfRange(
                stop_name(place, stops.len()),
                space,
                stops[place],
                swapped(),
            ));
        }
        let mut flown = Vec::with_capacity(stops.len() + 1);
        flown.extend(stops.iter().chain(stops.first().filter(|_| self.settings.round_trip)));
        let mut legs_m = flown.windows(2).map(|pair: &[Coord]| space.distance(pair[0], pair[1]));
        match legs_m.find(|&length_m| space == Space::Geographic && length_m > MAX_LEG_M) {
            Some(length_m) => Err(Error::StopsTooFar(length_m, swapped())),
            None => Ok(flown),
        }
    }
}

/// What to call the stop at `place` among `count`.
fn stop_name(place: usize, count: usize) -> String {
    match place {
        0 => "the start".into(),
        last if last + 1 == count => "the goal".into(),
        via => format!("stop {via}"),
    }
}
