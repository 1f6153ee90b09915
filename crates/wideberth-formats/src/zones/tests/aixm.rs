use wideberth_core::Airspace;

use super::*;

/// The bearings from 52,0, in steps of 30° from 15°, on which `SECTOR` reaches `distance_m`.
fn sector_bearings(text: &str, distance_m: f64) -> Vec<u16> {
    let airspace = Airspace::new(Space::Geographic, vec![load(text).zones.remove(1)]).unwrap();
    let is_inside = |bearing: &u16| {
        let at = LatLon::new(52.0, 0.0).travel(f64::from(*bearing), distance_m);
        airspace.forbidding(at.into(), |_| true).is_some()
    };
    (15..360).step_by(30).filter(is_inside).collect()
}

#[test]
fn circles_borders_and_contributors_give_their_volumes() {
    let file = load(AIXM);
    let [round, sector, coast, above] = &file.zones[..] else { panic!("{file:?}") };
    assert_eq!(file.warnings, [""; 0]);
    assert_eq!((&*round.id, round.restriction), ("ROUND", Restriction::Prohibited));
    assert_eq!(sector.restriction, Restriction::Conditional);
    let circle = Outline::Circle { centre: Coord::new(-1.0, 51.0), radius_m: 3704.0 };
    assert_eq!([&round.volumes[0].outline, &above.volumes[0].outline], [&circle; 2]);
    assert_eq!(heights(round), ["ground to 609.6 m AMSL"]);
    assert_eq!(heights(above), ["300 m AGL to FL 95"]);
    assert_eq!(shell(coast)[4..], [Coord::new(1.02, 53.3), Coord::new(1.01, 53.2)]);
}

#[test]
fn an_arc_runs_from_its_start_angle_to_its_end_angle() {
    assert_eq!(sector_bearings(AIXM, 2999.9), [15, 45, 75]);
    assert!(sector_bearings(AIXM, 3002.0).is_empty());
    assert_eq!(sector_bearings(&AIXM.replace(">90<", ">-60<"), 2999.9), [315, 345]);
    assert_eq!(sector_bearings(&AIXM.replace("Angle>0<", "Angle>180<"), 2999.9), [105, 135, 165]);
    // Here angles count from east to north.
    let lon_lat = AIXM.replace("EPSG::4326", "OGC:1.3:CRS84").replace("52 0", "0 52");
    assert_eq!(sector_bearings(&lon_lat.replace(">90<", ">30<"), 2999.9), [75]);
}

#[test]
fn a_timesheet_holds_in_summer_and_winter_and_doubt_means_always() {
    let is_active = |text: &str, time: &str| {
        let time = wideberth_core::schedule::parse_time(&format!("2027-05-{time}Z")).unwrap();
        load(text).zones[0].schedule.is_active(time, LatLon::new(51.0, -1.0))
    };
    let active = ["03T06:50", "03T07:10", "03T15:50", "03T16:10", "04T12:00"];
    assert_eq!(active.map(|time| is_active(AIXM, time)), [false, true, true, false, false]);
    for (good, doubtful) in [
        ("MON", "WORK_DAY"),
        ("<status>", "<annotation><Note/></annotation><status>"),
        ("<startTime>", "<dayTil>TUE</dayTil><startTime>"),
        ("<timeSlice>", "<timeSlice><AirspaceTimeSlice/>"),
    ] {
        assert!(is_active(&AIXM.replace(good, doubtful), "04T12:00"), "{doubtful}");
    }
}

#[test]
fn an_outline_that_cannot_be_followed_is_refused() {
    for (good, bad, words) in [
        ("urn:uuid:b1", "urn:uuid:b2", "(COAST): it refers to `urn:uuid:b2`"),
        ("urn:uuid:a1", "urn:uuid:a4", "(ABOVE): it is made of other airspaces without end"),
        ("4326", "27700", "EPSG::27700, not WGS84"),
        ("51 -1", "51", "not given as two numbers"),
        ("ArcByCenterPoint", "Bezier", "the curve `Bezier`"),
        ("uom=\"km\"", "", "an arc's radius"),
    ] {
        assert_refused(AIXM.replace(good, bad), words);
    }
}
