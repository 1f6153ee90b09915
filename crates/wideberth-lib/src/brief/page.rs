//! The briefing as one page, in the order in which a pilot needs it.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use wideberth_core::envelope::{Leg, LegKind};
use wideberth_core::schedule::SunEvent;
use wideberth_core::{Envelope, Fix, Leave, LostLink, PartId, Standing, Vertical, Zone};
use wideberth_draw::{Page, TextTable, number};

use super::Briefing;
use super::volumes::CAVEAT;
use crate::picture::Sheet;
use crate::words::{counted, duration, label, list, metres};
use crate::{Problem, Unchecked};

/// Zones are listed out to this many metres, or to the edge of the ground risk buffer.
const NEAR_M: f64 = 1_000.0;
/// The most zones, waypoints and conflicts that are listed.
const MOST_ZONES: usize = 40;
const MOST_WAYPOINTS: usize = 1_000;
const MOST_CONFLICTS: usize = 30;

pub(super) fn render(problem: &Problem, briefing: &Briefing) -> String {
    let name = briefing.inputs.first().map_or("mission", |it| &it.name);
    let mut writer = Writer {
        problem,
        briefing,
        envelope: &briefing.envelope,
        page: Page::new(&format!("Flight briefing: {name}")),
    };
    writer.outcome();
    writer.flight();
    writer.pictures();
    writer.lost_link();
    writer.zones();
    writer.waypoints();
    writer.volumes();
    writer.unchecked();
    writer.inputs();
    writer.page.html()
}

struct Writer<'a> {
    problem: &'a Problem<'a>,
    briefing: &'a Briefing,
    envelope: &'a Envelope,
    page: Page,
}

fn after(time: Timestamp, seconds: f64) -> Timestamp {
    SignedDuration::try_from_secs_f64(seconds)
        .ok()
        .and_then(|it| time.checked_add(it).ok())
        .unwrap_or(Timestamp::MAX)
}

fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// The first `most` of `lines`, and how many more there are.
fn first(lines: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let more = (lines.len() > most).then(|| format!("and {} more", lines.len() - most));
    lines.take(most).chain(more).collect()
}

