"""The installed Python package, against NumPy's own arithmetic. pip_install.sh runs this."""

import importlib.metadata
import importlib.resources
import math
import multiprocessing
import os
import sys
import threading
import tracemalloc
import typing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import normalis
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def sheet(side):
    """A wavy grid: its vertices, quads and triangles."""
    y, x = np.mgrid[:side, :side].reshape(2, -1)
    vertices = np.stack([x, y, np.sin(x * 0.7) * np.cos(y * 0.4)], axis=1)
    first = np.flatnonzero((x < side - 1) & (y < side - 1))
    quads = first[:, None] + [0, 1, side + 1, side]
    return vertices, quads, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).copy()


V, QUADS, F = sheet(9)
N = len(V)
BIG, _, BIG_F = sheet(300)
CUBE = np.array([[i & 1, i >> 1 & 1, i >> 2] for i in range(8)], float)
SIDES = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def area_vector(points):
    return np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0) / 2


def expected(vertices, faces, weight="area"):
    sums = np.zeros(vertices.shape)
    for face in faces:
        points = vertices[list(face)]
        vector = area_vector(points)
        area = np.linalg.norm(vector)
        for corner, vertex in enumerate(face):
            a, b = points[[corner - 1, (corner + 1) % len(face)]] - points[corner]
            angle = np.arccos(unit(a) @ unit(b))
            weights = {"area": area, "uniform": 1, "angle": angle, "area_angle": area * angle}
            weights["max"] = np.sin(angle) / np.linalg.norm(a) / np.linalg.norm(b)
            sums[vertex] += weights[weight] * unit(vector)
    return unit(sums)


WANTED = expected(V, F)


def close(actual, wanted):
    assert actual.shape == np.shape(wanted)
    assert_allclose(actual, wanted, rtol=0, atol=1e-5 if actual.dtype == np.float32 else 1e-12)


