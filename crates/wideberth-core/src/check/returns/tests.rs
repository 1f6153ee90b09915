//! The closed forms beside returns that are sampled densely, one by one.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::terrain::{HeightRange, Piece, Terrain, TerrainError, profile_from};
use crate::*;

const HOME: LatLon = LatLon::new(47.0, 15.0);

fn at(point: Point) -> Coord {
    Gnomonic::tangent_at(HOME).unproject(point)
}

fn anywhere(random: &mut Xoshiro256PlusPlus) -> Point {
    Point::new(random.random_range(-2_000.0..2_000.0), random.random_range(-2_000.0..2_000.0))
}

fn flight(random: &mut Xoshiro256PlusPlus, rally: usize) -> FlightPlan {
    let mut fix =
        |least_m: f64| Fix::above_home(at(anywhere(random)), random.random_range(least_m..120.0));
    FlightPlan {
        home: Some(Home { at: HOME.into(), amsl_m: None }),
        airframe: Some(Airframe::Rotor),
        autopilot: Some(Autopilot::Px4),
        steps: (0..4)
            .map(|_| Action::go_to(fix(30.0)).into())
            .chain([Action::Land(Target::default()).into()])
            .collect(),
        rally: (0..rally).map(|_| fix(40.0)).collect(),
        ..FlightPlan::default()
    }
}

/// Every 10 m: the metres flown, the place and its altitude, and the return's target and altitude.
fn sampled(plan: &FlightPlan, envelope: &Envelope) -> Vec<(f64, Coord, f64, Fix, f64)> {
    let (mut start_m, mut samples) = (0.0, Vec::new());
    let space = Space::Geographic;
    for leg in envelope.route() {
        for step in 0..(leg.length_m / 10.0) as u32 {
            let share = f64::from(step) * 10.0 / leg.length_m;
            let here = space.along(leg.from.at, leg.to.at, share);
            let own_m = envelope.amsl_m(leg.from) * (1.0 - share) + envelope.amsl_m(leg.to) * share;
            let targets =
                [Fix::above_home(HOME.into(), 0.0)].into_iter().chain(plan.rally.iter().copied());
            let target = targets
                .min_by(|a, b| space.distance(a.at, here).total_cmp(&space.distance(b.at, here)))
                .unwrap();
            let amsl_m = own_m.max(envelope.datum_m + 60.0).max(envelope.amsl_m(target));
            samples.push((start_m + leg.length_m * share, here, own_m, target, amsl_m));
        }
        start_m += leg.length_m;
    }
    samples
}

#[test]
fn the_stretches_that_meet_zones_are_those_that_sampling_finds() {
    let mut counts = [0, 0];
    for seed in 0..48 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let zone = |index: usize| {
            let centre = anywhere(random);
            let shell = (0..5).map(|corner| {
                at(centre
                    + Point::from_angle(1.25 * f64::from(corner))
                        * random.random_range(30.0..400.0))
            });
            let outline = match index % 2 {
                0 => Outline::Polygon { shell: shell.collect(), holes: Vec::new() },
                _ => Outline::Circle {
                    centre: at(centre),
                    radius_m: random.random_range(1.0..300.0),
                },
            };
            let floor_m = [0.0, 0.0, 50.0, 95.0][random.random_range(0..4)];
            let [floor, ceiling] =
                [floor_m, floor_m + random.random_range(5.0..100.0)].map(Height::AboveGround);
            Zone {
                volumes: vec![Volume { outline: outline.clone(), floor, ceiling }],
                ..Zone::new(index.to_string(), Restriction::Prohibited, outline)
            }
        };
        let airspace = Airspace::new(Space::Geographic, (0..8).map(zone).collect()).unwrap();
        let rules =
            Rules { ground: Some(Ground::Level(0.0)), vertical_margin_m: 0.0, ..Rules::default() };
        let (plan, checker) = (flight(random, seed as usize % 3), Checker::new(&airspace, &rules));
        let envelope = Envelope::of(&plan, &rules).unwrap();
        let returns = checker.returns(&plan, &envelope);
        for (along_m, here, own_m, target, amsl_m) in sampled(&plan, &envelope) {
            for part in airspace.parts() {
                let (Height::AboveGround(floor_m), Height::AboveGround(ceiling_m)) =
                    (airspace.volume(part).floor, airspace.volume(part).ceiling)
                else {
                    unreachable!()
                };
                let meets = |from, to, low_m: f64| {
                    low_m < ceiling_m
                        && amsl_m > floor_m
                        && !airspace.spans(from, to, 30.0, |it| it == part).is_empty()
                };
                let expected = meets(here, target.at, amsl_m)
                    || meets(here, here, own_m)
                    || meets(target.at, target.at, 0.0);
                let is_found = |slack_m: f64| {
                    let mut own = returns.hazards.iter().filter(|it| it.part == Some(part));
                    own.any(|it| (it.from_m - slack_m..=it.to_m + slack_m).contains(&along_m))
                };
                assert!(
                    if expected { is_found(0.5) } else { !is_found(-0.5) },
                    "seed {seed}: {part:?} at {along_m} m, {expected}"
                );
                counts[usize::from(expected)] += 1;
            }
        }
    }
    assert!(counts[1] > 2_000 && counts[0] > counts[1], "{counts:?}");
}

