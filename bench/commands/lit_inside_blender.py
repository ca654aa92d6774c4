"""Runs inside Blender: bakes the illuminance of a level with Cycles, and prints how long it took.
After `--`: LEVEL.glb OUT.npy WIDTH HEIGHT SAMPLES BOUNCES. The level keeps its materials, and has
one atlas. The result is in lux, with rows from the top; what is not baked is black."""

import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))
from glb import Glb


def matt_material(source: Any, image: Any) -> Any:
    """It emits from its front only, as in glTF."""
    material = bpy.data.materials.new("matt")
    material.use_nodes = True
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    surface = nodes.new("ShaderNodeBsdfDiffuse")
    surface.inputs[0].default_value = source["pbrMetallicRoughness"]["baseColorFactor"]
    if "emissiveFactor" in source:
        extension = source.get("extensions", {}).get("KHR_materials_emissive_strength", {})
        glow, front, both = (
            nodes.new(f"ShaderNode{name}") for name in ("Emission", "MixShader", "AddShader")
        )
        glow.inputs[0].default_value = [*source["emissiveFactor"], 1]
        glow.inputs[1].default_value = extension.get("emissiveStrength", 1)
        link(nodes.new("ShaderNodeNewGeometry").outputs["Backfacing"], front.inputs[0])
        link(glow.outputs[0], front.inputs[1])
        link(front.outputs[0], both.inputs[0])
        link(surface.outputs[0], both.inputs[1])
        surface = both
    link(surface.outputs[0], nodes["Material Output"].inputs[0])
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = image
    return material


def build_level(level: Glb, image: Any) -> Any:
    mesh = bpy.data.meshes.new("level")
    corners = level.corners("POSITION")
    mesh.from_pydata(corners.tolist(), [], np.arange(len(corners)).reshape(-1, 3).tolist())
    uvs = level.corners("TEXCOORD_1") * [1, -1] + [0, 1]
    mesh.uv_layers.new().data.foreach_set("uv", uvs.ravel().tolist())
    for source in level.json["materials"]:
        mesh.materials.append(matt_material(source, image))
    materials = [
        each["material"] for each in level.primitives() for _ in level.array(each["indices"])[::3]
    ]
    mesh.polygons.foreach_set("material_index", materials)
    return bpy.data.objects.new("level", mesh)


def main() -> None:
    width, height, samples, bounces = map(int, sys.argv[-4:])
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = samples
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.max_bounces = scene.cycles.diffuse_bounces = bounces
    scene.cycles.sample_clamp_indirect = 0
    image = bpy.data.images.new("light", width, height, float_buffer=True, is_data=True)
    level = build_level(Glb(Path(sys.argv[-6])), image)
    scene.collection.objects.link(level)
    level.select_set(True)
    bpy.context.view_layer.objects.active = level

    started = time.perf_counter()
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, margin=0)
    print(f"light {1e3 * (time.perf_counter() - started):.1f}")
    np.save(sys.argv[-5], np.pi * np.array(image.pixels[:]).reshape(height, width, 4)[::-1, :, :3])


main()
