"""The forms that faces take, and the mesh and options as the extension reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isfinite
from numbers import Real
from operator import index
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Integers, integers, labels

Weight = Literal["area", "uniform", "angle", "area_angle", "max"]
Vector = Sequence[float]
ZERO = (0.0, 0.0, 0.0)

_MOST_THREADS = 2**31 - 1
_WEIGHTS = {
    "area": _core.NRM_WEIGHT_AREA,
    "uniform": _core.NRM_WEIGHT_UNIFORM,
    "angle": _core.NRM_WEIGHT_ANGLE,
    "area_angle": _core.NRM_WEIGHT_AREA_ANGLE,
    "max": _core.NRM_WEIGHT_MAX,
}


@dataclass(frozen=True, eq=False)
class Polygons:
    """Faces of mixed sizes: face f is `indices[offsets[f]:offsets[f + 1]]`."""

    indices: ArrayLike
    offsets: ArrayLike


@dataclass(frozen=True, eq=False)
class Split:
    """Faces on vertices that have one normal each. Pass it as `faces`, with the original
    `vertices`; results then have a row for each of its own vertices."""

    faces: Integers | Polygons
    sources: Integers
    """For each vertex, the one that it copies: `colours[split.sources]` splits an attribute."""
    positions: Integers
    """For each vertex, its row of `vertices`. It differs from `sources` in a split of a split."""
    groups: Integers | None
    """For each vertex, the first that shares its normal; None if none do."""


Faces = ArrayLike | Polygons | Split


def _polygons(faces: Polygons) -> tuple[Integers, Integers]:
    indices, offsets = integers("indices", faces.indices), integers("offsets", faces.offsets)
    if indices.ndim != 1 or offsets.ndim != 1 or not offsets.size:
        raise ValueError(
            "indices and offsets must have shapes (k,) and (m + 1,), "
            f"not {indices.shape} and {offsets.shape}"
        )
    if offsets[0] != 0 or offsets[-1] != len(indices):
        raise ValueError(
            f"offsets must run from 0 to {len(indices)}, not from {offsets[0]} to {offsets[-1]}"
        )
    return indices, offsets


def _is_ragged(faces: Any) -> bool:
    listed = isinstance(faces, list | tuple) or getattr(faces, "dtype", None) == np.dtype(object)
    return (
        listed and all(hasattr(face, "__len__") for face in faces) and len({*map(len, faces)}) > 1
    )


def _connectivity(faces: Any) -> tuple[Integers, Integers | None]:
    if isinstance(faces, Polygons):
        return _polygons(faces)
    if type(faces) is not np.ndarray and np.ma.is_masked(faces):
        raise ValueError("faces has masked entries: give faces of mixed sizes as Polygons")
    if _is_ragged(faces):
        corners = [corner for face in faces for corner in face]
        return _polygons(Polygons(corners, np.cumsum([0, *map(len, faces)])))
    indices = integers("faces", faces)
    if indices.shape == (0,):
        indices = indices.reshape(0, 3)
    if indices.ndim != 2 or indices.shape[1] < 3:
        raise ValueError(f"faces must have shape (m, 3), (m, 4) or wider, not {indices.shape}")
    return indices, None


class Mesh:
    """Checked faces on `position_count` rows of vertices."""

    __slots__ = ("arrays", "face_count", "fields", "indices", "offsets", "vertex_count")

    def __init__(self, faces: Faces, position_count: int) -> None:
        self.vertex_count = position_count
        positions = groups = None
        if isinstance(faces, Split):
            self.vertex_count = len(faces.positions)
            positions = labels("positions", faces.positions, (self.vertex_count,))
            groups = labels("groups", faces.groups, (self.vertex_count,))
            faces = faces.faces
        self.indices, self.offsets = indices, offsets = _connectivity(faces)
        if self.vertex_count > 2**31 and indices.dtype == np.int32:
            indices = indices.astype(np.int64)  # or a negative index could pass for a vertex
        self.face_count = len(indices) if offsets is None else len(offsets) - 1
        self.arrays = (indices, offsets, positions, groups)
        self.fields = (
            *(indices, indices.itemsize, indices.dtype.kind == "i"),
            *(offsets, 0 if offsets is None else offsets.itemsize),
            *(self.face_count, indices.shape[-1], self.vertex_count, position_count),
            *(positions, groups),
        )

    def split(self, arrays: tuple[bytes | None, ...]) -> Split:
        """The split of this mesh that the extension returned."""
        indices, sources, positions, groups = (
            np.frombuffer(array or b"", np.uint32).copy() for array in arrays
        )
        return Split(
            indices.reshape(self.indices.shape)
            if self.offsets is None
            else Polygons(indices, self.offsets.copy()),
            sources,
            positions if positions.size else sources,
            groups if groups.size else None,
        )


def count(name: str, value: int) -> int:
    try:
        number = index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if number < 0:
        raise ValueError(f"{name} cannot be negative: {number}")
    return number


def real(name: str, value: float, low: float = -inf, high: float = inf) -> float:
    if type(value) is not float and not isinstance(value, Real):  # the second test is slow
        raise TypeError(f"{name} must be a real number, not {type(value).__name__}")
    if not isfinite(value):
        raise ValueError(f"{name} is not finite: {value}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value}")
    return float(value)


def flag(name: str, value: bool) -> bool:
    try:
        return bool(value)
    except ValueError:
        raise TypeError(f"{name} must be True or False, not {type(value).__name__}") from None


def _fallback(value: Vector) -> Vector:
    try:
        length = len(value)
    except TypeError:
        raise TypeError(f"fallback must be 3 numbers, not {type(value).__name__}") from None
    if length != 3:
        raise ValueError(f"fallback must have 3 components, not {length}")
    return [real("fallback", component) for component in value]


def options(
    weight: Weight = "area",
    normalize: bool = True,
    clockwise: bool = False,
    threads: int = 0,
    fallback: Vector = ZERO,
    skip_unused: bool = False,
    v_down: bool = False,
) -> tuple[Any, ...]:
    if not isinstance(weight, str) or weight not in _WEIGHTS:
        raise ValueError(f"weight must be one of {', '.join(map(repr, _WEIGHTS))}, not {weight!r}")
    return (
        _WEIGHTS[weight],
        *(flag("normalize", normalize), flag("clockwise", clockwise)),
        *(flag("v_down", v_down), flag("skip_unused", skip_unused)),
        min(count("threads", threads), _MOST_THREADS),
        *(fallback if fallback is ZERO else _fallback(fallback)),
    )
