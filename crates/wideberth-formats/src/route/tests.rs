use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;
use wideberth_core::mission::{command, fence_zone};
use wideberth_core::{Coord, Outline, Route, Space, Waypoint};

use super::{Format, render_route};
use crate::mission;

/// Waypoints whose numbers use every digit.
fn route() -> Route {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let waypoint = |time: u8| {
        let at = Coord::new(random.random_range(-1e-3..1e-3), random.random_range(-60.0..60.0));
        let height_m = random.random_range(-50.0..900.0);
        Waypoint {
            at,
            height_m,
            amsl_m: Some(height_m + 400.0),
            time_s: time.into(),
            speed_mps: None,
        }
    };
    Route { space: Space::Geographic, waypoints: (0..50).map(waypoint).collect(), speed_mps: 12.5 }
}

fn places(route: &Route) -> Vec<[f64; 2]> {
    route.waypoints.iter().map(|waypoint| [waypoint.at.x, waypoint.at.y]).collect()
}

#[test]
fn missions_read_back_exactly_and_add_only_take_off_and_landing() {
    let route = route();
    for format in [Format::Plan, Format::Waypoints] {
        let text = render_route(&route, format, &[]).unwrap();
        let mission = mission::parse("route", text.as_bytes()).unwrap();
        let flown = mission.items.iter().filter(|item| item.command == command::WAYPOINT);
        let expected = route.waypoints.iter().map(|it| [it.at.y, it.at.x, it.height_m]);
        assert!(flown.map(|item| [4, 5, 6].map(|index| item.params[index])).eq(expected));
        assert_eq!(mission.speed_range_mps(), Some((12.5, 12.5)));
        assert!((mission.home.unwrap().amsl_m.unwrap() - 400.0).abs() < 1e-9);
        assert_eq!(mission.legs().flown.len(), route.waypoints.len() + 1);
    }
}

#[test]
fn lines_read_back_exactly() {
    let route = route();
    let text = |format| render_route(&route, format, &[]).unwrap();
    let mut json: Value = serde_json::from_str(&text(Format::GeoJson)).unwrap();
    let line = json["features"][0]["geometry"]["coordinates"].take();
    assert_eq!(serde_json::from_value::<Vec<[f64; 2]>>(line).unwrap(), places(&route));

    let (kml, gpx) = (text(Format::Kml), text(Format::Gpx));
    let [kml, gpx] = [&kml, &gpx].map(|text| roxmltree::Document::parse(text).unwrap());
    let tuples = kml.descendants().find(|node| node.has_tag_name("coordinates")).unwrap();
    let numbers = tuples.text().unwrap().split_whitespace().flat_map(|tuple| tuple.split(','));
    let expected = route.waypoints.iter().flat_map(|it| [it.at.x, it.at.y, it.amsl_m.unwrap()]);
    assert!(numbers.map(|number| number.parse::<f64>().unwrap()).eq(expected));
    let points = gpx.descendants().filter(|node| node.has_tag_name("rtept"));
    let read =
        points.map(|it| ["lon", "lat"].map(|key| it.attribute(key).unwrap().parse().unwrap()));
    assert_eq!(read.collect::<Vec<[f64; 2]>>(), places(&route));
}

#[test]
fn a_fence_is_written_open_and_clockwise() {
    let corners = [(8.0, 47.0), (9.0, 47.0), (9.0, 48.0), (8.0, 47.0)];
    let shell = corners.map(|(lon, lat)| Coord::new(lon, lat)).to_vec();
    let fence = [fence_zone(1, false, Outline::Polygon { shell, holes: Vec::new() }).unwrap()];
    let plan: Value =
        serde_json::from_str(&render_route(&route(), Format::Plan, &fence).unwrap()).unwrap();
    let polygon = &plan["geoFence"]["polygons"][0];
    assert_eq!(polygon["polygon"].to_string(), "[[47.0,8.0],[48.0,9.0],[47.0,9.0]]");
    assert_eq!(polygon["inclusion"], false);
}

#[test]
fn a_planar_route_is_only_geojson() {
    let planar = Route { space: Space::Planar, ..route() };
    for format in Format::ALL {
        assert_eq!(render_route(&planar, format, &[]).is_ok(), format == Format::GeoJson);
    }
}

#[test]
fn a_slower_leg_has_a_speed_item_before_and_after_it() {
    let mut route = route();
    route.waypoints.truncate(4);
    route.waypoints[2].speed_mps = Some(4.0);
    let text = render_route(&route, Format::Waypoints, &[]).unwrap();
    let items = mission::parse("route", text.as_bytes()).unwrap().items;
    let speeds: Vec<_> = items.iter().map(|item| item.params[1]).collect();
    assert_eq!(speeds, [0.0, 12.5, 0.0, 0.0, 4.0, 0.0, 12.5, 0.0, 0.0]);
}
