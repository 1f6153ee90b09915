//! Writes a KMZ for DJI Pilot 2 or DJI Fly.

use std::fmt::Display;

use wideberth_core::{LostLink, Space, Vertical, geoid};

use super::wpml::{CUTS, FINISHES, HEIGHT_MODES, HeightDatum, Kept, LOST_LINKS, PASSES, STOPS};
use super::{Drone, Point, Waylines};
use crate::file;

/// A turn may begin this share of a leg before its waypoint at most, so that no two overlap.
const LONGEST_CUT: f64 = 0.45;

/// The KMZ for `drone` that holds `waylines`, whose home is at the altitude `home_m`. All the points of
/// a line have a speed, and one kind of height.
pub(super) fn render(
    waylines: &Waylines,
    home_m: f64,
    drone: Drone,
    kept: Option<&Kept>,
) -> Vec<u8> {
    let writer = Writer { waylines, home_m, drone, kept };
    let members = [("wpmz/template.kml", true), ("wpmz/waylines.wpml", false)];
    file::zip(members.map(|(name, is_template)| (name, writer.document(is_template))))
}

struct Writer<'a> {
    waylines: &'a Waylines,
    home_m: f64,
    drone: Drone,
    /// Of the file that they were read from. Its actions stand in for the points' own.
    kept: Option<&'a Kept>,
}

fn tag(name: &str, value: impl Display) -> String {
    format!("<wpml:{name}>{value}</wpml:{name}>\n")
}

fn group(name: &str, children: &[String]) -> String {
    tag(name, format_args!("\n{}", children.concat()))
}

