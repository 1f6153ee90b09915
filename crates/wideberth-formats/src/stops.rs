//! Lists of stops, from CSV, GPX, KML and GeoJSON.

use std::path::Path;

use serde_json::Value;
use wideberth_core::{Camera, Coord, Duty, Space, Stop, one_line};

use crate::file::{self, FileError};
use crate::table::{Names, Row, Table};
use crate::xml::{self, Element};

const GEOGRAPHIC: &[Names] = &[&["lat", "latitude"], &["lon", "longitude", "lng", "long"]];
const PLANAR: &[Names] = &[&["x"], &["y"]];
const NAME: Names = &["name", "id", "label", "stop"];
const HEIGHT: Names = &["height", "height_m"];
const HOLD: Names = &["hold", "hold_s"];
const PHOTO: Names = &["photo"];
const LAND: Names = &["land", "landing"];
/// These may be above the sea or above the ground, and of the aircraft or of what it looks at.
const UNCLEAR: Names = &["alt", "altitude", "alt_m", "altitude_m", "ele", "elevation", "height_ft"];

/// A list of stops that cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum StopsError {
    /// The file did not open.
    #[error(transparent)]
    File(#[from] FileError),
    /// Its content is no list of stops.
    #[error("{}: {}", one_line(name), one_line(cause))]
    Content {
        /// The file's name.
        name: String,
        /// What is wrong, and where.
        cause: String,
    },
}

/// What a file of stops holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StopList {
    /// In file order.
    pub stops: Vec<Stop>,
    /// What was left unused.
    pub warnings: Vec<String>,
}

/// Reads the file at `path`, whose format is told by its content.
pub fn read(path: &Path, space: Space) -> Result<StopList, StopsError> {
    parse(&path.display().to_string(), &file::read(path)?, space)
}

/// Reads `bytes`. Messages call the file `name`.
///
/// ```
/// let list = wideberth_formats::stops::parse("poles.csv", "Name;Lat;Lon;Hold\nA;47,5;15°30'E;20".as_bytes(), Default::default())?;
/// assert_eq!((list.stops[0].at.x, list.stops[0].at.y, list.stops[0].duty.hold_s), (15.5, 47.5, 20.0));
/// # Ok::<(), wideberth_formats::stops::StopsError>(())
/// ```
pub fn parse(name: &str, bytes: &[u8], space: Space) -> Result<StopList, StopsError> {
    let (text, mut list) = (file::text(bytes), StopList::default());
    let outcome = match text.trim_start().bytes().next() {
        _ if file::is_zip(bytes) => {
            Err("it is an archive: unpack it, or save it as KML or CSV".into())
        }
        Some(b'{') => list.add_geojson(&text),
        Some(b'<') if space == Space::Planar => {
            Err("KML and GPX hold latitudes and longitudes".into())
        }
        Some(b'<') => list.add_xml(&text),
        _ => list.add_table(&text, space),
    };
    let outcome =
        outcome.and_then(|()| match list.stops.iter().position(|stop| !space.holds(stop.at)) {
            _ if list.stops.is_empty() => Err("it has no stops".into()),
            Some(place) => Err(format!("stop {} is out of range", place + 1)),
            None => Ok(()),
        });
    outcome.map_err(|cause| StopsError::Content { name: name.into(), cause })?;
    list.warnings
        .iter_mut()
        .for_each(|warning| *warning = format!("{}: {warning}", one_line(name)));
    Ok(list)
}

/// Whether `key` is one of `names`, in any case.
fn is_one_of(key: &str, names: Names) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(key.trim()))
}

