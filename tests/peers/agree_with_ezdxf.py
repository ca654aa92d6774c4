"""Checks DXF against ezdxf, in both directions: agree_with_ezdxf.py COMMAND FOLDER...

ezdxf writes seeded random drawings in each version and encoding, and the folders have real ones.
The command must find ezdxf's faces in them, and ezdxf no fault in what the command writes.
"""

import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77

try:
    import ezdxf
    from ezdxf import recover
    from ezdxf.math import Matrix44, Vec3
except ImportError:
    print("Skipped: install python3-ezdxf.")
    sys.exit(SKIPPED)

LAYERS = ["0", "Wall", "Tür", "5 €"]


def stored_faces(entity):
    if entity.dxftype() == "3DFACE":
        return [entity.wcs_vertices()]
    if entity.dxftype() == "MESH":
        return [[Vec3(entity.vertices[i]) for i in face] for face in entity.faces]
    if entity.dxftype() == "POLYLINE" and entity.is_poly_face_mesh:
        return [[vertex.dxf.location for vertex in face[:-1]] for face in entity.faces()]
    if entity.dxftype() == "POLYLINE" and entity.is_polygon_mesh:
        return [face.wcs_vertices() for face in entity.virtual_entities()]
    return []


def their_faces(layout, matrix, outer_layer="0"):
    """Yields the layer and the corners of each face."""
    for entity in layout:
        layer = outer_layer if entity.dxf.layer == "0" else entity.dxf.layer
        if entity.dxftype() == "INSERT":
            for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
                yield from their_faces(entity.block(), copy.matrix44() * matrix, layer)
        for face in stored_faces(entity):
            corners = [point for i, point in enumerate(face) if i == 0 or point != face[i - 1]]
            corners = list(matrix.transform_vertices(corners[: -(corners[-1] == face[0]) or None]))
            if len(corners) >= 3:
                yield layer, turned(corners) if matrix.determinant() < 0 else corners


def faces_in(document):
    return list(their_faces(document.modelspace(), Matrix44()))


def turned(corners):
    return corners[:1] + corners[:0:-1]


def faces_of_obj(path):
    points, layer = [], "0"
    for keyword, _, rest in (line.partition(" ") for line in path.read_text().splitlines()):
        if keyword == "v":
            points.append(Vec3([float(word) for word in rest.split()]))
        elif keyword == "o":
            layer = rest
        elif keyword == "f":
            yield layer, [points[int(word.split("/")[0]) - 1] for word in rest.split()]


def unordered(faces):
    """Each face from its least corner, and the faces sorted."""
    result = []
    for layer, corners in faces:
        points = [point.xyz for point in corners]
        result.append((layer, min(points[i:] + points[:i] for i in range(len(points)))))
    return sorted(result)


def run(*arguments):
    subprocess.run([sys.argv[1], "normals", *arguments], check=True, capture_output=True)


def audited(path):
    document = ezdxf.readfile(path)
    auditor = document.audit()
    assert not auditor.errors and not auditor.fixes, [
        e.message for e in auditor.errors + auditor.fixes
    ]
    return document


def check_reading(path, faces, folder):
    run(path, "-o", folder / "read.obj")
    ours = list(faces_of_obj(folder / "read.obj"))
    assert len(ours) == len(faces) > 0, (path, len(ours), len(faces))
    for (layer, corners), (their_layer, their_corners) in zip(ours, faces, strict=True):
        assert layer == their_layer, (path, layer, their_layer)
        for a, b in zip(corners, their_corners, strict=True):
            assert math.dist(a, b) <= 1e-12 * (1000 + b.magnitude), (path, a, b)
    return ours


def check_writing(faces, folder):
    for encoding in ["ascii", "little-endian"]:
        run(folder / "read.obj", "-o", folder / "new.dxf", "--encoding", encoding)
        document = audited(folder / "new.dxf")
        assert unordered(faces_in(document)) == unordered(faces)
        assert all(layer in document.layers for layer, _ in faces)
        if encoding == "ascii":
            _, auditor = recover.readfile(folder / "new.dxf")
            assert not auditor.errors and not auditor.fixes


