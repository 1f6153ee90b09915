"""Times the zone readers beside GDAL's, on made-up files of two sizes in each format, on one core.

Each reads a file into outlines with their properties, in a warm process: `zones::read` against
`pyogrio.raw.read`. The whole `wideberth zones` command, with its start-up and its list, is timed too.
"""

import math
import os
import random
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import geopandas
import pyogrio
import shapely
from zones import BINARY, measure

Ring = list[tuple[float, float]]
SIZES = (2_000, 20_000)
READER = BINARY.parent / "examples" / "time_reading"
# As many as the reader makes.
RUNS = 3
ROUNDS = 4


def rings(count: int, corners: int = 50) -> list[Ring]:
    rng = random.Random(1)
    centres = [(rng.uniform(12, 18), rng.uniform(44, 52)) for _ in range(count)]
    angles = [math.tau * (step % corners) / corners for step in range(corners + 1)]
    return [
        [(round(x + math.cos(a) / 100, 7), round(y + math.sin(a) / 100, 7)) for a in angles]
        for x, y in centres
    ]


def write_with_gdal(path: Path, outlines: list[Ring]) -> None:
    names = [f"Zone {index}" for index in range(len(outlines))]
    properties = {"name": names, "floor": "GND", "ceiling": "120 m AGL"}
    table = geopandas.GeoDataFrame(properties, geometry=shapely.polygons(outlines), crs=4326)
    table.to_file(path, driver="KML" if path.suffix == ".kml" else None)


def write_aixm(path: Path, outlines: list[Ring]) -> None:
    spaces = 'xmlns="http://www.aixm.aero/schema/5.1" xmlns:gml="http://www.opengis.net/gml/3.2"'
    members = (
        f'<hasMember><Airspace gml:id="a{index}"><timeSlice><AirspaceTimeSlice>'
        f"<designator>Z{index}</designator><geometryComponent><AirspaceGeometryComponent>"
        '<theAirspaceVolume><AirspaceVolume><upperLimit uom="FL">95</upperLimit>'
        '<horizontalProjection><Surface srsName="urn:ogc:def:crs:EPSG::4326"><gml:patches>'
        "<gml:PolygonPatch><gml:exterior><gml:LinearRing><gml:posList>"
        + " ".join(f"{lat} {lon}" for lon, lat in ring)
        + "</gml:posList></gml:LinearRing></gml:exterior></gml:PolygonPatch></gml:patches></Surface>"
        "</horizontalProjection></AirspaceVolume></theAirspaceVolume></AirspaceGeometryComponent>"
        "</geometryComponent></AirspaceTimeSlice></timeSlice></Airspace></hasMember>\n"
        for index, ring in enumerate(outlines)
    )
    path.write_text(f"<AIXMBasicMessage {spaces}>\n{''.join(members)}</AIXMBasicMessage>")


def write_openaip(path: Path, outlines: list[Ring]) -> None:
    records = (
        f'<ASP CATEGORY="CTR"><ID>{index}</ID><GEOMETRY><POLYGON>'
        + ", ".join(f"{lon} {lat}" for lon, lat in ring)
        + "</POLYGON></GEOMETRY></ASP>\n"
        for index, ring in enumerate(outlines)
    )
    path.write_text(f"<OPENAIP>{''.join(records)}</OPENAIP>")


def reader_ms(path: Path) -> float:
    return float(subprocess.check_output([READER, path]))


def gdal_ms(path: Path) -> float:
    if path.suffix == ".aip":
        return math.nan
    return min(timeit.repeat(lambda: pyogrio.raw.read(path), number=1, repeat=RUNS)) * 1e3


def command_ms(path: Path) -> float:
    return measure([str(BINARY), "zones", str(path)], 1)[0]


def cells(path: Path) -> list[str]:
    """The best time of each. They take turns, so that a busy spell hits all alike."""
    rounds = [[time(path) for time in (reader_ms, gdal_ms, command_ms)] for _ in range(ROUNDS)]
    return [f"{min(times):.0f}".replace("nan", "") for times in zip(*rounds, strict=True)]


def main(folder: Path) -> None:
    writers: dict[str, tuple[str, Callable[[Path, list[Ring]], None]]] = {
        "Shapefile": ("shp", write_with_gdal),
        "GeoPackage": ("gpkg", write_with_gdal),
        "GeoJSON": ("geojson", write_with_gdal),
        "KML": ("kml", write_with_gdal),
        "AIXM": ("gml", write_aixm),
        "openAIP XML, which GDAL does not read": ("aip", write_openaip),
    }
    print("| Format | Zones | wideberth, ms | GDAL, ms | The whole command, ms |")
    print("|---|---|---|---|---|")
    for name, (extension, write) in writers.items():
        for size in SIZES:
            path = folder / f"{size}.{extension}"
            write(path, rings(size))
            print(f"| {name} | {size:,} | {' | '.join(cells(path))} |", flush=True)


if __name__ == "__main__":
    build = ["cargo", "build", "-q", "--release", "-p", "wideberth-formats", "--examples"]
    subprocess.run(build, cwd=BINARY.parents[2], check=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
