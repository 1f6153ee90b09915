use std::net::UdpSocket;

use crate::support::Desk;

const SURVEY: &str =
    "upload $EXAMPLES/missions/survey.plan --zones $EXAMPLES/missions/zones.geojson --ground 420";

/// A loopback socket that never answers, and its address.
fn deaf() -> (UdpSocket, String) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    let address = format!("udpout:{}", socket.local_addr().unwrap());
    (socket, address)
}

#[test]
fn a_mission_in_conflict_never_reaches_the_link() {
    let (socket, address) = deaf();
    let run = Desk::new().run(&format!("{SURVEY} --connect {address} --json"));
    assert_eq!(run.exits(1).says("nothing was sent").json()["conflicts"][0]["zone"], "SCHOOL");
    assert!(socket.recv(&mut [0; 300]).is_err());
}

#[test]
fn without_a_vehicle_it_gives_up() {
    let (_socket, address) = deaf();
    let line = format!("{SURVEY} --allow PROHIBITED --connect {address} --wait 1 --json");
    let run = Desk::new().run(&line).exits(2).says("no vehicle's heartbeat");
    let run = run.says("nothing on the vehicle was changed\nhint: check the address");
    assert_eq!(run.json()["states"]["mission"], "untouched");
}

#[test]
fn there_is_no_default_address() {
    let desk = Desk::new();
    desk.run(SURVEY).exits(2).says("--connect");
    desk.run(&format!("{SURVEY} --connect udpin:14550")).exits(2).says("HOST:PORT");
    let line = format!("{SURVEY} --allow PROHIBITED --connect serial:no-such-device");
    desk.run(&line).exits(2).says("cannot open serial:no-such-device");
}
