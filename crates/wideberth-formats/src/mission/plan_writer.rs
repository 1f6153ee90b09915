//! Writes QGroundControl's `.plan`.

use serde_json::{Value, json};
use wideberth_core::mission::{Item, Mission, command};
use wideberth_core::{Airframe, Altitude, Coord, Fix, Gnomonic, Outline, Restriction, Zone};

/// `mission` as a new plan.
pub(crate) fn render_plan(mission: &Mission) -> String {
    let items: Vec<Value> = (1..).zip(&mission.items).map(|(n, item)| simple(n, item)).collect();
    let home = mission.home_item().params;
    let mut plan = json!({
        "fileType": "Plan",
        "version": 1,
        "groundStation": "wideberth",
        "mission": {
            "version": 2,
            // Generic, unless the mission was made for PX4.
            "firmwareType": if mission.for_px4 { 12 } else { 0 },
            "vehicleType": if mission.airframe == Some(Airframe::Rotor) { 2 } else { 0 },
            "globalPlanAltitudeMode": u8::from(mission.items.iter().all(is_relative)),
            "plannedHomePosition": home[4..],
            "items": items,
        },
        "geoFence": fence(&mission.fences),
        "rallyPoints": { "version": 2, "points": mission.rally.iter().map(triple).collect::<Value>() },
    });
    if let Some((_, fastest)) = mission.speed_range_mps() {
        plan["mission"]["cruiseSpeed"] = json!(fastest);
        plan["mission"]["hoverSpeed"] = json!(fastest);
    }
    if let Some(fix) = &mission.fence_return {
        plan["geoFence"]["breachReturn"] = triple(fix);
    }
    format!("{plan:#}\n")
}

fn is_relative(item: &Item) -> bool {
    command::keeps_path(item.command)
        || matches!(item.altitude(), None | Some(Altitude::AboveHome(_)))
}

pub(super) fn simple(number: usize, item: &Item) -> Value {
    let mut entry = json!({
        "type": "SimpleItem",
        "command": item.command,
        "frame": item.frame,
        "doJumpId": number,
        "autoContinue": item.auto_continue,
        "params": item.params,
    });
    if let Some(fix) = item.fix() {
        entry["Altitude"] = json!(item.params[6]);
        entry["AMSLAltAboveTerrain"] = Value::Null;
        entry["AltitudeMode"] = json!(match fix.altitude {
            Altitude::AboveHome(_) => 1,
            Altitude::AboveSea(_) => 2,
            Altitude::AboveGround(_) => 4,
        });
    }
    entry
}

pub(super) fn fence(zones: &[Zone]) -> Value {
    let (mut polygons, mut circles) = (Vec::new(), Vec::new());
    for zone in zones {
        let inclusion = zone.restriction == Restriction::Inclusion;
        for volume in &zone.volumes {
            match &volume.outline {
                Outline::Polygon { shell, .. } => polygons.push(
                    json!({ "version": 1, "inclusion": inclusion, "polygon": clockwise(shell) }),
                ),
                Outline::Circle { centre, radius_m } => circles.push(json!({
                    "version": 1,
                    "inclusion": inclusion,
                    "circle": { "center": [centre.y, centre.x], "radius": radius_m },
                })),
            }
        }
    }
    json!({ "version": 2, "polygons": polygons, "circles": circles })
}

/// The ring open and clockwise, latitude first.
fn clockwise(ring: &[Coord]) -> Vec<[f64; 2]> {
    let ring = match ring {
        [] => return Vec::new(),
        [first, .., last] if first == last => &ring[1..],
        _ => ring,
    };
    let frame = Gnomonic::tangent_at(ring[0].lat_lon());
    let area: f64 =
        ring.windows(2).map(|ends| frame.project(ends[0]).cross(frame.project(ends[1]))).sum();
    let mut corners: Vec<_> = ring.iter().map(|at| [at.y, at.x]).collect();
    if area > 0.0 {
        corners.reverse();
    }
    corners
}

fn triple(fix: &Fix) -> Value {
    json!(Item::at(command::RALLY_POINT, *fix).params[4..])
}
