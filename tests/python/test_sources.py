"""Zones in and out: files, shapes and pickles."""

import json
import math
import pickle
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
import shapely
import wideberth
from shapely.geometry import shape
from wideberth import _airspace

START, GOAL = (47.0, 15.0), (47.045, 15.13)


def test_every_way_of_giving_a_file_gives_the_same_zones(example, root, command):
    path = root / "examples/zones.json"
    assert example.zones == command("zones", path, "--json")["zones"]
    with path.open() as text, path.open("rb") as binary:
        for given in (
            path,
            str(path),
            path.read_bytes(),
            bytearray(path.read_bytes()),
            path.read_text(),
            json.loads(path.read_text()),
            text,
            binary,
        ):
            assert wideberth.load(given).zones == example.zones
    assert len(wideberth.load(path.parent.glob("zones.json"), [[path]])) == 2 * len(example)


def test_saved_zones_read_back(example):
    assert wideberth.load(example.save("zones.GeoJSON")).zones == example.zones
    assert len(wideberth.load(example.save("zones.kml"))) == len(example)
    with pytest.raises(wideberth.BadInput, match="format"):
        example.save("zones.txt")


def test_features_keep_their_properties_and_arrays_count_as_lists():
    ring = np.array([[15.0, 47.0], [15.1, 47.0], [15.1, 47.1], [15.0, 47.0]])
    feature = {
        "type": "Feature",
        "properties": {
            "name": "Yard <b>",
            "floors": np.int64(3),
            "area": math.nan,
            "fee": Decimal(2),
        },
        "geometry": {"type": "Polygon", "coordinates": [ring]},
    }
    with pytest.warns(wideberth.WideberthWarning):
        airspace = wideberth.load(feature, {"type": "Feature", "geometry": None})
    assert [zone["name"] for zone in airspace.zones] == ["Yard <b>"]
    assert len(airspace.skipped) == 1
    route = airspace.plan((47.2, 15.0), (47.2, 15.1))
    assert (route.summary["skipped"], route.warnings) == (airspace.skipped, airspace.warnings)
    again = pickle.loads(pickle.dumps(airspace)).plan((47.2, 15.0), (47.2, 15.1))
    assert (again.summary["skipped"], again.warnings) == (airspace.skipped, airspace.warnings)


def test_a_circle_goes_out_as_a_polygon_that_holds_it():
    circle = {"type": "Point", "coordinates": [5, 7], "extent": {"subType": "Circle", "radius": 90}}
    (feature,) = wideberth.load(circle, planar=True).__geo_interface__["features"]
    polygon = shape(feature["geometry"])
    assert polygon.exterior.is_ccw
    assert polygon.exterior.distance(shapely.Point(5, 7)) == pytest.approx(90)
    assert polygon.area == pytest.approx(math.pi * 90**2, rel=1e-3)


def test_an_airspace_is_a_source_too(example):
    assert wideberth.load(example).zones == example.zones


def test_a_route_goes_out_longitude_first(example):
    line = shape(example.plan(START, GOAL))
    assert (line.coords[0], line.coords[-1]) == (START[::-1], GOAL[::-1])
    for feature in example.__geo_interface__["features"]:
        if feature["properties"]["type"] != "NO_RESTRICTION":
            assert not line.intersects(shape(feature["geometry"]))


@pytest.mark.parametrize(
    "zones",
    [
        [],
        b"",
        b'{"type": "FeatureCollection", "features": [{"ty',
        None,
        7,
        np.zeros((4, 2)),
        {"a": object()},
        {"type": "Polygon", "coordinates": [[[0, 0], [1, math.nan], [1, 1], [0, 0]]]},
        shapely.box(500_000, 5_200_000, 500_100, 5_200_100),
    ],
)
def test_what_is_no_zone_is_refused(zones):
    with pytest.raises(wideberth.BadInput):
        wideberth.load(zones)


def test_a_missing_file_is_an_os_error():
    with pytest.raises(OSError, match=r"cannot read absent\.json") as caught:
        wideberth.load("absent.json")
    assert isinstance(caught.value, wideberth.FileError)


def test_expired_data_warns_also_after_pickling(example):
    dated = example.__geo_interface__ | {"metadata": {"validTo": "2020-01-01T00:00:00Z"}}
    airspace = pickle.loads(pickle.dumps(wideberth.load(dated)))
    with pytest.warns(wideberth.WideberthWarning, match="expired"):
        airspace.plan(START, GOAL)
    assert not airspace.plan(START, GOAL, depart="2019-01-01T00:00Z").warnings


def test_a_stored_pickle_still_loads():
    """If this fails, the format has changed: raise PICKLE_VERSION, and store a new sample."""
    here = Path(__file__).parent
    version, content = (here / "stored" / "airspace.hex").read_text().split(maxsplit=1)
    remarks = {"skipped": [], "warnings": []}
    stored = _airspace._unpickle(int(version), bytes.fromhex(content), remarks, frozenset())
    fresh = wideberth.load(here / "stored" / "airspace.json")
    assert (stored.zones, stored.__geo_interface__) == (fresh.zones, fresh.__geo_interface__)


def test_a_newer_or_damaged_pickle_is_refused(example):
    rebuild, (version, content, *rest) = example.__reduce__()
    with pytest.raises(wideberth.BadInput, match=f"format {version + 1}"):
        rebuild(version + 1, b"of another kind")
    for size in range(0, len(content), 37):
        with pytest.raises(wideberth.BadInput, match="damaged"):
            rebuild(version, content[:size], *rest)


@pytest.mark.filterwarnings("ignore::wideberth.WideberthWarning")
def test_real_files_pickle_exactly(real):
    unreadable = {"be_openair_2001.txt", "de_openaip.aip", "gb_aixm51.xml"}
    for path in sorted(it for it in (real / "zones").iterdir() if it.name not in unreadable):
        airspace = wideberth.load(path)
        copy = pickle.loads(pickle.dumps(airspace))
        assert (copy.zones, copy.skipped) == (airspace.zones, airspace.skipped)
        assert copy.save("copy.json").read_bytes() == airspace.save("first.json").read_bytes()
