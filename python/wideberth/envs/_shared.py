"""What the environments have in common."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from .. import _native
from .._convert import Floats, whole
from ..errors import BadInput

Image: TypeAlias = NDArray[np.uint8]
Flags: TypeAlias = NDArray[np.bool_]
Info: TypeAlias = dict[str, Any]
Outcomes: TypeAlias = tuple[NDArray[Any], Floats, Flags, Flags, Info]

IMAGE_SIDE = 400
COLOURS = {name: tuple(bytes.fromhex(code[1:])) for name, code in _native.COLOURS.items()}
# Paler, so that a ring stands apart from its zone.
COLOURS["caution"] = tuple((part + 2 * 255) // 3 for part in COLOURS["caution"])

_MOST_ENVS = 1_000_000


def metadata(fps: float) -> Info:
    return {"render_modes": ["rgb_array"], "render_fps": round(fps)}


def vector_metadata(fps: float) -> Info:
    return metadata(fps) | {"autoreset_mode": AutoresetMode.NEXT_STEP}


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise BadInput(f'`render_mode` is None or "rgb_array", not {mode!r}')
    return mode


def checked_count(num_envs: int) -> int:
    return whole("num_envs", num_envs, 1, _MOST_ENVS)


def refuse_partial_reset(options: Info | None) -> None:
    if options and "reset_mask" in options:
        raise BadInput('`reset_mask` needs make_vec(..., vectorization_mode="sync")')


def vector_info(arrived: Flags) -> Info:
    """Gymnasium pairs each key with a mask of the environments that gave it."""
    return {"is_success": arrived, "_is_success": arrived | True}


def paint_disc(image: Image, centre: tuple[float, float], radius: float, colour: str) -> None:
    """Paints a disc with a smooth rim. `centre` is in pixels from the bottom left corner."""
    height, width = image.shape[:2]
    x, y = centre[0], height - centre[1]
    rows, columns = (
        np.arange(max(int(middle - radius - 1), 0), min(int(middle + radius + 2), side))
        for middle, side in ((y, height), (x, width))
    )
    distance = np.hypot(rows[:, None] + 0.5 - y, columns + 0.5 - x)
    cover = np.clip(radius + 0.5 - distance, 0, 1)[..., None]
    patch = np.ix_(rows, columns)
    image[patch] = np.rint(image[patch] * (1 - cover) + cover * COLOURS[colour])
