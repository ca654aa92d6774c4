"""Reading the arrays of a GLB file that Normalis has written."""

import json
from pathlib import Path
from typing import Any

import numpy as np

COMPONENTS = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}


class Glb:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        end = 20 + int.from_bytes(data[12:16], "little")
        self.json = json.loads(data[20:end])
        self.binary = data[end + 8 :]

    def array(self, number: int) -> Any:
        accessor = self.json["accessors"][number]
        start = self.json["bufferViews"][accessor["bufferView"]]["byteOffset"]
        width, kind = WIDTHS[accessor["type"]], COMPONENTS[accessor["componentType"]]
        return np.frombuffer(self.binary, kind, accessor["count"] * width, start).reshape(-1, width)

    def primitives(self) -> list[Any]:
        return [primitive for mesh in self.json["meshes"] for primitive in mesh["primitives"]]

    def corners(self, attribute: str) -> Any:
        """A row for each corner of each triangle."""
        return np.concatenate(
            [
                self.array(each["attributes"][attribute])[self.array(each["indices"]).ravel()]
                for each in self.primitives()
            ]
        )
