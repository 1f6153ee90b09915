use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::Airspace;

use super::json::feature;
use super::*;

const POINT: &str = r#"{"type":"Point","coordinates":[15,47]}"#;

#[test]
fn a_point_reaches_as_far_as_its_buffer_in_its_unit() {
    for (properties, mapping, expected_m) in [
        ("", "", 1.0),
        (r#""buffer_km":0"#, "", 1.0),
        (r#""buffer_km":5"#, "", 5000.0),
        (r#""radiusNM":2"#, "", 3704.0),
        (r#""buffer":"150 m""#, "", 150.0),
        (r#""Bufferzone":"150","Lovkrav":150,"Enhed":"1000""#, "", 150.0),
        (r#""Bufferzone":null,"Lovkrav":3,"Enhed":"1""#, "", 3000.0),
        (r#""reach_km":2"#, "properties.radius = 'reach_km'", 2000.0),
        (r#""reach":2"#, "unit = 'km'\nproperties.radius = 'reach'", 2000.0),
        (r#""reach":2"#, "unit = 'ft'\nproperties.radius = 'reach'", 2.0),
        (r#""reach":2"#, "properties = { radius = 'reach', radius_unit = 'km' }", 2000.0),
    ] {
        let mapping = Some(Mapping::parse("m", &format!("version = 1\n{mapping}")).unwrap());
        let options = ReadOptions { mapping, ..ReadOptions::default() };
        let file = parse("f", feature(properties, POINT).as_bytes(), &options).unwrap();
        let circle = Outline::Circle { centre: Coord::new(15.0, 47.0), radius_m: expected_m };
        assert_eq!(file.zones[0].volumes[0].outline, circle, "{properties}");
    }
    assert_eq!(heights(&load(feature(r#""height":90"#, POINT)).zones[0]), ["ground to 90 m AGL"]);
}

#[test]
fn a_bare_point_can_be_a_label_and_is_never_an_inclusion_area() {
    let options = ReadOptions { ignore_points: true, ..ReadOptions::default() };
    assert_eq!(parse("f", KML.as_bytes(), &options).unwrap().zones[0].volumes.len(), 2);
    assert!(parse("f", feature(r#""radius":9"#, POINT).as_bytes(), &options).is_ok());
    assert_refused(feature(r#""inclusion":true"#, POINT), "it gives no zone");
}

#[test]
fn a_line_blocks_all_within_its_buffer_and_little_more() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    for space in [Space::Geographic, Space::Planar].repeat(50) {
        let a = Coord::new(rng.random_range(-179.0..179.0), rng.random_range(-70.0..70.0));
        let b = space.travel(a, rng.random_range(0.0..360.0), rng.random_range(1.0..5000.0));
        let buffer_m = rng.random_range(1.0..300.0);
        let line =
            serde_json::json!({"type": "LineString", "coordinates": [[a.x, a.y], [b.x, b.y]]});
        let text = feature(&format!(r#""buffer":{buffer_m}"#), &line.to_string());
        let file = parse("f", text.as_bytes(), &ReadOptions { space, ..ReadOptions::default() });
        let airspace = Airspace::new(space, file.unwrap().zones).unwrap();
        let blocks = |at| airspace.forbidding(at, |_| true).is_some();
        for _ in 0..20 {
            let on_line = space.along(a, b, rng.random_range(-0.5..1.5_f64).clamp(0.0, 1.0));
            assert!(blocks(space.travel(on_line, rng.random_range(0.0..360.0), buffer_m - 0.01)));
            assert!(!blocks(space.travel(on_line, space.bearing(a, b) + 90.0, buffer_m + 3.0)));
        }
    }
}
