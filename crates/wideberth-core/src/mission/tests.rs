use super::command::*;
use super::*;
use crate::{Outline, Restriction};

const HOME: Coord = Coord::new(8.0, 47.0);

fn east(steps: f64) -> Fix {
    Fix { at: Coord::new(8.0 + steps / 128.0, 47.0), altitude: Altitude::AboveHome(50.0) }
}

fn waypoint(steps: f64) -> Item {
    Item::fly(WAYPOINT, east(steps))
}

fn take_off_here() -> Item {
    Item::fly(TAKE_OFF, Fix { at: Coord::default(), ..east(0.0) })
}

fn rotor(items: Vec<Item>) -> Mission {
    let home = Some(Home { at: HOME, amsl_m: None });
    Mission { home, items, airframe: Some(Airframe::Rotor), ..Mission::default() }
}

fn labels(mission: &Mission) -> Vec<String> {
    let legs = mission.legs();
    assert_eq!(legs.unfollowed, []);
    legs.flown.iter().map(MissionLeg::label).collect()
}

fn flies(mission: &Mission, from: f64, to: f64) -> bool {
    let ends = (east(from).at, east(to).at);
    mission.legs().flown.iter().any(|flown| (flown.leg.from.at, flown.leg.to.at) == ends)
}

#[test]
fn take_off_and_return_imply_legs_and_a_region_of_interest_does_not() {
    let look = Item::at(195, east(99.0));
    let mission = rotor(vec![take_off_here(), waypoint(1.0), look, Item::order(RETURN, [0.0; 4])]);
    let expected =
        ["take-off, item 1", "item 1 to item 2", "return from item 2 to home", "landing, item 4"];
    assert_eq!(labels(&mission), expected);
    assert!(flies(&mission, 0.0, 1.0) && flies(&mission, 1.0, 0.0));
}

#[test]
fn only_px4_is_sure_to_visit_the_take_off_position() {
    let mut mission = rotor(vec![Item::fly(TAKE_OFF, east(1.0)), waypoint(2.0)]);
    assert!(flies(&mission, 0.0, 1.0) && flies(&mission, 1.0, 2.0) && flies(&mission, 0.0, 2.0));
    mission.for_px4 = true;
    assert!(flies(&mission, 0.0, 1.0) && flies(&mission, 1.0, 2.0) && !flies(&mission, 0.0, 2.0));
}

#[test]
fn a_jump_is_followed_both_ways() {
    for (target, jump) in
        [(Item::order(TAG, [7.0; 4]), JUMP_TO_TAG), (Item::order(93, [0.0; 4]), JUMP)]
    {
        let jump = Item::order(jump, [if jump == JUMP { 2.0 } else { 7.0 }, -1.0, 0.0, 0.0]);
        let mission =
            rotor(vec![take_off_here(), target, waypoint(1.0), waypoint(2.0), jump, waypoint(3.0)]);
        let expected = ["item 4 to item 3, by the jump at item 5", "item 4 to item 6"];
        assert_eq!(labels(&mission)[3..], expected);
    }
}

#[test]
fn a_return_may_go_to_the_nearest_rally_point_or_the_landing_sequence() {
    let mut mission = rotor(vec![
        waypoint(5.0),
        Item::order(RETURN, [0.0; 4]),
        Item::order(LAND_START, [0.0; 4]),
        waypoint(2.0),
        Item::fly(LAND, east(1.0)),
    ]);
    mission.rally = vec![east(9.0), east(6.0)];
    for (from, to) in [(5.0, 0.0), (5.0, 6.0), (5.0, 2.0), (2.0, 1.0), (1.0, 1.0)] {
        assert!(flies(&mission, from, to), "{from} to {to}");
    }
    assert!(!flies(&mission, 5.0, 9.0));
}

