use super::*;
use crate::{Action, Autopilot, Home, SpeedKind, Step, Target, Until, Vehicle, Waypoint, Wind};

const HOME: Coord = Coord::new(0.0, 0.0);

fn east(metres: f64) -> Fix {
    Fix::above_home(Coord::new(metres, 0.0), 50.0)
}

fn go(metres: f64) -> Action {
    Action::go_to(east(metres))
}

fn take_off() -> Action {
    Action::TakeOff { to: Target { at: None, ..east(0.0).into() }, transitions: false }
}

fn speed(kind: SpeedKind, mps: f64) -> Action {
    Action::SetSpeed { kind, mps: Some(mps) }
}

fn plan(airframe: Airframe, actions: impl IntoIterator<Item = Action>) -> FlightPlan {
    FlightPlan {
        space: Space::Planar,
        home: Some(Home { at: HOME, amsl_m: None }),
        airframe: Some(airframe),
        steps: actions.into_iter().map(Step::from).collect(),
        ..FlightPlan::default()
    }
}

fn rotor(actions: impl IntoIterator<Item = Action>) -> FlightPlan {
    plan(Airframe::Rotor, actions)
}

fn envelope(plan: &FlightPlan) -> Envelope {
    Envelope::of(plan, &Rules::default()).unwrap()
}

fn labels(plan: &FlightPlan) -> Vec<String> {
    let envelope = envelope(plan);
    assert_eq!(envelope.unfollowed, []);
    envelope.legs.iter().map(Leg::label).collect()
}

fn leg(envelope: &Envelope, from: f64, to: f64) -> Option<Leg> {
    envelope
        .legs
        .iter()
        .copied()
        .find(|leg| (leg.from.at, leg.to.at) == (east(from).at, east(to).at))
}

/// Whether the aircraft can be at `x`, `y` and this height.
fn holds(envelope: &Envelope, x: f64, y: f64, height_m: f64) -> bool {
    let point = crate::Point::new(x, y);
    envelope.sweeps.iter().any(|sweep| {
        (0..=200).map(|step| f64::from(step) / 200.0).any(|share| {
            let axis = sweep.from.point().lerp(sweep.to.point(), share);
            let step_m = sweep.from.point().distance(sweep.to.point()) / 400.0;
            axis.distance(point) <= sweep.spread_m + step_m + 0.01
                && (lerp(sweep.lows_m, share) - 0.5..=lerp(sweep.highs_m, share) + 0.5)
                    .contains(&height_m)
        })
    })
}

#[test]
fn take_off_and_return_imply_legs_and_a_passive_step_does_not() {
    let plan = rotor([take_off(), go(1e3), Action::Passive, Action::Return]);
    let expected =
        ["take-off, item 1", "item 1 to item 2", "return from item 2 to home", "landing, item 4"];
    assert_eq!(labels(&plan), expected);
}

#[test]
fn only_px4_is_sure_to_visit_the_take_off_position() {
    let mut plan = rotor([Action::TakeOff { to: east(1e3).into(), transitions: false }, go(2e3)]);
    let flies = |plan: &FlightPlan| {
        [(0.0, 1e3), (1e3, 2e3), (0.0, 2e3)].map(|(a, b)| leg(&envelope(plan), a, b).is_some())
    };
    assert_eq!(flies(&plan), [true, true, true]);
    plan.autopilot = Some(Autopilot::Px4);
    assert_eq!(flies(&plan), [true, true, false]);
}

