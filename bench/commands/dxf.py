"""Times `normalis normals --smooth` against `assimp export` with smooth normals, from one DXF to a
binary PLY: dxf.py COMMAND [--triangles N...] [--kinds KIND...] [--rounds N] [--alone]

The surface is a field of square tiles. The kinds `layers` and `blocks` have a layer, or a block and
an INSERT, for every two triangles. The output's counts and normals are checked."""

import argparse
import math
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Command, compare, measure, meets_file_targets, share_of_peak, typical

SIDES = {"3dface": 100, "polyface": 100, "layers": 1, "blocks": 1}  # of a tile, in squares


def tile_points(number: int, side: int) -> list[tuple[str, str, str]]:
    """Tiles stand apart, so that each has its own vertices however it is welded."""
    left, front = (number % 100) * (side + 1), (number // 100) * (side + 1)
    return [
        (f"{x:.6f}", f"{y:.6f}", f"{math.sin(x / 9) * math.cos(y / 7):.6f}")
        for y in range(front, front + side + 1)
        for x in range(left, left + side + 1)
    ]


def tile_triangles(side: int) -> Iterator[tuple[int, int, int]]:
    for a in (row * (side + 1) + column for row in range(side) for column in range(side)):
        yield a, a + 1, a + side + 2
        yield a, a + side + 2, a + side + 1


def point_tags(corner: int, point: tuple[str, str, str]) -> str:
    return f" 1{corner}\n{point[0]}\n 2{corner}\n{point[1]}\n 3{corner}\n{point[2]}\n"


def faces_text(number: int, side: int, layer: int) -> str:
    tags = [[point_tags(i, point) for i in range(4)] for point in tile_points(number, side)]
    return "".join(
        f"  0\n3DFACE\n  8\n{layer}\n{tags[a][0]}{tags[b][1]}{tags[c][2]}{tags[c][3]}"
        for a, b, c in tile_triangles(side)
    )


def polyface_text(number: int, side: int) -> str:
    start = "  0\nVERTEX\n  8\n0\n"
    face = f"{start} 10\n0.0\n 20\n0.0\n 30\n0.0\n 70\n128\n"
    return (
        f"  0\nPOLYLINE\n  8\n0\n 66\n1\n 70\n64\n 71\n{(side + 1) ** 2}\n 72\n{2 * side**2}\n"
        + "".join(f"{start}{point_tags(0, p)} 70\n192\n" for p in tile_points(number, side))
        + "".join(
            f"{face} 71\n{a + 1}\n 72\n{b + 1}\n 73\n{c + 1}\n" for a, b, c in tile_triangles(side)
        )
        + "  0\nSEQEND\n"
    )


def drawing(kind: str, tiles: int) -> Iterator[str]:
    side = SIDES[kind]
    yield "  0\nSECTION\n  2\nBLOCKS\n"
    for tile in range(tiles if kind == "blocks" else 0):
        yield f"  0\nBLOCK\n  2\nB{tile}\n{faces_text(tile, side, 0)}  0\nENDBLK\n"
    yield "  0\nENDSEC\n  0\nSECTION\n  2\nENTITIES\n"
    for tile in range(tiles):
        if kind == "blocks":
            yield f"  0\nINSERT\n  8\n0\n  2\nB{tile}\n"
        elif kind == "polyface":
            yield polyface_text(tile, side)
        else:
            yield faces_text(tile, side, tile if kind == "layers" else 0)
    yield "  0\nENDSEC\n  0\nEOF\n"


def check(path: Path, vertices: int, triangles: int) -> None:
    header, _, body = path.read_bytes().partition(b"end_header\n")
    assert f"vertex {vertices}\n".encode() in header and f"face {triangles}\n".encode() in header
    for vertex in range(0, vertices, vertices // 1000 + 1):
        x, y, _, *normal = struct.unpack_from("<6d", body, 48 * vertex)
        exact = (-math.cos(x / 9) * math.cos(y / 7) / 9, math.sin(x / 9) * math.sin(y / 7) / 7, 1)
        assert math.dist(normal, [part / math.hypot(*exact) for part in exact]) < 0.03, vertex


def run(arguments: argparse.Namespace, kind: str, triangles: int, folder: Path) -> bool:
    side = SIDES[kind]
    tiles = triangles // (2 * side**2)
    counts = tiles * (side + 1) ** 2, tiles * 2 * side**2
    source, output, other = folder / "in.dxf", folder / "ours.ply", folder / "theirs.ply"
    with source.open("w") as file:
        file.writelines(drawing(kind, tiles))
    ours: Command = [arguments.command, "normals", source, "-o", output, "--smooth"]
    theirs: Command = ["assimp", "export", source, other, "-fplyb", "-gsn"]
    label = f"{kind:9}{triangles:9}: "
    if arguments.alone:
        result = typical([measure(ours) for _ in range(arguments.rounds)])
        check(output, *counts)
        share = share_of_peak(result, *counts, source)
        print(f"{label}{result.seconds:7.3f} s; {share:.2f} of arrays and file")
        return True
    comparison = compare(ours, theirs, arguments.rounds, [output, other])
    check(output, *counts)
    return meets_file_targets(label, comparison, *counts, source)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command")
    parser.add_argument("--triangles", type=int, nargs="+", default=[100_000, 5_000_000])
    parser.add_argument("--kinds", choices=SIDES, nargs="+", default=["3dface", "polyface"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--alone", action="store_true", help="leave assimp out")
    arguments = parser.parse_args()
    met = True
    with tempfile.TemporaryDirectory() as folder:
        for kind in arguments.kinds:
            for triangles in arguments.triangles:
                met &= run(arguments, kind, triangles, Path(folder))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
