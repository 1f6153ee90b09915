//! Reads QGroundControl's `.plan`.

use std::collections::HashMap;

use serde_json::Value;
use wideberth_core::{Airframe, Autopilot, Coord, Fix, Home, Outline, Space, Vertical, one_line};

use crate::mavlink::{Item, Mission, Pattern, command, fence_zone};

/// The key under which surveys and corridor scans hold their items.
pub(super) const TRANSECTS: &str = "TransectStyleComplexItem";

/// The file as it was read, and where in it each item came from.
#[derive(Clone, Debug)]
pub(super) struct PlanSource {
    pub json: Value,
    pub slots: Vec<Slot>,
    /// How many fences it holds.
    pub fences: usize,
}

/// Where an item is stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    /// The index in the mission's `items`.
    pub entry: usize,
    /// The index among the items that the entry unfolds to.
    pub part: usize,
    /// How many those are.
    pub parts: usize,
}

pub(super) fn parse(text: &str) -> Result<(Mission, PlanSource), String> {
    let json: Value = serde_json::from_str(text).map_err(|error| format!("bad JSON: {error}"))?;
    let body = &json["mission"];
    if !body["items"].is_array() {
        return Err("this JSON is not a QGroundControl plan: it has no `mission.items`".into());
    }
    let parts = [("plan", &json, 1), ("mission", body, 2), ("fence", &json["geoFence"], 2)];
    for (name, part, newest) in parts {
        if let Some(version) = number(&part["version"]).filter(|it| *it > f64::from(newest)) {
            return Err(format!("{name} version {version} is not known; {newest} is the newest"));
        }
    }
    let mut mission = Mission {
        home: home(&body["plannedHomePosition"])?,
        airframe: body["vehicleType"]
            .as_u64()
            .and_then(|kind| Airframe::from_mav_type(u8::try_from(kind).ok()?)),
        autopilot: match body["firmwareType"].as_u64() {
            Some(3) => Some(Autopilot::ArduPilot),
            Some(12) => Some(Autopilot::Px4),
            _ => None,
        },
        hover_mps: number(&body["hoverSpeed"]),
        cruise_mps: number(&body["cruiseSpeed"]),
        ..Mission::default()
    };
    let slots = read_items(list(&body["items"])?, &mut mission)?;
    read_fences(&json["geoFence"], &mut mission).map_err(|cause| format!("geoFence: {cause}"))?;
    let rally = list(&json["rallyPoints"]["points"]).and_then(|points| {
        points.iter().map(|point| fix(point, Vertical::AboveHome)).collect::<Result<_, _>>()
    });
    mission.rally = rally.map_err(|cause| format!("rallyPoints: {cause}"))?;
    let source = PlanSource { json, slots, fences: mission.fences.len() };
    Ok((mission, source))
}

/// Stations write 0 for a height of home that they do not know.
pub(super) fn known_height(metres: f64) -> Option<f64> {
    (metres != 0.0 && metres.is_finite()).then_some(metres)
}

fn home(value: &Value) -> Result<Option<Home>, String> {
    let point = value.get("coordinate").unwrap_or(value);
    if point[0].is_null() && (point.is_null() || point.is_array()) {
        return Ok(None);
    }
    let at = position(point).map_err(|cause| format!("plannedHomePosition: {cause}"))?;
    let amsl_m = number(&point[2]).and_then(known_height);
    Ok((at != Coord::default()).then_some(Home { at, amsl_m }))
}

fn read_items(entries: &[Value], mission: &mut Mission) -> Result<Vec<Slot>, String> {
    let mut slots = Vec::new();
    let mut numbers = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let first = mission.items.len() + 1;
        let items = unfold(entry).map_err(|cause| format!("item {first}: {cause}"))?;
        let nested = if is_pattern(entry) { list(&entry[TRANSECTS]["Items"])? } else { &[] };
        for (part, stored) in nested.iter().enumerate().chain([(0, entry)]) {
            if let Some(id) = number(&stored["doJumpId"]) {
                // An identifier that two items share leads nowhere for certain.
                let number = (first + part) as f64;
                let known = numbers.entry(id.to_bits()).or_insert(number);
                *known = if *known == number { number } else { f64::NAN };
            }
        }
        slots.extend((0..items.len()).map(|part| Slot { entry: index, part, parts: items.len() }));
        mission.items.extend(items);
    }
    for jump in mission.items.iter_mut().filter(|item| item.command == command::JUMP) {
        jump.params[0] = numbers.get(&jump.params[0].to_bits()).copied().unwrap_or(f64::NAN);
    }
    Ok(slots)
}

/// Whether an entry of the file is more than one plain item.
pub(super) fn is_pattern(entry: &Value) -> bool {
    entry["type"] == "ComplexItem" || !entry["complexItemType"].is_null()
}

/// The MAVLink items that an entry of the file stands for.
fn unfold(entry: &Value) -> Result<Vec<Item>, String> {
    if !is_pattern(entry) {
        return Ok(vec![simple(entry)?]);
    }
    let kind = entry["complexItemType"].as_str().unwrap_or("pattern");
    match (kind, list(&entry[TRANSECTS]["Items"])?) {
        ("fwLandingPattern", _) => landing(entry, command::LAND),
        ("vtolLandingPattern", _) => landing(entry, command::VTOL_LAND),
        (_, []) => {
            let scan = super::scan::read(entry).filter(|_| kind == "StructureScan");
            let pattern = scan.map_or_else(
                || Pattern::Other(one_line(kind).into()),
                |scan| Pattern::Scan(scan.into()),
            );
            Ok(vec![Item { pattern: Some(pattern), ..Item::order(0, [0.0; 4]) }])
        }
        (_, nested) => nested.iter().map(simple).collect(),
    }
}

