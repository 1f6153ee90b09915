//! Giving way in three dimensions and in wind, by conflict probability (after Paielli and
//! Erzberger, 1997): each course is priced at each altitude, by its delay and its risk.
//!
//! The chance of a conflict at a time is that of being too near times that of being level. The first
//! depends only on the course and the second only on the altitude, so all pairs cost little more
//! than the two lists. Times count in the scenario's time scale, unless their names end in `_s`.

use std::f64::consts::TAU;

use wideberth_core::Point;
use wideberth_plan::moving::{LocalPlan, Situation, Trajectory};

use super::TrafficScenario;

/// A manoeuvre is judged as straight between these times.
const TIMES: [f64; SLICES + 1] = [0.0, 0.15, 0.35, 0.6, 0.9, 1.25, 1.65, 2.1, 2.7, 3.5, 4.5];
const SLICES: usize = 10;

/// A course holds one of these headings, or hovers, for one of these times, then follows the guide.
const HEADINGS: u32 = 16;
const HOLDS: [f64; 2] = [0.7, 2.0];

/// The band is tried at this many altitudes.
const LEVELS: u32 = 9;

/// No course is tried if the guide costs less than this much delay.
const NEGLIGIBLE: f64 = 0.02;

/// Each time scale in conflict is worth this delay, which falls by e to this power for each time
/// scale that is left to react.
const CONFLICT_PRICE: f64 = 700.0;
const FALL_WITH_TIME: f64 = 0.8;

/// Flying one vertical separation off the usual altitude is worth this delay.
const CLIMB_PRICE: f64 = 0.005;

/// For how long a forecast keeps an object's departure from its mean velocity, its mean climb, and
/// its departure from that.
const SWERVE_LASTS: f64 = 1.0;
const CLIMB_LASTS: f64 = 2.0;
const SUDDEN_CLIMB_LASTS: f64 = 0.4;

/// The errors of a forecast start at these shares of the two separations.
const LEAST_ERROR: f64 = 0.15;
const LEAST_VERTICAL_ERROR: f64 = 0.13;

/// The horizontal one grows at these shares of the object's speed and of its velocity spread.
const DRIFT_BY_SPEED: f64 = 0.06;
const DRIFT_BY_VELOCITY_SPREAD: f64 = 0.3;

/// The vertical one grows at so many metres a second, plus this share of its climb and its spread.
const LEAST_VERTICAL_DRIFT: f64 = 0.22;
const VERTICAL_DRIFT_BY_CLIMB: f64 = 0.22;

/// An object as of its last report.
#[derive(Clone, Copy, Debug)]
pub(super) struct Intruder {
    pub at: Point,
    pub velocity: Point,
    /// The velocity smoothed over a while, which is small for an aircraft that circles.
    pub mean_velocity: Point,
    /// How far the velocity has lately been from that.
    pub velocity_spread: f64,
    pub altitude_m: Option<f64>,
    pub climb_rate: f64,
    pub mean_climb_rate: f64,
    pub climb_spread: f64,
    pub age_s: f64,
}

/// Where an object is expected at each of `TIMES`, and the scales of the errors.
struct Forecast {
    places: [Point; SLICES + 1],
    altitudes_m: Option<[f64; SLICES + 1]>,
    horizontal_errors_m: [f64; SLICES + 1],
    vertical_errors_m: [f64; SLICES + 1],
}

/// For each intruder and slice of time, the chance of being inside one of the two separations.
type Chances = Vec<f64>;

/// What to fly.
pub(super) struct Manoeuvre {
    pub plan: LocalPlan,
    pub altitude_m: Option<f64>,
}

/// The choice at one moment.
pub(super) struct GiveWay<'a> {
    scenario: &'a TrafficScenario,
    situation: &'a Situation<'a>,
    altitude_m: Option<f64>,
    times_s: [f64; SLICES + 1],
    forecasts: Vec<Forecast>,
}

