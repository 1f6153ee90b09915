"""`upload` against MAVSDK's mission server, and pymavlink on TCP and a pseudo-terminal."""

import json
import math
import os
import random
import select
import signal
import socket
import subprocess
import threading
import tty
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from mavsdk import ComponentType, Configuration, Mavsdk
from mavsdk.plugins.mission_raw_server import MissionRawServer
from pymavlink.dialects.v20 import ardupilotmega as mavlink

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "missions"
SURROUNDINGS = ["--zones", EXAMPLES / "zones.geojson", "--ground", "420"]

SENDABLE = {
    "HEARTBEAT",
    "MISSION_REQUEST_LIST",
    "MISSION_COUNT",
    "MISSION_ACK",
    "MISSION_REQUEST_INT",
    "MISSION_ITEM_INT",
}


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


ARDUPILOT, PX4 = mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, mavlink.MAV_AUTOPILOT_PX4
MISSION, FENCE, RALLY = range(3)


def store_as_ardupilot(item):
    """Rounds `item` as ArduPilot does, and tells whether it is taken."""
    if item.command == mavlink.MAV_CMD_NAV_FENCE_RETURN_POINT:
        item.frame, item.z = 0, 0
    elif item.command == mavlink.MAV_CMD_NAV_RALLY_POINT:
        item.z = int(item.z)
    elif item.command == mavlink.MAV_CMD_NAV_LOITER_TURNS and abs(item.param3) > 255:
        item.param3 = int(item.param3 / 10) * 10
    elif item.command == mavlink.MAV_CMD_NAV_LAND:
        item.param4 = 1
    elif item.command == mavlink.MAV_CMD_NAV_WAYPOINT:
        item.param1 = int(item.param1)
    return not any(map(math.isnan, [item.param1, item.param2, item.param3, item.z]))


def store_as_px4(item):
    """The same for PX4, which takes a command in one kind of frame only."""
    if item.command == mavlink.MAV_CMD_CONDITION_DELAY:
        item.command = mavlink.MAV_CMD_NAV_DELAY
    has_position = item.command in (16, 17, 19, 21, 22, 31, 84, 85, 195) or item.command >= 5000
    return item.frame in ((0, 3) if has_position else (2,))


class Autopilot:
    """The vehicle's side of the mission protocol in pymavlink, on any byte stream.

    It stops answering at the first item of the list `stalls_in`.
    """

    def __init__(self, read, write, armed=False, firmware=ARDUPILOT, kind=2, stalls_in=None):
        self.read, self.write, self.armed = read, write, armed
        self.firmware, self.kind, self.stalls_in = firmware, kind, stalls_in
        self.link = mavlink.MAVLink(self, srcSystem=7, srcComponent=1)
        self.lists, self.heard, self.expected = {MISSION: [], FENCE: [], RALLY: []}, set(), 0
        self.stalled = threading.Event()

    def step(self):
        for message in self.link.parse_buffer(self.read()) or []:
            self.heard.add(message.get_type())
            self.answer(message)

    def answer(self, message):
        kind = message.get_type()
        if kind == "HEARTBEAT":
            self.write(b"boot chatter\n")
            self.link.heartbeat_send(self.kind, self.firmware, 128 * self.armed, 0, 3)
            self.link.attitude_send(0, 0, 0, 0, 0, 0, 0)
            return
        which = message.mission_type
        items = self.lists[which]
        if kind == "MISSION_COUNT":
            self.expected = message.count
            items.clear()
            self.ask_on(which)
        elif kind == "MISSION_ITEM_INT":
            self.take(message, which)
        elif kind == "MISSION_REQUEST_LIST":
            self.link.mission_count_send(255, 190, len(items), which)
        elif kind == "MISSION_REQUEST_INT":
            item = items[message.seq]
            item.target_system, item.target_component = 255, 190
            self.link.send(item)

    def take(self, item, which):
        store = store_as_ardupilot if self.firmware == ARDUPILOT else store_as_px4
        if which == self.stalls_in:
            self.stalled.set()
        elif not store(item):
            self.link.mission_ack_send(255, 190, mavlink.MAV_MISSION_UNSUPPORTED, which)
        else:
            if item.seq == len(self.lists[which]):
                self.lists[which].append(item)
            self.ask_on(which)

    def ask_on(self, which):
        if len(self.lists[which]) < self.expected:
            self.link.mission_request_send(255, 190, len(self.lists[which]), which)
        else:
            self.link.mission_ack_send(255, 190, 0, which)


def reader(descriptor):
    return lambda: (
        os.read(descriptor, 4096) if select.select([descriptor], [], [], 0.05)[0] else b""
    )


@contextmanager
def serial_vehicle(**traits):
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    vehicle = Autopilot(reader(ours), lambda data: os.write(ours, data), **traits)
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
    wideberth("plan", "--mission", EXAMPLES / "survey.plan", *SURROUNDINGS, "-o", "clear.plan")

    def run(address, *more, status=0):
        arguments = ["clear.plan", *SURROUNDINGS, "--connect", address, *more]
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
        assert (item.x, item.y) == (round(lat * 1e7), round(lon * 1e7))
        assert item.z == pytest.approx(height, abs=1e-5)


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
    assert vehicle.heard == SENDABLE


