//! What the drone believes about the traffic: a filter for each object, and its prediction.
//!
//! Times here count in the scenario's time scale, unless their names end in `_S`.

use std::collections::BTreeMap;

use wideberth_core::Point;
use wideberth_plan::moving::Mover;
use wideberth_track::{Filter, FilterError, FilterMethod, FilterSettings};

use super::{Bubble, Fix, Scenario};

/// How far ahead traffic is predicted, and for how long its doubt is let grow.
pub(super) const HORIZON: f64 = 15.0;
const GROWTH_TIME: f64 = 3.0;

/// A silent object is forgotten after this long, or after `MISSED_REPORTS` if that is longer.
pub(super) const MEMORY: f64 = 8.0;
const MISSED_REPORTS: f64 = 3.0;

/// Doubt starts at this share of the separation.
const LEAST_SPREAD: f64 = 0.05;

/// Doubt grows at the sum of these shares of the drone's speed, the object's speed, and the
/// object's restlessness.
const GROWTH_BY_OWN_SPEED: f64 = 0.15;
const GROWTH_BY_SPEED: f64 = 0.12;
const GROWTH_BY_RESTLESSNESS: f64 = 0.6;

/// Anything may turn within about `TURNING_S`, so a time scale much longer than that adds up to
/// this share of the object's speed. A crowd gets next to none of it, and an aircraft most.
const GROWTH_BY_TURNING: f64 = 1.0;
const TURNING_S: f64 = 12.0;

/// An object above or below may begin to close this much faster than it does, in metres a second.
const SUDDEN_CLIMB: f64 = 3.0;

/// It is ignored while it cannot be level within this time.
const LEVEL_WARNING: f64 = 4.0;

/// The Kalman filter's settings, in the scenario's own scale.
pub(super) fn filter_settings(scenario: &Scenario) -> Result<FilterSettings, FilterError> {
    let speed = scenario.vehicle.speed;
    // Even exact reports jitter, which a filter that fully trusts them would take for velocity.
    let noise = scenario.sensor.noise_m().hypot(0.01 * scenario.separation_m);
    FilterSettings::new(FilterMethod::Kalman, noise, speed / scenario.time_scale().sqrt())?
        .with_speed(5.0 * speed)
}

/// One object that has been heard of.
struct Contact {
    plane: Filter<2>,
    height: Option<Filter<1>>,
    /// The longest wait so far for one of its reports. Its velocity is unknown until it has one.
    period: Option<f64>,
    /// Its velocity, smoothed over a while.
    drift: Point,
    /// How far its velocity has lately been from that.
    restlessness: f64,
    /// Its place in the order of first reports, which the future cannot change.
    rank: usize,
}

/// Follows all the traffic.
pub(super) struct Watch {
    contacts: BTreeMap<usize, Contact>,
    heard: usize,
    settings: FilterSettings,
    noise_m: f64,
    bubble: Bubble,
    speed: f64,
    time_scale: f64,
    /// The wait for the latest report that was not an object's first.
    usual_period: Option<f64>,
}

impl Watch {
    pub fn new(scenario: &Scenario) -> Result<Self, FilterError> {
        Ok(Self {
            contacts: BTreeMap::new(),
            heard: 0,
            // A report that surprises may be a swerve, and ignoring one is the greater harm.
            settings: filter_settings(scenario)?.without_gate(),
            noise_m: scenario.sensor.noise_m(),
            bubble: Bubble::of(scenario),
            speed: scenario.vehicle.speed,
            time_scale: scenario.time_scale(),
            usual_period: None,
        })
    }

