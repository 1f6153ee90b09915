//! `wideberth zones`.

use serde_json::json;

use crate::support::Desk;

const AIRSPACE: &str = "AC R\nAN Range\x1b[2J\nAL GND\nAH 1000ft GND\nV X=47:30N 16:00E\nDC 1\n\
                        AC Q\nAN Style only\nSP 0,1,0,0,0\n";
const METRES: &str = r#"{"type":"Feature","properties":{"topp":30},
    "geometry":{"type":"Polygon","coordinates":[[[0,0],[500,0],[0,500]]]}}"#;

#[test]
fn lists_zones_and_skipped_records() {
    let desk = Desk::new();
    desk.write("a.txt", AIRSPACE);
    let table = desk.run("zones a.txt").exits(0).says("warning: a.txt: skipped record 2").stdout;
    assert_eq!(
        table,
        "ID         RESTRICTION             CLASS  HEIGHTS                ACTIVE\n\
         Range [2J  authorisation required  R      ground to 304.8 m AGL  always\n\
         skipped: a.txt, record 2 (Style only): it has no outline\n\
         1 zone (1 blocking), 1 skipped\n"
    );
    let listed = desk.run("zones a.txt a.txt --json").exits(0).json();
    let volume = json!({"shape": "circle", "radius_m": 1852.0,
        "floor": {"reference": "AGL", "height_m": 0.0},
        "ceiling": {"reference": "AGL", "height_m": 304.8}});
    assert_eq!(listed["zones"][1]["volumes"], json!([volume]));
    assert_eq!(listed["skipped"][1]["reason"], "it has no outline");
}

#[test]
fn converts_by_extension_and_loses_no_file() {
    let desk = Desk::new();
    desk.write("a.txt", AIRSPACE).write("cut.json", "[{").write("old.kml", "old");
    let listed = desk.run("zones a.txt -o b.GeoJSON -o b.kml --json").exits(0).json();
    assert_eq!(desk.run("zones b.GeoJSON --json").exits(0).json()["zones"], listed["zones"]);
    assert!(desk.run("zones b.kml").exits(0).stdout.contains("ground to 304.8 m AGL"));
    desk.run("zones a.txt -o c.kml -o c.shp").exits(2).says("hint: end its name in .geojson");
    assert!(!desk.path("c.kml").exists());
    desk.run("zones a.txt cut.json -o old.kml").exits(2).says("cut.json: the file is cut off");
    assert_eq!(desk.read("old.kml"), "old");
    desk.run("zones b.kml -o ./b.kml").exits(2).says("one of the files being read");
    desk.run("zones missing.json").exits(2).says("cannot read missing.json");
}

#[test]
fn takes_metres_and_a_mapping() {
    let desk = Desk::new();
    let mapping = "version = 1\nunit = 'm'\nreference = 'AGL'\n[properties]\nceiling = 'topp'";
    desk.write("m.geojson", METRES).write("m.toml", mapping);
    desk.run("zones m.geojson").exits(2).says("pass --planar");
    let table = desk.run("zones m.geojson --planar --mapping m.toml").exits(0).stdout;
    assert!(table.contains("m#1  unclassified  ground to 30 m AGL"), "{table}");
    desk.run("zones m.geojson --planar -o m.kml").exits(2).says("no planar coordinates");
}

