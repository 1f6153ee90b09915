"""Copies of the grid environments, and the task of `dqn-local` against the command's scores."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
import wideberth
from gymnasium.utils.env_checker import check_env, data_equivalence
from wideberth.envs import GridEnv, GridLocalEnv, GridLocalPolicy, GridMap

GRID, LOCAL = "wideberth/Grid-v0", "wideberth/GridLocal-v0"
EAST, NORTH = 0, 1
COPIERS = [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_goes_on_from_where_the_original_is(copier):
    env = gymnasium.make(GRID, size=10, density=0, max_episode_steps=3)
    env.reset(seed=1)
    env.step(EAST)
    env.step(NORTH)
    twin = copier(env)
    assert twin.step(EAST)[:4] == (12, 0, False, True)
    assert env.step(NORTH)[:4] == (21, 0, False, True)
    assert twin.np_random.random() == env.np_random.random()


@pytest.mark.parametrize("copier", [copy.copy, *COPIERS])
def test_a_copy_of_an_ended_episode_has_ended(copier):
    env = GridEnv(GridMap([[0, 0]]))
    env.step(EAST)
    with pytest.raises(wideberth.BadInput, match="reset first"):
        copier(env).step(EAST)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copied_vector_keeps_each_agent_and_its_clock(copier):
    envs = gymnasium.make_vec(GRID, 2, grid=GridMap([[0, 0, 0], [2, 0, 0]]), max_episode_steps=2)
    envs.reset()
    envs.step([EAST, NORTH])
    states, _, _, truncated, _ = copier(envs).step([EAST, EAST])
    assert (states.tolist(), truncated.tolist()) == ([2, 0], [True, False])


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_among_drifting_zones_sees_the_same_future(copier):
    env, policy = gymnasium.make(LOCAL, drift=0.2), copier(GridLocalPolicy())
    copier(env).reset(seed=2)
    env.reset(seed=2)
    view, _ = env.reset()
    for _ in range(20):
        view = env.step(policy(view))[0]
    twin, action = copier(env), policy(view)
    assert view[4].all(), "a change has been seen"
    assert data_equivalence(twin.step(action), env.step(action), exact=True)
    assert data_equivalence(twin.reset(), env.reset(), exact=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("render_mode", [None, "rgb_array"])
def test_gymnasium_accepts_the_local_view(render_mode):
    check_env(gymnasium.make(LOCAL, drift=0.1, render_mode=render_mode).unwrapped)


def test_the_first_view_is_the_corner_of_the_map():
    view, info = GridLocalEnv(evaluation=True).reset(seed=3)
    grid = GridMap.generate(seed=3)
    unseen = np.ones((100, 100), dtype=bool)
    unseen[:48, :48] = False
    assert np.array_equal(view[0], (grid.cells == 2) & ~unseen)
    assert np.array_equal(view[1], unseen)
    assert np.argwhere(view[2:]).tolist() == [[0, 0, 0], [1, 99, 99]]
    assert info["optimal_steps"] == len(grid.optimum()) - 1
    assert not np.array_equal(GridLocalEnv().reset(seed=3)[0], view)


@pytest.mark.parametrize("drift", [0, 0.1])
def test_the_shipped_policy_scores_as_in_the_commands_table(command, drift):
    env, policy = GridLocalEnv(evaluation=True, drift=drift), GridLocalPolicy()
    ratios = []
    for trial in range(6):
        view, first = env.reset(seed=None if trial else 7)
        steps, terminated, truncated = 0, False, False
        while not (terminated or truncated):
            view, reward, terminated, truncated, info = env.step(policy(view))
            steps += 1
        assert reward == info["is_success"]
        if info["is_success"]:
            ratios.append(steps / first["optimal_steps"])
    options = f"--methods dqn-local --trials 6 --seed 7 --drift {drift}"
    (score,) = command("compare", "grid", *options.split(), "--json")["methods"]
    assert score["success_rate"] == len(ratios) / 6
    assert score["cost_ratio"] == pytest.approx(np.mean(ratios))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: GridLocalEnv(size=5),
        lambda: GridLocalEnv(drift=2),
        lambda: GridLocalEnv(density="thick"),
        lambda: GridLocalEnv(density=[0.1, 0.2]),
        lambda: GridLocalPolicy("missing.safetensors"),
        lambda: GridLocalPolicy()(np.zeros((5, 9, 9))),
        lambda: GridLocalPolicy()(np.zeros((5, 0, 9))),
        lambda: GridLocalPolicy()(np.zeros((9, 9))),
    ],
)
def test_mistakes_are_refused(mistake):
    with pytest.raises(wideberth.BadInput):
        mistake()