def peak_memory(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def layouts(array):
    """Copies of an array in each layout that the library reads and writes in place."""
    rows, kind = len(array), array.dtype
    for view in (
        np.empty((rows, 3), kind),
        np.empty((rows, 3), kind, order="F"),
        np.empty((rows, 8), kind)[:, 2:5],
        np.empty((2 * rows, 6), kind)[::2, ::2],
        np.empty((2 * rows, 3), kind, order="F")[::2],
        np.empty((rows, 3), kind)[:, ::-1],
        np.empty(rows, [("flag", "u1"), ("xyz", kind, 3)])["xyz"],
    ):
        view[...] = array
        yield view


def test_package():
    assert normalis.__version__ == importlib.metadata.version("normalis")
    assert importlib.resources.files("normalis").joinpath("py.typed").is_file()


@pytest.mark.parametrize("weight", typing.get_args(normalis.Weight))
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_weights_and_precisions(weight, kind):
    once = normalis.vertex_normals(V.astype(kind), F, weight=weight)
    planned = normalis.Plan(F, N, weight).vertex_normals(V.astype(kind))
    for normals in once, planned:
        assert normals.dtype == kind
        close(normals, expected(V, F, weight))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_layouts_are_not_copied(kind):
    plan = normalis.Plan(BIG_F, len(BIG))
    wanted = plan.vertex_normals(BIG.astype(kind))
    for vertices in layouts(BIG.astype(kind)):
        for out in layouts(np.zeros_like(wanted)):

            def call(vertices=vertices, out=out):
                assert normalis.vertex_normals(vertices, BIG_F, out=out) is out

            assert peak_memory(call) < 10_000
            close(out, wanted)
            out[...] = 0
            assert_array_equal(plan.vertex_normals(vertices, out=out), wanted)


@pytest.mark.parametrize("kind", ["i4", "i8", "u2", "u4", "u8"])
def test_faces_are_not_copied(kind):
    faces, out = np.tile(F, (100, 1)).astype(kind), np.empty_like(V)
    assert peak_memory(lambda: normalis.vertex_normals(V, faces, out=out)) < 10_000
    close(out, WANTED)


def test_other_arrays_are_converted():
    frozen = V.copy()
    frozen.flags.writeable = False
    for vertices in V.tolist(), V.astype(">f8"), V.astype("g"), V[::-1].copy()[::-1], frozen:
        close(normalis.vertex_normals(vertices, F), WANTED)
    counted = np.insert(F, 0, 3, axis=1)
    for faces in F.tolist(), *map(F.astype, ("u1", "i2", ">i4")), F.copy("F"), counted[:, 1:]:
        close(normalis.vertex_normals(V, faces), WANTED)
    for given, result in ("i4", "f8"), ("f2", "f4"), (">f4", "f4"):
        normals = normalis.vertex_normals(CUBE.astype(given), SIDES)
        assert normals.dtype == result
        close(normals, unit(CUBE - 0.5))
    assert not normalis.vertex_normals(np.broadcast_to(V[0], V.shape), F).any()


def test_quads_and_polygons():
    close(normalis.vertex_normals(V, QUADS), expected(V, QUADS))
    mixed = QUADS[:32].tolist() + F[64:].tolist()
    offsets = np.cumsum([0, *map(len, mixed)]).astype("i4")
    for faces in mixed, np.array(mixed, object), normalis.Polygons(sum(mixed, []), offsets):
        close(normalis.vertex_normals(V, faces), expected(V, mixed))
        close(normalis.Plan(faces, N).vertex_normals(V), expected(V, mixed))
        vectors = normalis.face_normals(V, faces, normalize=False)
        close(vectors, [area_vector(V[face]) for face in mixed])


def test_empty_and_single():
    for faces in [], np.empty((0, 4), int), normalis.Polygons([], [0]):
        assert normalis.vertex_normals([], faces).shape == (0, 3)
        assert normalis.face_normals(V, faces).shape == (0, 3)
        assert normalis.Plan(faces, 0).vertex_normals([]).shape == (0, 3)
        assert len(normalis.split(V, faces, crease_angle=1).sources) == N
        close(normalis.vertex_normals(V, faces), np.zeros((N, 3)))
    out = np.empty(3)
    normalis.face_normals(CUBE, SIDES[:1], out=out[None])
    close(out, [0, 0, -1])


def test_options():
    close(normalis.vertex_normals(V, F, clockwise=True, threads=1), -WANTED)
    close(normalis.face_normals(V, F, clockwise=True), [-unit(area_vector(V[f])) for f in F])
    close(normalis.Plan(SIDES, 8, normalize=False).vertex_normals(CUBE), (CUBE - 0.5) / 2)
    close(normalis.vertex_normals(V, F[:1], fallback=(1, 2, 3))[-1], [1, 2, 3])


def with_index(value, kind):
    faces = F.astype(kind)
    faces[5, 1] = value
    return faces


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"vertices": V[:, :2]}, ValueError, r"vertices must have shape \(n, 3\), not \(81, 2\)"),
        ({"vertices": V.T}, ValueError, "transpose"),
        ({"vertices": V.ravel()}, ValueError, r"vertices .* not \(243,\)"),
        ({"vertices": [[0, 0, 0], [1]]}, ValueError, "vertices is not a rectangular"),
        ({"vertices": V.astype(complex)}, TypeError, "vertices .* not complex128"),
        ({"vertices": None}, TypeError, "vertices .* not NoneType"),
        ({"faces": F.astype(float)}, TypeError, "faces must hold integers, not float64"),
        ({"faces": F.ravel()}, ValueError, r"faces .* not \(384,\)"),
        ({"faces": F[:, :2]}, ValueError, r"faces .* not \(128, 2\)"),
        ({"faces": [[0, 1, 2], [0, 1]]}, ValueError, "face 1: .* fewer than three"),
        ({"faces": with_index(N, "u2")}, IndexError, "face 5 names vertex 81, .* 81 vertices"),
        ({"faces": with_index(2**32, "i8")}, IndexError, "face 5 names vertex 4294967296,"),
        ({"faces": with_index(-1, "i4")}, IndexError, "face 5 names vertex -1, .* negative"),
        ({"faces": with_index(-7, "i8")}, IndexError, "face 5 names vertex -7,"),
        ({"vertices": BIG, "faces": with_index(-1, "i2")}, IndexError, "vertex -1,"),
        ({"faces": normalis.Polygons([0, 1, 2], [0, 4])}, ValueError, "offsets .* 0 to 4"),
        ({"faces": normalis.Polygons([0, 1, 2], [0, 9, 3])}, ValueError, "face 1: .* backwards"),
        ({"weight": "mean"}, ValueError, "'area', .* not 'mean'"),
        ({"fallback": (0, 1)}, ValueError, "fallback must have 3"),
        ({"fallback": (0, 0, np.nan)}, ValueError, "fallback is not finite"),
        ({"threads": -1}, ValueError, "threads cannot be negative"),
        ({"threads": 2.0}, TypeError, "threads must be an integer, not float"),
        ({"fallback": None}, TypeError, "fallback must be 3 numbers, not NoneType"),
        ({"fallback": "xyz"}, TypeError, "fallback must be a real number, not str"),
        ({"weight": ["area"]}, ValueError, "weight must be one of"),
        ({"clockwise": V}, TypeError, "clockwise must be True or False, not ndarray"),
        ({"out": V.tolist()}, TypeError, "out .* not list"),
        ({"out": np.zeros((N, 3), int)}, TypeError, "out .* not int64"),
        ({"out": np.zeros((N - 1, 3))}, ValueError, r"out .* \(81, 3\), not \(80, 3\)"),
        ({"out": np.broadcast_to(0.0, (N, 3))}, ValueError, "out is read-only"),
        ({"out": np.zeros((N, 3))[::-1]}, ValueError, "out run backwards"),
    ],
)
def test_errors_name_the_fault(changes, error, words):
    out = np.zeros(np.shape(BIG if changes.get("vertices") is BIG else V))
    with pytest.raises(error, match=words):
        normalis.vertex_normals(**{"vertices": V, "faces": F, "out": out, **changes})
    assert not out.any()


