//! Writes a changed mission back into the plan that it came from.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::plan::{PlanSource, TRANSECTS, is_pattern};
use super::plan_writer::{fence, rally, simple};
use crate::mavlink::{Item, Mission, command};

/// `source`, which held the mission `before`, with the items of `mission`, whose `origins` are their indices before the change.
///
/// A pattern that has changed is written as its plain items, since a ground station would
/// otherwise draw it afresh from its outline and so undo the change.
pub(super) fn render(
    source: &PlanSource,
    before: &Mission,
    mission: &Mission,
    origins: &[Option<usize>],
) -> String {
    let stored = &source.json["mission"]["items"];
    let jumps = mission.items.iter().filter(|item| item.command == command::JUMP);
    let targets: HashSet<usize> = jumps.map(|jump| jump.params[0] as usize).collect();
    let mut entries = Vec::new();
    let mut index = 0;
    while let Some(item) = mission.items.get(index) {
        let number = index + 1;
        let mut used = 1;
        entries.push(match origins[index] {
            None => simple(number, item),
            Some(origin) => {
                let slot = source.slots[origin];
                let entry = &stored[slot.entry];
                // Stations resolve jumps only to plain items.
                let stays = |part| {
                    origins.get(index + part) == Some(&Some(origin + part))
                        && !targets.contains(&(number + part))
                };
                if !is_pattern(entry) {
                    renumbered(entry, number, item)
                } else if slot.part == 0 && (0..slot.parts).all(stays) {
                    used = slot.parts;
                    pattern(entry, number, &mission.items[index..])
                } else {
                    let nested = entry[TRANSECTS]["Items"].get(slot.part);
                    nested.map_or_else(|| simple(number, item), |it| renumbered(it, number, item))
                }
            }
        });
        index += used;
    }
    let mut plan = source.json.clone();
    plan["mission"]["items"] = entries.into();
    // QGroundControl drops a version 1 fence when it loads one.
    if mission.fences.len() != source.fences || plan["geoFence"]["version"] != 2 {
        for (key, value) in fence(&mission.fences).as_object().into_iter().flatten() {
            plan["geoFence"][key] = value.clone();
        }
        plan["geoFence"].as_object_mut().map(|fence| fence.remove("polygon"));
    }
    if mission.rally != before.rally {
        plan["rallyPoints"] = rally(&mission.rally);
    }
    format!("{plan:#}\n")
}

fn pattern(entry: &Value, first: usize, items: &[Item]) -> Value {
    let mut entry = entry.clone();
    entry.as_object_mut().map(|entry| entry.remove("doJumpId"));
    let nested = entry.get_mut(TRANSECTS).and_then(|it| it.get_mut("Items")?.as_array_mut());
    for ((number, stored), item) in (first..).zip(nested.into_iter().flatten()).zip(items) {
        *stored = renumbered(stored, number, item);
    }
    entry
}

fn renumbered(entry: &Value, number: usize, item: &Item) -> Value {
    let mut entry = entry.clone();
    entry["doJumpId"] = json!(number);
    if item.command == command::JUMP
        && let Some(target) = entry["params"].get_mut(0)
    {
        *target = json!(item.params[0] as usize);
    }
    entry
}
