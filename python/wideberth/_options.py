"""Keyword arguments. `encode` is the one place where they become the library's settings."""

import difflib
import json
import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from . import _native
from ._convert import FilePath, plain, position
from ._types import PlanSettings, RuleSettings
from .errors import BadInput


class Terrain:
    """SRTM `.hgt` or GeoTIFF files, zipped or in folders too, kept open for many flights.

    The string `"auto"` stands for Copernicus tiles, which are fetched from `url` into the folder
    `cache` as flights need them. Terrain that may be sea is an error, unless `dry_below_sea`,
    `sea_floor` or `missing_is_sea` says what it is.

    It pickles as its arguments, so every machine that gets it needs the files in the same place.
    """

    def __init__(
        self,
        *paths: FilePath,
        dry_below_sea: bool = False,
        sea_floor: bool = False,
        missing_is_sea: bool = False,
        url: str | None = None,
        cache: FilePath | None = None,
    ) -> None:
        if not paths:
            raise BadInput("give at least one terrain file")
        self._paths = tuple(path if path == "auto" else os.path.abspath(path) for path in paths)
        options = {
            "dry_below_sea": dry_below_sea,
            "sea_floor": sea_floor,
            "missing_is_sea": missing_is_sea,
            "url": url,
            "cache": None if cache is None else os.path.abspath(cache),
        }
        self._options: dict[str, Any] = {
            name: value for name, value in options.items() if value not in (None, False)
        }
        self._native = _native.Terrain(self._paths, _json("Terrain", self._options))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Terrain, **self._options), self._paths

    def __repr__(self) -> str:
        options = (f"{name}={value!r}" for name, value in self._options.items())
        return f"Terrain({', '.join([*map(repr, self._paths), *options])})"


class RuleOptions(RuleSettings, total=False):
    """What a flight is checked against. Units are metres, seconds and degrees from north."""

    terrain: Terrain | FilePath | Sequence[FilePath] | None
    """The ground: files, or `"auto"` to fetch it."""
    vehicle: FilePath | None
    """A TOML profile that gives the aircraft's settings that are not set."""
    permits: FilePath | None
    """A TOML file of permits, each of which opens a zone that was loaded from a path."""


class Options(RuleOptions, PlanSettings, total=False):
    """How a route is planned, and what it is checked against."""


CHECK_NAMES, PLAN_NAMES = RuleOptions.__optional_keys__, Options.__optional_keys__


class Encoded(NamedTuple):
    """Options as the compiled module takes them."""

    settings: str
    terrain: Terrain | None
    vehicle: str | None
    depart: str | None
    permits: str | None = None

    @property
    def arguments(self) -> tuple[str, _native.Terrain | None, str | None, str | None]:
        terrain = self.terrain._native if self.terrain else None
        return self.settings, terrain, self.vehicle, self.permits

    @property
    def paths(self) -> list[str]:
        """The files that these options name."""
        tiles = (
            [os.fspath(it) for it in self.terrain._paths if it != "auto"] if self.terrain else []
        )
        return [*filter(None, [self.vehicle, self.permits]), *tiles]


def _pinned(depart: object) -> object:
    """`depart` as text that means the same instant later, and on other machines."""
    if isinstance(depart, str) and depart.strip().lower() == "now":
        depart = datetime.now(UTC)
    return depart.isoformat() if isinstance(depart, datetime) else depart


def take(options: dict[str, Any], names: frozenset[str]) -> str:
    """Takes those of `options` that have one of `names` out of them, as JSON."""
    given = {name: options.pop(name, None) for name in names}
    return _json("options", {name: value for name, value in given.items() if value is not None})


def encode(options: Mapping[str, Any], known: frozenset[str], planar: bool = False) -> Encoded:
    """Refuses names that are not `known`. The library checks the values."""
    settings = {}
    for name, value in options.items():
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            hint = f"did you mean `{near[0]}`?" if near else f"use {', '.join(sorted(known))}"
            raise TypeError(f"there is no option `{name}` here\nhint: {hint}")
        if value is not None:
            settings[name] = value
    terrain, vehicle = settings.pop("terrain", None), settings.pop("vehicle", None)
    if isinstance(terrain, str | os.PathLike):
        terrain = Terrain(terrain)
    elif not isinstance(terrain, Terrain | None):
        terrain = Terrain(*terrain)
    for name in ("allow", "caution"):
        if isinstance(settings.get(name), str):
            settings[name] = [settings[name]]
    if "home" in settings:
        settings["home"] = position(settings["home"], planar)
    if "rally" in settings:
        settings["rally"] = [position(place, planar) for place in settings["rally"]]
    if "depart" in settings:
        settings["depart"] = _pinned(settings["depart"])
    permits = settings.pop("permits", None)
    text = ",".join(f'"{name}":{_json(name, value)}' for name, value in settings.items())
    vehicle, permits = (None if it is None else os.path.abspath(it) for it in (vehicle, permits))
    return Encoded(f"{{{text}}}", terrain, vehicle, settings.get("depart"), permits)


_ENCODER = json.JSONEncoder(allow_nan=False, default=plain)


def _json(name: str, value: object) -> str:
    try:
        return _ENCODER.encode(value)
    except (TypeError, ValueError):
        raise BadInput(f"`{name}` cannot be {value!r}") from None