@pytest.mark.parametrize(
    ("rule", "error", "words"),
    [
        ({"crease_angle": 30}, ValueError, "crease_angle must be from 0 to 3.14159, not 30"),
        ({"crease_angle": "30"}, TypeError, "crease_angle must be a real number, not str"),
        ({"crease_angle": 1, "flat": True}, ValueError, "flat and crease_angle"),
        ({"weld_tolerance": -1}, ValueError, "weld_tolerance must be from 0"),
        ({"sharp_edges": [[0, 8]]}, IndexError, "sharp_edges names vertex 8, .* 8 vertices"),
    ],
)
def test_errors_of_splits(rule, error, words):
    with pytest.raises(error, match=words):
        normalis.split(CUBE, SIDES, **rule)


def test_errors_of_plans():
    with pytest.raises(ValueError, match="uvs and authored_normals need rest"):
        normalis.Plan(F, N, uvs=V[:, :2])
    with pytest.raises(ValueError, match=r"\(81, 3\), not \(80, 3\)"):
        normalis.Plan(F, N).vertex_normals(V[1:])
    with pytest.raises(IndexError, match="names vertex 80"):
        normalis.Plan(F, N - 1)
    with pytest.raises(TypeError, match="vertex_count must be an integer, not ndarray"):
        normalis.Plan(V, F)
    with pytest.raises(ValueError, match="UVs"):
        normalis.Plan(F, N).normals_and_tangents(V)


def test_out_may_interleave_but_not_overlap():
    records = np.zeros((N + 1, 6))
    vertices = records[:N, :3]
    vertices[...] = V
    for out in vertices, records[1:, :3], records[:N, 2:5]:
        with pytest.raises(ValueError, match="out overlaps"):
            normalis.vertex_normals(vertices, F, out=out)
        with pytest.raises(ValueError, match="out overlaps"):
            normalis.Plan(F, N).vertex_normals(vertices, out=out)
    with pytest.raises(ValueError, match="out overlaps"):
        normalis.face_normals(V, F, out=F.view(float))
    close(normalis.vertex_normals(vertices, F, out=records[:N, 3:]), WANTED)
    assert_array_equal(vertices, V)


