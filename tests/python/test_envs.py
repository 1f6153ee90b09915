"""The Gymnasium environments, against Gymnasium's own checker and vectoriser."""

import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import wideberth
from gymnasium.utils.env_checker import check_env, data_equivalence
from wideberth.envs import GridEnv, GridMap, MovingEnv
from wideberth.envs._shared import COLOURS

GRID, MOVING = "wideberth/Grid-v0", "wideberth/Moving-v0"
EAST, NORTH, WEST, SOUTH = range(4)
ROOM = GridMap([[0, 2, 0], [0, 1, 0]], goal=(2, 0), caution_cost=3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [GRID, MOVING])
@pytest.mark.parametrize("render_mode", [None, "rgb_array"])
def test_gymnasium_accepts(name, render_mode):
    check_env(gymnasium.make(name, render_mode=render_mode).unwrapped)


@pytest.mark.parametrize(
    "imports",
    [
        f"import gymnasium, wideberth; gymnasium.make({GRID!r})",
        f"import wideberth.envs, gymnasium; gymnasium.make({GRID!r})",
        f"import gymnasium; gymnasium.make('wideberth.envs:{GRID}')",
        "import sys, wideberth; assert not {'gymnasium', 'distributed'} & set(sys.modules)",
    ],
)
def test_imports_register_the_environments(imports):
    subprocess.run([sys.executable, "-Werror", "-c", imports], check=True)


@pytest.mark.parametrize(
    ("name", "options"), [(GRID, {"grid": ROOM, "max_episode_steps": 7}), (MOVING, {})]
)
def test_the_native_vector_equals_gymnasiums(name, options):
    native = gymnasium.make_vec(name, 8, render_mode="rgb_array", **options)
    plain = gymnasium.make_vec(name, 8, "sync", render_mode="rgb_array", **options)
    assert type(native).__module__.startswith("wideberth")
    native.action_space.seed(0)
    kept, copies, endings = [], [], np.zeros(2)
    for seed in (5, None, list(range(8, 0, -1))):
        assert data_equivalence(native.reset(seed=seed), plain.reset(seed=seed), exact=True)
        for _ in range(170):
            actions = native.action_space.sample()
            step = native.step(actions)
            seen, rewards, terminated, truncated, info = plain.step(actions)
            # Gymnasium's time limit also flags an episode that terminates on its last step.
            expected = seen, rewards, terminated, truncated & ~terminated, info
            assert data_equivalence(step, expected, exact=True)
            assert step[0] in native.observation_space
            endings += step[2].sum(), step[3].sum()
            kept.append(step)
            copies.append(pickle.dumps(step))
    assert endings.all(), "both termination and truncation were met"
    assert [pickle.dumps(step) for step in kept] == copies, "no array is used again"
    assert data_equivalence(native.render(), plain.render(), exact=True)


def test_the_grid_pays_and_ends_as_described():
    env = gymnasium.make(GRID, grid=ROOM, rewards="costs", max_episode_steps=5)
    env.reset()
    steps = [env.step(action)[:4] for action in (WEST, NORTH, EAST, EAST)]
    assert steps == [(s, r, False, False) for s, r in ((0, -1), (3, -1), (4, -4), (5, -1))]
    assert env.step(NORTH) == (5, -1, False, True, {"is_success": False})
    env = GridEnv(ROOM)
    env.reset()
    assert env.step(EAST) == (1, -1, True, False, {"is_success": False})
    with pytest.raises(wideberth.BadInput, match="reset first"):
        env.step(EAST)


def test_the_optimum_reaches_the_goal_of_a_generated_map():
    env = pickle.loads(pickle.dumps(GridEnv(size=30, map_seed=4)))
    assert np.array_equal(env.grid.cells, GridMap.generate(30, seed=4).cells)
    assert not np.array_equal(env.grid.cells, GridMap.generate(30, seed=5).cells)
    env.reset()
    for stride in np.diff(env.grid.optimum()):
        last = env.step([1, 30, -1, -30].index(stride))
    assert last == (30 * 30 - 1, 1, True, False, {"is_success": True})


def test_a_map_is_read_from_a_scenario():
    Path("map.toml").write_text("width = 12\nheight = 10\nmoves = 8\ngoal = [11, 3]")
    grid = GridMap.read("map.toml")
    assert (grid.cells.shape, grid.moves, grid.goal) == ((10, 12), 8, (11, 3))


def test_the_picture_has_north_up():
    env = GridEnv(ROOM, render_mode="rgb_array")
    env.reset()
    image = env.render()
    rows, columns = (np.array([0.25, 0.75]) * len(image)).astype(int), [66, 200, 333]
    north, south = ([tuple(image[y, x]) for x in columns] for y in rows)
    assert north == [COLOURS[it] for it in ("free", "caution", "free")]
    assert south == [COLOURS[it] for it in ("drone", "keep_out", "goal")]


def test_the_expert_arrives_and_is_paid_the_distance():
    env = MovingEnv(evaluation=True)
    firsts = set()
    for seed in (0, None, None, None):
        seen, _ = env.reset(seed=seed)
        first, total, over = float(seen[-1]), 0.0, False
        while not over:
            seen, reward, terminated, truncated, info = env.step(env.expert_action())
            total, over = total + reward, terminated or truncated
        assert info["is_success"]
        assert total == pytest.approx(first - seen[-1] + 1, abs=1e-5)
        firsts.add(first)
    assert len(firsts) == 4
    assert float(MovingEnv().reset(seed=0)[0][-1]) not in firsts


@pytest.mark.parametrize(
    ("name", "actions"),
    [
        (GRID, [0, 4]),
        (GRID, [0, -1]),
        (GRID, [0]),
        (GRID, [0.0, 1.5]),
        (GRID, [[0, 1]]),
        (MOVING, [[0, 0]]),
        (MOVING, [0, 0]),
        (MOVING, [[0, 0, 0], [0, 0, 0]]),
        (MOVING, [[1, 0], [0, np.nan]]),
    ],
)
def test_bad_actions_move_nothing(name, actions):
    envs, twin = gymnasium.make_vec(name, 2), gymnasium.make_vec(name, 2)
    assert data_equivalence(envs.reset(seed=0), twin.reset(seed=0))
    with pytest.raises(wideberth.BadInput):
        envs.step(actions)
    good = envs.action_space.sample()
    assert data_equivalence(envs.step(good), twin.step(good), exact=True)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: GridEnv(size=5),
        lambda: GridEnv(size=-1),
        lambda: GridEnv(moves=6),
        lambda: GridEnv(rewards="dense"),
        lambda: GridEnv(ROOM, size=20),
        lambda: GridEnv(render_mode="human"),
        lambda: GridMap([[0, 3]]),
        lambda: GridMap([[2, 0]]),
        lambda: GridMap([[]]),
        lambda: gymnasium.make_vec(GRID, 0),
        lambda: gymnasium.make_vec(MOVING, 10**12),
        lambda: gymnasium.make_vec(GRID, 2).reset(options={"reset_mask": np.array([True, False])}),
    ],
)
def test_mistakes_are_refused(mistake):
    with pytest.raises(wideberth.BadInput):
        mistake()
