use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};
use wideberth_core::mission::{LegKind, Mission, command};
use wideberth_core::{Coord, Restriction, Space};

use super::{Document, parse, read};
use crate::route::Format;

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
    parse("test", text.as_bytes()).unwrap()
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
    assert_eq!(survey.legs().flown.len(), 9);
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
    let loiter = plan.legs().flown.into_iter().find(|leg| leg.kind == LegKind::Loiter).unwrap();
    assert_eq!(loiter.leg.spread_m, 75.0);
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
        let error = parse("test", text.as_bytes()).unwrap_err().to_string();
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
            let legs = document.mission().legs();
            if legs.unfollowed.is_empty() {
                let origins: Vec<_> = (0..document.mission().items.len()).map(Some).collect();
                let text = document.rewrite(document.mission(), &origins, Format::Plan).unwrap();
                assert_eq!(mission(&text).legs().flown, legs.flown);
            }
            assert!(!legs.flown.is_empty() || !legs.unfollowed.is_empty());
            for leg in legs.flown.iter().map(|flown| flown.leg) {
                assert!(Space::Geographic.holds(leg.from.at) && Space::Geographic.holds(leg.to.at));
                assert!(leg.spread_m.is_finite() && !format!("{leg:?}").contains("NaN"));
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
        ("qgc_structure_scan.plan", (2, 0, 1)),
        ("qgc_fences.plan", (16, 7, 0)),
        ("mp_mission.waypoints", (6, 0, 0)),
        ("cmac_mission.txt", (11, 0, 0)),
        ("fence_wpl110.txt", (0, 3, 1)),
        ("rally_wpl110.txt", (0, 0, 1)),
    ] {
        let mission = read(&folder.join("missions").join(name)).unwrap();
        let found = (mission.items.len(), mission.fences.len(), mission.legs().unfollowed.len());
        assert_eq!(found, expected, "{name}");
    }
}
