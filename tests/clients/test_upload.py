"""`upload` against MAVSDK's mission server, and pymavlink on TCP and a pseudo-terminal."""

import json
import os
import random
import select
import socket
import threading
import tty
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from mavsdk import ComponentType, Configuration, Mavsdk
from mavsdk.plugins.mission_raw_server import MissionRawServer
from pymavlink.dialects.v20 import ardupilotmega as mavlink

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "missions"
ZONES = EXAMPLES / "zones.geojson"


@contextmanager
def running(step):
    """Calls `step` over and over in another thread."""
    done = threading.Event()

    def loop():
        while not done.is_set():
            step()

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def mavsdk_vehicle(loss=0.0, seed=0, packets=None):
    """MAVSDK behind a loopback relay that loses packets, and goes dead after `packets` of them.

    Yields the relay's address and the missions that have arrived.
    """
    chance = random.Random(seed)
    missions, passed = [], []
    with (
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as front,
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as back,
        Mavsdk(Configuration.create_with_component_type(ComponentType.AUTOPILOT)) as sdk,
    ):
        front.bind(("127.0.0.1", 0))
        back.bind(("127.0.0.1", 0))
        server = MissionRawServer(sdk.server_component())
        server.subscribe_incoming_mission(lambda _, plan, *__: missions.append(plan.mission_items))
        sdk.add_any_connection(f"udpout://127.0.0.1:{back.getsockname()[1]}")
        peers = {}

        def relay():
            for source in select.select([front, back], [], [], 0.05)[0]:
                data, peers[source] = source.recvfrom(2048)
                sink = back if source is front else front
                alive = packets is None or len(passed) < packets
                if sink in peers and alive and chance.random() >= loss:
                    passed.append(data)
                    sink.sendto(data, peers[sink])

        with running(relay):
            yield f"udpout:127.0.0.1:{front.getsockname()[1]}", missions


class Autopilot:
    """The vehicle's side of the mission protocol in pymavlink, on any byte stream."""

    def __init__(self, read, write, armed=False):
        self.read, self.write, self.armed = read, write, armed
        self.link = mavlink.MAVLink(self, srcSystem=7, srcComponent=1)
        self.lists, self.heard, self.expected = {}, set(), 0

    def step(self):
        for message in self.link.parse_buffer(self.read()) or []:
            self.heard.add(message.get_type())
            self.answer(message)

    def answer(self, message):
        kind = message.get_type()
        if kind == "HEARTBEAT":
            self.write(b"boot chatter\n")
            self.link.heartbeat_send(2, 3, 128 * self.armed, 0, 3)
            self.link.attitude_send(0, 0, 0, 0, 0, 0, 0)
            return
        which = message.mission_type
        if kind == "MISSION_COUNT":
            self.expected, self.lists[which] = message.count, []
        items = self.lists[which]
        if kind == "MISSION_ITEM_INT" and message.seq == len(items):
            items.append(message)
        if kind in ("MISSION_COUNT", "MISSION_ITEM_INT"):
            if len(items) < self.expected:
                self.link.mission_request_send(255, 190, len(items), which)
            else:
                self.link.mission_ack_send(255, 190, 0, which)
        elif kind == "MISSION_REQUEST_LIST":
            self.link.mission_count_send(255, 190, len(items), which)
        elif kind == "MISSION_REQUEST_INT":
            item = items[message.seq]
            item.target_system, item.target_component = 255, 190
            self.link.send(item)


def reader(descriptor):
    return lambda: (
        os.read(descriptor, 4096) if select.select([descriptor], [], [], 0.05)[0] else b""
    )


@contextmanager
def serial_vehicle(armed=False):
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    vehicle = Autopilot(reader(ours), lambda data: os.write(ours, data), armed)
    with running(vehicle.step):
        yield f"serial:{os.ttyname(theirs)}:57600", vehicle
    os.close(ours)
    os.close(theirs)


@contextmanager
def tcp_vehicle():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        accepted = []

        def read():
            if not accepted and select.select([listener], [], [], 0.05)[0]:
                accepted.append(listener.accept()[0])
            with suppress(ConnectionResetError):
                return reader(accepted[0].fileno())() if accepted else b""
            return b""

        vehicle = Autopilot(read, lambda data: accepted[0].sendall(data))
        with running(vehicle.step):
            yield f"tcp:127.0.0.1:{listener.getsockname()[1]}", vehicle
        accepted[0].close()


@pytest.fixture
def upload(wideberth):
    """Uploads the example survey, repaired so that it is clear."""
    wideberth("plan", "--mission", EXAMPLES / "survey.plan", "--zones", ZONES, "-o", "clear.plan")

    def run(address, *more, status=0):
        arguments = ["clear.plan", "--zones", ZONES, "--connect", address, *more]
        return wideberth("upload", *arguments, status=(status,))

    return run


@pytest.mark.parametrize("loss", [0.0, 0.2])
def test_mavsdk_receives_the_plan(upload, tmp_path, loss):
    with mavsdk_vehicle(loss) as (address, missions):
        receipt = json.loads(upload(address, "--json").stdout)
    planned = json.loads((tmp_path / "clear.plan").read_text())["mission"]["items"]
    assert [(sent["list"], sent["items"]) for sent in receipt["lists"]] == [
        ("fence", 4),
        ("mission", len(planned)),
    ]
    assert receipt["retries"] > 0 or not loss
    arrived = [mission for mission in missions if mission][-1]
    for item, entry in zip(arrived, planned, strict=True):
        lat, lon, height = entry["params"][4:]
        assert (item.command, item.frame) == (entry["command"], entry["frame"])
        assert (item.x, item.y, item.z) == (round(lat * 1e7), round(lon * 1e7), height)


def test_a_vehicle_that_goes_silent_is_a_clear_failure(upload):
    with mavsdk_vehicle(packets=30) as (address, _):
        message = upload(address, status=2).stderr
    assert "went silent" in message and "do not fly" in message


@pytest.mark.parametrize("connect", [serial_vehicle, tcp_vehicle])
def test_ardupilot_gets_home_first_and_nothing_but_the_mission_protocol(upload, connect):
    with connect() as (address, vehicle):
        assert "vehicle 7" in upload(address, "--system", 7).stdout
    home, take_off = vehicle.lists[0][:2]
    assert (home.command, home.x, home.y, home.z) == (16, 479000000, 159000000, 420)
    assert take_off.command == 22
    assert [(corner.command, corner.param1) for corner in vehicle.lists[1]] == [(5001, 4)] * 4
    assert all(kind == "HEARTBEAT" or kind.startswith("MISSION_") for kind in vehicle.heard)


def test_an_armed_vehicle_gets_nothing(upload):
    with serial_vehicle(armed=True) as (address, vehicle):
        assert "armed" in upload(address, status=2).stderr
    assert vehicle.heard == {"HEARTBEAT"}