impl StopList {
    /// Adds the stop at `at`, whose other values `field` gives by their names.
    fn add(&mut self, at: Coord, field: impl Fn(Names) -> Option<String>) -> Result<(), String> {
        let field = |names| field(names).filter(|text| !text.is_empty());
        let name = field(NAME).unwrap_or_default();
        let bad = |names: Names, text: &str, expected: &str| {
            format!(
                "the {} of stop {} is `{text:.30}`, and not {expected}",
                names[0],
                self.stops.len() + 1
            )
        };
        let number = |names: Names, unit: &str| {
            let parsed = |text: String| {
                let number = text.trim_end_matches(unit).trim().replace(',', ".").parse().ok();
                number
                    .filter(|number: &f64| *number >= 0.0)
                    .ok_or_else(|| bad(names, &text, &format!("a number of {unit}")))
            };
            field(names).map(parsed).transpose()
        };
        let flag = |names: Names| match field(names).unwrap_or_default().to_lowercase().as_str() {
            "" | "0" | "no" | "n" | "false" => Ok(false),
            "1" | "yes" | "y" | "true" | "x" => Ok(true),
            other => Err(bad(names, other, "yes or no")),
        };
        let duty = Duty {
            height_m: number(HEIGHT, "m")?,
            hold_s: number(HOLD, "s")?.unwrap_or(0.0),
            camera: flag(PHOTO)?.then_some(Camera::Photo),
            lands: flag(LAND)?,
        };
        if duty.height_m.is_none() && field(UNCLEAR).is_some() {
            self.warn(
                "its altitudes are not used; give each stop a `height` in metres above the ground",
            );
        }
        self.stops.push(Stop { name, at, duty });
        Ok(())
    }

    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.into());
        }
    }

    fn add_table(&mut self, text: &str, space: Space) -> Result<(), String> {
        let layout = if space == Space::Planar { PLANAR } else { GEOGRAPHIC };
        let table = Table::parse(text, &[layout]).map_err(|error| error.to_string())?;
        table.rows().try_for_each(|row: Row| {
            let at = row.position(space, [table.columns()[0], table.columns()[1]]);
            self.add(at.map_err(|error| error.to_string())?, |names| {
                Some(row.text(table.find(names)?).into())
            })
        })
    }

    fn add_geojson(&mut self, text: &str) -> Result<(), String> {
        let root: Value =
            serde_json::from_str(text).map_err(|error| format!("it is not valid JSON: {error}"))?;
        let features =
            root["features"].as_array().map_or(std::slice::from_ref(&root), Vec::as_slice);
        for feature in features {
            let geometry = feature.get("geometry").unwrap_or(feature);
            let points = match (geometry["type"].as_str(), &geometry["coordinates"]) {
                (Some("Point"), point) => std::slice::from_ref(point),
                (Some("MultiPoint" | "LineString"), Value::Array(points)) => points,
                _ => {
                    self.warn("only its points and lines are stops");
                    continue;
                }
            };
            let field = |names: Names| {
                let (_, value) = feature["properties"]
                    .as_object()?
                    .iter()
                    .find(|(key, _)| is_one_of(key, names))?;
                (!value.is_null())
                    .then(|| value.as_str().map_or_else(|| value.to_string(), Into::into))
            };
            for point in points {
                let (x, y) = point[0]
                    .as_f64()
                    .zip(point[1].as_f64())
                    .ok_or("a position is not two numbers")?;
                self.add(Coord::new(x, y), field)?;
            }
        }
        Ok(())
    }

    /// Adds a GPX file's route or else its waypoints, or the points and lines of KML placemarks.
    fn add_xml(&mut self, text: &str) -> Result<(), String> {
        let records = xml::records(text, &["wpt", "rtept", "Placemark"])?;
        let has_route = records.iter().any(|record| record.name() == "rtept");
        for record in records.iter().filter(|record| !has_route || record.name() != "wpt") {
            let field = |names: Names| xml_field(record, names);
            if record.name() != "Placemark" {
                let [lon, lat] = ["lon", "lat"]
                    .map(|name| record.attribute(name).parse().or(Err("a point has no position")));
                self.add(Coord::new(lon?, lat?), field)?;
            } else if record.find("Polygon").is_some() {
                self.warn("only its points and lines are stops");
            }
            for shape in record.find_all(&["Point", "LineString"]) {
                for tuple in shape.text_of("coordinates").replace(", ", ",").split_whitespace() {
                    let numbers: Vec<f64> = xml::numbers(tuple).collect::<Result<_, _>>()?;
                    let [lon, lat, ..] = numbers[..] else {
                        return Err("a position is not two numbers".into());
                    };
                    self.add(Coord::new(lon, lat), field)?;
                }
            }
        }
        Ok(())
    }
}

