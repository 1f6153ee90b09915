//! Recorded traffic: GPX, IGC, or CSV with the columns `id,time,lat,lon,alt_m` or `id,time,x,y`.

mod csv;
mod gpx;
mod igc;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use wideberth_core::PositionReport;
use wideberth_core::{Space, one_line};

use crate::file::{self, FileError};

const MAX_ALTITUDE_M: f64 = 1e6;

/// Why a file of tracks cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum TracksError {
    /// The file cannot be opened.
    #[error(transparent)]
    File(#[from] FileError),
    /// Its content is at fault.
    #[error("{}: {cause}", one_line(&path.to_string_lossy()))]
    Content {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        cause: String,
    },
}

/// All the reports of one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// The object's name in the file.
    pub id: String,
    /// At least one report, in strictly rising order of time.
    pub reports: Vec<PositionReport>,
}

/// The content of a file of tracks.
#[derive(Clone, Debug, PartialEq)]
pub struct Traffic {
    /// Whether positions are geographic or planar.
    pub space: Space,
    /// The objects, in order of first appearance. A header alone gives none.
    pub recordings: Vec<Recording>,
    /// What was left out, for the user to see.
    pub warnings: Vec<String>,
}

/// Reads the file at `path`.
pub fn read(path: &Path) -> Result<Traffic, TracksError> {
    parse(&file::text(&file::read(path)?))
        .map_err(|cause| TracksError::Content { path: path.to_owned(), cause })
}

/// Reads reports in any order. One that cannot be read costs only itself and a warning, and so does
/// a second report of one object at one time.
pub fn parse(text: &str) -> Result<Traffic, String> {
    let mut log = Log::default();
    if text.trim_start().starts_with('<') {
        gpx::read(text, &mut log)?;
    } else if igc::recognises(text) {
        igc::read(text, &mut log)?;
    } else {
        csv::read(text, &mut log).map_err(|fault| fault.to_string())?;
    }
    log.finish()
}

/// The reports of a file, as they are read.
#[derive(Default)]
struct Log {
    space: Space,
    recordings: Vec<Recording>,
    index_of: HashMap<String, usize>,
    warnings: Vec<String>,
    /// The first report that could not be read, and how many could not.
    faults: Option<(String, usize)>,
}

impl Log {
    fn add(&mut self, id: &str, report: Result<PositionReport, String>) {
        let is_sound = |it: &PositionReport| {
            self.space.holds(it.at) && it.alt_m.is_none_or(|alt_m| alt_m.abs() <= MAX_ALTITUDE_M)
        };
        match report {
            Ok(report) if is_sound(&report) => {
                let index = self.index_of.get(id).copied().unwrap_or_else(|| {
                    self.index_of.insert(id.into(), self.recordings.len());
                    self.recordings.push(Recording { id: id.into(), reports: Vec::new() });
                    self.recordings.len() - 1
                });
                self.recordings[index].reports.push(report);
            }
            unsound => {
                let cause =
                    || unsound.err().unwrap_or_else(|| format!("a report of {id} is out of range"));
                self.faults.get_or_insert_with(|| (one_line(&cause()).into(), 0)).1 += 1;
            }
        }
    }

    fn finish(self) -> Result<Traffic, String> {
        let Self { space, mut recordings, mut warnings, faults, .. } = self;
        if let Some((first, count)) = faults {
            let read: usize = recordings.iter().map(|it| it.reports.len()).sum();
            // Then the file is not as it was taken to be, and the rest cannot be trusted either.
            if count > read {
                return Err(first);
            }
            warnings
                .push(format!("reports that cannot be read are left out: {count}, first {first}"));
        }
        let (mut clash, mut clashes) = (None, 0);
        for Recording { id, reports } in &mut recordings {
            reports.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
            reports.dedup_by(|later, first| {
                let is_same_time = later.time_s == first.time_s;
                if is_same_time && later != first {
                    clash.get_or_insert_with(|| {
                        format!("`{}` at time {}", one_line(id), first.time_s)
                    });
                    clashes += 1;
                }
                is_same_time
            });
        }
        warnings.extend(clash.map(|first| {
            format!(
                "second reports of an object at one time are left out: {clashes}, first {first}"
            )
        }));
        let mut spellings = HashMap::new();
        warnings.extend(recordings.iter().find_map(|Recording { id, .. }| {
            let twin = spellings.insert(id.trim_end_matches('.').to_lowercase(), id)?;
            Some(one_line(&format!("`{twin}` and `{id}` are taken as two objects")).into())
        }));
        Ok(Traffic { space, recordings, warnings })
    }
}

/// An ISO 8601 date and time, which is UTC unless it says otherwise, as seconds from 1970.
fn seconds_of_date(text: &str) -> Option<f64> {
    let as_utc = |_| jiff::tz::Offset::UTC.to_timestamp(text.parse()?);
    Some(text.parse::<jiff::Timestamp>().or_else(as_utc).ok()?.as_duration().as_secs_f64())
}

#[cfg(test)]
mod tests {
    use wideberth_core::Coord;

    use super::*;

    fn times(traffic: &Traffic, index: usize) -> Vec<f64> {
        traffic.recordings[index].reports.iter().map(|report| report.time_s).collect()
    }