def check_copying(path, document, folder):
    for encoding in ["ascii", "little-endian"]:
        run(path, "-o", folder / "flipped.dxf", "--flip", "--encoding", encoding)
        copy = ezdxf.readfile(folder / "flipped.dxf")
        expected = [(layer, turned(corners)) for layer, corners in faces_in(document)]
        assert unordered(faces_in(copy)) == unordered(expected), path
        kinds = [sorted(e.dxftype() for e in one.entitydb.values()) for one in (document, copy)]
        assert kinds[0] == kinds[1], path


def add_entities(layout, blocks, chance):
    def points(count):
        return [[chance.uniform(-9, 9) for _ in range(3)] for _ in range(count)]

    def layer():
        return {"layer": chance.choice(LAYERS)}

    layout.add_3dface(points(3), layer())
    layout.add_3dface(points(4), layer())
    layout.add_text("3DFACE")
    layout.add_polyface(layer()).append_faces([points(3), points(4)])
    grid = layout.add_polymesh((3, 4), layer())
    grid.close(chance.random() < 0.5, chance.random() < 0.5)
    for index, point in enumerate(points(12)):
        grid.set_mesh_vertex(divmod(index, 4), point)
    if layout.doc.dxfversion > "AC1009":
        with layout.add_mesh(layer()).edit_data() as mesh:
            mesh.vertices, mesh.faces = points(6), [[0, 1, 2, 3, 4], [5, 1, 0]]
    for name in blocks:
        place, scale, extrusion, (angle, *spacing) = points(4)
        insert = layout.add_blockref(name, place, layer() | {"rotation": 40 * angle})
        insert.dxf.xscale, insert.dxf.yscale, insert.dxf.zscale = (s / 5 for s in scale)
        insert.dxf.extrusion = chance.choice([extrusion, (0, 0, -1), (0.01, -0.01, 1), (0, 0, 1)])
        insert.grid((chance.randint(1, 2), chance.randint(1, 2)), spacing)


def write_drawing(path, version, encoding):
    chance = random.Random(version + encoding)
    document = ezdxf.new(version)
    add_entities(document.blocks.new("A", base_point=(1, 2, 3)), [], chance)
    add_entities(document.blocks.new("B", base_point=(-4, 0, 5)), ["A"], chance)
    add_entities(document.modelspace(), ["A", "B"], chance)
    add_entities(document.layout(), ["A"], chance)
    document.saveas(path, fmt=encoding)


def check_colors(folder):
    """Up to the greys, for which ezdxf has two tables. From green on, its two darkest pale shades
    have channels that are 50 too high, such as 88 for 38, so those are left out."""
    indices = [i for i in range(1, 250) if i != 7 and (i < 100 or i % 10 not in (7, 9))]
    document = ezdxf.new()
    for index in indices:
        document.layers.add(str(index), color=index)
        document.modelspace().add_3dface([(0, 0, 0), (1, 0, 0), (0, 1, 0)], {"layer": str(index)})
    document.saveas(folder / "colors.dxf")
    run(folder / "colors.dxf", "-o", folder / "colors.off")
    faces = (folder / "colors.off").read_text().splitlines()[-len(indices) :]
    for index, face in zip(indices, faces, strict=True):
        assert tuple(map(int, face.split()[4:7])) == ezdxf.colors.aci2rgb(index), (index, face)


def check(path, folder):
    document = ezdxf.readfile(path)
    faces = check_reading(path, faces_in(document), folder)
    check_writing(faces, folder)
    check_copying(path, document, folder)
    print(f"{path.name}: {len(faces)} faces agree")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        check_colors(folder)
        for version in ["R12", "R2000", "R2004", "R2007", "R2010", "R2013", "R2018"]:
            for encoding in ["asc", "bin"]:
                path = folder / f"{version}_{encoding}.dxf"
                write_drawing(path, version, encoding)
                check(path, folder)
        for real in sys.argv[2:]:
            for path in sorted(Path(real).glob("*.dxf")):
                check(path, folder)


if __name__ == "__main__":
    main()
