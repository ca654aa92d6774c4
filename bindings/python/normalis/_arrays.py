"""Checks the caller's arrays, and converts only those that the library cannot read in place."""

from collections.abc import Container
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Reals = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

_REALS = frozenset(map(np.dtype, ("f4", "f8")))
_INDICES = frozenset(map(np.dtype, ("i4", "i8", "u2", "u4", "u8")))


def _array(name: str, value: ArrayLike, kinds: str, wanted: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None
    # An empty list has no type of its own.
    if array.dtype.kind not in kinds and array.size:
        found = array.dtype if array.ndim else type(value).__name__
        raise TypeError(f"{name} must hold {wanted}, not {found}")
    return array


def _rows_advance(array: NDArray[Any]) -> bool:
    """Whether each row lies after the last, as a view of the library requires."""
    row, column = array.strides
    size = array.itemsize
    return len(array) < 2 or row >= (size * array.shape[1] if abs(column) <= size else size)


def _as_reals(array: NDArray[Any]) -> Reals:
    single = array.dtype.kind == "f" and array.itemsize <= 4
    return array.astype(np.float32 if single else np.float64, order="C")


def _numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    """A masked entry holds no number, whatever lies under the mask."""
    array = _array(name, value, "fiu", "real numbers")
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.any(value.mask):
        array = _as_reals(array)
        array[np.ma.getmaskarray(value)] = np.nan
    return array


def vectors(name: str, value: ArrayLike, rows: int | None = None, columns: int = 3) -> Reals:
    """An input of float32 or float64 rows."""
    array = _numbers(name, value)
    if array.shape == (0,):
        array = array.reshape(0, columns)
    if array.ndim != 2 or array.shape[1] != columns or rows not in (None, len(array)):
        wanted = f"({'n' if rows is None else rows}, {columns})"
        turned = array.ndim == 2 and len(array) == columns and rows in (None, array.shape[1])
        hint = "; pass its transpose" if turned else ""
        raise ValueError(f"{name} must have shape {wanted}, not {array.shape}{hint}")
    if array.dtype not in _REALS:
        return _as_reals(array)
    return array if _rows_advance(array) else array.copy()


def grid(name: str, value: ArrayLike, kinds: Container[np.dtype[Any]]) -> NDArray[Any]:
    """An input of rows without gaps, of one of these types or else of reals."""
    array = _numbers(name, value)
    if array.ndim != 2:
        raise ValueError(f"{name} must have shape (rows, columns), not {array.shape}")
    if array.dtype not in kinds:
        native = array.dtype.newbyteorder("=")
        return array.astype(native, order="C") if native in kinds else _as_reals(array)
    return array if array.strides[1] == array.itemsize and _rows_advance(array) else array.copy()


def integers(name: str, value: ArrayLike) -> Integers:
    """An input of indices without gaps. Narrow signed types widen, so that -1 stays invalid."""
    array = _array(name, value, "iu", "integers")
    if array.dtype not in _INDICES:
        return array.astype(np.uint64 if array.dtype.kind == "u" else np.int64, order="C")
    return array if array.flags.c_contiguous else array.copy()


def labels(name: str, value: ArrayLike | None, shape: tuple[int, ...]) -> Integers | None:
    """An optional input of uint32. In the shape, -1 stands for any length."""
    if value is None:
        return None
    array = integers(name, value)
    if array.shape == (0,) and shape[0] < 0:
        array = array.reshape(0, *shape[1:])
    if array.shape[1:] != shape[1:] or array.ndim == 0 or shape[0] not in (-1, len(array)):
        raise ValueError(
            f"{name} must have shape {str(shape).replace('-1', 'n')}, not {array.shape}"
        )
    if array.dtype == np.uint32 and array.flags.aligned:
        return array
    narrow = array.astype(np.uint32)
    if (lost := array[narrow != array]).size:
        raise ValueError(f"{name} holds {lost[0]}, which is not from 0 to 4294967295")
    return narrow


def output(
    out: Reals | None,
    shape: tuple[int, ...],
    positions: Reals,
    *others: NDArray[Any] | None,
    name: str = "out",
    sparse: bool = False,
    dense: bool = False,
) -> Reals:
    """A new array of the positions' precision, or `out` if it is fit to be written.

    Integers give float32. `sparse` says that the call leaves rows unwritten; `dense`, that it
    allows no gaps.
    """
    if out is None:
        kind = positions.dtype if positions.dtype in _REALS else np.float32
        return (np.zeros if sparse else np.empty)(shape, kind)
    if not isinstance(out, np.ndarray) or out.dtype not in _REALS:
        found = out.dtype if isinstance(out, np.ndarray) else type(out).__name__
        raise TypeError(f"{name} must be a NumPy array of float32 or float64, not {found}")
    if out.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {out.shape}")
    if not out.flags.writeable:
        raise ValueError(f"{name} is read-only")
    if dense and not out.flags.c_contiguous:
        raise ValueError(f"{name} must be C-contiguous for this call: strides {out.strides}")
    if not dense and not _rows_advance(out):
        raise ValueError(f"the rows of {name} run backwards or overlap: strides {out.strides}")
    for other in (positions, *others):
        if other is not None and np.shares_memory(out, other):
            raise ValueError(f"{name} overlaps another argument")
    return out
