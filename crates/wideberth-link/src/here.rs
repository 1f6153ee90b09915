//! Where the vehicle is at an item that means "here".

use wideberth_core::Coord;
use wideberth_formats::mavlink::command::*;
use wideberth_formats::mavlink::{Item, Mission};

use crate::LinkError;
use crate::items::{ABOVE_HOME, flies_to_position, lands};

/// The mission's items, with the last position and altitude wherever an item leaves its own unset.
pub fn filled(mission: &Mission) -> Result<Vec<Item>, LinkError> {
    let home = mission.home.map(|home| home.at);
    let places = on_arrival(mission, home, |item, before| match item.command {
        RETURN => home,
        command if flies_to_position(command) => item.position().or(before),
        _ => before,
    });
    let altitudes = on_arrival(mission, None, |item, before| match item.command {
        command if command == RETURN || lands(command) => None,
        command if flies_to_position(command) => altitude_of(item).or(before),
        _ => before,
    });
    let mut items = mission.items.clone();
    for (index, item) in items.iter_mut().enumerate() {
        if !flies_to_position(item.command) {
            continue;
        }
        let on_the_ground = lands(item.command).then_some((ABOVE_HOME, 0.0));
        let altitude = altitude_of(item).or(on_the_ground).or(altitudes[index]);
        let (Some(Coord { x, y }), Some((frame, metres))) =
            (item.position().or(places[index]), altitude)
        else {
            return Err(LinkError::UnknownPlace(index + 1));
        };
        item.frame = frame;
        item.params[4..].copy_from_slice(&[y, x, metres]);
    }
    Ok(items)
}

/// The frame and the altitude, if that is set.
pub fn altitude_of(item: &Item) -> Option<(u8, f64)> {
    let metres = item.params[6];
    (item.frame != Item::NO_FRAME && !metres.is_nan()).then_some((item.frame, metres))
}

/// A value as each item finds it, if it is the same on every way there. `after` gives the value
/// that an item leaves.
fn on_arrival<T: Copy + PartialEq>(
    mission: &Mission,
    start: Option<T>,
    after: impl Fn(&Item, Option<T>) -> Option<T>,
) -> Vec<Option<T>> {
    let items = &mission.items;
    // An entry is first unreached, then one value, then unknown, so the work ends.
    let mut arrivals: Vec<Option<Option<T>>> = vec![None; items.len()];
    let mut pending = vec![(0, start)];
    while let Some((index, value)) = pending.pop() {
        let value = match arrivals.get(index) {
            None | Some(Some(None)) => continue,
            Some(&Some(known)) if known == value => continue,
            Some(Some(_)) => None,
            Some(None) => value,
        };
        arrivals[index] = Some(value);
        pending.extend(branches(items, &items[index]).into_iter().map(|target| (target, value)));
        pending.push((index + 1, after(&items[index], value)));
    }
    arrivals.into_iter().map(Option::flatten).collect()
}

/// The indexes of the items that may follow `item` in place of the next one.
fn branches(items: &[Item], item: &Item) -> Vec<usize> {
    let indexes_of = |wanted: &dyn Fn(&Item) -> bool| {
        (0..items.len()).filter(|&index| wanted(&items[index])).collect()
    };
    match item.command {
        JUMP => (item.params[0] as usize).checked_sub(1).into_iter().collect(),
        JUMP_TO_TAG => indexes_of(&|tag| tag.command == TAG && tag.params[0] == item.params[0]),
        RETURN => indexes_of(&|entry| matches!(entry.command, LAND_START | RETURN_PATH_START)),
        _ => Vec::new(),
    }
}
