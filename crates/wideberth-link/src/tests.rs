//! Uploads to a made-up vehicle on loopback.

mod vehicle;

use std::collections::BTreeSet;

use wideberth_core::{Airframe, Coord, Fix, Home, LatLon, Outline, Vertical};
use wideberth_formats::mavlink::{Item, Mission, command, fence_zone};

use crate::ListState::{Partial, Replaced, Untouched};
use crate::message::{Body, Message, WireItem};
use crate::session::frame;
use crate::{Autopilot, LinkError, List, ListStates, items};
use vehicle::{ARDUPILOT, Mock, PX4, QUADROTOR, WING};

const HOME: [i32; 2] = [-471_234_568, 80_000_000];

fn fix(step: u8) -> Fix {
    let at = Coord::new(8.0 + f64::from(step) / 1000.0, -47.123_456_78);
    Fix { at, vertical: Vertical::AboveHome(50.0) }
}

/// An item as Mission Planner writes it: in frame 3, whatever its command.
fn row(command: u16, params: [f64; 7]) -> Item {
    Item { frame: 3, params, ..Item::order(command, [0.0; 4]) }
}

/// An item at `fix(step)`.
fn at(step: u8, command: u16, [a, b, c, d]: [f64; 4]) -> Item {
    row(command, [a, b, c, d, fix(step).at.y, fix(step).at.x, 50.0])
}

fn flight(items: impl IntoIterator<Item = Item>) -> Mission {
    let home = Some(Home { at: fix(0).at, amsl_m: Some(400.0) });
    Mission { home, items: items.into_iter().collect(), ..Mission::default() }
}

/// Ten waypoints, a jump to the second, a fence circle and a rally point.
fn mission() -> Mission {
    let waypoints = (0..10).map(|step| Item::fly(command::WAYPOINT, fix(step)));
    let circle = Outline::Circle { centre: fix(0).at, radius_m: 5000.0 };
    Mission {
        fences: vec![fence_zone(1, true, circle).unwrap()],
        rally: vec![fix(3)],
        ..flight(waypoints.chain([Item::order(command::JUMP, [2.0, 3.0, 0.0, 0.0])]))
    }
}

#[test]
fn only_ardupilot_gets_home_and_jumps_count_accordingly() {
    for (autopilot, count, target) in [(ARDUPILOT, 12, 2.0), (PX4, 11, 1.0)] {
        let mut vehicle = Mock::new(autopilot, QUADROTOR);
        assert_eq!(vehicle.take(&mission()).unwrap().lists.len(), 3);
        let [flight, fence, rally] = &vehicle.stored;
        assert_eq!((flight.len(), fence[0].params[0], rally[0].command), (count, 5000.0, 5100));
        assert_eq!(flight[count - 1].params[0], target);
        assert_eq!(flight[target as usize].position, [-471_234_568, 80_010_000]);
        assert_eq!(flight[1].params[3].is_nan(), autopilot == PX4);
    }
}

#[test]
fn a_fifth_of_the_packets_may_be_lost() {
    std::thread::scope(|scope| {
        for seed in 0..12 {
            scope.spawn(move || {
                let mut vehicle = Mock { loss: 0.2, seed, ..Mock::default() };
                assert!(vehicle.take(&mission()).unwrap().retries > 0);
                assert_eq!(vehicle.stored.map(|list| list.len()), [11, 1, 1]);
            });
        }
    });
}

#[test]
fn each_failure_is_named_and_tells_what_became_of_each_list() {
    let (untouched, mid_mission) = ([Untouched; 3], [Replaced, Replaced, Partial]);
    for (mut vehicle, cause, [fence, rally, flight]) in [
        (Mock { arms_after: Some(0), ..Mock::default() }, "is armed", untouched),
        (Mock { has_twin: true, ..Mock::default() }, "vehicles 1 and 2", untouched),
        (Mock { cancels_after: Some(0), ..Mock::default() }, "cancelled", untouched),
        (Mock { room: Some(0), ..Mock::default() }, "refused the fence: it has no room", untouched),
        (Mock { room: Some(5), ..Mock::default() }, "no room", [Replaced, Replaced, Untouched]),
        (Mock { dies_after: Some(2), ..Mock::default() }, "silent", [Replaced, Partial, Untouched]),
        (Mock { arms_after: Some(5), ..Mock::default() }, "is armed", mid_mission),
        (Mock { dies_after: Some(5), ..Mock::default() }, "went silent", mid_mission),
        (Mock { cancels_after: Some(5), ..Mock::default() }, "cancelled", mid_mission),
    ] {
        let error = vehicle.take(&mission()).unwrap_err();
        assert!(error.to_string().contains(cause) && vehicle.stored[0].is_empty(), "{error}");
        assert_eq!(error.lists, ListStates { fence, rally, mission: flight }, "{error}");
        assert_eq!(error.lists.is_untouched(), vehicle.received.is_empty(), "{error}");
    }
}

