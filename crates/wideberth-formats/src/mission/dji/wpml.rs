//! Reads WPML: `waylines.wpml`, which is what an aircraft flies.

use std::ops::RangeInclusive;

use roxmltree::{Document, Node, ParsingOptions};
use wideberth_core::{Conduct, Coord, Fix, LostLink, Space, Vertical, geoid, one_line};

use super::{Drone, Finish, LEAST_TAKE_OFF_M, Point, Waylines};
use crate::file;
use crate::mavlink::MAX_ITEMS;

const MOST_NODES: u32 = 20_000_000;
const HEIGHTS_M: RangeInclusive<f64> = -100_000.0..=100_000.0;
const SPEEDS_MPS: RangeInclusive<f64> = 0.0..=1_000.0;
const AMOUNTS: RangeInclusive<f64> = 0.0..=1e7;

pub(super) const FINISHES: [(&str, Finish); 4] = [
    ("noAction", Finish::Hover),
    ("autoLand", Finish::Land),
    ("goHome", Finish::Return),
    ("gotoFirstWaypoint", Finish::FirstWaypoint),
];
pub(super) const LOST_LINKS: [(&str, LostLink); 3] =
    [("goBack", LostLink::Return), ("hover", LostLink::Hover), ("landing", LostLink::Land)];
pub(super) const HEIGHT_MODES: [(&str, HeightDatum); 3] = [
    ("relativeToStartPoint", HeightDatum::Home),
    ("WGS84", HeightDatum::Ellipsoid),
    ("realTimeFollowSurface", HeightDatum::Ground),
];
pub(super) const STOPS: &str = "toPointAndStopWithDiscontinuityCurvature";
pub(super) const CUTS: &str = "coordinateTurn";
pub(super) const PASSES: &str = "toPointAndPassWithContinuityCurvature";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum HeightDatum {
    #[default]
    Home,
    Ellipsoid,
    Ground,
}

/// What a file holds beyond its flight, as the XML that it was written in.
#[derive(Clone, Debug, Default)]
pub(super) struct Kept {
    pub drone: Option<Drone>,
    pub payloads: String,
    /// For each wayline, its heights' reference and what is done before it starts.
    pub lines: Vec<(HeightDatum, String)>,
    /// For each waypoint, its turn mode, its heading, and its gimbal's.
    pub points: Vec<[String; 3]>,
    /// In the order of their first waypoints.
    pub groups: Vec<Group>,
}

/// Actions, and the first and last waypoint at which they hold.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub points: [usize; 2],
    pub body: String,
}

/// The waylines in the KMZ `bytes`.
pub(in crate::mission) fn unpack(bytes: &[u8], mut room: u64) -> Result<Waylines, String> {
    let is = |member: &str, name: &str| {
        member.rsplit(['/', '\\']).next().is_some_and(|it| it.eq_ignore_ascii_case(name))
    };
    let members =
        file::unzip(bytes, &mut room, |it| is(it, "waylines.wpml") || is(it, "template.kml"));
    let members = members.map_err(|cause| format!("cannot unpack it: {cause}"))?;
    let named = |name| members.iter().filter(move |it| is(&it.0, name)).map(|it| file::text(&it.1));
    let [text] = &named("waylines.wpml").collect::<Vec<_>>()[..] else {
        return Err(
            "a DJI mission holds one waylines.wpml, which is what the aircraft flies".into()
        );
    };
    let mut waylines = parse(text)?.ok_or("its waylines.wpml is not WPML")?;
    waylines.pad = named("template.kml").next().and_then(|text| take_off_point(&text));
    Ok(waylines)
}

fn take_off_point(template: &str) -> Option<Coord> {
    let document = tree(template).ok()?;
    let point = document.descendants().find(|node| node.tag_name().name() == "takeOffRefPoint")?;
    let mut numbers = crate::xml::numbers(point.text()?);
    let at = Space::Geographic.typed(numbers.next()?.ok()?, numbers.next()?.ok()?);
    Some(at).filter(|&at| Space::Geographic.holds(at) && at != Coord::default())
}

fn tree(text: &str) -> Result<Document<'_>, String> {
    // This reader limits the depth, which the other would follow to the end of its stack.
    crate::xml::records(text, &[])?;
    let options = ParsingOptions { nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options)
        .map_err(|error| format!("it is not valid XML: {error}"))
}

