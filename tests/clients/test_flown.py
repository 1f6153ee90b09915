"""An autopilot of the tests' own flies missions as written, and wideberth has to agree with it."""

import csv
import json
import os
import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import shapely
from autopilot import Aircraft, Flight
from pyproj import Proj

SEEDS = range(int(os.environ.get("FLIGHTS", "24")))
PLANE = Proj(proj="aeqd", lat_0=47.5, lon_0=15.5, ellps="WGS84")
DEPART = datetime(2031, 5, 1, 9, tzinfo=UTC)


def clock(seconds):
    return f"{DEPART + timedelta(seconds=round(seconds)):%Y-%m-%dT%H:%M:%SZ}"


def typed(x, y):
    return "{1:.7f},{0:.7f}".format(*PLANE(x, y, inverse=True))


def write_discs(path, discs, plane=PLANE):
    features = [
        {
            "type": "Feature",
            "properties": {"id": str(number), "radius": radius, **more},
            "geometry": {"type": "Point", "coordinates": plane(x, y, inverse=True)},
        }
        for number, (x, y, radius, more) in enumerate(discs)
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def random_aircraft(rng, airframe):
    speed = rng.uniform(6, 16) if airframe == "rotor" else rng.uniform(15, 26)
    aircraft = Aircraft(
        airframe,
        round(speed, 1),
        climb=round(rng.uniform(3, 6), 1),
        descent=round(rng.uniform(2.5, 4), 1),
        turn_radius=round(speed**2 / rng.uniform(5, 10)),
        acceptance=rng.choice([5, 50, 90]),
        period=rng.uniform(14, 17),
        launch_heading=rng.uniform(0, 360),
    )
    wind = round(rng.uniform(0, 360)), round(rng.choice([0, 0.15, 0.3]) * speed, 1)
    options = ["--airframe", airframe, "--speed", aircraft.speed, "--wind", f"{wind[0]},{wind[1]}"]
    options += ["--climb-rate", aircraft.climb, "--descent-rate", aircraft.descent]
    options += ["--turn-radius", aircraft.turn_radius] * (airframe != "rotor")
    options += ["--launch-heading", aircraft.launch_heading] * (rng.random() < 0.4)
    return aircraft, wind, options


def hills(east, north):
    return 400 + 30 * np.sin(east / 900) * np.cos(north / 1100)


@pytest.fixture(scope="module")
def tile(tmp_path_factory):
    path = tmp_path_factory.mktemp("terrain") / "N47E015.hgt"
    grid = np.meshgrid(np.linspace(15, 16, 1201), np.linspace(48, 47, 1201))
    np.round(hills(*PLANE(*grid))).astype(">i2").tofile(path)
    return path


@pytest.mark.parametrize("name", ["plane_circuit", "vtol_delivery", "copter_slopes", "copter_wind"])
def test_this_autopilot_flies_as_ardupilot_does(name, data, tmp_path):
    aircraft = {
        "plane": Aircraft("wing", 22, 10, 5, acceptance=50),
        "vtol": Aircraft("vtol", 25, 3, 1.5),
        "copter": Aircraft("rotor", 10.2),
    }[name.split("_")[0]]
    rows = (data / "flown" / f"{name}.waypoints").read_text().splitlines()
    if aircraft.airframe == "vtol":
        # ArduPlane transitions without being told.
        rows.insert(3, "0\t0\t2\t3000\t4\t0\t0\t0\t0\t0\t0\t1")
        rows[-1:] = [rows[-1].replace("\t85\t", "\t16\t").replace("\t0\t1", "\t50\t1"), rows[-1]]
    renumbered = ["\t".join([str(n), *row.split("\t")[1:]]) for n, row in enumerate(rows[1:])]
    (tmp_path / "m.waypoints").write_text("\n".join([rows[0], *renumbered]) + "\n")
    flight = Flight(tmp_path / "m.waypoints", aircraft, (270, 6 * name.endswith("wind")))
    real = list(csv.DictReader((data / "flown" / f"{name}.csv").open()))
    line = shapely.LineString([row[1:3] for row in flight.track])
    gaps = [line.distance(shapely.Point(flight.plane(row["lon"], row["lat"]))) for row in real]
    assert max(gaps) < 35
    assert flight.time == pytest.approx(float(real[-1]["time_s"]), rel=0.2)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_planned_flight_is_flown_clear_and_on_time(seed, wideberth, tmp_path, tile):
    rng = random.Random(seed)
    aircraft, wind, options = random_aircraft(rng, ["rotor", "wing", "vtol"][seed % 3])
    on_hills = seed % 2
    options += ["--terrain", tile] if on_hills else ["--ground", 400]
    discs = []
    for _ in range(10):
        opens = rng.uniform(-500, 1500)
        hours = {"startDateTime": clock(opens), "endDateTime": clock(opens + 600)}
        limits = rng.choice([{}, {}, hours, {"upper": "40 m AGL"}, {"lower": "90 m AGL"}])
        discs.append(
            (rng.uniform(2200, 5800), rng.uniform(-900, 900), rng.uniform(30, 400), limits)
        )
    write_discs(tmp_path / "zones.geojson", discs)
    options += ["--zones", "zones.geojson", "--depart", clock(0), "--slack", 30]
    stops = ["--from", typed(0, 0), "--to", typed(8000, 0), *["--return"] * (rng.random() < 0.3)]
    done = wideberth("plan", *options, *stops, "-o", "a.plan", "-o", "a.waypoints", "--json")
    summary = json.loads(done.stdout)

    for name in ("a.plan", "a.waypoints"):
        checked = json.loads(wideberth("check", name, *options, "--json").stdout)
        assert checked["duration_s"] == pytest.approx(summary["flight_time_s"], abs=0.01)
        flight = Flight(tmp_path / name, aircraft, wind)
        times, east, north, heights = np.array(flight.track).T
        altitudes = flight.home_m + heights
        above = altitudes - (hills(east, north) if on_hills else 400)
        assert flight.time == pytest.approx(summary["flight_time_s"], rel=0.1)
        assert above.min() > -2
        assert abs(above[-1]) < 3
        among_zones = (east > 2200) & (east < 5800)
        assert 27 < above[among_zones].min() <= above.max() < 123
        # It may use up 5 m of each margin.
        for x, y, radius, limits in discs:
            inside = np.hypot(east - x, north - y) < radius + 25
            inside &= (above < 45) if "upper" in limits else True
            inside &= (above > 85) if "lower" in limits else True
            if "startDateTime" in limits:
                opens = (datetime.fromisoformat(limits["startDateTime"]) - DEPART).total_seconds()
                inside &= (times > opens) & (times < opens + 600)
            assert not inside.any(), (x, y, radius, limits)


@pytest.mark.parametrize("seed", SEEDS)
def test_wherever_a_wing_flies_there_is_a_conflict(seed, wideberth, tmp_path):
    """The missions have sharp corners, short legs, acceptance radii and steep climbs."""
    rng = random.Random(seed)
    aircraft, wind, options = random_aircraft(rng, "wing")
    rows, at, heading = [(0, 16, 0, 0, 0j, 400), (3, 22, 0, 0, 0j, 40)], 0j, rng.uniform(0, 7)
    for _ in range(8):
        heading += rng.choice([0.2, 1, 3.1]) * rng.uniform(-1, 1)
        at += rng.choice([60, 250, 900]) * rng.uniform(1, 2) * np.exp(1j * heading)
        acceptance, pass_by = rng.choice([(0, 0)] * 4 + [(200, 0), (0, 150)])
        rows.append((3, 16, acceptance, pass_by, at, rng.uniform(50, 110)))
    rows.append((3, 21, 0, 0, at + 1500 * np.exp(1j * rng.uniform(0, 7)), 0))
    lines = ["QGC WPL 110"]
    for number, (frame, command, acceptance, pass_by, at, height) in enumerate(rows):
        fields = [number, 0, frame, command, 0, acceptance, pass_by, 0]
        lines.append("\t".join(map(str, [*fields, *typed(at.real, at.imag).split(","), height, 1])))
    (tmp_path / "m.waypoints").write_text("\n".join(lines) + "\n")

    marks = []
    for time, x, y, height in Flight(tmp_path / "m.waypoints", aircraft, wind).track[::15]:
        limits = {"lower": f"{399 + height} m AMSL", "upper": f"{401 + height} m AMSL"}
        hours = {"startDateTime": clock(time - 1), "endDateTime": clock(time + 1)}
        marks.append((x, y, 1, limits | hours))
    write_discs(tmp_path / "marks.geojson", marks)
    options += ["--zones", "marks.geojson", "--ground", 400, "--depart", clock(0), "--slack", 10]
    options += ["--margin", 10, "--vertical-margin", 5, "--json"]
    conflicts = json.loads(wideberth("check", "m.waypoints", *options, status=(1,)).stdout)[
        "conflicts"
    ]
    found = {conflict["zone"] for conflict in conflicts}
    assert [mark for number, mark in enumerate(marks) if str(number) not in found] == []
