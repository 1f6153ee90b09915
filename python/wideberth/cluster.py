"""Spreads flights or seeds over a Dask cluster. Every worker needs this version of wideberth.

The inputs travel in tasks that the scheduler keeps, not as scattered data, so the work of a lost
worker is done again by the others.
"""

import math
import pickle
import warnings
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, TypeAlias, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _convert
from ._airspace import Airspace
from ._options import PLAN_NAMES, Encoded, Options, encode
from ._results import Batch
from .errors import _warn

__all__ = ["batch", "sweep"]

# A `distributed.Client`, whose methods have no types.
_Client: TypeAlias = Any
_Result = TypeVar("_Result")

# Each task prepares its own search, so tasks are few; but enough to even out slow workers.
_TASKS_A_THREAD = 4
_LEAST_CHUNK = 250


def batch(
    client: _Client,
    airspace: Airspace,
    starts: ArrayLike,
    goals: ArrayLike | None = None,
    *,
    chunk: int | None = None,
    **options: Unpack[Options],
) -> Batch:
    """`airspace.batch` on the workers of `client`, in tasks of `chunk` flights on one thread."""
    flights, encoded = _convert.flights(starts, goals, airspace.planar), encode(options, PLAN_NAMES)
    # This also refuses bad options here, before any task exists.
    _warn(airspace._batch_warnings(flights, encoded))
    if chunk is None:
        tasks = _TASKS_A_THREAD * max(sum(client.nthreads().values()), 1)
        chunk = max(math.ceil(len(flights) / tasks), _LEAST_CHUNK)
    size = _convert.whole("chunk", chunk, 1)
    rows = range(len(flights))
    chunks = [rows[first : first + size] for first in rows[::size]] or [rows]
    # Flights near each other share a map, so equal results need the whole table in every task.
    parts = sweep(client, _plan_chunk, chunks, flights, airspace, encoded)
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Batch(*map(np.concatenate, columns))


def sweep(
    client: _Client,
    function: Callable[Concatenate[Any, ...], _Result],
    seeds: Iterable[Any],
    *shared: Any,
) -> list[_Result]:
    """`[function(seed, *shared) for seed in seeds]` on the workers of `client`.

    `shared`, such as an airspace, is sent once and must pickle. The first exception of a task is
    raised here.
    """
    with warnings.catch_warnings():
        # Dask's advice for large inputs is to scatter them, and scattered data dies with a worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        inputs = client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        tasks = client.map(_call, list(seeds), function=function, shared=inputs, pure=False)
    results: list[_Result] = client.gather(tasks)
    return results


def _call(seed: Any, function: Callable[..., Any], shared: tuple[Any, ...]) -> Any:
    return function(seed, *shared)


def _plan_chunk(
    rows: range, flights: _convert.Floats, airspace: Airspace, encoded: Encoded
) -> Batch:
    return airspace._batch(flights, rows, encoded, 1)
