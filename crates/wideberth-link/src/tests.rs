//! Uploads to a made-up vehicle on loopback.

use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mavlink::MavlinkReader;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::mission::{Home, Item, Mission, command, fence_zone};
use wideberth_core::{Altitude, Coord, Fix, Outline};

use crate::message::{Body, Message, MissionDialect, WireItem};
use crate::session::frame;
use crate::{Address, Receipt, Settings};

#[derive(Clone, Default)]
struct Mock {
    autopilot: u8,
    loss: f64,
    seed: u64,
    /// After this many items it is armed, says nothing more, or refuses with `NO_SPACE`.
    arms_after: Option<usize>,
    dies_after: Option<usize>,
    room: Option<usize>,
    tamper: Option<fn(&mut WireItem)>,
    has_twin: bool,
    stored: [Vec<WireItem>; 3],
    incoming: Option<(usize, Vec<WireItem>)>,
    received: usize,
}

impl Mock {
    fn answer(&mut self, Message { body, list, .. }: Message) -> Option<Body> {
        let stored = &mut self.stored[usize::from(list)];
        match (body, &mut self.incoming) {
            (Body::Count(count), _) if self.room.is_some_and(|room| room < count.into()) => {
                Some(Body::Ack(4))
            }
            (Body::Count(count), _) => {
                self.incoming = Some((count.into(), Vec::new()));
                Some(Body::Request(0))
            }
            (Body::Item(index, mut item), Some((count, items))) => {
                if usize::from(index) == items.len() {
                    self.tamper.inspect(|tamper| tamper(&mut item));
                    self.received += 1;
                    items.push(item);
                }
                if items.len() < *count {
                    return Some(Body::Request(items.len() as u16));
                }
                *stored = self.incoming.take()?.1;
                Some(Body::Ack(0))
            }
            (Body::Item(..), None) => Some(Body::Ack(1)),
            (Body::RequestList, _) => Some(Body::Count(stored.len() as u16)),
            (Body::Request(index), _) => Some(Body::Item(index, stored[usize::from(index)])),
            _ => None,
        }
    }

    fn serve(&mut self, socket: &UdpSocket, done: &AtomicBool) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut datagram = [0; 300];
        while !done.load(Ordering::Relaxed) {
            let Ok((length, station)) = socket.recv_from(&mut datagram) else { continue };
            let mut reader = MavlinkReader::new(&datagram[..length]);
            let (_, message) = reader.read_any_message_with_dialect(&MissionDialect).unwrap();
            let opening = matches!(message.body, Body::Heartbeat { .. });
            let mut is_lost = || !opening && random.random_bool(self.loss);
            let (lost_in, lost_out) = (is_lost(), is_lost());
            if lost_in || self.dies_after.is_some_and(|after| self.received >= after) {
                continue;
            }
            let answer = self.answer(message).filter(|_| !lost_out);
            let armed = self.arms_after.is_some_and(|after| self.received >= after);
            let heartbeat = Body::Heartbeat { kind: 2, autopilot: self.autopilot, armed };
            let twin = self.has_twin.then_some((2, heartbeat));
            for (system, body) in
                [(1, heartbeat)].into_iter().chain(twin).chain(answer.map(|it| (1, it)))
            {
                let message = Message { body, target: [255, 190], list: message.list };
                socket.send_to(&frame([system, 1], 0, message), station).unwrap();
            }
        }
    }

    fn take(&mut self, mission: &Mission) -> Result<Receipt, String> {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(20))).unwrap();
        let address = Address::UdpOut(socket.local_addr().unwrap().to_string());
        let settings =
            Settings { item_timeout: Duration::from_millis(40), ..Settings::new(address) };
        let done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| self.serve(&socket, &done));
            let result = crate::upload(mission, &settings);
            done.store(true, Ordering::Relaxed);
            result.map_err(|error| error.to_string())
        })
    }
}

/// Ten waypoints, a jump to the second, a fence circle and a rally point.
fn mission() -> Mission {
    let fix = |step: u8| Fix {
        at: Coord::new(8.0 + f64::from(step) / 1000.0, -47.123_456_78),
        altitude: Altitude::AboveHome(50.0),
    };
    let mut items: Vec<_> = (0..10).map(|step| Item::fly(command::WAYPOINT, fix(step))).collect();
    items.push(Item::order(command::JUMP, [2.0, 3.0, 0.0, 0.0]));
    let circle = Outline::Circle { centre: fix(0).at, radius_m: 5000.0 };
    Mission {
        home: Some(Home { at: fix(0).at, amsl_m: Some(400.0) }),
        items,
        fences: vec![fence_zone(1, true, circle).unwrap()],
        rally: vec![fix(3)],
        ..Mission::default()
    }
}

#[test]
fn only_ardupilot_gets_home_and_jumps_count_accordingly() {
    for (autopilot, count, target) in [(3, 12, 2.0), (12, 11, 1.0)] {
        let mut vehicle = Mock { autopilot, ..Mock::default() };
        assert_eq!(vehicle.take(&mission()).unwrap().lists.len(), 3);
        let [flight, fence, rally] = &vehicle.stored;
        assert_eq!((flight.len(), fence[0].params[0], rally[0].command), (count, 5000.0, 5100));
        assert_eq!(flight[count - 1].params[0], target);
        assert_eq!(flight[target as usize].position, [-471_234_568, 80_010_000]);
        assert_eq!(flight[1].params[3].is_nan(), autopilot == 12);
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
fn each_failure_is_named_and_leaves_no_mission() {
    for (mut vehicle, cause) in [
        (Mock { arms_after: Some(0), ..Mock::default() }, "is armed"),
        (Mock { arms_after: Some(5), ..Mock::default() }, "is armed"),
        (Mock { dies_after: Some(5), ..Mock::default() }, "went silent"),
        (Mock { room: Some(5), ..Mock::default() }, "refused the mission: it has no room"),
        (Mock { has_twin: true, ..Mock::default() }, "--system"),
    ] {
        let error = vehicle.take(&mission()).unwrap_err();
        assert!(error.contains(cause) && vehicle.stored[0].is_empty(), "{error}");
        assert_eq!(error.contains("do not fly"), vehicle.received > 0, "{error}");
    }
}

#[test]
fn rounding_is_allowed_and_a_changed_path_is_not() {
    let take = |tamper| Mock { tamper: Some(tamper), ..Mock::default() }.take(&mission());
    let rounded = take(|item| (item.altitude, item.params[2]) = (item.altitude - 0.01, 1.0));
    assert_eq!(rounded.unwrap().lists[2].altered.len(), 11);
    assert!(take(|item| item.position[0] += 50).unwrap_err().contains("another position"));
    assert!(take(|item| item.frame = 0).unwrap_err().contains("another frame"));
    assert!(take(|item| item.altitude += 1.0).unwrap_err().contains("another altitude"));
    assert!(take(|item| item.params[1] += 1.0).unwrap_err().contains("item 11: parameter 2"));
}
