"""agree_with_gdaldem.py NORMALIS HEIGHTS: `normalis terrain` gives the slope and the aspect that
gdaldem does, by both methods, with unequal cells, and along the edges."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal

CELL = (74.4, 92.5)
SKIPPED = 77


def run(*words):
    subprocess.run([str(word) for word in words], check=True)


def read(path):
    return gdal.Open(str(path)).ReadAsArray().astype(float)


def their_normals(heights, algorithm, folder):
    rows, columns = read(heights).shape
    placed = folder / "placed.tif"
    corners = (0, rows * CELL[1], columns * CELL[0], 0)
    run("gdal_translate", "-q", "-ot", "Float32", "-a_ullr", *corners, heights, placed)
    angles = []
    for mode in ("slope", "aspect"):
        run("gdaldem", mode, "-q", "-alg", algorithm, "-compute_edges", placed, folder / "out.tif")
        angles.append(np.radians(read(folder / "out.tif")))
    slope, aspect = angles
    # gdaldem's slope heeds the cell sizes, but its aspect takes the cells to be square.
    aspect = np.arctan2(np.sin(aspect) / CELL[0], np.cos(aspect) / CELL[1])
    return np.array([np.sin(slope) * np.sin(aspect), np.sin(slope) * np.cos(aspect), np.cos(slope)])


def main(normalis, heights):
    if not Path(heights).exists():
        return SKIPPED
    gdal.UseExceptions()
    agreed = True
    for method, algorithm in (("horn", "Horn"), ("central", "ZevenbergenThorne")):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            options = ("--cell", f"{CELL[0]},{CELL[1]}", "--bits", 16, "--method", method)
            run(normalis, "terrain", heights, "-o", folder / "map.png", *options)
            ours = read(folder / "map.png") / 65535 * 2 - 1
            theirs = their_normals(heights, algorithm, folder)
        degrees = np.degrees(np.linalg.norm(ours - theirs, axis=0))
        # At the four corners gdaldem repeats a column, which halves one slope.
        degrees[[0, 0, -1, -1], [0, -1, 0, -1]] = 0
        print(f"{method}: at worst {degrees.max():.4f} degrees apart, over {degrees.size} samples")
        agreed = agreed and degrees.max() < 0.002
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
