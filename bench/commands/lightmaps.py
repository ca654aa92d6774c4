"""/usr/bin/python3 bench/commands/lightmaps.py NORMALIS CORNELL.obj [--samples N] [--threads N]
[--rounds N] [--growth]: times `normalis level` against Blender's Cycles on the Cornell box.

Blender bakes the triangles, atlas and materials that Normalis has written, with the same samples,
bounces and threads. The lighting alone, as each program times it, runs from a mesh in memory to a
full atlas; ours includes making the charts. The means must agree within 5 percent. With --growth it
times Normalis alone, on ten times the texels and on ten boxes."""

import argparse
import os
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from blender import script_command
from glb import Glb
from harness import Command, Measurement, compare, measure, typical
from osgeo import gdal

DENSITY, BOUNCES = 49, 8


@dataclass(frozen=True)
class Trial:
    normalis: Path
    folder: Path
    samples: int
    threads: int

    def ours(self, scene: Path, density: float = DENSITY, bounces: int = BOUNCES) -> Command:
        """The exposure leaves room for the brightest texel."""
        options = (
            f"--form lightmap --exposure 0.3 --density {density} --bounces {bounces} "
            f"--samples {self.samples} --threads {self.threads}"
        )
        files: Command = [scene, "-o", self.folder / "level.glb", "--png", self.folder / "atlas"]
        return [self.normalis, "level", *files, *options.split()]

    def our_light(self) -> Any:
        coded = np.moveaxis(gdal.Open(str(self.folder / "atlas-0.png")).ReadAsArray(), 0, 2) / 255
        linear = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
        return linear * Glb(self.folder / "level.glb").json["extras"]["normalisLightmaps"]["scale"]

    def theirs(self) -> Command:
        """Ours must have run."""
        height, width, _ = self.our_light().shape
        files = [self.folder / "level.glb", self.folder / "blender.npy"]
        words = [*files, width, height, self.samples, BOUNCES]
        return script_command("lit_inside_blender.py", self.threads, words)

    def their_light(self) -> Any:
        return np.load(self.folder / "blender.npy")

    def ratios(self) -> Any:
        """Our mean over Blender's, for each channel. Blender leaves black materials unlit."""
        ours, theirs = self.our_light(), self.their_light()
        baked = theirs.min(axis=2) > 0
        if baked.mean() < 0.3:
            sys.exit(f"Blender has lit only {baked.mean():.0%} of the atlas")
        return ours[baked].mean(axis=0) / theirs[baked].mean(axis=0)


def noise_in(light: Any) -> float:
    """The median share by which a lit texel differs from the mean of its four neighbours."""
    red = light[:, :, 0]
    around = np.mean([np.roll(red, step, axis) for step in (1, -1) for axis in (0, 1)], axis=0)
    return float(np.median(abs(around[red > 0] / red[red > 0] - 1)))


def light_seconds(run: Measurement) -> float:
    return float(re.findall(r"light ([0-9.]+)", run.output)[-1]) / 1e3


def race(trial: Trial, scene: Path, rounds: int) -> None:
    measure(trial.ours(scene))
    whole = compare(trial.ours(scene), trial.theirs(), rounds)
    ratios = trial.ratios()
    if abs(ratios - 1).max() > 0.05:
        sys.exit(f"the means differ: ours are {ratios} times Blender's")
    mine, other = light_seconds(whole.ours), light_seconds(whole.theirs)
    print(f"{trial.samples} samples, {trial.threads} threads; means {ratios.round(3)} of Blender's")
    print(f"  whole command {whole}")
    print(f"  last lighting {mine:7.3f} s against {other:7.3f} s: {other / mine:5.1f}x")
    noises = noise_in(trial.our_light()), noise_in(trial.their_light())
    print(f"  noise         {noises[0]:7.2%}   against {noises[1]:7.2%}")


def write_row_of_boxes(scene: Path, folder: Path) -> Path:
    """The box's faces count their vertices backwards, so copies can follow each other."""
    materials = scene.with_suffix(".mtl")
    (folder / materials.name).write_bytes(materials.read_bytes())
    lines = [
        f"v {float(words[1]) + 3 * copy} {words[2]} {words[3]}" if words[:1] == ["v"] else line
        for copy in range(10)
        for line, words in ((line, line.split()) for line in scene.read_text().splitlines())
    ]
    (folder / "row.obj").write_text("\n".join(lines))
    return folder / "row.obj"


def grow(trial: Trial, scene: Path, rounds: int) -> None:
    for name, command in {
        "one box": trial.ours(scene),
        "ten times the texels": trial.ours(scene, DENSITY * 10**0.5),
        "ten boxes": trial.ours(write_row_of_boxes(scene, trial.folder)),
    }.items():
        run = typical([measure(command) for _ in range(rounds)])
        texels = re.findall(r"(\d+) texels", run.output)[0]
        print(f"{name:21} {texels:>7} texels {run.seconds:7.3f} s, {run.peak_bytes / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("normalis", type=Path)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--samples", type=int, default=128)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--growth", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(given.normalis, Path(folder), given.samples, given.threads)
        (grow if given.growth else race)(trial, given.scene, given.rounds)


if __name__ == "__main__":
    main()
