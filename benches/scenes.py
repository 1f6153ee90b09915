"""Made-up zones and missions for the benchmarks. Positions are metres east and north of one place."""

import json
from pathlib import Path
from typing import Any

from pyproj import Proj

PLANE = Proj(proj="aeqd", lat_0=47.5, lon_0=15.5, ellps="WGS84")
LEVEL = "--ground 300"
Feature = dict[str, Any]


def lon_lat(x: float, y: float) -> list[float]:
    return [round(degrees, 7) for degrees in PLANE(x, y, inverse=True)]


def at(x: float, y: float) -> str:
    return "{1},{0}".format(*lon_lat(x, y))


def circle(name: str, x: float, y: float, radius_m: float, **more: str) -> Feature:
    properties = {"id": name, "radius": radius_m, **more}
    geometry = {"type": "Point", "coordinates": lon_lat(x, y)}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def square(name: str, x: float, y: float, half_side_m: float) -> Feature:
    signs = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    ring = [lon_lat(x + east * half_side_m, y + north * half_side_m) for east, north in signs]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "properties": {"id": name}, "geometry": geometry}


def write_features(name: str, features: list[Feature]) -> None:
    Path(name).write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def write_sweep(name: str, waypoints: int, step_m: float) -> None:
    """A mission that goes to and fro over a square, with `step_m` between its waypoints."""
    row = round(waypoints**0.5)
    items = [(16, 0.0, 0.0, 300), (22, 0.0, 0.0, 60)]
    for number in range(1, waypoints):
        north, along = divmod(number, row)
        items.append((16, step_m * (row - 1 - along if north % 2 else along), step_m * north, 60))
    lines = ["QGC WPL 110"]
    for number, (command, x, y, altitude_m) in enumerate([*items, (20, 0.0, 0.0, 0)]):
        lon, lat = lon_lat(x, y)
        cells = [number, 0, 3 if number else 0, command, 0, 0, 0, 0, lat, lon, altitude_m, 1]
        lines.append("\t".join(map(str, cells)))
    Path(name).write_text("\n".join(lines) + "\n")
