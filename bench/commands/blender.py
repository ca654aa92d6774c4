"""Asking Blender for a bake, and comparing its map with ours. It needs Debian's python3-gdal."""

from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal


def script_command(name: str, threads: int, words: list[Any]) -> list[str]:
    """Runs a script of this folder. With no `threads`, Blender takes every processor."""
    start = (
        f"blender --background --factory-startup --threads {threads} --python-exit-code 1 --python"
    )
    return [*start.split(), str(Path(__file__).with_name(name)), "--", *map(str, words)]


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
    """`rays` is how many samples a texel gets."""
    words = [*meshes, output, size, rays, distance, padding, bits]
    return script_command("inside_blender.py", threads, words)


def normals_in(path: Path) -> Any:
    samples = gdal.Open(str(path)).ReadAsArray()[:3].reshape(3, -1).T
    return samples * (2 / np.iinfo(samples.dtype).max) - 1


def degrees_apart(ours: Path, blenders: Path) -> Any:
    """For each texel that Blender has baked."""
    a, b = normals_in(ours), normals_in(blenders)
    angles = np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(axis=1))
    return np.degrees(angles[b.max(axis=1) > -1])
