"""python3 bench/commands/terrain.py NORMALIS [--sides N...]: times `normalis terrain` against
`gdaldem hillshade`, both by Horn's method from a 16-bit PGM to a PNG.

gdaldem makes no normal map, and writes one channel to our three. Its shading is a normal's dot
product with the light, so each output is checked against the other at some thousands of pixels."""

import argparse
import math
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path

from harness import Command, compare

# Where gdaldem's light stands unless told: in the north-west, 45 degrees up.
LIGHT = (-0.5, 0.5, math.sqrt(0.5))


def write_hills(path: Path, side: int) -> None:
    """Each row is two waves with ripples on them, which slide past each other from row to row."""
    waves = [
        [
            round(9000 + 7000 * math.sin(i / period) + 150 * math.sin(i**1.5))
            for i in range(2 * side)
        ]
        for period in (61, 97)
    ]
    with path.open("wb") as file:
        file.write(f"P5 {side} {side} 65535\n".encode())
        for row in range(side):
            heights = array(
                "H", map(int.__add__, waves[0][row : row + side], waves[1][side - row :])
            )
            heights.byteswap()
            file.write(heights)


def samples_of(png: Path, kind: str, count: int) -> bytes:
    plain = png.with_suffix(kind)
    subprocess.run(["gdal_translate", "-q", "-of", "PNM", png, plain], check=True)
    return plain.read_bytes()[-count:]


def check(normals_path: Path, shades_path: Path, side: int) -> None:
    normals = samples_of(normals_path, ".ppm", 3 * side * side)
    shades = samples_of(shades_path, ".pgm", side * side)
    for i in range(1, side * side - 1, side * side // 5003 + 1):
        light = sum((normals[3 * i + axis] / 127.5 - 1) * LIGHT[axis] for axis in range(3))
        if (
            i not in (side - 1, side * (side - 1))
            and abs(1 + 254 * max(light, 0) - shades[i]) > 2.5
        ):
            sys.exit(f"the outputs differ at column {i % side}, row {i // side}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("normalis", type=Path)
    parser.add_argument("--sides", type=int, nargs="+", default=[257, 1025, 4097])
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        heights, normals, shades = (Path(folder, name) for name in ("in.pgm", "a.png", "b.png"))
        for side in given.sides:
            write_hills(heights, side)
            ours: Command = [
                given.normalis,
                "terrain",
                heights,
                "-o",
                normals,
                "--cell",
                "400",
                "--method",
                "horn",
            ]
            # Without a place on the map, gdaldem has y running down the image.
            heights.with_suffix(".wld").write_text("400\n0\n0\n-400\n0\n0\n")
            theirs: Command = ["gdaldem", "hillshade", "-q", "-compute_edges", heights, shades]
            comparison = compare(ours, theirs, given.rounds, [normals, shades])
            check(normals, shades, side)
            print(f"{side:5} x {side:<5} {comparison}")


if __name__ == "__main__":
    main()
