use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};
use wideberth_core::envelope::LegKind;
use wideberth_core::{
    Action, Airframe, Airspace, Checker, Coord, Envelope, Fix, FlightPlan, Ground, Home, Outline,
    Restriction, Rules, Space, SpeedKind, Step, Target, Until, Waypoint, Zone,
};

use super::{CheckedFile, Document, GateError, MissionFormat};
use crate::mavlink::{Mission, command, fence_zone};

const SURVEY: &str = include_str!("../../../../examples/missions/survey.plan");
const CIRCUIT: &str = include_str!("../../../../examples/missions/circuit.waypoints");
const FENCE: &str = "QGC WPL 110\n0 0 0 5001 3 0 0 0 47 8 0 0\n1 0 0 5001 3 0 0 0 47 9 0 0\n\
    2 0 0 5001 3 0 0 0 48 8 0 0\n3 0 0 5004 20 0 0 0 47.1 8.1 0 0\n4 0 3 5100 0 0 0 0 47.2 8.2 30 0\n";

/// How many damaged files each parser gets.
pub(crate) fn fuzz_cases() -> usize {
    std::env::var("FUZZ_CASES").map_or(1500, |cases| cases.parse().unwrap())
}

/// `bytes` with a few cuts, copies, stray bytes and awkward numbers.
pub(crate) fn mutate(bytes: &[u8], random: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    const WORDS: [&str; 16] = [
        "0",
        "-1",
        "1e308",
        "nan",
        "null",
        "[]",
        "{}",
        "0.5",
        "20",
        "21",
        "31",
        "177",
        "189",
        "601",
        "5001",
        "99999999999",
    ];
    let mut bytes = bytes.to_vec();
    for _ in 0..random.random_range(1..4) {
        let at = random.random_range(0..bytes.len());
        let end = (at + random.random_range(0..40)).min(bytes.len() - 1);
        let is_numeric = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
        match random.random_range(0..8) {
            0 => bytes.truncate(at + 1),
            1 => drop(bytes.drain(at..end)),
            2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            3 | 4 => bytes[at] = random.random(),
            _ => {
                let start = at + bytes[at..].iter().position(is_numeric).unwrap_or(0);
                let length = bytes[start..].iter().take_while(|byte| is_numeric(byte)).count();
                let word = WORDS[random.random_range(0..WORDS.len())];
                bytes.splice(start..start + length, word.bytes());
            }
        }
    }
    bytes
}

fn mission(text: &str) -> Mission {
    Document::parse("test", text.as_bytes()).unwrap().mission
}

fn envelope(mission: &Mission) -> Envelope {
    Envelope::of(&mission.decode(), &Rules::default()).unwrap()
}

/// `plan` through the gate, over level ground and among `zones`.
fn gate(
    plan: &FlightPlan,
    source: Option<&Document>,
    format: MissionFormat,
    zones: Vec<Zone>,
) -> Result<CheckedFile, GateError> {
    let airspace = Airspace::new(Space::Geographic, zones).unwrap();
    let rules = Rules { ground: Some(Ground::Level(400.0)), ..Rules::default() };
    CheckedFile::new(plan, source, format, &Checker::new(&airspace, &rules))
}

fn text_of(file: &CheckedFile) -> String {
    String::from_utf8(file.contents().concat()).unwrap()
}

/// A plan with every step that has an item, whose numbers use every digit.
fn every_step(airframe: Airframe) -> FlightPlan {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut target = || {
        let at = Coord::new(random.random_range(-1e-2..1e-2), random.random_range(47.0..47.02));
        Target::from(Fix::above_home(at, random.random_range(30.0..90.0)))
    };
    let loiters = [Until::Turns(2.5), Until::Seconds(9.0), Until::Height, Until::Pilot];
    let mut actions =
        vec![Action::TakeOff { to: target(), transitions: airframe == Airframe::Vtol }];
    actions.extend(loiters.map(|until| Action::Loiter {
        at: target(),
        radius_m: Some(90.0),
        until,
    }));
    actions.extend(
        [SpeedKind::Air, SpeedKind::Ground, SpeedKind::Climb, SpeedKind::Descent]
            .map(|kind| Action::SetSpeed { kind, mps: Some(7.25) }),
    );
    actions.extend([true, false].map(|is_certain| Action::Wait { seconds: Some(3.0), is_certain }));
    actions.extend([true, false].map(|is_spline| {
        Action::GoTo(Waypoint {
            to: target(),
            hold_s: 1.0,
            acceptance_m: 20.0,
            pass_by_m: 30.0,
            is_spline,
        })
    }));
    actions.extend((airframe == Airframe::Vtol).then_some(Action::Transition { to_wing: false }));
    actions.extend([
        Action::Jump { to: 2, repeats: Some(3) },
        Action::Return,
        Action::ReturnEntry,
        Action::Land(target()),
    ]);
    FlightPlan {
        home: Some(Home { at: Coord::new(0.0, 47.0), amsl_m: Some(400.0) }),
        airframe: Some(airframe),
        hover_mps: Some(7.5),
        steps: actions.into_iter().map(Step::from).collect(),
        ..FlightPlan::default()
    }
}