fn name_of<T: PartialEq + Copy>(known: &[(&'static str, T)], value: Option<T>) -> &'static str {
    known.iter().find(|it| Some(it.1) == value).unwrap_or(&known[0]).0
}

fn height_mode(point: &Point) -> HeightDatum {
    match point.fix.vertical {
        Vertical::AboveHome(_) => HeightDatum::Home,
        Vertical::AboveSea(_) => HeightDatum::Ellipsoid,
        Vertical::AboveGround(_) => HeightDatum::Ground,
    }
}

fn heading(name: &str) -> String {
    let (mode, path) = (
        tag("waypointHeadingMode", "followWayline"),
        tag("waypointHeadingPathMode", "followBadArc"),
    );
    group(name, &[mode, tag("waypointHeadingAngle", 0), path])
}

impl Writer<'_> {
    /// DJI Pilot 2 edits the template, and makes the waylines from it again, so both hold every point.
    fn document(&self, is_template: bool) -> String {
        let version = if self.drone.uses_dji_fly() { "1.0.2" } else { "1.0.6" };
        let mut text = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<kml xmlns=\"http://www.opengis.net/kml/2.2\" \
             xmlns:wpml=\"http://www.dji.com/wpmz/{version}\">\n<Document>\n{}",
            self.config(is_template)
        );
        let mut groups = 0;
        for (place, line) in self
            .waylines
            .lines
            .iter()
            .enumerate()
            .filter(|_| !is_template || !self.drone.uses_dji_fly())
        {
            text += &format!("<Folder>\n{}", self.line_head(place, line, is_template));
            for (index, actions) in self.action_groups(line, &mut groups).into_iter().enumerate() {
                text += &self.placemark(line, index, &actions, is_template);
            }
            text += "</Folder>\n";
        }
        text + "</Document>\n</kml>\n"
    }

    fn config(&self, is_template: bool) -> String {
        let (Waylines { finish, take_off_m, slopes, transit_mps, pad, conduct, .. }, drone) =
            (self.waylines, self.drone);
        let flies_on = conduct.lost_link == Some(LostLink::Continue);
        let mut config = vec![
            tag("flyToWaylineMode", if *slopes { "pointToPoint" } else { "safely" }),
            tag("finishAction", name_of(&FINISHES, *finish)),
            tag("exitOnRCLost", if flies_on { "goContinue" } else { "executeLostAction" }),
            tag("executeRCLostAction", name_of(&LOST_LINKS, conduct.lost_link)),
        ];
        let is_pilot = !drone.uses_dji_fly();
        config.extend(is_pilot.then(|| tag("takeOffSecurityHeight", take_off_m)));
        config.extend(pad.filter(|_| is_pilot && is_template).map(|at| {
            tag(
                "takeOffRefPoint",
                format_args!(
                    "{},{},{:.2}",
                    at.y,
                    at.x,
                    self.home_m + geoid::height_m(at.lat_lon())
                ),
            )
        }));
        config.extend(transit_mps.map(|mps| tag("globalTransitionalSpeed", mps)));
        config.extend(
            conduct.return_height_m.filter(|_| is_pilot).map(|it| tag("globalRTHHeight", it)),
        );
        config.push(group(
            "droneInfo",
            &[tag("droneEnumValue", drone.model), tag("droneSubEnumValue", drone.variant)],
        ));
        config.extend(match self.kept.filter(|kept| kept.drone == Some(drone)) {
            Some(kept) => Some(kept.payloads.clone()),
            None => drone.camera().map(|camera| {
                group(
                    "payloadInfo",
                    &[tag("payloadEnumValue", camera), tag("payloadPositionIndex", 0)],
                )
            }),
        });
        group("missionConfig", &config)
    }

    fn line_head(&self, place: usize, line: &[Point], is_template: bool) -> String {
        let (mode, speed) =
            (height_mode(&line[0]), tag("autoFlightSpeed", line[0].mps.unwrap_or_default()));
        let mode_name = name_of(&HEIGHT_MODES, Some(mode));
        if !is_template {
            let start = self.kept.and_then(|kept| kept.lines.get(place)).map(|it| it.1.clone());
            let head = [
                tag("templateId", place),
                tag("executeHeightMode", mode_name),
                tag("waylineId", place),
                speed,
            ];
            return head.into_iter().chain(start).collect();
        }
        let mode_name = if mode == HeightDatum::Ellipsoid { "EGM96" } else { mode_name };
        [
            tag("templateType", "waypoint"),
            tag("templateId", place),
            group(
                "waylineCoordinateSysParam",
                &[tag("coordinateMode", "WGS84"), tag("heightMode", mode_name)],
            ),
            speed,
            tag("globalHeight", line[0].fix.vertical.metres()),
            tag("gimbalPitchMode", "manual"),
            heading("globalWaypointHeadingParam"),
            tag("globalWaypointTurnMode", STOPS),
            tag("globalUseStraightLine", 1),
        ]
        .concat()
    }

    fn placemark(&self, line: &[Point], index: usize, actions: &str, is_template: bool) -> String {
        let point = &line[index];
        let (at, metres) = (point.fix.at, point.fix.vertical.metres());
        let executed_m = match height_mode(point) {
            HeightDatum::Ellipsoid => {
                ((metres + geoid::height_m(at.lat_lon())) * 1e9).round() / 1e9
            }
            _ => metres,
        };
        let heights = match is_template {
            false => tag("executeHeight", executed_m),
            true => {
                let own = [
                    "useGlobalHeight",
                    "useGlobalSpeed",
                    "useGlobalHeadingParam",
                    "useGlobalTurnParam",
                ];
                tag("ellipsoidHeight", executed_m)
                    + &tag("height", metres)
                    + &own.map(|name| tag(name, 0)).concat()
            }
        };
        let blank = Default::default();
        let [own_turn, own_heading, gimbal] = self
            .kept
            .zip(point.origin)
            .and_then(|(kept, at)| kept.points.get(at))
            .unwrap_or(&blank);
        let neighbours = [index.checked_sub(1), Some(index + 1)]
            .into_iter()
            .filter_map(|other| line.get(other?));
        let cut_m = neighbours.fold(point.cut_m, |cut_m, other| {
            cut_m.min(LONGEST_CUT * Space::Geographic.distance(at, other.fix.at))
        });
        let turn = match (point.is_curved, cut_m > 0.0) {
            (true, _) if own_turn == "toPointAndStopWithContinuityCurvature" => own_turn,
            (true, _) => PASSES,
            (false, true) if own_turn == PASSES => PASSES,
            (false, true) => CUTS,
            (false, false) => STOPS,
        };
        [
            format!("<Placemark>\n<Point><coordinates>{},{}</coordinates></Point>\n", at.x, at.y),
            tag("index", index),
            heights,
            tag("waypointSpeed", point.mps.unwrap_or_default()),
            if own_heading.is_empty() {
                heading("waypointHeadingParam")
            } else {
                own_heading.clone()
            },
            group(
                "waypointTurnParam",
                &[tag("waypointTurnMode", turn), tag("waypointTurnDampingDist", cut_m)],
            ),
            tag("useStraightLine", u8::from(!point.is_curved)),
            format!("{actions}{gimbal}</Placemark>\n"),
        ]
        .concat()
    }

    /// The action groups that begin at each point of `line`. `count` numbers them through the file.
    fn action_groups(&self, line: &[Point], count: &mut usize) -> Vec<String> {
        let mut texts = vec![String::new(); line.len()];
        let groups = self.kept.map_or_else(|| new_groups(line), |kept| kept_groups(line, kept));
        for ([start, end], body) in groups {
            let head = [
                tag("actionGroupId", *count),
                tag("actionGroupStartIndex", start),
                tag("actionGroupEndIndex", end),
                body,
            ];
            texts[start] += &group("actionGroup", &head);
            *count += 1;
        }
        texts
    }
}

/// The groups of `kept`, at what is left in `line` of their points.
fn kept_groups(line: &[Point], kept: &Kept) -> Vec<([usize; 2], String)> {
    let origins: Vec<_> =
        line.iter().enumerate().filter_map(|(index, it)| Some((it.origin?, index))).collect();
    let moved = |group: &super::wpml::Group| {
        let first = origins.partition_point(|it| it.0 < group.points[0]);
        let own = origins.get(first..origins.partition_point(|it| it.0 <= group.points[1]))?;
        Some(([own.first()?.1, own.last()?.1], group.body.clone()))
    };
    kept.groups.iter().filter_map(moved).collect()
}

fn new_groups(line: &[Point]) -> Vec<([usize; 2], String)> {
    let payload = || tag("payloadPositionIndex", 0);
    let photo = || ("takePhoto", payload());
    let body = |trigger: &[String], actions: Vec<(&str, String)>| {
        let action = |(id, (name, parameters))| {
            group(
                "action",
                &[
                    tag("actionId", id),
                    tag("actionActuatorFunc", name),
                    group("actionActuatorFuncParam", &[parameters]),
                ],
            )
        };
        let actions: String = actions.into_iter().enumerate().map(action).collect();
        tag("actionGroupMode", "sequence") + &group("actionTrigger", trigger) + &actions
    };
    let (mut groups, mut start) = (Vec::new(), 0);
    let first_line = line.iter().position(|point| point.every_m.is_some());
    for (index, point) in line.iter().enumerate() {
        let down =
            (first_line == Some(index)).then(|| ("gimbalRotate", looking_down() + &payload()));
        let hover = (point.hold_s > 0.0).then(|| ("hover", tag("hoverTime", point.hold_s)));
        let actions: Vec<_> =
            down.into_iter().chain(hover).chain(point.takes_photo.then(photo)).collect();
        if !actions.is_empty() {
            groups.push(([index; 2], body(&[tag("actionTriggerType", "reachPoint")], actions)));
        }
        if index + 1 == line.len() || point.every_m != line[start].every_m {
            groups.extend(line[start].every_m.filter(|_| start < index).map(|every_m| {
                let trigger = [
                    tag("actionTriggerType", "multipleDistance"),
                    tag("actionTriggerParam", every_m),
                ];
                ([start, index], body(&trigger, vec![photo()]))
            }));
            start = index;
        }
    }
    groups
}

fn looking_down() -> String {
    let axis = |(name, enabled, degrees): (&str, u8, i8)| {
        tag(&format!("gimbal{name}RotateEnable"), enabled)
            + &tag(&format!("gimbal{name}RotateAngle"), degrees)
    };
    let axes = [("Pitch", 1, -90), ("Roll", 0, 0), ("Yaw", 0, 0)].map(axis).concat();
    let (base, mode) =
        (tag("gimbalHeadingYawBase", "north"), tag("gimbalRotateMode", "absoluteAngle"));
    [base, mode, axes, tag("gimbalRotateTimeEnable", 0), tag("gimbalRotateTime", 0)].concat()
}
