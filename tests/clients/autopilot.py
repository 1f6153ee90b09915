"""A small autopilot that flies a mission file as written. It shares no code with wideberth.

A rotor follows straight lines in a flat frame. A wing is a point that banks under L1 guidance
(Park, Deyst and How, 2004). `test_flown.py` holds it to ArduPilot's own tracks.
"""

import cmath
import json
import math
from dataclasses import dataclass
from pathlib import Path

from pymavlink import mavwp
from pyproj import Proj

STEP_S = 0.1
GRAVITY = 9.81


@dataclass
class Aircraft:
    airframe: str
    speed: float
    climb: float = 2.5
    descent: float = 1.5
    turn_radius: float = 50
    # These are the autopilot's settings and the pilot's choice, which no mission holds.
    acceptance: float = 90
    period: float = 17
    launch_heading: float = 0


def load(path):
    """Home, and each item's command and seven parameters."""
    if Path(path).suffix == ".plan":
        body = json.loads(Path(path).read_text())["mission"]
        items = [(it["command"], [p or 0 for p in it["params"]]) for it in body["items"]]
        return body["plannedHomePosition"], items
    loader = mavwp.MAVWPLoader()
    loader.load(str(path))
    rows = [
        (it.command, [it.param1, it.param2, it.param3, it.param4, it.x, it.y, it.z])
        for it in loader.wpoints
    ]
    # pymavlink rounds positions to single precision, so they are read again.
    for (_, params), line in zip(rows, Path(path).read_text().splitlines()[1:], strict=True):
        params[4:6] = map(float, line.split("\t")[8:10])
    return rows[0][1][4:], rows[1:]


def cross(a, b):
    return (a.conjugate() * b).imag


def dot(a, b):
    return (a.conjugate() * b).real


def clamp(value, least, most):
    return min(max(value, least), most)


class Flight:
    """Positions are complex: metres east and north of home. `track` has a row for every step."""

    def __init__(self, path, aircraft, wind=(0, 0)):
        (lat, lon, self.home_m), items = load(path)
        self.plane = Proj(proj="aeqd", lat_0=lat, lon_0=lon, ellps="WGS84")
        self.aircraft = aircraft
        self.wind = -wind[1] * self.bearing(wind[0])
        self.at = self.came_from = 0j
        self.heading, self.bank = self.bearing(aircraft.launch_heading), 0
        self.height, self.time, self.speed = 0, 0, aircraft.speed
        self.on_wings = False
        self.track = []
        self.later = [self.place(params) for command, params in items if command in (16, 21, 85)]
        for command, params in items:
            self.run(command, params)

    def place(self, params):
        lat, lon = params[4:6]
        return complex(*self.plane(lon, lat)) if lat or lon else self.at

    @staticmethod
    def bearing(degrees):
        return cmath.exp(1j * math.radians(90 - degrees))

    def tick(self, velocity, rise):
        self.at += velocity * STEP_S
        self.height += clamp(rise, -self.aircraft.descent * STEP_S, self.aircraft.climb * STEP_S)
        self.time += STEP_S
        self.track.append((self.time, self.at.real, self.at.imag, self.height))
        assert self.time < 20_000, "the flight does not end"

    def run(self, command, params):
        to, height = self.place(params), params[6]
        if command in (16, 21, 85):
            self.later.pop(0)
        if command in (22, 84):
            self.take_off(height)
        elif command == 178:
            self.speed = params[1]
        elif command == 3000:
            self.transition(to_wing=params[0] == 4)
        elif command == 16 and self.on_wings:
            self.follow(to, height, params[1], params[2])
        elif command == 16:
            self.hover_to(to, height)
        elif command == 21 and self.aircraft.airframe == "wing":
            self.follow(to, height, landing=True)
        elif command in (21, 85):
            self.transition(to_wing=False)
            self.hover_to(to, self.height)
            while self.height > height + 1e-6:
                rate = 0.5 if self.height < height + 10 else self.aircraft.descent
                self.tick(0j, max(-rate * STEP_S, height - self.height))
        else:
            raise NotImplementedError(command)

    def take_off(self, height):
        is_wing = self.aircraft.airframe == "wing"
        for step in range(30):
            self.tick(self.heading * self.speed * step / 30 * is_wing, 0)
        while self.height < height - 1e-6:
            # A wing climbs out at full throttle.
            self.tick((self.heading * self.speed * 1.2 + self.wind) * is_wing, height - self.height)
        for _ in range(10 * is_wing):
            self.tick(self.heading * self.speed + self.wind, 0)
        self.on_wings, self.came_from = is_wing, self.at

    def transition(self, to_wing):
        """It brakes in a straight line. On wings it sets off at speed, which turns widest."""
        if self.on_wings and not to_wing:
            velocity = self.heading * self.speed + self.wind
            while abs(velocity) > 0.25:
                velocity -= velocity / abs(velocity) * 2.5 * STEP_S
                self.tick(velocity, 0)
            self.speed = 5
        self.on_wings = to_wing

    def hover_to(self, to, height):
        length, rise = abs(to - self.at), height - self.height
        seconds = max(rise / self.aircraft.climb, -rise / self.aircraft.descent)
        if length:
            course = (to - self.at) / length
            across = cross(course, self.wind)
            most = dot(course, self.wind) + math.sqrt(self.aircraft.speed**2 - across**2)
            seconds = max(seconds, length / min(self.speed, most))
        steps = math.ceil(seconds / STEP_S)
        velocity = (to - self.at) / max(steps, 1) / STEP_S
        for _ in range(steps):
            self.tick(velocity, rise / steps)
        self.came_from = to

    def follow(self, to, height, acceptance=0, pass_by=0, landing=False):
        """Flies the line to a waypoint until it is near, or past it."""
        start, start_height = self.came_from, self.height
        self.came_from, length = to, abs(to - start)
        if not length:
            return
        course = (to - start) / length
        end = to + course * pass_by
        near = 0 if landing else acceptance or self.aircraft.acceptance
        # It turns later for a shallow corner.
        share = 1 if acceptance else min(1, self.corner(to, course) / (math.pi / 2))
        while dot(self.at - end, course) < 0:
            velocity = self.heading * self.speed + self.wind
            ahead = 0.75 * self.aircraft.period * abs(velocity) / math.pi
            if abs(self.at - end) < (near if acceptance else min(near, ahead)) * share:
                return
            along, aside = dot(self.at - start, course), cross(course, self.at - start)
            aim = course * cmath.exp(-1j * math.asin(clamp(aside / ahead, -0.7071, 0.7071)))
            if along < -0.7071 * abs(self.at - start) and abs(self.at - start) > ahead:
                aim = start - self.at
            error = clamp(cmath.phase(aim / velocity), -math.pi / 2, math.pi / 2)
            most = self.aircraft.speed**2 / self.aircraft.turn_radius
            sideways = clamp(2.25 * abs(velocity) ** 2 / ahead * math.sin(error), -most, most)
            self.bank += (math.atan(sideways / GRAVITY) - self.bank) * STEP_S / 0.6
            self.heading *= cmath.exp(1j * GRAVITY * math.tan(self.bank) / self.speed * STEP_S)
            is_step = abs(height - start_height) < 15 and not landing
            done = 1 if is_step else clamp(along / length, 0, 1)
            self.tick(velocity, start_height + (height - start_height) * done - self.height)

    def corner(self, at, course):
        later = [it for it in self.later if it != at]
        return abs(cmath.phase((later[0] - at) / course)) if later else math.pi / 2