#[test]
fn no_name_forges_a_line_or_drives_the_terminal() {
    let (desk, name) = (Desk::new(), "a\nok\u{9b}b\u{202e}c\u{2028}d");
    let record =
        |geometry| json!({"type": "Feature", "properties": {"name": name}, "geometry": geometry});
    let triangle = json!({"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [0, 1]]]});
    desk.write("z.json", json!([record(triangle), record(json!(null))]).to_string())
        .write("bad.json", record(json!({"type": name, "coordinates": []})).to_string())
        .write(
            "t.csv",
            format!("id,time,x,y\n\"{0}\",1,0,0\n\"{0}\",1,5,5\n", name.replace('\n', " ")),
        );
    for (line, status, mentions, lines) in
        [("zones z.json", 0, 3, 5), ("zones bad.json", 2, 2, 1), ("filter run t.csv", 0, 2, 6)]
    {
        let run = desk.run(line).exits(status);
        let printed = run.stdout + &run.stderr;
        assert_eq!(printed.matches("a ok b c d").count(), mentions, "{printed}");
        assert_eq!(printed.lines().count(), lines, "{printed}");
    }
    let listed = desk.run("zones z.json -o out.json --json").exits(0).json();
    assert_eq!(listed["zones"][0]["name"], name);
    assert_eq!(desk.run("zones out.json --json").exits(0).json()["zones"][0]["name"], name);
}

#[test]
fn advice_is_in_the_commands_terms() {
    let desk = Desk::new();
    let world = METRES.replace("[[0,0],[500,0],[0,500]]", "[[0,-80],[90,0],[0,80]]");
    let mission = "QGC WPL 110\n0\t0\t0\t16\t0\t0\t0\t0\t40\t-105\t0\t0\n";
    desk.write("w.json", world).write("m.txt", mission).write("a.txt", AIRSPACE);
    desk.run("zones w.json").exits(0).says("lift it with --allow");
    desk.run("zones m.txt")
        .exits(2)
        .says("\nhint: to check it against zones, run `wideberth check");
    desk.run("zones a.txt --planar").exits(2).says("\nhint: --planar takes GeoJSON");
}

#[test]
fn reports_expired_data() {
    let desk = Desk::new();
    desk.write("z.json", r#"{"validTo":"2020-01-01T00:00Z","type":"Point","coordinates":[1,2]}"#);
    desk.run("zones z.json").exits(0).says("expired at 2020-01-01T00:00:00Z");
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn real_files_lose_no_record_and_convert_without_change() {
    let desk = Desk::new();
    for (file, zones, skipped) in [
        ("zones/at_ed269.json", 288, 0),
        ("zones/se_ed318.json", 57, 0),
        ("zones/ch_interuss_ed269.json", 6, 0),
        ("zones/ch_interuss_zonelist_ed269.json", 1, 0),
        ("zones/ed318_example_collection.json", 2, 0),
        ("zones/ed318_example_two_layers.json", 1, 0),
        ("zones/ed318_example_circle.json", 1, 0),
        ("zones/lu_flat.geojson", 47, 0),
        ("zones/se_lfv_restricted.geojson", 166, 0),
        ("zones/nl_nofly.kmz", 259, 0),
        ("zones/gb_aixm51.xml", 6, 0),
        ("zones/de_openaip.aip", 621, 0),
        ("zones/se_notam.geojson", 325, 0),
        ("zones/ch_nested_limits.geojson", 360, 0),
        ("zones/dk_dronezoner.json", 11, 0),
        ("zones/dk_power_lines.json", 2, 0),
        ("zones/no_airport_points.geojson", 18, 0),
        ("areas/plot.shp", 1, 0),
        ("zones/ch_openair.txt", 334, 0),
        ("zones/si_openair_v2.txt", 58, 0),
        ("zones/ca_openair.txt", 1499, 0),
        ("buildings/helsinki.geojson", 446, 0),
        ("buildings/nyc_west_village.geojson", 1525, 0),
        ("buildings/monaco_region.geojson", 23327, 0),
        ("missions/qgc_fences.plan", 7, 0),
        ("missions/fence_wpl110.txt", 3, 0),
        ("missions/cmac_fence_legacy.txt", 1, 0),
    ] {
        let listed = desk.run(&format!("zones $DATA/{file} -o a.geojson --json")).exits(0).json();
        let count = |key: &str| listed[key].as_array().unwrap().len();
        assert_eq!((count("zones"), count("skipped")), (zones, skipped), "{file}");
        let again = desk.run("zones a.geojson -o b.geojson --json").exits(0).json();
        assert!(again["zones"] == listed["zones"], "{file}");
        assert!(desk.read("a.geojson") == desk.read("b.geojson"), "{file}");
    }
}

#[test]
fn results_say_what_the_zone_data_lacks() {
    let desk = Desk::new();
    let mast = |number: u8| {
        let at = [15.0 + f64::from(number % 6) * 0.3, 47.0 + f64::from(number / 6) * 0.3];
        json!({"type": "Feature", "properties": {"endDateTime": "2030-06-01T00:00Z"},
            "geometry": {"type": "Point", "coordinates": at}})
    };
    let lost = json!({"type": "Feature", "properties": {"name": "Lost"}, "geometry": null});
    desk.write("z.json", json!((0..36).map(mast).chain([lost]).collect::<Vec<_>>()).to_string());
    let plan = |more: &str| {
        let line =
            format!("plan --zones z.json --from 47.15,15.15 {more} --ground 0 -o a.plan --json");
        desk.run(&line).exits(0).json()
    };
    let inside = plan("--to 47.45,15.15 --depart 2030-05-01T00:00Z");
    let checked = desk.run("check a.plan --zones z.json --json").exits(0).json();
    for result in [inside, checked] {
        assert_eq!(result["skipped"][0]["record"], "record 37 (Lost)");
        assert_eq!(
            result["warnings"],
            json!(["z.json: skipped record 37 (Lost): its geometry is null"])
        );
        assert_ne!(result["unchecked"][0], "zones");
    }
    for (more, words) in [
        ("--to 46.8,15.15", "46.8,15.15 lies beyond all the zones"),
        ("--to 47.45,15.15 --depart 2030-07-01T00:00Z", "the last dated zone ended on 2030-06-01"),
    ] {
        let result = plan(more);
        assert!(result["warnings"][1].as_str().unwrap().contains(words), "{result}");
        assert_eq!(result["unchecked"][0], "zones");
    }
    desk.run("zones z.json --ignore-points").exits(2).says("it gives no zone");
}
