//! Surveys: lines that cover an area or a corridor, cut at the zones and joined by the planner.

mod camera;
mod covered;
mod lines;
mod report;
mod settings;
mod site;
mod sorties;
mod turnabout;

use std::sync::Arc;

use rayon::prelude::*;
use wideberth_core::{Airspace, Coord, Height, Point, Restriction, Rules, Volume, Zone};
use wideberth_plan::survey::Coverage;
use wideberth_plan::{Cruise, NoRoute, Planning};

pub use camera::Sensor;
pub use covered::{Covered, Uncovered};
pub use report::SurveyReport;
pub use settings::SurveySettings;
pub use site::Site;

use crate::itinerary::Visits;
use crate::refusal::distinct;
use crate::words::list;
use crate::{Error, Hint, Plan, Problem, Refusal, Setting, Status};
use lines::{Line, Lines};
use settings::Distances;
use site::FlatSite;
use sorties::{MOST_FLIGHTS, sorties};

/// How far a rotor may leave its height over terrain, in metres.
const HEIGHT_LEEWAY_M: f64 = 10.0;
/// The identifier of the site, where the flight keeps inside it.
const SITE: &str = "the survey's area";
/// The most pieces of line in a survey.
const MOST_PIECES: usize = 10_000;
/// Patterns are compared by their routed cost until they have this many lines together.
const COMPARED_LINES: f64 = 1_500.0;
const MOST_COMPARED: usize = 12;
/// How often the order of the best pattern's lines is shaken, and that of the others.
const KICKS: [usize; 2] = [1_500, 100];

/// A survey whose flights the checker has passed.
#[derive(Clone, Debug)]
pub struct Survey {
    /// One, unless the endurance needs more. Each is rendered as any plan is.
    pub flights: Vec<Plan>,
    /// What it covers and takes.
    pub report: SurveyReport,
}

impl Problem<'_> {
    /// Plans the survey of `site`, from `home` and back. Without a home it starts and ends on a line.
    pub fn survey(
        &self,
        site: &Site,
        home: Option<Coord>,
        settings: &SurveySettings,
    ) -> Result<Survey, Error> {
        self.covering(site, home, settings).map_err(|error| self.with_warnings(error))
    }

    fn covering(
        &self,
        site: &Site,
        home: Option<Coord>,
        settings: &SurveySettings,
    ) -> Result<Survey, Error> {
        let distances = settings.distances(self.settings.height)?;
        let rules = self.survey_rules(distances.height_m)?;
        if let Some(home) = home {
            self.itinerary(&[home; 2])?;
        }
        let coverage = Coverage {
            spacing_m: distances.spacing_m,
            reach_m: distances.swath_m / 2.0,
            is_inside: settings.inside,
            turns_m: Lines::turns_m(&self.planning),
            wind: self.obstacles().wind,
        };
        let flat = site.flattened(self.airspace().space(), &coverage)?;
        let fenced = settings.inside.then(|| self.fenced_in(&flat)).transpose()?;
        let cruise =
            Cruise { height_m: distances.height_m, explores: false, ..self.planning.cruise() };
        let planning = Planning::new(fenced.as_ref().unwrap_or(self.airspace()), &rules, cruise);
        let own = Problem { planning, plugged: None, weighted: None, ..self.clone() };

        let area_m2: f64 = flat.region.rings().map(wideberth_core::polygon::signed_area).sum();
        let length_m = area_m2 / distances.spacing_m * if settings.crosshatch { 2.0 } else { 1.0 };
        let lines = Lines::new(&own.planning, length_m);
        let mut ordered = best_lines(&lines, &flat, &coverage, settings, home)?;
        if ordered.is_empty() {
            return Err(self.wholly_blocked(&flat, distances));
        }
        let home = home.unwrap_or_else(|| own.first_pad(&mut ordered));
        let sorties = sorties(&lines, ordered, home, distances.photo_m)
            .map_err(|(stops, cause)| own.grounded(stops, cause))?;
        if sorties.is_empty() {
            return Err(Error::Survey("the zones leave a wing no room to turn at any line".into()));
        }

        let flown: Vec<&Line> = sorties.iter().flat_map(|sortie| &sortie.lines).collect();
        let (area_m2, uncovered, covered) =
            covered::measure(&flat, &flown, coverage.reach_m, self.checker());
        let (covered, photos) = (Arc::new(covered), |line: &&Line| {
            (lines.length_m(line) / distances.photo_m) as usize + 1
        });
        let plan = |sortie: &sorties::Sortie| {
            Ok(Plan {
                covered: Some(covered.clone()),
                ..self.plan_of(&sortie.stops, sortie.flight.clone())?
            })
        };
        let flights = sorties.iter().map(plan).collect::<Result<Vec<_>, Error>>()?;
        let report = SurveyReport {
            summary: report::together(&flights),
            coverage: (1.0 - uncovered.iter().map(|it| it.area_m2).sum::<f64>() / area_m2).max(0.0),
            area_m2,
            uncovered,
            lines: flown.len(),
            spacing_m: distances.spacing_m,
            photos: flown.iter().map(photos).sum(),
            photo_spacing_m: distances.photo_m,
            height_m: distances.height_m,
            resolution_cm: settings.camera.map(|camera| camera.resolution_cm(distances.height_m)),
            flights: flights
                .iter()
                .filter(|_| flights.len() > 1)
                .map(|plan| plan.summary.clone())
                .collect(),
        };
        self.require_clear_returns(&report.summary.remarks.outlook)?;
        Ok(Survey { flights, report })
    }

    /// The rules for lines at `height_m`, which a rotor keeps even where it must slow down.
    fn survey_rules(&self, height_m: f64) -> Result<Rules, Error> {
        let mut rules = self.rules().clone();
        crate::Settings { height: height_m, ..self.settings.clone() }.cruise()?;
        if let Some((least_m, most_m)) = rules.band_m {
            if !(least_m..=most_m).contains(&height_m) {
                return Err(Error::HeightOutsideBand(height_m, (least_m, most_m)));
            } else if !rules.vehicle.has_wings() {
                rules.band_m = Some((
                    least_m.max(height_m - HEIGHT_LEEWAY_M),
                    most_m.min(height_m + HEIGHT_LEEWAY_M),
                ));
            }
        }
        Ok(rules)
    }

    /// The zones, and `site` as an area to stay inside.
    fn fenced_in(&self, site: &FlatSite) -> Result<Airspace, Error> {
        let volumes = site.outlines().into_iter().map(Volume::unlimited).collect();
        let area = Zone {
            id: SITE.into(),
            restriction: Restriction::Inclusion,
            volumes,
            ..Zone::default()
        };
        let zones = self.airspace().zones().iter().cloned().chain([area]).collect();
        Airspace::new(self.airspace().space(), zones)
            .map_err(|error| Error::Survey(error.to_string()))
    }

    /// Turns the round of `lines` until it begins where no zone lies under the flight, if it can.
    fn first_pad(&self, lines: &mut [Line]) -> Coord {
        let (airspace, checker) = (self.airspace(), self.checker());
        let is_low = |part| checker.forbids(part) && airspace.volume(part).floor == Height::GROUND;
        let is_pad = |line: &Line| {
            airspace.spans(line[0], line[0], checker.margins().clone(), is_low).is_empty()
        };
        lines.rotate_left(lines.iter().position(is_pad).unwrap_or(0));
        lines[0][0]
    }

    fn wholly_blocked(&self, site: &FlatSite, distances: Distances) -> Error {
        let (_, uncovered, _) = covered::measure(site, &[], distances.spacing_m, self.checker());
        let zones = distinct(uncovered.into_iter().filter_map(|it| it.zone));
        if zones.is_empty() {
            return Error::Survey("the site leaves no room for a line".into());
        }
        let refusal = Refusal::new(
            Status::Unreachable,
            format!("all of the site is blocked by {}", list(&zones)),
        );
        Refusal {
            hints: vec![Hint::AllowAll(zones.clone())],
            needs: zones.clone(),
            zones,
            ..refusal
        }
        .into()
    }

    fn grounded(&self, stops: Vec<Coord>, cause: NoRoute) -> Error {
        if stops.is_empty() {
            let refusal = Refusal::new(
                Status::BeyondVehicle,
                format!("the survey needs more than {MOST_FLIGHTS} flights"),
            );
            return Refusal {
                hints: vec![Hint::Try(&[Setting::Endurance, Setting::Spacing])],
                ..refusal
            }
            .into();
        }
        Refusal::explain(self, &Visits::of_survey(self.airspace().space(), stops), cause)
    }
}

