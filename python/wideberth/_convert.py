"""Python's ways of giving files, shapes and numbers, turned into the compiled module's."""

import json
import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from datetime import date
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _crs, _native
from .errors import BadInput


class Shape(Protocol):
    """A Shapely geometry, a GeoPandas table, or the like."""

    @property
    def __geo_interface__(self) -> Mapping[str, Any]: ...


FilePath: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float64]
Position: TypeAlias = Sequence[float] | str | NDArray[Any] | Shape
Positions: TypeAlias = ArrayLike | Shape | Sequence[Position]
Zones: TypeAlias = FilePath | bytes | Shape | Mapping[str, Any] | Iterable["Zones"]
Source: TypeAlias = str | tuple[str, bytes]

_IN_MEMORY = "<memory>"
_USUAL_HEIGHT_M = 60
_MOST_HEIGHT_M = 20_000
_GEOMETRY_KEYS = {"coordinates", "geometries"}


def plain(value: Any) -> Any:
    """What JSON should write for a value that it does not know."""
    if hasattr(value, "__geo_interface__"):
        return value.__geo_interface__
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, AbstractSet):
        return sorted(value)
    if isinstance(value, date):
        return value.isoformat()
    return str(value)


def source(file: FilePath | bytes) -> Source:
    """A path, or a file's content."""
    return (_IN_MEMORY, file) if isinstance(file, bytes) else os.fspath(file)


def zone_sources(zones: Iterable[Zones], planar: bool) -> list[Source]:
    """Loose shapes and features go into one collection, so that they are numbered apart."""
    sources, features = [], []
    for item in _flattened(zones, planar):
        if not isinstance(item, Mapping):
            sources.append(source(item))
        elif item.get("type") == "Feature":
            features.append(item)
        elif _GEOMETRY_KEYS & item.keys():
            features.append({"type": "Feature", "properties": {}, "geometry": item})
        else:
            sources.append(_document(item))
    if features:
        sources.append(_document({"type": "FeatureCollection", "features": features}))
    return sources


def _flattened(
    zones: Iterable[Any], planar: bool
) -> Iterator[FilePath | bytes | Mapping[str, Any]]:
    for item in zones:
        if isinstance(native := getattr(item, "_native", None), _native.Airspace):
            # Unlike its `__geo_interface__`, this keeps an airspace's circles.
            item = native.to_geojson(True).encode()
        item = _crs.in_space(item, planar)
        # A GeoPandas table builds this attribute anew each time that it is asked for.
        item = getattr(item, "__geo_interface__", item)
        if isinstance(item, str) and item.lstrip().startswith("{") and item.rstrip().endswith("}"):
            yield item.encode()
        elif isinstance(item, str | os.PathLike | bytes | Mapping):
            yield item
        elif isinstance(item, bytearray | memoryview):
            yield bytes(item)
        elif hasattr(item, "read"):
            content = item.read()
            yield content.encode() if isinstance(content, str) else content
        # A table without geometry would yield its column names, as if they were paths.
        elif isinstance(item, Iterable) and not hasattr(item, "columns"):
            yield from _flattened(item, planar)
        else:
            raise BadInput(
                f"a value of the type {type(item).__name__} holds no zones\n"
                "hint: give a path, a file's bytes, GeoJSON, or anything with __geo_interface__"
            )


