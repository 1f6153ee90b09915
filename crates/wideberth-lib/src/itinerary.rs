//! The stops as the user gives them, and as they are flown: in order, and with the way back.

use wideberth_core::{Airframe, Coord, Duty, Space, Stop, one_line};
use wideberth_plan::order::Visiting;

use crate::{Error, Problem, Setting};

/// How often the order of the stops is shaken.
const KICKS: usize = 2_000;
/// The longest stay at a stop, which is what autopilots can store, in seconds.
const LONGEST_HOLD_S: f64 = 65_535.0;

/// The stops of a flight.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Itinerary {
    /// The first is the start.
    pub stops: Vec<Stop>,
    /// Whether reordering may put another stop last.
    pub has_free_goal: bool,
}

/// The stops in the order flown.
pub(crate) struct Visits {
    pub places: Vec<Coord>,
    /// For each place, unless none has any.
    pub duties: Vec<Duty>,
    /// The place of each in the itinerary.
    pub origins: Vec<usize>,
    /// The place of the goal, after which the flight returns.
    pub goal: usize,
    /// Those that the user has given, by their place in the itinerary.
    names: Vec<String>,
}

impl Visits {
    /// The flight from home through the ends of a survey's lines, and back.
    pub fn of_survey(space: Space, places: Vec<Coord>) -> Self {
        let names =
            places.iter().map(|&at| format!("the line at {}", space.describe(at))).collect();
        let origins = (0..places.len() - 1).chain([0]).collect();
        Self { goal: places.len(), places, duties: Vec::new(), origins, names }
    }

    /// What to call the stop at `place`.
    pub fn name(&self, place: usize) -> String {
        let origin = self.origins[place.min(self.origins.len() - 1)];
        match self.names[origin].as_str() {
            _ if origin == 0 => "the start".into(),
            "" if self.origins.get(self.goal) == Some(&origin)
                && origin + 1 == self.names.len() =>
            {
                "the goal".into()
            }
            "" => format!("stop {origin}"),
            name if self.goal == self.places.len() => name.into(),
            name => format!("stop `{}`", one_line(name)),
        }
    }
}

impl Problem<'_> {
    /// `itinerary`, validated, and as the settings have it flown.
    pub(crate) fn visits(&self, itinerary: &Itinerary) -> Result<Visits, Error> {
        let (stops, settings) = (&itinerary.stops, &self.settings);
        let places: Vec<Coord> = stops.iter().map(|stop| stop.at).collect();
        self.itinerary(&places)?;
        let mut origins = if settings.reorder {
            self.best_order(&places, itinerary.has_free_goal)
        } else {
            (0..stops.len()).collect()
        };
        let mut duties: Vec<Duty> = origins.iter().map(|&origin| stops[origin].duty).collect();
        let goal = stops.len() - 1;
        duties[goal].lands |= settings.land_at_goal;
        let back = if settings.retrace { 0..goal } else { 0..usize::from(settings.round_trip) };
        for place in back.rev() {
            origins.push(origins[place]);
            duties.push(Duty { height_m: duties[place].height_m, ..Duty::default() });
        }
        let visits = Visits {
            places: origins.iter().map(|&origin| places[origin]).collect(),
            duties: if duties.iter().all(|duty| *duty == Duty::default()) {
                Vec::new()
            } else {
                duties
            },
            origins,
            goal,
            names: stops.iter().map(|stop| stop.name.clone()).collect(),
        };
        (0..visits.duties.len()).try_for_each(|place| self.require_sound(&visits, place))?;
        Ok(visits)
    }

    fn require_sound(&self, visits: &Visits, place: usize) -> Result<(), Error> {
        let (duty, rules) = (visits.duties[place], self.rules());
        let (least_m, most_m) =
            rules.band_m.unwrap_or(crate::settings::CRUISE_HEIGHTS_M.into_inner());
        let is_midway = (1..visits.places.len() - 1).contains(&place);
        let fault = if duty
            .height_m
            .is_some_and(|height_m| !(least_m.max(2.0)..=most_m).contains(&height_m))
        {
            format!("its height must be from {} to {most_m} m", least_m.max(2.0))
        } else if !(0.0..=LONGEST_HOLD_S).contains(&duty.hold_s) {
            format!("its hold must be from 0 to {LONGEST_HOLD_S} s")
        } else if duty.lands
            && is_midway
            && rules.vehicle.airframe_for(None) == Some(Airframe::Wing)
        {
            format!("a wing cannot take off again; see {}", self.wording.name(Setting::Airframe))
        } else {
            return Ok(());
        };
        Err(Error::BadStop(visits.name(place), fault))
    }

    /// The order of `places` that takes the least time round what blocks every flight.
    fn best_order(&self, places: &[Coord], has_free_goal: bool) -> Vec<usize> {
        let (mut partners, last) = (vec![None; places.len()], places.len() - 1);
        if !has_free_goal {
            (partners[0], partners[last]) = (Some(last), Some(0));
        }
        let visiting = Visiting {
            obstacles: self.obstacles(),
            places,
            partners: &partners,
            returns: self.settings.round_trip && !self.settings.retrace,
            surcharge_m: &|_, _| 0.0,
            bend_m: 0.0,
            kicks: KICKS,
        };
        visiting.best_order().0
    }
}
