"""agree_with_blender.py NORMALIS MESHES: bakes Spot onto its control mesh, as Blender does."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from commands.blender import bake_command, degrees_apart

SIZE = 512


def main():
    normalis, folder = sys.argv[1:]
    meshes = [Path(folder, f"spot_{name}.obj") for name in ("control_mesh", "triangulated")]
    if not all(mesh.exists() for mesh in meshes):
        sys.exit(77)
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours.png"), Path(scratch, "theirs.png")
        subprocess.run(bake_command(meshes, theirs, SIZE, 1, 0.1, 0, 16, 0), check=True)

        def median_with(*options):
            command = [normalis, "bake", *meshes, "-o", ours, "--size", str(SIZE), *options]
            subprocess.run(command, check=True)
            angles = degrees_apart(ours, theirs)
            assert len(angles) > 0.4 * SIZE**2
            print(options, "50, 90 and 99%:", np.percentile(angles, [50, 90, 99]), "degrees")
            return np.median(angles)

        assert median_with() < 1
        assert median_with("--bits", "16", "--samples", "1", "--distance", "0.1") < 0.2
        # The maps are far enough from flat for a wrong convention to show.
        assert median_with("--green", "down") > 2


if __name__ == "__main__":
    main()