def test_an_armed_vehicle_gets_nothing(upload):
    with serial_vehicle(armed=True) as (address, vehicle):
        assert "armed" in upload(address, status=2).stderr
    assert vehicle.heard == {"HEARTBEAT"}


@pytest.fixture
def send(wideberth, tmp_path):
    """Uploads rows of command and parameters, all in frame 3 as Mission Planner writes them."""

    def run(address, rows, *more, status=0):
        lines = ["QGC WPL 110", "0 1 0 16 0 0 0 0 47.9 15.9 420 1"]
        lines += [f"{number} 0 3 {row} 1" for number, row in enumerate(rows, 1)]
        (tmp_path / "rows.waypoints").write_text("\n".join(lines))
        arguments = ["rows.waypoints", *SURROUNDINGS, "--connect", address, "--system", 7, *more]
        return wideberth("upload", *arguments, status=(status,))

    return run


TAKE_OFF, LAND = "22 0 0 0 0 0 0 50", "21 0 0 0 0 0 0 0"
WAYPOINT = "16 0 0 0 0 47.896 15.896 50"
HOP = [TAKE_OFF, WAYPOINT, LAND]
MARKERS = [
    "5003 3000 0 0 0 47.9 15.9 0",
    "5000 0 0 0 0 47.899 15.9 60",
    "5100 0 0 0 0 47.8995 15.899 45.72",
]


def test_px4_gets_real_positions_and_frame_2_for_what_has_none(send):
    orders = ["178 1 8 -1 0 47.9 15.9 0", "203 0 0 0 0 1 0 0", "112 3 0 0 0 0 0 0"]
    with serial_vehicle(firmware=PX4) as (address, vehicle):
        send(address, [TAKE_OFF, WAYPOINT, *orders, "19 5 0 0 0 nan nan 50", LAND])
    home, waypoint = (479000000, 159000000), (478960000, 158960000)
    assert [(item.command, item.frame, (item.x, item.y)) for item in vehicle.lists[MISSION]] == [
        (22, 3, home),
        (16, 3, waypoint),
        (178, 2, (0, 0)),
        (203, 2, (1, 0)),
        (93, 2, (0, 0)),
        (19, 3, waypoint),
        (21, 3, waypoint),
    ]


def test_what_ardupilot_rounds_is_accepted_unless_it_changes_the_timing(send):
    circle = "18 1 0 267 0 47.894 15.894 50"
    with serial_vehicle() as (address, _):
        receipt = json.loads(send(address, [TAKE_OFF, circle, LAND, *MARKERS], "--json").stdout)
        assert {sent["list"]: sent["altered"] for sent in receipt["lists"]} == {
            "fence": ["item 2: the altitude was 60, and is 0"],
            "rally": ["item 1: the altitude was 45.72, and is 45"],
            "mission": ["item 2: parameter 3 was 267, and is 260"],
        }
        message = send(address, [TAKE_OFF, "16 2.5 0 0 0 47.896 15.896 50", LAND], status=2).stderr
    assert "item 2: parameter 1 was 2.5, and is 2" in message and "do not fly" in message


def test_an_old_fence_and_old_rally_points_are_reported(send):
    with serial_vehicle() as (address, _):
        assert "stays in force" not in send(address, [*HOP, *MARKERS]).stderr
        done = send(address, HOP)
        kept = json.loads(send(address, HOP, "--json").stdout)["kept"]
    assert "old fence stays in force" in done.stderr
    assert "old rally list stays in force" in done.stderr and "47.8995,15.899" in done.stdout
    assert [(held["list"], held["items"]) for held in kept] == [("fence", 2), ("rally", 1)]
    assert kept[1]["positions"] == [{"lat": 47.8995, "lon": 15.899}]


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (mavlink.MAV_TYPE_FIXED_WING, "--airframe wing"),
        (mavlink.MAV_TYPE_VTOL_TILTROTOR, "--airframe vtol"),
        (mavlink.MAV_TYPE_GROUND_ROVER, "a rover"),
    ],
)
def test_another_kind_of_vehicle_gets_nothing(upload, send, kind, words):
    with serial_vehicle(kind=kind) as (address, vehicle):
        for done in [upload(address, status=2), send(address, HOP, status=2)]:
            assert words in done.stderr and "nothing on the vehicle was changed" in done.stderr
    assert vehicle.heard == {"HEARTBEAT"}


@pytest.mark.usefixtures("upload")
def test_ctrl_c_tells_what_became_of_each_list(binary, tmp_path):
    with serial_vehicle(stalls_in=MISSION) as (address, vehicle):
        command = [binary, "upload", "clear.plan", *SURROUNDINGS, "--connect", address, "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
            assert vehicle.stalled.wait(30)
            process.send_signal(signal.SIGINT)
            stdout, stderr = process.communicate(timeout=5)
    assert process.returncode == 2
    states = {"fence": "replaced", "rally": "untouched", "mission": "partial"}
    assert json.loads(stdout) == {"error": "the upload was cancelled", "states": states}
    assert "rally list: untouched\nmission: may be partly written\nhint: do not fly" in stderr
    assert vehicle.heard == SENDABLE
