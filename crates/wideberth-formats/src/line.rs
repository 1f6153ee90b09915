//! A checked flight as a line on a map: GeoJSON, KML and GPX. No aircraft flies these.
//!
//! Numbers are written in full, so they read back as they were checked.

use std::path::Path;

use serde_json::json;
use wideberth_core::CheckedPlan;
use wideberth_core::envelope::RoutePoint;

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// A kind of file that holds a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineFormat {
    /// A GeoJSON line, which may be planar.
    GeoJson,
    /// A KML line.
    Kml,
    /// A GPX route.
    Gpx,
}

impl LineFormat {
    /// Every format.
    pub const ALL: [Self; 3] = [Self::GeoJson, Self::Kml, Self::Gpx];

    /// The usual extension, without its dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::GeoJson => "geojson",
            Self::Kml => "kml",
            Self::Gpx => "gpx",
        }
    }

    /// The format that the extension of `path` names, in any case.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// The text of a file that holds the route of `flight`.
    pub fn render(self, flight: &CheckedPlan) -> String {
        let corners = flight.envelope().route_points();
        match self {
            Self::GeoJson => geojson(flight, &corners),
            Self::Kml => kml(&corners),
            Self::Gpx => gpx(&corners),
        }
    }
}

/// Heights go in the properties: GeoJSON's third number would be above the ellipsoid.
fn geojson(flight: &CheckedPlan, corners: &[RoutePoint]) -> String {
    let each = |part: fn(&RoutePoint) -> f64| corners.iter().map(part).collect::<Vec<_>>();
    let line: Vec<_> = corners.iter().map(|corner| [corner.at.x, corner.at.y]).collect();
    let mut properties = json!({
        "length_m": flight.envelope().length_m(),
        "duration_s": corners.last().map(|last| last.time_s),
        "speed_mps": flight.plan().cruise_mps,
        "height_m": each(|corner| corner.height_m),
        "time_s": each(|corner| corner.time_s),
    });
    if let Some(amsl_m) = corners.iter().map(|corner| corner.amsl_m).collect::<Option<Vec<_>>>() {
        properties["amsl_m"] = json!(amsl_m);
    }
    let geometry = json!({ "type": "LineString", "coordinates": line });
    let feature = json!({ "type": "Feature", "properties": properties, "geometry": geometry });
    format!("{:#}\n", json!({ "type": "FeatureCollection", "features": [feature] }))
}

fn kml(corners: &[RoutePoint]) -> String {
    let absolute = corners.iter().all(|corner| corner.amsl_m.is_some());
    let mode = if absolute { "absolute" } else { "relativeToGround" };
    let tuple = |corner: &RoutePoint| {
        let height_m = corner.amsl_m.filter(|_| absolute).unwrap_or(corner.height_m);
        format!("          {},{},{height_m}\n", corner.at.x, corner.at.y)
    };
    let tuples: String = corners.iter().map(tuple).collect();
    format!(
        r#"{XML}
<kml xmlns="http://www.opengis.net/kml/2.2">
  <Document>
    <Placemark>
      <name>Route</name>
      <Style>
        <LineStyle><color>ffd06a1a</color><width>3</width></LineStyle>
        <PolyStyle><color>40d06a1a</color></PolyStyle>
      </Style>
      <LineString>
        <extrude>1</extrude>
        <altitudeMode>{mode}</altitudeMode>
        <coordinates>
{tuples}        </coordinates>
      </LineString>
    </Placemark>
  </Document>
</kml>
"#
    )
}

/// GPX has only heights above the sea, so the height above take-off goes in the description.
fn gpx(corners: &[RoutePoint]) -> String {
    let point = |(number, corner): (usize, &RoutePoint)| {
        let elevation = corner.amsl_m.map(|amsl_m| format!("<ele>{amsl_m}</ele>"));
        format!(
            "    <rtept lat=\"{}\" lon=\"{}\">{}<name>{number}</name>\
             <desc>{} m above take-off</desc></rtept>\n",
            corner.at.y,
            corner.at.x,
            elevation.unwrap_or_default(),
            corner.height_m,
        )
    };
    let points: String = (1..).zip(corners).map(point).collect();
    format!(
        r#"{XML}
<gpx version="1.1" creator="wideberth" xmlns="http://www.topografix.com/GPX/1/1">
  <rte>
    <name>Route</name>
{points}  </rte>
</gpx>
"#
    )
}
