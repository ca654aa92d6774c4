"""python3 bench/commands/parts.py NORMALIS [--meshes N] [--only CASE...]: times the whole command
against `assimp export` with smooth normals, on a glTF that is mostly JSON, as CAD and BIM exports
are: many boxes, each with its own node, mesh, accessors and views.

It fails if we are not twice as fast, or if our peak is three times the mesh's arrays and the file
together."""

import argparse
import base64
import json
import re
import struct
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from harness import compare, measure, meets_file_targets

CORNERS = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
INDICES = [quad[i] for quad in QUADS for i in (0, 1, 2, 0, 2, 3)]
ASSIMP_FORMATS = {"glb": "glb2", "gltf": "gltf2", "obj": "obj", "ply": "plyb"}

# The input, and the output's format. The boxes of "shaded" have normals, which are out of date,
# and a material each. Those of "primitives" are in one mesh, as are those of "morphs", which
# have two morph targets with default weights.
CASES = [
    "bare.glb-glb",
    "shaded.glb-glb",
    "primitives.glb-glb",
    "morphs.glb-glb",
    "morphs.glb-ply",
    "minified.gltf-gltf",
    "indented.gltf-gltf",
    "bare.glb-obj",
    "bare.glb-ply",
    "indented.gltf-ply",
    "bare.obj-glb",
    "bare.obj-gltf",
]


def box(number: int) -> list[tuple[float, float, float]]:
    east, north, height = 2 * (number % 256), 2 * (number // 256), 1 + number % 61 / 8
    return [(east + x, north + y, height * z) for x, y, z in CORNERS]


def boxes(count: int, shaded: bool, morphs: bool) -> tuple[dict[str, Any], bytearray]:
    """The document without its buffer, and that buffer."""
    lists: dict[str, list[Any]] = defaultdict(list)
    data = bytearray()

    def store(values: bytes, **accessor: Any) -> int:
        view = {"buffer": 0, "byteOffset": len(data), "byteLength": len(values)}
        lists["accessors"].append({"bufferView": len(lists["bufferViews"]), **accessor})
        lists["bufferViews"].append(view)
        data.extend(values)
        return len(lists["accessors"]) - 1

    def store_vectors(vectors: list[Any], **bounds: Any) -> int:
        values = b"".join(struct.pack("<3f", *vector) for vector in vectors)
        return store(values, componentType=5126, count=len(vectors), type="VEC3", **bounds)

    for number in range(count):
        points = box(number)
        attributes = {"POSITION": store_vectors(points, min=points[0], max=points[-1])}
        if shaded:
            normals = [[(2 * side - 1) / 3**0.5 for side in corner] for corner in CORNERS]
            attributes["NORMAL"] = store_vectors(normals)
        indices = store(struct.pack("<36H", *INDICES), componentType=5123, count=36, type="SCALAR")
        primitive: dict[str, Any] = {"attributes": attributes, "indices": indices}
        if morphs:
            lifts = [[(0, 0, height * z) for _, _, z in CORNERS] for height in (1, 2)]
            primitive["targets"] = [
                {"POSITION": store_vectors(lift, min=lift[0], max=lift[-1])} for lift in lifts
            ]
        if shaded:
            primitive["material"] = number
            color = [number % 97 / 128, 0.5, 0.25, 1]
            lists["materials"].append({"pbrMetallicRoughness": {"baseColorFactor": color}})
        lists["meshes"].append({"primitives": [primitive]})
        lists["nodes"].append({"name": f"box {number}", "mesh": number})
    scenes = [{"nodes": list(range(count))}]
    return {"asset": {"version": "2.0"}, "scene": 0, "scenes": scenes, **lists}, data


def contents(name: str, count: int) -> bytes:
    if name.endswith(".obj"):
        faces = "f %d %d %d\n" * 12 % tuple(index - 8 for index in INDICES)
        vertices = ("".join(f"v {x} {y} {z}\n" for x, y, z in box(i)) for i in range(count))
        return "".join(f"o box {i}\n{each}{faces}" for i, each in enumerate(vertices)).encode()
    document, data = boxes(count, name.startswith("shaded"), name.startswith("morphs"))
    if name.startswith(("primitives", "morphs")):
        primitives = [mesh["primitives"][0] for mesh in document["meshes"]]
        document["meshes"] = [{"primitives": primitives}]
        document.update(nodes=[{"mesh": 0}], scenes=[{"nodes": [0]}])
    if name.startswith("morphs"):
        document["meshes"][0]["weights"] = [0.5, 0.25]
    document["buffers"] = [{"byteLength": len(data)}]
    if name.endswith(".gltf"):
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        document["buffers"][0]["uri"] = uri
    if name.startswith("indented"):
        return json.dumps(document, indent=2).encode()
    text = json.dumps(document, separators=(",", ":")).encode()
    if name.endswith(".gltf"):
        return text
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return header + text + struct.pack("<I4s", len(data), b"BIN") + data


def run_case(case: str, count: int, folder: Path, normalis: Path, rounds: int) -> bool:
    name, target = case.split("-")
    path = folder / f"{count}-{name}"
    if not path.exists():
        path.write_bytes(contents(name, count))
    if not rounds:
        return True
    ours, theirs = folder / f"ours.{target}", folder / f"theirs.{target}"
    result = compare(
        [normalis, "normals", path, "-o", ours],
        ["assimp", "export", path, theirs, f"-f{ASSIMP_FORMATS[target]}", "-gsn"],
        rounds,
        [ours, theirs],
    )
    summary = measure([normalis, "normals", ours, "-o", "/dev/null"]).output
    if not re.search(rf" {12 * count} faces, 0 undefined", summary):
        raise SystemExit(f"{ours} is not the boxes: {summary}")
    return meets_file_targets(f"{case:20}", result, len(CORNERS) * count, 12 * count, path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("normalis", type=Path)
    parser.add_argument("--meshes", type=int, default=8334, help="of 12 triangles each")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, metavar="CASE")
    parser.add_argument("--rounds", type=int, default=3, help="0 only makes the inputs")
    parser.add_argument("--folder", type=Path, help="keeps the inputs, for another run")
    given = parser.parse_args()
    met = True
    for case in given.only:
        with tempfile.TemporaryDirectory() as scratch:
            folder = given.folder or Path(scratch)
            met &= run_case(case, given.meshes, folder, given.normalis.resolve(), given.rounds)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
