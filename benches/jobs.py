"""Surveys beside published planners, and the order of stops beside LKH. Times are whole commands."""

import csv
import json
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import elkai
import numpy as np
import shapely
from pyproj import Proj
from scenes import LEVEL, at, circle, square, write_features
from zones import BINARY, measure

REGIONS = Path(os.environ["WIDEBERTH_DATA"]).resolve() / "areas" / "benchmark"
SPACING_M, SWATH_M = 40, 59.63


def answer(line: str) -> tuple[Any, float]:
    """The JSON that the command prints, and its wall time in ms."""
    command = [str(BINARY), *line.split(), "--json"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return json.loads(printed), measure(command, 1)[0]


def region_scores(path: Path) -> tuple[float, float, float, float, float]:
    """Coverage by Shapely, metres per 1,000 m², our waypoints and the published ones, and ms."""
    region = json.loads(path.read_text())["features"][0]
    outline = shapely.geometry.shape(region["geometry"])
    plane = Proj(proj="aeqd", lat_0=outline.centroid.y, lon_0=outline.centroid.x, ellps="WGS84")
    area = shapely.transform(outline, lambda points: np.column_stack(plane(*points.T)))
    options = f"--spacing {SPACING_M} --swath {SWATH_M} --inside --margin 0 {LEVEL}"
    result, ms = answer(f"survey --area {path} --zones far.geojson {options}")
    loop = shapely.LinearRing([plane(each["lon"], each["lat"]) for each in result["waypoints"]])
    coverage = loop.buffer(SWATH_M / 2).intersection(area).area / area.area
    waypoints = len(shapely.LineString(loop).simplify(0.5).coords)
    published = region["properties"]["stc_waypoints"]
    return coverage, 1000 * loop.length / area.area, waypoints, published, ms


def print_regions() -> None:
    write_features("far.geojson", [circle("FAR", 0, 0, 10)])
    scores = np.array([region_scores(path) for path in sorted(REGIONS.glob("*.geojson"))])
    coverage, length_m, waypoints, published, _ = scores.mean(axis=0)
    print(f"| Means over {len(scores)} regions | Coverage | Metres per 1,000 m² | Waypoints | ms |")
    print("|---|---|---|---|---|")
    times = f"{np.median(scores[:, 4]):.0f} at the median, {scores[:, 4].max():.0f} at worst"
    print(f"| wideberth | {coverage:.1%} | {length_m:.1f} | {waypoints:.0f} | {times} |")
    print(f"| The spanning-tree planner, on the same regions | | | {published:.0f} | |\n")


def write_obstacles(rng: random.Random, count: int, side_m: float) -> None:
    """Masts and sheds, half of each."""
    places = [(rng.uniform(0, side_m), rng.uniform(0, side_m)) for _ in range(count)]
    obstacles = [
        (circle if number % 2 else square)(f"Z{number}", x, y, rng.uniform(5, 40))
        for number, (x, y) in enumerate(places)
    ]
    write_features("obstacles.geojson", obstacles)


def print_sites() -> None:
    print("| Site, with lines 40 m apart | Coverage | km | ms |\n|---|---|---|---|")
    for side_km, count in [(1, 10), (10, 1_000)]:
        side_m = side_km * 1e3
        write_obstacles(random.Random(2027), count, side_m)
        write_features("site.geojson", [square("SITE", side_m / 2, side_m / 2, side_m / 2)])
        options = f"--zones obstacles.geojson --spacing 40 --margin 10 {LEVEL}"
        result, ms = answer(f"survey --area site.geojson {options}")
        figures = f"{result['coverage']:.1%} | {result['length_m'] / 1e3:,.0f} | {ms:,.0f}"
        print(f"| {side_km**2} km², {count:,} obstacles | {figures} |", flush=True)
    print()


def routed_lengths_m(stops: list[str], options: str) -> list[list[float]]:
    """The length of the route between each two stops."""
    pairs = [(a, b) for a in range(len(stops)) for b in range(a)]
    rows = "".join(f"{stops[a]},{stops[b]}\n" for a, b in pairs)
    Path("pairs.csv").write_text("from_lat,from_lon,to_lat,to_lon\n" + rows)
    command = [str(BINARY), "batch", "pairs.csv", *options.split()]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lengths_m = [[0.0] * len(stops) for _ in stops]
    for (a, b), row in zip(pairs, csv.DictReader(table.splitlines()), strict=True):
        lengths_m[a][b] = lengths_m[b][a] = float(row["length_m"])
    return lengths_m


def tour_scores(seed: int, count: int) -> tuple[float, float]:
    """Our length over that of LKH's order, and ms."""
    rng, side_m = random.Random(seed), 8_000
    discs = [(rng.uniform(0, side_m), rng.uniform(0, side_m), 300.0) for _ in range(40)]
    write_features("discs.geojson", [circle(f"Z{n}", *disc) for n, disc in enumerate(discs)])
    blocked = shapely.union_all([shapely.Point(x, y).buffer(r + 40) for x, y, r in discs])
    blocked = shapely.union_all([shapely.Polygon(part.exterior) for part in blocked.geoms])
    stops: list[str] = []
    while len(stops) < count:
        place = shapely.Point(rng.uniform(0, side_m), rng.uniform(0, side_m))
        if not blocked.contains(place):
            stops.append(at(place.x, place.y))
    Path("stops.csv").write_text("lat,lon\n" + "\n".join(stops))
    options = f"--zones discs.geojson {LEVEL}"
    lengths_m = routed_lengths_m(stops, options)
    whole_dm = [[round(10 * length_m) for length_m in row] for row in lengths_m]
    order = elkai.DistanceMatrix(whole_dm).solve_tsp(runs=3)
    peer_m = sum(lengths_m[order[step - 1]][stop] for step, stop in enumerate(order) if step)
    result, ms = answer(f"plan --stops stops.csv --reorder --return {options}")
    return result["length_m"] / peer_m, ms


def print_tours() -> None:
    print("| Stops among 40 zones | Over LKH: mean | Worst | Median ms |\n|---|---|---|---|")
    for count in [25, 200]:
        ratios, times_ms = zip(*(tour_scores(2027 + n, count) for n in range(5)), strict=True)
        excess = f"{statistics.mean(ratios) - 1:z.2%} | {max(ratios) - 1:z.2%}"
        print(f"| {count} | {excess} | {statistics.median(times_ms):.0f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print_regions()
        print_sites()
        print_tours()