/// The waylines in `text`, or `None` if it is other XML.
pub(in crate::mission) fn parse(text: &str) -> Result<Option<Waylines>, String> {
    if !text.contains("missionConfig") {
        return Ok(None);
    }
    let document = tree(text.trim_start())?;
    let Some(config) = document.descendants().find(|it| it.tag_name().name() == "missionConfig")
    else {
        return Ok(None);
    };
    let drone = child(config, "droneInfo").and_then(|info| {
        let number = |name| word(info, name).parse().ok();
        Some(Drone {
            model: number("droneEnumValue")?,
            variant: number("droneSubEnumValue").unwrap_or(0),
        })
    });
    let mut kept = Kept { drone, payloads: raw(config, &["payloadInfo"]), ..Kept::default() };
    let lost_link = match word(config, "exitOnRCLost") {
        "goContinue" => Some(LostLink::Continue),
        _ => choice(config, "executeRCLostAction", &LOST_LINKS)?,
    };
    let mut waylines = Waylines {
        finish: choice(config, "finishAction", &FINISHES)?,
        take_off_m: number(config, "takeOffSecurityHeight", HEIGHTS_M)?
            .unwrap_or(0.0)
            .max(LEAST_TAKE_OFF_M),
        slopes: choice(config, "flyToWaylineMode", &[("safely", false), ("pointToPoint", true)])?
            .unwrap_or(false),
        transit_mps: speed(config, "globalTransitionalSpeed")?,
        conduct: Conduct {
            lost_link,
            return_height_m: number(config, "globalRTHHeight", HEIGHTS_M)?,
            ..Conduct::default()
        },
        ..Waylines::default()
    };
    for folder in config.parent().into_iter().flat_map(|parent| children(parent, "Folder")) {
        if child(folder, "templateType").is_some() {
            return Err(
                "this is a template, and the aircraft flies the waylines.wpml beside it".into()
            );
        }
        let line = wayline(folder, &mut kept)?;
        waylines.lines.extend((!line.is_empty()).then_some(line));
    }
    if waylines.lines.is_empty() {
        return Err(
            "it holds no waypoint; the aircraft flies waylines.wpml, and not template.kml".into()
        );
    }
    for node in document.descendants() {
        waylines.extras.extend(
            match (node.tag_name().name(), node.text().unwrap_or_default().trim()) {
                ("waypointHeadingMode", mode) if mode != "followWayline" => Some("headings"),
                ("actionActuatorFunc", "takePhoto" | "hover") => None,
                ("actionActuatorFunc", _) => Some("gimbal and camera settings"),
                _ => None,
            },
        );
    }
    kept.groups.sort_by_key(|group| group.points[0]);
    Ok(Some(Waylines { kept: super::Kept::Wpml(Box::new(kept)), ..waylines }))
}

fn wayline(folder: Node, kept: &mut Kept) -> Result<Vec<Point>, String> {
    let indexed = |mark| Ok((required(mark, "index", AMOUNTS)?, mark));
    let mut marks =
        children(folder, "Placemark").map(indexed).collect::<Result<Vec<_>, String>>()?;
    marks.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let Some([_, (index, mark)]) = marks.array_windows().find(|[a, b]| a.0 == b.0) {
        return Err(fault(*mark, format!("two waypoints have the index {index}")));
    } else if marks.is_empty() {
        return Ok(Vec::new());
    } else if kept.points.len() + marks.len() > MAX_ITEMS {
        return Err(format!("it has more than {MAX_ITEMS} waypoints"));
    }
    let mode = choice(folder, "executeHeightMode", &HEIGHT_MODES)?;
    let mode = mode.ok_or_else(|| fault(folder, "a wayline has no executeHeightMode".into()))?;
    kept.lines.push((mode, raw(folder, &["startActionGroup"])));
    let (first, usual_mps, mut line) =
        (kept.points.len(), speed(folder, "autoFlightSpeed")?, Vec::new());
    for &(_, mark) in &marks {
        let turn = child(mark, "waypointTurnParam").unwrap_or(mark);
        let turn_mode = word(turn, "waypointTurnMode");
        let is_straight = turn_mode.starts_with("toPoint") && word(mark, "useStraightLine") == "1";
        let cuts = turn_mode == CUTS || turn_mode == PASSES && is_straight;
        line.push(Point {
            mps: speed(mark, "waypointSpeed")?.or(usual_mps),
            cut_m: number(turn, "waypointTurnDampingDist", AMOUNTS)?
                .filter(|_| cuts)
                .unwrap_or(0.0),
            is_curved: ![STOPS, CUTS].contains(&turn_mode) && !is_straight,
            origin: Some(kept.points.len()),
            ..Point::at(fix(mark, mode)?)
        });
        let [heading, gimbal] =
            ["waypointHeadingParam", "waypointGimbalHeadingParam"].map(|it| raw(mark, &[it]));
        kept.points.push([turn_mode.into(), heading, gimbal]);
    }
    let mut triggered = 0;
    for (place, &(own, mark)) in marks.iter().enumerate() {
        for group in children(mark, "actionGroup") {
            let [start, end] = ["actionGroupStartIndex", "actionGroupEndIndex"]
                .map(|it| number(group, it, AMOUNTS));
            let (start, end) = (start?.unwrap_or(own), end?.unwrap_or(own));
            let start = marks.partition_point(|it| it.0 < start).min(marks.len() - 1);
            let end = marks.partition_point(|it| it.0 <= end).saturating_sub(1).max(start);
            if let Some(every_m) = act(group, &mut line[start])? {
                let from = if start == place { start.max(triggered).min(end) } else { start };
                line[from..end].iter_mut().for_each(|point| point.every_m = Some(every_m));
                triggered = triggered.max(end);
            }
            let body = raw(group, &["actionGroupMode", "actionTrigger", "action"]);
            kept.groups.push(Group { points: [first + start, first + end], body });
        }
    }
    Ok(line)
}

