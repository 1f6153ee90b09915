//! The settings of a flight, and the rules that they give.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use wideberth_core::schedule::parse_time;
use wideberth_core::terrain::Terrain;
use wideberth_core::{Airframe, Battery, Caution, Ground, Rules, Vehicle, Wind};
use wideberth_plan::Cruise;

use crate::fence::FenceBudget;
use crate::{Drone, Error, Setting};

pub(crate) const DEFAULT_BAND_M: (f64, f64) = (30.0, 120.0);
/// The heights at which a flight may cruise, in metres.
pub(crate) const CRUISE_HEIGHTS_M: RangeInclusive<f64> = 2.0..=HIGHEST_M;
/// The margins that may be asked for, in metres.
const MARGINS_M: RangeInclusive<f64> = 0.0..=50_000.0;
/// The greatest height of any kind, in metres.
const HIGHEST_M: f64 = 20_000.0;
pub(crate) const WEEK_S: f64 = 604_800.0;
/// The percentage of a battery that is kept, unless the user says.
const DEFAULT_RESERVE: f64 = 20.0;
/// A departure in another year is a slip of the hand, for which no dated zone would be active.
const YEARS: RangeInclusive<f64> = 2000.0..=2200.0;

/// What a flight is checked against, and how it is planned. Units are metres, seconds and degrees
/// clockwise from north.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    /// The least distance from every zone that has no margin of its own.
    pub margin: f64,
    /// The margins of zones by identifier, name, class, restriction or file. The widest wins.
    pub margin_for: BTreeMap<String, f64>,
    /// The identifiers, names, classes or restrictions of the zones that may be entered.
    pub allow: Vec<String>,
    /// Those of the zones that are costly instead of forbidden.
    pub caution: Vec<String>,
    /// The altitude of the ground, if it is level.
    pub ground: Option<f64>,
    /// The least height above the ground; 30 with terrain.
    pub min_height: Option<f64>,
    /// The greatest height above the ground; 120 with terrain.
    pub max_height: Option<f64>,
    /// The least distance over or under a zone.
    pub vertical_margin: f64,
    /// How far air pressure may move a flight level.
    pub pressure_allowance: f64,
    /// The geoid's height above the ellipsoid. Without it, EGM96's.
    pub geoid: Option<f64>,
    /// When the flight leaves. Without it, every zone is active.
    #[serde(deserialize_with = "time")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", extend("format" = "date-time")))]
    pub depart: Option<Timestamp>,
    /// How early or late it may leave.
    pub slack: f64,
    /// The kind of aircraft. Without it, what a mission says; a planned flight is then a rotor's.
    pub airframe: Option<Airframe>,
    /// The airspeed that it can hold; 10 by default.
    pub speed: Option<f64>,
    /// Its fastest climb; 2.5 by default.
    pub climb_rate: Option<f64>,
    /// Its fastest descent; 1.5 by default.
    pub descent_rate: Option<f64>,
    /// Its longest flight.
    pub endurance: Option<f64>,
    /// Its tightest turn on wings. Alone, it makes the aircraft a wing.
    pub turn_radius: Option<f64>,
    /// The heading on which a wing is launched. Without it, any.
    pub launch_heading: Option<f64>,
    /// A steady wind.
    pub wind: Option<Wind>,
    /// The watt hours in its battery.
    pub battery: Option<f64>,
    /// The watts that it draws in cruise.
    pub cruise_power: Option<f64>,
    /// The watts in a hover. Without them, a rotor's in cruise.
    pub hover_power: Option<f64>,
    /// The watts in its fastest climb. Without them, a third more than the greater of the other two.
    pub climb_power: Option<f64>,
    /// The percentage of its battery and its endurance that must be left on landing; 20 with a battery.
    pub reserve: Option<f64>,
    /// The height above take-off at which it is set to return. Without it, the autopilots' defaults.
    pub return_height: Option<f64>,
    /// Whether a return after a lost link must be clear from every point, and keep the reserve.
    pub clear_returns: bool,
    /// The DJI aircraft that a `.kmz` file is for, such as `m3e`.
    pub drone: Option<String>,
    /// Where a mission takes off that holds no home, as DJI's and Litchi's do not.
    pub home: Option<[f64; 2]>,

    /// The flight's height: above take-off, or above the ground where there is a band.
    pub height: f64,
    /// Whether it flies back from the goal to the start.
    #[serde(rename = "return", alias = "round_trip")]
    pub round_trip: bool,
    /// Whether the way back passes the stops again.
    pub retrace: bool,
    /// Whether it lands at the goal before it flies back.
    pub land_at_goal: bool,
    /// Whether the stops after the start are put in the quickest order.
    pub reorder: bool,
    /// The places other than home where it may land after a lost link.
    pub rally: Vec<[f64; 2]>,
    /// How much later than `depart` it may leave, if that makes the flight shorter.
    pub wait: f64,
    /// The heading on which a wing lands. Without it, into the wind where there is room.
    pub landing_heading: Option<f64>,
    /// The steepest slope on which a wing lands; 5 by default.
    pub glide_slope: Option<f64>,
    /// The width of a costly ring outside the margin of every zone.
    pub caution_ring: f64,
    /// How many metres of plain flight one costly metre is worth.
    pub caution_cost: f64,
    /// The most points in a geofence; 0 for none.
    pub fence_points: usize,
    /// The most bytes that ArduPilot may need for it; 560 by default, unless there are over 64 points.
    pub fence_bytes: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        let rules = Rules::default();
        Self {
            margin: rules.margin_m,
            margin_for: BTreeMap::new(),
            allow: Vec::new(),
            caution: Vec::new(),
            ground: None,
            min_height: None,
            max_height: None,
            vertical_margin: rules.vertical_margin_m,
            pressure_allowance: rules.pressure_allowance_m,
            geoid: None,
            depart: None,
            slack: rules.slack_s,
            airframe: None,
            speed: None,
            climb_rate: None,
            descent_rate: None,
            endurance: None,
            turn_radius: None,
            launch_heading: None,
            wind: None,
            battery: None,
            cruise_power: None,
            hover_power: None,
            climb_power: None,
            reserve: None,
            return_height: None,
            clear_returns: false,
            drone: None,
            home: None,
            rally: Vec::new(),
            height: Cruise::default().height_m,
            round_trip: false,
            retrace: false,
            land_at_goal: false,
            reorder: false,
            wait: 0.0,
            landing_heading: None,
            glide_slope: None,
            caution_ring: rules.caution.ring_m,
            caution_cost: rules.caution.cost,
            fence_points: FenceBudget::USUAL.points,
            fence_bytes: None,
        }
    }
}

