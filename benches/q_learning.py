"""The paper's Q-learning in wideberth beside a tuned numba loop, on one map and one thread."""

import json
import resource
import subprocess
import time
import tomllib
from pathlib import Path

import numba
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
SCENARIO = ROOT / "examples/grid/zones.toml"
REPEATS = 5


def tables() -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The next state of each move, and the reward of each state; one that pays ends the episode."""
    scenario = tomllib.loads(SCENARIO.read_text())
    width, height = scenario["width"], scenario["height"]
    y, x = np.divmod(np.arange(width * height), width)
    reward = np.zeros(width * height, np.float32)
    for zone in scenario["zone"]:
        reward[np.hypot(x - zone["centre"][0], y - zone["centre"][1]) <= zone["radius"]] = -1
    reward[-1] = 1
    moves = [
        np.clip(y + north, 0, height - 1) * width + np.clip(x + east, 0, width - 1)
        for east, north in [(1, 0), (0, 1), (-1, 0), (0, -1)]
    ]
    return np.stack(moves, axis=1).astype(np.int32), reward


def learn(
    following: NDArray[np.int32],
    reward: NDArray[np.float32],
    q: NDArray[np.float32],
    episodes: int,
    first_epsilon: float,
) -> int:
    """Flies the episodes and returns the steps made. The row's maximum is found once a step."""
    steps, bits = 0, np.uint64(88172645463325252)
    for episode in range(episodes):
        explore_below = np.uint64(first_epsilon * (1 - episode / episodes) * 2**32)
        state, action = np.uint32(0), np.uint32(np.argmax(q[0]))
        for _ in range(60_000):
            if explore_below:
                bits ^= bits << np.uint64(13)
                bits ^= bits >> np.uint64(7)
                bits ^= bits << np.uint64(17)
                if bits >> np.uint64(32) < explore_below:
                    action = np.uint32(bits & np.uint64(3))
            steps += 1
            ahead = np.uint32(following[state, action])
            kept = np.float32(0.2) * q[state, action]
            if reward[ahead] != 0:
                q[state, action] = kept + np.float32(0.8) * reward[ahead]
                break
            best, most = np.uint32(0), q[ahead, 0]
            for other in range(1, 4):
                if q[ahead, other] > most:
                    best, most = np.uint32(other), q[ahead, other]
            q[state, action] = kept + np.float32(0.8 * 0.99) * most
            if ahead == state:
                best = np.uint32(np.argmax(q[state]))
            state, action = ahead, best
    return steps


def command_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_wideberth(method: str, trials: int, episodes: int) -> tuple[float, int]:
    """Steps in a second of the whole command's CPU time, and the episodes of a trial."""
    options = f"--methods {method} --trials {trials} --episodes {episodes} --threads 1 --json"
    command = ["compare", "grid", "--recipe", "paper", "--scenario", str(SCENARIO)]
    before = command_seconds()
    output = subprocess.check_output(
        [ROOT / "target/release/wideberth", *command, *options.split()]
    )
    score = json.loads(output)["methods"][0]
    return score["total_steps"] * trials / (command_seconds() - before), round(score["episodes"])


def main() -> None:
    compiled = numba.njit(fastmath=True)(learn)
    following, reward = tables()
    rng = np.random.default_rng(0)
    print("| Million steps a second | wideberth | numba |\n|---|---|---|")
    for method, epsilon, trials, limit in [
        ("q-learning", 0.0, 20, 1_000_000),
        ("epsilon-greedy", 0.9, 1, 100_000),
    ]:
        ours, theirs = 0.0, 0.0
        for _ in range(REPEATS):
            rate, episodes = run_wideberth(method, trials, limit)
            starts = rng.uniform(0.005, 0.015, (trials, len(reward), 4)).astype(np.float32)
            compiled(following, reward, starts[0].copy(), 1, epsilon)
            began = time.process_time()
            steps = sum(compiled(following, reward, q, episodes, epsilon) for q in starts)
            ours, theirs = max(ours, rate), max(theirs, steps / (time.process_time() - began))
        print(f"| `{method}` | {ours / 1e6:.0f} | {theirs / 1e6:.0f} |")


if __name__ == "__main__":
    main()
