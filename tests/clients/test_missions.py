"""Written missions in pymavlink and MAVSDK, and fences and repairs measured with shapely."""

import json
from pathlib import Path

import pytest
import shapely
from mavsdk import ComponentType, Configuration, Mavsdk
from mavsdk.plugins.mission_raw import MissionRaw
from pymavlink import mavwp
from pymavlink.dialects.v20 import common as mavlink
from pyproj import Transformer

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "missions"
ZONES = EXAMPLES / "zones.geojson"
SURROUNDINGS = ["--zones", ZONES, "--ground", 420]
ROUTE = [*SURROUNDINGS, "--from", "47.902,15.9", "--to", "47.905,15.92"]


@pytest.fixture(scope="module")
def mavsdk():
    """MAVSDK's importer. It wants a vehicle, so it is handed one heartbeat, on no link."""
    link = mavlink.MAVLink(None, srcSystem=1, srcComponent=1)
    with Mavsdk(Configuration.create_with_component_type(ComponentType.GROUND_STATION)) as sdk:
        sdk.add_any_connection("raw://")
        sdk.pass_received_raw_bytes(link.heartbeat_encode(2, 12, 0, 0, 3).pack(link))
        yield MissionRaw(sdk.first_autopilot(10.0))


def metres(geometry, lon, lat):
    plane = f"+proj=aeqd +lat_0={lat} +lon_0={lon} +ellps=WGS84"
    project = Transformer.from_crs(4326, plane, always_xy=True).transform
    return shapely.transform(geometry, project, interleaved=False)


def test_pymavlink_loads_the_waypoints(wideberth, tmp_path):
    route = json.loads(wideberth("plan", *ROUTE, "-o", "r.waypoints", "--json").stdout)["waypoints"]
    loader = mavwp.MAVWPLoader()
    loader.load(str(tmp_path / "r.waypoints"))
    _, take_off, speed, *flown, land = loader.wpoints
    assert (take_off.command, speed.command, speed.param2, land.command) == (22, 178, 10, 21)
    assert [(item.command, item.frame, item.x, item.y, item.z) for item in flown] == [
        (16, 3, point["lat"], point["lon"], point["height_m"]) for point in route
    ]


def test_mavsdk_imports_the_plan_and_its_fence(wideberth, tmp_path, mavsdk):
    done = wideberth("plan", *ROUTE, "-o", "r.plan", "--json")
    route = json.loads(done.stdout)["waypoints"]
    plan = mavsdk.import_qgroundcontrol_mission(str(tmp_path / "r.plan"))
    assert [item.command for item in plan.mission_items] == [22, 178, *[16] * len(route), 21]
    for item, point in zip(plan.mission_items[2:-1], route, strict=True):
        assert (item.x, item.y) == (round(point["lat"] * 1e7), round(point["lon"] * 1e7))
    assert [item.command for item in plan.geofence_items] == [5002] * 8


def test_a_repaired_survey_keeps_its_items_and_the_margin(wideberth, tmp_path, mavsdk):
    wideberth("plan", "--mission", EXAMPLES / "survey.plan", *SURROUNDINGS, "-o", "r.plan")
    before, after = (
        mavsdk.import_qgroundcontrol_mission(str(path)).mission_items
        for path in (EXAMPLES / "survey.plan", tmp_path / "r.plan")
    )
    rest = ((item.command, item.param1, item.x, item.y, item.z) for item in after)
    assert all((item.command, item.param1, item.x, item.y, item.z) in rest for item in before)
    corners = [(item.y / 1e7, item.x / 1e7) for item in after if item.command in (16, 22)]
    flight = metres(shapely.LineString([*corners, corners[0]]), 15.9, 47.9)
    for zone in shapely.from_geojson(ZONES.read_text()).geoms:
        assert 30 <= flight.distance(metres(zone, 15.9, 47.9)) < 32


@pytest.mark.parametrize(
    ("name", "start", "goal", "budget"),
    [
        ("zones/at_ed269.json", "47.95,15.90", "47.75,16.45", 63),
        ("zones/at_ed269.json", "47.95,15.90", "47.75,16.45", 12),
        ("zones/lu_flat.geojson", "49.50,6.02", "49.75,6.40", 63),
    ],
)
def test_a_fence_covers_real_zones_and_spares_the_route(
    wideberth, tmp_path, data, name, start, goal, budget
):
    arguments = ["--zones", data / name, "--from", start, "--to", goal, "--fence-points", budget]
    report = json.loads(
        wideberth("plan", *arguments, "--ground", 300, "-o", "r.plan", "--json").stdout
    )
    wideberth("zones", data / name, "-o", "zones.geojson")
    features = json.loads((tmp_path / "zones.geojson").read_text())["features"]
    lat, lon = map(float, start.split(","))
    fence = json.loads((tmp_path / "r.plan").read_text())["geoFence"]
    shapes = [
        metres(shapely.Polygon([at[::-1] for at in polygon["polygon"]]), lon, lat)
        for polygon in fence["polygons"]
    ] + [
        metres(shapely.Point(circle["center"][::-1]), lon, lat).buffer(circle["radius"] + 0.2, 512)
        for circle in (entry["circle"] for entry in fence["circles"])
    ]
    points = sum(len(polygon["polygon"]) for polygon in fence["polygons"]) + len(fence["circles"])
    assert 0 < points <= budget
    line = [(point["lon"], point["lat"]) for point in report["waypoints"]]
    route = metres(shapely.LineString(line), lon, lat)
    assert all(shape.is_valid and shape.distance(route) > 10 for shape in shapes)

    polygons = [it["geometry"] for it in features if "Polygon" in it["geometry"]["type"]]
    zones = [metres(shapely.geometry.shape(polygon), lon, lat) for polygon in polygons]
    skirted = [zone for zone in zones if 29 < zone.distance(route) < 32]
    assert skirted and all(shapely.union_all(shapes).covers(zone) for zone in skirted)
