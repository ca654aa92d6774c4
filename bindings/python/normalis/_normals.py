"""Normals of a mesh that is used once, and plans for one whose faces stay."""

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Reals, output, vectors
from ._mesh import ZERO, Faces, Mesh, Vector, Weight, count, options


def vertex_normals(
    vertices: ArrayLike,
    faces: Faces,
    weight: Weight = "area",
    *,
    out: Reals | None = None,
    normalize: bool = True,
    clockwise: bool = False,
    fallback: Vector = ZERO,
    skip_unused: bool = False,
    threads: int = 0,
) -> Reals:
    """The unit normal of each vertex, as an (n, 3) array of the vertices' precision.

    An undefined normal gets `fallback`. Without `normalize` the result is the weighted sum, which
    under area weights is the nodal area vector. With `skip_unused`, rows of `out` that no face uses
    stay as they are.
    """
    positions = vectors("vertices", vertices)
    mesh = Mesh(faces, len(positions))
    out = output(out, (mesh.vertex_count, 3), positions, *mesh.arrays, sparse=skip_unused)
    chosen = options(weight, normalize, clockwise, threads, fallback, skip_unused)
    _core.normals(mesh.fields, chosen, positions, out)
    return out


def face_normals(
    vertices: ArrayLike,
    faces: Faces,
    *,
    out: Reals | None = None,
    normalize: bool = True,
    clockwise: bool = False,
    fallback: Vector = ZERO,
    threads: int = 0,
) -> Reals:
    """The unit normal of each face, as an (m, 3) array; without `normalize`, its area vector."""
    positions = vectors("vertices", vertices)
    mesh = Mesh(faces, len(positions))
    out = output(out, (mesh.face_count, 3), positions, *mesh.arrays)
    chosen = options("area", normalize, clockwise, threads, fallback)
    _core.face_normals(mesh.fields, chosen, positions, out)
    return out


class Plan:
    """Faces analysed once, for vertices that move. It keeps none of its arguments, never changes,
    and serves any number of threads at once.

    `vertex_count` is `len(vertices)`. With `rest` positions and `uvs` it can give tangents. With
    `rest` and `authored_normals` it turns those normals with the surface.
    """

    def __init__(
        self,
        faces: Faces,
        vertex_count: int,
        weight: Weight = "area",
        *,
        rest: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        authored_normals: ArrayLike | None = None,
        v_down: bool = False,
        normalize: bool = True,
        clockwise: bool = False,
        fallback: Vector = ZERO,
        skip_unused: bool = False,
        threads: int = 0,
    ) -> None:
        self._position_count = count("vertex_count", vertex_count)
        self._sparse = skip_unused
        if rest is None and not (uvs is None and authored_normals is None):
            raise ValueError("uvs and authored_normals need rest, the positions that they are for")
        mesh = Mesh(faces, self._position_count)
        self._rows = rows = mesh.vertex_count
        self._plan = _core.plan_create(
            mesh.fields,
            options(weight, normalize, clockwise, threads, fallback, skip_unused, v_down),
            None if rest is None else vectors("rest", rest, vertex_count),
            None if uvs is None else vectors("uvs", uvs, rows, 2),
            None
            if authored_normals is None
            else vectors("authored_normals", authored_normals, rows),
        )

    def vertex_normals(self, vertices: ArrayLike, *, out: Reals | None = None) -> Reals:
        """As `normalis.vertex_normals`, with the same bits on any thread count and CPU."""
        positions = vectors("vertices", vertices, self._position_count)
        out = output(out, (self._rows, 3), positions, sparse=self._sparse)
        _core.plan_update(self._plan, positions, out, None)
        return out

    def normals_and_tangents(
        self, vertices: ArrayLike, *, out: tuple[Reals | None, Reals | None] = (None, None)
    ) -> tuple[Reals, Reals]:
        """The (n, 3) normals, and the (n, 4) tangents, whose last column is the sign."""
        positions = vectors("vertices", vertices, self._position_count)
        if not isinstance(out, tuple) or len(out) != 2:
            raise TypeError("out must be a tuple of two arrays: the normals and the tangents")
        normals = output(out[0], (self._rows, 3), positions, name="out[0]", sparse=self._sparse)
        tangents = output(
            out[1], (self._rows, 4), positions, normals, name="out[1]", sparse=self._sparse
        )
        _core.plan_update(self._plan, positions, normals, tangents)
        return normals, tangents

    def accumulate(self, vertices: ArrayLike, *, out: Reals | None = None) -> Reals:
        """As `normalis.accumulate`, with the same bits on any thread count and CPU."""
        positions = vectors("vertices", vertices, self._position_count)
        out = output(out, (self._rows, 4), positions, sparse=self._sparse, dense=True)
        _core.plan_accumulate(self._plan, positions, out)
        return out
