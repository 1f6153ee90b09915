//! The cheapest route against closed forms and a dense graph.

use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::{Airspace, Caution, LatLon, Outline, Restriction, Rules, Zone};

use super::*;
use crate::exact::tests::{circle as disc, rectangle as block};

const SPACES: [Space; 2] = [Space::Planar, Space::Geographic];

/// Zones in a plane in metres, and a flight among them.
#[derive(Clone, Default)]
struct CautionScene {
    zones: Vec<Zone>,
    margin_m: f64,
    ring_m: f64,
    cost: f64,
    wind: Point,
    stops: [Point; 2],
}

fn quiet(outline: Outline) -> Zone {
    Zone::new("quiet", Restriction::Prohibited, outline)
}

fn closed(outline: Outline) -> Zone {
    Zone::new("closed", Restriction::Prohibited, outline)
}

impl CautionScene {
    fn new(zones: Vec<Zone>, cost: f64, from: (f64, f64), to: (f64, f64)) -> Self {
        Self { zones, cost, stops: [from, to].map(|(x, y)| Point::new(x, y)), ..Self::default() }
    }

    /// Runs `test` on the scene, laid out in `space`.
    fn with<T>(
        &self,
        space: Space,
        test: impl Fn(&WeightedRegionPlanner, &Obstacles, &Gnomonic) -> T,
    ) -> T {
        let projection = Gnomonic::new(space, LatLon::new(47.0, 180.0).into());
        let mut zones = self.zones.clone();
        for volume in zones.iter_mut().flat_map(|zone| &mut zone.volumes) {
            let lay = |at: &mut Coord| *at = projection.unproject(at.point());
            match &mut volume.outline {
                Outline::Circle { centre, .. } => lay(centre),
                Outline::Polygon { shell, holes } => {
                    shell.iter_mut().chain(holes.iter_mut().flatten()).for_each(lay);
                }
            }
        }
        let airspace = Airspace::new(space, zones).unwrap();
        let caution = Caution { zones: vec!["quiet".into()], ring_m: self.ring_m, cost: self.cost };
        let rules = Rules { margin_m: self.margin_m, caution, ..Rules::default() };
        let checker = Checker::new(&airspace, &rules);
        let mut obstacles = Obstacles::new(&airspace, self.margin_m, |part| checker.forbids(part));
        obstacles.wind = self.wind;
        test(&WeightedRegionPlanner::new(&checker).unwrap(), &obstacles, &projection)
    }

    fn plan(&self, space: Space) -> Result<Priced, Failure> {
        self.with(space, |planner, obstacles, projection| {
            let [from, to] = self.stops.map(|stop| projection.unproject(stop));
            let route = planner.route(obstacles, from, to)?;
            assert!(is_clear_route(obstacles, &route));
            assert_eq!([route[0], route[route.len() - 1]], [from, to]);
            Ok(planner.priced(obstacles, projection, route))
        })
    }

    #[track_caller]
    fn assert_costs(&self, least: f64, most_waypoints: usize) {
        for space in SPACES {
            let Priced { route, cost } = self.plan(space).unwrap();
            assert!((0.9999..1.002).contains(&(cost / least)), "{space:?}: {cost} for {least}");
            assert!(route.len() <= most_waypoints, "{space:?}: {} waypoints", route.len());
        }
    }
}

/// The least of `cost` between 0 and `end`.
fn least_of(end: f64, cost: impl Fn(f64) -> f64) -> f64 {
    (0..=100_000).map(|step| cost(f64::from(step) * 1e-5 * end)).fold(f64::MAX, f64::min)
}

#[test]
fn a_route_refracts_across_a_strip_by_snells_law() {
    for (cost, width_m, outside) in [(1.2, 400.0, 0.7), (3.0, 300.0, 0.9), (50.0, 3.0, 0.8_f64)] {
        let inside = (outside.sin() / cost).asin();
        let rise_m = 600.0 * outside.tan() + width_m * inside.tan();
        let least = 600.0 / outside.cos() + cost * width_m / inside.cos();
        let strip = quiet(block(0.0, -9e3, width_m, 9e3));
        CautionScene::new(vec![strip], cost, (-200.0, 0.0), (width_m + 400.0, rise_m))
            .assert_costs(least, 4);
    }
}

