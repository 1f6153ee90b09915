use wideberth_core::schedule::parse_time;

use super::*;

pub const TRIANGLE: &str = r#"{"type":"Polygon","coordinates":[[[0,0],[1,0],[0,1],[0,0]]]}"#;

pub fn feature(properties: &str, geometry: &str) -> String {
    format!(r#"{{"type":"Feature","properties":{{{properties}}},"geometry":{geometry}}}"#)
}

pub fn collection(more: &str, features: &[String]) -> String {
    format!(r#"{{"type":"FeatureCollection","features":[{}]{more}}}"#, features.join(","))
}

fn polygon(coordinates: &str) -> String {
    feature(r#""id":"Z""#, &format!(r#"{{"type":"Polygon","coordinates":{coordinates}}}"#))
}

#[test]
fn ed269_reads_in_every_wrapper() {
    let file = load(ED269);
    let zone = &file.zones[0];
    assert_eq!((&*zone.id, &*zone.name), ("A1", "Flugplatz Süd"));
    assert_eq!(zone.restriction, Restriction::AuthorisationRequired);
    assert_eq!(zone.classes, ["AIR_TRAFFIC"]);
    assert_eq!(heights(zone), ["30.5 m AGL to 762 m AMSL", "ground to unlimited"]);
    let circle = Outline::Circle { centre: Coord::new(16.5, 48.25), radius_m: 304.8 };
    assert_eq!(zone.volumes[0].outline, circle);
    assert!(matches!(&zone.volumes[1].outline, Outline::Polygon { holes, .. } if holes.len() == 1));
    let times = "Sat,Sun 22:00+02:00 to 04:00Z from 2027-03-28 until 2027-10-31";
    assert_eq!((zone.schedule.to_string(), file.warnings.len()), (times.into(), 0));
    let bare = &ED269[ED269.find('[').unwrap()..=ED269.rfind(']').unwrap()];
    for text in [bare, &ED269.replace("features", "UASZoneList"), &format!("\u{feff}{ED269}")] {
        assert_eq!(load(text), file);
    }
}

#[test]
fn ed318_has_layers_circles_and_translations() {
    let file = load(ED318);
    let [harbour, mast, field] = &file.zones[..] else { panic!("{file:?}") };
    assert_eq!(
        (&*harbour.name, harbour.restriction),
        ("Harbour", Restriction::AuthorisationRequired)
    );
    assert_eq!(heights(harbour)[..2], ["ground to 121.9 m WGS84", "50 m AGL to FL 95"]);
    assert!(matches!(harbour.volumes[0].outline, Outline::Circle { radius_m: 500.0, .. }));
    assert_eq!(harbour.schedule.to_string(), "daily sunset to dawn");
    assert_eq!((&*field.id, field.restriction), ("Field", Restriction::Inclusion));
    assert!(matches!(field.volumes[0].outline, Outline::Circle { radius_m: 2000.0, .. }));
    assert!(matches!(mast.volumes[0].outline, Outline::Circle { radius_m: 1.0, .. }));
    assert_eq!(file.valid_to, parse_time("2028-01-01T00:00Z").ok());
}

#[test]
fn limits_follow_each_convention_or_the_widest_reading() {
    const WIDEST: &str = "ground to unlimited";
    for (properties, expected, warns) in [
        ("", WIDEST, false),
        (r#""height":"12.13 m","min_height":2.5"#, "2.5 m AGL to 12.1 m AGL", false),
        (r#""height":"12,5""#, "ground to 12.5 m AGL", false),
        (r#""height":"100'""#, "ground to 30.5 m AGL", false),
        (r#""height":"tall","min_height":5"#, WIDEST, true),
        (r#""height":0"#, WIDEST, true),
        (r#""height":"NaN""#, WIDEST, true),
        (r#""building:levels":"3""#, WIDEST, false),
        (r#""lowerLimit":50,"upperLimit":120"#, "15.2 m AMSL to 3957.6 m AGL", true),
        (r#""LOWER":0,"UPPER":15"#, "ground to 757.2 m AGL", true),
        (r#""upper":1500"#, "ground to 1500 m AGL", true),
        (r#""upper":120,"upperReference":"AGL""#, "ground to 120 m AGL", true),
        (r#""upper":95,"upperReference":"STD""#, "ground to FL 95", true),
        (r#""lowerAltitude":"FL 115","upperAltitude":"FL 145""#, "FL 115 to FL 145", false),
        (r#""floor_m":20,"ceiling_m":120"#, "20 m AMSL to 120 m AGL", true),
        (
            r#""lowerLimitFtAGL":100,"upper_ft_amsl":1000,"unit":"m""#,
            "30.5 m AGL to 304.8 m AMSL",
            false,
        ),
        (r#""height_ft":100"#, "ground to 30.5 m AGL", false),
        (r#""ceiling_ft":200"#, WIDEST, true),
        (r#""restriction":"PROHIBITED","CEILING":400,"UNIT":"Feet""#, WIDEST, true),
        (r#""lower":50,"upper":20,"unit":"M","lowerRef":"AGL","upperRef":"agl""#, WIDEST, true),
        (r#""upper":120,"unit":"cubits","upperReference":"AGL""#, WIDEST, true),
        (r#""Floor":"Surface","Ceiling":"1,500' AGL""#, "ground to 457.2 m AGL", false),
        (r#""floor":"0 m AMSL","ceiling":"1 500 m MSL""#, "ground to 1500 m AMSL", false),
        (r#""ceiling":"1.500 m AGL""#, WIDEST, true),
        (r#""ceiling":"1,500 m AGL""#, WIDEST, true),
        (r#""ceiling":"100m AGL/423m AMSL""#, WIDEST, true),
        (r#""ceiling":"9500ft STD""#, "ground to FL 95", false),
        (r#""NAMEOFAREA":"R1","LOWER":"400","UPPER":"FL 95""#, "121.9 m AMSL to FL 95", false),
        (r#""NAMEOFAREA":"R1","LOWER":"GND","UPPER":"UNL""#, WIDEST, false),
        (r#""CEILING":200,"UNIT":"Feet","APT1_FAAID":"XXX""#, "61 m AGL to unlimited", false),
        (r#""CEILING":0,"UNIT":"Feet","MAP_EFF":"1/1/2020""#, WIDEST, false),
        (r#""CEILING":200"#, WIDEST, true),
        (
            r#""LOWER_VAL":0,"UPPER_VAL":2500,"UPPER_UOM":"FT","UPPER_CODE":"MSL""#,
            "ground to 762 m AMSL",
            false,
        ),
    ] {
        let file = load(feature(properties, TRIANGLE));
        assert_eq!(heights(&file.zones[0]), [expected], "{properties}");
        assert_eq!(!file.warnings.is_empty(), warns, "{properties}");
        assert!(file.zones[0].restriction.blocks());
    }
}

#[test]
fn unreadable_times_mean_always() {
    for (good, bad) in [
        ("22:00+02:00", "22:00"),
        ("22:00+02:00", "25:00Z"),
        ("\"SAT\"", "\"HOL\""),
        ("2027-10-31T00", "2026-10-31T00"),
        ("2027-03-28T01:00:00.00Z", "28.03.2027"),
    ] {
        let file = load(ED269.replace(good, bad));
        assert!(file.zones[0].schedule.is_always(), "{bad}");
        assert_eq!(
            file.warnings,
            ["f: record 1 (A1): its times cannot be read, so it is always active"]
        );
    }
    assert!(load(ED269.replace("\"NO\"", "\"YES\"")).zones[0].schedule.is_always());
}

#[test]
fn dates_without_an_offset_cover_every_time_zone() {
    let dates = r#""startDateTime":"2027-05-01T12:00","endDateTime":"2027-05-02""#;
    let schedule = load(feature(dates, TRIANGLE)).zones.remove(0).schedule;
    assert_eq!(schedule.to_string(), "from 2027-04-30 22:00Z until 2027-05-03 12:00Z");
}

#[test]
fn an_unreadable_outline_names_its_record() {
    let good = feature("", TRIANGLE);
    let point = |radius| {
        feature(
            &format!(r#""id":"Z","radius":{radius}"#),
            r#"{"type":"Point","coordinates":[1,2]}"#,
        )
    };
    for (bad, words) in [
        (polygon("[]"), "a polygon has fewer than three"),
        (polygon("[[[0,0],[1,1],[0,0]]]"), "a polygon has fewer than three"),
        (polygon("[[0,0],[1,0],[0,1]]"), "its coordinates are not the lists"),
        (polygon("[[[0,0],[1],[0,1]]]"), "its coordinates are not the lists"),
        (polygon("null"), "its coordinates are not the lists"),
        (polygon("[[[0,0],[1e999,0],[0,1]]]"), "the position inf,0.0 is out of range"),
        (polygon(r#"[[[0,0],["NaN",0],[0,1]]]"#), "the position NaN,0.0 is out of range"),
        (
            polygon("[[[40,-105],[1,0],[0,1]]]"),
            "40.0,-105.0 is not a longitude and latitude\nhint: longitude",
        ),
        (polygon("[]").replace("Polygon", "MultiPolygon"), "its coordinates are empty"),
        (polygon("[]").replace("Polygon", "Blob"), "the geometry type `Blob`"),
        (polygon("[]").replace("coordinates", "rings"), "its geometry is Esri JSON"),
        (r#"{"identifier":"Z","geometry":[]}"#.into(), "its geometry is empty"),
        (r#"{"identifier":"Z"}"#.into(), "it has no geometry"),
        (point("-5"), "a circle's radius"),
        (point("\"wide\""), "a circle's radius"),
        (point("1e30"), "a circle's radius"),
    ] {
        assert_refused(collection("", &[good.clone(), bad]), &format!("f: record 2 (Z): {words}"));
    }
}

#[test]
fn incomplete_and_foreign_files_are_refused() {
    let with = |more| collection(more, &[feature("", TRIANGLE)]);
    assert_refused(with(r#","exceededTransferLimit":true"#), "zones are missing");
    assert_refused(with(r#","properties":{"exceededTransferLimit":true}"#), "zones are missing");
    assert_refused(with(r#","numberMatched":9,"numberReturned":1"#), "zones are missing");
    let crs = |name| format!(r#","crs":{{"type":"name","properties":{{"name":"{name}"}}}}"#);
    let metres = polygon("[[[5e5,6e6],[6e5,6e6],[5e5,7e6]]]");
    assert_refused(
        collection(&crs("urn:ogc:def:crs:EPSG::4267"), &[metres]),
        "EPSG::4267, whose place on WGS84 is not known",
    );
    assert_eq!(
        load(collection(
            &crs("urn:ogc:def:crs:OGC:1.3:CRS84"),
            &[polygon("[[[0,0],[1,0],[0,1]]]")]
        ))
        .zones
        .len(),
        1
    );
    assert_refused(r#"{"error":{"code":499,"message":"Token Required"}}"#, "Token Required");
    assert_refused(r#"{"hello":1}"#, "is not a zone file");
    assert_refused(" \n", "the file is empty");
    assert_refused("[".repeat(100_000), "nests more than 100 deep");
    for length in 1..ED318.trim_end().len() {
        assert_refused(&ED318[..length], "the file is cut off");
    }
    assert_refused(collection("", &[]), "f: it gives no zone");
    assert_refused(feature(r#""name":"Lost""#, "null"), "record 1 (Lost): its geometry is null");
    assert_refused(with(r#","limit":1,"totalCount":2"#), "zones are missing");
}

#[test]
fn a_large_file_keeps_its_order_and_its_first_fault() {
    let mut features: Vec<_> =
        (0..5000).map(|n| feature(&format!("\"id\":{n}"), TRIANGLE)).collect();
    let zones = load(collection("", &features)).zones;
    assert!(zones.iter().map(|zone| zone.id.parse::<i32>().unwrap()).eq(0..5000));
    (features[700], features[4000]) = (polygon("[]"), polygon("[]"));
    assert_refused(collection("", &features), "record 701 (Z)");
}

#[test]
fn a_hole_outside_its_polygon_is_an_area() {
    let shell = "[[0,0],[4,0],[0,4]]";
    let volumes =
        |rings: &[&str]| load(polygon(&format!("[{}]", rings.join(",")))).zones[0].volumes.len();
    assert_eq!(volumes(&[shell, "[[0,0],[2,1],[1,2]]"]), 1);
    assert_eq!(volumes(&[shell, "[[3,3],[4,3],[3,4]]"]), 2);
    assert_eq!(volumes(&["[[1,1],[2,1],[1,2]]", shell]), 2);
    assert_eq!(volumes(&["[[179,0],[-179,0],[179,4]]", "[[179.2,1],[179.4,1],[179.2,2]]"]), 1);
}

#[test]
fn a_mapping_reads_a_publishers_own_keys() {
    let options = ReadOptions { mapping: Mapping::parse("m", MAPPING).ok(), ..Default::default() };
    let record =
        |status| format!(r#""kode":7,"status":"{status}","grenser":{{"nedre":"GND","øvre":1000}}"#);
    let text =
        collection("", &["forbudt", "ÅPEN", "Ukjent"].map(|it| feature(&record(it), TRIANGLE)));
    let file = parse("f", text.as_bytes(), &options).unwrap();
    let restrictions: Vec<_> = file.zones.iter().map(|zone| zone.restriction.code()).collect();
    assert_eq!(restrictions, ["PROHIBITED", "NO_RESTRICTION", "UNCLASSIFIED"]);
    assert_eq!((&*file.zones[0].id, &*file.zones[0].classes), ("7", &["forbudt".to_owned()][..]));
    assert_eq!(file.zones[0].volumes[0].ceiling, Height::AboveSea(304.8));
    assert_eq!(file.warnings, [""; 0]);
    let misspelt = parse("f", text.replace("kode", "code").as_bytes(), &options).unwrap();
    assert_eq!(misspelt.warnings, ["f: no record has the mapped property `kode`"]);
    for (good, bad, words) in [
        ("version = 1", "version = 2\nnew = 1", "has version 2"),
        ("version = 1", "", "missing field `version`"),
        ("floor =", "flor =", "unknown variant `flor`"),
        ("\"ft\"", "\"yd\"", "`yd` is not known"),
        ("PROHIBITED", "BANNED", "`BANNED` is not known"),
    ] {
        let error = Mapping::parse("m", &MAPPING.replace(good, bad)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_national_grid_is_converted_and_its_long_edges_keep_their_course() {
    let metres = polygon("[[[500000,5000000],[510000,5000000],[500000,5010000],[500000,5000000]]]");
    let text = collection(r#","crs":{"properties":{"name":"EPSG:32633"}}"#, &[metres]);
    let zone = load(&text).zones.remove(0);
    assert!(shell(&zone)[0].lat_lon().distance(LatLon::new(45.153_477_183, 15.0)) < 1e-3);
    assert_eq!(shell(&zone).len(), 10 + 15 + 10);
    let planar = ReadOptions { space: Space::Planar, ..ReadOptions::default() };
    let is_read = |code| parse("f", text.replace("32633", code).as_bytes(), &planar).is_ok();
    assert_eq!(["32633", "3857", "2263"].map(is_read), [true, false, false]);
}
