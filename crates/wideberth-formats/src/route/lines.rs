//! A route as a line on a map: GeoJSON, KML and GPX.

use serde_json::json;
use wideberth_core::{Route, Waypoint};

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// A line needs two positions, even when the start is the goal.
fn corners(route: &Route) -> Vec<Waypoint> {
    route.waypoints.repeat(if route.waypoints.len() == 1 { 2 } else { 1 })
}

/// Heights go in the properties: GeoJSON's third number would be above the ellipsoid.
pub(super) fn geojson(route: &Route) -> String {
    let corners = corners(route);
    let each = |part: fn(&Waypoint) -> f64| corners.iter().map(part).collect::<Vec<_>>();
    let line: Vec<_> = corners.iter().map(|corner| [corner.at.x, corner.at.y]).collect();
    let mut properties = json!({
        "length_m": route.length_m(),
        "duration_s": route.duration_s(),
        "speed_mps": route.speed_mps,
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

pub(super) fn kml(route: &Route) -> String {
    let corners = corners(route);
    let absolute = corners.iter().all(|corner| corner.amsl_m.is_some());
    let mode = if absolute { "absolute" } else { "relativeToGround" };
    let tuple = |corner: &Waypoint| {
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
pub(super) fn gpx(route: &Route) -> String {
    let point = |(number, corner): (usize, &Waypoint)| {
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
    let points: String = (1..).zip(&route.waypoints).map(point).collect();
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
