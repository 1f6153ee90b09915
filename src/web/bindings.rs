//! Generates the page's and Python's types from the Rust ones, and tests that the committed files
//! are up to date.

mod declarations;

use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, json};
use strum::VariantArray;
use wideberth::repair::Change;
use wideberth::survey::Sensor;
use wideberth::{Drone, Failure, Hold, Remarks, RouteWaypoint, Settings, Verdict};
use wideberth_options::{FlightOptions, PlannerName};
use wideberth_sim::MovingMethod;

use super::files::FilesReply;
use super::flights::{PlanReply, SurveyReply};
use super::missions::{CheckReply, RepairReply};
use super::refusal::NoRouteReply;
use super::shapes::{LooksReply, Periods, Track};
use super::simulation::SimulateReply;
use declarations::{Declarations, Language};

const REGENERATE: &str = "REGENERATE=1 cargo test --features schema --bin wideberth bindings";

#[test]
fn the_pages_types_are_up_to_date() {
    let mut generator = generator();
    let roots = [
        define::<FilesReply>,
        define::<LooksReply>,
        define::<PlanReply>,
        define::<SurveyReply>,
        define::<Periods>,
        define::<Track>,
        define::<CheckReply>,
        define::<RepairReply>,
        define::<SimulateReply>,
        define::<NoRouteReply>,
        define::<Failure>,
        define::<Remarks>,
    ];
    let names = roots.map(|define| define(&mut generator));
    let types = Declarations::of(Language::TypeScript, generator.definitions(), &names);
    let planners = json!(PlannerName::all().collect::<Vec<_>>());
    let pilots = json!(MovingMethod::VARIANTS);
    let cameras = json!(Vec::from_iter(Sensor::shipped().into_keys()));
    let drones = json!(Vec::from_iter(Drone::listed().split(", ")));
    let text = format!(
        "// The server's JSON API. Generated from the Rust types by:\n// {REGENERATE}\n{types}\n\
         export const PLANNERS: PlannerName[] = {planners};\n\
         export const MOVING_METHODS: MovingMethod[] = {pilots};\n\
         export const CAMERAS: string[] = {cameras};\n\
         export const DRONES: string[] = {drones};\n"
    );
    assert_up_to_date("web/src/api.ts", &text);
}

#[test]
fn pythons_types_are_up_to_date() {
    let mut generator = generator();
    for define in [define::<Verdict>, define::<RouteWaypoint>, define::<Hold>, define::<Change>] {
        define(&mut generator);
    }
    let options = define::<FlightOptions>(&mut generator);
    let mut schemas = generator.take_definitions(true);
    let (mut rules, mut planning) = (Map::new(), Map::new());
    for (key, schema) in schemas[&options]["properties"].as_object().unwrap() {
        let keywords = if is_for_planning_only(key) { &mut planning } else { &mut rules };
        // The language has taken this word.
        let keyword = if key == "return" { "round_trip" } else { key };
        keywords.insert(keyword.into(), schema.clone());
    }
    for (name, description, keywords) in [
        ("RuleSettings", "What a flight is checked against.", rules),
        ("PlanSettings", "What only planning uses.", planning),
    ] {
        let schema = json!({"description": description, "properties": keywords, "keywords": true});
        schemas.insert(name.into(), schema);
    }
    let names = [
        "RuleSettings",
        "PlanSettings",
        "RouteWaypoint",
        "Conflict",
        "Unfollowed",
        "Unchecked",
        "Crossed",
        "Terms",
        "Return",
        "Reserve",
        "Hold",
        "Change",
    ];
    let types = Declarations::of(Language::Python, &schemas, &names);
    let text = format!(
        "\"\"\"Options and results. Generated from the Rust types by:\n\n{REGENERATE}\n\"\"\"\n\n\
         from collections.abc import Sequence\n\
         from datetime import datetime\n\
         from typing import Literal, NotRequired, TypeAlias, TypedDict\n\n\
         # fmt: off\n{types}"
    );
    assert_up_to_date("python/wideberth/_types.py", &text);
}

fn generator() -> SchemaGenerator {
    SchemaSettings::default().for_serialize().into_generator()
}

/// Adds `T`, and all the types within it, to the generator's definitions. Gives its name.
fn define<T: JsonSchema>(generator: &mut SchemaGenerator) -> String {
    generator.subschema_for::<T>();
    T::schema_name().into()
}

/// Whether a check ignores the option `key`. To tell, it is set to a value that is not its default.
fn is_for_planning_only(key: &str) -> bool {
    if json!(Settings::default()).get(key).is_none() {
        return true;
    }
    let values =
        json!([7, true, "wing", "2027-01-01T00:00Z", ["word"], [7, 7], [[7, 7]], {"word": 7}]);
    let set = |value| serde_json::from_value::<Settings>(json!({key: value})).ok();
    let mut candidates = values.as_array().unwrap().iter().filter_map(set);
    let changed = candidates.find(|settings| *settings != Settings::default());
    changed.unwrap_or_else(|| panic!("add a value that fits {key}")).for_check()
        == Settings::default()
}

#[track_caller]
fn assert_up_to_date(name: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if env::var_os("REGENERATE").is_some() {
        fs::write(&path, text).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap_or_default();
    assert!(committed.lines().eq(text.lines()), "{name} is stale; regenerate it: {REGENERATE}");
}
