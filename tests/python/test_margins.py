"""Margins by class or file, and buildings with a height from their levels."""

import json
import pickle
from pathlib import Path

import pytest
import shapely
import wideberth

TRIP = (-100, 0), (100, 0)


def write(name, south, north, properties):
    geometry = shapely.box(-5, south, 5, north).__geo_interface__
    feature = {"type": "Feature", "properties": properties, "geometry": geometry}
    Path(name).write_text(json.dumps(feature))
    return Path(name).absolute()


@pytest.fixture
def files():
    return [
        write("air.json", 20, 900, {"class": "CTR"}),
        write("sheds.json", -900, -20, {"building:levels": "2"}),
    ]


def test_a_files_margin_holds_also_after_pickling(files):
    airspace = wideberth.load(files, planar=True)
    assert airspace.plan(*TRIP).length_m > 1800
    for each in (airspace, pickle.loads(pickle.dumps(airspace))):
        route = each.plan(*TRIP, margin_for={"sheds.json": 5})
        line = shapely.LineString([(point["x"], point["y"]) for point in route.waypoints])
        assert line.distance(shapely.box(-5, 20, 5, 900)) == pytest.approx(30)
        assert line.distance(shapely.box(-5, -900, 5, -20)) == pytest.approx(route.clearance_m)
        assert each.check(route, margin=5, margin_for={"CTR": 30})
        assert not each.check(route, margin=5, margin_for={"CTR": 30, "air.json": 31})
    for wrong in ({"CTR": -1}, {"CTR": "wide"}, ["CTR"]):
        with pytest.raises(wideberth.BadInput, match="margin_for"):
            airspace.plan(*TRIP, margin_for=wrong)


def test_levels_give_a_height_when_asked(files):
    with pytest.warns(wideberth.WideberthWarning, match="1 building has a height"):
        sheds = wideberth.load(files[1], planar=True, level_height=3)
    assert sheds.zones[0]["volumes"][0]["ceiling"] == {"reference": "AGL", "height_m": 6}
    with pytest.raises(wideberth.BadInput, match="from 2 to 20 m"):
        wideberth.load(files, planar=True, level_height=0)
