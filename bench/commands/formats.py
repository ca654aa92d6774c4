"""python3 bench/commands/formats.py NORMALIS [--triangles N] [--only CASE...]: times the whole
command against `assimp export` with smooth normals, on one torus in OBJ, PLY, STL, OFF and glTF.

Both write the input's format, or binary PLY for OFF, which assimp cannot write. It fails if we are
not twice as fast, or if our peak is three times the mesh's arrays and the file together."""

import argparse
import base64
import json
import math
import re
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import compare, measure, meets_file_targets

Vector = tuple[float, ...]
Triangle = tuple[int, int, int]


@dataclass(frozen=True)
class Torus:
    """Its normals are absent, smooth, or hard: then it has a seam along every fourth ring."""

    side: int
    normals: str

    @property
    def rings(self) -> list[tuple[int, float]]:
        """For each ring of vertices: its place round the tube, and the tilt of its normals."""
        if self.normals != "hard":
            return [(i, 0.0) for i in range(self.side)]
        tilts = [(0.2, -0.2) if i % 4 == 0 else (0.0,) for i in range(self.side)]
        return [(i, tilt) for i in range(self.side) for tilt in tilts[i]]

    @property
    def vertex_count(self) -> int:
        return len(self.rings) * self.side

    @property
    def triangle_count(self) -> int:
        return 2 * self.side**2

    def vertices(self) -> Iterator[Vector]:
        step = 2 * math.pi / self.side
        circle = [(math.cos(j * step), math.sin(j * step)) for j in range(self.side)]
        for i, tilt in self.rings:
            radius, height = 3 + circle[i][0], circle[i][1]
            out, up = math.cos(i * step + tilt), math.sin(i * step + tilt)
            for x, y in circle:
                position = (radius * x, radius * y, height)
                yield (*position, out * x, out * y, up) if self.normals else position

    def triangles(self) -> Iterator[Triangle]:
        rings, side = self.rings, self.side
        for ring in range(len(rings)):
            following = (ring + 1) % len(rings)
            if rings[ring][0] != rings[following][0]:
                a, b = ring * side, following * side
                for j in range(side):
                    k = (j + 1) % side
                    yield a + j, a + k, b + k
                    yield a + j, b + k, b + j


def text(numbers: Vector) -> bytes:
    return (b" %.6f" * len(numbers) % numbers)[1:]


def obj(torus: Torus) -> Iterator[bytes]:
    yield from (b"v %s\n" % text(vertex[:3]) for vertex in torus.vertices())
    if torus.normals:
        yield from (b"vn %s\n" % text(vertex[3:]) for vertex in torus.vertices())
    for a, b, c in torus.triangles():
        if torus.normals:
            yield b"f %d//%d %d//%d %d//%d\n" % (a + 1, a + 1, b + 1, b + 1, c + 1, c + 1)
        else:
            yield b"f %d %d %d\n" % (a + 1, b + 1, c + 1)


def text_records(torus: Torus) -> Iterator[bytes]:
    yield from (text(vertex) + b"\n" for vertex in torus.vertices())
    yield from (b"3 %d %d %d\n" % triangle for triangle in torus.triangles())


def off(torus: Torus) -> Iterator[bytes]:
    keyword = b"NOFF" if torus.normals else b"OFF"
    yield b"%s\n%d %d 0\n" % (keyword, torus.vertex_count, torus.triangle_count)
    yield from text_records(torus)


def ply_header(torus: Torus, encoding: str) -> bytes:
    names = ["x", "y", "z", "nx", "ny", "nz"][: 6 if torus.normals else 3]
    return (
        f"ply\nformat {encoding} 1.0\nelement vertex {torus.vertex_count}\n"
        + "".join(f"property float {name}\n" for name in names)
        + f"element face {torus.triangle_count}\nproperty list uchar int vertex_indices\n"
        + "end_header\n"
    ).encode()


def ascii_ply(torus: Torus) -> Iterator[bytes]:
    yield ply_header(torus, "ascii")
    yield from text_records(torus)


def binary_ply(torus: Torus) -> Iterator[bytes]:
    yield ply_header(torus, "binary_little_endian")
    yield from (struct.pack(f"<{len(vertex)}f", *vertex) for vertex in torus.vertices())
    yield from (struct.pack("<B3i", 3, *triangle) for triangle in torus.triangles())


def facets(torus: Torus, encode: Callable[[Vector], bytes]) -> Iterator[tuple[bytes, ...]]:
    positions = [encode(vertex[:3]) for vertex in torus.vertices()]
    normals = [encode(vertex[3:] or (0, 0, 0)) for vertex in torus.vertices()]
    for a, b, c in torus.triangles():
        yield normals[a], positions[a], positions[b], positions[c]


def ascii_stl(torus: Torus) -> Iterator[bytes]:
    facet = b"facet normal %s\n outer loop\n" + b"  vertex %s\n" * 3 + b" endloop\nendfacet\n"
    yield b"solid torus\n"
    yield from (facet % vectors for vectors in facets(torus, text))
    yield b"endsolid torus\n"


