//! A day's flights: each with its own departure, height and vehicle, and all kept apart.

mod orders;
mod separation;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wideberth_core::{Ground, one_line};
use wideberth_formats::file;

pub use orders::{Order, Orders};
pub use separation::Encounter;

use crate::settings::{WEEK_S, optional, within};
use crate::{Error, Failure, Files, Output, Plan, Problem, Setting, Settings, Summary};
use separation::{Separation, Track};

/// The most flights that are planned each on their own terms.
const MOST_FLIGHTS: usize = 10_000;
/// How often a flight is planned again for a later departure, which may change its route.
const MOST_DELAYS: usize = 20;

/// How flights are kept apart. Units are metres and seconds.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DaySettings {
    /// Two flights must stay this far apart. Without it, they are not compared.
    pub separation: Option<f64>,
    /// They must do so even if one is this much earlier or later than expected.
    pub separation_time: f64,
    /// How much later a flight may leave, to keep apart from those before it.
    pub delay: f64,
}

impl Default for DaySettings {
    fn default() -> Self {
        Self { separation: None, separation_time: 60.0, delay: 0.0 }
    }
}

/// The flights of a table, in its order.
#[derive(Clone, Debug, Serialize)]
pub struct Day {
    /// One for each row.
    pub flights: Vec<DayFlight>,
    /// Each two that come within the separation.
    pub encounters: Vec<Encounter>,
    /// What looks like a mistake in the table or the settings.
    pub warnings: Vec<String>,
}

/// What became of one row.
#[derive(Clone, Debug, Serialize)]
pub struct DayFlight {
    /// Its identifier, or else the number of its row.
    pub id: String,
    /// How many seconds later it leaves, to keep apart.
    pub delay_s: f64,
    /// The checked flight, or why there is none.
    #[serde(flatten, serialize_with = "as_json")]
    pub result: Result<Plan, Failure>,
    /// The time that planning and checking took.
    #[serde(skip)]
    pub took: Duration,
    #[serde(skip)]
    settings: Settings,
}

fn as_json<S: serde::Serializer>(
    result: &Result<Plan, Failure>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match result {
        Ok(plan) => plan.summary.serialize(serializer),
        Err(failure) => failure.serialize(serializer),
    }
}

impl Day {
    /// Adds the warnings of the `files` that [`Problem::day_files`] made for it.
    pub fn add_warnings(&mut self, files: &[(Files, Vec<PathBuf>)]) {
        let plans = self.flights.iter_mut().filter_map(|flight| flight.result.as_mut().ok());
        plans.zip(files).for_each(|(plan, (files, _))| {
            plan.summary.remarks.warnings.extend_from_slice(&files.warnings)
        });
    }

    /// Its own warnings, and for each flight its others, its returns in conflict, or why it has no route.
    pub fn all_warnings(&self) -> Vec<String> {
        let of_flight = |flight: &DayFlight| {
            let texts = match &flight.result {
                Ok(Plan { summary: Summary { remarks, .. }, .. }) => {
                    let own =
                        remarks.warnings.iter().filter(|it| !self.warnings.contains(it)).cloned();
                    own.chain((!remarks.outlook.returns.is_empty()).then(|| remarks.outlook.line()))
                        .collect()
                }
                Err(failure) => vec![failure.error.clone()],
            };
            texts
                .iter()
                .map(|text| format!("flight {}: {text}", one_line(&flight.id)))
                .collect::<Vec<_>>()
        };
        self.warnings.iter().cloned().chain(self.flights.iter().flat_map(of_flight)).collect()
    }
}

impl DayFlight {
    /// Its figures, if it has a route.
    pub fn summary(&self) -> Option<&Summary> {
        self.result.as_ref().ok().map(|plan| &plan.summary)
    }

    /// `ok`, or the kind of failure.
    pub fn status(&self) -> &'static str {
        self.result.as_ref().map_or_else(|failure| failure.status.into(), |_| "ok")
    }

    fn track(&self) -> Option<Track> {
        let flight = &self.result.as_ref().ok()?.flight;
        Some(Track::of(flight.envelope(), flight.depart()?))
    }
}

impl<'a> Problem<'a> {
    /// Plans and checks each of `orders`, whose vehicles' profiles lie in `folder`. A bad row fails alone.
    pub fn day(
        &self,
        orders: &Orders,
        folder: &Path,
        settings: &DaySettings,
    ) -> Result<Day, Error> {
        let distance_m = optional(Setting::Separation, settings.separation, 0.1..=1e5)?;
        let seconds = within(Setting::SeparationTime, settings.separation_time, 0.0..=WEEK_S)?;
        let most_s = within(Setting::Delay, settings.delay, 0.0..=WEEK_S)?;
        let lacks_time = || {
            self.settings.depart.is_none()
                && orders.rows.iter().flatten().any(|order| order.depart.is_none())
        };
        if most_s > 0.0 && distance_m.is_none() {
            return Err(Error::Needs(Setting::Delay, &[Setting::Separation]));
        } else if distance_m.is_some() && lacks_time() {
            return Err(Error::Table(
                "flights can be kept apart only if each has a departure".into(),
            ));
        } else if orders.rows.len() > MOST_FLIGHTS {
            return Err(Error::Table(format!(
                "a table with its own departures, heights, vehicles or missions has {MOST_FLIGHTS} rows at most"
            )));
        }
        let fly = |(row, order): (usize, &Result<Order, _>)| {
            let settings = order
                .clone()
                .map_err(|cause| cause.to_string())
                .and_then(|order| Ok((self.settings_for(&order, folder)?, order)));
            match settings {
                Ok((settings, order)) => self.fly(orders.id(row), &order, settings),
                Err(cause) => DayFlight {
                    id: orders.id(row),
                    delay_s: 0.0,
                    result: Err(Failure::bad_input(cause)),
                    took: Duration::ZERO,
                    settings: Settings::default(),
                },
            }
        };
        let mut flights: Vec<DayFlight> = orders.rows.par_iter().enumerate().map(fly).collect();
        let mut encounters = Vec::new();
        if let Some(distance_m) = distance_m {
            let separation = Separation { distance_m, seconds };
            if most_s > 0.0 {
                self.spread(&mut flights, orders, separation, most_s);
            }
            let tracks: Vec<_> = flights
                .iter()
                .filter_map(|flight| Some((&flight.id[..], flight.track()?)))
                .collect();
            encounters = separation.encounters(&tracks);
        }
        let first = orders
            .rows
            .iter()
            .flatten()
            .next()
            .map_or(Vec::new(), |order| order.query.into_iter().collect());
        Ok(Day {
            flights,
            encounters,
            warnings: [orders.warnings.clone(), self.warnings(&first)].concat(),
        })
    }