def _document(content: Mapping[str, Any]) -> Source:
    try:
        text = json.dumps(content, default=plain, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise BadInput(f"cannot read these zones: {error}") from None
    if "NaN" in text or "Infinity" in text:
        # Tables write NaN for a missing value, and JSON writes null.
        text = json.dumps(json.loads(text, parse_constant=lambda _: None))
    return source(text.encode())


def position(given: Any, planar: bool) -> tuple[float, float]:
    """Two numbers as users type them. A point's coordinates come in GeoJSON's order."""
    if isinstance(given, str) and not planar:
        return _native.position(given)
    try:
        shape = getattr(given, "__geo_interface__", given)
        if isinstance(shape, Mapping):
            x, y = shape.get("geometry", shape)["coordinates"][:2]
            return (float(x), float(y)) if planar else (float(y), float(x))
        if not isinstance(given, str | bytes | AbstractSet):
            first, second = given
            return float(first), float(second)
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    pair = "(x, y)" if planar else "(lat, lon)"
    raise BadInput(f"a position is {pair} or a point with __geo_interface__, not {given!r:.80}")


def stops_source(stops: Any, planar: bool) -> Source:
    """A file, or GeoJSON with a point for each stop."""
    if isinstance(stops, str | os.PathLike | bytes):
        return source(stops)
    table = getattr(_crs.in_space(stops, planar), "__geo_interface__", stops)
    if isinstance(table, Mapping):
        return _document(table)
    features = []
    for stop in stops:
        properties = dict(stop) if isinstance(stop, Mapping) and "at" in stop else {"at": stop}
        first, second = position(properties.pop("at"), planar)
        point = {"type": "Point", "coordinates": (first, second) if planar else (second, first)}
        features.append({"geometry": point, "properties": properties})
    return _document({"features": features})


def floats(name: str, values: ArrayLike) -> Floats:
    """`values` as an array. A masked value becomes NaN, not the number that lies under it."""
    try:
        if isinstance(values, np.ndarray) and hasattr(values, "mask"):
            return np.where(values.mask, np.nan, np.asarray(values, dtype=np.float64))
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise BadInput(f"`{name}` must hold numbers: {error}") from None


def _unshaped(given: Any, planar: bool) -> Any:
    """The positions of a point or a line, or of a list or table of points; else `given` itself."""
    given = _crs.in_space(given, planar)
    shape = getattr(given, "__geo_interface__", given)
    if isinstance(shape, Mapping):
        shape = shape.get("geometry", shape)
        if "features" in shape:
            given = shape["features"]
        elif shape.get("type") in ("LineString", "MultiPoint"):
            given = [{"coordinates": corner} for corner in shape["coordinates"]]
        else:
            return position(shape, planar)
    is_list = isinstance(given, list | tuple) or getattr(given, "dtype", None) == np.object_
    first = next(iter(given), None) if is_list else None
    if isinstance(first, Mapping) or hasattr(first, "__geo_interface__"):
        return [position(point, planar) for point in given]
    return given


def line(given: Any, planar: bool, height: float | None) -> list[list[float]]:
    """Each corner's position and height."""
    table = floats("mission", _unshaped(given, planar))
    if table.ndim != 2 or table.shape[1] not in (2, 3):
        raise BadInput(f"a line must have the shape (n, 2) or (n, 3), not {table.shape}")
    if table.shape[1] == 2:
        level = floats("height", _USUAL_HEIGHT_M if height is None else height)
        table = np.column_stack([table, np.broadcast_to(level, len(table))])
    elif height is not None:
        raise BadInput("the line has its own heights, so it takes no `height`")
    if not (np.abs(table[:, 2]) <= _MOST_HEIGHT_M).all():
        raise BadInput(f"a line's heights must be within {_MOST_HEIGHT_M} m of its start")
    rows: list[list[float]] = table.tolist()
    return rows


def flights(starts: Positions, goals: Positions | None, planar: bool) -> Floats:
    """A row of four numbers for each flight."""
    given = {"starts": starts} if goals is None else {"starts": starts, "goals": goals}
    tables, width = [], 4 // len(given)
    for name, values in given.items():
        table = floats(name, _unshaped(values, planar))
        if table.shape != (0,) and (table.ndim > 2 or table.shape[-1:] != (width,)):
            raise BadInput(f"`{name}` must have the shape (n, {width}), not {table.shape}")
        tables.append(table.reshape(-1, width))
    try:
        return np.hstack(np.broadcast_arrays(*tables))
    except ValueError:
        raise BadInput(f"there are {len(tables[0])} starts and {len(tables[1])} goals") from None


def whole(name: str, value: Any, least: int = 0, most: int = 2**64 - 1) -> int:
    """`value`, if it is a whole number in this range."""
    try:
        if least <= (number := operator.index(value)) <= most:
            return number
    except TypeError:
        pass
    raise BadInput(f"`{name}` must be a whole number from {least} to {most}, not {value!r}")


def real_paths(sources: Iterable[Source]) -> frozenset[str]:
    """Where the sources that are files lie."""
    return frozenset(os.path.realpath(it) for it in sources if isinstance(it, str))


def write(files: Sequence[tuple[FilePath, bytes]], inputs: frozenset[str]) -> Path:
    """Replaces each file with its bytes, unless one is among `inputs`. Gives the first path."""
    for path, _ in files:
        if os.path.realpath(path) in inputs:
            raise BadInput(f"{path} is one of the files read\nhint: give the output another name")
    _native.write(files)
    return Path(files[0][0])
