"""Asking Blender for a bake, and comparing its map with ours. It needs Debian's python3-gdal."""

from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal


def bake_command(
    meshes: list[Path],
    output: Path,
    size: int,
    rays: int,
    distance: float,
    padding: int,
    bits: int,
    threads: int,
) -> list[str]:
    """`rays` is how many samples a texel gets. With no `threads`, Blender takes every processor."""
    script = Path(__file__).with_name("inside_blender.py")
    start = (
        f"blender --background --factory-startup --threads {threads} --python-exit-code 1 --python"
    )
    words = [script, "--", *meshes, output, size, rays, distance, padding, bits]
    return [*start.split(), *map(str, words)]


def normals_in(path: Path) -> Any:
    samples = gdal.Open(str(path)).ReadAsArray()[:3].reshape(3, -1).T
    return samples * (2 / np.iinfo(samples.dtype).max) - 1


def degrees_apart(ours: Path, blenders: Path) -> Any:
    """For each texel that Blender has baked."""
    a, b = normals_in(ours), normals_in(blenders)
    angles = np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(axis=1))
    return np.degrees(angles[b.max(axis=1) > -1])
