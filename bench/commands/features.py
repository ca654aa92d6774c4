"""The features that interfaces.py times: their inputs, and how Python and the command reach each.
The calls from C, Fortran and MPI are in bench/interfaces/, under the same names."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import normalis
import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]


class Stage(ctypes.Structure):
    """As in bench/interfaces/stage.h."""

    ARRAYS = (
        *("faces", "faces_from_one", "positions", "normals", "sums", "uvs", "vectors", "heights"),
        *("star", "rising", "numbers", "out"),
    )
    _fields_ = [
        *((name, ctypes.c_size_t) for name in ("vertex_count", "face_count", "side")),
        *((name, ctypes.c_void_p) for name in ARRAYS),
        *((name, ctypes.c_int) for name in ("threads", "isa")),
    ]


def knobbly_ring(count: int) -> tuple[Array, Array]:
    """A closed, ridged surface of about `count` triangles, four to eight at a vertex."""
    across = round(math.sqrt(count / 6))
    along = count // (2 * across)
    row, column = np.mgrid[:along, :across].reshape(2, -1)
    u, v = 2 * math.pi * row / along, 2 * math.pi * column / across
    tube = 1 + 0.3 * np.abs(np.sin(3.5 * u + 0.1)) * np.cos(3 * v)
    reach = 3 + tube * np.cos(v)
    positions = np.stack([reach * np.cos(u), reach * np.sin(u), tube * np.sin(v)], axis=1)
    quads = (row[:, None] + [0, 1, 1, 0]) % along * across + (
        column[:, None] + [0, 0, 1, 1]
    ) % across
    turned = np.random.default_rng(1).random((len(quads), 1)) < 0.5
    quads = np.where(turned, np.roll(quads, 1, axis=1), quads)
    return positions, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def copies_of(obj: Path, count: int) -> tuple[Array, Array]:
    """The first `count` triangles of a row of copies of a file's."""
    lines = [line.split() for line in obj.read_text().splitlines()]
    points = np.array([line[1:4] for line in lines if line[:1] == ["v"]], float)
    corners = [[word.split("/")[0] for word in line[1:4]] for line in lines if line[:1] == ["f"]]
    copies = np.arange(math.ceil(count / len(corners)))[:, None, None]
    faces = np.array(corners, int) - 1 + copies * len(points)
    used, faces = np.unique(faces.reshape(-1)[: 3 * count], return_inverse=True)
    positions = points + copies * [2 * np.ptp(points), 0, 0]
    return positions.reshape(-1, 3)[used], faces.reshape(-1, 3)


def tower(count: int) -> tuple[Array, Array]:
    """Tetrahedra above one another, so that a ray up from any meets all the later ones."""
    floors = np.arange(count // 4)[:, None, None]
    positions = np.vstack([np.zeros(3), np.eye(3)]) + floors * [0, 0, 2]
    faces = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]]) + 4 * floors
    return positions.reshape(-1, 3), faces.reshape(-1, 3)


def spiky_star(count: int) -> Array:
    angles = np.linspace(0, 2 * math.pi, count, endpoint=False)
    radii = np.random.default_rng(2).uniform(0.1, 1, count)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles), np.zeros(count)], axis=1)


