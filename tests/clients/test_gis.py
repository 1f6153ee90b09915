"""Shapefiles, GeoPackages, coordinate systems and the XML formats, against GDAL and PROJ."""

import csv
import datetime as dt
import json
import random
import shutil
import sqlite3
import xml.etree.ElementTree as ET

import aerofiles.igc
import geopandas
import numpy as np
import pyogrio
import pyproj
import pytest
import shapely

DRIVERS = {"shp": "ESRI Shapefile", "gpkg": "GPKG", "geojson": "GeoJSON"}
AIXM_SECTOR = """<hasMember><Airspace gml:id="a{index}"><timeSlice><AirspaceTimeSlice>
<designator>Z{index}</designator><geometryComponent><AirspaceGeometryComponent><theAirspaceVolume>
<AirspaceVolume><horizontalProjection><Surface srsName="urn:ogc:def:crs:EPSG::4326">
<gml:patches><gml:PolygonPatch><gml:exterior><gml:Ring><gml:curveMember><gml:Curve><gml:segments>
<gml:GeodesicString><gml:posList>{centre} {first}</gml:posList></gml:GeodesicString>
<gml:ArcByCenterPoint><gml:pos>{centre}</gml:pos><gml:radius uom="{unit}">{radius}</gml:radius>
<gml:startAngle>{start}</gml:startAngle><gml:endAngle>{end}</gml:endAngle></gml:ArcByCenterPoint>
<gml:GeodesicString><gml:posList>{last} {centre}</gml:posList></gml:GeodesicString>
</gml:segments></gml:Curve></gml:curveMember></gml:Ring></gml:exterior></gml:PolygonPatch>
</gml:patches></Surface></horizontalProjection></AirspaceVolume></theAirspaceVolume>
</AirspaceGeometryComponent></geometryComponent></AirspaceTimeSlice></timeSlice></Airspace></hasMember>
"""


def made_up(lon=15.0, lat=47.0):
    shell = shapely.box(0, 0, 0.004, 0.003) - shapely.box(0.001, 0.001, 0.002, 0.002)
    shapes = [shell, shapely.MultiPolygon([shapely.box(0.01, 0, 0.012, 0.001), shell])]
    table = {
        "name": ["Süd", "Nord"],
        "restriction": ["PROHIBITED", "NO_RESTRICTION"],
        "floor": ["GND", "500 ft AMSL"],
        "ceiling": ["120 m AGL", "FL 95"],
    }
    shapes = shapely.transform(shapes, lambda points: np.add(points, [lon, lat]))
    return geopandas.GeoDataFrame(table, geometry=shapes, crs=4326)


@pytest.fixture
def write(tmp_path, recwarn):
    def run(table, extension, **options):
        path = tmp_path / f"z.{extension}"
        table.to_file(path, driver=DRIVERS[extension], **options)
        return path

    return run


@pytest.fixture
def shapes(wideberth, tmp_path):
    """What the command reads in a file, as GDAL reads its output."""

    def run(path):
        wideberth("zones", path, "-o", "out.geojson")
        return pyogrio.read_dataframe(tmp_path / "out.geojson", columns=[]).geometry

    return run


def gap_m(ours, theirs):
    grid = theirs.estimate_utm_crs()
    return ours.to_crs(grid).hausdorff_distance(theirs.to_crs(grid)).max()


@pytest.mark.parametrize("extension", DRIVERS)
@pytest.mark.parametrize(
    ("crs", "lon", "lat", "within_m"),
    [
        (4326, 15, 47, 1e-6),
        (32633, 15, 47, 0.01),
        (3857, 15, 47, 0.01),
        (3035, 15, 47, 0.01),
        (2154, 5, 45, 0.01),
        (3006, 18, 59, 0.01),
        (2263, -73.9, 40.7, 2),
        (2056, 8.2, 46.8, 1),
        (27700, -1.5, 53, 1),
        (28992, 5.9, 52.1, 1),
        (31287, 15, 47, 2),
        (4312, 15, 47, 2),
        (31370, 4.5, 50.8, 2),
        (31467, 9, 49, 3),
    ],
)
def test_outlines_lie_where_proj_puts_them(write, shapes, extension, crs, lon, lat, within_m):
    table = made_up(lon, lat)
    assert gap_m(shapes(write(table.to_crs(crs), extension)), table.geometry) < within_m


