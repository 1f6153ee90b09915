//! Writes QGroundControl's `.plan`.

use serde_json::{Value, json};
use wideberth_core::{
    Airframe, Autopilot, Coord, Fix, Gnomonic, Outline, Restriction, Vertical, Zone, polygon,
};

use crate::mavlink::{Item, Mission, command};

/// `mission` as a new plan.
pub(super) fn render_plan(mission: &Mission) -> String {
    let items: Vec<Value> = (1..).zip(&mission.items).map(|(n, item)| simple(n, item)).collect();
    let home = mission.home_item().params;
    let mut plan = json!({
        "fileType": "Plan",
        "version": 1,
        "groundStation": "wideberth",
        "mission": {
            "version": 2,
            "firmwareType": match mission.autopilot {
                None | Some(Autopilot::Dji) => 0,
                Some(Autopilot::ArduPilot) => 3,
                Some(Autopilot::Px4) => 12,
            },
            "vehicleType": match mission.airframe {
                None => 0,
                Some(Airframe::Wing) => 1,
                Some(Airframe::Rotor) => 2,
                // The type that QGroundControl itself writes for any VTOL.
                Some(Airframe::Vtol) => 20,
            },
            "globalPlanAltitudeMode": u8::from(mission.items.iter().all(is_relative)),
            "plannedHomePosition": home[4..],
            "items": items,
        },
        "geoFence": fence(&mission.fences),
        "rallyPoints": rally(&mission.rally),
    });
    for (key, mps) in [("cruiseSpeed", mission.cruise_mps), ("hoverSpeed", mission.hover_mps)] {
        if let Some(mps) = mps {
            // Mission Planner refuses the whole file unless these are integers.
            plan["mission"][key] = json!((mps.round() as u32).max(1));
        }
    }
    if let Some(fix) = &mission.fence_return {
        plan["geoFence"]["breachReturn"] = triple(fix);
    }
    format!("{plan:#}\n")
}

fn is_relative(item: &Item) -> bool {
    command::keeps_path(item.command)
        || matches!(item.vertical(), None | Some(Vertical::AboveHome(_)))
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
        entry["AltitudeMode"] = json!(match fix.vertical {
            Vertical::AboveHome(_) => 1,
            Vertical::AboveSea(_) => 2,
            Vertical::AboveGround(_) => 4,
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
    let projection = Gnomonic::tangent_at(ring[0].lat_lon());
    let area =
        polygon::signed_area(&ring.iter().map(|&at| projection.project(at)).collect::<Vec<_>>());
    let mut corners: Vec<_> = ring.iter().map(|at| [at.y, at.x]).collect();
    if area > 0.0 {
        corners.reverse();
    }
    corners
}

pub(super) fn rally(points: &[Fix]) -> Value {
    json!({ "version": 2, "points": points.iter().map(triple).collect::<Value>() })
}

fn triple(fix: &Fix) -> Value {
    json!(Item::at(command::RALLY_POINT, *fix).params[4..])
}
