"""/usr/bin/python3 bench/commands/bake.py NORMALIS [--triangles N] [--size N] [--samples N...]
[--threads N] [--rounds N] [--alone]: times `normalis bake` against Blender's Cycles.

Both read the same two OBJ files of a bumpy torus, whose UVs cover every texel, and write an 8-bit
PNG, with the same distance, padding, samples and threads. The bake alone, as each program times it,
runs from meshes in memory to a padded map, so it includes building the tree. The two maps must
agree."""

import argparse
import math
import os
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
from blender import bake_command, degrees_apart
from harness import Command, Measurement, compare, measure, typical

DISTANCE, PADDING = 0.05, 16


def write_torus(path: Path, across: int, bump: float) -> None:
    """With bumps it is triangles, and without them quads that have UVs."""
    around = 2 * across
    u, v = np.mgrid[:around, :across].reshape(2, -1)
    turn, roll = 2 * math.pi * u / around, 2 * math.pi * v / across
    tube = 0.4 + bump * np.sin(40 * turn + 3 * np.sin(5 * roll)) * np.sin(17 * roll)
    ring = 1 + tube * np.cos(roll)
    points = np.stack([ring * np.cos(turn), ring * np.sin(turn), tube * np.sin(roll)])
    steps = [(0, 0), (1, 0), (1, 1), (0, 1)]
    vertices = np.stack([(u + i) % around * across + (v + j) % across + 1 for i, j in steps], 1)
    with path.open("w") as file:
        np.savetxt(file, points.T, "v %.7f %.7f %.7f")
        if bump:
            np.savetxt(file, vertices[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), "f %d %d %d")
            return
        uvs = np.mgrid[: around + 1, : across + 1].reshape(2, -1).T / [around, across]
        np.savetxt(file, uvs, "vt %.7f %.7f")
        corners = np.stack([(u + i) * (across + 1) + v + j + 1 for i, j in steps], 1)
        np.savetxt(file, np.stack([vertices, corners], 2).reshape(-1, 8), "f" + " %d/%d" * 4)


def bake_seconds(run: Measurement) -> float:
    return float(re.findall(r"bake ([0-9.]+)", run.output)[-1]) / 1e3


def run(given: argparse.Namespace, meshes: list[Path], side: int) -> None:
    outputs = [meshes[0].with_name(name) for name in ("ours.png", "theirs.png")]
    options = f"--size {given.size} --samples {side} --threads {given.threads}"
    options += f" --distance {DISTANCE} --padding {PADDING}"
    ours: Command = [given.normalis, "bake", *meshes, "-o", outputs[0], *options.split()]
    if given.alone:
        print(typical([measure(ours) for _ in range(given.rounds)]))
        return
    theirs = bake_command(
        meshes, outputs[1], given.size, side**2, DISTANCE, PADDING, 8, given.threads
    )
    whole = compare(ours, theirs, given.rounds, outputs)
    angles = degrees_apart(*outputs)
    median = np.median(angles)
    if len(angles) < 0.99 * given.size**2 or median > 1:
        sys.exit(f"the maps differ by {median:.2f} degrees on {len(angles)} texels")
    mine, other = bake_seconds(whole.ours), bake_seconds(whole.theirs)
    print(f"{side**2} samples, {given.threads} threads; median difference {median:.2f} degrees")
    print(f"  whole command {whole}")
    print(f"  last bake     {mine:7.3f} s against {other:7.3f} s: {other / mine:5.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("normalis", type=Path)
    parser.add_argument("--triangles", type=int, default=1_000_000)
    parser.add_argument("--size", type=int, default=2048)
    parser.add_argument(
        "--samples", type=int, nargs="+", default=[1, 2], help="along a texel's side"
    )
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--alone", action="store_true", help="leave Blender out")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        meshes = [Path(folder, "low.obj"), Path(folder, "high.obj")]
        write_torus(meshes[0], 32, 0)
        write_torus(meshes[1], math.isqrt(given.triangles // 4), 0.012)
        for side in given.samples:
            run(given, meshes, side)


if __name__ == "__main__":
    main()