@pytest.mark.parametrize(("crs", "lon", "lat"), [(4267, -100, 40), (23030, -3, 40), (3003, 9, 45)])
def test_a_datum_that_cannot_be_placed_is_refused(wideberth, write, crs, lon, lat):
    path = write(made_up(lon, lat).to_crs(crs), "shp")
    assert "place on WGS84 is not known" in wideberth("zones", path, status=(2,)).stderr


def test_properties_read_alike_in_every_format_and_zipped(wideberth, write, tmp_path):
    def listed(path):
        return json.loads(wideberth("zones", path, "--json").stdout)["zones"]

    expected = listed(write(made_up(), "geojson"))
    assert [zone["id"] for zone in expected if zone["blocks"]] == ["Süd"]
    assert listed(write(made_up(), "gpkg")) == listed(write(made_up(), "shp")) == expected
    (tmp_path / "packed").mkdir()
    for extension in "shp", "shx", "dbf", "prj", "cpg":
        shutil.copy(tmp_path / f"z.{extension}", tmp_path / "packed" / f"Z.{extension.upper()}")
    assert listed(shutil.make_archive(tmp_path / "z", "zip", tmp_path / "packed")) == expected


@pytest.mark.parametrize("extension", ["shp", "gpkg"])
@pytest.mark.parametrize(
    "shape",
    [
        "POINT Z (15 47 9)",
        "MULTIPOINT (15 47, 15.1 47)",
        "MULTIPOINT Z (15 47 1, 15.1 47 2)",
        "LINESTRING Z (15 47 1, 15.01 47 2)",
        "MULTILINESTRING ((15 47, 15.01 47), (15 47.1, 15 47.11, 15.01 47.11))",
    ],
)
def test_points_and_lines_get_their_buffer(write, shapes, extension, shape):
    table = geopandas.GeoDataFrame(geometry=[shapely.from_wkt(shape)], crs=4326)
    assert gap_m(shapes(write(table.to_crs(32633), extension)), table.geometry) < 1.5


@pytest.mark.parametrize("extension", ["shp", "gpkg"])
def test_holes_and_islands_stay_with_heights_and_after_a_null(write, shapes, extension):
    ring = shapely.box(15, 47, 15.1, 47.1) - shapely.box(15.02, 47.02, 15.08, 47.08)
    lake = ring | shapely.box(15.04, 47.04, 15.06, 47.06)
    table = geopandas.GeoDataFrame(geometry=[None, shapely.force_3d(lake, 9)], crs=4326)
    (read,) = shapes(write(table, extension))
    assert shapely.union_all(shapely.get_parts(read)).equals(lake)


@pytest.mark.parametrize(
    ("encoding", "name"), [("ISO-8859-1", "Süd"), ("CP1250", "Łódź"), ("CP1251", "София")]
)
def test_names_are_in_the_encoding_that_the_cpg_gives(wideberth, write, tmp_path, encoding, name):
    path = write(made_up()[:1].assign(name=name), "shp", encoding=encoding)
    assert name.encode(encoding) in path.with_suffix(".dbf").read_bytes()
    for source in path, shutil.make_archive(tmp_path.with_name(encoding), "zip", tmp_path):
        assert json.loads(wideberth("zones", source, "--json").stdout)["zones"][0]["name"] == name


