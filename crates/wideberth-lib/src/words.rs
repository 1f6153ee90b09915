//! Figures and names as people read them.

use wideberth_core::{Airspace, Leave, PartId, one_line};
use wideberth_draw::number;

/// The most zones that one sentence names.
const NAMED_ZONES: usize = 8;

/// A zone's identifier with its name, restriction and limits.
pub fn describe_part(airspace: &Airspace, part: PartId) -> String {
    let (zone, volume) = (airspace.zone(part), airspace.volume(part));
    let named = !zone.name.is_empty() && zone.name != zone.id;
    let name = if named { format!("{}: ", zone.name) } else { String::new() };
    let beyond = if zone.leave == Leave::Withheld { ", beyond its permit" } else { "" };
    let words = format!(
        "{} ({name}{}, {} to {}{beyond})",
        zone.id, zone.restriction, volume.floor, volume.ceiling
    );
    one_line(&words).into()
}

/// A zone's identifier, and its name if that says more.
pub fn label(id: &str, name: &str) -> String {
    if name.is_empty() || name == id { id.into() } else { format!("{id} {name}") }
}

/// The first few of `names`, and how many more there are.
pub fn list(names: &[String]) -> String {
    let shown = names[..names.len().min(NAMED_ZONES)].join(", ");
    match names.len().saturating_sub(NAMED_ZONES) {
        0 => one_line(&shown).into(),
        more => format!("{} and {more} more", one_line(&shown)),
    }
}

/// `count` and `noun`, which takes an s in the plural.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A distance to a useful precision.
pub fn metres(distance_m: f64) -> String {
    match distance_m {
        ..1.0 => format!("{distance_m:.2} m"),
        ..100.0 => format!("{distance_m:.1} m"),
        ..10_000.0 => format!("{} m", number(distance_m, 0)),
        _ => format!("{:.2} km", distance_m / 1e3),
    }
}

/// A time in hours, minutes and seconds.
pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        short @ ..60 => format!("{short} s"),
        medium @ ..3_600 => format!("{} min {} s", medium / 60, medium % 60),
        long => format!("{} h {} min", long / 3_600, long / 60 % 60),
    }
}

/// An area in a unit that suits it.
pub fn area(area_m2: f64) -> String {
    match area_m2 {
        ..1e4 => format!("{} m²", number(area_m2, 0)),
        ..1e7 => format!("{} ha", number(area_m2 / 1e4, 1)),
        _ => format!("{} km²", number(area_m2 / 1e6, 1)),
    }
}