/// Gives `point` the holds and the photo of `group`. The answer is the metres between its photos, if it
/// takes them as it flies.
fn act(group: Node, point: &mut Point) -> Result<Option<f64>, String> {
    let trigger = child(group, "actionTrigger").unwrap_or(group);
    let (mps, mut every_m) = (point.mps.unwrap_or(1.0), None);
    for action in children(group, "action") {
        let parameters = child(action, "actionActuatorFuncParam").unwrap_or(action);
        let interval = || number(trigger, "actionTriggerParam", AMOUNTS);
        match (word(action, "actionActuatorFunc"), word(trigger, "actionTriggerType")) {
            ("hover", _) => {
                point.hold_s += number(parameters, "hoverTime", AMOUNTS)?.unwrap_or(0.0)
            }
            ("takePhoto", "multipleDistance") => every_m = interval()?,
            ("takePhoto", "multipleTiming") => every_m = interval()?.map(|seconds| seconds * mps),
            ("takePhoto", _) => point.takes_photo = true,
            ("startTimeLapse", _) => {
                every_m = number(parameters, "minShootInterval", AMOUNTS)?.map(|it| it * mps)
            }
            _ => {}
        }
    }
    Ok(every_m.filter(|&every_m| every_m > 0.0))
}

fn fix(mark: Node, mode: HeightDatum) -> Result<Fix, String> {
    let text = child(mark, "Point").map_or("", |point| word(point, "coordinates"));
    let numbers: Result<Vec<f64>, _> = crate::xml::numbers(text).take(4).collect();
    let at = match numbers.as_deref() {
        Ok(&[lon, lat] | &[lon, lat, _]) if Space::Geographic.holds(Coord::new(lon, lat)) => {
            Coord::new(lon, lat)
        }
        _ => {
            return Err(fault(
                mark,
                format!("`{:.60}` is not a longitude and latitude", one_line(text)),
            ));
        }
    };
    let metres = required(mark, "executeHeight", HEIGHTS_M)?;
    let vertical = match mode {
        HeightDatum::Home => Vertical::AboveHome(metres),
        HeightDatum::Ground => Vertical::AboveGround(metres),
        HeightDatum::Ellipsoid => Vertical::AboveSea(metres - geoid::height_m(at.lat_lon())),
    };
    Ok(Fix { at, vertical })
}

fn children<'a, 't>(
    parent: Node<'a, 't>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 't>> {
    parent.children().filter(move |node| node.tag_name().name() == name)
}

fn child<'a, 't>(parent: Node<'a, 't>, name: &'static str) -> Option<Node<'a, 't>> {
    children(parent, name).next()
}

fn word<'a>(parent: Node<'a, '_>, name: &'static str) -> &'a str {
    child(parent, name).and_then(|node| node.text()).unwrap_or_default().trim()
}

/// The children with any of `names`, as they are written.
fn raw(parent: Node, names: &[&str]) -> String {
    let named = parent.children().filter(|node| names.contains(&node.tag_name().name()));
    named.map(|node| format!("{}\n", &parent.document().input_text()[node.range()])).collect()
}

fn fault(node: Node, cause: String) -> String {
    format!("line {}: {cause}", file::line_at(node.document().input_text(), node.range().start))
}

fn number(
    parent: Node,
    name: &'static str,
    range: RangeInclusive<f64>,
) -> Result<Option<f64>, String> {
    let text = word(parent, name);
    match text.parse().ok().filter(|number| range.contains(number)) {
        None if !text.is_empty() => {
            let (least, most) = range.into_inner();
            Err(fault(
                parent,
                format!(
                    "{name} must be a number from {least} to {most}, not `{:.40}`",
                    one_line(text)
                ),
            ))
        }
        number => Ok(number),
    }
}

fn required(mark: Node, name: &'static str, range: RangeInclusive<f64>) -> Result<f64, String> {
    number(mark, name, range)?.ok_or_else(|| fault(mark, format!("a waypoint has no {name}")))
}

fn speed(parent: Node, name: &'static str) -> Result<Option<f64>, String> {
    Ok(number(parent, name, SPEEDS_MPS)?.filter(|&mps| mps >= 0.01))
}

fn choice<T: Copy>(
    parent: Node,
    name: &'static str,
    known: &[(&str, T)],
) -> Result<Option<T>, String> {
    let text = word(parent, name);
    match known.iter().find(|it| it.0.eq_ignore_ascii_case(text)) {
        None if !text.is_empty() => {
            Err(fault(parent, format!("the {name} `{:.40}` is not known", one_line(text))))
        }
        found => Ok(found.map(|it| it.1)),
    }
}