/// Cones on a plain, which slope by a fifth.
#[derive(Debug)]
struct Hills(Vec<(Point, f64)>);

impl Hills {
    fn near(&self, at: LatLon, reach_m: f64) -> f64 {
        let point = Gnomonic::tangent_at(HOME).project(at.into());
        self.0
            .iter()
            .map(|(top, height_m)| height_m - (top.distance(point) - reach_m).max(0.0) / 5.0)
            .fold(0.0, f64::max)
    }
}

impl Terrain for Hills {
    fn height(&self, at: LatLon) -> Result<f64, TerrainError> {
        Ok(self.near(at, 0.0))
    }

    fn spacing_m(&self) -> f64 {
        1.0
    }

    fn profile(&self, from: LatLon, to: LatLon, aside_m: f64) -> Result<Vec<Piece>, TerrainError> {
        profile_from(from, to, aside_m, |start, end| {
            let reach_m = aside_m + start.distance(end);
            Ok(HeightRange {
                lowest_m: self.near(start, -reach_m),
                highest_m: self.near(start, reach_m),
            })
        })
    }
}

#[test]
fn the_stretches_that_meet_the_ground_and_its_peak_are_those_that_sampling_finds() {
    let (airspace, mut counts) = (Airspace::new(Space::Geographic, Vec::new()).unwrap(), [0, 0]);
    for seed in 0..12 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let hills = Arc::new(Hills(
            (0..8).map(|_| (anywhere(random), random.random_range(50.0..150.0))).collect(),
        ));
        let rules = Rules {
            ground: Some(Ground::Terrain(hills.clone())),
            band_m: Some((30.0, 120.0)),
            ..Rules::default()
        };
        let plan = flight(random, seed as usize % 2);
        let envelope = Envelope::of(&plan, &rules).unwrap();
        let (returns, mut peak_m) =
            (Checker::new(&airspace, &rules).returns(&plan, &envelope), envelope.datum_m);
        for (along_m, here, _, target, amsl_m) in sampled(&plan, &envelope) {
            let [from, to] = [here, target.at].map(|at| Gnomonic::tangent_at(HOME).project(at));
            let under = hills
                .0
                .iter()
                .map(|(top, height_m)| height_m - top.distance(top.nearest_on(from, to)) / 5.0);
            let highest_m = under.fold(0.0, f64::max);
            peak_m = peak_m.max(highest_m);
            let is_found = |slack_m: f64| {
                returns
                    .hazards
                    .iter()
                    .any(|it| (it.from_m - slack_m..=it.to_m + slack_m).contains(&along_m))
            };
            let lack_m = highest_m + 10.0 - amsl_m;
            assert!(
                lack_m <= 0.0 || is_found(2.5),
                "seed {seed}: {lack_m} m too low at {along_m} m"
            );
            assert!(
                lack_m > -1.5 || !is_found(-0.5),
                "seed {seed}: {lack_m} m too low at {along_m} m"
            );
            counts[usize::from(lack_m > 0.0)] += 1;
        }
        let excess_m = returns.peak_m.unwrap() + envelope.datum_m - peak_m;
        assert!((-0.11..2.5).contains(&excess_m), "seed {seed}: {excess_m}");
    }
    assert!(counts[0] > 200 && counts[1] > 200, "{counts:?}");
}
