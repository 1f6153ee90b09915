"""Flights over terrain, their heights above the ground measured with rasterio."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import rasterio
from pyproj import Geod, Transformer

FAR_ZONES = Path(__file__).resolve().parents[2] / "examples" / "missions" / "zones.geojson"
GEOD = Geod(ellps="WGS84")


def ground(path, lons, lats):
    """The heights of the bilinear surface through the cells' centres."""
    with rasterio.open(path) as raster:
        cells = raster.read(1, masked=True).astype(float).filled(np.nan)
        cells = cells * raster.scales[0] + raster.offsets[0]
        places = Transformer.from_crs(4326, raster.crs, always_xy=True).transform(lons, lats)
        x = (places[0] - raster.transform.c) / raster.transform.a - 0.5
        y = (places[1] - raster.transform.f) / raster.transform.e - 0.5
    column, row = x.astype(int), y.astype(int)

    def across(row):
        return cells[row, column] * (1 - x % 1) + cells[row, column + 1] * (x % 1)

    return across(row) * (1 - y % 1) + across(row + 1) * (y % 1)


def fly(wideberth, terrain, start, goal):
    """The waypoints, and longitude, latitude and height above the sea every two metres."""
    arguments = ["--zones", FAR_ZONES, "--terrain", terrain, "--from", start, "--to", goal]
    waypoints = json.loads(wideberth("plan", *arguments, "--json").stdout)["waypoints"]
    samples = []
    for a, b in pairwise(waypoints):
        bearing, _, length = GEOD.inv(a["lon"], a["lat"], b["lon"], b["lat"])
        shares = np.linspace(0, 1, int(length / 2) + 2)
        ones = np.ones_like(shares)
        lons, lats, _ = GEOD.fwd(a["lon"] * ones, a["lat"] * ones, bearing * ones, length * shares)
        samples.append([lons, lats, a["amsl_m"] + (b["amsl_m"] - a["amsl_m"]) * shares])
    return waypoints, np.concatenate(samples, axis=1)


def assert_flies_over(wideberth, terrain, reference, start, goal):
    waypoints, (lons, lats, amsl) = fly(wideberth, terrain, start, goal)
    bilinear = ground(reference, lons, lats)
    assert waypoints[0]["amsl_m"] - waypoints[0]["height_m"] == pytest.approx(bilinear[0], abs=0.06)
    heights = amsl - bilinear
    assert heights.min() >= 30 - 1e-3 and heights.max() <= 120 + 1e-3


@pytest.mark.parametrize(
    ("name", "start", "goal"),
    [
        ("lu_elev.tif", "49.60,6.00", "49.95,6.03"),
        ("N48W125.hgt.zip", "48.05,-124.55", "48.15,-124.05"),
        ("vinschgau_utm32.tif", "46.62,10.60", "46.70,10.80"),
    ],
)
def test_real_tiles(wideberth, data, name, start, goal):
    path = data / "terrain" / name
    reference = f"zip://{path}!{path.stem}" if path.suffix == ".zip" else path
    assert_flies_over(wideberth, path, reference, start, goal)


def test_a_real_void_is_an_error_that_names_the_place(wideberth, data):
    terrain = data / "terrain" / "N48W125.hgt.zip"
    arguments = ["--zones", FAR_ZONES, "--from", "48.45,-124.5", "--to", "48.55,-124.5"]
    message = wideberth("plan", *arguments, "--terrain", terrain, status=(1, 2)).stderr
    assert "void" in message and "-124.5" in message


def write_hills(path, columns=range(70), dtype="float32", point=False, **options):
    """Some columns of made-up hills in UTM zone 55 south, stored at twice their height."""
    x, y = np.meshgrid(columns, range(40))
    cells = np.rint(1200 + 150 * np.sin(x / 5) * np.cos(y / 7)).astype(dtype)
    transform = rasterio.Affine(30, 0, 690_000 + 30 * columns[0], 0, -30, 6_085_000)
    shape = {"width": len(columns), "height": 40, "count": 1, "dtype": dtype}
    with rasterio.open(path, "w", crs=32755, transform=transform, **shape, **options) as raster:
        raster.update_tags(AREA_OR_POINT="Point" if point else "Area")
        raster.scales = [0.5]
        raster.write(cells, 1)


def ends():
    """From the last column of the hills to the first."""
    to_degrees = Transformer.from_crs(32755, 4326)
    places = [(692_070, 6_084_900), (690_040, 6_083_900)]
    return [",".join(map(str, to_degrees.transform(*place))) for place in places]


TILED = {"tiled": True, "blockxsize": 16, "blockysize": 16}


