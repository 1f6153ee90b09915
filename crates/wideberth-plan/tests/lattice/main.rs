//! The planner beside a brute-force lattice, in seeded worlds with terrain, layers and schedules.
//! `FLIGHTS=N` runs more worlds, from `FIRST_SEED`, and `--nocapture` shows the figures.

mod oracle;
mod world;

use wideberth_core::{Action, CheckedPlan, Point};
use wideberth_plan::{Cruise, Exact, Planning};
use world::{LENGTH_M, World};

/// The seconds that `flight` takes with its holds, once samples of it are found to keep every rule.
fn verified_duration_s(world: &World, flight: &CheckedPlan) -> f64 {
    let hold_s = |step: usize| match flight.plan().steps[step - 1].action {
        Action::GoTo(waypoint) => waypoint.hold_s,
        _ => 0.0,
    };
    let points = flight.envelope().route_points();
    let take_off_s = points[0].height_m / world.rules.vehicle.climb_mps;
    let mut held_s = 0.0;
    for (index, [from, to]) in points.array_windows().enumerate() {
        let arrived_s = take_off_s + from.time_s + held_s;
        // The waypoint over home comes after the take-off and the speed.
        held_s += hold_s(if index == 0 { 3 } else { from.step });
        for share in (0..=200).map(|step| f64::from(step) / 200.0) {
            let at = world.point(from.at).lerp(world.point(to.at), share);
            let amsl_m = from.amsl_m.unwrap() + (to.height_m - from.height_m) * share;
            let ground_m = world.hills.at(at);
            assert!((29.9..=120.1).contains(&(amsl_m - ground_m)));
            let time_s = take_off_s + held_s + from.time_s + (to.time_s - from.time_s) * share;
            let (early_s, late_s) =
                world.rules.with_slack((if share > 0.0 { time_s } else { arrived_s }, time_s));
            for slab in
                world.slabs.iter().filter(|slab| slab.distance_m(at) < world.rules.margin_m - 0.01)
            {
                let is_active = slab
                    .active_s
                    .is_none_or(|[start_s, end_s]| early_s < end_s && late_s > start_s);
                assert!(!is_active || !world.is_within(slab, amsl_m, ground_m));
            }
        }
    }
    points[points.len() - 1].time_s + held_s
}

#[test]
fn flights_are_as_quick_as_those_of_a_dense_lattice() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (first, count): (u64, u64) = (setting("FIRST_SEED", 0), setting("FLIGHTS", 6));
    let (mut ratios, mut refused) = (Vec::new(), Vec::new());
    for seed in first..first + count {
        let world = World::random(seed);
        let ends = [Point::default(), Point::new(LENGTH_M, 0.0)];
        if world
            .slabs
            .iter()
            .any(|slab| ends.iter().any(|&end| slab.distance_m(end) <= world.rules.margin_m))
        {
            continue;
        }
        let Some(lattice_s) = oracle::least_duration_s(&world) else { continue };
        let (airspace, stops) = (world.airspace(), ends.map(|end| world.position(end)));
        match Planning::new(&airspace, &world.rules, Cruise::default()).plan(&stops, &Exact) {
            Ok(flight) => {
                ratios.push((verified_duration_s(&world, &flight.checked) / lattice_s, seed))
            }
            Err(refusal) => refused.push((seed, refusal)),
        }
    }
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (median, (worst, seed)) = (ratios[ratios.len() / 2].0, ratios[ratios.len() - 1]);
    let (worlds, refusals) = (ratios.len() + refused.len(), refused.len());
    let slow = ratios.iter().filter(|(ratio, _)| *ratio > 1.03).count();
    println!(
        "\n| Worlds with a route | Refused | Time over the lattice's: median | Worst | Over 1.03 |"
    );
    println!(
        "|---|---|---|---|---|\n| {worlds} | {refusals} | {median:.3} | {worst:.3} | {slow} |"
    );
    assert_eq!(refused, []);
    assert!(median <= 1.01 && slow <= worlds / 40, "the worst has the seed {seed}");
}