#[test]
fn a_disc_is_crossed_only_while_that_is_cheaper() {
    let round = 2.0 * (500.0 * 3.0_f64.sqrt() + 500.0 * PI / 6.0);
    for (cost, least, waypoints) in [(1.1, 2100.0, 2), (1.3, round, 9), (1000.0, round, 9)] {
        CautionScene::new(vec![quiet(disc(0.0, 0.0, 500.0))], cost, (-1e3, 0.0), (1e3, 0.0))
            .assert_costs(least, waypoints);
    }
}

#[test]
fn stops_inside_leave_at_the_critical_angle_and_follow_the_border() {
    for cost in [1.5, 3.0, 1000.0_f64] {
        let least = 2000.0 + (100.0 + 40.0) * (cost * cost - 1.0).sqrt();
        let town = quiet(block(-9e3, -9e3, 9e3, 0.0));
        CautionScene::new(vec![town], cost, (-1e3, -100.0), (1e3, -40.0)).assert_costs(least, 4);
    }
}

#[test]
fn a_ring_lies_outside_the_margin() {
    let scene =
        CautionScene::new(vec![closed(disc(0.0, 0.0, 300.0))], 3.0, (-1e3, 0.0), (1e3, 0.0));
    let least = 2.0 * (500.0 * 3.0_f64.sqrt() + 500.0 * PI / 6.0);
    CautionScene { margin_m: 30.0, ring_m: 170.0, ..scene }.assert_costs(least, 9);
}

#[test]
fn a_fence_has_its_ring_on_the_inside() {
    let fence = Zone::new("fence", Restriction::Inclusion, block(-2e3, 0.0, 2e3, 2e3));
    let scene = CautionScene::new(vec![fence], 2.0, (-1e3, 50.0), (1e3, 50.0));
    let least = 2000.0 + 2.0 * 80.0 * 3.0_f64.sqrt();
    CautionScene { margin_m: 30.0, ring_m: 100.0, ..scene }.assert_costs(least, 4);
}

#[test]
fn in_wind_the_cost_is_time() {
    let wind = Point::new(0.3, -0.6);
    // By the wind triangle.
    let time = |step: Point| {
        let (along, across) = (wind.dot(step.unit()), wind.cross(step.unit()));
        step.length() / (along + (1.0 - across * across).sqrt())
    };
    let least =
        least_of(1e3, |y| 3.0 * time(Point::new(300.0, y)) + time(Point::new(700.0, 1e3 - y)));
    let scene = CautionScene::new(
        vec![quiet(block(-9e3, -9e3, 0.0, 9e3))],
        3.0,
        (-300.0, 0.0),
        (700.0, 1e3),
    );
    CautionScene { wind, ..scene }.assert_costs(least, 3);
}

#[test]
fn overlaps_count_once_and_a_seam_is_no_way_through() {
    let zones = [(0.0, -9e3, 200.0, 0.0), (0.0, 0.0, 200.0, 9e3), (100.0, -50.0, 300.0, 50.0)];
    let zones = zones.map(|(left, bottom, right, top)| quiet(block(left, bottom, right, top)));
    let scene = CautionScene::new(zones.to_vec(), 3.0, (-500.0, 0.0), (700.0, 0.0));
    let costly_m = scene.with(Space::Planar, |planner, obstacles, _| {
        planner.costly_m(obstacles, &scene.stops.map(Coord::from))
    });
    assert!((costly_m - 300.0).abs() < 1e-3, "{costly_m}");
    CautionScene { zones: zones[..2].to_vec(), ..scene }.assert_costs(1600.0, 2);
}

#[test]
fn a_stop_that_is_shut_in_is_unreachable() {
    let shell = [(-90.0, -90.0), (90.0, -90.0), (0.0, 90.0)].map(|(x, y)| Coord::new(x, y));
    let hole = shell.map(|at| Coord::from(at.point() * 0.5)).to_vec();
    let wall = closed(Outline::Polygon { shell: shell.to_vec(), holes: vec![hole] });
    let scene =
        CautionScene::new(vec![wall, quiet(disc(200.0, 0.0, 50.0))], 3.0, (0.0, 0.0), (400.0, 0.0));
    for space in SPACES {
        assert!(matches!(scene.plan(space), Err(Failure::Unreachable(parts)) if parts.len() == 1));
    }
}

