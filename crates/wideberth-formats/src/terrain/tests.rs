mod sea;
mod windows;

use std::io::{Cursor, Write};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;
use wideberth_core::terrain::{Gap, HeightRange, Terrain};
use wideberth_core::{LatLon, Point};

use super::Tiles;
use super::projection::Projection;
use crate::mission::tests::{fuzz_cases, mutate};

const SIDE: usize = 201;

/// Rough ground, the same whichever tile holds a sample.
fn rough(column: i64, row: i64) -> i16 {
    ((column * 7919 + row * 104_729 + column * row * 31).rem_euclid(997)) as i16
}

fn hgt(name: &str, height: impl Fn(i64, i64) -> i16) -> (String, Vec<u8>) {
    let samples =
        (0..SIDE * SIDE).map(|index| height((index % SIDE) as i64, (index / SIDE) as i64));
    (name.into(), samples.flat_map(i16::to_be_bytes).collect())
}

fn zipped((name, bytes): (String, Vec<u8>)) -> (String, Vec<u8>) {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&bytes).unwrap();
    ("tiles.zip".into(), archive.finish().unwrap().into_inner())
}

/// Twenty cells square, with 77 for a void.
fn geotiff(
    keys: &[(u16, u16)],
    corner: Point,
    step: f64,
    height: impl Fn(i64, i64) -> i16,
) -> (String, Vec<u8>) {
    let mut bytes = Cursor::new(Vec::new());
    let mut tiff = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = tiff.new_image::<colortype::GrayI16>(20, 20).unwrap();
    image.rows_per_strip(3).unwrap();
    let mut directory = vec![1, 1, 0, keys.len() as u16];
    directory.extend(keys.iter().flat_map(|&(key, value)| [key, 0, 1, value]));
    let tags = image.encoder();
    tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
    tags.write_tag(Tag::ModelPixelScaleTag, &[step, step, 0.0][..]).unwrap();
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..]).unwrap();
    tags.write_tag(Tag::GdalNodata, "77").unwrap();
    image
        .write_data(&(0..400).map(|index| height(index % 20, index / 20)).collect::<Vec<_>>())
        .unwrap();
    ("tile.tif".into(), bytes.into_inner())
}

const GEOGRAPHIC: [(u16, u16); 2] = [(1024, 2), (2048, 4326)];

/// Dense samples of both readings of `rough` lie within the profile of seeded legs round `centre`.
fn assert_bounds(tiles: &Tiles, centre: LatLon, cell_of: impl Fn(LatLon) -> Point) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let holds =
        |span: HeightRange, at: f64| span.lowest_m - 1e-3 <= at && at <= span.highest_m + 1e-3;
    for _ in 0..20 {
        let [from, to] = [(); 2].map(|()| {
            centre.travel(random.random_range(0.0..360.0), random.random_range(0.0..600.0))
        });
        let (bearing, length_m) = from.bearing_and_distance(to);
        let pieces = tiles.profile(from, to, 0.0).unwrap();
        assert_eq!((pieces[0].start_m, pieces[pieces.len() - 1].end_m), (0.0, length_m));
        for piece in pieces {
            for _ in 0..8 {
                let at = from.travel(bearing, random.random_range(piece.start_m..piece.end_m));
                let Point { x, y } = cell_of(at);
                let value = |x: f64, y: f64| f64::from(rough(x as i64, y as i64) | 128);
                let across = |y| value(x, y) * (1.0 - x.fract()) + value(x + 1.0, y) * x.fract();
                let bilinear = across(y) * (1.0 - y.fract()) + across(y + 1.0) * y.fract();
                assert!((tiles.height(at).unwrap() - bilinear).abs() < 1e-3);
                assert!(holds(piece.ground, bilinear));
            }
        }
    }
}

#[test]
fn bounds_hold_across_the_seam_of_hgt_tiles_at_the_antimeridian() {
    let west = hgt("S17E179.hgt", |column, row| rough(column, row) | 128);
    let east = zipped(hgt("s17w180.SRTMGL1.HGT", |column, row| rough(column + 200, row) | 128));
    let tiles = Tiles::from_bytes([west, east]).unwrap();
    let cell_of = |at: LatLon| Point::new(at.lon.rem_euclid(360.0) - 179.0, -16.0 - at.lat) * 200.0;
    assert_bounds(&tiles, LatLon::new(-16.64, 180.0), cell_of);
}

#[test]
fn bounds_hold_where_four_utm_tiles_meet() {
    let tile = |(right, down): (i64, i64)| {
        let corner = Point::new(6e5 + right as f64 * 40.0, 52e5 - down as f64 * 40.0);
        let height = |column, row| rough(column + right, row + down) | 128;
        geotiff(&[(1024, 1), (3072, 32632)], corner, 40.0, height)
    };
    let tiles = Tiles::from_bytes([(0, 0), (20, 0), (0, 20), (20, 20)].map(tile)).unwrap();
    let cell_of = |at| {
        let at = Projection::from_epsg(32632).unwrap().project(at).unwrap();
        Point::new(at.x - 6e5 - 20.0, 52e5 - at.y - 20.0) / 40.0
    };
    assert_bounds(&tiles, LatLon::new(46.938_60, 10.324_40), cell_of);
}

