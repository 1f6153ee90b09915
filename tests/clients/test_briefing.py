"""The briefing's volumes and hashes, measured by others."""

import hashlib
import json
from pathlib import Path

import geopandas
import pytest

ZONES = Path(__file__).resolve().parents[2] / "examples/zones.json"


def test_each_volume_is_the_route_buffered_by_its_distance(wideberth, tmp_path):
    place = ["--zones", ZONES, "--ground", 300]
    trip = ["--from", "47.0,15.0", "--to", "47.045,15.13"]
    wideberth("plan", *place, *trip, "-o", "a.plan", "-o", "a.geojson")
    outputs = ["-o", "v.geojson", "-o", "v.kml", "--json"]
    result = json.loads(wideberth("brief", "a.plan", *place, "--size", 2, *outputs).stdout)
    plane = "+proj=aeqd +lat_0=47 +lon_0=15"
    line = geopandas.read_file(tmp_path / "a.geojson").to_crs(plane).geometry[0]
    contingency = 3 + result["contingency_m"]
    distances = [3, contingency, contingency + result["ground_risk_buffer_m"]]
    for name in ("v.geojson", "v.kml"):
        volumes = geopandas.read_file(tmp_path / name).to_crs(plane).geometry
        for volume, distance in zip(volumes, distances, strict=True):
            assert volume.contains(line.buffer(distance - 0.01))
            assert volume.area == pytest.approx(line.buffer(distance).area, rel=1e-3)
    files = [tmp_path / "a.plan", ZONES]
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
    assert [each["sha256"] for each in result["inputs"]] == digests