#[test]
fn every_step_reads_back_exactly() {
    for airframe in [Airframe::Rotor, Airframe::Wing, Airframe::Vtol] {
        let plan = every_step(airframe);
        for format in [MissionFormat::Plan, MissionFormat::Waypoints] {
            let file = gate(&plan, None, format, Vec::new()).unwrap();
            let back = Document::parse("test", &file.contents()[0]).unwrap().plan;
            assert_eq!(&back, file.checked().plan());
            assert!(
                back.steps.iter().map(|it| &it.action).eq(plan.steps.iter().map(|it| &it.action))
            );
            assert_eq!(back.home, plan.home);
            let is_named = format == MissionFormat::Plan || airframe == Airframe::Vtol;
            assert_eq!(back.airframe, is_named.then_some(airframe));
        }
    }
}

#[test]
fn the_gate_lets_out_only_what_passes_over_known_ground() {
    let plan = every_step(Airframe::Rotor);
    let mast = Outline::Circle {
        centre: plan.steps[2].action.target().unwrap().at.unwrap(),
        radius_m: 1.0,
    };
    let empty = Airspace::new(Space::Geographic, Vec::new()).unwrap();
    for format in MissionFormat::ALL.into_iter().filter(|it| !it.is_for_dji()) {
        let blocked = gate(
            &plan,
            None,
            format,
            vec![Zone::new("mast", Restriction::Prohibited, mast.clone())],
        );
        assert!(matches!(blocked, Err(GateError::Rejected(_))));
        let groundless =
            CheckedFile::new(&plan, None, format, &Checker::new(&empty, &Rules::default()));
        assert!(matches!(groundless, Err(GateError::NoGround)));
    }
    let fenced = FlightPlan { fences: vec![fence_zone(1, false, mast).unwrap()], ..plan };
    for format in [MissionFormat::Plan, MissionFormat::Fence] {
        assert!(matches!(gate(&fenced, None, format, Vec::new()), Err(GateError::Rejected(_))));
    }
}

#[test]
fn it_is_the_bytes_that_are_checked_and_not_the_plan() {
    // A rotor lands straight down, but a list does not say that it is a rotor's.
    let (home, site) = (Coord::new(8.0, 47.0), Coord::new(8.02, 47.0));
    let steps = [
        Action::go_to(Fix::above_home(home, 100.0)),
        Action::Land(Fix::above_home(site, 0.0).into()),
    ];
    let plan = FlightPlan {
        home: Some(Home { at: home, amsl_m: None }),
        steps: steps.map(Step::from).into(),
        ..every_step(Airframe::Rotor)
    };
    let mut low = Zone::new(
        "low",
        Restriction::Prohibited,
        Outline::Circle { centre: Coord::new(8.015, 47.0), radius_m: 9.0 },
    );
    low.volumes[0].ceiling = wideberth_core::Height::AboveGround(50.0);
    assert!(gate(&plan, None, MissionFormat::Plan, vec![low.clone()]).is_ok());
    assert!(gate(&plan, None, MissionFormat::Waypoints, vec![low]).is_err());
}

#[test]
fn fences_and_rally_points_are_written_for_both_stations() {
    let shell =
        [(8.0, 47.0), (9.0, 47.0), (9.0, 48.0)].map(|(lon, lat)| Coord::new(lon, lat)).to_vec();
    let circle = Outline::Circle { centre: Coord::new(7.0, 47.0), radius_m: 20.0 };
    let fences = vec![
        fence_zone(1, false, Outline::Polygon { shell, holes: Vec::new() }).unwrap(),
        fence_zone(2, false, circle).unwrap(),
    ];
    let rally = vec![Fix::above_home(Coord::new(0.001, 47.0), 45.72)];
    let plan = FlightPlan { fences, rally, ..every_step(Airframe::Rotor) };
    let text = |format| gate(&plan, None, format, Vec::new()).map(|file| text_of(&file)).unwrap();
    assert_eq!(mission(&text(MissionFormat::Fence)).fences, plan.fences);
    assert_eq!(mission(&text(MissionFormat::Rally)).rally, plan.rally);
    let json: Value = serde_json::from_str(&text(MissionFormat::Plan)).unwrap();
    // Open and clockwise.
    assert_eq!(
        json["geoFence"]["polygons"][0]["polygon"].to_string(),
        "[[48.0,9.0],[47.0,9.0],[47.0,8.0]]"
    );
    assert_eq!(json["mission"]["hoverSpeed"].as_u64(), Some(8));
}

