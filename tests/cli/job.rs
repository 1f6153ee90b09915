//! Jobs that the map saves, and `wideberth job`.

use std::net::TcpListener;

use serde_json::{Value, json};
use wideberth_formats::file;

use crate::serve::{Server, example};
use crate::support::Desk;

const ROUTE: &str = "--from 47,15 --to 47.045,15.13";

/// A `job.json` with every key that version 1 was first written with. It must always open.
const VERSION_1: &str = r#"{"version": 1,
"files": [{"kind": "zones", "member": "files/1-zones.json", "name": "zones.json"}],
"reading": {"ignore_points": false, "level_height": null, "mapping": null},
"sea": {"dry_below_sea": false, "missing_is_sea": false, "sea_floor": false},
"job": {"task": "route", "stops": [{"lat": 47.0, "lon": 15.0}, {"lat": 47.045, "lon": 15.13}],
  "settings": {"airframe": null, "allow": [], "battery": null, "caution": [], "caution_cost": 3.0,
    "caution_ring": 0.0, "clear_returns": false, "climb_power": null, "climb_rate": null,
    "cruise_power": null, "depart": null, "descent_rate": null, "drone": null, "endurance": null,
    "fence_bytes": null, "fence_points": 63, "geoid": null, "glide_slope": null, "ground": 300.0,
    "height": 60.0, "home": null, "hover_power": null, "land_at_goal": false,
    "landing_heading": null, "launch_heading": null, "margin": 45.0, "margin_for": {},
    "max_height": null, "min_height": null, "planner": "exact", "pressure_allowance": 300.0,
    "rally": [], "reorder": false, "reserve": null, "retrace": false, "return": false,
    "return_height": null, "seed": 0, "slack": 300.0, "speed": null, "turn_radius": null,
    "vertical_margin": 10.0, "wait": 0.0, "wind": null},
  "survey": {"camera": "m3e", "corridor": false, "from": null, "shapes": [], "width": 100.0,
    "pattern": {"camera": null, "crosshatch": false, "direction": null, "inside": false,
      "overlap": 75.0, "photo_spacing": null, "resolution": null, "sidelap": 65.0,
      "spacing": null, "swath": null}},
  "repairs": false, "repair": {"add_fence": false, "drop_blocked": false},
  "traffic": {"altitude": null, "depart": null, "generate": 8, "planner": "space-time",
    "separation": 150.0},
  "brief": {"ballistic": false, "geography": null, "gnss_error": 3.0, "height_error": 4.0,
    "manoeuvre_angle": null, "map_error": 1.0, "position_error": 3.0, "reaction_time": 1.0,
    "size": 1.0, "top_speed": null}}}"#;

fn route(settings: Value) -> Value {
    json!({"stops": [{"lat": 47, "lon": 15}, {"lat": 47.045, "lon": 15.13}], "settings": settings})
}

/// Saves `job` as `a.wideberth`, from a map that was started with `options`.
fn save(desk: &Desk, options: &str, job: &Value) {
    desk.write("a.wideberth", Server::start(desk, options).post("job", job).bytes);
}

#[test]
fn a_job_holds_its_zones_and_flies_as_plan_does() {
    let desk = Desk::new();
    desk.write("z.json", example("zones.json"));
    save(&desk, "--zones z.json", &route(json!({"ground": 300, "allow": ["z.json#EX-PLANT"]})));
    let line = format!("plan --zones z.json {ROUTE} --ground 300 --allow EX-PLANT -o typed.plan");
    desk.run(&line).exits(0);
    std::fs::remove_file(desk.path("z.json")).unwrap();
    desk.run("job a.wideberth -o saved.plan").exits(0);
    assert_eq!(desk.read("saved.plan"), desk.read("typed.plan"));

    let server = Server::start(&desk, "");
    let opened =
        server.open("a.wideberth", std::fs::read(desk.path("a.wideberth")).unwrap()).json();
    assert_eq!(opened["opened"]["job"]["settings"]["ground"], 300.0);
    assert_eq!(server.kinds(), json!(["zones"]));
}

#[test]
fn a_job_checks_repairs_and_simulates() {
    let desk = Desk::new();
    let files = "--zones $EXAMPLES/missions/zones.geojson --mission $EXAMPLES/missions/survey.plan";
    let mut job = json!({"task": "mission", "settings": {"ground": 420}});
    save(&desk, files, &job);
    assert_eq!(
        desk.run("job a.wideberth --json").exits(1).json()["conflicts"][0]["zone"],
        "SCHOOL"
    );
    desk.run("job a.wideberth -o b.plan").exits(1);
    assert!(!desk.path("b.plan").exists());
    job["repairs"] = true.into();
    save(&desk, files, &job);
    desk.run("job a.wideberth -o b.plan").exits(0);
    desk.run("check b.plan --zones $EXAMPLES/missions/zones.geojson --ground 420").exits(0);

    let stops = json!([{"lat": 47, "lon": 15}, null, {"lat": 47, "lon": 15.005}]);
    let traffic = json!({"separation": 30, "generate": 2});
    save(&desk, "", &json!({"task": "traffic", "stops": stops, "traffic": traffic}));
    let run = desk.run("job a.wideberth --json").exits(0).says("these zones are made up");
    assert_eq!(run.json()["separation_m"], 30.0);
    save(&desk, "", &json!({"stops": stops}));
    desk.run("job a.wideberth").exits(2).says("a stop that is not placed");
}

#[test]
fn a_job_fetches_no_terrain_and_keeps_no_level_in_its_place() {
    let desk = Desk::new();
    let host = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", host.local_addr().unwrap());
    let options = format!("--terrain auto --terrain-url {url} --terrain-cache c");
    save(&desk, &options, &route(json!({"ground": 300})));
    let run = desk.run(&format!("job a.wideberth --terrain-url {url} -o a.plan")).exits(2);
    run.says("does not hold its terrain, which was fetched").says("--terrain");
    host.set_nonblocking(true).unwrap();
    assert!(host.accept().is_err());
}

#[test]
fn a_job_of_version_1_opens_and_others_are_refused() {
    let desk = Desk::new();
    let write = |version: u64| {
        let manifest = VERSION_1.replacen(": 1,", &format!(": {version},"), 1);
        let members =
            [("job.json", manifest.into_bytes()), ("files/1-zones.json", example("zones.json"))];
        desk.write("a.wideberth", file::zip(members));
    };
    write(1);
    assert_eq!(desk.run("job a.wideberth --json").exits(0).json()["margin_m"], 45.0);
    write(2);
    desk.run("job a.wideberth").exits(2).says("of version 2, and this wideberth reads version 1");
    let whole = std::fs::read(desk.path("a.wideberth")).unwrap();
    let server = Server::start(&desk, "");
    server.open("cut.wideberth", &whole[..whole.len() / 2]).refuses(400, "or it is damaged");
    assert_eq!(server.kinds(), json!(["example"]));
}
