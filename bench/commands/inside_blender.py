"""Runs inside Blender: bakes a tangent-space normal map with Cycles, and prints how long it took.
After `--`: LOW.obj HIGH.obj MAP.png SIZE SAMPLES DISTANCE PADDING BITS.

What is not baked is black."""

import sys
import time
from typing import Any

import bpy


def load_smooth(path: str) -> Any:
    bpy.ops.wm.obj_import(filepath=path)
    loaded = bpy.context.selected_objects[0]
    loaded.data.polygons.foreach_set("use_smooth", [True] * len(loaded.data.polygons))
    return loaded


def aim_at_image(low: Any, image: Any) -> None:
    material = bpy.data.materials.new("baked")
    material.use_nodes = True
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    material.node_tree.nodes.active = node
    low.data.materials.clear()
    low.data.materials.append(material)


def main() -> None:
    low_path, high_path, output, size, samples, distance, padding, bits = sys.argv[-8:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = int(samples)
    scene.cycles.use_denoising = False
    high, low = load_smooth(high_path), load_smooth(low_path)
    image = bpy.data.images.new(
        "map", int(size), int(size), float_buffer=bits == "16", is_data=True
    )
    aim_at_image(low, image)
    high.select_set(True)
    bpy.context.view_layer.objects.active = low

    started = time.perf_counter()
    bpy.ops.object.bake(
        type="NORMAL",
        use_selected_to_active=True,
        cage_extrusion=float(distance),
        max_ray_distance=2 * float(distance),
        margin=int(padding),
        margin_type="EXTEND",
        use_clear=False,
    )
    print(f"bake {1e3 * (time.perf_counter() - started):.1f}")
    image.filepath_raw = output
    image.file_format = "PNG"
    image.save()


main()
