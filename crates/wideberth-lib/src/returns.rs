//! What a lost link would lead to: the stretches whose return is in conflict, and the charge that is left.

mod rally;
mod shadows;

use std::fmt;

use serde::Serialize;
use wideberth_core::{Checker, Envelope, FlightPlan, Hazard, LostLink, Returns, one_line};
use wideberth_draw::number;

use crate::refusal::distinct;
use crate::settings::DEFAULT_BAND_M;
use crate::words::{list, metres};
use crate::{Error, Hint, Place, Problem, Refusal, Setting, Status};

/// Past so many stretches, those that lie within others are left out.
const MOST_STRETCHES: usize = 200;
/// How many stretches one line names.
const NAMED_STRETCHES: usize = 3;
/// A landing with less of the charge than this gets a warning, unless a reserve is stated.
const USUAL_RESERVE: f64 = 0.2;
/// The lowest that a DJI aircraft can be set to return at, in metres.
const LOWEST_DJI_RETURN_M: f64 = 20.0;

/// A stretch of a flight from which the straight return is in conflict.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Return {
    /// Where it begins, in metres along the flight.
    pub from_m: f64,
    /// Where it ends.
    pub to_m: f64,
    /// The identifier of the zone that the return meets. Without one, it meets the ground.
    pub zone: Option<String>,
    /// Where it begins.
    pub at: Place,
    /// Where the return from there leads.
    pub target: Place,
    /// The index of the leg on which it begins.
    #[serde(skip)]
    pub(crate) leg: usize,
}

/// Shares of a full charge, from 0 to 1, at the slowest that the flight can be flown.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reserve {
    /// What is left on landing.
    pub on_landing: f64,
    /// The least that is left after any return; below 0 if it cannot get back.
    pub after_worst_return: Option<f64>,
    /// What must be left.
    pub required: f64,
}

/// What the returns from all of a flight come to.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Outlook {
    /// The stretches from which a straight return after a lost link is in conflict.
    pub returns: Vec<Return>,
    /// The least height above take-off at which every return keeps the least height above the ground.
    pub return_height_m: Option<f64>,
    /// The charge that is left, if the endurance or the battery is known.
    pub reserve: Option<Reserve>,
    /// Whether every return could be worked out.
    #[serde(skip)]
    pub(crate) is_complete: bool,
}

impl Outlook {
    pub(crate) fn of(checker: &Checker, plan: &FlightPlan, envelope: &Envelope) -> Self {
        let Returns { mut hazards, peak_m, drain, is_complete } = checker.returns(plan, envelope);
        if hazards.len() > MOST_STRETCHES {
            let mut reached_m = f64::MIN;
            hazards.retain(|hazard| {
                let reaches_further = hazard.to_m > reached_m;
                reached_m = reached_m.max(hazard.to_m);
                reaches_further
            });
        }
        let stretch = |Hazard { from_m, to_m, part, leg, at, target }| {
            let [at, target] =
                [at, target].map(|it| Place::new(plan.space, plan.space.rounded(it)));
            Return {
                from_m,
                to_m,
                zone: part.map(|part| checker.airspace().zone(part).id.clone()),
                at,
                target,
                leg,
            }
        };
        let (vehicle, least_m) =
            (&checker.rules().vehicle, checker.rules().band_m.unwrap_or(DEFAULT_BAND_M).0);
        let reserve = |own: f64| Reserve {
            on_landing: 1.0 - own,
            after_worst_return: drain.map(|it| 1.0 - it),
            required: vehicle.reserve,
        };
        Self {
            returns: hazards.into_iter().map(stretch).collect(),
            return_height_m: peak_m.map(|peak_m| ((peak_m + least_m) * 10.0 - 1e-6).ceil() / 10.0),
            reserve: envelope.drain(vehicle).filter(|own| own.is_finite()).map(reserve),
            is_complete,
        }
    }

    /// Makes this the outlook of its flight and of `other`'s, which follows after `before_m`.
    pub(crate) fn absorb(&mut self, other: &Self, before_m: f64) {
        let later = |it: &Return| Return {
            from_m: before_m + it.from_m,
            to_m: before_m + it.to_m,
            ..it.clone()
        };
        self.returns.extend(other.returns.iter().map(later));
        self.return_height_m =
            self.return_height_m.zip(other.return_height_m).map(|(a, b)| a.max(b));
        self.reserve = self.reserve.zip(other.reserve).map(|(a, b)| Reserve {
            on_landing: a.on_landing.min(b.on_landing),
            after_worst_return: a
                .after_worst_return
                .zip(b.after_worst_return)
                .map(|(a, b)| a.min(b)),
            ..a
        });
        self.is_complete &= other.is_complete;
    }

    /// The stretches in conflict, joined where they meet.
    pub fn stretches_m(&self) -> Vec<[f64; 2]> {
        let mut stretches: Vec<_> = self.returns.iter().map(|it| [it.from_m, it.to_m]).collect();
        stretches.dedup_by(|next, kept| {
            let joins = next[0] <= kept[1] + 1.0;
            kept[1] = if joins { kept[1].max(next[1]) } else { kept[1] };
            joins
        });
        stretches
    }

    /// What the returns meet, and from where, if any is in conflict.
    fn conflict(&self) -> Option<String> {
        let stretches = Some(self.stretches_m()).filter(|it| !it.is_empty())?;
        let named = stretches
            .iter()
            .take(NAMED_STRETCHES)
            .map(|&[from_m, to_m]| describe_stretch(from_m, to_m));
        let more = (stretches.len() > NAMED_STRETCHES)
            .then(|| format!("{} more stretches", stretches.len() - NAMED_STRETCHES));
        let met =
            distinct(self.returns.iter().map(|it| it.zone.clone().unwrap_or("the ground".into())));
        Some(format!(
            "a return meets {} from {}",
            list(&met),
            named.chain(more).collect::<Vec<_>>().join(" and ")
        ))
    }