impl Intruder {
    fn forecast(&self, scenario: &TrafficScenario, times_s: [f64; SLICES + 1]) -> Forecast {
        let spans_s = times_s.map(|time_s| time_s + self.age_s);
        // The present rates give way to the smoothed ones, and a climb to level flight.
        let lasting = |span_s: f64, memory: f64| {
            let memory_s = memory * scenario.time_scale();
            memory_s * (1.0 - (-span_s / memory_s).exp())
        };
        let place = |span_s| {
            let swerve = (self.velocity - self.mean_velocity) * lasting(span_s, SWERVE_LASTS);
            self.at + self.mean_velocity * span_s + swerve
        };
        let rise = |span_s| {
            self.mean_climb_rate * lasting(span_s, CLIMB_LASTS)
                + (self.climb_rate - self.mean_climb_rate) * lasting(span_s, SUDDEN_CLIMB_LASTS)
        };
        let drift = DRIFT_BY_SPEED * self.velocity.length()
            + DRIFT_BY_VELOCITY_SPREAD * self.velocity_spread;
        let vertical_drift = LEAST_VERTICAL_DRIFT
            + VERTICAL_DRIFT_BY_CLIMB * (self.climb_spread + self.mean_climb_rate.abs());
        let noise_m = scenario.sensor.noise_m();
        let least_m = LEAST_ERROR * scenario.separation_m + noise_m;
        let least_vertical_m = LEAST_VERTICAL_ERROR * scenario.vertical_separation_m + noise_m;
        Forecast {
            places: spans_s.map(place),
            altitudes_m: self.altitude_m.map(|now_m| spans_s.map(|span_s| now_m + rise(span_s))),
            horizontal_errors_m: spans_s.map(|span_s| least_m + drift * span_s),
            vertical_errors_m: spans_s.map(|span_s| least_vertical_m + vertical_drift * span_s),
        }
    }
}

/// The chance that a logistic error of this scale takes `distance` within `separation`.
fn chance_within(separation: f64, distance: f64, scale: f64) -> f64 {
    let beyond = |edge: f64| 1.0 / (1.0 + ((distance - edge) / scale).exp());
    if distance > separation + 15.0 * scale {
        0.0
    } else {
        beyond(separation) - beyond(-separation)
    }
}

impl<'a> GiveWay<'a> {
    pub fn new(
        scenario: &'a TrafficScenario,
        situation: &'a Situation<'a>,
        altitude_m: Option<f64>,
        intruders: &[Intruder],
    ) -> Self {
        let times_s = TIMES.map(|time| time * scenario.time_scale());
        let forecasts = intruders.iter().map(|it| it.forecast(scenario, times_s)).collect();
        Self { scenario, situation, altitude_m, times_s, forecasts }
    }

    /// The cheapest manoeuvre, with risk at the share `caution` of its price.
    pub fn cheapest(&self, caution: f64) -> Manoeuvre {
        let time_scale = self.scenario.time_scale();
        let weights: [f64; SLICES] = std::array::from_fn(|slice| {
            let urgency = (-FALL_WITH_TIME * TIMES[slice]).exp();
            caution * CONFLICT_PRICE * urgency * (TIMES[slice + 1] - TIMES[slice])
        });
        let weighed = |chances: Chances| -> Chances {
            chances.iter().zip(weights.iter().cycle()).map(|(it, weight)| it * weight).collect()
        };
        let levels = Vec::from_iter(self.levels().map(|it| (it, weighed(self.level_chances(it)))));
        let price = |course: Trajectory| {
            let near = self.near_chances(&course);
            let costs = levels.iter().map(|(level_m, level)| {
                let risk: f64 = near.iter().zip(level).map(|(near, level)| near * level).sum();
                (course.end().time / time_scale + self.detour_cost(*level_m) + risk, *level_m)
            });
            let (cost, level_m) = costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a level");
            (cost, level_m, course)
        };
        let mut direct = Trajectory::starting_at(self.situation.position);
        self.scenario.fly_on(&mut direct, self.situation.guide);
        let mut best = price(direct);
        if best.0 > best.2.end().time / time_scale + self.detour_cost(best.1) + NEGLIGIBLE {
            let priced = self.evasions().map(price);
            best = priced.fold(best, |best, other| if other.0 < best.0 { other } else { best });
        }
        let (_, altitude_m, trajectory) = best;
        let safe = self.keeps_separation(&trajectory, altitude_m);
        Manoeuvre { plan: LocalPlan { trajectory, safe }, altitude_m }
    }

    /// The altitudes to try, the drone's usual one first.
    fn levels(&self) -> impl Iterator<Item = Option<f64>> {
        let across = self.scenario.band.into_iter().flat_map(|band| {
            let step_m = (band.ceiling_m - band.floor_m) / f64::from(LEVELS - 1);
            (0..LEVELS).map(move |level| Some(band.floor_m + step_m * f64::from(level)))
        });
        [self.scenario.altitude_m].into_iter().chain(across)
    }