#[test]
fn there_is_no_planner_when_nothing_is_costly() {
    let airspace = Airspace::new(Space::Planar, vec![closed(disc(0.0, 0.0, 1.0))]).unwrap();
    assert!(WeightedRegionPlanner::new(&Checker::new(&airspace, &Rules::default())).is_none());
}

/// Stars, bars and discs that overlap, a third of them blocking.
fn random_scene(seed: u64) -> CautionScene {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let zone = |_| {
        let centre = Point::new(rng.random_range(-450.0..450.0), rng.random_range(-300.0..300.0));
        let (size_m, tilt) = (rng.random_range(40.0..260.0), rng.random_range(0.0..TAU));
        let width_m = rng.random_range(1.0..30.0);
        let corners = match rng.random_range(0..4) {
            0 => vec![],
            1 => [(-2.0, 0.0), (2.0, 0.0), (2.0, 1.0), (-2.0, 1.5)]
                .map(|(x, y)| Point::new(x * size_m, y * width_m))
                .to_vec(),
            _ => (0..7)
                .map(|corner| {
                    Point::from_angle(f64::from(corner) * TAU / 7.0)
                        * size_m
                        * rng.random_range(0.3..1.2)
                })
                .collect(),
        };
        let shell: Vec<Coord> =
            corners.iter().map(|at| (centre + at.rotated(tilt)).into()).collect();
        let outline = match shell[..] {
            [] => disc(centre.x, centre.y, size_m * 0.7),
            _ => Outline::Polygon { shell, holes: vec![] },
        };
        if rng.random_bool(1.0 / 3.0) { closed(outline) } else { quiet(outline) }
    };
    let mut zones: Vec<_> = (0..10).map(zone).collect();
    zones[0].id = "quiet".into();
    let mut pick = |values: &[f64]| values[rng.random_range(0..values.len())];
    let (margin_m, ring_m) = (pick(&[0.0, 5.0, 30.0]), pick(&[0.0, 0.0, 15.0, 80.0]));
    let cost = pick(&[1.2, 1.5, 2.0, 3.0, 3.0, 10.0, 100.0]);
    let wind = Point::from_angle(seed as f64) * pick(&[0.0, 0.0, 0.5]);
    let stops = [-1.0, 1.0].map(|side| {
        Point::new(side * rng.random_range(250.0..600.0), rng.random_range(-250.0..250.0))
    });
    CautionScene { zones, margin_m, ring_m, cost, wind, stops }
}

#[test]
fn no_route_of_the_exact_planner_is_cheaper() {
    for scene in (1000..1040).map(random_scene) {
        scene.with(Space::Geographic, |planner, obstacles, projection| {
            let [from, to] = scene.stops.map(|stop| projection.unproject(stop));
            let mut all = Obstacles::all(obstacles.airspace(), scene.margin_m + scene.ring_m);
            all.wind = scene.wind;
            for rival in [obstacles, &all] {
                if rival.is_clear(from, from)
                    && rival.is_clear(to, to)
                    && let Ok(route) = Exact.route(rival, from, to)
                {
                    let cost = |route| planner.priced(obstacles, projection, route).cost;
                    assert!(
                        cost(planner.route(obstacles, from, to).unwrap()) <= cost(route) + 1e-6
                    );
                }
            }
        });
    }
}

#[test]
fn the_shortest_flights_inside_go_straight() {
    for length_m in [0.0, 1e-5, 0.02, 1.0] {
        let zones = vec![quiet(disc(0.0, 0.0, 5e4)), quiet(block(-9e3, -9e3, 9e3, 9e3))];
        for space in SPACES {
            let scene = CautionScene::new(zones.clone(), 1000.0, (0.0, 0.0), (length_m, 0.0));
            assert_eq!(scene.plan(space).unwrap().route.len(), 2);
        }
    }
}

