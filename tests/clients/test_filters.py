"""The α-β and Kalman filters against FilterPy, at uneven periods."""

import csv

import numpy as np
import pytest
from filterpy.common import Q_continuous_white_noise
from filterpy.gh import GHFilter
from filterpy.kalman import KalmanFilter

NOISE, MANOEUVRE, FIRST_SPEED = 3.0, 0.7, 100.0
STATE = ["x", "east_mps", "y", "north_mps", "alt_m", "up_mps"]


@pytest.fixture
def fixes():
    random = np.random.default_rng(1)
    times = np.cumsum(random.choice([0.25, 1.0, 1.5, 7.0], 400))
    path = np.column_stack([20 * times, 300 * np.sin(times / 40), 500 + times])
    return times, path + random.normal(0, NOISE, path.shape)


@pytest.fixture
def filtered(wideberth, tmp_path, fixes):
    def run(*options):
        rows = "".join(f"a,{t},{x},{y},{z}\n" for t, (x, y, z) in zip(*fixes, strict=True))
        (tmp_path / "t.csv").write_text("id,time,x,y,alt_m\n" + rows)
        noises = ["--noise", NOISE, "--manoeuvre", MANOEUVRE, "--no-gate"]
        done = wideberth("filter", "run", "t.csv", *noises, *options)
        return list(csv.DictReader(done.stdout.splitlines()))

    return run


def numbers(row, names):
    return np.array([float(row[name]) for name in names])


def assert_close(row, names, expected):
    np.testing.assert_allclose(numbers(row, names), expected, rtol=0, atol=1e-9)


def motion(period):
    transition = np.kron(np.eye(3), [[1, period], [0, 1]])
    return transition, Q_continuous_white_noise(2, period, MANOEUVRE**2, block_size=3)


def test_kalman_states_predictions_and_uncertainties(fixes, filtered):
    times, positions = fixes
    rows = filtered("--filter", "kalman")
    peer = KalmanFilter(dim_x=6, dim_z=3)
    peer.x = np.kron(positions[0], [1, 0])
    peer.P = np.diag([NOISE**2, FIRST_SPEED**2] * 3)
    peer.H = np.kron(np.eye(3), [1, 0])
    peer.R = np.eye(3) * NOISE**2
    for period, position, row in zip(np.diff(times), positions[1:], rows[1:], strict=True):
        peer.F, peer.Q = motion(period)
        peer.predict()
        peer.update(position)
        assert_close(row, [*STATE, "sigma_m"], [*peer.x, peer.P[0, 0] ** 0.5])
        peer.F, peer.Q = motion(10.0)
        ahead, covariance = peer.get_prediction()
        names = ["pred_x", "pred_y", "pred_alt_m", "pred_sigma_m"]
        assert_close(row, names, [*ahead[::2], covariance[0, 0] ** 0.5])


def test_alpha_beta_states(fixes, filtered):
    times, positions = fixes
    rows = filtered("--alpha", 0.6, "--beta", 0.2)
    start = numbers(rows[1], STATE)
    peer = GHFilter(x=start[::2], dx=start[1::2], dt=1.0, g=0.6, h=0.2)
    for period, position, row in zip(np.diff(times)[1:], positions[2:], rows[2:], strict=True):
        peer.dt = period
        peer.update(position)
        assert_close(row, STATE, np.column_stack([peer.x, peer.dx]).ravel())
