mod spatial;

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use wideberth_core::schedule::{Period, parse_time};
use wideberth_core::terrain::{HeightRange, Piece, Terrain, profile_from};
use wideberth_core::{Envelope, Height, LatLon, Outline, Point, Restriction, Wind, Zone};

use super::*;
use crate::Exact;

const ORIGIN: LatLon = LatLon::new(47.0, 11.0);

/// Ridges of this height above their valleys, about 1.5 km apart.
#[derive(Debug)]
struct Ridges(f64);

impl Ridges {
    fn at(&self, at: LatLon) -> f64 {
        let (east, north) = ((at.lon - ORIGIN.lon) * 300.0, (at.lat - ORIGIN.lat) * 200.0);
        800.0 + self.0 / 2.0 * (east + north.sin()).sin()
    }
}

impl Terrain for Ridges {
    fn height(&self, at: LatLon) -> Result<f64, TerrainError> {
        Ok(self.at(at))
    }

    fn spacing_m(&self) -> f64 {
        10.0
    }

    fn profile(&self, from: LatLon, to: LatLon, aside_m: f64) -> Result<Vec<Piece>, TerrainError> {
        profile_from(from, to, aside_m, |a, b| {
            let ends = HeightRange::at(self.at(a)).union(HeightRange::at(self.at(b)));
            // No slope is steeper than this.
            let doubt_m = 0.1 + aside_m * self.0 / 450.0;
            let span = HeightRange {
                lowest_m: ends.lowest_m - doubt_m,
                highest_m: ends.highest_m + doubt_m,
            };
            Ok(span)
        })
    }
}

fn disc(centre: Coord, radius_m: f64, floor: Height, ceiling: Height) -> Zone {
    let mut zone = Zone::new("disc", Restriction::Prohibited, Outline::Circle { centre, radius_m });
    (zone.volumes[0].floor, zone.volumes[0].ceiling) = (floor, ceiling);
    zone
}

fn planar(zones: Vec<Zone>, rules: &Rules, stops: &[(f64, f64)]) -> Result<Envelope, NoRoute> {
    let airspace = Airspace::new(Space::Planar, zones).unwrap();
    let stops: Vec<Coord> = stops.iter().map(|&(x, y)| Coord::new(x, y)).collect();
    Ok(Planning::new(&airspace, rules, Cruise::default())
        .plan(&stops, &Exact)?
        .checked
        .envelope()
        .clone())
}

#[test]
fn goes_over_under_or_round_as_the_band_allows() {
    use Height::AboveGround;
    let level = Rules { ground: Some(Ground::Level(0.0)), ..Rules::default() };
    let banded = Rules { band_m: Some((30.0, 120.0)), ..level.clone() };
    let flown = |rules: &Rules, floor_m, ceiling_m| {
        let zone = disc(Coord::new(1e3, 0.0), 200.0, AboveGround(floor_m), AboveGround(ceiling_m));
        let route = planar(vec![zone], rules, &[(0.0, 0.0), (2e3, 0.0)]).unwrap();
        let heights = route.route_points().into_iter().map(|point| point.height_m.round());
        (
            route.length_m() < 2000.001,
            heights.clone().fold(60.0, f64::min),
            heights.fold(60.0, f64::max),
        )
    };
    assert_eq!(flown(&level, 0.0, 50.0), (true, 60.0, 60.0));
    assert_eq!(flown(&level, 0.0, 90.0), (false, 60.0, 60.0));
    assert_eq!(flown(&banded, 0.0, 90.0), (true, 60.0, 100.0));
    assert_eq!(flown(&banded, 50.0, 900.0), (true, 40.0, 60.0));
    assert_eq!(flown(&banded, 35.0, 115.0), (false, 60.0, 60.0));
}

#[test]
fn a_zone_below_the_flight_blocks_a_take_off_but_not_a_stop() {
    let mut rules = Rules { ground: Some(Ground::Level(0.0)), ..Rules::default() };
    let low = || vec![disc(Coord::default(), 100.0, Height::GROUND, Height::AboveGround(20.0))];
    assert!(matches!(
        planar(low(), &rules, &[(0.0, 0.0), (500.0, 0.0)]),
        Err(NoRoute::Blocked(0, _))
    ));
    assert!(planar(low(), &rules, &[(-500.0, 0.0), (0.0, 0.0), (500.0, 0.0)]).is_ok());
    rules.band_m = Some((30.0, 120.0));
    assert!(matches!(
        planar(low(), &rules, &[(500.0, 0.0), (0.0, 0.0)]),
        Err(NoRoute::Blocked(1, _))
    ));
}