/// The lines of the pattern for `site` that is quickest to fly, in order.
fn best_lines(
    lines: &Lines,
    site: &FlatSite,
    coverage: &Coverage,
    settings: &SurveySettings,
    home: Option<Coord>,
) -> Result<Vec<Line>, Error> {
    let placed = |line: &[Point]| {
        line.iter().map(|&point| site.projection.unproject(point)).collect::<Line>()
    };
    let (low, high) = site.region.extent();
    let count = ((COMPARED_LINES * coverage.spacing_m / low.distance(high) / 4.0) as usize)
        .clamp(1, MOST_COMPARED);
    let patterns: Vec<(Vec<Line>, f64)> = match &site.lines {
        Some(own) => vec![(own.iter().map(|line| placed(line)).collect(), 0.0)],
        None => {
            let patterns = coverage.patterns(
                &site.region,
                settings.direction.map(Point::from_bearing),
                settings.crosshatch,
                count,
            );
            patterns
                .iter()
                .map(|it| (it.lines.iter().map(|line| placed(line)).collect(), it.lost_m))
                .collect()
        }
    };
    let alone = patterns.len() == 1;
    let priced = |(pattern, lost_m): (Vec<Line>, f64)| {
        let whole_m: f64 = pattern.iter().map(|line| lines.length_m(line)).sum();
        let pieces = lines.cut(pattern)?;
        if pieces.len() > MOST_PIECES {
            return Err(Error::Survey(format!(
                "the survey has more than {MOST_PIECES} pieces of line"
            )));
        }
        // What the zones cut off is not saved but lost.
        let cut_m = whole_m - pieces.iter().map(|line| lines.length_m(line)).sum::<f64>();
        let cost_m = if alone || pieces.is_empty() {
            f64::MAX
        } else {
            lines.ordered(&pieces, home, KICKS[1]).1 + lost_m + 2.0 * cut_m
        };
        Ok((cost_m, pieces))
    };
    let priced = patterns.into_par_iter().map(priced).collect::<Result<Vec<_>, Error>>()?;
    let best = priced
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
        .filter(|best| !best.is_empty());
    Ok(best.map(|best| lines.ordered(&best, home, KICKS[0]).0).unwrap_or_default())
}
