//! KML for Google Earth and ground stations, with each zone's details as extended data.

use std::f64::consts::{PI, TAU};
use std::fmt::{self, Write};

use wideberth_core::{Coord, Height, Outline, Restriction, Space, Volume, Zone};

use super::{closed, share_limits};
use crate::zones::applicability;
use crate::zones::arcs::chord_angle;

/// Colours in KML's order: blue, green, red.
const COLOURS: [(Restriction, &str); 6] = [
    (Restriction::Prohibited, "2828d6"),
    (Restriction::AuthorisationRequired, "007ff7"),
    (Restriction::Conditional, "20c0f0"),
    (Restriction::Unclassified, "b0507b"),
    (Restriction::NoRestriction, "a0a0a0"),
    (Restriction::Inclusion, "50a02a"),
];

/// Geographic `zones` as a KML document. A circle becomes a polygon that covers it, and a zone
/// with volumes at several heights becomes a placemark for each.
pub fn to_kml(zones: &[Zone]) -> String {
    fmt::from_fn(|f| write_document(f, zones)).to_string()
}

fn write_document(out: &mut impl Write, zones: &[Zone]) -> fmt::Result {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<kml xmlns="http://www.opengis.net/kml/2.2"><Document>"#)?;
    for (restriction, colour) in COLOURS {
        let opacity = if restriction == Restriction::Inclusion { "00" } else { "55" };
        writeln!(
            out,
            "<Style id=\"{}\"><LineStyle><color>ff{colour}</color><width>2</width></LineStyle>\
             <PolyStyle><color>{opacity}{colour}</color></PolyStyle></Style>",
            restriction.code()
        )?;
    }
    for zone in zones {
        for volumes in zone.volumes.chunk_by(share_limits) {
            write_placemark(out, zone, volumes)?;
        }
    }
    writeln!(out, "</Document></kml>")
}

fn write_placemark(out: &mut impl Write, zone: &Zone, volumes: &[Volume]) -> fmt::Result {
    let name = escaped(if zone.name.is_empty() { &zone.id } else { &zone.name });
    let code = zone.restriction.code();
    write!(out, "<Placemark><name>{name}</name><styleUrl>#{code}</styleUrl><ExtendedData>")?;
    let times = applicability::write(&zone.schedule).map(|times| times.to_string());
    let classes = zone.classes.iter().map(|class| ("class", class.clone()));
    let data = [
        ("identifier", zone.id.clone()),
        ("restriction", code.into()),
        ("floor", exactly(volumes[0].floor)),
        ("ceiling", exactly(volumes[0].ceiling)),
        ("message", zone.message.clone()),
        ("conditions", zone.conditions.clone()),
        ("contact", zone.contact.clone()),
        ("applicability", times.unwrap_or_default()),
    ];
    for (key, value) in data.into_iter().chain(classes).filter(|(_, value)| !value.is_empty()) {
        write!(out, r#"<Data name="{key}"><value>{}</value></Data>"#, escaped(&value))?;
    }
    let (open, close) =
        if volumes.len() > 1 { ("<MultiGeometry>", "</MultiGeometry>") } else { ("", "") };
    write!(out, "</ExtendedData>{open}")?;
    for volume in volumes {
        out.write_str("<Polygon><tessellate>1</tessellate>")?;
        match &volume.outline {
            &Outline::Circle { centre, radius_m } => {
                // A centimetre to spare keeps the sides outside the circle.
                let corners = (TAU / chord_angle(radius_m)).ceil();
                let reach_m = (radius_m + 0.01) / (PI / corners).cos();
                let ring = Space::Geographic.circle(centre, reach_m, corners as usize);
                write_ring(out, "outer", &ring.collect::<Vec<_>>())?;
            }
            Outline::Polygon { shell, holes } => {
                write_ring(out, "outer", shell)?;
                holes.iter().try_for_each(|hole| write_ring(out, "inner", hole))?;
            }
        }
        out.write_str("</Polygon>")?;
    }
    writeln!(out, "{close}</Placemark>")
}

fn write_ring(out: &mut impl Write, side: &str, ring: &[Coord]) -> fmt::Result {
    write!(out, "<{side}BoundaryIs><LinearRing><coordinates>")?;
    for (index, at) in closed(ring).enumerate() {
        write!(out, "{}{},{}", if index == 0 { "" } else { " " }, at.x, at.y)?;
    }
    write!(out, "</coordinates></LinearRing></{side}BoundaryIs>")
}

fn exactly(height: Height) -> String {
    match height {
        Height::AboveGround(metres) if metres != 0.0 => format!("{metres} m AGL"),
        Height::AboveSea(metres) => format!("{metres} m AMSL"),
        Height::AboveEllipsoid(metres) => format!("{metres} m WGS84"),
        _ => height.to_string(),
    }
}

fn escaped(text: &str) -> String {
    let is_banned = |c: char| c.is_control() && c != '\n' || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::partial_escape(text.replace(is_banned, " ")).into_owned()
}
