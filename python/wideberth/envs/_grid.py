"""The grid world: cross a map of cells without entering a keep-out zone."""

from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from gymnasium import Env, spaces
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._convert import FilePath, floats, whole
from ..errors import BadInput
from . import _shared
from ._shared import Image, Info, Outcomes

MAX_EPISODE_STEPS = 10_000
_FPS = 30


def real_number(name: str, value: Any) -> float:
    number = floats(name, value)
    if number.ndim:
        raise BadInput(f"`{name}` must be one number, not {value!r}")
    return float(number)


def background(cells: NDArray[np.uint8]) -> Image:
    """The cells as a picture with north up."""
    scale = max(_shared.IMAGE_SIDE // max(cells.shape), 1)
    palette = np.array([_shared.COLOURS[it] for it in ("free", "caution", "keep_out")])
    return palette.astype(np.uint8).take(cells[::-1], 0).repeat(scale, 0).repeat(scale, 1)


def paint_ends(image: Image, height: int, drone: tuple[int, int], goal: tuple[int, int]) -> Image:
    """Adds the drone and the goal to the picture of a map that is `height` cells high."""
    scale = len(image) / height
    for (x, y), colour in ((goal, "goal"), (drone, "drone")):
        centre = (x + 0.5) * scale, (y + 0.5) * scale
        _shared.paint_disc(image, centre, max(0.4 * scale, 8), colour)
    return image


class GridMap:
    """A map of cells: 0 is free, 1 a caution ring and 2 a keep-out zone.

    `cells[y, x]` counts east and north from 0, and that cell's state is `y * width + x`. `start`
    and `goal` are `(x, y)`; by default, the south-west and north-east corners. `moves` is 4, 8 or
    16. A step onto a caution cell costs `caution_cost` on top of its length.
    """

    def __init__(
        self,
        cells: ArrayLike,
        *,
        moves: int = 4,
        start: tuple[int, int] | None = None,
        goal: tuple[int, int] | None = None,
        caution_cost: float = 0.0,
    ) -> None:
        table = floats("cells", cells)
        if table.ndim != 2 or not np.isin(table, (0, 1, 2)).all():
            raise BadInput("`cells` is a table of 0 (free), 1 (caution) and 2 (keep out)")
        moves = whole("moves", moves)
        self._adopt(_native.Grid(table.astype(np.uint8), moves, start, goal, caution_cost))

    @classmethod
    def generate(
        cls,
        size: int = 100,
        *,
        moves: int = 4,
        seed: int = 0,
        index: int = 0,
        density: float | None = None,
    ) -> Self:
        """Map number `index` of those that `wideberth compare grid` makes for `seed`."""
        native = _native.Grid.generate(
            whole("size", size),
            whole("moves", moves),
            whole("seed", seed),
            whole("index", index),
            None if density is None else real_number("density", density),
        )
        return cls.__new__(cls)._adopt(native)

    @classmethod
    def read(cls, path: FilePath) -> Self:
        """The map in a TOML scenario file."""
        return cls.__new__(cls)._adopt(_native.Grid.read(path))

    def _adopt(self, native: _native.Grid) -> Self:
        self._native = native
        cells, width, self.moves, start, goal, self.caution_cost = native.describe()
        self.start, self.goal = (start[0], start[1]), (goal[0], goal[1])
        self.cells = cells.reshape(-1, width)
        self.cells.flags.writeable = False
        return self

    def optimum(self) -> list[int] | None:
        """The states of a cheapest path from the start to the goal, if there is one."""
        return self._native.optimum()

    def __getstate__(self) -> tuple[Any, ...]:
        return self.cells, self.moves, self.start, self.goal, self.caution_cost

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._adopt(_native.Grid(*state))

    @cached_property
    def _background(self) -> Image:
        return background(self.cells)

    def _picture(self, state: int) -> Image:
        height, width = self.cells.shape
        return paint_ends(self._background.copy(), height, divmod(state, width)[::-1], self.goal)


def _chosen(grid: GridMap | None, generated: dict[str, Any]) -> GridMap:
    if grid is None:
        seed = generated.pop("map_seed", 0)
        return GridMap.generate(**generated, seed=seed)
    if generated:
        raise BadInput(f"give `grid` or {', '.join(f'`{it}`' for it in generated)}, not both")
    return grid


class GridEnv(Env[Any, Any]):
    """One agent on `grid`, or on the map made from `size`, `moves`, `density` and `map_seed`.

    The observation is the cell's state, so the map stays the same in every episode. Actions 0 to
    3 are east, north, west and south. `gymnasium.make` adds the time limit.
    """

    metadata = _shared.metadata(_FPS)

    def __init__(
        self,
        grid: GridMap | None = None,
        *,
        rewards: Literal["sparse", "costs"] = "sparse",
        render_mode: str | None = None,
        **generated: Any,
    ) -> None:
        self.grid = _chosen(grid, generated)
        self.render_mode = _shared.checked_render_mode(render_mode)
        self.observation_space = spaces.Discrete(self.grid.cells.size)
        self.action_space = spaces.Discrete(self.grid.moves)
        self._rewards = rewards
        self._agent = _native.GridAgent(self.grid._native, rewards)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_agent": self._agent.progress()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._agent = _native.GridAgent(self.grid._native, self._rewards)
        self._agent.restore(state["_agent"])

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        return self._agent.reset(), {"is_success": False}

    def step(self, action: int | np.integer[Any]) -> tuple[int, float, bool, bool, Info]:
        state, reward, terminated, truncated, arrived = self._agent.step(action)
        return state, reward, terminated, truncated, {"is_success": arrived}

    def render(self) -> Any:
        return self.grid._picture(self._agent.state()) if self.render_mode else None


class GridVectorEnv(VectorEnv[NDArray[np.int64], NDArray[np.int64], NDArray[Any]]):
    """`num_envs` agents on one map, stepped in one native call. The rest is as for `GridEnv`."""

    metadata = _shared.vector_metadata(_FPS)

    def __init__(
        self,
        num_envs: int = 1,
        grid: GridMap | None = None,
        *,
        rewards: Literal["sparse", "costs"] = "sparse",
        max_episode_steps: int = MAX_EPISODE_STEPS,
        render_mode: str | None = None,
        **generated: Any,
    ) -> None:
        self.grid = _chosen(grid, generated)
        self.num_envs = _shared.checked_count(num_envs)
        self.render_mode = _shared.checked_render_mode(render_mode)
        self.single_observation_space = spaces.Discrete(self.grid.cells.size)
        self.single_action_space = spaces.Discrete(self.grid.moves)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        limit = whole("max_episode_steps", max_episode_steps, 1, 2**32 - 1)
        self._rules = rewards, limit, self.num_envs
        self._agents = _native.GridAgents(self.grid._native, *self._rules)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_agents": self._agents.progress()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._agents = _native.GridAgents(self.grid._native, *self._rules)
        self._agents.restore(state["_agents"])

    def reset(
        self, *, seed: int | list[int] | None = None, options: Info | None = None
    ) -> tuple[NDArray[np.int64], Info]:
        _shared.refuse_partial_reset(options)
        super().reset(seed=seed[0] if isinstance(seed, list) else seed)
        return self._agents.reset(), _shared.vector_info(np.zeros(self.num_envs, dtype=np.bool_))

    def step(self, actions: ArrayLike) -> Outcomes:
        moves = np.asarray(actions)
        if moves.ndim != 1 or moves.dtype.kind not in "iu":
            raise BadInput(f"actions are {self.num_envs} integers, not {moves.shape} {moves.dtype}")
        states, rewards, terminated, truncated, arrived = self._agents.step(
            np.ascontiguousarray(moves, dtype=np.int64)
        )
        return states, rewards, terminated, truncated, _shared.vector_info(arrived)

    def render(self) -> Any:
        return tuple(map(self.grid._picture, self._agents.states())) if self.render_mode else None