impl Writer<'_> {
    /// The verdict, and all that the pilot has to act on.
    fn outcome(&mut self) {
        let Briefing { verdict, volumes, .. } = self.briefing;
        let outlook = &verdict.remarks.outlook;
        let mut points =
            first(verdict.conflicts.iter().map(|it| it.message.clone()), MOST_CONFLICTS);
        points.extend(first(
            verdict.unfollowed.iter().map(|it| format!("not checked: {it}")),
            MOST_CONFLICTS,
        ));
        points.extend(
            (!outlook.returns.is_empty()).then(|| format!("after a lost link, {}", outlook.line())),
        );
        points.extend(
            (!volumes.contingency_zones.is_empty()).then(|| {
                format!("the contingency volume meets {}", list(&volumes.contingency_zones))
            }),
        );
        points.extend(
            self.daylight()
                .filter(|it| !it.1)
                .map(|_| "some of the flight is between sunset and sunrise".into()),
        );
        points.extend(verdict.remarks.warnings.iter().cloned());
        let gaps: Vec<_> = verdict.remarks.unchecked.iter().map(Unchecked::to_string).collect();
        points.extend((!gaps.is_empty()).then(|| format!("not checked: {}", gaps.join(", "))));
        let headline = match (verdict.clear, points.len()) {
            (false, _) => "NOT CLEAR: do not fly this mission".into(),
            (true, 0) => "The route is clear of the zones given".into(),
            (true, count) => format!(
                "The route is clear of the zones given, with {} to read",
                counted(count, "point")
            ),
        };
        self.page.notice(&headline, !verdict.clear, &points);
    }

    /// The sun's times, and whether all of the flight lies between them.
    fn daylight(&self) -> Option<(String, bool)> {
        let (depart, place) = (self.problem.rules().depart?, self.envelope.home?.lat_lon());
        let [dawn, sunrise, sunset, dusk] =
            [SunEvent::Dawn, SunEvent::Sunrise, SunEvent::Sunset, SunEvent::Dusk]
                .map(|it| it.on_day_of(depart, place));
        let lands = after(depart, self.envelope.longest_s);
        let [dawn_at, rise_at, set_at, dusk_at] =
            [dawn, sunrise, sunset, dusk].map(|time| time.strftime("%H:%M"));
        Some(match sunset.duration_since(sunrise).as_mins() {
            ..=1 => ("the sun does not rise".into(), false),
            1_438.. => ("the sun does not set".into(), true),
            _ => (
                format!(
                    "sunrise {rise_at}, sunset {set_at}; civil twilight from {dawn_at} and until {dusk_at} UTC"
                ),
                sunrise <= depart && lands <= sunset,
            ),
        })
    }

    fn flight(&mut self) {
        let (rules, envelope, remarks) =
            (self.problem.rules(), self.envelope, &self.briefing.verdict.remarks);
        let place = |fix: Fix| {
            let altitude = envelope
                .knows_altitudes
                .then(|| format!(", at {} m above the sea", number(envelope.amsl_m(fix), 0)));
            format!("{:.6}, {:.6}{}", fix.at.y, fix.at.x, altitude.unwrap_or_default())
        };
        let on_ground = |at| place(Fix { at, vertical: Vertical::AboveGround(0.0) });
        let assumed = if self.briefing.plan.conduct.is_home_assumed { " (assumed)" } else { "" };
        let landing = envelope.flown().last().filter(|it| it.1.kind == LegKind::Landing);
        let heights = self.problem.checker().cruise_heights(envelope).ok().flatten();
        let over = if rules.ground.is_some() { "the ground" } else { "take-off" };
        let airframe = envelope.airframe.map_or("not named".into(), |it| it.to_string());
        let facts = [
            ("Take-off", envelope.home.map(|at| on_ground(at) + assumed)),
            (
                "Landing",
                Some(landing.map_or("none: it ends in the air".into(), |it| on_ground(it.1.to.at))),
            ),
            (
                "Departure",
                Some(
                    rules.depart.map_or("not given, so every zone counts as active".into(), minute),
                ),
            ),
            (
                "Window",
                remarks.departure_window.map(|it| {
                    format!("departures from {} to {}", minute(it.earliest), minute(it.latest))
                }),
            ),
            ("Daylight", self.daylight().map(|it| it.0)),
            ("Length", Some(metres(envelope.length_m()))),
            (
                "Time",
                envelope.duration_s.map(|it| {
                    format!(
                        "{} from take-off to landing, {} at most",
                        duration(it),
                        duration(envelope.longest_s)
                    )
                }),
            ),
            (
                "Heights",
                heights.map(|it| {
                    format!(
                        "{} to {} m above {over}",
                        number(it.lowest_m, 0),
                        number(it.highest_m, 0)
                    )
                }),
            ),
            (
                "Clearance",
                self.briefing.verdict.clear.then(|| {
                    format!(
                        "{} (margin {} m)",
                        remarks.clearance(),
                        remarks.clearance_margin_m.unwrap_or(rules.margin_m)
                    )
                }),
            ),
            ("Aircraft", Some(format!("{airframe}, {} m/s", rules.vehicle.speed_mps))),
            (
                "Wind",
                Some(if rules.wind.speed_mps > 0.0 {
                    format!("from {}° at {} m/s", rules.wind.from_deg, rules.wind.speed_mps)
                } else {
                    "none given".into()
                }),
            ),
            ("Charge", remarks.outlook.reserve.map(|it| it.to_string())),
        ];
        self.page.heading("The flight").facts(facts);
    }

    fn pictures(&mut self) {
        let Briefing { verdict, plan, .. } = self.briefing;
        let volumes = self.briefing.outlines();
        let sheet = Sheet {
            volumes: &volumes,
            conflicts: &verdict.conflicts,
            is_chart: true,
            ..Sheet::new(plan, self.envelope, &verdict.remarks)
        };
        self.page.figure(
            &sheet.map(self.problem).finish(),
            "North is up. Coordinates are degrees on WGS84.",
        );
        if let Some(profile) = sheet.profile(self.problem) {
            self.page.figure(&profile.finish(), "");
        }
    }

    fn lost_link(&mut self) {
        let (plan, outlook) = (&self.briefing.plan, &self.briefing.verdict.remarks.outlook);
        let action = match plan.conduct.lost_link {
            None => "as the aircraft is set; a return is assumed",
            Some(LostLink::Return) => "it returns",
            Some(LostLink::Continue) => "it flies on; a return for a low battery is still straight",
            Some(LostLink::Hover) => "it hovers; a return for a low battery is still straight",
            Some(LostLink::Land) => "it lands where it is",
        };
        let set_m = plan.conduct.return_height_m.or(self.problem.rules().return_height_m);
        let rally = plan
            .rally
            .iter()
            .enumerate()
            .map(|(index, fix)| format!("R{} at {}", index + 1, plan.space.describe(fix.at)));
        self.page.heading("Lost link").facts([
            ("Action", Some(action.into())),
            (
                "Return height",
                Some(set_m.map_or("the autopilot's default".into(), |it| {
                    format!("{it} m above take-off")
                })),
            ),
            (
                "Least safe height",
                outlook
                    .return_height_m
                    .map(|it| format!("{} m above take-off", number(it.ceil(), 0))),
            ),
            (
                "Rally points",
                Some(if plan.rally.is_empty() {
                    "none".into()
                } else {
                    first(rally, MOST_ZONES).join("\n")
                }),
            ),
            (
                "Returns",
                Some(match &outlook.returns[..] {
                    [] if outlook.is_complete => "clear from every point".into(),
                    [] => "not known".into(),
                    returns => {
                        first(returns.iter().map(ToString::to_string), MOST_CONFLICTS).join("\n")
                    }
                }),
            ),
        ]);
    }

    /// A part of each zone near the flight, and how near on the map, the nearest first.
    fn near(&self, reach_m: f64) -> Vec<(PartId, f64)> {
        let (airspace, mut nearest) =
            (self.problem.airspace(), BTreeMap::<usize, (PartId, f64)>::new());
        let is_published = |part| airspace.zone(part).leave != Leave::Withheld;
        for Leg { from, to, .. } in &self.envelope.legs {
            let beside = airspace.approaches(from.at, to.at, reach_m, is_published);
            let within = airspace.spans(from.at, to.at, 0.0, is_published);
            for (part, distance_m) in beside
                .iter()
                .map(|it| (it.part, it.distance_m))
                .chain(within.iter().map(|it| (it.part, 0.0)))
            {
                let known = nearest.entry(airspace.zone_index(part)).or_insert((part, distance_m));
                known.1 = known.1.min(distance_m);
            }
        }
        let mut near: Vec<_> = nearest.into_values().collect();
        near.sort_by(|a, b| a.1.total_cmp(&b.1));
        near
    }

    fn zones(&mut self) {
        let (airspace, Briefing { verdict, volumes, .. }) =
            (self.problem.airspace(), self.briefing);
        let reach_m =
            NEAR_M.max(volumes.geography_m + volumes.contingency_m + volumes.ground_risk_buffer_m);
        let near = self.near(reach_m);
        let shown = if near.len() > MOST_ZONES {
            format!(" The nearest {MOST_ZONES} follow.")
        } else {
            String::new()
        };
        self.page.heading("Zones").paragraph(&format!(
            "Within {} of the flight: {}.{shown}",
            metres(reach_m),
            counted(near.len(), "zone")
        ));
        for &(part, distance_m) in near.iter().take(MOST_ZONES) {
            let zone = airspace.zone(part);
            let crossed = verdict.remarks.zones_crossed.iter().find(|it| it.zone == zone.id);
            let passage = match (crossed, self.problem.checker().standing(part)) {
                _ if verdict.conflicts.iter().any(|it| it.zone.as_ref() == Some(&zone.id)) => {
                    "IN CONFLICT".into()
                }
                (Some(crossed), _) => format!("crossed: {}", crossed.why()),
                (None, Standing::Forbidden) if distance_m == 0.0 => {
                    "crossed, outside its heights or hours".into()
                }
                (None, _) if distance_m == 0.0 => "crossed".into(),
                (None, _) => format!("{} away", metres(distance_m)),
            };
            let text = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
            self.page.card(
                &label(&zone.id, &zone.name),
                [
                    ("This flight", Some(passage)),
                    (
                        "Restriction",
                        Some(
                            [zone.restriction.to_string()]
                                .iter()
                                .chain(&zone.classes)
                                .cloned()
                                .collect::<Vec<_>>()
                                .join(", "),
                        ),
                    ),
                    ("Heights", Some(heights(zone))),
                    ("Active", Some(zone.schedule.lines(self.problem.rules().depart).join("\n"))),
                    ("Permit", zone.permit().map(Into::into)),
                    ("Message", text(&zone.message)),
                    ("Conditions", text(&zone.conditions)),
                    ("Contact", text(&zone.contact)),
                    ("File", zone.file.as_deref().map(Into::into)),
                ],
            );
        }
        let permits: Vec<_> = airspace
            .zones()
            .iter()
            .filter_map(|it| Some(format!("{}: {}", label(&it.id, &it.name), it.permit()?)))
            .collect();
        let allowed = self
            .problem
            .rules()
            .allow
            .iter()
            .map(|it| format!("{it}: allowed at every height and time, on the pilot's word"));
        let leave: Vec<_> = permits.into_iter().chain(allowed).collect();
        self.page.heading("Permits");
        if leave.is_empty() {
            self.page.paragraph("None was given.")
        } else {
            self.page.list(&leave)
        };
    }

    fn waypoints(&mut self) {
        let (envelope, plan, depart) =
            (self.envelope, &self.briefing.plan, self.problem.rules().depart);
        let header = [
            "Item",
            "Latitude",
            "Longitude",
            "Above take-off",
            "Above ground",
            "Above sea",
            "Distance",
            "Time",
            "UTC",
        ];
        let (mut table, mut along_m) =
            (TextTable::new(&header[..header.len() - usize::from(depart.is_none())]), 0.0);
        for (_, leg) in envelope.flown().take(MOST_WAYPOINTS) {
            along_m += leg.length_m;
            let (amsl_m, seconds) = (envelope.amsl_m(leg.to), leg.end.expected_s.round());
            let ground_m = self
                .problem
                .rules()
                .ground
                .as_ref()
                .and_then(|ground| ground.height(leg.to.at).ok());
            let kind = match leg.kind {
                LegKind::TakeOff => " take-off",
                LegKind::Cruise => "",
                LegKind::Loiter => " end of hold",
                LegKind::Return | LegKind::Rally => " return",
                LegKind::Landing => " landing",
            };
            let whole = |height_m: Option<f64>| {
                height_m.map_or(String::new(), |it| format!("{} m", number(it, 0)))
            };
            let cells = [
                format!("{}{kind}", plan.item(leg.to_step)),
                format!("{:.6}", leg.to.at.y),
                format!("{:.6}", leg.to.at.x),
                whole(Some(amsl_m - envelope.datum_m)),
                whole(ground_m.map(|ground_m| amsl_m - ground_m)),
                whole(envelope.knows_altitudes.then_some(amsl_m)),
                whole(Some(along_m)),
                format!("{}:{:02}", (seconds / 60.0).floor(), seconds % 60.0),
            ];
            table.row(
                cells.into_iter().chain(
                    depart.map(|time| after(time, seconds).strftime("%H:%M:%S").to_string()),
                ),
            );
        }
        self.page.heading("Waypoints").table(&table);
        if let Some(more) =
            envelope.flown().count().checked_sub(MOST_WAYPOINTS).filter(|&more| more > 0)
        {
            self.page.paragraph(&format!("And {more} more."));
        }
    }

    fn volumes(&mut self) {
        let volumes = &self.briefing.volumes;
        let (given, m) = (volumes.volume_settings, |value: f64| format!("{} m", number(value, 1)));
        let (manoeuvre, climb) = if volumes.has_wings {
            ("v²/(g·tan angle)", "0.3·v²/g")
        } else {
            ("v²/(2g·tan angle)", "v²/2g")
        };
        let fall = if given.ballistic {
            "ballistic: v·√(2·height/g)"
        } else {
            "the 1:1 rule: the contingency height"
        };
        let met = if volumes.contingency_zones.is_empty() {
            "none".into()
        } else {
            volumes.contingency_zones.join(", ")
        };
        let facts = [
            (
                "Flight geography",
                format!(
                    "{} to each side of the envelope, and {} high",
                    m(volumes.geography_m),
                    m(volumes.geography_height_m)
                ),
            ),
            (
                "Contingency distance",
                format!(
                    "{} = the three errors of position + v·reaction + {manoeuvre}",
                    m(volumes.contingency_m)
                ),
            ),
            (
                "Contingency height",
                format!(
                    "{} = the flight's height + its error + 0.7·v·reaction + {climb}",
                    m(volumes.contingency_height_m)
                ),
            ),
            (
                "Ground risk buffer",
                format!("{} = {fall} + size/2", m(volumes.ground_risk_buffer_m)),
            ),
            ("Zones in the contingency volume", met),
            ("Size", format!("{} m", given.size)),
            ("Top speed v", format!("{} m/s", number(given.top_speed.unwrap_or_default(), 1))),
            ("Reaction", format!("{} s", given.reaction_time)),
            ("Angle", format!("{}°", given.manoeuvre_angle.unwrap_or_default())),
            (
                "Errors",
                format!(
                    "GNSS {} m, position keeping {} m, map {} m, height {} m",
                    given.gnss_error, given.position_error, given.map_error, given.height_error
                ),
            ),
        ];
        self.page.heading("Operational volumes (SORA)").paragraph(&format!("Note: {CAVEAT}."));
        self.page.facts(facts.map(|(name, text)| (name, Some(text))));
    }

    fn unchecked(&mut self) {
        let remarks = &self.briefing.verdict.remarks;
        let skipped = remarks
            .skipped
            .iter()
            .map(|it| format!("{}, {} gave no zone: {}", it.file, it.record, it.reason));
        let mut lines: Vec<String> =
            remarks.unchecked.iter().map(|it| it.meaning().into()).collect();
        lines.extend(remarks.notes.iter().cloned().chain(first(skipped, MOST_CONFLICTS)));
        lines.push("weather, other aircraft, people on the ground, and all that the files below do not hold".into());
        self.page.heading("Not checked, or assumed").list(&lines);
    }

    fn inputs(&mut self) {
        self.page.heading("Inputs");
        for input in &self.briefing.inputs {
            self.page.card(
                &input.name,
                [("Changed", input.modified.map(minute)), ("SHA-256", input.sha256.clone())],
            );
        }
        let made = format!(
            "Made by wideberth {} at {}. The pilot stays responsible for the flight.",
            env!("CARGO_PKG_VERSION"),
            minute(Timestamp::now())
        );
        self.page.paragraph(&made);
    }
}

fn heights(zone: &Zone) -> String {
    let mut layers: Vec<_> =
        zone.volumes.iter().map(|it| format!("{} to {}", it.floor, it.ceiling)).collect();
    layers.dedup();
    layers.join("\n")
}
