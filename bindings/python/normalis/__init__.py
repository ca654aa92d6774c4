"""Fast, accurate normals of polygon meshes, on NumPy arrays."""

import os

from . import _core
from ._derivatives import face_normals_jvp, face_normals_vjp, vertex_normals_jvp, vertex_normals_vjp
from ._mesh import Faces, Polygons, Split, Weight
from ._normals import Plan, face_normals, vertex_normals
from ._shading import split, split_tangents, tangents
from ._solver import accumulate, finish, nodal_areas, used_vertices
from ._terrain import heightfield_normals

__version__: str = _core.version
__all__ = [
    "Faces",
    "Plan",
    "Polygons",
    "Split",
    "Weight",
    "accumulate",
    "face_normals",
    "face_normals_jvp",
    "face_normals_vjp",
    "finish",
    "heightfield_normals",
    "nodal_areas",
    "split",
    "split_tangents",
    "tangents",
    "used_vertices",
    "vertex_normals",
    "vertex_normals_jvp",
    "vertex_normals_vjp",
]

os.register_at_fork(before=_core.dismiss_workers)
