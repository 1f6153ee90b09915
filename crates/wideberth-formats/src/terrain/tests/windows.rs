//! The ground beside a leg: across seams, at the edge of the tiles, and from a supply.

use std::sync::{Arc, Mutex};

use tempfile::TempDir;
use wideberth_core::terrain::Piece;

use super::*;
use crate::terrain::{DegreeSquare, SquareTile, TileSupply};

/// Rough ground in a tile's columns and rows, with no sample that marks a void.
fn hills(column: i64, row: i64) -> i16 {
    rough(column, row) | 128
}

/// The extremes of the heights on a dense pattern within `reach_m` of `piece`.
fn brute_force(
    tiles: &Tiles,
    (from, bearing): (LatLon, f64),
    piece: &Piece,
    reach_m: f64,
) -> HeightRange {
    let mut found = HeightRange::EMPTY;
    for along in 0..=4 {
        let share = f64::from(along) / 4.0;
        let centre = from.travel(bearing, piece.start_m + (piece.end_m - piece.start_m) * share);
        for (ring, spoke) in (0..=4).flat_map(|ring| (0..24).map(move |spoke| (ring, spoke))) {
            let at = centre.travel(f64::from(spoke) * 15.0, reach_m * f64::from(ring) / 4.0);
            found = found.union(HeightRange::at(tiles.height(at).unwrap()));
        }
    }
    found
}

/// The bounds of seeded legs within `reach_m` of `centre` hold every height beside them.
fn assert_holds_aside(tiles: &Tiles, centre: LatLon, reach_m: f64, asides_m: &[f64]) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for &aside_m in asides_m.iter().cycle().take(6) {
        let heading = random.random_range(0.0..360.0);
        let [from, to] = [0.0, random.random_range(150.0..210.0)]
            .map(|turn| centre.travel(heading + turn, random.random_range(0.0..reach_m)));
        let line = (from, from.bearing_and_distance(to).0);
        for piece in tiles.profile(from, to, aside_m).unwrap() {
            let found = brute_force(tiles, line, &piece, aside_m);
            let bounds = piece.ground;
            assert!(bounds.lowest_m - 1e-3 <= found.lowest_m, "{piece:?}, {found:?}");
            assert!(found.highest_m <= bounds.highest_m + 1e-3, "{piece:?}, {found:?}");
        }
    }
}

fn utm(zone: u16, corner: Point, height: impl Fn(i64, i64) -> i16) -> (String, Vec<u8>) {
    geotiff(&[(1024, 1), (3072, 32600 + zone)], corner, 40.0, height)
}

#[test]
fn bounds_hold_aside_where_four_tiles_meet() {
    let names = ["S17E179.hgt", "S17W180.hgt", "S18E179.hgt", "S18W180.hgt"];
    let files = (0..).zip(names).map(|(index, name)| {
        hgt(name, |column, row| hills(column + index % 2 * 200, row + index / 2 * 200))
    });
    let tiles = Tiles::from_bytes(files).unwrap();
    assert_holds_aside(&tiles, LatLon::new(-17.0, 180.0), 700.0, &[15.0, 900.0]);

    let tile = |(right, down): (i64, i64)| {
        let corner = Point::new(6e5 + right as f64 * 40.0, 52e5 - down as f64 * 40.0);
        utm(32, corner, |column, row| hills(column + right, row + down))
    };
    let tiles = Tiles::from_bytes([(0, 0), (20, 0), (0, 20), (20, 20)].map(tile)).unwrap();
    assert_holds_aside(&tiles, LatLon::new(46.938_60, 10.324_40), 200.0, &[15.0, 120.0]);
}

#[test]
fn bounds_hold_aside_over_a_pole() {
    let names = (0..360).map(|lon| DegreeSquare::containing(LatLon::new(89.5, f64::from(lon))));
    let files = (0_i16..).zip(names).map(|(index, square)| {
        let samples = (0..9).flat_map(|sample| (index + sample * 50).to_be_bytes());
        (format!("{}.hgt", square.edge_names().concat()), samples.collect())
    });
    let tiles = Tiles::from_bytes(files).unwrap();
    assert_holds_aside(&tiles, LatLon::new(89.9995, 20.0), 300.0, &[30.0]);
}

#[test]
fn tiles_in_two_projections_cover_a_window_together() {
    // They overlap by 9 m or more, which is less than a window's width.
    let seam = LatLon::new(46.94, 10.32);
    let corner = Projection::from_epsg(32632).unwrap().project(seam).unwrap();
    let west = utm(32, corner + Point::new(-785.0, 400.0), hills);
    let east = geotiff(&GEOGRAPHIC, Point::new(10.32, 46.945), 0.0005, |x, y| hills(y, x));
    let tiles = Tiles::from_bytes([west, east]).unwrap();
    assert_holds_aside(&tiles, seam, 150.0, &[15.0, 60.0]);
}

#[test]
fn bounds_reach_as_far_aside_as_asked_and_no_farther() {
    // The ground rises 1 m for every metre east.
    let corner = Point::new(499_600.0, 52e5);
    let tiles = Tiles::from_bytes([utm(32, corner, |column, _| 100 + 40 * column as i16)]).unwrap();
    let (north, south) = (LatLon::new(46.951, 9.0), LatLon::new(46.949, 9.0));
    for aside_m in [0.0, 15.0, 100.0] {
        for Piece { ground, .. } in tiles.profile(north, south, aside_m).unwrap() {
            for beyond_m in [480.0 - ground.lowest_m, ground.highest_m - 480.0] {
                assert!((aside_m..aside_m * 1.02 + 0.1).contains(&beyond_m), "{beyond_m}");
            }
        }
    }
}