#[test]
fn items_that_do_not_move_the_aircraft_pass_and_unknown_ones_do_not() {
    let reason = |row: &str| {
        let text = format!(
            "QGC WPL 110\n0 1 0 16 0 0 0 0 47 8 0 1\n1 0 3 22 0 0 0 0 0 0 20 1\n2 0 {row} 1"
        );
        envelope(&mission(&text)).unfollowed.pop().map(|it| it.reason).unwrap_or_default()
    };
    for command in [195, 211, 215, 216, 223, 42_600] {
        assert_eq!(reason(&format!("3 {command} 1 1 0 0 12 34 5")), "");
    }
    for (row, words) in [
        ("1 16 0 0 0 0 47 8 20", "frame 1"),
        ("2 31000 0 0 0 0 0 0 0", "command 31000"),
        ("2 400 1 0 0 0 0 0 0", "command 400"),
        ("2 177 9 1 0 0 0 0 0", "target"),
        ("2 177 1.5 1 0 0 0 0 0", "target"),
        ("2 601 7 1 0 0 0 0 0", "target"),
        ("3 16 0 0 0 0 nan 8 20", "not a latitude"),
    ] {
        assert!(reason(row).contains(words), "{row}");
    }
}

#[test]
fn a_structure_scan_is_flown_round_its_outline_and_stays_a_pattern() {
    let text = survey_with(|plan| {
        plan["geoFence"] = Value::Null;
        plan["mission"]["items"][1] = json!({
            "type": "ComplexItem", "complexItemType": "StructureScan", "Layers": 2, "StartFromTop": true,
            "EntranceAltitude": 50, "ScanBottomAlt": 50, "StructureHeight": 100,
            "CameraCalc": { "DistanceToSurface": 50, "AdjustedFootprintFrontal": 25 },
            "polygon": [[47.9, 15.91], [47.9, 15.911], [47.901, 15.911], [47.901, 15.91]],
        });
    });
    let document = Document::parse("test", text.as_bytes()).unwrap();
    let Action::Scan(scan) = &document.plan.steps[1].action else { panic!("no scan") };
    assert_eq!(scan.heights_m, (62.5, 87.5));
    let (corner, lap_corner) = (Coord::new(15.91, 47.9), scan.lap[0]);
    assert!((Space::Geographic.distance(corner, lap_corner) - 70.71).abs() < 0.01);
    assert!(lap_corner.x < corner.x && lap_corner.y < corner.y);
    let write = |format| gate(&document.plan, Some(&document), format, Vec::new());
    assert!(text_of(&write(MissionFormat::Plan).unwrap()).contains("StructureScan"));
    assert!(matches!(write(MissionFormat::Waypoints), Err(GateError::NotAnItem(2))));
}

fn survey_with(change: impl FnOnce(&mut Value)) -> String {
    let mut plan: Value = serde_json::from_str(SURVEY).unwrap();
    change(&mut plan);
    plan.to_string()
}

fn commands(mission: &Mission) -> Vec<u16> {
    mission.items.iter().map(|item| item.command).collect()
}

#[test]
fn a_survey_is_unfolded() {
    let survey = mission(SURVEY);
    assert_eq!(commands(&survey), [22, 16, 206, 16, 16, 16, 16, 16, 206, 20]);
    assert_eq!(survey.items[1].position(), Some(Coord::new(15.912, 47.904)));
    assert_eq!(survey.home.unwrap().amsl_m, Some(420.0));
    assert_eq!(envelope(&survey).legs.len(), 9);
}

#[test]
fn a_version_1_fence_is_an_inclusion_area() {
    let old = survey_with(|plan| {
        let polygon = plan["geoFence"]["polygons"][0]["polygon"].take();
        plan["geoFence"] = json!({ "version": 1, "polygon": polygon });
    });
    assert_eq!(mission(&old).fences, mission(SURVEY).fences);
    assert_eq!(mission(&old).fences[0].restriction, Restriction::Inclusion);
}

#[test]
fn jumps_follow_identifiers_and_landing_patterns_are_unfolded() {
    let plan = mission(&survey_with(|plan| {
        let items = &mut plan["mission"]["items"];
        items[1]["TransectStyleComplexItem"]["Items"][2]["doJumpId"] = json!(70);
        items[2] = json!({ "command": 177, "frame": 2, "params": [70, 1, 0, 0, 0, 0, 0] });
        items.as_array_mut().unwrap().push(json!({
            "type": "ComplexItem", "complexItemType": "fwLandingPattern", "loiterRadius": 75,
            "landingApproachCoordinate": [47.9, 15.91, 40], "landCoordinate": [47.9, 15.9, 0],
        }));
    }));
    assert_eq!(plan.items[9].params[0], 4.0);
    assert_eq!(commands(&plan)[10..], [189, 31, 21]);
    assert!(matches!(
        plan.decode().steps[11].action,
        Action::Loiter { radius_m: Some(75.0), until: Until::Height, .. }
    ));
    assert!(envelope(&plan).legs.iter().any(|leg| leg.kind == LegKind::Loiter));
}

