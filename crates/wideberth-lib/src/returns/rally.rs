//! The user's places to land, as a mission's rally points.

use wideberth_core::{Envelope, Fix, FlightPlan, Height};

use crate::words::describe_part;
use crate::{Error, Place, Problem, Refusal, Status};

/// The most that autopilots store.
const MOST_RALLY_POINTS: usize = 50;

impl Problem<'_> {
    /// Adds the rally points of the settings to `plan`, whose envelope this is. Each is at the flight's
    /// height above its own ground.
    pub(crate) fn add_rally(
        &self,
        plan: &mut FlightPlan,
        envelope: &Envelope,
    ) -> Result<(), Error> {
        let (airspace, checker, space) = (self.airspace(), self.checker(), plan.space);
        for (number, &[first, second]) in (1..).zip(&self.settings.rally) {
            let (at, name) =
                (space.rounded(space.typed(first, second)), format!("rally point {number}"));
            if number > MOST_RALLY_POINTS {
                return Err(Error::BadStop(
                    name,
                    format!("a flight has {MOST_RALLY_POINTS} at most"),
                ));
            } else if !space.holds(at) {
                return Err(Error::StopOutOfRange(name, space, at, None));
            }
            let during_s = self.rules().with_slack((0.0, envelope.longest_s));
            let is_in_the_way = |part| {
                let reaches_down =
                    airspace.volume(part).floor == Height::GROUND || self.obstacles().blocks(part);
                checker.forbids(part)
                    && reaches_down
                    && checker.is_active_between(part, at, during_s)
            };
            if let Some(span) =
                airspace.spans(at, at, checker.margins().clone(), is_in_the_way).first()
            {
                let cause =
                    format!("{name} is not clear of zone {}", describe_part(airspace, span.part));
                let zones = vec![airspace.zone(span.part).id.clone()];
                return Err(Refusal {
                    at: Some(Place::new(space, at)),
                    zones,
                    ..Refusal::new(Status::StopBlocked, cause)
                }
                .into());
            }
            // ArduPilot keeps whole metres.
            let height_m =
                (envelope.ground.height(at)? - envelope.datum_m + self.settings.height).round();
            plan.rally.push(Fix::above_home(at, height_m));
        }
        Ok(())
    }
}
