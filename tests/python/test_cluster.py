"""The Dask helpers, on two worker processes on loopback."""

import os
from pathlib import Path

import numpy as np
import pytest
import wideberth
from distributed import Client, LocalCluster, WorkerPlugin

START, GOAL = (47.0, 15.0), (47.045, 15.13)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def assert_same(spread, local):
    np.testing.assert_array_equal(spread.status, local.status)
    np.testing.assert_array_equal(spread.length_m, local.length_m)


def test_a_spread_batch_equals_the_local_one(client, example, flights):
    local = example.batch(*flights, margin=50)
    for chunk in (None, 97):
        spread = wideberth.cluster.batch(client, example, *flights, chunk=chunk, margin=50)
        assert_same(spread, local)
    assert len(wideberth.cluster.batch(client, example, [], [])) == 0
    with pytest.raises(wideberth.BadInput, match="margin"):
        wideberth.cluster.batch(client, example, *flights, margin=-1)


def test_a_sweep_gives_results_in_order_and_raises_typed_failures(client, example):
    def plan(seed, airspace):
        return airspace.plan(START, GOAL, margin=seed, ground=300)

    routes = wideberth.cluster.sweep(client, plan, range(12), example)
    assert [it.summary for it in routes] == [plan(seed, example).summary for seed in range(12)]
    assert routes[3].render("plan") == plan(3, example).render("plan")
    with pytest.raises(wideberth.Blocked) as caught:
        wideberth.cluster.sweep(client, plan, [0, 3000], example)
    assert caught.value.zones


def test_a_worker_that_dies_midway_changes_nothing(client, example, flights):
    class Dies(WorkerPlugin):
        """Ends the first worker to begin a third chunk, with the results that it holds."""

        def __init__(self, note):
            self.note, self.begun = note, 0

        def transition(self, key, start, finish, **kwargs):
            self.begun += finish == "executing" and "loads" not in str(key)
            if self.begun == 3:
                try:
                    self.note.touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    note = Path("died").resolve()
    client.register_plugin(Dies(note))
    spread = wideberth.cluster.batch(client, example, *flights, chunk=30)
    assert note.exists()
    assert_same(spread, example.batch(*flights))