#[test]
fn a_vehicle_takes_only_missions_for_its_kind() {
    use Airframe::{Rotor, Vtol, Wing};
    let (tiltrotor, helicopter) = (21, 4);
    // Whether the airframe is confirmed, or the words of the refusal.
    for (autopilot, mav_type, airframe, expected) in [
        (PX4, QUADROTOR, Some(Rotor), Ok(true)),
        (PX4, helicopter, None, Ok(true)),
        (PX4, WING, Some(Wing), Ok(true)),
        (PX4, tiltrotor, Some(Vtol), Ok(true)),
        (PX4, 0, Some(Wing), Ok(false)),
        (ARDUPILOT, WING, Some(Vtol), Ok(false)),
        (PX4, WING, Some(Vtol), Err("for a VTOL, and the vehicle is a fixed wing")),
        (ARDUPILOT, tiltrotor, Some(Wing), Err("for a fixed wing, and the vehicle is a VTOL")),
        (ARDUPILOT, QUADROTOR, Some(Vtol), Err("for a VTOL, and the vehicle is a rotor")),
        (ARDUPILOT, WING, Some(Rotor), Err("for a rotor, and the vehicle is a fixed wing")),
        (ARDUPILOT, WING, None, Err("checked as a rotor's, and the vehicle is a fixed wing")),
        (PX4, tiltrotor, None, Err("checked as a rotor's, and the vehicle is a VTOL")),
        (ARDUPILOT, 10, None, Err("a rover")),
        (ARDUPILOT, 11, Some(Rotor), Err("a boat")),
        (ARDUPILOT, 12, Some(Wing), Err("a submarine")),
    ] {
        let mut vehicle = Mock::new(autopilot, mav_type);
        match (vehicle.take(&Mission { airframe, ..mission() }), expected) {
            (Ok(receipt), Ok(confirmed)) => {
                assert_eq!(receipt.airframe_confirmed, confirmed);
                assert_eq!(receipt.warnings().is_empty(), confirmed);
            }
            (Err(error), Err(words)) => {
                assert!(
                    error.to_string().contains(words) && vehicle.received.is_empty(),
                    "{error}"
                );
            }
            other => panic!("type {mav_type}, {airframe:?}: {other:?}"),
        }
    }
}

