"""python3 bench/commands/levels.py NORMALIS [LEVEL.obj...] [--rounds N] [--large] [--light]: times
the tree and the visibility, by `normalis level --no-light`, on two threads and on one.

It runs on each given level, on ten copies of it side by side, and on generated dungeons of 20 and
200 rooms, or with --large of 2,000 too. Each dungeon must hide its ends from each other, both
sealed and with a hole. With --light the dungeons are lit as well, by a lamp for each room."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Command, compare

Cube = tuple[int, int, int]
SPACING = 12


def carve_dungeon(columns: int, rows: int) -> set[Cube]:
    """A room in each square of a grid, with a bent corridor to two of its neighbours."""
    chance = random.Random(1)
    centres = {
        (i, j): (SPACING * i + chance.randint(-2, 2), SPACING * j + chance.randint(-2, 2))
        for i in range(columns)
        for j in range(rows)
    }
    air: set[Cube] = set()
    for (i, j), (x, z) in centres.items():
        width, height, depth = chance.randint(2, 3), chance.randint(3, 5), chance.randint(2, 3)
        air |= {
            (x + a, y, z + b)
            for a in range(-width, width + 1)
            for y in range(height)
            for b in range(-depth, depth + 1)
        }
        for to_x, to_z in (centres[key] for key in ((i + 1, j), (i, j + 1)) if key in centres):
            for y in range(2):
                air |= {(a, y, z) for a in range(min(x, to_x), max(x, to_x) + 1)}
                air |= {(to_x, y, b) for b in range(min(z, to_z), max(z, to_z) + 1)}
    return air


def walls_of(air: set[Cube]) -> Iterator[str]:
    for cube in sorted(air):
        for axis, end in ((axis, end) for axis in range(3) for end in range(2)):
            beyond = tuple(c + (2 * end - 1) * (i == axis) for i, c in enumerate(cube))
            if beyond not in air:
                for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))[:: -1 if end else 1]:
                    steps = {axis: end, (axis + 1) % 3: u, (axis + 2) % 3: v}
                    yield "v {} {} {}\n".format(*(c + steps[i] for i, c in enumerate(cube)))
                yield "f -4 -3 -2 -1\n"


def ten_copies(lines: list[str]) -> Iterator[str]:
    points = [list(map(float, line.split()[1:4])) for line in lines if line.startswith("v ")]
    step = 1.25 * max(max(values) - min(values) for values in zip(*points, strict=True))
    for copy in range(10):
        yield from (f"v {x + copy % 5 * step} {y} {z + copy // 5 * step}\n" for x, y, z in points)
        for line in lines:
            if line.startswith("f "):
                corners = (
                    int(word.split("/")[0]) + copy * len(points) for word in line.split()[1:]
                )
                yield f"f {' '.join(map(str, corners))}\n"
            elif line.startswith(("o ", "g ")):
                yield line + "\n"


def time_level(start: Command, name: str, level: Path, rounds: int) -> None:
    other = level.with_name("serial.glb")
    comparison = compare([*start, "-t2", "-o", level], [*start, "-t1", "-o", other], rounds)
    if level.read_bytes() != other.read_bytes():
        sys.exit(f"{name}: the bytes depend on the threads")
    print(f"{name:28} {comparison}\n    {comparison.ours.output.strip()}")


def time_dungeon(given: argparse.Namespace, columns: int, rows: int, folder: Path) -> None:
    mesh, lights, level = folder / "in.obj", folder / "lights.json", folder / "out.glb"
    air = carve_dungeon(columns, rows)
    middles = [[c + 0.5 for c in cube] for cube in sorted(air)]
    places = random.Random(1).sample(middles, columns * rows)
    lights.write_text(json.dumps({"lights": [{"type": "point", "position": p} for p in places]}))
    lighting: Command = ["--lights", lights] if given.light else ["--no-light"]
    ends = "".join("{} {} {}\n".format(*middles[end]) for end in (0, -1))
    lines = list(walls_of(air))
    for name, kept in (("rooms", lines), ("rooms with a hole", lines[:-1])):
        mesh.write_text("".join(kept))
        start: Command = [given.normalis, "level", mesh, *lighting]
        time_level(start, f"{columns * rows} {name}", level, given.rounds)
        seen = subprocess.check_output(
            [given.normalis, "visible", level, "--points", "-"], input=ends, text=True
        )
        if seen.split() != ["10", "01"]:
            sys.exit("the ends of the dungeon see each other")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("normalis", type=Path)
    parser.add_argument("levels", type=Path, nargs="*")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--light", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        mesh, level = Path(folder, "in.obj"), Path(folder, "out.glb")
        start: Command = [given.normalis, "level", "--no-light"]
        for path in given.levels:
            time_level([*start, path], path.stem, level, given.rounds)
            mesh.write_text("".join(ten_copies(path.read_text().splitlines())))
            time_level([*start, mesh], f"{path.stem} x 10", level, given.rounds)
        for columns, rows in ((5, 4), (20, 10), (50, 40))[: 3 if given.large else 2]:
            time_dungeon(given, columns, rows, Path(folder))


if __name__ == "__main__":
    main()
