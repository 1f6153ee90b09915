//! Fences as zones, and as the MAVLink items that carry them.

use super::command::{
    EXCLUSION_CIRCLE, EXCLUSION_VERTEX, FENCE_RETURN, INCLUSION_CIRCLE, INCLUSION_VERTEX,
    RALLY_POINT,
};
use super::{Item, Mission};
use wideberth_core::{Coord, Fix, Outline, Restriction, Space, Vertical, Zone};

/// A fence or rally point that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FenceError(String);

/// A mission's fence `number`, counted from 1, as a zone named `fence-NUMBER`.
pub fn fence_zone(number: usize, inclusion: bool, outline: Outline) -> Result<Zone, FenceError> {
    let fault = |cause: &str| Err(FenceError(format!("fence {number} {cause}")));
    let points = match &outline {
        Outline::Polygon { shell, .. } if shell.len() < 3 => {
            return fault("has fewer than three corners");
        }
        Outline::Circle { radius_m, .. } if !(*radius_m > 0.0 && *radius_m < 1e7) => {
            return fault("has a radius that is not between 0 and 10,000 km");
        }
        Outline::Polygon { shell, .. } => &shell[..],
        Outline::Circle { centre, .. } => std::slice::from_ref(centre),
    };
    if !points.iter().all(|at| Space::Geographic.holds(*at)) {
        return fault("has a point that is not a latitude and longitude");
    }
    let restriction = if inclusion { Restriction::Inclusion } else { Restriction::Prohibited };
    let zone = Zone::new(format!("fence-{number}"), restriction, outline);
    Ok(Zone { classes: vec!["FENCE".into()], ..zone })
}

impl Mission {
    /// Whether `command` describes a fence or a rally point, not a step of the flight.
    pub const fn is_marker(command: u16) -> bool {
        matches!(command, FENCE_RETURN..=EXCLUSION_CIRCLE | RALLY_POINT)
    }

    /// Adds the fences and rally points that `items` describe.
    pub fn add_markers(&mut self, mut items: &[Item]) -> Result<(), FenceError> {
        let place = |item: &Item| Coord::new(item.params[5], item.params[4]);
        while let Some(first) = items.first() {
            let number = self.fences.len() + 1;
            let inclusion = matches!(first.command, INCLUSION_VERTEX | INCLUSION_CIRCLE);
            let point = || {
                let fault = "a rally or fence return point is not a latitude and longitude";
                first.fix().ok_or_else(|| FenceError(fault.into()))
            };
            let mut used = 1;
            match first.command {
                RALLY_POINT => self.rally.push(point()?),
                FENCE_RETURN => self.fence_return = Some(point()?),
                INCLUSION_VERTEX | EXCLUSION_VERTEX => {
                    used = first.params[0] as usize;
                    let belongs = |item: &Item| {
                        item.command == first.command && item.params[0] == used as f64
                    };
                    let corners = items.get(..used).filter(|corners| corners.iter().all(belongs));
                    let corners = corners.ok_or_else(|| {
                        FenceError(format!("fence {number} lacks some of its {used} corners"))
                    })?;
                    let shell = corners.iter().map(place).collect();
                    let outline = Outline::Polygon { shell, holes: Vec::new() };
                    self.fences.push(fence_zone(number, inclusion, outline)?);
                }
                INCLUSION_CIRCLE | EXCLUSION_CIRCLE => {
                    let outline =
                        Outline::Circle { centre: place(first), radius_m: first.params[0] };
                    self.fences.push(fence_zone(number, inclusion, outline)?);
                }
                other => return Err(FenceError(format!("command {other} is not part of a fence"))),
            }
            items = &items[used..];
        }
        Ok(())
    }

    /// The fences as MAVLink items, which have neither holes nor heights.
    pub fn fence_items(&self) -> Vec<Item> {
        let item = |command, size: f64, at| {
            let mut item = Item::at(command, Fix { at, vertical: Vertical::AboveSea(0.0) });
            item.params[0] = size;
            item
        };
        let mut items = Vec::new();
        for zone in &self.fences {
            let (vertex, circle) = match zone.restriction {
                Restriction::Inclusion => (INCLUSION_VERTEX, INCLUSION_CIRCLE),
                _ => (EXCLUSION_VERTEX, EXCLUSION_CIRCLE),
            };
            for volume in &zone.volumes {
                match &volume.outline {
                    Outline::Polygon { shell, .. } => {
                        items.extend(shell.iter().map(|at| item(vertex, shell.len() as f64, *at)));
                    }
                    Outline::Circle { centre, radius_m } => {
                        items.push(item(circle, *radius_m, *centre));
                    }
                }
            }
        }
        items.extend(self.fence_return.map(|fix| Item::at(FENCE_RETURN, fix)));
        items
    }
}