fn simple(entry: &Value) -> Result<Item, String> {
    let whole = |key: &str, most: u16| {
        number(&entry[key])
            .filter(|number| number.fract() == 0.0 && (0.0..=f64::from(most)).contains(number))
            .map(|number| number as u16)
            .ok_or_else(|| format!("`{key}` must be a whole number from 0 to {most}"))
    };
    // Older files keep the last three parameters apart.
    let values = list(&entry["params"])?.iter().chain(list(&entry["coordinate"])?);
    let params: Option<Vec<f64>> =
        values.map(|value| if value.is_null() { Some(f64::NAN) } else { number(value) }).collect();
    Ok(Item {
        command: whole("command", u16::MAX)?,
        frame: whole("frame", 255)? as u8,
        params: params
            .and_then(|params| params.try_into().ok())
            .ok_or("`params` must hold seven numbers")?,
        auto_continue: flag(&entry["autoContinue"]).unwrap_or(true),
        pattern: None,
    })
}

/// A landing pattern, unfolded as QGroundControl uploads it.
fn landing(entry: &Value, land: u16) -> Result<Vec<Item>, String> {
    let is_on = |key: &str| flag(&entry[key]);
    let relative = is_on("altitudesAreRelative").or(is_on("landAltitudeRelative")).unwrap_or(true);
    let reference = if relative { Vertical::AboveHome } else { Vertical::AboveSea };
    let approach = entry.get("landingApproachCoordinate").unwrap_or(&entry["loiterCoordinate"]);
    let approach = fix(approach, reference)?;
    let mut items = vec![Item::order(command::LAND_START, [0.0; 4])];
    if let (Some(true), Some(mps)) =
        (is_on("useDoChangeSpeed"), number(&entry["finalApproachSpeed"]))
    {
        items.push(Item::order(command::CHANGE_SPEED, [0.0, mps, -1.0, 0.0]));
    }
    if is_on("stopTakingPhotos") == Some(true) {
        items.push(Item::order(command::TRIGGER_DISTANCE, [0.0; 4]));
        items.push(Item::order(command::STOP_PICTURES, [0.0; 4]));
    }
    if is_on("stopVideoPhotos") == Some(true) {
        items.push(Item::order(command::STOP_VIDEO, [0.0; 4]));
    }
    if is_on("useLoiterToAlt") == Some(false) {
        items.push(Item::fly(command::WAYPOINT, approach));
    } else {
        let radius_m = number(&entry["loiterRadius"]).ok_or("`loiterRadius` must be a number")?;
        let turn = if is_on("loiterClockwise") == Some(false) { -1.0 } else { 1.0 };
        let mut loiter = Item::at(command::LOITER_TO_ALTITUDE, approach);
        loiter.params[..4].copy_from_slice(&[1.0, radius_m * turn, 0.0, 1.0]);
        items.push(loiter);
    }
    items.push(Item::at(land, fix(&entry["landCoordinate"], reference)?));
    Ok(items)
}

fn read_fences(fence: &Value, mission: &mut Mission) -> Result<(), String> {
    let polygon = |corners: &Value| -> Result<Outline, String> {
        let shell = list(corners)?.iter().map(position).collect::<Result<_, _>>()?;
        Ok(Outline::Polygon { shell, holes: Vec::new() })
    };
    let inclusion = |shape: &Value| flag(&shape["inclusion"]).ok_or("a fence lacks `inclusion`");
    let mut shapes = Vec::new();
    if !fence.is_object() && !fence.is_null() {
        return Err("it is not an object".into());
    }
    // Version 1 has one polygon, to stay inside.
    if !list(&fence["polygon"])?.is_empty() {
        shapes.push((true, polygon(&fence["polygon"])?));
    }
    for shape in list(&fence["polygons"])? {
        shapes.push((inclusion(shape)?, polygon(&shape["polygon"])?));
    }
    for shape in list(&fence["circles"])? {
        let centre = position(&shape["circle"]["center"])?;
        let radius_m = number(&shape["circle"]["radius"]).unwrap_or(f64::NAN);
        shapes.push((inclusion(shape)?, Outline::Circle { centre, radius_m }));
    }
    for (number, (inclusion, outline)) in (1..).zip(shapes) {
        mission.fences.push(fence_zone(number, inclusion, outline).map_err(|e| e.to_string())?);
    }
    if !fence["breachReturn"][0].is_null() {
        mission.fence_return = Some(fix(&fence["breachReturn"], Vertical::AboveHome)?);
    }
    Ok(())
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|it: &f64| it.is_finite())
}

fn flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| Some(value.as_u64()? != 0))
}

/// The members of a list that may be absent.
fn list(value: &Value) -> Result<&[Value], String> {
    match value {
        Value::Null => Ok(&[]),
        Value::Array(members) => Ok(members),
        other => Err(format!("{:.60} is not a list", other.to_string())),
    }
}

pub(super) fn position(point: &Value) -> Result<Coord, String> {
    let at = number(&point[0]).zip(number(&point[1])).map(|(lat, lon)| Coord::new(lon, lat));
    at.filter(|at| Space::Geographic.holds(*at))
        .ok_or_else(|| format!("{:.60} is not a latitude and longitude", point.to_string()))
}

fn fix(point: &Value, reference: fn(f64) -> Vertical) -> Result<Fix, String> {
    Ok(Fix { at: position(point)?, vertical: reference(number(&point[2]).unwrap_or(0.0)) })
}
