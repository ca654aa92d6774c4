"""Normals of a grid of heights."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Reals, grid, output
from ._mesh import ZERO, Vector, flag, options, real

_FORMATS: dict[np.dtype[Any], int] = {
    np.dtype("f4"): _core.NRM_HEIGHT_F32,
    np.dtype("f8"): _core.NRM_HEIGHT_F64,
    np.dtype("u1"): _core.NRM_HEIGHT_U8,
    np.dtype("u2"): _core.NRM_HEIGHT_U16,
    np.dtype("i2"): _core.NRM_HEIGHT_I16,
}
_METHODS = {"central": _core.NRM_SLOPE_CENTRAL, "horn": _core.NRM_SLOPE_HORN}


def _pair(name: str, value: Any) -> tuple[Any, Any]:
    if not hasattr(value, "__len__"):
        return value, value
    if len(value) != 2:
        raise ValueError(f"{name} must be one value, or one each for x and y, not {len(value)}")
    return value[0], value[1]


def heightfield_normals(
    heights: ArrayLike,
    cell: float | tuple[float, float] = 1.0,
    *,
    out: Reals | None = None,
    height_scale: float = 1.0,
    method: Literal["central", "horn"] = "central",
    y_up: bool = False,
    wrap: bool | tuple[bool, bool] = False,
    shared_edges: bool = False,
    fallback: Vector = ZERO,
    threads: int = 0,
) -> Reals:
    """The unit normal of each sample of a (rows, columns) grid, as a (rows, columns, 3) array.

    A sample stands at (column * cell[0], row * cell[1], height * height_scale), so `cell[1]` is
    negative for an image whose first row is its top. A sample at or beside a height that is not
    finite gets `fallback`. With `wrap` the first column or row follows the last, or with
    `shared_edges` repeats it.
    """
    samples = grid("heights", heights, _FORMATS)
    if not isinstance(method, str) or method not in _METHODS:
        raise ValueError(f"method must be 'central' or 'horn', not {method!r}")
    field = (
        *(samples, _FORMATS[samples.dtype], _METHODS[method]),
        *(real("cell", size) for size in _pair("cell", cell)),
        *(real("height_scale", height_scale), flag("y_up", y_up)),
        *(flag("wrap", wraps) for wraps in _pair("wrap", wrap)),
        flag("shared_edges", shared_edges),
    )
    out = output(out, (*samples.shape, 3), samples, dense=True)
    _core.heightfield(field, options(threads=threads, fallback=fallback), out.reshape(-1, 3))
    return out
