"""The keywords of `Terrain`."""

import pickle
import socket
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
import rasterio
import wideberth

FLIGHT = (47.06, 15.01), (47.07, 15.1)


def test_the_sea_options_survive_pickling(example):
    np.full((121, 121), -80, dtype=">i2").tofile("N47E015.hgt")
    with pytest.raises(wideberth.BadInput, match="sea floor"):
        example.plan(*FLIGHT, terrain="N47E015.hgt")
    for option, amsl_m in [("sea_floor", 60), ("dry_below_sea", -20)]:
        terrain = pickle.loads(pickle.dumps(wideberth.Terrain("N47E015.hgt", **{option: True})))
        route = example.plan(*FLIGHT, terrain=terrain)
        assert {point["amsl_m"] for point in route.waypoints} == {amsl_m}
    with pytest.raises(wideberth.BadInput, match="not both"):
        wideberth.Terrain("N47E015.hgt", sea_floor=True, dry_below_sea=True)


def test_auto_is_a_word_and_fetches_from_the_given_address(example, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        terrain = pickle.loads(pickle.dumps(wideberth.Terrain("auto", url=url, cache="tiles")))
        with pytest.raises(wideberth.BadInput, match=f"cannot fetch {url}/.*N47_00_E015"):
            example.plan(*FLIGHT, terrain=terrain)
        with pytest.raises(wideberth.BadInput, match="auto"):
            wideberth.Terrain(Path("auto"), url=url)


def test_a_fetched_tile_is_kept_for_when_the_server_is_gone(example, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    name = "Copernicus_DSM_COG_10_N47_00_E015_00_DEM"
    Path(name).mkdir()
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.01, 0, 14.995, 0, -0.01, 48.005)}
    size = {"width": 100, "height": 100, "count": 1, "dtype": "float32"}
    with rasterio.open(f"{name}/{name}.tif", "w", driver="GTiff", **place, **size) as tile:
        tile.write(np.full((1, 100, 100), 250, dtype="float32"))
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        terrain = wideberth.Terrain("auto", url=f"http://127.0.0.1:{server.server_port}", cache="c")
        route = example.plan((47.06, 15.05), FLIGHT[1], terrain=terrain)
        server.shutdown()
    assert {point["amsl_m"] for point in route.waypoints} == {310}
    assert "ground" not in route.unchecked
    assert pickle.loads(pickle.dumps(route)).render("plan") == route.render("plan")