#[test]
fn wind_sets_leg_times_and_can_be_too_strong() {
    let mut rules = Rules { wind: Wind { from_deg: 270.0, speed_mps: 6.0 }, ..Rules::default() };
    let square = [(0.0, 0.0), (1600.0, 0.0), (1600.0, 800.0), (0.0, 800.0)];
    let route = planar(vec![], &rules, &square).unwrap();
    let times: Vec<f64> = route.route_points().iter().map(|point| point.time_s.round()).collect();
    assert_eq!(times, [0.0, 100.0, 200.0, 600.0]);
    // The climb takes 28 s, the landing 53.3 s, and speeding up and slowing down 17.5 s.
    rules.vehicle.endurance_s = Some(700.0);
    assert!(planar(vec![], &rules, &square).is_ok());
    rules.vehicle.endurance_s = Some(698.0);
    assert!(matches!(planar(vec![], &rules, &square), Err(NoRoute::Rejected(..))));
    rules.wind.speed_mps = 10.0;
    assert_eq!(planar(vec![], &rules, &square).err(), Some(NoRoute::Wind));
}

#[test]
fn a_fixed_wing_flies_arcs_that_keep_the_margin_and_loops_to_turn_back() {
    for seed in 0..60 {
        let mut rng = Rng::seed_from_u64(seed);
        let mut rules = Rules::default();
        rules.vehicle.turn_radius_m = Some(rng.random_range(20.0..150.0));
        let mut point =
            || Point::new(rng.random_range(600.0..2400.0), rng.random_range(-500.0..500.0));
        let centres: Vec<Point> = (0..8).map(|_| point()).collect();
        let square = |centre: &Point| {
            let shell = [0.3, 1.9, 3.4, 5.0]
                .map(|angle| (*centre + Point::from_angle(angle) * 180.0).into());
            Zone::new(
                "",
                Restriction::Prohibited,
                Outline::Polygon { shell: shell.to_vec(), holes: vec![] },
            )
        };
        let zones: Vec<Zone> = centres.iter().map(square).collect();
        let route = planar(zones.clone(), &rules, &[(0.0, 0.0), (3e3, 0.0), (0.0, 0.0)]);
        let route = route.unwrap_or_else(|refusal| panic!("seed {seed}: {refusal:?}"));
        let airspace = Airspace::new(Space::Planar, zones).unwrap();
        let points: Vec<Point> =
            route.route_points().iter().map(|point| point.at.point()).collect();
        assert!(points.contains(&Point::new(3e3, 0.0)));
        let (radius_m, mut used_m) = (rules.turn_radius_m(), 0.0);
        for corner in points.windows(3) {
            let (into, out_of) = ((corner[1] - corner[0]).unit(), (corner[2] - corner[1]).unit());
            let turn = into.angle_to(out_of);
            let lead_m = radius_m * (turn.abs() / 2.0).tan();
            assert!(
                std::mem::replace(&mut used_m, lead_m) + lead_m
                    <= corner[0].distance(corner[1]) * 1.001
            );
            let spoke = into.left() * -radius_m.copysign(turn);
            for step in 0..=50 {
                let at = corner[1] - into * lead_m - spoke
                    + spoke.rotated(turn * f64::from(step) / 50.0);
                assert_eq!(airspace.spans(at.into(), at.into(), 30.0, |_| true), [], "seed {seed}");
            }
        }
    }
}

/// A disc with random limits, which is active always or for one quarter of an hour.
fn random_zone(rng: &mut Rng, rules: &Rules) -> Zone {
    let centre = ORIGIN.travel(rng.random_range(60.0..120.0), rng.random_range(1_200.0..6_800.0));
    let (floor, ceiling) = match rng.random_range(0..4) {
        0 => (Height::GROUND, Height::AboveGround(rng.random_range(10.0..160.0))),
        1 => (Height::AboveGround(rng.random_range(20.0..140.0)), Height::Unlimited),
        2 => (Height::GROUND, Height::AboveSea(rng.random_range(750.0..1_000.0))),
        _ => (Height::AboveSea(rng.random_range(750.0..1_050.0)), Height::Unlimited),
    };
    let mut zone = disc(centre.into(), rng.random_range(50.0..900.0), floor, ceiling);
    if rng.random_bool(0.5) {
        let start =
            rules.depart.unwrap() + std::time::Duration::from_secs(rng.random_range(0..4_000));
        let [start, end] =
            [2_000, 1_100].map(|back| Some(start - std::time::Duration::from_secs(back)));
        zone.schedule.periods.push(Period { start, end, windows: Vec::new() });
    }
    zone
}

