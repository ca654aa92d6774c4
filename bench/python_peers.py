"""python bench/python_peers.py MESH.off...: times the Python package beside whichever of trimesh,
libigl and Open3D are installed, and measures the overhead of a call. See docs/python.md."""

import importlib
import importlib.util
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import normalis
import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Entrant = Callable[[], Any]
ROUNDS = 7


def read_triangles(path: Path) -> tuple[Array, Array]:
    lines = [line for line in path.read_text().splitlines()[1:] if line.partition("#")[0].strip()]
    vertex_count, face_count, _ = map(int, lines[0].split())
    vertices = np.loadtxt(lines[1:], max_rows=vertex_count, usecols=(0, 1, 2))
    faces = np.loadtxt(lines[1 + vertex_count :], int, max_rows=face_count, usecols=(1, 2, 3))
    return vertices, faces


def trimesh(library: Any, vertices: Array, faces: Array) -> dict[str, Entrant]:
    return {"trimesh": lambda: library.Trimesh(vertices, faces, process=False).vertex_normals}


def igl(library: Any, vertices: Array, faces: Array) -> dict[str, Entrant]:
    weight = library.PER_VERTEX_NORMALS_WEIGHTING_TYPE_AREA
    return {"igl": lambda: library.per_vertex_normals(vertices, faces, weight)}


def open3d(library: Any, vertices: Array, faces: Array) -> dict[str, Entrant]:
    """From arrays, as the others are timed; and spared the copy into a mesh of its own."""
    points, triangles = library.utility.Vector3dVector, library.utility.Vector3iVector
    narrow = faces.astype(np.int32)  # its own type, which it copies fastest

    def load() -> Any:
        return library.geometry.TriangleMesh(points(vertices), triangles(narrow))

    def normals(mesh: Any) -> Any:
        # It adds to any normals that it finds.
        mesh.vertex_normals.clear()
        mesh.triangle_normals.clear()
        return np.asarray(mesh.compute_vertex_normals().vertex_normals)

    loaded = load()
    return {"open3d": lambda: normals(load()), "open3d, loaded": lambda: normals(loaded)}


def best_seconds(entrants: dict[str, Entrant], repeats: int) -> dict[str, float]:
    """The entrants take turns, so that a change in the machine's speed affects them all."""
    best = dict.fromkeys(entrants, float("inf"))
    for _ in range(ROUNDS):
        for name, run in entrants.items():
            run()
            start = time.perf_counter()
            for _ in range(repeats):
                run()
            best[name] = min(best[name], (time.perf_counter() - start) / repeats)
    return best


def own_entrants(vertices: Array, faces: Array, threads: int) -> dict[str, Entrant]:
    plan = normalis.Plan(faces, len(vertices), threads=threads)
    label = f"threads={threads}"
    return {
        f"one-shot, {label}": lambda: normalis.vertex_normals(vertices, faces, threads=threads),
        f"plan, {label}": lambda: plan.vertex_normals(vertices),
    }


def contest(vertices: Array, faces: Array) -> None:
    peers: dict[str, Entrant] = {}
    for peer in trimesh, igl, open3d:
        if importlib.util.find_spec(peer.__name__):
            peers |= peer(importlib.import_module(peer.__name__), vertices, faces)
    entrants = peers | own_entrants(vertices, faces, 1) | own_entrants(vertices, faces, 0)
    for name, run in entrants.items():
        wanted = normalis.vertex_normals(vertices, faces, "angle" if name == "trimesh" else "area")
        np.testing.assert_allclose(run(), wanted, atol=1e-6, err_msg=name)
    seconds = best_seconds(entrants, max(1, 100_000 // len(faces)))
    fastest = min((seconds[name] for name in peers), default=float("nan"))
    for name, taken in seconds.items():
        print(f"  {name:22}{taken / len(faces) * 1e9:8.2f} ns a triangle{fastest / taken:8.2f}x")


def overhead() -> None:
    vertices, faces, out = np.eye(3), np.array([[0, 1, 2]]), np.empty((3, 3))
    entrants = own_entrants(vertices, faces, 0)
    entrants["one-shot, out="] = lambda: normalis.vertex_normals(vertices, faces, out=out)
    for name, taken in best_seconds(entrants, 2000).items():
        print(f"  {name:22}{taken * 1e6:8.2f} microseconds")


if __name__ == "__main__":
    print("A call on one triangle")
    overhead()
    for path in map(Path, sys.argv[1:]):
        vertices, faces = read_triangles(path)
        for kind in "int64", "int32":
            print(f"{path.stem}, in float64 and {kind}, and speed over the fastest peer")
            contest(vertices, faces.astype(kind))