/// Items that mean "here", and items without a position, as Mission Planner writes them.
fn loosely_written() -> Mission {
    const NAN: f64 = f64::NAN;
    flight([
        row(command::TAKE_OFF, [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 30.0]),
        at(7, command::CHANGE_SPEED, [1.0, 8.0, -1.0, 0.0]),
        at(2, command::WAYPOINT, [0.0; 4]),
        at(9, 195, [0.0; 4]),
        row(203, [0.0, 0.0, 0.0, 0.0, 1.0, NAN, 0.0]),
        row(command::LOITER_TIME, [20.0, 0.0, 0.0, 0.0, NAN, NAN, NAN]),
        row(112, [5.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        row(command::JUMP, [3.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        row(187, [0.5, NAN, NAN, NAN, -0.25, NAN, 0.0]),
        Item::order(command::LAND, [0.0; 4]),
        row(command::RETURN, [0.0; 7]),
    ])
}

fn places(items: &[WireItem]) -> Vec<(u8, [i32; 2], f32)> {
    items.iter().map(|item| (item.frame, item.position, item.altitude)).collect()
}

#[test]
fn px4_gets_real_positions_and_frame_2_where_there_is_none() {
    let mut vehicle = Mock::new(PX4, QUADROTOR);
    vehicle.take(&loosely_written()).unwrap();
    let (waypoint, none) = ([HOME[0], 80_020_000], (2, [0, 0], 0.0));
    let expected = [
        (3, HOME, 30.0),
        (2, [0, 0], 50.0),
        (3, waypoint, 50.0),
        (3, [HOME[0], 80_090_000], 50.0),
        (2, [1, 0], 0.0),
        (3, waypoint, 50.0),
        none,
        none,
        (2, [-2_500_000, i32::MAX], 0.0),
        (3, waypoint, 0.0),
        none,
    ];
    assert_eq!(places(&vehicle.received), expected);
    assert_eq!(vehicle.stored[0][6].command, 93);
}

#[test]
fn ardupilot_gets_zeros_for_here_and_a_camera_command_unscaled() {
    let mut vehicle = Mock::new(ARDUPILOT, QUADROTOR);
    vehicle.take(&loosely_written()).unwrap();
    let sent = places(&vehicle.received);
    let here = (3, [0, 0], 0.0);
    assert_eq!(
        [sent[1], sent[5], sent[6], sent[10]],
        [(3, [0, 0], 30.0), (3, [1, 0], 0.0), here, here]
    );
}

#[test]
fn here_is_never_guessed() {
    let wait_here = || row(command::LOITER_TIME, [5.0, 0.0, 0.0, 0.0, 0.0, 0.0, 50.0]);
    let round = |back: Item, marker: u16| {
        let [first, second] = [1, 2].map(|step| at(step, command::WAYPOINT, [0.0; 4]));
        flight([first, Item::order(marker, [7.0, 0.0, 0.0, 0.0]), wait_here(), second, back])
    };
    for (mission, number) in [
        (Mission { home: None, ..flight([wait_here()]) }, 1),
        (round(Item::order(command::JUMP, [2.0, 1.0, 0.0, 0.0]), command::TAG), 3),
        (round(Item::order(command::JUMP_TO_TAG, [7.0, 1.0, 0.0, 0.0]), command::TAG), 3),
        (round(Item::order(command::RETURN, [0.0; 4]), command::LAND_START), 3),
    ] {
        let lists = items::lists(&mission, Autopilot::Px4);
        assert!(matches!(lists, Err(LinkError::UnknownPlace(it)) if it == number), "{lists:?}");
        assert!(items::lists(&mission, Autopilot::ArduPilot).is_ok());
    }
}

#[test]
fn what_ardupilot_normalises_is_accepted_and_listed() {
    let high = |step, metres| Fix { vertical: Vertical::AboveHome(metres), ..fix(step) };
    let items = [
        at(1, command::WAYPOINT, [3.0, 5.0, 0.0, 0.0]),
        at(2, command::LOITER_TURNS, [2.0, 0.0, -307.0, 0.0]),
        at(3, command::LOITER_TIME, [30.0, 0.0, 50.0, 0.0]),
        Item::fly(command::LAND, fix(4)),
    ];
    let mission =
        Mission { fence_return: Some(high(1, 60.0)), rally: vec![high(2, 45.72)], ..flight(items) };
    let receipt = Mock::new(ARDUPILOT, QUADROTOR).take(&mission).unwrap();
    let altered: Vec<_> = receipt.lists.into_iter().flat_map(|list| list.altered).collect();
    let expected = [
        "item 1: the altitude was 60, and is 0",
        "item 1: the altitude was 45.72, and is 45",
        "item 1: parameter 2 was 5, and is 0",
        "item 2: parameter 3 was -307, and is -300",
        "item 3: parameter 3 was 50, and is 1",
    ];
    assert_eq!(altered, expected);
}

#[test]
fn rounding_is_allowed_and_a_changed_path_is_not() {
    let take = |tamper| Mock { tamper: Some(tamper), ..Mock::default() }.take(&mission());
    let rounded = take(|item| (item.altitude, item.params[3]) = (item.altitude - 0.01, 1.0));
    assert_eq!(rounded.unwrap().lists[2].altered.len(), 11);
    let refusal = |tamper| take(tamper).unwrap_err().to_string();
    assert!(refusal(|item| item.position[0] += 50).contains("another position"));
    assert!(refusal(|item| item.frame = 0).contains("another frame"));
    assert!(refusal(|item| item.altitude += 1.0).contains("another altitude"));
    assert!(refusal(|item| item.auto_continue = false).contains("another continue flag"));
    assert!(refusal(|item| item.params[1] += 1.0).contains("item 11: parameter 2"));

    let lowered: fn(&mut WireItem) = |item| item.altitude -= f32::from(item.command == 5100);
    let mut vehicle = Mock { tamper: Some(lowered), ..Mock::new(ARDUPILOT, QUADROTOR) };
    let error = vehicle.take(&mission()).unwrap_err();
    assert!(matches!(error.cause, LinkError::Differs(List::Rally, _)), "{error}");
}

#[test]
fn a_changed_time_or_radius_fails() {
    let halved: fn(&mut WireItem) = |item| item.params = item.params.map(|param| param / 2.0);
    let (ardupilot, px4) = (|kind| Mock::new(ARDUPILOT, kind), |kind| Mock::new(PX4, kind));
    let tampering = || Mock { tamper: Some(halved), ..px4(WING) };
    for (mut vehicle, command, place, value) in [
        (ardupilot(WING), command::WAYPOINT, 1, 10.0),
        (ardupilot(QUADROTOR), command::WAYPOINT, 1, 2.5),
        (ardupilot(WING), command::WAYPOINT, 2, 300.0),
        (ardupilot(WING), command::LOITER_TURNS, 1, 1.5),
        (px4(WING), command::WAYPOINT, 3, 40.0),
        (tampering(), command::WAYPOINT, 2, 40.0),
        (tampering(), command::LOITER_TIME, 1, 60.0),
        (tampering(), command::LOITER_TIME, 3, 60.0),
        (tampering(), command::LOITER_UNLIMITED, 3, 600.0),
        (tampering(), command::LOITER_TO_ALTITUDE, 2, 60.0),
        (tampering(), command::CHANGE_SPEED, 1, 1.0),
        (tampering(), 93, 1, 60.0),
        (tampering(), 112, 1, 60.0),
    ] {
        let mut item = at(1, command, [0.0; 4]);
        item.params[place - 1] = value;
        let airframe = Airframe::from_mav_type(vehicle.mav_type);
        let error = vehicle.take(&Mission { airframe, ..flight([item]) }).unwrap_err();
        let words = format!("item 1: parameter {place} was {value}");
        assert!(error.to_string().contains(&words), "{command}: {error}");
        assert_eq!(error.lists.mission, Partial);
    }
}

#[test]
fn lists_that_the_file_lacks_are_read_and_reported() {
    let bare = || flight(mission().items);
    let mut vehicle = Mock::new(ARDUPILOT, QUADROTOR);
    let receipt = vehicle.take(&bare()).unwrap();
    assert!(receipt.warnings().is_empty(), "{receipt}");
    assert!(receipt.to_string().ends_with("rally list: none in the file, and none on the vehicle"));

    vehicle.take(&mission()).unwrap();
    let old = vehicle.stored.clone();
    let receipt = vehicle.take(&bare()).unwrap();
    assert_eq!(vehicle.stored[1..], old[1..]);
    let kept: Vec<_> = receipt.kept.iter().map(|kept| (kept.list, kept.items)).collect();
    assert_eq!(kept, [(List::Fence, Some(1)), (List::Rally, Some(1))]);
    assert_eq!(receipt.kept[1].positions, [LatLon::new(-47.123_456_8, 8.003)]);
    assert!(receipt.to_string().ends_with("keeps its own 1 item\n  -47.1234568,8.003"));
    assert!(receipt.warnings()[1].contains("old rally list stays in force"));

    let receipt = Mock { ignores: Some(2), ..vehicle }.take(&bare()).unwrap();
    assert_eq!(receipt.kept[1].items, None);
    assert!(receipt.warnings()[1].contains("may hold an old rally list"));
}

#[test]
fn the_link_can_send_a_heartbeat_and_five_mission_messages_and_nothing_else() {
    let item = items::lists(&mission(), Autopilot::Px4).unwrap()[0].1[0];
    // The match is exhaustive, so no kind of message can be added without a change here.
    let next = |body: &Body| match body {
        Body::Heartbeat { .. } => Some(Body::RequestList),
        Body::RequestList => Some(Body::Count(1)),
        Body::Count(_) => Some(Body::Request(0)),
        Body::Request(_) => Some(Body::Item(0, item)),
        Body::Item(..) => Some(Body::Ack(0)),
        Body::Ack(_) => None,
    };
    let id_on_the_wire = |body| {
        let bytes = frame([255, 190], 0, Message { body, target: [1, 1], list: 0 });
        u32::from_le_bytes([bytes[7], bytes[8], bytes[9], 0])
    };
    let first = Body::Heartbeat { kind: 6, autopilot: 8, armed: false };
    let ids: BTreeSet<_> = std::iter::successors(Some(first), next).map(id_on_the_wire).collect();
    assert_eq!(ids, BTreeSet::from([0, 43, 44, 47, 51, 73]));
}