#[test]
fn a_loiter_spreads_its_circle_and_the_way_out() {
    let spreads = |radius_m: f64, airframe| {
        let mut loiter = Item::fly(LOITER_TIME, east(1.0));
        loiter.params[2] = radius_m;
        let items = vec![take_off_here(), loiter, waypoint(2.0), waypoint(3.0)];
        let legs = Mission { airframe, ..rotor(items) }.legs();
        legs.flown.iter().map(|flown| flown.leg.spread_m).collect::<Vec<_>>()
    };
    assert_eq!(spreads(-120.0, Some(Airframe::Rotor)), [0.0, 0.0, 120.0, 120.0, 0.0]);
    assert_eq!(spreads(0.0, None), [0.0, 0.0, 80.0, 80.0, 0.0]);
    assert_eq!(spreads(0.0, Some(Airframe::Rotor)), [0.0; 5]);
}

#[test]
fn a_wing_may_land_on_a_slope() {
    let items = vec![take_off_here(), waypoint(1.0), Item::fly(LAND, east(2.0))];
    let legs = Mission { airframe: None, ..rotor(items) }.legs();
    let ground = Fix { altitude: Altitude::AboveGround(0.0), ..east(2.0) };
    let starts = legs.flown.iter().filter(|flown| flown.leg.to == ground);
    assert_eq!(starts.map(|flown| flown.leg.from).collect::<Vec<_>>(), [east(1.0), east(2.0)]);
}

#[test]
fn what_cannot_be_followed_is_reported() {
    let mut half_set = waypoint(1.0);
    half_set.params[4] = f64::NAN;
    for (item, reason) in [
        (Item::fly(SPLINE_WAYPOINT, east(1.0)), "spline"),
        (Item { frame: 1, ..waypoint(1.0) }, "frame 1"),
        (Item::order(31_000, [0.0; 4]), "command 31000"),
        (Item::order(400, [1.0; 4]), "command 400"),
        (Item::order(JUMP, [9.0; 4]), "target"),
        (Item::order(JUMP, [1.5; 4]), "target"),
        (Item { pattern: Some("StructureScan".into()), ..waypoint(1.0) }, "StructureScan"),
        (half_set, "not a latitude"),
    ] {
        let unfollowed = rotor(vec![take_off_here(), item]).legs().unfollowed;
        assert_eq!(unfollowed.len(), 1);
        assert!(unfollowed[0].item == 2 && unfollowed[0].reason.contains(reason), "{unfollowed:?}");
    }
    let homeless =
        Mission { home: None, ..rotor(vec![waypoint(1.0), Item::order(RETURN, [0.0; 4])]) };
    assert_eq!(homeless.legs().unfollowed[0].item, 2);
    assert_eq!(rotor(Vec::new()).legs().unfollowed[0].item, 0);
}

#[test]
fn a_tangle_of_jumps_ends_in_a_report() {
    let mut items = Vec::new();
    for step in 0..2000 {
        items.extend([waypoint(f64::from(step) / 100.0), Item::order(JUMP, [4001.0; 4])]);
    }
    items.extend((0..2000).map(|step| Item::order(JUMP, [f64::from(2 * step + 1); 4])));
    assert!(rotor(items).legs().unfollowed[0].reason.contains("too many jumps"));
}

#[test]
fn fences_survive_the_way_through_items() {
    let shell = vec![HOME, east(1.0).at, Coord::new(8.0, 47.1)];
    let fences = vec![
        fence_zone(1, true, Outline::Polygon { shell, holes: Vec::new() }).unwrap(),
        fence_zone(2, false, Outline::Circle { centre: HOME, radius_m: 20.0 }).unwrap(),
    ];
    let items = Mission { fences: fences.clone(), ..Mission::default() }.fence_items();
    let mut back = Mission::default();
    back.add_markers(&items).unwrap();
    assert_eq!(back.fences, fences);
    assert_eq!(back.fences[0].restriction, Restriction::Inclusion);
    assert!(Mission::default().add_markers(&items[1..]).is_err());
}
