"""agree_with_blender.py NORMALIS MESHES: bakes Spot onto its control mesh, as Blender does."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from commands.blender import bake_command, degrees_apart

SIZE = 512


def cut_into_fans(source, target):
    """Blender cuts a warped quad its own way, so only triangles are the same to both."""
    lines: list[str] = []
    for words in map(str.split, source.read_text().splitlines()):
        fan = [
            ["f", words[1], *words[i : i + 2]] for i in range(2, len(words) - 1) if words[0] == "f"
        ]
        lines += map(" ".join, fan or [words])
    target.write_text("\n".join(lines))
    return target


def compare(normalis, meshes, scratch, *variants):
    """For each list of options, the angles that half, and nine tenths, of the texels are within."""
    ours, theirs = scratch / "ours.png", scratch / "theirs.png"
    subprocess.run(bake_command(meshes, theirs, SIZE, 1, 0.15, 0, 16, 0), check=True)
    for options in variants:
        command = [normalis, "bake", *meshes, "-o", ours, "--size", str(SIZE), *options]
        subprocess.run(command, check=True)
        angles = degrees_apart(ours, theirs)
        assert len(angles) > 0.4 * SIZE**2
        found = np.percentile(angles, [50, 90])
        print(meshes[0].name, options, "differs by", found, "degrees")
        yield found


def main():
    normalis, folder = sys.argv[1:]
    low, high = (Path(folder, f"spot_{name}.obj") for name in ("control_mesh", "triangulated"))
    if not low.exists():
        sys.exit(77)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        usual, wrong = compare(normalis, [low, high], scratch, [], ["--green", "down"])
        assert usual[0] < 1 and wrong[0] > 5
        meshes = [cut_into_fans(low, scratch / "triangles.obj"), high]
        (same,) = compare(normalis, meshes, scratch, ["--bits", "16", "--samples", "1"])
        assert same[0] < 0.1 and same[1] < 1


if __name__ == "__main__":
    main()
