"""The zone readers against aerofiles, shapely, pyproj and Python's own parsers."""

import json
import re
import xml.etree.ElementTree as ET
import zipfile

import numpy as np
import pytest
import shapely
from aerofiles.openair import Reader
from pyproj import Geod

GEOD = Geod(ellps="WGS84")
NAUTICAL_MILE = 1852
KML = "{http://www.opengis.net/kml/2.2}"


@pytest.fixture
def convert(wideberth, tmp_path):
    def run(path):
        wideberth("zones", path, "-o", "out.geojson")
        return json.loads((tmp_path / "out.geojson").read_text())["features"]

    return run


def outline_points(elements):
    """Points of an aerofiles outline as lon, lat, with its arcs followed on the ellipsoid.

    Also returns how far an arc may stray: its tolerance plus the gap between its two radii.
    """
    points, slack = [], 0.0
    for element in elements:
        if element["type"] == "point":
            points.append(element["location"][::-1])
            continue
        centre = element["center"][::-1]
        (first, _, start), (last, _, end) = (
            GEOD.inv(*centre, *element[key][::-1]) for key in ("start", "end")
        )
        sweep = (last - first) % 360 if element["clockwise"] else -((first - last) % 360)
        count = int(abs(sweep) * 4) + 2
        lons, lats, _ = GEOD.fwd(
            np.full(count, centre[0]),
            np.full(count, centre[1]),
            np.linspace(first, first + sweep, count),
            np.linspace(start, end, count),
        )
        points.extend(zip(lons, lats, strict=True))
        slack = max(slack, abs(start - end) + 1.1 + 2e-4 * start)
    return np.array(points), slack


def in_metres(points, origin):
    lons, lats = np.full(len(points), origin[0]), np.full(len(points), origin[1])
    bearings, _, distances = GEOD.inv(lons, lats, points[:, 0], points[:, 1])
    # A central projection, so that geodesic edges stay straight.
    radii, angles = 6.38e6 * np.tan(distances / 6.38e6), np.radians(bearings)
    return np.column_stack([radii * np.sin(angles), radii * np.cos(angles)])


@pytest.mark.parametrize("name", ["ch_openair.txt", "si_openair_v2.txt", "ca_openair.txt"])
def test_openair_outlines_agree_with_aerofiles(convert, data, name):
    path = data / "zones" / name
    # aerofiles knows neither the lines that version 2 added nor seconds written as `31.`.
    lines = re.sub(r"(:\d\d\.)([NSEW])", r"\g<1>0\2", path.read_text("utf-8-sig")).splitlines()
    records = list(Reader(line for line in lines if not re.match("A[AFGY] ", line)))
    assert [error for _, error in records if error] == []
    for (record, _), feature in zip(records, convert(path), strict=True):
        assert feature["properties"]["name"][0]["text"] == record["name"].strip()
        geometry, elements = feature["geometry"], record["elements"]
        if elements[0]["type"] == "circle":
            [circle] = elements
            assert geometry["coordinates"] == pytest.approx(circle["center"][::-1], abs=1e-9)
            assert geometry["extent"]["radius"] == pytest.approx(circle["radius"] * NAUTICAL_MILE)
            continue
        theirs, slack = outline_points(elements)
        [ours] = np.array(geometry["coordinates"])
        if slack == 0 and len(theirs) > 2:
            assert np.allclose(ours[: len(theirs)], theirs, rtol=0, atol=1e-9), record["name"]
            assert len(ours) - len(theirs) in (0, 1)
            continue
        ours, theirs = in_metres(ours, theirs[0]), in_metres(theirs, theirs[0])
        area = shapely.make_valid(shapely.Polygon(ours), method="structure")
        covered = shapely.union(area, shapely.LineString(ours))
        # Where a published outline crosses itself at a cusp, its tail reaches out by centimetres.
        assert shapely.distance(covered, shapely.points(theirs)).max() < 0.1, record["name"]
        edge = shapely.LineString([*theirs, theirs[0]])
        assert shapely.distance(edge, shapely.points(ours)).max() < slack + 1.5, record["name"]


def closed(rings):
    return [[at[:2] for at in ring + ring[:1] * (ring[0] != ring[-1])] for ring in rings]


@pytest.mark.parametrize(
    "name",
    [
        "zones/at_ed269.json",
        "zones/se_ed318.json",
        "zones/lu_flat.geojson",
        "zones/se_lfv_restricted.geojson",
        "buildings/helsinki.geojson",
        "buildings/monaco_region.geojson",
    ],
)
def test_json_coordinates_are_kept_to_the_last_bit(convert, data, name):
    source = json.loads((data / name).read_text(encoding="utf-8-sig"))
    if isinstance(source, list):
        shapes = [zone["geometry"][0]["horizontalProjection"] for zone in source]
    else:
        shapes = [feature["geometry"] for feature in source["features"]]
    for shape, feature in zip(shapes, convert(data / name), strict=True):
        ours = shapely.get_coordinates(shapely.geometry.shape(feature["geometry"]))
        assert np.array_equal(ours, shapely.get_coordinates(shapely.geometry.shape(shape)))


def kml_rings(root):
    """The rings of each placemark that has any."""
    marks = []
    for mark in root.iter(f"{KML}Placemark"):
        texts = [node.text.split() for node in mark.iter(f"{KML}coordinates")]
        lines = [[[float(part) for part in at.split(",")] for at in text] for text in texts]
        marks.append(closed(line for line in lines if len(line) > 1))
    return [rings for rings in marks if rings]


def test_kmz_rings_survive_conversion_to_kml(wideberth, data, tmp_path):
    path = data / "zones" / "nl_nofly.kmz"
    wideberth("zones", path, "--ignore-points", "-o", "out.kml")
    with zipfile.ZipFile(path) as archive:
        theirs = kml_rings(ET.fromstring(archive.read("doc.kml")))
    assert sum(map(len, theirs)) == 340 + 24 + 2
    assert kml_rings(ET.parse(tmp_path / "out.kml").getroot()) == theirs


def test_markup_in_a_name_stays_text_in_kml(wideberth, tmp_path):
    name = '</name><b>"&amp;]]>'
    (tmp_path / "a.txt").write_text(f"AC P\nAN {name}\nV X=47N 8E\nDC 1\n")
    wideberth("zones", "a.txt", "-o", "a.kml")
    assert ET.parse(tmp_path / "a.kml").findtext(f".//{KML}Placemark/{KML}name") == name