#[test]
fn utm_agrees_with_proj() {
    for (code, at, expected) in [
        (32632, LatLon::new(46.7, 10.6), Point::new(622319.186, 5173070.195)),
        (32755, LatLon::new(-35.3, 149.1), Point::new(690940.766, 6091664.695)),
        (3006, LatLon::new(67.8, 23.9), Point::new(874191.363, 7547544.111)),
        (25833, LatLon::new(52.5, 13.4), Point::new(391390.731, 5817855.241)),
        (6339, LatLon::new(48.5, -124.2), Point::new(411354.562, 5372570.875)),
        (31983, LatLon::new(-23.5, -46.6), Point::new(336625.132, 7400218.860)),
        (3044, LatLon::new(55.0, 9.5), Point::new(531984.127, 6094905.741)),
        (7856, LatLon::new(-33.9, 151.2), Point::new(333568.941, 6247473.337)),
    ] {
        let projected = Projection::from_epsg(code).unwrap().project(at).unwrap();
        assert!(projected.distance(expected) < 2e-3, "{code}: {projected:?}");
    }
}

#[test]
fn a_ridge_one_sample_wide_is_seen_between_low_ends() {
    let tiles = Tiles::from_bytes([hgt("N47E015.hgt", |x, _| if x == 100 { 900 } else { 5 })]);
    let pieces =
        tiles.unwrap().profile(LatLon::new(47.5, 15.48), LatLon::new(47.51, 15.53), 0.0).unwrap();
    let all = pieces.iter().fold(HeightRange::EMPTY, |all, piece| all.union(piece.ground));
    assert_eq!((all.lowest_m.round(), all.highest_m.round()), (5.0, 900.0));
}

#[test]
fn a_void_or_a_missing_tile_is_an_error_that_names_the_place() {
    let holed = || hgt("N47E015.hgt", |x, y| if (x, y) == (100, 100) { i16::MIN } else { 5 });
    let tiles = Tiles::from_bytes([holed()]).unwrap();
    let (west, east) = (LatLon::new(47.5, 15.4), LatLon::new(47.5, 15.6));
    let error = tiles.profile(west, east, 0.0).unwrap_err();
    assert!(matches!(error.gap, Gap::Void { .. }) && (error.at.lon - 15.495).abs() < 2e-4);
    let error = tiles.profile(LatLon::new(47.9, 15.9), LatLon::new(47.9, 16.1), 0.0).unwrap_err();
    assert!(error.to_string().contains("N47E016.hgt") && error.to_string().contains(",16.002"));
    let nowhere = LatLon::new(47.1, f64::NAN);
    assert!(tiles.height(nowhere).is_err() && tiles.profile(west, nowhere, 0.0).is_err());

    let coarse = geotiff(&GEOGRAPHIC, Point::new(15.0, 48.0), 0.05, |_, _| 40);
    let filled = Tiles::from_bytes([coarse, holed()]).unwrap();
    assert_eq!(filled.height(west).unwrap().round(), 5.0);
    assert_eq!(filled.height(LatLon::new(47.5, 15.5)).unwrap().round(), 40.0);
    assert!(filled.profile(west, east, 0.0).is_ok());
}

#[test]
fn geotiff_keys_shift_scale_and_refuse() {
    let height = |more: &[(u16, u16)], lon| {
        let keys = [more, &GEOGRAPHIC].concat();
        let ramp = |column, _| if column == 9 { 77 } else { column as i16 * 100 };
        let tiles = Tiles::from_bytes([geotiff(&keys, Point::new(15.0, 48.0), 0.01, ramp)]);
        let height = tiles.map_err(|e| e.to_string())?.height(LatLon::new(47.9, lon));
        height.map(f64::round).map_err(|e| e.to_string())
    };
    assert_eq!(height(&[], 15.02), Ok(150.0));
    assert_eq!(height(&[(1025, 2)], 15.02), Ok(200.0));
    assert_eq!(height(&[(4099, 9002)], 15.02), Ok(46.0));
    assert!(height(&[], 15.095).unwrap_err().contains("void"));
    assert!(height(&[(1024, 1), (3072, 26710)], 15.02).unwrap_err().contains("EPSG:26710"));
    assert!(height(&[(2048, 4979)], 15.02).unwrap_err().contains("ellipsoid"));
}

#[test]
fn a_folder_is_searched_and_bad_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let error = Tiles::open(&[folder.path()]).unwrap_err();
    assert!(error.to_string().contains("holds no"));
    let (name, bytes) = hgt("N47E015.hgt", |_, _| 321);
    std::fs::create_dir(folder.path().join("alps")).unwrap();
    std::fs::write(folder.path().join("alps").join(&name), &bytes).unwrap();
    std::fs::write(folder.path().join("notes.txt"), "not terrain").unwrap();
    let tiles = Tiles::open(&[folder.path()]).unwrap();
    assert_eq!(tiles.height(LatLon::new(47.0, 16.0)), Ok(321.0));
    for (name, bytes, cause) in [
        ("N47E015.hgt", &bytes[2..], "cut off"),
        ("hills.hgt", &bytes[..], "names no place"),
        ("N47E015.hgt", &[][..], "empty"),
        ("N47E015.txt", &bytes[..], "not an SRTM"),
    ] {
        let error = Tiles::from_bytes([(name.into(), bytes.to_vec())]).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn damaged_files_give_an_error_or_a_height_on_earth() {
    let small = ("N47E015.hgt".to_owned(), vec![1; 2 * 9 * 9]);
    let seeds =
        [geotiff(&GEOGRAPHIC, Point::new(15.0, 48.0), 0.01, rough), zipped(small.clone()), small];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for (name, bytes) in seeds.iter().cycle().take(seeds.len() * fuzz_cases()) {
        let Ok(tiles) = Tiles::from_bytes([(name.clone(), mutate(bytes, &mut random))]) else {
            continue;
        };
        let pieces = tiles.profile(LatLon::new(47.9, 15.1), LatLon::new(47.9001, 15.1001), 0.0);
        for piece in pieces.unwrap_or_default() {
            assert!(piece.ground.lowest_m >= -10.0 && piece.ground.highest_m < 9001.0);
        }
    }
}
