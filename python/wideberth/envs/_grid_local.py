"""The task of `dqn-local`: cross a fresh map, seeing only the part round the drone."""

import operator
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._convert import FilePath, floats, whole
from ..errors import BadInput
from . import _shared
from ._grid import background, paint_ends, real_number
from ._shared import Info

View = NDArray[np.uint8]

_PLANES = 5
_UNSEEN, _DRONE = 1, 2
_FPS = 30


class GridLocalEnv(Env[View, Any]):
    """One agent. `reset(seed=s)` gives the first map of `s`, and each `reset()` the next.

    The observation is 5 planes of 0 and 1, each `[y, x]`: zones as they were last seen, cells never
    seen, the drone, the goal, and all 1 once a zone has been seen to change. Actions 0 to 3 are
    east, north, west and south. `size`, `density` and `drift` are as for `wideberth compare grid`.
    With `evaluation` the maps are that command's, which no seed gives without it.
    """

    metadata = _shared.metadata(_FPS)

    def __init__(
        self,
        *,
        size: int = 100,
        density: float | None = None,
        drift: float = 0.0,
        evaluation: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = _shared.checked_render_mode(render_mode)
        self._size, self._evaluation = whole("size", size), bool(evaluation)
        covered = None if density is None else real_number("density", density)
        self._maps = self._size, covered, real_number("drift", drift)
        # Bad settings show now, and not at the first reset.
        _native.LocalEpisode(self._maps, self._evaluation, 0, 0)
        self.observation_space = spaces.Box(0, 1, (_PLANES, self._size, self._size), np.uint8)
        self.action_space = spaces.Discrete(4)
        self._episode: _native.LocalEpisode | None = None
        # The map's seed and index and the moves so far say all about an episode.
        self._map_number = 0, 0
        self._actions: list[int] = []

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_episode": self._episode is not None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _episode=None)
        if state["_episode"]:
            self._start(*self._map_number)
            for action in state["_actions"]:
                self._move(action)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[View, Info]:
        super().reset(seed=seed)
        if seed is not None:
            self._start(seed % 2**64, 0)
        elif self._episode is None:
            self._start(int(self.np_random.integers(2**63)), 0)
        else:
            self._start(self._map_number[0], self._map_number[1] + 1)
        return self._view(), {"is_success": False, "optimal_steps": self._flying().optimal_steps()}

    def step(self, action: int | np.integer[Any]) -> tuple[View, float, bool, bool, Info]:
        reward, terminated, truncated, arrived = self._move(operator.index(action))
        return self._view(), reward, terminated, truncated, {"is_success": arrived}

    def render(self) -> Any:
        """The whole map, darker where the agent has not seen it."""
        if not self.render_mode:
            return None
        view, side = self._view(), self._size
        image = background(self._flying().cells().reshape(side, side))
        scale = len(image) // side
        image[view[_UNSEEN, ::-1].repeat(scale, 0).repeat(scale, 1) == 1] //= 2
        y, x = divmod(int(view[_DRONE].argmax()), side)
        return paint_ends(image, side, (x, y), (side - 1, side - 1))

    def _start(self, seed: int, index: int) -> None:
        self._episode = _native.LocalEpisode(self._maps, self._evaluation, seed, index)
        self._map_number, self._actions = (seed, index), []

    def _move(self, action: int) -> tuple[float, bool, bool, bool]:
        outcome = self._flying().step(action)[1:]
        self._actions.append(action)
        return outcome

    def _flying(self) -> _native.LocalEpisode:
        if self._episode is None:
            raise ResetNeeded("call reset first")
        return self._episode

    def _view(self) -> View:
        return self._flying().planes().reshape(_PLANES, self._size, self._size)


class GridLocalPolicy:
    """The shipped `dqn-local`, or the `model` that `wideberth train dqn-local` wrote.

    Call it with an observation of `GridLocalEnv` to get its action.
    """

    def __init__(self, model: FilePath | None = None) -> None:
        self._model, self._network = model, _native.LocalNetwork(model)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._model,)

    def __call__(self, observation: ArrayLike) -> int:
        planes = floats("observation", observation)
        if planes.ndim != 3 or len(planes) != _PLANES or ((planes != 0) & (planes != 1)).any():
            raise BadInput(f"`observation` is {_PLANES} planes of 0 and 1")
        return self._network.choose(np.ascontiguousarray(planes, dtype=np.uint8))
