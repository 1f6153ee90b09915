"""The motion filters, against closed forms and the command."""

import csv
import io
import math

import numpy as np
import pytest
import wideberth
from wideberth import filters

MODELS = [
    filters.Model("adaptive"),
    filters.Model("kalman"),
    filters.Model("alpha-beta", alpha=0.5),
]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("axes", [1, 2, 3])
def test_steady_motion_is_predicted(model, axes):
    velocity, follower = np.array([3.0, -2.0, 0.5][:axes]), filters.Filter(model)
    assert all(follower.update(time, velocity * time) for time in range(60))
    ahead = follower.predict(70)
    assert ahead.position == pytest.approx(velocity * 70, abs=0.05)
    assert ahead.velocity == pytest.approx(velocity, abs=0.01)
    assert follower.predict().time == 59
    assert not follower.update(60, velocity * 60 + 5000)


def test_smoothing_follows_its_recurrence():
    values = np.random.default_rng(0).normal(size=30)
    follower, expected = filters.Filter(filters.Model("smoothing", alpha=0.3, gate=None)), values[0]
    for time, value in enumerate(values):
        follower.update(time, [value])
        expected += 0.3 * (value - expected)
    assert follower.predict().position == pytest.approx([expected])


def test_the_designed_variance_is_the_measured_one(command):
    design = filters.design(alpha=0.5)
    assert design == command("filter", "design", "--alpha", 0.5, "--json")
    noise = np.random.default_rng(0).normal(size=(20_000, 2))
    model = filters.Model("alpha-beta", alpha=0.5, noise=1, gate=None)
    track = filters.run(np.arange(len(noise)), noise, model, planar=True, ahead=1)
    assert track.position[50:].var() == pytest.approx(design["position_variance"], rel=0.05)
    assert track.ahead[50:].var() == pytest.approx(design["prediction_variance"], rel=0.05)
    assert filters.design(noise=2, manoeuvre=300, period=0.1, window=40)["stays_in_window"]


def test_a_recording_is_filtered_as_by_the_command(command):
    times = np.arange(80.0)
    fixes = np.column_stack([47 + 2e-3 * np.sin(times / 9), 15 + 3e-4 * times, 900 + times])
    fixes[40, 0] += 0.1
    lines = [f"a,{t},{lat},{lon},{alt}" for t, (lat, lon, alt) in zip(times, fixes, strict=True)]
    with open("track.csv", "w") as file:
        print("id,time,lat,lon,alt_m", *lines, sep="\n", file=file)
    rows = list(csv.DictReader(io.StringIO(command("filter", "run", "track.csv"))))
    track = filters.run(times, fixes, planar=False)
    for prefix, ours in (("", track.position), ("pred_", track.ahead)):
        theirs = [[float(row[prefix + key]) for key in ("lat", "lon", "alt_m")] for row in rows]
        assert ours == pytest.approx(np.array(theirs), rel=1e-5)
    radii = [float(row["pred_radius_m"]) for row in rows]
    assert track.ahead_radius_m == pytest.approx(radii, rel=1e-5)
    assert np.flatnonzero(track.outlier).tolist() == [40]
    assert track.velocity[-1, 2] == pytest.approx(1, abs=0.01)


def started():
    follower = filters.Filter()
    follower.update(1, [0, 0])
    return follower


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: filters.Model("magic"),
        lambda: filters.Model("kalman", alpha=0.5),
        lambda: filters.Model("alpha-beta", alpha=1.5, beta=1.5),
        lambda: filters.Model(noise=math.nan),
        lambda: filters.Filter().predict(),
        lambda: filters.Filter().update(0, [1, 2, 3, 4]),
        lambda: started().update(1, [0, 0]),
        lambda: started().update(2, [0]),
        lambda: started().update(2, [0, math.inf]),
        lambda: started().predict(math.nan),
        lambda: filters.run([0, 1], [[0, 0]], planar=True),
        lambda: filters.run([0, 1], [[0, 0], [0, math.nan]], planar=True),
        lambda: filters.run([0], [[500, 0]], planar=False),
        lambda: filters.run(np.array([0], dtype="datetime64[ms]"), [[0, 0]], planar=True),
        lambda: filters.design(),
        lambda: filters.design(alpha=2.5),
    ],
)
def test_mistakes_are_refused(mistake):
    with pytest.raises(wideberth.BadInput):
        mistake()