    #[test]
    fn sorts_each_object_and_drops_repeats_and_misses() {
        let traffic = parse("id,time,x,y\nb,2,1,1\na,5,0,0\nb,1,0,1\nb,2,1,1\nb,3,,\n").unwrap();
        assert_eq!((traffic.space, traffic.recordings[0].id.as_str()), (Space::Planar, "b"));
        assert_eq!((times(&traffic, 0), times(&traffic, 1)), (vec![1.0, 2.0], vec![5.0]));
        assert_eq!(traffic.warnings.len(), 1);
        assert!(
            parse("id,time,x,y\nab,1,0,0\nAB,2,0,0").unwrap().warnings[0].contains("two objects")
        );
    }

    #[test]
    fn reads_dates_and_feet() {
        let text = "ID;Time;Latitude;Longitude;alt_ft\n\
                    a;1970-01-01 00:01:00;47,5;16,25;1000\na;1970-01-01T01:01:01.5+01:00;47,5;16,5;\n";
        let traffic = parse(text).unwrap();
        let first =
            PositionReport { time_s: 60.0, at: Coord::new(16.25, 47.5), alt_m: Some(304.8) };
        assert_eq!(traffic.recordings[0].reports[0], first);
        assert_eq!(times(&traffic, 0), [60.0, 61.5]);
        assert_eq!(traffic.recordings[0].reports[1].alt_m, None);
    }

    #[test]
    fn names_the_fault() {
        for (rows, words) in [
            ("a,1,91,16,0", "column lat: 91 is out of range"),
            ("a,1,47,,0", "column lon: the cell is empty"),
            (",1,47,16,0", "column id"),
            ("a,NaN,47,16,0", "column time"),
            ("a,1e300,47,16,0", "too large"),
            ("a,1/2/2030 10:00,47,16,0", "neither seconds"),
            ("a,1,47,16,1e30", "a report of a is out of range"),
        ] {
            let error = parse(&format!("id,time,lat,lon,alt_m\n{rows}")).unwrap_err();
            assert!(error.contains(words), "{error}");
            let traffic = parse(&format!("id,time,lat,lon,alt_m\n{rows}\nb,1,47,16,0")).unwrap();
            assert!(traffic.warnings[0].contains(words) && traffic.recordings.len() == 1);
        }
    }

    #[test]
    fn a_bad_igc_fix_costs_only_itself() {
        let fix = |time: &str| format!("B{time}4730000N01615000EA0080000900");
        for (bad, words) in [
            ("B0000000000000N00000000EV0000000000", "no position"),
            ("B1400014770000N01615000EA0080000900", "fix 2 is not"),
            ("B1470014730000N01615000EA0080000900", "fix 2 is not"),
            ("B1400014730000N0161", "fix 2 is not"),
        ] {
            let text = format!("AXXX\nHFDTE010100\n{}\n{bad}\n{}", fix("140000"), fix("140002"));
            let traffic = parse(&text).unwrap();
            assert_eq!(times(&traffic, 0), [946_735_200.0, 946_735_202.0]);
            assert!(traffic.warnings[0].contains(words), "{traffic:?}");
        }
        let fixes = ["140000", "000000", "140002"].map(fix).join("\n");
        let traffic = parse(&format!("AXXX\nHFDTE010100\n{fixes}")).unwrap();
        assert_eq!(times(&traffic, 0)[..2], [946_735_200.0, 946_735_202.0]);
    }

    #[test]
    fn a_gpx_altitude_that_cannot_be_read_is_named() {
        let point =
            r#"<trkpt lat="1" lon="2"><ele>9,5</ele><time>2030-01-01T00:00Z</time></trkpt>"#;
        let error = parse(&format!("<gpx><trk>{point}</trk></gpx>")).unwrap_err();
        assert_eq!(error, "point 1 of track 1 has no readable altitude");
    }

    #[test]
    fn opensky_gpx_and_igc_give_the_same_reports() {
        let point = |lat, time| {
            format!(
                r#"<trkpt lat="{lat}" lon="-16.25"><ele>900</ele><time>2021-07-{time}Z</time></trkpt>"#
            )
        };
        let points =
            [point(47.5, "12T23:59:59"), point(47.6, "12T23:59:59"), point(47.75, "13T00:00:01")];
        for text in [
            "time,icao24,lat,lon,callsign,baroaltitude,geoaltitude\n1626134399,a,47.5,-16.25,X,800,900\n\
             1626134399,a,47.6,-16.25,X,800,900\n1626134401,a,47.75,-16.25,X,800,900",
            &format!("<gpx><trk><name>a</name><trkseg>{}</trkseg></trk></gpx>", points.concat()),
            "AXXX\r\nHFDTEDATE:120721,01\r\nHFGIDGLIDERID:a\r\nB2359594730000N01615000WA0080000900\r\n\
             B2359594736000N01615000WA0080000900\r\nB0000014745000N01615000WA0080000900",
        ] {
            let reports =
                [(1_626_134_399.0, 47.5), (1_626_134_401.0, 47.75)].map(|(time_s, lat)| {
                    PositionReport { time_s, at: Coord::new(-16.25, lat), alt_m: Some(900.0) }
                });
            let traffic = parse(text).unwrap();
            assert_eq!(traffic.recordings, [Recording { id: "a".into(), reports: reports.into() }]);
            assert!(traffic.warnings[0].contains("left out: 1, first `a` at time 1626134399"));
        }
    }
}
