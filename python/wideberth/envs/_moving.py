"""Moving obstacles: cross the unit square by a range scan, clear of static and moving circles."""

import copy
import math
from typing import Any, Self

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._convert import Floats
from ..errors import BadInput
from ..moving import Scenes, _encoded, _observed
from . import _shared
from ._shared import Image, Info, Outcomes

Array = NDArray[np.float32]

_SEEDS = 2**64
_DRONE_RADIUS = 0.012


def _observation_space(own_motion: bool) -> spaces.Space[Any]:
    """Each ray's free share of its range, the distance to the goal, and perhaps the last move."""
    low = np.array([0.0] * (_native.RAYS + 1) + [-1.0, -1.0], dtype=np.float32)
    high = np.array([1.0] * _native.RAYS + [math.sqrt(2), 1.0, 1.0], dtype=np.float32)
    return spaces.Box(_observed(low, own_motion), _observed(high, own_motion))


def _action_space() -> spaces.Space[Any]:
    """Shares of the top speed toward the goal, and to the left of that."""
    return spaces.Box(-1.0, 1.0, (2,))


def _flying(drones: _native.Drones | None) -> _native.Drones:
    if drones is None:
        raise ResetNeeded("call reset first")
    return drones


def _picture(drone: list[float], goal: list[float], circles: Floats) -> Image:
    side = _shared.IMAGE_SIDE
    image = np.full((side, side, 3), _shared.COLOURS["free"], dtype=np.uint8)
    discs = [(goal, _native.GOAL_RADIUS, "goal")]
    discs += [(it[:2], it[4], "keep_out" if it[2:4].any() else "static") for it in circles]
    for (x, y), radius, colour in [*discs, (drone, _DRONE_RADIUS, "drone")]:
        _shared.paint_disc(image, (x * side, y * side), radius * side, colour)
    return image


class MovingEnv(Env[Array, Array]):
    """One drone. `reset(seed=s)` gives the first scene of `s`, and each `reset()` the next.

    With `evaluation` the scenes are those of `wideberth compare moving`, which no seed gives
    without it. `own_motion` adds the last move to the observation. A copy or a pickle goes on from
    the same step.
    """

    metadata = _shared.metadata(1 / _native.STEP_S)

    def __init__(
        self,
        *,
        scenes: Scenes | str = "standard",
        own_motion: bool = False,
        evaluation: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._scenes, self._own_motion = _encoded(scenes), own_motion
        self.render_mode = _shared.checked_render_mode(render_mode)
        self.observation_space, self.action_space = _observation_space(own_motion), _action_space()
        self._evaluation, self._is_over = evaluation, False
        self._drones: _native.Drones | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._is_over = False
        if seed is None and self._drones is not None:
            return _observed(self._drones.start_next()[0], self._own_motion), {"is_success": False}
        first = int(self.np_random.integers(2**63)) if seed is None else seed
        self._drones = _native.Drones([first % _SEEDS], self._evaluation, self._scenes)
        return _observed(self._drones.observe()[0], self._own_motion), {"is_success": False}

    def step(self, action: ArrayLike) -> tuple[Array, float, bool, bool, Info]:
        if self._is_over:
            raise BadInput("the episode is over: reset first")
        moves = np.asarray(action, np.float32).reshape(1, -1)
        seen, rewards, *flags = _flying(self._drones).step(moves)
        terminated, truncated, arrived = map(bool, flags)
        self._is_over = terminated or truncated
        seen = _observed(seen, self._own_motion)
        return seen[0], rewards.item(), terminated, truncated, {"is_success": arrived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of 0.1.0 holds only the arguments.
        if "_ezpickle_kwargs" in state:
            state = vars(MovingEnv(**state["_ezpickle_kwargs"]))
        vars(self).update(state)

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def expert_action(self) -> Array:
        """What the `space-time` planner, which is told the circles' velocities, would do now."""
        action: Array = _flying(self._drones).expert_actions()[0]
        return action

    def render(self) -> Any:
        return _picture(*_flying(self._drones).snapshots()[0]) if self.render_mode else None


class MovingVectorEnv(VectorEnv[Array, Array, NDArray[Any]]):
    """`num_envs` drones, stepped in one native call. Drone `i` flies the scenes of `seed + i`."""

    metadata = _shared.vector_metadata(1 / _native.STEP_S)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        scenes: Scenes | str = "standard",
        own_motion: bool = False,
        evaluation: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._scenes, self._own_motion = _encoded(scenes), own_motion
        self.num_envs = _shared.checked_count(num_envs)
        self.render_mode = _shared.checked_render_mode(render_mode)
        self.single_observation_space = _observation_space(own_motion)
        self.single_action_space = _action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._evaluation = evaluation
        self._drones: _native.Drones | None = None

    def reset(
        self, *, seed: int | list[int] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        _shared.refuse_partial_reset(options)
        if isinstance(seed, list) and len(seed) != self.num_envs:
            raise BadInput(f"{self.num_envs} environments got {len(seed)} seeds")
        super().reset(seed=seed[0] if isinstance(seed, list) else seed)
        info = _shared.vector_info(np.zeros(self.num_envs, dtype=np.bool_))
        if seed is None and self._drones is not None:
            return _observed(self._drones.start_next(), self._own_motion), info
        first = int(self.np_random.integers(2**63)) if seed is None else seed
        seeds = first if isinstance(first, list) else range(first, first + self.num_envs)
        self._drones = _native.Drones([it % _SEEDS for it in seeds], self._evaluation, self._scenes)
        return _observed(self._drones.observe(), self._own_motion), info

    def step(self, actions: ArrayLike) -> Outcomes:
        moves = np.asarray(actions, np.float32)
        if moves.ndim != 2:
            raise BadInput(f"actions must have the shape ({self.num_envs}, 2), not {moves.shape}")
        seen, rewards, terminated, truncated, arrived = _flying(self._drones).step(moves)
        seen = _observed(seen, self._own_motion)
        return seen, rewards, terminated, truncated, _shared.vector_info(arrived)

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def expert_actions(self) -> Array:
        """What the `space-time` planner would do now in each drone's place."""
        return _flying(self._drones).expert_actions()

    def render(self) -> Any:
        if not self.render_mode:
            return None
        return tuple(_picture(*snapshot) for snapshot in _flying(self._drones).snapshots())
