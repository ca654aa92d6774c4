"""lit_as_in_blender.py NORMALIS CORNELL.obj: lights the Cornell box as Blender does."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import measure
from lightmaps import Trial


def main():
    normalis, scene = map(Path, sys.argv[1:])
    if not scene.exists():
        sys.exit(77)
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(normalis, Path(folder), 256, 0)
        measure(trial.ours(scene, 16))
        measure(trial.theirs())
        ours, theirs = trial.our_light()[:, :, 0], trial.their_light()[:, :, 0]
        apart = np.median(abs(ours[theirs > 0] / theirs[theirs > 0] - 1))
        print("the means are", trial.ratios(), "times Blender's, and texels differ by", apart)
        assert abs(trial.ratios() - 1).max() < 0.05 and apart < 0.05
        measure(trial.ours(scene, 16, bounces=0))
        assert trial.ratios().min() < 0.9, "without bounces it should be darker"


if __name__ == "__main__":
    main()
