//! Small made-up places. Positions are metres east and north of 47, 15.

use serde_json::{Value, json};
use wideberth_core::{Coord, Gnomonic, LatLon, Point};

pub fn plane() -> Gnomonic {
    Gnomonic::tangent_at(LatLon::new(47.0, 15.0))
}

pub fn coord(x: f64, y: f64) -> Coord {
    plane().unproject(Point::new(x, y))
}

/// A position as users type it.
pub fn at(x: f64, y: f64) -> String {
    format!("{:.7},{:.7}", coord(x, y).y, coord(x, y).x)
}

/// A GeoJSON circle with `more` properties.
pub fn circle(id: &str, [x, y]: [f64; 2], radius_m: f64, mut more: Value) -> String {
    (more["id"], more["radius"]) = (id.into(), radius_m.into());
    let geometry = json!({"type": "Point", "coordinates": [coord(x, y).x, coord(x, y).y]});
    json!({"type": "Feature", "properties": more, "geometry": geometry}).to_string()
}

/// A `.waypoints` mission from the origin, of commands with their first parameter and their place.
pub fn waypoints(items: impl IntoIterator<Item = (u16, f64, Option<[f64; 2]>)>) -> String {
    let row = |(index, (command, first, place)): (usize, (u16, f64, Option<[f64; 2]>))| {
        let place = place.map_or("0,0".into(), |[x, y]| at(x, y));
        format!("{index},0,3,{command},{first},0,0,0,{place},60,1\n")
    };
    (1..)
        .zip(items)
        .map(row)
        .fold("QGC WPL 110\n0,1,0,16,0,0,0,0,47,15,300,1\n".into(), |text, row| text + &row)
}

/// The waypoints of a result, in the plane.
pub fn track(result: &Value) -> Vec<Point> {
    let point = |it: &Value| {
        plane()
            .project(LatLon::new(it["lat"].as_f64().unwrap(), it["lon"].as_f64().unwrap()).into())
    };
    result["waypoints"].as_array().unwrap().iter().map(point).collect()
}

/// How far `point` is from `line`.
pub fn distance(point: Point, line: &[Point]) -> f64 {
    line.array_windows()
        .map(|&[a, b]| point.distance(point.nearest_on(a, b)))
        .fold(f64::MAX, f64::min)
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!(
        (value.as_f64().unwrap() - expected).abs() <= tolerance,
        "{value}, expected {expected}"
    );
}