    /// The delay that flying at `level_m` is as bad as, which brings the drone back afterward.
    fn detour_cost(&self, level_m: Option<f64>) -> f64 {
        let apart_m = level_m.zip(self.scenario.altitude_m).map_or(0.0, |(a, b)| (a - b).abs());
        CLIMB_PRICE * apart_m / self.scenario.vertical_separation_m
    }

    fn evasions(&self) -> impl Iterator<Item = Trajectory> {
        let Situation { position, guide, is_clear, .. } = *self.situation;
        let ahead = (guide[0] - position).unit();
        let velocities = (1..HEADINGS).map(move |heading| {
            let turn = Point::from_angle(TAU * f64::from(heading) / f64::from(HEADINGS));
            let course = ahead * turn.x + ahead.left() * turn.y;
            course * self.scenario.ground_speed(course)
        });
        let holding = move |velocity, hold: f64| {
            let hold_s = hold * self.scenario.time_scale();
            let mut evasion = Trajectory::holding(position, velocity, hold_s);
            let turn = evasion.end().at;
            is_clear(position, turn).then(|| {
                if !is_clear(turn, guide[0]) {
                    self.scenario.fly_on(&mut evasion, &[position]);
                }
                self.scenario.fly_on(&mut evasion, guide);
                evasion
            })
        };
        let velocities = velocities.chain([Point::default()]);
        velocities.flat_map(move |it| HOLDS.into_iter().filter_map(move |hold| holding(it, hold)))
    }

    /// For each intruder and slice, the least horizontal distance and the scale of its error. The
    /// slices after the arrival are out of reach.
    fn distances(&self, course: &Trajectory) -> impl Iterator<Item = (f64, f64)> {
        let (own, end_s) = (self.times_s.map(|time_s| course.at(time_s)), course.end().time);
        self.forecasts.iter().flat_map(move |forecast| {
            (0..SLICES).map(move |slice| {
                let [from_s, to_s] = [self.times_s[slice], self.times_s[slice + 1]];
                let flown = ((end_s - from_s) / (to_s - from_s)).min(1.0);
                let last = forecast.places[slice].lerp(forecast.places[slice + 1], flown);
                let (from, to) = (forecast.places[slice] - own[slice], last - own[slice + 1]);
                let distance = Point::default().nearest_on(from, to).length();
                let scale = forecast.horizontal_errors_m[slice + 1];
                (if flown > 0.0 { distance } else { f64::INFINITY }, scale)
            })
        })
    }

    /// The same vertically, for a drone that makes for `level_m`. An unknown altitude is level.
    fn gaps(&self, level_m: Option<f64>) -> impl Iterator<Item = Option<(f64, f64)>> {
        let climb_rate = self.scenario.band.map_or(0.0, |band| band.climb_rate);
        let own = self.altitude_m.zip(level_m).map(|(now_m, level_m)| {
            self.times_s.map(|it| level_m.clamp(now_m - climb_rate * it, now_m + climb_rate * it))
        });
        self.forecasts.iter().flat_map(move |forecast| {
            (0..SLICES).map(move |slice| {
                let (own, other) = own.as_ref().zip(forecast.altitudes_m.as_ref())?;
                let [from, to] = [slice, slice + 1].map(|end| other[end] - own[end]);
                Some((from.midpoint(to).abs(), forecast.vertical_errors_m[slice + 1]))
            })
        })
    }

    fn near_chances(&self, course: &Trajectory) -> Chances {
        let separation_m = self.scenario.separation_m;
        let chance = |(distance, scale): (f64, f64)| {
            // The error across the line of sight must be small too.
            chance_within(separation_m, distance, scale) * separation_m / (separation_m + scale)
        };
        self.distances(course).map(chance).collect()
    }

    fn level_chances(&self, level_m: Option<f64>) -> Chances {
        let separation_m = self.scenario.vertical_separation_m;
        let chance = |(gap, scale)| chance_within(separation_m, gap, scale);
        self.gaps(level_m).map(|gap| gap.map_or(1.0, chance)).collect()
    }

    /// Whether the manoeuvre keeps separation if every forecast comes true.
    fn keeps_separation(&self, course: &Trajectory, level_m: Option<f64>) -> bool {
        let TrafficScenario { separation_m, vertical_separation_m, .. } = *self.scenario;
        self.distances(course).zip(self.gaps(level_m)).all(|((distance, _), gap)| {
            distance >= separation_m || gap.is_some_and(|(gap, _)| gap >= vertical_separation_m)
        })
    }
}
