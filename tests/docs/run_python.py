"""Runs the manual's Python snippets against the installed package, each page in one namespace."""

import math

import numpy as np
from pages import manual

snippets_run = 0
for page in manual():
    vertices = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], dtype=np.float32)
    names = {
        "math": math,
        "vertices": vertices,
        "faces": np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
        "uvs": vertices[:, :2] + vertices[:, 2:] / 3,
        "heights": np.arange(12.0).reshape(3, 4),
        "draw": lambda *arrays: None,
    }
    for snippet in page.written_in("python"):
        exec(compile("\n" * (snippet.line - 1) + snippet.text, page.path, "exec"), names)
        snippets_run += 1
assert snippets_run > 0