#[test]
fn a_loop_is_counted_and_widens_the_times_of_its_legs() {
    let looping = |repeats| {
        let jump = Action::Jump { to: 1, repeats };
        envelope(&rotor([
            take_off(),
            go(1e3),
            go(2e3),
            jump,
            go(3e3),
            Action::Land(Target::default()),
        ]))
    };
    let (once, often) = (looping(Some(1)), looping(Some(11)));
    // Each round is 2 km, with two reversals that are nearly stops.
    let round_s = (often.duration_s.unwrap() - once.duration_s.unwrap()) / 10.0;
    assert!((210.0..216.0).contains(&round_s), "{round_s}");
    let (inside, after) = (leg(&often, 1e3, 2e3).unwrap(), leg(&often, 2e3, 3e3).unwrap());
    assert!(inside.start.earliest_s == 120.0 && inside.end.latest_s > 2_420.0);
    assert_eq!(after.start.earliest_s, 2_420.0);

    for endless in [looping(None), looping(Some(u32::MAX))] {
        assert_eq!((endless.duration_s, endless.longest_s), (None, f64::INFINITY));
        assert!(
            [(1e3, 2e3), (2e3, 1e3), (2e3, 3e3)]
                .iter()
                .all(|&(a, b)| leg(&endless, a, b).unwrap().end.is_open)
        );
        assert!(!leg(&endless, 0.0, 1e3).unwrap().end.is_open);
    }
    assert!(leg(&looping(Some(0)), 2e3, 1e3).is_some_and(|it| !it.is_expected));
}

#[test]
fn a_jump_that_only_skips_ahead_is_no_endless_loop() {
    let skip = Action::Jump { to: 3, repeats: None };
    let envelope = envelope(&rotor([take_off(), skip, go(5e3), go(1e3), Action::Return]));
    assert!(envelope.duration_s.is_some_and(|seconds| seconds < 320.0));
    assert!(leg(&envelope, 0.0, 5e3).is_some());
}

#[test]
fn a_rotor_holds_its_speed_over_the_ground_as_far_as_it_can() {
    let rules = Rules { wind: Wind { from_deg: 270.0, speed_mps: 6.0 }, ..Rules::default() };
    let plan = rotor([take_off(), speed(SpeedKind::Air, 8.0), go(1600.0), go(0.0)]);
    let envelope = Envelope::of(&plan, &rules).unwrap();
    let steady_s =
        |from, to| leg(&envelope, from, to).map(|it| it.end.steady_s - it.start.steady_s);
    assert_eq!((steady_s(0.0, 1600.0), steady_s(1600.0, 0.0)), (Some(200.0), Some(400.0)));
    assert_eq!(leg(&envelope, 1600.0, 0.0).unwrap().end.earliest_s, 420.0);
}

#[test]
fn a_wing_takes_a_ground_speed_as_its_least() {
    let rules = Rules { wind: Wind { from_deg: 90.0, speed_mps: 6.0 }, ..Rules::default() };
    let steady_s = |mps| {
        let plan = plan(Airframe::Wing, [take_off(), speed(SpeedKind::Ground, mps), go(4e3)]);
        leg(&Envelope::of(&plan, &rules).unwrap(), 0.0, 4e3).unwrap().end.steady_s.round()
    };
    assert_eq!((steady_s(2.0), steady_s(8.0)), (1000.0, 500.0));
}

#[test]
fn a_height_of_0_is_kept_by_ardupilot_and_flown_by_px4() {
    let mut plan = rotor([take_off(), Action::go_to(Fix::above_home(east(1e3).at, 0.0))]);
    for (autopilot, expected) in [
        (None, [true; 2]),
        (Some(Autopilot::ArduPilot), [true, false]),
        (Some(Autopilot::Px4), [false, true]),
    ] {
        plan.autopilot = autopilot;
        assert_eq!(
            [50.0, 25.0].map(|height_m| holds(&envelope(&plan), 500.0, 0.0, height_m)),
            expected
        );
    }
}

