"""Checks input through assimp on its own test models: agree_with_assimp.py COMMAND MODELS

Each must have the faces that `assimp export` writes, in the same places. Blender, which shares no
code with either, then writes one scene as FBX with several axes and units.
"""

import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
OTHER_FOLDERS = {"DXF", "OBJ", "OFF", "PLY", "STL", "glTF2", "invalid"}
# Fuzzers' finds, and scenes without a mesh, for which only `assimp export` makes one up.
NOT_MESHES = ("fuzz", "crash", "ov_getnexttoken", ".bvh", ".csm", "cameras.dae", "lights.dae")
NOT_MODELS = {".png", ".jpg", ".txt", ".bmp", ".tga", ".glsl", ".bin"}

BLENDER_SCENE = """
import bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_monkey_add(location=(1, 2, 3), rotation=(0.1, 0.2, 0.3))
parent = bpy.context.object
bpy.ops.mesh.primitive_cone_add(location=(4, 0, 1))
bpy.context.object.parent, bpy.context.object.scale = parent, (1, 2, 3)
bpy.ops.wm.obj_export(filepath="blender.obj")
bpy.ops.export_scene.fbx(filepath="y_up.fbx")
bpy.ops.export_scene.fbx(filepath="z_up.fbx", axis_up="Z", axis_forward="Y")
bpy.ops.export_scene.fbx(filepath="metres.fbx", apply_scale_options="FBX_SCALE_UNITS")
"""


def faces_of(path):
    points, faces = [], []
    for words in map(bytes.split, path.read_bytes().splitlines()):
        if words[:1] == [b"v"]:
            points.append([float(word) for word in words[1:4]])
        elif words[:1] == [b"f"]:
            faces.append([points[int(word.split(b"/")[0]) - 1] for word in words[1:]])
    return faces, len(points)


def expect_same(name, ours, theirs, placed=True):
    assert sorted(map(len, ours)) == sorted(map(len, theirs)), (name, len(ours), len(theirs))
    for axis in range(3 if placed else 0):
        a, b = (sorted(point[axis] for face in one for point in face) for one in (ours, theirs))
        reach = max(abs(part) for face in theirs for point in face for part in point)
        assert all(math.isclose(x, y, abs_tol=1e-5 * reach) for x, y in zip(a, b, strict=True)), (
            name
        )


def convert(path, folder):
    command = [sys.argv[1], "normals", path, "-o", folder / "ours.obj"]
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    return faces_of(folder / "ours.obj") if done.returncode == 0 else done.stderr


def check_model(path, folder):
    """Returns whether it is a mesh."""
    other = folder / "theirs.obj"
    other.unlink(missing_ok=True)
    plain = path
    if path.read_bytes()[:2] in (b"\xff\xfe", b"\xfe\xff"):  # assimp takes no UTF-16
        plain = folder / f"plain{path.suffix}"
        plain.write_text(path.read_text("utf-16"))
    subprocess.run(
        ["assimp", "export", plain, other, "-fobjnomtl"], capture_output=True, check=False
    )
    theirs = faces_of(other)[0] if other.exists() else []
    if not theirs:
        return False
    ours = convert(path, folder)
    assert not isinstance(ours, str), ours
    # Only we give these two metres and y up.
    expect_same(path, ours[0], theirs, placed=path.suffix.lower() not in (".fbx", ".blend"))
    return True


def check_blender(folder):
    command = ["blender", "-b", "--python-exit-code", "1", "--python-expr", BLENDER_SCENE]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    theirs, vertex_count = faces_of(folder / "blender.obj")
    for name in ["y_up.fbx", "z_up.fbx", "metres.fbx"]:
        ours, count = convert(folder / name, folder)
        expect_same(name, ours, theirs)
        assert vertex_count - 2 <= count <= vertex_count  # the monkey has two vertices twice


def main():
    models = Path(sys.argv[2])
    if not (models.is_dir() and shutil.which("assimp") and shutil.which("blender")):
        print("Skipped: install assimp-testmodels, assimp-utils and blender.")
        sys.exit(SKIPPED)
    with tempfile.TemporaryDirectory() as name:
        check_blender(Path(name))
        count = 0
        for path in sorted(models.glob("*/**/*")):
            inner = path.relative_to(models)
            wanted = not any(word in str(inner).lower() for word in NOT_MESHES)
            if (
                path.is_file()
                and wanted
                and path.suffix.lower() not in NOT_MODELS
                and inner.parts[0] not in OTHER_FOLDERS
            ):
                count += check_model(path, Path(name))
    print(f"{count} models agree")
    assert count > 200


if __name__ == "__main__":
    main()
