"""GeoPandas tables and Shapely shapes, in and out."""

import geopandas
import pytest
import shapely
import wideberth

ZONE = geopandas.GeoDataFrame(
    {"name": ["Z"]}, geometry=[shapely.box(15.0, 47.0, 15.02, 47.02)], crs=4326
)


@pytest.mark.parametrize("crs", [4312, 3857, 31287, 32633, "+proj=utm +zone=33 +units=ft"])
def test_a_table_is_brought_to_wgs84(crs):
    expected = wideberth.load(ZONE).plan((47.005, 14.99), (47.005, 15.03)).length_m
    for table in ZONE.to_crs(crs), ZONE.geometry.to_crs(crs):
        route = wideberth.load(table).plan((47.005, 14.99), (47.005, 15.03))
        assert route.length_m == pytest.approx(expected, rel=1e-3)
        line = geopandas.GeoSeries([shapely.geometry.shape(route)], crs=4326).to_crs(32633)
        assert 29.8 < line.distance(ZONE.to_crs(32633))[0] < 32


def test_a_planar_table_needs_true_metres():
    assert wideberth.load(ZONE.to_crs(32633), planar=True).planar
    for crs, words in [(3857, "only 0.68"), (2263, "US survey foot"), (4326, "degree")]:
        with pytest.raises(wideberth.BadInput, match=words):
            wideberth.load(ZONE.to_crs(crs), planar=True)


def test_an_airspace_comes_back_from_a_table_with_its_limits_and_times(example):
    def layer(west, top):
        shape = shapely.geometry.mapping(shapely.box(west, 47, west + 0.1, 47.1))
        return shape | {"layer": {"lower": 50, "lowerReference": "AGL", "upper": top}}

    stacked = {"type": "GeometryCollection", "geometries": [layer(16, "FL 95"), layer(17, "FL 65")]}
    airspace = wideberth.load(example, stacked)
    again = wideberth.load(geopandas.GeoDataFrame.from_features(airspace, crs=4326))

    def details(zone):
        limits = [(volume["floor"], volume["ceiling"]) for volume in zone["volumes"]]
        return zone | {"volumes": limits}

    assert list(map(details, again.zones)) == list(map(details, airspace.zones))
    assert any(zone["applicability"] for zone in again.zones)


def test_check_takes_lines_and_arrays():
    airspace = wideberth.load(ZONE.assign(height=50))
    through, beside = [(47.01, 14.99), (47.01, 15.03)], [(47.03, 14.99), (47.03, 15.03)]
    for corners, is_clear in [(through, False), (beside, True)]:
        line = shapely.LineString([corner[::-1] for corner in corners])
        assert bool(airspace.check(corners)) == bool(airspace.check(line)) == is_clear
    over = {"ground": 0, "airframe": "rotor"}
    assert airspace.check(through, height=61, **over)
    assert not airspace.check([(*through[0], 61), (*through[1], 50)], **over)
    planar = wideberth.load(shapely.box(0, 0, 10, 10), planar=True)
    assert planar.check([(-50, 17), (50, 17)], margin=5).clearance_m == pytest.approx(7)
    for bad in [[(47, 15)], [(47, 15), (99, 15)], [(47, 15, 1), (47, 15.1, float("nan"))]]:
        with pytest.raises(wideberth.BadInput):
            airspace.check(bad)


def test_batch_takes_points():
    airspace, goals = wideberth.load(ZONE), [(47.01, 15.03), (47.03, 15.01)]
    expected = airspace.batch((47.01, 14.99), goals).length_m
    points = [shapely.Point(goal[::-1]) for goal in goals]
    for given in points, geopandas.GeoSeries(points, crs=4326).to_crs(31287):
        lengths = airspace.batch(shapely.Point(14.99, 47.01), given).length_m
        assert lengths == pytest.approx(expected, abs=0.1)
