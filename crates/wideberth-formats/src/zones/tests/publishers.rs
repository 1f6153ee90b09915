use super::json::{TRIANGLE, collection, feature};
use super::*;

#[test]
fn each_record_is_read_by_its_own_keys_whatever_came_before() {
    let properties = [
        r#""NAMEOFAREA":"R1","LOWER":"GND","UPPER":"2000""#,
        r#""name":"R2","LOWER":"GND","UPPER":"2000""#,
        r#""name":"R3","UPPER":"90 m AGL","LOWER":"30 m AGL""#,
        r#""upperLimit":"FL 65""#,
        r#""upperLimit":{"value":95,"unit":6,"referenceDatum":2}"#,
        r#""upperLimit":"FL 75""#,
    ];
    let features = properties.map(|it| feature(it, TRIANGLE));
    let together = load(format!("[{}]", features.join(",")));
    let apart = features.map(|it| load(it).zones.remove(0).volumes);
    assert_eq!(Vec::from_iter(together.zones.into_iter().map(|zone| zone.volumes)), apart);
    assert_eq!(Vec::from_iter(together.mappings), ["lfv", "openaip"]);
}

#[test]
fn every_built_in_mapping_can_be_named() {
    for publisher in mapping::PUBLISHERS.iter() {
        assert!(Mapping::read(Path::new(publisher.name)).is_ok());
        assert!(!publisher.signs.are_in(&crate::zones::json::NULL), "{}", publisher.name);
    }
}

#[test]
fn a_publisher_is_known_by_its_keys_and_named() {
    for (name, properties, expected) in [
        ("faa", r#""CEILING":200,"UNIT":"Feet","APT1_FAAID":"XXX""#, "61 m AGL to unlimited"),
        ("lfv", r#""NAMEOFAREA":"R1","LOWER":"GND","UPPER":"2000""#, "ground to 609.6 m AMSL"),
        ("notam", r#""ITEM_E":"","LOWER":0,"UPPER":15,"ITEM_G":null"#, "ground to FL 15"),
        ("notam", r#""ITEM_E":"","LOWER":0,"UPPER":999"#, "ground to unlimited"),
        (
            "notam",
            r#""ITEM_E":"","LOWER":22,"UPPER":28,"ITEM_F":"2200FT AMSL","ITEM_G":"850M AGL""#,
            "670.6 m AMSL to 850 m AGL",
        ),
        (
            "faa-class",
            r#""LOWER_VAL":700,"LOWER_UOM":"FT","LOWER_CODE":"SFC","UPPER_VAL":-9998"#,
            "213.4 m AGL to unlimited",
        ),
        (
            "faa-class",
            r#""LOWER_VAL":700,"LOWER_UOM":"FT","LOWER_CODE":"SFC","UPPER_VAL":0,"UPPER_CODE":"UNLTD""#,
            "213.4 m AGL to unlimited",
        ),
        (
            "openaip",
            r#""lowerLimit":{"value":300,"unit":0,"referenceDatum":0},"upperLimit":{"value":95,"unit":6,"referenceDatum":2}"#,
            "300 m AGL to FL 95",
        ),
        (
            "openaip",
            r#""lowerCeiling":{"value":1000,"unit":"FT","referenceDatum":"MSL"}"#,
            "304.8 m AMSL to unlimited",
        ),
        (
            "belgium",
            r#""lowerLimit":100,"lowerAltitudeUnit":"ft","lowerAltitudeReference":"AGL""#,
            "30.5 m AGL to unlimited",
        ),
        (
            "swiss",
            r#""Lower":{"Imperial":{"Alt":{"Type":"ft QNH","Altitude":5000}}},"Upper":{"Imperial":{"Alt":{"Type":"FL","Altitude":195}}}"#,
            "1524 m AMSL to FL 195",
        ),
    ] {
        let file = load(feature(properties, TRIANGLE));
        assert_eq!(heights(&file.zones[0]), [expected], "{properties}");
        assert!(file.warnings.is_empty() && file.zones[0].restriction.blocks(), "{file:?}");
        assert!(Listing::of(&file).summary().ends_with(&format!("read by the mapping `{name}`")));
    }
}

#[test]
fn a_publisher_can_be_named_where_its_keys_are_not_enough() {
    let mapping = Mapping::read(Path::new("FAA")).ok();
    let cell = feature(r#""CEILING":200"#, TRIANGLE);
    let file = parse("f", cell.as_bytes(), &ReadOptions { mapping, ..Default::default() }).unwrap();
    assert_eq!(heights(&file.zones[0]), ["61 m AGL to unlimited"]);
    assert_eq!(file.zones[0].restriction, Restriction::AuthorisationRequired);
}

#[test]
fn a_notam_whose_end_is_an_estimate_does_not_end() {
    let end = |estimate: &str| {
        let times = format!(
            r#""ITEM_E":"","LOWER":0,"UPPER":5,"STARTVALIDITY":"2027-01-01T00:00Z","ENDVALIDITY":"2027-02-01T00:00Z","EST":{estimate}"#
        );
        load(feature(&times, TRIANGLE)).zones[0].schedule.periods[0].end.map(|it| it.to_string())
    };
    assert_eq!([end("null"), end("\"EST\"")], [Some("2027-02-01T00:00:00Z".into()), None]);
}

#[test]
fn openaip_lists_items_with_numbered_types() {
    let item = format!(
        r#"{{"_id":"x1","type":4,"upperLimit":{{"value":9,"unit":6,"referenceDatum":2}},"geometry":{TRIANGLE}}}"#
    );
    let zone = load(format!(r#"{{"limit":100,"totalCount":1,"items":[{item}]}}"#)).zones.remove(0);
    assert_eq!((&*zone.id, zone.restriction), ("x1", Restriction::AuthorisationRequired));
    assert_eq!(zone.classes, ["CTR"]);
}

#[test]
fn keys_that_look_like_limits_come_with_a_mapping_that_reads_them() {
    let record = r#""obenBis":"FL 145","unten":{"ab":"2000 ft AMSL"},"area":"3 km","year":2020"#;
    let text = collection("", &[feature(record, TRIANGLE)]);
    let warning = load(&text).warnings.remove(0);
    let lines: Vec<_> = warning.split('`').skip(1).step_by(2).collect();
    assert_eq!(lines[..2], ["unten.ab", "obenBis"]);
    let mapping = Some(Mapping::parse("m", &lines[2..].join("\n")).unwrap());
    let file = parse("f", text.as_bytes(), &ReadOptions { mapping, ..Default::default() }).unwrap();
    assert_eq!(heights(&file.zones[0]), ["609.6 m AMSL to FL 145"]);
    assert_eq!(file.warnings, [""; 0]);
}

#[test]
fn a_mapping_is_surer_than_the_name_of_its_key() {
    for (key, said, expected) in [
        ("top_ft", "unit = 'm'\nreference = 'AGL'", "ground to 100 m AGL"),
        ("top_alt", "unit = 'm'", "ground to 100 m AGL"),
        ("top_ft_amsl", "", "ground to 30.5 m AMSL"),
    ] {
        let mapping = format!("version = 1\n{said}\nproperties.ceiling = '{key}'");
        let options =
            ReadOptions { mapping: Mapping::parse("m", &mapping).ok(), ..Default::default() };
        let file = parse("f", feature(&format!(r#""{key}":100"#), TRIANGLE).as_bytes(), &options);
        assert_eq!(heights(&file.unwrap().zones[0]), [expected]);
    }
}
