//! The heartbeat and the mission protocol, as a dialect for the `mavlink` crate.
//!
//! Its generated dialects can also arm a vehicle, and drop a message whose command they do not know.

use mavlink::error::{EncoderError, ParserError};
use mavlink::{Dialect, MavlinkVersion};
use wideberth_core::LatLon;

pub const UNITS_A_DEGREE: f64 = 1e7;
/// MAVLink's mark for an unset parameter 5 or 6.
pub const UNSET: i32 = i32::MAX;

/// A message, without its addressee.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Body {
    Heartbeat { kind: u8, autopilot: u8, armed: bool },
    RequestList,
    Count(u16),
    Request(u16),
    Item(u16, WireItem),
    Ack(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Message {
    pub body: Body,
    /// The system and component that it is for; 0 is all.
    pub target: [u8; 2],
    /// The number of the [`List`](crate::List) that it is about.
    pub list: u8,
}

/// A mission item as it travels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WireItem {
    pub command: u16,
    pub frame: u8,
    pub auto_continue: bool,
    pub params: [f32; 4],
    /// Latitude and longitude in units of 1e-7 degrees, or else parameters 5 and 6.
    pub position: [i32; 2],
    pub altitude: f32,
}

impl WireItem {
    pub fn lat_lon(&self) -> LatLon {
        let [lat, lon] = self.position.map(|units| f64::from(units) / UNITS_A_DEGREE);
        LatLon::new(lat, lon)
    }
}

const HEARTBEAT: u32 = 0;
/// The older request, which is answered as the newer one is.
const REQUEST: u32 = 40;
const REQUEST_LIST: u32 = 43;
const COUNT: u32 = 44;
const ACK: u32 = 47;
const REQUEST_INT: u32 = 51;
const ITEM_INT: u32 = 73;
const ARMED: u8 = 0x80;

pub struct MissionDialect;

impl Dialect for MissionDialect {
    type Message = Message;
    type EncodeError = EncoderError;

    fn message_id(&self, message: &Message) -> u32 {
        match message.body {
            Body::Heartbeat { .. } => HEARTBEAT,
            Body::RequestList => REQUEST_LIST,
            Body::Count(_) => COUNT,
            Body::Request(_) => REQUEST_INT,
            Body::Item(..) => ITEM_INT,
            Body::Ack(_) => ACK,
        }
    }

    fn extra_crc(&self, id: u32) -> Option<u8> {
        Some(match id {
            HEARTBEAT => 50,
            REQUEST => 230,
            REQUEST_LIST => 132,
            COUNT => 221,
            ACK => 153,
            REQUEST_INT => 196,
            ITEM_INT => 38,
            _ => return None,
        })
    }

    fn decode(&self, _: MavlinkVersion, id: u32, payload: &[u8]) -> Result<Message, ParserError> {
        // Zeros at the end are not sent.
        let byte = |at: usize| payload.get(at).copied().unwrap_or(0);
        let short = |at| u16::from_le_bytes([byte(at), byte(at + 1)]);
        let word = |at: usize| [0, 1, 2, 3].map(|offset| byte(at + offset));
        let message = |body, target: usize, list| {
            Ok(Message { body, target: [byte(target), byte(target + 1)], list: byte(list) })
        };
        match id {
            HEARTBEAT => {
                let armed = byte(6) & ARMED != 0;
                let body = Body::Heartbeat { kind: byte(4), autopilot: byte(5), armed };
                Ok(Message { body, target: [0, 0], list: 0 })
            }
            REQUEST_LIST => message(Body::RequestList, 0, 2),
            COUNT => message(Body::Count(short(0)), 2, 4),
            REQUEST | REQUEST_INT => message(Body::Request(short(0)), 2, 4),
            ACK => message(Body::Ack(byte(2)), 0, 3),
            ITEM_INT => {
                let item = WireItem {
                    params: [0, 4, 8, 12].map(word).map(f32::from_le_bytes),
                    position: [16, 20].map(word).map(i32::from_le_bytes),
                    altitude: f32::from_le_bytes(word(24)),
                    command: short(30),
                    frame: byte(34),
                    auto_continue: byte(36) != 0,
                };
                message(Body::Item(short(28), item), 32, 37)
            }
            id => Err(ParserError::UnknownMessage { id }),
        }
    }

    fn encode(
        &self,
        _: MavlinkVersion,
        &Message { body, target, list }: &Message,
        payload: &mut [u8],
    ) -> Result<usize, EncoderError> {
        let bytes = match body {
            Body::Heartbeat { kind, autopilot, armed } => {
                vec![0, 0, 0, 0, kind, autopilot, if armed { ARMED } else { 0 }, 0, 3]
            }
            Body::RequestList => [&target[..], &[list]].concat(),
            Body::Count(number) | Body::Request(number) => {
                [&number.to_le_bytes()[..], &target, &[list]].concat()
            }
            Body::Ack(result) => [&target[..], &[result, list]].concat(),
            Body::Item(sequence, item) => [
                item.params.map(f32::to_le_bytes).as_flattened(),
                item.position.map(i32::to_le_bytes).as_flattened(),
                &item.altitude.to_le_bytes(),
                &sequence.to_le_bytes(),
                &item.command.to_le_bytes(),
                &target,
                &[
                    item.frame,
                    u8::from(sequence == 0 && list == 0),
                    item.auto_continue.into(),
                    list,
                ],
            ]
            .concat(),
        };
        payload[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.iter().rposition(|byte| *byte != 0).map_or(1, |last| last + 1))
    }
}
