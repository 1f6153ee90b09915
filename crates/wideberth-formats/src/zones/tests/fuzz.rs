//! Seeded mutations of the samples. `FUZZ_CASES` sets how many each parser gets.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::schedule::parse_time;

use super::*;
use crate::table::Table;
use crate::tracks;

const SPLICES: &str = "NaN~inf~-~1e999~1e-320~99999999999999999999~0~-0~180~90~360~60~24:00~9999~null~true~[~]~{~}~\
    []~{}~\"~,~;~:~.~ ~\t~\n~\r~*~#~é~−~\u{feff}~\u{a0}~\0~<~>~&~&#0;~]]>~</~FL~ft~STD~NONE~Z~+14:00~T~/~\
    \nAC ~\nAN ~\nV D=-\n~\nDA 999,0,360\n~\nDB 0N 0E,0N 0E\n~\nTO x\n~<Placemark>~<Point>~Multi~\"radius\":5,";

fn mutated(sample: &[u8], rng: &mut Xoshiro256PlusPlus, splices: &[&str]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..rng.random_range(1..=3) {
        let start = rng.random_range(0..=bytes.len());
        let run_of = |belongs: fn(&u8) -> bool| {
            let start = (start..bytes.len()).find(|&at| belongs(&bytes[at])).unwrap_or(start);
            start..(start..bytes.len()).find(|&at| !belongs(&bytes[at])).unwrap_or(bytes.len())
        };
        // Whole numbers, words and lines keep more mutants well-formed, so they reach further.
        let span = match rng.random_range(0..8) {
            0 => start..start,
            1 => start..bytes.len().min(start + rng.random_range(0..40)),
            2 => run_of(|byte| *byte != b'\n'),
            3 | 4 => run_of(u8::is_ascii_alphabetic),
            _ => run_of(u8::is_ascii_digit),
        };
        let from = rng.random_range(0..sample.len());
        let insert = match rng.random_range(0..8) {
            0 => Vec::new(),
            1 => vec![rng.random()],
            2 => sample[from..sample.len().min(from + rng.random_range(0..60))].to_vec(),
            3 | 4 => rng.random_range(0..100).to_string().into(),
            _ => splices.choose(rng).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(span, insert);
    }
    bytes
}

/// Runs `accepts` on mutants of `sample`. It must not panic, and must go both ways.
fn fuzz(
    name: &str,
    sample: impl AsRef<[u8]>,
    accepts: impl Fn(&[u8]) -> bool + std::panic::RefUnwindSafe,
) {
    let cases = std::env::var("FUZZ_CASES").map_or(1_000, |count| count.parse().unwrap());
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let splices: Vec<&str> = SPLICES.split('~').collect();
    let mutants = (0..cases).map(|_| mutated(sample.as_ref(), &mut rng, &splices));
    let accepted = mutants
        .filter(|bytes| {
            std::panic::catch_unwind(|| accepts(bytes))
                .unwrap_or_else(|_| panic!("on {:?}", file::text(bytes)))
        })
        .count();
    println!("{name}: {accepted} of {cases} accepted");
    assert!(0 < accepted && accepted < cases);
}

fn assert_one_line(text: &str) {
    assert_eq!(wideberth_core::one_line(text), text);
}

/// Whatever is accepted must be sound, and must survive every writer.
fn gives_sound_zones(bytes: &[u8]) -> bool {
    let file = parse("f", bytes, &ReadOptions::default());
    let Ok(file) = file.inspect_err(|error| assert_one_line(&error.to_string())) else {
        return false;
    };
    file.warnings.iter().for_each(|warning| assert_one_line(warning));
    assert!(!file.zones.is_empty());
    let holds = |at: &Coord| Space::Geographic.holds(*at);
    for zone in &file.zones {
        assert!(!zone.id.is_empty() && !zone.volumes.is_empty());
        for volume in &zone.volumes {
            assert!(match &volume.outline {
                Outline::Circle { centre, radius_m } =>
                    holds(centre) && radius_m.is_finite() && *radius_m > 0.0,
                Outline::Polygon { shell, holes } => holes
                    .iter()
                    .chain([shell])
                    .all(|ring| ring.len() >= 3 && ring.iter().all(holds)),
            });
        }
        let [from, to] =
            ["2027-05-01T00:00Z", "2027-05-03T00:00Z"].map(|it| parse_time(it).unwrap());
        let active = zone.schedule.active_within(from, to, LatLon::new(70.0, 20.0));
        assert!(active.iter().all(|it| from <= it.start && it.start <= it.end && it.end <= to));
    }
    assert_eq!(load(to_geojson(&file, Space::Geographic)).zones, file.zones);
    assert!(load(to_kml(&file.zones)).zones.len() >= file.zones.len());
    assert!(Listing::of(&file).to_string().lines().count() > file.zones.len());
    true
}

#[test]
fn ed269() {
    fuzz("ED-269", ED269, gives_sound_zones);
}

#[test]
fn ed318_and_geojson() {
    fuzz("ED-318 and GeoJSON", ED318, gives_sound_zones);
}

#[test]
fn openair() {
    fuzz("OpenAir", OPENAIR, gives_sound_zones);
}

#[test]
fn kml() {
    fuzz("KML", KML, gives_sound_zones);
}

#[test]
fn aixm() {
    fuzz("AIXM", AIXM, gives_sound_zones);
}

#[test]
fn openaip() {
    fuzz("openAIP", OPENAIP, gives_sound_zones);
}

#[test]
fn fence_lists() {
    fuzz("fence list", FENCE, gives_sound_zones);
}

#[test]
fn archives() {
    fuzz("zip", zipped(&[("a.fen", FENCE.as_bytes())]), gives_sound_zones);
}

/// Whatever is accepted must be in range, and in order of time.
fn gives_sound_tracks(bytes: &[u8]) -> bool {
    let traffic = tracks::parse(&file::text(bytes));
    let Ok(traffic) =
        traffic.inspect_err(|error| error.split("\nhint: ").for_each(assert_one_line))
    else {
        return false;
    };
    traffic.warnings.iter().for_each(|warning| assert_one_line(warning));
    for tracks::Recording { id, reports } in &traffic.recordings {
        assert!(!id.is_empty() && !reports.is_empty());
        assert!(reports.is_sorted_by(|a, b| a.time_s < b.time_s));
        for report in reports {
            assert!(report.time_s.is_finite() && traffic.space.holds(report.at));
            assert!(report.alt_m.is_none_or(f64::is_finite));
        }
    }
    true
}

#[test]
fn gpx() {
    fuzz("GPX", include_str!("samples/track.gpx"), gives_sound_tracks);
}

#[test]
fn igc() {
    fuzz("IGC", include_str!("samples/track.igc"), gives_sound_tracks);
}

#[test]
fn track_tables() {
    let sample =
        "id,time,lat,lon,alt_ft\na,2030-05-01T12:00:00Z,47.5,16.25,900\nb,5,-1,2,\na,7,,,\n";
    fuzz("table of tracks", sample, gives_sound_tracks);
}

#[test]
fn mappings() {
    fuzz("mapping", MAPPING, |bytes| {
        let mapping = Mapping::parse("m", &file::text(bytes)).ok();
        mapping.is_some()
            && parse("f", ED318.as_bytes(), &ReadOptions { mapping, ..Default::default() }).is_ok()
    });
}

#[test]
fn times() {
    fuzz("time", "2027-05-01 09:30:15.5 UTC+02:00", |bytes| parse_time(&file::text(bytes)).is_ok());
}

#[test]
fn tables() {
    let sample =
        "Title\r\nx;y (m);note\r\n1,5;-2;\"a\nb\"\r\n\r\n1.234,5;3e2;\r\n# c\r\n7;8;\"d\"\"\"\r\n";
    fuzz("table", sample, |bytes| {
        let Ok(table) = Table::parse(&file::text(bytes), &[&[&["x"], &["y"]]]) else {
            return false;
        };
        assert!(table.rows().map(|row| row.line()).is_sorted_by(|a, b| a <= b));
        let numbers =
            table.rows().flat_map(|row| table.columns().iter().map(move |it| row.number(*it)));
        assert!(numbers.flatten().all(f64::is_finite));
        true
    });
}
