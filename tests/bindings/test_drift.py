"""Holds both bindings to the C headers, and shows that a changed header is noticed."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
FORTRAN = ROOT / "bindings/fortran/normalis_c.f90"
EXTENSION = "".join(path.read_text() for path in (ROOT / "bindings/python").glob("*.c"))
HEADERS = "".join(
    re.sub(r"#include <normalis.*", "", (ROOT / f"include/normalis/{name}.h").read_text())
    for name in ("normalis", "split", "tangents", "derivatives", "solver", "terrain")
)

# What the bindings leave out on purpose. Anything new in a header must be bound, or named here.
NOT_IN_FORTRAN = r"NRM_FORMAT_(F16|[SU]NORM\d+|OCT\d+)"
NOT_IN_PYTHON: dict[str, set[str]] = {
    "nrm_options": {"isa", "allocator", "workspace", "scheduler", "partial_updates"},
    "nrm_mesh": {"index_base"},
    "nrm_sharing": {"stored_normals"},
    "nrm_welding": {"parts"},
    "nrm_face_output": {"areas", "plane_offsets"},
    "nrm_list": {"index_base"},
    "nrm_tangent_source": set(),
    "nrm_frame": set(),
    "nrm_heightfield": {"neighbours"},
}
# PyArg_ParseTuple writes these through pointers that the compiler cannot check.
PARSED = {
    "int": ["nrm_options.threads"],
    "double": [
        *("nrm_options.fallback[2]", "nrm_sharing.crease_angle", "nrm_welding.tolerance"),
        *("nrm_heightfield.cell[1]", "nrm_heightfield.height_scale"),
    ],
    "size_t": [
        *(f"nrm_mesh.{name}_count" for name in ("face", "vertex", "position")),
        *("nrm_mesh.face_size", "nrm_sharing.sharp_edge_count", "nrm_list.count"),
    ],
    "const uint32_t *": [
        *("nrm_mesh.position_indices", "nrm_mesh.normal_groups", "nrm_list.numbers"),
        *("nrm_sharing.smoothing_groups", "nrm_sharing.sharp_edges"),
    ],
    "nrm_input": [
        *("nrm_mesh.rest", "nrm_mesh.uvs", "nrm_mesh.authored_normals", "nrm_frame.positions"),
        *(f"nrm_tangent_source.{name}" for name in ("positions", "normals", "uvs")),
    ],
    "nrm_output": ["nrm_frame.normals", "nrm_face_output.normals"],
    "nrm_tangent_output": ["nrm_frame.tangents"],
}


def blocks(kind, text):
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    return dict(re.findall(rf"typedef {kind} (\w+) {{(.*?)}}", text, re.S))


def fields(body):
    return re.findall(r"(\w+)(?:\[\d+\])*[,;]", re.sub(r"\(\*(\w+)\)\(.*?\)", r"\1", body))


def signatures(text):
    """For each function, the types of its result and its parameters."""
    found = re.findall(r"^(?:NRM_API )?(\w[\w ]*[ *])(nrm_\w+) ?\(([^)]*)\);", text, re.M)
    return {
        name: [result, *(re.sub(r"\w+$", "", part) for part in parameters.split(","))]
        for result, name, parameters in found
    }


def failed_assertions(source, claims):
    for label, claim in claims.items():
        source += f'_Static_assert({claim}, "drift: {label}");\n'
    command = [os.environ.get("CC", "cc"), "-fsyntax-only", "-xc", "-"]
    result = subprocess.run(command, input=source, text=True, capture_output=True)
    errors = re.findall(r"error: (.*)", result.stderr)
    assert bool(errors) == bool(result.returncode), result.stderr
    return errors


def alike(ours, theirs):
    kind = "__builtin_classify_type"
    return f"sizeof({ours}) == sizeof({theirs}) && {kind}({ours}) == {kind}({theirs})"


def fortran_as_c():
    command = [os.environ.get("FC", "gfortran"), "-fc-prototypes", "-fsyntax-only", str(FORTRAN)]
    return subprocess.run(command, text=True, capture_output=True, check=True).stdout


def structure_drift(headers, mirror):
    structures = blocks("struct", headers)
    source, claims, faults = headers, {}, []
    for name, body in blocks("struct", mirror).items():
        # A nested structure is C's own here, and has its turn too.
        source += f"struct fortran_{name} {{{body}}} their_{name}; {name} our_{name};\n"
        if fields(body) != fields(structures[name]):
            faults.append(f"{name} has {fields(structures[name])}, but in Fortran {fields(body)}")
            continue
        for field in fields(body):
            claims[f"{name}.{field}"] = (
                f"offsetof({name}, {field}) == offsetof(struct fortran_{name}, {field}) && "
                + alike(f"our_{name}.{field}", f"their_{name}.{field}")
            )
    return faults + failed_assertions(source, claims)


def enumerator_drift(headers):
    lines = "".join(re.findall(r"enumerator ::(.*\n)", FORTRAN.read_text()))
    values = dict(re.findall(r"(NRM_\w+) = (\d+)", lines))
    faults = []
    for body in blocks("enum", headers).values():
        names = {n for n in re.findall(r"NRM_\w+", body) if not re.fullmatch(NOT_IN_FORTRAN, n)}
        if names & set(values):
            faults += [f"Fortran lacks {name}" for name in names - set(values)]
    return faults + failed_assertions(headers, {n: f"{n} == {v}" for n, v in values.items()})


def function_drift(headers, mirror):
    declared = signatures(headers)
    claims = {}
    for name, types in signatures(mirror).items():
        claims[f"the parameters of {name}"] = int(len(types) == len(declared[name]))
        for place, (ours, theirs) in enumerate(zip(declared[name], types, strict=False)):
            if "nrm_" in theirs:
                claim = int(ours.split() == theirs.split())
            elif theirs.strip() == "void":
                claim = int(ours.strip() == "void")
            else:
                claim = alike(f"({ours})0", f"({theirs})0")
            claims[f"type {place} of {name}"] = claim
    assert len(signatures(mirror)) == FORTRAN.read_text().count('name="nrm_')
    return failed_assertions(headers, claims)


def with_abstract_interfaces(mirror):
    """gfortran gives no parameters to a procedure that takes them from an abstract interface."""
    uses = re.findall(r'procedure\((\w+)\), bind\(c, name="(\w+)"', FORTRAN.read_text())
    for interface, name in uses:
        (parameters,) = re.findall(rf"\b{interface} (\(.*\));", mirror)
        mirror = mirror.replace(f" {name} ();", f" {name} {parameters};")
    return mirror


def fortran_drift(headers):
    mirror = with_abstract_interfaces(fortran_as_c())
    assert len(blocks("struct", mirror)) == FORTRAN.read_text().count("type, bind(c)")
    faults = structure_drift(headers, mirror) + enumerator_drift(headers)
    return faults + function_drift(headers, mirror)


def python_drift(headers):
    structures, enumerations = blocks("struct", headers), blocks("enum", headers)
    bound = set(re.findall(r"(?:\.|->)(\w+)", EXTENSION) + re.findall(r"NRM_\w+", EXTENSION))
    kinds = "nrm_weight", "nrm_shading", "nrm_height_format", "nrm_slope_method"
    wanted = re.findall(r"NRM_\w+", "".join(enumerations[kind] for kind in kinds))
    for name, left_out in NOT_IN_PYTHON.items():
        wanted += set(fields(structures[name])) - left_out
    claims = {
        field: "_Generic(({}){{0}}.{}, {}: 1, default: 0)".format(*field.split("."), kind)
        for kind, parsed in PARSED.items()
        for field in parsed
    }
    faults = [f"Python lacks {name}" for name in wanted if name not in bound]
    return faults + failed_assertions(headers, claims)


# What is replaced, by what, and the word that Fortran's and Python's check must then say. Python
# is compiled against the headers, so a change of order or value does it no harm.
CHANGES = [
    ("} nrm_options;", "bool fits_in_padding; } nrm_options;", *["fits_in_padding"] * 2),
    ("} nrm_mesh;", "size_t appended; } nrm_mesh;", "appended", "appended"),
    ("int threads; /* at most", "long threads; /*", *["nrm_options.threads"] * 2),
    ("size_t face_size;", "double face_size;", *["nrm_mesh.face_size"] * 2),
    ("double fallback[3];", "float fallback[3];", *["nrm_options.fallback"] * 2),
    ("void *x, *y, *z;", "void *y, *x, *z;", "nrm_input", ""),
    ("NRM_WEIGHT_UNIFORM,", "NRM_WEIGHT_UNIFORM = 7,", "NRM_WEIGHT_UNIFORM", ""),
    ("NRM_WEIGHT_MAX ", "NRM_WEIGHT_MAX, NRM_WEIGHT_NEW ", "NRM_WEIGHT_NEW", "NRM_WEIGHT_NEW"),
    ("nrm_plan_destroy(nrm_plan *plan", "nrm_plan_destroy(nrm_plan *plan, int n", "destroy", ""),
    ("nrm_finish(nrm_sums sums", "nrm_finish(nrm_sums *sums", "nrm_finish", ""),
    ("sums, size_t vertex_count", "sums, int vertex_count", "nrm_finish", ""),
]


class Drift(unittest.TestCase):
    def test_fortran_matches_the_headers(self):
        self.assertEqual(fortran_drift(HEADERS), [])

    def test_python_matches_the_headers(self):
        self.assertEqual(python_drift(HEADERS), [])

    def test_changes_are_noticed(self):
        for old, new, *words in CHANGES:
            for check, word in zip((fortran_drift, python_drift), words, strict=True):
                if word:
                    with self.subTest(new, check=check.__name__):
                        self.assertIn(word, str(check(HEADERS.replace(old, new))))


if __name__ == "__main__":
    unittest.main()