def test_a_shapefile_that_is_cut_off_is_refused(wideberth, write):
    path = write(made_up(), "shp")
    whole = path.read_bytes()
    path.with_suffix(".dbf").unlink()
    second_record = 108 + 2 * int.from_bytes(whole[104:108])
    for size in 50, 100, second_record, second_record + 4, len(whole) - 1:
        path.write_bytes(whole[:size])
        assert "damaged" in wideberth("zones", path, status=(2,)).stderr


def test_a_shapefile_without_a_system_is_wgs84_if_it_fits(wideberth, write, tmp_path):
    for table, status, words in [
        (made_up(), 0, "no .prj"),
        (made_up().to_crs(32633), 2, "not a lon"),
    ]:
        path = write(table, "shp")
        (tmp_path / "z.prj").unlink()
        assert words in wideberth("zones", path, status=(status,)).stderr


def test_every_layer_is_read_and_no_view_is_run(wideberth, write):
    write(made_up(), "gpkg", layer="a")
    path = write(made_up().to_crs(3035), "gpkg", layer='b "2"')
    with sqlite3.connect(path) as database:
        endless = (
            "WITH RECURSIVE r(geom) AS (SELECT NULL UNION ALL SELECT * FROM r) SELECT * FROM r"
        )
        database.execute(f"CREATE VIEW v AS {endless}")
        database.execute("INSERT INTO gpkg_geometry_columns VALUES ('v','geom','POINT',4326,0,0)")
    assert "4 zones (2 blocking), 1 skipped" in wideberth("zones", path).stdout


@pytest.mark.parametrize("damaged", ["shp", "dbf", "prj", "gpkg"])
def test_a_damaged_file_is_read_or_refused(wideberth, write, damaged):
    table = made_up().to_crs(32633).assign(since=np.datetime64("2030-01-01"), size=1.5, yes=True)
    path = write(table, "gpkg" if damaged == "gpkg" else "shp")
    whole, rng, statuses = path.with_suffix(f".{damaged}").read_bytes(), random.Random(1), set()
    used = [at for at, byte in enumerate(whole) if byte or len(whole) < 5000]
    for _ in range(300):
        mutant = bytearray(whole)
        for at in rng.sample(used, rng.choice([1, 3, 30])):
            mutant[at] = rng.choice([0, 1, 127, 128, 255, rng.randrange(256)])
        path.with_suffix(f".{damaged}").write_bytes(mutant[: rng.choice([None] * 9 + [at])])
        statuses.add(wideberth("zones", path, status=(0, 2)).returncode)
    assert statuses == {0, 2}


def aixm_gaps_m(wideberth, path):
    """How far each airspace that GDAL reads lies from the zone, by the airspace's name."""
    wideberth("zones", path, "-o", "out.geojson")
    ours = {}
    for feature in json.loads(path.with_name("out.geojson").read_text())["features"]:
        ours[feature["properties"]["identifier"]] = feature["geometry"]
    pyogrio.set_gdal_config_options({"GML_SKIP_CORRUPTED_FEATURES": True})
    theirs, gaps = pyogrio.read_dataframe(path, layer="Airspace"), {}
    for name, outline in zip(theirs.designator, theirs.geometry, strict=True):
        both = geopandas.GeoSeries([shapely.geometry.shape(ours[name]), outline], crs=4326)
        zone, outline = both.to_crs(both.estimate_utm_crs())
        if zone.geom_type == "Point":
            zone = zone.buffer(ours[name]["extent"]["radius"], quad_segs=90)
        gaps[name] = shapely.hausdorff_distance(zone, outline, densify=0.1)
    return gaps


def test_aixm_agrees_with_gdal(wideberth, data, tmp_path, recwarn):
    path = shutil.copy(data / "zones/gb_aixm51.xml", tmp_path / "z.gml")
    gaps = aixm_gaps_m(wideberth, path)
    # GDAL follows no link to a border, which leaves it four of the six. Its arcs are on a sphere.
    assert len(gaps) == 4
    assert gaps.pop("EGD901") < 15  # A circle of 3.7 km
    assert max(gaps.values()) < 10


