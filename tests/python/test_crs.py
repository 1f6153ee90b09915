"""GeoPandas tables in other coordinate systems."""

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