#[test]
fn a_return_climbs_first_and_a_wing_circles_at_100_m() {
    let low = Action::go_to(Fix::above_home(east(1e3).at, 8.0));
    let mut plan = rotor([low, Action::Return]);
    let heights = |plan: &FlightPlan| {
        [15.0, 60.0, 100.0].map(|height_m| holds(&envelope(plan), 500.0, 0.0, height_m))
    };
    assert_eq!(heights(&plan), [true, true, false]);
    plan.autopilot = Some(Autopilot::ArduPilot);
    assert_eq!(heights(&plan), [true, false, false]);
    plan.airframe = Some(Airframe::Wing);
    plan.steps.pop();
    assert!(holds(&envelope(&plan), 0.0, -90.0, 100.0) && envelope(&plan).duration_s.is_none());
    // An aircraft of unknown kind may do either when its steps run out.
    plan.airframe = None;
    assert!(holds(&envelope(&plan), 500.0, 0.0, 100.0));
    assert!(leg(&envelope(&plan), 1e3, 1e3).unwrap().end.is_open);
}

#[test]
fn a_return_may_go_to_a_rally_point_or_the_landing_sequence() {
    let land = Action::Land(east(1e3).into());
    let mut plan = rotor([go(5e3), Action::Return, Action::ReturnEntry, go(2e3), land]);
    plan.rally = vec![east(9e3), east(6e3)];
    for (from, to) in [(5e3, 0.0), (5e3, 6e3), (5e3, 2e3), (2e3, 1e3), (1e3, 1e3)] {
        assert!(leg(&envelope(&plan), from, to).is_some(), "{from} to {to}");
    }
    assert!(leg(&envelope(&plan), 5e3, 9e3).is_none() && leg(&envelope(&plan), 0.0, 2e3).is_none());
    // Only a wing goes to a rally point that is further than home.
    (plan.steps[0], plan.rally) = (go(1e3).into(), vec![east(4e3)]);
    assert!(leg(&envelope(&plan), 1e3, 4e3).is_none());
    plan.airframe = Some(Airframe::Wing);
    assert!(leg(&envelope(&plan), 1e3, 4e3).is_some());
}

#[test]
fn a_loiter_fills_its_circle_and_narrows_along_the_way_out() {
    let circling = |airframe, radius_m| {
        let loiter = Action::Loiter { at: east(1e3).into(), radius_m, until: Until::Seconds(60.0) };
        envelope(&plan(airframe, [take_off(), loiter, go(2e3), Action::Land(east(3e3).into())]))
    };
    let wide = circling(Airframe::Rotor, Some(120.0));
    assert!(holds(&wide, 1e3, 120.0, 50.0) && holds(&wide, 1500.0, 60.0, 50.0));
    assert!(!holds(&wide, 1e3, 125.0, 50.0) && !holds(&wide, 1500.0, 75.0, 50.0));
    assert!(!holds(&circling(Airframe::Rotor, None), 1e3, 5.0, 50.0));
    // ArduPlane ignores the radius of a timed loiter.
    assert!(holds(&circling(Airframe::Vtol, Some(20.0)), 1e3, 90.0, 50.0));
}

#[test]
fn a_wing_climbs_out_on_any_heading_unless_it_is_told() {
    let plan = plan(
        Airframe::Wing,
        [take_off(), go(3e3), Action::Land(Fix::above_home(east(4e3).at, 0.0).into())],
    );
    let on = |launch_heading_deg| {
        let envelope =
            Envelope::of(&plan, &Rules { launch_heading_deg, ..Rules::default() }).unwrap();
        [200.0, -200.0].map(|north_m| holds(&envelope, 0.0, north_m, 45.0))
    };
    assert_eq!(
        [on(None), on(Some(0.0)), on(Some(90.0))],
        [[true, true], [true, false], [false, false]]
    );
    assert!(
        holds(&envelope(&plan), 3500.0, 0.0, 25.0) && !holds(&envelope(&plan), 3500.0, 0.0, 45.0)
    );
}

