mod aixm;
mod fuzz;
mod json;
mod obstacles;
mod openair;
mod publishers;

use std::io::{Cursor, Write};

use wideberth_core::{Coord, Height, LatLon, Outline, Restriction};

use super::*;

const ED269: &str = include_str!("tests/samples/ed269.json");
const ED318: &str = include_str!("tests/samples/ed318.json");
const OPENAIR: &str = include_str!("tests/samples/openair.txt");
const KML: &str = include_str!("tests/samples/map.kml");
const AIXM: &str = include_str!("tests/samples/aixm.xml");
const OPENAIP: &str = include_str!("tests/samples/openaip.xml");
const FENCE: &str = include_str!("tests/samples/fence.fen");
const MAPPING: &str = include_str!("tests/samples/mapping.toml");

#[track_caller]
fn load(text: impl AsRef<[u8]>) -> ZoneFile {
    parse("f", text.as_ref(), &ReadOptions::default()).unwrap()
}

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, words: &str) {
    let error = parse("f", text.as_ref(), &ReadOptions::default()).unwrap_err();
    let hint = error.remedy().map(|remedy| format!("\nhint: {remedy}")).unwrap_or_default();
    assert!(format!("{error}{hint}").contains(words), "{error}");
}

fn heights(zone: &Zone) -> Vec<String> {
    zone.volumes.iter().map(|volume| format!("{} to {}", volume.floor, volume.ceiling)).collect()
}

fn shell(zone: &Zone) -> &[Coord] {
    let Outline::Polygon { shell, .. } = &zone.volumes[0].outline else { panic!("a circle") };
    shell
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn openaip_xml_has_classes_limits_and_outlines() {
    let file = load(OPENAIP);
    let [zone] = &file.zones[..] else { panic!("{file:?}") };
    assert_eq!(
        (&*zone.id, &*zone.name, zone.restriction),
        ("7", "Hill & dale", Restriction::Conditional)
    );
    assert_eq!(heights(zone), ["304.8 m AGL to FL 95"]);
    assert_eq!(
        shell(zone),
        [(9.0, 48.0), (9.5, 48.0), (9.5, 48.25)].map(|(x, y)| Coord::new(x, y))
    );
    assert_refused(OPENAIP.replace("9.5 48.25", "9.5"), "record 1 (7): `9.5` is not a longitude");
    assert_refused(OPENAIP.replace("</OPENAIP>", ""), "cut off");
    assert_refused(format!("<OPENAIP>{}", "<ASP>".repeat(100_000)), "nests more than");
}

#[test]
fn kml_gives_areas_and_obstacles_and_lists_the_rest() {
    let file = load(KML);
    let [zone, road] = &file.zones[..] else { panic!("{file:?}") };
    assert_eq!((&*road.id, shell(road).len()), ("Road", 4));
    assert_eq!((&*zone.id, zone.restriction), ("Dunes & heath", Restriction::Prohibited));
    assert_eq!(heights(zone), ["ground to 152.4 m AGL"; 3]);
    let at = Coord::new;
    let holes = vec![vec![at(4.2, 52.2), at(4.4, 52.2), at(4.4, 52.4)]];
    let shell = vec![at(4.0, 52.0), at(5.0, 52.0), at(5.0, 53.0), at(4.0, 53.0)];
    assert_eq!(zone.volumes[0].outline, Outline::Polygon { shell, holes });
    let skipped: Vec<_> = file.skipped.iter().map(|it| &*it.record).collect();
    assert_eq!(skipped, ["record 3 (More)"]);
    assert!(file.warnings[0].contains("a link is not followed"));
}

#[test]
fn bad_kml_is_refused() {
    assert_refused(&KML[..KML.find("</Folder>").unwrap()], "cut off");
    assert_refused(KML.replace("5,52,0", "5;52"), "record 1 (Dunes & heath): `5;52` is not");
    assert_refused(KML.replace("5,52,0", "5,NaN"), "out of range");
    assert_refused(KML.replace("4.2,52.2", "4,2,52,2"), "is not longitude,latitude");
    assert_refused(KML.replace("</Polygon>", ""), "not valid XML");
    assert_refused(format!("<kml>{}", "<Folder>".repeat(100_000)), "nests more than");
    assert_refused("<gpx><rte/></gpx>", "GPX holds routes");
}

#[test]
fn a_fence_list_loses_its_return_point_and_a_polygon_list_nothing() {
    let fence = load(FENCE).zones.remove(0);
    assert_eq!(fence.restriction, Restriction::Inclusion);
    let corners = [(149.25, -35.25), (149.75, -35.25), (149.5, -35.75)];
    assert_eq!(shell(&fence), corners.map(|(x, y)| Coord::new(x, y)));
    for polygon in
        [FENCE.replace("-35.5\t149.5\n", ""), FENCE.replace('.', ","), FENCE.replace('\t', ", ")]
    {
        assert_eq!(load(polygon).zones[0], fence);
    }
    assert_refused(FENCE.replace("-35.75", "-135"), "line 5 is not a latitude");
}

#[test]
fn missions_give_their_fences_or_a_reason() {
    let row = |command| format!("QGC WPL 110\n0\t0\t0\t{command}\t20\t0\t0\t0\t40\t-105\t0\t0\n");
    let circle = Outline::Circle { centre: Coord::new(-105.0, 40.0), radius_m: 20.0 };
    assert_eq!(load(row(5004)).zones[0].volumes[0].outline, circle);
    assert_refused(row(5100), "rally points and no fence");
    assert_refused(row(16), "no fence");
    let old_plan = r#"{"fileType":"Plan","version":1,"mission":{"version":2,"items":[]},
        "geoFence":{"version":1,"polygon":[[47,8],[47,9],[48,9]]}}"#;
    let fence = load(old_plan).zones.remove(0);
    assert_eq!(
        (fence.restriction, shell(&fence)[1]),
        (Restriction::Inclusion, Coord::new(9.0, 47.0))
    );
}