class Scene:
    """Every feature's input at one size, in the types that NumPy gives unless asked."""

    def __init__(self, positions: Array, faces: Array, threads: int) -> None:
        self.positions, self.triangles = positions, np.ascontiguousarray(faces, np.int64)
        self.mesh, self.threads = (positions, self.triangles), threads
        self.faces = self.triangles.astype(np.uint32)
        self.faces_from_one = self.faces + 1
        self.normals = normalis.vertex_normals(*self.mesh)
        self.sums = normalis.accumulate(*self.mesh)
        self.uvs = np.ascontiguousarray(positions[:, :2])
        self.vectors = np.random.default_rng(3).random((max(len(positions), len(faces)), 3))
        side = math.isqrt(len(faces) // 2)
        self.heights = np.random.default_rng(4).random((side, side))
        self.star = spiky_star(len(faces) + 2)
        self.rising = np.arange(len(self.star), dtype=np.uint32)
        self.numbers = np.arange(len(positions), dtype=np.uint64)
        self.out = np.empty(7 * (len(positions) + faces.size))
        self.plan: Any = None
        addresses = (getattr(self, name).ctypes.data for name in Stage.ARRAYS)
        self.stage = Stage(len(positions), len(faces), side, *addresses, threads)

    def make_plan(self) -> None:
        self.plan = None
        self.plan = normalis.Plan(self.triangles, len(self.positions), threads=self.threads)

    def make_shading_plan(self) -> None:
        ready = normalis.split_tangents(*self.mesh, self.normals, self.uvs, threads=self.threads)
        self.plan = None
        self.plan = normalis.Plan(
            ready,
            len(self.positions),
            rest=self.positions,
            uvs=self.uvs[ready.sources],
            authored_normals=self.normals[ready.sources],
            threads=self.threads,
        )

    def write_ply(self, path: Path) -> None:
        header = [
            *("ply", "format binary_little_endian 1.0", f"element vertex {len(self.positions)}"),
            *(f"property float {name}" for name in "xyzst"),
            *(f"element face {len(self.faces)}", "property list uchar uint vertex_indices"),
        ]
        faces = np.empty(len(self.faces), [("size", "u1"), ("corners", "<u4", 3)])
        faces["size"], faces["corners"] = 3, self.faces
        vertices = np.hstack([self.positions, self.uvs]).astype("<f4")
        text = "\n".join([*header, "end_header\n"])
        path.write_bytes(text.encode() + vertices.tobytes() + faces.tobytes())


@dataclass(frozen=True)
class Feature:
    name: str
    python: Callable[[Scene], Any] | None = None
    command: str = ""
    """The command's arguments, but for its input."""
    needs: str = ""
    """The feature that makes the plan, for the interfaces that use one."""
    expected: Callable[[Scene], Any] | None = None
    """The start of the result, if not that of Python or of C on the reference path."""
    shape: Callable[[int], tuple[Array, Array]] | None = None
    """A mesh that is hard for it, in place of the common one."""

    @property
    def label(self) -> str:
        return f"{self.name}_{self.shape.__name__}" if self.shape else self.name


def of_mesh(name: str, *more: Callable[[Scene], Array], **keywords: Any) -> Callable[[Scene], Any]:
    function = getattr(normalis, name)
    return lambda on: function(*on.mesh, *(get(on) for get in more), threads=on.threads, **keywords)


def at_vertices(on: Scene) -> Array:
    return on.vectors[: len(on.positions)]


def at_faces(on: Scene) -> Array:
    return on.vectors[: len(on.faces)]


def star_area(on: Scene) -> Array:
    return np.cross(on.star, np.roll(on.star, -1, axis=0))[:, 2].sum() / 2


SHADING = (lambda on: on.normals, lambda on: on.uvs)
FEATURES = [
    Feature("normals", of_mesh("vertex_normals"), "normals --smooth -o out.ply"),
    Feature("face_normals", of_mesh("face_normals"), "normals --flat -o out.stl"),
    Feature("plan_create", Scene.make_plan),
    Feature("plan_normals", lambda on: on.plan.vertex_normals(on.positions), needs="plan_create"),
    Feature("plan_accumulate", lambda on: on.plan.accumulate(on.positions), needs="plan_create"),
    Feature("accumulate", of_mesh("accumulate")),
    Feature("finish", lambda on: normalis.finish(on.sums, threads=on.threads)),
    Feature("nodal_areas", of_mesh("nodal_areas"), needs="plan_create"),
    Feature("used_vertices", lambda on: len(normalis.used_vertices(on.triangles, len(on.uvs)))),
    Feature("normals_jvp", of_mesh("vertex_normals_jvp", at_vertices)),
    Feature("normals_vjp", of_mesh("vertex_normals_vjp", at_vertices)),
    Feature("face_normals_jvp", of_mesh("face_normals_jvp", at_vertices)),
    Feature("face_normals_vjp", of_mesh("face_normals_vjp", at_faces)),
    Feature(
        "split",
        of_mesh("split", crease_angle=math.pi / 6, weld=True),
        "normals --crease 30 --weld -o out.ply",
    ),
    Feature("tangents", of_mesh("tangents", *SHADING)),
    Feature("split_tangents", of_mesh("split_tangents", *SHADING), "normals --tangents -o out.glb"),
    Feature("shading_plan_create", Scene.make_shading_plan),
    Feature(
        "shading_plan_update",
        lambda on: on.plan.normals_and_tangents(on.positions)[0],
        needs="shading_plan_create",
    ),
    Feature("cut_polygon", expected=star_area),
    Feature("winding", command="normals --orient -o out.ply"),
    Feature("winding", shape=tower),
    Feature("findings", command="check"),
    Feature("transform"),
    Feature("heightfield", lambda on: normalis.heightfield_normals(on.heights, threads=on.threads)),
    Feature("picture", command="view -o out.png"),
    Feature("page", command="view -o out.html"),
]
