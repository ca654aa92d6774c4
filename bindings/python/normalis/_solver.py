"""Nodal areas, and normals in two steps with room for a halo exchange between them."""

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Integers, Reals, labels, output, vectors
from ._mesh import ZERO, Faces, Mesh, Vector, Weight, count, options


def accumulate(
    vertices: ArrayLike,
    faces: Faces,
    weight: Weight = "area",
    *,
    out: Reals | None = None,
    normalize: bool = True,
    clockwise: bool = False,
    skip_unused: bool = False,
    threads: int = 0,
) -> Reals:
    """The (n, 4) sums that `finish` takes. Those of disjoint sets of faces add up to the whole's.

    Nodal area vectors need `normalize=False` in both calls.
    """
    positions = vectors("vertices", vertices)
    mesh = Mesh(faces, len(positions))
    shape = (mesh.vertex_count, 4)
    out = output(out, shape, positions, *mesh.arrays, sparse=skip_unused, dense=True)
    chosen = options(weight, normalize, clockwise, threads, skip_unused=skip_unused)
    _core.accumulate(mesh.fields, chosen, positions, out)
    return out


def finish(
    sums: ArrayLike,
    *,
    only: ArrayLike | None = None,
    out: Reals | None = None,
    normalize: bool = True,
    fallback: Vector = ZERO,
    threads: int = 0,
) -> Reals:
    """The (n, 3) normals of sums. With `only`, it writes just the rows of those vertices."""
    values = np.ascontiguousarray(vectors("sums", sums, columns=4))
    listed = labels("only", only, (-1,))
    out = output(out, (len(values), 3), values, listed, sparse=listed is not None)
    chosen = options(normalize=normalize, threads=threads, fallback=fallback)
    _core.finish(chosen, values, len(values), listed, 0 if listed is None else len(listed), out)
    return out


def used_vertices(faces: Faces, vertex_count: int) -> Integers:
    """The vertices that the faces use, in order of first use."""
    mesh = Mesh(faces, count("vertex_count", vertex_count))
    used = np.empty(min(mesh.vertex_count, mesh.indices.size), np.uint32)
    return used[: _core.used_vertices(mesh.fields, options(), used)]


def nodal_areas(
    vertices: ArrayLike,
    faces: Faces,
    *,
    out: Reals | None = None,
    skip_unused: bool = False,
    threads: int = 0,
) -> Reals:
    """For each vertex, the sum of 1/k of the area of each of its faces of k corners."""
    positions = vectors("vertices", vertices)
    mesh = Mesh(faces, len(positions))
    out = output(out, (mesh.vertex_count,), positions, *mesh.arrays, sparse=skip_unused, dense=True)
    _core.nodal_areas(
        mesh.fields, options(threads=threads, skip_unused=skip_unused), positions, out
    )
    return out
