//! Link addresses, as ground stations and MAVLink libraries spell them.

use std::fmt;
use std::str::FromStr;

/// The usual rate of a telemetry radio.
const DEFAULT_BAUD: u32 = 57_600;

/// Where a vehicle is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// Listen on `HOST:PORT` for the vehicle's datagrams.
    UdpIn(String),
    /// Send datagrams to `HOST:PORT`.
    UdpOut(String),
    /// Wait on `HOST:PORT` for the vehicle to connect.
    TcpIn(String),
    /// Connect to `HOST:PORT`.
    TcpOut(String),
    /// A serial device and its baud rate.
    Serial(String, u32),
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = || {
            "expected udpin:HOST:PORT, udpout:HOST:PORT, tcp:HOST:PORT, tcpin:HOST:PORT or \
             serial:DEVICE:BAUD"
                .to_owned()
        };
        let (scheme, rest) = text.trim().split_once(':').ok_or_else(expected)?;
        let rest = rest.strip_prefix("//").unwrap_or(rest);
        let place = || match rest.rsplit_once(':') {
            Some((host, port))
                if !host.is_empty() && port.parse::<u16>().is_ok_and(|it| it > 0) =>
            {
                Ok(rest.to_owned())
            }
            _ => Err(expected()),
        };
        match scheme.to_ascii_lowercase().as_str() {
            "udpin" | "udp" => place().map(Self::UdpIn),
            "udpout" => place().map(Self::UdpOut),
            "tcpin" => place().map(Self::TcpIn),
            "tcpout" | "tcp" => place().map(Self::TcpOut),
            "serial" if !rest.is_empty() => match rest.rsplit_once(':') {
                None => Ok(Self::Serial(rest.into(), DEFAULT_BAUD)),
                Some((device, baud)) => match baud.parse() {
                    Ok(baud @ 1..) => Ok(Self::Serial(device.into(), baud)),
                    _ => Err(format!("`{baud}` is not a baud rate")),
                },
            },
            _ => Err(expected()),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UdpIn(place) => write!(f, "udpin:{place}"),
            Self::UdpOut(place) => write!(f, "udpout:{place}"),
            Self::TcpIn(place) => write!(f, "tcpin:{place}"),
            Self::TcpOut(place) => write!(f, "tcp:{place}"),
            Self::Serial(device, baud) => write!(f, "serial:{device}:{baud}"),
        }
    }
}

#[test]
fn addresses_are_read_in_each_spelling_and_have_no_default_part() {
    for (text, read) in [
        ("udpin://127.0.0.1:14550", "udpin:127.0.0.1:14550"),
        ("UDP:[::1]:14550", "udpin:[::1]:14550"),
        ("tcpout:localhost:5760", "tcp:localhost:5760"),
        ("serial:///dev/radio:115200", "serial:/dev/radio:115200"),
        ("serial:COM3", "serial:COM3:57600"),
    ] {
        assert_eq!(text.parse::<Address>().unwrap().to_string(), read);
    }
    for text in ["", "udp://:14550", "tcp:localhost", "udpout:localhost:0", "serial:", "serial:a:0"]
    {
        assert!(text.parse::<Address>().is_err(), "{text}");
    }
}