    /// Takes a report of the object with this key.
    pub fn hear(&mut self, key: usize, fix: Fix) -> Result<(), FilterError> {
        let place = [fix.at.x, fix.at.y];
        let start_height = |altitude| Filter::new(self.settings, fix.time, [altitude]);
        let Some(contact) = self.contacts.get_mut(&key) else {
            let contact = Contact {
                plane: Filter::new(self.settings, fix.time, place)?,
                height: fix.altitude.map(start_height).transpose()?,
                period: None,
                drift: Point::default(),
                restlessness: 0.0,
                rank: self.heard,
            };
            self.heard += 1;
            self.contacts.insert(key, contact);
            return Ok(());
        };
        let period = fix.time - contact.plane.time();
        // Moving two close times to the flight's clock can round them to one.
        if period <= 0.0 {
            return Ok(());
        }
        contact.plane.update(fix.time, place)?;
        match (&mut contact.height, fix.altitude) {
            (Some(filter), Some(altitude)) => _ = filter.update(fix.time, [altitude])?,
            (height, altitude) => *height = altitude.map(start_height).transpose()?,
        }
        let velocity = point(contact.plane.predict(fix.time).velocity);
        if contact.period.is_none() {
            (contact.drift, contact.restlessness) = (velocity, 0.1 * velocity.length());
        }
        let weight = |memory: f64| 1.0 - (-period / (memory * self.time_scale)).exp();
        contact.drift = contact.drift.lerp(velocity, weight(1.0));
        contact.restlessness +=
            (velocity.distance(contact.drift) - contact.restlessness) * weight(GROWTH_TIME);
        contact.period = Some(contact.period.map_or(period, |longest| longest.max(period)));
        self.usual_period = Some(period);
        Ok(())
    }

    /// The predictions from `time` on, in seconds after it. Objects long silent are forgotten.
    pub fn predict(&mut self, time: f64) -> Vec<Mover> {
        self.contacts.retain(|_, contact| {
            let period = contact.period.or(self.usual_period).unwrap_or(f64::INFINITY);
            time - contact.plane.time() <= (MISSED_REPORTS * period).max(MEMORY * self.time_scale)
        });
        let mut contacts: Vec<&Contact> = self.contacts.values().collect();
        contacts.sort_unstable_by_key(|contact| contact.rank);
        contacts.into_iter().filter_map(|contact| self.mover(contact, time)).collect()
    }

    fn mover(&self, contact: &Contact, time: f64) -> Option<Mover> {
        let estimate = contact.plane.predict(time);
        let (age, velocity) = ((time - contact.plane.time()).max(0.0), point(estimate.velocity));
        let turning = GROWTH_BY_TURNING * self.time_scale / (self.time_scale + TURNING_S);
        let growth = match contact.period {
            Some(_) => {
                GROWTH_BY_OWN_SPEED * self.speed
                    + (GROWTH_BY_SPEED + turning) * velocity.length()
                    + GROWTH_BY_RESTLESSNESS * contact.restlessness
            }
            None => self.speed,
        };
        let growth_time = GROWTH_TIME * self.time_scale;
        let staleness = growth * age.min(growth_time.max(contact.period.unwrap_or(0.0)));
        Some(Mover {
            at: point(estimate.position),
            velocity,
            separation: self.bubble.radius,
            spread: LEAST_SPREAD * self.bubble.radius + 2.0 * self.noise_m + staleness,
            growth,
            growth_time,
            from: self.level_from(contact, age)?,
            until: HORIZON * self.time_scale,
        })
    }

    /// How soon the object could be level with the drone, if that is soon enough to matter.
    fn level_from(&self, contact: &Contact, age: f64) -> Option<f64> {
        let (Some((floor, top)), Some(height)) = (self.bubble.band, &contact.height) else {
            return Some(0.0);
        };
        let estimate = height.predict(height.time());
        let (altitude, climb) = (estimate.position[0], estimate.velocity[0]);
        let (gap, closing) =
            if altitude > top { (altitude - top, -climb) } else { (floor - altitude, climb) };
        let gap = gap - 0.2 * (top - floor) - 2.0 * self.noise_m;
        let soonest = gap / (closing.max(0.0) + SUDDEN_CLIMB) - age;
        (soonest < LEVEL_WARNING * self.time_scale).then_some(soonest.max(0.0))
    }
}

fn point([x, y]: [f64; 2]) -> Point {
    Point::new(x, y)
}
