"""Moving obstacles: scenes, copies of environments, the shipped policies, compare and simulate."""

import copy
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import wideberth
from gymnasium.utils.env_checker import check_env, data_equivalence
from wideberth import moving
from wideberth.envs import MovingEnv, MovingVectorEnv

COPIES = [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]


@pytest.mark.parametrize("duplicate", COPIES)
def test_a_copy_goes_on_from_the_same_step(duplicate):
    env = MovingEnv(scenes="hard")
    env.reset(seed=4)
    env.reset()
    for _ in range(9):
        env.step(env.expert_action())
    twin = duplicate(env)
    for _ in range(9):
        action = env.expert_action()
        assert np.array_equal(action, twin.expert_action())
        assert data_equivalence(env.step(action), twin.step(action), exact=True)
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


@pytest.mark.parametrize("duplicate", COPIES)
def test_a_copy_of_a_vector_goes_on_across_episodes(duplicate):
    envs, ahead = MovingVectorEnv(3, scenes="hard"), np.tile([1.0, 0.0], (3, 1))
    envs.reset(seed=1)
    for _ in range(60):
        twin = duplicate(envs)
        assert data_equivalence(envs.step(ahead), twin.step(ahead), exact=True)


def test_gymnasium_accepts_changed_scenes_with_own_motion():
    scenes = moving.Scenes.named("hard", count=3)
    env = gymnasium.make("wideberth/Moving-v0", scenes=scenes, own_motion=True).unwrapped
    check_env(env)
    env.reset(seed=0)
    # From rest, two top speeds a second give a fifth of one in a step.
    assert env.step([1, 0])[0][-2:] == pytest.approx([0.2, 0], abs=1e-6)


def test_a_policy_scores_the_same_in_the_environment_as_an_agent_and_built_in():
    policy, env = moving.Policy(), MovingEnv(scenes="hard", evaluation=True, own_motion=True)
    arrivals = []
    for trial in range(20):
        (seen, info), over = env.reset(seed=None if trial else 3), False
        policy.reset()
        while not over:
            seen, _, terminated, truncated, info = env.step(policy(seen))
            over = terminated or truncated
        arrivals.append(info["is_success"])
    agents = {"mine": policy, "blind": lambda seen: (len(seen) - 64, 0)}
    table = moving.compare(
        agents, methods=["straight", "cnn-lstm"], scenes="hard", trials=20, seed=3
    )
    for own, built_in in [("mine", "cnn-lstm"), ("blind", "straight")]:
        for key in ("success", "arrival_s"):
            assert table.scores[own][key] == table.scores[built_in][key]
    assert table.scores["mine"]["success_rate"] == np.mean(arrivals)
    assert "mine" in str(table)
    assert "mine" in table.save("report.html").read_text()


def test_an_agents_exception_comes_out():
    with pytest.raises(ZeroDivisionError):
        moving.compare({"mine": lambda _: 1 / 0}, methods=[])


def test_simulate_gives_way_in_wind_and_keeps_out_of_zones():
    rows = [f"a,{time},{6500 - 50 * time},0,100" for time in range(300)]
    Path("traffic.csv").write_text("\n".join(["id,time,x,y,alt_m", *rows]))
    trip = {"traffic": "traffic.csv", "planar": True, "separation": 600, "altitude": 100}
    assert not moving.simulate((0, 0), (3000, 0), **trip, planner="straight")
    flight = moving.simulate((0, 0), (3000, 0), **trip, max_altitude=400, wind=(270, 5))
    assert flight
    assert flight.duration_s == pytest.approx(3000 / 15, rel=0.05)
    assert max(sample["alt_m"] for sample in flight.path) > 176.2
    with pytest.raises(wideberth.BadInput, match="files read"):
        flight.save("traffic.csv")

    ends, zones = ((47.0, 15.0), (47.045, 15.13)), wideberth.example()
    flight = moving.simulate(*ends, zones=zones, generate=3, separation=150, planner="cnn-lstm")
    assert flight.arrived
    assert flight.flown_by.startswith("cnn-lstm+guide")
    assert zones.check([(sample["lat"], sample["lon"]) for sample in flight.path], margin=1)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: MovingEnv(scenes="easy"),
        lambda: moving.Scenes.named(dropout=2),
        lambda: moving.Scenes.named(noise=float("nan")),
        lambda: moving.Policy("straight"),
        lambda: moving.Policy()(np.zeros(65)),
        lambda: moving.compare(methods=["best"]),
        lambda: moving.compare({"mine": lambda _: [1]}, methods=[]),
        lambda: moving.compare(methods=[], trials=0),
        lambda: moving.simulate((0, 0), (0, 0.01), separation=9),
        lambda: moving.simulate((0, 0), (0, 0.01), separation=9, generate=1, max_altitude=9),
    ],
)
def test_mistakes_are_refused(mistake):
    with pytest.raises(wideberth.BadInput):
        mistake()