impl Settings {
    /// These settings, with those that only planning uses at their defaults.
    pub fn for_check(self) -> Self {
        let Self {
            height,
            round_trip,
            retrace,
            land_at_goal,
            reorder,
            rally,
            wait,
            landing_heading,
            glide_slope,
            caution_ring,
            caution_cost,
            fence_points,
            fence_bytes,
            ..
        } = Self::default();
        Self {
            height,
            round_trip,
            retrace,
            land_at_goal,
            reorder,
            rally,
            wait,
            landing_heading,
            glide_slope,
            caution_ring,
            caution_cost,
            fence_points,
            fence_bytes,
            ..self
        }
    }

    /// The rules that these settings and `terrain` give.
    pub fn rules(&self, terrain: Option<Arc<dyn Terrain>>) -> Result<Rules, Error> {
        let has_band = terrain.is_some() || self.min_height.or(self.max_height).is_some();
        let ground = match (terrain, optional(Setting::Ground, self.ground, -500.0..=9_000.0)?) {
            (Some(_), Some(_)) => return Err(Error::TwoGrounds),
            (None, None) if has_band => return Err(Error::BandWithoutGround),
            (terrain, level) => terrain.map(Ground::Terrain).or(level.map(Ground::Level)),
        };
        let (least_m, most_m) = DEFAULT_BAND_M;
        let least_m =
            within(Setting::MinHeight, self.min_height.unwrap_or(least_m), 0.0..=HIGHEST_M)?;
        let most_m =
            within(Setting::MaxHeight, self.max_height.unwrap_or(most_m), least_m..=HIGHEST_M)?;
        let wind = self.wind.unwrap_or_default();
        for &margin_m in self.margin_for.values() {
            within(Setting::MarginFor, margin_m, MARGINS_M)?;
        }
        if let Some(year) = self
            .depart
            .map(|time| jiff::tz::Offset::UTC.to_datetime(time).year())
            .filter(|&it| !YEARS.contains(&it.into()))
        {
            return Err(Error::Year(year));
        }
        self.dji_drone()?;
        Ok(Rules {
            return_height_m: optional(Setting::ReturnHeight, self.return_height, CRUISE_HEIGHTS_M)?,
            margin_m: within(Setting::Margin, self.margin, MARGINS_M)?,
            margins_for: self.margin_for.clone(),
            allow: self.allow.clone(),
            caution: Caution {
                zones: self.caution.clone(),
                ring_m: within(Setting::CautionRing, self.caution_ring, 0.0..=50_000.0)?,
                cost: within(Setting::CautionCost, self.caution_cost, 1.0..=1e3)?,
            },
            ground,
            band_m: has_band.then_some((least_m, most_m)),
            vertical_margin_m: within(Setting::VerticalMargin, self.vertical_margin, 0.0..=1e4)?,
            pressure_allowance_m: within(
                Setting::PressureAllowance,
                self.pressure_allowance,
                0.0..=1e4,
            )?,
            geoid_m: optional(Setting::Geoid, self.geoid, -110.0..=90.0)?,
            depart: self.depart,
            slack_s: within(Setting::Slack, self.slack, 0.0..=WEEK_S)?,
            vehicle: self.vehicle()?,
            wind: Wind {
                from_deg: within(Setting::Wind, wind.from_deg, -360.0..=360.0)?,
                speed_mps: within(Setting::Wind, wind.speed_mps, 0.0..=1e3)?,
            },
            launch_heading_deg: optional(
                Setting::LaunchHeading,
                self.launch_heading,
                -360.0..=360.0,
            )?,
        })
    }