#[test]
fn dense_sampling_accepts_every_route_among_heights_and_schedules() {
    let (mut crossings, mut waypoints) = (0, 0);
    for seed in 0..40 {
        let mut rng = Rng::seed_from_u64(seed);
        let ridges = Arc::new(Ridges(rng.random_range(0.0..400.0)));
        let rules = Rules {
            ground: Some(Ground::Terrain(ridges.clone())),
            band_m: Some((30.0, 120.0)),
            depart: parse_time("2027-05-01T10:00Z").ok(),
            ..Rules::default()
        };
        let zones = (0..14).map(|_| random_zone(&mut rng, &rules)).collect();
        let airspace = Airspace::new(Space::Geographic, zones).unwrap();
        let stops = [ORIGIN.into(), ORIGIN.travel(90.0, 8_000.0).into()];
        let route = Planning::new(&airspace, &rules, Cruise::default())
            .plan(&stops, &Exact)
            .expect("a route");
        let route = route.checked.envelope().route_points();
        waypoints += route.len();
        for leg in route.windows(2) {
            let (rise_m, time_s) =
                (leg[1].height_m - leg[0].height_m, leg[1].time_s - leg[0].time_s);
            assert!((-1.5001..=2.5001).contains(&(rise_m / time_s)), "seed {seed}");
            let steps = (Space::Geographic.distance(leg[0].at, leg[1].at) / 8.0).ceil();
            for share in (0..=steps as u32).map(|step| f64::from(step) / steps) {
                let at = Space::Geographic.along(leg[0].at, leg[1].at, share).lat_lon();
                let (ground_m, amsl_m) = (ridges.at(at), leg[0].amsl_m.unwrap() + rise_m * share);
                assert!((30.0..=120.0).contains(&(amsl_m - ground_m)), "seed {seed}");
                let now = rules.depart.unwrap()
                    + std::time::Duration::from_secs_f64(leg[0].time_s + time_s * share);
                for zone in airspace.zones() {
                    let Outline::Circle { centre, radius_m } = zone.volumes[0].outline else {
                        continue;
                    };
                    let [floor_m, ceiling_m] = [zone.volumes[0].floor, zone.volumes[0].ceiling]
                        .map(|limit| match limit {
                            Height::AboveGround(metres) => ground_m + metres,
                            Height::AboveSea(metres) => metres,
                            _ => f64::MAX,
                        });
                    if at.distance(centre.lat_lon()) < radius_m + 29.999 {
                        let active = zone
                            .schedule
                            .periods
                            .iter()
                            .all(|p| (p.start..p.end).contains(&Some(now)));
                        assert!(
                            !active || amsl_m <= floor_m - 10.0 || amsl_m >= ceiling_m + 10.0,
                            "seed {seed}"
                        );
                        crossings += 1;
                    }
                }
            }
        }
    }
    assert!(crossings > 1_000 && waypoints < 40 * 70, "{crossings} {waypoints}");
}

fn winged(airframe: Airframe) -> Rules {
    let mut rules = Rules { ground: Some(Ground::Level(0.0)), ..Rules::default() };
    (rules.vehicle.airframe, rules.vehicle.speed_mps) = (Some(airframe), 18.0);
    rules
}

#[test]
fn a_wing_lands_into_the_wind_where_there_is_room_and_no_steeper_than_its_slope() {
    let landing = |rules: &Rules, zones| {
        let points = planar(zones, rules, &[(0.0, 0.0), (6e3, 0.0)]).unwrap().route_points();
        let [.., top, site] = points[..] else { panic!("no approach") };
        let run = site.at.point() - top.at.point();
        assert!(site.height_m == 0.0 && top.height_m <= run.length() * 5_f64.to_radians().tan());
        run.x.atan2(run.y).to_degrees().round()
    };
    let mut rules = winged(Airframe::Wing);
    assert_eq!(landing(&rules, vec![]), 90.0);
    rules.wind = Wind { from_deg: 0.0, speed_mps: 4.0 };
    assert_eq!(landing(&rules, vec![]), 0.0);
    let south = disc(Coord::new(6e3, -500.0), 100.0, Height::GROUND, Height::Unlimited);
    assert_eq!(landing(&rules, vec![south]), 30.0);
}

#[test]
fn a_wing_needs_room_all_round_unless_its_launch_heading_is_known() {
    let behind = |distance_m: f64| {
        vec![disc(Coord::new(-distance_m, 0.0), 10.0, Height::GROUND, Height::Unlimited)]
    };
    let mut rules = winged(Airframe::Wing);
    let top_m = |rules: &Rules, distance_m| {
        planar(behind(distance_m), rules, &[(0.0, 0.0), (6e3, 0.0)])
            .map(|it| it.route_points()[0].height_m)
    };
    assert_eq!((top_m(&rules, 800.0), top_m(&rules, 400.0)), (Ok(60.0), Ok(18.0)));
    assert!(matches!(top_m(&rules, 100.0), Err(NoRoute::NoClimbOut(_, Some(0.0)))));
    rules.launch_heading_deg = Some(20.0);
    assert_eq!(top_m(&rules, 100.0), Ok(60.0));
}

#[test]
fn long_legs_are_split_until_they_are_flown_straight() {
    let airspace = Airspace::new(Space::Geographic, Vec::new()).unwrap();
    for (lat, most_m) in [(0.0, 5_000.0), (85.0, 2_200.0), (89.99, 5_000.0)] {
        let start = LatLon::new(lat, 10.0);
        let planning = Planning::new(&airspace, &Rules::default(), Cruise::default());
        let flight = planning
            .plan(&[start.into(), start.travel(80.0, 50_000.0).into()], &Exact)
            .unwrap()
            .checked;
        assert!(flight.envelope().legs.iter().all(|leg| leg.length_m <= most_m));
        assert!(flight.envelope().sweeps.iter().all(|sweep| sweep.spread_m == 0.0));
        assert!((flight.envelope().length_m() - 50_000.0).abs() < 0.01);
    }
}
