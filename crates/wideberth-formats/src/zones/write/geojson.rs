//! GeoJSON in the manner of ED-318, which reads back to equal zones.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use wideberth_core::{Coord, Height, Outline, Restriction, Space, Volume, Zone};

use super::{closed, share_limits};
use crate::zones::{ZoneFile, applicability};

/// The zones of `file` as a FeatureCollection, a feature to a line.
pub fn to_geojson(file: &ZoneFile, space: Space) -> String {
    let mut text = br#"{"type":"FeatureCollection","#.to_vec();
    if space == Space::Planar {
        // This keeps the file from being read as degrees.
        text.extend(br#""crs":{"type":"name","properties":{"name":"planar metres"}},"#);
    }
    let dates = [("validFrom", file.valid_from), ("validTo", file.valid_to)];
    let dates: Value =
        dates.into_iter().filter_map(|(key, date)| Some((key, date?.to_string()))).collect();
    text.extend(format!(r#""metadata":{dates},"features":["#).bytes());
    for (index, zone) in file.zones.iter().enumerate() {
        text.extend(if index == 0 { "\n" } else { ",\n" }.bytes());
        let (properties, geometry) = (Details::of(zone), Geometry(&zone.volumes));
        let feature = Feature { id: &zone.id, properties, geometry };
        serde_json::to_writer(&mut text, &feature).expect("memory takes every write");
    }
    text.extend(b"\n]}\n");
    String::from_utf8(text).expect("JSON is UTF-8")
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct Feature<'a> {
    id: &'a str,
    properties: Details<'a>,
    geometry: Geometry<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Details<'a> {
    identifier: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<[Text<'a>; 1]>,
    #[serde(rename = "type")]
    restriction: &'static str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    reason: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<[Text<'a>; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limited_applicability: Option<Value>,
    #[serde(skip_serializing_if = "str::is_empty")]
    restriction_conditions: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    zone_authority: Option<Value>,
}

#[derive(Serialize)]
struct Text<'a> {
    text: &'a str,
}

impl<'a> Details<'a> {
    fn of(zone: &'a Zone) -> Self {
        let text = |text: &'a str| (!text.is_empty()).then_some([Text { text }]);
        Self {
            identifier: &zone.id,
            name: text(&zone.name),
            restriction: match zone.restriction {
                Restriction::AuthorisationRequired => "REQ_AUTHORIZATION",
                other => other.code(),
            },
            reason: &zone.classes,
            message: text(&zone.message),
            restriction_conditions: &zone.conditions,
            zone_authority: text(&zone.contact).map(|name| json!([{ "name": name }])),
            limited_applicability: applicability::write(&zone.schedule),
        }
    }
}

/// The simplest geometry that holds these volumes.
struct Geometry<'a>(&'a [Volume]);

impl Serialize for Geometry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let polygons: Option<Vec<_>> = self.0.iter().map(|volume| rings(&volume.outline)).collect();
        match (self.0, polygons.as_deref()) {
            ([Volume { outline: Outline::Circle { centre, radius_m }, .. }], _) => {
                map.serialize_entry("type", "Point")?;
                map.serialize_entry("coordinates", &[centre.x, centre.y])?;
                map.serialize_entry("extent", &json!({"subType": "Circle", "radius": radius_m}))?;
            }
            (_, Some([polygon])) => {
                map.serialize_entry("type", "Polygon")?;
                map.serialize_entry("coordinates", polygon)?;
            }
            ([first, others @ ..], Some(polygons))
                if others.iter().all(|it| share_limits(first, it)) =>
            {
                map.serialize_entry("type", "MultiPolygon")?;
                map.serialize_entry("coordinates", polygons)?;
            }
            (volumes, _) => {
                map.serialize_entry("type", "GeometryCollection")?;
                let members: Vec<_> = volumes.chunks(1).map(Geometry).collect();
                map.serialize_entry("geometries", &members)?;
                return map.end();
            }
        }
        map.serialize_entry("layer", &Ed318Layer::of(&self.0[0]))?;
        map.end()
    }
}

fn rings(outline: &Outline) -> Option<Vec<ClosedRing<'_>>> {
    let Outline::Polygon { shell, holes } = outline else { return None };
    Some([shell].into_iter().chain(holes).map(|ring| ClosedRing(ring)).collect())
}

struct ClosedRing<'a>(&'a [Coord]);

impl Serialize for ClosedRing<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(closed(self.0).map(|at| [at.x, at.y]))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Ed318Layer {
    lower: Value,
    lower_reference: &'static str,
    #[serde(skip_serializing_if = "Value::is_null")]
    upper: Value,
    upper_reference: &'static str,
    uom: &'static str,
}

impl Ed318Layer {
    fn of(volume: &Volume) -> Self {
        let [(lower, lower_reference), (upper, upper_reference)] = [volume.floor, volume.ceiling]
            .map(|height| match height {
                Height::AboveGround(metres) => (metres.into(), "AGL"),
                Height::AboveSea(metres) => (metres.into(), "AMSL"),
                Height::AboveEllipsoid(metres) => (metres.into(), "WGS84"),
                // ED-318 has no flight levels, and a number of metres would claim too much.
                Height::FlightLevel(_) => (height.to_string().into(), "STD"),
                Height::Unlimited => (Value::Null, "AGL"),
            });
        Self { lower, lower_reference, upper, upper_reference, uom: "m" }
    }
}