    /// Each of `outputs` for each flight of `day` that has a route, with the paths to name them by: the
    /// flight's identifier in `folder`.
    pub fn day_files(
        &self,
        day: &Day,
        folder: &Path,
        outputs: &[Output],
    ) -> Result<Vec<(Files, Vec<PathBuf>)>, Error> {
        let flown =
            || day.flights.iter().filter_map(|flight| Some((flight, flight.result.as_ref().ok()?)));
        let mut stems = std::collections::HashSet::new();
        if let Some((flight, _)) =
            flown().find(|(flight, _)| !stems.insert(file_stem(&flight.id).to_lowercase()))
        {
            return Err(Error::Table(format!(
                "two flights would be written as `{}`",
                one_line(&file_stem(&flight.id))
            )));
        }
        let files = |(flight, plan): (&DayFlight, &Plan)| {
            let paths = outputs.iter().map(|output| {
                folder.join(format!("{}.{}", file_stem(&flight.id), output.extension()))
            });
            Ok((
                self.with_settings(&flight.settings)?.files(std::slice::from_ref(plan), outputs)?,
                paths.collect(),
            ))
        };
        flown().collect::<Vec<_>>().into_par_iter().map(files).collect()
    }

    /// This problem with other `settings`, on the same terrain.
    fn with_settings(&self, settings: &Settings) -> Result<Self, Error> {
        let terrain = if let Some(Ground::Terrain(terrain)) = &self.rules().ground {
            Some(terrain.clone())
        } else {
            None
        };
        Ok(Self {
            plugged: self.plugged.clone(),
            wording: self.wording,
            ..Self::new(self.airspace(), settings, terrain)?
        })
    }

    fn settings_for(&self, order: &Order, folder: &Path) -> Result<Settings, String> {
        let mut settings = self.settings.clone();
        settings.depart = order.depart.or(settings.depart);
        settings.height = order.height_m.unwrap_or(settings.height);
        if let Some(name) = &order.vehicle {
            let path = folder.join(&**name);
            let profile = file::read(&if path.is_file() {
                path
            } else {
                folder.join(format!("{name}.toml"))
            })
            .map_err(|cause| cause.to_string())?;
            let unusable =
                |cause| format!("cannot use the vehicle profile {}: {cause}", one_line(name));
            settings.replace_vehicle(&file::text(&profile)).map_err(unusable)?;
        }
        Ok(settings)
    }

    fn fly(&self, id: String, order: &Order, settings: Settings) -> DayFlight {
        let started = Instant::now();
        let result = self.with_settings(&settings).and_then(|problem| problem.plan(&order.query));
        DayFlight {
            id,
            delay_s: 0.0,
            result: result.map_err(|error| error.failure(self.wording)),
            took: started.elapsed(),
            settings,
        }
    }

    /// Delays each flight, in the order of their departures, by the least that keeps it apart from those
    /// before. One for which `most_s` is not enough stays as it is.
    fn spread(
        &self,
        flights: &mut [DayFlight],
        orders: &Orders,
        separation: Separation,
        most_s: f64,
    ) {
        let mut waiting: Vec<(Timestamp, usize)> = (0..flights.len())
            .filter_map(|row| Some((flights[row].summary()?.depart?, row)))
            .collect();
        waiting.sort_unstable();
        let mut settled: Vec<Track> = Vec::new();
        for (first, row) in waiting {
            let (mut trial, Ok(order)) = (flights[row].clone(), &orders.rows[row]) else {
                continue;
            };
            for _ in 0..MOST_DELAYS {
                let (Some(track), Some(depart)) =
                    (trial.track(), trial.summary().and_then(|it| it.depart))
                else {
                    break;
                };
                trial.delay_s = depart.duration_since(first).as_secs_f64();
                let Some(delay_s) =
                    separation.least_delay_s(&settled, &track, most_s - trial.delay_s)
                else {
                    break;
                };
                if delay_s == 0.0 {
                    flights[row] = trial;
                    break;
                }
                let later = depart.checked_add(SignedDuration::from_secs(delay_s as i64)).ok();
                trial = self.fly(trial.id, order, Settings { depart: later, ..trial.settings });
            }
            settled.extend(flights[row].track());
        }
    }
}

/// `id` as the name of a file on any system.
fn file_stem(id: &str) -> String {
    id.chars().take(100).map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect()
}