@pytest.mark.parametrize(
    "rule",
    [
        {"crease_angle": 1.0},
        {"flat": True},
        {"smoothing_groups": [1, 2, 3, 4, 5, 6]},
        {"sharp_edges": [[side[i - 1], side[i]] for side in SIDES for i in range(4)]},
    ],
)
def test_hard_edges(rule):
    split = normalis.split(CUBE, SIDES, **rule)
    assert_array_equal(split.sources[split.faces], SIDES)
    wanted = np.repeat(normalis.face_normals(CUBE, SIDES)[:, None], 4, axis=1)
    close(normalis.vertex_normals(CUBE, split)[split.faces], wanted)
    close(normalis.Plan(split, 8).vertex_normals(CUBE)[split.faces], wanted)


def test_stored_normals_keep_a_welded_seam_hard():
    roof = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 1]], float)
    faces = [[0, 1, 2], [3, 4, 5]]
    hard = normalis.vertex_normals(roof, faces)
    for stored, groups in (hard, 6), (np.ones((6, 3)), 4):
        split = normalis.split(roof, faces, weld=True, stored_normals=stored)
        assert len(set(range(6) if split.groups is None else split.groups)) == groups
    with pytest.raises(ValueError, match="stored_normals"):
        normalis.split(roof, faces, stored_normals=hard[:5])


def test_welding_and_splits_of_splits():
    assert len(normalis.split(CUBE, SIDES, crease_angle=2).sources) == 8
    soup, faces = V[F].reshape(-1, 3), np.arange(F.size).reshape(-1, 3)
    close(normalis.vertex_normals(soup, normalis.split(soup, faces, weld=True)), WANTED[F.ravel()])
    shaken = soup + np.random.default_rng(1).uniform(0, 1e-4, soup.shape)
    assert len(set(normalis.split(shaken, faces, weld_tolerance=1e-2).groups)) == N
    mixed = [*SIDES[:5], [1, 3, 7], [1, 7, 5]]
    twice = normalis.split(CUBE, normalis.split(CUBE, mixed, crease_angle=1), per_corner=True)
    assert_array_equal(twice.positions, sum(mixed, []))
    close(normalis.vertex_normals(CUBE, twice)[-6:], [[1, 0, 0]] * 6)
    with pytest.raises(ValueError, match="smoothing_groups holds -1"):
        normalis.split(CUBE, SIDES, smoothing_groups=[-1] * 6)
    with pytest.raises(ValueError, match=r"smoothing_groups must have shape \(6,\)"):
        normalis.split(CUBE, SIDES, smoothing_groups=[1])


def test_tangents_of_a_mirrored_sheet():
    flat, up = V * [1, 1, 0], np.tile([0.0, 0, 1], (N, 1))
    uvs = abs(flat[:, :2] - [4, 0])
    side = np.repeat(np.sign(flat[F].mean(axis=1)[:, 0] - 4), 3)
    wanted = side[:, None] * [1, 0, 0, 1]
    close(normalis.tangents(flat, F, up, uvs), wanted)
    turned = normalis.tangents(flat, F, up, uvs[F.ravel()], uvs_per_corner=True, v_down=True)
    close(turned, wanted * [1, 1, 1, -1])
    split = normalis.split_tangents(flat, F, up, uvs)
    assert len(split.sources) == N + 9
    plan = normalis.Plan(split, N, rest=flat, uvs=uvs[split.sources])
    normals, tangents = plan.normals_and_tangents(flat)
    close(normals, up[split.sources])
    assert_allclose(tangents[split.faces.ravel()], wanted, atol=1e-6)
    with pytest.raises(ValueError, match=r"out\[1\] overlaps"):
        plan.normals_and_tangents(flat, out=(tangents[:, :3], tangents))


