//! Talk with one disarmed vehicle: finding it, heartbeats, and noticing when it goes silent.

use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mavlink::error::MessageReadError;
use mavlink::{MAVLinkV2MessageRaw, MavHeader, MavlinkReader};

use crate::message::{Body, Message, MissionDialect};
use crate::port::Port;
use crate::remote::RemoteVehicle;
use crate::{Autopilot, LinkError, LinkSettings, List, ListStates};

/// The system and component numbers of a ground station's mission planner.
const STATION: [u8; 2] = [255, 190];
const GROUND_STATION_KIND: u8 = 6;
const NO_AUTOPILOT: u8 = 8;
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(1);
/// How often the cancel flag is looked at while nothing comes.
const CANCEL_PERIOD: Duration = Duration::from_millis(100);
/// In item time-outs: how long other vehicles get to be heard, and how long a silence may last.
const ROLL_CALL: u32 = 5;
const SILENCE: u32 = 30;

pub struct Session<'a> {
    wire: Wire<'a>,
    pub vehicle: RemoteVehicle,
    pub lists: ListStates,
    pub item_timeout: Duration,
    pub retries: usize,
    last_heard: Instant,
}

impl<'a> Session<'a> {
    /// Opens the link, and waits for the vehicle.
    pub fn open(settings: &LinkSettings, cancel: &'a AtomicBool) -> Result<Self, LinkError> {
        let port = Port::open(&settings.address, settings.wait, cancel);
        stop_if(cancel)?;
        let port =
            port.map_err(|cause| LinkError::Open { address: settings.address.clone(), cause })?;
        let mut wire = Wire::new(port, cancel);
        let mut deadline = Instant::now() + settings.wait;
        let mut found: Option<RemoteVehicle> = None;
        while let Some(([system, component], message)) = wire.receive(deadline)? {
            let Body::Heartbeat { kind, autopilot, armed } = message.body else { continue };
            let is_vehicle = kind != GROUND_STATION_KIND && autopilot != NO_AUTOPILOT;
            match found {
                _ if !is_vehicle || settings.system.is_some_and(|wanted| wanted != system) => {}
                Some(first) if first.system != system => {
                    return Err(LinkError::SeveralVehicles(first.system, system));
                }
                _ if armed => return Err(LinkError::Armed),
                Some(_) => {}
                None => {
                    let autopilot = Autopilot::from_mav_autopilot(autopilot);
                    found = Some(RemoteVehicle { system, component, autopilot, mav_type: kind });
                    wire.reader.get_mut().answer_sender();
                    wire.next_heartbeat = Instant::now();
                    let roll_call = if settings.system.is_some() { 0 } else { ROLL_CALL };
                    deadline = Instant::now() + settings.item_timeout * roll_call;
                }
            }
        }
        let vehicle = found.ok_or(LinkError::NoVehicle(settings.wait))?;
        let (lists, item_timeout) = (ListStates::default(), settings.item_timeout);
        Ok(Self { wire, vehicle, lists, item_timeout, retries: 0, last_heard: Instant::now() })
    }

    pub fn send(&mut self, list: List, body: Body) -> Result<(), LinkError> {
        let target = [self.vehicle.system, self.vehicle.component];
        self.wire.send(Message { body, target, list: list as u8 })
    }

    /// The vehicle's next message to us about `list`, if one comes before `deadline`.
    pub fn receive(&mut self, list: List, deadline: Instant) -> Result<Option<Body>, LinkError> {
        while let Some((sender, message)) = self.wire.receive(deadline)? {
            if sender != [self.vehicle.system, self.vehicle.component] {
                continue;
            }
            self.last_heard = Instant::now();
            let for_us = (0..2).all(|part| [0, STATION[part]].contains(&message.target[part]));
            match message.body {
                Body::Heartbeat { armed: true, .. } => return Err(LinkError::Armed),
                Body::Heartbeat { .. } => {}
                body if for_us && message.list == list as u8 => return Ok(Some(body)),
                _ => {}
            }
        }
        let silence = self.item_timeout * SILENCE;
        if self.last_heard.elapsed() >= silence {
            Err(LinkError::Silent(silence))
        } else {
            Ok(None)
        }
    }
}

/// Frames on a port.
struct Wire<'a> {
    cancel: &'a AtomicBool,
    reader: MavlinkReader<Port>,
    sequence: u8,
    next_heartbeat: Instant,
}

impl<'a> Wire<'a> {
    fn new(port: Port, cancel: &'a AtomicBool) -> Self {
        Self {
            cancel,
            reader: MavlinkReader::new(port),
            sequence: 0,
            next_heartbeat: Instant::now(),
        }
    }

    fn send(&mut self, message: Message) -> Result<(), LinkError> {
        self.sequence = self.sequence.wrapping_add(1);
        let frame = frame(STATION, self.sequence, message);
        self.reader.get_mut().send(&frame).map_err(|error| LinkError::Broken(error.to_string()))
    }

    /// The next message and its sender, if one comes before `deadline`.
    fn receive(&mut self, deadline: Instant) -> Result<Option<([u8; 2], Message)>, LinkError> {
        loop {
            stop_if(self.cancel)?;
            if Instant::now() >= self.next_heartbeat {
                self.next_heartbeat = Instant::now() + HEARTBEAT_PERIOD;
                let (kind, autopilot) = (GROUND_STATION_KIND, NO_AUTOPILOT);
                let body = Body::Heartbeat { kind, autopilot, armed: false };
                self.send(Message { body, target: [0, 0], list: 0 })?;
            }
            if Instant::now() >= deadline {
                return Ok(None);
            }
            self.reader.get_mut().deadline = deadline.min(Instant::now() + CANCEL_PERIOD);
            match self.reader.read_any_message_with_dialect(&MissionDialect) {
                Ok((header, message)) => {
                    if let Ok(system) = header.system_id.try_into() {
                        return Ok(Some(([system, header.component_id], message)));
                    }
                }
                Err(MessageReadError::Io(error)) => match error.kind() {
                    ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted => {}
                    ErrorKind::UnexpectedEof => {
                        return Err(LinkError::Broken("the other end closed it".into()));
                    }
                    _ => return Err(LinkError::Broken(error.to_string())),
                },
                Err(MessageReadError::Parse(_)) => {}
            }
        }
    }
}

fn stop_if(cancel: &AtomicBool) -> Result<(), LinkError> {
    if cancel.load(Ordering::Relaxed) { Err(LinkError::Cancelled) } else { Ok(()) }
}

/// `message` as MAVLink 2 bytes.
pub fn frame([system, component_id]: [u8; 2], sequence: u8, message: Message) -> Vec<u8> {
    let header = MavHeader { system_id: system.into(), component_id, sequence };
    let mut frame = MAVLinkV2MessageRaw::new();
    frame
        .serialize_message_with_dialect(header, &MissionDialect, &message)
        .expect("the dialect encodes each of its own messages");
    frame.raw_bytes().to_vec()
}
