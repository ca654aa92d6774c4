"""Hard edges and tangents."""

from math import pi
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Reals, labels, output, vectors
from ._mesh import Faces, Mesh, Split, flag, options, real


def split(
    vertices: ArrayLike,
    faces: Faces,
    *,
    crease_angle: float | None = None,
    flat: bool = False,
    sharp_edges: ArrayLike | None = None,
    smoothing_groups: ArrayLike | None = None,
    stored_normals: ArrayLike | None = None,
    weld: bool = False,
    weld_tolerance: float = 0.0,
    per_corner: bool = False,
    threads: int = 0,
) -> Split:
    """Copies the vertices at hard edges, so that each has one normal.

    An edge is hard if it folds by more than `crease_angle` (radians), is among the (k, 2)
    `sharp_edges`, or parts two `smoothing_groups` (one for each face; 0 is flat). With `weld`,
    vertices at one point share a normal; with `stored_normals` too (one for each vertex), only
    where those agree.
    """
    positions = vectors("vertices", vertices)
    mesh = Mesh(faces, len(positions))
    shading = _core.NRM_SHADING_SMOOTH if crease_angle is None else _core.NRM_SHADING_CREASED
    if flag("flat", flat) and crease_angle:
        raise ValueError("flat and crease_angle exclude each other")
    # The nearest float32 to pi is a little more than it.
    angle = 0.0 if crease_angle is None else real("crease_angle", crease_angle, 0, pi + 1e-7)
    tolerance = real("weld_tolerance", weld_tolerance, 0)
    edges = labels("sharp_edges", sharp_edges, (-1, 2))
    if edges is not None and edges.size and edges.max() >= mesh.vertex_count:
        raise IndexError(
            f"sharp_edges names vertex {edges.max()}, but there are {mesh.vertex_count} vertices"
        )
    stored = (
        None
        if stored_normals is None
        else vectors("stored_normals", stored_normals, mesh.vertex_count)
    )
    sharing = (
        *(_core.NRM_SHADING_FLAT if flat else shading, min(angle, pi)),
        labels("smoothing_groups", smoothing_groups, (mesh.face_count,)),
        *(edges, 0 if edges is None else len(edges)),
        *(flag("weld", weld) or tolerance != 0, tolerance, flag("per_corner", per_corner)),
        stored,
    )
    chosen = options(threads=threads)
    return mesh.split(_core.split(mesh.fields, chosen, mesh.indices.size, positions, sharing))


def _tangent_source(
    vertices: ArrayLike, faces: Faces, normals: ArrayLike, uvs: ArrayLike, *per_corner: bool
) -> tuple[Mesh, tuple[Any, ...]]:
    positions = vectors("vertices", vertices)
    mesh = Mesh(faces, len(positions))
    per_corner = tuple(map(flag, ("normals_per_corner", "uvs_per_corner"), per_corner))
    normal_rows, uv_rows = (mesh.indices.size if each else mesh.vertex_count for each in per_corner)
    views = positions, vectors("normals", normals, normal_rows), vectors("uvs", uvs, uv_rows, 2)
    return mesh, (*views, *per_corner)


def tangents(
    vertices: ArrayLike,
    faces: Faces,
    normals: ArrayLike,
    uvs: ArrayLike,
    *,
    out: Reals | None = None,
    normals_per_corner: bool = False,
    uvs_per_corner: bool = False,
    v_down: bool = False,
    clockwise: bool = False,
    threads: int = 0,
) -> Reals:
    """MikkTSpace tangents: a row of x, y, z and sign for each corner, in the order of `faces`."""
    mesh, source = _tangent_source(
        vertices, faces, normals, uvs, normals_per_corner, uvs_per_corner
    )
    out = output(out, (mesh.indices.size, 4), *source[:3], *mesh.arrays)
    chosen = options(clockwise=clockwise, threads=threads, v_down=v_down)
    _core.tangents(mesh.fields, chosen, source, out)
    return out


def split_tangents(
    vertices: ArrayLike,
    faces: Faces,
    normals: ArrayLike,
    uvs: ArrayLike,
    *,
    normals_per_corner: bool = False,
    uvs_per_corner: bool = False,
    clockwise: bool = False,
    threads: int = 0,
) -> Split:
    """Copies each vertex whose corners differ in tangent, sign, normal or UV."""
    mesh, source = _tangent_source(
        vertices, faces, normals, uvs, normals_per_corner, uvs_per_corner
    )
    chosen = options(clockwise=clockwise, threads=threads)
    return mesh.split(_core.split_tangents(mesh.fields, chosen, mesh.indices.size, source))