#[test]
fn a_wing_cuts_a_corner_or_swings_wide_of_it() {
    let vehicle = Vehicle { speed_mps: 20.0, turn_radius_m: Some(50.0), ..Vehicle::default() };
    let around = |acceptance_m, pass_by_m| {
        let corner =
            Waypoint { to: east(3e3).into(), acceptance_m, pass_by_m, ..Waypoint::default() };
        let north = Action::go_to(Fix::above_home(Coord::new(3e3, 3e3), 50.0));
        let plan = plan(
            Airframe::Wing,
            [take_off(), go(2e3), Action::GoTo(corner), north, Action::Land(Target::default())],
        );
        let envelope = Envelope::of(&plan, &Rules { vehicle, ..Rules::default() }).unwrap();
        [(2985.0, 15.0), (3070.0, 50.0), (2880.0, 120.0), (3250.0, 50.0), (3020.0, 900.0)]
            .map(|(x, y)| holds(&envelope, x, y, 50.0))
    };
    assert_eq!(around(0.0, 0.0), [true, true, false, false, false]);
    assert_eq!(around(250.0, 0.0), [true, true, true, false, false]);
    assert_eq!(around(0.0, 200.0), [true, true, false, true, false]);
}

#[test]
fn a_long_leg_covers_its_rhumb_line() {
    // Along the 60th parallel, 30 km of geodesic bow 30.5 m to the north.
    let (from, to) = (Coord::new(15.0, 60.0), Coord::new(15.5376, 60.0));
    let plan = FlightPlan {
        space: Space::Geographic,
        home: Some(Home { at: from, amsl_m: None }),
        ..rotor([Action::go_to(Fix::above_home(to, 50.0))])
    };
    let gap_m = |lat: f64| {
        let mast = crate::Outline::Circle { centre: Coord::new(15.2688, lat), radius_m: 0.0 };
        let airspace =
            crate::Airspace::new(plan.space, vec![crate::Zone::new("", Default::default(), mast)])
                .unwrap();
        crate::Checker::new(&airspace, &Rules::default()).approaches(&envelope(&plan), 1e3).unwrap()
            [0]
        .distance_m
    };
    assert_eq!([gap_m(60.0), gap_m(60.00027)], [0.0; 2]);
    assert!((8.0..11.2).contains(&gap_m(59.9999)), "{}", gap_m(59.9999));
}

#[test]
fn a_home_that_contradicts_the_ground_is_flown_at_both_altitudes() {
    let mut plan = rotor([take_off(), go(1e3)]);
    let rules = Rules { ground: Some(Ground::Level(100.0)), ..Rules::default() };
    for (home_m, expected) in [(125.0, [true, false]), (135.0, [true, true])] {
        plan.home = Some(Home { at: HOME, amsl_m: Some(home_m) });
        let envelope = Envelope::of(&plan, &rules).unwrap();
        assert_eq!(
            [150.0, home_m + 50.0].map(|amsl_m| holds(&envelope, 500.0, 0.0, amsl_m)),
            expected
        );
        assert_eq!(envelope.legs.len(), 3);
    }
}

#[test]
fn what_cannot_be_followed_is_reported() {
    let unknown = rotor([take_off(), Action::Unknown("why".into())]);
    assert_eq!(envelope(&unknown).unfollowed, [Unfollowed { item: 2, reason: "why".into() }]);
    let homeless = FlightPlan { home: None, ..rotor([go(1e3), Action::Return]) };
    assert_eq!(envelope(&homeless).unfollowed[0].item, 2);
    assert_eq!(envelope(&rotor([])).unfollowed[0].item, 0);
}

#[test]
fn a_tangle_of_jumps_ends_in_a_report() {
    let there = (0..2000)
        .flat_map(|step| [go(f64::from(step)), Action::Jump { to: 4000, repeats: Some(9) }]);
    let back = (0..2000).map(|step| Action::Jump { to: 2 * step, repeats: Some(9) });
    assert!(envelope(&rotor(there.chain(back))).unfollowed[0].reason.contains("too many jumps"));
}
