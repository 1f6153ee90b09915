"""Tables that state their coordinate system, as those of GeoPandas do."""

from typing import Any

import numpy as np

from .errors import BadInput

# An edge this long and straight on a national grid is within centimetres of a geodesic.
_LONGEST_EDGE_M = 1_000.0
# How much shorter than on the map a margin may be on the ground.
_MOST_SCALE = 1.002


def in_space(table: Any, planar: bool) -> Any:
    """`table` in WGS84 degrees, or as it is if its units are true metres and `planar` is set."""
    crs = getattr(table, "crs", None)
    if crs is None or not hasattr(table, "to_crs") or table.empty:
        return table
    if planar:
        _require_true_metres(table)
        return table
    if crs.is_projected:
        step = _LONGEST_EDGE_M / crs.axis_info[0].unit_conversion_factor
        shapes = table.geometry.segmentize(step)
        table = table.set_geometry(shapes) if hasattr(table, "columns") else shapes
    try:
        return table.to_crs(4326)
    except (RuntimeError, ValueError) as error:
        raise BadInput(f"cannot convert {crs.name} to WGS84: {error}") from None


def _require_true_metres(table: Any) -> None:
    crs = table.crs
    hint = "hint: leave out planar=True, or convert it with to_crs(table.estimate_utm_crs())"
    if crs.axis_info[0].unit_name != "metre":
        raise BadInput(f"the unit of {crs.name} is the {crs.axis_info[0].unit_name}\n{hint}")
    if not crs.is_projected:
        return
    # Whatever has a `crs` brought this along.
    from pyproj import Proj

    projection, (west, south, east, north) = Proj(crs), table.total_bounds
    xs = [west, west, east, east, (west + east) / 2]
    ys = [south, north, south, north, (south + north) / 2]
    scale = np.max(projection.get_factors(*projection(xs, ys, inverse=True)).tissot_semimajor)
    if not scale <= _MOST_SCALE:
        raise BadInput(f"a metre of {crs.name} is only {1 / scale:.3f} m on the ground\n{hint}")