#[test]
fn every_zone_file_in_an_archive_is_read() {
    let file = load(zipped(&[
        ("a/zones.json", ED269.as_bytes()),
        ("main.kml", KML.as_bytes()),
        ("icon.PNG", b"x"),
        ("README.txt", b"Hello"),
    ]));
    assert_eq!(file.zones, [load(ED269).zones, load(KML).zones].concat());
    assert_eq!(file.skipped.last().unwrap().record, "README.txt");
    assert_refused(zipped(&[("README.txt", b"Hello")]), "the archive holds none");
    assert_refused(
        zipped(&[("ok.kml", KML.as_bytes()), ("b.json", b"[{")]),
        "f/b.json: the file is cut",
    );
    let nested = zipped(&[("b.kmz", &zipped(&[("a.kml", KML.as_bytes())]))]);
    assert_eq!(load(&nested).zones, load(KML).zones);
    assert_refused(zipped(&[("c.zip", &nested)]), "unpack this");
    assert_eq!(load(gzipped(ED269.as_bytes())).zones, load(ED269).zones);
    assert_refused(&gzipped(ED269.as_bytes())[..200], "cannot unpack");
    assert!(file::gunzip(&gzipped(&[0; 1000]), &mut 999).is_err());
    assert_refused(&zipped(&[("a.kml", KML.as_bytes())])[..200], "cannot unpack");
}

#[test]
fn only_geojson_can_be_planar() {
    let planar = ReadOptions { space: Space::Planar, ..ReadOptions::default() };
    for text in [ED269, OPENAIR, KML, FENCE, AIXM, OPENAIP] {
        let error = parse("f", text.as_bytes(), &planar).unwrap_err();
        assert_eq!(error.remedy(), Some(Remedy::Geographic), "{error}");
    }
    let file = parse("f", ED318.as_bytes(), &planar).unwrap();
    let written = to_geojson(&file, Space::Planar);
    assert_eq!(parse("f", written.as_bytes(), &planar).unwrap().zones, file.zones);
    assert_refused(written, "planar metres");
}

#[test]
fn geojson_reads_back_equal() {
    for text in [ED269, ED318, OPENAIR, KML, FENCE, AIXM, OPENAIP] {
        let file = load(text);
        let again = load(to_geojson(&file, Space::Geographic));
        assert_eq!((again.zones, again.valid_to), (file.zones, file.valid_to));
        assert_eq!(again.warnings, [""; 0]);
    }
}

#[test]
fn kml_keeps_details_and_its_polygons_cover_circles() {
    let mut zones = load(OPENAIR).zones;
    zones[0].name = "</name><b>&\"".into();
    let again = load(to_kml(&zones)).zones;
    assert_eq!((&again[0], &again[2..]), (&zones[0], &zones[2..]));
    let Outline::Circle { centre, radius_m } = zones[1].volumes[0].outline else { panic!() };
    for edge in shell(&again[1]).windows(2) {
        let middle = Space::Geographic.along(edge[0], edge[1], 0.5);
        let outside = |at: Coord| at.lat_lon().distance(centre.lat_lon()) - radius_m;
        assert!(outside(middle) >= 0.0 && outside(edge[0]) < 1.1);
    }
}

#[test]
fn files_together_are_valid_while_all_are() {
    let time = |text| wideberth_core::schedule::parse_time(text).unwrap();
    let mut file = load(ED318);
    file.absorb(load(ED318.replace("2027-12-31", "2027-06-30")));
    file.absorb(load(KML));
    assert_eq!(file.validity_warning(time("2027-06-30T23:00Z")), None);
    assert!(file.validity_warning(time("2027-07-01T01:00Z")).unwrap().contains("expired"));
    assert!(file.validity_warning(time("2026-07-01T01:00Z")).unwrap().contains("valid from"));
}
