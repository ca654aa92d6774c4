"""Checks the command's normals of real meshes against Open3D's: agree_with_open3d.py COMMAND MESHES

Open3D computes from geometry that is parsed here, and reads the PLY files that the command writes,
so neither side of the comparison passes through the project's own readers.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
TOLERANCE = 1e-12  # radians
FLOAT_TOLERANCE = 1e-7  # a PLY with float positions gets float normals

try:
    import numpy as np
    import open3d
except ImportError:
    print("Skipped: install python3-open3d.")
    sys.exit(SKIPPED)


def obj_rows(path, keyword):
    lines = (line.split() for line in path.read_text().splitlines())
    return [words[1:] for words in lines if words and words[0] == keyword]


def read_obj(path):
    faces = [[int(corner.split("/")[0]) - 1 for corner in row] for row in obj_rows(path, "f")]
    return np.array(obj_rows(path, "v"), dtype=float), np.array(faces)


def read_strip_ply(path):
    """Reads little-endian float positions and one list of strips, which Open3D cannot."""
    header, data = path.read_bytes().split(b"end_header\n", 1)
    count = int(header.split(b"element vertex")[1].split()[0])
    positions = np.frombuffer(data, "<f4", 3 * count).reshape(-1, 3).astype(float)
    triangles = []
    strip: list[int] = []
    for index in np.frombuffer(data, "<i4", offset=12 * count + 4).tolist():
        strip = [] if index < 0 else [*strip, index]
        if len(set(strip[-3:])) == 3:
            a, b, c = strip[-3:]
            triangles.append((a, b, c) if len(strip) % 2 else (b, a, c))
    return positions, np.array(triangles)


def peer_normals(positions, triangles):
    """Open3D weights by area."""
    mesh = open3d.geometry.TriangleMesh(
        open3d.utility.Vector3dVector(positions), open3d.utility.Vector3iVector(triangles)
    )
    mesh.compute_vertex_normals(normalized=False)
    sums = np.array(mesh.vertex_normals)
    sums[~sums.any(axis=1)] = (0, 0, 1)  # what the command writes for an undefined normal
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def read_output(path):
    if path.suffix == ".obj":
        return (*read_obj(path), np.array(obj_rows(path, "vn"), dtype=float))
    cloud = open3d.io.read_point_cloud(str(path))
    triangles = None
    if b"tristrips" not in path.read_bytes()[:400]:
        triangles = np.array(open3d.io.read_triangle_mesh(str(path)).triangles)
    return np.array(cloud.points), triangles, np.array(cloud.normals)


def check(command, source, folder):
    positions, triangles = read_obj(source) if source.suffix == ".obj" else read_strip_ply(source)
    for name, encoding in [
        ("out.obj", "ascii"),
        ("little.ply", "little-endian"),
        ("big.ply", "big-endian"),
        ("ascii.ply", "ascii"),
    ]:
        output = folder / name
        arguments = [command, "normals", source, "-o", output, "--encoding", encoding]
        subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
        written_positions, written_triangles, normals = read_output(output)
        floats = source.suffix == output.suffix == ".ply"
        stored = np.float32 if floats else np.float64
        assert np.array_equal(written_positions.astype(stored), positions)
        assert floats or np.array_equal(written_triangles, triangles)

        # Between unit vectors a short distance is the angle; it also catches a wrong length.
        worst = np.linalg.norm(normals - peer_normals(positions, triangles), axis=1).max()
        print(f"{source.name} -> {name}: worst difference {worst:.1e} radians")
        assert worst < (FLOAT_TOLERANCE if floats else TOLERANCE)


def main():
    command, meshes = sys.argv[1], Path(sys.argv[2])
    if not meshes.is_dir():
        print("Skipped: NORMALIS_SHARED_DIR is absent.")
        sys.exit(SKIPPED)
    with tempfile.TemporaryDirectory() as folder:
        for name in ("stanford-bunny.obj", "armadillo.obj", "igea.ply"):
            check(command, meshes / name, Path(folder))


if __name__ == "__main__":
    main()
