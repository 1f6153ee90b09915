"""Seeded routes over the real files, read and measured without the product."""

import json
import random
from itertools import pairwise

import numpy as np
import pyproj
import pytest
import shapely

GEOD = pyproj.Geod(ellps="WGS84")
FILES = [
    *(f"zones/{name}.json" for name in ["at_ed269", "se_ed318", "ch_interuss_ed269"]),
    *(f"zones/ed318_example_{name}.json" for name in ["collection", "two_layers", "circle"]),
    "zones/ch_interuss_zonelist_ed269.json",
    "zones/lu_flat.geojson",
    "zones/se_lfv_restricted.geojson",
    *(f"buildings/{name}.geojson" for name in ["helsinki", "monaco_region", "nyc_west_village"]),
]


def disc(centre, radius):
    bearings = np.arange(0, 360, 0.1)
    lon, lat, _ = GEOD.fwd(*np.broadcast_arrays(*centre[:2], bearings, radius))
    return shapely.Polygon(zip(lon, lat, strict=True))


def shapes(geometry, unit=1.0):
    if geometry["type"] == "GeometryCollection":
        return [shape for member in geometry["geometries"] for shape in shapes(member)]
    if geometry["type"] == "Circle":
        return [disc(geometry["center"], geometry["radius"] * unit)]
    if geometry["type"] == "Point":
        return [disc(geometry["coordinates"], geometry["extent"]["radius"])]
    return list(shapely.get_parts(shapely.geometry.shape(geometry)))


def blocking(path):
    file = json.loads(path.read_text(encoding="utf-8-sig"))
    found = []
    for record in file if isinstance(file, list) else file.get("UASZoneList") or file["features"]:
        properties = record.get("properties") or record
        if "NO_RESTRICTION" in (properties.get("restriction"), properties.get("type")):
            continue
        if isinstance(record["geometry"], dict):
            found += shapes(record["geometry"])
            continue
        for volume in record["geometry"]:
            unit = 0.3048 if volume["uomDimensions"] == "FT" else 1.0
            found += shapes(volume["horizontalProjection"], unit)
    return found


def geodesic(points):
    dense = [points[0]]
    for a, b in pairwise(points):
        between = int(GEOD.inv(*a[:2], *b[:2])[2] // 300)
        dense += [*(GEOD.npts(*a[:2], *b[:2], between) if between else []), b]
    return [point[:2] for point in dense]


def clearance(points, zones, tree):
    """The least distance from the route to either reading of any zone."""
    line = shapely.LineString(geodesic(points))
    plane = pyproj.Proj(proj="aeqd", lon_0=line.centroid.x, lat_0=line.centroid.y, ellps="WGS84")
    near = [zones[index] for index in tree.query(line, "dwithin", distance=0.003)]
    readings = [shapely.segmentize(zone, 0.002) for zone in near] + [
        shapely.Polygon(
            geodesic(list(zone.exterior.coords)),
            [geodesic(list(hole.coords)) for hole in zone.interiors],
        )
        for zone in near
    ]
    flat = shapely.transform([line, *readings], lambda xy: np.column_stack(plane(*xy.T)))
    return shapely.distance(flat[0], flat[1:]).min(initial=np.inf)


@pytest.mark.parametrize("name", FILES)
def test_routes_keep_the_margin_and_use_it(wideberth, data, name):
    zones, chance = blocking(data / name), random.Random(name)
    tree = shapely.STRtree(zones)
    margin = 2 if name.startswith("buildings") else 30
    detours = 0
    for _ in range(200):
        west, south, east, north = chance.choice(zones).bounds
        reach = min(max(GEOD.inv(west, south, east, north)[2], 400) * chance.uniform(0.6, 2), 1e5)
        centre, bearing = ((west + east) / 2, (south + north) / 2), chance.uniform(0, 180)
        stops = [GEOD.fwd(*centre, bearing + turn, reach)[:2] for turn in (0, 180)]
        if tree.query(shapely.MultiPoint(stops), "intersects").size:
            continue
        start, goal = (f"{lat},{lon}" for lon, lat in stops)
        options = ["--zones", data / name, "--margin", margin, "--json"]
        plan = json.loads(
            wideberth("plan", "--from", start, "--to", goal, *options, status=(0, 1)).stdout
        )
        assert plan["status"] in ("ok", "start_blocked", "goal_blocked", "unreachable")
        if plan["status"] != "ok":
            continue
        points = [(point["lon"], point["lat"]) for point in plan["waypoints"]]
        least = clearance(points, zones, tree)
        assert least >= margin - 0.005
        assert plan["length_m"] == pytest.approx(GEOD.line_length(*zip(*points, strict=True)))
        if len(points) > 2:
            assert least == pytest.approx(plan["clearance_m"], abs=0.05)
            assert least < margin + 0.5
            detours += 1
        if detours == 5:
            return
    pytest.fail("too few routes had to go round a zone")
