"""Gymnasium environments. Importing this registers `wideberth/Grid-v0` and `wideberth/Moving-v0`.

`gymnasium.make_vec` gives their native vector versions.
"""

try:
    import gymnasium
except ModuleNotFoundError as error:
    error.add_note("hint: the environments need Gymnasium: pip install gymnasium")
    raise

from ._grid import MAX_EPISODE_STEPS, GridEnv, GridMap, GridVectorEnv
from ._moving import MovingEnv, MovingVectorEnv

__all__ = ["GridEnv", "GridMap", "GridVectorEnv", "MovingEnv", "MovingVectorEnv"]

gymnasium.register(
    "wideberth/Grid-v0",
    entry_point=f"{__name__}:GridEnv",
    vector_entry_point=f"{__name__}:GridVectorEnv",
    max_episode_steps=MAX_EPISODE_STEPS,
)
gymnasium.register(
    "wideberth/Moving-v0",
    entry_point=f"{__name__}:MovingEnv",
    vector_entry_point=f"{__name__}:MovingVectorEnv",
)