/// Points `apart_m` apart at `reach_m` from a planar outline, on both its sides.
fn steiner_points(outline: &Outline, reach_m: f64, apart_m: f64) -> Vec<Point> {
    let circle = |centre: Point, radius_m: f64| {
        let sides = (TAU * radius_m / apart_m).ceil().max(if radius_m < 1.0 { 8.0 } else { 24.0 });
        let spoke = move |side| Point::from_angle(f64::from(side) * TAU / sides) * radius_m;
        (0..sides as u32).map(move |side| centre + spoke(side) / (PI / sides).cos())
    };
    match outline {
        Outline::Circle { centre, radius_m } => {
            circle(centre.point(), radius_m + reach_m).collect()
        }
        Outline::Polygon { shell, .. } => {
            let mut points = Vec::new();
            for (a, b) in shell.iter().zip(shell.iter().cycle().skip(1)) {
                let (a, b) = (a.point(), b.point());
                let (aside, count) =
                    ((b - a).unit().left() * reach_m, (a.distance(b) / apart_m).ceil());
                let row = (0..=count as u32).map(|step| a.lerp(b, f64::from(step) / count));
                points
                    .extend(row.flat_map(|at| [at + aside, at - aside]).chain(circle(a, reach_m)));
            }
            points
        }
    }
}

/// The cost of the cheapest way in the complete graph of such points, by A*.
fn dense_graph_cost(scene: &CautionScene, apart_m: f64) -> f64 {
    scene.with(Space::Planar, |planner, obstacles, _| {
        let share = |a: Point, b: Point| planner.costly_share(obstacles, &[a.into(), b.into()]);
        let mut points = scene.stops.to_vec();
        for zone in &scene.zones {
            let about =
                |reach_m: f64| steiner_points(&zone.volumes[0].outline, reach_m + 1e-3, apart_m);
            let mut border_m = Some(0.0);
            if zone.id == "closed" {
                points.extend(about(scene.margin_m));
                border_m = planner.ring_reach.as_ref().map(Margins::widest_m);
            }
            let border = border_m.into_iter().flat_map(about);
            points.extend(border.filter(|&at| share(at, at) == 0.0));
        }
        points.retain(|&at| obstacles.is_clear(at.into(), at.into()));
        let mut open: Vec<_> = points.into_iter().map(|at| (at, f64::INFINITY)).collect();
        let ((mut at, mut cost), goal) = ((open.swap_remove(0).0, 0.0), scene.stops[1]);
        while at != goal {
            for (next, known) in &mut open {
                if cost + air_m(scene.wind, *next - at) < *known
                    && obstacles.is_clear(at.into(), (*next).into())
                {
                    *known =
                        known.min(cost + planner.price(scene.wind, *next - at, share(at, *next)));
                }
            }
            let whole = |&index: &usize| open[index].1 + air_m(scene.wind, goal - open[index].0);
            let best = (0..open.len()).min_by(|a, b| whole(a).total_cmp(&whole(b))).unwrap();
            (at, cost) = open.swap_remove(best);
        }
        cost
    })
}

/// `WIDEBERTH_SCENES` sets the number of scenes, for the figures in the manual.
#[test]
fn random_scenes_are_within_one_percent_of_a_dense_graph() {
    let count = std::env::var("WIDEBERTH_SCENES").map_or(10, |count| count.parse().unwrap());
    let is_open = |scene: &CautionScene| {
        scene.with(Space::Planar, |_, obstacles, _| {
            let [from, to] = scene.stops.map(Coord::from);
            obstacles.is_clear(from, from)
                && obstacles.is_clear(to, to)
                && Exact.route(obstacles, from, to).is_ok()
        })
    };
    let mut gaps = Vec::new();
    for (seed, scene) in
        (0..).map(random_scene).enumerate().filter(|(_, scene)| is_open(scene)).take(count)
    {
        let least = dense_graph_cost(&scene, 5.0);
        for space in SPACES {
            let Priced { route, cost } = scene.plan(space).unwrap();
            let gap = 100.0 * (cost / least - 1.0);
            assert!(route.len() <= 40, "seed {seed}: {} waypoints", route.len());
            gaps.push((gap, seed));
        }
    }
    let mean = gaps.iter().map(|gap| gap.0).sum::<f64>() / gaps.len() as f64;
    let (worst, seed) = gaps.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    println!("mean gap {mean:.3}%, worst {worst:.3}%");
    assert!(worst < 1.0, "seed {seed}: {worst}%");
}
