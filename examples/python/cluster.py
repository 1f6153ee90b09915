"""Spreads a table of flights and a sweep of seeds over Dask workers on this machine.

For a real cluster, give `Client` its scheduler's address instead.
"""

import gymnasium
import numpy as np
import wideberth
from distributed import Client, LocalCluster


def flies_straight_through(seed: int) -> bool:
    """Whether a drone that ignores the moving obstacles happens to arrive."""
    env = gymnasium.make("wideberth.envs:wideberth/Moving-v0")
    env.reset(seed=seed)
    while True:
        _, _, terminated, truncated, info = env.step(np.array([1.0, 0.0]))
        if terminated or truncated:
            return bool(info["is_success"])


def main() -> None:
    airspace = wideberth.example()
    starts, goals = np.random.default_rng(0).uniform((46.99, 14.99), (47.05, 15.14), (2, 2000, 2))
    with (
        LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        flights = wideberth.cluster.batch(client, airspace, starts, goals, margin=50)
        arrived = wideberth.cluster.sweep(client, flies_straight_through, range(100))
    print(f"{flights.ok.sum()} of {len(flights)} flights have a route")
    print(f"flying straight arrives in {sum(arrived)} of {len(arrived)} scenes")


if __name__ == "__main__":
    main()