/// The text of an element of `record`, or of its extended data, that has one of `names`.
fn xml_field(record: Element, names: Names) -> Option<String> {
    let extensions = record.child("extensions").into_iter().flat_map(Element::children);
    let own = record.children().chain(extensions).find(|child| is_one_of(child.name(), names));
    let data = || {
        record.find_all(&["Data", "SimpleData"]).find(|it| is_one_of(&it.attribute("name"), names))
    };
    own.or_else(data).map(|found| found.child("value").unwrap_or(found).text().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stops(text: &str) -> Result<Vec<Stop>, String> {
        parse("f", text.as_bytes(), Space::Geographic)
            .map(|list| list.stops)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn every_format_gives_the_same_stops() {
        let duty =
            Duty { height_m: Some(25.5), hold_s: 10.0, camera: Some(Camera::Photo), lands: false };
        let landing = Duty { lands: true, ..Duty::default() };
        let expected = vec![
            Stop { name: "A & B".into(), at: Coord::new(15.5, 47.25), duty },
            Stop { duty: landing, ..Coord::new(-1.0, -2.0).into() },
        ];
        for text in [
            "name,lat,lon,height,hold,photo,land\nA & B,47.25,15.5,25.5,10,yes,\n,-2,-1,,,,1",
            "Poles\n\nLongitude;Latitude;Name;Height (m);Hold;Photo;Land\r\n15°30'E;471500N;A & B;25,5 m;10 s;X;no\r\n;;;;;;\r\n1W;2S;;;;;TRUE",
            r#"{"features": [{"geometry": {"type": "Point", "coordinates": [15.5, 47.25, 900]}, "properties": {"Name": "A & B", "height": 25.5, "hold": "10", "photo": true}},
                {"geometry": {"type": "LineString", "coordinates": [[-1, -2]]}, "properties": {"land": 1, "name": null}}]}"#,
            r#"<gpx><wpt lat="0" lon="0"/><rte><rtept lat="47.25" lon="15.5"><name>A &amp; B</name><extensions><height>25.5</height><hold>10</hold><photo>1</photo></extensions></rtept>
                <rtept lat="-2" lon="-1"><extensions><land>yes</land></extensions></rtept></rte></gpx>"#,
            r#"<kml><Placemark><name>A &amp; B</name><ExtendedData><Data name="height"><value>25.5</value></Data><SimpleData name="HOLD">10</SimpleData><SimpleData name="photo">y</SimpleData></ExtendedData>
                <Point><coordinates>15.5, 47.25,0</coordinates></Point></Placemark><Placemark><land>1</land><Point><coordinates>-1,-2</coordinates></Point></Placemark></kml>"#,
        ] {
            assert_eq!(stops(text).as_ref(), Ok(&expected), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_used_is_named() {
        assert!(
            stops("lat,lon,height\n1,2,80 ft").unwrap_err().contains("height of stop 1 is `80 ft`")
        );
        assert!(stops("lat,lon,land\n1,2,maybe").unwrap_err().contains("not yes or no"));
        assert!(stops("lat,lon\n1,2\n91,2").unwrap_err().contains("line 3"));
        assert!(stops("<gpx></gpx>").unwrap_err().contains("no stops"));
        let list = parse("f", b"lat,lon,alt\n1,2,500\n1,3,600", Space::Geographic).unwrap();
        assert_eq!((list.warnings.len(), list.stops[0].duty.height_m), (1, None));
    }
}
