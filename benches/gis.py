"""Times `wideberth zones` beside GDAL, on made-up files of two sizes in each format.

wideberth's time is its whole run. GDAL's is one call of `pyogrio.raw.read` in a warm process.
"""

import math
import random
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
    geopandas.GeoDataFrame(properties, geometry=shapely.polygons(outlines), crs=4326).to_file(path)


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


def cell(path: Path) -> str:
    ours = f"{measure([str(BINARY), 'zones', str(path)], 5)[0]:.0f}"
    if path.suffix == ".aip":
        return ours
    theirs = min(timeit.repeat(lambda: pyogrio.raw.read(path), number=1, repeat=3))
    return f"{ours} / {theirs * 1e3:.0f}"


def main(folder: Path) -> None:
    writers: dict[str, tuple[str, Callable[[Path, list[Ring]], None]]] = {
        "Shapefile": ("shp", write_with_gdal),
        "GeoPackage": ("gpkg", write_with_gdal),
        "GeoJSON": ("geojson", write_with_gdal),
        "AIXM": ("gml", write_aixm),
        "openAIP XML, which GDAL does not read": ("aip", write_openaip),
    }
    print("| ms, wideberth / GDAL | 2,000 zones | 20,000 |\n|---|---|---|")
    for name, (extension, write) in writers.items():
        paths = [folder / f"{size}.{extension}" for size in SIZES]
        for size, path in zip(SIZES, paths, strict=True):
            write(path, rings(size))
        print(f"| {name} | {' | '.join(map(cell, paths))} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