def test_made_up_aixm_arcs_agree_with_gdal(wideberth, tmp_path, recwarn):
    rng, airspaces = random.Random(1), []
    for index in range(60):
        lat, lon = rng.uniform(-65, 65), rng.uniform(-170, 170)
        unit, radius = rng.choice([("m", 926), ("km", 0.926), ("[nmi_i]", 0.5)])
        start = rng.uniform(-180, 180)
        end = start + rng.choice([-1, 1]) * rng.uniform(20, 340)
        ends = (pyproj.Geod(ellps="WGS84").fwd(lon, lat, it, 926) for it in (start, end))
        first, last = (f"{y} {x}" for x, y, _ in ends)
        arc = {"unit": unit, "radius": radius, "start": start, "end": end}
        corners = {"centre": f"{lat} {lon}", "first": first, "last": last}
        airspaces.append(AIXM_SECTOR.format(index=index, **arc, **corners))
    spaces = 'xmlns="http://www.aixm.aero/schema/5.1" xmlns:gml="http://www.opengis.net/gml/3.2"'
    path = tmp_path / "z.gml"
    path.write_text(f"<AIXMBasicMessage {spaces}>{''.join(airspaces)}</AIXMBasicMessage>")
    gaps = aixm_gaps_m(wideberth, path)
    assert len(gaps) == 60
    assert max(gaps.values()) < 10


def test_openaip_agrees_with_pythons_parser(shapes, data):
    path = data / "zones/de_openaip.aip"
    theirs = [np.loadtxt(it.text.split(",")) for it in ET.parse(path).iter("POLYGON")]
    assert shapely.equals_exact(shapes(path).array, list(map(shapely.Polygon, theirs))).all()


def test_gpx_agrees_with_gdal(wideberth, data):
    path = data / "tracks/drone.gpx"
    theirs = pyogrio.read_dataframe(path, layer="track_points").drop_duplicates("time")
    header, *rows = (
        line.split(",") for line in wideberth("filter", "run", path).stdout.splitlines()
    )
    times = [float(row[header.index("time")]) for row in rows]
    assert times == [time.timestamp() for time in theirs.time]
    assert float(rows[0][header.index("alt_m")]) == pytest.approx(theirs.ele.iloc[0])


@pytest.mark.parametrize(("north", "east"), [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_igc_agrees_with_aerofiles(wideberth, tmp_path, north, east):
    rng, start = random.Random(1), dt.datetime(2031, 12, 31, 23, 50, tzinfo=dt.UTC)
    path = tmp_path / "flight.igc"
    with path.open("wb") as file:
        writer = aerofiles.igc.Writer(file)
        writer.write_logger_id("XXX", "ABC")
        writer.write_date(start.date())
        writer.write_glider_id("OE-0000")
        writer.write_fix_extensions([("FXA", 3)])
        for step in range(300):
            time = (start + dt.timedelta(seconds=4 * step)).time()
            lat, lon = (at + step / 2000 + rng.random() / 1e4 for at in (46.95, 109.95))
            writer.write_fix(time, north * lat, east * lon, True, 500, 7 * step - 60, [12])
    with path.open() as file:
        errors, theirs = aerofiles.igc.Reader().read(file)["fix_records"]
    # With this gain, the filter gives each fix as it is.
    output = wideberth("filter", "run", path, "--filter", "smoothing", "--alpha", 1, "--no-gate")
    ours = list(csv.DictReader(output.stdout.splitlines()))
    assert (errors, len(ours), ours[0]["id"]) == ([], 300, "OE-0000")
    for row, fix in zip(ours, theirs, strict=True):
        expected = fix["datetime"].timestamp(), fix["lat"], fix["lon"], fix["gps_alt"]
        read = [float(row[key]) for key in ("time", "lat", "lon", "alt_m")]
        assert read == pytest.approx(expected, rel=0, abs=1e-8)
