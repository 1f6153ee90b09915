//! A made-up vehicle on loopback, which stores items as its autopilot is known to.

use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mavlink::MavlinkReader;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_formats::mavlink::Mission;

use crate::message::{Body, Message, MissionDialect, WireItem};
use crate::session::frame;
use crate::{Address, LinkSettings, Receipt, UploadError};

pub const ARDUPILOT: u8 = 3;
pub const PX4: u8 = 12;
pub const WING: u8 = 1;
pub const QUADROTOR: u8 = 2;

#[derive(Clone, Default)]
pub struct Mock {
    pub autopilot: u8,
    pub mav_type: u8,
    pub loss: f64,
    pub seed: u64,
    /// After this many items it is armed, says nothing more, or its user cancels.
    pub arms_after: Option<usize>,
    pub dies_after: Option<usize>,
    pub cancels_after: Option<usize>,
    /// The longest list that it takes.
    pub room: Option<usize>,
    /// The number of a list that it says nothing about.
    pub ignores: Option<u8>,
    pub tamper: Option<fn(&mut WireItem)>,
    pub has_twin: bool,
    pub stored: [Vec<WireItem>; 3],
    pub incoming: Option<(usize, Vec<WireItem>)>,
    /// Each item as it came.
    pub received: Vec<WireItem>,
}

impl Mock {
    pub fn new(autopilot: u8, mav_type: u8) -> Self {
        Self { autopilot, mav_type, ..Self::default() }
    }

    /// Uploads `mission`, as checked for its own airframe.
    pub fn take(&mut self, mission: &Mission) -> Result<Receipt, UploadError> {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(20))).unwrap();
        let address = Address::UdpOut(socket.local_addr().unwrap().to_string());
        let settings =
            LinkSettings { item_timeout: Duration::from_millis(40), ..LinkSettings::new(address) };
        let (done, cancel) = (AtomicBool::new(false), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| self.serve(&socket, &done, &cancel));
            let result = crate::upload_items(mission, mission.airframe, &settings, &cancel);
            done.store(true, Ordering::Relaxed);
            result
        })
    }

    fn serve(&mut self, socket: &UdpSocket, done: &AtomicBool, cancel: &AtomicBool) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut datagram = [0; 300];
        while !done.load(Ordering::Relaxed) {
            let Ok((length, station)) = socket.recv_from(&mut datagram) else { continue };
            let mut reader = MavlinkReader::new(&datagram[..length]);
            let (_, message) = reader.read_any_message_with_dialect(&MissionDialect).unwrap();
            let opening = matches!(message.body, Body::Heartbeat { .. });
            let mut is_lost = || !opening && random.random_bool(self.loss);
            let (lost_in, lost_out) = (is_lost(), is_lost());
            if lost_in || self.is_past(self.dies_after) {
                continue;
            }
            let answer = self.answer(message).filter(|_| !lost_out);
            cancel.store(self.is_past(self.cancels_after), Ordering::Relaxed);
            let (kind, armed) = (self.mav_type, self.is_past(self.arms_after));
            let heartbeat = Body::Heartbeat { kind, autopilot: self.autopilot, armed };
            let twin = self.has_twin.then_some((2, heartbeat));
            for (system, body) in
                [(1, heartbeat)].into_iter().chain(twin).chain(answer.map(|it| (1, it)))
            {
                let message = Message { body, target: [255, 190], list: message.list };
                socket.send_to(&frame([system, 1], 0, message), station).unwrap();
            }
        }
    }

    fn is_past(&self, items: Option<usize>) -> bool {
        items.is_some_and(|items| self.received.len() >= items)
    }

    fn answer(&mut self, Message { body, list, .. }: Message) -> Option<Body> {
        let stored = &self.stored[usize::from(list)];
        match body {
            _ if self.ignores == Some(list) => None,
            Body::Count(count) if self.room.is_some_and(|room| room < count.into()) => {
                Some(Body::Ack(4))
            }
            Body::Count(count) => {
                self.incoming = Some((count.into(), Vec::new()));
                Some(Body::Request(0))
            }
            Body::Item(index, item) => Some(self.receive(list, index, item)),
            Body::RequestList => Some(Body::Count(stored.len() as u16)),
            Body::Request(index) => Some(Body::Item(index, stored[usize::from(index)])),
            Body::Heartbeat { .. } | Body::Ack(_) => None,
        }
    }

    fn receive(&mut self, list: u8, index: u16, item: WireItem) -> Body {
        let Some((count, mut items)) = self.incoming.take() else { return Body::Ack(1) };
        if usize::from(index) == items.len() {
            self.received.push(item);
            let stored = match self.autopilot {
                ARDUPILOT => as_ardupilot_stores(item, self.mav_type != QUADROTOR),
                PX4 => as_px4_stores(item),
                _ => Some(item),
            };
            let Some(mut stored) = stored else { return Body::Ack(5) };
            self.tamper.inspect(|tamper| tamper(&mut stored));
            items.push(stored);
        }
        if items.len() < count {
            let next = items.len() as u16;
            self.incoming = Some((count, items));
            return Body::Request(next);
        }
        self.stored[usize::from(list)] = items;
        Body::Ack(0)
    }
}

/// `None` if it is refused.
fn as_ardupilot_stores(mut item: WireItem, is_plane: bool) -> Option<WireItem> {
    if item.params.iter().chain([&item.altitude]).any(|param| param.is_nan()) {
        return None;
    }
    let [first, second, third, _] = item.params.map(f32::trunc);
    match item.command {
        16 if is_plane => item.params = [0.0, second.min(255.0), third.min(255.0), 0.0],
        16 => item.params = [first, 0.0, 0.0, 0.0],
        18 if third.abs() > 255.0 => item.params = [first, 0.0, third - third % 10.0, 0.0],
        18 => item.params = [first, 0.0, third, 0.0],
        19 => item.params = [first, 0.0, third.signum(), 0.0],
        21 => item.params[3] = 1.0,
        20 | 93 | 112 | 177 | 178 | 203 => item.frame = 0,
        5000 => (item.frame, item.altitude) = (0, 0.0),
        5100 => item.altitude = item.altitude.trunc(),
        _ => {}
    }
    Some(item)
}

/// `None` if it is refused.
fn as_px4_stores(mut item: WireItem) -> Option<WireItem> {
    let has_position = matches!(item.command, 16..=19 | 21 | 22 | 31 | 84 | 85 | 195 | 5000..=5100);
    match item.frame {
        0 | 3 if has_position => item.frame = if item.frame == 0 { 5 } else { 6 },
        2 if !has_position => {}
        _ => return None,
    }
    match item.command {
        16 => item.params[2] = 0.0,
        112 => item.command = 93,
        _ => {}
    }
    Some(item)
}
