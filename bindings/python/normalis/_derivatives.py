"""Shape derivatives. J is the Jacobian of the normals with respect to the vertices."""

from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Reals, output, vectors
from ._mesh import Faces, Mesh, Weight, options


def _product(
    vertices: ArrayLike,
    faces: Faces,
    factor: ArrayLike,
    out: Reals | None,
    chosen: tuple[Any, ...],
    *,
    of_faces: bool,
    reverse: bool,
) -> Reals:
    positions = vectors("vertices", vertices)
    mesh = Mesh(faces, len(positions))
    normal_count = mesh.face_count if of_faces else mesh.vertex_count
    if reverse:
        given, rows = vectors("gradient", factor, normal_count), len(positions)
    else:
        given, rows = vectors("motion", factor, len(positions)), normal_count
    out = output(out, (rows, 3), positions, given, *mesh.arrays)
    _core.derivative(mesh.fields, chosen, of_faces, reverse, positions, given, out)
    return out


def vertex_normals_jvp(
    vertices: ArrayLike,
    faces: Faces,
    motion: ArrayLike,
    weight: Weight = "area",
    *,
    out: Reals | None = None,
    normalize: bool = True,
    clockwise: bool = False,
    threads: int = 0,
) -> Reals:
    """J times `motion`: how fast `vertex_normals` changes as the vertices move along it."""
    chosen = options(weight, normalize, clockwise, threads)
    return _product(vertices, faces, motion, out, chosen, of_faces=False, reverse=False)


def vertex_normals_vjp(
    vertices: ArrayLike,
    faces: Faces,
    gradient: ArrayLike,
    weight: Weight = "area",
    *,
    out: Reals | None = None,
    normalize: bool = True,
    clockwise: bool = False,
    threads: int = 0,
) -> Reals:
    """Turns a gradient with respect to `vertex_normals` into one with respect to the vertices."""
    chosen = options(weight, normalize, clockwise, threads)
    return _product(vertices, faces, gradient, out, chosen, of_faces=False, reverse=True)


def face_normals_jvp(
    vertices: ArrayLike,
    faces: Faces,
    motion: ArrayLike,
    *,
    out: Reals | None = None,
    normalize: bool = True,
    clockwise: bool = False,
    threads: int = 0,
) -> Reals:
    """J times `motion`: how fast `face_normals` changes as the vertices move along it."""
    chosen = options("area", normalize, clockwise, threads)
    return _product(vertices, faces, motion, out, chosen, of_faces=True, reverse=False)


def face_normals_vjp(
    vertices: ArrayLike,
    faces: Faces,
    gradient: ArrayLike,
    *,
    out: Reals | None = None,
    normalize: bool = True,
    clockwise: bool = False,
    threads: int = 0,
) -> Reals:
    """Turns a gradient with respect to `face_normals` into one with respect to the vertices."""
    chosen = options("area", normalize, clockwise, threads)
    return _product(vertices, faces, gradient, out, chosen, of_faces=True, reverse=True)
