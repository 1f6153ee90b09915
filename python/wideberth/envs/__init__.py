"""Gymnasium environments. Importing this registers them, as `wideberth/NAME`.

They are `Grid-v0`, `GridLocal-v0` and `Moving-v0`. `gymnasium.make_vec` gives native vector versions
of the first and the last.
"""

try:
    import gymnasium
except ModuleNotFoundError as error:
    error.add_note("hint: the environments need Gymnasium: pip install gymnasium")
    raise

from ._grid import MAX_EPISODE_STEPS, GridEnv, GridMap, GridVectorEnv
from ._grid_local import GridLocalEnv, GridLocalPolicy
from ._moving import MovingEnv, MovingVectorEnv

__all__ = [
    "GridEnv",
    "GridLocalEnv",
    "GridLocalPolicy",
    "GridMap",
    "GridVectorEnv",
    "MovingEnv",
    "MovingVectorEnv",
]

gymnasium.register(
    "wideberth/Grid-v0",
    entry_point=f"{__name__}:GridEnv",
    vector_entry_point=f"{__name__}:GridVectorEnv",
    max_episode_steps=MAX_EPISODE_STEPS,
)
gymnasium.register("wideberth/GridLocal-v0", entry_point=f"{__name__}:GridLocalEnv")
gymnasium.register(
    "wideberth/Moving-v0",
    entry_point=f"{__name__}:MovingEnv",
    vector_entry_point=f"{__name__}:MovingVectorEnv",
)