#[test]
fn text_as_people_save_it_reads_the_same() {
    let clean = format!("{:?}", mission(CIRCUIT));
    for saved in [
        format!("\u{feff}{}\r\n\r\n", CIRCUIT.replace('\n', "\r\n")),
        format!("My flight\n\n{}# the end", CIRCUIT.replace('\t', "   ").to_lowercase()),
        CIRCUIT.replace('\t', ","),
        CIRCUIT.replace('\t', ", "),
        CIRCUIT.replace('\t', ";").replace('.', ","),
        CIRCUIT.replace('\n', "\r"),
    ] {
        assert_eq!(format!("{:?}", mission(&saved)), clean, "{saved}");
    }
}

#[test]
fn a_list_without_home_keeps_its_first_row_and_its_jump() {
    let text = "QGC WPL 110\n0 1 3 22 0 0 0 0 47 8 20 1\n1 0 3 16 0 0 0 0 47 8.1 20 1\n\
                2 0 2 177 1 1 0 0 0 0 0 1";
    assert_eq!(commands(&mission(text)), [command::TAKE_OFF, command::WAYPOINT, command::JUMP]);
    assert_eq!(mission(text).items[2].params[0], 2.0);
    let fence = mission(FENCE);
    assert_eq!((fence.items.len(), fence.fences.len(), fence.rally.len()), (0, 2, 1));
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    for (text, cause) in [
        (String::new(), "empty"),
        (SURVEY[..900].into(), "bad JSON"),
        ("{}".into(), "mission.items"),
        ("47.1 8.2\n47.2 8.3".into(), "a fence"),
        (survey_with(|plan| plan["version"] = json!(2)), "version 2"),
        (survey_with(|plan| plan["mission"]["items"][2]["params"] = json!([1])), "item 10"),
        (survey_with(|plan| plan["geoFence"]["polygons"][0]["polygon"] = json!([])), "corners"),
        (CIRCUIT[..CIRCUIT.len() - 9].into(), "line 9"),
        (CIRCUIT.replace("47.902", "inf"), "latitude"),
        (CIRCUIT.replace("\n3\t", "\n9\t"), "two meanings"),
        (FENCE.replace("1 0 0 5001 3", "1 0 0 5002 3"), "corners"),
    ] {
        let error = Document::parse("test", text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn damaged_files_give_an_error_or_legs_on_earth() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for seed in [survey_with(|_| ()).as_str(), CIRCUIT, FENCE] {
        for _ in 0..fuzz_cases() {
            let bytes = mutate(seed.as_bytes(), &mut random);
            let Ok(document) = Document::parse("test", &bytes) else { continue };
            let legs = envelope(&document.mission);
            if let Ok(file) = gate(&document.plan, Some(&document), MissionFormat::Plan, Vec::new())
            {
                assert_eq!(envelope(&mission(&text_of(&file))).legs, legs.legs);
            }
            assert!(!legs.legs.is_empty() || !legs.unfollowed.is_empty());
            for sweep in &legs.sweeps {
                assert!(Space::Geographic.holds(sweep.from) && Space::Geographic.holds(sweep.to));
                assert!(
                    sweep.spread_m.is_finite()
                        && !format!("{sweep:?}{:?}", legs.legs[sweep.leg]).contains("NaN")
                );
            }
        }
    }
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn real_files_open() {
    let folder = std::path::PathBuf::from(std::env::var("WIDEBERTH_DATA").unwrap());
    for (name, expected) in [
        ("qgc_simple.plan", (6, 0, 0)),
        ("qgc_survey.plan", (13, 0, 0)),
        ("qgc_structure_scan.plan", (2, 0, 0)),
        ("qgc_fences.plan", (16, 7, 0)),
        ("mp_mission.waypoints", (6, 0, 0)),
        ("cmac_mission.txt", (11, 0, 0)),
        ("fence_wpl110.txt", (0, 3, 1)),
        ("rally_wpl110.txt", (0, 0, 1)),
    ] {
        let mission = Document::read(&folder.join("missions").join(name)).unwrap().mission;
        let found =
            (mission.items.len(), mission.fences.len(), envelope(&mission).unfollowed.len());
        assert_eq!(found, expected, "{name}");
    }
}
