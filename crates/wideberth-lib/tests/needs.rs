//! The zones that a refusal says must be allowed, beside a search through every set of them.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use wideberth::{Airspace, Coord, Plain, Problem, Settings, Space, Zone};
use wideberth_core::{Outline, Point, Restriction};

#[test]
fn the_needs_are_the_cheapest_set_that_opens_a_way() {
    let (stops, mut several) = ([Coord::default(), Coord::new(3e3, 0.0)], 0);
    for seed in 0..25 {
        let mut rng = Rng::seed_from_u64(seed);
        // Two loose rings about the start.
        let zone = |place: u32| {
            let (ring, turn) =
                (f64::from(place / 5 + 1), f64::from(place) * 1.257 + rng.random_range(-0.1..0.1));
            let (centre, radius_m) = (
                (Point::from_angle(turn) * 600.0 * ring).into(),
                rng.random_range(380.0..560.0) * ring,
            );
            let restriction = [Restriction::Prohibited, Restriction::Conditional]
                [usize::from(rng.random_bool(0.6))];
            Zone::new(place.to_string(), restriction, Outline::Circle { centre, radius_m })
        };
        let airspace = Airspace::new(Space::Planar, (0..10).map(zone).collect()).unwrap();
        let plan = |allow: &[String]| {
            let settings = Settings { allow: allow.into(), ..Settings::default() };
            let planning = Problem::new(&airspace, &settings, None).unwrap();
            planning.batch(&[stops.into()]).unwrap()[0].length_m.is_ok()
        };
        let is_prohibited = |id: &&String| {
            airspace.zones()[id.parse::<usize>().unwrap()].restriction == Restriction::Prohibited
        };
        let cost = |ids: &[String]| (ids.iter().filter(is_prohibited).count(), ids.len());
        let Err(error) = Problem::new(&airspace, &Settings::default(), None).unwrap().plan(&stops)
        else {
            continue;
        };
        let needs = error.failure(&Plain).needs;
        assert!(plan(&needs), "seed {seed}");
        let sets = (0..1 << 10).map(|bits| {
            Vec::from_iter((0..10).filter(|bit| bits >> bit & 1 == 1).map(|bit| bit.to_string()))
        });
        assert_eq!(
            sets.filter(|set| cost(set) < cost(&needs)).find(|set| plan(set)),
            None,
            "seed {seed}"
        );
        several += u32::from(needs.len() > 1);
    }
    assert!(several > 10);
}

#[test]
fn a_town_that_shuts_the_start_in_gives_its_barrier_and_no_list_that_is_not_enough() {
    let house = |place: u32| {
        let [x, y] = [place % 80, place / 80].map(|it| 50.0 * f64::from(it) - 1_975.0);
        let outline = Outline::Circle { centre: Coord::new(x, y), radius_m: 5.0 };
        (x.hypot(y) > 100.0).then(|| Zone::new(place.to_string(), Restriction::Prohibited, outline))
    };
    let airspace = Airspace::new(Space::Planar, (0..80 * 80).filter_map(house).collect()).unwrap();
    let problem = Problem::new(&airspace, &Settings::default(), None).unwrap();
    let failure =
        problem.plan(&[Coord::default(), Coord::new(3e3, 0.0)]).unwrap_err().failure(&Plain);
    assert!(failure.zones.len() >= 12 && failure.needs.is_empty(), "{failure:?}");
}