    /// The returns in one line, unless nothing is known of them.
    pub(crate) fn line(&self) -> String {
        let height = self
            .return_height_m
            .map(|it| format!("; the least safe return height is {} m", number(it.ceil(), 0)));
        let found = match self.conflict() {
            Some(conflict) if self.returns.iter().any(|it| it.zone.is_some()) => {
                conflict + ", where a rally point is needed"
            }
            Some(conflict) => conflict,
            None if self.is_complete => "clear after a lost link anywhere".into(),
            None => return String::new(),
        };
        found + &height.unwrap_or_default()
    }

    /// What looks too tight, where it breaks no rule.
    pub(crate) fn warnings(&self, is_reserve_stated: bool) -> Vec<String> {
        let Some(reserve) = self.reserve else { return Vec::new() };
        let is_low =
            !is_reserve_stated && (reserve.required..USUAL_RESERVE).contains(&reserve.on_landing);
        let low = is_low.then(|| {
            format!("it lands with {} of its endurance left", percent(reserve.on_landing))
        });
        low.into_iter()
            .chain(self.shortfall().filter(|_| reserve.on_landing >= reserve.required))
            .collect()
    }

    /// What the worst return lacks, if it does not keep the reserve.
    pub(crate) fn shortfall(&self) -> Option<String> {
        let Reserve { after_worst_return, required, .. } = self.reserve?;
        Some(match after_worst_return.filter(|&left| left < required)? {
            ..0.0 => "the charge does not last for a return from every point of the flight".into(),
            left => format!(
                "the worst return leaves {}, under the reserve of {}",
                percent(left),
                percent(required)
            ),
        })
    }
}

fn describe_stretch(from_m: f64, to_m: f64) -> String {
    let [from, to] =
        [from_m, to_m].map(|it| if it < 100.0 { format!("{it:.0} m") } else { metres(it) });
    if from == to { from } else { format!("{from} to {to}") }
}

/// A share, which is never rounded up.
fn percent(share: f64) -> String {
    format!("{}%", (100.0 * share + 1e-6).floor())
}

impl fmt::Display for Return {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let met = self
            .zone
            .as_ref()
            .map_or("the ground".into(), |zone| format!("zone {}", one_line(zone)));
        write!(
            f,
            "from {} along the flight, a return meets {met}",
            describe_stretch(self.from_m, self.to_m)
        )
    }
}

impl fmt::Display for Reserve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} left on landing", percent(self.on_landing))?;
        match self.after_worst_return {
            Some(..0.0) => f.write_str(", and none after the worst return")?,
            Some(left) => write!(f, ", and {} after the worst return", percent(left))?,
            None => {}
        }
        if self.required > 0.0 {
            write!(f, " (reserve {})", percent(self.required))
        } else {
            Ok(())
        }
    }
}

impl Problem<'_> {
    /// Refuses a flight with this `outlook`, if the settings ask for clear returns and it lacks them.
    pub(crate) fn require_clear_returns(&self, outlook: &Outlook) -> Result<(), Error> {
        if !self.settings.clear_returns {
            return Ok(());
        }
        let unknown = || (!outlook.is_complete).then(|| UNKNOWN.into());
        let Some(cause) = outlook.conflict().or_else(|| outlook.shortfall()).or_else(unknown)
        else {
            return Ok(());
        };
        let too_low =
            outlook.return_height_m.filter(|_| outlook.returns.iter().any(|it| it.zone.is_none()));
        let hints = too_low
            .map(|it| Hint::ReturnAt(it.ceil()))
            .into_iter()
            .chain([Hint::Try(&[Setting::Rally])]);
        Err(Refusal {
            hints: hints.collect(),
            at: outlook.returns.first().map(|it| it.at),
            zones: distinct(outlook.returns.iter().filter_map(|it| it.zone.clone())),
            ..Refusal::new(
                Status::GaveUp,
                format!("found no flight whose returns are all clear: {cause}"),
            )
        }
        .into())
    }

    /// Gives `flight` the return height and the action on a lost link that are safe for a DJI aircraft,
    /// which has no rally points. The answer is a warning, if it is to fly on.
    pub(crate) fn prepare_for_dji(&self, flight: &mut FlightPlan) -> Result<Option<String>, Error> {
        let mut flown = FlightPlan {
            autopilot: Some(wideberth_core::Autopilot::Dji),
            rally: Vec::new(),
            ..flight.clone()
        };
        let envelope = Envelope::of(&flown, self.rules())?;
        let safe_m = Outlook::of(self.checker(), &flown, &envelope).return_height_m.map(f64::ceil);
        let heights_m = safe_m
            .into_iter()
            .chain(flight.conduct.return_height_m)
            .chain(self.rules().return_height_m);
        flown.conduct.return_height_m =
            heights_m.reduce(f64::max).map(|it| it.max(LOWEST_DJI_RETURN_M));
        flight.conduct = flown.conduct;
        if flight.conduct.lost_link.is_some() {
            return Ok(None);
        }
        let outlook = Outlook::of(self.checker(), &flown, &envelope);
        let cause = outlook
            .conflict()
            .or_else(|| outlook.shortfall())
            .or_else(|| (!outlook.is_complete).then(|| UNKNOWN.into()));
        flight.conduct.lost_link =
            Some(if cause.is_some() { LostLink::Continue } else { LostLink::Return });
        Ok(cause
            .map(|cause| format!("after a lost link the DJI aircraft is to fly on, since {cause}")))
    }
}

pub(crate) const UNKNOWN: &str = "home or the terrain under some return is not known";