def test_the_manual_s_shading_example():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    example = manual.split("```python")[2].split("```")[0]
    names = {"vertices": V * [1, 1, 3], "faces": F, "uvs": V[:, :2], "draw": lambda *arrays: None}
    exec(example, {"math": math, "normalis": normalis}, names)
    assert len(names["normals"]) > N
    assert_allclose((names["normals"] * names["tangents"][:, :3]).sum(axis=1), 0, atol=1e-6)


def test_authored_normals():
    authored = unit(WANTED + [0.2, 0, 0])
    plan = normalis.Plan(F, N, rest=V, authored_normals=authored)
    assert_allclose(plan.vertex_normals(V[:, [1, 2, 0]]), authored[:, [1, 2, 0]], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("face_normals", {}),
        ("face_normals", {"normalize": False, "clockwise": True}),
        *(("vertex_normals", {"weight": weight}) for weight in ("area", "uniform", "angle")),
    ],
)
def test_derivatives(name, options):
    forward, jvp, vjp = (getattr(normalis, name + end) for end in ("", "_jvp", "_vjp"))
    random = np.random.default_rng(2)
    motion = random.normal(size=V.shape)
    ahead, behind = (forward(V + step * motion, F, **options) for step in (1e-6, -1e-6))
    change = jvp(V, F, motion, **options)
    assert_allclose(change, (ahead - behind) / 2e-6, atol=1e-7)
    seed = random.normal(size=change.shape)
    assert_allclose(np.vdot(vjp(V, F, seed, **options), motion), np.vdot(seed, change))
    with pytest.raises(ValueError, match="gradient must have shape"):
        vjp(V, F, seed[1:])
    with pytest.raises(ValueError, match="out overlaps"):
        vjp(V, F, seed, out=seed[:N])


def test_sums_of_parts():
    sums = normalis.accumulate(V, F[:50], "angle") + normalis.Plan(F[50:], N, "angle").accumulate(V)
    wanted = expected(V, F, "angle")
    close(normalis.finish(sums), wanted)
    wanted[~np.isin(np.arange(N), [3, 7])] = 0
    close(normalis.finish(sums, only=[7, 3]), wanted)
    assert not normalis.finish(sums, only=[]).any()
    with pytest.raises(IndexError, match="only names vertex 81"):
        normalis.finish(sums, only=[N])
    with pytest.raises(ValueError, match="out must be C-contiguous"):
        normalis.accumulate(V, F, out=np.empty((N, 4), order="F"))


def test_areas_and_sparse_surfaces():
    close(normalis.nodal_areas(CUBE, SIDES), np.full(8, 0.75))
    assert_array_equal(normalis.used_vertices(SIDES[:1], 8), SIDES[0])
    wanted = np.array([[0, 0, -1]] * 4 + [[9, 9, 9]] * 4)
    out = np.full((8, 3), 9.0)
    close(normalis.vertex_normals(CUBE, SIDES[:1], skip_unused=True, out=out), wanted)
    plan = normalis.Plan(SIDES[:1], 8, skip_unused=True)
    close(plan.vertex_normals(CUBE, out=np.full((8, 3), 9.0)), wanted)
    close(plan.vertex_normals(CUBE), wanted.clip(max=0))


