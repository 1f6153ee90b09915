//! The sea floor, and the sea where there are no tiles.

use super::*;
use crate::terrain::SeaOptions;

const LAND: LatLon = LatLon::new(47.5, 15.4);

/// Land at 20 m, which from 15.5° east falls by `fall_m` a sample.
fn coast(fall_m: i16, sea: SeaOptions) -> Tiles {
    let tile = hgt("N47E015.hgt", |column, _| 20 - fall_m * (column as i16 - 100).max(0));
    Tiles::from_bytes([tile]).unwrap().with_sea(sea)
}

fn extremes(tiles: &Tiles, from: LatLon, to: LatLon) -> (f64, f64) {
    let pieces = tiles.profile(from, to, 15.0).unwrap();
    let all = pieces.iter().fold(HeightRange::EMPTY, |all, piece| all.union(piece.ground));
    (all.lowest_m.round(), all.highest_m.round())
}

#[test]
fn ground_more_than_ten_metres_below_the_sea_is_an_error_that_names_the_place() {
    let tiles = coast(1, SeaOptions::default());
    assert_eq!(extremes(&tiles, LAND, LatLon::new(47.5, 15.645)), (-9.0, 20.0));
    let error = tiles.profile(LAND, LatLon::new(47.5, 15.9), 0.0).unwrap_err();
    assert!(matches!(error.gap, Gap::SeaFloor { .. }) && (error.at.lon - 15.65).abs() < 1e-5);
    let error = tiles.height(LatLon::new(47.5, 16.0)).unwrap_err();
    assert!(error.to_string().contains("47.5,16 is not known: the terrain lies 80 m below"));
}

#[test]
fn it_may_be_called_dry_down_to_the_lowest_land() {
    let tiles = coast(10, SeaOptions { dry_below_sea: true, ..SeaOptions::default() });
    assert_eq!(extremes(&tiles, LAND, LatLon::new(47.5, 15.7)), (-380.0, 20.0));
    assert_eq!(
        tiles.height(LatLon::new(47.5, 16.0)).unwrap_err().gap,
        Gap::SeaFloor { depth_m: 980.0 }
    );
}

#[test]
fn over_the_sea_floor_the_surface_is_the_water_and_a_void_stays_a_void() {
    let sea = SeaOptions { sea_floor: true, missing_is_sea: true, ..SeaOptions::default() };
    assert_eq!(extremes(&coast(50, sea), LAND, LatLon::new(47.5, 15.99)), (0.0, 20.0));
    for mark in [i16::MIN, -32767, -9999, -999] {
        let tiles = Tiles::from_bytes([hgt("N47E015.hgt", |_, _| mark)]).unwrap().with_sea(sea);
        assert!(matches!(tiles.height(LAND).unwrap_err().gap, Gap::Void { .. }));
        assert!(matches!(tiles.profile(LAND, LAND, 15.0).unwrap_err().gap, Gap::Void { .. }));
    }
}

#[test]
fn missing_tiles_may_be_called_sea() {
    let sea = SeaOptions { missing_is_sea: true, ..SeaOptions::default() };
    let files = ["N47E015.hgt", "N48E015.hgt"].map(|name| hgt(name, |_, _| 300));
    let tiles = Tiles::from_bytes(files).unwrap().with_sea(sea);
    let (south, north) = (|lon| LatLon::new(47.99, lon), |lon| LatLon::new(48.01, lon));
    assert_eq!(extremes(&tiles, south(15.5), north(15.5)), (300.0, 300.0));
    assert_eq!(extremes(&tiles, south(16.0026), north(16.0026)), (0.0, 300.0));
    assert_eq!(extremes(&tiles, south(16.1), north(16.1)), (0.0, 0.0));
    assert_eq!(tiles.height(south(16.1)), Ok(0.0));
}
