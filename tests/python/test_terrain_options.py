"""The keywords of `Terrain`."""

import pickle
import socket
from pathlib import Path

import numpy as np
import pytest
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