def test_threads_share_a_plan():
    plan = normalis.Plan(BIG_F, len(BIG))
    poses = [BIG * [1, 1, height] for height in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for pose, normals in zip(poses, pool.map(plan.vertex_normals, poses), strict=True):
            assert_array_equal(normals, plan.vertex_normals(pose))


def test_the_gil_is_released():
    """With switching put off, the other thread can run only while a call has let go."""
    plan, begin, ran = normalis.Plan(BIG_F, len(BIG)), threading.Event(), []

    def wait_and_note():
        begin.wait()
        ran.append(True)

    other = threading.Thread(target=wait_and_note)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        begin.set()
        assert any(plan.vertex_normals(BIG).size and ran for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_calls_keep_no_references():
    before = sys.getrefcount(V), sys.getrefcount(F)
    normalis.vertex_normals(V, F)
    normalis.Plan(F, N).vertex_normals(V)
    assert (sys.getrefcount(V), sys.getrefcount(F)) == before


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_uses_threads():
    plan = normalis.Plan(BIG_F, len(BIG), threads=2)
    wanted = plan.vertex_normals(BIG)

    def compute():
        assert_array_equal(plan.vertex_normals(BIG), wanted)
        close(normalis.vertex_normals(BIG, BIG_F, threads=2), wanted)
        assert len(os.listdir("/proc/self/task")) > 1

    child = multiprocessing.get_context("fork").Process(target=compute, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
    compute()


def test_masked_faces_are_refused():
    faces = np.ma.masked_equal([[0, 1, 2, 3], [0, 1, 2, 0]], 3)
    with pytest.raises(ValueError, match="masked"):
        normalis.vertex_normals(np.eye(4, 3), faces)


def slope_normals(heights, cell=(1, 1)):
    along_y, along_x = np.gradient(heights.astype(float), cell[1], cell[0])
    return unit(np.stack([-along_x, -along_y, np.ones(heights.shape)], axis=-1))


HEIGHTS = np.random.default_rng(1).integers(0, 100, (7, 21))


@pytest.mark.parametrize("kind", ["f4", "f8", "u1", "u2", "i2", "i8", "f2", ">i2"])
def test_heightfields_of_any_type_and_layout(kind):
    whole = HEIGHTS.astype(kind)
    for heights in whole, whole[1::2, 3:-2], whole[::-1], whole.T, whole[:, ::2]:
        normals = normalis.heightfield_normals(heights, (20, -30))
        assert normals.dtype == ("f8" if kind in ("f8", "i8") else "f4")
        assert_allclose(normals, slope_normals(heights, (20, -30)), atol=1e-6)


def test_options_of_heightfields():
    normals = normalis.heightfield_normals
    out = np.empty((7, 21, 3))
    assert normals(HEIGHTS, 2, height_scale=3, y_up=True, out=out) is out
    assert_allclose(out, slope_normals(1.5 * HEIGHTS)[..., [0, 2, 1]], atol=1e-12)
    wrapped = slope_normals(np.pad(HEIGHTS, [(0, 0), (1, 1)], "wrap"))[:, 1:-1]
    assert_allclose(normals(HEIGHTS, wrap=(True, False)), wrapped, atol=1e-12)
    repeated = np.pad(HEIGHTS, [(0, 1), (0, 1)], "wrap")
    shared = normals(repeated, wrap=True, shared_edges=True)
    assert_array_equal(shared[:-1, :-1], normals(HEIGHTS, wrap=True))
    x, y = (np.gradient(HEIGHTS[:3, :3], axis=a).take(1, a) @ [0.25, 0.5, 0.25] for a in (1, 0))
    assert_allclose(normals(HEIGHTS, method="horn")[1, 1], unit(np.array([-x, -y, 1])))
    assert normals(np.empty((0, 4))).shape == (0, 4, 3)
    for name, wrong in ("heights", [1, 2]), ("cell", (1, 2, 3)), ("cell", 0), ("method", "sobel"):
        with pytest.raises(ValueError, match=name):
            normals(**{"heights": HEIGHTS, name: wrong})


def test_masked_numbers_are_not_finite():
    heights: np.ma.MaskedArray = np.ma.masked_array(HEIGHTS.astype("i2"))
    heights[3, 4] = np.ma.masked
    assert (normalis.heightfield_normals(heights, fallback=(7, 7, 7))[..., 0] == 7).sum() == 5
    vertices: np.ma.MaskedArray = np.ma.masked_array(V, copy=True)
    vertices[40] = np.ma.masked
    assert (~normalis.vertex_normals(vertices, F).any(axis=1)).sum() == 7
    assert_array_equal(vertices.data, V)