    fn vehicle(&self) -> Result<Vehicle, Error> {
        let usual = Vehicle::default();
        let rate = |setting, mps: Option<f64>, usual_mps| {
            within(setting, mps.unwrap_or(usual_mps), 0.01..=1e3)
        };
        let turn_radius_m = optional(Setting::TurnRadius, self.turn_radius, 0.0..=2e4)?;
        Ok(Vehicle {
            airframe: self.airframe,
            speed_mps: rate(Setting::Speed, self.speed, usual.speed_mps)?,
            climb_mps: rate(Setting::ClimbRate, self.climb_rate, usual.climb_mps)?,
            descent_mps: rate(Setting::DescentRate, self.descent_rate, usual.descent_mps)?,
            endurance_s: optional(Setting::Endurance, self.endurance, 1.0..=1e7)?,
            battery: self.power()?,
            reserve: within(
                Setting::Reserve,
                self.reserve.or(self.battery.map(|_| DEFAULT_RESERVE)).unwrap_or(0.0),
                0.0..=90.0,
            )? / 100.0,
            // A radius of 0 says that it has no wings.
            turn_radius_m: turn_radius_m.filter(|&radius_m| radius_m > 0.0),
        })
    }

    fn power(&self) -> Result<Option<Battery>, Error> {
        let watts = |setting, value| optional(setting, value, 1.0..=1e6);
        let (cruise_w, hover_w) = (
            watts(Setting::CruisePower, self.cruise_power)?,
            watts(Setting::HoverPower, self.hover_power)?,
        );
        let climb_w = watts(Setting::ClimbPower, self.climb_power)?;
        let Some(energy_wh) = optional(Setting::Battery, self.battery, 0.1..=1e6)? else {
            let powers = [
                (cruise_w, Setting::CruisePower),
                (hover_w, Setting::HoverPower),
                (climb_w, Setting::ClimbPower),
            ];
            return match powers.into_iter().find(|it| it.0.is_some()) {
                Some((_, setting)) => Err(Error::Needs(setting, &[Setting::Battery])),
                None if self.reserve.is_some() && self.endurance.is_none() => {
                    Err(Error::Needs(Setting::Reserve, &[Setting::Endurance, Setting::Battery]))
                }
                None => Ok(None),
            };
        };
        let cruise_w = cruise_w.ok_or(Error::Needs(Setting::Battery, &[Setting::CruisePower]))?;
        // A VTOL hovers on several times what it cruises on.
        let hover_w = hover_w.or((self.airframe != Some(Airframe::Vtol)).then_some(cruise_w));
        let hover_w = hover_w.ok_or(Error::Needs(Setting::Battery, &[Setting::HoverPower]))?;
        Ok(Some(Battery {
            energy_wh,
            hover_w,
            cruise_w,
            climb_w: climb_w.unwrap_or(hover_w.max(cruise_w) * 4.0 / 3.0),
        }))
    }

    pub(crate) fn dji_drone(&self) -> Result<Option<Drone>, Error> {
        self.drone
            .as_deref()
            .map(|name| name.parse().map_err(|_| Error::UnknownDrone(name.into())))
            .transpose()
    }

    /// How flights are flown.
    pub(crate) fn cruise(&self) -> Result<Cruise, Error> {
        let slope_deg = self.glide_slope.unwrap_or(Cruise::default().glide_slope_deg);
        let unmet: [(bool, Setting, &'static [Setting]); 3] = [
            (self.wait > 0.0 && self.depart.is_none(), Setting::Wait, &[Setting::Depart]),
            (self.retrace && !self.round_trip, Setting::Retrace, &[Setting::Return]),
            (self.land_at_goal && !self.round_trip, Setting::LandAtGoal, &[Setting::Return]),
        ];
        if let Some((_, setting, others)) = unmet.into_iter().find(|it| it.0) {
            return Err(Error::Needs(setting, others));
        }
        Ok(Cruise {
            wait_s: within(Setting::Wait, self.wait, 0.0..=WEEK_S)?.floor(),
            explores: true,
            height_m: within(Setting::Height, self.height, CRUISE_HEIGHTS_M)?,
            landing_heading_deg: optional(
                Setting::LandingHeading,
                self.landing_heading,
                -360.0..=360.0,
            )?,
            glide_slope_deg: within(Setting::GlideSlope, slope_deg, 1.0..=45.0)?,
        })
    }
}

pub(crate) fn within(
    setting: Setting,
    value: f64,
    range: RangeInclusive<f64>,
) -> Result<f64, Error> {
    if range.contains(&value) { Ok(value) } else { Err(Error::OutOfRange(setting, value, range)) }
}

pub(crate) fn optional(
    setting: Setting,
    value: Option<f64>,
    range: RangeInclusive<f64>,
) -> Result<Option<f64>, Error> {
    value.map(|value| within(setting, value, range)).transpose()
}

/// A time in any spelling that users type.
fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    text.as_deref().map(parse_time).transpose().map_err(serde::de::Error::custom)
}