@pytest.mark.parametrize(
    "options",
    [
        {"point": True},
        {"compress": "zstd", "predictor": 3, **TILED},
        {"dtype": "float64", "compress": "packbits", "bigtiff": "yes"},
        {"compress": "deflate", "predictor": 3, **TILED},
        {"compress": "lzw", "predictor": 3, **TILED},
        {"compress": "lzw", "dtype": "uint16", **TILED},
        {"compress": "lzw", "dtype": "int16", "predictor": 2, "endianness": "big", **TILED},
    ],
)
def test_geotiffs_as_gdal_writes_them(wideberth, tmp_path, options):
    write_hills(tmp_path / "hills.tif", **options)
    assert_flies_over(wideberth, "hills.tif", tmp_path / "hills.tif", *ends())


def test_a_folder_of_tiles_flies_as_the_whole_does(wideberth, tmp_path):
    (tmp_path / "tiles").mkdir()
    write_hills(tmp_path / "whole.tif")
    write_hills(tmp_path / "tiles" / "west.tif", range(33))
    write_hills(tmp_path / "tiles" / "east.tif", range(33, 70))
    assert_flies_over(wideberth, "tiles", tmp_path / "whole.tif", *ends())


def write_slope(path, crs, lon, lat, bands=lambda cells: [cells], **options):
    """A slope of 1 in 5 each way, 60 cells of 10 units square, about a place."""
    x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(lon, lat)
    cells = np.array(bands(500 + 2.0 * np.add.outer(range(60), range(60))), dtype="float32")
    transform = rasterio.Affine(10, 0, x - 300, 0, -10, y + 300)
    shape = {"width": 60, "height": 60, "count": len(cells), "dtype": "float32"}
    with rasterio.open(path, "w", crs=crs, transform=transform, **shape, **options) as raster:
        raster.write(cells)


@pytest.mark.parametrize(
    ("crs", "lon", "lat"),
    [
        (2056, 8.2, 46.8),
        (27700, -1.5, 53.0),
        (2154, 5.0, 45.0),
        (3035, 15.0, 47.0),
        (28992, 5.9, 52.1),
        (2263, -73.9, 40.7),
    ],
)
def test_national_grids_lie_where_proj_puts_them(wideberth, tmp_path, crs, lon, lat):
    write_slope(tmp_path / "t.tif", crs, lon, lat)
    waypoints, _ = fly(wideberth, "t.tif", f"{lat},{lon}", f"{lat + 0.0003},{lon}")
    # At the corner of the four middle cells.
    assert waypoints[0]["amsl_m"] - waypoints[0]["height_m"] == pytest.approx(618, abs=0.2)


def masked(width):
    def bands(cells):
        mask = np.ones_like(cells)
        mask[30 - width : 30 + width, 30 - width : 30 + width] = 0
        return [cells * mask, mask]

    return bands


ACROSS = ["plan", "--terrain", "t.tif", "--from", "47,14.997", "--to", "47,15.003", "--json"]


def test_a_mask_marks_voids_and_a_small_one_is_bridged_from_above(wideberth, tmp_path):
    write_slope(tmp_path / "t.tif", 32633, 15, 47, masked(0))
    assert json.loads(wideberth(*ACROSS).stdout)["warnings"] == []
    write_slope(tmp_path / "t.tif", 32633, 15, 47, masked(10))
    assert "void" in wideberth(*ACROSS, status=(2,)).stderr
    write_slope(tmp_path / "t.tif", 32633, 15, 47, masked(2))
    assert "a small void at 4" in json.loads(wideberth(*ACROSS).stdout)["warnings"][0]
    waypoints, _ = fly(wideberth, "t.tif", "47,15", "47,15.003")
    # The rim reaches 628 m, and is 25 m from the middle.
    assert waypoints[0]["amsl_m"] - waypoints[0]["height_m"] == pytest.approx(653, abs=0.1)


def test_what_would_read_as_wrong_heights_is_refused(wideberth, tmp_path):
    write_slope(tmp_path / "t.tif", 32633, 15, 47, lambda cells: [cells, cells])
    assert "not a mask" in wideberth(*ACROSS, status=(2,)).stderr
    write_slope(tmp_path / "t.tif", 32633, 15, 47)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True), rasterio.open(tmp_path / "t.tif", "r+") as tif:
        tif.write_mask(np.eye(60) == 0)
    assert "its mask" in wideberth(*ACROSS, status=(2,)).stderr
    for crs in 4979, 4937:
        write_slope(tmp_path / "t.tif", crs, 15, 47)
        assert "ellipsoid" in wideberth(*ACROSS, status=(2,)).stderr
