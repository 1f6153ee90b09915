//! A link as a stream of bytes whose reads end at a deadline.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serial2::SerialPort;

use crate::Address;

const POLL_PERIOD: Duration = Duration::from_millis(20);
const WRITE_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Port {
    medium: Medium,
    /// Reads fail with [`ErrorKind::TimedOut`] from this moment on.
    pub deadline: Instant,
}

enum Medium {
    Udp(Udp),
    Tcp(TcpStream),
    Serial(SerialPort),
}

struct Udp {
    socket: UdpSocket,
    /// What is left of the last datagram, and its sender.
    unread: VecDeque<u8>,
    sender: Option<SocketAddr>,
    peer: Option<SocketAddr>,
}

impl Port {
    /// Waits `wait` for a connection, or until `cancel` is set.
    pub fn open(address: &Address, wait: Duration, cancel: &AtomicBool) -> io::Result<Self> {
        let udp = |socket, peer| Medium::Udp(Udp { socket, unread: [].into(), sender: None, peer });
        let medium = match address {
            Address::UdpIn(place) => udp(UdpSocket::bind(resolve(place)?)?, None),
            Address::UdpOut(place) => {
                let peer = resolve(place)?;
                let any = if peer.is_ipv4() {
                    Ipv4Addr::UNSPECIFIED.into()
                } else {
                    Ipv6Addr::UNSPECIFIED.into()
                };
                let socket = UdpSocket::bind(SocketAddr::new(any, 0))?;
                socket.connect(peer)?;
                udp(socket, Some(peer))
            }
            Address::TcpIn(place) => {
                tcp(accept(&TcpListener::bind(resolve(place)?)?, wait, cancel)?)?
            }
            Address::TcpOut(place) => tcp(connect(resolve(place)?, wait, cancel)?)?,
            Address::Serial(device, baud) => Medium::Serial(SerialPort::open(device, *baud)?),
        };
        Ok(Self { medium, deadline: Instant::now() })
    }

    /// Makes the sender of the last datagram the receiver of all that is sent.
    pub fn answer_sender(&mut self) {
        if let Medium::Udp(udp) = &mut self.medium {
            udp.peer = udp.sender;
        }
    }

    pub fn send(&mut self, frame: &[u8]) -> io::Result<()> {
        match &mut self.medium {
            Medium::Udp(Udp { peer: None, .. }) => Ok(()),
            Medium::Udp(Udp { socket, peer: Some(peer), .. }) => {
                let connected = socket.peer_addr().is_ok();
                match if connected { socket.send(frame) } else { socket.send_to(frame, *peer) } {
                    Err(error) if !is_bounce(&error) => Err(error),
                    _ => Ok(()),
                }
            }
            Medium::Tcp(stream) => stream.write_all(frame),
            Medium::Serial(serial) => serial.write_all(frame),
        }
    }
}

impl Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let left = self.deadline.saturating_duration_since(Instant::now());
            match &mut self.medium {
                _ if left.is_zero() => return Err(ErrorKind::TimedOut.into()),
                Medium::Udp(udp) if udp.unread.is_empty() => udp.receive(left)?,
                Medium::Udp(udp) => return udp.unread.read(buffer),
                Medium::Tcp(stream) => {
                    return stream.set_read_timeout(Some(left)).and_then(|()| stream.read(buffer));
                }
                Medium::Serial(serial) => {
                    return serial.set_read_timeout(left).and_then(|()| serial.read(buffer));
                }
            }
        }
    }
}

impl Udp {
    fn receive(&mut self, timeout: Duration) -> io::Result<()> {
        let mut datagram = [0; 1 << 16];
        self.socket.set_read_timeout(Some(timeout))?;
        match self.socket.recv_from(&mut datagram) {
            Ok((length, sender)) => {
                self.unread.extend(&datagram[..length]);
                self.sender = Some(sender);
                Ok(())
            }
            Err(error) if is_bounce(&error) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

/// A datagram that found nobody listening counts as lost, like any other.
fn is_bounce(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset)
}

/// Vehicles mostly speak IPv4, so that comes first where a name has both.
fn resolve(place: &str) -> io::Result<SocketAddr> {
    let found = place.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
    found.ok_or_else(|| ErrorKind::AddrNotAvailable.into())
}

fn tcp(stream: TcpStream) -> io::Result<Medium> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
    Ok(Medium::Tcp(stream))
}

/// A connection that is being made cannot be interrupted, so it is made on another thread.
fn connect(peer: SocketAddr, wait: Duration, cancel: &AtomicBool) -> io::Result<TcpStream> {
    let (sender, outcome) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(TcpStream::connect_timeout(&peer, wait)));
    while !cancel.load(Ordering::Relaxed) {
        if let Ok(connected) = outcome.recv_timeout(POLL_PERIOD) {
            return connected;
        }
    }
    Err(ErrorKind::Interrupted.into())
}

fn accept(listener: &TcpListener, wait: Duration, cancel: &AtomicBool) -> io::Result<TcpStream> {
    let start = Instant::now();
    listener.set_nonblocking(true)?;
    while start.elapsed() < wait && !cancel.load(Ordering::Relaxed) {
        match listener.accept() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                std::thread::sleep(POLL_PERIOD);
            }
            accepted => return accepted.map(|(stream, _)| stream),
        }
    }
    Err(io::Error::new(ErrorKind::TimedOut, "no vehicle connected"))
}
