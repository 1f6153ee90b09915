use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::Gnomonic;

use super::*;

#[test]
fn records_that_broke_other_readers() {
    let file = load(OPENAIR);
    let [chateau, range, sector, cable, airway] = &file.zones[..] else { panic!("{file:?}") };
    assert_eq!((&*chateau.id, chateau.restriction), ("Château", Restriction::Prohibited));
    assert_eq!(heights(chateau), ["304.8 m AGL to FL 95"]);
    assert!((shell(chateau)[0].y - (46.0 + 30.12345 / 60.0)).abs() < 1e-12);
    let times: Vec<_> = chateau.schedule.periods.iter().map(ToString::to_string).collect();
    assert_eq!(times, ["from 2027-05-01 12:00Z until 2027-05-02 00:00Z", "from 2027-06-01 08:00Z"]);
    assert_eq!(heights(range), ["ground to unlimited"]);
    assert!(range.schedule.is_always());
    let circle = Outline::Circle { centre: Coord::new(-70.25, -33.875), radius_m: 4630.0 };
    assert_eq!(range.volumes[0].outline, circle);
    assert_eq!(heights(sector), ["1500 m AMSL to 2895.6 m AMSL"]);
    let width = |zone| Space::Geographic.distance(shell(zone)[0], shell(zone)[1]);
    assert!((width(cable) - 2.0).abs() < 1e-3 && (width(airway) - 3704.0).abs() < 0.1);
    assert_eq!(
        (&*file.skipped[0].record, &*file.skipped[0].reason),
        ("record 1", "it has no outline")
    );
    assert!(file.warnings.iter().any(|it| it.contains("(Range): a limit cannot be read")));
}

#[test]
fn spellings_and_orders_read_alike() {
    let clean =
        load("AC R\nAN One\nDP 46:30:00N 007:15:00E\nDP 47:00:00N 7:00:00E\nDP 46:00:00N 8:00:00E");
    for text in [
        "My airspace\rac r\ran One\rdp 46:30n 7:15e * top\rDP 47N,7E\rDP 46:00.0 N 008:00,0 E\r",
        "AN One\nAC\tR\nDP46.5N 7.25E\nDP 46:59:60N 007°00'00\"E\nDP 46 00 00 N 8 00 00 E ; end",
    ] {
        assert_eq!(load(text).zones, clean.zones, "{text}");
    }
    let run = load(
        "AC P\nAN One\nV X=1N 1E\nDC 1\nAN Two\nV X=2N 2E\nDC 1\nAN Three\nAC Q\nV X=3N 3E\nDC 1",
    );
    let classes: Vec<_> = run.zones.iter().map(|zone| (&*zone.id, &*zone.classes[0])).collect();
    assert_eq!(classes, [("One", "P"), ("Two", "P"), ("Three", "Q")]);
}

#[test]
fn only_information_regions_do_not_block() {
    let blocks = |head| load(format!("{head}\nV X=1N 1E\nDC 1")).zones[0].restriction.blocks();
    assert!(
        ["AC G", "AC E", "AC UNC", "AC X", "AC G\nAY ATZ", "AC C\nAY FIR"].map(blocks) == [true; 6]
    );
    assert!(["AC FIR", "AC G\nAY FIS"].map(blocks) == [false; 2]);
}

#[test]
fn a_damaged_outline_is_an_error() {
    for (good, bad, words) in [
        ("DP 46:36:00 N", "DP 46:66:00 N", "line 14: record 2 (Château): `46:66:00 N"),
        ("DP 46:36:00 N", "P 46:36:00 N", "the command `P` is not known"),
        ("DP 46:36:00 N", "46:36:00 N", "is not known"),
        ("00 N 007:00:00 E", "00 N 007:0", "is not a position"),
        ("V X=", "* ", "no `V X=` line"),
        ("DC 2.5", "DC -1", "is not a distance"),
        ("DC 2.5", "DC 500m", "is not a distance"),
        ("DA 5,270,90", "DA 5,nan,90", "a radius and two bearings"),
        ("DP 46:10:10N 008:10:10E", "", "record 5 (Cable): a polygon has fewer than three"),
        ("V W=2", "", "an airway needs"),
    ] {
        assert_refused(OPENAIR.replace(good, bad), words);
    }
}

#[test]
fn a_full_turn_is_a_circle() {
    for arc in ["DA 1,0,360", "DA 1,90,90", "DB 1:01N 1E, 1:01N 1E"] {
        let zones = load(format!("AC R\nV X=1N 1E\n{arc}")).zones;
        let west = shell(&zones[0]).iter().map(|at| at.x).fold(f64::MAX, f64::min);
        assert!((west - (1.0 - 1.0 / 60.0)).abs() < 2e-4, "{arc}");
    }
}

/// Ring sectors have one arc that bulges and one that dents, in either winding.
#[test]
fn arcs_never_cut_into_the_area_and_stay_close() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for case in 0..60 {
        let centre = LatLon::new(rng.random_range(0.0..80.0), rng.random_range(170.0..180.0));
        let outer = 0.1 * 3000f64.powf(rng.random());
        let inner = outer * rng.random_range(0.2..0.9);
        let from: f64 = rng.random_range(0.0..360.0);
        let to = from + rng.random_range(5.0..350.0);
        let arcs = match case % 2 {
            0 => format!("DA {outer},{from},{to}\nV D=-\nDA {inner},{to},{from}"),
            _ => format!("DA {inner},{from},{to}\nV D=-\nDA {outer},{to},{from}"),
        };
        let zones = load(format!("AC R\nV X={}N {}E\n{arcs}", centre.lat, centre.lon)).zones;
        let frame = Gnomonic::tangent_at(centre);
        let ring: Vec<_> = shell(&zones[0]).iter().map(|at| frame.project(*at)).collect();
        let covers = |bearing: f64, metres: f64| {
            let at = frame.project(centre.travel(bearing, metres).into());
            let edges = ring.iter().zip(ring.iter().cycle().skip(1));
            let crossing = edges.filter(|(a, b)| (a.y <= at.y) != (b.y <= at.y));
            crossing.filter(|(a, b)| at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)).count()
                % 2
                == 1
        };
        for _ in 0..200 {
            let bearing = rng.random_range(from + 0.1..to - 0.1);
            for (miles, outward) in [(outer, 1.0), (inner, -1.0)] {
                let radius = miles * 1852.0;
                assert!(covers(bearing, radius), "{arcs}");
                assert!(!covers(bearing, radius + outward * (1.1 + 2e-4 * radius)), "{arcs}");
            }
        }
    }
}

#[test]
fn an_arc_with_two_radii_covers_both() {
    let zones = load("AC R\nV X=0N 0E\nDB 0:10N 0E, 0:11S 0E").zones;
    let east =
        shell(&zones[0]).iter().map(|at| Space::Geographic.distance(*at, Coord::new(0.0, 0.0)));
    let wider = LatLon::new(0.0, 0.0).distance(LatLon::new(11.0 / 60.0, 0.0));
    assert_eq!(east.filter(|radius| *radius < wider - 1e-6).count(), 1);
}

#[test]
fn an_old_file_carries_its_centre_into_the_next_record() {
    let file = load("AC C\nAN Core\nV T=1\nV X=47N 15E\nDC 2\nAC C\nAN Shelf\nDC 5");
    let shelf = Outline::Circle { centre: Coord::new(15.0, 47.0), radius_m: 9260.0 };
    assert_eq!(file.zones[1].volumes[0].outline, shelf);
    assert!(file.warnings[0].contains("record 2 (Shelf): it has no `V X=` line"));
}