#[test]
fn a_gap_beside_the_leg_is_an_error_at_a_place_that_has_no_height() {
    let flat = |name| hgt(name, |_, _| 5);
    let holed = hgt("N47E015.hgt", |x, y| if (x, y) == (100, 100) { i16::MIN } else { 5 });
    let three = || ["N47E015.hgt", "N47E016.hgt", "N48E015.hgt"].map(flat).to_vec();
    // A tile covers half a cell, 0.0025 degrees, beyond its edge. Each gap is 50 m from the leg.
    for (files, nearest, away_deg, wanted) in [
        (vec![flat("N47E015.hgt")], LatLon::new(47.5, 16.0025), 270.0, "N47E016.hgt"),
        (three(), LatLon::new(48.0025, 16.0025), 180.0, "N48E016.hgt"),
        (vec![holed], LatLon::new(47.5, 15.505), 90.0, "void"),
    ] {
        let tiles = Tiles::from_bytes(files).unwrap();
        let middle = nearest.travel(away_deg, 50.0);
        let [from, to] = [-90.0, 90.0].map(|turn| middle.travel(away_deg + turn, 200.0));
        assert!(tiles.profile(from, to, 48.0).is_ok());
        let error = tiles.profile(from, to, 51.0).unwrap_err();
        assert!(error.to_string().contains(wanted) && error.at.distance(middle) < 300.0, "{error}");
        assert_eq!(tiles.height(error.at), Err(error));
    }
}

#[test]
fn a_slit_between_tiles_is_found_however_narrow() {
    let tile = |west| utm(32, Point::new(west, 52e5), |_, _| 500);
    let (from, to) = (LatLon::new(46.95, 8.999), LatLon::new(46.95, 9.001));
    let tiles = |slit_m: f64| Tiles::from_bytes([tile(499_200.0), tile(5e5 + slit_m)]).unwrap();
    assert!(tiles(0.0).profile(from, to, 15.0).is_ok());
    let error = tiles(0.2).profile(from, to, 15.0).unwrap_err();
    assert!(
        matches!(error.gap, Gap::NoTile { .. }) && (error.at.lon - 9.0).abs() < 2e-5,
        "{error}"
    );
}

/// Tiles without their south and east edge, for the squares north of 47°.
#[derive(Debug)]
struct Northern {
    folder: TempDir,
    asked: Arc<Mutex<Vec<String>>>,
}

impl TileSupply for Northern {
    fn spacing_m(&self) -> f64 {
        30.0
    }

    fn tile(&self, square: DegreeSquare) -> Result<SquareTile, Gap> {
        let name = square.edge_names().concat();
        self.asked.lock().unwrap().push(name.clone());
        let [south, west] = square.edge_names().map(|edge| edge[1..].parse::<i64>().unwrap());
        if south < 47 {
            return Err(Gap::NotPublished { tile: name });
        }
        let keys = [&[(1025, 2)], &GEOGRAPHIC[..]].concat();
        let height = |column, row| hills(west * 20 + column, (89 - south) * 20 + row);
        let (_, bytes) = geotiff(&keys, Point::new(west as f64, south as f64 + 1.0), 0.05, height);
        let path = self.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        Ok(SquareTile::open(&path, square).unwrap())
    }
}

fn supplied(files: Vec<(String, Vec<u8>)>) -> (Tiles, impl Fn() -> Vec<String>) {
    let asked = Arc::<Mutex<Vec<String>>>::default();
    let supply = Northern { folder: tempfile::tempdir().unwrap(), asked: asked.clone() };
    (Tiles::from_bytes(files).unwrap().with_supply(supply), move || asked.lock().unwrap().clone())
}

#[test]
fn a_supply_is_asked_once_and_only_where_the_files_have_no_value() {
    let (tiles, asked) = supplied(vec![hgt("N47E015.hgt", |_, _| 5)]);
    tiles.profile(LatLon::new(47.5, 15.5), LatLon::new(47.5, 15.99), 15.0).unwrap();
    assert_eq!((tiles.height(LatLon::new(47.5, 16.0)), asked().len()), (Ok(5.0), 0));
    for _ in 0..2 {
        tiles.profile(LatLon::new(47.5, 16.4), LatLon::new(47.5, 16.6), 15.0).unwrap();
        let error = tiles.height(LatLon::new(46.5, 16.5)).unwrap_err();
        assert_eq!(error.gap, Gap::NotPublished { tile: "N46E016".into() });
    }
    assert_eq!(asked(), ["N47E016", "N46E016"]);
    // The last row is the southern neighbour's.
    let error = tiles.profile(LatLon::new(47.1, 16.5), LatLon::new(47.01, 16.5), 0.0).unwrap_err();
    assert_eq!(error.gap, Gap::NotPublished { tile: "N46E016".into() });
}

#[test]
fn supplied_tiles_join_where_each_lacks_an_edge() {
    let (tiles, _) = supplied(Vec::new());
    // The middle of the cell between four tiles.
    let corners = [(319, 839), (320, 839), (319, 840), (320, 840)];
    let mean = corners.map(|(column, row)| f64::from(hills(column, row))).iter().sum::<f64>() / 4.0;
    let middle = LatLon::new(48.025, 15.975);
    assert!((tiles.height(middle).unwrap() - mean).abs() < 1e-6);
    assert_holds_aside(&tiles, middle, 4000.0, &[400.0, 3000.0]);
}