def binary_stl(torus: Torus) -> Iterator[bytes]:
    yield struct.pack("<80sI", b"torus", torus.triangle_count)
    for vectors in facets(torus, lambda vector: struct.pack("<3f", *vector)):
        yield b"%s%s%s%s\0\0" % vectors


def gltf_parts(torus: Torus) -> tuple[dict[str, object], bytes]:
    """The document without its buffer, and that buffer."""
    names = ["POSITION", "NORMAL"][: 2 if torus.normals else 1]
    vertices = b"".join(struct.pack(f"<{len(each)}f", *each) for each in torus.vertices())
    indices = b"".join(struct.pack("<3I", *triangle) for triangle in torus.triangles())
    vector = {"bufferView": 0, "componentType": 5126, "count": torus.vertex_count, "type": "VEC3"}
    document: dict[str, object] = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [
            {"primitives": [{"indices": 0, "attributes": dict(zip(names, (1, 2), strict=False))}]}
        ],
        "accessors": [
            {"bufferView": 1, "componentType": 5125, "count": len(indices) // 4, "type": "SCALAR"},
            {**vector, "min": [-4, -4, -1], "max": [4, 4, 1]},
            {**vector, "byteOffset": 12},
        ][: 1 + len(names)],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(vertices), "byteStride": 12 * len(names)},
            {"buffer": 0, "byteLength": len(indices), "byteOffset": len(vertices)},
        ],
    }
    return document, vertices + indices


def embedded_gltf(torus: Torus) -> Iterator[bytes]:
    document, data = gltf_parts(torus)
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    yield json.dumps({**document, "buffers": [{"byteLength": len(data), "uri": uri}]}).encode()


def glb(torus: Torus) -> Iterator[bytes]:
    document, data = gltf_parts(torus)
    chunk = json.dumps({**document, "buffers": [{"byteLength": len(data)}]}).encode()
    chunk += b" " * (-len(chunk) % 4)
    yield struct.pack("<4sIII4s", b"glTF", 2, 28 + len(chunk) + len(data), len(chunk), b"JSON")
    yield from (chunk, struct.pack("<I4s", len(data), b"BIN"), data)


# The input's contents, and assimp's name for the output's format.
FORMATS = {
    "ascii.obj": (obj, "obj"),
    "ascii.ply": (ascii_ply, "ply"),
    "binary.ply": (binary_ply, "plyb"),
    "ascii.stl": (ascii_stl, "stl"),
    "binary.stl": (binary_stl, "stlb"),
    "ascii.off": (off, "plyb"),
    "ascii.gltf": (embedded_gltf, "gltf2"),
    "binary.glb": (glb, "glb2"),
}
CASES = [f"{normals}-{name}" for name in FORMATS for normals in ("bare", "smooth")]
CASES += ["hard-ascii.obj", "hard-binary.ply", "hard-binary.glb"]


def prepare(case: str, triangles: int, folder: Path) -> tuple[Torus, Path]:
    normals, name = case.split("-")
    torus = Torus(round(math.sqrt(triangles / 2)), "" if normals == "bare" else normals)
    path = folder / f"{triangles}-{case}"
    if not path.exists():
        with path.with_suffix(".part").open("wb") as file:
            file.writelines(FORMATS[name][0](torus))
        path.with_suffix(".part").rename(path)
    return torus, path


def check_output(normalis: Path, path: Path, torus: Torus) -> None:
    summary = measure([normalis, "normals", path, "-o", "/dev/null"]).output
    if not re.search(rf" {torus.triangle_count} faces, 0 undefined", summary):
        raise SystemExit(f"{path} is not the torus: {summary}")


def run_case(case: str, torus: Torus, path: Path, normalis: Path, rounds: int) -> bool:
    target = FORMATS[case.split("-")[1]][1]
    ours, theirs = (path.with_name(f"{name}.{target[:3]}") for name in ("ours", "theirs"))
    if target == "gltf2":
        ours, theirs = ours.with_suffix(".gltf"), theirs.with_suffix(".gltf")
    with path.open("rb") as file:  # so that the first to run does not fill the page cache for both
        while file.read(1 << 20):
            pass
    result = compare(
        [normalis, "normals", path, "-o", ours],
        ["assimp", "export", path, theirs, f"-f{target}", "-gsn"],
        rounds,
        [ours, theirs],
    )
    check_output(normalis, ours, torus)
    ours.unlink()
    theirs.unlink()
    theirs.with_suffix(".bin").unlink(missing_ok=True)
    return meets_file_targets(f"{case:18}", result, torus.vertex_count, torus.triangle_count, path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("normalis", type=Path)
    parser.add_argument("--triangles", type=int, default=100_000)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, metavar="CASE")
    parser.add_argument("--rounds", type=int, default=7, help="0 only makes the inputs")
    parser.add_argument("--folder", type=Path, help="keeps the inputs, for another run")
    given = parser.parse_args()
    met = True
    for case in given.only:
        with tempfile.TemporaryDirectory() as scratch:
            torus, path = prepare(case, given.triangles, given.folder or Path(scratch))
            if given.rounds:
                met &= run_case(case, torus, path, given.normalis.resolve(), given.rounds)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
