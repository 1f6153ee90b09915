//! The terrain's options. Fetching is tested in `tests/clients/test_terrain_fetch.py`.

use std::net::TcpListener;

use crate::support::{Desk, Run};

const PLAN: &str = "plan --zones $EXAMPLES/missions/zones.geojson --height 60 --json";

/// A desk with one tile, level at `altitude_m`.
fn level_tile(altitude_m: i16) -> Desk {
    let desk = Desk::new();
    desk.write("N47E015.hgt", altitude_m.to_be_bytes().repeat(121 * 121));
    desk
}

fn first_altitude_m(run: Run) -> f64 {
    run.exits(0).json()["waypoints"][0]["amsl_m"].as_f64().unwrap().round()
}

#[test]
fn deep_ground_is_an_error_until_it_is_called_dry_or_the_sea_floor() {
    let desk = level_tile(-80);
    let line = format!("{PLAN} --terrain N47E015.hgt --from 47.2,15.2 --to 47.21,15.2");
    desk.run(&line).exits(2).says("height at 47.").says("80 m below sea level");
    assert_eq!(first_altitude_m(desk.run(&format!("{line} --dry-below-sea"))), -20.0);
    assert_eq!(first_altitude_m(desk.run(&format!("{line} --sea-floor"))), 60.0);
    desk.run(&format!("{line} --sea-floor --dry-below-sea")).exits(2).says("cannot be used with");
}

#[test]
fn a_missing_tile_is_an_error_until_it_is_called_sea() {
    let desk = level_tile(10);
    let line = format!("{PLAN} --terrain N47E015.hgt --from 47.2,16.02 --to 47.2,15.98");
    desk.run(&line).exits(2).says("N47E016.hgt");
    assert_eq!(first_altitude_m(desk.run(&format!("{line} --missing-is-sea"))), 60.0);
}

#[test]
fn nothing_is_fetched_where_files_cover_the_flight() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let desk = level_tile(300);
    let run = desk.run(&format!(
        "{PLAN} --terrain auto --terrain N47E015.hgt --from 47.2,15.2 --to 47.21,15.2 \
         --terrain-url http://{} --terrain-cache cache",
        server.local_addr().unwrap()
    ));
    assert_eq!(first_altitude_m(run), 360.0);
    assert!(server.accept().is_err() && !desk.path("cache").exists());
}

#[test]
fn an_address_that_is_not_http_is_refused() {
    for url in ["tiles", "ftp://127.0.0.1/tiles", "http://"] {
        let line = format!("{PLAN} --terrain auto --terrain-url {url} --from 47,15 --to 47,15.1");
        Desk::new().run(&line).exits(2).says("is not an http:// or https:// address");
    }
}
