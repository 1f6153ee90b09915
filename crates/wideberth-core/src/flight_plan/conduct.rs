//! What DJI's and Litchi's files set for a whole flight, and what they leave to the place.

use std::borrow::Cow;

use super::{Action, FlightPlan, Vertical, to_centimetre};
use crate::terrain::TerrainError;
use crate::{Autopilot, Ground, Rules};

/// What a file sets for the whole flight, or leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conduct {
    /// What the aircraft does once the link is lost, unless its own settings decide.
    pub lost_link: Option<LostLink>,
    /// The height above home that a return climbs to, in metres, unless its own settings decide.
    pub return_height_m: Option<f64>,
    /// Whether home is only a guess, as the aircraft takes off wherever it stands.
    pub is_home_assumed: bool,
    /// Whether the file leaves open what follows its last waypoint.
    pub is_finish_unknown: bool,
    /// Whether heights above the ground hold only at the waypoints, and only if home is level with
    /// the first.
    pub measures_from_first_waypoint: bool,
}

/// What an aircraft does once the link is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LostLink {
    /// It returns to launch.
    Return,
    /// It flies on.
    Continue,
    /// It hovers.
    Hover,
    /// It lands where it is.
    Land,
}

impl FlightPlan {
    /// The ground that its heights are measured from: that of `rules`, or else level through home.
    pub fn ground(&self, rules: &Rules) -> Ground {
        rules.ground.clone().unwrap_or_else(|| {
            let targets = self.steps.iter().filter_map(|step| step.action.target());
            let altitudes = targets.filter_map(|target| match target.vertical? {
                Vertical::AboveSea(amsl_m) if amsl_m != 0.0 => Some(amsl_m),
                _ => None,
            });
            let stated_m = self.home.and_then(|home| home.amsl_m);
            Ground::Level(stated_m.or_else(|| altitudes.reduce(f64::min)).unwrap_or(0.0))
        })
    }

    /// This plan with the heights that a DJI aircraft works out for itself, as heights above home. Its
    /// steps keep their numbers.
    pub fn explicit(&self, rules: &Rules) -> Result<Cow<'_, Self>, TerrainError> {
        let Some(home) = self.home.filter(|_| self.autopilot == Some(Autopilot::Dji)) else {
            return Ok(Cow::Borrowed(self));
        };
        let (mut plan, ground) = (self.clone(), self.ground(rules));
        if std::mem::take(&mut plan.conduct.measures_from_first_waypoint) {
            plan.measure_from_home(&ground)?;
        }
        let home_m = ground.height(home.at)?;
        let moving = plan.steps.iter_mut().map(|step| &mut step.action);
        let mut moving = moving.filter(|action| action.target().is_some()).peekable();
        // It climbs to its first waypoint's height where it stands, if that is the higher.
        while let Some(action) = moving.next() {
            let Action::TakeOff { to: top, .. } = action else { continue };
            let keeps_height =
                |it: &&mut Action| it.target().is_some_and(|it| it.vertical.is_none());
            let Some(Action::GoTo(level)) = moving.next_if(keeps_height) else { continue };
            let Some(first) = moving.peek().and_then(|it| it.target()?.fix()) else { continue };
            let first_m = match first.vertical {
                Vertical::AboveHome(height_m) => height_m,
                Vertical::AboveSea(amsl_m) => amsl_m - home_m,
                Vertical::AboveGround(height_m) => height_m + ground.height(first.at)? - home_m,
            };
            let least_m = top.vertical.map_or(first_m, Vertical::metres);
            top.vertical = Some(Vertical::AboveHome(least_m.max(first_m)));
            level.to.vertical = top.vertical;
        }
        Ok(Cow::Owned(plan))
    }

    fn measure_from_home(&mut self, ground: &Ground) -> Result<(), TerrainError> {
        let mut first_m = None;
        for step in &mut self.steps {
            let Action::GoTo(waypoint) = &mut step.action else { continue };
            let Some(at) = waypoint.to.at else { continue };
            let ground_m = ground.height(at)?;
            let rise_m = ground_m - *first_m.get_or_insert(ground_m);
            if let Some(Vertical::AboveGround(height_m)) = waypoint.to.vertical {
                waypoint.to.vertical = Some(Vertical::AboveHome(to_centimetre(height_m + rise_m)));
            }
        }
        Ok(())
    }
}
